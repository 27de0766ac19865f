#!/usr/bin/env python3
"""Runs the output of `varscope policy` on a real API server. Exits 1 if a scenario fails.

Takes kube-apiserver, etcd and kubectl from PATH, or else installs them from conda-forge with micromamba.
"""

import argparse
import signal
import sys
import traceback
from pathlib import Path

import scenarios
from harness import Harness
from server import running


def main() -> int:
    known = {scenario.__name__: scenario for scenario in scenarios.ALL}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("varscope", type=Path, help="the binary")
    parser.add_argument("--only", action="append", choices=known, help="run only this scenario")
    arguments = parser.parse_args()
    if not arguments.varscope.is_file():
        parser.error(f"there is no file {arguments.varscope}")
    # Leave through the code that stops the servers.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(2))
    failures = 0
    with running() as server:
        print("kube-apiserver", server.request("GET", "/version").body["gitVersion"], flush=True)
        harness = Harness(arguments.varscope.resolve(), server)
        for name in arguments.only or known:
            try:
                print(f"ok {name}: {known[name](harness)}", flush=True)
            except (AssertionError, RuntimeError, OSError):
                failures += 1
                print(f"FAILED {name}\n{traceback.format_exc()}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
