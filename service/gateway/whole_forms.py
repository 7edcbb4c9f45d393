"""Refuses a multipart form that stops early. The form parser would drop its last fields without a word."""

from python_multipart.multipart import parse_options_header
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_TAIL_BYTES = 1024  # the closing boundary, and any padding after it


class WholeForms:
    """ASGI middleware. It watches the body go by, and holds none of it but the end."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            kind, parameters = parse_options_header(Headers(scope=scope).get("content-type"))
            if kind == b"multipart/form-data" and b"boundary" in parameters:
                receive = _ending_in(b"--%b--" % parameters[b"boundary"], receive)
        await self._app(scope, receive, send)


def _ending_in(closing: bytes, receive: Receive) -> Receive:
    tail = b""

    async def checked() -> Message:
        nonlocal tail
        message = await receive()
        if message["type"] == "http.request":
            tail = (tail + message.get("body", b"")[-_TAIL_BYTES:])[-_TAIL_BYTES:]
            if not message.get("more_body") and closing not in tail:
                raise HTTPException(400, "It ends before its closing boundary. Send the whole form again")
        return message

    return checked
