"""Which engine answers a question. The gateway and the command line both follow these rules."""

from whatmoved.dialogue import Answer, Question
from whatmoved.errors import InvalidRequestError


def check_engine(question: Question) -> None:
    if question.engine == "screasoner":
        raise InvalidRequestError(
            "This release has no screasoner engine. Use auto, geometry or llm.", code="engine_missing"
        )


def is_for_llm(question: Question, measured: Answer) -> bool:
    """Whether a language model, if there is one, should replace the answer that geometry gave."""
    is_beyond_geometry = bool(question.images) or (measured.kind == "unknown" and measured.topic is None)
    return question.engine == "llm" or (question.engine == "auto" and is_beyond_geometry)


def llm_not_configured() -> InvalidRequestError:
    return InvalidRequestError(
        "The llm engine is not set up. Set WHATMOVED_LLM_BASE_URL and WHATMOVED_LLM_MODEL, and "
        "WHATMOVED_LLM_API_KEY if the endpoint needs a key, or use the geometry engine. "
        "A server reads them when its model server starts.",
        code="llm_not_configured",
    )
