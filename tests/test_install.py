"""The two ways to install without a checkout. Both need a package index, and share one environment."""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
# A caller's git variables would point at the checkout, and its Python path would hide a missing file.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("GIT_", "PYTHONPATH", "NUMBA_", "WHATMOVED_"))
}


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    """The bin folder of a new virtual environment."""
    folder = tmp_path_factory.mktemp("venv")
    venv.create(folder, symlinks=True)
    return folder / "bin"


def wheel(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, ROOT, cwd=folder)
    (built,) = folder.glob("whatmoved-*.whl")
    return built


def git_url(folder):
    """A new repository that holds the working tree as git sees it, uncommitted work included."""
    repository = folder / "whatmoved.git"
    run("git", "init", "--bare", repository, cwd=folder)
    git = ("git", "--git-dir", repository, "--work-tree", ROOT)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, *author, "commit", "--no-verify", "--message", "Snapshot", cwd=ROOT)
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_install_with_no_extras_runs_the_demo(source, scripts, tmp_path):
    python = scripts / "python"
    pip = (sys.executable, "-m", "pip", "--python", python)
    run(*pip, "uninstall", "--yes", "whatmoved", cwd=tmp_path)
    run(*pip, "install", "--no-compile", "-c", ROOT / "constraints.txt", source(tmp_path), cwd=tmp_path)
    assert not {"open3d-cpu", "open3d", "torch"} & set(
        re.findall(r"(?m)^[\w-]+", run(*pip, "freeze", cwd=tmp_path))
    )

    output = run(scripts / "whatmoved", "demo", cwd=tmp_path)
    assert "\n1. " in output
    assert (tmp_path / "whatmoved-demo.png").read_bytes().startswith(b"\x89PNG")

    folder = run(python, "-c", "import whatmoved.sample as s; print(s.__path__[0])", cwd=tmp_path).strip()
    scans = Path(folder) / "before.ply", Path(folder) / "after.ply"
    assert "moved" in run(scripts / "whatmoved", "ask", *scans, "What changed?", cwd=tmp_path)

    servers = "import service.cli.serving, service.gateway.app, model_server.app as app; print(app.__file__)"
    assert Path(run(python, "-c", servers, cwd=tmp_path).strip()).is_relative_to(scripts.parent)
