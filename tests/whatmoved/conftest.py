import pytest

from tests.whatmoved.block_rooms import furniture, scan


@pytest.fixture(scope="session")
def things():
    return furniture()


@pytest.fixture(scope="session")
def before(things):
    return scan(things, seed=1)


@pytest.fixture(scope="session")
def moved_chair(things):
    """The chair 1 m from its place and turned by 30 degrees."""
    return things["chair"].shifted(0.8, 0.6, turn_deg=30)


@pytest.fixture(scope="session")
def after(things, moved_chair):
    return scan(things | {"chair": moved_chair}, seed=2)
