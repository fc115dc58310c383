"""The folder that `deploy` writes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from enose.classifiers.compact.amounts import CompactAmounts
from enose.classifiers.compact.classes import Compact
from enose.classifiers.deployment.c_text import render, text_size
from enose.classifiers.deployment.tables import MOST_FEATURES, MOST_SAMPLES, tables
from enose.classifiers.deployment.vectors import tolerances, vector_runs, vectors_text
from enose.classifiers.deployment.wiring import wiring
from enose.classifiers.faults.answers import NO_ANSWER
from enose.classifiers.files.saving import load_model
from enose.recordings import InputError, Kind, Source, check_writable, job, option, replacing
from enose.recordings.files import make_folder
from enose.recordings.kinds import is_edited_source, signed_source


@dataclass(frozen=True)
class Deployment:
    folder: Path
    files: list[Path]
    """Those that were written."""
    table_bytes: int
    """The flash that the model's numbers take. Its code needs more."""
    vectors: int
    """The number of runs in the test vectors."""
    notes: list[str]
    """What is left for the user to do."""


def deploy(model: Any, folder: str | Path, runs: "Source | None" = None) -> Deployment:
    """Write a model as C99 without a heap, with an Arduino example and test vectors.

    Parameters
    ----------
    model : a fitted `compact` model, of classes or of amounts, or its file.
    folder : where to write. An example sketch that has been edited is kept. Any other edited file is an error.
    runs : a dataset whose runs become the test vectors. Without it they are synthetic.

    Returns
    -------
    A `Deployment`, with the files and what is left to fill in.
    """
    with job() as current:
        model, folder = _deployable(model), Path(folder)
        context, examples = _context(model), vector_runs(model, runs)
        origin = "Synthetic runs." if runs is None else "Runs from a dataset."
        sketch = folder / f"{folder.resolve().name}.ino"  # as Arduino needs
        sources = {
            folder / "enose_model.h": render("enose_model.h", context),
            folder / "enose_model.c": render("enose_model.c", context),
            sketch: render("example.ino", context),
            folder / "test" / "check.c": render("check.c", context),
            folder / "test" / "vectors.txt": vectors_text(model, examples, origin),
        }
        notes = _notes(context, sketch)
        if is_edited_source(sketch) and not current.overwrite:
            del sources[sketch]
            notes = [f"{sketch} has been edited, so it was kept"]
        if not context["fits_avr"]:
            notes.append("the model is too large for an AVR; take a 32-bit board, or train on fewer channels")
        _write(sources)
    return Deployment(folder, list(sources), context["table_bytes"], len(examples), notes)


def _deployable(given: Any) -> Compact | CompactAmounts:
    is_file = isinstance(given, str | Path)
    model, what = (load_model(given), str(given)) if is_file else (given, "this model")
    if type(model) not in (Compact, CompactAmounts):  # a subclass may compute what the C code does not
        way = f"train with {option('model', 'compact')}"
        if isinstance(getattr(model, "estimator", None), Compact) and hasattr(model, "strangeness"):
            raise InputError(f"{what} cannot be deployed, as it answers 'unknown'; {way} and no {option('unknown')}")
        raise InputError(f"{what} cannot be deployed: only a compact model can, so {way}")
    try:
        check_is_fitted(model, "linear_")
    except NotFittedError:
        raise InputError("this model has not been fitted; train it first") from None
    channels, samples = model.inputs_.shape
    if (features := channels * len(model.features_.recipes)) > MOST_FEATURES:
        raise InputError(f"{what} has {features} features, and the C code takes {MOST_FEATURES}; use fewer channels")
    if samples > MOST_SAMPLES:
        raise InputError(f"{what} reads {samples} samples a run, and the C code takes {MOST_SAMPLES}; use a lower rate")
    return model


def _context(model: Compact | CompactAmounts) -> dict[str, Any]:
    context = wiring(model.inputs_) | tables(model)
    texts = [NO_ANSWER, *context["labels"], *(channel.name for channel in context["channels"])]
    texts += [text for target in context["targets"] for text in target.values()]
    finest = tolerances(model)
    decimals = int(np.clip(1 - np.log10(finest.min() or 1), 0, 9))
    return context | {"text_size": text_size(texts), "tolerances": finest.tolist(), "decimals": decimals}


def _notes(context: dict[str, Any], sketch: Path) -> list[str]:
    channels = context["channels"]
    notes = [f"in {sketch}, fill in {lack}" for lack in dict.fromkeys(each.lacks for each in channels) if lack]
    if not context["rate"]:
        notes.append(f"in {sketch}, fill in the rate: the training runs had no clock")
    if any(each.unit.startswith("count") for each in channels):
        notes.append(f"{sketch} reads 10-bit counts; scale them if the training runs came from another converter")
    return notes


def _write(sources: dict[Path, str]) -> None:
    """Nothing is written unless all of it may be."""
    for path in sources:
        make_folder(path.parent)
        check_writable(path, kind=Kind.DEPLOYED)
    for path, source in sources.items():
        with replacing(path, kind=Kind.DEPLOYED) as scratch:
            scratch.write_bytes(signed_source(source))
