"""Habits of other people's loggers, on made-up readings."""

import numpy as np
import pytest

from enose.recordings.dataset import Channel, Layout, Run, from_runs
from enose.recordings.export import export_csv
from enose.recordings.importers import import_files
from enose.recordings.importers.headings import role_of, split_heading

ROWS = np.arange(30)
SIGNAL = np.array([1300 + ROWS**2 % 17, -50.25 + ROWS * 7 % 13])


@pytest.mark.parametrize(
    ("row", "header"),
    [
        ('{{"t": {t}, "x": {a}, "y": "{b}"}}', ""),
        ('2024-03-05 12:00:{t:04.1f},"{{""x"":{a},""y"":{b}}}"', ""),
        ("2024-03-05 12:00:{t:04.1f} x: {a} y: {b}", ""),
        (lambda i, a, b, **_: f"I ({500 * i}) nose: x={a} y={b}", ""),
        ("5.3.2024 - 9:00:{t:04.1f};{a};{b}", "#rig:2\n#header:timestamp;x;y"),
        (lambda i, a, b, **_: f"25/03/2024;18.00.{i // 2:02};{a};{b}", "Date;Time;x;y"),
        (lambda t, a, b, **_: "\n".join(f"{t + n / 1e4},{a},{b}" for n in range(4)), "time [s],x,y"),
        ("dose=5,{t},{a},{b}", "label,time,x,y"),
        (lambda t, a, b, **_: f"t: {t} x: {a} y: {b}".replace(".", ","), ""),
    ],
)
def test_stamps_and_pairs(read, log, row, header):
    data = read(log(row, header)).dataset
    assert (list(data.channel.values), data.rate) == (["x", "y"], 2)
    np.testing.assert_array_equal(data.signal, [SIGNAL])


def test_nested_json_keeps_sensors_apart(read, log):
    data = read(log('{{"t":{t},"x":{{"v":{a}}},"y":{{"v":{b}}}}}')).dataset
    np.testing.assert_array_equal(data.signal, [SIGNAL])
    data = read(log('{{"t":{t},"x":1,"gas":[{a},{b}]}}')).dataset
    assert (list(data.channel.values), data.x.item()) == (["gas_1", "gas_2"], 1)
    np.testing.assert_array_equal(data.signal, [SIGNAL])


def test_a_restarting_counter_gets_its_unit_from_the_clock(read, log):
    data = read(log(lambda i, a, **_: f"12:00:{i:02},{i % 5 * 1000},{a}", "clock,time,x")).dataset
    assert (data.sizes["run"], data.rate) == (6, 1)


def test_a_crystals_frequency_is_in_hertz(read, log):
    data = read(log("{t},500{a},{b}", "Relative_time,Frequency_0,Dissipation_0")).dataset
    assert list(data.unit.values) == ["Hz", ""]


@pytest.mark.parametrize("unit", [None, "Hz"])
@pytest.mark.parametrize(("row", "header"), [("{},{}", "Frequency,x"), ("Frequency: {}, x: {}", "")])
def test_a_crystal_that_drifts_steadily_is_no_clock(read, log, row, header, unit):
    data = read(log(lambda i, a, **_: row.format(5e6 + i / 2, a), header), rate="1 Hz", unit=unit).dataset
    np.testing.assert_array_equal(data.signal, [[5e6 + ROWS / 2, SIGNAL[0]]])
    assert data.unit.values[0] == "Hz"


def test_behaviour_tells_a_crystals_frequency_from_a_setting(read, log):
    data = read(log("{t},500{a},5000000,8000000", "time,baseline_freq,freq_b,spi_freq")).dataset
    assert (list(data.channel.values), list(data.unit.values)) == (["baseline_freq", "freq_b"], ["Hz", "Hz"])
    assert data.spi_freq.item() == 8e6


def test_hertz_overrule_no_given_unit_and_make_no_setting_a_sensor(read, log):
    data = read(log("{t},500{a},240000000", "time,Frequency,cpu_freq"), unit="count").dataset
    assert (data.channel.item(), data.unit.item()) == ("Frequency", "count")
    assert read(log("{t},500{a},240000000", "time,Frequency,cpu_freq")).dataset.channel.item() == "Frequency"


def test_a_marker_is_a_gap_but_a_shift_is_not(read, log):
    data = read(log(lambda i, a, **_: f"{-200 if i == 4 else a},{-200 * (i > 3)}", "x,y"), rate="1 Hz").dataset
    assert np.argwhere(np.isnan(data.signal.values[0])).tolist() == [[0, 4]]


def test_a_multimeters_overload_is_a_gap(read, log):
    data = read(log(lambda i, a, **_: "+9.9E+37" if i == 4 else f"{a}", "x"), rate="1 Hz").dataset
    assert np.flatnonzero(data.signal.isnull()).tolist() == [4]


def test_a_word_that_opens_every_line_of_every_file_is_no_label(read, log):
    data = read(dict.fromkeys(["rum.csv", "tea.csv"], log("start;{a};{b}")), rate="1 Hz").dataset
    assert list(data.label.values) == ["rum", "tea"]


def test_heater_steps_become_channels(read, log):
    header = "Sample, TimeStamp(ms), Temperature(deg C), Gas resistance(ohm), Gas index"
    data = read(log(lambda i, a, **_: f"{i}, {100 * i}, 2{i % 7}, {a}, {i % 3}", header)).dataset
    sensors = data.signal[0, data.role.values == "sensor"]
    assert list(sensors.channel.values) == ["step0", "step1", "step2"]
    np.testing.assert_array_equal(sensors, SIGNAL[0].reshape(-1, 3).T)


def test_a_line_for_each_sensors_curve(read):
    curves = np.arange(4 * 3 * 25).reshape(4, 3, 25) % 41
    lines = ["sensor,sample,ace_conc,gas," + ",".join(f"dR_t{n}" for n in range(25))]
    lines += [f"{s},{r},{r / 2},{'ab'[r % 2]}," + ",".join(map(str, curves[r, s])) for r, s in np.ndindex(4, 3)]
    data = read("\n".join(lines), rate="25 Hz").dataset
    np.testing.assert_array_equal(data.signal, curves)
    assert (list(data.label.values), list(data.amount.values[:, 0])) == (list("abab"), [0, 0.5, 1, 1.5])


def test_a_numbered_label_is_not_a_sensor(read, log):
    data = read(log(lambda i, t, a, **_: f"{t},{i // 15},{a}", "time,Label_Tag,x")).dataset
    assert (list(data.label.values), list(data.channel.values)) == (["0", "1"], ["x"])


@pytest.mark.parametrize("path", ["{}/L{}/log.csv", "{}.376616d4c81{}.csv.csv", "{}.s{}.csv", "{}/offline_test{}/a"])
def test_codes_in_a_path_are_not_labels(read, log, path):
    files = {path.format(label, n): log("{t},{a}", "time,x") for label in ("rum", "tea") for n in (1, 2)}
    assert list(read(files).dataset.label.values) == ["rum", "rum", "tea", "tea"]


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("B1 - TGS2600 - V", ("B1 - TGS2600", "V", "sensor")),
        ("B1 - SGP30 - ppb", ("B1 - SGP30", "ppb", "sensor")),
        ("S1_Temperature_deg_C", ("S1_Temperature", "degC", "ambient")),
        ("S1_GasIndex", ("S1_GasIndex", "", "ambient")),
        ("voc_gas_index", ("voc_gas_index", "", "sensor")),
        ("Notes", ("Notes", "", "ambient")),
        ("CO(GT)", ("CO(GT)", "", "input")),
    ],
)
def test_headings(heading, expected):
    name, unit = split_heading(heading)
    assert (name, unit, role_of(name, unit)) == expected


def test_an_export_comes_back(tmp_path):
    channels = [Channel("S0_step1_100C", "kohm"), Channel("PEG", "Hz"), Channel("CO", "ppm", "input")]
    signal = np.random.default_rng(0).normal(1e7, 1, (3, 20))
    signal[1, 5] = np.nan
    runs = [Run(signal[:, :n] + n, label) for n, label in ((20, "-20 C"), (12, "a, b"), (15, "a, b"), (20, "01"))]
    data = from_runs(Layout(channels, 18.5, "measured"), runs)
    export_csv(data, tmp_path / "runs.csv")
    back = import_files(tmp_path / "runs.csv").dataset
    for name in ("label", "channel", "unit", "role", "samples", "time"):
        assert back[name].values.tolist() == data[name].values.tolist()
    np.testing.assert_allclose(back.signal, data.signal, rtol=1e-14)


@pytest.mark.parametrize("rest", ["air", "N2"])
def test_a_run_is_named_after_its_sample_and_not_the_longer_rest(tmp_path, rest):
    labels = [label for odour in ("coffee", "tea") for label in [rest] * 5 + [odour] * 5 + [rest] * 20]
    (tmp_path / "log.csv").write_text("t [s],x,label\n" + "".join(f"{t},{t % 7},{x}\n" for t, x in enumerate(labels)))
    assert import_files(tmp_path / "log.csv", split_every="30 s").dataset["label"].values.tolist() == ["coffee", "tea"]


def test_climate_modules_and_known_amounts_are_not_gas_sensors():
    roles = [role_of(*split_heading(heading)) for heading in ("DHT_H", "dht22 T", "ethanol [%]", "MQ3 [%]")]
    assert roles == ["ambient", "ambient", "input", "sensor"]


def test_it_says_that_the_exposure_ignores_the_logs_clock(tmp_path):
    (tmp_path / "log.csv").write_text("t [s],x\n" + "".join(f"{t},{t % 7}\n" for t in range(25, 100)))
    assert "35 to 55 s by its clock" in " ".join(import_files(tmp_path / "log.csv", exposure=("10 s", "30 s")).notes)
