"""Writing a file so that a reader sees all of it or none."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


@contextmanager
def publishing(path: Path, durable: bool = True) -> Iterator[Path]:
    """Give a draft to write, which takes the place of `path` once the block has ended well.

    Unless `durable`, a power cut may leave it damaged, which its reader must then notice.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        yield draft
        if durable:
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
