# Drift profiles. A value that is not listed under `fitted` is assumed. Per cents are of a logarithm.

none:
  note: Nothing ages.

mild:
  note: Burnt-in sensors, kept powered in clean air at a steady temperature.
  baseline: {trend: 3 %, spread: 5 %, scatter: 0.3 %, shared: 50 %, by_part: 50 %}
  sensitivity: {trend: -5 %, spread: 5 %, scatter: 0.3 %, shared: 50 %, by_part: 50 %}
  selectivity: {spread: 2 %, shared: 30 %, by_part: 50 %}
  kinetics: {trend: 4 %, spread: 3 %, shared: 50 %, by_part: 50 %}
  shape: {spread: 1 %, shared: 30 %, by_part: 50 %}
  coating: {trend: -0.5 %, spread: 0.3 %, shared: 30 %}
  crystal: {first_year: -1 ppm}
  wear: 50 %

typical:
  note: An instrument in a heated room.
  baseline: {trend: 10 %, spread: 15 %, scatter: 1 %, shared: 50 %, by_part: 50 %}
  sensitivity: {trend: -15 %, spread: 15 %, scatter: 1 %, shared: 50 %, by_part: 50 %}
  selectivity: {spread: 8 %, shared: 30 %, by_part: 50 %}
  kinetics: {trend: 12 %, spread: 8 %, shared: 50 %, by_part: 50 %}
  shape: {spread: 4 %, shared: 30 %, by_part: 50 %}
  coating: {trend: -2 %, spread: 1 %, shared: 30 %}
  crystal: {first_year: -3 ppm}
  wear: 100 %
  climate: {daily_temperature: 1 K, seasonal_temperature: 2 K, daily_humidity: -2 %, seasonal_humidity: 8 %}

new-sensors:
  extends: typical
  note: The same, with MOS sensors straight from the packet.
  burn_in: {baseline: -40 %, sensitivity: 20 %, time: 7 day}

harsh:
  extends: typical
  note: An unheated site with traces of silicone and sulfur in the air, where sensors fail.
  baseline: {spread: 35 %, scatter: 3 %}
  sensitivity: {trend: -30 %, spread: 35 %, scatter: 3 %}
  selectivity: {spread: 20 %}
  kinetics: {trend: 25 %, spread: 20 %}
  coating: {trend: -8 %, spread: 4 %}
  crystal: {first_year: -10 ppm}
  wear: 200 %
  poisoning:
    halved_by: {siloxane: 200 ppm*h, hydrogen sulfide: 5000 ppm*h}
    air: {siloxane: 5 ppb, hydrogen sulfide: 20 ppb}
  climate: {daily_temperature: 5 K, seasonal_temperature: 10 K, daily_humidity: -12 %, seasonal_humidity: -10 %}
  mean_life: 15 year

uci-drift:
  note: Sixteen Figaro sensors over their first 16 months in a laboratory. It says nothing about crystals.
  baseline: {spread: 75.72 %, by_part: 98.54 %}
  sensitivity: {spread: 63.46 %, by_part: 92.83 %}
  selectivity: {spread: 76.97 %, scatter: 15.28 %, shared: 29.77 %, by_part: 84.54 %}
  kinetics: {trend: -17.9 %, spread: 11.16 %, shared: 40.04 %, by_part: 90.13 %}
  shape: {spread: 29.68 %, shared: 50.46 %, by_part: 88.17 %}
  fitted:
    "batches 1 to 5 of Vergara et al., Sens. Actuators B 166 (2012), UCI data set 224":
      [baseline, sensitivity, selectivity, kinetics, shape]
