"""Only the inspector's own page may talk to it. Any site that the user visits can aim requests at 127.0.0.1."""

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_POLICY = b"default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'"


class Guard:
    def __init__(self, app: ASGIApp, port: int) -> None:
        self.app = app
        self._hosts = {name + f":{port}" * (port != 80) for name in ("127.0.0.1", "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), (b"content-security-policy", _POLICY)]
            await send(message)

        if scope["type"] == "lifespan" or self._is_own(Headers(scope=scope)):
            await self.app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            refusal = "The inspector answers only its own page. Paste its address into the address bar."
            await PlainTextResponse(refusal, 403)(scope, receive, send)

    def _is_own(self, headers: Headers) -> bool:
        host = headers.get("host", "").lower()
        is_from_here = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        return host in self._hosts and is_from_here and headers.get("origin", f"http://{host}") == f"http://{host}"
