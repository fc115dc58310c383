# How the parts in sensors.yaml and coatings.yaml differ between runs and days. Per cents are of a logarithm.
# The first shared cause is the room, which moves all baselines together. The second moves the responses alone.
# tests/benchmarks/test_catalogue_scatter.py fits these values.

- parts: [TGS2610, TGS2611, TGS2612]
  fitted: "UCI data set 361 (Fonollosa et al.), five boards; the median of TGS2610, TGS2611 and TGS2612"
  scatter:
    between:
      run: {baseline: 4.9 %, sensitivity: 2.2 %, kinetics: 1.3 %}
      day: {baseline: 5.8 %, sensitivity: 13 %, kinetics: 1.8 %}
    shared:
      run: {baseline: [0.98], sensitivity: [0.28, 0.83]}
      day: {baseline: [0.99], sensitivity: [0, 0.85]}

- parts: [TGS2602]
  fitted: "UCI data set 361 (Fonollosa et al.), five boards"
  scatter:
    between:
      run: {baseline: 4.1 %, sensitivity: 3.8 %, kinetics: 3.6 %}
      day: {baseline: 18 %, sensitivity: 19 %, kinetics: 3.3 %}
    shared:
      run: {baseline: [0.32], sensitivity: [0.23, 0.51]}
      day: {baseline: [0.34]}

- parts: [TGS2600]
  fitted: "UCI data set 362 (Huerta et al., 2016) for the baseline; otherwise other Figaro parts in UCI data set 361"
  scatter:
    between:
      run: {baseline: 7.4 %, sensitivity: 2.4 %, kinetics: 1.4 %}
      day: {baseline: 7.4 %, sensitivity: 17 %, kinetics: 1.9 %}
    shared:
      run: {baseline: [0.93], sensitivity: [0.28, 0.82]}
      day: {baseline: [0.88], sensitivity: [0, 0.8]}

- parts: [TGS2620]
  fitted: "UCI data set 362 (Huerta et al., 2016) for the baseline; otherwise other Figaro parts in UCI data set 361"
  scatter:
    between:
      run: {baseline: 11 %, sensitivity: 2.4 %, kinetics: 1.4 %}
      day: {baseline: 22 %, sensitivity: 17 %, kinetics: 1.9 %}
    shared:
      run: {baseline: [0.61], sensitivity: [0.28, 0.82]}
      day: {baseline: [0.49], sensitivity: [0, 0.8]}

- parts: [TGS813, TGS822, TGS880]
  fitted: "UCI data sets 361 and 362; the median of other Figaro parts, not this part itself"
  scatter: &figaro
    between:
      run: {baseline: 5 %, sensitivity: 2.4 %, kinetics: 1.4 %}
      day: {baseline: 7.8 %, sensitivity: 17 %, kinetics: 1.9 %}
    shared:
      run: {baseline: [0.92], sensitivity: [0.28, 0.82]}
      day: {baseline: [0.87], sensitivity: [0, 0.8]}

- parts: [MiCS-5121, MiCS-5521, MiCS-5524, MiCS-5526, MP502, WSP2110]
  # No public set holds these makers' parts, so Figaro's values are assumed.
  scatter: *figaro

- parts: [MQ-3]
  fitted: "the wines of Rodriguez Gamboa et al. (2019); two units, with bottles for days"
  scatter:
    between:
      run: {baseline: 18 %, sensitivity: 51 %, kinetics: 7.6 %}
      day: {baseline: 8.8 %, sensitivity: 15 %, kinetics: 5.2 %}
    shared:
      run: {baseline: [0.28], sensitivity: [-0.25]}
      day: {baseline: [0.68]}

- parts: [MQ-4, MQ-6]
  fitted: "the wines of Rodriguez Gamboa et al. (2019); the median of MQ-4 and MQ-6, with bottles for days"
  scatter:
    between:
      run: {baseline: 6.6 %, sensitivity: 29 %, kinetics: 2.7 %}
      day: {baseline: 2.6 %, sensitivity: 4.4 %, kinetics: 2 %}
    shared:
      run: {baseline: [0.91], sensitivity: [0.72]}
      day: {baseline: [0.99]}

- parts: [MQ-2, MQ-5, MQ-7, MQ-8, MQ-9, MQ-135]
  fitted: "the wines of Rodriguez Gamboa et al. (2019) and the beers of Kurt Stolle; 13 MQ sensors, not this part itself"
  scatter:
    between:
      run: {baseline: 2.3 %, sensitivity: 7.8 %, kinetics: 2.8 %}
      day: {baseline: 2.9 %, sensitivity: 7 %, kinetics: 2.2 %}
    shared:
      run: {baseline: [0.58], sensitivity: [-0.02]}
      day: {baseline: [0.99]}

- parts: [sol-gel-1, sol-gel-2, sol-gel-3, sol-gel-4, sol-gel-5, sol-gel-6, sol-gel-7, PIB, PECH, OV-25, OV-202]
  fitted: "vapours and liquors in github.com/vokuznetsov/electronic_nose; ten crystals with other coatings"
  scatter:
    between:
      run: {zero: 20 Hz, sensitivity: 7.6 %}
      day: {zero: 60 Hz, sensitivity: 2.6 %}
    shared:
      run: {zero: [0.71], sensitivity: [-0.33]}
