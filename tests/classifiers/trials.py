"""Seeded datasets with no odour in them, and sound campaigns of the twin. The tests and the benchmarks share them."""

import numpy as np

from enose.recordings import Channel, Layout, Run, from_runs

FAULTS = ("noise", "subjects", "drift", "blocks", "copies", "class code")
NAMES = ("patient_id", "Flasche", "cow", "x7", "患者", "serial no")
RESAVES = (
    lambda values, rng: np.char.mod("%.6g", values).astype(float),
    lambda values, rng: values.astype(np.float32).astype(float),
    lambda values, rng: values.round(2),
    lambda values, rng: values + rng.normal(0, 0.05, values.shape),
)


def dataset_of(signal, labels, start=None, **properties):
    """From (run, channel, time) values. One value a channel makes a table."""
    count, channels, samples = signal.shape
    start = np.full(count, np.nan) if start is None else start
    exposure = (5.0, samples) if samples > 1 else (np.nan, np.nan)
    runs = [
        Run(signal[n], str(labels[n]), start[n], exposure, meta={name: v[n] for name, v in properties.items()})
        for n in range(count)
    ]
    attrs = {"axis": "feature"} if samples == 1 else {}
    return from_runs(Layout([Channel(f"S{n}", "V") for n in range(channels)], 1.0, "synthetic", attrs=attrs), runs)


def odourless(seed):
    """The faults and the dataset. The seed picks one fault in turn, and one dataset in three has a second."""
    rng = np.random.default_rng(seed)
    faults = {FAULTS[seed % len(FAULTS)], rng.choice(FAULTS) if rng.random() < 1 / 3 else "noise"}
    classes, channels, samples = rng.integers(2, 5), rng.integers(3, 9), rng.choice([1, 20, 40])

    repeats = rng.integers(2, 7) if "subjects" in faults else 1
    sources = classes * (rng.integers(2, 9) if "subjects" in faults else rng.integers(6, 26))
    source_labels = rng.permutation(np.arange(sources) % classes)
    if "blocks" in faults:  # one block a label, or a few
        rounds = np.arange(sources) // classes % rng.choice([1, 1, 2, 3])
        source_labels = (np.arange(sources) % classes)[np.lexsort((np.arange(sources) % classes, rounds))]
    source = np.repeat(np.arange(sources), repeats)
    if "blocks" not in faults and rng.random() < 0.5:
        source = rng.permutation(source)
    labels, count = source_labels[source], len(source)

    signal = 50 + rng.normal(0, 1, (count, channels, samples))
    properties = {"repeat": np.arange(count) % 5, "room": rng.normal(22, 1, count).round(1)}
    if "subjects" in faults:
        shapes = rng.normal(0, rng.choice([0.5, 2, 10]), (sources, channels, 1))
        rises = np.arange(samples) >= rng.choice([0, min(samples - 1, 6)])  # in the baseline too, or after it only
        signal += shapes[source] * rises
        identity = rng.permutation(sources)[source]
        properties[rng.choice(NAMES)] = [identity, identity + 1000.0, np.char.mod("P%d", identity)][rng.integers(3)]
    if faults & {"drift", "blocks"}:
        steps = rng.normal(0, rng.choice([0.1, 0.5, 2]), (count if rng.random() < 0.7 else 1, channels, 1))
        signal += np.broadcast_to(steps, (count, channels, 1)).cumsum(axis=0)
    if "class code" in faults:
        signal[:, rng.integers(channels)] = rng.permutation(10)[labels, None]

    runs = np.arange(count)
    if "copies" in faults:
        again = np.tile(runs[rng.random(count) < rng.choice([0.5, 1])], rng.integers(1, 3))
        copies = RESAVES[rng.integers(len(RESAVES))](signal[again], rng)
        if "class code" in faults:
            copies = np.where((signal == signal.round()).all(axis=(0, 2))[:, None], signal[again], copies)
        signal, runs = np.concatenate([signal, copies]), np.concatenate([runs, again])
    start = 60.0 * np.arange(len(runs)) if rng.random() < 0.75 else None
    properties = {name: values[runs] for name, values in properties.items()}
    return faults, dataset_of(signal, np.char.mod("class %d", labels[runs]), start, **properties)


def sound_campaign(seed):
    """A campaign of the twin in random order, of gases or of liquids with a droplet size for each."""
    from enose.scenarios import Scenario, simulate

    rng = np.random.default_rng(seed)
    parts = ["TGS2600", "TGS2602", "TGS2620", "MQ-3", "TGS2611"]
    gases = {"beer": ("ethanol", 50), "smoke": ("CO", 100), "glue": ("toluene", 25), "varnish": ("acetone", 40)}
    labels = list(gases)[: rng.integers(2, 5)]
    width = rng.choice([0, 0.2, 0.5])
    doses = {label: [f"{gases[label][1] * (1 + side * width)} ppm" for side in (-1, 1)] for label in labels}
    scenario = {
        "seed": seed,
        "rate": "1 Hz",
        "repeats": int(rng.integers(4, 13)),
        "rig": {"sensors": rng.choice(parts, rng.integers(3, 6), replace=False).tolist()},
        "samples": {label: {"gas": {gases[label][0]: doses[label]}} for label in labels},
    }
    if seed % 4 == 0:
        liquids = [{"liquid": {"ethanol": f"{10 + 10 * n} %"}, "volume": f"{2 + n} µL"} for n in range(len(labels))]
        scenario |= {"samples": dict(zip(labels, liquids, strict=True)), "variation": {"dose": "0 %"}}
    if seed % 5 == 0:
        scenario["drift"] = "typical"
    return simulate(Scenario.parse(scenario), jobs=1)


def is_flattered(result):
    return result.interval[0] > result.chance and not result.audit.leaks


def is_flagged(result):
    """A leak, a block in time, or any split other than the plain one."""
    return bool(result.audit.leaks or result.blocks) or not result.split.endswith("stratified")


def noise_labels(seed, classes=4, repeats=10, sensors=12, samples=20):
    """Far more features than runs, so whatever has seen a run can name it."""
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.arange(classes * repeats) % classes)
    return dataset_of(50 + rng.normal(size=(len(labels), sensors, samples)), labels, 60.0 * np.arange(len(labels)))


def explained_by_class(scores):
    """The share of the variance in the plane of the scores that lies between the classes."""
    points = scores.filter(like="LD")
    return points.groupby(scores["class"]).transform("mean").var().sum() / points.var().sum()
