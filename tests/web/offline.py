"""Run the app with every way out of this machine closed: ``offline.py open PORT [STUDY]`` or ``offline.py run PORT``.

An attempt to get out is stopped and printed, where the tests look for it.
"""

import sys
from pathlib import Path

from streamlit import net_util

ATTEMPT = "OUTSIDE REQUEST"
_LOCAL = {"127.0.0.1", "localhost", "::1"}


def _refuse(what: object) -> None:
    print(ATTEMPT, what, flush=True)
    raise OSError(f"{ATTEMPT} {what}")


def _audit(event: str, arguments: tuple) -> None:
    if event in ("socket.getaddrinfo", "socket.gethostbyname") and arguments[0] not in _LOCAL:
        _refuse(arguments[0])
    if (
        event in ("socket.connect", "socket.sendto")
        and isinstance(arguments[1], tuple)
        and arguments[1][0] not in _LOCAL
    ):
        _refuse(arguments[1])


def main(how: str, port: str, study: str | None = None) -> None:
    sys.addaudithook(_audit)
    for look_up in ("get_external_ip", "get_internal_ip"):
        setattr(net_util, look_up, lambda: _refuse("Streamlit's look-up of this machine's address"))
    if how == "open":
        from annotator.web.server import serve

        serve(Path(study) if study else None, int(port), open_browser=False)
    else:
        from streamlit.web.cli import main as streamlit

        streamlit(["run", str(Path(__file__).parents[2] / "streamlit_app.py"), "--server.port", port])


if __name__ == "__main__":
    main(*sys.argv[1:])
