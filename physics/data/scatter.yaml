# How the parts in sensors.yaml and coatings.yaml differ between runs and days. Per cents are of a logarithm.
# The first shared cause is the room, which moves all baselines together. The second moves the responses alone.
# A part's own cause moves its baseline and its sensitivity together, so its level in a gas follows its baseline less.
# tests/benchmarks/test_catalogue_scatter.py fits these values.

- parts: [TGS2610, TGS2611, TGS2612]
  fitted: "UCI data set 361 (Fonollosa et al.), five boards; the median of TGS2610, TGS2611 and TGS2612"
  scatter:
    between:
      run: {baseline: 1.1 %, sensitivity: 2.2 %, kinetics: 0.91 %}
      day: {baseline: 7 %, sensitivity: 17 %, kinetics: 1.2 %}
    shared:
      run: {baseline: [0.98], sensitivity: [0.18, 0.9]}
      day: {baseline: [0.97], sensitivity: [0.19, 0.87]}
    own:
      run: {baseline: [0.22], sensitivity: [0.04]}
      day: {baseline: [0.24], sensitivity: [0.03]}

- parts: [TGS2602]
  fitted: "UCI data set 361 (Fonollosa et al.), five boards"
  scatter:
    between:
      run: {baseline: 1.3 %, sensitivity: 3.8 %, kinetics: 3.9 %}
      day: {baseline: 17 %, sensitivity: 25 %, kinetics: 2.8 %}
    shared:
      run: {baseline: [0.59], sensitivity: [0.28, 0.35]}
      day: {baseline: [0.25], sensitivity: [0.18, -0.03]}
    own:
      run: {baseline: [0.8], sensitivity: [0.43]}
      day: {baseline: [0.96], sensitivity: [0.73]}

- parts: [TGS2600]
  fitted: "UCI data set 362 (Huerta et al., 2016) for the baseline between days; otherwise other Figaro parts in UCI data set 361"
  scatter:
    between:
      run: {baseline: 1.1 %, sensitivity: 2.4 %, kinetics: 1.4 %}
      day: {baseline: 7.4 %, sensitivity: 17 %, kinetics: 1.4 %}
    shared:
      run: {baseline: [0.95], sensitivity: [0.23, 0.89]}
      day: {baseline: [0.98], sensitivity: [0.19, 0.73]}
    own:
      run: {baseline: [0.32], sensitivity: [0.06]}
      day: {baseline: [0.19], sensitivity: [0.07]}

- parts: [TGS2620]
  fitted: "UCI data set 362 (Huerta et al., 2016) for the baseline between days; otherwise other Figaro parts in UCI data set 361"
  scatter:
    between:
      run: {baseline: 1.1 %, sensitivity: 2.4 %, kinetics: 1.4 %}
      day: {baseline: 22 %, sensitivity: 17 %, kinetics: 1.4 %}
    shared:
      run: {baseline: [0.95], sensitivity: [0.23, 0.89]}
      day: {baseline: [0.28], sensitivity: [0.19, 0.73]}
    own:
      run: {baseline: [0.32], sensitivity: [0.06]}
      day: {baseline: [0.95], sensitivity: [0.07]}

- parts: [TGS2603, TGS813, TGS822, TGS880]
  fitted: "UCI data set 361 (Fonollosa et al.); the median of other Figaro parts, not this part itself"
  scatter: &figaro
    between:
      run: {baseline: 1.1 %, sensitivity: 2.4 %, kinetics: 1.4 %}
      day: {baseline: 7.5 %, sensitivity: 17 %, kinetics: 1.4 %}
    shared:
      run: {baseline: [0.95], sensitivity: [0.23, 0.89]}
      day: {baseline: [0.97], sensitivity: [0.19, 0.73]}
    own:
      run: {baseline: [0.32], sensitivity: [0.06]}
      day: {baseline: [0.26], sensitivity: [0.07]}

- parts: [MiCS-5121, MiCS-5521, MiCS-5524, MiCS-5526, MiCS-6814-RED, MiCS-6814-OX, MiCS-6814-NH3, MP502, WSP2110,
    SGP40, SGP41-VOC, SGP41-NOx, SGP30-ethanol, SGP30-H2]
  # No public set holds these makers' parts, so Figaro's values are assumed.
  scatter: *figaro

- parts: [MQ-3]
  fitted: "the wines of Rodriguez Gamboa et al. (2019); two units, with bottles for days"
  scatter:
    between:
      run: {baseline: 18 %, sensitivity: 59 %, kinetics: 8.2 %}
      day: {baseline: 8.8 %, sensitivity: 34 %, kinetics: 6.3 %}
    shared:
      run: {baseline: [0.05], sensitivity: [0.03]}
      day: {baseline: [0.63], sensitivity: [0.37]}
    own:
      run: {baseline: [1], sensitivity: [0.61]}
      day: {baseline: [0.69], sensitivity: [0.32]}

- parts: [MQ-4, MQ-6]
  fitted: "the wines of Rodriguez Gamboa et al. (2019); the median of MQ-4 and MQ-6, with bottles for days"
  scatter:
    between:
      run: {baseline: 6.6 %, sensitivity: 16 %, kinetics: 2.7 %}
      day: {baseline: 2.6 %, sensitivity: 8.8 %, kinetics: 1.4 %}
    shared:
      run: {baseline: [0.97], sensitivity: [0.8]}
      day: {baseline: [0.99], sensitivity: [0.71]}
    own:
      run: {baseline: [0.24], sensitivity: [0.19]}
      day: {baseline: [0.14], sensitivity: [0.12]}

- parts: [MQ-2, MQ-5, MQ-7, MQ-8, MQ-9, MQ-131, MQ-135, MQ-136, MQ-137]
  fitted: "the wines of Rodriguez Gamboa et al. (2019) and the beers of Kurt Stolle; eight MQ sensors, not this part itself"
  scatter:
    between:
      run: {baseline: 6.6 %, sensitivity: 16 %, kinetics: 2.9 %}
      day: {baseline: 2.9 %, sensitivity: 11 %, kinetics: 1.5 %}
    shared:
      run: {baseline: [0.95], sensitivity: [0.32]}
      day: {baseline: [0.94], sensitivity: [0.63]}
    own:
      run: {baseline: [0.31], sensitivity: [0.27]}
      day: {baseline: [0.31], sensitivity: [0.17]}

- parts: [sol-gel-1, sol-gel-2, sol-gel-3, sol-gel-4, sol-gel-5, sol-gel-6, sol-gel-7, PIB, PECH, OV-25, OV-202]
  fitted: "vapours and liquors in github.com/vokuznetsov/electronic_nose; ten crystals with other coatings"
  scatter:
    between:
      run: {zero: 20 Hz, sensitivity: 7.1 %}
      day: {zero: 60 Hz, sensitivity: 2.6 %}
    shared:
      run: {zero: [0.69], sensitivity: [-0.39]}
      day: {zero: [0.69]}
    own:
      run: {zero: [0.71], sensitivity: [-0.15]}
      day: {zero: [0.24]}

- parts: [BME688, BME680, TGS3870, SB-500]
  scatter:
    between:
      run: {baseline: 2 %, sensitivity: 4 %, vacancy: 4 %}
      day: {baseline: 10 %, sensitivity: 17 %, vacancy: 12 %}
    shared:
      run: {baseline: [0.9], sensitivity: [0.2, 0.85], vacancy: [-0.6, 0, 0.7]}
      day: {baseline: [0.9], sensitivity: [0.2, 0.85], vacancy: [-0.6, 0, 0.7]}
