"""The names by which a model file knows classes. They never change, so a class may move or be renamed."""

import re
from pkgutil import resolve_name

from enose.classifiers.bases.classifier import CurveClassifier
from enose.classifiers.registry import CLASSIFIERS, model_class

PART, PLUGIN = "enose-part", "enose-classifier"
"""What a file gives in place of a module: for a class of this package, and for another package's classifier."""
_PLACES = {
    "adaptive": "compensation.adaptive:Adaptive",
    "batch-standardised": "compensation.classical:BatchStandardised",
    "classes": "compensation.classes:Classes",
    "compact": "compact.classes:Compact",
    "compact-amounts": "compact.amounts:CompactAmounts",
    "compact-features": "curves.digest:Features",
    "compact-forest": "compact.forest:Forest",
    "compact-linear": "compact.linear:LinearScores",
    "component-correction": "compensation.classical:ComponentCorrection",
    "convolutions": "curves.convolutions:Convolutions",
    "default": "models.default:Default",
    "default-amounts": "amounts.default:DefaultAmounts",
    "discriminant": "learning.discriminant:Discriminant",
    "error-band": "amounts.intervals:ErrorBand",
    "familiarity": "amounts.familiarity:Familiarity",
    "forest": "learning.forest:Forest",
    "inputs": "curves.inputs:Inputs",
    "kept-runs": "bases.rates:KeptRuns",
    "kernel-entropy-components": "models.traditional:KernelEntropyComponents",
    "kernel-map": "models.default:KernelMap",
    "kernel-votes": "learning.stand_ins:KernelVotes",
    "liveness": "faults.liveness:Liveness",
    "log-check": "faults.log_watch:LogCheck",
    "own-regressor": "amounts.own:OwnRegressor",
    "partial-least-squares": "amounts.pls:PartialLeastSquares",
    "power-scale": "amounts.ridges:PowerScale",
    "reservoir": "learning.reservoir:Reservoir",
    "reservoir-classifier": "models.online:ReservoirClassifier",
    "reservoir-regressor": "models.concentration:ReservoirRegressor",
    "response-scale": "compensation.responses:ResponseScale",
    "rival": "compensation.classes:Rival",
    "slower-models": "bases.rates:SlowerModels",
    "stacked-autoencoder": "models.ssae:StackedAutoencoder",
    "subtraction-network": "models.qcm:SubtractionNetwork",
    "swing-patterns": "faults.suspects:SwingPatterns",
    "traditional": "models.traditional:Traditional",
    "unit-transfer": "compensation.classical:UnitTransfer",
    "unmixer": "models.unmixing:Unmixer",
    "views": "curves.views:Views",
    "window-views": "amounts.windows:WindowViews",
    "with-unknown": "models.novelty:WithUnknown",
}
PARTS = {name: f"enose.classifiers.{place}" for name, place in _PLACES.items()}


def stored_name(kind: type) -> tuple[str, str] | None:
    """What a file gives as the module and the name of a class. None if no registry knows it."""
    for name, place in PARTS.items():
        if place == f"{kind.__module__}:{kind.__name__}":
            return PART, name
    if issubclass(kind, CurveClassifier):
        for name, added in CLASSIFIERS.added().items():
            if added is kind:
                return PLUGIN, name
    return None


def stored_class(module: str, name: str) -> type | None:
    """The class that a file means. None for a name that is no registry's, such as one of scikit-learn's."""
    if module == PLUGIN:
        return model_class(name)
    if module.startswith("enose.classifiers."):  # format 1 gave the module, and "KernelMap" for "kernel-map"
        module, name = PART, re.sub(r"(?<=.)(?=[A-Z])", "-", name).lower()
    return resolve_name(PARTS[name]) if module == PART and name in PARTS else None
