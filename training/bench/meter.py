"""Runs a command, then prints its seconds and its peak memory in bytes.

This is a process of its own because Linux charges a child with the peak memory of whatever started it.
"""

import resource
import subprocess
import sys
import time


def main(command: list[str]) -> int:
    start = time.perf_counter()
    status = subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode
    seconds = time.perf_counter() - start
    unit_bytes = 1 if sys.platform == "darwin" else 1024
    print(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit_bytes)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
