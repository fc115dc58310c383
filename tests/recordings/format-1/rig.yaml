sourced: {}
fitted:
  gas-steps (synthetic): [feeds.CO.delay, feeds.ethylene.delay, feeds.ethylene.lag, feeds.ethylene.holdup, feeds.ethylene.diffusion_time,
    gas_path.chamber_volume]
intervals: {feeds.CO.delay: 11.98 to 12.52 s, feeds.CO.lag: '0.1492 to 2.021 s, not determined by the data', feeds.ethylene.delay: 13.85
    to 16.96 s, feeds.ethylene.lag: 1.548 to 5.596 s, feeds.CO.holdup: '1.295 to 145.4 ppm*s, not determined by the data',
  feeds.CO.diffusion_time: '48.73 to 1285 s, not determined by the data', feeds.ethylene.holdup: 242 to 269.3 ppm*s, feeds.ethylene.diffusion_time: 459.3
    to 1106 s, gas_path.chamber_volume: 57.13 to 63.57 mL}
format_version: 1
note: Calibrated on gas-steps (synthetic).
compounds: {}
sensors:
- sourced:
    GADEN (github.com/MAPIRlab/gaden), datasheet curves as digitised there: [gases.ethanol, gases.methane, gases.hydrogen]
    Figaro TGS2620 technical information: [heater_power, nominal_voltage]
  fitted:
    UCI data set 322 (Fonollosa, Sheik, Huerta and Marco, 2015), first 11,000 s; four units: [spread.baseline, spread.sensitivity,
      spread.kinetics, spread.selectivity]
    gas-steps (synthetic): [baseline, rise, recovery, slow_rise, slow_recovery, slow_share, mixing, gases.CO.knee, gases.CO.exponent,
      gases.ethylene.knee, gases.ethylene.exponent, white_noise, flicker_noise]
  intervals: {baseline: 62.92 to 63.41 kohm, rise: 0.5677 to 1.704 s, recovery: 0.7718 to 1.884 s, slow_rise: 4.599 to 8.343
      s, slow_recovery: 29.07 to 32.67 s, slow_share: 22.18 to 28.58 %, mixing: 0.6804 to 0.782, gases.CO.knee: 41.64 to 49.16
      ppm, gases.CO.exponent: 0.6857 to 0.7424, gases.ethylene.knee: 4.907 to 10.4 ppm, gases.ethylene.exponent: 0.4796 to
      0.7883, white_noise: 0.235 to 0.269 %, flicker_noise: 0.245 to 0.4042 %}
  name: TGS2620
  part: TGS2620
  spread: {baseline: 12.8 %, sensitivity: 15.4 %, selectivity: 18.2 %, kinetics: 7.87 %}
  kind: mos
  baseline: 63.1616773 kohm
  gases:
    ethanol: {knee: 4.569 ppm, exponent: 0.716}
    methane: {knee: 35.94 ppm, exponent: 0.488}
    hydrogen: {knee: 1.315 ppm, exponent: 0.555}
    CO: {knee: 45.30870776 ppm, exponent: 0.7134456227692303}
    ethylene: {knee: 7.277577179 ppm, exponent: 0.6159988613422865}
  selectivity: {ester: 1.0, acid: 0.6, carbonyl: 1.0}
  mixing: 0.7311395726924517
  rise: 1.01590031 s
  recovery: 1.226285678 s
  slow_share: 25.13284706 %
  slow_rise: 6.093264245 s
  slow_recovery: 30.47097709 s
  memory: 0.0
  memory_time: 1000 s
  temperature_coefficient: 1.14 %/K
  humidity_coefficient: 0.55
  warm_up: 0.5
  warm_up_time: 1500 s
  nominal_voltage: 5 V
  heater_power: 0.21 W
  surface_temperature: 346.85 degC
  load_resistor: 51 kohm
  white_noise: 0.2525825574 %
  flicker_noise: 0.3342066554 %
  reads_in: kohm
unit: 0
powered_for: 604800 s
evaporator:
  volume: 100 mL
  power: 40 W
  heat_capacity: 40 J/K
  heat_loss: 0.25 W/K
  spreading: 10.0
  mass_transfer: 0.04 m/s
  heat_transfer: 3000 W/m^2/K
  thermometer_lag: 2 s
  thermometer_noise: 0.04 K
  thermometer_resolution: 0.0625 K
  pid: {gain: 20 %/K, integral_time: 20 s, derivative_time: 1.5 s}
vial: {volume: 40 mL, surface: 5 cm^2, mass_transfer: 0.005 m/s, heat_transfer: 1000 W/m^2/K}
tubes: {temperature: 35 degC, bore: 10 mm, length: 20 mm}
feeds:
  CO: {delay: 12.23617343 s, lag: 0.5494048798 s, holdup: 13.41594826 ppm*s, diffusion_time: 264.8867632 s}
  ethylene: {delay: 15.27340406 s, lag: 3.021291375 s, holdup: 255.5203626 ppm*s, diffusion_time: 715.9388625 s}
gas_path: {flow: 300 mL/min, line_volume: 2 mL, chamber_volume: 60.38585109 mL, wall_capacity: 1 umol, wall_time: 3 s}
adc: {bits: 24, reference: 5 V, supply: 5 V, noise: 0 mV}
gate: 0.5 s
