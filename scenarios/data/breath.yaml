name: breath
description: >-
  Acetone in exhaled air at 90 %RH, from a normal level to ketosis, on five MOS sensors and a digital one. Breath's water,
  CO2, isoprene, ethanol and hydrogen move the sensors too. All amounts are assumed, and so is every response to acetone
  but those of the WSP2110 and the MQ-135. This is no medical test.

seed: 0
rate: 2 Hz
repeats: 30       # runs of each sample
order: random     # or cycled, or blocked

rig:
  sensors: [WSP2110, MQ-135, TGS822, TGS2600, MiCS-6814-RED, SGP40]
  gas_path: {flow: 500 mL/min, line_volume: 5 mL, chamber_volume: 30 mL}

# Each range is drawn anew for each run, as if for another person. CO2 is what breath adds to the air's 420 ppm.
samples:
  normal:
    humidity: 90 %RH
    gas:
      acetone: [0.3 ppm, 0.9 ppm]
      <<: &in_every_breath
        CO2: [3 %, 5 %]
        isoprene: [0.05 ppm, 0.3 ppm]
        ethanol: [0 ppm, 0.5 ppm]
        hydrogen: [1 ppm, 15 ppm]
  raised:
    humidity: 90 %RH
    gas: {acetone: [1.2 ppm, 3 ppm], <<: *in_every_breath}
  ketosis:
    humidity: 90 %RH
    gas: {acetone: [4 ppm, 20 ppm], <<: *in_every_breath}

# A bag of breath is pumped over the sensors. The phases that record make the 100 s run.
protocol:
  phases:
    - {name: baseline, duration: 10 s, record: true, set: {pump: 100 %, valve: closed}}
    - {name: exposure, duration: 40 s, record: true, set: {valve: open}}
    - {name: purge, duration: 50 s, record: true, set: {valve: closed}}
    - {name: rest, duration: 5 min}

# The room's, drawn anew for each run. In a drier room, the same breath is a larger step in humidity.
ambient: {temperature: [20 °C, 26 °C], humidity: [35 %RH, 60 %RH]}
