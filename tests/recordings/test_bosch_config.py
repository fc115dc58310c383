import json

import pytest

from enose.physics.errors import InputError
from enose.physics.heater import Heater, bosch_steps
from enose.recordings.bosch_config import read_heaters, write_heaters
from enose.scenarios import load_scenario

OWN = Heater(steps=bosch_steps([(100 + 20 * step, step + 1) for step in range(10)]), scans=2, sleeps=3)
STOCK = Heater.parse("HP-301")


def test_a_written_configuration_states_counts_and_reads_back(tmp_path):
    write_heaters({0: OWN, 5: STOCK, 6: OWN}, path := tmp_path / "board.bmeconfig")
    body = json.loads(path.read_text())["configBody"]
    own, stock = body["heaterProfiles"]
    assert (own["timeBase"], own["temperatureTimeVectors"][::9]) == (140, [[100, 1], [280, 10]])
    assert body["sensorConfigurations"][1] == {
        "sensorIndex": 5,
        "heaterProfile": "heater_301",
        "dutyCycleProfile": "duty_1",
    }
    assert stock["id"] == "heater_301"
    assert read_heaters(path) == {0: OWN, 5: STOCK, 6: OWN}


def test_it_has_the_form_of_a_real_one(real_data, tmp_path):
    for real in [*real_data.glob("bme688-scents/*.bmeconfig"), *sorted(real_data.glob("bme688-profiles/*data"))[:1]]:
        write_heaters(read_heaters(real), path := tmp_path / "board.bmeconfig")
        theirs, ours = (json.loads(file.read_bytes()) for file in (real, path))
        assert ours["configBody"] == theirs["configBody"]
        assert ours["configHeader"].keys() >= theirs["configHeader"].keys()


@pytest.mark.parametrize(
    "pairs", [[(410, 5)] * 10, [(300, 256)] * 10, [(300, 5)] * 9, [(300.5, 5)] * 10], ids=["hot", "long", "few", "fine"]
)
def test_what_the_board_cannot_run_is_refused(pairs, tmp_path):
    with pytest.raises(InputError, match="a Bosch board"):
        write_heaters({0: Heater(steps=bosch_steps(pairs))}, tmp_path / "board.bmeconfig")
    assert not list(tmp_path.iterdir())


def test_only_a_generated_configuration_is_replaced(tmp_path):
    for _ in range(2):
        write_heaters({0: OWN}, path := tmp_path / "board.bmeconfig")
    path.write_text(path.read_text().replace('"createdBy": "enose-twin",', ""))
    with pytest.raises(InputError, match="cannot write"):
        write_heaters({0: STOCK}, path)


def test_a_scenario_takes_its_heaters_and_its_rate_from_the_file(tmp_path):
    write_heaters(dict.fromkeys(range(7), STOCK) | {7: OWN}, config := tmp_path / "board.bmeconfig")
    (path := tmp_path / "mine.yaml").write_text("extends: bme688\nrig: {heaters: board.bmeconfig}")
    scenario = load_scenario(path)
    assert scenario.rig.channels[::79] == ["S0_step0_100C", "S7_step9_280C"]
    assert scenario.rate == pytest.approx(1 / (55 * 0.14))

    write_heaters({0: STOCK}, config)
    with pytest.raises(InputError, match="sets no sensor 1; take S1 out"):
        load_scenario(path)
    for damaged in ("", "[]", '{"configBody": {}}', config.read_text().replace('"id": "heater_301"', '"id": "x"')):
        config.write_text(damaged)
        with pytest.raises(InputError, match="Bosch board configuration"):
            load_scenario(path)
