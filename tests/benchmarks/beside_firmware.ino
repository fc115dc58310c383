// A deployed model in one program with our firmware, whose watchdog stays on. The benchmark talks to it through memory.
#include <Arduino.h>

#define setup setUpFirmware
#define loop runFirmware
#include "enose_mega.ino"
#undef setup
#undef loop
#include "enose_model.h"

enum { IDLE, START, SAMPLE, THINK };
volatile uint8_t task;
volatile uint16_t boots __attribute__((section(".noinit")));
volatile uint32_t longestSample, longestThought;  // microseconds
enose_run run;
enose_answer answer;
float readings[ENOSE_CHANNELS];

void setup() {
  boots++;
  setUpFirmware();
}

void loop() {
  runFirmware();
  uint8_t due = task;
  if (due == IDLE) return;
  if (due == START) enose_start(&run);
  if (due == SAMPLE)
    for (uint8_t pin = 0; pin < ENOSE_CHANNELS; pin++) readings[pin] = analogRead(A0 + pin) * (5.0 / 1023);
  uint32_t began = micros();
  if (due == SAMPLE) enose_add(&run, readings);
  bool isThinking = due == THINK && enose_think(&run);
  if (due == THINK && !isThinking) enose_decide(&run, &answer);
  uint32_t took = micros() - began;
  if (due == SAMPLE && took > longestSample) longestSample = took;
  if (due == THINK && took > longestThought) longestThought = took;
  if (!isThinking) task = IDLE;
}
