"""An analysis as a page, as text, and as a folder of figures with their numbers."""

from collections.abc import Callable
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Any, NamedTuple

from matplotlib.figure import Figure

from enose.physics.errors import InputError, unknown_name
from enose.physics.job import job
from enose.recordings import Kind, check_writable, replacing
from enose.recordings.export import write_columns
from enose.recordings.files import make_folder
from enose.recordings.kinds import kind_of
from enose.reports import accuracies, patterns
from enose.reports.blocks import Section, Table
from enose.reports.classification import confusion_figure
from enose.reports.page import save_figure, write_page

if TYPE_CHECKING:
    from enose.classifiers import Analysis


class Panel(NamedTuple):
    title: str
    draw: Callable[..., Figure] | None
    """From the figure's table, and the analysis."""
    caption: str
    is_listed: bool = False
    """Whether its table is short enough to be read."""


PANELS = {
    "class-means": Panel(
        "Class means", patterns.means_figure, "Each class's mean, with one standard deviation of its runs each way."
    ),
    "radar": Panel(
        "Response patterns",
        patterns.radar_figure,
        "Each sensor's mean response and its standard deviation, as a share of that to the class that it answers most.",
    ),
    "pca": Panel(
        "Principal components",
        patterns.scores_figure,
        "Of the standardised features. An ellipse holds 95 % of a normal distribution with its class's scatter.",
    ),
    "pca-loadings": Panel(
        "Loadings of the principal components", patterns.loadings_figure, "Each feature's correlation with the scores."
    ),
    "lda": Panel(
        "Linear discriminants of held-out runs",
        patterns.scores_figure,
        "Each run is placed by a discriminant that never saw it or its group. The unit is the scatter within a class.",
    ),
    "lda-loadings": Panel(
        "Loadings of the linear discriminants", patterns.loadings_figure, "Each feature's correlation with the scores."
    ),
    "confusion": Panel("Confusion", None, "The evaluated model's answers for held-out runs."),
    "classes": Panel(
        "Precision and recall",
        accuracies.classes_figure,
        "Precision is the share of a class's answers that were right. Recall is the share of its runs that were found.",
        True,
    ),
    "importance": Panel(
        "Which sensor can be dropped?",
        accuracies.importance_figure,
        "Sensors are dropped one at a time. Two that stand in for each other can each go, but not both.",
        True,
    ),
    "subsets": Panel(
        "The best subsets",
        accuracies.subsets_figure,
        "Each fold adds sensors one by one, judged on its training runs alone. The names are those that all runs pick.",
        True,
    ),
    "time": Panel(
        "Accuracy against recording time",
        accuracies.time_figure,
        "The runs are cut there for training and for testing. Accuracy before the exposure is not the odour's.",
        True,
    ),
    "repeats": Panel(
        "Accuracy against repeats",
        accuracies.repeats_figure,
        "Training runs are drawn group by group. If the curve still rises at its end, more runs would help.",
        True,
    ),
}
_NO_SHARES = ("size", "runs", "seconds", "until", "runs a class")


def analysis_figure(result: "Analysis", figure: str | None = None) -> Figure:
    """The figure of that name in `result.tables`; by default the discriminants, or the best view without them."""
    name = figure or next(name for name in ("lda", "pca", "class-means") if name in result.tables)
    if name not in result.tables:
        raise unknown_name("figure of this analysis", name, result.tables)
    panel, evaluation = PANELS[name], result.evaluation
    if not panel.draw:
        assert evaluation
        return confusion_figure(evaluation)
    drawn = panel.draw(result.tables[name], result)
    # The picture travels without the page, so it says where its data come from, and whether they leak.
    lines = [f"{panel.title} ({result.origin} data)".replace(" ( data)", "")]
    lines += [line for line in evaluation.caveats() if line.startswith("LEAK")] if evaluation else []
    drawn.suptitle("\n".join(fill(line, int(12 * drawn.get_figwidth())) for line in lines), size=10)
    return drawn


def analysis_summary(result: "Analysis") -> list[Section]:
    """For the terminal."""
    listed = [Section(panel.title, _listing(result, name)) for name, panel in _panels(result) if panel.is_listed]
    return [Section("", [result.headline]), *listed, Section("Findings", _findings(result))]


def analysis_sections(result: "Analysis", folder: Path | None = None) -> list[Section]:
    """With the figures that are saved in `folder`, or else with new ones."""
    sections = [Section("Result", [result.headline, *_findings(result)])]
    for name, panel in _panels(result):
        picture = folder / f"{name}.svg" if folder else analysis_figure(result, name)
        sections.append(Section(panel.title, [panel.caption, picture, *_listing(result, name)]))
    return sections


def figures_folder(page: str | Path) -> Path:
    return Path(page).with_name(f"{Path(page).stem}-figures")


def check_analysis(page: str | Path, *inputs: str | Path) -> None:
    """Refuse, before any work, what `write_analysis` could not write."""
    check_writable(page, *inputs, kind=Kind.PAGE)
    folder = figures_folder(page)
    if folder.is_dir():
        for name in PANELS:
            for path, kind in _files(folder, name):
                check_writable(path, kind=kind)
    elif folder.exists():
        raise InputError(f"cannot write the figures to {folder}: it is no folder; choose another name for the report")


def write_analysis(result: "Analysis", path: str | Path) -> None:
    """Write an HTML report. For report.html, each figure also goes into report-figures/ as SVG, with its CSV."""
    with job():
        check_analysis(path)
        folder = make_folder(figures_folder(path))
        for name in PANELS:
            if name in result.tables:
                _save(result, name, folder)
                continue
            for stale, kind in _files(folder, name):  # an earlier analysis's figure would pass for one of these
                if stale.is_file() and kind_of(stale) == kind:
                    stale.unlink()
        write_page(path, f"Analysis of {result.runs} {result.origin} runs", analysis_sections(result, folder))


def _files(folder: Path, name: str) -> list[tuple[Path, Kind]]:
    return [(folder / f"{name}.svg", Kind.PICTURE), (folder / f"{name}.csv", Kind.FIGURE_NUMBERS)]


def _save(result: "Analysis", name: str, folder: Path) -> None:
    (picture, _), (numbers, kind) = _files(folder, name)
    save_figure(analysis_figure(result, name), picture)
    table = result.tables[name]
    columns = {"figure": [name] * len(table), "origin": [result.origin] * len(table)}
    with replacing(numbers, kind=kind) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        write_columns(columns | {column: table[column].tolist() for column in table.columns}, file)


def _panels(result: "Analysis") -> list[tuple[str, Panel]]:
    return [(name, panel) for name, panel in PANELS.items() if name in result.tables]


def _findings(result: "Analysis") -> list[str]:
    return [*result.findings(), *result.notes, *(result.evaluation.findings() if result.evaluation else [])]


def _listing(result: "Analysis", name: str) -> list[Table]:
    if not PANELS[name].is_listed:
        return []
    table = result.tables[name]
    rows = [[_cell(column, value) for column, value in row.items()] for row in table.to_dict("records")]
    return [Table(list(table.columns), rows)]


def _cell(column: object, value: Any) -> object:
    if isinstance(value, str) or column in _NO_SHARES:
        return value
    return f"{value:.1%}" if value == value else ""
