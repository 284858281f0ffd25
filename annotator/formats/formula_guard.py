"""Keep a spreadsheet from running a file name or a coder's name as a formula, in a way that can be undone."""

import re

# Text that already looks guarded is guarded again, so that removing one apostrophe always gives the original.
_RISKY = re.compile(r"'*[\s=+\-@]")


def guard(text: str) -> str:
    return f"'{text}" if _RISKY.match(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _RISKY.match(text) else text
