"""Open the TOML files that a lab may edit, so that a slip in one is reported and not raised as a crash."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from core.errors import InputError


@contextmanager
def data_file(path: Path, kind: str) -> Iterator[dict[str, Any]]:
    """Yield the file's content. Whatever the block finds missing or misshapen is blamed on the file."""
    try:
        yield tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"The {kind} {path} cannot be opened ({error.strerror}); check the path.") from error
    except KeyError as error:
        raise InputError(f"The {kind} {path} does not define {error}; compare it with the packaged one.") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"The {kind} {path} has a mistake ({error}); compare it with the packaged one.") from error
