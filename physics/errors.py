"""The two errors users meet: bad input (exit status 2) and a run that failed (exit status 1)."""

from collections.abc import Iterable
from difflib import get_close_matches

from enose.physics.chemical_names import is_another_chemical, is_slip_for


class InputError(ValueError):
    """The input is wrong. The message names the cause and, where it can, the fix."""


class RunError(RuntimeError):
    """A run or a check failed although its input was valid."""


def unknown_name(kind: str, name: object, known: Iterable[str]) -> InputError:
    """An error for a name that does not exist, with the nearest ones that do."""
    by_folded = {option.casefold(): option for option in known}
    harmless = [option for option in by_folded if not is_another_chemical(str(name), option)]
    close = [by_folded[match] for match in get_close_matches(str(name).casefold(), harmless, n=3, cutoff=0.6)]
    options = list(by_folded.values())
    if close:
        hint = f"did you mean {' or '.join(close)}?"
    elif options:
        hint = f"choose from {', '.join(options[:20])}{', ...' if len(options) > 20 else ''}"
    else:
        hint = "there are none"
    return InputError(f"unknown {kind} {name!r}; {hint}")


def unknown_compound(name: object, known: Iterable[str]) -> InputError:
    """The same for a compound. The nearest name is usually another chemical, so only a slip of the keys gets a hint."""
    meant = [option for option in known if is_slip_for(str(name), option)]
    hint = f"did you mean {' or '.join(meant)}? Otherwise define" if meant else "it is not in the catalogue, so define"
    return InputError(f"unknown compound {name!r}; {hint} your own under rig.compounds")


def missing_extra(purpose: str, extra: str) -> InputError:
    """An error for an optional package that is not installed. The project is on no index, so a clone supplies it."""
    return InputError(f'{purpose} needs the {extra} extra; in your clone of enose-twin, run: pip install ".[{extra}]"')
