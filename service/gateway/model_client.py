"""The gateway's side of the model server's protocol, which model_server/app.py describes."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

import httpx

from service.gateway.upload import Upload
from whatmoved.errors import UnavailableError, WhatmovedError
from whatmoved.schemas import Comparison

State = Literal["ready", "starting", "down"]

_PROBE_TIMEOUT_S = 2.0
_PROBE_EVERY_S = 0.05
_DOWN_WAIT_S = 15.0  # covers a restart; a server that is down for longer is not about to answer
_COMPARE_TIMEOUT = httpx.Timeout(600.0, connect=5.0)
_ATTEMPTS = 2  # scans that kill the model server twice would kill it every time


class ModelClient:
    """`locate` gives the model server's present URL, or None while it has none."""

    def __init__(self, locate: Callable[[], str | None], wait_s: float) -> None:
        self._locate = locate
        self._wait_s = wait_s
        # Proxy variables must never divert scans, and queued comparisons must not starve the probes.
        self._http = httpx.AsyncClient(trust_env=False, limits=httpx.Limits(max_connections=None))

    async def close(self) -> None:
        await self._http.aclose()

    async def state(self) -> State:
        return await self._probe(self._locate())

    async def compare(self, upload: Upload) -> tuple[Comparison, bytes]:
        """The comparison and its scene. Large files are streamed, never read whole."""
        names = {field: upload.name_of(field) for field in upload.files}
        fields = {"options": upload.options.model_dump_json(), "names": json.dumps(names)}
        files = {field: (field, upload.content_of(field)) for field in upload.files}
        for _ in range(_ATTEMPTS):
            url = await self._wait_until_ready()
            try:
                reply = await self._http.post(
                    f"{url}/v1/compare", data=fields, files=files, timeout=_COMPARE_TIMEOUT
                )
            except httpx.ReadTimeout:
                raise UnavailableError("The model server did not answer in time. Try again later.") from None
            except httpx.TransportError:
                continue
            return _unpack(reply)
        raise UnavailableError(
            "The model server stopped while it compared these scans, perhaps for want of memory. "
            "Try again, or send smaller scans."
        )

    async def _wait_until_ready(self) -> str:
        began = last_seen = time.monotonic()
        while True:
            url = self._locate()
            state = await self._probe(url)
            if url is not None and state == "ready":
                return url
            now = time.monotonic()
            if state == "starting":
                last_seen = now
            if now - began >= self._wait_s or now - last_seen >= _DOWN_WAIT_S:
                raise not_ready(state)
            await asyncio.sleep(_PROBE_EVERY_S)

    async def _probe(self, url: str | None) -> State:
        if url is None:
            return "down"
        with suppress(httpx.HTTPError, ValueError, LookupError, TypeError):
            reply = await self._http.get(f"{url}/readyz", timeout=_PROBE_TIMEOUT_S)
            if reply.status_code == httpx.codes.OK:
                return "ready"
            if reply.json()["error"]["code"] == "starting":
                return "starting"
        return "down"


def not_ready(state: State) -> UnavailableError:
    if state == "starting":
        return UnavailableError(
            "The model server is starting; its first start after an install compiles code. Try again shortly."
        )
    return UnavailableError("The model server is not answering. Try again shortly, or see the server's log.")


def _unpack(reply: httpx.Response) -> tuple[Comparison, bytes]:
    try:
        if reply.status_code == httpx.codes.OK:
            split = int(reply.headers["comparison-length"])
            return Comparison.model_validate_json(reply.content[:split]), reply.content[split:]
        problem = reply.json()["error"]
        kinds = {kind.__name__: kind for kind in WhatmovedError.__subclasses__()}
        error = kinds.get(problem["kind"], WhatmovedError)(problem["message"], code=problem["code"])
    except (ValueError, LookupError, TypeError):
        raise UnavailableError(
            f"The reply (status {reply.status_code}) is not a whatmoved model server's. "
            "Check the --model-server address, and that both servers are of one release."
        ) from None
    raise error
