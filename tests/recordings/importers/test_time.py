import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from enose.physics.errors import InputError
from enose.recordings.importers.grid import grid_rows, typical_step

UNITS = {"timeMs": 1000, "Time, min": 1 / 60, "Waktu (menit)": 1 / 60}
NOON = np.datetime64("2024-03-25T12:00:00")


@pytest.mark.parametrize(
    ("header", "cells", "options"),
    [
        ("time", "2024-03-25T13:00:{i:02}+01:00", {}),
        ("time", "2024-03-25 19:00:{i:02}+07", {}),
        ("time", "25/03/2024 12:00:{i:02}", {}),
        ("time", "3/25/24 12:00:{i:02} PM", {}),
        ("Datum,Zeit", "25.03.2024,12:0:{i}", {}),
        ("time", "03.25.2024 12:00:{i:02}", {}),
        ("time", "25 Mar 2024 12:00:{i:02}", {}),
        ("time", "24/03/25 12:00:{i:02}", {"dates": "year-first"}),
        ("time", "2024-03-25 12:00:{i:02} WIB", {}),
        ("time", '"Mon, 25 Mar 2024 12:00:{i:02} GMT"', {}),
        ("date,time", "25/03/2024,12:00:{i:02} p.m.", {}),
        ("harvest,date,time", "2023-09-01,2024-03-25,12:00:{i:02}", {}),
        ("began,time", "2024-03-25 08:00:00,2024-03-25 12:00:{i:02}", {}),
        ("began,time", "2024-03-25 12:00:00,{i}", {}),
        ("timestamp", "17113680{i:02}000", {}),
        ("year,month,day,hour,minute,second", "2024,3,25,12,0,{i}", {}),
        ("Date,Time,Relative_time", "2024-03-25,12:00:{i:02},{i}000", {}),
    ],
)
def test_dates_however_spelt(read, log, header, cells, options):
    data = read(log(cells + ",{a}", header + ",A"), **options).dataset
    assert (data.rate, data.signal.shape, data.date.values[0]) == (1, (1, 1, 30), NOON)


@pytest.mark.parametrize("form", ["%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S+00:00", "%d/%m/%Y %H:%M:%S"])
def test_a_long_log_with_a_time_zone_or_one_spoilt_stamp(read, log, form):
    """NumPy once crashed on these, but only above 500 rows."""
    stamps = [f"{(NOON + second).item():{form}}" for second in range(900)]
    stamps[700] = stamps[700].replace("11:40", "11:4x")
    data = read(log(lambda i, **_: f"{stamps[i]},{i}.5", "time,A", 900)).dataset
    assert data.date.values[0] == NOON
    np.testing.assert_array_equal(data.signal[0, 0], np.where(np.arange(900) == 700, np.nan, np.arange(900) + 0.5))


def test_an_ambiguous_date_is_never_guessed(read, log):
    one_day = log("03/04/2024 12:00:{i:02},{a}", "time,A")
    imported = read(one_day)
    assert "date" not in imported.dataset
    assert any("`dates" in note for note in imported.notes)
    assert read(one_day, dates="month-first").dataset.date.dt.month == 3
    with pytest.raises(InputError, match="`dates"):
        read(one_day + "04/04/2024 12:00:00,1\n")


@pytest.mark.parametrize(
    ("cells", "unit", "rate"), [("{i}00", "ms", 10), ("45376.{i:05}", "day", 1 / 0.864), ("7:{i:02}", "s", 1)]
)
def test_a_doubtful_time_unit_is_asked_for(read, log, cells, unit, rate):
    text = log(cells + ",{a}", "time,A")
    with pytest.raises(InputError, match="`time_unit`"):
        read(text)
    assert read(text, time_unit=unit).dataset.rate == pytest.approx(rate, rel=0.01)


def test_a_unit_in_the_heading_is_never_taken_for_seconds(read, log):
    rates = [read(log("{i};{a}", f"{name};A")).dataset.rate for name in UNITS]
    assert rates == pytest.approx(list(UNITS.values()))
    with pytest.raises(InputError, match="`time_unit`"):
        read(log("{i},{a}", "Time (m),A"))


def test_a_clock_coarser_than_the_sampling_loses_no_sample(read, log):
    data = read(log(lambda i, **_: f"12:00:{(i + 3) // 10:02},{i}.5", "time,A", 100)).dataset
    assert data.rate == 10
    np.testing.assert_array_equal(data.signal[0, 0], np.arange(100) + 0.5)


def test_a_lone_row_without_a_time_is_refused(read):
    with pytest.raises(InputError, match="no readable time"):
        read("time,A,B\nnan,1,2\n", rate="1 Hz")


def test_midnight_is_no_gap(read, log):
    text = log(lambda i, a, **_: f"{'23:59' if i < 15 else '00:00'}:{(45 + i) % 60:02},{a}", "time,A")
    assert read(text).dataset.signal.shape == (1, 1, 30)


@given(st.integers(0, 2**32 - 1), st.sets(st.integers(1, 198), max_size=12))
def test_jittered_samples_keep_their_slots_and_lost_ones_are_nan(seed, lost):
    kept = np.array(sorted(set(range(200)) - lost))
    time = (kept + np.random.default_rng(seed).uniform(-0.1, 0.1, len(kept))) / 5
    picks = grid_rows(time, 5, typical_step(time))
    placed = kept if picks is None else np.where(picks < 0, -1, kept[picks])
    assert placed.tolist() == [-1 if slot in lost else slot for slot in range(200)]


def test_files_of_different_rates_need_a_common_one(read, log):
    files = {"fast.csv": log("{t},{i}.5", "time,A", 29), "slow.csv": log("{i},{i}.5", "time,A", 15)}
    with pytest.raises(InputError, match="rates differ"):
        read(files)
    with pytest.raises(InputError, match="below `rate"):
        read(files, rate="2 Hz")
    np.testing.assert_array_equal(read(files, rate="1 Hz").dataset.signal[:, 0, :3], [[0.5, 2.5, 4.5], [0.5, 1.5, 2.5]])


def test_each_sensor_may_have_its_own_clock(read, log):
    text = log(lambda i, **_: f"{i};{i}.5;{i + 1.1};{i + 1}.5", "Time_1 [s];f_1 [Hz];Time_2 [s];f_2 [Hz]")
    signal = read(text).dataset.signal.values[0]
    assert np.isnan(signal[1, 0])
    np.testing.assert_array_equal(signal[0, 1:], signal[1, 1:])


@pytest.mark.parametrize(("last", "cause"), [("20", "goes back by 9 s at data row 31"), ("3e7", "`split_gap`")])
def test_a_wild_time_is_refused(read, log, last, cause):
    with pytest.raises(InputError, match=cause):
        read(log("{i},{a}", "time,A") + f"{last},1\n")


def sessions(log, *days):
    return log(lambda i, a, **_: f"{days[i // 15]} 12:00:{i:02},{a},{i // 15}", "time,A,run")


@pytest.mark.parametrize(
    ("days", "order", "expected"),
    [
        (("15/12/23", "15/12/24"), "day-first", ["2023-12-15", "2024-12-15"]),
        (("15/12/23", "15/12/24"), "year-first", ["2015-12-23", "2015-12-24"]),
        (("23-12-31", "24-01-01"), "year-first", ["2023-12-31", "2024-01-01"]),
        (("24.03.15", "24.03.16"), "year-first", ["2024-03-15", "2024-03-16"]),
    ],
)
def test_the_place_of_a_short_year_is_asked_for(read, log, days, order, expected):
    with pytest.raises(InputError, match=f"is unclear.*{order}"):
        read(sessions(log, *days))
    dates = read(sessions(log, *days), dates=order).dataset.date.values
    assert dates.astype("M8[D]").astype(str).tolist() == expected


def test_short_dates_that_fit_one_order_need_no_option(read, log):
    dates = read(sessions(log, "01/12/23", "01/25/24")).dataset.date.values
    assert dates.astype("M8[D]").astype(str).tolist() == ["2023-01-12", "2024-01-25"]


@pytest.mark.parametrize(("days", "last"), [(("13/05/16", "14/05/16"), 14), (("13/05/16", "13/05/16"), 13)])
def test_a_short_year_stands_last_where_the_days_follow_each_other(read, log, days, last):
    dates = read(sessions(log, *days)).dataset.date.values
    assert dates.astype("M8[D]").astype(str).tolist() == ["2016-05-13", f"2016-05-{last}"]


def test_one_short_date_is_not_stored_by_a_guess(read, log):
    imported = read(sessions(log, "24-03-15", "24-03-15"))
    assert "date" not in imported.dataset
    assert any("year-first" in note for note in imported.notes)


def test_one_damaged_date_decides_no_order(read, log):
    text = sessions(log, "24-03-15", "24-03-16").replace("15 12:00:07", "61 12:00:07")
    with pytest.raises(InputError, match="`dates"):
        read(text)
    assert read(text, dates="year-first").dataset.date.values[0] == np.datetime64("2024-03-15T12:00")


def test_a_counter_that_overflows_goes_on(read, log):
    imported = read(log(lambda i, a, **_: f"{(2**32 - 10**6 + i * 10**5) % 2**32},{a}", "micros,MQ2"))
    assert imported.dataset["samples"].values.tolist() == [30]
    assert imported.dataset.attrs["rate"] == pytest.approx(10)
