"""Test vectors: runs with the answers that Python gives for them."""

from typing import Any

import numpy as np
from scipy.interpolate import PchipInterpolator

from enose.classifiers.compact.amounts import CompactAmounts
from enose.classifiers.compact.base import CompactEstimator
from enose.classifiers.compact.classes import Compact
from enose.classifiers.curves.digest import as_single, block_edges
from enose.classifiers.curves.inputs import Inputs
from enose.classifiers.faults.answers import is_refused, quietly
from enose.recordings.steps import are_steps

MOST_READINGS = 2_000_000
"""In all runs together, which keeps the file near 20 MB. There are at least `FEWEST_RUNS`."""
FEWEST_RUNS = 4
TOLERANCE = 0.01
"""Of a confidence, or of the range of the training amounts. Rounding may send one tree down another branch."""
_ROUNDS = 6
_SCATTER_OF_NOISE = np.sqrt(12 / np.pi)
"""The mean size of the second difference of standard normal noise."""


def vector_runs(model: CompactEstimator, given: Any = None) -> np.ndarray:
    """(run, channel, sample): an even choice of the `given` or of synthetic runs, then one of them with faults."""
    channels, samples = model.inputs_.shape
    room = max(MOST_READINGS // (channels * samples), FEWEST_RUNS)
    source = model.examples_ if given is None else model._read(given, keep_gaps=True)
    chosen = source[np.linspace(0, len(source) - 1, min(len(source), room - FEWEST_RUNS // 2)).astype(int)]
    sound = _synthetic(model, chosen) if given is None else chosen
    return as_single(np.concatenate([sound, _with_faults(sound[-1], model.inputs_)])[:room])


def vectors_text(model: Compact | CompactAmounts, runs: np.ndarray, origin: str) -> str:
    answer = "its class or -1, and the confidence" if isinstance(model, Compact) else "each amount, low and high"
    lines = [
        f"// {origin} The last ones have planted faults.",
        f"// The number of runs. For each, a line for each sample and then Python's answer: {answer}.",
        str(len(runs)),
    ]
    for run, numbers in zip(runs, python_answers(model, runs), strict=True):
        lines += ["", *map(" ".join, run.T.astype(str)), " ".join(f"{value:.8g}" for value in numbers)]
    return "\n".join(lines) + "\n"


def python_answers(model: Compact | CompactAmounts, runs: np.ndarray) -> np.ndarray:
    """A row for each run, as the vectors hold it."""
    with quietly():
        if isinstance(model, CompactAmounts):
            return np.stack(model.estimate(runs)[:3], axis=2).reshape(len(runs), -1)
        probabilities = model.predict_proba(runs)
    classes = np.where(is_refused(model.diagnose(runs)), -1, probabilities.argmax(axis=1))
    return np.c_[classes, probabilities.max(axis=1)]


def tolerances(model: Compact | CompactAmounts) -> np.ndarray:
    return TOLERANCE * (np.ones(1) if isinstance(model, Compact) else np.ptp(model.range_, axis=0))


def _synthetic(model: CompactEstimator, digests: np.ndarray) -> np.ndarray:
    """Smooth curves with the block means, and as much noise as they lack of the scatter."""
    edges, means = block_edges(model.inputs_), digests[..., :-1]
    if len(edges) > edges[-1]:  # each block is one sample
        return means
    times, middles = np.arange(edges[-1]), (edges[:-1] + edges[1:] - 1) / 2
    is_ratio = (model.features_.floor > 0) & (means > 0).all(axis=2, keepdims=True)
    wanted = knots = np.log(means, out=means.copy(), where=is_ratio)
    for _ in range(_ROUNDS):  # a curve through the means does not yet have those means
        curves = PchipInterpolator(middles, knots, axis=2)(np.clip(times, middles[0], middles[-1]))
        np.exp(curves, out=curves, where=is_ratio)
        reached = model._describe(curves)[..., :-1]
        knots = knots + wanted - np.log(reached, out=reached, where=is_ratio)
    lacking = np.maximum(digests[..., -1:] - model._describe(curves)[..., -1:], 0)
    sizes = np.abs(curves) / np.maximum(np.abs(curves).mean(axis=2, keepdims=True), 1e-300)
    return curves + lacking / _SCATTER_OF_NOISE * sizes * np.random.default_rng(0).normal(size=curves.shape)


def _with_faults(run: np.ndarray, inputs: Inputs) -> np.ndarray:
    """No response, a stuck sensor and an open wire. For curves, also a long gap, and a short one or a sleep."""
    flat, stuck, wild, silent, gappy = faulty = np.tile(np.nan_to_num(run), (5, 1, 1)).astype(float)
    samples = run.shape[1]
    flat[:] = flat[:, :1]
    stuck[0] = stuck[0, 0]
    wild[-1, samples // 2 :] = 1e4 * np.abs(wild).max()
    silent[0, samples // 5 : -samples // 5] = np.nan
    gappy[-1, samples // 3] = np.nan
    if sleep := round(inputs.sleep * (inputs.rate or 0)):
        gappy[are_steps(inputs.channels), samples // 3 : samples // 3 + sleep] = np.nan
    return faulty[:3] if inputs.is_table else faulty
