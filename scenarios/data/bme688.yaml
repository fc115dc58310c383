name: bme688
description: >-
  Four coffees and plain air over Bosch's development kit, eight BME688s on the heater profile HP-354. The dataset has
  the channels of an imported .bmerawdata file. Every composition is assumed, and so is how the BME688 responds to
  each compound and at which temperature that response peaks.

seed: 0
repeats: 24       # runs of each sample
order: random     # or cycled, or blocked
# With no rate, there is a sample for each scan of 10.78 s.

rig:
  # Another heater: {profile: HP-301, duty: RDC-5-10}, ten steps such as [320 degC, 0.7 s], or a .bmeconfig file.
  sensors:
    - {name: S0, <<: &sensor {part: BME688, heater: HP-354}}
    - {name: S1, <<: *sensor}
    - {name: S2, <<: *sensor}
    - {name: S3, <<: *sensor}
    - {name: S4, <<: *sensor}
    - {name: S5, <<: *sensor}
    - {name: S6, <<: *sensor}
    - {name: S7, <<: *sensor}
  unit: 1         # so that the eight differ, as real ones do
  gas_path: {flow: 500 mL/min, line_volume: 5 mL, chamber_volume: 150 mL}

# A few compounds stand for the hundreds in a coffee's headspace. Roasting is taken to use up acid and to add CO.
samples:
  air: {}
  light roast:
    gas: {methanol: 4 ppm, acetaldehyde: 2 ppm, acetone: 1.2 ppm, acetic acid: 2.4 ppm, CO: 6 ppm}
  medium roast:
    gas: {methanol: 4 ppm, acetaldehyde: 2 ppm, acetone: 1.7 ppm, acetic acid: 1.8 ppm, CO: 10 ppm}
  dark roast:
    gas: {methanol: 3.6 ppm, acetaldehyde: 2 ppm, acetone: 2.4 ppm, acetic acid: 1 ppm, CO: 16 ppm}
  stale:
    gas: {methanol: 2.6 ppm, acetaldehyde: 1 ppm, acetone: 1.2 ppm, acetic acid: 2.4 ppm, CO: 2 ppm}

# The phases that record make the 5 min run.
protocol:
  phases:
    - {name: flush, duration: 3 min, set: {pump: 100 %, valve: closed}}
    - {name: baseline, duration: 60 s, record: true}
    - {name: exposure, duration: 180 s, record: true, set: {valve: open}}
    - {name: purge, duration: 60 s, record: true, set: {valve: closed}}

# Drawn anew for each run. All assumed.
ambient: {temperature: [22 °C, 28 °C], humidity: [35 %RH, 55 %RH]}
variation: {dose: 20 %, composition: 10 %}

# As the board logs them. A sensor stands for its ten steps.
channels:
  - S0
  - S1
  - S2
  - S3
  - S4
  - S5
  - S6
  - S7
  - {name: temperature, unit: degC, shows: temperature}
  - {name: humidity, unit: "%", shows: humidity}
  - {name: pressure, unit: hPa, reads: 1013}
