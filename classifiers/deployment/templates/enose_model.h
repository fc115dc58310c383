// A trained electronic-nose model in C99. It needs only the C library's math and string functions, and no heap.
//
//   static enose_run run;
//   enose_start(&run);
//   while (!enose_add(&run, next_readings())) {}
//   enose_answer answer;
//   enose_decide(&run, &answer);
//
// Each sample holds a reading of these channels, in this order and in these units:
{% for channel in channels %}
//   {{ loop.index0 }}: {{ channel.name | text }}{{ " in " ~ channel.unit | text if channel.unit }}
{% endfor %}
#ifndef ENOSE_MODEL_H
#define ENOSE_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ENOSE_CHANNELS {{ channels | length }}
#define ENOSE_CHANNELS_ID {{ channels_id }}  // changes with the channels' names, order and units
#define ENOSE_SAMPLES {{ samples }}UL  // in a run
#define ENOSE_RATE {{ rate | number }}  // samples a second; 0 if the training runs had no clock
#define ENOSE_EXPOSURE_SAMPLE {{ exposure_sample }}L  // the first sample in the odour; -1 if training did not say
#define ENOSE_TEXT_SIZE {{ text_size }}  // bytes that hold any name here, in UTF-8
{% if labels %}
#define ENOSE_CLASSES {{ labels | length }}
{% else %}
#define ENOSE_TARGETS {{ targets | length }}
{% endif %}

typedef enum {
  ENOSE_ANSWERED,
  ENOSE_INCOMPLETE,   // the run lacks samples
  ENOSE_NO_RESPONSE,  // no sensor responds, as when the pump is off
  ENOSE_BROKEN_WIRE,  // a reading is wild, jumps, floats, freezes or is missing for long
  ENOSE_DEAD_SENSOR   // a sensor responded in training, but does not now
} enose_status;

typedef struct {
  enose_status status;
  int failed_channel;  // the first one, or -1
{% if labels %}
  int index;                    // of the class, or -1
  char label[ENOSE_TEXT_SIZE];  // its name, or "no answer"
  float confidence;             // its probability, or NaN
{% else %}
  // Each amount with its 95 % prediction interval. All are NaN if there is no answer.
{% for target in targets %}
  //   {{ loop.index0 }}: {{ target.name | text }}{{ " in " ~ target.unit | text if target.unit }}
{% endfor %}
  float amount[ENOSE_TARGETS], low[ENOSE_TARGETS], high[ENOSE_TARGETS];
{% endif %}
} enose_answer;

// The members of the types from here on are private.
typedef struct {
  float range[2], neighbours;
  uint16_t at;
} enose_step;

typedef struct {
  float window[{{ outlines.WIDTH }}], course[2], steady[4], extremes[2];
  enose_step steepest, steepest_ratio;
  float finest_step, largest_ratio, steady_sum, jitter_sum;
  uint32_t next_chosen;
  uint16_t chosen, held;
} enose_outline;

typedef struct {
  float level[{{ edges | length }}], block_first, block_sum, sum_of_means, own_squares;
  float latest, points[2], scatter_sum;
  uint32_t taken, block_start, block_end, next_point;
  uint16_t block, point_count;
  bool is_silent;
  enose_outline outline;
} enose_channel;

typedef struct {
  enose_channel channels[ENOSE_CHANNELS];
  float array_squares[{{ group_sizes | length }}], projected[{{ rank }}];
  uint32_t samples, work_done, tally[{{ "ENOSE_CLASSES" if labels else "ENOSE_TARGETS" }}];
  enose_status status;
  int failed_channel;
} enose_run;

// Begin a run, at the point of the protocol where the training runs began.
void enose_start(enose_run *run);

// Take the next sample. Give NaN for a missing reading. Returns true once the run is complete, and then takes no more.
bool enose_add(enose_run *run, const float readings[ENOSE_CHANNELS]);

// Do a small part of the work on a complete run. Returns true while more is left.
// It is for a loop that has other duties, such as a watchdog: enose_decide() does whatever remains.
bool enose_think(enose_run *run);

void enose_decide(enose_run *run, enose_answer *answer);

// These fill `text` and return it. An index that is out of range gives an empty text.
const char *enose_channel_name(int channel, char text[ENOSE_TEXT_SIZE]);
{% if targets %}
const char *enose_target_name(int target, char text[ENOSE_TEXT_SIZE]);
const char *enose_target_unit(int target, char text[ENOSE_TEXT_SIZE]);
{% endif %}

#ifdef __cplusplus
}
#endif
#endif
