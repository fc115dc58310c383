"""A first look: both papers' rigs, simulated and reported."""

from dataclasses import dataclass
from pathlib import Path

from enose.classifiers import evaluate
from enose.recordings import Kind, Progress, check_writable
from enose.recordings.files import make_folder
from enose.reports.basis import basis_table
from enose.reports.blocks import Section
from enose.reports.classification import confusion_figure, pca_figure
from enose.reports.curves import curves_figure, monitor_figure, spikes_figure
from enose.reports.page import write_page
from enose.scenarios import load_scenario, simulate

STEPS = 4


@dataclass(frozen=True)
class Demo:
    report: Path
    datasets: list[Path]
    accuracy: float
    headline: str


def demo(folder: str | Path = "enose-demo", progress: Progress = lambda done, total: None) -> Demo:
    """Write `liquor.nc`, `qcm-mixtures.nc` and `report.html` to a folder."""
    folder = make_folder(folder)
    files = [folder / "liquor.nc", folder / "qcm-mixtures.nc"]
    for file in files:
        check_writable(file, kind=Kind.DATASET)
    check_writable(folder / "report.html", kind=Kind.PAGE)
    liquor, crystals = load_scenario("liquor"), load_scenario("qcm-mixtures")
    progress(0, STEPS)
    with simulate(liquor, files[0]) as drinks:
        progress(1, STEPS)
        with simulate(crystals, files[1]) as odours:
            progress(2, STEPS)
            result = evaluate(drinks.load(), "pca-svm")
            progress(3, STEPS)
            ethanol = odours["label"].values.tolist().index("ethanol")
            sections = [
                Section("Liquors on ten MOS sensors", [liquor.description, curves_figure(drinks, [1])]),
                Section("The evaporator", [monitor_figure(drinks, ["evaporator", "heater duty", "humidity"])]),
                Section("Telling the liquors apart", [result.headline, pca_figure(drinks), confusion_figure(result)]),
                Section("Odours on eight crystals", [crystals.description, spikes_figure(odours, ethanol)]),
                Section(
                    "What these results rest on",
                    [
                        "Every curve here is synthetic. The liquor rig's parameters:",
                        basis_table(liquor.rig, liquor.compounds),
                        "The crystal rig's:",
                        basis_table(crystals.rig, crystals.compounds),
                    ],
                ),
            ]
            write_page(folder / "report.html", "Two electronic noses, simulated", sections)
    return Demo(folder / "report.html", files, result.accuracy, result.headline)
