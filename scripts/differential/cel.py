#!/usr/bin/env python3
"""Compares the CEL checker, its cost estimate and its evaluator with Kubernetes' own. 

It prints each difference, and exits 1 on one that would be a false error.

Needs cargo, Go, and a Go module that has the `k8s.io/apiextensions-apiserver` of Cluster API, such as Cluster API itself.
"""

import argparse
import json
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from expressions import Expressions
from run import ROOT, Answer, read_lines, write_lines

SUBJECT = ROOT / "testdata/cel/subject.json"
RECORDED = ROOT / "testdata/cel/answers.jsonl"

def ask_kubernetes(module: Path, expressions: list[str]) -> list[Answer]:
    command: list[str | Path] = ["go", "run", Path(__file__).resolve().with_name("cel_oracle.go"), SUBJECT]
    return read_lines(subprocess.check_output(command, cwd=module, input="\n".join(expressions), text=True))


def ask_varscope(expressions: list[str]) -> list[Answer]:
    with tempfile.TemporaryDirectory() as work:
        path = Path(work) / "expressions"
        path.write_text("\n".join(expressions))
        command = ["cargo", "test", "--quiet", "--lib", "answer_generated_expressions", "--", "--ignored"]
        environment = os.environ | {"VARSCOPE_EXPRESSIONS": str(path)}
        subprocess.run(command, cwd=ROOT, env=environment, check=True, stdout=subprocess.DEVNULL)
        return read_lines(path.with_suffix(".answers").read_text())


def difference(theirs: Answer, ours: Answer) -> str:
    if "refused" in theirs or "refused" in ours:
        return {(True, True): "", (True, False): "admitted wrongly"}.get(("refused" in theirs, "refused" in ours), "refused wrongly")
    if "unsupported" in ours:
        return "not evaluated"
    if ours["cost"] != theirs["cost"]:
        return f"cost too {'high' if ours['cost'] > theirs['cost'] else 'low'}"
    if theirs["result"] == ours["result"]:
        return ""
    if theirs["result"] is None:
        return "failure missed"
    return "failed wrongly" if ours["result"] is None else "another result"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("module", type=Path)
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--record", action="store_true", help=f"save the answers that agree to {RECORDED.relative_to(ROOT)}")
    arguments = parser.parse_args()

    maker = Expressions(Random(arguments.seed))
    expressions = sorted({maker.rule() for _ in range(arguments.count)}, key=lambda it: (len(it), it))
    answers = ask_kubernetes(arguments.module, expressions)
    differences: Counter[str] = Counter()
    agreed = []
    for expression, theirs, ours in zip(expressions, answers, ask_varscope(expressions), strict=True):
        if kind := difference(theirs, ours):
            differences[kind] += 1
            print(kind, expression, json.dumps(theirs, ensure_ascii=False), json.dumps(ours, ensure_ascii=False), sep="\t")
        else:
            agreed.append([expression] if "refused" in theirs else [expression, theirs["cost"], theirs["result"]])
    if arguments.record:
        RECORDED.write_text(write_lines(agreed))
    refused = sum("refused" in answer for answer in answers)
    print(f"{len(expressions)} expressions, of which Kubernetes refuses {refused}; differences: {dict(differences) or 'none'}")
    return int(any(differences[kind] for kind in ("refused wrongly", "failed wrongly", "cost too high")))


if __name__ == "__main__":
    raise SystemExit(main())
