"""Names of chemicals that are nearly alike are different chemicals: NO2 and CO2, or propanal and propanol."""

import re

_WORD = re.compile(r"(?:\d-)?[^\W_]+(?:-\d\b)?")
"""With the number that tells isomers apart."""
_FORMULA = re.compile(r"(?!.$)(?:(?:cl|br|[chnosf])\d?)+x?")
_STEM = re.compile(
    r"(?:eth|prop|but|pent|hex|hept|oct|non|dec)(?:an|en|yn|yl)|(?:ene|amine|ole|ool|ide|ogen)$"
    r"|acet|alcohol|aldehyd|ammon|amyl|benz|butyr|capro|chlor|formic|nitr|ozone|phen|sulf|sulph"
)
_SHORTEST_WITH_A_SLIP = 6


def is_slip_for(typed: str, name: str) -> bool:
    """Whether a letter of `name` was dropped, doubled or swapped with the next, in a way that spells no other chemical.

    A changed or a new letter often does spell one. So does a dropped m, which turns methyl into ethyl.
    """
    typed, name = typed.casefold(), name.casefold()
    if len(name) < _SHORTEST_WITH_A_SLIP:
        return False
    for place, letter in enumerate(name):
        before, after = name[:place], name[place + 1 :]
        slips = [before + letter * 2 + after, before + after[:1] + letter + after[1:]]
        if not (letter == "m" and after.startswith("eth")):
            slips.append(before + after)
        if letter.isalpha() and typed in slips and not _is_formula_at(name, place):
            return True
    return False


def is_another_chemical(typed: str, name: str) -> bool:
    """Whether the two differ in a chemical, as the columns "NO2 [ppm]" and "CO2 [ppm]" do."""
    first, second = (set(_WORD.findall(text.casefold())) for text in (typed, name))
    chemicals = {word for word in first | second if _FORMULA.fullmatch(word) or _STEM.search(word)}
    if chemicals:  # only beside one is such a word the rest of its name, as in methyl salicylate
        chemicals |= {word for word in first | second if word.endswith(("ate", "ite", "ic", "yl"))}
    return bool(chemicals & (first ^ second)) and not is_slip_for(typed, name)


def _is_formula_at(name: str, place: int) -> bool:
    return any(word.start() <= place < word.end() and _FORMULA.fullmatch(word[0]) for word in _WORD.finditer(name))
