"""Estimators by name."""

from importlib import import_module
from typing import Any

from enose.recordings import unknown_name

_MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "default": ("default:Default", {}),
    "pca-svm": ("traditional:Traditional", {"method": "pca", "head": "svm"}),
    "adaptive": ("compensation:Adaptive", {}),
    "component-correction": ("compensation:ComponentCorrection", {}),
    "batch-standardised": ("compensation:BatchStandardised", {}),
    "unit-transfer": ("compensation:UnitTransfer", {}),
}


def model_names() -> list[str]:
    return list(_MODELS)


def create(name: str, **params: Any) -> Any:
    """An unfitted scikit-learn estimator, such as `create("default")` or `create("ssae-bpnn", epochs=10)`."""
    key = name.strip().casefold().replace("_", "-")
    if key not in _MODELS:
        raise unknown_name("model", name, _MODELS)
    reference, preset = _MODELS[key]
    module, _, class_name = reference.partition(":")
    model = getattr(import_module(f"enose.classifiers.{module}"), class_name)(**preset)
    known = model.get_params()
    for parameter in params:
        if parameter.partition("__")[0] not in known:
            raise unknown_name(f"parameter of {key}", parameter, known)
    return model.set_params(**params)
