"""Rewrites constraints.txt with the newest releases that pyproject.toml allows. Run it on Python 3.11."""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HEADER = "# The releases that the tests run on. `make constraints` rewrites this file.\n"


def main() -> None:
    resolve = ["install", "-qq", "--dry-run", "--ignore-installed", "--report", "-", ".[all]"]
    report = json.loads(subprocess.check_output([sys.executable, "-m", "pip", *resolve], cwd=ROOT))
    versions = {
        re.sub(r"[-_.]+", "-", item["metadata"]["name"]).lower(): item["metadata"]["version"]
        for item in report["install"]
    }
    del versions["whatmoved"]
    pins = "".join(f"{name}=={version}\n" for name, version in sorted(versions.items()))
    (ROOT / "constraints.txt").write_text(HEADER + pins)


if __name__ == "__main__":
    main()
