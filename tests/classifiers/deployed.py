"""A deployed model under gcc, beside Python. The tests and the benchmarks share this."""

import re
import subprocess

import numpy as np

from enose.classifiers import deploy
from enose.classifiers.deployment.vectors import python_answers, vectors_text
from enose.classifiers.faults.answers import quietly

STRICT = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wdouble-promotion", "-Wshadow", "-Werror"]
ANSWERED, NO_RESPONSE, BROKEN_WIRE, DEAD_SENSOR = 0, 2, 3, 4


def compiled(model, folder, *flags):
    deploy(model, folder)
    subprocess.run(
        ["gcc", *STRICT, *flags, "enose_model.c", "test/check.c", "-lm", "-o", "check"], cwd=folder, check=True
    )
    return folder


def check(folder, *arguments):
    return subprocess.run([folder / "check", *arguments], cwd=folder, capture_output=True, text=True)


def c_answers(model, folder, runs):
    """For (run, channel, sample) readings: each answer as it is printed, its status, and its failed channel."""
    (folder / "own.txt").write_text(vectors_text(model, runs.astype(np.float32), ""))
    found = re.findall(r"(.*), status (\d), failed channel (-?\d+)", check(folder, "own.txt").stdout)
    assert len(found) == len(runs)
    return [(answer, int(status), int(channel)) for answer, status, channel in found]


def python_statuses(model, runs):
    """The status that each of Python's reasons stands for."""
    words = {"no sensor responds": NO_RESPONSE, "wire": BROKEN_WIRE, "link": BROKEN_WIRE, "dead": DEAD_SENSOR}
    reasons = [diagnosis.reason for diagnosis in model.diagnose(runs)]
    return [next(code for word, code in words.items() if word in reason) if reason else ANSWERED for reason in reasons]


def differences(model, folder, runs):
    """For each run: whether its label or its status differs from Python's, and by how much its numbers do.

    Amounts and their intervals count as shares of the range in training, or of the amount if that is larger.
    """
    answers, statuses, _ = zip(*c_answers(model, folder, runs), strict=True)
    differs, expected = np.not_equal(statuses, python_statuses(model, runs)), python_answers(model, runs)
    if hasattr(model, "classes_"):
        labels, confidences = zip(*(answer.rsplit(", confidence ", 1) for answer in answers), strict=True)
        with quietly():
            differs |= np.not_equal(labels, model.predict(runs).astype(str))
        numbers = np.array(confidences, float)
        differs |= np.isnan(numbers) != np.isnan(expected[:, 1])
        return differs, np.nan_to_num(np.abs(numbers - expected[:, 1]))
    numbers = np.array([re.sub(r"[(),]|to", " ", answer).split() for answer in answers], float)
    differs |= (np.isnan(numbers) != np.isnan(expected)).any(axis=1)
    sizes = np.maximum(np.ptp(model.range_, axis=0).repeat(3), np.abs(expected))
    return differs, np.nan_to_num(np.abs(numbers - expected) / sizes).max(axis=1)


def with_faults(runs, seed, has_gaps=True):
    """Each run with one random fault of random size, so that many lie near a threshold."""
    rng, faulty = np.random.default_rng(seed), runs.astype(np.float32)
    for run in faulty:
        samples = run.shape[1]
        channel, start = run[rng.integers(len(run))], rng.integers(samples)
        size, kind = 10 ** rng.uniform(-2.5, 0), rng.integers(10 if has_gaps else 9)
        if kind == 0:
            run[:] = run[:, :1] + size * (run - run[:, :1])
        elif kind == 1:
            channel[:] = channel[0] + size * (channel - channel[0])
        elif kind == 2:
            channel[start:] *= size ** rng.choice([-2, 2])
        elif kind == 3:
            channel *= size ** rng.choice([-2, 2])
        elif kind == 4:
            channel += size * np.ptp(channel) * rng.normal(size=samples)
        elif kind == 5:
            channel[start:] = channel[start]
        elif kind == 6:
            run[:, start:] = run[:, start, None]
        elif kind == 7:
            channel[:] = channel[0]
        elif kind == 8:
            channel[start] = rng.choice([0, -1e3, 1e6, 3e38])
        else:
            channel[start : start + rng.integers(1, 6)] = np.nan
    return faulty
