#!/usr/bin/env bash
# Installs the named Debian packages where that is permitted, and otherwise says how to. Never prompts.
set -euo pipefail

if ! command -v apt-get >/dev/null; then
  echo "Install your system's equivalent of these Debian packages, then try again: $*" >&2
  exit 1
fi

as_root=(env DEBIAN_FRONTEND=noninteractive)
if [ "$(id -u)" != 0 ]; then
  if ! sudo -n true 2>/dev/null; then
    echo "Some system packages are missing. Run this, then try again:" >&2
    echo "  sudo apt-get update && sudo apt-get install -y $*" >&2
    exit 1
  fi
  as_root=(sudo -n "${as_root[@]}")
fi

echo "Installing system packages: $*" >&2
# One unreachable source fails the update, though the others may hold all that is needed.
"${as_root[@]}" apt-get update -qq >&2 || true
"${as_root[@]}" apt-get install -qq -y --no-install-recommends "$@" >&2
