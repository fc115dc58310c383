"""Instrument drivers by name. Other packages add theirs to the entry-point group `enose.drivers`."""

from importlib.metadata import EntryPoint, entry_points

from enose.controllers.drivers.base import Input, Instrument, InstrumentSpec, Readings, Wiring
from enose.controllers.drivers.link import Host, Link, Splitter
from enose.physics.errors import unknown_name

__all__ = ["Host", "Input", "Instrument", "InstrumentSpec", "Link", "Readings", "Splitter", "Wiring", "find_driver"]

_GROUP = "enose.drivers"
_BUNDLED = {
    "enose": "board:BoardSpec",
    "firmata": "firmata:FirmataSpec",
    "lines": "lines:LinesSpec",
    "qcm200": "qcm200:Qcm200Spec",
    "modbus": "modbus:ModbusSpec",
}


def find_driver(name: str) -> type[InstrumentSpec]:
    key = name.strip().casefold()
    drivers = {short: EntryPoint(short, f"{__name__}.{target}", _GROUP) for short, target in _BUNDLED.items()}
    if key not in drivers:
        drivers |= {point.name.casefold(): point for point in entry_points(group=_GROUP)}
    if key not in drivers:
        raise unknown_name("driver", name, drivers)
    return drivers[key].load()
