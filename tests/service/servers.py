"""Real server processes on loopback, started the way a user starts them."""

import os
import select
import subprocess
import sys
import time

import httpx
import psutil

WHATMOVED = [sys.executable, "-m", "service"]
PATIENCE_S = 400  # the first comparison on a machine compiles the kernels


def environment(**extra):
    """Default settings, but with no naming model. A value of None leaves that variable out."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("WHATMOVED_")}
    chosen = inherited | {"WHATMOVED_NAMING_MODEL": "none"} | extra
    return {name: value for name, value in chosen.items() if value is not None}


def run(*arguments, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
    command = [*WHATMOVED, *map(str, arguments)]
    return subprocess.run(command, env=environment(**env or {}), timeout=PATIENCE_S, **options)


def wait_for(condition, seconds=PATIENCE_S):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return result


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def error_of(reply, status):
    """The error in a reply, once its status and shape have been checked."""
    assert reply.status_code == status, reply.text
    assert reply.json().keys() == {"error"}
    error = reply.json()["error"]
    assert error.keys() == {"code", "message"}
    assert error["message"]
    return error


class Server:
    """A context manager around `whatmoved ARGUMENTS --port 0`, run in `folder`, where its log goes."""

    def __init__(self, folder, *arguments, env=None):
        self._log = folder / f"server-{time.monotonic_ns()}.log"
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*WHATMOVED, *map(str, arguments), "--port", "0"],
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=folder,
                env=environment(**env or {}),
                text=True,
            )
        announced = select.select([self.process.stdout], [], [], PATIENCE_S)[0]
        line = self.process.stdout.readline() if announced else ""
        if "listening on" not in line:
            self.process.kill()
            raise AssertionError(f"the server did not start: {line}\n{self.log}")
        self.url = line.split()[-1]
        self.http = httpx.Client(base_url=self.url, timeout=PATIENCE_S, trust_env=False)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()
        self.process.kill()
        self.process.communicate()

    @property
    def log(self):
        return self._log.read_text()

    def child(self):
        parent = psutil.Process(self.process.pid)
        return wait_for(lambda: [child for child in parent.children() if not has_ended(child)])[0]

    def wait_until_ready(self):
        def is_ready():
            assert "could not warm up" not in self.log, self.log
            return self.http.get("/readyz").status_code == 200

        wait_for(is_ready)
        return self

    def post(self, files, **fields):
        return self.http.post("/v1/comparisons", files=files, data=fields)
