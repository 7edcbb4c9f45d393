"""What routes are handed: the gateway's parts, and whose data the request may touch."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from service.gateway.answers import Answers
from service.gateway.comparisons import Comparisons
from service.gateway.guides import Guides
from service.gateway.model_client import ModelClient
from service.store import Store

# The store's namespace for requests that carry no key. It is written in stored data: never change it.
ANONYMOUS = ""


@dataclass(frozen=True)
class Gateway:
    store: Store
    models: ModelClient
    comparisons: Comparisons
    guides: Guides
    answers: Answers


async def _gateway(request: Request) -> Gateway:
    gateway: Gateway = request.app.state.gateway
    return gateway


async def _owner() -> str:
    return ANONYMOUS


Parts = Annotated[Gateway, Depends(_gateway)]
Owner = Annotated[str, Depends(_owner)]
