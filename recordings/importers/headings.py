"""What a heading says. A column's behaviour decides what it can be; these names only choose among those."""

import re
import unicodedata
from functools import lru_cache

from enose.physics.catalog import load_catalog
from enose.recordings import is_convertible
from enose.recordings.dataset import Role

_SPELLINGS = {
    "ohm": "ohm ohms ω", "kohm": "kohm kohms kω kiloohm", "Mohm": "mohm mohms mω megaohm megohm",
    "uS": "us μs", "mS": "ms", "nS": "ns", "s": "s sec secs second seconds sek seg segundos detik сек 秒",
    "min": "min mins minute minutes minuten minutos menit мин",
    "ms": "msec millis milliseconds", "us": "usec micros microseconds", "h": "h hr hrs hour hours", "day": "day days",
    "Hz": "hz", "kHz": "khz", "MHz": "mhz", "V": "v volt volts", "mV": "mv millivolts", "uV": "uv μv",
    "mA": "ma", "uA": "ua μa", "nA": "na", "K": "k kelvin", "degF": "f °f *f degf fahrenheit",
    "degC": "c °c oc *c cel degc celsius degreescelcius degreescelsius", "ppm": "ppm ppmv", "ppb": "ppb ppbv",
    "%": "% %rh rh% rh %r.h pct percent %vol vol%", "count": "count counts adc raw lsb",
    "Pa": "pa", "hPa": "hpa hectopascals", "kPa": "kpa", "MPa": "mpa", "mbar": "mbar", "bar": "bar",
    "mL/min": "ml/min sccm", "L/min": "l/min lpm slm", "mL": "ml", "ticks": "tick ticks", "N": "newtons",
    "µg/m³": "μg/m3 ug/m3 μg/m^3 ug/m^3 μgm-3 ugm-3 μgm3 ugm3", "mg/m³": "mg/m3 mg/m^3 mgm-3 mgm3",
}  # fmt: skip
_UNITS = {spelling: unit for unit, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_AS_TYPED = {"S": "S", "mohm": "mohm", "mΩ": "mohm", "mHz": "mHz", "ms": "ms"}
SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60.0, "h": 3600.0, "day": 86400.0}
RESISTIVE = ("ohm", "kohm", "Mohm", "uS", "mS", "nS", "S")
BY_MASS = ("µg/m³", "mg/m³")
_NUMBERED = r"(?:[ _-]?(?:id|no|nr|num|number|name|code|tag|#)\.?)?"

TIME = re.compile(
    r"(?i)(?:(?:rel(?:ative)?|abs(?:olute)?|elapsed|unix|epoch|utc|local|sample|run|system|real|pc|log)[ _]?)?"
    r"(?:t|ts|time|times|time[ _]?stamp|date|date[ _/&]*time|created[ _]at|clock|elapsed|epoch|uptime|millis|micros"
    r"|ms|msec|milliseconds|secs?|seconds?|minutes?|hours?|zeit|uhrzeit|datum|tijd|temps|tempo|tiempo|fecha|hora|waktu"
    r"|время|дата|时间|時間)(?:[ _]?(?:\d+|elapsed|utc|local|rel|since.*))?"
)
TIME_WORD = re.compile(r"(?i)time|stamp|clock|elapsed|epoch|millis|seconds|zeit")
COUNTER = re.compile(
    r"(?i)(?:sample|row|point|scan|serial|entry|reading)?[ _]?(?:n|no\.?|nr\.?|num|number|#|id|i|idx|index)?"
    r"|counter|seq|unnamed: 0"
)
LABEL = re.compile(
    rf"(?i)(?:(?:class|gas|true|sample|odou?r|user defined)[ _]?)?(?:labels?|class){_NUMBERED}|target|category"
)
SUBSTANCE = re.compile(
    r"(?i)(?:gas|analyte|odou?r|smell|scent|vapou?r|substance|compound|quality)(?:[ _]?(?:name|type|id|code))?"
    r"|sample[ _]?(?:name|type)|type"
)
GROUP = re.compile(rf"(?i)(?:bottle|day|batch|session|subject|patient|participant|board|device|unit|group){_NUMBERED}")
RUN = re.compile(rf"(?i)(?:run|trial|exp|experiment|measurement|cycle|repeat|sample|tag){_NUMBERED}|id")
TITLE = re.compile(
    rf"(?i)\W*({LABEL.pattern.removeprefix('(?i)')}|sample(?:[ _]?name)?|odou?r|smell) ?[:=] ?([^,;\t:=]*\w)\W*"
)
"""A line such as `Sample: tea`."""
PHASE = re.compile(r"(?i)phase|fase|stage|state")
KEY = re.compile(r"(?i)(?:sensor|channel|entity)(?:[ _]?(?:id|index|name|no|type))?|variable|parameter|topic|_?field")
STEP = re.compile(r"(?i)step|(?:gas|profile|heat(?:er)?)[ _]?(?:index|idx|temp|set)")
PART = re.compile(
    r"(?i)(?<![a-z])(?:(?:mq|tgs|mics|sgp|ccs|bme|mp|gm|scd|ens)[-_ ]?\d|tvoc|eco2|co2[ _]?eq)"
    r"|^(?:sensor|d\d+(?:[_ ]\d+)?$|(?:delta[ _]?|δ)d|dissipation)"
)
TEMPERATURE = re.compile(
    r"(?i)temp(?!late)|^(?:(?:bme\d*|env[a-z]*|amb[a-z]*|air|room|climate)[ _.])?t$|温度|темпер|suhu"
)
_AMBIENT = re.compile(
    r"(?i)umid|feucht|kelemba|press(?!o\b)|druck|flow|heater|valve|pump|altitude|batter|湿度|влажн|^ah$|"
    r"^[das]ht\d*[ _]|[ _][das]ht\d*$|heat[ _]?index|"
    r"^bme\d*[ _]h$|(?<![a-z])(?:r\.?h|hum(?!an|ul)[a-z]*|pres|fan|vcc|dew[ _]?point|status|state"
    r"|phase|pulse|v_?h|heat(?:ing)?|heizung|hotplate"
    r"|step(?!\d)|mode|set(?:[ _]?point)?|lat(?:itude)?|lo?ng?|longitude)(?![a-z])"
)
BOOKKEEPING = re.compile(
    r"(?i)(?<!voc.)(?<!nox.)(?:gas|profile|meas(?:urement)?)[ _]?index|^(?:exp|run|trial|repeat|index|no\.)$|_age_"
    r"|(?<![a-z])(?:id|cycle|age|rssi|error|class|accuracy|confidence|probability|predict[a-z]*|comments?|notes?|remarks?)$"
)
_ENDING = re.compile(r"(_*+.+?)(?: in | - |, | ?/ ?|[ _]|(?<=ime|amp|sed)(?=[A-Z]))((?i:deg[ _])?[^\s_/]+)")
_RESISTANCE = re.compile(r"(?i)r[so]?(?![a-z.])|resist")
_INPUT = re.compile(r"(?i)(?<![a-z])conc(?:entration)?(?![a-z])|^pp[mb]$|\(gt\)|^tvc$")


def spell(unit: str) -> str | None:
    """The project's spelling of a unit that e-nose logs use, or None."""
    typed = unicodedata.normalize("NFKC", unit).strip().strip("[]()").replace(" ", "").replace("_", "").rstrip(".")
    return _AS_TYPED.get(typed) or _UNITS.get(typed.casefold())


def any_unit(unit: str) -> str:
    """Any unit that can be converted, else empty."""
    unit = unit.strip().strip("[]()")
    return spell(unit) or (unit if unit and is_convertible(unit, f"{unit}*1") else "")


@lru_cache(maxsize=4096)
def split_heading(heading: str) -> tuple[str, str]:
    """`CO [ppm]`, `CO (ppm)`, `CO/ppm` and `CO_ppm` all give ("CO", "ppm")."""
    heading = " ".join(unicodedata.normalize("NFC", heading).replace("（", "(").replace("）", ")").split())
    name, unit = heading, ""
    if parts := re.fullmatch(r"(.*?)[ _]*(\[[^][]*\]|\([^()]*\))", heading):
        unit = any_unit(parts[2]) if parts[2][0] == "[" or "/" in parts[2] else spell(parts[2]) or ""
        if unit or parts[2][0] == "[" or TIME.fullmatch(parts[1]):
            name = parts[1]
        is_kilo = parts[2][1:-1] == "k" or (unit == "K" and (PART.search(name) or _RESISTANCE.match(name)))
        if is_kilo and not TEMPERATURE.search(name):
            unit = "kohm"
        if not unit and len(name) > 1 and TIME.fullmatch(name):  # it stays, so that it is not taken for seconds
            unit = parts[2][1:-1]
    elif parts := _ENDING.fullmatch(heading):
        if unit := ending_unit(*parts.groups()):
            is_humidity = parts[2].lower() == "rh" and not _AMBIENT.search(parts[1])  # as only this ending says
            name = heading if is_humidity else parts[1]
    elif TIME.fullmatch(heading):
        unit = spell(heading) or ""
    if unit in ("ppm", "ppb", *BY_MASS):
        name = re.sub(r"(?i)(?<=\w)[ _]conc(?:entration|\.)?$", "", name)
    return name, unit.lower() if _tells_time(name) and unit.lower() in SECONDS else unit


def _tells_time(name: str) -> bool:
    return bool(TIME.fullmatch(name) or TIME_WORD.search(name))


def ending_unit(name: str, ending: str) -> str:
    """sensor_c, s1_min and uv_raw hold no unit."""
    unit = spell(ending) or ""
    if unit.lower() in SECONDS and unit != "uS":
        return unit if _tells_time(name) else ""
    if unit in ("degC", "degF", "K"):
        return unit if len(ending) > 1 or TEMPERATURE.search(name) else ""
    is_word = ending.lower() in ("raw", "uv", "na", "ma", "count") and ending not in ("uV", "nA", "mA")
    return "" if is_word else unit


@lru_cache(maxsize=4096)
def role_of(name: str, unit: str) -> Role:
    if unit in ("ppm", "ppb"):  # QCM-D dissipation and a module's own estimate are in ppm too
        return "sensor" if PART.search(name) else "input"
    if unit in ("degC", "degF", "K", "Pa", "hPa", "kPa", "MPa", "mbar", "bar", "mL/min", "L/min", *SECONDS):
        return "ambient"
    if unit in RESISTIVE and PART.search(name) and "heat" not in name.lower():
        return "sensor"
    if TEMPERATURE.search(name) or _AMBIENT.search(name) or (unit == "%" and name.lower() == "h"):
        return "ambient"
    if unit == "%" and load_catalog().compound_name(name):  # how much of it there is: the answer, not a reading
        return "input"
    if unit in BY_MASS and load_catalog().compound_in(name):
        return "input"
    if _INPUT.search(name) and not PART.search(name):
        return "input"
    return "ambient" if not unit and BOOKKEEPING.search(name) else "sensor"
