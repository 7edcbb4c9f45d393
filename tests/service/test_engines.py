"""Which questions reach a language model, from `serve` and from `ask`. A script plays the model."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.model_server.chat_server import ChatServer, calls, fails, repeats_result, says
from tests.service.servers import Server, events_of, run, wait_for

PLAIN = "Is there a desk?"
FOREIGN = "Zzyzx qwrk plomf?"
IMAGE = "data:image/png;base64,iVBORw0KGgo="


@pytest.fixture(scope="module")
def endpoint():
    with ChatServer() as server:
        yield server


@pytest.fixture
def chat(endpoint):
    endpoint.script, endpoint.requests = [calls("ask", question=PLAIN), repeats_result], []
    return endpoint


@pytest.fixture(scope="module")
def server(tmp_path_factory, endpoint):
    folder = tmp_path_factory.mktemp("engines")
    with Server(folder, "serve", "--data", ".", env=endpoint.environment()) as server:
        yield server


@pytest.fixture(scope="module")
def ask(server, room_form):
    key = server.post({name: room_form[name] for name in ("after", "after_labels")}).json()["id"]
    return lambda question, **fields: server.ask(key, question, **fields)


@pytest.mark.parametrize(
    ("question", "fields", "engine"),
    [
        (PLAIN, {}, "geometry"),
        ("What is the desk made of?", {}, "geometry"),
        (FOREIGN, {"engine": "geometry"}, "geometry"),
        (FOREIGN, {}, "llm"),
        ("Is there a desk like <image>?", {"images": [IMAGE]}, "llm"),
        (PLAIN, {"engine": "llm"}, "llm"),
    ],
)
def test_a_question_leaves_only_when_it_must(ask, chat, question, fields, engine):
    assert ask(question, **fields).json()["engine"] == engine
    assert bool(chat.requests) == (engine == "llm")
    assert all(image in json.dumps(chat.requests[0].body) for image in fields.get("images", []))


def test_the_language_model_s_answer_is_streamed(ask, chat):
    *deltas, (_, answer) = events_of(ask(FOREIGN, stream=True))
    assert (answer["engine"], answer["value"]) == ("llm", True)
    assert "".join(data["text"] for _, data in deltas) == answer["text"]


def test_a_failing_endpoint_leaves_geometry_s_answer_and_a_warning(ask, chat):
    chat.script = [fails(401)]
    answer = ask(PLAIN, engine="llm").json()
    assert (answer["engine"], answer["value"]) == ("geometry", True)
    assert "401" in answer["warnings"][-1]


def test_the_command_follows_the_same_rules(cli, room, chat, monkeypatch):
    for name, value in chat.environment().items():
        monkeypatch.setenv(name, value)
    for words, engine in (
        ([PLAIN], "geometry"),
        ([FOREIGN, "--engine=geometry"], "geometry"),
        ([FOREIGN], "llm"),
    ):
        assert json.loads(cli("ask", room / "after.ply", *words, "--json")[1])["engine"] == engine
        assert bool(chat.requests) == (engine == "llm")


def test_geometry_answers_while_the_language_model_thinks_and_when_its_server_dies(server, ask, chat):
    chat.script = [replace(says("Late."), delay_s=600)]
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(ask, PLAIN, engine="llm", stream=True)
        wait_for(lambda: chat.requests)
        assert ask("Is there a piano?").json()["value"] is False
        server.child().kill()
        name, answer = events_of(slow.result())[-1]
    assert (name, answer["engine"], answer["value"]) == ("answer", "geometry", True)
    assert "model server" in answer["warnings"][-1]


def test_a_bad_setting_stops_the_server_at_its_start(tmp_path):
    result = run("serve", "--data", tmp_path, "--port", "0", env={"WHATMOVED_LLM_TIMEOUT_S": "soon"})
    assert (result.returncode, result.stdout) == (2, "")
    assert "WHATMOVED_LLM_TIMEOUT_S" in result.stderr
