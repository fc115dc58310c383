"""What more measuring buys: accuracy against the length of a recording, and against the number of repeats."""

import numpy as np
import pandas as pd

from enose.classifiers.analysis.probe import Probe
from enose.classifiers.analysis.runs import Runs

SHARES = (0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75)
"""Of the time after the exposure starts."""
REPEATS = (1, 2, 3, 5, 10, 20, 50, 100, 200)
DRAWS = 3


def against_time(runs: Runs, probe: Probe, with_all: np.ndarray) -> pd.DataFrame:
    """The runs are cut before anything is taken from them. A first row before the exposure has only the baseline."""
    assert runs.seconds is not None
    before, total = int((runs.seconds < 0).sum()), len(runs.seconds)
    cuts = {before + int(np.ceil(share * (total - before))) for share in SHARES}
    if runs.inputs.onset is not None:
        cuts.add(before)
    rows = [
        {"seconds": runs.seconds[cut - 1], **probe.score(probe.correct(runs.features_of_first(cut).values))}
        for cut in sorted(cuts - {0, total})
    ]
    table = pd.DataFrame([*rows, {"seconds": runs.seconds[-1], **probe.score(with_all)}])
    table.insert(1, "until", table["seconds"] + runs.onset)
    return table


def against_repeats(runs: Runs, probe: Probe, with_all: np.ndarray, seed: int) -> pd.DataFrame:
    """Each fold learns from only so many runs of each class, and is tested on all of its own."""
    rng = np.random.default_rng([seed, 2])
    most = float(np.mean([len(train) / len(set(runs.codes[train])) for train, _ in probe.folds]))
    counts = [count for count in REPEATS if count < 0.8 * most]
    correct = np.zeros((len(counts), len(runs.codes)))
    for train, test in probe.folds:
        for _ in range(DRAWS):
            turn = _turns(runs.codes[train], probe.split.clusters[train], rng)
            for row, count in zip(correct, counts, strict=True):
                row[test] += probe.hits(runs.features.values, train[turn < count], test)
    rows = [{"runs a class": count, **probe.score(row / DRAWS)} for count, row in zip(counts, correct, strict=True)]
    return pd.DataFrame([*rows, {"runs a class": most, **probe.score(with_all)}])


def _turns(codes: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each run's place within its class, at random but group by group: a smaller campaign has fewer bottles too."""
    order = np.lexsort((rng.random(len(codes)), rng.permutation(groups.max() + 1)[groups], codes))
    turns = np.empty(len(codes), int)
    turns[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return turns
