"""Accuracy on the ten real drift batches. Batches 6 to 10 played no part in choosing the method or its settings."""

import numpy as np
import pytest
from sklearn.svm import SVC

from enose.classifiers.compensation import Adaptive, BatchStandardised, ComponentCorrection, UnitTransfer
from enose.recordings.importers import import_files

LABELS = 20
SEEDS = 10


@pytest.fixture(scope="module")
def batches(real_data):
    dataset = import_files(sorted((real_data / "uci-drift").glob("batch*.dat"))).dataset
    # Shuffled, because the files keep runs of one gas together.
    order = np.random.default_rng(0).permutation(dataset.sizes["run"])
    X, y, batch = (dataset[name].values[order] for name in ("signal", "label", "batch"))
    return [(X[batch.astype(int) == number], y[batch.astype(int) == number]) for number in range(1, 11)]


@pytest.fixture
def report(figure):
    def record(name, scores, target=""):
        scores = 100 * np.asarray(scores)
        figure(f"{name}, batches 2-10 (%)", float(scores.mean()), target)
        parts = f"2-5 {scores[:4].mean():.1f}, 6-10 {scores[4:].mean():.1f}, each {scores.round(1).tolist()}"
        figure(f"{name}, by batch", parts)
        return scores.mean()

    return record


def in_order(model, batches):
    model.fit(*batches[0])
    return [model.adapt(X).score(X, y) for X, y in batches[1:]]


def from_previous(model, batches):
    return [in_order(model, batches[first : first + 2])[0] for first in range(9)]


def with_labels(model, batches, seed):
    rng, scores = np.random.default_rng(seed), []
    model.fit(*batches[0])
    for X, y in batches[1:]:
        hidden = rng.permutation(len(y)) >= LABELS
        scores.append(model.adapt(X, np.where(hidden, None, y)).score(X[hidden], y[hidden]))
    return scores


def test_labels_from_batch_1(batches, report):
    fixed = Adaptive().fit(*batches[0])
    report("adaptive, batch 1, never adapting", [fixed.score(X, y) for X, y in batches[1:]])
    assert report("adaptive, batch 1", in_order(Adaptive(), batches), 86) > 72.2


def test_labels_from_the_batch_before(batches, report):
    report(
        "adaptive, batch before, not adapting", [Adaptive().fit(*batches[n]).score(*batches[n + 1]) for n in range(9)]
    )
    assert report("adaptive, batch before", from_previous(Adaptive(), batches), 91) > 81.5


def test_labels_from_all_earlier_batches(batches, report):
    model, scores = Adaptive().fit(*batches[0]), []
    for X, y in batches[1:]:
        scores.append(model.adapt(X).score(X, y))
        model.adapt(X, y)
    assert report("adaptive, each batch labelled after it is scored", scores) > 81.5


def test_a_flat_table(batches, report):
    flat = [(X.reshape(len(X), -1), y) for X, y in batches]
    assert report("adaptive, batch 1, 128 unnamed columns", in_order(Adaptive(), flat)) > 72.2


def test_half_of_each_batch_against_the_other(batches, figure):
    halves = [[(X[::2], y[::2]), (X[1::2], y[1::2])] for X, y in batches]
    ours = 100 * np.mean([in_order(Adaptive(), pair) for pair in halves])
    plain = 100 * np.mean([BatchStandardised().fit(*train).score(*test) for train, test in halves])
    figure("no drift: adaptive, logistic regression (%)", f"{ours:.1f}, {plain:.1f}")
    assert ours > plain - 0.5


def test_twenty_labels_from_each_batch(batches, report, figure):
    scores = np.array([with_labels(Adaptive(), batches, seed) for seed in range(SEEDS)])
    means = 100 * scores.mean(axis=1)
    figure("adaptive, 20 labels, range over seeds", f"{means.min():.1f} to {means.max():.1f}")
    assert report("adaptive, 20 labels", scores.mean(axis=0), 92) > 80.8


def test_the_established_corrections(batches, report):
    for model in (ComponentCorrection, UnitTransfer):
        scores = [with_labels(model(), batches, seed) for seed in range(3)]
        report(f"{model.__name__}, 20 labels", np.mean(scores, axis=0))
    report("ComponentCorrection, batch 1", in_order(ComponentCorrection(), batches))
    report("BatchStandardised, batch before", from_previous(BatchStandardised(), batches))
    # An independent implementation of the same textbook method scores 69.0.
    assert report("BatchStandardised, batch 1", in_order(BatchStandardised(), batches)) == pytest.approx(69.0, abs=1)


def test_adapting_time(batches, figure, best_time):
    X, y = batches[-1]
    ours = best_time(lambda: Adaptive().fit(*batches[0]).adapt(X).predict(X))
    plain = best_time(lambda: BatchStandardised(SVC()).fit(*batches[0]).adapt(X).predict(X))
    figure(f"adaptive: fit, adapt to and predict {len(y)} runs (s)", ours)
    figure("the same, relative to a standardised RBF SVM", ours / plain)
    assert ours < 5
