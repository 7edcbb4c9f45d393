"""When the gateway takes, keeps and drops inventories. A stand-in plays the model server, and counts them."""

import asyncio
import gc
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from service.gateway.comparisons import Comparisons
from service.gateway.guides import Guides
from service.gateway.model_client import ModelClient
from service.store import SqliteStore, StoredInventory
from tests.service import records
from tests.service.servers import Handler, Server, error_of, standing_in, wait_for
from whatmoved.errors import StoreError


class StandIn(Handler):
    """Its inventories give the one object the server's `label`, and lack names while that is None."""

    def do_GET(self):
        self.reply(200, {"naming": self.server.can_name, "llm_timeout_s": None})

    def do_POST(self):
        self.body()
        self.server.posts += 1
        assert self.server.may_finish.wait(60)
        lacks_names = {"Lacks-Names": "false" if self.server.label else "true"}
        self.reply(
            *self.server.instead or (200, records.inventory(self.server.label).to_bytes(), lacks_names)
        )


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guides")
    with (
        standing_in(StandIn) as model,
        Server(folder, "serve", "--data", ".", "--model-server", model.url) as gateway,
        closing(SqliteStore(folder)) as store,
    ):
        yield model, gateway, store


@pytest.fixture
def model(parts):
    vars(parts[0]).update(posts=0, label="stool", can_name=False, instead=None, may_finish=threading.Event())
    parts[0].may_finish.set()
    return parts[0]


@pytest.fixture
def gateway(parts):
    return parts[1]


@pytest.fixture
def store(parts):
    """The gateway's store, as another process sees it."""
    return parts[2]


@pytest.fixture
def key(store):
    name = str(time.monotonic_ns())
    store.add_comparison("", records.comparison(name), records.scene().to_bytes())
    return name


def label_in(gateway, key):
    reply = gateway.http.get(f"/v1/comparisons/{key}/graph")
    assert reply.status_code == 200, reply.text
    return reply.json()["after"]["nodes"][0]["label"]


def ask_at_once(gateway, model, key, meanwhile=lambda: None):
    model.may_finish.clear()
    with ThreadPoolExecutor(4) as pool:
        replies = [pool.submit(gateway.ask, key, "What changed?") for _ in range(4)]
        wait_for(lambda: model.posts)
        time.sleep(0.3)
        meanwhile()
        model.may_finish.set()
    return [reply.result() for reply in replies]


def test_first_questions_share_one_inventory_which_is_then_stored(gateway, model, store, key):
    assert store.get_inventory("", key) is None
    assert [reply.json()["objects"] for reply in ask_at_once(gateway, model, key)] == [["1"]] * 4
    assert label_in(gateway, key) == "stool"
    assert model.posts == 1
    assert store.get_inventory("", key) == StoredInventory(records.inventory().to_bytes(), lacks_names=False)


@pytest.mark.parametrize(
    "instead",
    [
        (503, {"error": {"code": "unavailable", "message": "Busy.", "kind": "UnavailableError"}}),
        (200, b"<html>", {"Lacks-Names": "false"}),
    ],
)
def test_a_failure_is_shared_too_and_not_remembered(gateway, model, store, key, instead):
    model.instead = instead
    assert {error_of(reply, 503)["code"] for reply in ask_at_once(gateway, model, key)} == {"unavailable"}
    assert (model.posts, store.get_inventory("", key)) == (1, None)
    model.instead = None
    assert label_in(gateway, key) == "stool"


@pytest.mark.parametrize(
    "body", [b"{", records.inventory("old").model_copy(update={"format_version": 0}).to_bytes()], ids=len
)
def test_an_inventory_that_cannot_be_read_is_taken_again(gateway, model, store, key, body):
    store.set_inventory("", key, store.get_serial("", key), StoredInventory(body, lacks_names=False))
    assert label_in(gateway, key) == "stool"
    assert store.get_inventory("", key).body == records.inventory().to_bytes()


def test_a_delete_by_another_process_is_seen_at_once(gateway, model, store, key):
    assert label_in(gateway, key) == "stool"
    store.delete_comparison("", key)
    store.add_comparison("", records.comparison(key), records.scene().to_bytes())
    model.label = "bench"
    assert label_in(gateway, key) == "bench"
    store.delete_comparison("", key)
    assert error_of(gateway.ask(key, "What changed?"), 404)["code"] == "not_found"


def test_a_delete_while_the_inventory_is_taken_leaves_nothing(gateway, model, store, key):
    replies = ask_at_once(gateway, model, key, lambda: gateway.http.delete(f"/v1/comparisons/{key}"))
    assert [reply.status_code for reply in replies] == [404] * 4
    assert store.get_inventory("", key) is None


def test_names_come_once_there_is_a_model_and_nobody_waits_for_them(gateway, model, store, key):
    model.label = None
    assert [label_in(gateway, key) for _ in range(3)] == [None] * 3
    assert (model.posts, store.get_inventory("", key).lacks_names) == (1, True)

    model.may_finish.clear()
    model.label, model.can_name = "stool", True
    wait_for(lambda: label_in(gateway, key) or model.posts == 2, seconds=30)
    assert label_in(gateway, key) is None
    model.may_finish.set()
    assert wait_for(lambda: label_in(gateway, key), seconds=30) == "stool"
    assert (model.posts, store.get_inventory("", key).lacks_names) == (2, False)


def test_a_naming_model_that_keeps_failing_is_not_tried_for_every_question(gateway, model, key):
    model.label, model.can_name = None, True
    assert [label_in(gateway, key) for _ in range(30)] == [None] * 30
    assert model.posts <= 2


def with_guides(store, model, use, **options):
    async def run():
        models = ModelClient(lambda: model.url, wait_s=0)
        try:
            await use(Guides(store, Comparisons(store, models), models, **options))
        finally:
            await models.close()

    asyncio.run(run())


def test_only_the_guides_used_last_stay_in_memory(tmp_path, model):
    async def use(guides):
        held = {name: weakref.ref((await guides.get("", name)).guide) for name in "abac"}
        guides.forget("", "c")
        await asyncio.sleep(0.1)
        gc.collect()
        assert [name for name, guide in held.items() if guide()] == ["a"]

    with closing(SqliteStore(tmp_path)) as store:
        for name in "abc":
            store.add_comparison("", records.comparison(name), b"")
        with_guides(store, model, use, most_kept=2)
    assert model.posts == 3


def test_a_full_disk_does_not_stop_answers(tmp_path, model, caplog):
    class FullStore(SqliteStore):
        def set_inventory(self, *_):
            raise StoreError("The disk is full.")

    async def use(guides):
        assert await guides.get("", "first") is await guides.get("", "first")

    with closing(FullStore(tmp_path)) as store:
        store.add_comparison("", records.comparison(), b"")
        with_guides(store, model, use)
    assert "The disk is full." in caplog.text
