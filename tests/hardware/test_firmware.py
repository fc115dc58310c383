"""The shipped firmware, under simavr."""

import numpy as np
import pytest

from enose.controllers.bench import Bench
from enose.controllers.device import DeviceError
from enose.controllers.drivers import wire

from .rigs import assert_contract, board_file

pytest.importorskip("tty", reason="needs a pty")
from .mega import ntc_volts


def test_it_passes_the_contract_with_fifteen_channels_across_a_clock_wrap(mega):
    volts = np.linspace(0.2, 4.8, 15)
    mega.set_volts([*volts, ntc_volts(65)])
    mega.sleep(0.01)
    overflows = mega.address("timer0_overflow_count")  # of 1024 µs each
    for place, byte in enumerate((2**22 - 1000).to_bytes(4, "little")):
        mega.memory[overflows + place] = byte
    last_control = mega.address("lastControl")
    for place, byte in enumerate(((2**22 - 1000) * 1024).to_bytes(4, "little")):
        mega.memory[last_control + place] = byte
    with Bench(board_file(mega.port, width=15), host=mega) as bench:
        bench.env.run(until=1.5)
        block = bench.samples(list(bench.channels), range(10, 150))
        assert np.abs(block[:15] - volts[:, None] / 5 * 1023).max() <= 1
        assert block[15] == pytest.approx(65, abs=0.3)
        assert_contract(bench)
        assert bench.lost == bench.rejected == {"box": 0}


def test_outputs_go_off_within_two_seconds_of_a_pulled_cable(mega):
    bench = Bench(board_file(mega.port), host=mega)
    for name, value in (("heater", 0.5), ("pump", 0.8), ("vent", 1)):
        bench.write(name, value)
    bench.env.run(until=0.3)
    mega.is_plugged = False
    mega.send(bytes(range(256)))  # noise on the open line is no sign of life
    mega.sleep(1.0)
    assert [mega.duty(pin) for pin in (5, 6, 22, 23)] == pytest.approx([0.5, 0.8, 0, 1], abs=0.005)
    mega.sleep(0.6)
    assert [mega.duty(pin) for pin in (5, 6, 22, 23)] == [0, 0, 0, 0]
    mega.is_plugged = True
    with pytest.raises(DeviceError, match="host silent"), bench:
        bench.env.run(until=5)


@pytest.mark.parametrize(
    ("volts", "message"),
    [(ntc_volts(81), "over temperature"), (0, "open or shorted"), (5, "open or shorted"), (ntc_volts(25), "stuck")],
)
def test_it_cuts_the_heater_by_itself(mega, volts, message):
    with Bench(board_file(mega.port, limit="80 degC", stall_time="0.5 s"), host=mega) as bench:
        bench.write("setpoint", "65 degC")
        bench.env.run(until=0.2)
        assert mega.duty(5) == 1
        mega.set_volts([volts], first=15)
        mega.sleep(0.5)  # the host does nothing
        assert mega.duty(5) == 0
        with pytest.raises(DeviceError, match=message):
            bench.write("heater", 1)
        assert mega.duty(5) == 0


def test_at_a_slow_rate_events_do_not_wait_for_the_next_sample(mega):
    with Bench(board_file(mega.port, rate="1 Hz"), host=mega) as bench:
        began = mega.now()
        bench.env.run(until=0.3)
        assert mega.now() - began == pytest.approx(0.3, abs=0.06)


def test_a_restart_is_noticed(mega):
    with pytest.raises(DeviceError, match="restarted"), Bench(board_file(mega.port), host=mega) as bench:
        mega.reset()
        bench.env.run(until=2)


def test_commands_from_another_session_or_out_of_range_turn_nothing_on(mega):
    with Bench(board_file(mega.port), host=mega) as bench:
        session = bench._stations["box"].instrument._session
        for fields in ((session ^ 1, 0, 5000), (session, 0, 10001), (session, 1, 10001), (session, 7, 1)):
            mega.send(wire.frame(wire.HEADER.pack(b"W", 1) + wire.SET.pack(*fields)))
            mega.sleep(0.06)
        assert [bench.setting(name) for name in bench.actuators] == [0] * 5


def test_a_rate_that_the_link_cannot_carry_is_refused(mega):
    with pytest.raises(DeviceError, match="lower the rate"):
        Bench(board_file(mega.port, width=10, rate="1 kHz"), host=mega)
