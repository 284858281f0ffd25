"""Pictures for coders, cut from the media when asked for."""

from io import BytesIO

import numpy as np
from PIL import Image

from annotator.folder import Folder
from annotator.ingest.store import FaceFile
from annotator.located import face_file, locate
from core.errors import InputError
from core.faces.alignment import Placement
from core.features.baseline import median_face
from core.features.regions import fold
from db import media

_PIXELS = (384, 1024)
_CANDIDATES = 200


def still(folder: Folder, track_id: int, frame: int | None) -> bytes:
    """A track's face in one frame, or its most typical face, with the head's tilt left as it is."""
    with folder.db.read() as connection:
        track = media.track(connection, track_id)
        if track is None:
            raise InputError(f"This study has no track {track_id}; reload the page.")
        entry = media.all_media(connection, only=track.media_id)[track.media_id]
    file = face_file(folder, entry)
    if not file.exists():
        raise InputError(f"The faces of {entry.paths[0].path} have to be found again; prepare the rounds first.")
    sightings = file.sightings()
    rows = np.flatnonzero(sightings["face"] == track.face)
    rows = _typical(file, rows) if frame is None else rows[sightings["frame"][rows] == frame]
    path = locate(folder, entry.id)
    for _, picture in file.media(path).read(sightings["frame"][rows].tolist()):
        face = Placement.of(file.descriptions(rows)["landmarks"][0])
        whole = Placement.filling(picture)
        side = min(1.8 * face.size, whole.size)
        corner = face.centre - side * (0.5 + 0.54j)
        room = complex(picture.shape[1] - side, picture.shape[0] - side)
        square = Placement(complex(np.clip(corner.real, 0, room.real), np.clip(corner.imag, 0, room.imag)), side)
        jpeg = BytesIO()
        Image.fromarray(square.cut(picture, int(np.clip(side, *_PIXELS)))).save(jpeg, "JPEG", quality=92)
        return jpeg.getvalue()
    raise InputError(f"Frame {frame} of {path} cannot be read; check the file.")


def _typical(file: FaceFile, rows: np.ndarray) -> np.ndarray:
    rows = rows[:: len(rows) // _CANDIDATES + 1]
    folded = fold(file.descriptions(rows))
    away = np.abs(folded - median_face(folded))
    return rows[[(away / (away.mean(0) + 1e-6)).sum(1).argmin()]]
