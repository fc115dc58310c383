// ---- The linear part: the features, less their centres, are projected on a few axes, and those give the scores
#define LINEAR_FEATURES {{ linear_count }}U  // of each channel
#define RANK {{ rank }}
static const float centres[] IN_FLASH = {
{{ centres | rows }}
};
static const float projection[][RANK] IN_FLASH = {
{{ projection | rows }}
};
// For each score, its weight on each axis and then its bias.
static const float outputs[][RANK + 1] IN_FLASH = {
{{ outputs | rows }}
};

static void project(enose_run *run, int number) {
  for (uint16_t index = 0; index < LINEAR_FEATURES; index++) {
    size_t place = (size_t)number * LINEAR_FEATURES + index;
    float centre, weights[RANK];
    LOAD(centre, centres[place]);
    LOAD(weights, projection[place]);
    float value = feature(run, number, index) - centre;
    for (int axis = 0; axis < RANK; axis++) run->projected[axis] += value * weights[axis];
  }
}

static float score_of(const enose_run *run, int output) {
  float weights[RANK + 1];
  LOAD(weights, outputs[output]);
  float score = weights[RANK];
  for (int axis = 0; axis < RANK; axis++) score += run->projected[axis] * weights[axis];
  return score;
}

// ---- The forest. A place is the number of a split, or -1 - n for a leaf that answers n.
typedef struct {
  uint16_t feature;
  int16_t branches[2];
  float threshold;
} tree_split;
static const tree_split splits[] IN_FLASH = {
{{ splits | rows }}
};
typedef struct {
  int16_t root, target;
} forest_tree;
static const forest_tree trees[] IN_FLASH = {
{{ trees | rows }}
};

static void ask_tree(enose_run *run, uint32_t number) {
  forest_tree tree;
  LOAD(tree, trees[number]);
  int place = tree.root;
  while (place >= 0) {
    tree_split split;
    LOAD(split, splits[place]);
    float value = feature(run, (int)(split.feature / COUNT(recipes)), split.feature % COUNT(recipes));
    place = split.branches[value > split.threshold];
  }
{% if labels %}
  run->tally[-1 - place]++;
{% else %}
  run->tally[tree.target] += (uint32_t)(-1 - place);
{% endif %}
}

static void check(enose_run *run) {
  for (int number = 0; number < ENOSE_CHANNELS; number++)
    if (run->channels[number].is_silent) {
      refuse(run, ENOSE_BROKEN_WIRE, number);
      return;
    }
  run->status = ENOSE_ANSWERED;
  examine(run);
}

bool enose_think(enose_run *run) {
  const uint32_t first_tree = 2UL * ENOSE_CHANNELS, all_work = first_tree + COUNT(trees);
  if (run->status == ENOSE_INCOMPLETE && run->samples == ENOSE_SAMPLES) check(run);
  if (run->status != ENOSE_ANSWERED || run->work_done == all_work) return false;
  uint32_t part = run->work_done++;
  if (part < ENOSE_CHANNELS)
    add_squares(run, (int)part);
  else if (part < first_tree)
    project(run, (int)part - ENOSE_CHANNELS);
  else
    ask_tree(run, part - first_tree);
  return run->work_done < all_work;
}
