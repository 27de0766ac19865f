#!/usr/bin/env python3
"""Compares the template evaluator with Go's text/template and sprig. Exits 1 if they differ.

Needs cargo, Go 1.26 or later, and sprig in a GOPATH: `apt-get install golang-github-masterminds-sprig-dev`.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from typing import Any

from templates import BUILTINS, Templates

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "testdata/gotemplate/data.json"
RECORDED = ROOT / "testdata/gotemplate/answers.jsonl"
# What sprig 3.2.3 and its dependencies answer otherwise. docs/templates.md has the list.
CHANGED_SINCE_3_2 = re.compile(r'sha512sum|camelcase|ergeOverwrite|"-?\d*\.\d*[1-9]0*"|^(?=.*semverCompare).*[\dx*]-')
Answer = dict[str, Any]


def read_lines(text: str) -> list[Any]:
    return [json.loads(line) for line in text.split("\n") if line]


def write_lines(items: list[Any]) -> str:
    return "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in items)


def build_oracle(go: str, gopath: str, work: Path) -> Path:
    environment = os.environ | {"GO111MODULE": "off", "GOPATH": gopath, "CGO_ENABLED": "0"}
    source = Path(__file__).with_name("oracle.go")
    subprocess.run([go, "build", "-o", work / "oracle", source], env=environment, check=True)
    return work / "oracle"


def ask_go(oracle: Path, templates: list[str]) -> tuple[dict[str, list[str]], list[Answer]]:
    environment = os.environ | {"TZ": "UTC"}
    output = subprocess.check_output([oracle, DATA], input=write_lines(templates).encode(), env=environment)
    signatures, *answers = read_lines(output.decode())
    return signatures, answers


def ask_varscope(templates: list[str], work: Path) -> tuple[list[str], list[Answer]]:
    (work / "templates").write_text(write_lines(templates), "utf-8")
    command = ["cargo", "test", "--quiet", "--lib", "answer_generated_templates", "--", "--ignored"]
    environment = os.environ | {"VARSCOPE_TEMPLATES": str(work / "templates")}
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(result.stdout + result.stderr)
    names, *answers = read_lines((work / "templates.answers").read_text("utf-8"))
    return names, answers


def agree(go: Answer, ours: Answer) -> bool:
    return go.get("fails") == ours.get("fails") and (ours["standIn"] or go.get("output") == ours.get("output"))


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--programs", type=int, default=20_000, help="whole templates to generate")
    parser.add_argument("--calls", type=int, default=150, help="calls to generate for each function")
    parser.add_argument("--go", default="go", help="the Go command")
    parser.add_argument("--gopath", default="/usr/share/gocode", help="where sprig and its dependencies are")
    parser.add_argument("--record", type=int, default=0, metavar="N", help="add the N shortest differences as tests")
    return parser.parse_args()


def main() -> int:
    chosen = options()
    if not shutil.which(chosen.go):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        oracle = build_oracle(chosen.go, chosen.gopath, Path(folder))
        sprig, _ = ask_go(oracle, [])
        templates = [answer["template"] for answer in read_lines(RECORDED.read_text("utf-8"))]
        templates += Templates(Random(chosen.seed)).generate(sprig, chosen.programs, chosen.calls)
        names, answers = ask_varscope(templates, Path(folder))
        # Go has no limits: it dies on a map that holds itself, and counts to any number.
        actual = [ours for ours in answers if ours.get("fails") != "limit"]
        _, expected = ask_go(oracle, [ours["template"] for ours in actual])

    odd_names = set(names) ^ {*BUILTINS, *sprig, "sha512sum"}
    differences = [(go, ours) for go, ours in zip(expected, actual, strict=True) if not agree(go, ours)]
    if "sha512sum" not in sprig:
        found = len(differences)
        differences = [(go, ours) for go, ours in differences if not CHANGED_SINCE_3_2.search(go["template"])]
        print(f"this sprig is older than 3.3.0: {found - len(differences)} differences are in what has changed since")
    differences.sort(key=lambda pair: len(pair[0]["template"]))
    for go, ours in differences:
        print(repr(go["template"]))
        print("  go:  ", repr(go.get("output", go.get("error"))))
        print("  ours:", repr(ours.get("output", ours.get("fails"))))
    with RECORDED.open("a", encoding="utf-8") as recorded:
        tests = [{key: go[key] for key in ("template", "output", "fails") if key in go} for go, _ in differences]
        recorded.write(write_lines(tests[: chosen.record]))
    outcomes = Counter(go.get("fails") for go in expected)
    limited = [ours["template"] for ours in answers if ours.get("fails") == "limit"]
    for template in limited:
        print("not compared, passes a limit:", repr(template))
    print(
        f"{len(templates)} templates, {len(names)} functions: {outcomes[None]} run, {outcomes['run']} fail, "
        f"{outcomes['parse']} do not parse, {len(limited)} pass a limit; {len(differences)} differences"
    )
    if odd_names:
        print("functions that only one side has:", *sorted(odd_names))
    return int(bool(differences or odd_names))


if __name__ == "__main__":
    sys.exit(main())
