"""What the figures of an analysis show for labels that are noise."""

from pathlib import Path
from runpy import run_path

import pandas as pd
import pytest

from enose.classifiers import analyse

trials = run_path(str(Path(__file__).parents[1] / "classifiers" / "trials.py"))


@pytest.mark.parametrize(("classes", "repeats"), [(2, 20), (4, 10), (20, 4)])
def test_noise_gives_chance(classes, repeats):
    rows = []
    for seed in range(10):
        tables = analyse(trials["noise_labels"](seed, classes, repeats), folds=4).tables
        importance = tables["importance"]
        row = {name: tables[name]["accuracy"].mean() for name in ("subsets", "time", "repeats")}
        row |= {name: importance[name].mean() for name in ("without", "alone")}
        verdicts = (importance["verdict"] != "unclear").sum()
        lows = pd.concat([tables[name]["low"] for name in ("subsets", "time", "repeats")] + [importance["alone low"]])
        row["above chance"] = (lows > 1 / classes).mean()
        rows.append(row | {"lda": trials["explained_by_class"](tables["lda"]), "verdicts": verdicts})
    means = pd.DataFrame(rows).mean()
    by_chance = (classes - 1) / (classes * repeats - 1)
    print(f"\n{classes} classes, which by chance hold {by_chance:.3f} of the variance: {means.round(3).to_dict()}")
    assert means[:5].max() < 1 / classes + 0.06 and means["lda"] < by_chance + 0.06 and means["verdicts"] < 1
    assert means["above chance"] < 0.025
