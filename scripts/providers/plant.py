#!/usr/bin/env python3
"""Plants errors in the provider fields and patch paths of real classes, and counts those found.

    plant.py target/release/varscope CLASSES

Each directory in CLASSES holds a `class.yaml` with a ClusterClass and its templates, and may hold
Clusters under `clusters`. No CRD is passed. An error counts as found if `check` reports an error
or a warning that the unchanged class does not get. Exits 1 if fewer than 90% are found.
"""

import argparse
import collections
import copy
import json
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

Json = dict[str, Any]

REQUIRED_SHARE = 0.9
# The keys below these fields are the user's own, so no spelling of them is wrong.
FREE_FORM_FIELDS = {"labels", "annotations", "additionalTags", "additionalLabels", "resources"}


@dataclass
class Edit:
    """One error that can be planted: a change to the value or to the key at `path`."""

    directory: Path
    kind: str
    # The index of the document, and then keys and list indexes.
    path: list[Any]
    new_key: str | None = None
    new_value: Any = None

    def apply(self, documents: list[Json]) -> None:
        """Changes the documents in place."""
        parent: Any = documents
        for step in self.path[:-1]:
            parent = parent[step]
        if self.new_key is None:
            parent[self.path[-1]] = self.new_value
        else:
            parent[self.new_key] = parent.pop(self.path[-1])


def is_provider_template(kind: str) -> bool:
    """Whether a kind is a template, and not one of Cluster API's own."""
    return kind.endswith("Template") and not kind.startswith("Kubeadm")


def misspell(name: str, generator: random.Random) -> str:
    """Drops, doubles or changes the case of one letter."""
    position = generator.choice([index for index, letter in enumerate(name) if letter.isalpha()])
    letter = name[position]
    replacement = generator.choice(["", letter * 2, letter.swapcase()])
    return name[:position] + replacement + name[position + 1 :]


def wrong_type(value: Any) -> Any:
    """Returns a value of another type, as a slip in YAML would give."""
    if isinstance(value, (bool, int)):
        return json.dumps(value) if isinstance(value, bool) else [value]
    if isinstance(value, list):
        return "text"
    return [value]


def fields_of(value: Any, path: list[Any]) -> Iterator[tuple[list[Any], Any]]:
    """Gives the path and the value of every field inside a value."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from fields_of(item, [*path, index])
    elif isinstance(value, dict):
        for key, child in value.items():
            if str(key).isalnum() and child is not None:
                yield [*path, key], child
                if key not in FREE_FORM_FIELDS:
                    yield from fields_of(child, [*path, key])


def operations_of(cluster_class: Json, index: int) -> Iterator[tuple[list[Any], Json]]:
    """Gives each operation that selects a provider's template, with its path."""
    for patch_index, patch in enumerate(cluster_class["spec"].get("patches", [])):
        for definition_index, definition in enumerate(patch.get("definitions", [])):
            if is_provider_template(definition["selector"]["kind"]):
                path = [index, "spec", "patches", patch_index, "definitions", definition_index]
                for operation_index, operation in enumerate(definition["jsonPatches"]):
                    yield [*path, "jsonPatches", operation_index], operation


def possible_edits(
    directory: Path, documents: list[Json], generator: random.Random
) -> Iterator[Edit]:
    """Gives every error that can be planted in one class."""
    for index, document in enumerate(documents):
        if is_provider_template(document["kind"]):
            spec = (document.get("spec") or {}).get("template", {}).get("spec")
            for path, value in fields_of(spec, [index, "spec", "template", "spec"]):
                yield Edit(directory, "misspelt field", path, new_key=misspell(path[-1], generator))
                yield Edit(directory, "wrong type", path, new_value=wrong_type(value))
        elif document["kind"] == "ClusterClass":
            for path, operation in operations_of(document, index):
                parent, last = operation["path"].rsplit("/", 1)
                if last.isalpha() and parent.rsplit("/", 1)[-1] not in FREE_FORM_FIELDS:
                    misspelt = f"{parent}/{misspell(last, generator)}"
                    yield Edit(directory, "misspelt path", [*path, "path"], new_value=misspelt)


def findings(binary: str, directory: Path, documents: list[Json]) -> set[str]:
    """Runs `check` on the documents and on the directory's Clusters."""
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / "class.yaml"
        file.write_text(yaml.dump_all(documents, Dumper=yaml.CSafeDumper, sort_keys=False))
        inputs = [file, *sorted(directory.glob("clusters/*.yaml"))]
        command: list[str | Path] = [binary, "check", "--no-config", "--format", "json", *inputs]
        report = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    return {found["message"] for found in report["diagnostics"] if found["severity"] != "note"}


def main() -> None:
    """Plants the errors one at a time, and prints the misses and the totals."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("binary")
    parser.add_argument("classes", type=Path)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    generator = random.Random(arguments.seed)

    originals: dict[Path, list[Json]] = {}
    edits: list[Edit] = []
    for file in sorted(arguments.classes.glob("*/class.yaml")):
        documents = [one for one in yaml.load_all(file.read_text(), Loader=yaml.CSafeLoader) if one]
        originals[file.parent] = documents
        edits += possible_edits(file.parent, documents, generator)
    known = {path: findings(arguments.binary, path, one) for path, one in originals.items()}

    planted: collections.Counter[str] = collections.Counter()
    found: collections.Counter[str] = collections.Counter()
    for edit in generator.sample(edits, arguments.count):
        documents = copy.deepcopy(originals[edit.directory])
        edit.apply(documents)
        planted[edit.kind] += 1
        if findings(arguments.binary, edit.directory, documents) - known[edit.directory]:
            found[edit.kind] += 1
        else:
            where = ".".join(str(step) for step in edit.path[1:])
            kind = documents[edit.path[0]]["kind"]
            print(f"missed in {edit.directory.name}: {edit.kind} at {where} of {kind}")

    for kind, count in sorted(planted.items()):
        print(f"{kind}: found {found[kind]} of {count}")
    print(f"total: found {found.total()} of {planted.total()}")
    sys.exit(0 if found.total() >= REQUIRED_SHARE * planted.total() else 1)


if __name__ == "__main__":
    main()
