// ---- Readings as they arrive. Each channel keeps its own count, since it waits for the end of a gap.
static const uint32_t block_ends[BLOCKS] IN_FLASH = {
{{ edges | rows }}
};
// The most samples that may be missing in one piece.
static const uint32_t longest_gaps[ENOSE_CHANNELS] IN_FLASH = {
{{ longest_gaps | rows }}
};

void enose_start(enose_run *run) {
  memset(run, 0, sizeof *run);
  run->status = ENOSE_INCOMPLETE;
  run->failed_channel = -1;
}

// A block sums the differences from its first reading, which keeps the digits of a small change.
static void finish_block(enose_channel *channel, int number) {
  level_scale scale;
  LOAD(scale, scales[number]);
  float rest = channel->block_sum / (float)(channel->block_end - channel->block_start);
  float mean = channel->block_first + rest;
  float level = (channel->block_first - scale.reference) + rest;
  if (scale.floor > 0) level = logf(greater(mean, scale.floor) / scale.reference);
  channel->level[channel->block++] = scale.gain > 0 ? clipped(level * scale.gain, LARGEST_LEVEL) : 0;
  channel->sum_of_means += mean;
}

static void take_point(enose_channel *channel, float reading) {
  float *points = channel->points;
  watch_point(channel, reading);
  if (channel->point_count >= 2) channel->scatter_sum += fabsf((reading - points[1]) - (points[1] - points[0]));
  points[0] = points[1];
  points[1] = reading;
  channel->point_count++;
  channel->next_point += POINT_STRIDE;
}

static void take(enose_channel *channel, int number, float reading) {
  if (channel->taken == channel->block_end) {
    channel->block_start = channel->taken;
    LOAD(channel->block_end, block_ends[channel->block]);
    channel->block_first = reading;
    channel->block_sum = 0;
  }
  channel->block_sum += reading - channel->block_first;
  watch_reading(channel, reading);
  if (channel->taken == channel->next_point) take_point(channel, reading);
  channel->latest = reading;
  if (++channel->taken == channel->block_end) finish_block(channel, number);
}

// A gap is bridged by a straight line. One at either end of the run holds the nearest reading.
static void offer(enose_channel *channel, int number, uint32_t sample, float reading) {
  uint32_t missing = sample - channel->taken, longest_gap;
  if (channel->is_silent) return;
  if (!isfinite(reading)) {
    LOAD(longest_gap, longest_gaps[number]);
    channel->is_silent = missing >= longest_gap;
    if (channel->is_silent || sample + 1 < ENOSE_SAMPLES) return;
    reading = channel->latest;
  }
  reading = clipped(reading, {{ digest.LARGEST_READING | number }});
  float before = channel->taken ? channel->latest : reading;
  for (uint32_t step = 1; step <= missing; step++)
    take(channel, number, before + (reading - before) * (float)step / (float)(missing + 1));
  take(channel, number, reading);
}

bool enose_add(enose_run *run, const float readings[ENOSE_CHANNELS]) {
  if (run->samples == ENOSE_SAMPLES) return true;
  for (int number = 0; number < ENOSE_CHANNELS; number++)
    offer(&run->channels[number], number, run->samples, readings[number]);
  return ++run->samples == ENOSE_SAMPLES;
}
