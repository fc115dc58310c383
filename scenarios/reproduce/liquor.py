"""The liquor paper's Tables 3 to 5, its Figure 12 and its three sweeps, on the twin."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from enose.recordings import Progress
from enose.scenarios.campaign import simulate
from enose.scenarios.parallel import Workers
from enose.scenarios.reproduce.tables import Accuracy, PaperTable, Reproduction
from enose.scenarios.scenario import load_scenario

# As published, in per cent: by epochs (Tables 3 and 4), by method with seconds (Table 5), and by depth (Figure 8).
BY_EPOCHS = {
    "ssae-bpnn": {
        8: 91.51,
        10: 92.38,
        15: 92.65,
        20: 93.40,
        30: 94.83,
        40: 95.24,
        50: 95.51,
        60: 95.31,
        70: 95.65,
        80: 96.12,
        90: 96.67,
    },
    "sae-bpnn": {
        8: 90.61,
        15: 92.11,
        20: 92.52,
        30: 93.67,
        40: 94.83,
        50: 95.03,
        60: 94.56,
        70: 95.10,
        80: 95.65,
        90: 94.49,
    },
    "ssae-svm": {10: 91.43, 20: 92.31, 30: 93.40, 40: 93.67, 50: 94.01, 60: 94.83, 70: 95.03, 80: 95.31, 90: 95.44},
}
BY_METHOD = {
    "keca-bpnn": (70.47, 892),
    "keca-svm": (72.86, 872),
    "pca-bpnn": (90.47, 587),
    "pca-svm": (91.90, 567),
    "ssae-bpnn": (96.67, 59),
    "ssae-svm": (95.44, 39),
}
BY_DEPTH = {2: 93.04, 3: 91.71, 4: 91.28}
Score = Callable[..., Any]


def reproduce_liquor(quick: bool, seed: int | None, device: str, jobs: int | None, progress: Progress) -> Reproduction:
    scenario = load_scenario("liquor", seed)
    data = simulate(scenario.changed(repeats=4, rate="1 Hz") if quick else scenario)
    thinned = data.isel(time=slice(None, None, round(data.attrs["rate"]))).copy(deep=True)
    folds, epochs = (2, 10) if quick else (10, 90)

    wanted: dict[tuple[Any, ...], None] = {}
    _sweeps(lambda name, **params: wanted.setdefault((name, *params.items())), quick)
    methods, total = {}, len(BY_METHOD) + 1 + len(wanted)
    for name in (*BY_METHOD, "default"):  # one at a time, as these are timed
        start = time.perf_counter()
        accuracy = _score(data, folds, device, (name, ("epochs", epochs)) if name in BY_EPOCHS else (name,))
        methods[name] = accuracy, time.perf_counter() - start
        progress(len(methods), total)
    scores: dict[Any, Accuracy] = {
        (name, ("epochs", epochs)): methods[name][0] for name in BY_EPOCHS if name in methods
    }
    pending = [key for key in wanted if key not in scores]
    workers = Workers(1 if quick or device != "cpu" else jobs, cache=False)
    accuracies = workers.stream(partial(_score, thinned, folds, device), pending)
    for key, accuracy in zip(pending, accuracies, strict=True):
        scores[key] = accuracy
        progress(len(methods) + len(scores), total)

    rows = []
    for name, (accuracy, seconds) in methods.items():
        percent, their_seconds = BY_METHOD.get(name, (None, None))
        rows.append([name, accuracy, _published(percent), f"{seconds:.1f}", their_seconds])
    table_5 = PaperTable("Table 5: all methods", ["method", "twin", "published", "seconds", "published seconds"], rows)
    table_3, table_4, *sweeps = _sweeps(lambda name, **params: scores[name, *params.items()], quick)
    notes = [
        "The paper's data are not public. These are synthetic runs of the 'liquor' scenario, whose assumed "
        "trace compounds were scaled so that PCA-SVM lands near the paper's 92 %. All else is as it falls.",
        f"Accuracy in % with its 95 % interval: {data.sizes['run']} runs, {folds} folds, seed {scenario.seed}.",
        *(["Quick setting: too few runs, folds and epochs to compare with the paper."] if quick else []),
    ]
    summary = {name: accuracy.percent for name, (accuracy, _) in methods.items()}
    tables = [table_3, table_4, table_5, _figure_12(thinned, epochs, device), *sweeps]
    return Reproduction("The liquor paper on the twin", notes, tables, summary)


def _figure_12(data: Any, epochs: int, device: str) -> PaperTable:
    """Of one network, trained on all runs. The paper's text gives no number but the end of the curve."""
    from enose.classifiers import train

    errors = train(data, "ssae-bpnn", epochs=epochs, device=device).errors_
    rows = [[epoch, error] for epoch, error in enumerate(errors.tolist())]
    title = "Figure 12: SSAE-BPNN's training error in fine-tuning (published: converges to 0 by 90 epochs)"
    return PaperTable(title, ["fine-tuning epochs", "mean squared error"], rows, is_curve=True)


def _sweeps(score: Score, quick: bool) -> list[PaperTable]:
    """Tables 3 and 4, then the sweeps. The text gives the sweeps' 10 epochs and best settings; the grids are ours."""
    tables, some = [], slice(1 if quick else None)
    for number, other in ((3, "sae-bpnn"), (4, "ssae-svm")):
        rows: list[list[Any]] = [[epochs] for epochs in list(BY_EPOCHS[other])[some]]
        for row in rows:
            for name in ("ssae-bpnn", other):
                row += [score(name, epochs=row[0]), _published(BY_EPOCHS[name][row[0]])]
        columns = ["epochs", "ssae-bpnn", "published ssae-bpnn", other, f"published {other}"]
        tables.append(PaperTable(f"Table {number}: SSAE-BPNN and {other.upper()}", columns, rows, True))

    def swept(**params: Any) -> Any:
        return score("ssae-bpnn", epochs=10, **params)

    rows = [[depth, swept(hidden=(200,) * depth), _published(BY_DEPTH.get(depth))] for depth in [1, 2, 3, 4][some]]
    tables.append(PaperTable("Depth, 200 units a layer", ["hidden layers", "twin", "published"], rows, True))
    seconds, betas = [50, 100, 200][some], [0.01, 0.1, 1.0][some]
    rows = [[first, *(swept(hidden=(first, second)) for second in seconds)] for first in [50, 100, 200, 400][some]]
    columns = ["first layer", *(f"second layer {second}" for second in seconds)]
    tables.append(PaperTable("Width (published best: 200 and 100)", columns, rows, True))
    rows = [[rho, *(swept(rho=rho, beta=beta) for beta in betas)] for rho in [0.001, 0.01, 0.05, 0.2][some]]
    columns = ["rho", *(f"beta {beta:g}" for beta in betas)]
    return [*tables, PaperTable("Sparsity (published best: rho 0.01, beta 0.1)", columns, rows, True)]


def _score(data: Any, folds: int, device: str, method: tuple[Any, ...]) -> Accuracy:
    """`method` is a model's name, followed by its settings as (parameter, value)."""
    from enose.classifiers import evaluate

    name, *settings = method
    params = dict(settings) | ({} if name == "default" else {"device": device})
    result = evaluate(data, name, params=params, folds=folds, groups=(), audit=False)
    return Accuracy(100 * result.accuracy, 100 * result.interval[0], 100 * result.interval[1])


def _published(percent: float | None) -> Accuracy | None:
    return None if percent is None else Accuracy(percent)
