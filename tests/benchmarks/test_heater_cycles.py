"""Sensors whose heater changes, against real recordings. The splits and baselines are in docs/figures.md."""

import json

import numpy as np
import pandas as pd
import pytest

import enose
from enose.controllers import Sample
from enose.physics.catalog import load_catalog
from enose.physics.heater import Heater
from enose.recordings import Channel, Layout, Run, from_runs
from enose.recordings.dataset import HEATERS
from enose.twin import Options, Rig, Twin

PROFILES = ("HP-301", "HP-411", "HP-354", "HP-501")
"""Of the board's sensors 0 and 1, 2 and 3, and so on."""
AFTER_SLEEP = {"profile": "HP-354", "duty": "RDC-5-10"}
FITTED_PPM, SCORED_PPM = (10, 30, 50, 70, 100), (20, 40, 60, 80, 90)


def settled_scans(sensor, heater):
    """ln R in ohm as (scan, step), for one period of the sensor on this heater in clean air."""
    heater = Heater.parse(heater)
    rig = Rig.parse({"sensors": [sensor.replace(heater=heater, name="S").reading_in("ohm")]})
    twin = Twin(rig, f"{1 / heater.scan_time} Hz", options=Options(noisy=False))
    twin.env.run(heater.period + 1)
    return np.log(twin.samples(rig.channels, range(1, heater.scans + 1))).T


def centred(values):
    return values - values.mean(axis=-1, keepdims=True)


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))


@pytest.fixture(scope="module")
def profile_logs(real_data):
    return [
        enose.import_files(path, label="file").dataset
        for path in sorted((real_data / "bme688-profiles").glob("*.bmerawdata"))
    ]


def halves(log):
    """The longest run's, which is all but a scan or two of the file."""
    run = log.isel(run=[int(log["samples"].argmax("run"))])
    middle = int(run["samples"].item()) // 2
    return run.isel(time=slice(middle)), run.isel(time=slice(middle, None))


def medians(half):
    """ln R in ohm as (sensor, step)."""
    return np.log(1e3 * np.nanmedian(half["signal"].values[0, :80], axis=1)).reshape(8, 10)


def test_a_profile_that_was_never_fitted(profile_logs, figure):
    """The fit starts from the kind's defaults, as the catalogue's part has seen all four profiles."""
    blank = {"kind": "cycled-mos", "heater": "HP-354", "gases": {"ethanol": {"knee": "1 ppm"}}, "baseline": "300 kohm"}
    blank |= {"is_regulated": True, "has_converter": True, "surface_temperature": "320 degC", "plate_time": "8 ms"}
    blank |= {"recovery": "1 s", "slow_recovery": "5 s", "lasting_recovery": "25 s", "highest_reading": "102.4 Mohm"}
    rig = Rig.parse({"sensors": [blank | {"name": f"S{number}", "load_resistor": "1 Mohm"} for number in range(8)]})
    errors = {profile: [] for profile in PROFILES}
    for first, second in map(halves, profile_logs):
        for place, profile in enumerate(PROFILES):
            hidden = [
                name for name in first["channel"].values if name.startswith((f"S{2 * place}_", f"S{2 * place + 1}_"))
            ]
            sensor = enose.calibrate(first.drop_sel(channel=hidden), rig=rig, since="600 s").rig.sensors[0]
            measured = medians(second)[2 * place : 2 * place + 2]
            errors[profile].append(centred(settled_scans(sensor, profile)) - centred(measured))
    for profile, own in errors.items():
        figure(f"{profile} from the other three, RMS of ln R", rms(own))
    figure("a profile never fitted, RMS of ln R", rms(list(errors.values())), "0.15")
    assert rms(list(errors.values())) < 0.38


def test_the_catalogue_part_on_the_profiles_that_it_was_fitted_to(profile_logs, figure):
    twin = np.repeat([settled_scans(load_catalog().sensor("BME688"), profile)[0] for profile in PROFILES], 2, axis=0)
    error = rms([centred(twin) - centred(medians(second)) for _, second in map(halves, profile_logs)])
    figure("the catalogue's BME688 on the logs' second halves, RMS of ln R", error)
    assert error < 0.15


def test_a_cycled_heater_in_air(real_data, figure):
    data = enose.import_files(real_data / "uci-heater-cycle").dataset
    rig = enose.calibrate(data, since="100 s", until="500 s").rig
    result = enose.compare(rig, data.sel(time=slice(880)))
    is_scored = result.measured["time"].values >= 500
    errors = [np.nanmedian(np.abs(result.residuals(error.channel)[0, is_scored])) for error in result.errors]
    figure("uci-heater-cycle, median error of ln R, mean of 14", float(np.mean(errors)), "0.05")
    assert len(errors) == 14
    assert np.mean(errors) < 0.1


def pulsed_runs(real_data, levels):
    paths = [(real_data / "pulsed-ethanol") / f"dataset{ppm}ppm_eth.csv" for ppm in levels]
    data = enose.import_files(paths, unit="V", pattern="dataset{ppm}ppm_{label}", amount="ethanol [ppm] = ppm").dataset
    late = data["signal"].sel(channel="pulse").isel(time=slice(int(data["samples"].min()) // 2, None))
    return data.isel(
        run=late.count("time").values > 1000
    )  # one file's rows that are out of order make a run of their own


def median_pulses(data):
    """(run, sensor, sample): over the second half of each run, from 10 samples before the edge to 45 after."""
    sensors, pulses = [name for name in data["channel"].values if name.startswith("sensor")], []
    for run, heater, count in zip(
        data["signal"].sel(channel=sensors).values, data["heater"].values, data["samples"].values, strict=True
    ):
        edges = np.flatnonzero((heater[1:] > 1.75) & (heater[:-1] < 1.75)) + 1
        edges = edges[(edges > count / 2) & (edges + 45 < count)]
        pulses.append(np.nanmedian(run[:, edges[:, None] + np.arange(-10, 45)], axis=1))
    return np.array(pulses)


def pulse_errors(real_data, fitted_ppm, scored_ppm):
    """In mV as (run, sensor, sample), of the twin and of a parabola in ln ppm through each sample."""
    fitted, scored = pulsed_runs(real_data, fitted_ppm), pulsed_runs(real_data, scored_ppm)
    predicted = enose.compare(enose.calibrate(fitted).rig, scored).predicted
    known, real, twin = (
        median_pulses(data.assign(heater=logged["signal"].sel(channel="pulse", drop=True)))
        for data, logged in ((fitted, fitted), (scored, scored), (predicted, scored))
    )
    design, wanted = (np.vander(np.log(data["amount"].values[:, 0]), 3) for data in (fitted, scored))
    parabola = np.tensordot(wanted @ np.linalg.pinv(design), known, 1)
    return (1e3 * (guess - real) for guess in (twin, parabola))


def test_pulses_at_unseen_concentrations(real_data, figure):
    twin, parabola = pulse_errors(real_data, FITTED_PPM, SCORED_PPM)
    edges = [10, 11, 40, 41]
    for name, errors in (("the twin", twin), ("a parabola through each sample", parabola)):
        for part, values in (("", errors), (" but the edges", np.delete(errors, edges, axis=2))):
            mean = float(np.sqrt((values**2).mean(axis=(0, 2))).mean())
            figure(f"pulsed-ethanol, {name}, RMS in mV of all samples{part}", mean, "" if part else "70")
    assert rms(twin) < 1.2 * rms(parabola)


@pytest.fixture(scope="module")
def scents(real_data):
    """By class, the two halves of its rows as ln R in ohm, each (row, scan, step)."""
    tables = {
        path.stem: pd.read_csv(path, header=None).values for path in sorted(real_data.glob("bme688-scents/*.csv"))
    }
    scans = {name: np.log(np.where(table > 0, table, np.nan)).reshape(-1, 5, 10) for name, table in tables.items()}
    return {name: np.array_split(rows, 2) for name, rows in scans.items()}


def climb(scans):
    """Each of the first four scans after waking, less the fifth."""
    return scans[..., :-1, :] - scans[..., -1:, :]


def as_recording(scans_by_label):
    """One run for each label, laid out as the Bosch importer would: five scans, then ten samples asleep."""
    sensor = load_catalog().sensor({"part": "BME688", "name": "S0", "heater": AFTER_SLEEP})
    runs = [
        Run(np.pad(np.exp(rows), ((0, 0), (0, 10), (0, 0)), constant_values=np.nan).reshape(-1, 10).T, label)
        for label, rows in scans_by_label.items()
    ]
    channels, attrs = [Channel(name, "ohm") for name in sensor.channels], {HEATERS: json.dumps({"S0": AFTER_SLEEP})}
    return from_runs(Layout(channels, 1 / sensor.heater.scan_time, "measured", attrs=attrs), runs)


def test_the_climb_after_sleep(scents, figure):
    first = as_recording({name: rows for name, (rows, _) in scents.items()})
    predicted = enose.compare(enose.calibrate(first).rig, first).predicted["signal"].values
    climbs = np.array([climb(rows) for _, rows in scents.values()])
    usual, scatter = np.nanmedian(climbs, axis=1), np.nanstd(climbs, axis=1)
    twins = {
        "calibrated": climb(np.log(predicted[:, :, :5]).swapaxes(1, 2)),
        "the catalogue's part in clean air": climb(settled_scans(load_catalog().sensor("BME688"), AFTER_SLEEP)),
    }
    figure("the climb after sleep, its size", rms(usual))
    figure("the climb after sleep, its scatter between rows", rms(scatter))
    for name, twin in twins.items():
        figure(f"the climb after sleep, RMS error, {name}", rms(twin - usual), "the scatter")
        figure(
            f"the climb after sleep, share within one deviation, {name}", float(np.mean(abs(twin - usual) < scatter))
        )
    assert rms(twins["calibrated"] - usual) < rms(usual) / 3


def test_an_hour_of_a_board(best_time, figure):
    rig = Rig.parse({"sensors": [{"part": "BME688", "name": f"S{number}"} for number in range(8)]})
    gases = {"ethanol": 2e-6, "acetone": 1e-6, "acetaldehyde": 1e-6, "acetic acid": 5e-7}

    def simulate():
        twin = Twin(rig, f"{1 / 10.78} Hz", options=Options(compounds=list(gases)))
        twin.write("pump", 1)
        for cycle in range(12):
            twin.present(Sample("", gas=gases))
            twin.write("valve", 1 - cycle % 2)
            twin.env.run(300 * (cycle + 1))
        return twin.samples(rig.channels, range(333))

    assert np.isfinite(simulate()).all()
    figure("an hour of eight BME688s with four gases, s", best_time(simulate), "1")
