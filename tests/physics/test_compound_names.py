import pytest

from enose.physics.catalog import load_catalog
from enose.physics.compounds import Compound
from enose.physics.errors import InputError, unknown_name
from enose.physics.yaml_files import parse_yaml
from enose.twin.rig import Rig

OTHER_CHEMICALS = [
    *("N2O", "CS2", "SO3", "O2", "C2H6", "NO3", "H2O2", "ethane", "propanal", "propene", "hexene", "menthane"),
    *("3-butanol", "methanal", "methyl acetate", "ethyl salicylate", "diethyl sulfide", "dimethyl sulfite", "acetoin"),
    *("ethylene oxide", "hydrogen peroxide", "carbon disulfide"),
]


@pytest.mark.parametrize("look_up", [load_catalog().known_compound, load_catalog().find])
def test_an_unknown_compound_is_not_answered_with_another(look_up):
    for name in OTHER_CHEMICALS:
        with pytest.raises(InputError) as error:
            look_up(name)
        meant = str(error.value).partition("did you mean ")[2].rstrip("?").split(" or ")
        assert not any(map(load_catalog().compound_name, meant)), name


def test_no_bundled_compound_is_offered_for_another_wherever_names_are_listed():
    names = list(load_catalog().compounds)
    for form in ("{}", "true {}", "{}_ppm"):
        for name in set(names) - {"water", "LPG"}:
            others = [form.format(other) for other in names if other != name]
            assert "did you mean" not in str(unknown_name("column", form.format(name), others)), name


@pytest.mark.parametrize(("typed", "meant"), [("etanol", "ethanol"), ("Amonia", "ammonia"), ("acetoen", "acetone")])
def test_a_slip_of_the_keys_is_still_helped(typed, meant):
    with pytest.raises(InputError, match=rf"did you mean {meant}\?"):
        load_catalog().known_compound(typed)
    assert f"did you mean {meant}?" in str(unknown_name("column", typed, ["methanol", meant]))


def test_the_same_chemical_under_a_longer_name_is_offered():
    assert "did you mean NO2(GT)?" in str(unknown_name("input", "NO2", ["CO2(GT)", "NO2(GT)"]))


def test_nitric_oxide_is_a_name_in_yaml():
    assert parse_yaml(b"{NO: [NO, no, yes]}", "file") == {"NO": ["NO", False, True]}


def test_a_stored_compound_stays_as_it_is_when_the_catalogue_gains_its_name():
    stored = {"ozone": Compound().to_data(), "isoprene": Compound(reactivity=1).to_data()}
    rig = Rig.parse({"compounds": stored, "sensors": [{"kind": "mos", "gases": {"ozone": {"knee": "1 ppm"}}}]})
    assert list(rig.sensors[0].gases) == ["ozone"]
    assert {name: rig.compound(name).to_data() for name in stored} == stored
