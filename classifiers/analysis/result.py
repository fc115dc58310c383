"""What an analysis found: a table of numbers for each figure, and the sentences that sum them up."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from enose.classifiers.analysis.sensors import SmallerArray
from enose.classifiers.evaluation.result import Evaluation
from enose.recordings import Shown, some

_VERDICTS = {"needed": "Needed", "can go": "Any one of these can go", "unclear": "Unclear from these runs"}


@dataclass(frozen=True, eq=False)
class Analysis(Shown):
    origin: str
    runs: int
    classes: list[str]
    sensors: list[str]
    tables: dict[str, pd.DataFrame]
    """The numbers of each figure, by its name. A figure that the dataset cannot give is absent."""
    left_out: list[str]
    """The runs and channels that could not be read, in sentences."""
    notes: list[str]
    """Why figures are absent."""
    evaluation: Evaluation | None = None
    """None if the runs cannot be cross-validated."""
    discriminant: dict[str, float] | None = None
    """The `accuracy`, `low` and `high` of the discriminant behind the figures, with all sensors, times and runs."""
    smaller_array: SmallerArray | None = None

    def __repr__(self) -> str:
        score = self.evaluation and f"accuracy {self.evaluation.accuracy:.1%}, chance {self.evaluation.chance:.1%}"
        leak = self.evaluation and self.evaluation.audit and self.evaluation.audit.leaks and "LEAK"
        parts = [self._contents, score or "not scored", leak, f"{len(self.tables)} figures"]
        return self._one_line("", "; ".join(part for part in parts if isinstance(part, str)))

    @property
    def headline(self) -> str:
        """That of `evaluate`, and what was left out for it."""
        opening = self.evaluation.headline if self.evaluation else f"Not scored: {self._contents}."
        return " ".join([opening, *self.left_out])

    def as_dict(self) -> dict[str, Any]:
        """Everything but the class means, which are long."""
        return {
            "headline": self.headline,
            "findings": self.findings(),
            **vars(self),
            "tables": {name: table.to_dict("records") for name, table in self.tables.items() if name != "class-means"},
            "evaluation": self.evaluation and self.evaluation.as_dict(),
            "smaller_array": self.smaller_array and asdict(self.smaller_array),
        }

    def findings(self) -> list[str]:
        if not self.evaluation or not self.discriminant:
            return []
        whole = self.discriminant
        lines = [
            f"Sensors, recording time and repeats are judged by a linear discriminant on the same folds. It scores "
            f"{_score(**whole)} with everything."
        ]
        if whole["low"] <= self.evaluation.chance:
            return [*lines, "That is not clearly above chance, so these runs cannot show which sensors matter."]
        if (importance := self.tables.get("importance")) is not None:
            for verdict, opening in _VERDICTS.items():
                if names := importance["sensor"][importance["verdict"] == verdict].tolist():
                    lines.append(f"{opening}: {some(names, 12)}.")
        if array := self.smaller_array:
            sizes = " to ".join(map(str, sorted(set(array.sizes))))
            lines.append(
                f"A smaller array: {some(array.sensors, 12)}. Choosing so inside each "
                f"fold keeps {sizes} of {len(self.sensors)}, with which {self.evaluation.model} scores "
                f"{_score(array.accuracy, array.low, array.high)}, against {self.evaluation.accuracy:.1%} with all."
                + " So fewer sensors cost accuracy."
                * (array.high < self.evaluation.accuracy)
            )
        return lines

    @property
    def _contents(self) -> str:
        return f"{self.origin} runs {self.runs}, classes {len(self.classes)}, sensors {len(self.sensors)}".strip()


def _score(accuracy: float, low: float, high: float) -> str:
    return f"{accuracy:.1%} (95% interval {low:.1%} to {high:.1%})"
