# MOS sensors whose heater is cycled. A value that is not listed under `sourced` or `fitted` is assumed, and so is every
# default. Their scatter is in scatter.yaml.

BME688: &bme688
  kind: cycled-mos
  note: Bosch publishes no gas curves. The recordings that it is fitted to were made in room air and over fruit.
  heater: HP-354
  reads: steps
  is_regulated: true
  has_converter: true
  highest_reading: 102400 kohm
  load_resistor: 1000 kohm
  baseline: 496 kohm
  gases:
    ethanol: {knee: 1 ppm, exponent: 0.6}
  surface_temperature: 320 degC
  heater_power: 21.6 mW
  plate_time: 8 ms
  conduction_energy: 47 kJ/mol
  adsorption_energy: 78.7 kJ/mol
  removal_energy: 2.16 kJ/mol
  barrier: 4.2
  cold_depth: 2.68
  percolation: 0.469
  recovery: 1.1 s
  slow_recovery: 3.22 s
  lasting_recovery: 9.52 s
  vacancy: 21.2 %
  slow_vacancy: 15.2 %
  lasting_vacancy: 36.4 %
  slow_share: 81.3 %
  lasting_share: 18.1 %
  warm_up: 0.3
  warm_up_time: 259 s
  white_noise: 0.32 %
  flicker_noise: 0.45 %
  spread: {baseline: 18 %}
  sourced:
    "Bosch data sheet BST-BME688-DS000-03: 12 mA at 1.8 V and 320 °C; the target is reached in 20 to 30 ms": [heater_power, surface_temperature, plate_time]
    "the headers of real .bmerawdata files": [heater]
  fitted:
    "logs of eight units under four profiles (github.com/mcalisterkm/teach-your-pi-to-sniff-with-bme688), and scans after sleep (github.com/gat3way/bme688_keras_experiments); first halves": [baseline, highest_reading, conduction_energy, adsorption_energy, removal_energy, barrier, cold_depth, percolation, recovery, slow_recovery, lasting_recovery, vacancy, slow_vacancy, lasting_vacancy, slow_share, lasting_share, warm_up, warm_up_time, white_noise, flicker_noise, spread.baseline]

BME680:
  <<: *bme688
  note: Every value is assumed to be the BME688's, and so is the heater profile.
  sourced: {}
  fitted: {}

TGS3870:
  kind: cycled-mos
  note: The -A04 version, for CO behind a charcoal filter. Its CO curve is assumed to be like the SB-500's.
  heater: [[0.9 V, 5 s], [0.2 V, 15 s]]
  nominal_voltage: 0.9 V
  heating_exponent: 1.54
  heater_power: 117 mW
  surface_temperature: 400 degC
  load_resistor: 1000 kohm
  baseline: 126 kohm
  gases:
    CO: {knee: 391 ppm, exponent: 0.0811, peak_shift: -154 K}
    hydrogen: {knee: 1000 ppm, exponent: 0.08, peak_shift: -154 K}
    methane: {knee: 300 ppm, exponent: 0.4}
    ethanol: {knee: 3000 ppm, exponent: 0.4}
  mixing: 0.0811
  peak_width: 108 K
  plate_time: 0.388 s
  conduction_energy: 42.2 kJ/mol
  adsorption_energy: 83.7 kJ/mol
  removal_energy: 6.59 kJ/mol
  barrier: 0.824
  cold_depth: 7.11
  percolation: -0.357
  recovery: 0.211 s
  slow_recovery: 0.603 s
  lasting_recovery: 32.8 s
  vacancy: 18 %
  slow_vacancy: 8.55 %
  lasting_vacancy: 32.6 %
  slow_share: 71.8 %
  lasting_share: 30.7 %
  leak: 0.00346
  white_noise: 1 %
  spread: {baseline: 16 %}
  sourced:
    "Figaro TGS3870 product information: a 20 s cycle, and 38 mW on average": [heater, nominal_voltage, heater_power]
  fitted: &in_air
    "UCI data set 487 (Burgués, Jiménez-Soto and Marco, 2018), 100 to 500 s, in air; a typical one of seven units": [baseline, plate_time, conduction_energy, adsorption_energy, removal_energy, barrier, cold_depth, percolation, recovery, slow_recovery, lasting_recovery, vacancy, slow_vacancy, lasting_vacancy, slow_share, lasting_share, leak, white_noise, spread.baseline]

SB-500:
  kind: cycled-mos
  note: The SB-500-12, for CO behind a charcoal filter. It is meant to be read as the low phase ends. Its slope in CO is then about 1 throughout, where the sheet has over 1 below 100 ppm, and under 1 above.
  heater: [[0.9 V, 5 s], [0.2 V, 20 s]]
  nominal_voltage: 0.9 V
  heating_exponent: 1.54
  heater_power: 119 mW
  surface_temperature: 400 degC
  load_resistor: 1000 kohm
  baseline: 122 kohm
  gases:
    CO: {knee: 16.1 ppm, exponent: 0.323, peak_shift: -172 K}
    hydrogen: {knee: 100 ppm, exponent: 0.3, peak_shift: -172 K}
    ethanol: {knee: 3000 ppm, exponent: 0.4}
  mixing: 0.323
  peak_width: 97 K
  plate_time: 0.251 s
  conduction_energy: 42.6 kJ/mol
  adsorption_energy: 44.1 kJ/mol
  removal_energy: 9.43 kJ/mol
  barrier: 1.29
  cold_depth: 3.07
  percolation: 2.2
  recovery: 0.1 s
  slow_recovery: 0.783 s
  lasting_recovery: 29.8 s
  vacancy: 27 %
  slow_vacancy: 4.24 %
  lasting_vacancy: 26.4 %
  slow_share: 27.3 %
  lasting_share: 4.74 %
  leak: 3.35e-5
  white_noise: 1.3 %
  spread: {baseline: 6 %}
  sourced:
    "FIS sheet SB50012E: 132 mA at 0.9 V, and 59 mA at 0.2 V": [heater, nominal_voltage, heater_power, heating_exponent]
  fitted:
    <<: *in_air
    "the resistance and the slopes in CO of FIS sheet SB50012E": [gases.CO, mixing, peak_width]
