name: air-quality
description: >-
  Four kinds of outdoor air on three electrochemical cells, their auxiliary electrodes and three MOS sensors, under changing
  weather. The ozone cell also sees NO2, and every zero follows the temperature and the humidity. All amounts are assumed.

seed: 0
rate: 0.2 Hz
repeats: 25       # runs of each sample
order: random     # or cycled, or blocked

rig:
  sensors:
    - NO2-B43F
    - {part: NO2-B43F, electrode: auxiliary}
    - OX-B431
    - {part: OX-B431, electrode: auxiliary}
    - CO-B4
    - {part: CO-B4, electrode: auxiliary}
    - MiCS-6814-OX
    - MiCS-6814-RED
    - MQ-131
  gas_path: {flow: 1 L/min, line_volume: 20 mL, chamber_volume: 150 mL}

# Each range is drawn anew for each run. Neighbouring kinds of air overlap in each gas, so it takes all three to tell them apart.
samples:
  background:
    gas: {NO2: [2 ppb, 18 ppb], O3: [15 ppb, 45 ppb], CO: [100 ppb, 300 ppb]}
  traffic:
    gas: {NO2: [20 ppb, 80 ppb], O3: [2 ppb, 25 ppb], CO: [250 ppb, 800 ppb]}
  summer smog:
    gas: {NO2: [8 ppb, 35 ppb], O3: [40 ppb, 100 ppb], CO: [150 ppb, 400 ppb]}
  wood smoke:
    gas: {NO2: [8 ppb, 35 ppb], O3: [2 ppb, 25 ppb], CO: [500 ppb, 1500 ppb]}

# A valve switches between scrubbed air and the outdoor air. The phases that record make the 8 min run.
protocol:
  phases:
    - {name: settle, duration: 20 min, set: {pump: 100 %, valve: closed}}
    - {name: baseline, duration: 1 min, record: true}
    - {name: exposure, duration: 4 min, record: true, set: {valve: open}}
    - {name: purge, duration: 3 min, record: true, set: {valve: closed}}

# Drawn anew for each run. The cells are still answering that change while the run is recorded.
ambient: {temperature: [5 °C, 30 °C], humidity: [30 %RH, 85 %RH]}
