"""Only the user's own inspector page may talk to it.

Any site that the user visits can aim requests at 127.0.0.1, and so can any other account on the computer.
"""

import hashlib
import re
import secrets
from contextlib import suppress

import platformdirs
from starlette.datastructures import Headers
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cunning.base.files.atomic import write_file

_POLICY = b"default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'"
_REFUSAL = "The inspector answers only its own page. Paste the whole address that it printed into the address bar."
_COOKIE_SECONDS = 365 * 24 * 3600


class Access:
    """What proves that a request is the user's."""

    def __init__(self) -> None:
        self.token = _stored_token()
        # For starting the browser, whose command line other accounts can read. It works once.
        self.launch_token: str | None = secrets.token_hex(16)
        self.cookie = f"cunning-{hashlib.sha256(self.token.encode()).hexdigest()[:8]}"  # all ports share cookies

    def has_cookie(self, request: HTTPConnection) -> bool:
        return _is_same(request.cookies.get(self.cookie, ""), self.token)

    def redeem(self, token: str) -> bool:
        if self.launch_token and _is_same(token, self.launch_token):
            self.launch_token = None
            return True
        return _is_same(token, self.token)


class Guard:
    def __init__(self, app: ASGIApp, port: int, access: Access) -> None:
        self.app, self._access = app, access
        self._hosts = {name if port == 80 else f"{name}:{port}" for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), (b"content-security-policy", _POLICY)]
            await send(message)

        answer = self.app if scope["type"] == "lifespan" else self._answer_to(HTTPConnection(scope))
        if answer:
            await answer(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await PlainTextResponse(_REFUSAL, 403)(scope, receive, send)

    def _answer_to(self, request: HTTPConnection) -> ASGIApp | None:
        access, is_http = self._access, request.scope["type"] == "http"
        if not self._is_own(request.headers):
            return None
        token = request.query_params.get("token")
        if is_http and token and (access.redeem(token) or access.has_cookie(request)):
            redirect = RedirectResponse("/")  # so that the token leaves the address bar
            redirect.set_cookie(access.cookie, access.token, _COOKIE_SECONDS, httponly=True, samesite="strict")
            return redirect
        return self.app if access.has_cookie(request) or (is_http and request.scope["path"] == "/status") else None

    def _is_own(self, headers: Headers) -> bool:
        host = headers.get("host", "").lower()
        is_from_here = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        return host in self._hosts and is_from_here and headers.get("origin", f"http://{host}") == f"http://{host}"


def _stored_token() -> str:
    """The token stays the same, so that a tab with unsaved text is let in again after a restart."""
    path = platformdirs.user_state_path("cunning", appauthor=False) / "inspector-token"
    with suppress(OSError, ValueError):
        if re.fullmatch("[0-9a-f]{32}", token := path.read_text(encoding="ascii")):
            return token
    token = secrets.token_hex(16)
    with suppress(OSError):  # it then lasts as long as this server
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        path.chmod(0o600)
        write_file(path, token.encode())
    return token


def _is_same(given: str, wanted: str) -> bool:
    return secrets.compare_digest(given.encode(), wanted.encode())
