"""The real naming model behind a real server. It is downloaded once, if it is not on this machine yet."""

import json
import math
from importlib.util import find_spec

import pytest

from tests.service.servers import Server, wait_for

pytestmark = pytest.mark.skipif(not find_spec("transformers"), reason="needs the models extra")


def test_names_reach_comparisons_and_an_inventory_that_was_stored_without_them(
    tmp_path, sample, pair, model_server
):
    truth = json.loads(sample[0].with_name("truth.json").read_text())["objects"]
    with Server(tmp_path, "serve", "--data", ".", "--model-server", model_server.url) as server:
        single = server.post({"after": pair["after"]}).headers["location"]
        nameless = server.http.get(f"{single}/graph").json()["after"]["nodes"]

    with Server(tmp_path, "serve", "--data", ".", env={"WHATMOVED_NAMING_MODEL": None}) as server:
        named = [change for change in server.post(pair).json()["changes"] if change["label"]]
        unnamed = server.post(pair, options='{"name_objects": false}').json()["changes"]

        def with_new_names():
            nodes = server.http.get(f"{single}/graph").json()["after"]["nodes"]
            return nodes if nodes != nameless else None

        nodes = wait_for(with_new_names)
    assert [node["id"] for node in nodes] == [node["id"] for node in nameless]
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
