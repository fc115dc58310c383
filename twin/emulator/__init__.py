"""A twin that speaks the enose firmware's protocol, in this process or on a port."""

from enose.twin.emulator.board import Emulator
from enose.twin.emulator.cable import Cable, EmulatedHost
from enose.twin.emulator.server import EmulatorServer

__all__ = ["Cable", "EmulatedHost", "Emulator", "EmulatorServer"]
