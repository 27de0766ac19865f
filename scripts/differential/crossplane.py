#!/usr/bin/env python3
"""Compares `varscope check` with function-patch-and-transform on edits of testdata/crossplane/composition.yaml.

The judge (see edits.py) decodes the input of the first step, validates it, resolves its patch sets and reads each
`base`, as that function does before it patches.
"""

import json
import sys
from random import Random

from edits import Edit, Object, compare, damage

INPUT = "/spec/pipeline/0/input"
TYPES = [
    *("FromCompositeFieldPath", "ToCompositeFieldPath", "FromEnvironmentFieldPath", "ToEnvironmentFieldPath", "PatchSet"),
    *("CombineFromComposite", "CombineToEnvironment", "math", "map", "string", "literal", "regexp", "Format", "Join"),
    *("ClampMax", "FromValue", "FromFieldPath", "None", "MatchTrue", "MatchCondition"),
]


def make_edit(random: Random, subject: Object) -> Edit:
    pointer, action = damage(random, subject, INPUT)
    # Without these it is the input of some other function.
    if pointer in (f"{INPUT}/apiVersion", f"{INPUT}/kind"):
        return make_edit(random, subject)
    return pointer, json.dumps(random.choice(TYPES)) if pointer.endswith("/type") and random.random() < 0.5 else action


def fails_later(edit: Edit, error: str) -> bool:
    """The function parses a path, and looks up a conversion, only when it gets to the patch."""
    return error.startswith(("crossplane-path-invalid", "crossplane-write-lost")) or edit[0].endswith("/string/convert")


if __name__ == "__main__":
    sys.exit(compare("crossplane/composition", make_edit, fails_later, __doc__))
