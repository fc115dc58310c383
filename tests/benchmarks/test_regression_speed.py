import subprocess
import sys
from pathlib import Path

from enose.scenarios import load_scenario
from enose.twin.drift import aged, load_profile


def test_default_suite_on_liquor(tmp_path, best_time, noise_floor, figure):
    def run(model):
        command = [Path(sys.executable).with_name("enose"), "regress", "liquor", "--model", model, "--jobs", "2"]
        subprocess.run([*command, "--cache", tmp_path / "runs", "-o", tmp_path], check=True, capture_output=True)

    cold, warm = best_time(lambda: run("default"), 1), best_time(lambda: run("default"), 1)
    figure("regress liquor, two cores (s)", cold, "< 60")
    figure("regress liquor over the noise floor", cold / noise_floor)
    figure("regress liquor, runs cached (s)", warm)
    figure("regress liquor, pca-svm on the same runs (s)", best_time(lambda: run("pca-svm"), 1))


def test_month_36_costs_what_month_1_does(best_time, figure):
    scenario, profile = load_scenario("liquor"), load_profile("harsh")
    early, late = (
        best_time(lambda age=age: aged(scenario.rig, scenario.compounds, profile, age, 1), 30)
        for age in ("1 month", "36 months")
    )
    figure("ageing the liquor rig to month 36 (ms)", 1e3 * late)
    figure("the same over month 1", late / early, "1")
