"""The `ask` command."""

import asyncio
from argparse import Namespace
from typing import TYPE_CHECKING

from service.cli import scans, terminal
from service.cli.report import as_json, reply
from service.engines import check_engine, is_for_llm, llm_not_configured
from whatmoved.dialogue import Answer, Question
from whatmoved.errors import InvalidRequestError
from whatmoved.schemas import Options

if TYPE_CHECKING:
    from model_server.llm import LlmSettings
    from whatmoved.report import Analysis


@terminal.exit_on_interrupt()
def ask(flags: Namespace) -> None:
    options = scans.options_of(flags)
    question = _question(flags, options)
    llm = _language_model(question)
    if flags.before is None and flags.before_labels is not None:
        raise InvalidRequestError("--before-labels needs a before scan. For one scan, use --after-labels.")
    scans.check_picture_path(flags.picture)
    labels = (flags.before_labels, flags.after_labels)
    analysis = scans.analyse_files((flags.before, flags.after), labels, options)
    answer = _answer(analysis, question, llm)
    scans.draw(
        flags.picture, analysis.comparison.model_copy(update={"situation": answer.situation}), analysis.scene
    )
    if flags.json:
        terminal.show(as_json(answer))
    else:
        terminal.show([*reply(answer, question), *scans.where_drawn(flags.picture)])


def _question(flags: Namespace, options: Options) -> Question:
    style = {
        "units": "feet" if flags.feet else "metres",
        "directions": "sides" if flags.sides else "clock",
        "length": "short" if flags.short else "full",
    }
    return Question.parse(
        {
            "question": flags.question,
            "situation": options.situation,
            "engine": flags.engine,
            "style": style,
            "objects": flags.objects,
            "previous_question": flags.previous_question,
        }
    )


def _language_model(question: Question) -> "LlmSettings | None":
    """The settings of the one that this question may go to."""
    check_engine(question)
    if question.engine == "geometry":
        return None
    from model_server.llm import LlmSettings

    settings = LlmSettings.load()
    if question.engine == "llm" and not settings.is_configured:
        raise llm_not_configured()
    return settings if settings.is_configured else None


def _answer(analysis: "Analysis", question: Question, llm: "LlmSettings | None") -> Answer:
    from whatmoved.answers import Guide
    from whatmoved.survey import take_inventory

    namer = scans.cached_namer() if analysis.scene.may_be_named else None
    terminal.progress("listing the objects" if namer is None else "listing and naming the objects")
    guide = Guide(take_inventory(analysis.comparison, analysis.scene, namer))
    measured = guide.answer(question)
    if llm is None or not is_for_llm(question, measured):
        return measured
    from model_server.llm import answer_with_llm

    terminal.progress("asking the language model")
    return asyncio.run(answer_with_llm(guide, question, llm))
