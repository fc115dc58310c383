"""Starting a journal, or checking that an interrupted campaign goes on as it began.

A dataset stores one scenario and one device file for all of its runs. So every difference is refused unless it is
listed here as harmless, and the harmless ones are noted in the dataset. Both sides are read by today's code and
compared as values, so spelling, units and fields that a later release adds make no difference.
"""

import json
import math
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from enose.controllers import Controller, Device
from enose.controllers.device_file import DeviceFile
from enose.controllers.sample import VIAL_FILL
from enose.physics.errors import InputError
from enose.physics.units import to_unit
from enose.physics.yaml_files import parse_yaml
from enose.recordings import Layout
from enose.recordings.journal import Journal
from enose.recordings.messages import some
from enose.recordings.sources import named_source
from enose.scenarios.campaign import campaign_layout
from enose.scenarios.planning import Planned
from enose.scenarios.samples import DROPLET
from enose.scenarios.scenario import Scenario

# Words, other studies, and limits that can stop a run but never alter one.
_HARMLESS_IN_SCENARIO = (
    r"name|description|extends|format_version|regression|design|link_faults"
    r"|protocol\.interlock|protocol\.phases\[\d+\]\.timeout"
)
_FOR_THE_TWIN = r"rig|rate|faults|ambient|variation|drift|age|samples\..+\.gas_units"
# Journals of version 1 hold a default for these. The twin runs without them only where they have no effect.
_ONCE_ASSUMED = r"rig\.compounds\..+\.(reactivity|descriptors)"
_HARMLESS_IN_DEVICE_FILE = (
    r"format_version|plant|actuators\..+\.is_heater"
    r"|instruments\..+\.(port|baud|parity|stop_bits|address|independent_cutout|limit|stall_time)"
    r"|instruments\..+\.(run_coil|mode_register|setpoint_modes|duty_register|full_duty)"
)
_QUANTITY = re.compile(r"\s*[-+]?[\d.,]+(?:[eE][-+]?\d+)?\s*(.*)")


class _Change(NamedTuple):
    field: str
    old: Any
    new: Any

    def __str__(self) -> str:
        return f"{self.field} was {_in_words(self.old)} and is {_in_words(self.new)}"


def layout_for(scenario: Scenario, device: Device) -> Layout:
    layout = campaign_layout(scenario, device)
    return replace(layout, attrs={**layout.attrs, **device.description()})


def identity_of(
    layout: Layout, device: Device, controller: Controller | None, planned: Sequence[Planned]
) -> dict[str, Any]:
    """What must stay the same beside the scenario and the device file, by the name that a refusal gives it."""
    identity = {
        "order of runs": [item.sample.label for item in planned],
        "controller": getattr(controller, "__qualname__", type(controller).__name__),
        "device": [layout.rate, layout.origin, [asdict(channel) for channel in (*layout.channels, *layout.monitors)]],
    }
    return identity | device.identity()


def start_journal(journal: Journal, layout: Layout, identity: dict[str, Any]) -> None:
    began = time.time()
    if layout.origin == "measured":  # so that this campaign may replace its own dataset, and no other
        layout = replace(layout, attrs={**layout.attrs, "sources": named_source("a campaign", began)})
    journal.describe(layout, {"began": began, **identity})


def resume_journal(journal: Journal, layout: Layout, identity: dict[str, Any], device: Device) -> None:
    """Raises `InputError`, naming the fields, if the runs to come would not be made as the first were."""
    stored, attrs = journal.header["campaign"], journal.header["layout"]["attrs"]
    others = [what for what, value in identity.items() if json.dumps(stored.get(what, value)) != json.dumps(value)]
    harmless = _HARMLESS_IN_SCENARIO
    if device.origin == "measured" or device.is_recording:
        harmless += f"|{_FOR_THE_TWIN}"
    changes = _changes_in(attrs["scenario"], layout.attrs["scenario"], _scenario_values)
    changes = [change for change in changes if not (change.new is None and _is_among(change.field, _ONCE_ASSUMED))]
    refused = [change for change in changes if not _is_among(change.field, harmless)]
    if ("device" in attrs) != ("device" in layout.attrs):
        others.append("device")
    elif "device" in attrs:
        rewired = _changes_in(attrs["device"], layout.attrs["device"], _device_values)
        refused += [change for change in rewired if not _is_among(change.field, _HARMLESS_IN_DEVICE_FILE)]
        changes += rewired
    if others or refused:
        causes = [f"the interrupted campaign had another {what}" for what in others[:1]]
        causes += [some([str(change) for change in refused], 4)] if refused else []
        raise InputError(f"cannot resume: {'; '.join(causes)}. Put that back, or start a campaign under another name")
    journal.resume([str(change) for change in changes])


def _changes_in(old: Any, new: Any, values_of: Callable[[str], dict[str, Any]]) -> list[_Change]:
    return [] if old == new else list(_changes(values_of(old), values_of(new)))


def _scenario_values(text: str) -> dict[str, Any]:
    where = "the interrupted campaign's scenario"
    scenario = Scenario.parse(parse_yaml(text.encode(), where), where)
    samples = {
        label: sample.replace(volume=sample.volume or (VIAL_FILL if sample.headspace else DROPLET))
        for label, sample in scenario.samples.items()
    }
    return scenario.replace(samples=samples).to_data()


def _device_values(text: str) -> dict[str, Any]:
    """With what a file may leave unsaid filled in."""
    where = "the interrupted campaign's device file"
    file = DeviceFile.parse(parse_yaml(text.encode(), where), where)
    values = file.to_data()
    for name, spec in file.channels.items():
        channel, (instrument, terminal) = file.channel(name)[0], file.terminal(spec)
        supply = spec.supply or file.instruments[instrument].input(terminal).reference
        values["channels"][name] |= {"instrument": instrument, "input": terminal.upper(), "supply": f"{supply} V"}
        values["channels"][name] |= {"unit": channel.unit, "role": channel.role}
    for name, wired in file.actuators.items():
        actuator, (instrument, terminal) = file.actuator(name), file.terminal(wired)
        values["actuators"][name] |= {"instrument": instrument, "output": terminal.upper()}
        if actuator.unit == "degC":  # a higher set-point is refused, never clamped, so this limit alters no run
            values["actuators"][name].pop("high", None)
        else:
            values["actuators"][name]["high"] = actuator.high
    return values


def _changes(old: Any, new: Any, field: str = "") -> Iterator[_Change]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _changes(old.get(key), new.get(key), f"{field}.{key}" if field else key)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _changes(*pair, f"{field}[{index}]")
    elif old != new and not _is_same_quantity(old, new):
        yield _Change(field, old, new)


def _is_same_quantity(old: Any, new: Any) -> bool:
    """Such as "20 %" and 0.2."""
    written = _QUANTITY.fullmatch(str(old))
    try:
        return written is not None and math.isclose(to_unit(old, written[1]), to_unit(new, written[1]), rel_tol=1e-9)
    except InputError:
        return False


def _is_among(field: str, pattern: str) -> bool:
    return re.match(rf"({pattern})($|[.\[])", field) is not None


def _in_words(value: Any) -> str:
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return "given" if isinstance(value, dict) else "not given" if value is None else str(value)
