"""The one gate in front of every page, route and WebSocket.

Streamlit's own XSRF, CORS and host settings cover neither custom routes nor its media route, and it answers a foreign
Origin by looking up this machine's address on the internet. So this guard runs first.
"""

import re
import secrets
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

LOOPBACK = "127.0.0.1"
_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:(?P<port>[0-9]{1,5}))?")
_COOKIE_AGE_S = 365 * 24 * 3600
_FOREIGN = "Annotator answers only its own pages, on the computer that runs it."
_NO_TOKEN = "Open Annotator with the link that it printed in the terminal when it started."
_HEADERS = {
    # With this policy the browser itself stops a page from contacting anything but this server.
    "Content-Security-Policy": (
        "default-src 'self' blob: data:; style-src 'self' 'unsafe-inline'; "
        "script-src 'self' blob: 'unsafe-inline' 'unsafe-eval'; "
        "base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Keys:
    """What opens the gate: the user's lasting token, and tickets that are good for one visit."""

    def __init__(self, token: str) -> None:
        self.token = token
        self._tickets: set[str] = set()

    def ticket(self) -> str:
        """A stand-in for the token on a browser's command line, which the computer's other users can read."""
        ticket = secrets.token_urlsafe(32)
        self._tickets.add(ticket)
        return ticket

    def is_token(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode(), self.token.encode())

    def redeem(self, offered: str) -> bool:
        if offered in self._tickets:
            self._tickets.remove(offered)
            return True
        return self.is_token(offered)


class Guard:
    def __init__(self, app: ASGIApp, keys: Keys) -> None:
        self._app = app
        self._keys = keys

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._intercept(HTTPConnection(scope))
        if answer and scope["type"] == "websocket":
            return await WebSocketClose(code=1008)(scope, receive, send)
        return await (answer or self._app)(scope, receive, send_with_headers)

    def _intercept(self, request: HTTPConnection) -> Response | None:
        """The guard's own answer, or None to let the request through."""
        host = _HOST.fullmatch(request.headers.get("host", ""))
        if not host or not _from_own_page(request):
            return PlainTextResponse(_FOREIGN, status_code=403)
        # Cookies ignore ports, so two servers on one machine would otherwise overwrite each other's.
        cookie = f"annotator-{host['port'] or 80}"
        admitted = self._keys.is_token(request.cookies.get(cookie, ""))
        offered = request.query_params.get("token")
        if offered is not None and (self._keys.redeem(offered) or admitted):
            query = request.url.remove_query_params("token").query
            # One leading slash: with two, the browser would take the path for another host.
            address = "/" + quote(request.scope["path"].lstrip("/")) + (f"?{query}" if query else "")
            response = RedirectResponse(address, status_code=303)
            response.set_cookie(cookie, self._keys.token, max_age=_COOKIE_AGE_S, httponly=True, samesite="lax")
            return response
        return None if admitted else PlainTextResponse(_NO_TOKEN, status_code=403)


def _from_own_page(request: HTTPConnection) -> bool:
    """Whether the request comes from this machine, and from one of our pages, a link or the address bar."""
    if request.client is None or request.client.host != LOOPBACK:
        return False
    own = f"http://{request.headers['host']}"
    # A picture embedded in another site's page is fetched with no Origin, but the browser says who asked.
    asker = request.headers.get("sec-fetch-site", "none")
    followed_link = request.headers.get("sec-fetch-dest") == "document"
    return request.headers.get("origin", own) == own and (asker in ("same-origin", "none") or followed_link)
