// The model that enose_model.h describes. All arithmetic is in 32 bits, so a board computes what a PC does.
#include "enose_model.h"

#include <math.h>
#include <string.h>

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "Compile this file without -ffast-math: it must be able to see that a reading is NaN."
#endif

#ifdef __AVR__
{% if not fits_avr %}
#error "This model's tables are too large for an AVR. Train on fewer channels."
{% endif %}
#include <avr/pgmspace.h>
#define IN_FLASH PROGMEM
#define copy_from_flash memcpy_P
#else
#define IN_FLASH
#define copy_from_flash memcpy
#endif
#define LOAD(variable, entry) copy_from_flash(&(variable), &(entry), sizeof(variable))
#define COUNT(array) (sizeof(array) / sizeof *(array))

static float lesser(float a, float b) { return a < b ? a : b; }
static float greater(float a, float b) { return a > b ? a : b; }
static float clipped(float value, float limit) { return greater(lesser(value, limit), -limit); }

{% include "features.c" %}

{% include "faults.c" %}

{% include "readings.c" %}

{% include "thinking.c" %}

{% macro names(call, index, texts) %}
const char *{{ call }}(int {{ index }}, char text[ENOSE_TEXT_SIZE]) {
  static const char names[][{{ texts | text_size }}] IN_FLASH = {
{% for name in texts %}
      {{ name | text }},
{% endfor %}
  };
  text[0] = 0;
  if ({{ index }} >= 0 && {{ index }} < (int)COUNT(names)) copy_from_flash(text, names[{{ index }}], sizeof *names);
  return text;
}
{% endmacro %}
// ---- The answer
{{ names("enose_channel_name", "channel", channels | map(attribute="name") | list) }}
{% if labels %}
static {{ names("label_of", "index", labels + [no_answer]) }}
{% include "classes.c" %}
{% else %}
{{ names("enose_target_name", "target", targets | map(attribute="name") | list) }}
{{ names("enose_target_unit", "target", targets | map(attribute="unit") | list) }}
{% include "amounts.c" %}
{% endif %}

void enose_decide(enose_run *run, enose_answer *answer) {
  while (enose_think(run)) {}
  answer->status = run->status;
  answer->failed_channel = run->failed_channel;
  if (run->status == ENOSE_ANSWERED)
    give_answer(run, answer);
  else
    give_no_answer(answer);
}
