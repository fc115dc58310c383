"""Estimators by name: the bundled ones, and the classifiers of other packages."""

from pkgutil import resolve_name
from typing import Any

from enose.recordings import InputError, Registry, option, unknown_name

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
    "adaptive": ("compensation:Adaptive", {}),
    "component-correction": ("compensation:ComponentCorrection", {}),
    "batch-standardised": ("compensation:BatchStandardised", {}),
    "unit-transfer": ("compensation:UnitTransfer", {}),
}
"""Each name with its class and the parameters that the name sets."""
OF_AMOUNTS = {
    "default": "amounts.default:DefaultAmounts",
    "pls": "amounts.pls:PartialLeastSquares",
    "compact": "compact.amounts:CompactAmounts",
}
"""The models that take a `target`."""
CLASSIFIERS = Registry(
    "model", "enose.classifiers", {name: f"{__package__}.{target}" for name, (target, _) in _BUNDLED.items()}
)


def model_names() -> list[str]:
    """The names that `create` takes: the bundled ones, then those of other installed packages."""
    return [spelled(name) for name in CLASSIFIERS.names()]


def create(name: str, unknown: bool = False, **params: Any) -> Any:
    """An unfitted scikit-learn estimator, such as `create("default")` or `create("ssae-bpnn", epochs=10)`.

    With `unknown`, it answers "unknown" for a run that is unlike every training run.
    With `target`, the name of an amount or several, "default", "pls" and "compact" estimate amounts.
    """
    from enose.classifiers.models.novelty import WithUnknown

    key = spelled(name)
    if "target" in params or (key in OF_AMOUNTS and key not in _BUNDLED):
        model = _of_amounts(key, unknown)
    else:
        model = model_class(name)(**_BUNDLED[key][1] if key in _BUNDLED else {})
    known = model.get_params()
    for parameter in params:
        if parameter.partition("__")[0] not in known:
            raise unknown_name(f"parameter of {key}", parameter, known)
    model.set_params(**params)
    return WithUnknown(model) if unknown else model


def unfitted(model: Any, **params: Any) -> Any:
    """A new estimator from a name, or an unfitted copy of an estimator. The user's own regressor takes a `target`."""
    from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor

    from enose.classifiers.amounts.own import OwnRegressor
    from enose.classifiers.bases.estimator import CurveEstimator

    if isinstance(model, str):
        return create(model, **params)
    has_tags = isinstance(model, BaseEstimator)
    if "target" in params and has_tags and is_classifier(model):
        raise InputError(f"{type(model).__name__} is a classifier; an amount needs a regressor, or the model 'default'")
    if isinstance(model, CurveEstimator) or not ("target" in params or (has_tags and is_regressor(model))):
        return clone(model).set_params(**params)
    target, own = params.pop("target", None), clone(model, safe=False)
    try:
        return OwnRegressor(own.set_params(**params) if params else own, target)
    except (ValueError, AttributeError) as error:
        raise InputError(f"cannot set {', '.join(params)} of {type(model).__name__}: {error}") from None


def _of_amounts(key: str, unknown: bool) -> Any:
    if key not in OF_AMOUNTS and key in model_names():
        job = "follows concentrations through a log" if key == "reservoir-concentration" else "names classes"
        raise InputError(
            f"{key} {job} and takes no target; for an amount of each run, use {' or '.join(OF_AMOUNTS)}, "
            "or a regressor of your own"
        )
    if key not in OF_AMOUNTS:
        raise unknown_name("model of amounts", key, OF_AMOUNTS)
    if unknown:
        raise InputError(f"only a classifier can answer 'unknown'; for amounts, leave out {option('unknown', True)}")
    return resolve_name(f"{__package__}.{OF_AMOUNTS[key]}")()


def model_class(name: str) -> Any:
    from enose.classifiers.bases.classifier import CurveClassifier

    key = spelled(name)
    if key in _BUNDLED:
        return CLASSIFIERS.load(key)
    registered = {spelled(each): each for each in CLASSIFIERS.names()}
    if key not in registered:
        raise unknown_name("model", name, registered | OF_AMOUNTS)
    found = CLASSIFIERS.load(registered[key])
    if not (isinstance(found, type) and issubclass(found, CurveClassifier)):
        raise InputError(f"the model {name!r} must be a subclass of enose.classifiers.Classifier, but is {found!r}")
    return found


def added_names() -> set[str]:
    """Those of other packages, as `spelled`. None of them is imported."""
    return set(model_names()) - _BUNDLED.keys()


def spelled(name: str) -> str:
    return name.strip().casefold().replace("_", "-")
