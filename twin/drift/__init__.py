"""How a rig ages, and fitting that to dated recordings. See docs/drift.md."""

from enose.twin.drift.fitting import fit_drift
from enose.twin.drift.life import Life, aged, conditions_at
from enose.twin.drift.profile import Profile, bundled_profiles, load_profile

__all__ = ["Life", "Profile", "aged", "bundled_profiles", "conditions_at", "fit_drift", "load_profile"]
