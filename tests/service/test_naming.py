"""The real naming model behind a real server. It is downloaded once, if it is not on this machine yet."""

import json
import math
from contextlib import closing
from importlib.util import find_spec

import pytest

from service.store import SqliteStore, StoredInventory
from tests.service import records
from tests.service.servers import Server, wait_for

pytestmark = pytest.mark.skipif(not find_spec("transformers"), reason="needs the models extra")


def test_the_model_names_changes_and_completes_a_stored_inventory(tmp_path, sample, pair):
    truth = json.loads(sample[0].with_name("truth.json").read_text())["objects"]
    with (
        closing(SqliteStore(tmp_path)) as store,
        Server(tmp_path, "serve", "--data", ".", env={"WHATMOVED_NAMING_MODEL": None}) as server,
    ):
        named = [change for change in server.post(pair).json()["changes"] if change["label"]]
        unnamed = server.post(pair, options='{"name_objects": false}').json()["changes"]

        store.add_comparison("", records.comparison(), records.scene(label=None).to_bytes())
        nameless = StoredInventory(records.inventory(label=None).to_bytes(), lacks_names=True)
        store.set_inventory("", "first", store.get_serial("", "first"), nameless)
        assert server.ask("first", "What changed?").json()["objects"] == ["1"]
        wait_for(lambda: not store.get_inventory("", "first").lacks_names)
    assert not any(change["label"] for change in unnamed)
    assert named
    for change in named:
        when = "after" if change["after"] else "before"
        nearest = min(
            (each for each in truth if each[when]),
            key=lambda each: math.dist(each[when]["center"], change[when]["center"]),
        )
        assert change["label_guessed"]
        assert change["label"] in nearest["label"]
