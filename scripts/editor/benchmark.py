#!/usr/bin/env python3
"""Times `varscope lsp` from an edit of a class to its answer.

    scripts/editor/benchmark.py target/release/varscope class.yaml
    scripts/editor/benchmark.py target/release/varscope class.yaml --overlays 16

The workspace is a copy of the class and of the `clusters` directory beside it. With `--overlays`,
the class is a kustomize base. Each overlay puts it in a namespace of its own, patches it, and adds
one of the Clusters. That needs `kustomize` on PATH.

Each edit misspells a name in a template in a new way, or fixes it. An edit counts as answered when
the first findings for that version of the file show the change. The exit code is 1 if a median is
above the limit, which is 50 ms, or 100 ms with overlays.
"""

import argparse
import itertools
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]
LAST_NAME_OF_A_READ = re.compile(r"\{\{-? *(?:\.\w+)+(?= *-?\}\})")
# The server adds this to a finding that comes from a build.
BUILT_MARK = "as built from"
OVERLAY = """namespace: {name}
resources: {resources}
patches:
- target: {{kind: ClusterClass}}
  patch: |-
    - op: add
      path: /metadata/labels
      value: {{site: {name}}}
"""


def findings_in(message: Json) -> list[Json]:
    return list(message.get("params", {}).get("diagnostics", []))


class Editor:
    """A connection to a server, with one open file."""

    def __init__(self, binary: Path, root: Path, file: Path, cache: Path) -> None:
        self.server = subprocess.Popen(
            [binary, "lsp"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "XDG_CACHE_HOME": str(cache)},
        )
        self.uri = file.as_uri()
        self.version = 1
        self.last_id = 0

        self.request("initialize", {"rootUri": root.as_uri(), "capabilities": {}})
        self.notify("initialized", {})
        text = file.read_text("utf-8")
        item = {"uri": self.uri, "languageId": "yaml", "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def send(self, message: Json) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self, is_wanted: Callable[[Json], bool]) -> Json:
        assert self.server.stdout
        while header := self.server.stdout.readline():
            self.server.stdout.readline()
            length = int(header.split(b":")[1])
            message: Json = json.loads(self.server.stdout.read(length))
            if any(finding["code"] == "build-failed" for finding in findings_in(message)):
                sys.exit(f"a build fails: {message}")
            if is_wanted(message):
                return message
        sys.exit("the server has ended")

    def notify(self, method: str, params: Json) -> None:
        self.send({"method": method, "params": params})

    def request(self, method: str, params: Json) -> Any:
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        return self.receive(lambda message: message.get("id") == self.last_id)["result"]

    def edit(self, start: Json, removed: int, text: str) -> None:
        self.version += 1
        end = start | {"character": start["character"] + removed}
        change = {"range": {"start": start, "end": end}, "text": text}
        document = {"uri": self.uri, "version": self.version}
        params = {"textDocument": document, "contentChanges": [change]}
        self.notify("textDocument/didChange", params)

    def findings(self) -> str:
        """Waits for the next findings on the current version, and returns them as JSON."""

        def is_current(message: Json) -> bool:
            params = message.get("params", {})
            return bool(params.get("uri") == self.uri and params.get("version") == self.version)

        return json.dumps(self.receive(is_current))


def write_plain_workspace(root: Path, class_file: Path, clusters: list[Path]) -> Path:
    """Returns the copy of the class."""
    for number, cluster in enumerate(clusters):
        shutil.copyfile(cluster, root / f"cluster-{number}.yaml")
    return shutil.copyfile(class_file, root / "class.yaml")


def write_overlays(root: Path, class_file: Path, clusters: list[Path], count: int) -> Path:
    """Returns the copy of the class."""
    next_cluster = itertools.cycle(clusters)
    for number in range(count):
        overlay = root / "overlays" / f"site-{number}"
        overlay.mkdir(parents=True)
        resources = ["../../base"]
        if clusters:
            shutil.copyfile(next(next_cluster), overlay / "cluster.yaml")
            resources.append("cluster.yaml")
        text = OVERLAY.format(name=overlay.name, resources=json.dumps(resources))
        (overlay / "kustomization.yaml").write_text(text)

    base = root / "base"
    base.mkdir()
    (base / "kustomization.yaml").write_text("resources: [class.yaml]\n")
    return shutil.copyfile(class_file, base / "class.yaml")


def end_of_a_read(text: str) -> Json:
    """Returns the position after the first name that a template prints."""
    for number, line in enumerate(text.split("\n")):
        if read := LAST_NAME_OF_A_READ.search(line):
            utf16_units = len(line[: read.end()].encode("utf-16-le")) // 2
            return {"line": number, "character": utf16_units}
    sys.exit("the class has no template that prints a variable")


def milliseconds_since(start: float) -> float:
    return (time.perf_counter() - start) * 1000


def is_answered_rightly(editor: Editor, kind: str, at: Json, typo: str, has_typo: bool) -> bool:
    if kind == "findings":
        return (typo in editor.findings()) == has_typo
    cursor = {"textDocument": {"uri": editor.uri}, "position": at}
    answer = editor.request(f"textDocument/{kind}", cursor)
    # A misspelt name has no hover.
    return bool(answer) or (kind == "hover" and has_typo)


def measure(editor: Editor, at: Json, rounds: int, pause: float) -> dict[str, list[float]]:
    """Returns the times for each kind of answer. Each follows an edit, so none is from a cache."""
    times: dict[str, list[float]] = {"findings": [], "hover": [], "completion": []}
    for number in range(rounds):
        for kind, samples in times.items():
            typo = f"Typo{number}{kind}"
            for removed, text in [(0, typo), (len(typo), "")]:
                time.sleep(pause)
                start = time.perf_counter()
                editor.edit(at, removed, text)
                is_right = is_answered_rightly(editor, kind, at, typo, has_typo=bool(text))
                samples.append(milliseconds_since(start))
                if not is_right:
                    sys.exit(f"wrong {kind} after an edit on line {at['line'] + 1}")
    return times


def measure_builds(editor: Editor, at: Json) -> float:
    """Returns the time from an edit until the overlays have been built and checked."""
    start = time.perf_counter()
    editor.edit(at, 0, "TypoBuilt")
    while True:
        findings = editor.findings()
        if "TypoBuilt" in findings and BUILT_MARK in findings:
            return milliseconds_since(start)


def parse_arguments() -> argparse.Namespace:
    formatter = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=formatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("class_file", type=Path)
    parser.add_argument("--rounds", type=int, default=25, help="each has two edits of each kind")
    parser.add_argument("--copies", type=int, default=1, help="copies of each Cluster")
    parser.add_argument("--overlays", type=int, default=0, help="overlays of the class")
    parser.add_argument("--pause-ms", type=float, default=100, help="from an answer to an edit")
    parser.add_argument("--limit-ms", type=float, help="the highest median that passes")

    options = parser.parse_args()
    if options.overlays and not shutil.which("kustomize"):
        parser.error("--overlays needs kustomize on PATH")
    if options.limit_ms is None:
        options.limit_ms = 100 if options.overlays else 50
    return options


def print_times(times: dict[str, list[float]]) -> None:
    print(f"{'ms from an edit to':<20}{'median':>8}{'p95':>8}{'worst':>8}")
    for kind, samples in times.items():
        p95 = statistics.quantiles(samples, n=20, method="inclusive")[-1]
        print(f"{kind:<20}{statistics.median(samples):8.1f}{p95:8.1f}{max(samples):8.1f}")


def main() -> int:
    options = parse_arguments()
    clusters = sorted(options.class_file.parent.glob("clusters/*.yaml")) * options.copies
    text = options.class_file.read_text("utf-8")
    at = end_of_a_read(text)

    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "workspace")
        root.mkdir()
        if options.overlays:
            file = write_overlays(root, options.class_file, clusters, options.overlays)
            contents = f"{options.overlays} overlays"
        else:
            file = write_plain_workspace(root, options.class_file, clusters)
            contents = f"{len(clusters)} files of Clusters"
        print(f"{len(text.splitlines())} lines, {contents}, {options.rounds * 2} edits each")

        start = time.perf_counter()
        editor = Editor(options.binary.resolve(), root, file, Path(scratch, "cache"))
        try:
            editor.findings()
            print(f"from the start, with an empty cache: {milliseconds_since(start):.0f} ms")

            times = measure(editor, at, options.rounds, options.pause_ms / 1000)
            print_times(times)
            if options.overlays:
                print(f"from an edit until all is built: {measure_builds(editor, at):.0f} ms")
        finally:
            editor.server.kill()
            editor.server.wait()

    return int(any(statistics.median(samples) > options.limit_ms for samples in times.values()))


if __name__ == "__main__":
    sys.exit(main())
