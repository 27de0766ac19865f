#!/usr/bin/env python3
"""Measures builds, their cache and `diff --base`. Needs git, kustomize and helm. Exits 1 if a target is missed."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from growth import CLASS, STORE, stores, write
from measure import Command, Targets, in_turns, once

OVERLAYS = 50
CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: map-NUMBER}\ndata: {key: value}\n"

Shape = Callable[[Path, int], list[str]]


def commit(directory: Path) -> None:
    author = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "gc.auto=0"]
    for words in (["init", "--quiet"], ["add", "."], [*author, "commit", "--quiet", "--message", "first"]):
        subprocess.run(["git", "-C", directory, *words], check=True)


def overlay(number: int, site: str = "oslo") -> str:
    patch = [{"op": "replace", "path": "/spec/topology/variables/0/value", "value": site}]
    patches = [{"target": {"kind": "Cluster"}, "patch": json.dumps(patch)}]
    return json.dumps({"resources": ["../../base"], "namePrefix": f"site{number}-", "patches": patches})


def write_flavors(directory: Path) -> None:
    """A provider's repository: one base with a class, a Cluster and add-ons, and many overlays."""
    add_ons = "---\n".join(CONFIG_MAP.replace("NUMBER", str(number)) for number in range(40))
    write(directory / "class.yaml", CLASS)
    write(directory / "base/store.yaml", STORE)
    write(directory / "base/add-ons.yaml", add_ons)
    write(directory / "base/kustomization.yaml", "resources: [store.yaml, add-ons.yaml]\n")
    for number in range(OVERLAYS):
        write(directory / f"flavors/{number}/kustomization.yaml", overlay(number))
    commit(directory)


def send(stream: IO[bytes], method: str, params: object, **more: object) -> None:
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
    stream.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    stream.flush()


def wait_for_finding(stream: IO[bytes], word: str) -> None:
    while header := stream.readline():
        stream.readline()
        message: dict[str, Any] = json.loads(stream.read(int(header.split(b":")[1])))
        if message.get("method") == "textDocument/publishDiagnostics" and word in json.dumps(message):
            return
    raise SystemExit("the language server has ended")


def editor_seconds(binary: Path, directory: Path) -> float:
    """The time from an unsaved edit of one overlay to its finding."""
    uri = (directory / "flavors/0/kustomization.yaml").as_uri()
    with subprocess.Popen([binary, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        send(server.stdin, "initialize", {"capabilities": {}, "rootUri": directory.as_uri()}, id=1)
        send(server.stdin, "initialized", {})
        document = {"uri": uri, "languageId": "yaml", "version": 1, "text": overlay(0, "first")}
        send(server.stdin, "textDocument/didOpen", {"textDocument": document})
        wait_for_finding(server.stdout, "first")

        start = time.perf_counter()
        change = {"textDocument": {"uri": uri, "version": 2}, "contentChanges": [{"text": overlay(0, "second")}]}
        send(server.stdin, "textDocument/didChange", change)
        wait_for_finding(server.stdout, "second")
        seconds = time.perf_counter() - start
        server.kill()
    return seconds


def measure_cache(binary: Path, directory: Path, rounds: int, targets: Targets) -> None:
    write_flavors(directory)
    first = once([binary, "check", directory]).seconds
    targets.row(f"`check` on {OVERLAYS} overlays, first run", f"{first:.2f} s")

    def row(title: str, seconds: float, least: int) -> None:
        result = f"{seconds:.3f} s, {first / seconds:.0f} times faster"
        targets.row(title, result, f"{least} times", first / seconds >= least)

    row("second run", in_turns([[binary, "check", directory]], rounds)[0].seconds, 10)
    write(directory / "flavors/0/kustomization.yaml", overlay(0, "porto"))
    row("`diff --base` after an edit to one overlay", once([binary, "diff", "--base", "HEAD", directory]).seconds, 5)
    targets.row("from an edit to one overlay to its finding in the editor", f"{editor_seconds(binary, directory):.3f} s")


def measure_large_repository(binary: Path, directory: Path, rounds: int, targets: Targets) -> None:
    write(directory / "class.yaml", CLASS)
    write(directory / "store.yaml", STORE)
    for number in range(50_000):
        name = f"other/{number // 100}/{number}.{'yaml' if number % 2 else 'go'}"
        write(directory / name, CONFIG_MAP.replace("NUMBER", str(number)))
    commit(directory)
    write(directory / "store.yaml", STORE.replace("oslo", "porto"))

    check, diff = in_turns([[binary, "check", directory], [binary, "diff", "--base", "HEAD", directory]], rounds)
    ratio = diff.times_as_long_as(check)
    result = f"{diff.seconds:.2f} s, {ratio:.1f} times as long as `check`"
    targets.row("`diff --base` beside 50,000 unrelated files", result, "3 times", ratio <= 3)


def unrelated_overlays(directory: Path, count: int) -> list[str]:
    write(directory / "class.yaml", CLASS)
    for number in range(count):
        write(directory / f"base/{number}.yaml", CONFIG_MAP.replace("NUMBER", str(number)))
        write(directory / f"overlays/{number}/kustomization.yaml", "resources: [../../base]\nnamespace: apps\n")
    write(directory / "base/kustomization.yaml", json.dumps({"resources": [f"{number}.yaml" for number in range(count)]}))
    return ["check"]


def secret_values(directory: Path, count: int) -> list[str]:
    write(directory / "class.yaml", CLASS)
    write(directory / "values.env", "".join(f"SITE_{number}=secret-site-{number}\n" for number in range(count)))
    clusters = (STORE.replace("store-1", f"store-{number}").replace("oslo", f'"${{SITE_{number}}}"') for number in range(count))
    write(directory / "stores.yaml", "---\n".join(clusters))
    return ["check", "--format", "json", "--env-file", str(directory / "values.env")]


def chart_findings(directory: Path, count: int) -> list[str]:
    write(directory / "class.yaml", CLASS)
    write(directory / "chart/Chart.yaml", "{apiVersion: v2, name: stores, version: 1.0.0}")
    write(directory / "chart/values.yaml", "site: nowhere")
    write(directory / "chart/templates/stores.yaml", stores(STORE.replace("oslo", "{{ .Values.site }}"), count))
    return ["check", "--format", "json"]


SHAPES: list[tuple[str, Shape, int]] = [
    ("unrelated overlays, on a base with as many files", unrelated_overlays, 300),
    ("values in `--env-file`", secret_values, 500),
    ("findings in one chart", chart_findings, 200),
]


def measure_growth(binary: Path, directory: Path, rounds: int, targets: Targets) -> None:
    for title, shape, count in SHAPES:
        directories = {size: directory / f"{shape.__name__}-{size}" for size in (count, 10 * count)}
        commands: list[Command] = [[binary, *shape(path, size), path] for size, path in directories.items()]
        small, large = in_turns(commands, rounds)
        ratio = large.times_as_long_as(small)
        result = f"{large.seconds:.2f} s, {ratio:.1f} times as long"
        targets.row(f"{10 * count:,} against {count:,} {title}", result, "12 times", ratio <= 12)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--rounds", type=int, default=9, help="how often varscope runs for each figure")
    arguments = parser.parse_args()
    targets = Targets()
    for measure in (measure_cache, measure_large_repository, measure_growth):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["XDG_CACHE_HOME"] = str(Path(scratch) / "cache")
            measure(arguments.binary, Path(scratch) / "repository", arguments.rounds, targets)
    return int(targets.missed)


if __name__ == "__main__":
    raise SystemExit(main())
