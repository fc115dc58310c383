static void watch_reading(enose_channel *channel, float reading) {
  widen(channel->outline.course, reading, !channel->taken);
}

#define watch_point count_hold

static void examine(enose_run *run) {
  float response = 0;
  int dead_count = 0, first_dead = -1;
  for (int number = 0; number < ENOSE_CHANNELS; number++) {
    const enose_channel *channel = &run->channels[number];
    const float *range = channel->outline.course;
    sensor_habits habit;
    LOAD(habit, habits[number]);
    response = greater(response, swing_of(channel, &habit));
    bool is_absurd = is_outside(fabsf(range[0]), habit.possible) || is_outside(fabsf(range[1]), habit.possible);
    if ((is_absurd || is_stuck(channel, &habit)) && !dead_count++) first_dead = number;
  }
  judge(run, response < {{ liveness.FLAT_TABLE | number }} * WEAKEST_RESPONSE, dead_count, first_dead);
}
