"""A whole cycle on real firmware, whose pins the twin feeds and whose outputs drive the twin."""

import numpy as np
import pytest

from enose.controllers.bench import Bench
from enose.scenarios import campaign, make_twin, plan
from enose.scenarios.bench import run_campaign

from .rigs import BOARD_OUTPUTS, device_file

pytest.importorskip("tty", reason="needs a pty")
from .mega import ntc_volts

PINS = {"heater": 5, "pump": 6, "valve": 22, "vent": 23}


def cycle_on(board, instrument, evaporator, outputs, scenario, tmp_path):
    """The dataset from the firmware, and that from the twin alone. Both are in counts and without noise."""
    scenario = scenario.replace(samples={"strong": scenario.samples["strong"]}, rig=scenario.rig.reading_in("count"))
    nominal = scenario.variation.replace(dose=0.0, composition=0.0)  # the operator is asked for the nominal dose
    scenario = scenario.replace(variation=nominal)
    world = make_twin(scenario.replace(rig=scenario.rig.reading_in("V"), rate=500.0), noisy=False)
    names = [sensor.name for sensor in scenario.rig.sensors]
    channels = {name: {"input": f"A{pin}", "unit": "count"} for pin, name in enumerate(names)}

    def step(board):
        if board.now() > world.env.now:
            world.env.run(until=board.now())
        for actuator, pin in PINS.items():
            world.apply(actuator, board.duty(pin))
        volts = [world.read(name).value for name in names]
        board.set_volts([*volts, *[0] * 5, ntc_volts(world.read("evaporator").value)])

    board.world = step
    file = device_file(instrument | {"port": board.port}, channels | {"evaporator": evaporator}, outputs)
    with Bench(file.replace(origin="emulated"), host=board) as bench:
        bench.present = lambda sample: world.present(sample) and bench.env.timeout(0)  # the operator's drip
        measured = run_campaign(scenario, bench, tmp_path / "runs.nc")
    assert [board.duty(pin) for pin in PINS.values()] == [0, 0, 0, 0]
    (expected,) = campaign.campaign_runs(scenario, make_twin(scenario, noisy=False), plan(scenario))
    return measured.isel(run=0), expected


def excess(measured, expected, jitter):
    """In counts, how far the signals lie outside the band that the twin's sweep out within ± `jitter` samples."""
    signal, ideal = measured["signal"].values, expected.signal
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(ideal, [(0, 0), (jitter, jitter)], "edge"), 2 * jitter + 1, 1
    )
    return np.maximum(windows.min(axis=2) - signal, signal - windows.max(axis=2)).max()


def check(measured, expected, jitter):
    assert measured["signal"].shape == expected.signal.shape == (10, 1100)
    assert np.ptp(expected.signal, axis=1).min() > 30
    assert excess(measured, expected, jitter) <= 2
    np.testing.assert_allclose(measured["monitor"].sel(quantity="evaporator"), expected.monitor[0], atol=1)
    assert measured["lost_samples"] == 0


@pytest.mark.slow
def test_our_firmware_agrees_with_the_twin(mega, short, tmp_path):
    instrument = {"driver": "enose", "pid": short.rig.evaporator.pid}
    check(*cycle_on(mega, instrument, "thermometer", BOARD_OUTPUTS, short, tmp_path), 2)


@pytest.mark.slow
def test_standard_firmata_agrees_with_the_twin(firmata, short, tmp_path):
    on_host = short.replace(protocol=short.protocol.replace(thermostat="host", pid=short.rig.evaporator.pid))
    instrument = {"driver": "firmata", "independent_cutout": "thermal fuse"}
    ntc = {"input": "A15", "load_resistor": "4.7 kohm", "thermistor": {"resistance": "10 kohm", "beta": "3950 K"}}
    outputs = {name: f"{'PWM' if pin < 7 else 'D'}{pin}" for name, pin in PINS.items()}
    check(*cycle_on(firmata, instrument, ntc, outputs, on_host, tmp_path), 4)
