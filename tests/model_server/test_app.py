import json

import pytest

from tests.service.servers import Server
from whatmoved.sample import sample_pair
from whatmoved.scene import Scene
from whatmoved.schemas import Comparison


@pytest.fixture(scope="module")
def http(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("model-server"), "model-server") as server:
        assert server.http.get("/livez").status_code == 200
        yield server.wait_until_ready().http


def test_the_reply_is_the_comparison_and_then_its_scene(http):
    before, after = sample_pair()
    reply = http.post("/v1/compare", files={"before": before.read_bytes(), "after": after.read_bytes()})
    split = int(reply.headers["comparison-length"])
    comparison = Comparison.model_validate_json(reply.content[:split])
    scene = Scene.from_bytes(reply.content[split:])
    assert comparison.changes
    assert {change.id for change in comparison.changes} <= {item.id for item in scene.objects}


@pytest.mark.parametrize(
    ("files", "fields", "kind", "mention"),
    [
        ({"after": b""}, {"names": json.dumps({"after": 'a "küche"'})}, "ScanError", 'a "küche"'),
        ({"after": b""}, {"options": '{"up": "w"}'}, "InvalidRequestError", "up"),
        ({"before": b""}, {}, "InvalidRequestError", "after"),
    ],
)
def test_an_error_carries_its_kind(http, files, fields, kind, mention):
    reply = http.post("/v1/compare", files=files, data=fields)
    assert reply.status_code == 422
    assert reply.json()["error"]["kind"] == kind
    assert mention in reply.json()["error"]["message"]
