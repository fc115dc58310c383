import pint
import pytest

from enose.physics.catalog import load_catalog
from enose.physics.errors import InputError
from enose.physics.units import to_unit


@pytest.mark.parametrize(
    ("text", "unit", "expected"),
    [
        ("65 °C", "K", 338.15),
        ("65degC", "K", 338.15),
        ("149 degF", "degC", 65),
        ("5 µL", "m^3", 5e-9),
        ("5 μl", "m^3", 5e-9),
        ("300 mL/min", "m^3/s", 5e-6),
        ("0,5 s", "s", 0.5),
        ("45 %RH", "", 0.45),
        ("4.7 kΩ", "ohm", 4700),
        ("2 °C", "delta_degC", 2),
        (pint.Quantity(65, "degC"), "K", 338.15),
        (pint.Quantity(300, "mL/min"), "L/min", 0.3),
    ],
)
def test_quantities(text, unit, expected):
    assert to_unit(text, unit) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (5, "needs a unit"),
        ("5 kg", "wrong unit"),
        ("1,000 s", "ambiguous"),
        ("9 s**9**9**9", "wrong unit"),
        ("soon", "not a number"),
    ],
)
def test_bad_quantities_name_the_field(text, complaint):
    with pytest.raises(InputError, match=f"duration: .*{complaint}"):
        to_unit(text, "s", "duration")


def test_every_source_names_a_real_parameter():
    catalog = load_catalog()
    for name in [*catalog.parts, *catalog.compounds]:
        entry = catalog.find(name)
        known = [parameter.name for parameter in entry.parameters()]
        for listed in (listed for names in [*entry.sourced.values(), *entry.fitted.values()] for listed in names):
            assert any(f"{parameter}.".startswith(f"{listed}.") for parameter in known), (name, listed)


def test_a_changed_value_loses_its_source():
    sensor = load_catalog().sensor({"part": "tgs 2611", "Rise": "9 s"})
    assert (sensor.rise, sensor.origin_of("rise")[0], sensor.origin_of("recovery")[0]) == (9, "assumed", "sourced")


def test_a_users_catalogue(tmp_path):
    (tmp_path / "mine.yaml").write_text(
        "compounds: {limonene: {vapour_pressure: 200 Pa}}\n"
        "sensors: {mine: {gases: {limonene: {knee: 2 ppm}}}, hot: {part: TGS2620, heater_voltage: 5.5 V}}\n"
        "coatings: {wax: {thickness: 50 nm}}"
    )
    catalog = load_catalog(tmp_path / "mine.yaml")
    assert catalog.sensor("mine").gases["limonene"].knee == pytest.approx(2e-6)
    assert catalog.sensor("hot").baseline == catalog.sensor("TGS2620").baseline
    assert catalog.sensor("wax").kind == "qcm"
    assert load_catalog().part_name("mine") is None
