name: liquor
description: >-
  Seven strong-aroma Chinese liquors on the ten-sensor rig of "Stacked Sparse Auto-Encoders (SSAE) Based Electronic
  Nose for Chinese Liquors Classification". The sensors, strengths, dose, temperature, rate and cleaning times are the
  paper's. It gives no compositions, so every ester, acid and higher alcohol here is assumed.

seed: 0
rate: 100 Hz
repeats: 30       # runs of each sample
order: random     # or cycled, or blocked

rig:
  # `enose catalog` lists the parts. To change one: {part: TGS2620, load_resistor: 4.7 kohm, heater_voltage: 4.5 V}
  sensors:
    - {part: TGS2602, load_resistor: 2.2 kohm}
    - {part: TGS2611, load_resistor: 10 kohm}
    - {part: TGS2620, load_resistor: 2.2 kohm}
    - {part: TGS880, load_resistor: 10 kohm}
    - {part: MiCS-5121, load_resistor: 22 kohm}
    - {part: MiCS-5521, load_resistor: 15 kohm}
    - {part: MiCS-5524, load_resistor: 10 kohm}
    - {part: MiCS-5526, load_resistor: 22 kohm}
    - {part: MP502, load_resistor: 3.3 kohm}
    - {part: WSP2110, load_resistor: 10 kohm}
  evaporator: {volume: 100 mL, power: 40 W}
  gas_path: {flow: 2.2 L/min, line_volume: 10 mL, chamber_volume: 250 mL}
  adc: {bits: 16, reference: 5 V}
  sourced:
    "a public rig with the same ten sensors (github.com/yu1019594136/e-nose)": [gas_path.flow, adc.bits]

# The brands' trace compounds are spread apart so that PCA-SVM scores about the paper's 92 % with no scatter.
# With the catalogue's scatter it scores far less, and would need about 200 g/L of them.
# Per cent is by volume, and water makes up the rest. A droplet is 5 µL unless a sample gives its `volume`.
samples:
  BFH:
    liquid: {ethanol: 40 %, ethyl hexanoate: 1.0 g/L, ethyl acetate: 1.3 g/L, ethyl lactate: 1.0 g/L,
             ethyl butanoate: 0.13 g/L, acetic acid: 0.34 g/L, hexanoic acid: 0.26 g/L, acetaldehyde: 0.19 g/L,
             isoamyl alcohol: 0.3 g/L}
  BNWJ:
    liquid: {ethanol: 38 %, ethyl hexanoate: 1.8 g/L, ethyl acetate: 0.73 g/L, ethyl lactate: 0.66 g/L,
             ethyl butanoate: 0.24 g/L, acetic acid: 1.0 g/L, hexanoic acid: 0.73 g/L, acetaldehyde: 0.11 g/L,
             isoamyl alcohol: 0.21 g/L}
  MZDQ:
    liquid: {ethanol: 38 %, ethyl hexanoate: 2.9 g/L, ethyl acetate: 1.8 g/L, ethyl lactate: 1.7 g/L,
             ethyl butanoate: 0.37 g/L, acetic acid: 0.34 g/L, hexanoic acid: 0.46 g/L, acetaldehyde: 0.59 g/L,
             isoamyl alcohol: 0.53 g/L}
  LJJ:
    liquid: {ethanol: 48 %, ethyl hexanoate: 2.1 g/L, ethyl acetate: 1.5 g/L, ethyl lactate: 1.5 g/L,
             ethyl butanoate: 0.24 g/L, acetic acid: 0.53 g/L, hexanoic acid: 0.46 g/L, acetaldehyde: 0.3 g/L,
             isoamyl alcohol: 0.41 g/L}
  HJJ:
    liquid: {ethanol: 38 %, ethyl hexanoate: 0.58 g/L, ethyl acetate: 0.58 g/L, ethyl lactate: 0.51 g/L,
             ethyl butanoate: 0.06 g/L, acetic acid: 0.19 g/L, hexanoic acid: 0.12 g/L, acetaldehyde: 0.19 g/L,
             isoamyl alcohol: 0.3 g/L}
  NLS:
    liquid: {ethanol: 42 %, ethyl hexanoate: 0.35 g/L, ethyl acetate: 1.1 g/L, ethyl lactate: 0.37 g/L,
             ethyl butanoate: 0.038 g/L, acetic acid: 0.64 g/L, hexanoic acid: 0.065 g/L, acetaldehyde: 0.049 g/L,
             isoamyl alcohol: 0.13 g/L}
  LZLJ:
    liquid: {ethanol: 38 %, ethyl hexanoate: 4.5 g/L, ethyl acetate: 1.3 g/L, ethyl lactate: 2.3 g/L,
             ethyl butanoate: 0.54 g/L, acetic acid: 0.76 g/L, hexanoic acid: 1.9 g/L, acetaldehyde: 0.44 g/L,
             isoamyl alcohol: 0.41 g/L}

# Settings hold until a later phase changes them. The phases that record make the 364 s run.
protocol:
  phases:
    - {name: heat, present: true, temperature: 65 °C, until: {at: 65 °C}, set: {pump: 20 %, valve: closed}}
    - {name: evaporate, duration: 60 s}
    - {name: baseline, duration: 14 s, record: true}
    - {name: sample, duration: 350 s, record: true, set: {valve: open}}
    - {name: clean evaporator, duration: 3 min, set: {pump: 100 %, vent: open}}
    - {name: clean chamber, duration: 1 min, temperature: off, set: {valve: closed, vent: closed}}
  interlock: {limit: 90 °C}

# Drawn anew for each run. All assumed.
ambient: {temperature: [24 °C, 26 °C], humidity: [45 %RH, 50 %RH]}
variation: {dose: 2 %, composition: 3 %}
