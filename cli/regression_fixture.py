"""The `enose_regress` fixture. Every pytest run loads this module, so it imports nothing more until it is used."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--enose-save-baselines", action="store_true", help="store the baselines of enose_regress anew")


@pytest.fixture
def enose_regress(request: pytest.FixtureRequest) -> Callable[..., Any]:
    """`enose.scenarios.regression.regress`, failing the test unless its gate passes.

    A relative `baseline` lies beside the test's file. `output` is a folder for the reports.
    """

    def run(scenario: Any, model: Any = "default", *, baseline: Any = None, output: Any = None, **options: Any) -> Any:
        __tracebackhide__ = True
        from enose.scenarios.regression import regress

        path, saving = baseline and request.path.parent / baseline, request.config.getoption("--enose-save-baselines")
        if not path and options.get("min_accuracy") is None and options.get("min_stressed") is None:
            pytest.fail("give min_accuracy, min_stressed or a baseline, or this test could never fail")
        if path and not saving and not Path(path).exists():
            pytest.fail(f"there is no baseline {path}; store it with pytest --enose-save-baselines")
        result = regress(scenario, model, baseline=None if saving else path, **options)
        if output:
            from enose.reports.regression import report_folder

            with report_folder(output, (path,) if path else ()) as write:
                write(result)
        if not result.passed:
            lines = [f"{c.verdict}: {c.name}: {c.message}" for c in result.checks if c.verdict != "pass"]
            pytest.fail("\n".join([*lines, *result.findings()]))
        if path and saving:
            for warning in result.warnings_as_baseline(options.get("tolerance")):
                warnings.warn(warning, stacklevel=2)
            path.parent.mkdir(parents=True, exist_ok=True)
            result.save(path)
        return result

    return run
