"""Whether the rounds on the screen were drawn for the study as it now stands."""

import json
from dataclasses import asdict

from annotator.folder import Folder
from core.files import publishing
from db import labels, media, rounds


def situation(folder: Folder) -> str:
    """Changes when a round ends, when media or labels are brought in, and when a setting changes."""
    with folder.db.read() as connection:
        counts = [rounds.count_finished(connection, "screen"), media.last_track_id(connection)]
        counts.append(labels.last_import_id(connection))
    return json.dumps([counts, asdict(folder.settings)])


def revision(folder: Folder) -> str:
    """Changes whenever the figures of progress may: with each label too, with what is held out, and with rule files."""
    with folder.db.read() as connection:
        counts = [labels.last_id(connection), media.counts(connection), media.held_out_subjects(connection)]
    edited = sorted(file.stat().st_mtime_ns for file in folder.path.glob("*.toml"))
    return json.dumps([situation(folder), counts, edited])


def needs_rounds(folder: Folder) -> bool:
    file = folder.derived / "situation.json"
    return not file.exists() or file.read_text(encoding="utf-8") != situation(folder)


def mark_prepared(folder: Folder, seen: str) -> None:
    with publishing(folder.derived / "situation.json") as draft:
        draft.write_text(seen, encoding="utf-8")
