"""`default` on the seven real recognition tasks, each with its fixed splits."""

import numpy as np
import pytest

from enose.classifiers import create

BEST_PEERS = {
    "wine": 98.7,
    "qcm-vapours": 50.0,
    "qcm-liquors": 19.1,
    "five-boards": 88.3,
    "home": 85.9,
    "solvent-mixtures": 94.2,
    "bme688-two-units": 53.5,
}


def splits(real_data, task):
    """The training runs, labels and groups, and the test runs and labels."""
    data = np.load(real_data / "recognition" / f"{task}.npz")
    runs, labels, groups = data["X"], data["y"].astype(str), data["groups"]
    for role in data["role"]:
        yield runs[role == 1], labels[role == 1], groups[role == 1], runs[role == 2], labels[role == 2]


def test_accuracy_and_confidence(real_data, figure):
    accuracies, gaps = [], []
    for task, peer in BEST_PEERS.items():
        correct, confidence = [], []
        for runs, labels, groups, new, truth in splits(real_data, task):
            model = create("default").fit(runs, labels, groups)
            correct.extend(model.predict(new) == truth)
            confidence.extend(model.predict_proba(new).max(axis=1))
        accuracies.append(100 * np.mean(correct))
        gaps.append(100 * np.mean(confidence) - accuracies[-1])
        figure(f"default, {task}", f"{accuracies[-1]:.1f} %, confidence {np.mean(confidence):.0%}", f"peer {peer}")
    figure("default, mean of the tasks", np.mean(accuracies), ">= 73")
    assert np.mean(accuracies) > np.mean(list(BEST_PEERS.values()))
    assert np.abs(gaps).max() <= 10


@pytest.mark.parametrize("task", ["wine", "five-boards", "home", "solvent-mixtures"])
def test_unknown(task, real_data, figure):
    """Each class in turn is left out of each split's training runs."""
    shares = []
    for runs, labels, groups, new, truth in splits(real_data, task):
        for novel in np.intersect1d(labels, truth):
            known = labels != novel
            model = create("default", unknown=True).fit(runs[known], labels[known], groups[known])
            strangeness = model.strangeness(new)
            of_novel, of_known = strangeness[truth == novel], strangeness[truth != novel]
            at_five = of_novel > np.nanquantile(of_known, 0.95)
            shares.append([(of_novel > 1).mean(), (of_known > 1).mean(), at_five.mean()])
    caught, alarms, caught_at_five = np.mean(shares, axis=0)
    figure(f"unknown, {task}", f"{caught:.0%} at {alarms:.0%} false alarms; {caught_at_five:.0%} at 5%", "80 % at 5 %")
    assert caught > alarms
