"""What to say when one of MAFE's files cannot be read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from safetensors import SafetensorError

from core.errors import InputError


@contextmanager
def reading(path: Path, remedy: str) -> Iterator[None]:
    """Turn a missing, damaged or foreign safetensors file into one sentence."""
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"{path} is missing; {remedy}.") from error
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged or is another kind of file; {remedy}.") from error
