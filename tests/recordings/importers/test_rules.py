"""The importer's rules, on made-up logs whose columns have names that it does not know."""

import numpy as np
import pytest

from enose.physics.errors import InputError
from enose.recordings.importers import body, readers

ROWS = np.arange(30)
SIGNAL = np.array([1300 + ROWS**2 % 17, -50.25 + ROWS * 7 % 13])


def sensors(data):
    return list(data.channel.values[data.role.values == "sensor"])


def test_a_column_constant_in_every_run_is_a_property_and_an_empty_one_is_nothing(read, log):
    imported = read(log(lambda i, a, b, **_: f"{i % 10},{a},{b},{(7, 3.5, 12)[i // 10]},", "time,x,y,flasche,leer"))
    assert (list(imported.dataset.channel.values), list(imported.dataset.flasche.values)) == (["x", "y"], [7, 3.5, 12])
    assert list(imported.dataset.start.values) == [0, 10, 20]
    assert imported.summary()["columns"].keys() == {"time", "x", "y", "flasche", "leer"}


def test_decimal_labels_are_not_taken_for_a_sensor(read):
    rows = [f"{i},{300 + i**2 % 17},{('1.1', '1.10', '1.2')[i // 50]}" for i in range(150)]
    text = "\n".join(["time,x,odor", *rows])
    with pytest.raises(InputError, match="odor may be the label or a sensor"):
        read(text)
    assert list(read(text, label="odor").dataset.label.values) == ["1.1", "1.10", "1.2"]
    assert sensors(read(text, sensors=["x", "odor"]).dataset) == ["x", "odor"]
    assert read(text, label="file").dataset.sizes["run"] == 1


def test_an_ending_is_a_unit_only_in_the_units_own_letter_case(read, log):
    data = read(log(lambda t, a, b, **_: f"{t},{a},{b}", "time,CO_A4_nA,ion_Na")).dataset
    assert dict(zip(data.channel.values, data.unit.values, strict=True)) == {"CO_A4": "nA", "ion_Na": ""}


def test_columns_that_only_rise_are_clocks_or_counters(read, log):
    data = read(log(lambda i, t, a, b: f"{t},{a},{b},{900 + 501 * i},{i}", "czas,x,y,takt,paket")).dataset
    assert (sensors(data), data.rate) == (["x", "y"], 2)


def test_columns_that_restate_the_label_or_number_subjects_are_no_features(read, log):
    def row(i, a, b, **_):
        return f"{i * 7 % 10},{a},{b},{a * b},{i % 2 * 2.5},{'ab'[i % 2]}"

    data = read(log(row, "pasien,x,y,z,kode,label")).dataset
    assert (sensors(data), data.pasien.values[1], data.kode.values[1]) == (["x", "y", "z"], 7, 2.5)
    assert list(data.start.values) == list(range(30))


def test_a_column_that_cycles_beside_a_sensor_is_its_heater_step(read, log):
    def row(i, a, **_):
        return f"{i},{a * 10 ** ((i + 1) % 3)},{(i + 1) % 3},{a * 10 ** ((i + 2) % 3)},{(i + 2) % 3}"

    data = read(log(row, "time,x,j,y,k")).dataset
    assert sensors(data) == [f"{name}_step{step}" for name in "xy" for step in range(3)]
    np.testing.assert_array_equal(data.signal[0, 1], 10 * SIGNAL[0, 0::3])
    np.testing.assert_array_equal(data.signal[0, 3], SIGNAL[0, 1::3])


@pytest.mark.parametrize(
    ("usual", "rare", "header"),
    [
        ("x:{a},y:{b}", "x:{a},y:{b},CO2:{i}", ""),
        ("{a},{b}", "{a},{b},{i}", "x,y,CO2"),
        ("{a},{b}", "CO2: {i}\n{a},{b}", "x,y"),
    ],
)
def test_a_rare_reading_is_kept(read, log, usual, rare, header):
    text = log(lambda **row: (usual if row["i"] % 30 != 7 else rare).format(**row), header, 120)
    imported = read(text, rate="1 Hz")
    assert imported.dataset.signal[0].sel(channel="CO2").dropna("time").values.tolist() == [7, 37, 67, 97]
    assert imported.lines.total() == text.count("\n")


@pytest.mark.parametrize(
    ("row", "header", "cause"),
    [
        ("{t},{a}\n{t}1,{a}\n# read {a} {a} {a} {a} {a} {a} {b}", "time,x", "unexplained"),
        ("{t},{a},at {a} or {b}", "time,x,y", "numbers within text"),
        ('{i},"{i}1,502,703"', "time,x", "commas"),
        ("1,{i},2,{a}", "x,y", "2 names but rows have 4"),
        ("{a},{a},{b}", "2600,2602,822", "`header"),
        (lambda i, a, b, **_: f"{a},{b}" + f",{a}" * (i % 6 == 1), "", "`columns`"),
    ],
)
def test_a_file_that_is_only_partly_explained_is_refused(read, log, row, header, cause):
    with pytest.raises(InputError, match=cause):
        read(log(row, header), rate="2 Hz")


def test_the_rate_never_decides_the_unit_of_time(read, log):
    text = log(lambda i, **_: f"{i / 50},{i % 100}.5", "time,x", 500)
    assert read(text, rate="1 Hz").dataset.signal.values[0, 0].tolist() == [0.5, 50.5] * 5


def test_a_wall_clock_places_a_counter_that_restarts(read, log):
    def row(i, a, **_):
        return f"2024-03-{14 + i // 15 * 2} 09:00:{i % 15 // 2:02},{7000 + i % 15 * 500},{a}"

    data = read(log(row, "when,Timestamp_ms,x")).dataset
    assert (list(data.start.values), data.rate, list(data.samples.values)) == ([0, 172800], 2, [15, 15])


def test_an_epoch_in_a_file_name_gives_the_run_order(read, log):
    data = read(
        {f"{name}.csv": log("{t},{a}", "time,x") for name in ("air.1700000600000", "tea.1700000000000")}
    ).dataset
    assert (list(data.label.values), list(data.start.values)) == (["air", "tea"], [600, 0])


def test_labels_stay_as_typed(read, log):
    labels = ["1.1", "1.10", "010", "10", "2024-01-02", "blank", "10 ppm", "None", "NaN", "1e3"]
    data = read(log(lambda i, a, **_: f"{i},{a},{labels[i // 3]}", "time,x,label")).dataset
    assert list(data.label.values) == labels


@pytest.mark.parametrize(
    ("row", "header"),
    [
        (lambda i, a, b, **_: f"{i};{a};{i};{b}", "Channel A QCM Time [sec];x;Channel B QCM Time [sec];y"),
        ("{i}000,{i}.0,{a},{b}", "timestamp_ms,timestamp_s,x,y"),
        ("Thu Mar 14 09:00:{i:02} 2024,{a},{b}", "when,x,y"),
        ("202403140900{i:02},{a},{b}", "when,x,y"),
        (lambda i, a, b, **_: f"{90045 + i + 40 * (i > 14)},{a},{b}", "time,x,y"),
        ("b'{i},{a},{b}\\r\\n'", "time,x,y"),
        ("09:00:{i:02} x {a} y {b}", ""),
        ("<{i},{a},{b}>", "time,x,y"),
        ("2024-03-14 09:00:{i:02}\nx: {a}\ny: {b}", ""),
        ("2024-03-14 09:00:{i:02},250 - INFO - {a},{b}", "2024-03-14 08:59:59,100 - INFO - x,y"),
        ("ADC: {i},{a},{b}", "kind,time,x,y"),
        ('"{i}" {i} {a} {b} "tea"', '"time" "x" "y" "label"'),
        ("09.00.{i:02};25/03/2024;{a};{b}", "Time;Date;x;y"),
        (lambda i, a, b, **_: f"{'59' if i < 15 else '00'}:{(45 + i) % 60:02}.0,{a},{b}", "time,x,y"),
        (lambda i, a, b, **_: f"{'12:59' if i < 15 else '01:00'}:{(45 + i) % 60:02},{a},{b}", "time,x,y"),
        ("09:00:{i:02} x {a}\n09:00:{i:02} y {b}", ""),
        ('09:00:{i:02},"{{""x"":{a},""y"":{b}}}"', "when,data"),
        ("\x1b[0;36m[09:00:{i:02}][D][sensor:094]: 'x': Sending state {a} V with 1 decimals of accuracy\x1b[0m\n"
         "[09:00:{i:02}][D][dht:048]: Got it\n[09:00:{i:02}][D][sensor:094]: 'y' >> {b} V", ""),
        ("{i},{a},{b}", "Sensors,x [S1],y [S2]\nBase,9991000,9985000\n\ntime,dF,dF"),
    ],
)  # fmt: skip
def test_other_clocks_and_layouts(read, log, row, header):
    data = read(log(row, header)).dataset
    assert (sensors(data), data.rate) == (["x", "y"], 1)
    np.testing.assert_array_equal(data.signal, [SIGNAL])


def test_a_stray_decimal_point_is_read_like_its_neighbours(read, log):
    text = log(lambda i, **_: f"{i};1,2{i:02}5;9{i:02},5", "time;x;y").replace("1,2205;920,5", "1.242;1.020")
    assert read(text).dataset.signal.values[0, :, 20].tolist() == [1.242, 1020]


def test_only_a_lasting_step_in_frequency_is_flagged(read, log):
    def row(i, **_):
        return f"{i},{9e6 - 3 * i - 2e6 * (i > 19)},{9e6 - 900 * (1 - 0.5 ** max(i - 9, 0)):.1f}"

    flags = read(log(row, "time,hop [Hz],quick [Hz]")).flags
    assert [flag.channel for flag in flags if flag.problem == "stepping"] == ["hop"]


def test_a_log_read_in_blocks_and_narrowed_gives_the_same_runs(read, log, monkeypatch):
    text = log(lambda i, t, a, b: f"{t},{a},{b}" + ",tea" * (i != 333) + "\nHeating" * (i == 99), "time,x,y,label", 600)
    whole = read(text).dataset
    monkeypatch.setattr(readers, "BLOCK_CHARACTERS", 900)
    monkeypatch.setattr(body, "LARGE_BYTES", 900)
    in_blocks = read(text).dataset
    assert in_blocks.equals(whole)
    assert (in_blocks.signal.dtype, whole.signal.dtype) == (np.float32, np.float64)


def test_running_out_of_memory_is_a_refusal(read, log, monkeypatch):
    monkeypatch.setattr(body, "_extended", lambda *_: np.empty(2**50))
    with pytest.raises(InputError, match="not enough memory"):
        read(log("{t},{a}", "time,x"))


@pytest.mark.parametrize("name", ["heater", "grzalka"])
def test_a_heater_step_may_be_given_by_its_temperature(read, log, name):
    data = read(log(lambda i, a, **_: f"{i},{200 + i % 3 * 100},{a * 10 ** (i % 3)}", f"time,{name},x")).dataset
    assert sensors(data) == ["step200", "step300", "step400"]
    np.testing.assert_array_equal(data.signal[0, 1], 10 * SIGNAL[0, 1::3])


def test_settings_are_no_sensors_but_a_quiet_reading_is(read, log):
    def row(i, a, **_):
        return f"{i},{a},{512 + i // 5 % 2},{(200, 300)[i // 5 % 2]},{10 + i // 10 * 15},{int(i < 9)},{int(i > 20)}"

    assert sensors(read(log(row, "time,x,quiet,grzalka,kadar,on,off")).dataset) == ["x", "quiet"]


def test_many_columns_that_restate_the_label_are_no_features(read, log):
    def row(i, a, **_):
        return f"{a},{int(i % 3 == 0)},{int(i % 3 == 1)},{int(i % 3 == 2)},{'abc'[i % 3]}"

    assert sensors(read(log(row, "x,is_a,is_b,is_c,label")).dataset) == ["x"]


def test_a_class_code_may_open_a_row_of_features(read, log):
    data = read(log(lambda i, a, b, **_: f"{1 + i * i % 7 % 3},{a},{b}", "kelas,x,y"), features=1).dataset
    assert (sensors(data), list(data.label.values[:4])) == (["x", "y"], ["1", "2", "2", "3"])


@pytest.mark.parametrize("text", [lambda i: ("ON", "OFF")[i // 5 % 2], lambda i: "odd" if i == 7 else "good"])
def test_a_switch_or_one_odd_cell_is_no_label(read, log, text):
    data = read(log(lambda i, a, **_: f"{i},{a},{text(i)}", "time,x,kipas")).dataset
    assert list(data.label.values) == ["log"]


def test_numbered_text_cuts_runs(read, log):
    data = read(log(lambda i, a, **_: f"{i},{a},rec{i // 10},tea", "time,x,opname,label")).dataset
    assert list(data.opname.values) == ["rec0", "rec1", "rec2"]


def test_headings_that_change_are_refused_and_titles_above_them_start_runs(read, log):
    with pytest.raises(InputError, match="headings change to 'y,x' at data row 31"):
        read(log("{a},{b}", "x,y") + log("{b},{a}", "y,x"), rate="1 Hz")
    text = "".join(log("{a},{b}", f"{title}\nx,y") for title in ("tea", "rum"))
    data = read(text, rate="1 Hz", label="measurement").dataset
    assert list(data.label.values) == ["tea", "rum"]
    np.testing.assert_array_equal(data.signal, [SIGNAL, SIGNAL])


@pytest.mark.parametrize(
    ("row", "header"),
    [
        ("A1: raw={a}\nB1: raw={b}", ""),
        ("left -> raw: {a}\nright -> raw: {b}", ""),
        ("left\nraw: {a}\nright\nraw: {b}\n---", ""),
        ("MQ2: {i} level: {a}\nMQ3: {i} level: {b}", ""),
        ("{i},N1,{a},5\n{i},N2,{b},5", "time,DeviceID,x,y"),
        ("MQ2,{a},5\nMQ3,{b},5", "which,x,y"),
    ],
)
def test_sensors_that_take_turns_are_kept_apart(read, log, row, header):
    signal = read(log(row, header), rate="1 Hz").dataset.signal.values
    assert signal.shape[::2] == (1, 30)
    assert all(list(expected) in signal[0].tolist() for expected in SIGNAL)


@pytest.mark.parametrize("name", ["gas", "quality", "measurement"])
def test_a_reading_in_whole_counts_is_no_class_or_run_number_whatever_its_name(read, log, name):
    data = read(log("{i},{a}", f"time,{name}", 60)).dataset
    assert (sensors(data), data.sizes["run"]) == ([name], 1)


@pytest.mark.parametrize("code", [lambda i: i * i % 7 % 3, lambda i: 101 + i // 10])
def test_a_gas_may_be_given_by_a_code(read, log, code):
    data = read(log(lambda i, a, **_: f"{i},{a},{code(i)}", "time,x,gas")).dataset
    assert (sensors(data), set(data.label.values)) == (["x"], {str(code(i)) for i in ROWS})


def test_a_quiet_sensor_that_tells_the_labels_apart_numbers_no_subjects(read, log):
    def row(i, a, b, **_):
        return f"{i},{a},{b},{a * a},{3 * (i // 15) + a % 3},{'ab'[i // 15]}"

    data = read(log(row, "time,x,y,z,methane,label")).dataset
    assert (sensors(data), data.sizes["run"]) == (["x", "y", "z", "methane"], 2)


def test_a_sensor_that_only_rises_in_one_file_is_a_sensor_in_all(read, log):
    files = {"a.csv": log("{i},{a},{t}", "time,x,y")} | dict.fromkeys("bc", log("{i},{a},{b}", "time,x,y"))
    data = read(files, unit="V").dataset
    assert (sensors(data), list(data.unit.values), "array" in data) == (["x", "y"], ["V", "V"], False)


@pytest.mark.parametrize(
    "row", ["{a}\n{b}", "12:00:{i:02}.0 -> {a}\n12:00:{i:02}.5 -> {b}", "MQ2\n{a}\nMQ3\n{b}", "{a}\n{a}\n{a}\n"]
)
def test_bare_numbers_of_several_sensors_are_refused(read, log, row):
    with pytest.raises(InputError, match="several sensors in turn"):
        read(log(row), rate="1 Hz")


def test_bare_numbers_of_one_sensor_are_read(read, log):
    np.testing.assert_array_equal(read(log("{a}\n"), rate="1 Hz").dataset.signal, [SIGNAL[:1]])
    pulsed = read(log("{a}\n{b}"), rate="1 Hz", sensors="ch1").dataset
    np.testing.assert_array_equal(pulsed.signal[0, 0], SIGNAL.T.ravel())


def test_blocks_of_words_may_be_labels_or_sensors(read, log):
    text = log("coffee {a}") + log("tea {b}")
    with pytest.raises(InputError, match="labels or the names of sensors"):
        read(text, rate="1 Hz")
    labelled = read(text, rate="1 Hz", label="ch1").dataset
    assert list(labelled.label.values) == ["coffee", "tea"]
    np.testing.assert_array_equal(labelled.signal[:, 0], SIGNAL)
    np.testing.assert_array_equal(read(text, rate="1 Hz", columns="sensor,value").dataset.signal, [SIGNAL])


def test_a_tall_table_sorted_by_run_and_sensor_may_lack_a_line(read):
    values = np.random.default_rng(0).normal(50, 9, (3, 2, 20)).round(2)
    lines = [f"{run},{'xy'[sensor]},{t},{values[run, sensor, t]}" for run, sensor, t in np.ndindex(values.shape)]
    del lines[59]
    values[1, 0, 19] = np.nan
    np.testing.assert_array_equal(read("\n".join(["run,sensor,time,value", *lines])).dataset.signal, values)


def test_units_below_a_merged_heading_take_its_name(read, log):
    data = read(log("{i},{a},{b},{b},{a}", "time,MQ2,,MQ3,\ns,V,ppm,V,ppm")).dataset
    assert sensors(data) == ["MQ2_1", "MQ2_2", "MQ3_1", "MQ3_2"]


def test_sums_typed_beside_the_readings_are_no_sensor(read, log):
    data = read(log(lambda i, a, b, **_: f"{i},{a},{b},,{a + 7 if i < 3 else ''}", "time,x,y,,max")).dataset
    assert list(data.role.values) == ["sensor", "sensor", "ambient"]


@pytest.mark.parametrize(("name", "cell"), [("left", "-{i}"), ("H_dht", "{b}"), ("Heat index", "{b}{a}"), ("__v", "0")])
def test_side_columns_stay_out_of_the_array(read, log, name, cell):
    data = read(log("{t},{a}," + cell, f"time,x,{name}")).dataset
    assert list(data.channel.values[data.role.values == "sensor"]) == ["x"]
