"""The QCM paper's Tables 4 and 5 on the twin, and the mixtures that it leaves open."""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from enose.recordings import Progress
from enose.scenarios.campaign import simulate
from enose.scenarios.reproduce.tables import Accuracy, PaperTable, Reproduction
from enose.scenarios.scenario import Scenario, load_scenario

ODOURS = {"A": "ethanol", "B": "water", "C": "methyl salicylate", "D": "triethylamine"}
# Outputs A to D as published: for the mixture (Table 4), and after the subtraction (Table 5).
PUBLISHED = {
    "AB": ((0.673, 0.322, 0.002, 0.001), (0.263, 0.290, 0.166, 0.066)),
    "BC": ((0.083, 0.696, 0.174, 0.001), (0.358, 0.029, 0.631, 0.008)),
    "CD": ((0.001, 0.004, 0.016, 0.992), (0.002, 0.071, 0.644, 0.163)),
    "DA": ((0.003, 0.003, 0.002, 0.995), (0.214, 0.004, 0.037, 0.230)),
    "AC": ((0.992, 0.006, 0.002, 0.000), (0.031, 0.020, 0.527, 0.026)),
    "BD": ((0.003, 0.003, 0.003, 0.995), (0.108, 0.010, 0.039, 0.325)),
}
READINGS = {
    "features": "the first odour's pure features (ours)",
    "output": "the first odour's output (the paper's wording)",
    "nothing": "nothing",
}
"""What y is in z = x - 0.9 y."""
STRENGTHS = (0.25, 1.0)
"""Each odour of an unequal mixture is drawn from this range of its pure dose, so ratios reach 4 to 1."""


class Pair(NamedTuple):
    """The network's mean outputs A to D for an equal pair, before and after the subtraction."""

    outputs: np.ndarray
    after: np.ndarray
    answer: str
    hits: list[bool]
    """For each single run."""


def reproduce_qcm(quick: bool, seed: int | None, device: str, jobs: int | None, progress: Progress) -> Reproduction:
    from enose.classifiers import create

    scenario = load_scenario("qcm-mixtures", seed)
    data = simulate(scenario.changed(repeats=3) if quick else scenario)
    network = create("qcm-bpnn", device=device).fit(data)
    progress(1, 2)
    found = {reading: _pairs(network, data, reading) for reading in READINGS}
    table_4, table_5 = [], []
    for pair, (before, after) in PUBLISHED.items():
        ours, theirs = found["features"][pair], _answer(np.array(before), np.array(after))
        table_4.append(["&".join(pair), *ours.outputs.tolist(), ours.answer[0], *before, theirs[0]])
        runs = f"{sum(ours.hits)}/{len(ours.hits)}"
        table_5.append(["&".join(pair), *ours.after.tolist(), "&".join(ours.answer), runs, *after, "&".join(theirs)])
    right = {reading: sum(set(own.answer) == set(pair) for pair, own in found[reading].items()) for reading in found}
    published = [f"published {letter}" for letter in ODOURS]
    unmixing = _unmixing(create("unmix").fit(data), network, simulate(unequal_mixtures(scenario, 1 if quick else 50)))
    tables = [
        PaperTable(
            "Table 4: mean outputs for equal pairs", ["pair", *ODOURS, "first", *published, "published"], table_4
        ),
        PaperTable(
            "Table 5: after z = x - 0.9 y", ["pair", *ODOURS, "answer", "runs right", *published, "published"], table_5
        ),
        _readings_table(found, right),
        unmixing,
    ]
    notes = [
        f"The paper's data are not public. These are synthetic runs of 'qcm-mixtures', seed {scenario.seed}.",
        "Both methods are trained on pure odours only: "
        + ", ".join(f"{key} {name}" for key, name in ODOURS.items())
        + ".",
        "The subtraction z = x - 0.9 y departs from the paper's wording. The paper calls y the top output of Table 4, "
        "which is one number; Table 5 here takes the first odour's pure features.",
        f"Pairs right of 6: {right['features']} that way, {right['output']} as the paper words it, and "
        f"{right['nothing']} with no subtraction; published: 5.",
        *(["Quick setting: too few runs to compare with the paper."] if quick else []),
    ]
    summary = {
        "pairs_right": right["features"],
        "pairs_right_by_subtraction": right,
        "unmixed_by_count": {row[0]: row[2].percent for row in unmixing.rows},
    }
    return Reproduction("The QCM paper on the twin", notes, tables, summary)


def unequal_mixtures(scenario: Scenario, repeats: int) -> Scenario:
    """Every set of one to four of the odours, at new strengths in each run, on the same rig."""
    pure = {name: np.mean(scenario.samples[name].tubes[name]) for name in ODOURS.values()}
    samples = {
        "+".join(names): {"tubes": {name: [float(pure[name] * share) for share in STRENGTHS] for name in names}}
        for count in range(1, 5)
        for names in combinations(sorted(pure), count)
    }
    return scenario.changed(samples=samples, repeats=repeats, seed=(scenario.seed + 1) % 2**32)


def _pairs(network: Any, data: Any, reading: str) -> dict[str, Pair]:
    result, pairs = network.separate(data, reading), {}
    order = [list(network.classes_).index(name) for name in ODOURS.values()]
    for pair in PUBLISHED:
        names = {ODOURS[letter] for letter in pair}
        runs = np.array([set(label.split("+")) == names for label in data["label"].values])
        outputs, after = (part[runs][:, order].mean(axis=0) for part in (result.outputs, result.outputs_after))
        pairs[pair] = Pair(outputs, after, _answer(outputs, after), [set(two) == names for two in result.pairs[runs]])
    return pairs


def _readings_table(found: dict[str, dict[str, Pair]], right: dict[str, int]) -> PaperTable:
    rows = []
    for reading, pairs in found.items():
        hits = [hit for pair in pairs.values() for hit in pair.hits]
        answers = ["&".join(pair.answer) for pair in pairs.values()]
        rows.append([READINGS[reading], *answers, right[reading], f"{sum(hits)}/{len(hits)}"])
    columns = ["y", *map("&".join, PUBLISHED), "pairs right", "runs right"]
    return PaperTable("The answers by what is subtracted", columns, rows)


def _answer(outputs: np.ndarray, after: np.ndarray) -> str:
    first = outputs.argmax()
    return "ABCD"[first] + "ABCD"[np.where(np.arange(4) == first, -1, after).argmax()]


def _unmixing(unmixer: Any, network: Any, data: Any) -> PaperTable:
    from enose.classifiers.learning.folds import accuracy_interval

    def accuracy(hits: np.ndarray) -> Accuracy:
        return Accuracy(*(100 * float(share) for share in (hits.mean(), *accuracy_interval(hits))))

    labels, found = data["label"].values.astype(str), unmixer.unmix(data)
    amounts = data["amount"].sel(component=unmixer.classes_).values
    errors = 100 * np.abs(found.shares - amounts / amounts.sum(axis=1, keepdims=True)).max(axis=1)
    by_paper = np.array(["+".join(sorted(pair)) for pair in network.separate(data).pairs]) == labels
    rows = []
    for count in range(1, 5):
        runs = np.char.count(labels, "+") == count - 1
        paper = accuracy(by_paper[runs]) if count == 2 else None
        rows.append(
            [count, int(runs.sum()), accuracy((found.labels == labels)[runs]), f"{errors[runs].mean():.1f}", paper]
        )
    columns = ["odours", "runs", "unmix: exactly right [%]", "worst share's error [points]", "paper's method [%]"]
    return PaperTable("Beyond the paper: ratios up to 4 to 1, number of odours not given", columns, rows)
