"""The HTTP routes behind the coding screen and the downloads. Pictures are named by integer id, never by path."""

import logging
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from starlette.background import BackgroundTask
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Route

from annotator import InputError, StorageError
from annotator.coding import Entry, Receipt
from annotator.study import EXPORTS
from annotator.web.library import Library, OpenStudy

TABLE_KINDS = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet"}
_MODULES = {file.name: file for file in (Path(__file__).parent / "coding").glob("*.js")}
_NO_STORE = {"Cache-Control": "no-store"}  # faces and labels stay out of the browser's cache on disk
_MAX_INTEGER = 2**53  # what both JavaScript and SQLite hold exactly
_ENTRY_TYPES: dict[str, Any] = {
    "uuid": str,
    "sequence": int,
    "kind": str,
    "pick": int,
    "score": str | None,
    "undoes": str | None,
    "milliseconds": int | None,
}

log = logging.getLogger(__name__)


def routes(library: Library) -> list[BaseRoute]:
    def on_study(handler: Callable[..., Response]) -> Callable[[Request], Any]:
        """Run a handler off the event loop, with the study and the rest of the address as its arguments."""

        async def endpoint(request: Request) -> Response:
            arguments = dict(request.path_params)
            if request.method == "POST":
                try:
                    arguments["body"] = await request.json()
                except ValueError:
                    raise HTTPException(400, "The request is not JSON.") from None
            try:
                opened = await run_in_threadpool(library.find, arguments.pop("key"))
                response = await run_in_threadpool(handler, opened, **arguments)
            except InputError as error:
                raise HTTPException(404, str(error)) from None
            except StorageError as error:
                log.error("%s", error)
                raise HTTPException(503, str(error)) from None
            response.headers.update(_NO_STORE)
            return response

        return endpoint

    return [
        Route("/coding/{name}", _module),
        Route("/api/studies/{key}/queue", on_study(_queue)),
        Route("/api/studies/{key}/entries", on_study(_record), methods=["POST"]),
        Route("/api/studies/{key}/stills/{pick:int}", on_study(_still)),
        Route("/api/studies/{key}/references/{track:int}", on_study(_reference)),
        Route("/api/studies/{key}/exports/{what}.{kind}", on_study(_export)),
    ]


def _module(request: Request) -> Response:
    if file := _MODULES.get(request.path_params["name"]):
        return FileResponse(file, media_type="text/javascript", headers={"Cache-Control": "no-cache"})
    raise HTTPException(404)


def _queue(opened: OpenStudy) -> Response:
    # Asked first: if the worker finishes in between, the screen waits once more instead of saying that all is coded.
    preparing = opened.keep_rounds_ready() or opened.adding.running
    opened.keep_mafe_trained()
    failed = preparing and opened.rounds.failed
    return JSONResponse(asdict(opened.study.coding.queue()) | {"preparing": preparing, "failed": failed})


def _record(opened: OpenStudy, body: Any) -> Response:
    """Store one coder's entries and acknowledge each. A malformed one is rejected by id, and blocks no other."""
    match body:
        case {"coder": str(coder), "entries": list(sent)} if all(_has_uuid(each) for each in sent):
            entries = [Entry(**each) for each in sent if _well_formed(each)]
            receipts = [Receipt(each["uuid"], "The entry is malformed.") for each in sent if not _well_formed(each)]
        case _:
            raise HTTPException(400, "The request needs a coder and a list of entries, each with its uuid.")
    receipts += opened.study.coding.record(coder, entries)
    return JSONResponse([asdict(receipt) for receipt in receipts], background=BackgroundTask(opened.keep_rounds_ready))


def _has_uuid(entry: Any) -> bool:
    return isinstance(entry, dict) and isinstance(entry.get("uuid"), str)


def _well_formed(entry: dict[str, Any]) -> bool:
    return (
        entry.keys() <= _ENTRY_TYPES.keys()
        and all(isinstance(entry.get(name), kind) for name, kind in _ENTRY_TYPES.items())
        and all(0 <= value < _MAX_INTEGER for value in entry.values() if isinstance(value, int))
        and entry["kind"] in ("label", "skip", "undo")
    )


def _still(opened: OpenStudy, pick: int) -> Response:
    return _picture(opened.study.coding.still, pick)


def _reference(opened: OpenStudy, track: int) -> Response:
    return _picture(opened.study.coding.reference, track)


def _picture(read: Callable[[int], bytes], number: int) -> Response:
    if number >= _MAX_INTEGER:
        raise HTTPException(404)
    try:
        return Response(read(number), media_type="image/jpeg")
    except InputError as error:
        # The message names the file, which can give away the experimental condition, so the coder is not sent it.
        log.warning("%s", error)
        raise HTTPException(410, "The picture's media file is missing or has changed.") from None


def _export(opened: OpenStudy, what: str, kind: str) -> Response:
    if what not in EXPORTS or kind not in TABLE_KINDS:
        raise HTTPException(404)
    folder = Path(tempfile.mkdtemp())
    try:
        opened.study.export(what, folder / f"export.{kind}")
    except BaseException:
        shutil.rmtree(folder)
        raise
    return FileResponse(
        folder / f"export.{kind}",
        filename=f"{opened.study.name}-{what}.{kind}",
        background=BackgroundTask(shutil.rmtree, folder),
    )
