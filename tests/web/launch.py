"""A real server and a real browser, for the tests and the benchmark."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import httpx

T = TypeVar("T")


def chromium() -> dict[str, Any]:
    """Playwright's launch options. The executable is None if there is no Chromium."""
    return {
        "executable_path": os.environ.get("ANNOTATOR_CHROMIUM") or shutil.which("chromium"),
        "args": [
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-quic",
            "--disable-gpu",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ],
    }


def until(condition: Callable[[], T | None], seconds: float = 90) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("what the test waited for did not happen")
        time.sleep(0.05)
    return result


class Server:
    """The app in a process of its own, with its own home folder, on a port that it keeps across restarts."""

    def __init__(self, home: Path, study: Path | None = None, how: str = "open") -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.home = home
        home.mkdir(exist_ok=True)
        self._log = home / "server.log"
        self._command = [
            sys.executable,
            "-m",
            "tests.web.offline",
            how,
            str(self.port),
            *([str(study)] if study else []),
        ]
        self.start()

    @property
    def output(self) -> str:
        return self._log.read_text(encoding="utf-8", errors="replace")

    def start(self) -> None:
        earlier = len(self.output) if self._log.exists() else 0
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(
                self._command,
                stdout=log,
                stderr=log,
                cwd=Path(__file__).parents[2],
                env=os.environ | {"ANNOTATOR_HOME": str(self.home)},
            )

        def printed_link() -> re.Match[str] | None:
            if self._process.poll() is not None:
                raise RuntimeError(self.output)
            return re.search(r"(http://\S+token=\S+)\n", self.output[earlier:])

        self.link = until(printed_link)[1]
        self.key = httpx.URL(self.link).params.get("study")

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def client(self) -> httpx.Client:
        """A client that has followed the launch link."""
        client = httpx.Client(base_url=self.url, trust_env=False, timeout=60)
        client.get(self.link)
        return client
