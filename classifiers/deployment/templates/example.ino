// Open the serial monitor at 115200 baud, and send "s" to record a run and print the model's answer.
// It only reads the sensors. Run the pump and the valves as you did for the training runs.
// Once you have edited this file, deploying again leaves it alone.
#include <Arduino.h>

#include "enose_model.h"

#if ENOSE_CHANNELS_ID != {{ channels_id }}
#error "The model now has other channels or units. Delete this sketch, deploy again, and carry your wiring over."
#endif

// ---- Your rig. Each sensor goes from the supply to its pin, and a load resistor from the pin to ground.
const float REFERENCE_VOLTS = 5, FULL_COUNT = 1023;
const float SAMPLES_A_SECOND = {{ "ENOSE_RATE" if rate else "NAN" }};{{ "" if rate else "  // FILL IN: the training runs had no clock" }}

float volts(uint8_t pin) { return analogRead(pin) * (REFERENCE_VOLTS / FULL_COUNT); }

// On either rail the resistance is unknown, and NaN tells the model so.
float ohms(uint8_t pin, float loadOhms) {
  int count = analogRead(pin);
  return count > 0 && count < FULL_COUNT ? loadOhms * (FULL_COUNT - count) / count : NAN;
}

void readSensors(float readings[ENOSE_CHANNELS]) {
{% for channel in channels %}
  readings[{{ loop.index0 }}] = {{ channel.reading }};  // {{ "FILL IN %s: " % channel.lacks if channel.lacks }}{{ channel.name | text }}{{ " in " ~ channel.unit | text if channel.unit }}
{% endfor %}
}

// ---- The run
enose_run run;
bool isRecording;
uint32_t samplesTaken, lastSample, period;  // times are in microseconds

void startRun() {
  if (!(SAMPLES_A_SECOND > 0)) {
    Serial.println(F("fill in SAMPLES_A_SECOND first"));
    return;
  }
  enose_start(&run);
  isRecording = true;
  samplesTaken = 0;
  period = 1e6 / SAMPLES_A_SECOND + 0.5;
  lastSample = micros() - period;
  Serial.println(F("recording"));
}

void printFailure(const enose_answer &answer) {
  char text[ENOSE_TEXT_SIZE];
  Serial.print(F("no answer: "));
  Serial.print(enose_channel_name(answer.failed_channel, text));
  if (answer.status == ENOSE_NO_RESPONSE) Serial.println(F("no sensor responds"));
  if (answer.status == ENOSE_BROKEN_WIRE) Serial.println(F(" has a broken wire, or readSensors() is not filled in"));
  if (answer.status == ENOSE_DEAD_SENSOR) Serial.println(F(" is dead"));
}

void printAnswer(const enose_answer &answer) {
{% if labels %}
  Serial.print(answer.label);
  Serial.print(F(", confidence "));
  Serial.println(answer.confidence, 3);
{% else %}
  char text[ENOSE_TEXT_SIZE];
  for (int target = 0; target < ENOSE_TARGETS; target++) {
    Serial.print(enose_target_name(target, text));
    Serial.print(F(": "));
    Serial.print(answer.amount[target], {{ decimals }});
    Serial.print(' ');
    Serial.print(enose_target_unit(target, text));
    Serial.print(F(", 95 % interval "));
    Serial.print(answer.low[target], {{ decimals }});
    Serial.print(F(" to "));
    Serial.println(answer.high[target], {{ decimals }});
  }
{% endif %}
}

void setup() {
  Serial.begin(115200);
  Serial.println(F("send s to start a run"));
}

void loop() {
  if (Serial.read() == 's') startRun();
  if (!isRecording || micros() - lastSample < period) return;
  lastSample += period;
  if ((int32_t)samplesTaken++ == ENOSE_EXPOSURE_SAMPLE) Serial.println(F("expose now"));

  float readings[ENOSE_CHANNELS];
  readSensors(readings);
  if (!enose_add(&run, readings)) return;

  isRecording = false;
  enose_answer answer;
  enose_decide(&run, &answer);
  if (answer.status == ENOSE_ANSWERED)
    printAnswer(answer);
  else
    printFailure(answer);
}
