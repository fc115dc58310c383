// A score is a power of (amount + offset), or its logarithm. It is `scores` at the ends of the training amounts.
typedef struct {
  float power, offset, scores[2];
  float forest_start, forest_step, forest_share;
  float half_width, half_width_share;
  bool may_be_negative;
} amount_scale;
static const amount_scale amount_scales[ENOSE_TARGETS] IN_FLASH = {
{{ amount_scales | rows }}
};

// Beyond the amounts of training it goes on straight, so that no estimate explodes.
static float amount_for(float score, const amount_scale *scale) {
  float inside = greater(lesser(score, scale->scores[1]), scale->scores[0]);
  float shifted = scale->power > 0 ? powf(scale->power * inside, 1 / scale->power) : expf(inside);
  return shifted - scale->offset + (score - inside) * (float)powf(shifted, 1 - scale->power);
}

static void give_no_answer(enose_answer *answer) {
  for (int target = 0; target < ENOSE_TARGETS; target++)
    answer->amount[target] = answer->low[target] = answer->high[target] = NAN;
}

static void give_answer(const enose_run *run, enose_answer *answer) {
  for (int target = 0; target < ENOSE_TARGETS; target++) {
    amount_scale scale;
    LOAD(scale, amount_scales[target]);
    float linear = amount_for(score_of(run, target), &scale);
    float forest = scale.forest_start + scale.forest_step * (float)run->tally[target];
    float amount = (1 - scale.forest_share) * linear + scale.forest_share * forest;
    if (!scale.may_be_negative) amount = greater(amount, 0);
    float half_width = scale.half_width + scale.half_width_share * (float)fabsf(amount);
    answer->amount[target] = amount;
    answer->low[target] = scale.may_be_negative ? amount - half_width : greater(amount - half_width, 0);
    answer->high[target] = amount + half_width;
  }
}
