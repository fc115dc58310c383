import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal, stats

from enose.physics import noise, oxide, qcm
from enose.physics.catalog import load_catalog

ratios = st.floats(0, 1e6)
exponents = st.floats(0.05, 0.99)


def test_sauerbrey_constant():
    microgram_per_square_centimetre = 1e-5
    assert qcm.sauerbrey_shift(microgram_per_square_centimetre, 9e6) == pytest.approx(-183.4, abs=0.05)


@given(ratios, exponents, exponents)
def test_one_gas_follows_its_own_curve_whatever_the_mixing(ratio, exponent, mixing):
    response = oxide.steady_response(oxide.gas_drive(ratio, exponent / mixing), mixing)
    assert 1 + response == pytest.approx((1 + ratio) ** exponent)


@given(ratios, ratios, exponents, exponents, exponents)
def test_a_mixture_lies_between_its_strongest_part_and_their_sum(first, second, a, b, mixing):
    drives = oxide.gas_drive(first, a / mixing), oxide.gas_drive(second, b / mixing)
    alone = [oxide.steady_response(drive, mixing) for drive in drives]
    assert max(alone) <= oxide.steady_response(sum(drives), mixing) <= sum(alone) * (1 + 1e-9) + 1e-12


def test_the_ambient_law_follows_winsens_curve():
    sensor = load_catalog().sensor("WSP2110")
    resistance = {(-10, 30): 1.71, (20, 30): 1.25, (50, 30): 0.87, (20, 60): 1.07, (0, 85): 1.17, (50, 85): 0.64}
    shifts = [
        oxide.ambient_shift(
            celsius + 273.15, percent / 100, sensor.temperature_coefficient, sensor.humidity_coefficient
        )
        for celsius, percent in resistance
    ]
    left = np.log(list(resistance.values())) + shifts
    assert np.abs(left - left.mean()).max() < 0.03


@pytest.fixture(autouse=True)
def wrapping_integers():
    with np.errstate(over="ignore"):
        yield


def test_white_noise_is_normal_and_independent():
    draws = np.array([[noise.normal(noise.stream_key(name), n * 1000) for n in range(20_000)] for name in "ab"])
    assert stats.kstest(draws.ravel(), "norm").pvalue > 0.01
    assert abs(np.corrcoef(draws)[0, 1]) < 0.03
    assert abs(np.corrcoef(draws[0, 1:], draws[0, :-1])[0, 1]) < 0.03


def test_flicker_power_falls_as_one_over_f():
    memory = noise.flicker_memory()
    frequencies, power = signal.welch(
        np.array([noise.flicker(7, second, memory) for second in range(8192)]), nperseg=1024
    )
    band = (frequencies > 0.003) & (frequencies < 0.1)
    assert np.polyfit(np.log(frequencies[band]), np.log(power[band]), 1)[0] == pytest.approx(-1, abs=0.2)


@given(st.lists(st.integers(0, 5000), min_size=1, max_size=20))
def test_flicker_does_not_depend_on_what_was_asked_before(seconds):
    memory = noise.flicker_memory()
    for second in seconds:
        assert noise.flicker(7, second, memory) == noise.flicker(7, second, noise.flicker_memory())


def test_spikes_arrive_at_their_rate_with_pareto_sizes():
    draws = np.array([noise.spike(3, n, 0.1, 8.0, 2.0) for n in range(20_000)])
    spikes = draws[draws != 0]
    assert stats.binomtest(len(spikes), len(draws), 0.1).pvalue > 0.01
    assert stats.kstest(np.abs(spikes), stats.pareto(2.0, scale=8).cdf).pvalue > 0.01
