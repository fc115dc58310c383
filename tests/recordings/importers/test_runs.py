import numpy as np
import pandas as pd
import pytest

from enose.physics.errors import InputError
from enose.recordings import load
from enose.recordings.importers import delimited, import_files, paths, readers, table


@pytest.fixture
def run(log):
    return log("{t},{a},{b}", "time,A,B")


@pytest.mark.parametrize(
    ("names", "labels", "groups"),
    [
        (["tea/1.csv", "tea/2.csv", "wine/1.csv"], ["tea", "tea", "wine"], ""),
        (["CO2.csv", "CO_1.csv", "coffee2.csv", "tea (2).csv"], ["CO2", "CO", "coffee", "tea"], ""),
        (["07_gin.csv", "dose_0.5.csv"], ["gin", "dose_0.5"], ""),
        (["day1/tea_r1.csv", "day2/Tea_r1.csv"], ["tea", "tea"], "folder"),
        ([f"{name}_R{n}.csv" for name in ("x/B1", "x/B2", "y/B1") for n in (1, 2)], [*"xxxxyy"], "series"),
    ],
)
def test_labels_and_groups_without_options(read, run, names, labels, groups):
    data = read(dict.fromkeys(names, run)).dataset
    assert (list(data.label.values), data.groups) == (labels, groups)
    assert data.start.isnull().all()


def test_dates_in_names_give_the_run_order(read, run):
    data = read({"ale_2019-06-03_14-05-00.csv": run, "pils_2019-06-03_14-00-00.csv": run}).dataset
    assert (list(data.label.values), list(data.start.values)) == (["ale", "pils"], [300, 0])


def test_pattern_groups_amounts_and_exposure(read, run):
    files = dict.fromkeys(["u1/gin_2p5_B1.csv", "u2/rum_40_B2.csv"], run)
    rules = ["ethanol [%] = abv", "sugar [g/L] = gin: 0, rum: 7.5"]
    options = {"pattern": "u{unit}/{label}_{abv}_{bottle}", "amount": rules, "exposure": ("1 s", "0.1 min")}
    data = read(files, **options).dataset
    assert (data.groups, list(data.unit_id.values)) == ("unit_id,bottle", [1, 2])
    assert (data.amount.values.tolist(), list(data.amount_unit.values)) == ([[2.5, 0], [40, 7.5]], ["%", "g/L"])
    assert (data.exposure_start[0], data.exposure_end[0]) == (1, 6)


def test_what_is_not_data_is_skipped_with_its_reason(read, run):
    imported = read({"a.csv": run, "empty.csv": "", "README.txt": run, "photo.jpg": b"\xff", "._a.csv": b"\0"})
    assert imported.dataset.sizes["run"] == 1
    assert sorted(imported.skipped.values()) == ["it is empty", "its name marks it as notes", "not a data format"]


def test_channels_are_matched_by_name_and_unit(read, log):
    files = {"1.csv": log("{t},{a},{b}", "time,A [kohm],B"), "2.csv": log("{t},{b},{a}000", "time,b,a [ohm]")}
    signal = read(files).dataset.signal.values
    np.testing.assert_allclose(signal[1], signal[0])


def test_different_arrays_are_joined_or_picked(read, log, run):
    files = {"1.csv": log("{t},{a}", "time,C"), "2.csv": run, "3.csv": run}
    data = read(files).dataset
    assert list(data["array"].values) == [2, 1, 1]
    assert data.signal.isnull().all("time").values.tolist() == [[0, 1, 1], [1, 0, 0], [1, 0, 0]]
    assert read(files, array=1).dataset.signal.shape == (2, 2, 30)


@pytest.mark.parametrize(
    ("options", "starts", "lengths"),
    [
        ({}, [0, 20], [20, 25]),
        ({"split_every": "10 s", "split_gap": "3 s"}, [0, 10, 20, 35], [10] * 4),
        ({"split_every": "10 s", "split_offset": "2 s"}, [2, 12, 22], [10, 10, 8]),
        ({"split_on": "valve=1", "split_offset": "-1 s", "split_every": "4 s"}, [4, 14, 24, 39], [4] * 4),
    ],
)
def test_cutting_a_log(read, log, options, starts, lengths):
    def row(i, **_):
        time = i + 5 * (i >= 30)
        return f"{time},{time}.5,{int(i % 10 >= 5)},{'air' if i < 20 else 'wine'}"

    data = read(log(row, "time,A,valve,label", 40), **options).dataset
    assert (list(data.start.values), list(data.samples.values)) == (starts, lengths)
    assert list(data.signal.values[:, 0, 0] - 0.5) == starts
    assert data.label.values[[0, -1]].tolist() == ["air", "wine"]


def test_restarts_and_phases(read, log):
    text = log(lambda i, a, **_: f"{i % 15},{a},{('baseline', 'Exposure', 'purge')[i % 15 // 5]}", "time,A,phase")
    data = read(text).dataset
    assert data.phase_start.values.tolist() == [[0, 5, 10]] * 2
    assert (data.exposure_start[1], data.exposure_end[1]) == (5, 10)
    assert list(data.start.values) == [0, 15]


def test_counts_become_the_resistance_that_gave_them(read):
    resistance = np.array([2.0, 10, 50, 300])
    text = "A,B,RH\n" + "".join(f"{1023 * 10 / (10 + r)},{1023 * 47 / (47 + r)},40\n" for r in resistance) + "0,0,40"
    data = read(text, rate="1 Hz", load=["10 kohm", "B=47000 ohm"], full_scale=1023).dataset
    np.testing.assert_allclose(data.signal[0], [[*resistance, np.nan]] * 2 + [[40] * 5])
    assert list(data.unit.values) == ["kohm", "kohm", ""]
    with pytest.raises(InputError, match="above `full_scale`"):
        read(text, rate="1 Hz", load="10 kohm", full_scale=255)


def test_flags_name_the_faulty_channels_only(read):
    time = np.arange(400)
    clean = 500 + 600 * np.exp(-(((time - 200) / 60) ** 2)) + np.random.default_rng(0).normal(0, 1, 400)
    channels = {
        "clean": clean,
        "coarse": np.round(clean / 40),
        "MQ7": np.full(400, 7),
        "rail": np.minimum(clean.round(), 1023),
        "cut": np.minimum(clean, 900.5),
        "spike": np.where(time == 40, 900, clean),
    }
    rows = [",".join(map(str, row)) for row in [channels, *zip(*channels.values(), strict=True)]]
    flags = {flag.channel: flag.problem for flag in read("\n".join(rows), rate="1 Hz").flags}
    assert flags == {"MQ7": "dead", "rail": "clipped", "cut": "clipped", "spike": "glitching"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rate": "10"}, "needs a unit"),
        ({"rate": "0 Hz"}, "above zero"),
        ({"rte": "1 Hz"}, "did you mean rate"),
        ({"load": "10 kohm"}, "`full_scale`"),
        ({"exposure": ("9 s", "1 s")}, "later end"),
        ({"exposure": ("99 s", "100 s")}, "after every run"),
        ({"inputs": "C"}, "unknown column 'C'"),
        ({"skip": "C"}, "unknown column 'C'"),
        ({"columns": "x,y"}, "2 names for 3 columns"),
        ({"pattern": "{label}_{n}"}, "does not fit"),
        ({"group": "bottle"}, "`group`"),
        ({"amount": "ethanol [%] = lag: 1"}, "did you mean log"),
        ({"split_every": "1 h"}, "no whole run"),
        ({"encoding": "hex"}, "`encoding`"),
    ],
)
def test_bad_options(read, run, options, cause):
    with pytest.raises(InputError, match=cause):
        read(run, **options)


@pytest.mark.parametrize(
    ("module", "limit"),
    [(readers, "MAX_BYTES"), (table, "MAX_VALUES"), (paths, "MAX_FILES"), (delimited, "MAX_COLUMNS")],
)
def test_limits(read, run, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(InputError, match="limit"):
        read({"1.csv": run, "2.csv": run})


def test_the_command_writes_what_it_reports(enose, write, log):
    folder = write(log("{t},{a},7,=1+<b>", "time,A,B,label"))
    result = enose("import", folder / "*.csv", "-o", "runs.nc", "--exposure", "1 s", "5 s", "--unit", "V")
    assert result.status == 0
    assert "B: dead" in result.out
    with load("runs.nc") as data:
        assert data.identical(import_files(folder, exposure=("1 s", "5 s"), unit="V").dataset)
    assert enose("import", folder, "--json").json["labels"] == {"=1+<b>": 1}


def test_a_failed_import_harms_no_file(enose, write, run, tmp_path):
    source = write(run) / "log.csv"
    (tmp_path / "runs.nc").write_text("old")
    assert enose("import", source, "-o", "runs.nc", "--time", "clock").status == 2
    assert enose("import", source.parent, "-o", source).status == 2
    assert ((tmp_path / "runs.nc").read_text(), source.read_text()) == ("old", run)


def test_the_commands_of_plx_daq_are_no_labels(read, log):
    text = log("DATA,{t},{a}", "CLEARDATA\nLABEL,time,x")
    assert list(read({"rum_1.txt": text, "tea_1.txt": text}).dataset.label.values) == ["rum", "tea"]


@pytest.mark.parametrize(
    ("sheets", "labels"), [(["tea 1", "tea 2", "rum 1"], ["tea", "tea", "rum"]), (["Dose 1", "Dose 2"],) * 2]
)
def test_sheets_lose_their_repeat_numbers(tmp_path, sheets, labels):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        for sheet in sheets:
            pd.DataFrame({"time": range(6), "x": [3, 9, 4, 8, 5, 7]}).to_excel(book, sheet_name=sheet, index=False)
    assert list(import_files(tmp_path / "a.xlsx").dataset.label.values) == labels


def test_a_pattern_reads_an_unknown_extension(write, log):
    folder = write(dict.fromkeys(["rum.nos", "tea.nos"], log("{t},{a}", "time,x")))
    with pytest.raises(InputError, match=r"FOLDER/\*\.nos"):
        import_files(folder)
    assert list(import_files(folder / "*.nos").dataset.label.values) == ["rum", "tea"]
