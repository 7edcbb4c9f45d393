"""Finding the object meant, asking back, and placing a person from words."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.whatmoved.answers.rooms import AT_THE_DOOR, CHAIR, FURNITURE, Piece, inventory, standing
from whatmoved import Guide, InvalidRequestError
from whatmoved.schemas import SituationInWords


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("the couch", "sofa"),
        ("the Television", "tv"),
        ("my cushion", "pillow"),
        ("the lamp", "lamp"),
        ("the red chair", "red chair"),
        ("the moved chair", "red chair"),
        ("the chair nearest the door", "red chair"),
        ("the closest chair to the sofa", "near chair"),
        ("the chair farthest from the door", "far chair"),
        ("the green chair on my left", "near chair"),
        ("the green chair next to the table", "far chair"),
        ("the chair at 12 o'clock", "red chair"),
        ("the second nearest chair", "near chair"),
        ("the new thing", "bag"),
        ("the thing that was on the table", "vase"),
        ("the red thing on the sofa", "pillow"),
        ("the biggest object", "sofa"),
        ("the sofa with a pillow on it", "sofa"),
        ("the chair that was to the right of the sofa and has moved", "red chair"),
    ],
)
def test_references(ask, words, meant):
    assert ask(f"What colour is {words}?").objects == [meant]


def test_the_one_that_i_am_sitting_on(guide):
    assert guide.ask("What colour is the chair I'm sitting on?", standing(5.3, 0.9, 180)).objects == [
        "far chair"
    ]
    assert guide.ask("Where is the one I am sitting on?", "sitting on the sofa").objects == ["sofa"]


def test_an_exact_label_beats_a_synonym_and_a_kind():
    more = {"couch": Piece("couch", 3, 2.5, (1.6, 0.8, 0.8)), "armchair": Piece("armchair", 5, 3.5, CHAIR)}
    guide = Guide(inventory(FURNITURE | more))
    assert [guide.ask(f"Where is the {noun}?").objects for noun in ("couch", "sofa")] == [["couch"], ["sofa"]]
    assert guide.ask("Where is the settee?").kind == "clarification"
    chairs = guide.ask("How many chairs are there?")
    assert chairs.value == 3
    assert "also a brown armchair" in chairs.text


def test_a_label_is_only_ever_a_name():
    odd = {
        "odd": Piece("Flux_Capacitor {0} %s", 3, 2.5, CHAIR),
        "fruit": Piece("orange", 4, 0.7, (0.1,) * 3, bottom=0.75),
    }
    guide = Guide(inventory(FURNITURE | odd))
    answer = guide.ask("Where is the flux capacitor 0 s?")
    assert answer.objects == ["odd"]
    assert "Flux_Capacitor {0} %s" in answer.text
    assert guide.ask("Where is the orange?").objects == ["fruit"]


def test_several_matches_are_told_apart_and_the_next_question_settles_it(ask):
    asked = ask("How far is the green chair?")
    assert (asked.kind, asked.value, asked.objects) == ("clarification", None, ["near chair", "far chair"])
    assert "11 o'clock" in asked.text
    assert "1 o'clock" in asked.text
    for reply, meant in [
        ("the left one", "near chair"),
        ("the second one", "far chair"),
        ("the one by the table", "far chair"),
    ]:
        whole = ask(f"How far is {reply}?", objects=asked.objects)
        alone = ask(reply, objects=asked.objects, previous_question="How far is the green chair?")
        assert (whole.kind, whole.objects) == ("distance", [meant])
        assert alone == whole
    assert ask("How far is the green chair?", objects=["far chair"]).objects == ["far chair"]


def test_it_is_the_last_answers_object(ask):
    assert ask("How far did it move?").kind == "clarification"
    assert ask("How far did it move?", objects=ask("Where is the red chair?").objects).value == 1.5


def test_a_missing_situation_is_asked_for_only_where_it_is_needed(guide):
    for question in (
        "How far is the sofa?",
        "What is on my left?",
        "Put the red chair back",
        "Is anything in my way?",
    ):
        answer = guide.ask(question)
        assert answer.kind == "clarification"
        assert "Where are you" in answer.text
    assert guide.ask("How far did the red chair move?").value == 1.5
    answer = guide.ask("At the door, facing the window", previous_question="How far is the sofa?")
    assert (answer.kind, answer.objects) == ("distance", ["sofa"])


@given(
    st.lists(
        st.tuples(st.integers(2, 10), st.integers(4, 7), st.booleans()),
        min_size=2,
        max_size=6,
        unique_by=lambda each: each[:2],
    )
)
def test_every_name_picks_out_its_own_object(spots):
    stools = {
        f"stool {k}": Piece("stool" if named else None, x / 2, y / 2, (0.3, 0.3, 0.45))
        for k, (x, y, named) in enumerate(spots)
    }
    guide = Guide(inventory({f"object-{k}": piece for k, piece in enumerate((FURNITURE | stools).values())}))
    for node in guide.graph().after.nodes:
        if node.id.startswith("object"):
            assert guide.ask(f"Where is {node.name}?").objects == [node.id], node.name


@pytest.mark.parametrize(
    ("words", "x", "y", "heading_deg", "said_back"),
    [
        ("at the door, facing the window", 0.33, 2.5, 0, "at the door, facing the window"),
        ("I'm standing in the doorway", 0.33, 2.5, 0, "facing into the room"),
        ("sitting on the couch", 2.0, 4.5, -90, "sitting on the sofa"),
        ("I am at the cabinet", 1.0, 0.95, -90, "at the cabinet, facing it"),
        ("by the window with my back to it", 5.54, 2.5, 180, "with your back to the window"),
        ("by the window, with the door behind me", 5.54, 2.5, 0, "with your back to the door"),
        ("at the cabinet with the door on my left", 1.0, 0.95, 32, "with the door on your left"),
    ],
)
def test_a_situation_in_words_is_placed_and_said_back(guide, words, x, y, heading_deg, said_back):
    answer = guide.ask("How far is the table?", words)
    assert answer.situation.position[:2] == pytest.approx((x, y), abs=0.05)
    assert answer.situation.facing[:2] == pytest.approx(standing(0, 0, heading_deg).facing[:2], abs=0.05)
    assert said_back in answer.text
    assert answer.value == pytest.approx(math.dist((x, y), (4.0, 0.9)), abs=0.06)


def test_the_question_may_say_where_the_person_is(guide):
    answer = guide.ask("I'm at the window, facing the door. Which way is the sofa?", AT_THE_DOOR)
    assert answer.value == 1


@pytest.mark.parametrize(
    "words",
    [
        "at the piano",
        "sitting on the chair",
        "facing the window",
        "in the middle of the room",
        "two metres from the door",
        "at the door, facing left",
        "hello",
    ],
)
def test_an_unclear_situation_is_never_guessed(guide, words):
    answer = guide.ask("How far is the table?", words)
    assert (answer.kind, answer.value, answer.situation) == ("clarification", None, None)
    with pytest.raises(InvalidRequestError, match="not clear"):
        guide.place(SituationInWords(text=words))


def test_an_unclear_situation_holds_up_only_the_questions_that_need_one(guide):
    answer = guide.ask("How many chairs are there?", "at the piano")
    assert (answer.value, answer.situation) == (3, None)
    assert "no piano" in answer.warnings[0]


def test_a_reply_settles_which_place_was_meant(guide):
    question, situation = "How far is the sofa?", "sitting on the chair, facing the table"
    asked = guide.ask(question, situation)
    answer = guide.ask("the red one", situation, objects=asked.objects, previous_question=question)
    assert (answer.kind, answer.objects) == ("distance", ["sofa"])
    assert answer.situation.position[:2] == (2.8, 2.4)


def test_the_graph_has_both_visits_and_the_five_kinds_of_relation(guide):
    graph = guide.graph(AT_THE_DOOR)
    before, after = (
        {(edge.subject, edge.predicate, *sorted(edge.objects)) for edge in visit.edges}
        for visit in (graph.before, graph.after)
    )
    assert {
        ("pillow", "on", "sofa"),
        ("box", "inside", "cabinet"),
        ("tv", "hanging_on", "wall-2"),
        ("lamp", "above", "table"),
        ("table", "below", "lamp"),
        ("far chair", "near", "table"),
        ("table", "in_front_of", "far chair"),
        ("far chair", "behind", "table"),
        ("door", "far", "window"),
        ("table", "between", "far chair", "red chair"),
    } <= after
    assert {
        ("vase", "on", "table"),
        ("table", "aligned", "far chair", "red chair"),
    } <= before - after
    assert not {edge.predicate for edge in guide.graph().after.edges} & {
        "left_of",
        "right_of",
        "in_front_of",
        "behind",
    }
    sofa = next(node for node in graph.after.nodes if node.id == "sofa")
    assert (sofa.colors, sofa.size, sofa.location.clock) == (["blue"], "large", 10)
