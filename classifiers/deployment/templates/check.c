// Feeds the test vectors to the model, and compares its answers with Python's. In the folder above this one:
//
//   cc -std=c99 enose_model.c test/check.c -lm -o check && ./check test/vectors.txt
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "../enose_model.h"

static FILE *vectors;

static float next_number(void) {
  float number;
  if (fscanf(vectors, "%f", &number) == 1) return number;
  fprintf(stderr, "the vectors are cut off, or belong to another model\n");
  exit(2);
}

// Reads Python's number. Both may be NaN, for no answer.
static bool agrees(float ours, float tolerance) {
  float python = next_number();
  return isnan(python) ? isnan(ours) : fabsf(ours - python) <= tolerance;
}

static bool check_answer(const enose_answer *answer) {
  bool is_same = true;
{% if labels %}
  printf("%s, confidence %.4f", answer->label, (double)answer->confidence);
  is_same &= agrees((float)answer->index, 0);
  is_same &= agrees(answer->confidence, {{ tolerances[0] | number }});
{% else %}
  static const float tolerances[ENOSE_TARGETS] = { {{- tolerances | map("number") | join(", ") -}} };
  for (int target = 0; target < ENOSE_TARGETS; target++) {
    float amount = answer->amount[target], low = answer->low[target], high = answer->high[target];
    float tolerance = tolerances[target] + 1e-4f * fabsf(amount);
    printf("%s%g (%g to %g)", target ? ", " : "", (double)amount, (double)low, (double)high);
    is_same &= agrees(amount, tolerance);
    is_same &= agrees(low, 2 * tolerance);
    is_same &= agrees(high, 2 * tolerance);
  }
{% endif %}
  printf(", status %d, failed channel %d%s\n", (int)answer->status, answer->failed_channel, is_same ? "" : ": DIFFERS");
  return is_same;
}

int main(int count, char **arguments) {
  static enose_run run;
  const char *path = count > 1 ? arguments[1] : "test/vectors.txt";
  if (!(vectors = fopen(path, "r"))) {
    perror(path);
    return 2;
  }
  while (fscanf(vectors, " %*1[/]%*[^\n]") != EOF && ungetc(getc(vectors), vectors) == '\n') {}  // the comments

  long runs = (long)next_number(), agreeing = 0;
  for (long number = 0; number < runs; number++) {
    float readings[ENOSE_CHANNELS];
    enose_answer answer;
    enose_start(&run);
    do {
      for (int channel = 0; channel < ENOSE_CHANNELS; channel++) readings[channel] = next_number();
    } while (!enose_add(&run, readings));
    enose_decide(&run, &answer);
    agreeing += check_answer(&answer);
  }
  printf("%ld of %ld runs agree with Python; a run takes %lu bytes\n", agreeing, runs, (unsigned long)sizeof run);
  return runs > 0 && agreeing == runs ? 0 : 1;
}
