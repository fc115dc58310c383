format_version: 1
name: ''
description: ''
seed: 0
rate: 1 Hz
repeats: 1
order: cycled
rig:
  sourced: {}
  fitted: {}
  format_version: 1
  compounds: {}
  sensors:
  - sourced:
      GADEN (github.com/MAPIRlab/gaden), datasheet curves as digitised there: [gases.ethanol, gases.methane, gases.hydrogen,
        baseline]
      Figaro TGS2620 technical information: [heater_power, nominal_voltage]
    fitted:
      UCI data set 322 (Fonollosa, Sheik, Huerta and Marco, 2015), first 11,000 s; four units: [rise, recovery, slow_rise,
        slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics, spread.selectivity]
    name: TGS2620
    part: TGS2620
    spread: {baseline: 12.8 %, sensitivity: 15.4 %, selectivity: 18.2 %, kinetics: 7.87 %}
    kind: mos
    baseline: 63 kohm
    gases:
      ethanol: {knee: 4.569 ppm, exponent: 0.716}
      methane: {knee: 35.94 ppm, exponent: 0.488}
      hydrogen: {knee: 1.315 ppm, exponent: 0.555}
    selectivity: {ester: 1.0, acid: 0.6, carbonyl: 1.0}
    rise: 1.02 s
    recovery: 1.23 s
    slow_share: 25.6 %
    slow_rise: 6.4 s
    slow_recovery: 30.3 s
    memory: 0.0
    memory_time: 1000 s
    temperature_coefficient: 1.14 %/K
    humidity_coefficient: 0.55
    warm_up: 0.5
    warm_up_time: 1500 s
    nominal_voltage: 5 V
    heater_power: 0.21 W
    surface_temperature: 346.85 degC
    white_noise: 0.249 %
    flicker_noise: 0.302 %
    reads_in: kohm
  - sourced:
      Omatu et al., Mixed Odor Classification for QCM Sensor Data by Neural Network: [frequency]
    fitted: {}
    name: sol-gel-1
    part: sol-gel-1
    note: Triethoxymethylsilane without water or acrylate.
    spread: {baseline: 30 %, sensitivity: 25 %, selectivity: 10 %, kinetics: 15 %}
    kind: qcm
    frequency: 9 MHz
    thickness: 900 nm
    solvation: [0.55, 0.1, 0.6, 1.6, 0.4, 0.72]
    gases: {}
    capacity: 8 mol/L
    rise: 6 s
    recovery: 9 s
    slow_share: 30 %
    slow_rise: 60 s
    slow_recovery: 90 s
    temperature_coefficient: -0.2 ppm/K
    white_noise: 0.3 Hz
    flicker_noise: 0.5 Hz
    spike_rate: 0.6 1/min
    spike_size: 8 Hz
    spike_tail: 2.0
    offset: 0 Hz
    uptake_reads: negative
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
  feeds: {}
  gas_path: {flow: 300 mL/min, line_volume: 5 mL, chamber_volume: 60 mL, wall_capacity: 1 umol, wall_time: 3 s}
  adc: {bits: 16, reference: 5 V, supply: 5 V, noise: 0.2 mV}
  gate: 1 s
samples:
  spirit:
    liquid:
      ethanol: [40 %, 40 %]
    headspace: false
    gas: {}
    tubes: {}
  steps:
    liquid: {}
    headspace: false
    gas: {}
    tubes: {}
    schedule:
    - {at: 5 s, CO: 100 ppm}
    - {at: 20 s, CO: 0 ppm}
protocol:
  phases:
  - name: all
    duration: 40 s
    timeout: 1800 s
    present: false
    temperature: 65 degC
    set: {pump: 1.0, valve: 1.0}
    record: false
  thermostat: auto
  pid: {gain: 20 %/K, integral_time: 20 s, derivative_time: 1.5 s}
  period: 0.2 s
  poll: 1 s
  interlock: {limit: 90 degC, fastest_rise: 3 K/s, stuck_after: 20 s, frozen_after: 60 s}
ambient:
  temperature: [25 degC, 25 degC]
  humidity: [50 %, 50 %]
variation: {dose: 2 %, composition: 0 %}
faults: []
drift:
  sourced: {}
  fitted: {}
  format_version: 1
  name: typical
  note: An instrument in a heated room.
  baseline: {trend: 10 %, spread: 15 %, scatter: 1 %, shared: 50 %, by_part: 50 %}
  sensitivity: {trend: -15 %, spread: 15 %, scatter: 1 %, shared: 50 %, by_part: 50 %}
  selectivity: {trend: 0 %, spread: 8 %, scatter: 0 %, shared: 30 %, by_part: 50 %}
  kinetics: {trend: 12 %, spread: 8 %, scatter: 0 %, shared: 50 %, by_part: 50 %}
  shape: {trend: 0 %, spread: 4 %, scatter: 0 %, shared: 30 %, by_part: 50 %}
  coating: {trend: -2 %, spread: 1 %, scatter: 0 %, shared: 30 %, by_part: 0 %}
  crystal: {first_year: -3 ppm, time: 30 day}
  burn_in: {baseline: 0 %, sensitivity: 0 %, time: 7 day}
  poisoning:
    halved_by: {}
    air: {}
    spread: 50 %
    slowing: 0.5
  climate: {daily_temperature: 1 K, seasonal_temperature: 2 K, daily_humidity: -2 %, seasonal_humidity: 8 %}
  events: []
age: [0 month]
