"""Runs that depend on each other, through a property, a copy or time, must not flatter a score."""

import tracemalloc
from pathlib import Path
from runpy import run_path

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from enose.classifiers import audit, evaluate
from enose.classifiers.leaks.copies import find_copies
from enose.recordings import Channel, Layout, Run, from_runs, save

TRIALS = run_path(str(Path(__file__).with_name("trials.py")))
dataset_of = TRIALS["dataset_of"]
SUBJECT = np.arange(80) // 4
SICK = np.where(np.random.default_rng(0).permutation(20)[SUBJECT] % 2, "sick", "well")


def nearest(*steps):
    return make_pipeline(FunctionTransformer(lambda X: X.reshape(len(X), -1)), *steps, KNeighborsClassifier(1))


def noise(*shape, seed=1):
    return np.random.default_rng(seed).normal(50, 1, shape)


def subjects(labels=SICK, **properties):
    return dataset_of(noise(80, 4, 20) + noise(20, 4, 1, seed=2)[SUBJECT], labels, **properties)


def is_whole(result, groups):
    return all(len(set(result.fold[groups == group])) == 1 for group in set(groups))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("cow", np.char.mod("c%d", SUBJECT)),
        ("x", SUBJECT),
        ("body mass", 60 + SUBJECT * 1.37),
        ("seen", np.datetime64("2024-01-01") + SUBJECT),
    ],
)
def test_a_property_that_ties_runs_is_held_out_under_any_name(name, values):
    result = evaluate(subjects(**{name: values}, repeat=np.arange(80) % 4, sex=SUBJECT // 10), nearest())
    assert result.groups == [name] and f"each {name} held out whole" in result.headline
    assert is_whole(result, SUBJECT)
    assert result.interval[0] < 0.5 and result.audit.leaks == []


def test_a_subject_with_one_run_of_another_label_is_still_a_group():
    labels = np.where(np.arange(80) % 8 == 0, SICK[::-1], SICK)
    assert evaluate(subjects(labels, who=SUBJECT), nearest()).groups == ["who"]


def test_subjects_may_be_numbered_anew_for_each_label():
    assert evaluate(subjects(SUBJECT % 2, who=SUBJECT // 2), nearest()).groups == ["who"]


def test_bottles_that_are_numbered_anew_do_not_hide_behind_days():
    data = subjects(SUBJECT % 2, who=SUBJECT // 2, day=np.arange(80) % 4).assign_attrs(groups="day")
    result = evaluate(data, nearest())
    assert result.groups == ["who"] and is_whole(result, SUBJECT)


@pytest.mark.parametrize("pattern", ["P{who}_{repeat}", "logs/{label}-{who}-r{repeat}.csv", "{run}_cow{who}.txt"])
def test_a_subject_is_found_inside_a_name(pattern):
    names = [pattern.format(who=SUBJECT[run], repeat=run % 4, label=SICK[run], run=run) for run in range(80)]
    result = evaluate(subjects(name=np.array(names)), nearest())
    assert is_whole(result, SUBJECT) and "each part of name" in result.headline
    assert result.interval[0] < 0.5
    assert evaluate(dataset_of(noise(80, 4, 20), SICK, name=np.array(names)), nearest()).groups == []


def test_a_name_alone_does_not_clear_a_property_as_a_dose():
    assert evaluate(subjects(ml_subject=np.char.mod("k%d", SUBJECT)), nearest()).groups == ["ml_subject"]
    assert "volume" in evaluate(subjects(volume=2 + SUBJECT / 10), nearest()).audit.untested


def test_a_setting_that_acts_on_all_labels_is_no_group():
    setting = np.arange(80) // 16
    signal = noise(80, 4, 20) + setting[:, None, None]
    assert evaluate(dataset_of(signal, np.arange(80) % 2, fan=setting), nearest()).groups == []


def test_the_widest_tie_is_held_out():
    ward = np.char.add(SICK, (SUBJECT % 3).astype(str))
    result = evaluate(subjects(who=SUBJECT, ward=ward), nearest())
    assert result.groups == ["who", "ward"] and is_whole(result, ward)


def test_days_give_way_to_subjects_who_come_on_every_day():
    result = evaluate(subjects(who=SUBJECT, day=np.arange(80) % 4).assign_attrs(groups="day"), nearest())
    assert result.groups == ["who"] and "day cannot be held out as well as who" in result.notes


def test_a_tie_that_the_user_does_not_hold_out_is_a_leak():
    result = evaluate(subjects(who=SUBJECT), nearest(), groups=[])
    assert result.interval[0] > 0.5 and "who" in result.audit.leaks


def test_a_class_code_or_a_dose_does_not_change_a_sound_split(campaign):
    data = campaign(repeats=12)
    codes = np.unique(data["label"].values, return_inverse=True)[1]
    dose = 10 * codes + np.arange(36) % 2 + 1
    described = data.assign(
        code=("run", codes),
        file=("run", np.char.mod("%d.csv", codes)),
        volume=("run", codes + 2.0),
        strong=("run", dose * 1000),
        set_to=("run", np.char.mod("%d ppm", dose)),
        amount=(("run", "component"), dose[:, None]),
        predicted=data["label"].variable,
    )
    plain, result = evaluate(data, nearest()), evaluate(described, nearest())
    assert (result.score, result.audit.leaks) == (plain.score, [])
    assert plain.caveats() == [] and result.audit.untested == ["code", "file"]
    assert "Each label has its own code, file" in result.headline


def test_the_audit_names_a_group_of_which_each_label_has_one():
    data = dataset_of(noise(80, 4, 1), SICK).assign(board=("run", np.where(SICK == "sick", "A", "B")))
    (check,) = (check for check in audit(data, groups="board").checks if check.name == "board")
    assert "cannot be held out" in check.finding and not check.tested


@pytest.mark.parametrize("samples", [1, 20])
def test_a_channel_that_restates_the_label_is_left_out_and_named(samples):
    signal = noise(80, 4, samples)
    signal[:, 2] = 7 * (SICK == "sick")[:, None]
    result = evaluate(dataset_of(signal, SICK), nearest())
    assert result.interval[0] < 0.5 and result.audit.leaks == ["channel S2"]


def test_a_class_code_with_one_slip_is_still_left_out():
    signal = noise(80, 4, 1)
    signal[:, 2, 0] = 7 * ((SICK == "sick") ^ (np.arange(80) == 5))
    result = evaluate(dataset_of(signal, SICK), nearest())
    assert result.interval[0] < 0.5 and result.audit.leaks == ["channel S2"]


def test_a_subject_s_number_among_the_features_becomes_a_group():
    signal = noise(80, 4, 1)
    signal[:, 2, 0] = 1000 + 7 * SUBJECT
    result = evaluate(dataset_of(signal, SICK), nearest())
    assert result.groups == result.audit.leaks == ["channel S2"] and is_whole(result, SUBJECT)


def test_a_coarse_sensor_is_no_code():
    step = np.arange(240) % 12
    signal = noise(240, 4, 1)
    signal[:, 2] = (signal[:, 2] + 30 * step[:, None]).round()
    assert audit(dataset_of(signal, step % 3)).leaks == []


def test_a_class_code_among_one_channel_s_features_is_left_out():
    signal = noise(80, 1, 5)
    signal[:, 0, 3] = 7 * (SICK == "sick")
    result = evaluate(dataset_of(signal, SICK).assign_attrs(axis="feature"), nearest())
    assert result.interval[0] < 0.5 and "its value 3" in result.audit.checks[3].finding
    assert signal[:, 0, 3].max() == 7


@pytest.mark.parametrize(
    ("samples", "resave"),
    [
        *((samples, resave) for samples in (1, 60) for resave in TRIALS["RESAVES"]),
        (60, lambda values, rng: 1000 * values + 3),
        (60, lambda values, rng: np.concatenate([values[..., 1:], values[..., -1:]], axis=2)),
    ],
)
def test_near_copies_are_held_out_together(samples, resave):
    signal = noise(30, 8, samples)
    copied = np.concatenate([signal, resave(signal, np.random.default_rng(0))])
    result = evaluate(dataset_of(copied, np.tile(np.arange(30) % 3, 2)), nearest(), audit=False)
    assert (result.fold[:30] == result.fold[30:]).mean() > 0.9
    assert result.interval[0] < result.chance and "copy" in result.headline


@pytest.mark.parametrize("scatter", [0, 1e-6, 0.002])
def test_clean_repeats_are_no_copies(campaign, scatter):
    assert evaluate(campaign(noise=scatter), nearest(), audit=False).split == "10 folds, stratified"


def test_runs_that_sleep_at_the_same_instants_are_no_copies():
    rng, codes, time = np.random.default_rng(0), np.arange(120) % 4, np.arange(30)
    sizes = (1 + rng.random((4, 12, 1)))[codes] * rng.normal(1, 0.2, (120, 1, 1)) * rng.normal(1, 0.1, (120, 12, 1))
    signal = 50 + sizes * np.sin(time / 3) + rng.normal(0, 0.002, (120, 12, 30))
    signal = np.where((time + rng.integers(10, size=(120, 1, 1))) % 10 < 5, signal, np.nan)
    found = find_copies(np.concatenate([signal, signal[:10].round(4)]), np.r_[codes, codes[:10]], False)
    assert len(set(found)) == 120 and (found[:10] == found[120:]).all()


def test_a_copy_under_another_day_is_kept_out_of_training():
    signal, day = noise(60, 4, 20), np.arange(60) // 30
    signal[30:50] = signal[:20].round(3)
    result = evaluate(dataset_of(signal, np.arange(60) % 2, day=day), nearest(), groups="day")
    assert result.split.startswith("2 folds") and result.interval[0] < 0.5
    assert (result.predicted == result.truth)[30:50].mean() < 0.8


def test_one_wild_run_makes_no_copies_of_the_others():
    signal = noise(20, 4, 1)
    signal[0] = 1e12
    assert evaluate(dataset_of(signal, np.arange(20) % 2), nearest()).split.endswith("stratified")


@pytest.mark.parametrize("start", [np.arange(200.0), None])
def test_labels_in_blocks_are_split_in_time_and_say_so(start):
    walk, labels, seen = (noise(200, 3, 1) - 50).cumsum(axis=0), np.arange(200) // 50, []

    def record(rows):
        seen.append(np.flatnonzero(np.isin(walk[:, 0, 0], rows[:, 0])))
        return rows

    result = evaluate(dataset_of(walk, labels, start), nearest(FunctionTransformer(record)))
    assert "odour and time cannot be told apart" in result.headline and result.audit.leaks == ["run order"]
    assert len(seen) == 10
    for trained, tested in zip(seen[::2], seen[1::2], strict=True):
        is_same_label = labels[trained, None] == labels[tested]
        assert np.abs(trained[:, None] - tested)[is_same_label].min() > 1


def test_a_few_runs_in_blocks_are_a_leak_though_no_shuffle_can_show_it():
    result = evaluate(dataset_of(noise(6, 3, 20), list("aaabbb"), np.arange(6.0)), nearest())
    assert result.blocks == ["a", "b"] and result.audit.leaks == ["run order"]
    assert result.audit.untested == ["baseline"]


def test_repeated_visits_are_held_out_whole():
    visit = np.arange(72) // 8
    result = evaluate(dataset_of(noise(72, 3, 1), visit % 3, np.arange(72.0)), nearest())
    assert is_whole(result, visit) and result.blocks == [] and result.audit.leaks == ["run order"]


def test_blanks_between_the_runs_do_not_hide_blocks():
    labels = np.where(np.arange(60) % 2, "air", np.repeat(list("abc"), 20))
    assert audit(dataset_of(noise(60, 3, 20), labels, np.arange(60.0))).leaks == ["run order"]


def test_sorting_by_label_is_no_leak(campaign):
    data = campaign().sortby("label")
    result = evaluate(data.assign(start=data["start"] * np.nan), nearest())
    assert result.split.endswith("stratified") and result.caveats() == ["Clues not tested: run order"]


@pytest.mark.parametrize(("model", "params"), [("default", {}), ("reservoir", {"units": 10})])
def test_a_failed_measurement_is_counted_and_is_not_correct(campaign, model, params):
    data = campaign()
    ales = np.flatnonzero(data["label"].values == "ale")[:2]
    data["signal"][ales, 1, 60:] = 1e9
    result = evaluate(data, model, params=params, folds=3)
    assert [each["run"] for each in result.as_dict()["unanswered"]] == ales.tolist()
    assert result.accuracy == pytest.approx(22 / 24) and "No answer for 2 of 24 runs" in result.headline
    assert (result.classes[-1], result.confusion[0, -1]) == ("no answer", 2)
    assert not result.timeline or result.timeline.accuracy.max() <= 22 / 24


def test_one_long_run_does_not_pad_the_others():
    layout = Layout([Channel("a", "V"), Channel("b", "V")], 1.0, "synthetic")
    runs = [Run(noise(2, 20 if n else 200_000, seed=n), "ab"[n % 2]) for n in range(100)]
    tracemalloc.start()
    result = evaluate(from_runs(layout, runs), nearest(), folds=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(result.runs) == 100 and peak < 80e6  # the padded array has 320 MB


def test_leaks_lead_the_text_the_json_and_the_page(enose, tmp_path):
    labels = np.repeat(["$5 to $8", "白酒", "<b>\x1b[2J"], 8)
    save(dataset_of(noise(24, 3, 1), labels, np.arange(24.0)), "runs.nc")
    shown = enose("evaluate", "runs.nc", "-o", "report.html").out
    found = enose("evaluate", "runs.nc", "--json").json
    assert (found["leaks"], found["untested"], found["blocks"]) == (["run order"], ["baseline"], sorted(set(labels)))
    assert shown.splitlines()[0] == found["headline"]
    assert all(words in found["headline"] for words in ("LEAK", "run order", "not tested: baseline"))
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.index(found["headline"]) < page.index("<img")
    assert "<td>白酒</td>" in page and "<td>$5 to $8</td>" in page and "\x1b" not in page + shown


def test_datasets_with_no_odour_are_not_flattered():
    results = [evaluate(TRIALS["odourless"](seed)[1], nearest()) for seed in range(24)]
    assert sum(map(TRIALS["is_flattered"], results)) <= 1
    assert sum(not result.audit.leaks for result in results) >= 10  # naming a leak in all would pass too


def test_sound_campaigns_are_not_flagged():
    assert not any(TRIALS["is_flagged"](evaluate(TRIALS["sound_campaign"](seed), nearest())) for seed in (1, 2))
