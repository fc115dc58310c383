name: gas-steps
description: Four Figaro sensors under switching set-points of CO and ethylene, as one continuous run.

rate: 2 Hz

rig:
  sensors: [TGS2600, TGS2602, TGS2610, TGS2620]
  gas_path: {flow: 300 mL/min, chamber_volume: 60 mL}
  feeds:          # each gas's own supply line
    CO: {delay: 12 s}
    ethylene: {delay: 16 s, lag: 2 s, holdup: 250 ppm*s}

samples:
  steps:
    # Or the name of a log with columns such as "time [s]" and "CO [ppm]". A gas keeps its value until it is set again.
    schedule:
      - {at: 60 s, CO: 200 ppm}
      - {at: 180 s, CO: 0 ppm}
      - {at: 300 s, ethylene: 10 ppm}
      - {at: 420 s, CO: 400 ppm}
      - {at: 540 s, CO: 0 ppm, ethylene: 0 ppm}
      - {at: 899 s}

# With no protocol, the whole schedule is recorded.
