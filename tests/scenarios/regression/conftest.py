import pytest

from enose.scenarios.parallel import Workers
from enose.scenarios.regression import regress

SCENARIO = """
rig: {sensors: [TGS2600, TGS2610]}
repeats: 4
variation: {scatter: 0 %}
samples:
  alcohol: {gas: {ethanol: 300 ppm}}
  hydrogen: {gas: {hydrogen: 300 ppm}}
  methane: {gas: {methane: 300 ppm}}
protocol:
  - {name: rest, duration: 600 s, set: {pump: 1, valve: 0}}
  - {name: baseline, duration: 5 s, record: true}
  - {name: exposure, duration: 40 s, record: true, set: {valve: 1}}
drift:
  baseline: {spread: 1 %}
  events: [{kind: dead, sensor: TGS2600, at: 9 months}]
regression: {ages: [6 months, 12 months], units: 3, repeats: 4, conditions: {}, faults: {}, explain: false}
"""


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("regression")).joinpath("gases.yaml").write_text(SCENARIO)
    return folder


@pytest.fixture
def run(folder):
    def run(model="pca-svm", scenario=folder / "gases.yaml", **options):
        return regress(scenario, model, **{"workers": Workers(1, cache=folder / "cache")} | options)

    return run


@pytest.fixture
def command(enose, folder):
    return lambda *more: enose("regress", folder / "gases.yaml", "--jobs", 1, "--cache", folder / "cache", *more)
