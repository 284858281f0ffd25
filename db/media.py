"""Media, their paths, the tracks in them and the subjects those belong to."""

from collections.abc import Collection, Iterable
from dataclasses import asdict

from sqlalchemy import Connection, delete, func, select, update
from sqlalchemy.dialects.sqlite import insert

from db.records import Media, MediaPath, Stretch, Track
from db.schema import held_stretches, media, paths, subjects, tracks


def all_media(connection: Connection, only: int | None = None) -> dict[int, Media]:
    query = select(media, paths.c.path, paths.c.size, paths.c.modified_ns).join(paths).order_by(paths.c.id)
    found: dict[int, Media] = {}
    for row in connection.execute(query if only is None else query.where(media.c.id == only)):
        entry = found.setdefault(row.id, Media(row.id, row.sha256, row.frames, row.cropped, row.every, []))
        entry.paths.append(MediaPath(row.path, row.size, row.modified_ns))
    return found


def add_media(connection: Connection, sha256: str, frames: int, cropped: bool, every: int) -> int:
    values = {"sha256": sha256, "frames": frames, "cropped": cropped, "every": every}
    return connection.execute(insert(media).returning(media.c.id), values).scalar_one()


def put_path(connection: Connection, media_id: int, path: MediaPath) -> None:
    statement = insert(paths).values(media_id=media_id, **asdict(path))
    connection.execute(statement.on_conflict_do_update(index_elements=["path"], set_=asdict(path)))


def remove_path(connection: Connection, path: str) -> None:
    connection.execute(delete(paths).where(paths.c.path == path))


def all_tracks(connection: Connection, only: int | None = None) -> list[Track]:
    query = (
        select(tracks.c.id, tracks.c.media_id, media.c.sha256, tracks.c.face, tracks.c.sightings, tracks.c.subject_id)
        .add_columns(subjects.c.name, func.coalesce(subjects.c.held_out, False))
        .select_from(tracks.join(media).outerjoin(subjects))
        .order_by(tracks.c.id)
    )
    return [Track(*row) for row in connection.execute(query if only is None else query.where(tracks.c.id == only))]


def put_track(connection: Connection, media_id: int, face: int, sightings: int, subject_id: int | None) -> int:
    """Add a track, or bring its count up to date where the file was analysed again."""
    statement = insert(tracks).values(media_id=media_id, face=face, sightings=sightings, subject_id=subject_id)
    statement = statement.on_conflict_do_update(index_elements=["media_id", "face"], set_={"sightings": sightings})
    return connection.execute(statement.returning(tracks.c.id)).scalar_one()


def subject_id(connection: Connection, name: str) -> int:
    """The subject of that name, added if new."""
    connection.execute(insert(subjects).on_conflict_do_nothing(), {"name": name})
    return connection.execute(select(subjects.c.id).where(subjects.c.name == name)).scalar_one()


def hold_out_subjects(connection: Connection, ids: Collection[int]) -> None:
    connection.execute(update(subjects).where(subjects.c.id.in_(ids)).values(held_out=True))


def hold_out_stretches(connection: Connection, stretches: Iterable[Stretch]) -> None:
    if rows := [asdict(stretch) for stretch in stretches]:
        connection.execute(insert(held_stretches).on_conflict_do_nothing(), rows)


def all_held_stretches(connection: Connection) -> list[Stretch]:
    query = select(held_stretches.c.track_id, held_stretches.c.first_frame, held_stretches.c.last_frame)
    return [Stretch(*row) for row in connection.execute(query)]


def count_tracks(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(tracks)).scalar_one()
