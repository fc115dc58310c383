"""Our protocol against every link fault, in simulated time."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from enose.controllers.device import DeviceError
from enose.controllers.drivers import wire
from enose.controllers.sample import Sample, Schedule

from .rigs import assert_contract, bench_on, ramp, ramp_cable

NOISY = dict.fromkeys(["lost_frames", "partial_frames", "corrupt_frames", "garbage", "stale_replies"], "5 %")


def record(bench, seconds):
    """Returns the samples and what they should be. The pump is switched, and read back, all the while."""
    for step in range(2 * seconds):
        bench.write("pump", step % 2)
        bench.env.run(until=bench.env.now + 0.5)
        assert bench.setting("pump") == step % 2
    indices = range(round(seconds * bench.rate))
    got = bench.samples(["s0", "s1", "s2"], indices)
    first = np.flatnonzero(~np.isnan(got[0]))[0]
    shift = next(k for k in range(1021) if ramp(0, first + k) == got[0, first])  # the board starts before the rig does
    return got, np.array([ramp(channel, np.array(indices) + shift) for channel in range(3)])


@given(st.lists(st.binary(min_size=1, max_size=60)), st.binary(max_size=40), st.integers(1, 50))
def test_frames_survive_garbage_and_any_split(bodies, garbage, size):
    stream, deframer = b"".join(garbage + wire.frame(body) for body in bodies), wire.Deframer()
    assert [x for at in range(0, len(stream), size) for x in deframer.feed(stream[at : at + size])] == bodies


@pytest.mark.parametrize(
    "faults", [{}, {"garbage": "50 %"}, {"stale_replies": "50 %"}, {"clock_wraps_at": "2 s"}, {"reset_on_open": "2 s"}]
)
def test_harmless_faults_lose_nothing(faults):
    with bench_on(ramp_cable(**faults)) as bench:
        np.testing.assert_array_equal(*record(bench, 5))
        assert bench.lost == {"box": 0}


@pytest.mark.parametrize("seed", range(4))
def test_damaged_frames_become_counted_gaps_and_never_wrong_samples(seed):
    with bench_on(ramp_cable(seed, **NOISY, clock_wraps_at="7 s")) as bench:
        got, expected = record(bench, 30)
        is_lost = np.isnan(got)
        np.testing.assert_array_equal(got[~is_lost], expected[~is_lost])
        assert 0.1 < is_lost.mean() < 0.2  # three faults of 5 % destroy a frame
        everything = bench.samples(["s0"], range(round(bench.env.now * 100)))
        assert bench.lost["box"] == pytest.approx(np.isnan(everything).sum(), abs=5)
        assert bench.rejected["box"] > 300


def test_nothing_is_sent_to_a_board_in_its_bootloader():
    cable, times = ramp_cable(reset_on_open="2 s"), []
    cable.write = lambda data, write=cable.write: (times.append(cable.now), write(data))
    with bench_on(cable):
        assert 2 <= times[0] < 2.2


def test_a_short_silence_is_a_gap():
    with bench_on(ramp_cable(silent_at="1.2 s", silent_for="0.6 s")) as bench:
        got, expected = record(bench, 4)
    is_lost = np.isnan(got)
    assert 30 <= is_lost[0].sum() <= 100
    np.testing.assert_array_equal(got[~is_lost], expected[~is_lost])


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ({"silent_at": "2 s"}, "does not answer"),
        ({"vanish_at": "2 s"}, "lost the connection"),
        ({"reset_at": "2 s"}, "restarted"),
        ({"silent_at": "2 s", "silent_for": "2 s"}, "host silent"),
    ],
)
def test_fatal_faults_end_the_run_with_everything_off(faults, message):
    cable = ramp_cable(**faults)
    with pytest.raises(DeviceError, match=message), bench_on(cable) as bench:
        bench.write("heater", 0.5)
        bench.write("pump", 1)
        bench.env.run(until=1000)
    assert cable.now < 20
    cable.pass_time(2_000_000)
    assert not any(cable.emulator.device.settings.values())


def test_a_failed_rig_stays_failed():
    with bench_on(ramp_cable(reset_at="1 s")) as bench:
        for act in (lambda: bench.env.run(until=5), lambda: bench.write("heater", 1), lambda: bench.read("s0")):
            with pytest.raises(DeviceError, match="restarted"):
                act()


def test_a_repeated_load_command_doses_once():
    cable = ramp_cable(lost_frames="30 %")
    plan = Schedule(("CO",), np.array([0.0, 5.0]), np.array([[1e-4], [0.0]]))
    with bench_on(cable) as bench:
        for number in range(20):
            bench.env.run(bench.present(Sample(f"µ{number}", {"ethanol": 400.0}, 5e-9, schedule=plan)))
    loaded = cable.emulator.device.loaded
    assert [sample.label for sample in loaded] == [f"µ{number}" for number in range(20)]
    np.testing.assert_array_equal(loaded[0].schedule.fractions, plan.fractions)


def test_events_that_the_host_slept_through_are_stamped_when_they_happen():
    cable = ramp_cable()

    def controller(env):
        yield env.timeout(1)
        cable.pass_time(1_000_000)
        yield env.timeout(0.1)
        return env.now

    with bench_on(cable) as bench:
        assert bench.env.run(bench.env.process(controller(bench.env))) == pytest.approx(2, abs=0.02)


def test_the_time_is_right_after_the_port_overflowed():
    cable = ramp_cable()
    with bench_on(cable) as bench:
        cable.pass_time(5_000_000)
        del cable._outgoing[100:]
        assert bench.read("s0").time == pytest.approx(5, abs=0.02)


@pytest.mark.parametrize("rate", ["0.5 Hz", "18.5 Hz", "1 kHz"])
def test_the_emulator_passes_the_contract(rate):
    with bench_on(ramp_cable(), rate=rate) as bench:
        assert_contract(bench)
        assert bench.lost == {"box": 0}
