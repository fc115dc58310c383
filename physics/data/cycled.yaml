# MOS sensors whose heater is cycled. A value that is not listed under `sourced` or `fitted` is assumed, and so is every
# default. tests/benchmarks/test_heater_cycles.py fits these values. Their scatter is in scatter.yaml.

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
  note: Every value is assumed to be the BME688's. It is heated for 150 ms of each second, and read at the end of that.
  heater: [[320 degC, 0.15 s], [25 degC, 0.85 s]]
  sourced: {}
  fitted: {}
