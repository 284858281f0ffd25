"""Read a score as people type it, and say why when it is not legal FACS.

The coding screen checks scores with annotator/web/coding/notation.js, which follows the same steps on the data from
`browser_rules`. The patterns here therefore keep to what Python and JavaScript read alike.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

from core.errors import InputError
from core.facs.codebook import Action, Codebook
from core.facs.score import Score

MAX_LENGTH = 1000

# Deleted in this order: outer spaces, the gap in "AU 12", and the tail of "12.0" from a column of numbers.
_NOISE = (r"^[ \t\r\n]+|[ \t\r\n]+$", r"(?<=\bAU) +", r"(?<=^[0-9])\.0+$|(?<=^[0-9]{2})\.0+$")
_SEPARATOR = r"[ \t\r\n]*[+,;][ \t\r\n]*|[ \t\r\n]+"
# Prefix, number, intensity, and a side written last as in 12BL.
_TOKEN = r"^(?:A[UD]_?)?([A-Z])?(?:AU)?([0-9]{1,3})([A-Z])??([LRU])?$"
# What spreadsheets make of 1E+2 (100, 1.00E+02), of 12E+25 (1,20E+26 with a decimal comma) and of 6,12 (6.12).
_MANGLED = r"^(?:[1-9][0-9]*00(?:\.0+)?|[0-9]+\.[0-9]+(?:E\+?[0-9]+)?|[1-9],[0-9]+E\+[0-9]{2})$"

_REASONS = {
    "empty": "The score is empty; type the AUs, or 0 if nothing is active.",
    "long": f"The score is over {MAX_LENGTH} characters long; type only the AUs of one face.",
    "mangled": (
        "{text} is a number and not a score, as when a spreadsheet turns 1E+2 into 100; "
        "type the score again with + between its AUs, in a cell formatted as text."
    ),
    "gap": "A + or comma has no AU on one side; add the AU or remove the sign.",
    "token": '"{token}" is not an AU; write an optional prefix, a number and an optional intensity, as in L12B.',
    "unknown": "{number} is not in the codebook; check the number, and put + between AUs.",
    "neutral": "0 means that nothing is active, so it stands alone; remove either the 0 or the rest.",
    "prefix": "{number} ({name}) does not take the prefix {letter}; remove or change it.",
    "intensity": "{letter} in {token} is not an intensity; use A to E.",
    "ungraded": "{number} ({name}) takes no intensity; remove the {letter}.",
    "twice": "{number} ({name}) is scored twice; keep one, or give each its own side or lip.",
    "alone": "{number} ({name}) leaves nothing else to score; remove either it or the rest.",
    "conflict": "{first} ({first_name}) and {second} ({second_name}) cannot be scored together; keep one.",
}


class ScoreError(InputError):
    """A text that is not a legal score."""


def parse_score(text: str, codebook: Codebook, *, allow_conflicts: bool = False) -> Score:
    """The score that the text means. Imports allow conflicts, to keep them and report them with `conflicts`."""
    tokens = _tokens(text)
    actions = [_action(token, codebook) for token in tokens]
    if any(action.number == 0 for action in actions):
        if actions != [Action(0)]:
            raise ScoreError(_reason("neutral"))
        return Score()
    score = Score(actions)
    for reason in _repeats(score, codebook) if allow_conflicts else _faults(score, codebook):
        raise ScoreError(reason)
    return score


def conflicts(score: Score, codebook: Codebook) -> list[str]:
    """A reason for each set of the score's actions that cannot be scored together."""
    reasons = [
        _reason("alone", number=action.number, name=codebook[action.number].name)
        for action in score.actions
        if codebook[action.number].hides_all and len(score.actions) > 1
    ]
    for first, second in combinations(score.actions, 2):
        if _clash(first, second, codebook):
            first_name, second_name = codebook[first.number].name, codebook[second.number].name
            reasons.append(
                _reason("conflict", first=first, second=second, first_name=first_name, second_name=second_name)
            )
    return reasons


def legal_score(candidates: Iterable[Action], codebook: Codebook) -> Score:
    """Keep each candidate that is legal beside those before it, so pass the most confident first."""
    score = Score()
    for candidate in candidates:
        if candidate.number not in codebook:
            continue
        code = codebook[candidate.number]
        action = Action(
            code.number,
            candidate.prefix if candidate.prefix in code.prefixes else "",
            candidate.intensity if candidate.intensity in code.intensities else "",
        )
        extended = Score((*score.actions, action))
        if not any(_faults(extended, codebook)):
            score = extended
    return score


def browser_rules(codebook: Codebook) -> dict[str, Any]:
    """Everything that notation.js needs to check a score offline, ready for JSON."""
    return {
        "maxLength": MAX_LENGTH,
        "patterns": {"noise": list(_NOISE), "separator": _SEPARATOR, "token": _TOKEN, "mangled": _MANGLED},
        "codes": {
            str(code.number): {
                "name": code.name,
                "group": code.group,
                "prefixes": list(code.prefixes),
                "intensities": list(code.intensities),
                "alone": code.hides_all,
            }
            for code in codebook
        },
        "conflicts": [
            [{"number": term.number, "prefix": term.prefix, "intensity": term.intensity} for term in pair]
            for pair in codebook.conflicts
        ],
        "opposite": dict(codebook.opposite),
        "apart": sorted(codebook.apart),
        "reasons": dict(_REASONS),
    }


def _reason(kind: str, **values: object) -> str:
    return _REASONS[kind].format(**values)


def _tokens(text: str) -> list[str]:
    if len(text) > MAX_LENGTH:
        raise ScoreError(_reason("long"))
    text = unicodedata.normalize("NFKC", text).upper()
    for noise in _NOISE:
        text = re.sub(noise, "", text, flags=re.ASCII)
    if not text:
        raise ScoreError(_reason("empty"))
    if re.match(_MANGLED, text):
        raise ScoreError(_reason("mangled", text=text))
    return re.split(_SEPARATOR, text)


def _action(token: str, codebook: Codebook) -> Action:
    if not token:
        raise ScoreError(_reason("gap"))
    parts = re.match(_TOKEN, token)
    if not parts or (parts[1] and parts[4]):
        raise ScoreError(_reason("token", token=token))
    action = Action(int(parts[2]), parts[1] or parts[4] or "", parts[3] or "")
    if action.number == 0:
        return action
    if action.number not in codebook:
        raise ScoreError(_reason("unknown", number=action.number))
    code = codebook[action.number]
    if action.prefix and action.prefix not in code.prefixes:
        raise ScoreError(_reason("prefix", number=code.number, name=code.name, letter=action.prefix))
    if action.intensity and action.intensity not in code.intensities:
        kind = "intensity" if code.graded else "ungraded"
        raise ScoreError(_reason(kind, number=code.number, name=code.name, letter=action.intensity, token=token))
    return action


def _faults(score: Score, codebook: Codebook) -> Iterator[str]:
    yield from _repeats(score, codebook)
    yield from conflicts(score, codebook)


def _repeats(score: Score, codebook: Codebook) -> Iterator[str]:
    for first, second in combinations(score.actions, 2):
        if first.number == second.number and codebook.opposite.get(first.prefix) != second.prefix:
            yield _reason("twice", number=first.number, name=codebook[first.number].name)


def _clash(first: Action, second: Action, codebook: Codebook) -> bool:
    def fits(action: Action, term: Action) -> bool:
        return (
            action.number == term.number
            and term.intensity in ("", action.intensity)
            and codebook.opposite.get(term.prefix) != action.prefix
        )

    return first.prefix + second.prefix not in codebook.apart and any(
        (fits(first, one) and fits(second, other)) or (fits(first, other) and fits(second, one))
        for one, other in codebook.conflicts
    )
