"""What a column's heading says: its name, its unit and its role."""

import re
import unicodedata
from functools import lru_cache

from enose.physics.catalog import load_catalog
from enose.physics.units import is_convertible
from enose.recordings.dataset import Role

_SPELLINGS = {
    "ohm": "ohm ohms ω", "kohm": "kohm kohms kω kiloohm", "Mohm": "mohm mohms mω megaohm megohm",
    "uS": "us μs \ufffds", "mS": "ms", "nS": "ns", "s": "s sec secs second seconds", "min": "min mins minute minutes",
    "ms": "msec millis milliseconds", "us": "usec micros microseconds", "h": "h hr hrs hour hours", "day": "day days",
    "Hz": "hz", "kHz": "khz", "MHz": "mhz", "V": "v volt volts", "mV": "mv millivolts", "uV": "uv μv",
    "mA": "ma", "uA": "ua μa", "nA": "na", "K": "k kelvin", "degF": "f °f degf fahrenheit",
    "degC": "c °c oc *c \ufffdc degc celsius degreescelcius degreescelsius", "ppm": "ppm ppmv", "ppb": "ppb ppbv",
    "%": "% %rh rh% rh %r.h. pct percent %vol vol%", "count": "count counts adc raw lsb",
    "Pa": "pa", "hPa": "hpa hectopascals", "kPa": "kpa", "MPa": "mpa", "mbar": "mbar", "bar": "bar",
    "mL/min": "ml/min sccm", "L/min": "l/min lpm slm", "mL": "ml", "N": "newtons",
}  # fmt: skip
_UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_AS_TYPED = {"S": "S", "mohm": "mohm", "mΩ": "mohm", "mHz": "mHz", "ms": "ms"}
SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0, "h": 3600.0, "day": 86400.0}
_TIME = re.compile(
    r"(?:(?:rel(?:ative)?|abs(?:olute)?|elapsed|unix|epoch|utc|local|sample|run|system|real|pc|log)[ _]?)?"
    r"(?:t|ts|time|times|time[ _]?stamp|date|date[ _/&]*time|created[ _]at|clock|elapsed|epoch|uptime|millis|micros"
    r"|ms|msec|milliseconds|secs?|seconds?|minutes?|hours?|zeit|uhrzeit|datum|tijd|temps|tempo|tiempo|fecha|hora|waktu"
    r"|время|дата|时间|時間)(?:[ _]?(?:\d+|elapsed|utc|local|rel|since.*))?",
    re.I,
)
_TEMPERATURE = re.compile(r"temp(?!late)|^t$|^(?:dht|sht|aht|bme)\d*[ _]t$|温度|темпер|suhu", re.I)
_AMBIENT = re.compile(
    r"humid|feucht|press(?!o\b)|druck|flow|heater|valve|pump|altitude|batter|湿度|влажн|^ah$|"
    r"^(?:dht|sht|aht|bme)\d*[ _]h$|(?<![a-z])"
    r"(?:r\.?h|hum|pres|fan|vcc|dew[ _]?point|status|state|phase|step(?!\d)|mode|set(?:[ _]?point)?)(?![a-z])",
    re.I,
)
_BOOKKEEPING = re.compile(
    r"(?<!voc.)(?<!nox.)(?:gas|profile|measurement)[ _]?index|^(?:exp|run|trial|repeat|index|no\.)$"
    r"|(?<![a-z])(?:id|cycle|age|rssi|error|class|comments?|notes?|remarks?)$|_age_",
    re.I,
)
_INPUT = re.compile(r"(?<![a-z])conc(?:entration)?(?![a-z])|^pp[mb]$|\(gt\)|^tvc$", re.I)
_SENSOR = re.compile(
    r"(?<![a-z])(?:(?:mq|tgs|mics|sgp|ccs|bme|mp|gm)[-_ ]?\d|tvoc|eco2|co2[ _]?eq)"
    r"|^(?:sensor|d\d+(?:[_ ]\d+)?$|(?:delta[ _]?|δ)d|dissipation)",
    re.I,
)


def spell(unit: str) -> str | None:
    """The project's spelling of a unit that e-nose logs use, or None."""
    typed = unicodedata.normalize("NFKC", unit).strip().strip("[]()").replace(" ", "").replace("_", "")
    return _AS_TYPED.get(typed) or _UNITS.get(typed.casefold())


def any_unit(unit: str) -> str:
    """Any unit that can be converted, else empty."""
    unit = unit.strip().strip("[]()")
    return spell(unit) or (unit if unit and is_convertible(unit, f"{unit}*1") else "")


@lru_cache(maxsize=4096)
def split_heading(heading: str) -> tuple[str, str]:
    """`CO [ppm]`, `CO (ppm)`, `CO/ppm` and `CO_ppm` all give ("CO", "ppm")."""
    heading = " ".join(unicodedata.normalize("NFC", heading).replace("（", "(").replace("）", ")").split())
    if parts := re.fullmatch(r"(.*?)[ _]*(\[[^][]*\]|\([^()]*\))", heading):
        name, text = parts.groups()
        unit = any_unit(text) if text[0] == "[" or "/" in text else spell(text) or ""
        if not unit and text[0] == "(" and not is_time(name):
            return heading, ""
    elif (parts := re.fullmatch(r"(.+?)(?: in | - | ?/ ?|[ _])((?i:deg[ _])?[^\s_/]+)", heading)) and (
        unit := spell(parts[2]) or ""
    ):
        name = parts[1]
        # sensor_c, s1_min and uv_raw hold no unit.
        if unit.lower() in SECONDS and unit != "uS":
            fits = is_time(name)
        elif unit in ("degC", "degF", "K"):
            fits = len(parts[2]) > 1 or bool(_TEMPERATURE.search(name))
        else:
            fits = parts[2].lower() not in ("raw", "uv", "na", "ma", "count")
        if not fits:
            return heading, ""
    else:
        name, unit = heading, (spell(heading) or "") if is_time(heading) else ""
    if unit in ("ppm", "ppb"):
        name = re.sub(r"(?i)(?<=\w)[ _]conc(?:entration|\.)?$", "", name)
    return name, unit.lower() if is_time(name) and unit.lower() in SECONDS else unit


def is_time(name: str) -> bool:
    return bool(_TIME.fullmatch(name))


@lru_cache(maxsize=4096)
def role_of(name: str, unit: str) -> Role:
    if unit in ("ppm", "ppb"):  # QCM-D dissipation and a module's own estimate are in ppm too
        return "sensor" if _SENSOR.search(name) else "input"
    if unit in ("degC", "degF", "K", "Pa", "hPa", "kPa", "MPa", "mbar", "bar", "mL/min", "L/min", "s"):
        return "ambient"
    if _TEMPERATURE.search(name) or _AMBIENT.search(name) or (unit == "%" and name.lower() == "h"):
        return "ambient"
    if unit == "%" and load_catalog().compound_name(name):  # how much of it there is: the answer, not a reading
        return "input"
    if _INPUT.search(name) and not _SENSOR.search(name):
        return "input"
    return "ambient" if not unit and _BOOKKEEPING.search(name) else "sensor"
