# MOS sensors. A value that is not listed under `sourced` or `fitted` is assumed, and so is every default.
# A datasheet law Rs / Rair = a C^-b appears here as knee = a^(1 / b) and exponent = b. Where that knee lies near the
# datasheet's range, both are fitted to the line over that range instead. tests/physics/datasheets.py has the lines.
# The datasheets of MQ-4 to MQ-9 show LPG, so propane is assumed to act as that does. On the MQ-2 they differ by 5 %.
# Their scatter between runs and days is in scatter.yaml.

TGS2600:
  baseline: 50 kohm
  gases:
    ethanol: {knee: 0.4373 ppm, exponent: 0.347}
    methane: {knee: 6.983 ppm, exponent: 0.13}
    hydrogen: {knee: 0.5188 ppm, exponent: 0.388}
  rise: 2.65 s
  recovery: 4.4 s
  heater_power: 210 mW
  slow_rise: 13.4 s
  slow_recovery: 39.4 s
  slow_share: 38.1 %
  white_noise: 0.267 %
  flicker_noise: 0.245 %
  temperature_coefficient: 2.46 %/K
  humidity_coefficient: 0.72
  spread: {baseline: 10.7 %, sensitivity: 19.7 %, kinetics: 18.3 %, selectivity: 8.12 %}
  sourced:
    &gaden "GADEN (github.com/MAPIRlab/gaden), datasheet curves as digitised there": [gases.ethanol, gases.methane, gases.hydrogen, baseline]
    "the correction of Atmos. Meas. Tech. 5, 1925 (2012), as github.com/fetzerch/atMETEO states it": [temperature_coefficient, humidity_coefficient]
  fitted:
    &uci "UCI data set 322 (Fonollosa, Sheik, Huerta and Marco, 2015), first 11,000 s; four units": [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics, spread.selectivity]

TGS2602:
  baseline: 32 kohm
  gases:
    ethanol: {knee: 1.503 ppm, exponent: 0.586}
    toluene: {knee: 0.1705 ppm, exponent: 0.62}
    hydrogen sulfide: {knee: 0.1647 ppm, exponent: 0.469}
    ammonia: {knee: 1.954 ppm, exponent: 0.412}
  selectivity: {ester: 12, acid: 20, carbonyl: 3}
  heater_power: 280 mW
  rise: 20.8 s
  recovery: 23.5 s
  slow_rise: 131 s
  slow_recovery: 49.3 s
  slow_share: 40.4 %
  white_noise: 0.349 %
  flicker_noise: 0.175 %
  spread: {baseline: 27.9 %, sensitivity: 48.4 %, kinetics: 35.6 %, selectivity: 15.2 %}
  fitted:
    &emp "datasheet points digitised in github.com/empierre/arduino": [gases.ethanol, gases.toluene, gases.hydrogen sulfide, gases.ammonia]
    &uci1 "UCI data set 322 (Fonollosa, Sheik, Huerta and Marco, 2015), first 11,000 s; one unit, with the other Figaro parts' spread": [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.kinetics]
    "UCI data set 361 (Fonollosa et al.); eight units": [spread.baseline, spread.sensitivity, spread.selectivity]

TGS2603:
  note: Its datasheet's graph was not legible. The curves follow only its text, that it is best for amines and sulfur compounds.
  baseline: 60 kohm
  gases:
    ethanol: {knee: 1 ppm, exponent: 0.6}
    trimethylamine: {knee: 0.05 ppm, exponent: 0.55}
    dimethyl sulfide: {knee: 0.1 ppm, exponent: 0.5}
    hydrogen sulfide: {knee: 0.5 ppm, exponent: 0.5}
    hydrogen: {knee: 5 ppm, exponent: 0.4}
  heater_power: 240 mW
  rise: 10 s
  recovery: 20 s

TGS2610:
  baseline: 22.7 kohm
  gases:
    ethanol: {knee: 177.4 ppm, exponent: 0.574}
    methane: {knee: 35.19 ppm, exponent: 0.554}
    hydrogen: {knee: 57.97 ppm, exponent: 0.514}
  rise: 1.08 s
  recovery: 2.78 s
  heater_power: 280 mW
  slow_rise: 34 s
  slow_recovery: 92.9 s
  slow_share: 19.1 %
  white_noise: 0.566 %
  flicker_noise: 0.328 %
  spread: {baseline: 37.6 %, sensitivity: 50.7 %, kinetics: 58.3 %, selectivity: 24.8 %}
  sourced:
    *gaden : [gases.ethanol, gases.methane, gases.hydrogen]
  fitted:
    *uci : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics, spread.selectivity]

TGS2611:
  note: The -C00 version, without an alcohol filter.
  baseline: 32.9 kohm
  gases:
    ethanol: {knee: 225 ppm, exponent: 0.432}
    methane: {knee: 31.12 ppm, exponent: 0.429}
    hydrogen: {knee: 104.3 ppm, exponent: 0.393}
  rise: 3.44 s
  recovery: 6.35 s
  selectivity: {ester: 0.5, acid: 0.3, carbonyl: 1}
  heater_power: 280 mW
  spread: {baseline: 13.7 %, sensitivity: 12.2 %, selectivity: 24.4 %}
  sourced:
    *gaden : [gases.ethanol, gases.methane, gases.hydrogen, baseline, rise, recovery]
  fitted: &boards
    "UCI data set 361 (Fonollosa et al.); ten units": [spread.baseline, spread.sensitivity, spread.selectivity]

TGS2612:
  baseline: 87.8 kohm
  gases:
    ethanol: {knee: 184.5 ppm, exponent: 0.091}
    methane: {knee: 35.35 ppm, exponent: 0.611}
  rise: 3.44 s
  recovery: 6.35 s
  heater_power: 280 mW
  spread: {baseline: 13.8 %, sensitivity: 12.9 %, selectivity: 12.3 %}
  sourced:
    *gaden : [gases.ethanol, gases.methane, baseline, rise, recovery]
  fitted: *boards

TGS2620:
  baseline: 63 kohm
  gases:
    ethanol: {knee: 5.19 ppm, exponent: 0.732}
    methane: {knee: 45.09 ppm, exponent: 0.522, sharpness: 2}
    hydrogen: {knee: 1.315 ppm, exponent: 0.555}
  rise: 1.05 s
  recovery: 1.26 s
  selectivity: {ester: 1, acid: 0.6, carbonyl: 1}
  heater_power: 210 mW
  slow_rise: 6.45 s
  slow_recovery: 30.2 s
  slow_share: 25.6 %
  white_noise: 0.249 %
  flicker_noise: 0.321 %
  spread: {baseline: 12.9 %, sensitivity: 15.4 %, kinetics: 7.81 %, selectivity: 18.3 %}
  sourced:
    *gaden : [gases.ethanol, gases.methane, gases.hydrogen, baseline]
    &f2620 "Figaro TGS2620 technical information": [heater_power, nominal_voltage]
  fitted:
    *uci : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics, spread.selectivity]

TGS813:
  note: No datasheet curve was available.
  baseline: 140 kohm
  gases:
    ethanol: {knee: 60 ppm, exponent: 0.45}
    methane: {knee: 80 ppm, exponent: 0.5}
  heater_power: 835 mW
  rise: 1.03 s
  recovery: 1.29 s
  slow_rise: 15.7 s
  slow_recovery: 19.9 s
  slow_share: 15.5 %
  white_noise: 0.322 %
  flicker_noise: 0.19 %
  spread: {baseline: 23.8 %, sensitivity: 32.6 %, kinetics: 35.6 %, selectivity: 18.4 %}
  fitted:
    &breath "breath recordings of the SAR Research Lab; one unit, with the spread of Figaro parts in UCI data set 322": [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics, spread.selectivity]

TGS822:
  baseline: 55 kohm
  gases:
    ethanol: {knee: 1 ppm, exponent: 0.51}
  heater_power: 660 mW
  rise: 2.3 s
  recovery: 2.02 s
  slow_rise: 19.5 s
  slow_recovery: 28.8 s
  slow_share: 21.3 %
  white_noise: 0.101 %
  flicker_noise: 0.121 %
  spread: {baseline: 23.8 %, sensitivity: 32.6 %, kinetics: 35.6 %, selectivity: 18.4 %}
  sourced:
    &f822 "Figaro TGS822 sheet": [gases.ethanol.exponent, heater_power, nominal_voltage]
  fitted:
    *breath : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics, spread.selectivity]

TGS880:
  note: No datasheet curve was available.
  baseline: 45 kohm
  gases:
    ethanol: {knee: 12 ppm, exponent: 0.45}
  selectivity: {ester: 2, acid: 6, carbonyl: 2}
  rise: 5 s
  recovery: 18 s
  humidity_coefficient: 0.9
  heater_power: 830 mW

MiCS-5121:
  note: No datasheet was available.
  baseline: 300 kohm
  gases:
    ethanol: {knee: 3 ppm, exponent: 0.55}
    CO: {knee: 6 ppm, exponent: 0.7}
  selectivity: {ester: 6, acid: 1, carbonyl: 4}
  rise: 1.5 s
  recovery: 7 s
  nominal_voltage: 2.4 V
  heater_power: 76 mW

MiCS-5521:
  baseline: 320 kohm
  gases:
    ethanol: {knee: 2 ppm, exponent: 0.6}
    CO: {knee: 1.413 ppm, exponent: 0.648}
  selectivity: {ester: 3, acid: 8, carbonyl: 1}
  rise: 2 s
  recovery: 9 s
  nominal_voltage: 2.4 V
  heater_power: 76 mW
  sourced:
    &uts "UTS wiki (eif-wiki.feit.uts.edu.au), secondary": [gases.CO]

MiCS-5524:
  note: The curves are those of the MiCS-6814's RED element, assumed to be the same.
  baseline: 390 kohm
  gases:
    ethanol: {knee: 2.053 ppm, exponent: 0.676}
    CO: {knee: 5.51 ppm, exponent: 0.89}
    hydrogen: {knee: 0.8102 ppm, exponent: 0.565}
    methane: {knee: 1070 ppm, exponent: 0.271}
  selectivity: {ester: 1.5, acid: 2, carbonyl: 6}
  rise: 1.5 s
  recovery: 8 s
  nominal_voltage: 2.4 V
  heater_power: 76 mW
  sourced:
    &s5524 "SGX MiCS-5524 datasheet": [heater_power]

MiCS-5526:
  note: No datasheet was available.
  baseline: 250 kohm
  gases:
    ethanol: {knee: 5 ppm, exponent: 0.5}
    CO: {knee: 5 ppm, exponent: 0.75}
  selectivity: {ester: 8, acid: 4, carbonyl: 0.5}
  rise: 2.5 s
  recovery: 12 s
  nominal_voltage: 2.4 V
  heater_power: 76 mW

MiCS-6814-RED:
  note: The element for CO and other reducing gases.
  baseline: 390 kohm
  gases:
    ethanol: {knee: 2.053 ppm, exponent: 0.676}
    CO: {knee: 5.51 ppm, exponent: 0.89}
    hydrogen: {knee: 0.8102 ppm, exponent: 0.565}
    methane: {knee: 1070 ppm, exponent: 0.271}
  selectivity: {ester: 1.5, acid: 2, carbonyl: 6}
  rise: 1.5 s
  recovery: 8 s
  nominal_voltage: 2.4 V
  heater_power: 76 mW
  sourced:
    &seeed "github.com/Seeed-Studio/Mutichannel_Gas_Sensor, datasheet curves as digitised there": [gases.ethanol, gases.CO, gases.hydrogen, gases.methane]
    &s6814 "SGX MiCS-6814 datasheet 1143 rev 7": [heater_power]

MiCS-6814-OX:
  note: The element for NO2. Its datasheet's R0 is no clean-air value, so the knee is assumed.
  baseline: 4 kohm
  gases:
    NO2: {knee: 0.005 ppm, exponent: -0.993}
    NO: {knee: 5 ppm, exponent: 0.2}
    hydrogen: {knee: 50 ppm, exponent: 0.2}
  mixing: 0.993
  load_resistor: 47 kohm
  rise: 10 s
  recovery: 30 s
  nominal_voltage: 1.7 V
  heater_power: 43 mW
  sourced:
    *seeed : [gases.NO2.exponent]
    *s6814 : [heater_power, nominal_voltage]

MiCS-6814-NH3:
  note: The element for ammonia.
  baseline: 120 kohm
  gases:
    ammonia: {knee: 0.9383 ppm, exponent: 0.642}
    propane: {knee: 678.4 ppm, exponent: 0.423, sharpness: 2}
    isobutane: {knee: 755.7 ppm, exponent: 0.563}
    ethanol: {knee: 2 ppm, exponent: 0.55}
  rise: 2 s
  recovery: 12 s
  nominal_voltage: 2.2 V
  heater_power: 66 mW
  sourced:
    *seeed : [gases.ammonia, gases.propane, gases.isobutane]
    *s6814 : [heater_power, nominal_voltage]

MP502:
  note: No datasheet was available; the curve is near that of its sibling, the MP503.
  baseline: 80 kohm
  gases:
    ethanol: {knee: 1.5 ppm, exponent: 0.62}
  selectivity: {ester: 4, acid: 12, carbonyl: 2}
  rise: 3 s
  recovery: 16 s

WSP2110:
  baseline: 90 kohm
  gases:
    ethanol: {knee: 2.71 ppm, exponent: 0.601}
    toluene: {knee: 0.343 ppm, exponent: 0.307}
    acetone: {knee: 1.437 ppm, exponent: 0.489}
    formaldehyde: {knee: 1.911 ppm, exponent: 0.481}
  selectivity: {ester: 10, acid: 3, carbonyl: 1}
  rise: 3 s
  recovery: 14 s
  heater_power: 300 mW
  sourced:
    &w1 "Winsen WSP2110 manual": [heater_power, nominal_voltage]
  fitted:
    &wfig "points read off figure 3 of the Winsen WSP2110 manual": [gases.ethanol, gases.toluene, gases.acetone, gases.formaldehyde]
    &wt "figure 4 of the Winsen WSP2110 manual, a house curve": [temperature_coefficient, humidity_coefficient]

MQ-2:
  baseline: 100 kohm
  gases:
    hydrogen: {knee: 7.049 ppm, exponent: 0.463}
    CO: {knee: 30.23 ppm, exponent: 0.322}
    ethanol: {knee: 7.995 ppm, exponent: 0.374}
    propane: {knee: 4.648 ppm, exponent: 0.461}
    LPG: {knee: 3.58 ppm, exponent: 0.45}
  heater_power: 900 mW
  rise: 1.53 s
  recovery: 3.26 s
  slow_rise: 29 s
  slow_recovery: 63 s
  slow_share: 35.5 %
  white_noise: 0.0404 %
  flicker_noise: 0.687 %
  temperature_coefficient: 1.01 %/K
  humidity_coefficient: 0.19
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    &mqlib "MQSensorsLib (github.com/miguel5612/MQSensorsLib), datasheet curves as digitised there": [gases.hydrogen, gases.CO, gases.ethanol, gases.propane, gases.LPG]
    &mqpdf "Hanwei MQ datasheets": [heater_power, nominal_voltage]
  fitted:
    &family "the ethanol series of Rodriguez Gamboa et al. (2019); the median of MQ-3, MQ-4 and MQ-6, not this part itself": [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]
    &points "the datasheet's graphs as read off in github.com/abcdaaaaaaaaa/MQDataScience": [temperature_coefficient, humidity_coefficient]

MQ-3:
  baseline: 380 kohm
  gases:
    ethanol: {knee: 0.4427 ppm, exponent: 0.665}
  heater_power: 900 mW
  rise: 1.53 s
  recovery: 3.26 s
  slow_rise: 29 s
  slow_recovery: 51.1 s
  slow_share: 54.1 %
  white_noise: 0.101 %
  flicker_noise: 1.25 %
  temperature_coefficient: 0.98 %/K
  humidity_coefficient: 0.26
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    *mqlib : [gases.ethanol]
    *mqpdf : [heater_power, nominal_voltage]
  fitted:
    &wine "the ethanol series of Rodriguez Gamboa et al. (2019); two units, spread pooled over MQ-3, MQ-4 and MQ-6": [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]
    *points : [temperature_coefficient, humidity_coefficient]

MQ-4:
  baseline: 50 kohm
  gases:
    LPG: &lpg4 {knee: 49.86 ppm, exponent: 0.34}
    propane: *lpg4
    methane: {knee: 16.32 ppm, exponent: 0.359}
    CO: {knee: 115.7 ppm, exponent: 0.052}
    ethanol: {knee: 59.23 ppm, exponent: 0.071}
  heater_power: 900 mW
  rise: 0.802 s
  recovery: 1.03 s
  slow_rise: 21.8 s
  slow_recovery: 63 s
  slow_share: 35.5 %
  white_noise: 0.0388 %
  flicker_noise: 0.547 %
  temperature_coefficient: 0.62 %/K
  humidity_coefficient: 0.33
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    *mqlib : [gases.LPG, gases.methane, gases.CO, gases.ethanol]
    *mqpdf : [heater_power, nominal_voltage]
  fitted:
    *wine : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]
    *points : [temperature_coefficient, humidity_coefficient]

MQ-5:
  baseline: 160 kohm
  gases:
    hydrogen: {knee: 0.8254 ppm, exponent: 0.258}
    LPG: &lpg5 {knee: 0.8544 ppm, exponent: 0.411}
    propane: *lpg5
    methane: {knee: 1.474 ppm, exponent: 0.391}
    CO: {knee: 8.977 ppm, exponent: 0.172}
    ethanol: {knee: 9.796 ppm, exponent: 0.203}
  heater_power: 800 mW
  rise: 1.53 s
  recovery: 3.26 s
  slow_rise: 29 s
  slow_recovery: 63 s
  slow_share: 35.5 %
  white_noise: 0.0404 %
  flicker_noise: 0.687 %
  temperature_coefficient: 0.76 %/K
  humidity_coefficient: 0.34
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    *mqlib : [gases.hydrogen, gases.LPG, gases.methane, gases.CO, gases.ethanol]
    *mqpdf : [heater_power, nominal_voltage]
  fitted:
    *family : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]
    *points : [temperature_coefficient, humidity_coefficient]

MQ-6:
  baseline: 130 kohm
  gases:
    hydrogen: {knee: 22.29 ppm, exponent: 0.278}
    LPG: &lpg6 {knee: 4.501 ppm, exponent: 0.426}
    propane: *lpg6
    methane: {knee: 6.333 ppm, exponent: 0.396}
    CO: {knee: 31.88 ppm, exponent: 0.074}
    ethanol: {knee: 48.24 ppm, exponent: 0.166}
  heater_power: 900 mW
  rise: 19.5 s
  recovery: 14.4 s
  slow_rise: 130 s
  slow_recovery: 243 s
  slow_share: 23.6 %
  white_noise: 0.0387 %
  flicker_noise: 0.687 %
  temperature_coefficient: 0.62 %/K
  humidity_coefficient: 0.31
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    *mqlib : [gases.hydrogen, gases.LPG, gases.methane, gases.CO, gases.ethanol]
    *mqpdf : [heater_power, nominal_voltage]
  fitted:
    *wine : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]
    *points : [temperature_coefficient, humidity_coefficient]

MQ-7:
  note: Its datasheet cycles the heater between 5 V and 1.5 V; the twin holds it at 5 V, where its 31 ohm draw 806 mW.
  baseline: 170 kohm
  gases:
    hydrogen: {knee: 0.7268 ppm, exponent: 0.728}
    LPG: &lpg7 {knee: 0.005771 ppm, exponent: 0.13}
    propane: *lpg7
    methane: {knee: 0.04074 ppm, exponent: 0.095}
    CO: {knee: 0.647 ppm, exponent: 0.659}
    ethanol: {knee: 0.06728 ppm, exponent: 0.081}
  heater_power: 806 mW
  rise: 1.53 s
  recovery: 3.26 s
  slow_rise: 29 s
  slow_recovery: 63 s
  slow_share: 35.5 %
  white_noise: 0.0404 %
  flicker_noise: 0.687 %
  temperature_coefficient: 0.77 %/K
  humidity_coefficient: 0.32
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    *mqlib : [gases.hydrogen, gases.LPG, gases.methane, gases.CO, gases.ethanol]
    *mqpdf : [heater_power, nominal_voltage]
  fitted:
    *family : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]
    *points : [temperature_coefficient, humidity_coefficient]

MQ-8:
  baseline: 1700 kohm
  gases:
    hydrogen: {knee: 54.61 ppm, exponent: 1.466, sharpness: 2}
    LPG: &lpg8 {knee: 17.33 ppm, exponent: 0.32}
    propane: *lpg8
    methane: {knee: 40.15 ppm, exponent: 0.15}
    CO: {knee: 446.8 ppm, exponent: 0.175}
    ethanol: {knee: 34.53 ppm, exponent: 0.56}
  heater_power: 800 mW
  rise: 1.53 s
  recovery: 3.26 s
  slow_rise: 29 s
  slow_recovery: 63 s
  slow_share: 35.5 %
  white_noise: 0.0404 %
  flicker_noise: 0.687 %
  temperature_coefficient: 0.44 %/K
  humidity_coefficient: 0.10
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    *mqlib : [gases.hydrogen, gases.LPG, gases.methane, gases.ethanol]
    *points : [gases.CO]
    *mqpdf : [heater_power, nominal_voltage]
  fitted:
    *family : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]
    *points : [temperature_coefficient, humidity_coefficient]

MQ-9:
  note: Its datasheet cycles the heater between 5 V and 1.5 V; the twin holds it at 5 V, where its 31 ohm draw 806 mW.
  baseline: 30 kohm
  gases:
    LPG: &lpg9 {knee: 7.145 ppm, exponent: 0.457}
    propane: *lpg9
    methane: {knee: 10.68 ppm, exponent: 0.378}
    CO: {knee: 3.745 ppm, exponent: 0.446}
    ethanol: {knee: 20 ppm, exponent: 0.3}
  heater_power: 806 mW
  rise: 1.53 s
  recovery: 3.26 s
  slow_rise: 29 s
  slow_recovery: 63 s
  slow_share: 35.5 %
  white_noise: 0.0404 %
  flicker_noise: 0.687 %
  temperature_coefficient: 0.76 %/K
  humidity_coefficient: 0.31
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    *mqlib : [gases.LPG, gases.methane, gases.CO]
    *mqpdf : [heater_power, nominal_voltage]
  fitted:
    *family : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]
    *points : [temperature_coefficient, humidity_coefficient]

MQ-131:
  note: The version for low concentrations, in a plastic case. Its weak response to ethanol is assumed.
  baseline: 50 kohm
  gases:
    O3: {knee: 0.01066 ppm, exponent: -0.443}
    NO2: {knee: 0.1 ppm, exponent: -0.443}
    ethanol: {knee: 50 ppm, exponent: 0.3}
  load_resistor: 100 kohm
  heater_power: 900 mW
  rise: 1.53 s
  recovery: 3.26 s
  slow_rise: 29 s
  slow_recovery: 63 s
  slow_share: 35.5 %
  white_noise: 0.0404 %
  flicker_noise: 0.687 %
  temperature_coefficient: 1.13 %/K
  humidity_coefficient: 0.55
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    "github.com/ostaquet/Arduino-MQ131-driver, the datasheet's curve as digitised there": [gases.O3]
  fitted:
    *family : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]
    *points : [temperature_coefficient, humidity_coefficient]

MQ-135:
  note: Its CO2 curve counts from the 420 ppm that clean air holds, and only its slope is the datasheet's.
  baseline: 280 kohm
  gases:
    CO: {knee: 7.471 ppm, exponent: 0.308}
    ethanol: {knee: 1.316 ppm, exponent: 0.314}
    CO2: {knee: 420 ppm, exponent: 0.349}
    toluene: {knee: 0.5444 ppm, exponent: 0.29}
    ammonia: {knee: 8.838 ppm, exponent: 0.503}
    acetone: {knee: 0.4635 ppm, exponent: 0.297}
  heater_power: 800 mW
  rise: 1.53 s
  recovery: 3.26 s
  slow_rise: 29 s
  slow_recovery: 63 s
  slow_share: 35.5 %
  white_noise: 0.0404 %
  flicker_noise: 0.687 %
  temperature_coefficient: 1.01 %/K
  humidity_coefficient: 0.19
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    *mqlib : [gases.CO, gases.ethanol, gases.CO2.exponent, gases.toluene, gases.ammonia, gases.acetone]
    *mqpdf : [heater_power, nominal_voltage]
  fitted:
    *family : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]
    *points : [temperature_coefficient, humidity_coefficient]

MQ-136:
  baseline: 280 kohm
  gases:
    hydrogen sulfide: {knee: 0.4286 ppm, exponent: 0.287}
    ammonia: {knee: 8.237 ppm, exponent: 0.497}
    CO: {knee: 7.782 ppm, exponent: 0.323}
  heater_power: 800 mW
  rise: 1.53 s
  recovery: 3.26 s
  slow_rise: 29 s
  slow_recovery: 63 s
  slow_share: 35.5 %
  white_noise: 0.0404 %
  flicker_noise: 0.687 %
  temperature_coefficient: 1.01 %/K
  humidity_coefficient: 0.19
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    *mqlib : [gases.hydrogen sulfide, gases.ammonia, gases.CO]
  fitted:
    *family : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]
    *points : [temperature_coefficient, humidity_coefficient]

MQ-137:
  baseline: 280 kohm
  gases:
    ammonia: {knee: 0.4558 ppm, exponent: 0.287}
    ethanol: {knee: 9.437 ppm, exponent: 0.514}
    CO: {knee: 9.879 ppm, exponent: 0.333}
  heater_power: 800 mW
  rise: 1.53 s
  recovery: 3.26 s
  slow_rise: 29 s
  slow_recovery: 63 s
  slow_share: 35.5 %
  white_noise: 0.0404 %
  flicker_noise: 0.687 %
  temperature_coefficient: 1.01 %/K
  humidity_coefficient: 0.19
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    *points : [gases.ammonia, gases.ethanol, gases.CO]
  fitted:
    *family : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]
    *points : [temperature_coefficient, humidity_coefficient]

# Raw signals of Sensirion's chips, with their humidity compensation off. A datasheet gives only the ticks for each
# doubling of one gas, which are gain x exponent x ln 2. How they split between those two is assumed, as are the knees.

SGP40: &sgp40
  kind: digital-mos
  offset: 33000
  gain: 2510
  gases:
    ethanol: {knee: 0.015 ppm, exponent: 0.5}
  rise: 3 s
  recovery: 6 s
  slow_share: 10 %
  slow_recovery: 40 s
  white_noise: 0.2 %
  heater_power: 8.6 mW
  sourced:
    "Sensirion SGP40 datasheet": [gain, gases.ethanol.exponent, heater_power]

SGP41-VOC:
  <<: *sgp40
  heater_power: 10 mW
  sourced:
    &sgp41 "Sensirion SGP41 datasheet": [gain, gases.ethanol.exponent]

SGP41-NOx:
  kind: digital-mos
  offset: 15000
  gain: 2510
  gases:
    NO2: {knee: 0.002 ppm, exponent: -0.851}
    ethanol: {knee: 20 ppm, exponent: 0.3}
  mixing: 0.851
  rise: 100 s
  recovery: 150 s
  slow_rise: 500 s
  slow_recovery: 700 s
  slow_share: 10 %
  white_noise: 0.2 %
  heater_power: 10 mW
  sourced:
    *sgp41 : [gain, gases.NO2.exponent]

SGP30-ethanol:
  <<: *sgp40
  offset: 20000
  gain: 1024
  heater_power: 86 mW
  sourced:
    &sgp30 "Sensirion SGP30 datasheet": [gain, gases.ethanol.exponent, heater_power]

SGP30-H2:
  <<: *sgp40
  offset: 15000
  gain: 1024
  gases:
    hydrogen: {knee: 0.025 ppm, exponent: 0.5}
    ethanol: {knee: 0.3 ppm, exponent: 0.5}
  heater_power: 86 mW
  sourced:
    *sgp30 : [gain, gases.hydrogen.exponent, heater_power]
