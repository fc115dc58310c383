"""What a rig file keeps of its calibration: what the recording covered, and how far the twin can be trusted."""

from typing import Annotated

from pydantic import Field

from enose.physics.schema import Concentration, Duration, Percent, Spec, Temperature, Unit

Strength = Annotated[float, Unit("kg/m^3", "g/L", high=1e5)]


class Trust(Spec):
    """The result of `enose validate`. A figure that the recording could not give is left out."""

    split: str
    """How the recording was halved."""
    model: str | None = None
    real: Percent | None = None
    """The accuracy of a model that is trained on one real half, on the other."""
    real_interval: tuple[Percent, Percent] | None = None
    transfer: Percent | None = None
    """Of one that is trained on the twin alone, on the same real runs."""
    forecast: Percent | None = None
    """Of one that is trained and tested on the twin."""
    told_apart: Percent | None = None
    """How often a forest tells the twin's runs from held-out real ones. 50 % is chance."""
    halves_told_apart: Percent | None = None
    """The same for the two real halves."""
    errors: dict[str, str] = {}  # noqa: RUF012
    """For one long log, each channel's RMS error in its second half."""


class Record(Spec):
    """Written by `enose calibrate`. Studies quote it, and mark what lies outside its ranges as extrapolation."""

    recording: str
    fingerprint: str = ""
    """Of the readings, by which `enose validate` finds the rig."""
    runs: int = Field(1, ge=1)
    options: dict[str, list[str]] = {}  # noqa: RUF012
    """The `inputs`, `exposure`, `groups`, `since` and `until` that were given, and `rig` if one was."""
    temperature: tuple[Temperature, Temperature] | None = None
    """Left out if it was not logged, as is the next."""
    humidity: tuple[Percent, Percent] | None = None
    gas: dict[str, tuple[Concentration, Concentration]] = {}  # noqa: RUF012
    air_co2: Concentration | None = None
    """What was taken off a CO2 column as the air's own. `enose compare` takes off the same."""
    liquid: dict[str, tuple[Strength, Strength]] = {}  # noqa: RUF012
    tubes: dict[str, tuple[float, float]] = {}  # noqa: RUF012
    exposure: Duration | None = None
    """The longest."""
    recovery: Duration | None = None
    """From the end of one exposure to the start of the next. If that is unknown, long enough to recover fully."""
    shows_recovery: bool = False
    """Whether it has a purge, or the times of runs that follow each other."""
    skews: dict[str, Annotated[float, Unit("s", low=-1e6, high=1e6)]] | None = None
    """How much later than a logged heater each sensor was read. `enose compare` assumes the same logger."""
    values: str = ""
    """A digest of the rig's values, which shows whether they have been changed since."""
    validation: Trust | None = None
