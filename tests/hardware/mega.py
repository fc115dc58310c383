"""Real firmware on a simulated ATmega2560, behind a pty that the drivers open with pyserial."""

import ctypes
import math
import os
import subprocess
import tty
from contextlib import suppress
from pathlib import Path

from enose.controllers.drivers import Host

ROOT = Path(__file__).parents[2]
SKETCH = ROOT / "controllers" / "firmware" / "enose_mega" / "enose_mega.ino"
FIRMATA = ROOT / "build" / "firmware" / "StandardFirmata.hex"
ARDUINO = Path("/usr/share/arduino/hardware/arduino/avr")
STEP = 0.002
# Data-space addresses from the ATmega2560's register summary: (DDR, PORT, bit, timer control, compare).
PINS = {5: (0x2D, 0x2E, 3, 0x90, 0x98), 6: (0x101, 0x102, 3, 0xA0, 0xA8)}
PINS |= {22 + bit: (0x21, 0x22, bit, None, None) for bit in range(4)}


def build(folder, sketch=SKETCH, *objects):
    """Compile the simulator's shim, and a sketch as the Arduino IDE would."""
    core = ARDUINO / "cores" / "arduino"
    flags = ["-mmcu=atmega2560", "-Os", "-DF_CPU=16000000L", "-DARDUINO=10819", "-DDECIMAL_DIG=__DECIMAL_DIG__"]
    flags += [
        "-std=gnu++11",
        "-fno-exceptions",
        "-ffunction-sections",
        "-fdata-sections",
        f"-I{core}",
        f"-I{ARDUINO}/variants/mega",
    ]
    parts = ["wiring.c", "wiring_analog.c", "wiring_digital.c", "hooks.c", "main.cpp", "abi.cpp", "Print.cpp"]
    parts += ["HardwareSerial.cpp", "HardwareSerial0.cpp"]
    for command in (
        ["gcc", "-O2", "-shared", "-fPIC", Path(__file__).with_suffix(".c"), "-o", "mega.so", "-lsimavr", "-lelf"],
        ["avr-gcc", *flags, "-Wall", "-Werror", "-x", "c++", "-c", sketch, "-o", "sketch.o"],
        [
            "avr-gcc",
            *flags,
            "-Wl,--gc-sections",
            "sketch.o",
            *objects,
            *(core / part for part in parts),
            "-lm",
            "-o",
            "enose.elf",
        ],
        ["avr-objcopy", "-O", "ihex", "-R", ".eeprom", "enose.elf", "enose.hex"],
    ):
        subprocess.run(command, cwd=folder, check=True)


def ntc_volts(celsius):
    """The wiring table's thermometer: 10 kΩ, β 3950 K, over 4.7 kΩ."""
    return 5 * 4700 / (4700 + 1e4 * math.exp(3950 * (1 / (celsius + 273.15) - 1 / 298.15)))


class Mega(Host):
    """The board, and the host's clock: the board runs whenever the driver waits. `world(mega)` runs every step."""

    def __init__(self, folder, firmware):
        self._folder, self._library = folder, ctypes.CDLL(str(folder / "mega.so"))
        self._library.mega_open.restype = ctypes.POINTER(ctypes.c_uint8)
        self.memory = self._library.mega_open(bytes(firmware))
        self._millivolts = (ctypes.c_uint32 * 16).in_dll(self._library, "millivolts")
        self._outbox = (ctypes.c_uint8 * 65536).in_dll(self._library, "outbox")
        self._outbox_size = ctypes.c_int.in_dll(self._library, "outbox_size")
        self._ours, self._theirs = os.openpty()
        tty.setraw(self._theirs)
        os.set_blocking(self._ours, False)
        self.port, self._steps, self.is_plugged = os.ttyname(self._theirs), 0, True
        self.world = lambda mega: None
        self.set_volts([2.5] * 15 + [ntc_volts(25)])

    def set_volts(self, volts, first=0):
        self._millivolts[first : first + len(volts)] = [round(1000 * min(max(volt, 0), 5)) for volt in volts]

    def duty(self, pin):
        """What a MOSFET on the pin would see."""
        direction, port, bit, control, compare = PINS[pin]
        if not self.memory[direction] >> bit & 1:
            return 0.0
        return self.memory[compare] / 255 if control and self.memory[control] & 0x80 else self.memory[port] >> bit & 1

    def address(self, symbol):
        table = subprocess.run(["avr-nm", self._folder / "enose.elf"], capture_output=True, text=True, check=True)
        return next(int(line[:8], 16) & 0xFFFF for line in table.stdout.splitlines() if line.endswith(f" {symbol}"))

    def reset(self):
        self._library.mega_reset()

    def send(self, data):
        self._library.mega_send(data, len(data))

    def advance(self):
        """Run for one step, without the pty. Returns what the board sent."""
        self.world(self)
        assert self._library.mega_run(round(STEP * 1e6)), "the firmware crashed"
        self._steps += 1
        sent, self._outbox_size.value = ctypes.string_at(self._outbox, self._outbox_size.value), 0
        return sent

    def step(self):
        """Returns whether the board sent anything."""
        with suppress(BlockingIOError):
            data = os.read(self._ours, 4096)
            if self.is_plugged:
                self.send(data)
        sent = self.advance()
        if sent and self.is_plugged:
            with suppress(BlockingIOError):
                return os.write(self._ours, sent)
        return False

    def now(self):
        return self._steps * STEP

    def sleep(self, seconds):
        for _ in range(math.ceil(seconds / STEP)):
            self.step()

    def open(self, port, baud):
        link = super().open(port, baud)
        link.wait = lambda seconds: any(self.step() for _ in range(max(math.ceil(seconds / STEP), 1)))
        return link

    def close(self):
        os.close(self._ours)
        os.close(self._theirs)


class Block:
    """A heated block for `Mega.world`, whose thermometer sees only `strength` of its rise from `onset` on.

    It is lighter than a real one, so that a trial takes seconds: 5 K/s at full duty, and 30 s to cool.
    """

    PLANT = (("heating_rate", "5 K/s"), ("cooling_time", "30 s"), ("flow_loss", "60 %"), ("lag", "0.3 s"))

    def __init__(self, onset=math.inf, strength=1.0):
        self._onset, self._strength = onset, strength
        self.rise = self.seen = self.highest = 0.0

    def __call__(self, board):
        airflow = board.duty(6) * board.duty(22)
        self.rise += STEP * (5 * board.duty(5) - (1 + 0.6 * airflow) * self.rise / 30)
        share = self._strength if board.now() >= self._onset else 1.0
        self.seen += STEP * (share * self.rise - self.seen) / 0.3
        self.highest = max(self.highest, 25 + self.rise)
        board.set_volts([ntc_volts(25 + self.seen)], first=15)
