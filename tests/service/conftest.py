import pytest

from tests.service.servers import Server


@pytest.fixture(scope="session")
def sample():
    from whatmoved.sample import sample_pair

    return sample_pair()


@pytest.fixture(scope="session")
def pair(sample):
    """The sample scans as the files of a form."""
    before, after = sample
    return {"before": ("monday.ply", before.read_bytes()), "after": ("friday.ply", after.read_bytes())}


@pytest.fixture(scope="session")
def labelled_scans(tmp_path_factory):
    """A folder with before.ply and after.ply, which have instance ids, and a label file for each.

    The label files are named so that nothing picks them up unasked. Every label holds a terminal escape.
    """
    import json

    from datagen.pairs import simulate_pair
    from whatmoved.readers.ply import write_ply

    folder = tmp_path_factory.mktemp("labelled")
    pair = simulate_pair(1, "labelled")
    for name, scan in (("before", pair.before), ("after", pair.after)):
        write_ply(folder / f"{name}.ply", scan)
        groups = [{"objectId": key, "label": f"zé\x1b[2J {label}"} for key, label in scan.labels.items()]
        (folder / f"{name}-names.json").write_text(json.dumps({"segGroups": groups}))
    return folder


@pytest.fixture(scope="session")
def model_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("model-server"), "model-server") as server:
        yield server.wait_until_ready()


@pytest.fixture(scope="session")
def gateway(tmp_path_factory, model_server):
    folder = tmp_path_factory.mktemp("gateway")
    with Server(folder, "serve", "--data", "data", "--model-server", model_server.url) as server:
        yield server
