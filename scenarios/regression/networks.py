"""The user's PyTorch module as an estimator. It maps (run, channel, time) to one score for each sorted label."""

import copy
import inspect
import sys
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

from enose.physics.errors import InputError

EPOCHS, BATCH, LEARNING_RATE = 60, 32, 3e-3


def is_network(thing: Any) -> bool:
    torch = sys.modules.get("torch")
    return bool(torch) and issubclass(thing if isinstance(thing, type) else type(thing), torch.nn.Module)  # type: ignore[union-attr]


class Network(BaseEstimator):
    """An instance counts as trained, and gets readings as they are. `fit` starts afresh, on standardised channels.

    A class or function that builds the module is given those of `channels`, `samples` and `classes` that it names.
    """

    def __init__(self, module: Any, random_state: int | None = None) -> None:
        self.module, self.random_state = module, random_state

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "module_") or (is_network(self.module) and not isinstance(self.module, type))

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        import torch

        self.classes_, codes = np.unique(y, return_inverse=True)
        axes = (0, 2) if X.ndim == 3 else (0,)
        self.centre_, width = X.mean(axes, keepdims=True), X.std(axes, keepdims=True)
        self.width_ = np.where(width > 0, width, 1)
        inputs, targets = torch.tensor((X - self.centre_) / self.width_, dtype=torch.float32), torch.tensor(codes)
        with torch.random.fork_rng([]):
            torch.manual_seed(self.random_state or 0)
            self.module_ = self._built(channels=X.shape[1], samples=X.shape[-1], classes=len(self.classes_)).train()
            optimiser = torch.optim.AdamW(self.module_.parameters(), LEARNING_RATE)
            for _ in range(EPOCHS):
                for rows in torch.randperm(len(X)).tensor_split(max(len(X) // BATCH, 1)):
                    optimiser.zero_grad()
                    torch.nn.functional.cross_entropy(self.module_(inputs[rows]), targets[rows]).backward()
                    optimiser.step()
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        import torch

        is_ours = hasattr(self, "module_")
        module = self.module_ if is_ours else self.module
        weight, was_training = next(module.parameters(), torch.zeros(0)), module.training
        with torch.no_grad():
            scores = module.eval()(torch.tensor((X - self.centre_) / self.width_ if is_ours else X).to(weight))
        module.train(was_training)
        places = scores.argmax(1).cpu().numpy()
        return self.classes_[places] if is_ours else places

    def _built(self, **sizes: int) -> Any:
        if is_network(self.module) and not isinstance(self.module, type):
            module = copy.deepcopy(self.module).cpu()
            for layer in module.modules():
                getattr(layer, "reset_parameters", lambda: None)()
            return module
        wanted = inspect.signature(self.module).parameters
        try:
            module = self.module(**{name: size for name, size in sizes.items() if name in wanted})
        except TypeError as error:
            raise InputError(f"cannot build the model: {error}; only {', '.join(sizes)} can be given") from None
        if not is_network(module):
            raise InputError(f"a function that takes sizes must return a PyTorch module, not a {type(module).__name__}")
        return module
