#!/usr/bin/env python3
"""Times the refusal of each limit, under a cap of 512 MB of address space. Exits 1 if a target is missed."""

import argparse
import resource
import tempfile
from pathlib import Path

import inputs
from measure import Targets, once

CAP = 512 * 10**6


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    binary: Path = parser.parse_args().binary
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder:
        path, output = Path(folder, "input.yaml"), Path(folder, "output")
        for name, (text, words) in inputs.hostile().items():
            path.write_text(text)
            run = once([binary, "check", "--threads", "2", path], output=output, prepare=cap_memory)
            is_met = run.seconds < 1 and run.code in (0, 1) and words in output.read_text()
            targets.row(name, f"{run.seconds:.2f} s, {run.megabytes:.0f} MB", "refused in 1 s", is_met)
    return int(targets.missed)


if __name__ == "__main__":
    raise SystemExit(main())
