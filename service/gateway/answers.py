"""Answers a question: from geometry here, or from a language model through the model server."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from starlette.concurrency import run_in_threadpool

from service.engines import check_engine, is_for_llm, llm_not_configured
from service.gateway.guides import Guides
from service.gateway.model_client import ModelClient
from whatmoved.dialogue import Answer, Question, SceneGraph
from whatmoved.errors import UnavailableError
from whatmoved.schemas import AnySituation

_NO_MODEL_SERVER = "The model server did not answer, so geometry answered in place of the language model."


@dataclass(frozen=True)
class Accepted:
    """A question that can no longer be refused, so its reply may begin."""

    measured: Answer
    ask_llm: Callable[[], Awaitable[Answer]] | None = None

    async def answer(self) -> Answer:
        try:
            return await self.ask_llm() if self.ask_llm else self.measured
        except UnavailableError:
            return _as_fallback(self.measured)


class Answers:
    def __init__(self, guides: Guides, models: ModelClient) -> None:
        self._guides = guides
        self._models = models

    async def accept(self, owner: str, comparison_id: str, question: Question) -> Accepted:
        """Geometry always answers first: that checks the question, and gives something to fall back on."""
        check_engine(question)
        prepared = await self._guides.get(owner, comparison_id)
        measured = await run_in_threadpool(prepared.guide.answer, question)
        if not is_for_llm(question, measured):
            return Accepted(measured)
        is_required = question.engine == "llm"
        abilities = await self._models.abilities(in_a_hurry=not is_required)
        if abilities is not None and abilities.llm_timeout_s is not None:
            ask = partial(self._models.answer, question, prepared.inventory.body, abilities.llm_timeout_s)
            return Accepted(measured, ask)
        if is_required and abilities is not None:
            raise llm_not_configured()
        return Accepted(_as_fallback(measured) if is_required else measured)

    async def graph(self, owner: str, comparison_id: str, situation: AnySituation | None) -> SceneGraph:
        prepared = await self._guides.get(owner, comparison_id)
        return await run_in_threadpool(prepared.guide.graph, situation)


def _as_fallback(measured: Answer) -> Answer:
    return measured.model_copy(update={"warnings": [*measured.warnings, _NO_MODEL_SERVER]})
