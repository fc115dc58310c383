"""How the catalogue's scatter follows from the public recordings, and what simulated rigs then show."""

import numpy as np
import pandas as pd
import pytest

from enose.physics.catalog import load_catalog
from enose.scenarios import simulate

from .variance_components import CAUSES, Campaign, exposed_scatter, scatter_of

EXPONENT = 0.5
"""Assumed for every sensor and gas, to turn a change of ln R into one of the concentration that it seems to see."""
COLUMNS = [f"R{number}" for number in range(1, 9)]
ON_BOARDS = ["TGS2611", "TGS2612", "TGS2610", "TGS2602"] * 2
AT_HOME = ["TGS2611", "TGS2612", "TGS2610", "TGS2600", "TGS2602", "TGS2602", "TGS2620", "TGS2620"]
GASES = ("methane", "ethylene", "ethanol")
SMALLEST_RESPONSE = 0.3
"""In ln R. A smaller one is lost in the baseline's own course."""
SMALLEST_SHIFT = 10
"""In Hz. A smaller response is lost in the counter's rounding."""


def sensitivity(response):
    """The inverse of ln(R0 / R) = exponent ln(1 + c / knee), as ln(c / knee)."""
    return np.log(np.expm1(response / EXPONENT))


def named(parts):
    return [f"{part}_{place}" for place, part in enumerate(parts)]


def board_runs(folder, gas):
    """The runs at the eight highest of ten levels, and their ln R as (run, point, sensor)."""
    table = pd.read_csv(folder / "uci-five-boards" / "curves.csv")
    table = table[(table["gas"] == gas) & (table["level_by_rank"] >= 3)]
    runs = table[table["point"] == 0].astype(str)
    return runs, np.log(table[COLUMNS].to_numpy()).reshape(len(runs), 10, len(COLUMNS))


def five_boards(folder, gas):
    """Each repeat of one gas on one board is taken to be a day.

    Its baselines lie within about 1 %, and jump by 5 % to those of the next gas, so each is a sitting of its own.
    """
    runs, levels = board_runs(folder, gas)
    air, exposed, recovering = levels[:, 1], levels[:, 5], levels[:, 7]
    response = (air - exposed).clip(0.01)
    left = np.expm1(air - recovering) / np.expm1(response)
    decay_time = -1 / np.log(left.clip(0.01, 0.9))
    traits = {"baseline": air, "sensitivity": sensitivity(response), "kinetics": np.log(decay_time)}
    board = runs["board_inferred"]
    kept = np.median(response, axis=0) >= SMALLEST_RESPONSE
    sensors, traits = list(np.array(named(ON_BOARDS))[kept]), {name: x[:, kept] for name, x in traits.items()}
    samples, days = board + runs["level_by_rank"], board + runs["repeat_inferred"]
    return Campaign(sensors, traits, samples, days, is_metered=True, exposed=exposed[:, kept])


def home(folder):
    """The first minute of each run. Its doses are not known, so it shows only baselines."""
    runs = pd.read_csv(folder / "uci-home" / "home_1min.csv").query("minute == 0").dropna()
    runs = runs.merge(pd.read_csv(folder / "uci-home" / "HT_Sensor_metadata.dat", sep=r"\s+"), on="id")
    return Campaign(named(AT_HOME), {"baseline": np.log(runs[COLUMNS].to_numpy())}, np.zeros(len(runs)), runs["date"])


def pulses(data, days):
    """Runs in ohms with 10 s of air, 80 s of the sample and then a purge."""
    data = data.sel(channel=data["role"] == "sensor")
    levels, time = np.log(data["signal"].values), data["time"].values
    air, gas = (np.median(levels[..., (time >= start) & (time < end)], axis=-1) for start, end in ((0, 9), (85, 89)))
    left = np.expm1(air[..., None] - levels[..., time >= 90]) / np.expm1(air - gas)[..., None]
    decay_time = (left > 0.3).sum(axis=-1)
    traits = {"baseline": air, "sensitivity": sensitivity(air - gas), "kinetics": np.log(decay_time)}
    return Campaign(list(data["channel"].values), traits, data["label"].values, days, exposed=gas)


def beer(data, statistics):
    """Seven MQ sensors of unnamed parts on one day, each in the lower leg of its divider. The eighth is dead."""
    counts = data.drop_sel(channel="ch3")["signal"].values
    levels = np.log(counts / (1023 - counts))
    air, gas = np.nanmean(levels[..., data["time"] < 4], axis=-1), np.nanquantile(levels, 0.05, axis=-1)
    traits = {"baseline": air, "sensitivity": sensitivity(air - gas)}
    found = statistics(Campaign(named(["MQ"] * 7), traits, data["label"].values, np.zeros(len(air)), exposed=gas))
    return found[np.median(air - gas, axis=0) >= SMALLEST_RESPONSE]


def crystals(data, statistics):
    """The instrument notes each crystal's frequency, and then reads its shift from there."""
    names = list(data["channel"].values)
    zero = -np.stack([data[f"base_frequency_{name}"].values for name in names], axis=1)
    shift = np.nanmean(data["signal"].values[..., 30:], axis=-1)
    traits = {"zero": zero - zero.mean(axis=0), "sensitivity": np.log(shift)}
    found = statistics(Campaign(names, traits, data["label"].values, data["day"].values, exposed=np.log(shift)))
    return found[np.median(shift, axis=0) >= SMALLEST_SHIFT]


def real_scatter(folder, public_set, statistics=scatter_of):
    """By part: the median over the sensors that stand for it."""
    boards = pd.concat([statistics(five_boards(folder, gas)) for gas in GASES])
    wine = statistics(pulses(public_set("wine"), public_set("wine")["bottle"].values))  # it has no dates
    figaro = boards.median()
    hanwei = pd.concat([wine, beer(public_set("beer"), statistics)]).median()
    coated = pd.concat([crystals(public_set(name), statistics) for name in ("qcm6", "qcm-liquors")]).median()

    found = {}
    for name, entry in load_catalog().parts.items():
        if entry["kind"] not in ("mos", "digital-mos", "qcm"):
            continue
        found[name] = coated if entry["kind"] == "qcm" else hanwei if name.startswith("MQ") else figaro
    del found["uncoated"]
    found |= dict.fromkeys(["TGS2610", "TGS2611", "TGS2612"], median_of(boards, "TGS261"))
    found |= {"TGS2602": median_of(boards, "TGS2602"), "MQ-3": median_of(wine, "MQ-3")}
    return found | dict.fromkeys(["MQ-4", "MQ-6"], median_of(wine, "MQ-[46]"))


def fitted_scatter(folder, public_set):
    """Two parts that the boards lack take their baselines between days from the home.

    Its runs lie hours apart in open air, so they do not show how far a chamber's runs differ.
    """
    found, days = real_scatter(folder, public_set), scatter_of(home(folder))[["day"]]
    return found | {part: median_of(days, part).combine_first(found[part]) for part in ("TGS2600", "TGS2620")}


def median_of(table, pattern):
    return table.filter(regex=pattern, axis=0).median()


def fitted_spread(folder, part, gases, boards="12345"):
    """Over the part's two units on each board. A unit is compared with those at its own heater voltage."""

    def by_board(gas):
        runs, levels = board_runs(folder, gas)
        levels = levels[..., np.array(ON_BOARDS) == part]
        traits = levels[:, 1], sensitivity((levels[:, 1] - levels[:, 5]).clip(0.01))
        # Every day has each level once, so the boards' means are comparable.
        means = [pd.DataFrame(x, runs.index).groupby(runs["board_inferred"]).mean() for x in traits]
        return [mean.loc[list(boards)] for mean in means]

    (baseline, first), (_, second) = map(by_board, gases)
    selectivity = (first - second).var().mean() / 2
    shared = ((first + second) / 2).var().mean() - selectivity / 2
    return np.sqrt(pd.Series({"baseline": baseline.var().mean(), "sensitivity": shared, "selectivity": selectivity}))


def held_scatter(sensor):
    """A catalogue entry's scatter, in the form of a fit."""
    figures = {}
    for level, entries in sensor.scatter.between.items():
        for name, text in entries.items():
            (room, rest), (own, _) = sensor.scatter.loadings(level, name)[:, :2]
            held = {"deviation": sensor.changeable()[name].read(text)} | dict(
                zip(CAUSES, (room, rest, own), strict=True)
            )
            figures |= {(level, name, figure): value for figure, value in held.items()}
    return figures


def test_the_catalogue_holds_the_scatter_that_the_recordings_give(real_data, public_set):
    for part, fitted in fitted_scatter(real_data, public_set).items():
        sensor = load_catalog().sensor(part)
        rounded = {
            key: pytest.approx(value, rel=0.05) if key[2] == "deviation" else pytest.approx(value, abs=0.01)
            for key, value in fitted.dropna().items()
        }
        assert held_scatter(sensor) == rounded, part
        has_public_kin = part.startswith(("TGS", "MQ")) or sensor.kind == "qcm"
        assert sensor.origin_of("scatter.between.run")[0] == ("fitted" if has_public_kin else "assumed")


@pytest.mark.parametrize(
    ("part", "gases", "boards"),
    [
        ("TGS2611", ("methane", "ethylene"), "12345"),
        ("TGS2612", ("methane", "ethylene"), "12345"),
        ("TGS2602", ("ethanol", "ethylene"), "1234"),  # it hardly smells methane, and on the fifth board anything
    ],
)
def test_the_catalogue_holds_the_spread_of_the_five_boards(real_data, part, gases, boards):
    sensor = load_catalog().sensor(part)
    for name, value in fitted_spread(real_data, part, gases, boards).items():
        assert getattr(sensor.spread, name) == pytest.approx(value, rel=0.01)
        assert sensor.origin_of(f"spread.{name}")[0] == "fitted"


def simulated(parts, gas):
    """Sixty days of six synthetic runs, timed as the wines are, with an exact dose and a long purge."""
    phases = [
        {"name": "air", "duration": "10 s", "record": True, "set": {"pump": 1}},
        {"name": "sample", "duration": "80 s", "record": True, "set": {"valve": 1}},
        {"name": "purge", "duration": "90 s", "record": True, "set": {"valve": 0}},
        {"name": "rest", "duration": "1 h"},
    ]
    sample = {"gas": gas, "groups": [{"day": day, "runs": 6} for day in range(60)]}
    rig = {"sensors": parts, "gas_path": {"line_volume": "1 mL", "chamber_volume": "5 mL"}}
    entries = {"rig": rig, "samples": {"gas": sample}, "protocol": phases, "variation": {"dose": "0 %"}}
    return simulate(entries | {"repeats": 360, "rate": "10 Hz"})


def synthetic_campaign(parts, gas):
    data = simulated(parts, gas)
    if data["unit"][0] != "Hz":
        return pulses(data, data["day"].values)
    signal, time = data["signal"].values, data["time"].values
    zero = -np.median(signal[..., time < 9], axis=-1)
    shift = np.log(-np.median(signal[..., (time > 60) & (time < 89)], axis=-1) - zero)
    return Campaign(parts, {"zero": zero, "sensitivity": shift}, data["label"], data["day"], exposed=shift)


def by_part(real, synthetic, parts):
    """Both tables with a row for each part, and with the columns that the real one has."""
    real = pd.DataFrame(real).T.loc[parts].dropna(axis=1)
    return [table.groupby(level=0).mean() for table in (real, synthetic.set_axis(parts)[real.columns])]


@pytest.mark.parametrize(
    ("parts", "gas"),
    [
        (["TGS2610", "TGS2611", "TGS2612"] * 2, {"methane": "200 ppm"}),
        (["TGS2600", "TGS2602", "TGS2620", "TGS880"] * 2, {"ethanol": "50 ppm"}),
        (["MQ-3", "MQ-4", "MQ-6"] * 2, {"ethanol": "50 ppm", "methane": "1000 ppm"}),
        (["MQ-2", "MQ-5", "MQ-9"] * 2, {"propane": "200 ppm"}),
        ([f"sol-gel-{number}" for number in range(1, 8)], {"ethanol": "3000 ppm"}),
    ],
)
def test_simulated_rigs_scatter_as_the_real_ones(real_data, public_set, figure, parts, gas):
    """By the same statistics. They see a sensor's own exponent and noise, which the fit knew nothing of."""
    campaign = synthetic_campaign(parts, gas)
    found = scatter_of(campaign._replace(is_metered=True))
    real, synthetic = by_part(fitted_scatter(real_data, public_set), found, parts)
    ratios = (synthetic / real).xs("deviation", axis=1, level=2)
    assert np.abs((synthetic - real)["run"].xs("room", axis=1, level=1).to_numpy()).max() < 0.2

    found = exposed_scatter(campaign._replace(is_metered=parts[0].startswith("TGS")))
    real, synthetic = by_part(real_scatter(real_data, public_set, exposed_scatter), found, parts)
    for name, table in (("parameters", ratios), ("exposed level", synthetic / real)):
        for level in ("run", "day"):
            summary = np.quantile(table[level], [0, 0.5, 1]).round(2).tolist()
            figure(
                f"{parts[0]} and others, {name}, between {level}s: synthetic over real, least, median, most", summary
            )
    for table in (ratios, synthetic / real):
        assert np.abs(np.log(table["run"].to_numpy())).max() < np.log(1.6)
        assert abs(np.log(np.median(table["day"]))) < np.log(1.5)
