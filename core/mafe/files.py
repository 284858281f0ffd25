"""Files that a reader sees whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from safetensors import SafetensorError

from core.errors import InputError


@contextmanager
def publishing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, then rename it to `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{uuid4().hex}.draft")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def reading(path: Path, remedy: str) -> Iterator[None]:
    """Turn a missing, damaged or foreign safetensors file into one sentence."""
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"{path} is missing; {remedy}.") from error
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged or is another kind of file; {remedy}.") from error
