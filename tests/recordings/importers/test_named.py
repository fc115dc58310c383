"""Lines that name their readings."""

import numpy as np
import pytest

from enose.physics.errors import InputError

ROWS = np.arange(30)
SIGNAL = np.array([1300 + ROWS**2 % 17, -50.25 + ROWS * 7 % 13])


@pytest.mark.parametrize(
    ("row", "names", "units"),
    [
        ("TVOC {a} ppb\teCO2 {b} ppm", ["TVOC", "eCO2"], ["ppb", "ppm"]),
        ("TVOC {a}ppb, eCO2 {b}ppm", ["TVOC", "eCO2"], ["ppb", "ppm"]),
        ("09:00:{i:02}.100 -> Raw H2 {a} \tRaw Ethanol {b}", ["Raw H2", "Raw Ethanol"], ["", ""]),
        ("Gas resistance {a} KOhms\nShift {b} Hz\n", ["Gas resistance", "Shift"], ["kohm", "Hz"]),
        ("Sensor 1 {a}\nSensor 2 {b}", ["Sensor 1", "Sensor 2"], ["", ""]),
        ("x: {a}\nTVOC {b} ppb\nretry 3 of 5", ["x", "TVOC"], ["", "ppb"]),
        ("Raw gas {a} Raw gas {b}", ["Raw gas_1", "Raw gas_2"], ["", ""]),
        (
            lambda i, a, b, **_: f"Raw H2 {a}\nRaw Ethanol {b}" + "\nBaseline: eCO2: 0x8973" * (i % 9 == 0),
            ["Raw H2", "Raw Ethanol"],
            ["", ""],
        ),
        ("I1={a} nA G={b} uS", ["I1", "G"], ["nA", "uS"]),
        ("x: {a} min value: {b}", ["x", "min value"], ["", ""]),
        ("[INFO] x: {a} F: {b}", ["x", "F"], ["", ""]),
    ],
)
def test_names_and_units(read, log, row, names, units):
    data = read(log(row), rate="1 Hz").dataset
    assert (list(data.channel.values), list(data.unit.values)) == (names, units)
    np.testing.assert_array_equal(data.signal, [SIGNAL])


@pytest.mark.parametrize(("time", "rate"), [("Time: {i} min |", 1 / 60), ("t={i}000ms", 1), ("Time: {t} s", 2)])
def test_a_time_keeps_its_unit(read, log, time, rate):
    data = read(log(time + " MQ2: {a}")).dataset
    assert (data.channel.item(), data.rate) == ("MQ2", pytest.approx(rate))


def test_thousands_and_millions_may_be_letters(read, log):
    data = read(log(lambda i, **_: f"R={990 + i}k" if i < 10 else f"R=1.0{i - 10:02}M"), rate="1 Hz").dataset
    np.testing.assert_array_equal(data.signal[0, 0], 990_000 + 1000 * ROWS)


def test_a_letter_may_stand_apart_from_its_number_but_molar_is_no_million(read, log):
    def row(i, a, b, **_):
        return (f"R: {a} k" if i < 10 else f"R: {a / 1000} M") + f", conc: {b} M"

    data = read(log(row), rate="1 Hz").dataset
    np.testing.assert_array_equal(data.signal[0].sel(channel=["R", "conc"]), [1000 * SIGNAL[0], SIGNAL[1]])


def test_a_sensors_lone_m_is_asked_about(read, log):
    text = log("R1: {a} k, R2: {b} M")
    with pytest.raises(InputError, match="R2 could mean millions or molar"):
        read(text, rate="1 Hz")
    np.testing.assert_array_equal(read(text, rate="1 Hz", unit="ohm").dataset.signal, [SIGNAL * [[1e3], [1e6]]])
    np.testing.assert_array_equal(read(text, rate="1 Hz", inputs="R2").dataset.signal, [SIGNAL * [[1e3], [1]]])


@pytest.mark.parametrize("name", ["k factor", "k-factor"])
def test_a_k_that_may_begin_a_name_is_asked_about(read, log, name):
    text = log("MQ2: {a} " + name + ": {b}")
    with pytest.raises(InputError, match="could mean thousands or begin a name"):
        read(text, rate="1 Hz")
    np.testing.assert_array_equal(read(text, rate="1 Hz", unit="ohm").dataset.signal, [SIGNAL * [[1e3], [1]]])
    np.testing.assert_array_equal(read(text.replace(" k", ", k"), rate="1 Hz").dataset.signal, [SIGNAL])


def test_a_k_in_a_quoted_label_stays_as_typed(read, log):
    assert read(log('x: {a}, label: "load=10 k"'), rate="1 Hz").dataset.label.item() == "load=10 k"


@pytest.mark.parametrize(("ending", "scale"), [("k", 1000), ("kohm", 1)])
def test_a_letter_or_unit_may_follow_a_decimal_comma(read, log, ending, scale):
    data = read(log("R={a},5" + ending), rate="1 Hz").dataset
    np.testing.assert_array_equal(data.signal, [[scale * (SIGNAL[0] + 0.5)]])


def test_a_concentration_between_the_rows_of_a_table_is_kept(read, log):
    data = read(log(lambda i, a, **_: f"CO2 {400 + i} ppm\n" * (i % 10 == 3) + f"{i},{a}", "time,x")).dataset
    assert data.signal[0].sel(channel="CO2").dropna("time").values.tolist() == [403, 413, 423]


def test_words_that_stay_the_same_are_a_label(read, log):
    data = read(log(lambda i, a, **_: f"{'green' if i < 12 else 'black'} tea {a}"), rate="1 Hz").dataset
    assert (data.sizes["channel"], list(data.samples.values)) == (1, [12, 18])


def test_a_full_scale_after_a_reading_is_no_sensor(read, log):
    data = read(log("MQ2: {a}/1023 MQ3: 9{a} / 65535"), rate="1 Hz").dataset
    assert data["channel"].values.tolist() == ["MQ2", "MQ3"]
    assert data["signal"].values[0, :, 0].tolist() == [1300, 91300]


def test_a_column_of_units_must_agree_with_the_heading(read, log):
    with pytest.raises(InputError, match="says kohm, and column unit says ohm"):
        read(log("{t},{a},ohm", "time,MQ2 [kohm],unit"))


def test_a_pressure_near_a_full_scale_keeps_its_digits(read, log):
    data = read(log("MQ2: {a} T/P: {b}/1023.{i}"), rate="1 Hz").dataset
    assert data["signal"].values[0, -1, :3].tolist() == pytest.approx([1023.0, 1023.1, 1023.2])


@pytest.mark.parametrize("heading", ["VH [V]", "V_h", "heating [%]"])
def test_a_heater_is_no_sensor(read, log, heading):
    data = read(log("{t},{a},{b}", f"time,wheat,{heading}")).dataset
    assert data["role"].values.tolist() == ["sensor", "ambient"]
