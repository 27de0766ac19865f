#!/usr/bin/env python3
"""Writes a built-in table from the CRDs of a provider, or from Kubernetes' OpenAPI document.

    tables.py AWS v2.11.1=crds/new v2.10.2=crds/old > src/schema/builtin/aws.table
    tables.py Kubernetes v1.37=swagger.json > src/schema/builtin/kubernetes.table

Give the newest release first. The releases are merged so that the table accepts whatever any of
them accepts. A table holds only names, types, bounds, enums and defaults, in the notation that
src/schema/notation.rs describes. docs/providers.md says how to add a provider.
"""

import argparse
import collections
import gzip
import json
import re
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

Json = dict[str, Any]

WIDTH = 100
# A shorter type is cheaper to repeat than to name.
MIN_SHARED_LENGTH = 40
# These API versions belong to releases of Cluster API from before v1.0.
OBSOLETE_VERSIONS = {"v1alpha3", "v1alpha4"}
SIZE_KEYWORDS = {
    "text": ("minLength", "maxLength"),
    "int32": ("minimum", "maximum"),
    "int64": ("minimum", "maximum"),
    "list": ("minItems", "maxItems"),
    "map": ("minProperties", "maxProperties"),
    "object": ("minProperties", "maxProperties"),
}
# Kubernetes' types that accept more than their OpenAPI definition says, or that every table has.
KNOWN_DEFINITIONS = {
    "io.k8s.apimachinery.pkg.api.resource.Quantity": "any",
    "io.k8s.apimachinery.pkg.util.intstr.IntOrString": "intOrText",
    "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta": "ObjectMeta",
}


@dataclass
class Type:
    """The facts that a table keeps about one schema."""

    # `object`, `list`, `map`, or a word of the notation such as `text`.
    base: str
    fields: dict[str, "Type"] = field(default_factory=dict)
    required: frozenset[str] = frozenset()
    is_open: bool = False
    element: "Type | None" = None
    choices: list[Any] = field(default_factory=list)
    low: int | None = None
    high: int | None = None
    default: Any = None
    # `unique`, `by(...)` or nothing.
    identity: str = ""


@dataclass(frozen=True, order=True)
class Kind:
    """One version of one kind."""

    api_version: str
    name: str


def base_of(schema: Json, keeps_formats: bool) -> str:
    """Names the type of a schema, without its restrictions."""
    declared = schema.get("type")
    if isinstance(declared, list):
        declared = next(name for name in declared if name != "null")
    if schema.get("x-kubernetes-int-or-string"):
        return "intOrText"
    if declared == "string":
        formats = {"date-time": "time", "byte": "bytes"} if keeps_formats else {}
        return formats.get(schema.get("format", ""), "text")
    if declared == "integer":
        return "int32" if schema.get("format") == "int32" else "int64"
    if declared == "object":
        return "map" if isinstance(schema.get("additionalProperties"), dict) else "object"
    return {"boolean": "bool", "number": "number", "array": "list"}.get(declared or "", "any")


def read_type(schema: Json, definitions: Json | None = None) -> Type:
    """Reads the schema of a CRD or, with `definitions`, one from an OpenAPI document."""
    if definitions is not None and "$ref" in schema:
        name = schema["$ref"].rsplit("/", 1)[1]
        if name in KNOWN_DEFINITIONS:
            return Type(KNOWN_DEFINITIONS[name])
        # The notation has no recursion, so inside a definition its own name accepts any value.
        return read_type(definitions[name], definitions | {name: {}})

    is_crd = definitions is None
    result = Type(base_of(schema, keeps_formats=not is_crd))
    if result.base == "object":
        for name, child in schema.get("properties", {}).items():
            result.fields[name] = read_type(child, definitions)
        result.required = frozenset(schema.get("required", []))
        result.is_open = bool(
            schema.get("x-kubernetes-preserve-unknown-fields")
            or schema.get("x-kubernetes-embedded-resource")
            or schema.get("additionalProperties") is True
        )
        # Kubernetes describes raw JSON as an object with no fields.
        if not is_crd and not result.fields:
            return Type("any")
    elif result.base == "list":
        result.element = read_type(schema.get("items", {}), definitions)
    elif result.base == "map":
        result.element = read_type(schema["additionalProperties"], definitions)

    # Kubernetes validates its own kinds in Go, and does not enforce these keywords.
    if is_crd:
        read_restrictions(schema, result)
    return result


def read_restrictions(schema: Json, result: Type) -> None:
    """Copies the enum, the default, the bounds and the list type of a schema."""
    result.choices = list(schema.get("enum", []))
    result.default = schema.get("default")
    if result.base in SIZE_KEYWORDS:
        low, high = (schema.get(keyword) for keyword in SIZE_KEYWORDS[result.base])
        result.low = low if isinstance(low, int) else None
        result.high = high if isinstance(high, int) and high < 2**63 else None
    if schema.get("x-kubernetes-list-type") == "set":
        result.identity = "unique"
    elif schema.get("x-kubernetes-list-type") == "map":
        result.identity = f"by({' '.join(schema['x-kubernetes-list-map-keys'])})"


def merge(new: Type, old: Type) -> Type:
    """Returns a type that accepts what either release accepts, with the newer default."""
    bases = {new.base, old.base}
    if bases == {"int32", "int64"}:
        return Type("int64", default=new.default)
    if len(bases) > 1:
        is_scalar = bases <= {"int32", "int64", "text", "intOrText"}
        return Type("intOrText" if is_scalar else "any", default=new.default)

    merged = Type(new.base, default=new.default)
    merged.fields = old.fields | new.fields
    for name in new.fields.keys() & old.fields.keys():
        merged.fields[name] = merge(new.fields[name], old.fields[name])
    merged.required = new.required & old.required
    merged.is_open = new.is_open or old.is_open
    if new.element and old.element:
        merged.element = merge(new.element, old.element)
    if new.choices and old.choices:
        merged.choices = new.choices + [one for one in old.choices if one not in new.choices]
    if new.low is not None and old.low is not None:
        merged.low = min(new.low, old.low)
    if new.high is not None and old.high is not None:
        merged.high = max(new.high, old.high)
    if new.identity == old.identity:
        merged.identity = new.identity
    return merged


def read_crds(directory: Path) -> Iterator[tuple[Kind, Type]]:
    """Reads each served version of each CRD in a directory, which may be compressed with gzip."""
    for path in sorted(directory.glob("*.yaml*")):
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for crd in yaml.load_all(data, Loader=yaml.CSafeLoader):
            if not crd or crd.get("kind") != "CustomResourceDefinition":
                continue
            spec = crd["spec"]
            for version in spec["versions"]:
                if not version["served"] or version["name"] in OBSOLETE_VERSIONS:
                    continue
                root = read_type(version["schema"]["openAPIV3Schema"])
                # A CRD does not describe the metadata, and no template has a status.
                root.fields |= {"metadata": Type("ObjectMeta"), "status": Type("any")}
                root.required -= {"metadata"}
                yield Kind(f"{spec['group']}/{version['name']}", spec["names"]["kind"]), root


def read_openapi(path: Path) -> Iterator[tuple[Kind, Type]]:
    """Reads the stable and beta kinds in the output of `kubectl get --raw /openapi/v2`."""
    document = json.loads(path.read_bytes())
    definitions = document.get("definitions") or document["$defs"]
    for definition in definitions.values():
        metadata = definition.get("properties", {}).get("metadata", {})
        # Lists and options have a kind too, but they are not objects that can be stored.
        if not metadata.get("$ref", "").endswith(".ObjectMeta"):
            continue
        for entry in definition.get("x-kubernetes-group-version-kind", []):
            if "alpha" not in entry["version"]:
                api_version = f"{entry['group']}/{entry['version']}".lstrip("/")
                yield Kind(api_version, entry["kind"]), read_type(definition, definitions)


def flow_yaml(value: Any) -> str:
    """Writes a value as YAML with no double quotes, which would end a string of the notation."""
    if isinstance(value, dict):
        entries = (f"{flow_yaml(key)}: {flow_yaml(child)}" for key, child in value.items())
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(flow_yaml(item) for item in value) + "]"
    if not isinstance(value, str):
        return json.dumps(value)
    if '"' in value or "\n" in value:
        sys.exit(f"the notation cannot hold the string {value!r}")
    return "'" + value.replace("'", "''") + "'"


class Writer:
    """Writes types in the notation, and gives a name to each object that occurs more than once."""

    def __init__(self) -> None:
        self.uses: collections.Counter[str] = collections.Counter()
        self.names: dict[str, str] = {}
        self.shared: dict[str, str] = {}

    def count(self, type_: Type) -> None:
        """Counts the uses of objects. The parts of a repeated object are counted only once."""
        if type_.base == "object":
            key = self.object_text(type_, shares=False)
            self.uses[key] += 1
            if self.uses[key] > 1:
                return
        for child in [*type_.fields.values(), type_.element]:
            if child:
                self.count(child)

    def text(self, type_: Type, name: str, shares: bool = True) -> str:
        """Writes the type of the field `name`."""
        words = [self.base_text(type_, name, shares)]
        if type_.low is not None or type_.high is not None:
            low, high = ("" if bound is None else bound for bound in (type_.low, type_.high))
            words[0] += f"({low}..{high})"
        if type_.identity:
            words.append(type_.identity)
        if type_.choices and not words[0].startswith("one("):
            words.append(f'among "{flow_yaml(type_.choices)}"')
        if type_.default is not None:
            words.append(f'default "{flow_yaml(type_.default)}"')
        return " ".join(words)

    def base_text(self, type_: Type, name: str, shares: bool) -> str:
        """Writes a type without its modifiers."""
        if type_.element:
            element = self.text(type_.element, name, shares)
            return f"[{element}]" if type_.base == "list" else f"map({element})"
        words = [re.fullmatch(r"[\w./+-]+", str(choice or "")) for choice in type_.choices]
        if type_.base == "text" and words and all(words):
            return f"one({' '.join(type_.choices)})"
        if type_.base != "object":
            return type_.base

        key = self.object_text(type_, shares=False)
        if not shares:
            return key
        if self.uses[key] < 2 or len(key) < MIN_SHARED_LENGTH:
            return self.object_text(type_, shares=True)
        if key not in self.names:
            self.names[key] = self.unused_name(name)
            self.shared[self.names[key]] = self.object_text(type_, shares=True)
        return self.names[key]

    def object_text(self, type_: Type, shares: bool) -> str:
        """Writes an object with its fields in alphabetical order."""
        fields = []
        for name, child in sorted(type_.fields.items()):
            mark = "!" if name in type_.required else ""
            fields.append(f"{name}{mark} {self.text(child, name, shares)}")
        opening = "{* " if type_.is_open else "{"
        return (opening + ", ".join(fields)).rstrip() + "}"

    def unused_name(self, field_name: str) -> str:
        """Names a shared type after its first field. The number keeps it apart from any kind."""
        stem = field_name[0].upper() + field_name[1:]
        number = 1
        while f"{stem}{number}" in self.names.values():
            number += 1
        return f"{stem}{number}"


def wrapped(definition: str) -> str:
    """Breaks a definition into lines. Inside a string it breaks only after a comma."""
    glued = re.sub(r'"[^"]*"', lambda text: re.sub(r"(?<!,) ", "\0", text[0]), definition)
    lines = textwrap.wrap(
        glued, WIDTH, subsequent_indent="  ", break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(lines).replace("\0", " ")


def comment_lines(prefix: str, words: list[str]) -> list[str]:
    """Writes words on as many lines as they need, each of which starts with `prefix`."""
    return textwrap.wrap(" ".join(words), WIDTH, initial_indent=prefix, subsequent_indent=prefix)


def main() -> None:
    """Reads the releases, and prints their table."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("provider", help="the provider's name in findings, such as AWS")
    parser.add_argument("releases", nargs="+", metavar="RELEASE=PATH", help="the newest first")
    arguments = parser.parse_args()

    types: dict[Kind, Type] = {}
    # The kinds by their API version and the newest release that serves them.
    served: dict[str, list[str]] = collections.defaultdict(list)
    releases = dict(argument.split("=", 1) for argument in arguments.releases)
    for release, location in releases.items():
        path = Path(location)
        for kind, type_ in read_crds(path) if path.is_dir() else read_openapi(path):
            if kind in types:
                types[kind] = merge(types[kind], type_)
            else:
                types[kind] = type_
                served[f"{release} {kind.api_version}"].append(kind.name)

    lines = ["# Generated by scripts/providers/tables.py. Do not edit."]
    lines.append(f"# provider: {arguments.provider}")
    lines += comment_lines("# releases: ", list(releases))
    for heading, names in served.items():
        lines += comment_lines(f"# kinds: {heading} ", sorted(names))
    lines.append("")

    writer = Writer()
    for type_ in types.values():
        writer.count(type_)
    for kind, type_ in sorted(types.items()):
        lines.append(wrapped(f"{kind.name}@{kind.api_version} = {writer.text(type_, 'object')}"))
    lines.append("")
    lines += [wrapped(f"{name} = {text}") for name, text in sorted(writer.shared.items())]
    print("\n".join(lines).rstrip())


if __name__ == "__main__":
    main()
