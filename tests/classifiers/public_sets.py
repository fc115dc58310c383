"""How the public recordings are imported for the tests and benchmarks of classifiers."""

from enose.recordings.importers import import_files

WINE_COLUMNS = "humidity [%],temperature [degC],MQ-3_1,MQ-4_1,MQ-6_1,MQ-3_2,MQ-4_2,MQ-6_2"
OPTIONS = {
    "wine-spoilage": {
        "exclude": "Ethanol",
        "rate": "18.5 Hz",
        "columns": WINE_COLUMNS,
        "unit": "kohm",
        "exposure": ("10 s", "90 s"),
        "pattern": "{label}_{bottle}_R{repeat}",
    },
    "qcm-vapours": {"array": 1, "pattern": "{day}/{label}/measurement-{repeat}"},
    "beer-arduino": {"unit": "count"},
    "uci-dynamic": {},
}


def public_set(folder, name):
    return import_files(folder / name, **OPTIONS[name]).dataset
