#!/usr/bin/env python3
"""Edits real classes and Clusters, and compares whether each admitted Cluster reconciles.

Run `kubectl proxy` against a test cluster with Cluster API and the feature gates ClusterTopology,
MachinePool and MachineTaintPropagation. It needs no provider. Then:

    scripts/plane/reconcile.py target/release/varscope http://127.0.0.1:8001 DIRECTORY...

Each directory has a class with its templates in `class.yaml`, and its Clusters in `clusters/`.
The script stores a CRD without a schema for each provider kind, and uses one namespace a trial.

A Cluster that fails is missed if `check` exits 0. One that reconciles has a false error if `render`
fails on it. `check` cannot tell that, because its error may be about a patch that is off.
"""

import argparse
import copy
import json
import random
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import damage
from damage import Object, send

import yaml

CORE_API = "cluster.x-k8s.io/v1beta2"
AUTOSCALER = "cluster.x-k8s.io/cluster-api-autoscaler-node-group"
SKIP_CHECKS = "machineset.cluster.x-k8s.io/skip-preflight-checks"
WORKER_LISTS = ["machineDeployments", "machinePools"]
WAIT_SECONDS = 20
REQUIRED_AGREEMENT = 0.98
# Random damage is mostly refused at admission, so a trial is repeated until one is admitted.
MAX_TRIALS_PER_CLUSTER = 50


def taint(key: str) -> Object:
    return {"taints": [{"key": key, "effect": "NoSchedule", "propagation": "Always"}]}


def rolling_update(**bounds: int | str) -> Object:
    return {"rollout": {"strategy": {"type": "RollingUpdate", "rollingUpdate": bounds}}}


def annotations(entries: dict[str, str]) -> Object:
    return {"metadata": {"annotations": entries}}


# Settings of a machine group that only the webhooks of the generated objects judge. The first
# version of each is fine, so that a false error shows too.
GROUP_SETTINGS: list[Object] = [
    taint("example.com/spot"),
    taint("node-role.kubernetes.io/control-plane"),
    rolling_update(maxSurge=0, maxUnavailable=1),
    rolling_update(maxSurge="0%"),
    rolling_update(maxSurge=0),
    annotations({SKIP_CHECKS: "All"}),
    annotations({SKIP_CHECKS: "all"}),
    annotations({f"{AUTOSCALER}-min-size": "1", f"{AUTOSCALER}-max-size": "5"}),
    annotations({f"{AUTOSCALER}-min-size": "one", f"{AUTOSCALER}-max-size": "5"}),
    {"replicas": 3},
    {"replicas": 2},
    {"replicas": 0},
]


def read_objects(path: Path) -> list[Object]:
    return [resource for resource in yaml.safe_load_all(path.read_text()) if resource]


def plural(kind: str) -> str:
    return kind.lower() + ("es" if kind.endswith("s") else "s")


def collection(server: str, api_version: str, kind: str, namespace: str) -> str:
    return f"{server}/apis/{api_version}/namespaces/{namespace}/{plural(kind)}"


def wait_for(holds: Callable[[], Any]) -> bool:
    deadline = time.monotonic() + WAIT_SECONDS
    while not holds():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.3)
    return True


def store_provider_crds(server: str, objects: list[Object]) -> None:
    """Stores a CRD for each provider's template, and for the kind that is created from it."""
    versions: dict[tuple[str, str], set[str]] = {}
    for resource in objects:
        group, _, version = resource["apiVersion"].partition("/")
        kind = resource["kind"]
        if kind.endswith("Template") and not kind.startswith("Kubeadm"):
            for name in (kind, kind.removesuffix("Template")):
                versions.setdefault((group, name), set()).add(version)

    for (group, kind), names in versions.items():
        send(
            f"{server}/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
            provider_crd(group, kind, sorted(names)),
        )
    time.sleep(3)


def provider_crd(group: str, kind: str, versions: list[str]) -> Object:
    schema = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
    served = [
        {
            "name": name,
            "served": True,
            "storage": name == versions[-1],
            "schema": {"openAPIV3Schema": schema},
        }
        for name in versions
    ]
    contract = "v1beta2" if versions == ["v1beta2"] else "v1beta1"
    labels = {f"cluster.x-k8s.io/{contract}": "_".join(versions)}
    names = {"kind": kind, "plural": plural(kind)}
    return {
        "metadata": {"name": f"{plural(kind)}.{group}", "labels": labels},
        "spec": {"group": group, "scope": "Namespaced", "names": names, "versions": served},
    }


def worker_lists(cluster: Object) -> dict[str, list[Object]]:
    workers = cluster["spec"]["topology"].get("workers") or {}
    return {name: workers.get(name) or [] for name in WORKER_LISTS}


def edit_once(chance: random.Random, objects: list[Object]) -> str:
    """Makes one edit in place, and describes it. The Cluster is the last object."""
    cluster = objects[-1]
    if chance.random() < 0.3:
        groups = [group for listed in worker_lists(cluster).values() for group in listed]
        group = chance.choice([cluster["spec"]["topology"].setdefault("controlPlane", {}), *groups])
        setting = chance.choice(GROUP_SETTINGS)
        if "metadata" in setting:
            group.pop("replicas", None)
        group.update(copy.deepcopy(setting))
        return f"{group.get('name', 'controlPlane')} {json.dumps(setting)}"

    # The Cluster's own topology stays whole, so that later edits still find its groups.
    spots = [
        (index, keys)
        for index, resource in enumerate(objects)
        for keys in damage.fields(resource, [])
        if keys[0] == "spec" and (resource is not cluster or "variables" in keys)
    ]
    index, keys = chance.choice(spots)
    edits = ["remove", "repeat" if isinstance(keys[-1], int) else "misspell"]
    action = chance.choice(edits * 6 + [json.dumps(value) for value in damage.VALUES])
    objects[index] = damage.damaged(objects[index], keys, action)
    return f"{objects[index]['kind']} /{'/'.join(map(str, keys))} {action[:40]}"


def condition(url: str, name: str) -> Object:
    conditions = send(url)[1].get("status", {}).get("conditions", [])
    return next((entry for entry in conditions if entry["type"] == name), {})


def is_admitted(server: str, namespace: str, objects: list[Object]) -> bool:
    """Stores the objects in order, and stops at the first that is refused."""
    send(f"{server}/api/v1/namespaces", {"metadata": {"name": namespace}})
    for resource in objects:
        url = collection(server, resource["apiVersion"], resource["kind"], namespace)
        if send(f"{url}?fieldValidation=Strict", resource)[0] >= 300:
            return False
        if resource["kind"] == "ClusterClass":
            # The webhook judges a Cluster's values only once its class has reconciled.
            classes = collection(server, CORE_API, "ClusterClass", namespace)
            stored = f"{classes}/{resource['metadata']['name']}"
            wait_for(partial(condition, stored, "VariablesReady"))
    return True


def reconciles(server: str, namespace: str, cluster: Object) -> bool:
    """A worker that fails may leave no trace in the condition, so the workers are counted."""
    url = f"{collection(server, CORE_API, 'Cluster', namespace)}/{cluster['metadata']['name']}"

    def has_all_objects() -> bool:
        for name, groups in worker_lists(cluster).items():
            stored = send(collection(server, CORE_API, name.removesuffix("s"), namespace))[1]
            if len(stored["items"]) != len(groups):
                return False
        reconciled = condition(url, "TopologyReconciled")
        has_control_plane = "controlPlaneRef" in send(url)[1]["spec"]
        return has_control_plane and reconciled.get("reason") not in (None, "ReconcileFailed")

    result = wait_for(has_all_objects)
    # The controller would retry a failing Cluster for ever.
    headers = {"Content-Type": "application/merge-patch+json"}
    pause = urllib.request.Request(url, b'{"spec": {"paused": true}}', headers, method="PATCH")
    urllib.request.urlopen(pause).close()
    return result


def exit_code(binary: str, command: str, release: str, objects: list[Object]) -> int:
    with tempfile.TemporaryDirectory() as directory:
        text = "\n".join(json.dumps(resource, indent=1) for resource in objects)
        Path(directory, "objects.json").write_text(text)
        words = [binary, command, "--release", release, "."]
        return subprocess.run(words, cwd=directory, capture_output=True, check=False).returncode


def read_inputs(directories: list[Path]) -> list[list[Object]]:
    """Returns the templates, the class and the Cluster, for each Cluster with no extension."""
    inputs = []
    for directory in directories:
        objects = read_objects(directory / "class.yaml")
        templates = [resource for resource in objects if resource["kind"].endswith("Template")]
        [cluster_class] = [resource for resource in objects if resource["kind"] == "ClusterClass"]
        if any("external" in patch for patch in cluster_class["spec"].get("patches", [])):
            continue
        for path in sorted((directory / "clusters").glob("*.yaml")):
            clusters = [found for found in read_objects(path) if found["kind"] == "Cluster"]
            inputs += [[*templates, cluster_class, cluster] for cluster in clusters]

    for objects in inputs:
        for resource in objects:
            resource["metadata"].pop("namespace", None)
    return inputs


def judge(arguments: argparse.Namespace, namespace: str, objects: list[Object]) -> str:
    if reconciles(arguments.server, namespace, objects[-1]):
        is_false = exit_code(arguments.binary, "render", arguments.release, objects) != 0
        return "false error" if is_false else "agree"
    is_missed = exit_code(arguments.binary, "check", arguments.release, objects) != 1
    return "missed" if is_missed else "agree"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("binary", type=lambda path: str(Path(path).resolve()))
    parser.add_argument("server")
    parser.add_argument("directories", nargs="+", type=Path)
    parser.add_argument("--count", type=int, default=300, help="how many Clusters to compare")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--release", default="v1.13", help="the release of the test cluster")
    arguments = parser.parse_args()

    inputs = read_inputs(arguments.directories)
    store_provider_crds(arguments.server, [resource for objects in inputs for resource in objects])

    chance = random.Random(arguments.seed)
    outcomes: Counter[str] = Counter()
    for trial in range(arguments.count * MAX_TRIALS_PER_CLUSTER):
        objects = copy.deepcopy(chance.choice(inputs))
        edits = [edit_once(chance, objects) for _ in range(chance.choice([2, 3]))]
        namespace = f"varscope-reconcile-{arguments.seed}-{trial}"
        if not is_admitted(arguments.server, namespace, objects):
            continue

        outcome = judge(arguments, namespace, objects)
        outcomes[outcome] += 1
        if outcome != "agree":
            print(outcome, namespace, *edits, sep="  ", flush=True)
        if outcomes.total() == arguments.count:
            break

    print(
        f"{outcomes['agree']} of {outcomes.total()} agree; "
        f"{outcomes['missed']} missed, {outcomes['false error']} false errors"
    )
    has_enough = outcomes["agree"] >= REQUIRED_AGREEMENT * arguments.count
    return int(outcomes["false error"] > 0 or not has_enough)


if __name__ == "__main__":
    sys.exit(main())
