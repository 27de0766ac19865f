#!/usr/bin/env python3
"""Times `varscope lsp` from an edit of a class to its answer. Exits 1 if a median is above the limit.

    scripts/editor/benchmark.py target/release/varscope class.yaml

The workspace is a copy of the class and of the `clusters` folder beside it. Each edit misspells a name in a template in
a new way, or repairs it, and counts as answered when the findings of that version show as much.
"""

import argparse
import json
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


class Editor:
    def __init__(self, binary: Path, file: Path) -> None:
        self.server = subprocess.Popen([binary, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.uri, self.version, self.last_id = file.as_uri(), 1, 0
        self.request("initialize", {"rootUri": file.parent.as_uri(), "capabilities": {}})
        self.send({"method": "initialized", "params": {}})
        item = {"uri": self.uri, "languageId": "yaml", "version": 1, "text": file.read_text("utf-8")}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": item}})

    def send(self, message: Json) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self, is_wanted: Callable[[Json], bool]) -> Json:
        assert self.server.stdout
        while header := self.server.stdout.readline():
            self.server.stdout.readline()
            message: Json = json.loads(self.server.stdout.read(int(header.split(b":")[1])))
            if is_wanted(message):
                return message
        sys.exit("the server has ended")

    def request(self, method: str, params: Json) -> Any:
        self.last_id += 1
        self.send({"id": self.last_id, "method": method, "params": params})
        return self.receive(lambda message: message.get("id") == self.last_id)["result"]

    def edit(self, at: Json, removed: int, text: str) -> None:
        self.version += 1
        change = {"range": {"start": at, "end": at | {"character": at["character"] + removed}}, "text": text}
        params = {"textDocument": {"uri": self.uri, "version": self.version}, "contentChanges": [change]}
        self.send({"method": "textDocument/didChange", "params": params})

    def findings(self) -> str:
        current = {"uri": self.uri, "version": self.version}.items()
        return json.dumps(self.receive(lambda message: current <= message.get("params", {}).items()))


def end_of_a_read(text: str) -> Json:
    for number, line in enumerate(text.split("\n")):
        if read := LAST_NAME_OF_A_READ.search(line):
            return {"line": number, "character": len(line[: read.end()].encode("utf-16-le")) // 2}
    sys.exit("the class has no template that prints a variable")


def measure(editor: Editor, at: Json, rounds: int, pause: float) -> dict[str, list[float]]:
    """Milliseconds for each kind of answer. Every answer follows an edit of its own, so none is remembered."""
    times: dict[str, list[float]] = {"findings": [], "hover": [], "completion": []}
    cursor = {"textDocument": {"uri": editor.uri}, "position": at}
    editor.findings()
    for number in range(rounds):
        for kind, samples in times.items():
            typo = f"Typo{number}{kind}"
            for removed, text in [(0, typo), (len(typo), "")]:
                time.sleep(pause)
                start = time.perf_counter()
                editor.edit(at, removed, text)
                if kind == "findings":
                    is_right = (typo in editor.findings()) == bool(text)
                else:
                    is_right = bool(editor.request(f"textDocument/{kind}", cursor) or (kind == "hover" and text))
                samples.append((time.perf_counter() - start) * 1000)
                if not is_right:
                    sys.exit(f"wrong {kind} after an edit on line {at['line'] + 1}")
    return times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("class_file", type=Path)
    parser.add_argument("--rounds", type=int, default=25, help="each has two edits for each kind of answer")
    parser.add_argument("--copies", type=int, default=1, help="how many copies of the Clusters the workspace holds")
    parser.add_argument("--pause-ms", type=float, default=100, help="between an answer and the next edit")
    parser.add_argument("--limit-ms", type=float, default=50)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        file = Path(shutil.copyfile(options.class_file, Path(folder, "class.yaml")))
        clusters = list(options.class_file.parent.glob("clusters/*.yaml")) * options.copies
        for number, cluster in enumerate(clusters):
            shutil.copyfile(cluster, Path(folder, f"cluster-{number}.yaml"))
        text = file.read_text("utf-8")
        editor = Editor(options.binary.resolve(), file)
        try:
            times = measure(editor, end_of_a_read(text), options.rounds, options.pause_ms / 1000)
        finally:
            editor.server.kill()
            editor.server.wait()

    print(f"{len(text.splitlines())} lines, {len(clusters)} files of Clusters, {options.rounds * 2} edits each")
    print(f"{'ms from an edit to':<20}{'median':>8}{'p95':>8}{'worst':>8}")
    for kind, samples in times.items():
        p95 = statistics.quantiles(samples, n=20, method="inclusive")[-1]
        print(f"{kind:<20}{statistics.median(samples):8.1f}{p95:8.1f}{max(samples):8.1f}")
    return int(any(statistics.median(samples) > options.limit_ms for samples in times.values()))


if __name__ == "__main__":
    sys.exit(main())
