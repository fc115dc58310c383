"""Every command that writes a file takes `--overwrite`, without having to ask for it."""

from typing import Annotated, Any

import typer
from typer.core import TyperGroup
from typer.main import get_command

from enose.physics.job import job

_HELP = "Also replace an input, measured data or a file of another kind."


class Commands(TyperGroup):
    """Runs each command as one job. A command writes if it has a parameter named `output`."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        flag = _flag()
        for command in self.commands.values():
            parameters = {parameter.name: parameter for parameter in command.params}
            if "overwrite" in parameters:
                parameters["overwrite"].callback = flag.callback
            elif "output" in parameters or "plot" in parameters:
                command.params.append(flag)

    def invoke(self, ctx: Any) -> Any:
        with job():
            return super().invoke(ctx)


def _flag() -> Any:
    """Typer builds options only from a command's signature."""
    option = typer.Option("--overwrite", help=_HELP, callback=_allow, expose_value=False)
    app = typer.Typer(add_completion=False)

    @app.command()
    def holder(overwrite: Annotated[bool, option] = False) -> None: ...

    return get_command(app).params[0]


def _allow(is_given: bool) -> bool:
    with job() as current:
        current.overwrite = is_given
    return is_given
