"""Edits one field at a time in a valid object, and compares `varscope check` with a judge that runs the real code.

A judge is a command. It reads one object a line, as JSON, and prints a line for each: why it refuses it, or else nothing.
"""

import argparse
import copy
import json
import shlex
import subprocess
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import Any

import yaml

TESTDATA = Path(__file__).resolve().parents[2] / "testdata"
VALUES: list[Any] = [None, "", "Not Valid!", "word", "3", "(", 0, -1, 7, 1.5, True, [], {}, ["a"], [1], {"a": "b"}]

Object = dict[str, Any]
# A JSON pointer, and `remove`, `repeat` for an item, `misspell` for a key, or a JSON value to put there.
Edit = tuple[str, str]


def pointers(value: Any, pointer: str) -> Iterator[str]:
    inside = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, item in inside:
        if "/" not in str(key):
            yield f"{pointer}/{key}"
            yield from pointers(item, f"{pointer}/{key}")


def damage(random: Random, subject: Object, below: str = "/spec") -> Edit:
    pointer = random.choice([it for it in pointers(subject, "") if it.startswith(f"{below}/")])
    edits = ["remove", "repeat" if pointer[-1].isdigit() else "misspell"]
    return pointer, random.choice(edits * 3 + [json.dumps(value) for value in VALUES])


def edited(subject: Object, edit: Edit) -> Object:
    result = copy.deepcopy(subject)
    *outer, last = [int(key) if key.isdigit() else key for key in edit[0].split("/")[1:]]
    parent: Any = result
    for key in outer:
        parent = parent[key]
    if edit[1] == "remove":
        del parent[last]
    elif edit[1] == "repeat":
        parent.append(parent[last])
    elif edit[1] == "misspell":
        parent[f"{last}x"] = parent.pop(last)
    else:
        parent[last] = json.loads(edit[1])
    return result


def errors(binary: str, subjects: list[Object], others: list[Object]) -> list[list[str]]:
    """One run for all, each in a file with the other objects, which are then the nearest."""
    found: list[list[str]] = [[] for _ in subjects]
    with tempfile.TemporaryDirectory() as folder:
        for number, subject in enumerate(subjects):
            Path(folder, f"{number}.yaml").write_text("\n---\n".join(json.dumps(it, indent=1) for it in [subject, *others]))
        ran = subprocess.run([binary, "check", "--format", "json", "."], cwd=folder, capture_output=True, check=False)
    for finding in json.loads(ran.stdout)["diagnostics"]:
        if finding["severity"] == "error":
            found[int(Path(finding["file"]).stem)].append(f"{finding['rule']}: {finding['message']}")
    return found


def compare(
    name: str,
    make_edit: Callable[[Random, Object], Edit],
    fails_later: Callable[[Edit, str], bool],
    description: str | None,
) -> int:
    """The subject is the first object of testdata/NAME.yaml. It exits 1 on a false error.

    `fails_later` tells an error that is true although the judge admits the object.
    """
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("judge", type=shlex.split)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--record", action="store_true", help=f"save the answers that agree to testdata/{name}.tsv")
    arguments = parser.parse_args()

    subject, *others = yaml.safe_load_all((TESTDATA / f"{name}.yaml").read_text())
    random = Random(arguments.seed)
    edits = sorted({make_edit(random, subject) for _ in range(arguments.count)})
    subjects = [edited(subject, edit) for edit in edits]
    lines = "".join(json.dumps(it) + "\n" for it in subjects)
    refusals = subprocess.check_output(arguments.judge, input=lines, text=True).split("\n")[:-1]
    agreed, differences = [], Counter[str]()
    for edit, refusal, found in zip(edits, refusals, errors(arguments.binary, subjects, others), strict=True):
        if bool(refusal) == bool(found):
            agreed.append("\t".join([*edit, "refused" if refusal else "admitted"]) + "\n")
        else:
            kind = "missed" if not found else "fails later" if fails_later(edit, found[0]) else "false error"
            differences[kind] += 1
            print(kind, *edit, found[0] if found else refusal, sep="\t")
    if arguments.record:
        (TESTDATA / f"{name}.tsv").write_text("".join(agreed))
    print(f"{len(edits)} edits, of which the judge refuses {sum(map(bool, refusals))}; differences: {dict(differences) or 'none'}")
    return int(differences["false error"] > 0)
