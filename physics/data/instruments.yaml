# Electrochemical cells, photo-ionisation detectors and infrared CO2 sensors.
# A value that is not listed under `sourced` or `fitted` is assumed, and so is every default.
# A data sheet gives each cross-sensitivity as a bound, so half of it is assumed here. The same goes for a bound on the
# loss of sensitivity. A tolerance counts as two standard deviations. What one size of a cell lacks is the other's.
# tests/benchmarks/test_cells.py fits the values from Ispra.

CO-A4:
  kind: electrochemical
  gases:
    CO: {sensitivity: 334 nA/ppm}
    hydrogen sulfide: {sensitivity: 1.67 nA/ppm}
    NO2: {sensitivity: 1.67 nA/ppm}
    "NO": {sensitivity: -5.01 nA/ppm}
    SO2: {sensitivity: 0.167 nA/ppm}
    hydrogen: {sensitivity: 83.5 nA/ppm}
    ethylene: {sensitivity: 1.67 nA/ppm}
    ammonia: {sensitivity: 0.167 nA/ppm}
    O3: {sensitivity: 0 nA/ppm}
  lag: 13 s
  temperature_coefficient: 0.947 %/K
  temperature_curvature: -0.0137 %/K^2
  auxiliary_factor: 3
  baseline_spread: 9.45 nA
  sensitivity_drift: -5 %/year
  baseline_drift: 17 nA/year
  white_noise: 2 nA
  baseline: -39 nA
  zero_per_kelvin: -1.93 nA/K
  zero_growth: 8.29 %/K
  zero_per_humidity: -0.634 nA/%
  thermal_transient: 29.7 nA/K
  thermal_time: 508 s
  humidity_transient: 1.02 nA/%
  humidity_time: 33700 s
  humidity_spike: -0.667 nA/%
  humidity_spike_time: 1030 s
  flicker_noise: 1 nA
  supply_power: 5 mW
  spread: {baseline: 0 %, sensitivity: 4.2 %, selectivity: 3 %}
  scatter: &cell
    between:
      run: {zero: 0.5 nA, sensitivity: 0.5 %}
      day: {zero: 1.5 nA, sensitivity: 1 %}
  sourced:
    &factory "factory calibrations in github.com/fablabbcn/smartcitizen-data: their mean and standard deviation": [gases.CO, spread.sensitivity]
  fitted:
    &ispra "ten cells beside reference analysers at Ispra (Gerboles et al., github.com/ec-jrc/airsenseur-calibration), 17 to 24 January 2020, at 0 to 19 °C; the median": [baseline, zero_per_kelvin, zero_growth, zero_per_humidity, thermal_transient, thermal_time, humidity_transient, humidity_time, humidity_spike, humidity_spike_time, baseline_spread]

CO-B4:
  kind: electrochemical
  gases:
    CO: {sensitivity: 567 nA/ppm}
    hydrogen sulfide: {sensitivity: 2.83 nA/ppm}
    NO2: {sensitivity: 2.83 nA/ppm}
    "NO": {sensitivity: -8.51 nA/ppm}
    SO2: {sensitivity: 0.284 nA/ppm}
    hydrogen: {sensitivity: 142 nA/ppm}
    ethylene: {sensitivity: 2.83 nA/ppm}
    ammonia: {sensitivity: 0.284 nA/ppm}
    O3: {sensitivity: 0 nA/ppm}
  lag: 13 s
  temperature_coefficient: 0.947 %/K
  temperature_curvature: -0.0137 %/K^2
  auxiliary_factor: 3
  baseline: -110 nA
  baseline_spread: 70 nA
  zero_per_kelvin: -2.24 nA/K
  zero_growth: 8.7 %/K
  sensitivity_drift: -5 %/year
  baseline_drift: 28 nA/year
  white_noise: 1.1 nA
  zero_per_humidity: -0.634 nA/%
  thermal_transient: 29.7 nA/K
  thermal_time: 508 s
  humidity_transient: 1.02 nA/%
  humidity_time: 33700 s
  humidity_spike: -0.667 nA/%
  humidity_spike_time: 1030 s
  flicker_noise: 0.55 nA
  supply_power: 5 mW
  spread: {baseline: 0 %, sensitivity: 6.2 %, selectivity: 3 %}
  scatter: *cell
  sourced:
    *factory : [gases.CO, spread.sensitivity]
    &sheet "Alphasense's data sheets of 2019: the middle of each range, and the bounds of t90 and of the zero's drift": [lag, temperature_coefficient, temperature_curvature, baseline, baseline_spread, baseline_drift, white_noise]
    &note "Alphasense's application note AAN 803-05, at 20 °C": [auxiliary_factor]
    &old "Alphasense's older data sheets (scribd.com/document/700526047, 700525365 and 332637074): the middle of each range, and the bounds of t90 and of the zero's drift": [zero_per_kelvin, zero_growth]

NO-B4:
  kind: electrochemical
  gases:
    "NO": {sensitivity: 618 nA/ppm}
    NO2: {sensitivity: 0 nA/ppm}
    O3: {sensitivity: 0 nA/ppm}
    SO2: {sensitivity: 0 nA/ppm}
    CO: {sensitivity: 0 nA/ppm}
  lag: 20 s
  baseline_spread: 4.22 nA
  sensitivity_drift: -10 %/year
  baseline_drift: 10 nA/year
  white_noise: 2 nA
  baseline: 40 nA
  zero_per_kelvin: 4 nA/K
  zero_growth: 10.1 %/K
  zero_per_humidity: -0.0299 nA/%
  thermal_transient: 5.98 nA/K
  thermal_time: 524 s
  humidity_transient: -0.152 nA/%
  humidity_time: 7400 s
  humidity_spike: -2 nA/%
  humidity_spike_time: 58.7 s
  flicker_noise: 1 nA
  supply_power: 5 mW
  spread: {baseline: 0 %, sensitivity: 10 %, selectivity: 3 %}
  scatter: *cell
  fitted:
    *ispra : [baseline, zero_per_kelvin, zero_growth, zero_per_humidity, thermal_transient, thermal_time, humidity_transient, humidity_time, humidity_spike, humidity_spike_time, baseline_spread, gases.NO]

NO2-A43F:
  kind: electrochemical
  note: A filter keeps ozone out.
  gases:
    NO2: {sensitivity: -330 nA/ppm}
    O3: {sensitivity: 0 nA/ppm}
    hydrogen sulfide: {sensitivity: 132 nA/ppm}
    "NO": {sensitivity: -8.25 nA/ppm}
    SO2: {sensitivity: 4.95 nA/ppm}
    CO: {sensitivity: 4.95 nA/ppm}
    hydrogen: {sensitivity: -0.165 nA/ppm}
    ethylene: {sensitivity: -0.165 nA/ppm}
    ammonia: {sensitivity: -0.165 nA/ppm}
  lag: 35 s
  temperature_coefficient: 0.46 %/K
  temperature_curvature: -0.0108 %/K^2
  auxiliary_factor: 0.6
  baseline_spread: 20 nA
  sensitivity_drift: -36 %/year
  baseline_drift: 3.3 nA/year
  white_noise: 2.5 nA
  baseline: -25.3 nA
  zero_per_kelvin: -1.04 nA/K
  zero_growth: 2.32 %/K
  zero_per_humidity: -0.0642 nA/%
  thermal_transient: -7.22 nA/K
  thermal_time: 258 s
  humidity_transient: -0.241 nA/%
  humidity_time: 8490 s
  humidity_spike: -1.19 nA/%
  humidity_spike_time: 82.3 s
  flicker_noise: 1.2 nA
  supply_power: 5 mW
  spread: {baseline: 0 %, sensitivity: 12.4 %, selectivity: 3 %}
  scatter: *cell
  sourced:
    *factory : [gases.NO2, spread.sensitivity]

NO2-B43F:
  kind: electrochemical
  note: A filter keeps ozone out.
  gases:
    NO2: {sensitivity: -355 nA/ppm}
    O3: {sensitivity: 0 nA/ppm}
    hydrogen sulfide: {sensitivity: 142 nA/ppm}
    "NO": {sensitivity: -8.88 nA/ppm}
    SO2: {sensitivity: 5.33 nA/ppm}
    CO: {sensitivity: 5.33 nA/ppm}
    hydrogen: {sensitivity: -0.177 nA/ppm}
    ethylene: {sensitivity: -0.177 nA/ppm}
    ammonia: {sensitivity: -0.177 nA/ppm}
  lag: 35 s
  temperature_coefficient: 0.46 %/K
  temperature_curvature: -0.0108 %/K^2
  auxiliary_factor: 0.6
  baseline_spread: 14.4 nA
  sensitivity_drift: -36 %/year
  baseline_drift: 3.6 nA/year
  white_noise: 2.7 nA
  baseline: -25.3 nA
  zero_per_kelvin: -1.04 nA/K
  zero_growth: 2.32 %/K
  zero_per_humidity: -0.0642 nA/%
  thermal_transient: -7.22 nA/K
  thermal_time: 258 s
  humidity_transient: -0.241 nA/%
  humidity_time: 8490 s
  humidity_spike: -1.19 nA/%
  humidity_spike_time: 82.3 s
  flicker_noise: 1.4 nA
  supply_power: 5 mW
  spread: {baseline: 0 %, sensitivity: 8.2 %, selectivity: 3 %}
  scatter: *cell
  sourced:
    *factory : [gases.NO2, spread.sensitivity]
    *sheet : [lag, temperature_coefficient, temperature_curvature, sensitivity_drift, baseline_drift, white_noise]
    *note : [auxiliary_factor]
  fitted:
    *ispra : [baseline, zero_per_kelvin, zero_growth, zero_per_humidity, thermal_transient, thermal_time, humidity_transient, humidity_time, humidity_spike, humidity_spike_time, baseline_spread]

OX-A431:
  kind: electrochemical
  note: It sees ozone and NO2 together.
  gases:
    O3: {sensitivity: -462 nA/ppm}
    NO2: {sensitivity: -472 nA/ppm}
    hydrogen sulfide: {sensitivity: 146 nA/ppm}
    "NO": {sensitivity: -9.15 nA/ppm}
    SO2: {sensitivity: 5.49 nA/ppm}
    CO: {sensitivity: 5.49 nA/ppm}
    hydrogen: {sensitivity: -0.183 nA/ppm}
    ethylene: {sensitivity: -0.183 nA/ppm}
    ammonia: {sensitivity: -0.183 nA/ppm}
  lag: 35 s
  temperature_coefficient: 0.504 %/K
  temperature_curvature: -0.00135 %/K^2
  auxiliary_factor: 1.7
  baseline_spread: 9.05 nA
  sensitivity_drift: -36 %/year
  baseline_drift: 3.7 nA/year
  white_noise: 2.7 nA
  baseline: -9.94 nA
  zero_per_kelvin: -0.348 nA/K
  zero_growth: 3.6 %/K
  zero_per_humidity: -0.0541 nA/%
  thermal_transient: -0.474 nA/K
  thermal_time: 6530 s
  humidity_transient: -0.474 nA/%
  humidity_time: 4570 s
  humidity_spike: -1.75 nA/%
  humidity_spike_time: 89.4 s
  flicker_noise: 1.4 nA
  supply_power: 5 mW
  spread: {baseline: 0 %, sensitivity: 13.4 %, selectivity: 3 %}
  scatter: *cell
  sourced:
    *factory : [spread.sensitivity]
  fitted:
    *ispra : [baseline, zero_per_kelvin, zero_growth, zero_per_humidity, thermal_transient, thermal_time, humidity_transient, humidity_time, humidity_spike, humidity_spike_time, baseline_spread, gases.NO2, gases.O3]

OX-B431:
  kind: electrochemical
  note: It sees ozone and NO2 together.
  gases:
    O3: {sensitivity: -475 nA/ppm}
    NO2: {sensitivity: -548 nA/ppm}
    hydrogen sulfide: {sensitivity: 190 nA/ppm}
    "NO": {sensitivity: -11.9 nA/ppm}
    SO2: {sensitivity: 7.12 nA/ppm}
    CO: {sensitivity: 7.12 nA/ppm}
    hydrogen: {sensitivity: -0.237 nA/ppm}
    ethylene: {sensitivity: -0.237 nA/ppm}
    ammonia: {sensitivity: -0.237 nA/ppm}
  lag: 35 s
  temperature_coefficient: 0.504 %/K
  temperature_curvature: -0.00135 %/K^2
  auxiliary_factor: 1.7
  baseline_spread: 40 nA
  sensitivity_drift: -36 %/year
  baseline_drift: 4.8 nA/year
  white_noise: 3.6 nA
  baseline: -9.94 nA
  zero_per_kelvin: -0.348 nA/K
  zero_growth: 3.6 %/K
  zero_per_humidity: -0.0541 nA/%
  thermal_transient: -0.474 nA/K
  thermal_time: 6530 s
  humidity_transient: -0.474 nA/%
  humidity_time: 4570 s
  humidity_spike: -1.75 nA/%
  humidity_spike_time: 89.4 s
  flicker_noise: 1.8 nA
  supply_power: 5 mW
  spread: {baseline: 0 %, sensitivity: 9.3 %, selectivity: 3 %}
  scatter: *cell
  sourced:
    *factory : [gases.O3, gases.NO2, spread.sensitivity]
    *sheet : [lag, temperature_coefficient, temperature_curvature, baseline_spread, sensitivity_drift, baseline_drift, white_noise]
    *note : [auxiliary_factor]

SO2-A4:
  kind: electrochemical
  gases:
    SO2: {sensitivity: 400 nA/ppm}
    hydrogen sulfide: {sensitivity: 80 nA/ppm}
    NO2: {sensitivity: -320 nA/ppm}
    O3: {sensitivity: -320 nA/ppm}
    "NO": {sensitivity: -3 nA/ppm}
    CO: {sensitivity: 4 nA/ppm}
    hydrogen: {sensitivity: 2 nA/ppm}
    ethylene: {sensitivity: 2 nA/ppm}
    ammonia: {sensitivity: 0.2 nA/ppm}
  lag: 8.7 s
  temperature_coefficient: 0.095 %/K
  temperature_curvature: -0.006 %/K^2
  baseline: 25 nA
  baseline_spread: 10 nA
  zero_per_kelvin: 1 nA/K
  zero_growth: 10 %/K
  sensitivity_drift: -7.5 %/year
  baseline_drift: 4 nA/year
  white_noise: 3 nA
  flicker_noise: 1.5 nA
  supply_power: 5 mW
  spread: {baseline: 0 %, sensitivity: 10 %, selectivity: 3 %}
  scatter: *cell
  sourced:
    *old : [gases.SO2, lag, temperature_coefficient, temperature_curvature, baseline_drift, white_noise]

SO2-B4:
  kind: electrochemical
  gases:
    SO2: {sensitivity: 395 nA/ppm}
    hydrogen sulfide: {sensitivity: 3.95 nA/ppm}
    NO2: {sensitivity: -316 nA/ppm}
    O3: {sensitivity: -316 nA/ppm}
    "NO": {sensitivity: -3.95 nA/ppm}
    CO: {sensitivity: 3.95 nA/ppm}
    hydrogen: {sensitivity: 0.988 nA/ppm}
    ethylene: {sensitivity: 1.98 nA/ppm}
    ammonia: {sensitivity: 0.198 nA/ppm}
  lag: 13 s
  temperature_coefficient: 0.34 %/K
  temperature_curvature: -0.0086 %/K^2
  baseline: 35 nA
  baseline_spread: 18 nA
  zero_per_kelvin: 0.29 nA/K
  zero_growth: 5 %/K
  sensitivity_drift: -7.5 %/year
  baseline_drift: 4 nA/year
  white_noise: 1 nA
  flicker_noise: 0.5 nA
  supply_power: 5 mW
  spread: {baseline: 0 %, sensitivity: 6.1 %, selectivity: 3 %}
  scatter: *cell
  sourced:
    *factory : [gases.SO2, spread.sensitivity]
    *old : [lag, temperature_coefficient, temperature_curvature, baseline, baseline_spread, zero_per_kelvin, zero_growth, baseline_drift, white_noise]

H2S-B4:
  kind: electrochemical
  gases:
    hydrogen sulfide: {sensitivity: 2025 nA/ppm}
    NO2: {sensitivity: -101 nA/ppm}
    O3: {sensitivity: -101 nA/ppm}
    "NO": {sensitivity: 122 nA/ppm}
    SO2: {sensitivity: 202 nA/ppm}
    CO: {sensitivity: 30.4 nA/ppm}
    hydrogen: {sensitivity: 5.06 nA/ppm}
    ethylene: {sensitivity: 1.01 nA/ppm}
    ammonia: {sensitivity: 1.01 nA/ppm}
  lag: 26 s
  temperature_coefficient: 0.286 %/K
  temperature_curvature: -0.0041 %/K^2
  auxiliary_factor: -2.5
  baseline: -25 nA
  baseline_spread: 112 nA
  zero_per_kelvin: -3.5 nA/K
  zero_growth: 4.6 %/K
  sensitivity_drift: -10 %/year
  baseline_drift: 101 nA/year
  white_noise: 1 nA
  flicker_noise: 0.5 nA
  supply_power: 5 mW
  spread: {baseline: 0 %, sensitivity: 14 %, selectivity: 3 %}
  scatter: *cell
  sourced:
    *sheet : [gases.hydrogen sulfide, spread.sensitivity, lag, temperature_coefficient, temperature_curvature, baseline, baseline_spread, baseline_drift, white_noise]
    *note : [auxiliary_factor]

NH3-B1:
  kind: electrochemical
  note: It has three electrodes, and so no auxiliary one.
  gases:
    ammonia: {sensitivity: 50 nA/ppm}
    hydrogen sulfide: {sensitivity: -50 nA/ppm}
    NO2: {sensitivity: -50 nA/ppm}
    SO2: {sensitivity: -75 nA/ppm}
    "NO": {sensitivity: -75 nA/ppm}
    CO: {sensitivity: 5 nA/ppm}
    hydrogen: {sensitivity: 3.75 nA/ppm}
  lag: 65 s
  baseline_spread: 250 nA
  sensitivity_drift: -10 %/year
  baseline_drift: 50 nA/year
  white_noise: 5 nA
  flicker_noise: 2.5 nA
  supply_power: 5 mW
  spread: {baseline: 0 %, sensitivity: 30 %, selectivity: 3 %}
  scatter: *cell
  sourced:
    &tridel "github.com/Amandeep-Tridel/Alphasense-AQMS-Historical-Data, which quotes the data sheets": [gases.ammonia, spread.sensitivity, lag, baseline_spread]

PIDX-A-040:
  kind: photoionisation
  note: Alphasense's PID for up to 40 ppm, with a 10.6 eV lamp. Published factors for ethanol differ threefold.
  gases:
    benzene: {response: 1.89}
    toluene: {response: 1.96}
    acetone: {response: 0.909}
    ethanol: {response: 0.115}
    2-propanol: {response: 0.167}
    hexane: {response: 0.263}
    ammonia: {response: 0.11}
    hydrogen sulfide: {response: 0.308}
    CO: {response: 0}
    CO2: {response: 0}
    hydrogen: {response: 0}
    methane: {response: 0}
    1-propanol: {response: 0.2}
    1-butanol: {response: 0.2}
    2-butanol: {response: 0.25}
    isobutanol: {response: 0.25}
    isoamyl alcohol: {response: 0.3}
    acetaldehyde: {response: 0.17}
    butanone: {response: 1.1}
    ethyl acetate: {response: 0.25}
    ethyl butanoate: {response: 0.7}
    ethyl pentanoate: {response: 0.7}
    ethyl hexanoate: {response: 0.7}
    ethyl lactate: {response: 0.3}
    methyl salicylate: {response: 1}
    acetic acid: {response: 0.04}
    butanoic acid: {response: 0.2}
    hexanoic acid: {response: 0.3}
    trimethylamine: {response: 1.2}
    triethylamine: {response: 1}
    dimethyl sulfide: {response: 2}
    isoprene: {response: 1.5}
    ethylene: {response: 0.1}
    isobutane: {response: 0.01}
    "NO": {response: 0.2}
    NO2: {response: 0.06}
  sensitivity: 55 mV/ppm
  range: 40 ppm
  lag: 2.8 s
  baseline: 70 mV
  sensitivity_drift: -61 %/year  # as if the lamp's rated 10,000 hours halved its light
  baseline_drift: 5 mV/year
  white_noise: 0.1 mV
  flicker_noise: 0.1 mV
  supply_power: 100 mW
  spread: {baseline: 21 %, sensitivity: 5 %, selectivity: 10 %}
  scatter:
    between:
      run: {baseline: 0.5 %, sensitivity: 1 %}
      day: {baseline: 2 %, sensitivity: 3 %}
  sourced:
    *tridel : [sensitivity, range, lag, baseline, spread.baseline, spread.sensitivity]
    "the median of up to three second-hand copies of RAE's TN-106 and Ion Science's TA-02":
      [gases.benzene, gases.toluene, gases.acetone, gases.ethanol, gases.2-propanol, gases.hexane, gases.ammonia,
       gases.hydrogen sulfide, gases.CO, gases.CO2, gases.hydrogen, gases.methane]

SCD30:
  kind: ndir
  note: Accurate to ±(30 ppm + 3 %). Its self-calibration is taken to be off.
  gases:
    CO2: {response: 1}
  lag: 20 s
  temperature_spread: 1.25 ppm/K
  range: 40000 ppm
  update_interval: 2 s
  white_noise: 5 ppm
  baseline_drift: 15 ppm/year
  supply_power: 63 mW  # 19 mA at 3.3 V
  spread: {baseline: 5.1 %, sensitivity: 1.5 %, selectivity: 0 %}
  scatter: &infrared
    between:
      run: {baseline: 0.5 %, sensitivity: 0.2 %}
      day: {baseline: 2 %, sensitivity: 0.3 %}
  sourced:
    "Sensirion's SCD30 data sheet, version 1.0":
      [gases.CO2, lag, temperature_spread, range, update_interval, white_noise, supply_power, spread.baseline,
       spread.sensitivity]

SCD41:
  kind: ndir
  note: Photoacoustic, and accurate to ±(50 ppm + 2.5 %) up to 1000 ppm. Its self-calibration is taken to be off.
  gases:
    CO2: {response: 1}
  lag: 60 s
  temperature_spread: 1.25 ppm/K
  range: 40000 ppm
  update_interval: 5 s
  white_noise: 5 ppm
  baseline_drift: 15 ppm/year
  supply_power: 50 mW
  spread: {baseline: 7.2 %, sensitivity: 1.5 %, selectivity: 0 %}
  scatter: *infrared
  sourced:
    "Sensirion's SCD4x data sheet, version 1.7": [gases.CO2, lag, range, white_noise, spread.baseline, spread.sensitivity]
    "michiel.vanderwulp.be/domotica/Modules/CO2-sensor-SCD41, which quotes the data sheet": [update_interval]
