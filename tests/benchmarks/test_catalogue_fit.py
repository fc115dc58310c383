"""How the catalogue's fitted values follow from the public recordings."""

from operator import attrgetter

import numpy as np
import pytest

from enose.physics.catalog import load_catalog
from enose.physics.kinetics import TWO_POOL_TIMES as KINETICS
from enose.physics.mos import Mos
from enose.physics.unknowns import Unknown
from enose.twin.calibration import calibrate, calibrating

TYPICAL = (*KINETICS, "slow_share", "white_noise", "flicker_noise")
UNUSABLE = ("TGS2602_2", "TGS2602_3", "TGS2602_4")  # faulty, wandering, and still settling after hours


def fitted_parts(dynamic, ethanol, breath):
    """By part: medians over its units, and their scatter where there are several."""
    figaro = calibrate(dynamic, until="11000 s").rig.sensors
    hanwei, breathed = calibrate(ethanol).rig.sensors, calibrate(breath).rig.sensors
    units = {}
    for sensor in [*figaro, *hanwei, *breathed]:
        if sensor.part:  # the faulty channel passes through zero, so it is fitted as no part
            units.setdefault(sensor.part, []).append(sensor)
    parts = {part: medians([s for s in sensors if s.name not in UNUSABLE]) for part, sensors in units.items()}
    for part in ("TGS2600", "TGS2610", "TGS2620"):
        parts[part] |= spread([units[part]], {"CO": 3e-4, "ethylene": 1e-5})
    # One sound TGS2602 and one TGS822 show no scatter, so they take that of the other Figaro parts.
    pooled = spread([units[part] for part in ("TGS2600", "TGS2610", "TGS2620")], {"CO": 3e-4, "ethylene": 1e-5})
    for part in ("TGS813", "TGS822"):
        parts[part] |= pooled
    parts["TGS2602"]["spread.kinetics"] = pooled["spread.kinetics"]  # the five boards give the rest of its spread
    pairs = spread([units[part] for part in ("MQ-3", "MQ-4", "MQ-6")], {"ethanol": 5e-3})
    for part in (name for name in load_catalog().parts if name.startswith("MQ-")):
        parts[part] = parts.get(part, medians(hanwei)) | pairs
    return parts


def medians(sensors):
    return {name: float(np.median([getattr(sensor, name) for sensor in sensors])) for name in TYPICAL}


def spread(parts, levels):
    def traits(sensors):
        knees = []
        for gas, level in levels.items():  # the knee that gives each unit's response with the part's exponent
            curves = [sensor.gases[gas] for sensor in sensors]
            exponent = np.median([curve.exponent for curve in curves])
            knees.append([np.log(np.expm1(c.exponent / exponent * np.log1p(level / c.knee))) for c in curves])
        found = {
            "baseline": np.log([sensor.baseline for sensor in sensors]),
            "sensitivity": np.mean(knees, axis=0),
            "kinetics": np.log([[getattr(sensor, name) for name in KINETICS] for sensor in sensors]).mean(axis=1),
        }
        return found | ({"selectivity": np.subtract(*knees) / np.sqrt(2)} if len(knees) == 2 else {})

    found = [traits(sensors) for sensors in parts]
    return {f"spread.{name}": float(np.sqrt(np.mean([x[name].var(ddof=1) for x in found]))) for name in found[0]}


@pytest.fixture
def earlier_model(monkeypatch):
    """The catalogue's values were fitted with no drift, lasting memory or scatter, and with a firmer prior.

    Only a lone run had a memory. In a campaign it trades against the slow pool, and scatter against the flicker.
    """
    unknowns, no_effect = Mos.unknowns, Unknown(0.0, 1.0, is_free=False)

    def earlier(clues):
        humidity = Unknown(clues.known.humidity_coefficient, 0.3, clues.humidity_varies)
        in_a_campaign = {} if clues.is_one_run else {"memory": no_effect, "memory_time": no_effect}
        return unknowns(clues) | {
            **in_a_campaign,
            "settling": no_effect,
            "memory_persistence": no_effect,
            "humidity_coefficient": humidity,
        }

    monkeypatch.setattr(Mos, "unknowns", earlier)
    monkeypatch.setattr(calibrating, "FEWEST_RUNS", np.inf)


def factors(dynamic, ethanol, breath):
    """By which each value of the catalogue differs from a new fit."""
    found = {}
    for part, values in fitted_parts(dynamic, ethanol, breath).items():
        sensor = load_catalog().sensor(part)
        for name, value in values.items():
            assert sensor.origin_of(name)[0] == "fitted", (part, name)
            held = attrgetter(name)(sensor)
            found[part, name] = max(held / value, value / held)
    return found


def allowed(part, name):
    """The solver has changed too. That moves what trades against the other pool, or against the gas path's lag."""
    is_mq = part.startswith("MQ-")
    if name == "spread.kinetics":
        return 1.5 if is_mq else 1.3
    if part == "MQ-6" and name in ("slow_rise", "slow_recovery"):  # they outlast the exposure, so little holds them
        return 1.7
    if is_mq and name in (*KINETICS, "slow_share"):
        return 1.3
    return 1.25 if part == "TGS2602" and name.startswith("slow") else 1.18


def test_the_catalogue_holds_what_the_recordings_give(public_set, earlier_model, figure):
    dynamic, ethanol, breath = map(public_set, ("dynamic", "ethanol", "breath"))
    without_climate = ethanol.drop_sel(channel=["humidity", "temperature"])
    each_from_rest = breath.assign(start=breath["start"] * np.nan)
    found = factors(dynamic, without_climate, each_from_rest)
    figure("catalogue against its own model: median and largest factor", summary(found))
    assert {key: factor for key, factor in found.items() if factor > allowed(*key)} == {}


def test_the_catalogue_is_near_a_fit_of_the_whole_model(public_set, figure):
    found = factors(*map(public_set, ("dynamic", "ethanol", "breath")))
    figure("catalogue against the whole model: median and largest factor", summary(found))
    # The whole model takes a run's slow wandering for its scatter, and finds that much less flicker.
    assert {key: x for key, x in found.items() if x > (2.6 if key[1] == "flicker_noise" else 2)} == {}


def summary(found):
    return np.quantile(list(found.values()), [0.5, 1]).round(2).tolist()
