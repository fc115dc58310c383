#define WINDOW {{ outlines.WIDTH }}U
#define CHOSEN {{ outlines.WIDTH * outlines.BLOCKS }}U
#define SAME_TIME {{ outlines.SAME_TIME }}
#define BLANK {{ liveness.BLANK | number }}
#define QUIET {{ liveness.QUIET | number }}
#define NOISE_SWING {{ liveness.NOISE_SWING | number }}
#define STEP_MARGIN {{ liveness.STEP_MARGIN | number }}
#define OPEN_LEAP {{ liveness.OPEN_LEAP | number }}

// The value that would stand at `rank` if they were sorted.
static float ranked(const float *values, int count, int rank) {
  for (int one = 0; one < count; one++) {
    int below = 0, above = 0;
    for (int other = 0; other < count; other++) {
      below += values[other] < values[one];
      above += values[other] > values[one];
    }
    if (below <= rank && rank < count - above) return values[one];
  }
  return values[0];
}

// The course is the range of the medians of evenly chosen samples, which ignore spikes.
static void watch_reading(enose_channel *channel, float reading) {
  enose_outline *outline = &channel->outline;
  while (outline->chosen < CHOSEN && outline->next_chosen == channel->taken) {
    outline->window[outline->chosen++ % WINDOW] = reading;
    if (outline->chosen % WINDOW == 0)
      widen(outline->course, ranked(outline->window, WINDOW, WINDOW / 2), outline->chosen == WINDOW);
    outline->next_chosen = (uint32_t)((outline->chosen * (ENOSE_SAMPLES - 1) + CHOSEN / 2 - 1) / (CHOSEN - 1));
  }
}

// Steps are taken over two points, as one may fall within a point. The steepest is kept with those around it.
static void watch_step(enose_outline *outline, float value, uint16_t at) {
  const float *steady = outline->steady;
  enose_step step = {{ '{{' }}lesser(steady[2], value), greater(steady[2], value)}, 0, at};
  float size = step.range[1] - step.range[0];
  if (at >= 2) step.neighbours = fabsf(steady[2] - steady[0]);

  enose_step *kept[2] = {&outline->steepest, &outline->steepest_ratio};
  for (int which = 0; which < 2; which++)
    if (at == kept[which]->at + 2) kept[which]->neighbours = greater(kept[which]->neighbours, size);
  if (size > kept[0]->range[1] - kept[0]->range[0]) *kept[0] = step;
  if (step.range[0] > 0 && size / step.range[0] > outline->largest_ratio) {
    outline->largest_ratio = size / step.range[0];
    *kept[1] = step;
  }
}

static void watch_steady(enose_outline *outline, float value, int earlier_count) {
  float *steady = outline->steady;
  widen(outline->extremes, value, !earlier_count);
  outline->steady_sum += value;
  if (earlier_count >= 2) {
    outline->jitter_sum += fabsf((value - steady[3]) - (steady[3] - steady[2]));
    watch_step(outline, value, (uint16_t)(earlier_count - 2));
  }
  for (int place = 0; place < 3; place++) steady[place] = steady[place + 1];
  steady[3] = value;
}

static void watch_point(enose_channel *channel, float reading) {
  enose_outline *outline = &channel->outline;
  const float *points = channel->points;
  count_hold(channel, reading);
  float step = channel->point_count ? (float)fabsf(reading - points[1]) : 0;
  if (step > 0) outline->finest_step = outline->finest_step > 0 ? lesser(outline->finest_step, step) : step;
  if (channel->point_count < 2) return;
  float median = greater(lesser(points[0], points[1]), lesser(greater(points[0], points[1]), reading));
  watch_steady(outline, median, channel->point_count - 2);
}

static float noise_of(const enose_channel *channel) {
  return greater(mean_scatter(channel), channel->outline.finest_step) / 2;
}

static bool is_noise(const enose_channel *channel) {
  return channel->outline.course[1] - channel->outline.course[0] <= NOISE_SWING * noise_of(channel);
}

// A scanned sensor stands still in its sleep, and leaps as it wakes.
static uint16_t hold_of(const enose_channel *channel, const sensor_habits *habit) {
  return habit->is_heater_step && channel->outline.held < POINTS ? 0 : channel->outline.held;
}

static const enose_step *steepest_of(const enose_channel *channel) {
  return channel->outline.extremes[0] > 0 ? &channel->outline.steepest_ratio : &channel->outline.steepest;
}

// An odour moves most channels at once, or else gradually.
static bool is_abrupt_and_alone(const enose_run *run, const enose_step *step) {
  int companions = -1;  // as it meets itself
  for (int number = 0; number < ENOSE_CHANNELS; number++) {
    int apart = (int)steepest_of(&run->channels[number])->at - (int)step->at;
    companions += -SAME_TIME <= apart && apart <= SAME_TIME;
  }
  bool is_alone = !companions || 2 * companions < ENOSE_CHANNELS - 1;
  return is_alone && step->range[1] - step->range[0] > {{ outlines.ABRUPT }} * step->neighbours;
}

// Whether the wire is open, the input floats, or the reading jumps.
static bool is_miswired(const enose_run *run, const enose_channel *channel, const sensor_habits *habit, float swing) {
  const enose_outline *outline = &channel->outline;
  const float *extremes = outline->extremes;
  const float *steepest = steepest_of(channel)->range;
  float step = size_of(steepest, habit), largest_step = STEP_MARGIN * habit->largest_step;
  if (is_outside(extremes[0], habit->possible) || is_outside(extremes[1], habit->possible)) return true;
  bool is_wild = is_outside(extremes[0], habit->sound) || is_outside(extremes[1], habit->sound);
  if (is_wild && (is_noise(channel) || swing < QUIET || step > greater(largest_step, OPEN_LEAP))) return true;
  if (!habit->ever_moves || habit->is_heater_step) return false;

  float jitter = size_above(outline->steady_sum / (POINTS - 2), outline->jitter_sum / (POINTS - 4), habit);
  float drowning = {{ liveness.SMALLEST_JITTER | number }} * habit->usual_swing * greater(swing, 1);
  bool is_large = jitter > greater({{ liveness.JITTER_MARGIN | number }} * habit->largest_jitter, drowning);
  if (is_large && outline->jitter_sum / (POINTS - 4) > habit->grain) return true;

  if (!is_abrupt_and_alone(run, steepest_of(channel))) return false;
  bool stands_out = steepest[1] - steepest[0] > NOISE_SWING * greater(noise_of(channel), habit->grain / 2);
  stands_out = stands_out || (habit->floor > 0 && step > greater(2 * NOISE_SWING * jitter, OPEN_LEAP));
  return stands_out && step > greater(largest_step, {{ liveness.SMALLEST_JUMP | number }} * habit->usual_swing);
}

static void examine(enose_run *run) {
  sensor_habits habit;
  float swings[ENOSE_CHANNELS], response = 0;
  bool is_only_noise = true;
  uint16_t shortest_hold = POINTS;
  for (int number = 0; number < ENOSE_CHANNELS; number++) {
    const enose_channel *channel = &run->channels[number];
    LOAD(habit, habits[number]);
    swings[number] = swing_of(channel, &habit);
    if (hold_of(channel, &habit) < shortest_hold) shortest_hold = hold_of(channel, &habit);
    if (!habit.responds) continue;
    response = greater(response, swings[number]);
    is_only_noise = is_only_noise && is_noise(channel);
  }
  bool is_flat = response < (is_only_noise ? {{ liveness.FLAT_IF_NOISE | number }} : {{ liveness.FLAT | number }}) * WEAKEST_RESPONSE;
  float array_swing = ranked(swings, ENOSE_CHANNELS, {{ array_rank }});
  bool is_exposed = array_swing > BLANK;
  bool stalls = shortest_hold > {{ longest_stall }}{{ " && is_exposed" if blanks_stand_still }};

  int dead_count = 0, first_dead = -1;
  for (int number = 0; number < ENOSE_CHANNELS; number++) {
    const enose_channel *channel = &run->channels[number];
    LOAD(habit, habits[number]);
    float swing = swings[number], share = swing / greater(array_swing, BLANK);
    bool is_quiet = habit.responds && is_exposed && !is_only_noise && share < QUIET;
    bool is_weaker_than_ever = swing < habit.weakest_swing && share < {{ liveness.DEAD | number }} * habit.weakest_share;
    bool is_dead = is_stuck(channel, &habit) || (is_quiet && is_weaker_than_ever);
    bool freezes = !is_dead && !is_flat && (stalls || hold_of(channel, &habit) > habit.longest_hold);
    if (freezes || is_miswired(run, channel, &habit, swing)) {
      refuse(run, ENOSE_BROKEN_WIRE, number);
      return;
    }
    if (is_dead && !dead_count++) first_dead = number;
  }
  judge(run, is_flat, dead_count, first_dead);
}
