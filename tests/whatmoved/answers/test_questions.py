"""Each type of question, about a room whose every box is known."""

from dataclasses import replace

import pytest

from tests.whatmoved.answers.rooms import AT_THE_DOOR, FURNITURE, Piece, changed, inventory
from whatmoved import Guide, InvalidRequestError, Style


@pytest.mark.parametrize(
    ("question", "kind", "value", "first"),
    [
        ("In which direction is the sofa?", "direction", 10, "sofa"),
        ("Which way is the door?", "direction", 6, "door"),
        ("Which direction was the red chair originally?", "direction", 1, "red chair"),
        ("Where did the red chair use to be?", "direction", 1, "red chair"),
        ("Where did the red chair go?", "direction", 12, "red chair"),
        ("In which direction was the red chair moved?", "direction", 9, "red chair"),
        ("How far is the sofa?", "distance", 2.5, "sofa"),
        ("How many metres is it to the sofa?", "distance", 2.5, "sofa"),
        ("How far was the removed vase from me?", "distance", 4.22, "vase"),
        ("How far did the chair move?", "distance", 1.5, "red chair"),
        ("How far is the red chair from its original position?", "distance", 1.5, "red chair"),
        ("How far was the chair, which was next to the table, moved?", "distance", 1.5, "red chair"),
        ("How far is the chair that was moved?", "distance", 2.3, "red chair"),
        ("How far did the sofa move?", "distance", 0, "sofa"),
        ("How far is the cabinet from the table?", "distance", 3.06, "cabinet"),
        ("How tall is the cabinet?", "distance", 0.9, "cabinet"),
        ("How many chairs are there?", "count", 3, "red chair"),
        ("How many green chairs are there?", "count", 2, "near chair"),
        ("How many chairs are in front of me?", "count", 3, "red chair"),
        ("How many chairs are behind me?", "count", 0, None),
        ("How many vases were there before?", "count", 1, "vase"),
        ("How many things were removed from the table?", "count", 1, "vase"),
        ("How many chairs have not moved?", "count", 2, "near chair"),
        ("How many chairs are within 3 metres?", "count", 1, "red chair"),
        ("Is there a couch?", "yes_no", True, "sofa"),
        ("Is there a vase?", "yes_no", False, None),
        ("Was there a vase on the table?", "yes_no", True, "vase"),
        ("Is there a piano or a guitar?", "yes_no", False, None),
        ("Is there a unicorn in the room?", "yes_no", False, None),
        ("Is there a blue chair?", "yes_no", False, None),
        ("Are there four chairs?", "yes_no", False, "red chair"),
        ("Has the sofa moved?", "yes_no", False, "sofa"),
        ("Is anything missing?", "yes_no", True, "vase"),
        ("Did anything move more than 2 metres?", "yes_no", False, None),
        ("Is the sofa more than 2 metres away?", "yes_no", True, "sofa"),
        ("Is the pillow on the sofa?", "yes_no", True, "pillow"),
        ("Is the box in the cabinet?", "yes_no", True, "box"),
        ("Is the lamp above the table?", "yes_no", True, "lamp"),
        ("Is the red chair in front of the window?", "yes_no", True, "red chair"),
        ("Is the window in front of the red chair?", "yes_no", False, "window"),
        ("Is the sofa to the left of the table?", "yes_no", True, "sofa"),
        ("Is the red chair between the door and the window?", "yes_no", True, "red chair"),
        ("Is the cabinet bigger than the sofa?", "yes_no", False, "cabinet"),
        ("Is the sofa on my left or right?", "direction", 10, "sofa"),
        ("Is there anything to sit on?", "yes_no", True, "red chair"),
        ("Is there something to boil water with?", "yes_no", False, None),
        ("Where can I sleep?", "text", None, "sofa"),
        ("What is hanging on the wall?", "text", None, "tv"),
        ("What is on the sofa?", "text", None, "pillow"),
        ("Which is nearer, the table or the sofa?", "text", None, "sofa"),
        ("Does this room have a sofa?", "yes_no", True, "sofa"),
        ("Is there a chair to sit on?", "yes_no", True, "red chair"),
        ("Does the sofa have anything on it?", "yes_no", True, "pillow"),
        ("Is there a piano draped in silk?", "yes_no", False, None),
        ("How many things are on the floor behind me?", "count", 1, "door"),
        ("Has anyone moved the sofa?", "yes_no", False, "sofa"),
        ("Is the red chair where it used to be?", "yes_no", False, "red chair"),
        ("Is the sofa in its usual place?", "yes_no", True, "sofa"),
        ("Is everything the same?", "yes_no", False, "red chair"),
        ("Are all the chairs green?", "yes_no", False, "red chair"),
        ("Did all the chairs move?", "yes_no", False, "near chair"),
        ("Did the chairs move?", "yes_no", True, "red chair"),
        ("Are there more than three chairs?", "yes_no", False, "red chair"),
        ("Is there only one sofa?", "yes_no", True, "sofa"),
        ("Is there a sofa and a bed?", "yes_no", False, "sofa"),
        ("How many chairs and tables are there?", "count", 4, "red chair"),
        ("Did the red chair move to the left?", "yes_no", True, "red chair"),
        ("Did the red chair get closer to the table?", "yes_no", False, "red chair"),
        ("Is the red chair nearer the sofa than it was?", "yes_no", True, "red chair"),
        ("Did anything other than the red chair move?", "yes_no", False, None),
        ("Has anything been put on the table?", "yes_no", False, None),
        ("What was taken from the table?", "description", None, "vase"),
        ("Where did the red chair move from?", "direction", 1, "red chair"),
        ("Where did I leave the red chair?", "direction", 12, "red chair"),
        ("Is the door blocked?", "yes_no", False, None),
        ("Is there anything above my head?", "yes_no", False, None),
        ("Is the box on the cabinet?", "yes_no", False, "box"),
        ("Am I facing the window?", "yes_no", True, "window"),
        ("If I turn around, which way is the sofa?", "direction", 4, "sofa"),
        ("Which way is the sofa facing?", "direction", 3, "sofa"),
        ("How high is the lamp?", "distance", 2.05, "lamp"),
        ("How far is the wall on my left?", "distance", 2.49, "wall-2"),
        ("Is this a bathroom?", "yes_no", False, "sofa"),
    ],
)
def test_the_measured_value(ask, question, kind, value, first):
    answer = ask(question)
    assert (answer.kind, answer.value) == (kind, pytest.approx(value, abs=0.01)), answer.text
    assert type(answer.value) is bool if kind == "yes_no" else type(answer.value) is not bool
    assert (answer.objects[0] if answer.objects else None) == first
    assert (answer.engine, answer.measured) == ("geometry", True)


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("What colour is the couch?", ["blue"]),
        ("How big is the table?", ["75 centimetres high", "1.4 metres by 80 centimetres"]),
        ("Describe the sofa.", ["blue", "10 o'clock", "pillow"]),
        ("What kind of room is this?", ["living room", "sofa"]),
        ("What is the pillow lying on?", ["on the sofa"]),
        ("Where is the cabinet relative to the table?", ["in front of", "to the right of"]),
        ("Where is the red chair relative to the table?", ["Before, it was"]),
        ("How much did the red chair turn?", ["40 degrees anticlockwise"]),
        ("What happened to the vase?", ["gone", "on the table"]),
        ("How far is the sofa in feet?", ["8.2 feet"]),
        ("How many steps is it to the sofa?", ["four steps"]),
        ("Where is the door handle?", ['did not understand "handle"']),
        ("What is in the room?", ["three chairs", "a sofa"]),
    ],
)
def test_what_is_said(ask, question, words):
    text = ask(question).text
    assert [each for each in words if each not in text] == [], text


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("What is the table made of?", "only shapes and colours"),
        ("Is the TV on?", "only shapes and colours"),
        ("Is there a wooden table?", "only shapes and colours"),
        ("How many doors are open?", "only shapes and colours"),
        ("Who moved the chair?", "two moments"),
        ("How far is the piano?", "no piano"),
        ("Is the hatch blocked?", "no hatch"),
        ("Where is the coffee table?", "no coffee table"),
        ("How far is the vase?", "gone"),
        ("How far did the bag move?", "appeared"),
        ("What shape is the sofa?", "does not show"),
    ],
)
def test_what_cannot_be_known_is_unknown_with_the_reason(ask, question, reason):
    answer = ask(question)
    assert (answer.kind, answer.value) == ("unknown", None)
    assert answer.topic is not None
    assert reason in answer.text


@pytest.mark.parametrize(
    "question", ["What is the weather like?", "¿Dónde está el sofá?", "Tell me a joke", "?"]
)
def test_other_matters_are_not_understood(ask, question):
    answer = ask(question)
    assert (answer.kind, answer.topic, answer.objects) == ("unknown", None, [])


@pytest.mark.parametrize(
    "question",
    [
        "Wo ist das Sofa?",
        "Has the red chair been knocked over?",
        "Is the table 2 metres long?",
        "Is the sofa facing the table?",
        "Are there more chairs than tables?",
        "How many drawers does the cabinet have?",
        "How many people can sit on the sofa?",
        "Is nothing missing?",
        "Is there a sofa draped in silk?",
        "Is there a seat draped in silk?",
        "Is there any furniture draped in silk?",
        "After I take two steps, how far is the sofa?",
        "Where is the sofa and how far is the table?",
    ],
)
def test_a_word_that_was_not_understood_is_never_passed_over(ask, question):
    answer = ask(question)
    assert (answer.kind, answer.topic) == ("unknown", None), answer.text


def test_the_location_is_that_of_the_visit_asked_about(ask):
    assert ask("Where is the red chair?").location.model_dump() == pytest.approx(
        {"clock": 12, "distance_m": 2.3, "nearest_m": 1.95}, abs=0.02
    )
    assert ask("Where was the red chair?").location.distance_m == pytest.approx(2.8, abs=0.01)


def test_style_changes_the_words_and_not_the_value(ask):
    plain = ask("How far is the sofa?")
    styled = ask("How far is the sofa?", style=Style(units="feet", directions="sides"))
    assert (styled.value, styled.location) == (plain.value, plain.location)
    assert "2.5 metres away, at your 10 o'clock" in plain.text
    assert "8.2 feet away, to your left" in styled.text
    for question in ("What changed?", "How do I put everything back?", "How do I get to the window?"):
        text = ask(question, style=Style(units="feet", directions="sides")).text
        assert "metre" not in text
        assert "o'clock" not in text
        assert len(ask(question, style=Style(length="short")).text) < 0.85 * len(ask(question).text)


def test_changes_come_hazards_first_and_then_clockwise():
    small = (0.2, 0.2, 0.2)
    guide = changed(
        left=Piece("book", 2.6, 4.5, small, bottom=0.45),
        right=Piece("cup", 0.7, 0.3, small, bottom=0.9),
        ahead=Piece("bowl", 3.6, 0.9, small, bottom=0.75),
        hazard=Piece("bucket", 1.8, 2.7, (0.3, 0.3, 0.3)),
    )
    answer = guide.ask("What changed?", AT_THE_DOOR)
    assert answer.objects == ["hazard", "ahead", "right", "left"]
    assert answer.text.count("Take care") == 1
    assert "nearest side is 1.1 metres" in answer.text
    assert sorted(("bucket", "bowl", "cup", "book"), key=answer.text.index) == [
        "bucket",
        "bowl",
        "cup",
        "book",
    ]


def test_with_no_situation_changes_are_told_by_landmarks(guide):
    answer = guide.ask("What changed?")
    assert (answer.kind, answer.location) == ("description", None)
    assert "It was on the table" in answer.text
    assert "o'clock" not in answer.text


def test_a_single_scan_answers_all_but_history():
    guide = Guide(inventory(FURNITURE))
    assert guide.ask("How many chairs are there?").value == 3
    assert guide.ask("How do I get to the window?", AT_THE_DOOR).kind == "route"
    for question in ("What changed?", "How far did the sofa move?", "Was there a vase?", "Put the sofa back"):
        answer = guide.ask(question, AT_THE_DOOR)
        assert answer.kind == "unknown"
        assert "only one scan" in answer.text


def test_a_thing_in_an_unscanned_part_is_neither_there_nor_gone():
    after = {key: piece for key, piece in FURNITURE.items() if key not in ("vase", "far chair")}
    guide = Guide(inventory(after, FURNITURE, unseen=["vase", "far chair"]))
    for question in ("Is there a vase?", "Has the vase been removed?", "How far did the vase move?"):
        answer = guide.ask(question)
        assert answer.kind == "unknown"
        assert "did not cover" in answer.text
    assert guide.ask("How many chairs are there?").text.startswith("At least two")
    assert guide.ask("Did any chair move?").kind == "unknown"
    assert "could not check" in guide.ask("What changed?").text


def test_with_no_names_nothing_is_denied_or_invented():
    bare = {key: replace(piece, label=None) for key, piece in FURNITURE.items()}
    guide = Guide(inventory(bare, has_labels=False))
    for question in (
        "Is there a sofa?",
        "How many chairs are there?",
        "Where is the table?",
        "Where can I sit?",
    ):
        answer = guide.ask(question, AT_THE_DOOR)
        assert (answer.kind, answer.objects) == ("unknown", [])
    assert "blue object, waist high" in guide.ask("Where is the blue thing?", AT_THE_DOOR).text


def test_an_answer_that_rests_on_a_guessed_name_says_so():
    labelled = inventory(FURNITURE)
    items = tuple(each.model_copy(update={"label_guessed": each.role == "object"}) for each in labelled.items)
    guide = Guide(
        labelled.model_copy(update={"items": items, "has_labels": False, "vocabulary": ("sofa", "bed")})
    )
    answer = guide.ask("How far is the sofa?", AT_THE_DOOR)
    assert (answer.value, answer.measured) == (2.5, False)
    assert "looks like a sofa" in answer.text
    assert "guessed" in answer.warnings[0]
    assert (guide.ask("Is there a bed?").value, guide.ask("Is there a bed?").measured) == (False, False)
    assert guide.ask("Is there a piano?").kind == "unknown"
    unnamed = (items[3].model_copy(update={"label": None}), *items[:3], *items[4:])
    partly = labelled.model_copy(update={"items": unnamed, "has_labels": False, "vocabulary": ("bed",)})
    assert Guide(partly).ask("Is there a bed?").kind == "unknown"


def test_the_comparisons_warnings_and_situation_carry_over():
    guide = Guide(inventory(FURNITURE, warnings=("The scan is noisy.",), situation=AT_THE_DOOR))
    answer = guide.ask("How far is the sofa?")
    assert (answer.value, answer.warnings, answer.situation) == (2.5, ["The scan is noisy."], AT_THE_DOOR)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"question": "  "}, "question"),
        ({"question": "x" * 2001}, "2000"),
        ({"question": "Where is it?", "objects": ["piano"]}, "No object here"),
        (
            {"question": "What changed?", "situation": {"position": (1, 1, 1), "facing": (0, 0, 1)}},
            "horizontal",
        ),
    ],
)
def test_a_wrong_request_is_an_error(guide, arguments, cause):
    with pytest.raises(InvalidRequestError, match=cause):
        guide.ask(**arguments)
