"""A failed measurement gets no answer and a reason, and a sound one keeps its answer."""

import numpy as np
import pytest
from scipy.signal import lfilter

from enose.classifiers import NO_ANSWER, NoAnswerWarning, create, diagnose, model_names, predict, save_model, train
from enose.classifiers.learning.discriminant import fit_discriminant
from enose.recordings import Channel, Layout, Run, from_runs, load, save

NOISE = np.random.default_rng(0).lognormal(0, 0.002, (4, 120))
QUICK = {"epochs": 2, "most_updates": 50, "units": 10, "hidden": (6,), "trees": 3}
WIRE = "B reads as an open or shorted wire"
REASONS = ["no sensor responds", "no sensor responds", WIRE, f"{WIRE} from about 30 s", f"{WIRE} from about 30 s", WIRE]
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture
def failed(campaign):
    """Six failed runs in the order of REASONS, then three sound ones."""
    data = campaign(seed=1, repeats=3)
    signal = data["signal"].values
    signal[0, :4] = 20 * NOISE
    signal[1, :4] = 20
    signal[2, 1] = np.where(NOISE[0] > 1, 1e4, 5e3)
    signal[3, 1, 60:] = 1e6
    signal[4, 1, 60:] = 60 * NOISE[0, 60:]  # a floating input, not far from the readings of training
    signal[5, 1, 90:] = np.nan
    return data


@pytest.mark.parametrize("name", [*(name for name in model_names() if "concentration" not in name), "unknown"])
def test_no_model_answers_a_failed_run(name, campaign, failed):
    model = create("default", unknown=True) if name == "unknown" else create(name)
    model.set_params(**{key: value for key, value in QUICK.items() if key in model.get_params()})
    model.fit(campaign(repeats=4))
    refused = [True] * 6 + [False] * 3
    with pytest.warns(NoAnswerWarning, match=r"6 of 9 runs \(run 0: no sensor responds"):
        assert (model.predict(failed) == NO_ANSWER).tolist() == refused
    columns = predict(model, failed).columns
    assert all(reason.startswith(start) for reason, start in zip(columns["reason"], REASONS, strict=False))
    for values in columns.values():
        if values.dtype.kind == "f":
            assert np.isnan(values).tolist() == refused


@pytest.mark.parametrize(("classes", "marker"), [([0, 1, 2], -1), ([-1, 0, 1], -2)])
def test_numeric_labels_stay_numbers(campaign, classes, marker):
    data = campaign()
    curves = data["signal"].values[:, :4]
    model = create("default").fit(curves, np.array(classes)[np.unique(data["label"], return_inverse=True)[1]])
    with pytest.warns(NoAnswerWarning):
        assert model.predict(20 * NOISE[None]).tolist() == [marker]


def test_among_numbers_no_answer_is_not_unknown(campaign):
    curves, labels = campaign()["signal"].values[:, :4], np.unique(campaign()["label"], return_inverse=True)[1]
    cider = campaign(["cider"], repeats=1)["signal"].values[:, :4]
    with pytest.warns(NoAnswerWarning):
        answers = create("default", unknown=True).fit(curves, labels).predict(np.r_[cider, 20 * NOISE[None]])
    assert answers.tolist() == [-1, -2]


@pytest.mark.parametrize(("first", "level"), [(0, 20), (60, 20), (60, 500)])
def test_an_open_input_that_scatters_gets_no_answer(campaign, first, level):
    model, new = create("unit-transfer").fit(campaign()), campaign(seed=1)
    new["signal"][:, 1, first:] = level * np.random.default_rng(0).lognormal(0, 0.3, (24, 120 - first))
    assert all(diagnosis.reason.startswith(WIRE) for diagnosis in diagnose(model, new))


def test_a_logger_that_repeats_itself_gets_no_answer_though_coarse_readings_stand_still(campaign):
    known, new = campaign(), campaign(seed=1)
    for data in (known, new):
        data["signal"][:] = (10 * data["signal"]).round()
    new["signal"][:12, :, 40:] = new["signal"].values[:12, :, 40:41]
    reasons = [diagnosis.reason for diagnosis in diagnose(create("unit-transfer").fit(known), new)]
    assert all("the link was lost" in reason for reason in reasons[:12]) and not any(reasons[12:])


def test_adaptive_answers_with_a_dead_sensor_only_once_it_has_left_it_out(campaign):
    model, new = create("adaptive").fit(campaign()), campaign(seed=1)
    new["signal"][:, 0] = 20 * NOISE[0]
    assert set(diagnose(model, new)) == {("A responded in training but is dead now", ("A",))}
    np.testing.assert_array_equal(model.adapt(new).predict(new), new["label"])


def test_the_command_gives_reasons_and_fails(enose, campaign, failed):
    save_model(train(campaign(repeats=4), "reservoir", units=10), "nose.model")
    save(failed, "new.nc")
    for _ in range(2):
        outcome = enose("predict", "nose.model", "new.nc", "-o", "answers.csv")
        assert outcome.status == 1 and "3 of 9 runs (33.3%) match their label; 6 got no answer" in outcome.out
    assert "no answer for 2 of 9 runs: no sensor responds" in outcome.err
    before = load("new.nc")["signal"].values
    assert enose("train", "answers.csv", "-o", "new.nc").status == 2
    np.testing.assert_array_equal(load("new.nc")["signal"], before)


def test_failed_runs_do_not_teach_that_they_are_normal(campaign, failed):
    data = campaign()
    data["signal"][:4] = failed["signal"].values[:4]
    with pytest.warns(NoAnswerWarning, match="left out of training: run 0: no sensor responds"):
        model = create("default").fit(data)
    assert list(model.left_out_) == [0, 1, 2, 3]
    assert [bool(each.reason) for each in diagnose(model, failed)] == [True] * 6 + [False] * 3


def test_weak_doses_spikes_and_sensors_that_never_worked_keep_their_answers(campaign):
    known, new = campaign(), campaign(seed=1)
    known["signal"][:, 3] = new["signal"][:, 3] = 20.0
    new["signal"][:8] = new["signal"][:8, :, :1].values ** 0.9 * new["signal"][:8] ** 0.1
    new["signal"][8, 0, 70] = 1e6
    new["signal"][9, 0] *= 50  # a fresh sensor, or another unit
    assert not any(each.reason or each.dead for each in diagnose(train(known, "unmix"), new))


def test_a_table_may_dip_below_zero_but_not_stick_or_run_wild():
    table = np.random.default_rng(0).uniform(0.05, 3, (23, 3, 4))
    table[20, 1, 3], table[21, 1], table[22, 1, 2:] = -0.02, 1.0, 1e6
    model = create("unit-transfer").fit(table[:20], np.arange(20) % 2)
    assert [diagnosis.dead for diagnosis in diagnose(model, table[20:])] == [(), ("channel 1",), ("channel 1",)]


def test_a_blank_class_is_answered_and_hides_no_dead_sensor(campaign):
    known, new, rng = campaign(), campaign(seed=1, repeats=2), np.random.default_rng(1)
    known["signal"][:6, :4] = rng.lognormal(3, 0.002, (6, 4, 120))
    new["signal"][:3, :4] = rng.lognormal(3, 0.002, (3, 4, 120))
    new["signal"][3:, 0] = 20 * NOISE[0]
    model = create("pca-svm").fit(known, ["air"] * 6 + known["label"].values[6:].tolist())
    result = predict(model, new).columns
    assert result["predicted"].tolist() == ["air"] * 3 + [NO_ANSWER] * 3
    assert result["dead"].tolist() == [""] * 3 + ["A"] * 3


def test_one_step_of_the_converter_is_no_broken_wire(campaign):
    known, new = campaign(), campaign(seed=1)
    known["signal"][:, 3] = new["signal"][:, 3] = 29.0
    known["signal"][:2, 3, 115:] = new["signal"][:, 3, 60:] = 30.0
    model = create("unit-transfer").fit(known)
    assert not model.left_out_ and not any(diagnosis.reason for diagnosis in diagnose(model, new))


def test_a_blank_of_constant_readings_hides_no_frozen_logger(campaign):
    known, new = campaign(), campaign(seed=1)
    known["signal"][:6] = 20
    new["signal"][:12, :, 40:] = new["signal"].values[:12, :, 40:41]
    new["signal"][12:14] = 20
    new["signal"][13, 0, 30:] = 20.01
    model = create("unit-transfer").fit(known, ["air"] * 6 + known["label"].values[6:].tolist())
    reasons = [diagnosis.reason for diagnosis in diagnose(model, new)]
    assert all("the link was lost" in reason for reason in reasons[:12]) and not any(reasons[12:])


def test_a_blank_of_constant_readings_hides_no_broken_wire(campaign):
    known, new = campaign(), campaign(seed=1, repeats=2)
    known["signal"][:6, :4] = 20
    new["signal"][:, 1, 60:] = 200 * NOISE[0, 60:]
    model = create("unit-transfer").fit(known, ["air"] * 6 + known["label"].values[6:].tolist())
    assert {diagnosis.reason for diagnosis in diagnose(model, new)} == {f"{WIRE} from about 30 s"}


@pytest.mark.parametrize("unknown", [False, True])
def test_default_answers_without_a_dead_sensor(campaign, unknown):
    model, new = create("default", unknown=unknown).fit(campaign(repeats=15)), campaign(seed=1)
    for channel in range(4):
        new["signal"][channel::4, channel] = 20 * NOISE[0]
    result = predict(model, new)
    assert result.summary["accuracy"] > 0.9 and not result.unanswered
    assert result.columns["dead"].tolist() == list("ABCD") * 6
    new["signal"][:, :3] = 20
    assert predict(model, new).unanswered == 24


def test_default_is_not_misled_by_a_dead_sensor_that_some_odour_leaves_quiet():
    rng, labels = np.random.default_rng(0), np.arange(120) % 3
    sizes = np.array([[1, 1, 0.8, 0.5], [0, 0.7, 1, 0.5], [1, 0.5, 0.5, 1]])[labels] * rng.lognormal(0, 0.05, (120, 4))
    sizes[60:, 0] = 0
    curves = sizes[..., None] * (1 - np.exp(-np.arange(60) / 10)) + rng.normal(0, 0.01, (120, 4, 60))
    assert create("default").fit(curves[:60], labels[:60]).score(curves[60:], labels[60:]) > 0.95


def test_leaving_features_out_equals_inverting_the_smaller_scatter():
    rng, codes = np.random.default_rng(0), np.arange(12) % 2
    fitted = fit_discriminant(rng.normal(size=(12, 20)), codes)[0]
    points = rng.normal(size=(3, 20))
    points[:, :7] = np.nan
    scatter = np.linalg.inv(np.eye(20) - fitted.deflation @ fitted.deflation.T)[7:, 7:]
    gaps = (((points - fitted.centre) / fitted.scale)[:, None] - fitted.means)[..., 7:]
    np.testing.assert_allclose(fitted.distances(points), (gaps @ np.linalg.inv(scatter) * gaps).sum(axis=2))


def test_a_stream_withdraws_its_answer(campaign, failed):
    model = create("reservoir", units=10).fit(campaign())
    for run, curves in enumerate(failed["signal"].values[:, :4]):
        stream = model.stream()
        labels = [stream.update(sample).label for sample in curves.T]
        assert (labels[-1] == NO_ANSWER) == bool(stream.reason) == (run < 6)
        if run in (0, 2, 3):
            assert set(labels[60:]) == {NO_ANSWER}
        if run == 3 or run >= 6:
            assert NO_ANSWER not in labels[:60]


def log(seed):
    rng = np.random.default_rng(seed)
    ppm = rng.uniform(0, 100, (2, 30)).repeat(40, axis=1)
    signal = 20 + lfilter([0.05], [1, -0.95], np.array([[1, 0.2], [0.3, 1], [1, 1]]) @ ppm)
    channels = [Channel("CO", "ppm", "input"), Channel("H2", "ppm", "input"), *(Channel(name, "uS") for name in "ABC")]
    return from_runs(Layout(channels, 1, "synthetic"), [Run(np.vstack([ppm, rng.normal(signal, 0.02)]))])


@pytest.mark.parametrize(
    ("span", "reading", "reason"),
    [
        (slice(0, 1200), 1e6, WIRE),
        (slice(600, 1200), 0.0, WIRE),
        (slice(600, 605), 1e6, WIRE),
        (slice(0, 1200), np.random.default_rng(0).normal(20, 0.02, 1200), "B responded in training but is dead"),
    ],
)
def test_concentrations_stop_while_a_sensor_has_failed(span, reading, reason):
    model, data = create("reservoir-concentration", units=8).fit(log(0)), log(1)
    sound = model.predict(data)[0]
    data["signal"][0, 3, span] = reading
    with pytest.warns(NoAnswerWarning, match=reason):
        estimates = model.predict(data)[0]
    is_missing = np.isnan(estimates[0])
    assert is_missing[span].all() and is_missing.sum() < span.stop - span.start + 10
    assert np.abs(estimates - sound)[:, ~is_missing].sum() < 1200
    stream = model.stream()
    last = [stream.update(sample) for sample in data["signal"].values[0, 2:, : span.stop].T][-1]
    assert np.isnan(last).all() and stream.reason.startswith(reason)


def test_a_flat_log_is_clean_air_unless_gas_was_fed():
    model, data = create("reservoir-concentration", units=8).fit(log(0)), log(1)
    data["signal"][0, 2:] = np.random.default_rng(0).normal(20, 0.02, (3, 1200))
    assert diagnose(model, data)[0].reason.startswith("no sensor responds")
    data["signal"][0, :2] = 0
    assert not diagnose(model, data)[0].reason


def test_a_model_remembers_where_its_runs_were_cut(enose, campaign):
    save(campaign().drop_vars(["exposure_start", "exposure_end"], errors="ignore"), "runs.nc")
    assert "from 30 s on" in enose("train", "runs.nc", "--since", "30 s", "--until", "50 s", "-o", "late.model").out
    whole = enose("predict", "late.model", "runs.nc", "--json").json
    assert whole["summary"]["accuracy"] == 1
    assert whole == enose("predict", "late.model", "runs.nc", "--since", "30 s", "--json").json


@pytest.mark.parametrize("name", ["default", "reservoir", "compact"])
def test_a_cell_whose_zero_has_changed_sign_is_sound(name):
    def cells(zero):
        rng, rise = np.random.default_rng(0), 1 - np.exp(-np.maximum(np.arange(120) - 20, 0) / 10)
        sizes = {"fumes": np.array([[30], [5], [0]]), "smog": np.array([[5], [30], [0]])}
        runs = [Run(rng.normal(zero + sizes[x] * rise, 0.5), x, exposure=(20, 120)) for x in list(sizes) * 6]
        return from_runs(Layout([Channel(name, "nA") for name in ("CO", "OX", "OX_AE")], 1.0, "synthetic"), runs)

    later = cells(-40)
    assert create(name).fit(cells(20)).predict(later).tolist() == later["label"].values.tolist()
    mixed = cells(20)
    mixed["signal"][0] -= 25
    assert not create(name).fit(mixed).left_out_


def test_one_count_on_an_averaged_channel_is_no_broken_wire(campaign):
    data = campaign(repeats=4)
    curves, labels = data["signal"].values[:, :4].copy(), data["label"].values
    curves[:, 3] = np.resize([27, 28, 29], (12, 1))
    curves[:, 3, 30] += 0.04  # one reading of the 25 that were averaged was a count higher
    curves[0, 3, 40:45] += 0.04
    new = curves[:4].copy()
    new[0, 3, 60:] += 1
    new[1, 3] += np.random.default_rng(0).integers(25, size=120) / 25
    new[2, 3, 60:] = 300
    new[3, 3] += np.random.default_rng(0).integers(25, size=120)
    diagnoses = diagnose(create("default").fit(curves, labels), new)
    assert [bool(each.reason) for each in diagnoses] == [False, False, True, True]
