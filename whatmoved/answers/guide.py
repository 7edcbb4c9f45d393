"""Answering a question: place the person, read the question, find what it is about, measure, and speak."""

from collections.abc import Callable, Sequence

from whatmoved.answers import changes, claims, facts, measures, obstacles, placing, qualities, restoring, ways
from whatmoved.answers.asking import Asking, Interruption
from whatmoved.answers.graph import visit_graph
from whatmoved.answers.names import Names
from whatmoved.answers.room import Room, Thing
from whatmoved.answers.speech import Speech, tidy
from whatmoved.dialogue import Answer, Question, SceneGraph, Style, Topic
from whatmoved.errors import InvalidRequestError
from whatmoved.floorplan.solids import Pose
from whatmoved.frame import pose_of, situation_of
from whatmoved.inventory import Inventory
from whatmoved.language import Query, Tagger, read_situation, read_turn
from whatmoved.schemas import AnySituation, Situation, SituationInWords

_ANSWERERS: dict[Topic, Callable[[Asking, Query], Answer]] = {
    "direction": measures.direction,
    "distance": measures.distance,
    "displacement": measures.displacement,
    "relationship": measures.relationship,
    "existence": facts.existence,
    "counting": facts.counting,
    "referring": facts.referring,
    "attribute": qualities.attribute,
    "affordance": qualities.affordance,
    "description": qualities.description,
    "room_type": qualities.room_type,
    "changes": changes.changes,
    "rearrangement": restoring.rearrangement,
    "route": ways.route,
    "warning": obstacles.warning,
}
_FAR_FROM_ROOM_M = 3.0
_NOWHERE_NEAR_M = 20.0  # the position must be in other units or axes
_OUTSIDE = "The position given is outside the scanned room. Give it in metres, in the after scan's axes."
_NOT_UNDERSTOOD = (
    "I did not understand that. Ask in English what changed, where something is, how to get there, or how to "
    "put it back."
)


class Guide:
    """Answers questions about one room. It is safe to share between threads."""

    def __init__(self, inventory: Inventory) -> None:
        self._room = Room(inventory)
        self._names = Names(self._room)
        self._tagger = Tagger(item.label for item in inventory.items if item.label)

    def ask(
        self,
        question: str,
        situation: AnySituation | str | None = None,
        *,
        style: Style | None = None,
        objects: Sequence[str] = (),
        previous_question: str | None = None,
    ) -> Answer:
        """`answer`, with the fields of a Question as arguments. A string is a situation in words."""
        fields = {"situation": situation, "objects": objects, "previous_question": previous_question}
        return self.answer(Question.parse({"question": question, "style": style or Style(), **fields}))

    def answer(self, question: Question) -> Answer:
        """Raises InvalidRequestError for an id that is not in the room, or a `facing` that is not level."""
        asking = Asking(
            self._room, self._names, Speech(question.style), mentioned=self._things(question.objects)
        )
        query, stated = read_turn(self._tagger, question.question, question.previous_question)
        given = SituationInWords(text=stated[:2000]) if stated else question.situation
        given, situation = given or self._room.inventory.situation, None
        try:
            situation = self._enter(asking, given)
            answer = self._respond(asking, query)
        except Interruption as interruption:
            answer = interruption.answer
        text = answer.text
        if situation and isinstance(given, SituationInWords):
            text = ("\n" if text.startswith("1. ") else " ").join([situation.text or "", text])
        return answer.model_copy(
            update={
                "text": tidy(text),
                "steps": [step.model_copy(update={"text": tidy(step.text)}) for step in answer.steps],
                "topic": query.topic,
                "situation": situation,
                "measured": not asking.rests_on_guess,
                "warnings": self._warnings(asking, question),
            }
        )

    def graph(self, situation: AnySituation | None = None) -> SceneGraph:
        """Both visits' objects and relations; by default as seen from the comparison's own situation."""
        given = situation or self._room.inventory.situation
        placed = self.place(given) if given else None
        pose = pose_of(placed, self._room.to_after) if placed else None
        return SceneGraph(
            before=visit_graph(self._room, self._names, pose, past=True)
            if self._room.inventory.has_history
            else None,
            after=visit_graph(self._room, self._names, pose, past=False),
            situation=placed,
        )

    def place(self, situation: AnySituation) -> Situation:
        """A situation in coordinates. For one in words, its `text` says how they were understood."""
        try:
            placed = self._enter(Asking(self._room, self._names, Speech(Style())), situation)
        except Interruption as interruption:
            message = f"The situation is not clear. {tidy(interruption.answer.text)}"
            raise InvalidRequestError(message, code="situation_unclear") from None
        assert placed is not None
        return placed

    def _things(self, ids: list[str]) -> list[Thing]:
        for key in ids:
            if key not in self._room.by_id:
                raise InvalidRequestError(
                    f"No object here has the id {key!r}. Send the `objects` of an earlier answer.",
                    code="object_unknown",
                )
        return [self._room.by_id[key] for key in dict.fromkeys(ids)]

    def _enter(self, asking: Asking, given: AnySituation | None) -> Situation | None:
        """Put the person in the room."""
        if isinstance(given, SituationInWords):
            try:
                pose, posture, words = placing.place(asking, read_situation(self._tagger.tag(given.text)))
            except Interruption as interruption:
                answer = interruption.answer
                if answer.kind == "unknown":
                    answer = asking.reply(
                        "clarification", ["I cannot place you.", answer.text, placing.known_places(asking)]
                    )
                elif answer.objects:
                    answer = answer.model_copy(update={"text": f"I cannot place you yet. {answer.text}"})
                raise Interruption(answer) from None
            given = situation_of(
                pose, self._room.to_after, given.posture or posture, tidy(f"I take it that you are {words}.")
            )
        if given:
            asking.pose, asking.posture = pose_of(given, self._room.to_after), given.posture
            if self._outside_m(asking.pose) > _NOWHERE_NEAR_M:
                asking.pose = None
                raise Interruption(asking.reply("clarification", _OUTSIDE))
        return given

    def _respond(self, asking: Asking, query: Query) -> Answer:
        if query.topic is None:
            return asking.reply("unknown", _NOT_UNDERSTOOD)
        if query.detail == "claim":
            return claims.claim(asking, query)
        return _ANSWERERS[query.topic](asking, query)

    def _warnings(self, asking: Asking, question: Question) -> list[str]:
        warnings = list(self._room.inventory.warnings)
        if asking.rests_on_guess:
            warnings.append("The names of objects were guessed from their looks, and may be wrong.")
        if question.images:
            warnings.append("The geometry engine cannot see images, so it went by the words alone.")
        if asking.pose and self._outside_m(asking.pose) > _FAR_FROM_ROOM_M:
            warnings.append(_OUTSIDE)
        return list(dict.fromkeys(warnings))

    def _outside_m(self, pose: Pose) -> float:
        return min((each.latest.beyond(pose.position) for each in self._room.things), default=0)
