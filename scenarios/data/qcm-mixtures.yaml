name: qcm-mixtures
description: >-
  Four odours and their six equal pairs on the eight crystals of Omatu et al., "Mixed Odor Classification for QCM
  Sensor Data by Neural Network". The odours, crystals, rate, length and ambient ranges are the paper's. The coatings'
  constants, the tubes and the gas path are assumed.

seed: 0
rate: 1 Hz
repeats: 10       # runs of each sample
order: random     # or cycled, or blocked

rig:
  sensors: [sol-gel-1, sol-gel-2, sol-gel-3, sol-gel-4, sol-gel-5, sol-gel-6, sol-gel-7, uncoated]
  tubes: {temperature: 35 °C, bore: 10 mm, length: 20 mm}
  gas_path: {flow: 200 mL/min, line_volume: 10 mL, chamber_volume: 100 mL, wall_capacity: 0.2 µmol}
  gate: 1 s

# Multiples of the rig's standard tube, chosen so that the four odours shift the crystals by similar amounts.
# A pair has both odours' tubes in the stream. [0.5, 2] in place of a number draws a new one for each run.
samples:
  ethanol: {tubes: {ethanol: 1}}
  water: {tubes: {water: 2}}
  methyl salicylate: {tubes: {methyl salicylate: 8}}
  triethylamine: {tubes: {triethylamine: 0.5}}
  ethanol+water: {tubes: {ethanol: 1, water: 2}}
  water+methyl salicylate: {tubes: {water: 2, methyl salicylate: 8}}
  methyl salicylate+triethylamine: {tubes: {methyl salicylate: 8, triethylamine: 0.5}}
  ethanol+triethylamine: {tubes: {ethanol: 1, triethylamine: 0.5}}
  ethanol+methyl salicylate: {tubes: {ethanol: 1, methyl salicylate: 8}}
  water+triethylamine: {tubes: {water: 2, triethylamine: 0.5}}

# Settings hold until a later phase changes them. The phases that record make the 600 s run.
protocol:
  phases:
    - {name: purge, duration: 20 min, set: {pump: 100 %, valve: closed}}
    - {name: baseline, duration: 30 s, record: true}
    - {name: exposure, duration: 570 s, record: true, set: {valve: open}}

# Drawn anew for each run.
ambient: {temperature: [24 °C, 26 °C], humidity: [6 %RH, 8 %RH]}
variation: {dose: 5 %, composition: 2 %}
