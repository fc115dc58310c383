"""What validation found, and storing that with the rig."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from enose.physics.display import Shown
from enose.physics.errors import InputError
from enose.scenarios.trust import in_words
from enose.twin.record import Record, Trust
from enose.twin.rig import Rig

if TYPE_CHECKING:
    import xarray as xr

CLOSE_TRANSFER = 0.03
HARD_TO_TELL = 0.7


@dataclass(frozen=True)
class Validation(Shown):
    trust: Trust
    real: "xr.Dataset"
    """One half, which the twin beside it never saw."""
    twin: "xr.Dataset"
    fingerprint: str
    notes: list[str]

    def __repr__(self) -> str:
        return self._one_line("of the twin", in_words(self.trust))

    @property
    def checks(self) -> dict[str, bool]:
        """Whether it does as well as real runs for training, forecasts their accuracy, and passes for them."""
        trust, checks = self.trust, {}
        if trust.real is not None and trust.transfer is not None and trust.forecast is not None and trust.real_interval:
            checks["transfer"] = trust.transfer >= trust.real - CLOSE_TRANSFER
            checks["forecast"] = trust.real_interval[0] <= trust.forecast <= trust.real_interval[1]
        if trust.told_apart is not None:
            checks["told_apart"] = trust.told_apart <= max(HARD_TO_TELL, trust.halves_told_apart or 0.0)
        return checks

    def stored_in(self, rig: Rig) -> Rig:
        """The rig with this result, which every study on it then quotes."""
        return rig.replace(calibration=record_of(rig, self.fingerprint).replace(validation=self.trust))

    def as_dict(self) -> dict[str, Any]:
        return {**vars(self.trust), "checks": self.checks, "notes": self.notes}


def record_of(rig: Rig, fingerprint: str) -> Record:
    if rig.calibration is None:
        raise InputError("this rig has no record of a calibration; calibrate it again on these runs")
    if rig.calibration.fingerprint != fingerprint:
        raise InputError(f"this rig was calibrated on {rig.calibration.recording}, and these are other runs")
    return rig.calibration
