from pathlib import Path

import jsonschema
import pytest
import yaml

from enose.scenarios import bundled_scenarios, load_scenario
from enose.scenarios.reference import reference_page, scenario_schema


@pytest.mark.parametrize("name", bundled_scenarios())
def test_the_schema_accepts_a_scenario_as_typed_and_as_saved(name):
    for data in (yaml.safe_load(bundled_scenarios()[name].read_bytes()), load_scenario(name).to_data()):
        jsonschema.validate(data, scenario_schema())


@pytest.mark.parametrize("data", [{"repeat": 3}, {"rate": 100}, {"rig": {"gas_path": {"flwo": "1 L/min"}}}])
def test_the_schema_catches_mistakes(data):
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(data, scenario_schema())


def test_the_manuals_page_is_current():
    page = Path(__file__).parents[2] / "docs" / "reference.md"
    assert page.read_text("utf-8") == reference_page(), "run: enose schema --markdown -o docs/reference.md"
