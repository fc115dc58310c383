static void give_no_answer(enose_answer *answer) {
  answer->index = -1;
  answer->confidence = NAN;
  label_of(ENOSE_CLASSES, answer->label);
}

static void give_answer(const enose_run *run, enose_answer *answer) {
  const float forest_share = {{ forest_share | number }};
  float odds[ENOSE_CLASSES], highest = score_of(run, 0), total = 0;
  for (int index = 0; index < ENOSE_CLASSES; index++) {
    odds[index] = score_of(run, index);
    highest = greater(highest, odds[index]);
  }
  for (int index = 0; index < ENOSE_CLASSES; index++) {
    odds[index] = expf(odds[index] - highest);
    total += odds[index];
  }
  for (int index = 0; index < ENOSE_CLASSES; index++) {
    float votes = (float)run->tally[index] / {{ trees | length }};
    float probability = (1 - forest_share) * odds[index] / total + forest_share * votes;
    if (index && !(probability > answer->confidence)) continue;
    answer->index = index;
    answer->confidence = probability;
  }
  label_of(answer->index, answer->label);
}
