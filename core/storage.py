"""Fitted models as safetensors files. Loading one builds only the named record classes, and runs nothing."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from core.errors import InputError
from core.files import publishing


def save(record: object, path: Path) -> None:
    """Write a tree of dataclasses, dictionaries, tuples, arrays and plain values."""
    arrays: dict[str, np.ndarray] = {}

    def outline(value: Any) -> Any:
        match value:
            case np.ndarray():
                arrays[name := str(len(arrays))] = np.ascontiguousarray(value)
                return {"array": name}
            case dict():
                return {"pairs": [[key, outline(item)] for key, item in value.items()]}
            case tuple():
                return [outline(item) for item in value]
            case _ if is_dataclass(value):
                parts = {field.name: outline(getattr(value, field.name)) for field in fields(value)}
                return {"record": type(value).__name__, "fields": parts}
        return value

    metadata = {"outline": json.dumps(outline(record))}
    with publishing(path) as draft:
        save_file(arrays, draft, metadata)


def load(path: Path, records: Collection[type]) -> Any:
    classes = {record.__name__: record for record in records}

    def build(outline: Any) -> Any:
        match outline:
            case {"array": name}:
                return file.get_tensor(name)
            case {"pairs": pairs}:
                return {key: build(item) for key, item in pairs}
            case {"record": name, "fields": parts}:
                return classes[name](**{field: build(part) for field, part in parts.items()})
            case list():
                return tuple(map(build, outline))
        return outline

    with reading(path, "train again to rebuild it"), safe_open(path, "np") as file:
        return build(json.loads(file.metadata()["outline"]))


@contextmanager
def reading(path: Path, remedy: str) -> Iterator[None]:
    """Turn a missing, damaged or foreign safetensors file into one sentence."""
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"{path} is missing; {remedy}.") from error
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{path} is damaged or is another kind of file; {remedy}.") from error
