"""Keeping some of a study's faces for measurement, for good and before they have any label."""

from collections.abc import Collection, Mapping

import numpy as np
from sqlalchemy import Connection

from annotator.catalogue import Catalogue
from annotator.folder import Folder
from annotator.verdicts import FaceKey, key_of
from core import holdout
from core.groups import grouped
from db import labels, media, rounds, settings
from db.records import Stretch

_NAMED = "held_out_named"


def hold_out_media(connection: Connection, paths: Mapping[int, str]) -> list[str]:
    """Hold out the people in these media at the lab's word. Say why for any that it is too late for."""
    touched = {(media_id, face) for media_id, _, face in _touched(connection)}
    seen = {track.subject_id for track in media.all_tracks(connection) if (track.media_id, track.face) in touched}
    problems, whole = [], set(media.all_held_stretches(connection))
    for track in media.tracks_of(connection, paths):
        stretch = Stretch(track.id, 0, 0)
        if track.held_out or (track.subject_id is None and stretch in whole):
            continue
        if track.subject_id in seen if track.subject_id else (track.media_id, track.face) in touched:
            problems.append(f"{paths[track.media_id]} is not held out: its subject was labelled or queried already.")
            continue
        if track.subject_id:
            media.hold_out_subjects(connection, [track.subject_id])
        else:
            media.hold_out_stretches(connection, [stretch])
        settings.write(connection, {_NAMED: True})
    return problems


def ensure_held_out(folder: Folder, catalogue: Catalogue) -> None:
    """Unless the lab has named its own, hold out what is due. Called before any frame is drawn."""
    with folder.db.write() as connection:
        subjects, stretches = due(connection, catalogue)
        media.hold_out_subjects(connection, subjects)
        media.hold_out_stretches(connection, stretches)


def due(connection: Connection, catalogue: Catalogue) -> tuple[list[int], list[Stretch]]:
    """The subjects, or failing those the stretches, that are yet to be held out."""
    stored = settings.read(connection)
    if stored.get(_NAMED) or not stored["held_out_share"] or len(catalogue.faces) < holdout.LEAST_FACES:
        return [], []
    touched = np.zeros(len(catalogue.faces), bool)
    touched[catalogue.rows(_touched(connection))] = True
    tracks = catalogue.tracks
    ids = {track.subject: track.subject_id for track in tracks.values() if track.subject and track.subject_id}
    held = {track.subject for track in tracks.values() if track.subject and track.held_out}
    seen = {tracks[track].subject or "" for track in np.unique(catalogue.track[touched])}
    chosen = holdout.subjects_to_hold(ids, held, seen)
    if held or chosen:
        return [ids[name] for name in chosen], []
    stretches, taken = [], touched | catalogue.held
    for track, rows in grouped(catalogue.track):
        seen_there = catalogue.faces.sightings[rows]
        for part in holdout.stretches_to_hold(tracks[track].sha256, seen_there["time"], taken[rows]):
            stretches.append(Stretch(track, *seen_there["frame"][part[[0, -1]]].tolist()))
    return [], stretches


def _touched(connection: Connection) -> Collection[FaceKey]:
    return {*map(key_of, rounds.all_picks(connection)), *map(key_of, labels.standing(connection))}
