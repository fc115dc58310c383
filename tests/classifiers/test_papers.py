from pathlib import Path
from runpy import run_path

import numpy as np
import pytest
from scipy.signal import medfilt, savgol_filter
from scipy.special import expit, softmax
from scipy.stats import gmean, hmean

from enose.classifiers import create
from enose.classifiers.curves.features import five_features, maxima_and_variation, ten_features
from enose.classifiers.curves.inputs import Inputs
from enose.classifiers.models.traditional import KernelEntropyComponents


def test_ssae_makes_the_updates_that_autograd_makes():
    rng = np.random.default_rng(0)
    model = create("ssae-bpnn", hidden=(9, 5), epochs=4, decay=0.01)
    table, codes = rng.random((50, 80)), np.arange(50) % 3
    model._fit_described(model._describe(model._read(table, fitting=True)), codes)  # `fit` folds the scaler in
    train = run_path(str(Path(__file__).with_name("plain_autograd.py")))["train"]
    for ours, theirs in zip(
        model.layers_, train(model.scaler_.transform(table), codes, (9, 5), 4, decay=0.01), strict=True
    ):
        np.testing.assert_allclose(ours[0], theirs[0], atol=1e-4)
        np.testing.assert_allclose(ours[1], theirs[1], atol=1e-4)


def test_the_error_after_an_epoch_is_that_of_the_networks_outputs():
    table, codes = np.random.default_rng(0).random((30, 40)), np.arange(30) % 3
    model = create("ssae-bpnn", hidden=(9,), epochs=5).fit(table, codes)
    (first, first_bias), (last, last_bias) = model.layers_
    outputs = softmax(expit(table @ first.T + first_bias) @ last.T + last_bias, axis=1)
    assert len(model.errors_) == 6
    assert model.errors_[-1] == pytest.approx(((outputs - np.eye(3)[codes]) ** 2).mean(), rel=1e-4)


def test_training_makes_no_tensor_on_another_device():
    """The meta device stands in for a GPU: like one, it refuses to mix with tensors on the CPU."""
    torch = pytest.importorskip("torch")
    from enose.classifiers.learning.training import Trainer

    trainer = Trainer("cpu", 0, 5)
    trainer.device = torch.device("meta")
    inputs, targets = trainer.tensor(np.ones((10, 30))), trainer.tensor(np.ones((10, 2)))
    layers = trainer.new_layers([30, 4, 2])
    trainer.pretrain(layers[0], inputs, 1, 0.1, 1e-4, 0.01, 0.1)
    trainer.fine_tune(layers, inputs, targets, 1, 1.0)
    assert all(part.is_meta for layer in layers for part in layer)


def test_ssae_has_the_papers_shape():
    curves = np.random.default_rng(0).random((7, 10, 3640))
    layers = create("ssae-bpnn", epochs=1).fit(curves, np.arange(7)).layers_
    assert [weight.shape for weight, _ in layers] == [(200, 3640), (100, 200), (7, 100)]


@pytest.mark.parametrize("rate", [1.0, 100.0])
def test_features_of_a_gaussian_peak(rate):
    time = np.arange(364 * rate) / rate
    ratio = 1 + 2 * np.exp(-(((time - 150) / 25) ** 2) / 2)
    inputs = Inputs((1, len(time)), False, ("A",), ("kohm",), rate, 10.0)
    slope, bend = 2 / 25 * np.exp(-0.5), 2 / 25**2 * 2 * np.exp(-1.5)
    five = np.array([3, slope, 1 + 2 * np.exp(-0.5), -slope, bend]) / 20
    np.testing.assert_allclose(five_features(20 / ratio[None, None], inputs)[0, 0], five, rtol=0.01)
    first = np.gradient(ratio, time)
    curvature = np.abs(np.gradient(first, time)) / (1 + first**2) ** 1.5
    means = np.sqrt((ratio**2).mean()), ratio.mean(), gmean(ratio), hmean(ratio)
    ten = [150, *means, slope, 125, 0, 150 + 25 * np.sqrt(2 * np.pi), curvature.mean()]
    np.testing.assert_allclose(ten_features(20 / ratio[None, None], inputs)[0, 0], ten, rtol=0.02, atol=1e-5)


def test_filters_agree_with_scipy_and_remove_noise():
    rng = np.random.default_rng(0)
    curves = np.sin(np.linspace(0, np.pi, 300)) * rng.uniform(20, 40, (2, 3, 1)) + rng.normal(0, 1, (2, 3, 300))
    inputs = Inputs((3, 300), False, rate=1.0, onset=0.0)
    np.testing.assert_allclose(
        five_features(curves, inputs)[..., 0], savgol_filter(curves, 9, 3).max(axis=2), rtol=1e-5
    )
    assert ten_features(curves, inputs)[..., 9].max() < np.abs(np.diff(curves, 2)).mean() / 10
    curves[..., :3], curves[:, :, 100:102] = 0, 500
    maxima = medfilt(curves, (1, 1, 5)).max(axis=2)
    expected = np.column_stack([maxima, maxima.std(axis=1) / maxima.mean(axis=1)])
    np.testing.assert_allclose(maxima_and_variation(-curves, inputs), expected)


def test_keca_keeps_the_entropy_that_leading_eigenvalues_miss():
    points = np.random.default_rng(0).normal(size=(60, 3))
    keca = KernelEntropyComponents(2).fit(points)
    kernel = np.exp(-((points[:, None] - points) ** 2).sum(axis=2) / keca.width_)
    values, vectors = np.linalg.eigh(kernel)
    kept = (keca.transform(points).sum(axis=0) ** 2).sum()
    assert (values * vectors.sum(axis=0) ** 2)[-2:].sum() < kept < kernel.sum()


def test_subtraction_finds_the_second_odour():
    pure = np.array([[5.0, 1, 1, 0.5], [1, 4, 1, 0.5], [1, 1, 6, 0.5]])
    table = np.vstack([np.repeat(pure, 3, axis=0), pure[0] + pure[1]])
    model = create("qcm-bpnn").fit(table, [*"aaabbbccc", "a+b"])
    assert list(model.classes_) == ["a", "b", "c"]
    assert ((model.separate(table[:9]).outputs - np.eye(3).repeat(3, axis=0)) ** 2).sum() / 2 <= 0.05
    pairs = model.separate(pure + np.roll(pure, 1, axis=0)).pairs
    assert [sorted(pair) for pair in pairs] == [["a", "c"], ["a", "b"], ["b", "c"]]
    mixed = pure[:1] + pure[1:2]
    before, literal = model.separate(mixed, "nothing"), model.separate(mixed, "output")
    np.testing.assert_array_equal(before.outputs_after, before.outputs)
    lowered = mixed - 0.9 * before.outputs.max() * table[:9].max()  # the inputs are scaled by the largest in training
    np.testing.assert_allclose(literal.outputs_after, model.separate(lowered).outputs)
