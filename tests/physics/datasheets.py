"""What the sources of the catalogue's MOS parts state, as they state it. Concentrations are in ppm."""

import numpy as np


def line(a, b, air, low, high):
    """Rs / R0 = a C^-b, where clean air has Rs / R0 = `air`. Gives points of C and Rs / Rair."""
    ppm = np.geomspace(low, high, 25)
    return ppm, a * ppm**-b / air


def inverse(a, b, air, low, high):
    """C = a (Rs / R0)^-b."""
    return line(a ** (1 / b), 1 / b, air, low, high)


def points(ppm, ratios):
    return np.array(ppm, float), np.array(ratios)


def lines(air, low, high, **gases):
    return {gas.replace("_", " "): line(a, b, air, low, high) for gas, (a, b) in gases.items()}


ETHANOL_PPM = 24.06 / 46.07 * 1000
"""In 1 mg/L at 20 °C."""
OZONE = np.geomspace(0.01, 1, 25)
WINSEN = [1, 5, 10, 50]
# The ranges of TGS2610, TGS2611 and TGS2612 are assumed. Those of the MiCS parts leave out the decade in which their
# lines cross R0, which is then no clean-air value. MQ-8's CO line lies above clean air up to 2500 ppm: it has points.
RED = {
    "ethanol": inverse(1.622, 1.552, 1, 10, 500),
    "CO": inverse(4.385, 1.179, 1, 30, 1000),
    "hydrogen": inverse(0.73, 1.8, 1, 10, 1000),
    "methane": inverse(630.957, 4.363, 1, 3000, 13000),
}
CURVES = {
    "TGS2600": lines(1, 1, 100, ethanol=(0.6796, 0.32), methane=(1.018, 0.073), hydrogen=(0.6821, 0.353)),
    "TGS2602": {
        "ethanol": points([1, 10, 30], [0.75, 0.3, 0.17]),
        "toluene": points([1, 10, 30], [0.3, 0.08, 0.04]),
        "hydrogen sulfide": points([0.1, 1, 3], [0.8, 0.4, 0.25]),
        "ammonia": points([1, 10, 30], [0.8, 0.5, 0.3]),
    },
    "TGS2610": lines(10.3, 300, 1e4, ethanol=(106.1, 0.501), methane=(63.91, 0.537), hydrogen=(66.78, 0.489)),
    "TGS2611": lines(8.8, 300, 1e4, ethanol=(51.11, 0.366), methane=(38.46, 0.429), hydrogen=(41.3, 0.361)),
    "TGS2612": lines(19.5, 300, 1e4, ethanol=(31.35, 0.091), methane=(146.2, 0.592)),
    "TGS2620": lines(21, 50, 5000, ethanol=(62.32, 0.716), methane=(120.6, 0.488), hydrogen=(24.45, 0.555)),
    "MiCS-5521": {"CO": line(1.251, 0.648, 1, 30, 400)},
    "MiCS-6814-RED": RED,
    "MiCS-6814-NH3": {
        "ammonia": inverse(1 / 1.47, 1.67, 1, 3, 150),
        "propane": inverse(570.164, 2.518, 1, 1000, 23000),
        "isobutane": inverse(398.107, 2.138, 1, 1000, 23000),
    },
    "WSP2110": {
        "ethanol": points(WINSEN, [0.83, 0.54, 0.39, 0.17]),
        "toluene": points(WINSEN, [0.7, 0.41, 0.33, 0.23]),
        "acetone": points(WINSEN, [0.8, 0.48, 0.35, 0.18]),
        "formaldehyde": points(WINSEN, [0.8, 0.55, 0.42, 0.2]),
    },
    "MQ-2": lines(9.83, 200, 1e4, hydrogen=(24.28, 0.463), CO=(29.46, 0.322), ethanol=(21.39, 0.374))
    | lines(9.83, 200, 1e4, propane=(19.96, 0.461), LPG=(17.45, 0.45)),
    "MQ-3": {"ethanol": line(0.5378 * ETHANOL_PPM**0.665, 0.665, 60, 0.1 * ETHANOL_PPM, 10 * ETHANOL_PPM)},
    "MQ-4": lines(4.4, 200, 1e4, LPG=(14.14, 0.321), methane=(11.99, 0.359), CO=(5.633, 0.052), ethanol=(5.879, 0.071)),
    "MQ-5": lines(6.5, 200, 1e4, hydrogen=(6.186, 0.258), LPG=(6.093, 0.411), methane=(7.564, 0.391))
    | lines(6.5, 200, 1e4, CO=(9.481, 0.172), ethanol=(10.33, 0.203)),
    "MQ-6": lines(10, 200, 1e4, hydrogen=(23.7, 0.278), LPG=(18.98, 0.426), methane=(20.77, 0.396))
    | lines(10, 200, 1e4, CO=(12.92, 0.074), ethanol=(19.03, 0.166)),
    "MQ-7": lines(27.5, 50, 4000, hydrogen=(21.8, 0.728), LPG=(14.07, 0.13), methane=(20.29, 0.095))
    | lines(27.5, 50, 4000, CO=(20.64, 0.659), ethanol=(22.1, 0.081)),
    "MQ-8": lines(70, 200, 1e4, hydrogen=(2.217e4, 1.453), LPG=(174.4, 0.32), methane=(121.8, 0.15))
    | lines(70, 200, 1e4, ethanol=(421.1, 0.538))
    | {"CO": points([200, 500, 1000, 2000, 5000, 1e4], np.array([65, 62, 56.4, 52.5, 45.5, 40.385]) / 70)},
    "MQ-9": lines(9.6, 200, 1e4, LPG=(23.58, 0.457), methane=(23.5, 0.378)) | lines(9.6, 200, 1000, CO=(17.3, 0.446)),
    "MQ-131": {"O3": (OZONE, (1 + OZONE / 0.010664) ** (1 / 2.2589))},
    "MQ-135": lines(3.6, 10, 200, CO=(5.089, 0.254), ethanol=(3.924, 0.314), toluene=(3.018, 0.29))
    | lines(3.6, 10, 200, ammonia=(6.495, 0.404), acetone=(2.865, 0.297)),
    "MQ-136": {
        "hydrogen sulfide": inverse(36.737, 3.536, 3.6, 10, 200),
        "ammonia": inverse(98.551, 2.475, 3.6, 10, 200),
        "CO": inverse(503.34, 3.774, 3.6, 10, 200),
    },
    "MQ-137": lines(3.54, 10, 200, ammonia=(2.7684, 0.2832), ethanol=(6.5194, 0.4078), CO=(5.277, 0.2622)),
}

FOUR = [-10, 5, 20, 50]
WINSENS_HOUSE = (
    [-10, 0, 10, 20, 30, 40, 50],
    {
        30: [1.71, 1.59, 1.43, 1.25, 1.15, 1, 0.87],
        60: [1.45, 1.35, 1.21, 1.07, 0.98, 0.85, 0.74],
        85: [1.26, 1.17, 1.05, 0.92, 0.85, 0.74, 0.64],
    },
)
HANWEIS_HOUSE = FOUR, {33: [1.7, 1.25, 1, 0.9], 85: [1.54, 1.133, 0.9, 0.82]}
CLIMATES = {
    "WSP2110": WINSENS_HOUSE,
    "MQ-131": WINSENS_HOUSE,
    **dict.fromkeys(["MQ-2", "MQ-135", "MQ-136", "MQ-137"], HANWEIS_HOUSE),
    "MQ-3": (
        [-10, -5, 0, 5, 10, 20, 30, 40, 50],
        {
            33: [1.59, 1.46, 1.35, 1.24, 1.12, 1, 0.93, 0.89, 0.87],
            85: [1.36, 1.25, 1.14, 1.07, 0.98, 0.89, 0.84, 0.8, 0.78],
        },
    ),
    "MQ-4": (FOUR, {33: [1.28, 1.09, 1, 0.9], 85: [1.09, 0.945, 0.85, 0.72]}),
    "MQ-5": (FOUR, {33: [1.372, 1.088, 0.996, 0.848], 85: [1.124, 0.94, 0.832, 0.7]}),
    "MQ-6": (FOUR, {33: [1.321, 1.095, 1, 0.9], 85: [1.13, 0.938, 0.852, 0.76]}),
    "MQ-7": (FOUR, {33: [1.44, 1.12, 1, 0.863], 85: [1.17, 0.97, 0.86, 0.738]}),
    "MQ-8": (FOUR, {33: [1.163, 0.9858, 0.8955, 0.868], 85: [1.092, 0.9387, 0.8523, 0.8326]}),
    "MQ-9": (FOUR, {33: [1.44, 1.123, 1, 0.8694], 85: [1.172, 0.97, 0.86194, 0.7463]}),
}
"""Temperatures in °C, and by %RH the relative resistance at each."""
