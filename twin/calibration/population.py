"""Splitting the runs' changes into what belongs to the label, to a group such as a bottle or a day, and to the run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from enose.physics.scatter import AND, LABEL, RUN, Cause, shaped
from enose.twin.calibration.causes import fit_causes
from enose.twin.calibration.factors import WELL_KNOWN, Factors, fit_factors, surprise
from enose.twin.calibration.shrinking import LabelMeans, signal_shares

FEWEST = 2
"""Degrees of freedom from which a level's scatter is estimated."""
PRIOR_GROUPS = 3.0
SHUFFLES = 200


@dataclass(frozen=True)
class Population:
    means: LabelMeans
    levels: dict[str, Factors]
    units: dict[str, np.ndarray]
    """For each level of groups, a code for each run."""
    cells: np.ndarray
    """A code for each run. Within one, runs differ only by their own scatter, and by groups that cross the labels."""
    sizes: np.ndarray
    """(label): factors on the scatter between runs."""
    causes: list[Cause]
    """Of the scatter between runs. They name the labels by their codes."""

    def draw(self, level: str, labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """(run, parameter): one level's scatter in the campaign that was fitted."""
        factors = self.levels[level]
        luck = rng.standard_normal((len(labels), factors.shared.shape[1]))
        for number, cause in enumerate(self.causes if level == RUN else ()):
            sizes = np.array([cause.by_label.get(str(code), 1.0) for code in labels])
            luck[:, number] = sizes * shaped(luck[:, number], cause.skew, cause.tails)
        own = rng.standard_normal((len(labels), len(factors.own))) @ np.linalg.cholesky(factors.own).T
        drawn = luck @ factors.shared.T + own
        return self.sizes[labels, None] * drawn if level == RUN else drawn[self.units[level]]


def fit_population(
    changes: np.ndarray, parts: Sequence[int], labels: np.ndarray, groups: Mapping[str, np.ndarray]
) -> Population | None:
    """`changes` is (run, parameter); `labels` and `groups` hold codes from 0. None if no label has runs enough.

    A cell holds the runs that share their label and all groups.
    """
    crossed = {name: codes for name, codes in groups.items() if joint([codes, labels]).max() > codes.max() > 0}
    effects = np.hstack([dummies(codes) for codes in [labels, *crossed.values()]])
    cells = joint([labels, *groups.values()])
    in_cells, between_cells = len(cells) - cells.max() - 1, cells.max() + 1 - np.linalg.matrix_rank(effects)
    has_cells = in_cells >= max(FEWEST, len(cells) / 5) and between_cells >= FEWEST
    has_cells = has_cells and _cells_differ(changes, effects, labels, cells)
    design = dummies(cells) if has_cells else effects
    if len(design) - np.linalg.matrix_rank(design) < FEWEST:
        return fit_population(changes, parts, labels, {}) if groups else None

    sizes = _sizes(changes, design, labels)
    contrasts = _contrasts(changes / sizes[labels, None], design / sizes[labels, None])
    levels = {RUN: fit_factors(contrasts.T @ contrasts / len(contrasts), len(contrasts), parts)}
    left = changes - design @ np.linalg.lstsq(design, changes, rcond=1e-9)[0]
    levels[RUN], causes = fit_causes(levels[RUN], left / sizes[labels, None], labels)
    inflation = max(surprise(contrasts, parts), 1.0)

    # From here on a row is a cell's mean, or a run if there are no cells.
    averaging = dummies(cells).T / np.bincount(cells)[:, None] if has_cells else np.eye(len(cells))
    rows, effects = averaging @ changes, averaging @ effects
    noise = levels[RUN].covariance * np.mean(averaging**2 @ sizes[labels] ** 2)
    units = dict(crossed)
    if has_cells:
        name = _cell_level(groups, crossed, cells)
        units[name] = cells
        levels[name] = _level(_contrasts(rows, effects), noise, inflation, parts)
        noise = noise + levels[name].covariance

    centred = effects[:, len(sizes) :] - effects[:, len(sizes) :].mean(axis=0)
    fitted = np.linalg.lstsq(np.hstack([effects[:, : len(sizes)], centred]), rows, rcond=1e-9)[0]
    counts, first = effects.sum(axis=0), len(sizes)
    for name, codes in crossed.items():
        own = slice(first, first + codes.max() + 1)
        first = own.stop
        contrasts = _contrasts(fitted[own], np.ones((codes.max() + 1, 1)))
        levels[name] = _level(contrasts, noise * np.mean(1 / counts[own]), inflation, parts)

    means = LabelMeans(fitted[: len(sizes)], counts[: len(sizes)], noise, inflation, parts)
    return Population(means, levels, units, cells if has_cells else labels, sizes, causes)


def _cells_differ(changes: np.ndarray, effects: np.ndarray, labels: np.ndarray, cells: np.ndarray) -> bool:
    """A permutation test. In few runs, a level that is not there would take up what belongs to the labels."""
    left = changes - effects @ np.linalg.lstsq(effects, changes, rcond=1e-9)[0]
    left /= np.maximum(left.std(axis=0), 1e-12)
    summing = dummies(cells).T / np.sqrt(np.bincount(cells))[:, None]
    rng, by_label = np.random.default_rng(0), np.argsort(labels, kind="stable")

    def spread(order: np.ndarray) -> tuple[float, float]:
        """Of the cells: a little in many parameters would show, and so would much in one."""
        each = ((summing[:, by_label] @ left[order]) ** 2).sum(axis=0)
        return each.sum(), each.max()

    shuffled = [spread(np.lexsort((rng.random(len(labels)), labels))) for _ in range(SHUFFLES)]
    return bool((spread(by_label) > np.quantile(shuffled, 0.975, axis=0)).any())


def _level(contrasts: np.ndarray, noise: np.ndarray, inflation: float, parts: Sequence[int]) -> Factors:
    """The scatter that these independent rows show beyond their noise."""
    mixtures, energies, shares = signal_shares(contrasts, noise, inflation)
    signal = shares[:, None] * (mixtures.T @ contrasts)
    # The signal that shrinking took away is still there, in directions that the noise hides.
    hidden = (shares * (1 - shares) * energies).sum() / contrasts.size
    seen = signal.T @ signal / len(contrasts)
    # Few groups show few directions. Others are taken to be those in which runs scatter.
    alike = np.median(np.diag(seen) / np.diag(noise)) * noise
    trust = len(contrasts) / (len(contrasts) + PRIOR_GROUPS)
    return fit_factors(trust * seen + (1 - trust) * alike + max(hidden, 1e-6) * noise, WELL_KNOWN, parts)


def _sizes(changes: np.ndarray, design: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each label's factor on the scatter between runs."""
    projection = design @ np.linalg.pinv(design)
    freedom = 1 - np.diag(projection)
    is_free = freedom > 0.1
    left = (changes - projection @ changes)[is_free] / np.sqrt(freedom[is_free, None])
    left /= np.maximum(left.std(axis=0), 1e-12)
    logarithms, own = np.log((left**2).mean(axis=1) + 1e-12), labels[is_free]
    counts = np.bincount(own, minlength=labels.max() + 1)
    means = np.bincount(own, logarithms - logarithms.mean(), labels.max() + 1) / np.maximum(counts, 1)
    within = ((logarithms - logarithms.mean() - means[own]) ** 2).sum() / max(len(own) - np.count_nonzero(counts), 1)
    errors = within / np.maximum(counts * freedom[is_free].mean(), 1e-3)
    between = max(np.mean((means**2 - errors)[counts > 0]), 0.0)
    sizes = np.exp(means * between / (between + errors + 1e-12) / 2)
    return sizes / np.sqrt(np.mean(sizes[labels] ** 2))


def _cell_level(groups: Mapping[str, np.ndarray], crossed: Mapping[str, np.ndarray], cells: np.ndarray) -> str:
    alone = [name for name, codes in groups.items() if name not in crossed and codes.max() == cells.max()]
    return alone[0] if alone else AND.join([*groups, LABEL])


def _contrasts(rows: np.ndarray, design: np.ndarray) -> np.ndarray:
    """Independent rows that hold what the design leaves over."""
    return linalg.null_space(design.T).T @ rows


def joint(columns: Sequence[np.ndarray]) -> np.ndarray:
    return np.unique(np.column_stack(columns), axis=0, return_inverse=True)[1].ravel()


def dummies(codes: np.ndarray) -> np.ndarray:
    return np.eye(codes.max() + 1)[codes]
