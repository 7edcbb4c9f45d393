"""The measurements, offered to the model as tools."""

from typing import Protocol

from whatmoved.dialogue import Answer, Question, SceneGraph
from whatmoved.schemas import AnySituation


class Geometry(Protocol):
    """What the engine needs of a `whatmoved.answers.Guide`."""

    def answer(self, question: Question, /) -> Answer: ...

    def graph(self, situation: AnySituation | None, /) -> SceneGraph: ...
