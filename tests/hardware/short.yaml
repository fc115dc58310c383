# A whole evaporate-sample-clean cycle in half a minute, on a rig with a light heater and the Mega's ADC.
extends: liquor
repeats: 1
order: cycled
rig:
  evaporator: {volume: 20 mL, heat_capacity: 6 J/K, heat_loss: 0.1 W/K, thermometer_lag: 0.3 s, pid: {gain: 10 %/K, integral_time: 5 s, derivative_time: 0.3 s}}
  gas_path: {chamber_volume: 30 mL, line_volume: 2 mL}
  adc: {bits: 10}
samples:
  strong: {liquid: {ethanol: 50 %}, volume: 1 µL}
  weak: {liquid: {ethanol: 5 %}, volume: 1 µL}
protocol:
  phases:
    - {name: heat, temperature: 65 °C, duration: 9 s, set: {pump: 20 %, valve: closed}}
    - {name: baseline, duration: 2 s, record: true}
    - {name: sample, duration: 5 s, record: true, set: {valve: open}}
    - {name: clean, duration: 4 s, record: true, temperature: off, set: {pump: 100 %, vent: open}}
    - {name: rest, duration: 0.5 s, set: {valve: closed, vent: closed}}
ambient: {temperature: 25 °C, humidity: 50 %RH}
variation: {scatter: 0 %}  # a rig on a port is not told when a run begins, so it draws none
