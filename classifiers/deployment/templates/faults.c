// ---- Failed measurements
static void refuse(enose_run *run, enose_status status, int channel) {
  run->status = status;
  run->failed_channel = channel;
}

{% if not habits %}
// A table with so few values says nothing about its sensors.
#define watch_reading(channel, reading)
#define watch_point(channel, reading)
#define examine(run)
{% else %}
// What each sensor did in training. A size is a logarithm if the floor is above zero. A hold counts points.
typedef struct {
  float floor, usual_swing, weakest_swing, weakest_share, sound[2], possible[2], largest_step, largest_jitter, grain;
  uint16_t longest_hold;
  bool responds, ever_moves, always_moves, is_heater_step;
} sensor_habits;
static const sensor_habits habits[ENOSE_CHANNELS] IN_FLASH = {
{{ habits | rows }}
};
#define POINTS {{ points }}U
#define WEAKEST_RESPONSE {{ weakest_response | number }}

static void widen(float range[2], float value, bool is_first) {
  range[0] = is_first ? value : lesser(range[0], value);
  range[1] = is_first ? value : greater(range[1], value);
}

static bool is_outside(float value, const float range[2]) { return value < range[0] || value > range[1]; }

static float size_above(float low, float width, const sensor_habits *habit) {
  if (!(habit->floor > 0)) return width;
  if (low >= habit->floor) return log_of_1_plus(width / low);
  return log_of_1_plus(greater(low + width - habit->floor, 0) / habit->floor);
}

static float size_of(const float range[2], const sensor_habits *habit) {
  return size_above(range[0], range[1] - range[0], habit);
}

static float swing_of(const enose_channel *channel, const sensor_habits *habit) {
  return size_of(channel->outline.course, habit) / habit->usual_swing;
}

static bool is_stuck(const enose_channel *channel, const sensor_habits *habit) {
  return habit->always_moves && channel->outline.held == POINTS;
}

static void count_hold(enose_channel *channel, float reading) {
  bool is_same = channel->point_count && !(reading < channel->points[1] || reading > channel->points[1]);
  channel->outline.held = (uint16_t)(is_same ? channel->outline.held + 1 : 1);
}

static void judge(enose_run *run, bool is_flat, int dead_count, int first_dead) {
  if (is_flat || dead_count == ENOSE_CHANNELS)
    refuse(run, ENOSE_NO_RESPONSE, -1);
  else if (dead_count)
    refuse(run, ENOSE_DEAD_SENSOR, first_dead);
}

{% include "table_faults.c" if is_table else "curve_faults.c" %}
{% endif %}
