from functools import partial

import pytest

from tests.whatmoved.answers.rooms import AT_THE_DOOR, FURNITURE, Piece, changed


@pytest.fixture(scope="session")
def guide():
    """The red chair stands in the way to the window, a bag is new, and the vase is gone."""
    return changed(
        red_chair=FURNITURE["red chair"].to(2.8, 2.4, turn_deg=40),
        bag=Piece("bag", 0.5, 4.0, (0.3, 0.3, 0.3), "black"),
        without=["vase"],
    )


@pytest.fixture(scope="session")
def ask(guide):
    return partial(guide.ask, situation=AT_THE_DOOR)
