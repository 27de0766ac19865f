#!/usr/bin/env python3
"""Measures how time grows with ten times the input, on shapes that invite quadratic work. Exits 1 if a target is missed."""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import Command, Targets, in_turns

SHOP = Path(__file__).resolve().parents[2] / "examples/shop"
CLASS = (SHOP / "class.yaml").read_text()
STORE = (SHOP / "store-1.yaml").read_text()
MILL = (SHOP.parent / "old/mill.yaml").read_text()
XRD = (SHOP.parent / "site/definition.yaml").read_text().split("---")[0]

BASELINE = "varscope.baseline"

Shape = Callable[[Path, int], list[str]]


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def write_object(folder: Path, api_version: str, kind: str, spec: object) -> None:
    whole = {"apiVersion": api_version, "kind": kind, "metadata": {"name": "wide"}, "spec": spec}
    write(folder / f"{kind}.json", json.dumps(whole, indent=1))


def renamed(text: str, number: int) -> str:
    return text.replace("name: shop", f"name: shop-{number}")


def stores(text: str, count: int) -> str:
    return "---\n".join(text.replace("store-1", f"store-{number}") for number in range(count))


def many_classes(folder: Path, count: int) -> list[str]:
    for number in range(count):
        write(folder / f"classes/{number}.yaml", renamed(CLASS, number))
        write(folder / f"clusters/{number}.yaml", stores(renamed(STORE, number), 3))
    return ["check", "--format", "json"]


def missing_classes(folder: Path, count: int) -> list[str]:
    for number in range(count):
        write(folder / f"classes/{number}.yaml", renamed(CLASS, number))
        write(folder / f"clusters/{number}.yaml", stores(renamed(STORE, count + number), 3))
    return ["check", "--format", "json"]


def namesakes(folder: Path, count: int) -> list[str]:
    for number in range(count):
        write(folder / f"{number}/class.yaml", CLASS.replace("r550", f"r{number}"))
        write(folder / f"{number}/clusters/all.yaml", stores(STORE, 3))
    return ["check", "--format", "json"]


def untagged_classes(folder: Path, count: int) -> list[str]:
    write(folder / "all.yaml", "---\n".join(renamed(CLASS, number) for number in range(count)))
    return ["tag"]


def one_line(folder: Path, count: int) -> list[str]:
    topology = {"classRef": {"name": "shop"}, "version": "v1.34.0", "variables": [{"name": "site", "value": "é"}]}
    header = {"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster"}
    items = [{**header, "metadata": {"name": f"c{number}"}, "spec": {"topology": topology}} for number in range(count)]
    write(folder / "list.json", json.dumps({"apiVersion": "v1", "kind": "List", "items": items}, ensure_ascii=False))
    write(folder / "class.yaml", CLASS)
    return ["check", "--format", "json"]


def endless_template(folder: Path, count: int) -> list[str]:
    loop = "{{ .builtin.cluster.name }}{{ range until 9999 }}{{ range until 9999 }}{{ end }}{{ end }}"
    write(folder / "class.yaml", CLASS.replace("{{ .gpuDriver }}", "{{ .gpuDriver }}" + loop))
    write(folder / "clusters.yaml", stores(STORE, count))
    return ["check", "--format", "json"]


def changed_xrds(folder: Path, count: int) -> list[str]:
    """Each has ten XRs, which have one fault before the change and two after it."""
    old = folder.with_name(f"old-{folder.name}")
    for side, bounds in [(old, "maximum: 9"), (folder, "maximum: 8")]:
        for number in range(count):
            xrd = XRD.replace("default: 2", bounds).replace("Site", f"Site{number}").replace("sites", f"sites{number}")
            head = f"---\napiVersion: example.org/v1\nkind: Site{number}\n"
            xrs = (f"{head}metadata: {{name: x{n}}}\nspec: {{title: {10 * number + n}, replicas: 9}}\n" for n in range(10))
            write(side / f"{number}.yaml", xrd + "".join(xrs))
    return ["diff", str(old)]


def wide_definition(folder: Path, count: int) -> list[str]:
    names = [f"field{number}" for number in range(count)]
    schema = {"apiVersion": "v1", "kind": "Wide", "spec": dict.fromkeys(names, "string | required=true")}
    data = {name: f"${{schema.spec.{name}}}" for name in names}
    page = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "page"}, "data": data}
    spec = {"schema": schema, "resources": [{"id": "page", "template": page}]}
    write_object(folder, "kro.run/v1alpha1", "ResourceGraphDefinition", spec)
    write_object(folder, "kro.run/v1", "Wide", dict.fromkeys(names, "text"))
    return ["check"]


def wide_composition(folder: Path, count: int) -> list[str]:
    names = [f"field{number}" for number in range(count)]
    indent = XRD[: XRD.index("title:")].rsplit("\n", 1)[1]
    fields = "".join(f"{name}: {{type: string}}\n{indent}" for name in names)
    write(folder / "xrd.yaml", XRD.replace("title:", fields + "title:"))
    patches = [{"fromFieldPath": f"spec.{name}", "toFieldPath": f"data.{name}"} for name in names]
    page = {"name": "page", "base": {"apiVersion": "v1", "kind": "ConfigMap"}, "patches": patches}
    given = {"apiVersion": "pt.fn.crossplane.io/v1beta1", "kind": "Resources", "resources": [page]}
    step = {"step": "page", "functionRef": {"name": "patch"}, "input": given}
    spec = {"compositeTypeRef": {"apiVersion": "example.org/v1", "kind": "Site"}, "mode": "Pipeline", "pipeline": [step]}
    write_object(folder, "apiextensions.crossplane.io/v1", "Composition", spec)
    return ["check"]


def baseline_over_classes(folder: Path, count: int) -> list[str]:
    """Each class has a warning, and the baseline records them all."""
    for number in range(count):
        write(folder / f"{number}.yaml", renamed(CLASS, number).replace("        default: 4\n", ""))
    return ["check", "--baseline", str(folder / BASELINE)]


def fixes_in_one_document(folder: Path, count: int) -> list[str]:
    """Each variable lacks `required`."""
    schema = "    schema: {openAPIV3Schema: {type: string}}\n"
    variables = "".join(f"  - name: extra{number}\n{schema}" for number in range(count))
    write(folder / "class.yaml", CLASS.replace("  variables:\n", f"  variables:\n{variables}", 1))
    return ["check", "--diff"]


def old_patches(folder: Path, count: int) -> list[str]:
    """Each patch appends a command, from a variable of its own."""
    mill = MILL.replace("joinConfiguration/nodeRegistration/kubeletExtraArgs/max-pods", "preKubeadmCommands/-")
    mill = mill.replace("      joinConfiguration:\n", "      preKubeadmCommands: [sync]\n      joinConfiguration:\n")
    head, rest = mill.split("  variables:\n", 1)
    variable, rest = rest.split("  patches:\n", 1)
    patch, rest = rest.split("---\n", 1)
    variables, patches = ("".join(part.replace("pods", f"pods{n:05}") for n in range(count)) for part in (variable, patch))
    write(folder / "mill.yaml", f"{head}  variables:\n{variables}  patches:\n{patches}---\n{rest}")
    return ["migrate"]


def old_worker_classes(folder: Path, count: int) -> list[str]:
    worker = MILL[MILL.index("    - class: stone") : MILL.index("  variables:")]
    workers = "".join(worker.replace("stone", f"stone{number}") for number in range(count))
    write(folder / "mill.yaml", MILL.replace(worker, worker + workers).replace("[stone]", '["*"]'))
    return ["migrate"]


SHAPES: list[tuple[str, Shape, int, int]] = [
    ("classes with three Clusters each", many_classes, 300, 12),
    ("classes, and Clusters whose class is missing", missing_classes, 300, 12),
    ("folders with a class of the same name", namesakes, 300, 12),
    ("classes in one file, for `tag`", untagged_classes, 300, 12),
    ("findings in one line of JSON", one_line, 1000, 12),
    ("XRDs with ten faulty XRs each, for `diff`", changed_xrds, 300, 12),
    ("inputs of a kro definition and its instance", wide_definition, 2000, 12),
    ("fields of an XRD, each with a patch", wide_composition, 2000, 12),
    ("classes in a baseline", baseline_over_classes, 300, 12),
    ("fixes in one document", fixes_in_one_document, 90, 12),
    ("patches of a class, for `migrate`", old_patches, 90, 12),
    ("worker classes, for `migrate`", old_worker_classes, 9, 12),
    ("Clusters of a class whose template passes a limit", endless_template, 100, 2),
]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--rounds", type=int, default=9, help="how often varscope runs for each figure")
    parser.add_argument("--only", default="", help="measure only the shapes whose title has this text")
    arguments = parser.parse_args()
    targets = Targets()
    for title, shape, count, most in SHAPES:
        if arguments.only not in title:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            folders = {size: Path(scratch) / str(size) for size in (count, 10 * count)}
            commands: list[Command] = [[arguments.binary, *shape(folder, size), folder] for size, folder in folders.items()]
            for command in commands:
                if "--baseline" in command:
                    record = ["--write-baseline" if word == "--baseline" else word for word in command]
                    subprocess.run(record, check=True, capture_output=True)
            small, large = in_turns(commands, arguments.rounds)
        ratio = large.times_as_long_as(small)
        result = f"{large.seconds:.2f} s, {ratio:.1f} times as long"
        targets.row(f"{10 * count:,} against {count:,} {title}", result, f"{most} times", ratio <= most)
    return int(targets.missed)


if __name__ == "__main__":
    raise SystemExit(main())
