#!/usr/bin/env python3
"""Compares `varscope check` with Crossplane and an API server, on edits of an XRD, an XR and a claim.

The judge (see edits.py) gives an XRD to the server as a dry run, and then the CRDs that Crossplane makes from it. It gives
an XR or a claim to a server that has the CRDs of xr.yaml and claim.yaml, with strict field validation.
"""

import json
import sys
from random import Random
from typing import Any

from edits import Edit, Object, compare, damage

ROOT = "/spec/versions/0/schema/openAPIV3Schema"
SPEC = f"{ROOT}/properties/spec"
FIELDS = ["town", "wheels", "ratio", "port", "hosts", "hosts/items", "tags", "tags/additionalProperties", "extra", "job", "stones"]
SCHEMAS = [
    *(ROOT, SPEC, SPEC, f"{ROOT}/properties/status", f"{ROOT}/properties/status/properties/flour"),
    *(f"{SPEC}/properties/{field}" for field in [*FIELDS, "stones/items", "stones/items/properties/name"]),
]
PARTS: list[Any] = [{}, {"type": "string"}, {"required": ["town"]}, {"description": "a"}, {"nullable": True}, {"minimum": 1}]
KEYWORDS: dict[str, list[Any]] = {
    "type": ["string", "integer", "object", "array", "int", "null", "", ["string"]],
    "default": ["a", 3, 1.5, None, {}, [], ["a"], {"a": "b"}, [{"name": "a"}], [{"weight": 1}], {"name": "a"}],
    "enum": [["a"], [1, 3], [], "a"],
    "example": ["a", 3],
    "examples": [["a"]],
    "required": [True, ["name"], ["absent"]],
    "pattern": ["^a", "(?=a)"],
    "format": ["date", "int32", "unheard"],
    "items": [{"type": "string"}, [{"type": "string"}], {}],
    "properties": [{"a": {"type": "string"}}, {"a": "string"}, {"a": {}}],
    "additionalProperties": [True, False, {"type": "string"}, {}],
    "x-kubernetes-list-type": ["set", "map", "atomic", "bag"],
    "x-kubernetes-list-map-keys": [["name"], ["weight"], ["absent"], ["name", "name"]],
    "x-kubernetes-map-type": ["atomic", "granular", "flat"],
    **{key: [True, False] for key in ("nullable", "uniqueItems", "exclusiveMinimum", "Nullable")},
    **{f"x-kubernetes-{key}": [True, False] for key in ("preserve-unknown-fields", "int-or-string", "embedded-resource")},
    **{key: [1, 3, 0.5, "1"] for key in ("minimum", "maximum", "multipleOf", "maxLength", "minItems", "minlength")},
    **{key: ["a", 1] for key in ("title", "description", "id", "$ref", "$schema")},
    **{key: [{"a": {"type": "string"}}] for key in ("patternProperties", "definitions", "externalDocs")},
    **{key: [[part] for part in PARTS] for key in ("oneOf", "anyOf", "allOf")},
    "not": PARTS,
}
RULES = [
    *("self == oldSelf", "size(self) > 0", "self > 0", "self.startsWith('a')", "has(self.town)", "self.town == 1", "self.name != ''"),
    *("has(self.compositionRef)", "has(self.crossplane)", "has(self.claimRef)", "self.compositionRef.nam == 'a'", "has(self.conditions)"),
    *("self.metadata.name != 'a'", "has(self.metadata.generateName)", "has(self.metadata.labels)", "self.kind != ''", "self.spec.wheels > 0"),
    *("self.status.flour > 0", "self.all(a, self.exists(b, a == b))", "self.hosts.all(h, h.contains(self.town))", "self.matches('^a+$')"),
    *("!oldSelf.hasValue() || oldSelf.value() == self", "self.size( > 0", "", "self.extra.a == 1"),
]
RULE_FIELDS: dict[str, list[Any]] = {
    "message": ["a", "a\nb", " "],
    "messageExpression": ["'a'", "1", "'a' + self.town", "string(self)"],
    "reason": ["FieldValueForbidden", "Other"],
    "fieldPath": [".town", ".absent", "town"],
    "optionalOldSelf": [True, True, False],
}
ADDED: dict[str, list[Any]] = {
    "/spec/compositionRef": [{"name": "a"}, {}],
    "/spec/crossplane": [{}, {"compositionSelector": {"matchLabels": {"a": "b"}}}, {"claimRef": {}}],
    "/spec/claimRef": [{"apiVersion": "a/v1", "kind": "A", "namespace": "a", "name": "a"}],
    "/spec/writeConnectionSecretToRef/namespace": ["a"],
    "/spec/resourceRefs": [[]],
    "/spec/pump": [True],
    "/parameters": [{"a": 1}],
    "/metadata/name": ["wood", "a-long-name", "a" * 64],
    "/metadata/annotations": [{"a": "b"}, {"a": 1}],
    "/metadata/lables": [{}],
    "/metadata/creationTimestamp": [None],
}


def edit_xrd(random: Random, subject: Object) -> Edit:
    share, schema = random.random(), random.choice(SCHEMAS)
    if share < 0.5:
        keyword = random.choice(list(KEYWORDS))
        return f"{schema}/{keyword}", json.dumps(random.choice(KEYWORDS[keyword]))
    if share < 0.75:
        more = {key: random.choice(values) for key, values in RULE_FIELDS.items() if random.random() < 0.12}
        return f"{schema}/x-kubernetes-validations", json.dumps([{"rule": random.choice(RULES), **more}])
    if share < 0.76:
        return "/spec/scope", json.dumps(random.choice(["Namespaced", "Cluster", "LegacyCluster"]))
    return damage(random, subject)


def edit_instance(random: Random, subject: Object) -> Edit:
    if random.random() < 0.1:
        pointer = random.choice(list(ADDED))
        return pointer, json.dumps(random.choice(ADDED[pointer]))
    edit = damage(random, subject, random.choice(["/spec"] * 5 + ["/metadata"]))
    # Only a cluster knows its namespaces.
    return edit_instance(random, subject) if edit[0] == "/metadata/namespace" else edit


if __name__ == "__main__":
    subjects = {"xrd": edit_xrd, "xr": edit_instance, "claim": edit_instance}
    sys.exit(max(compare(f"crossplane/{name}", edit, lambda _edit, _error: False, __doc__) for name, edit in subjects.items()))
