# Vapour pressures hold from 10 to 100 °C, and latent heats are taken at 50 °C. A value not listed under
# `sourced` or `fitted` is assumed; diffusivities are estimates by Fuller's correlation.

water:
  aliases: [H2O]
  cas: 7732-18-5
  family: inorganic
  molar_mass: 18.02 g/mol
  antoine: [23.44844, 3968.799, -40.2077]
  latent_heat: 42.91 kJ/mol
  density: 0.9982 g/mL
  diffusivity: 0.250 cm^2/s
  groups: {H2O: 1}
  descriptors: [0, 0.45, 0.82, 0.35, 0.26]
  reactivity: 0
  oxidation_temperature: 330 degC
  sourced:
    &thermo "thermo 0.6.1": [cas, molar_mass, latent_heat, density, groups]
    &abraham "RMG-database solute library, after Abraham et al. 1994, doi 10.1039/P29940001777": [descriptors]
  fitted:
    &curve "the vapour pressure curve of thermo 0.6.1": [antoine]

methanol:
  aliases: [MeOH]
  cas: 67-56-1
  family: alcohol
  molar_mass: 32.04 g/mol
  antoine: [23.47624, 3629.823, -33.8937]
  latent_heat: 36.14 kJ/mol
  density: 0.7910 g/mL
  diffusivity: 0.160 cm^2/s
  groups: {CH3OH: 1}
  descriptors: [0.278, 0.44, 0.43, 0.47, 0.97]
  reactivity: 0.6
  oxidation_temperature: 290 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
    *abraham : [descriptors]
  fitted:
    *curve : [antoine]

ethanol:
  aliases: [EtOH, alcohol]
  cas: 64-17-5
  family: alcohol
  molar_mass: 46.07 g/mol
  antoine: [23.70648, 3757.123, -43.1329]
  latent_heat: 41.05 kJ/mol
  density: 0.7894 g/mL
  diffusivity: 0.123 cm^2/s
  groups: {CH3: 1, CH2: 1, OH: 1}
  descriptors: [0.246, 0.42, 0.37, 0.48, 1.485]
  reactivity: 1
  oxidation_temperature: 320 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
    *abraham : [descriptors]
  fitted:
    *curve : [antoine]

1-propanol:
  aliases: [propan-1-ol, propanol-1, n-propanol]
  cas: 71-23-8
  family: alcohol
  molar_mass: 60.10 g/mol
  antoine: [23.45156, 3715.064, -58.6568]
  latent_heat: 45.92 kJ/mol
  density: 0.8038 g/mL
  diffusivity: 0.102 cm^2/s
  groups: {CH3: 1, CH2: 2, OH: 1}
  descriptors: [0.236, 0.42, 0.37, 0.48, 2.031]
  reactivity: 1.3
  oxidation_temperature: 320 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
    *abraham : [descriptors]
  fitted:
    *curve : [antoine]

2-propanol:
  aliases: [propan-2-ol, propanol-2, isopropanol]
  cas: 67-63-0
  family: alcohol
  molar_mass: 60.10 g/mol
  antoine: [23.07630, 3329.475, -67.1246]
  latent_heat: 43.36 kJ/mol
  density: 0.7867 g/mL
  diffusivity: 0.102 cm^2/s
  groups: {CH3: 2, CH: 1, OH: 1}
  descriptors: [0.21, 0.36, 0.33, 0.56, 1.76]
  reactivity: 1.2
  oxidation_temperature: 310 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
  fitted:
    *curve : [antoine]

1-butanol:
  aliases: [butan-1-ol, butanol-1, n-butanol]
  cas: 71-36-3
  family: alcohol
  molar_mass: 74.12 g/mol
  antoine: [23.42965, 3868.356, -65.3121]
  latent_heat: 50.91 kJ/mol
  density: 0.8082 g/mL
  diffusivity: 0.090 cm^2/s
  groups: {CH3: 1, CH2: 3, OH: 1}
  descriptors: [0.224, 0.42, 0.37, 0.48, 2.601]
  reactivity: 1.6
  oxidation_temperature: 320 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
    *abraham : [descriptors]
  fitted:
    *curve : [antoine]

2-butanol:
  aliases: [butan-2-ol, butanol-2]
  cas: 78-92-2
  family: alcohol
  molar_mass: 74.12 g/mol
  antoine: [22.49594, 3189.850, -81.7767]
  latent_heat: 47.04 kJ/mol
  density: 0.8071 g/mL
  diffusivity: 0.090 cm^2/s
  groups: {CH3: 2, CH2: 1, CH: 1, OH: 1}
  descriptors: [0.22, 0.36, 0.33, 0.56, 2.34]
  reactivity: 1.5
  oxidation_temperature: 310 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
  fitted:
    *curve : [antoine]

isobutanol:
  aliases: [2-methylpropan-1-ol]
  cas: 78-83-1
  family: alcohol
  molar_mass: 74.12 g/mol
  antoine: [22.88617, 3467.935, -75.5088]
  latent_heat: 48.59 kJ/mol
  density: 0.8024 g/mL
  diffusivity: 0.090 cm^2/s
  groups: {CH3: 2, CH2: 1, CH: 1, OH: 1}
  descriptors: [0.217, 0.39, 0.37, 0.48, 2.413]
  reactivity: 1.6
  oxidation_temperature: 320 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
    *abraham : [descriptors]
  fitted:
    *curve : [antoine]

isoamyl alcohol:
  aliases: [3-methylbutan-1-ol]
  cas: 123-51-3
  family: alcohol
  molar_mass: 88.15 g/mol
  antoine: [22.93978, 3698.370, -79.4499]
  latent_heat: 53.81 kJ/mol
  density: 0.8109 g/mL
  diffusivity: 0.080 cm^2/s
  groups: {CH3: 2, CH2: 2, CH: 1, OH: 1}
  descriptors: [0.192, 0.39, 0.37, 0.48, 2.86]
  reactivity: 2
  oxidation_temperature: 320 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
    *abraham : [descriptors]
  fitted:
    *curve : [antoine]

acetaldehyde:
  aliases: [ethanal]
  cas: 75-07-0
  family: carbonyl
  molar_mass: 44.05 g/mol
  antoine: [22.14643, 2965.767, -14.1451]
  latent_heat: 23.89 kJ/mol
  density: 0.7810 g/mL
  diffusivity: 0.128 cm^2/s
  groups: {CH3: 1, CHO: 1}
  descriptors: [0.208, 0.67, 0, 0.45, 1.23]
  reactivity: 0.9
  oxidation_temperature: 280 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
    *abraham : [descriptors]
  fitted:
    *curve : [antoine]

acetone:
  aliases: [propanone]
  cas: 67-64-1
  family: carbonyl
  molar_mass: 58.08 g/mol
  antoine: [21.24940, 2764.533, -44.9059]
  latent_heat: 29.51 kJ/mol
  density: 0.7903 g/mL
  diffusivity: 0.106 cm^2/s
  groups: {CH3: 1, CH3CO: 1}
  descriptors: [0.18, 0.7, 0.04, 0.49, 1.7]
  reactivity: 1
  oxidation_temperature: 350 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
  fitted:
    *curve : [antoine]

butanone:
  aliases: [MEK, 2-butanone]
  cas: 78-93-3
  family: carbonyl
  molar_mass: 72.11 g/mol
  antoine: [21.27877, 2977.163, -47.5086]
  latent_heat: 33.28 kJ/mol
  density: 0.8049 g/mL
  diffusivity: 0.092 cm^2/s
  groups: {CH3: 1, CH2: 1, CH3CO: 1}
  descriptors: [0.17, 0.7, 0, 0.51, 2.29]
  reactivity: 1.3
  oxidation_temperature: 350 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
  fitted:
    *curve : [antoine]

ethyl acetate:
  cas: 141-78-6
  family: ester
  molar_mass: 88.11 g/mol
  antoine: [21.22515, 2857.421, -55.6250]
  latent_heat: 34.08 kJ/mol
  density: 0.8995 g/mL
  diffusivity: 0.087 cm^2/s
  groups: {CH3: 1, CH2: 1, CH3COO: 1}
  descriptors: [0.106, 0.62, 0, 0.45, 2.314]
  reactivity: 1.2
  oxidation_temperature: 350 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
    *abraham : [descriptors]
  fitted:
    *curve : [antoine]

ethyl butanoate:
  aliases: [ethyl butyrate]
  cas: 105-54-4
  family: ester
  molar_mass: 116.16 g/mol
  antoine: [21.60623, 3531.256, -44.0171]
  latent_heat: 41.09 kJ/mol
  density: 0.8788 g/mL
  diffusivity: 0.072 cm^2/s
  groups: {CH3: 2, CH2: 2, CH2COO: 1}
  descriptors: [0.068, 0.58, 0, 0.45, 3.271]
  reactivity: 1.8
  oxidation_temperature: 350 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
    *abraham : [descriptors]
  fitted:
    *curve : [antoine]

ethyl pentanoate:
  aliases: [ethyl valerate]
  cas: 539-82-2
  family: ester
  molar_mass: 130.18 g/mol
  antoine: [21.08474, 3360.782, -55.9324]
  latent_heat: 39.84 kJ/mol
  density: 0.8294 g/mL
  diffusivity: 0.067 cm^2/s
  groups: {CH3: 2, CH2: 3, CH2COO: 1}
  descriptors: [0.049, 0.58, 0, 0.45, 3.769]
  reactivity: 2.1
  oxidation_temperature: 350 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
    *abraham : [descriptors]
  fitted:
    *curve : [antoine]

ethyl hexanoate:
  aliases: [ethyl caproate]
  cas: 123-66-0
  family: ester
  molar_mass: 144.21 g/mol
  antoine: [22.24372, 4161.706, -50.6987]
  latent_heat: 43.82 kJ/mol
  density: 0.8220 g/mL
  diffusivity: 0.063 cm^2/s
  groups: {CH3: 2, CH2: 4, CH2COO: 1}
  descriptors: [0.043, 0.58, 0, 0.45, 4.251]
  reactivity: 2.4
  oxidation_temperature: 350 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
    *abraham : [descriptors]
  fitted:
    *curve : [antoine]

ethyl lactate:
  cas: 97-64-3
  family: ester
  molar_mass: 118.13 g/mol
  antoine: [23.68817, 4442.852, -73.2505]
  latent_heat: 60.47 kJ/mol
  density: 1.0348 g/mL
  diffusivity: 0.076 cm^2/s
  groups: {CH3: 2, CH2: 1, CH: 1, OH: 1, COO: 1}
  descriptors: [0.2, 0.8, 0.2, 0.8, 3.2]
  reactivity: 1.6
  oxidation_temperature: 340 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
  fitted:
    *curve : [antoine]

methyl salicylate:
  cas: 119-36-8
  family: ester
  molar_mass: 152.15 g/mol
  antoine: [20.33987, 3017.944, -137.6304]
  latent_heat: 59.61 kJ/mol
  density: 1.1808 g/mL
  diffusivity: 0.068 cm^2/s
  groups: {CH3: 1, ACH: 4, AC: 1, ACOH: 1, COO: 1}
  descriptors: [0.85, 0.82, 0.01, 0.48, 4.96]
  reactivity: 2
  oxidation_temperature: 380 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
  fitted:
    *curve : [antoine]

acetic acid:
  cas: 64-19-7
  family: acid
  molar_mass: 60.05 g/mol
  antoine: [22.22420, 3730.545, -42.2847]
  latent_heat: 23.50 kJ/mol
  density: 1.0471 g/mL
  diffusivity: 0.116 cm^2/s
  groups: {CH3: 1, COOH: 1}
  descriptors: [0.265, 0.65, 0.61, 0.45, 1.75]
  reactivity: 0.5
  oxidation_temperature: 380 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
    *abraham : [descriptors]
  fitted:
    *curve : [antoine]

butanoic acid:
  aliases: [butyric acid]
  cas: 107-92-6
  family: acid
  molar_mass: 88.11 g/mol
  antoine: [26.09701, 6309.832, -0.4645]
  latent_heat: 39.49 kJ/mol
  density: 0.9559 g/mL
  diffusivity: 0.087 cm^2/s
  groups: {CH3: 1, CH2: 2, COOH: 1}
  descriptors: [0.21, 0.62, 0.6, 0.45, 2.83]
  reactivity: 1
  oxidation_temperature: 380 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
    *abraham : [descriptors]
  fitted:
    *curve : [antoine]

hexanoic acid:
  aliases: [caproic acid]
  cas: 142-62-1
  family: acid
  molar_mass: 116.16 g/mol
  antoine: [24.63502, 5349.109, -64.6242]
  latent_heat: 60.34 kJ/mol
  density: 0.9229 g/mL
  diffusivity: 0.072 cm^2/s
  groups: {CH3: 1, CH2: 4, COOH: 1}
  descriptors: [0.174, 0.6, 0.6, 0.45, 3.92]
  reactivity: 1.5
  oxidation_temperature: 380 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
    *abraham : [descriptors]
  fitted:
    *curve : [antoine]

triethylamine:
  cas: 121-44-8
  family: amine
  molar_mass: 101.19 g/mol
  antoine: [20.36187, 2558.801, -72.2689]
  latent_heat: 33.22 kJ/mol
  density: 0.7290 g/mL
  diffusivity: 0.073 cm^2/s
  groups: {CH3: 3, CH2: 2, CH2N: 1}
  descriptors: [0.1, 0.15, 0, 0.79, 3.04]
  reactivity: 2
  oxidation_temperature: 300 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
  fitted:
    *curve : [antoine]

toluene:
  cas: 108-88-3
  family: aromatic
  molar_mass: 92.14 g/mol
  antoine: [20.99161, 3144.188, -51.5196]
  latent_heat: 36.68 kJ/mol
  density: 0.8669 g/mL
  diffusivity: 0.081 cm^2/s
  groups: {ACH: 5, ACCH3: 1}
  descriptors: [0.6, 0.52, 0, 0.14, 3.33]
  reactivity: 0.7
  oxidation_temperature: 380 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
  fitted:
    *curve : [antoine]

benzene:
  cas: 71-43-2
  family: aromatic
  molar_mass: 78.11 g/mol
  antoine: [20.78074, 2780.671, -52.7586]
  latent_heat: 32.46 kJ/mol
  density: 0.8789 g/mL
  diffusivity: 0.090 cm^2/s
  groups: {ACH: 6}
  descriptors: [0.61, 0.52, 0, 0.14, 2.79]
  reactivity: 0.2
  oxidation_temperature: 410 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
  fitted:
    *curve : [antoine]

hexane:
  aliases: [n-hexane]
  cas: 110-54-3
  family: alkane
  molar_mass: 86.18 g/mol
  antoine: [20.73150, 2697.002, -48.8843]
  latent_heat: 30.07 kJ/mol
  density: 0.6594 g/mL
  diffusivity: 0.077 cm^2/s
  groups: {CH3: 2, CH2: 4}
  descriptors: [0, 0, 0, 0, 2.67]
  reactivity: 0.2
  oxidation_temperature: 420 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
  fitted:
    *curve : [antoine]

CO:
  aliases: [carbon monoxide]
  cas: 630-08-0
  family: inorganic
  molar_mass: 28.01 g/mol
  descriptors: [0, 0, 0, 0.04, -0.84]
  reactivity: 0.1
  oxidation_temperature: 230 degC
  sourced:
    *thermo : [cas, molar_mass]

CO2:
  aliases: [carbon dioxide]
  cas: 124-38-9
  family: inorganic
  molar_mass: 44.01 g/mol
  descriptors: [0, 0.28, 0.05, 0.1, 0.06]
  reactivity: 0
  oxidation_temperature: 330 degC
  sourced:
    *thermo : [cas, molar_mass]

hydrogen:
  aliases: [H2]
  cas: 1333-74-0
  family: inorganic
  molar_mass: 2.02 g/mol
  descriptors: [0, 0, 0, 0, -1.2]
  reactivity: 0.5
  oxidation_temperature: 330 degC
  sourced:
    *thermo : [cas, molar_mass]

methane:
  aliases: [CH4]
  cas: 74-82-8
  family: alkane
  molar_mass: 16.04 g/mol
  descriptors: [0, 0, 0, 0, -0.32]
  reactivity: 0.005
  oxidation_temperature: 480 degC
  sourced:
    *thermo : [cas, molar_mass]

propane:
  cas: 74-98-6
  family: alkane
  molar_mass: 44.10 g/mol
  descriptors: [0, 0, 0, 0, 1.05]
  reactivity: 0.1
  oxidation_temperature: 430 degC
  sourced:
    *thermo : [cas, molar_mass]

LPG:
  aliases: [liquefied petroleum gas]
  family: alkane
  molar_mass: 50 g/mol
  descriptors: [0, 0, 0, 0, 1.05]
  reactivity: 0.1
  acts_like: propane
  oxidation_temperature: 430 degC

isobutane:
  cas: 75-28-5
  family: alkane
  molar_mass: 58.12 g/mol
  descriptors: [0, 0, 0, 0, 1.41]
  reactivity: 0.2
  oxidation_temperature: 420 degC
  sourced:
    *thermo : [cas, molar_mass]

ethylene:
  aliases: [ethene, C2H4]
  cas: 74-85-1
  family: other
  molar_mass: 28.05 g/mol
  descriptors: [0.11, 0.1, 0, 0.07, 0.29]
  reactivity: 0.5
  oxidation_temperature: 350 degC
  sourced:
    *thermo : [cas, molar_mass]

ammonia:
  aliases: [NH3]
  cas: 7664-41-7
  family: amine
  molar_mass: 17.03 g/mol
  descriptors: [0.14, 0.39, 0.16, 0.56, 0.32]
  reactivity: 0.2
  oxidation_temperature: 330 degC
  sourced:
    *thermo : [cas, molar_mass]

hydrogen sulfide:
  aliases: [H2S, hydrogen sulphide]
  cas: 7783-06-4
  family: inorganic
  molar_mass: 34.08 g/mol
  descriptors: [0.35, 0.31, 0.1, 0.07, 0.72]
  reactivity: 3
  oxidation_temperature: 250 degC
  sourced:
    *thermo : [cas, molar_mass]

formaldehyde:
  aliases: [HCHO]
  cas: 50-00-0
  family: carbonyl
  molar_mass: 30.03 g/mol
  descriptors: [0.22, 0.62, 0, 0.33, 0.73]
  reactivity: 0.5
  oxidation_temperature: 270 degC
  sourced:
    *thermo : [cas, molar_mass]

NO2:
  aliases: [nitrogen dioxide]
  cas: 10102-44-0
  family: inorganic
  molar_mass: 46.01 g/mol
  descriptors: [0.2, 0.3, 0, 0.1, 0.6]
  reactivity: 3
  oxidising: true
  oxidation_temperature: 220 degC
  sourced:
    *thermo : [cas, molar_mass]

NO:
  aliases: [nitric oxide, nitrogen monoxide]
  cas: 10102-43-9
  family: inorganic
  molar_mass: 30.01 g/mol
  descriptors: [0.37, 0.02, 0, 0.09, -0.59]
  reactivity: 0.3
  oxidising: true
  oxidation_temperature: 220 degC
  sourced:
    *thermo : [cas, molar_mass]

NOx:
  aliases: [nitrogen oxides]
  family: inorganic
  molar_mass: 46.01 g/mol
  descriptors: [0.2, 0.3, 0, 0.1, 0.6]
  reactivity: 3
  acts_like: NO2
  oxidising: true
  oxidation_temperature: 220 degC

O3:
  aliases: [ozone]
  cas: 10028-15-6
  family: inorganic
  molar_mass: 48.00 g/mol
  descriptors: [0, 0.1, 0.1, 0, 0.04]
  reactivity: 5
  oxidising: true
  oxidation_temperature: 250 degC
  sourced:
    *thermo : [cas, molar_mass]

SO2:
  aliases: [sulfur dioxide, sulphur dioxide]
  cas: 7446-09-5
  family: inorganic
  molar_mass: 64.06 g/mol
  descriptors: [0.37, 0.66, 0.28, 0.1, 0.78]
  reactivity: 0.3
  oxidation_temperature: 350 degC
  sourced:
    *thermo : [cas, molar_mass]

trimethylamine:
  aliases: [TMA]
  cas: 75-50-3
  family: amine
  molar_mass: 59.11 g/mol
  descriptors: [0.14, 0.2, 0, 0.67, 1.62]
  reactivity: 2
  oxidation_temperature: 300 degC
  sourced:
    *thermo : [cas, molar_mass]

dimethyl sulfide:
  aliases: [DMS, dimethyl sulphide]
  cas: 75-18-3
  family: other
  molar_mass: 62.13 g/mol
  antoine: [20.77806, 2464.090, -44.1868]
  latent_heat: 26.47 kJ/mol
  density: 0.8483 g/mL
  diffusivity: 0.104 cm^2/s
  groups: {CH3: 1, CH3S: 1}
  descriptors: [0.4, 0.38, 0, 0.29, 2.24]
  reactivity: 2
  oxidation_temperature: 300 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
  fitted:
    *curve : [antoine]

isoprene:
  cas: 78-79-5
  family: other
  molar_mass: 68.12 g/mol
  antoine: [20.37024, 2278.210, -49.6123]
  latent_heat: 23.44 kJ/mol
  density: 0.7099 g/mL
  diffusivity: 0.089 cm^2/s
  groups: {CH3: 1, CH2=CH: 1, CH2=C: 1}
  descriptors: [0.31, 0.23, 0, 0.1, 2.1]
  reactivity: 0.7
  oxidation_temperature: 330 degC
  sourced:
    *thermo : [cas, molar_mass, latent_heat, density, groups]
  fitted:
    *curve : [antoine]
