"""Answering through a language model, with geometry's own answer to fall back on."""

from anyio import to_thread

from model_server.llm.settings import LlmSettings
from model_server.llm.tools import Geometry
from whatmoved.dialogue import Answer, Question
from whatmoved.errors import InvalidRequestError


async def answer_with_llm(guide: Geometry, question: Question, settings: LlmSettings) -> Answer:
    if not settings.is_configured:
        raise InvalidRequestError(
            "The llm engine is not set up. Set WHATMOVED_LLM_BASE_URL and WHATMOVED_LLM_MODEL, and "
            "WHATMOVED_LLM_API_KEY if the endpoint needs a key; or use the geometry engine.",
            code="llm_not_configured",
        )
    plain = await to_thread.run_sync(guide.answer, question.model_copy(update={"engine": "geometry"}))
    warning = "The language model was not asked, so geometry answered."
    return plain.model_copy(update={"warnings": [*plain.warnings, warning]})
