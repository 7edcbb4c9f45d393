"""Puts the gateway together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI

from service.gateway import comparison_routes, health_routes, question_routes
from service.gateway.answers import Answers
from service.gateway.comparisons import Comparisons
from service.gateway.dependencies import Gateway
from service.gateway.errors import install_handlers
from service.gateway.guides import Guides
from service.gateway.model_client import ModelClient
from service.gateway.whole_forms import WholeForms
from service.store import Store
from whatmoved import __version__

_DESCRIPTION = """\
Tells people what changed in a place, from two 3D scans of it, and answers their questions about it.

Lengths are metres and angles degrees. Positions use the axes and origin of the after scan.
Every error has the body `{"error": {"code": ..., "message": ...}}`.
"""


def create_app(store: Store, models: ModelClient) -> FastAPI:
    comparisons = Comparisons(store, models)
    guides = Guides(store, comparisons, models)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        guides.close()
        await models.close()

    app = FastAPI(
        title="whatmoved",
        version=__version__,
        description=_DESCRIPTION,
        lifespan=lifespan,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.gateway = Gateway(store, models, comparisons, guides, Answers(guides, models))
    app.include_router(comparison_routes.router)
    app.include_router(question_routes.router)
    app.include_router(health_routes.router)
    app.add_middleware(WholeForms)
    install_handlers(app)
    return app
