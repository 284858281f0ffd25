"""S, the supervisor: what the coding screen shows, and the recording of what the coder answers."""

import getpass
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from sqlalchemy import Connection

from annotator.folder import Folder
from annotator.situation import needs_rounds
from core.errors import InputError
from core.facs import parse_score
from db import labels, media, models, rounds
from db.records import NewLabel

MAX_NAME = 100
_CARDS_AHEAD = 200
_LEAST_FOR_REFERENCE = 10


@dataclass(frozen=True)
class Card:
    """A frame to code. It holds nothing that could sway the coder: no file name, no reason and no prediction."""

    pick: int
    round: int
    position: int
    """From 1."""
    round_size: int
    reference: int | None
    """The track whose typical face is shown beside it."""


@dataclass(frozen=True)
class Queue:
    cards: list[Card]
    model: int | None
    """The version of the newest SVMs."""
    labels: int


@dataclass(frozen=True)
class Entry:
    uuid: str
    sequence: int
    kind: Literal["label", "skip", "undo"]
    pick: int
    score: str | None = None
    undoes: str | None = None
    milliseconds: int | None = None


@dataclass(frozen=True)
class Receipt:
    """Without an error, the entry is on disk."""

    uuid: str
    error: str | None = None


def default_coder() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "coder"


def checked_coder(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME or not name.isprintable():
        raise InputError(f"A coder's name needs 1 to {MAX_NAME} printable characters; give another.")
    return name


class Coding:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def needs_rounds(self) -> bool:
        """Whether `Study.prepare_rounds` has work to do. Quick enough to ask after every label."""
        return needs_rounds(self._folder)

    def queue(self) -> Queue:
        with self._folder.db.read() as connection:
            waiting = [
                (pick, position, len(picks))
                for picks in rounds.open_rounds(connection, "screen")
                for position, pick in enumerate(picks, 1)
                if not pick.answered
            ][:_CARDS_AHEAD]
            tracks = media.tracks_of(connection, {pick.media_id for pick, _, _ in waiting})
            model, count = models.latest(connection, "svm"), labels.count_labelled(connection)
        long = {track.id for track in tracks if track.sightings >= _LEAST_FOR_REFERENCE}
        cards = [
            Card(pick.id, pick.round_id, position, size, pick.track_id if pick.track_id in long else None)
            for pick, position, size in waiting
        ]
        return Queue(cards, model.version if model else None, count)

    def still(self, pick: int) -> bytes:
        """The face to code, as a JPEG."""
        with self._folder.db.read() as connection:
            found = rounds.pick(connection, pick)
        if found is None:
            raise InputError(f"This study has no pick {pick}; reload the page.")
        return self._picture(found.track_id, found.frame)

    def reference(self, track: int) -> bytes:
        """The most typical face of a track, as a JPEG."""
        return self._picture(track, None)

    def record(self, coder: str, entries: Iterable[Entry]) -> list[Receipt]:
        """Store entries in the order given. One that is sent again changes nothing, and a bad one blocks no other."""
        scheme, receipts = self._folder.settings.scheme, []
        with self._folder.db.write() as connection:
            for entry in entries:
                try:
                    if labels.by_uuid(connection, entry.uuid) is None:
                        labels.append(connection, [self._label(connection, checked_coder(coder), entry, scheme)])
                    receipts.append(Receipt(entry.uuid))
                except InputError as error:
                    receipts.append(Receipt(entry.uuid, str(error)))
        return receipts

    def _picture(self, track: int, frame: int | None) -> bytes:
        from annotator.stills import still

        return still(self._folder, track, frame)

    def _label(self, connection: Connection, coder: str, entry: Entry, scheme: tuple[int, ...]) -> NewLabel:
        pick = rounds.pick(connection, entry.pick)
        if pick is None:
            raise InputError("The frame is not one that this study asked for.")
        label = NewLabel(
            uuid=entry.uuid,
            kind=entry.kind,
            coder_id=labels.coder_id(connection, coder),
            media_id=pick.media_id,
            frame=pick.frame,
            face=pick.face,
            draw=pick.draw,
            pick_id=pick.id,
            round_id=pick.round_id,
            model_id=pick.model_id,
            sequence=entry.sequence,
            milliseconds=entry.milliseconds,
            suggestion_shown=False,
        )
        if entry.kind == "label":
            return replace(label, score=str(parse_score(entry.score or "", self._folder.codebook)), coded_aus=scheme)
        if entry.kind == "undo":
            undone = labels.by_uuid(connection, entry.undoes or "")
            if undone is None or (undone.coder, undone.pick_id) != (coder, pick.id) or undone.kind == "undo":
                raise InputError("There is no answer of yours on this frame to undo.")
            return replace(label, undoes_id=undone.id)
        return label
