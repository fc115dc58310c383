# Original UNIFAC constants for the groups that odours commonly need, as tabulated in thermo 0.6.1.
# Interactions are a_mn in K. A pair with no published value counts as 0.
subgroups:
  CH3: {main: CH2, r: 0.9011, q: 0.848}
  CH2: {main: CH2, r: 0.6744, q: 0.54}
  CH: {main: CH2, r: 0.4469, q: 0.228}
  C: {main: CH2, r: 0.2195, q: 0}
  CH2=CH: {main: C=C, r: 1.3454, q: 1.176}
  CH2=C: {main: C=C, r: 1.1173, q: 0.988}
  ACH: {main: ACH, r: 0.5313, q: 0.4}
  AC: {main: ACH, r: 0.3652, q: 0.12}
  ACCH3: {main: ACCH2, r: 1.2663, q: 0.968}
  ACCH2: {main: ACCH2, r: 1.0396, q: 0.66}
  OH: {main: OH, r: 1, q: 1.2}
  CH3OH: {main: CH3OH, r: 1.4311, q: 1.432}
  H2O: {main: H2O, r: 0.92, q: 1.4}
  ACOH: {main: ACOH, r: 0.8952, q: 0.68}
  CH3CO: {main: CH2CO, r: 1.6724, q: 1.488}
  CH2CO: {main: CH2CO, r: 1.4457, q: 1.18}
  CHO: {main: CHO, r: 0.998, q: 0.948}
  CH3COO: {main: CCOO, r: 1.9031, q: 1.728}
  CH2COO: {main: CCOO, r: 1.6764, q: 1.42}
  CH3O: {main: CH2O, r: 1.145, q: 1.088}
  CH2O: {main: CH2O, r: 0.9183, q: 0.78}
  CH2N: {main: (C)3N, r: 0.9597, q: 0.632}
  COOH: {main: COOH, r: 1.3013, q: 1.224}
  COO: {main: COO, r: 1.38, q: 1.2}
  CH3S: {main: CH2S, r: 1.613, q: 1.368}
interactions:
  CH2: {C=C: 86.02, ACH: 61.13, ACCH2: 76.5, OH: 986.5, CH3OH: 697.2, H2O: 1318.0, ACOH: 1333.0, CH2CO: 476.4, CHO: 677.0,
    CCOO: 232.1, CH2O: 251.5, (C)3N: 206.6, COOH: 663.5, COO: 387.1, CH2S: 187.0}
  C=C: {CH2: -35.36, ACH: 38.81, ACCH2: 74.15, OH: 524.1, CH3OH: 787.6, H2O: 270.6, ACOH: 526.1, CH2CO: 182.6, CHO: 448.75,
    CCOO: 37.85, CH2O: 214.5, (C)3N: 61.11, COOH: 318.9, COO: 48.33, CH2S: -617.0}
  ACH: {CH2: -11.12, C=C: 3.446, ACCH2: 167.0, OH: 636.1, CH3OH: 637.35, H2O: 903.8, ACOH: 1329.0, CH2CO: 25.77,
    CHO: 347.3, CCOO: 5.994, CH2O: 32.14, (C)3N: 90.49, COOH: 537.4, COO: 103.5}
  ACCH2: {CH2: -69.7, C=C: -113.6, ACH: -146.8, OH: 803.2, CH3OH: 603.25, H2O: 5695.0, ACOH: 884.9, CH2CO: -52.1,
    CHO: 586.8, CCOO: 5688.0, CH2O: 213.1, (C)3N: 23.5, COOH: 872.3, COO: 69.26}
  OH: {CH2: 156.4, C=C: 457.0, ACH: 89.6, ACCH2: 25.82, CH3OH: -137.1, H2O: 353.5, ACOH: -259.7, CH2CO: 84.0, CHO: -203.6,
    CCOO: 101.1, CH2O: 28.06, (C)3N: -323.0, COOH: 199.0, COO: 190.3}
  CH3OH: {CH2: 16.51, C=C: -12.52, ACH: -50.0, ACCH2: -44.5, OH: 249.1, H2O: -180.95, ACOH: -101.7, CH2CO: 23.39,
    CHO: 306.42, CCOO: -10.72, CH2O: -128.6, (C)3N: 53.9, COOH: -202.0, COO: 165.7, CH2S: 37.63}
  H2O: {CH2: 300.0, C=C: 496.1, ACH: 362.3, ACCH2: 377.6, OH: -229.1, CH3OH: 289.6, ACOH: 324.5, CH2CO: -195.4,
    CHO: -116.0, CCOO: 72.87, CH2O: 540.5, (C)3N: 304.0, COOH: -14.09, COO: -197.5}
  ACOH: {CH2: 275.8, C=C: 217.5, ACH: 25.34, ACCH2: 244.2, OH: -451.6, CH3OH: -265.2, H2O: -601.8, CH2CO: -356.1,
    CHO: -271.1, CCOO: -449.4, CH2O: -162.8742, COOH: 408.9, COO: -494.2}
  CH2CO: {CH2: 26.76, C=C: 42.92, ACH: 140.1, ACCH2: 365.8, OH: 164.5, CH3OH: 108.65, H2O: 472.5, ACOH: -133.1,
    CHO: -37.36, CCOO: -213.7, CH2O: -103.6, (C)3N: -169.0, COOH: 669.4, COO: -18.8}
  CHO: {CH2: 505.7, C=C: 56.3, ACH: 23.39, ACCH2: 106.0, OH: 529.0, CH3OH: -340.18, H2O: 480.8, ACOH: -155.6, CH2CO: 128.0,
    CCOO: -110.3, CH2O: 304.1, COOH: 497.5, COO: -275.5}
  CCOO: {CH2: 114.8, C=C: 132.1, ACH: 85.84, ACCH2: -170.0, OH: 245.4, CH3OH: 249.63, H2O: 200.8, ACOH: -36.72,
    CH2CO: 372.2, CHO: 185.1, CH2O: -235.7, (C)3N: -196.7, COOH: 660.2, COO: 560.2}
  CH2O: {CH2: 83.36, C=C: 26.51, ACH: 52.13, ACCH2: 65.69, OH: 237.7, CH3OH: 238.4, H2O: -314.7, ACOH: -178.5461,
    CH2CO: 191.1, CHO: -7.838, CCOO: 461.3, (C)3N: 5422.2998, COOH: 664.6, COO: 417.0}
  (C)3N: {CH2: -83.98, C=C: -25.38, ACH: -223.9, ACCH2: 109.9, OH: 28.6, CH3OH: -406.8, H2O: -598.8, CH2CO: 225.3,
    CCOO: 2888.6001, CH2O: -194.1}
  COOH: {CH2: 315.3, C=C: 1264.0, ACH: 62.32, ACCH2: 89.86, OH: -151.0, CH3OH: 339.8, H2O: -66.17, ACOH: -11.0,
    CH2CO: -297.8, CHO: -165.5, CCOO: -256.3, CH2O: -338.5, COO: -337.0}
  COO: {CH2: 529.0, C=C: 1397.0, ACH: 317.6, ACCH2: 615.8, OH: 88.63, CH3OH: 171.0, H2O: 284.4, ACOH: -167.3, CH2CO: 123.4,
    CHO: 577.5, CCOO: -234.9, CH2O: -247.8, COOH: 1179.0}
  CH2S: {CH2: 39.93, C=C: 543.6, CH3OH: 420.0}
