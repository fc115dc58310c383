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

# One factor on the trace compounds is set so that PCA-SVM scores about the paper's 92 % (docs/papers.md).
# They are therefore richer than a real liquor's.
# Per cent is by volume, and water makes up the rest. A droplet is 5 µL unless a sample gives its `volume`.
samples:
  BFH:
    liquid: {ethanol: 40 %, ethyl hexanoate: 4 g/L, ethyl acetate: 5.2 g/L, ethyl lactate: 4 g/L,
             ethyl butanoate: 0.52 g/L, acetic acid: 1.4 g/L, hexanoic acid: 1 g/L, acetaldehyde: 0.76 g/L,
             isoamyl alcohol: 1.2 g/L}
  BNWJ:
    liquid: {ethanol: 38 %, ethyl hexanoate: 7.2 g/L, ethyl acetate: 2.9 g/L, ethyl lactate: 2.6 g/L,
             ethyl butanoate: 0.96 g/L, acetic acid: 4 g/L, hexanoic acid: 2.9 g/L, acetaldehyde: 0.44 g/L,
             isoamyl alcohol: 0.84 g/L}
  MZDQ:
    liquid: {ethanol: 38 %, ethyl hexanoate: 12 g/L, ethyl acetate: 7.2 g/L, ethyl lactate: 6.8 g/L,
             ethyl butanoate: 1.5 g/L, acetic acid: 1.4 g/L, hexanoic acid: 1.8 g/L, acetaldehyde: 2.4 g/L,
             isoamyl alcohol: 2.1 g/L}
  LJJ:
    liquid: {ethanol: 48 %, ethyl hexanoate: 8.4 g/L, ethyl acetate: 6 g/L, ethyl lactate: 6 g/L,
             ethyl butanoate: 0.96 g/L, acetic acid: 2.1 g/L, hexanoic acid: 1.8 g/L, acetaldehyde: 1.2 g/L,
             isoamyl alcohol: 1.6 g/L}
  HJJ:
    liquid: {ethanol: 38 %, ethyl hexanoate: 2.3 g/L, ethyl acetate: 2.3 g/L, ethyl lactate: 2 g/L,
             ethyl butanoate: 0.24 g/L, acetic acid: 0.76 g/L, hexanoic acid: 0.48 g/L, acetaldehyde: 0.76 g/L,
             isoamyl alcohol: 1.2 g/L}
  NLS:
    liquid: {ethanol: 42 %, ethyl hexanoate: 1.4 g/L, ethyl acetate: 4.4 g/L, ethyl lactate: 1.5 g/L,
             ethyl butanoate: 0.15 g/L, acetic acid: 2.6 g/L, hexanoic acid: 0.26 g/L, acetaldehyde: 0.2 g/L,
             isoamyl alcohol: 0.52 g/L}
  LZLJ:
    liquid: {ethanol: 38 %, ethyl hexanoate: 18 g/L, ethyl acetate: 5.2 g/L, ethyl lactate: 9.2 g/L,
             ethyl butanoate: 2.2 g/L, acetic acid: 3 g/L, hexanoic acid: 7.6 g/L, acetaldehyde: 1.8 g/L,
             isoamyl alcohol: 1.6 g/L}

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
