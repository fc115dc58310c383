"""Each channel is one sensor, in one unit, and the sensors of a run are read together."""

import json

import numpy as np
import pytest

from enose.physics.errors import InputError

ROWS = np.arange(30)
SIGNAL = np.array([1300 + ROWS**2 % 17, -50.25 + ROWS * 7 % 13])
A, B = SIGNAL.tolist()


def described(data):
    return list(zip(data.channel.values, data.unit.values, data.role.values, strict=True))


@pytest.mark.parametrize(
    ("first", "second", "header", "labels", "name"),
    [
        ("coffee: {a}", "tea: {b}", "", ["coffee", "tea"], "value"),
        ("09:00:{i:02} -> coffee: {a}", "09:05:{i:02} -> tea: {b}", "", ["coffee", "tea"], "value"),
        ("coffee {a} mV", "green tea {b} mV", "", ["coffee", "green tea"], "value"),
        ('{{"coffee": {a}}}', '{{"tea": {b}}}', "", ["coffee", "tea"], "value"),
        ("{a},", ",{b}", "coffee,tea", ["coffee", "tea"], "value"),
        ("coffee R: {a}", "tea R: {b}", "", ["coffee", "tea"], "R"),
        ("[1]R: {a}", "[2]R: {b}", "", ["1", "2"], "R"),
    ],
)
def test_names_that_never_overlap_are_asked_about(read, log, first, second, header, labels, name):
    text = log(first, header) + log(second)
    with pytest.raises(InputError, match="never read at the same time"):
        read(text, rate="1 Hz")
    data = read(text, rate="1 Hz", label="heading").dataset
    assert (list(data.label.values), data.channel.item()) == (labels, name)
    np.testing.assert_array_equal(data.signal[:, 0], SIGNAL)


def test_sensors_that_follow_each_other_can_be_kept(read, log):
    signal = read(log("x: {a}") + log("y: {b}"), rate="1 Hz", sensors="x,y").dataset.signal[0]
    np.testing.assert_array_equal(signal, [A + [np.nan] * 30, [np.nan] * 30 + B])


def test_a_name_for_each_file_is_asked_about(read, log):
    files = {"1.txt": log("coffee: {a}"), "2.txt": log("tea: {a}")}
    with pytest.raises(InputError, match="no two sensors are read together"):
        read(files, rate="1 Hz")
    assert list(read(files, rate="1 Hz", label="heading").dataset.label.values) == ["coffee", "tea"]


def test_rare_sensors_need_not_share_a_row(read, log):
    text = log(lambda i, a, **_: f"x: {a}" + {0: f" y: {i}", 2: f" z: {i}"}.get(i % 4, ""))
    assert read(text, rate="1 Hz").dataset.signal[0].count("time").values.tolist() == [30, 8, 7]


@pytest.mark.parametrize("labels", [["tea", "rum"], ["1.10", "10 ppm"]])
@pytest.mark.parametrize(("title", "before"), [("Label: ", "x: "), ("Label: ", ""), ("# class = ", "{i},")])
def test_a_title_holds_for_the_lines_below_it(read, log, title, before, labels):
    data = read(log(before + "{a}", title + labels[0]) + log(before + "{b}", title + labels[1]), rate="1 Hz").dataset
    assert list(data.label.values) == labels
    np.testing.assert_array_equal(data.signal[:, 0], SIGNAL)


@pytest.mark.parametrize("row", ["x: {a}", "{a},{b}"])
@pytest.mark.parametrize(("samples", "labels"), [(["tea", "rum"],) * 2, ([1, 2], ["log", "log"])])
def test_a_sample_has_a_name_or_a_number(read, log, row, samples, labels):
    data = read("".join(log(row, f"Sample: {sample}") for sample in samples), rate="1 Hz").dataset
    assert (list(data.label.values), list(data.samples.values)) == (labels, [30, 30])


def test_titles_that_may_close_their_blocks_are_refused(read, log):
    with pytest.raises(InputError, match="above or below"):
        read(log("x: {a}") + "Sample: tea\n" + log("x: {b}") + "Sample: rum\n" + log("x: {a}"), rate="1 Hz")


@pytest.mark.parametrize("count", [2, 3, 5, 8])
def test_bare_numbers_in_turn_are_refused_but_one_sensor_with_hum_is_read(read, count):
    rng = np.random.default_rng(count)
    levels = 300 + 20 * rng.permutation(count) + 150 * np.sin(np.arange(120) / 40)[:, None]
    values = rng.normal(levels, 2).round()
    with pytest.raises(InputError, match="several sensors in turn"):
        read("\n".join(map(str, values.ravel())), rate="1 Hz")
    humming = values[:, 0] + np.resize([4, -4], len(values))
    np.testing.assert_array_equal(read("\n".join(map(str, humming)), rate="1 Hz").dataset.signal, [[humming]])


@pytest.mark.parametrize(
    "row", ["value: {a}\nvalue: {b}", "{a},{a}\n{b},{b}", "09:00:{i:02}.010 -> {a}\n09:00:{i:02}.045 -> {a}"]
)
def test_lines_that_do_not_say_whose_they_are_are_refused(read, log, row):
    with pytest.raises(InputError, match="several sensors in turn"):
        read(log(row), rate="1 Hz")


@pytest.mark.parametrize(
    ("row", "header", "unit", "scale"),
    [
        ("MQ2 {a} k", "", "", 1000),
        ("MQ2 {a}k", "", "", 1000),
        ("MQ2,{a},k", "", "", 1000),
        ("MQ2 {a} kohm", "", "kohm", 1),
        ("09:00:{i:02} -> MQ2 {a} mV", "", "mV", 1),
        ("{a},kΩ", "MQ2,unit", "kohm", 1),
        ("{a}", "MQ2 (k)", "kohm", 1),
        ("{a}k", "MQ2 (kohm)", "kohm", 1),
        ("{a}k", "MQ2 (ohm)", "ohm", 1000),
        ("{i},{a} Mohm", "time,MQ2 (kohm)", "kohm", 1000),
        ("MQ2 (kohm): {a}k", "", "kohm", 1),
        ("{a}", "MQ2 (K)", "kohm", 1),
        ("{a},kohm.", "MQ2,unit", "kohm", 1),
        ("{a}", "MQ2 (kohm.)", "kohm", 1),
        ("{i},MQ2,{a},k\n{i},MQ3,{b},V", "time,sensor,value,unit", "", 1000),
        ('{{"MQ2": {{"value": {a}, "unit": "kohm"}}}}', "", "kohm", 1),
        (lambda i, a, **_: f"MQ2: {a} kohm" if i < 9 else f"MQ2: {a / 1000} Mohm", "", "kohm", 1),
        (lambda i, a, **_: f"{a},kohm" if i < 9 else f"{a / 1000},Mohm", "MQ2,unit", "kohm", 1),
        (lambda i, a, **_: f"{i},{a}" if i < 9 else f"{i},{a / 1000}k", "time,MQ2", "", 1),
    ],
)
def test_a_unit_stays_with_its_reading(read, log, row, header, unit, scale):
    data = read(log(row, header), rate="1 Hz").dataset
    assert (described(data)[0], data.sizes["run"]) == (("MQ2", unit, "sensor"), 1)
    np.testing.assert_array_equal(data.signal[0, 0], scale * SIGNAL[0])


def test_a_capital_k_is_kelvin_for_a_temperature_and_is_asked_about_for_a_sensor(read, log):
    text = log("MQ2: {a} K, Temp: {b} K")
    with pytest.raises(InputError, match="MQ2 could mean thousands or kelvin"):
        read(text, rate="1 Hz")
    data = read(text, rate="1 Hz", unit="ohm").dataset
    assert described(data) == [("MQ2", "ohm", "sensor"), ("Temp", "K", "ambient")]
    np.testing.assert_array_equal(data.signal, [SIGNAL * [[1e3], [1]]])


def test_a_board_named_like_a_unit_stays_a_group(read, log):
    data = read(log("{i},{a},C", "time,x,unit")).dataset
    assert (described(data), data.unit_id.item()) == ([("x", "", "sensor")], "C")


@pytest.mark.parametrize(
    ("row", "header", "names"),
    [
        ("x: {a}  =  {b}V", "", ["x", "x_2"]),
        ("x: {a} ({b} V)", "", ["x", "x_2"]),
        ("[{i}.5] x: {a} y: {b}", "", ["x", "y"]),
        ("t={i} x={a}\nt={i} y={b}", "", ["x", "y"]),
        ("{i} x: {a}\n{i} y: {b}", "", ["x", "y"]),
        ("x {a} V\ny {b} V OK", "", ["x", "y"]),
        ("Sensor 1:{a}\nSensor 2:{b}", "", ["Sensor 1", "Sensor 2"]),
        ("#{i} x: {a} y: {b}", "", ["x", "y"]),
        ("[1]R: {a}\n[2]R: {b}", "", ["1 R", "2 R"]),
        ("Node 1 | R: {a}\nNode 2 | R: {b}", "", ["Node 1 R", "Node 2 R"]),
        ("ch=0 adc={a}\nch=1 adc={b}", "", ["S0", "S1"]),
        ("MQ 2 {a}\nMQ 135 {b}", "", ["MQ 2", "MQ 135"]),
        ("Date: 14/03/2024 Time: 09:00:{i:02} x: {a} y: {b}", "", ["x", "y"]),
        ("Thu Mar 14 09:00:{i:02} 2024 x: {a} y: {b}", "", ["x", "y"]),
        ("Mar 14 09:00:{i:02} pi nose[812]: x={a} y={b}", "", ["x", "y"]),
        ("x: {a} y: {b} at 09:00:{i:02}", "", ["x", "y"]),
        ('[{{"n":"x","u":"Ohm","v":{a}}},{{"n":"y","u":"Ohm","v":{b}}}]', "", ["x", "y"]),
        ("x: {a} y: {b}", "Heater: please wait\n" * 9, ["x", "y"]),
        ("x: {a} y: {b}", "R0 = 9.8\nR0 = 10.4", ["x", "y"]),
        (lambda i, a, b, **_: "load:0x3fff0030,len:1184\n" * (i % 9 == 4) + f"x: {a} y: {b}", "", ["x", "y"]),
        (lambda i, a, b, **_: f"x: {a}{' 7' * (i == 4)} y: {b}", "", ["x", "y"]),
    ],
)
def test_each_number_on_a_named_line_has_its_place(read, log, row, header, names):
    data = read(log(row, header), rate="1 Hz").dataset
    assert list(data.channel.values) == names
    np.testing.assert_array_equal(data.signal, [SIGNAL])


@pytest.mark.parametrize(
    ("row", "header", "label"),
    [
        ("x: {a}, y: {b}, label: 10 ppm", "", "10 ppm"),
        ("x: {a}, y: {b}, label: red wine 2", "", "red wine 2"),
        ("wine 2,{a},{b}", "label,x,y", "wine 2"),
        ("{a},{b},rig: 2,gain: 4", "x,y,label,note", "rig: 2"),
        ("{a},{b},M", "", "M"),
        ("{a},{b},50,ppm", "x,y,dose,unit", "log"),
    ],
)
def test_text_beside_readings_is_not_taken_for_a_reading_or_its_unit(read, log, row, header, label):
    data = read(log(row, header), rate="1 Hz").dataset
    assert (data.label.item(), list(data.unit.values)) == (label, ["", ""])
    np.testing.assert_array_equal(data.signal, [SIGNAL])


def test_a_word_that_renames_a_sensor_now_and_then_is_refused(read, log):
    with pytest.raises(InputError, match="never read at the same time"):
        read(log(lambda a, b, **_: f"x: {a} {'high' if a > 1305 else 'low'} y: {b}"), rate="1 Hz")


def test_a_failed_reading_does_not_rename_the_next(read, log):
    data = read(log(lambda i, a, b, **_: f"x: {'ovf' if i % 9 == 3 else a} V y: {b} V"), rate="1 Hz").dataset
    np.testing.assert_array_equal(data.signal, [[np.where(ROWS % 9 == 3, np.nan, A), B]])


def test_names_that_do_not_come_round_are_refused(read, log):
    with pytest.raises(InputError, match="do not come round"):
        read(log("x: {a} step {i} y: {b}"), rate="1 Hz")


def points(values):
    return [{"x": 1710406800000 + 1000 * n, "y": value} for n, value in enumerate(values)]


SERIES = {"MQ2": A, "MQ3": B}.items()
STAMPS = [f"09:00:{n:02}" for n in ROWS]


@pytest.mark.parametrize(
    "document",
    [
        [{"name": name, "values": values} for name, values in SERIES],
        [{"name": name, "time": ROWS.tolist(), "values": values} for name, values in SERIES],
        {"labels": STAMPS, "datasets": [{"label": name, "data": values} for name, values in SERIES]},
        [{"target": name, "datapoints": [[p["y"], p["x"]] for p in points(values)]} for name, values in SERIES],
        [{"series": ["MQ2", "MQ3"], "data": [points(A), points(B)]}],
        [
            [
                {"entity_id": name, "state": value, "last_changed": stamp}
                for value, stamp in zip(values, STAMPS, strict=True)
            ]
            for name, values in SERIES
        ],
        [[{"name": "MQ2", "value": a}, {"name": "MQ3", "value": b}][:: (-1) ** n] for n, (a, b) in enumerate(SIGNAL.T)],
    ],
)
def test_a_list_of_named_sensors(read, document):
    data = read({"a.json": json.dumps(document)}, rate="1 Hz").dataset
    assert list(data.channel.values) == ["MQ2", "MQ3"]
    np.testing.assert_array_equal(data.signal, [SIGNAL])


def test_each_run_may_list_its_sensors(read):
    run = {"sensors": [{"name": name, "unit": "kohm", "values": values} for name, values in SERIES]}
    data = read({"a.json": json.dumps([run] * 3)}, rate="1 Hz").dataset
    assert list(data.unit.values) == ["kohm", "kohm"]
    np.testing.assert_array_equal(data.signal, [SIGNAL] * 3)


def test_named_lists_may_be_runs_or_sensors(read):
    files = {"a.json": json.dumps([{"name": "tea", "values": A}, {"name": "rum", "values": B}])}
    with pytest.raises(InputError, match="labels or the names of sensors"):
        read(files, rate="1 Hz")
    np.testing.assert_array_equal(read(files, rate="1 Hz", label="name").dataset.signal[:, 0], SIGNAL)
    np.testing.assert_array_equal(read(files, rate="1 Hz", sensors="tea,rum").dataset.signal, [SIGNAL])


def test_nested_names_keep_their_meaning(read):
    def record(n, a):
        climate = {"env": {"t": 20 + a % 3, "rh": 40 + a % 5}, "node": {"t": 20 + a % 4, "h": 40 + a % 7}}
        return {"time": n, "meta": {"patient": 1 + n // 15}, "gas": {"mq2": a, "unit": "kohm"}} | climate

    data = read({"a.json": json.dumps([record(n, a) for n, a in enumerate(A)])}).dataset
    assert described(data)[:3] == [("gas_mq2", "kohm", "sensor"), ("env_t", "", "ambient"), ("env_rh", "%", "ambient")]
    assert (list(data.role.values[3:]), data.groups) == (["ambient", "ambient"], "patient")


def test_lists_of_records_may_be_named_by_their_labels(read):
    files = {"a.json": json.dumps({"tea": [{"x": a} for a in A], "rum": [{"x": b} for b in B]})}
    with pytest.raises(InputError, match="if they name samples"):
        read(files, rate="1 Hz")
    data = read(files, rate="1 Hz", label="heading").dataset
    assert (list(data.label.values), data.channel.item()) == (["tea", "rum"], "x")
    np.testing.assert_array_equal(data.signal[:, 0], SIGNAL)


def test_a_line_of_bytes_in_a_cell(read, log):
    np.testing.assert_array_equal(read(log("{i},\"b'{a},{b}\\r\\n'\""), rate="1 Hz").dataset.signal, [SIGNAL])


def test_the_stamps_of_platformio(read, log):
    np.testing.assert_array_equal(read(log("09:00:{i:02}.120 > {a},{b}")).dataset.signal, [SIGNAL])
