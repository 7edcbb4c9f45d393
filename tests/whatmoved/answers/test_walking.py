"""Warnings, routes and instructions."""

import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.whatmoved.answers.rooms import AT_THE_DOOR, CHAIR, FURNITURE, Piece, changed, inventory, standing
from training.following import follow
from whatmoved import Guide, Style
from whatmoved.floorplan.ground import samples
from whatmoved.floorplan.solids import Solid

ON_MY_ROUTE = "Are there any changed objects on my familiar route to the window?"


def test_a_warning_gives_the_distance_to_the_nearest_side(ask):
    answer = ask(ON_MY_ROUTE)
    assert (answer.kind, answer.value, answer.objects) == ("yes_no", True, ["red chair"])
    assert "1.9 metres away at its nearest" in answer.text
    assert ask("Is any changed object on my way to the cabinet?").value is False
    assert ask("Is there a bag in my way to the window?").value is False


@pytest.mark.parametrize(("bottom", "is_hazard"), [(0, True), (1.5, True), (2.1, False)])
def test_head_height_counts_and_above_it_does_not(bottom, is_hazard):
    guide = changed(lantern=Piece("lantern", 3, 2.5, (0.3, 0.3, 0.3), bottom=bottom))
    answer = guide.ask(ON_MY_ROUTE, AT_THE_DOOR)
    assert answer.value is is_hazard
    assert ("head height" in answer.text) == (bottom == 1.5)
    assert (len(guide.ask("Take me to the window", AT_THE_DOOR).steps) > 1) == is_hazard


def test_the_route_is_the_one_that_used_to_be_walked():
    """It bent round a screen, so a thing on the bend is an obstacle and one behind the screen is not."""
    before = FURNITURE | {"screen": Piece("screen", 3, 1.9, (0.1, 2.4, 1.8))}
    for (x, y), is_on_it in (((3.0, 3.5), True), ((3.3, 2.3), False)):
        guide = Guide(inventory(before | {"bin": Piece("bin", x, y, (0.25, 0.25, 0.3))}, before))
        assert guide.ask(ON_MY_ROUTE, AT_THE_DOOR).value is is_on_it


def test_furniture_that_never_moved_is_in_the_way_too():
    guide, person = changed(), standing(4.0, 2.5, -90)
    assert guide.ask("Is anything in my way?", person).objects == ["table"]
    assert guide.ask("Has anything changed on my way?", person).value is False


@pytest.mark.parametrize("gap_m", [0.1, 0.3, 1.0])
def test_a_wall_ahead_is_in_the_way_and_at_twelve(gap_m):
    answer = changed().ask("Is anything in my way?", standing(6 - gap_m, 4.0, 0))
    assert (answer.value, answer.location.clock) == (True, 12)
    assert "the wall, at your 12 o'clock" in answer.text
    assert changed().ask("Is anything in my way?", standing(6 - gap_m, 3.3, 180)).objects != answer.objects


def test_a_surface_that_is_no_listed_object_is_in_the_way_all_the_same():
    room = inventory(FURNITURE | {"screen": Piece("screen", 1.5, 2.5, (0.1, 1, 1.8))})
    guide = Guide(
        room.model_copy(update={"items": tuple(each for each in room.items if each.id != "screen")})
    )
    for question in ("Is anything in my way?", "Is anything in my way to the window?"):
        answer = guide.ask(question, AT_THE_DOOR)
        assert answer.value is True
        assert "could not make out, at your 12 o'clock, 0.9 metres" in answer.text


@pytest.mark.parametrize(
    ("question", "heading_deg", "is_blocked"),
    [
        ("Is anything in my way?", 0, False),
        ("Will I bump into anything if I step back?", 0, True),
        ("Is anything in my way to the left?", 90, True),
        ("Is there an obstacle on my right?", 90, False),
        ("Any hazards?", 0, True),
    ],
)
def test_a_warning_is_about_the_direction_asked(question, heading_deg, is_blocked):
    guide = changed(bag=Piece("bag", 2.3, 2.5, (0.3, 0.3, 0.3)))
    assert guide.ask(question, standing(3, 2.5, heading_deg)).value is is_blocked


def test_a_thing_that_only_the_later_scan_covers_is_a_hazard_too():
    after = FURNITURE | {"shelf": Piece("shelf", 3, 2.5, (0.3, 0.8, 0.2), bottom=1.7)}
    guide = Guide(inventory(after, FURNITURE, unseen=["shelf"]))
    for question in (ON_MY_ROUTE, "Is anything in my way?"):
        answer = guide.ask(question, AT_THE_DOOR)
        assert (answer.value, answer.objects) == (True, ["shelf"])
        assert "may be new" in answer.text
    assert "Take care" in guide.ask("What changed?", AT_THE_DOOR).text


def test_a_low_thing_is_stepped_over_and_warned_of():
    guide = changed(cable=Piece("cable", 2, 2.5, (0.05, 2, 0.025)))
    assert guide.ask(ON_MY_ROUTE, AT_THE_DOOR).objects == ["cable"]
    assert "stepping over the cable" in guide.ask("Take me to the window", AT_THE_DOOR).text


def test_a_way_may_start_elsewhere_or_end_at_an_old_place(ask):
    assert ask("How do I get from the cabinet to the table?").route[0][:2] == pytest.approx(
        (1, 0.95), abs=0.05
    )
    end = ask("Take me to where the red chair was").route[-1]
    assert Solid.of(FURNITURE["red chair"].box).beyond(complex(*end[:2])) < 0.65


def test_a_door_is_swung_back_and_not_carried():
    answer = changed(door=FURNITURE["door"].to(0.45, 2.95, 90)).ask("Put the door back", standing(2, 2, 180))
    assert (answer.steps[-1].action, answer.steps[-1].turn_deg) == ("turn_object", -90)
    assert not {"put", "slide"} & {step.action for step in answer.steps}


@pytest.mark.parametrize(
    "question",
    [
        "Is the way to the window clear?",
        "Is it safe to walk to the window?",
        ON_MY_ROUTE,
        "How do I get to the window?",
    ],
)
def test_no_way_is_called_safe(question):
    answer = changed().ask(question, AT_THE_DOOR)
    assert answer.value is not True
    assert not re.search("safe|clear", answer.text)
    assert "go carefully" in answer.text


def test_the_unscanned_part_is_named():
    guide = Guide(inventory(FURNITURE, FURNITURE, unscanned=Piece(None, 3.25, 2.5, (1.5, 5, 1))))
    assert "patch" in guide.ask("Which part was not scanned?", AT_THE_DOOR).text
    for question, kind in ((ON_MY_ROUTE, "unknown"), ("How do I get to the window?", "route")):
        answer = guide.ask(question, AT_THE_DOOR)
        assert answer.kind == kind
        start, end = re.search(r"not scanned from (\S+) metres to (\S+) metres", answer.text).groups()
        assert (float(start), float(end)) == pytest.approx((2.0, 3.5), abs=0.11)


@pytest.mark.parametrize(
    ("heading_deg", "step"), [(0, "forward"), (90, "right"), (180, "back"), (-90, "left")]
)
def test_the_next_step(heading_deg, step):
    answer = changed().ask("What is my next step toward the window?", standing(1.5, 2.5, heading_deg))
    assert (answer.kind, answer.next_step) == ("route", step)
    assert answer.text.startswith(f"Go {step}")


def test_the_next_step_follows_the_route_and_not_the_straight_line():
    guide = Guide(inventory(FURNITURE | {"screen": Piece("screen", 2.4, 1.6, (0.1, 3.2, 1.8))}))
    assert guide.ask("Which way should I go to reach the table?", standing(1.9, 1.2, 0)).next_step == "left"


def test_a_goal_that_is_walled_off_has_no_route():
    guide = Guide(inventory(FURNITURE | {"screen": Piece("screen", 3.2, 2.5, (0.1, 5.4, 1.8))}))
    assert guide.ask("How do I get to the window?", AT_THE_DOOR).kind == "unknown"


def test_one_who_is_seated_stands_up_and_leaves_forward():
    answer = changed().ask("Take me to the TV", "sitting on the sofa")
    assert answer.steps[0].text == "Stand up."
    assert abs(answer.steps[1].turn_deg) <= 45


def test_instructions_are_numbered_and_state_the_numbers_of_their_steps(ask):
    answer = ask("How do I put the chair back?", style=Style(directions="sides"))
    assert answer.kind == "instructions"
    assert answer.text.splitlines()[: len(answer.steps)] == [
        f"{k}. {step.text}" for k, step in enumerate(answer.steps, 1)
    ]
    assert "40 degrees clockwise" in answer.steps[-2].text
    for step in answer.steps:
        if step.action == "walk":
            assert not step.distance_m or f"({step.distance_m:g} metres)" in step.text
            assert (
                step.turn_deg == 0
                or f"{abs(step.turn_deg):g} degrees to your {'left' if step.turn_deg > 0 else 'right'}"
                in step.text
            )


def test_what_cannot_be_put_back_is_said(ask):
    assert "cannot see where it is" in ask("How do I put the vase back?").text
    assert "nothing to put back" in ask("How do I restore the sofa?").text
    assert "no place to go back to" in ask("How do I restore the bag?").text


def check_restored(before, after, situation, question="How do I put everything back?"):
    """Follow each step: nobody walks into anything, nothing is put inside anything, and all ends at home."""
    answer = Guide(inventory(after, before)).ask(question, situation)
    assert "no way" not in answer.text
    start, places = {key: complex(piece.x, piece.y) for key, piece in after.items()}, dict(after)
    for count, step in enumerate(answer.steps, 1):
        outcome = follow(answer.steps[:count], situation, start)
        others = {
            key: Solid.of(piece.box)
            for key, piece in places.items()
            if key != step.object and piece.bottom < 0.2
        }
        if step.action == "walk":
            leg = samples(outcome.trail[-2:])
            assert min(solid.distances(leg).min() for solid in others.values()) > 0.08, answer.text
        elif step.action in ("put", "slide"):
            at, home = outcome.centers[step.object], before.get(step.object)
            is_home = home is not None and abs(at - complex(home.x, home.y)) < 0.05
            places[step.object] = (home if is_home else places[step.object]).to(
                at.real, at.imag, **({} if is_home else {"bottom": 0})
            )
            placed = Solid.of(places[step.object].box)
            assert placed.beyond(outcome.trail[-1]) > 0, answer.text
            assert placed.bottom > 0.2 or max(placed.overlap(solid) for solid in others.values()) < 0.1, (
                answer.text
            )
    for key in before.keys() & after.keys():
        assert abs(outcome.centers[key] - complex(before[key].x, before[key].y)) < 0.05, answer.text
        assert abs(after[key].yaw_deg + outcome.turns_deg.get(key, 0) - before[key].yaw_deg) < 8
    return answer


def test_things_that_swapped_places_go_back_by_way_of_a_free_spot():
    first, second = FURNITURE["red chair"], FURNITURE["near chair"]
    after = FURNITURE | {
        "red chair": first.to(second.x, second.y, 90),
        "near chair": second.to(first.x, first.y),
    }
    for question in ("How do I put everything back?", "How do I put the red chair back?"):
        answer = check_restored(FURNITURE, after, AT_THE_DOOR, question)
        assert [step.action for step in answer.steps].count("put") == 3


def test_a_new_thing_in_the_old_place_is_set_aside_first():
    chair = FURNITURE["red chair"]
    after = FURNITURE | {
        "red chair": chair.to(2, 2.8),
        "bin": Piece("bin", chair.x, chair.y, (0.3, 0.3, 0.4)),
    }
    answer = check_restored(FURNITURE, after, AT_THE_DOOR, "How do I put the red chair back?")
    assert [step.object for step in answer.steps if step.action in ("put", "slide")] == ["bin", "red chair"]


def test_with_no_way_to_it_the_move_alone_is_told():
    before = FURNITURE | {"screen": Piece("screen", 3.2, 2.5, (0.1, 5.4, 1.8))}
    after = before | {"near chair": before["near chair"].to(5, 3, 30)}
    answer = Guide(inventory(after, before)).ask("Put the moved chair back", AT_THE_DOOR)
    assert [step.action for step in answer.steps] == ["other", "slide", "turn_object"]
    assert "no way" in answer.steps[0].text
    ended = follow(answer.steps, AT_THE_DOOR, {"near chair": 5 + 3j}).centers["near chair"]
    assert ended == pytest.approx(3.8 + 3.9j, abs=0.02)


def test_a_table_goes_back_before_what_stood_on_it():
    before = FURNITURE | {
        "stand": Piece("stand", 3, 2.5, (0.5, 0.5, 0.6)),
        "cup": Piece("cup", 3, 2.5, (0.1, 0.1, 0.1), bottom=0.6),
    }
    after = before | {"stand": before["stand"].to(4.6, 3), "cup": before["cup"].to(0.7, 0.4, bottom=0.9)}
    answer = check_restored(before, after, AT_THE_DOOR)
    assert [step.object for step in answer.steps if step.action == "put"] == ["stand", "cup"]


SPOTS = [(x, y) for x in (1.7, 3.1, 4.6) for y in (1.95, 3.2)]


@settings(max_examples=25)
@given(
    st.permutations(SPOTS),
    st.permutations(SPOTS),
    st.lists(st.integers(-90, 90), min_size=3, max_size=3),
    st.integers(0, 359),
)
def test_following_the_instructions_restores_any_shuffle(homes, spots, turns, heading_deg):
    assume(homes[:3] != spots[:3])
    fixed = {key: piece for key, piece in FURNITURE.items() if "chair" not in key}
    before = fixed | {f"stool {k}": Piece("stool", *homes[k], CHAIR) for k in range(3)}
    after = fixed | {f"stool {k}": before[f"stool {k}"].to(*spots[k], turns[k]) for k in range(3)}
    check_restored(before, after, standing(0.6, 2.5, heading_deg))
