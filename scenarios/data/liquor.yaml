name: liquor
description: >-
  Seven strong-aroma Chinese liquors on the ten-sensor rig of "Stacked Sparse Auto-Encoders (SSAE) Based Electronic
  Nose for Chinese Liquors Classification". The sensors, dose, temperature, rate and cleaning times are the paper's. It
  gives no compositions, so every ester, acid and higher alcohol here is assumed, and three strengths are above its own.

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

# The brands are spread apart by one factor, 3, so that PCA-SVM scores about the paper's 92 % (docs/papers.md).
# It also stretches the paper's strengths above 38 %: BFH, NLS and LJJ had 40, 42 and 48 %.
# Per cent is by volume, and water makes up the rest. A droplet is 5 µL unless a sample gives its `volume`.
samples:
  BFH:
    liquid: {ethanol: 44 %, ethyl hexanoate: 0.89 g/L, ethyl acetate: 1.4 g/L, ethyl lactate: 1.1 g/L,
             ethyl butanoate: 0.12 g/L, acetic acid: 0.28 g/L, hexanoic acid: 0.23 g/L, acetaldehyde: 0.19 g/L,
             isoamyl alcohol: 0.3 g/L}
  BNWJ:
    liquid: {ethanol: 38 %, ethyl hexanoate: 2.1 g/L, ethyl acetate: 0.59 g/L, ethyl lactate: 0.55 g/L,
             ethyl butanoate: 0.29 g/L, acetic acid: 1.5 g/L, hexanoic acid: 1.1 g/L, acetaldehyde: 0.08 g/L,
             isoamyl alcohol: 0.17 g/L}
  MZDQ:
    liquid: {ethanol: 38 %, ethyl hexanoate: 4.1 g/L, ethyl acetate: 2.2 g/L, ethyl lactate: 2.4 g/L,
             ethyl butanoate: 0.56 g/L, acetic acid: 0.28 g/L, hexanoic acid: 0.54 g/L, acetaldehyde: 1 g/L,
             isoamyl alcohol: 0.71 g/L}
  LJJ:
    liquid: {ethanol: 68 %, ethyl hexanoate: 2.5 g/L, ethyl acetate: 1.8 g/L, ethyl lactate: 1.9 g/L,
             ethyl butanoate: 0.29 g/L, acetic acid: 0.55 g/L, hexanoic acid: 0.54 g/L, acetaldehyde: 0.37 g/L,
             isoamyl alcohol: 0.48 g/L}
  HJJ:
    liquid: {ethanol: 38 %, ethyl hexanoate: 0.37 g/L, ethyl acetate: 0.42 g/L, ethyl lactate: 0.37 g/L,
             ethyl butanoate: 0.036 g/L, acetic acid: 0.12 g/L, hexanoic acid: 0.067 g/L, acetaldehyde: 0.19 g/L,
             isoamyl alcohol: 0.3 g/L}
  NLS:
    liquid: {ethanol: 50 %, ethyl hexanoate: 0.18 g/L, ethyl acetate: 1.1 g/L, ethyl lactate: 0.23 g/L,
             ethyl butanoate: 0.018 g/L, acetic acid: 0.73 g/L, hexanoic acid: 0.028 g/L, acetaldehyde: 0.024 g/L,
             isoamyl alcohol: 0.089 g/L}
  LZLJ:
    liquid: {ethanol: 38 %, ethyl hexanoate: 8 g/L, ethyl acetate: 1.4 g/L, ethyl lactate: 3.6 g/L,
             ethyl butanoate: 0.97 g/L, acetic acid: 0.95 g/L, hexanoic acid: 4.3 g/L, acetaldehyde: 0.64 g/L,
             isoamyl alcohol: 0.48 g/L}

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
