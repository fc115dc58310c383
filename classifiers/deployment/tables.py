"""A compact model's numbers, under the names that the templates use. Each tuple follows a struct's members."""

from collections import Counter
from typing import Any

import numpy as np

from enose.classifiers.compact.amounts import LEAF_STEPS, CompactAmounts
from enose.classifiers.compact.base import CompactEstimator
from enose.classifiers.compact.classes import FOREST_SHARE, Compact
from enose.classifiers.compact.forest import Forest
from enose.classifiers.curves import digest
from enose.classifiers.curves.inputs import Inputs, longest_gap
from enose.classifiers.faults import liveness, outlines
from enose.classifiers.faults.answers import NO_ANSWER
from enose.recordings.steps import LONGEST_SLEEP, are_steps, longest_sleep

MOST_FEATURES, MOST_SAMPLES = 2**16, 10**7
"""What the C code's whole numbers can count."""
AVR_ARRAY_BYTES, AVR_TABLE_BYTES = 2**15 - 1, 56_000
"""An AVR's compiler takes no larger array. Its pointers reach only the first 64 kB of flash."""
LEAST_SWING = 1e-25
"""`NO_SWING`, in 32 bits."""


def tables(model: Compact | CompactAmounts) -> dict[str, Any]:
    answers = _classes(model) if isinstance(model, Compact) else _amounts(model)
    found = _features(model) | _faults(model) | _linear(model) | answers
    projection = model.linear_.projection.nbytes
    others = {"centres": 4, "splits": 10, "trees": 4, "recipes": 12, "outputs": 4 * found["rank"] + 4, "habits": 50}
    size = projection + sum(each * len(found[name]) for name, each in others.items())
    return found | {"table_bytes": size, "fits_avr": size <= AVR_TABLE_BYTES and projection <= AVR_ARRAY_BYTES}


def _features(model: CompactEstimator) -> dict[str, Any]:
    inputs, features = model.inputs_, model.features_
    groups = Counter(recipe.group for recipe in features.recipes if recipe.form == "share of array")
    return {
        "digest": digest,
        "samples": inputs.shape[1],
        "is_table": inputs.is_table,
        "edges": digest.block_edges(inputs)[1:],
        "stride": digest.point_stride(inputs.shape[1]),
        "longest_gaps": _longest_gaps(inputs),
        "scales": np.c_[features.floor, features.reference, features.gain],
        "recipes": features.recipes,
        "group_sizes": [float(groups[group] * inputs.shape[0]) for group in range(len(groups))],
        "own_group_size": sum(recipe.form == "share of channel" for recipe in features.recipes),
    }


def _longest_gaps(inputs: Inputs) -> np.ndarray:
    channels, samples = inputs.shape
    gaps = np.full(channels, 0 if inputs.is_table else longest_gap(samples))
    if inputs.sleep and inputs.rate:
        sleep = np.minimum(longest_sleep(inputs.sleep * inputs.rate), LONGEST_SLEEP * samples)
        gaps = np.maximum(gaps, sleep * are_steps(inputs.channels))
    return gaps.astype(int)


def _faults(model: CompactEstimator) -> dict[str, Any]:
    known, (channels, samples) = model.liveness_, model.inputs_.shape
    if known is None:
        return {"outlines": outlines, "habits": []}
    points = len(range(0, samples, digest.point_stride(samples)))

    def in_points(share: float) -> int:
        """The longest hold that is within the share. Whole numbers leave nothing to rounding."""
        return int(np.sum(np.arange(1, points + 1) / points <= share))

    columns = (
        known.floor[:, 0],
        np.maximum(known.usual, LEAST_SWING),
        *known.weakest,
        known.limits.T,
        known.absurd_limits.T,
        known.largest_step,
        known.largest_jitter,
        np.broadcast_to(known.grain, known.usual.shape),
        [in_points(share) for share in known.hold_limit],
        known.responds,
        known.ever_moves,
        known.always_moves,
        are_steps(model.inputs_.names(np.arange(channels))),
    )
    return {
        "outlines": outlines,
        "liveness": liveness,
        "habits": list(zip(*columns, strict=True)),
        "points": points,
        "weakest_response": known.weakest_response,
        "array_rank": int(np.ceil(liveness.ARRAY_QUANTILE * (channels - 1))),
        "longest_stall": in_points(known.stall_limit),
        "blanks_stand_still": known.blanks_stand_still,
    }


def _linear(model: CompactEstimator) -> dict[str, Any]:
    linear = model.linear_
    return {
        "linear_count": model.linear_count_,
        "rank": len(linear.outputs),
        "centres": linear.centre,
        "projection": linear.projection,
        "outputs": np.c_[linear.outputs.T, linear.bias],
    }


def _forests(forests: list[Forest]) -> dict[str, Any]:
    """One list of trees for all targets."""
    trees: list[tuple[int, int]] = []
    splits: list[tuple[Any, ...]] = []
    for target, forest in enumerate(forests):
        roots, branches = (places + len(splits) * (places >= 0) for places in (forest.roots, forest.branches))
        trees += [(root, target) for root in roots]
        splits += zip(forest.features, branches, forest.thresholds, strict=True)
    return {"trees": trees, "splits": splits or [(0, (-1, -1), 0.0)]}  # C has no empty arrays


def _classes(model: Compact) -> dict[str, Any]:
    labels = [str(label) for label in model.classes_]
    answers = {"labels": labels, "targets": [], "no_answer": NO_ANSWER, "forest_share": FOREST_SHARE}
    return answers | _forests([model.forest_])


def _amounts(model: CompactAmounts) -> dict[str, Any]:
    scales = []
    parts = zip(model.scales_, model.forests_, model.forest_shares_, model.bands_, model.lowest_, strict=True)
    for scale, forest, share, band, lowest in parts:
        step = np.ptp(scale.ends) / LEAF_STEPS / len(forest.roots)
        linear = (scale.power, scale.offset, scale.forward(scale.ends))
        scales.append((*linear, scale.ends[0], step, share, band.constant, band.share, lowest < 0))
    targets = [{"name": name, "unit": unit} for name, unit in zip(model.targets_, model.target_units_, strict=True)]
    return {"labels": [], "targets": targets, "amount_scales": scales} | _forests(model.forests_)
