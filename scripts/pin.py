"""Rewrites constraints.txt with the newest releases that pyproject.toml allows. Run it on Python 3.11."""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONSTRAINTS = ROOT / "constraints.txt"
HEADER = (
    "# The releases that the tests run on. `make constraints` rewrites this file, but keeps torch's pin.\n"
)
# These depend on which build of torch a machine takes, and torch fixes their versions itself.
PARTS_OF_TORCH = ("cuda-", "nvidia-", "triton")


def main() -> None:
    # Resolving a newer torch can download gigabytes, so its pin is raised by hand.
    torch = [line for line in CONSTRAINTS.read_text().splitlines() if line.startswith("torch==")]
    resolve = ["install", "-qq", "--dry-run", "--ignore-installed", "--report", "-", ".[all]", *torch]
    report = json.loads(subprocess.check_output([sys.executable, "-m", "pip", *resolve], cwd=ROOT))
    versions = {
        re.sub(r"[-_.]+", "-", item["metadata"]["name"]).lower(): item["metadata"]["version"]
        for item in report["install"]
    }
    del versions["whatmoved"]
    pins = "".join(
        f"{name}=={version.partition('+')[0]}\n"  # a build's tag, such as +cpu, exists on some indexes only
        for name, version in sorted(versions.items())
        if not name.startswith(PARTS_OF_TORCH)
    )
    CONSTRAINTS.write_text(HEADER + pins)


if __name__ == "__main__":
    main()
