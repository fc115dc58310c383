// ---- Features: each is a statistic of a stretch of one channel's levels
#define BLOCKS {{ edges | length }}U
#define POINT_STRIDE {{ stride }}UL
#define LARGEST_LEVEL {{ digest.LARGEST_LEVEL | number }}

// A level is gain * log(reading / reference) if the floor is above zero, and else gain * (reading - reference).
typedef struct {
  float floor, reference, gain;
} level_scale;
static const level_scale scales[ENOSE_CHANNELS] IN_FLASH = {
{{ scales | rows }}
};

enum { {{ digest.SERIES | map("constant") | join(", ") }} };
enum { {{ digest.STATISTICS | map("constant") | join(", ") }} };
enum { {{ digest.FORMS | map("constant") | join(", ") }} };
typedef struct {
  uint8_t series, statistic, form, group;
  uint16_t first, end;
  float constant;
} feature_recipe;
static const feature_recipe recipes[] IN_FLASH = {
{% for each in recipes %}
    {{ "{" }}{{ each.series | constant }}, {{ each.statistic | constant }}, {{ each.form | constant }}, {{ each.group }}, {{ each.first }}, {{ each.end }}, {{ each.constant | number }}},
{% endfor %}
};
// How many values of the array, and of one channel, a share is taken of.
static const float group_sizes[] IN_FLASH = {
{{ group_sizes | rows }}
};
#define OWN_GROUP_SIZE {{ own_group_size | number }}

static float mean_scatter(const enose_channel *channel) {
  return channel->point_count > 2 ? channel->scatter_sum / (float)(channel->point_count - 2) : 0;
}

static float scaled_scatter(const enose_run *run, int number) {
  const enose_channel *channel = &run->channels[number];
  level_scale scale;
  LOAD(scale, scales[number]);
  float usual = scale.floor > 0 ? greater(channel->sum_of_means / BLOCKS, scale.floor) : 1;
  return lesser(mean_scatter(channel) / usual * scale.gain, LARGEST_LEVEL);
}

static float series_at(const float *level, uint8_t series, uint16_t at) {
  if (series == LEVEL) return level[at];
  if (series == CHANGE) return level[at] - level[0];
  float value = level[at + 1] - level[at];
  if (series == BEND || series == BEND_SIZE) value = (level[at + 2] - level[at + 1]) - value;
  return series == SLOPE || series == BEND ? value : (float)fabsf(value);
}

static float statistic(const enose_run *run, int number, const feature_recipe *recipe) {
  if (recipe->series == SCATTER) return scaled_scatter(run, number);
  const float *level = run->channels[number].level;
  float result = series_at(level, recipe->series, recipe->first);
  for (uint16_t at = (uint16_t)(recipe->first + 1); at < recipe->end; at++) {
    float value = series_at(level, recipe->series, at);
    if (recipe->statistic == MEAN) result += value;
    if (recipe->statistic == LOWEST) result = lesser(result, value);
    if (recipe->statistic == HIGHEST) result = greater(result, value);
  }
  return recipe->statistic == MEAN ? result / (float)(recipe->end - recipe->first) : result;
}

// Every channel must have been added before a share can be taken.
static void add_squares(enose_run *run, int number) {
  for (uint16_t index = 0; index < COUNT(recipes); index++) {
    feature_recipe recipe;
    LOAD(recipe, recipes[index]);
    if (recipe.form != SHARE_OF_ARRAY && recipe.form != SHARE_OF_CHANNEL) continue;
    float value = statistic(run, number, &recipe);
    if (recipe.form == SHARE_OF_ARRAY)
      run->array_squares[recipe.group] += value * value;
    else
      run->channels[number].own_squares += value * value;
  }
}

// AVR's C library has neither log1p nor asinh. The quotient undoes the rounding of 1 + x.
static float log_of_1_plus(float x) {
  float sum = 1 + x;
  if (x > 1) return logf(sum);
  return sum > 1 ? (float)logf(sum) * x / (sum - 1) : x;
}

static float squashed(float x) {
  float size = log_of_1_plus((float)fabsf(x) + x * x / (1 + (float)sqrtf(1 + x * x)));
  return x < 0 ? -size : size;
}

static float feature(const enose_run *run, int number, uint16_t index) {
  feature_recipe recipe;
  LOAD(recipe, recipes[index]);
  float value = statistic(run, number, &recipe);
  if (recipe.form == PLAIN) return value;
  if (recipe.form == SQUASHED) return squashed(recipe.constant * value);
  if (recipe.form == LOGARITHM) return logf(value + {{ digest.SMOOTHEST | number }});
  float squares = run->channels[number].own_squares, count = OWN_GROUP_SIZE;
  if (recipe.form == SHARE_OF_ARRAY) {
    squares = run->array_squares[recipe.group];
    LOAD(count, group_sizes[recipe.group]);
  }
  return value / (float)sqrtf(squares / count + recipe.constant * recipe.constant);
}
