"""How the gateway treats a model server that is slow to start, fails or is not one, played by a stand-in."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.service import records
from tests.service.servers import Handler, Server, error_of, standing_in, wait_for

WAIT_S = 3


class StandIn(Handler):
    """The server's `script` says what to do with each post in turn; once it runs out, posts succeed."""

    def do_GET(self):
        self.server.probes += 1
        if self.server.starting:
            self.reply(503, json.dumps({"error": {"code": "starting"}}).encode())
        else:
            self.reply(200, b"{}")

    def do_POST(self):
        self.body()
        self.server.posts += 1
        step = self.server.script.pop(0) if self.server.script else None
        if step is None:
            head = records.comparison().model_dump_json().encode()
            self.reply(200, head + records.scene().to_bytes(), {"Comparison-Length": len(head)})
        elif step != "hang up":
            self.reply(*step)


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    with standing_in(StandIn) as model:
        settings = {
            "WHATMOVED_MODEL_SERVER": model.url,
            "WHATMOVED_MODEL_WAIT_S": str(WAIT_S),
            "WHATMOVED_DATA": "data",
        }
        with Server(tmp_path_factory.mktemp("stand-in"), "serve", env=settings) as gateway:
            yield model, gateway


@pytest.fixture
def model(servers):
    vars(servers[0]).update(starting=False, script=[], probes=0, posts=0)
    return servers[0]


@pytest.fixture
def post(servers, request):
    """Posts a scan that no other test posts."""
    return lambda: servers[1].post({"after": request.node.name.encode()})


def test_equal_posts_wait_for_a_starting_server_and_reach_it_once(servers, model, post):
    model.starting = True
    assert "starting" in error_of(servers[1].http.get("/readyz"), 503)["message"]
    with ThreadPoolExecutor(3) as pool:
        replies = [pool.submit(post) for _ in range(3)]
        wait_for(lambda: model.probes > 5)
        assert model.posts == 0
        model.starting = False
    assert sorted(reply.result().status_code for reply in replies) == [200, 200, 201]
    assert model.posts == 1


def test_the_wait_has_an_end(model, post):
    model.starting = True
    reply = post()
    assert error_of(reply, 503)["code"] == "unavailable"
    assert int(reply.headers["retry-after"]) > 0


def test_a_stored_pair_needs_no_model_server(model, post):
    first = post()
    model.starting = True
    again = post()
    assert (again.status_code, again.json(), model.posts) == (200, first.json(), 1)


def test_a_lost_connection_is_tried_once_more(model, post):
    model.script = ["hang up"] * 3
    assert "stopped" in error_of(post(), 503)["message"]
    assert model.posts == 2
    assert post().status_code == 201


@pytest.mark.parametrize("reply", [(200, b"<html>"), (404, b"[]"), (502, b"Bad gateway")])
def test_a_reply_from_something_else_is_unavailable(model, post, reply):
    model.script = [reply]
    assert "--model-server" in error_of(post(), 503)["message"]


@pytest.mark.parametrize(
    ("kind", "status"), [("AlignmentError", 422), ("MissingExtraError", 501), ("WhatmovedError", 500)]
)
def test_an_error_keeps_its_code_and_gets_the_status_of_its_kind(model, post, kind, status):
    error = {"code": "some_code", "message": "Some cause."}
    model.script = [(422, json.dumps({"error": {**error, "kind": kind}}).encode())]
    assert error_of(post(), status) == error
