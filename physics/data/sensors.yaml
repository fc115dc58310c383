# MOS sensors. A value that is not listed under `sourced` or `fitted` is assumed, and so is every default.
# A datasheet law Rs / Rair = a C^-b appears here as knee = a^(1 / b) and exponent = b.
# Their scatter between runs and days is in scatter.yaml.

TGS2600:
  baseline: 50 kohm
  gases:
    ethanol: {knee: 0.2991 ppm, exponent: 0.32}
    methane: {knee: 1.277 ppm, exponent: 0.073}
    hydrogen: {knee: 0.3383 ppm, exponent: 0.353}
  rise: 2.65 s
  recovery: 4.4 s
  heater_power: 210 mW
  slow_rise: 13.4 s
  slow_recovery: 39.4 s
  slow_share: 38.1 %
  white_noise: 0.267 %
  flicker_noise: 0.245 %
  spread: {baseline: 10.7 %, sensitivity: 19.7 %, kinetics: 18.3 %, selectivity: 8.12 %}
  sourced:
    &gaden "GADEN (github.com/MAPIRlab/gaden), datasheet curves as digitised there": [gases.ethanol, gases.methane, gases.hydrogen, baseline]
  fitted:
    &uci "UCI data set 322 (Fonollosa, Sheik, Huerta and Marco, 2015), first 11,000 s; four units": [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics, spread.selectivity]

TGS2602:
  baseline: 32 kohm
  gases:
    ethanol: {knee: 0.5346 ppm, exponent: 0.43}
    toluene: {knee: 0.1319 ppm, exponent: 0.59}
    hydrogen sulfide: {knee: 0.05467 ppm, exponent: 0.336}
    ammonia: {knee: 0.5139 ppm, exponent: 0.275}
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

TGS2610:
  baseline: 22.7 kohm
  gases:
    ethanol: {knee: 105.1 ppm, exponent: 0.501}
    methane: {knee: 29.94 ppm, exponent: 0.537}
    hydrogen: {knee: 45.72 ppm, exponent: 0.489}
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
    ethanol: {knee: 122.3 ppm, exponent: 0.366}
    methane: {knee: 31.12 ppm, exponent: 0.429}
    hydrogen: {knee: 72.45 ppm, exponent: 0.361}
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
    methane: {knee: 30.05 ppm, exponent: 0.592}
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
    ethanol: {knee: 4.569 ppm, exponent: 0.716}
    methane: {knee: 35.94 ppm, exponent: 0.488}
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
    ethanol: {knee: 1.623 ppm, exponent: 0.644}
    CO: {knee: 4.387 ppm, exponent: 0.848}
    hydrogen: {knee: 0.7302 ppm, exponent: 0.556}
    methane: {knee: 634.6 ppm, exponent: 0.229}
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
    ethanol: {knee: 0.8167 ppm, exponent: 0.407}
    toluene: {knee: 0.2471 ppm, exponent: 0.285}
    acetone: {knee: 0.6255 ppm, exponent: 0.384}
    formaldehyde: {knee: 0.6947 ppm, exponent: 0.355}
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
  heater_power: 900 mW
  rise: 1.53 s
  recovery: 3.26 s
  slow_rise: 29 s
  slow_recovery: 63 s
  slow_share: 35.5 %
  white_noise: 0.0404 %
  flicker_noise: 0.687 %
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    &mqlib "MQSensorsLib (github.com/miguel5612/MQSensorsLib), datasheet curves as digitised there": [gases.hydrogen, gases.CO, gases.ethanol, gases.propane]
    &mqpdf "Hanwei MQ datasheets": [heater_power, nominal_voltage]
  fitted:
    &family "the ethanol series of Rodriguez Gamboa et al. (2019); the median of MQ-3, MQ-4 and MQ-6, not this part itself": [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]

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
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    *mqlib : [gases.ethanol]
    *mqpdf : [heater_power, nominal_voltage]
  fitted:
    &wine "the ethanol series of Rodriguez Gamboa et al. (2019); two units, spread pooled over MQ-3, MQ-4 and MQ-6": [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]

MQ-4:
  baseline: 50 kohm
  gases:
    propane: {knee: 37.97 ppm, exponent: 0.321}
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
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    *mqlib : [gases.propane, gases.methane, gases.CO, gases.ethanol]
    *mqpdf : [heater_power, nominal_voltage]
  fitted:
    *wine : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]

MQ-5:
  baseline: 160 kohm
  gases:
    hydrogen: {knee: 0.8254 ppm, exponent: 0.258}
    propane: {knee: 0.8544 ppm, exponent: 0.411}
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
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    *mqlib : [gases.hydrogen, gases.propane, gases.methane, gases.CO, gases.ethanol]
    *mqpdf : [heater_power, nominal_voltage]
  fitted:
    *family : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]

MQ-6:
  baseline: 130 kohm
  gases:
    hydrogen: {knee: 22.29 ppm, exponent: 0.278}
    propane: {knee: 4.501 ppm, exponent: 0.426}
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
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    *mqlib : [gases.hydrogen, gases.propane, gases.methane, gases.CO, gases.ethanol]
    *mqpdf : [heater_power, nominal_voltage]
  fitted:
    *wine : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]

MQ-7:
  note: Its datasheet cycles the heater between 5 V and 1.5 V; the twin holds it steady.
  baseline: 170 kohm
  gases:
    hydrogen: {knee: 0.7268 ppm, exponent: 0.728}
    propane: {knee: 0.005771 ppm, exponent: 0.13}
    methane: {knee: 0.04074 ppm, exponent: 0.095}
    CO: {knee: 0.647 ppm, exponent: 0.659}
    ethanol: {knee: 0.06728 ppm, exponent: 0.081}
  heater_power: 350 mW
  rise: 1.53 s
  recovery: 3.26 s
  slow_rise: 29 s
  slow_recovery: 63 s
  slow_share: 35.5 %
  white_noise: 0.0404 %
  flicker_noise: 0.687 %
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    *mqlib : [gases.hydrogen, gases.propane, gases.methane, gases.CO, gases.ethanol]
    *mqpdf : [heater_power, nominal_voltage]
  fitted:
    *family : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]

MQ-8:
  baseline: 1700 kohm
  gases:
    hydrogen: {knee: 52.61 ppm, exponent: 1.453}
    propane: {knee: 17.33 ppm, exponent: 0.32}
    methane: {knee: 40.15 ppm, exponent: 0.15}
    CO: {knee: 2512 ppm, exponent: 0.124}
    ethanol: {knee: 28.09 ppm, exponent: 0.538}
  heater_power: 800 mW
  rise: 1.53 s
  recovery: 3.26 s
  slow_rise: 29 s
  slow_recovery: 63 s
  slow_share: 35.5 %
  white_noise: 0.0404 %
  flicker_noise: 0.687 %
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    *mqlib : [gases.hydrogen, gases.propane, gases.methane, gases.CO, gases.ethanol]
    *mqpdf : [heater_power, nominal_voltage]
  fitted:
    *family : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]

MQ-9:
  note: Its datasheet cycles the heater between 5 V and 1.5 V; the twin holds it steady.
  baseline: 30 kohm
  gases:
    propane: {knee: 7.145 ppm, exponent: 0.457}
    methane: {knee: 10.68 ppm, exponent: 0.378}
    CO: {knee: 3.745 ppm, exponent: 0.446}
    ethanol: {knee: 20 ppm, exponent: 0.3}
  heater_power: 350 mW
  rise: 1.53 s
  recovery: 3.26 s
  slow_rise: 29 s
  slow_recovery: 63 s
  slow_share: 35.5 %
  white_noise: 0.0404 %
  flicker_noise: 0.687 %
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    *mqlib : [gases.propane, gases.methane, gases.CO]
    *mqpdf : [heater_power, nominal_voltage]
  fitted:
    *family : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]

MQ-135:
  baseline: 280 kohm
  gases:
    CO: {knee: 3.907 ppm, exponent: 0.254}
    ethanol: {knee: 1.316 ppm, exponent: 0.314}
    CO2: {knee: 2.829 ppm, exponent: 0.349}
    toluene: {knee: 0.5444 ppm, exponent: 0.29}
    ammonia: {knee: 4.309 ppm, exponent: 0.404}
    acetone: {knee: 0.4635 ppm, exponent: 0.297}
  heater_power: 800 mW
  rise: 1.53 s
  recovery: 3.26 s
  slow_rise: 29 s
  slow_recovery: 63 s
  slow_share: 35.5 %
  white_noise: 0.0404 %
  flicker_noise: 0.687 %
  spread: {baseline: 44.1 %, sensitivity: 27.7 %, kinetics: 17.5 %}
  sourced:
    *mqlib : [gases.CO, gases.ethanol, gases.CO2, gases.toluene, gases.ammonia, gases.acetone]
    *mqpdf : [heater_power, nominal_voltage]
  fitted:
    *family : [rise, recovery, slow_rise, slow_recovery, slow_share, white_noise, flicker_noise, spread.baseline, spread.sensitivity, spread.kinetics]
