"""Gradient descent on sigmoid networks, in PyTorch.

The gradients are written out rather than left to autograd: at batches of 21, building the graph and passing over
the weights once for each term costs more than the products do. The tests hold them against autograd.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from enose.recordings import InputError, RunError

try:
    import torch
    from torch import Tensor
except ImportError:
    raise InputError(
        "training a network needs PyTorch 2.4 or later, which is not installed (there is none for Intel Macs); "
        "choose a model that is no network, such as 'default', or train elsewhere and copy the model file here"
    ) from None

Layer = tuple[Tensor, Tensor]
"""Weights as (outputs, inputs), and biases."""
_HAS_AVX512 = torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"


class Trainer:
    """Draws weights and batches on the CPU, so that a seed means the same on every device."""

    def __init__(self, device: str, seed: object, batch_size: int):
        from sklearn.utils import check_random_state

        self.device = usable_device(device)
        self.random = check_random_state(seed)
        self.batch_size = batch_size

    def tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(np.array(values, np.float32, order="C")).to(self.device)

    def new_layers(self, sizes: Sequence[int]) -> list[Layer]:
        """Glorot and Bengio's uniform range for sigmoid units."""
        shapes = [(outputs, inputs) for inputs, outputs in pairwise(sizes)]
        weights = [self.random.uniform(-4, 4, shape) * np.sqrt(6 / sum(shape)) for shape in shapes]
        return [(self.tensor(weight), self.tensor(np.zeros(len(weight)))) for weight in weights]

    def batches(self, count: int, epochs: int) -> Iterator[Tensor]:
        """Equal within one run, as a last batch of one or two would take a wild step."""
        for _ in range(epochs):
            order = torch.from_numpy(self.random.permutation(count)).to(self.device)
            yield from order.tensor_split(-(-count // self.batch_size))

    def pretrain(
        self, layer: Layer, inputs: Tensor, epochs: int, rate: float, decay: float, rho: float, beta: float
    ) -> None:
        """A tied-weight sparse auto-encoder, in place, on the mean over the batch of
        |x - z|^2 / 2, plus decay |W|^2 / 2, plus beta KL(rho || mean activation) summed over the hidden units."""
        weight, bias = layer
        output_bias = inputs.new_zeros(inputs.shape[1])
        for rows in self.batches(len(inputs), epochs):
            x, step = inputs[rows], rate / len(rows)
            hidden = _linear(x, weight).add_(bias).sigmoid_()
            z = torch.addmm(output_bias, hidden, weight).sigmoid_()
            at_output = _through_sigmoid(z - x, z)
            at_hidden = _linear(at_output, weight)
            if beta:
                mean = hidden.mean(0).clamp_(1e-6, 1 - 1e-6)
                at_hidden += beta * ((1 - rho) / (1 - mean) - rho / mean)
            at_hidden = _through_sigmoid(at_hidden, hidden)
            # The encoder's gradient, the decoder's and the decay in one pass over the weights.
            left, right = torch.cat([at_hidden, hidden]), torch.cat([x, at_output])
            weight.addmm_(left.T, right, beta=1 - rate * decay, alpha=-step)
            bias.sub_(at_hidden.sum(0), alpha=step)
            output_bias.sub_(at_output.sum(0), alpha=step)

    def fine_tune(self, layers: list[Layer], inputs: Tensor, targets: Tensor, epochs: int, rate: float) -> Tensor:
        """Back-propagation of the cross-entropy of a softmax output, in place.

        Every update of the first layer lies in the span of the inputs, so it is trained in that small basis.
        Returns the outputs' mean squared error at the start and after each epoch.
        """
        weight, bias = layers[0]
        basis = torch.linalg.qr(inputs.T).Q
        start, inputs = weight @ basis, inputs @ basis
        small = [(start.clone(), bias), *layers[1:]]

        def error() -> Tensor:
            return (forward(small, inputs)[-1].softmax(1) - targets).square_().mean()

        errors = [error()]
        for _ in range(epochs):
            for rows in self.batches(len(inputs), 1):
                outputs = forward(small, inputs[rows])
                _descend(small, outputs, outputs[-1].softmax(1) - targets[rows], rate / len(rows))
            errors.append(error())
        weight.addmm_(small[0][0] - start, basis.T)
        return torch.stack(errors)

    def train_to_error(
        self, layers: list[Layer], inputs: Tensor, targets: Tensor, rate: float, goal: float, epochs: int
    ) -> float:
        """The delta rule with sigmoid outputs, until half the summed squared error is at most `goal`. Returns it."""
        error = np.inf
        for _ in range(epochs):
            for rows in self.batches(len(inputs), 1):
                outputs = forward(layers, inputs[rows])
                answer = outputs[-1].sigmoid_()
                _descend(layers, outputs, _through_sigmoid(answer - targets[rows], answer), rate / len(rows))
            error = float((forward(layers, inputs)[-1].sigmoid_() - targets).square_().sum()) / 2
            if error <= goal:
                break
        return error


def forward(layers: Sequence[Layer], inputs: Tensor) -> list[Tensor]:
    """The input, each hidden layer's activation, and the last layer before its own."""
    outputs = [inputs]
    for depth, (weight, bias) in enumerate(layers, 1):
        total = torch.addmm(bias, outputs[-1], weight.T)
        outputs.append(total if depth == len(layers) else total.sigmoid_())
    return outputs


def as_arrays(layers: Sequence[Layer]) -> list[tuple[np.ndarray, np.ndarray]]:
    """A trained model holds NumPy arrays only, so it opens and predicts without PyTorch or a GPU."""
    if not all(part.isfinite().all() for layer in layers for part in layer):
        raise RunError("training diverged; lower the learning rate")
    return [(weight.cpu().numpy(), bias.cpu().numpy()) for weight, bias in layers]


def _descend(layers: Sequence[Layer], outputs: list[Tensor], delta: Tensor, step: float) -> None:
    for depth in reversed(range(len(layers))):
        (weight, bias), below = layers[depth], outputs[depth]
        passed = _through_sigmoid(delta @ weight, below) if depth else delta
        weight.addmm_(delta.T, below, alpha=-step)
        bias.sub_(delta.sum(0), alpha=step)
        delta = passed


def _linear(inputs: Tensor, weight: Tensor) -> Tensor:
    """inputs @ weight.T. For a few rows against a large matrix, oneDNN's AVX-512 kernels beat the default BLAS."""
    if _HAS_AVX512 and inputs.is_cpu and weight.numel() > 2**17:
        return torch.nn.functional.linear(inputs.to_mkldnn(), weight).to_dense()
    return inputs @ weight.T


def _through_sigmoid(gradient: Tensor, activation: Tensor) -> Tensor:
    return gradient.mul_(activation).mul_(1 - activation)


def usable_device(name: str) -> torch.device:
    kind, colon, index = str(name).partition(":")
    if kind not in ("cpu", "cuda") or (colon and not index.isdecimal()):
        raise InputError(f"device must be 'cpu', 'cuda' or 'cuda:N', not {name!r}")
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        found = f"finds {torch.cuda.device_count()} GPUs" if torch.version.cuda else "was built without CUDA"
        raise InputError(f"cannot train on {name!r}: PyTorch {torch.__version__} {found}; use device 'cpu'")
    return torch.device(name)
