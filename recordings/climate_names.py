"""Which series of a log are the air's temperature and its relative humidity."""

import re

import numpy as np

from enose.physics.units import conversion, is_convertible

CLIMATE_UNITS = {"temperature": "degC", "humidity": "%"}
CLIMATE_LIMITS = {"temperature": (-20, 80), "humidity": (0, 100)}
_USUAL_PEAKS = {"temperature": (-20, 50), "humidity": (1, 100.5)}
_NAMES = {
    "temperature": re.compile(r"temp(?!late|oral|o\b)\w*|\w*temperature"),
    "humidity": re.compile(r"rh|hum(?!an|ul|o\b)\w*|\w*humidity"),
}
_OF_SOMETHING_ELSE = re.compile(
    r"evap\w*|heat\w*|\w*plate|surface|block|bath|oven|vial|set\w*|dew\w*|abs\w*|target|cpu|liquid"
)


def climate_quantity(name: str, unit: str) -> str | None:
    """One of `CLIMATE_UNITS`, or None. A series with no unit is taken to be in that one."""
    words = re.findall(r"[a-z]+", name.casefold())
    if any(_OF_SOMETHING_ELSE.fullmatch(word) for word in words):
        return None
    for quantity, pattern in _NAMES.items():
        # Letters such as T and H are names only on their own: H2 is a gas.
        is_named = name.strip().casefold() == quantity[0] or any(map(pattern.fullmatch, words))
        if is_named and (not unit or _measures(unit, quantity)):
            return quantity
    return None


def is_absolute_humidity(name: str, unit: str) -> bool:
    is_named = re.search(r"abs\w*[\W_]*hum|hum\w*[\W_]abs|^ah$", name.strip().casefold())
    return bool(is_named) and (not unit or is_convertible(unit, "g/m^3"))


def is_unit_in_doubt(quantity: str, unit: str, logged: np.ndarray) -> bool:
    """A series with no unit may hold °F, K or a fraction."""
    if unit or not np.isfinite(logged).any():
        return False
    low, high = _USUAL_PEAKS[quantity]
    return not low < np.nanpercentile(logged, 90) < high


def climate_values(quantity: str, unit: str, logged: np.ndarray) -> np.ndarray:
    """In `CLIMATE_UNITS`. A logger marks a failed reading with a number such as -200, which becomes NaN."""
    scale, offset = conversion(unit or CLIMATE_UNITS[quantity], CLIMATE_UNITS[quantity])
    low, high = CLIMATE_LIMITS[quantity]
    values = logged.astype(float) * scale + offset
    return np.where((values >= low) & (values <= high), values, np.nan)


def _measures(unit: str, quantity: str) -> bool:
    return unit not in ("ppm", "ppb", "count") and is_convertible(unit, CLIMATE_UNITS[quantity])
