"""Estimators by name: the bundled ones, and the classifiers of other packages."""

from typing import Any

from enose.recordings import InputError, Registry, unknown_name

_BUNDLED: dict[str, tuple[str, dict[str, Any]]] = {
    "default": ("models.default:Default", {}),
    "compact": ("compact.classes:Compact", {}),
    "ssae-bpnn": ("models.ssae:StackedAutoencoder", {}),
    "sae-bpnn": ("models.ssae:StackedAutoencoder", {"beta": 0.0}),
    "ssae-svm": ("models.ssae:StackedAutoencoder", {"head": "svm"}),
    "keca-bpnn": ("models.traditional:Traditional", {"method": "keca", "head": "bpnn"}),
    "keca-svm": ("models.traditional:Traditional", {"method": "keca", "head": "svm"}),
    "pca-bpnn": ("models.traditional:Traditional", {"method": "pca", "head": "bpnn"}),
    "pca-svm": ("models.traditional:Traditional", {"method": "pca", "head": "svm"}),
    "qcm-bpnn": ("models.qcm:SubtractionNetwork", {}),
    "unmix": ("models.unmixing:Unmixer", {}),
    "reservoir": ("models.online:ReservoirClassifier", {}),
    "reservoir-concentration": ("models.concentration:ReservoirRegressor", {}),
    "default-amounts": ("amounts.default:DefaultAmounts", {}),
    "compact-amounts": ("compact.amounts:CompactAmounts", {}),
    "pls": ("amounts.pls:PartialLeastSquares", {}),
    "adaptive": ("compensation:Adaptive", {}),
    "component-correction": ("compensation:ComponentCorrection", {}),
    "batch-standardised": ("compensation:BatchStandardised", {}),
    "unit-transfer": ("compensation:UnitTransfer", {}),
}
"""Each name with its class and the parameters that the name sets."""
CLASSIFIERS = Registry(
    "model", "enose.classifiers", {name: f"{__package__}.{target}" for name, (target, _) in _BUNDLED.items()}
)


def model_names() -> list[str]:
    """The names that `create` takes: the bundled ones, then those of other installed packages."""
    return [spelled(name) for name in CLASSIFIERS.names()]


def create(name: str, unknown: bool = False, **params: Any) -> Any:
    """An unfitted scikit-learn estimator, such as `create("default")` or `create("ssae-bpnn", epochs=10)`.

    With `unknown`, it answers "unknown" for a run that is unlike every training run.
    """
    from enose.classifiers.models.novelty import WithUnknown

    key = spelled(name)
    preset = _BUNDLED[key][1] if key in _BUNDLED else {}
    model = model_class(name)(**preset)
    known = model.get_params()
    for parameter in params:
        if parameter.partition("__")[0] not in known:
            raise unknown_name(f"parameter of {key}", parameter, known)
    model.set_params(**params)
    return WithUnknown(model) if unknown else model


def unfitted(model: Any, **params: Any) -> Any:
    """A new estimator from a name, or an unfitted copy of an estimator."""
    from sklearn.base import clone

    return create(model, **params) if isinstance(model, str) else clone(model).set_params(**params)


def model_class(name: str) -> Any:
    from enose.classifiers.bases.classifier import CurveClassifier

    key = spelled(name)
    if key in _BUNDLED:
        return CLASSIFIERS.load(key)
    registered = {spelled(each): each for each in CLASSIFIERS.names()}
    if key not in registered:
        raise unknown_name("model", name, registered)
    found = CLASSIFIERS.load(registered[key])
    if not (isinstance(found, type) and issubclass(found, CurveClassifier)):
        raise InputError(f"the model {name!r} must be a subclass of enose.classifiers.Classifier, but is {found!r}")
    return found


def added_names() -> set[str]:
    """Those of other packages, as `spelled`. None of them is imported."""
    return set(model_names()) - _BUNDLED.keys()


def spelled(name: str) -> str:
    return name.strip().casefold().replace("_", "-")
