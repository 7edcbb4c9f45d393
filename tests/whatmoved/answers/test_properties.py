"""What must hold in any frame and for any text."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import whatmoved
from tests.whatmoved.answers.rooms import AT_THE_DOOR, FURNITURE, inventory, standing
from tests.whatmoved.block_rooms import apply, block, frame, furniture, placed, scan
from training.following import follow
from whatmoved import Guide, Situation
from whatmoved.language.vocabulary import PHRASES

Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1.0]])
QUESTIONS = [
    "What changed?",
    "In which direction is the sofa?",
    "Which direction was the moved chair?",
    "How far is the table?",
    "How far did the chair move?",
    "How many things are on my left?",
    "Is the sofa to the left of the table?",
    "Is anything in my way to the table?",
    "How do I put everything back?",
]


def carried(matrix, situation):
    return Situation(
        position=tuple(apply(matrix, situation.position)), facing=tuple(matrix[:3, :3] @ situation.facing)
    )


@settings(max_examples=15)
@given(st.floats(-180, 180), st.tuples(*[st.floats(-5e6, 5e6)] * 3), st.booleans(), st.integers(0, 359))
def test_no_answer_depends_on_the_frame(yaw_deg, offset, is_y_up, heading_deg):
    matrix = (Y_UP if is_y_up else np.eye(4)) @ frame(yaw_deg, 0, offset)
    after = FURNITURE | {"red chair": FURNITURE["red chair"].to(2.8, 2.4, 40)}
    person = standing(0.913, 2.087, heading_deg + 0.3)
    plain, moved = (
        Guide(inventory(after, FURNITURE, room_to_after=each.tolist())) for each in (np.eye(4), matrix)
    )
    for question in QUESTIONS:
        expected, answer = plain.ask(question, person), moved.ask(question, carried(matrix, person))
        assert (answer.text, answer.value, answer.location) == (
            expected.text,
            expected.value,
            expected.location,
        )
        assert np.allclose(
            answer.route or 0, apply(matrix, expected.route) if expected.route else 0, atol=0.005, rtol=0
        )


PERSON = Situation(position=(0.6, 3.0, 1.6), facing=(1, -0.1, 0))


@cache
def scanned(yaw_deg=0, offset=(0, 0, 0), is_y_up=False):
    """The whole way from points: a chair is moved and a box is added."""
    things = furniture()
    later = things | {
        "chair": things["chair"].shifted(0.6, -0.3, turn_deg=35),
        "box": block("box", (0.4, 0.4, 0.3), (1.9, 2.4, 0), (200, 150, 90)),
    }
    matrix = (Y_UP if is_y_up else np.eye(4)) @ frame(yaw_deg, 0, offset)
    scans = (placed(scan(each, seed, labelled=True), matrix) for seed, each in enumerate((things, later)))
    return whatmoved.guide(*scans), carried(matrix, PERSON)


@pytest.mark.parametrize("world", [(117, (40, -7, 2)), (0, (0, 0, 0), True), (-61, (5e5, 5e6, 90), True)])
def test_scans_in_another_frame_give_the_same_answers(world):
    (plain, person), (other, there) = scanned(), scanned(*world)
    for question in [*QUESTIONS, *(f"Which way is the {label}?" for label in furniture())]:
        expected, answer = plain.ask(question, person), other.ask(question, there)
        assert (answer.kind, answer.value) == (expected.kind, pytest.approx(expected.value, abs=0.02)), (
            question
        )
        assert answer.location.clock == expected.location.clock


def test_instructions_from_scans_restore_the_room():
    guide, person = scanned()
    chair = furniture()["chair"]
    answer = guide.ask("How do I put the chair back?", person)
    key = answer.objects[0]
    outcome = follow(answer.steps, person, {key: complex(*chair.shifted(0.6, -0.3, turn_deg=35).center[:2])})
    assert abs(outcome.centers[key] - complex(*chair.center[:2])) < 0.06
    assert outcome.turns_deg[key] == pytest.approx(-35, abs=3)


def test_a_room_that_is_painted_flat_keeps_its_colours():
    cloud = scan(furniture(), 1, labelled=True)
    colors = np.array([cloud.colors[cloud.instance_ids == key][0] for key in range(1, len(cloud.labels) + 1)])
    guide = whatmoved.guide(None, replace(cloud, colors=colors[cloud.instance_ids - 1]))
    assert guide.ask("Is the crate red?").value is True


def test_one_scan_is_enough_for_questions_with_no_history():
    guide = whatmoved.guide(None, scan(furniture(), 1, labelled=True))
    assert guide.ask("How far is the crate?", PERSON).value == pytest.approx(0.95, abs=0.02)


WORDS = st.sampled_from(
    [*(" ".join(phrase) for phrase in list(PHRASES)[::7]), *["the chair", "sofa", "it", ",", "2"] * 30]
)


@settings(max_examples=400)
@given(st.one_of(st.lists(WORDS, min_size=1, max_size=9).map(" ".join), st.text(max_size=60)), st.booleans())
def test_any_text_gets_an_answer_about_real_objects(guide, text, is_situation):
    text += "?"
    answer = guide.ask("Where is the sofa?", text) if is_situation else guide.ask(text, AT_THE_DOOR)
    assert answer.text
    assert set(answer.objects) <= {*FURNITURE, "bag", "floor", "wall-1", "wall-2", "wall-3", "wall-4"}


@pytest.mark.parametrize(
    "part", ["the chair near ", "a red thing that is not on ", "and ", "between the chair and "]
)
def test_the_longest_question_is_answered(ask, part):
    assert ask(("Where is " + part * 500)[:2000]).text


def test_published_questions_never_fail_or_invent(ask, shared_data):
    for path in (shared_data / "questions").glob("*.jsonl"):
        for line in path.read_text().splitlines()[::10]:
            answer = ask(json.loads(line)["question"])
            assert answer.kind != "unknown" or answer.value is None
            assert answer.kind not in ("distance", "direction") or answer.objects
