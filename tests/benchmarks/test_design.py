"""The search's quality and speed, on synthetic runs."""

import time

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from enose.classifiers import evaluate
from enose.recordings import from_runs
from enose.scenarios import load_scenario
from enose.scenarios.design import design, match
from enose.scenarios.design.budget import Budget
from enose.scenarios.design.confirming import Entry, confirm
from enose.scenarios.design.runs import Campaign
from enose.scenarios.design.screening import Problem, screen
from enose.scenarios.design.search import every_array, search
from enose.scenarios.design.uncertainty import specimens_for
from enose.scenarios.fleet import simulate_fleet
from enose.scenarios.parallel import Workers
from enose.scenarios.sweep import sweep

FOUR_UNITS = specimens_for("screening", 4)
VOLTAGES = [f"{share} %" for share in range(65, 105, 5)]
TWO_HUNDRED = {"candidates": ["mos", *(f"sol-gel-{n}" for n in range(1, 8)), "PIB"], "heater_voltages": VOLTAGES}


def laced():
    """Hard enough for arrays to differ: the methanol is within the spread of the spirit's strength."""
    samples = {
        "clean": {"liquid": {"ethanol": ["36 %", "44 %"], "methanol": ["0 %", "0.1 %"]}},
        "laced": {"liquid": {"ethanol": ["34 %", "42 %"], "methanol": ["2 %", "5 %"]}},
    }
    ambient = {"temperature": ["20 degC", "28 degC"], "humidity": ["20 %", "80 %"]}
    section = {"interferents": {"ethyl acetate": ["0 g/L", "1 g/L"]}}
    return load_scenario("liquor").changed(samples=samples, ambient=ambient, design=section)


def one_core():
    return Workers(1, cache=False)


def test_the_search_finds_the_exhaustive_optimum(figure):
    rng, hits = np.random.default_rng(0), []
    for scenario in (laced(), "liquor"):
        problem = Problem.read(scenario, 1, {})
        criterion = screen(problem.start().scenario, problem.job, FOUR_UNITS, Workers(cache=False))
        for _ in range(50):
            size, power = int(rng.integers(3, 7)), problem.budget.usage[:, 1]
            count = {3: 60, 4: 40, 5: 28, 6: 22}[size]
            usage = np.column_stack([rng.uniform(1, 10, len(power)), power])
            limits = np.array([4.5 * size, 0.35 * size] if rng.random() < 0.5 else [1e3, 1e3])
            usage[rng.permutation(len(power))[count:], 0] = 1e6  # the rest are priced out
            budget = Budget(usage, limits)
            arrays = np.flatnonzero(usage[:, 0] < 1e6)[every_array(Budget.unlimited(count), size)]
            best = criterion.log_errors(arrays[budget.allows(arrays, size)]).min()
            hits.append(search(criterion, budget, size, enumerated=0).log_errors[size][0] <= best + 1e-6)
    figure(f"problems of {len(hits)} in which the search finds the optimum", int(np.sum(hits)), "95")
    assert np.mean(hits) >= 0.95


def greedy(problem, size):
    """Forward selection by five-fold cross-validation of the classifier, on as many units and runs as the screening."""
    start, chosen, steps = time.process_time(), [], {}
    campaigns = [Campaign.as_used(problem.candidates, problem.job, [unit], "greedy", unit) for unit in range(4)]
    units = [from_runs(*campaign.record([problem.candidates.rig.sensors])[0]) for campaign in campaigns]

    def accuracy(name):
        return sum(evaluate(unit.sel(channel=[*chosen, name]), folds=5, audit=False).accuracy for unit in units)

    while len(chosen) < size:
        chosen.append(max((s.name for s in problem.candidates.rig.sensors if s.name not in chosen), key=accuracy))
        steps[len(chosen)] = tuple(chosen), time.process_time() - start
    return steps


def chosen_by_design(scenario, size):
    """The array, and the CPU seconds until it is chosen, which is where the fifth of the study's six steps begins."""
    start, ends = time.process_time(), []
    result = design(
        scenario, size, tune=False, draws=0, units=2, workers=one_core(),
        progress=lambda done, total: 6 * done == 4 * total and ends.append(time.process_time()),
    )  # fmt: skip
    return tuple(result.sensors), ends[0] - start


@pytest.fixture
def one_thread():
    """Idle BLAS threads spin, which would double greedy's CPU time."""
    with threadpool_limits(1):
        yield


@pytest.mark.usefixtures("one_thread")
def test_against_greedy_selection_with_the_classifier_in_the_loop(figure):
    problem = Problem.read(laced(), None, {"tune": False})
    theirs = greedy(problem, 6)
    for size in (4, 6):
        arrays, seconds = zip(chosen_by_design(laced(), size), theirs[size], strict=True)
        ours, other = confirm(
            [Entry(problem.candidates, arrays)],
            problem.job,
            "benchmark",
            specimens_for("benchmark", 16),
            Workers(cache=False),
        )[0]
        margin = (ours.by_unit - other.by_unit).std(ddof=1) / 4
        figure(f"{size} of 72: error, and greedy's", f"{ours.error:.2%}, {other.error:.2%} (difference ± {margin:.2%})")
        figure(f"{size} of 72: CPU seconds, and greedy's", f"{seconds[0]:.1f}, {seconds[1]:.1f}", "a tenth")
        assert ours.error <= other.error + margin
    assert seconds[0] <= seconds[1] / 10


def test_ten_of_two_hundred(figure, best_time):
    results = []
    workers = Workers(2, cache=False)
    seconds = best_time(lambda: results.append(design("liquor", 10, workers=workers, **TWO_HUNDRED)), 1)
    figure("ten of 200 candidates on two cores, seconds", seconds, "60")
    assert results[0].candidates == 200 and seconds < 60


def test_arrays_scored_a_second(figure, best_time):
    problem = Problem.read("liquor", None, TWO_HUNDRED)
    criterion = screen(problem.candidates, problem.job, FOUR_UNITS, Workers(cache=False))
    rate = search(criterion, problem.budget, 10).scored / best_time(lambda: search(criterion, problem.budget, 10))
    figure("arrays scored a second in that search, each on four units", round(rate), "100,000")
    assert rate >= 100_000


def test_what_matches_the_liquor_paper(figure):
    found = match("liquor", workers=Workers(cache=False))
    for name, one in found.items():
        figure(f"liquor, {name}", one.summary())
    assert len(found["smallest array"].sensors) < 10


@pytest.mark.parametrize("study", ["sweep", "fleet", "design"])
def test_two_cores_against_one(study, figure, best_time):
    liquor = load_scenario("liquor", rate="1 Hz")
    run = {
        "sweep": lambda workers: sweep(liquor, {"variation.dose": "1 %..9 %"}, points=12, workers=workers),
        "fleet": lambda workers: simulate_fleet(liquor, 16, workers=workers),
        "design": lambda workers: design(liquor, 4, workers=workers),
    }[study]
    one, two = (best_time(lambda jobs=jobs: run(Workers(jobs, cache=False)), 2) for jobs in (1, 2))
    figure(f"{study}: two cores against one", f"{one / two:.2f} ({one:.1f} s, {two:.1f} s)", "1.7")
    assert one / two >= 1.7


def test_acetone_in_breath_is_left_to_a_part_with_an_acetone_curve(figure):
    samples = {
        "healthy": {"gas": {"acetone": ["0.3 ppm", "0.9 ppm"]}, "humidity": "90 %"},
        "ketosis": {"gas": {"acetone": ["1.8 ppm", "5 ppm"]}, "humidity": "90 %"},
    }
    interferents = {"ethanol": ["0 ppm", "1 ppm"], "hydrogen": ["0 ppm", "20 ppm"], "CO": ["0 ppm", "5 ppm"]}
    ambient = {"temperature": ["20 degC", "26 degC"], "humidity": ["30 %", "60 %"]}
    breath = {"rig": {"sensors": ["TGS2620", "TGS2602"]}, "samples": samples, "ambient": ambient}
    results = [
        design(breath, 3, seed=seed, interferents=interferents, tune=False, workers=one_core()) for seed in range(6)
    ]
    for result in results:
        figure(f"acetone in breath, seed {result.scenario.seed}", f"{', '.join(result.sensors)}: {result.score}")
    assert all(any("acetone" in sensor.gases for sensor in result.rig.sensors) for result in results)
