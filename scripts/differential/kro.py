#!/usr/bin/env python3
"""Compares `varscope check` with kro on edits of testdata/kro/definition.yaml.

The judge (see edits.py) gives each definition to an API server as a dry run, then to kro's graph builder, and then gives
the server the CRD that kro has made. That server needs the CRD which the file holds.
"""

import json
import re
import sys
from random import Random

from edits import Edit, Object, compare, damage
from expressions import LEAVES, Expressions

COPY, PAGE, KEY, SIGNS = (f"/spec/resources/{position}/template" for position in (2, 3, 4, 5))
# Where an expression may stand, and the type that fits there.
SLOTS = {
    **{f"{COPY}/spec/{key}": "int" for key in ("count", "ports/0", "inner/size", "disks/0/size", "extra/known")},
    **{f"{COPY}/spec/{key}": "string" for key in ("name", "tags/a", "either", "extra/other")},
    **{f"{PAGE}/{key}": "string" for key in ("data/title", "metadata/name", "metadata/labels/tier")},
    **{f"{PAGE}/{key}": "{string:string}" for key in ("data", "metadata/labels", "metadata/annotations")},
    **{f"{COPY}/spec/{key}": "{string:int}" for key in ("inner", "disks/0", "extra", "tags")},
    f"{COPY}/spec/ratio": "double",
    f"{COPY}/spec/ready": "bool",
    f"{COPY}/spec/blob": "bytes",
    f"{COPY}/spec/wait": "duration",
    f"{COPY}/spec/born": "timestamp",
    f"{COPY}/spec/ports": "[int]",
    f"{COPY}/spec/hosts": "[string]",
    f"{COPY}/spec/disks": "[{string:int}]",
    f"{SIGNS}/spec/count": "int",
    f"{SIGNS}/spec/disks": "[{string:int}]",
    f"{SIGNS}/spec/inner": "{string:string}",
    f"{KEY}/data/code": "bytes",
    f"{KEY}/stringData/word": "string",
    "/spec/resources/1/externalRef/metadata/selector/matchLabels/town": "string",
    "/spec/resources/2/includeWhen/0": "bool",
    "/spec/resources/5/forEach/0/host": "[string]",
    "/spec/schema/status/total": "int",
}
WHOLE_VALUES = [
    *(f"schema.spec.{key}" for key in ("wide", "inner", "disks", "disks[0]", "tags", "extra", "extra.a", "ratio", "count", "?wide")),
    *("schema.spec", "schema.metadata.labels", "schema.metadata.creationTimestamp", "schema.metadata.finalizers", "omit()"),
    *("mill.spec.disks", "mill.spec.inner", "mills", "mills[0].spec.ports", "mills.map(m, m.spec.inner)", "{}", "null"),
    *("schema.spec.?extra.orValue({})", "size(schema.spec.inner)", "page.data.title", "key.data.code", "page.spec", "key.metadata.nam"),
]
TYPES = ["string", "integer", "float", "boolean", "object", "[]string", "[]integer", "[]Disk", "[]Fixed", "map[string]string", "Disk"]
MARKERS = {
    "default": ["a", "1", "01", "+1", "1.5", ".5", "true", "True", '""', '"a b"', '"a\\"b"', "a\\b", "[]", '["a"]', "{}", '{"size":1}', '{"a":1}'],
    "required": ["true", "false", "yes"],
    "description": ['"a b"', "a"],
    "enum": ["a,b", '"1, 2"', "a,a"],
    "immutable": ["true"],
    "listType": ["set", "map", "atomic"],
    "listMapKey": ["size", "path", "absent"],
    "uniqueItems": ["true"],
    "pattern": ['"^a+$"', '"("'],
    "validation": ['"self > 0"', "\"self != ''\"", '"size(self) < 9"', '"self.size > 0"', '"self"', '"self == oldSelf"', '"other"'],
    **{key: ["0", "2", "-1", "1.5"] for key in ("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")},
}
CONDITION_FIELDS = {
    "type": ["'Baked'", "''", "schema.spec.name", "'Ready'"],
    "status": ["'True'", "'true'", "schema.spec.ready ? 'True' : 'False'", "schema.spec.ready"],
    "reason": ["'Hot'", "1"],
    "message": ["runtime.condition(schema, 'Ready').message", "runtime.condition(schema, 'Other').message", "runtime.condition(copy, 'Up').age"],
    "'reason'": ["'Hot'"],
    "note": ["'a'"],
}


def expression(random: Random, maker: Expressions) -> Edit:
    pointer = random.choice(list(SLOTS))
    text = random.choice(
        [maker.of(SLOTS[pointer], random.randrange(3), [])] * 3
        + [random.choice(WHOLE_VALUES), maker.of(random.choice(list(LEAVES)), 0, []), maker.any()[0]]
    )
    text = "${" + text.replace("self.", "mill.spec.") + "}"
    return pointer, json.dumps(random.choice([text] * 8 + [f"a-{text}", text + text]))


def condition(random: Random) -> Edit:
    keys = [key for key, share in zip(CONDITION_FIELDS, [0.95, 0.95, 0.3, 0.3, 0.03, 0.03]) if random.random() < share]
    fields = ", ".join(f"{key}: {random.choice(CONDITION_FIELDS[key][:1] * 3 + CONDITION_FIELDS[key])}" for key in keys)
    call = f"runtime.newCondition({{{fields}}})"
    text = random.choice([call] * 6 + [f"[{call}]", f"{call}.status", "schema.spec.name", "runtime.condition(copy, 'Up')"])
    return "/spec/schema/status/conditions/0", json.dumps("${" + text + "}")


def fails_later(edit: Edit, error: str) -> bool:
    """kro admits some values of the wrong shape. The API server then refuses the resource of every instance."""
    is_shape = re.search(r"takes `(object|list|map)", error) is not None
    is_unjudged = re.search(r"/extra(/known)?$", edit[0]) is not None and "${" not in edit[1]
    return error.startswith("kro-type-mismatch") and (is_shape or is_unjudged)


def main() -> int:
    maker = Expressions(Random(0), with_kro=True)

    def make_edit(random: Random, subject: Object) -> Edit:
        maker.random, share = random, random.random()
        if share < 0.5:
            return expression(random, maker)
        if share < 0.7:
            markers = [f"{key}={random.choice(MARKERS[key])}" for key in random.choices([*MARKERS, "default"], k=random.choice([1, 1, 2]))]
            return "/spec/schema/spec/spare", json.dumps(f"{random.choice(TYPES)} | {' '.join(markers)}")
        return condition(random) if share < 0.73 else damage(random, subject)

    return compare("kro/definition", make_edit, fails_later, __doc__)


if __name__ == "__main__":
    sys.exit(main())
