#!/usr/bin/env python3
"""Edits real classes and Clusters, and compares whether each admitted Cluster reconciles.

Run `kubectl proxy` against a test cluster with Cluster API and the feature gates ClusterTopology,
MachinePool and MachineTaintPropagation. It needs no provider. Then:

    scripts/plane/reconcile.py target/release/varscope http://127.0.0.1:8001 DIRECTORY...

Each directory has a class with its templates in `class.yaml`, and its Clusters in `clusters/`.
The script stores a CRD without a schema for each provider kind, and gives varscope the same CRDs.
So it does not edit the templates of providers. It starts from the Clusters that come up as they
are, and uses one namespace a trial.

A Cluster that fails is missed if `check` exits 0. One that reconciles has a false error if `render`
fails on it. `check` cannot tell that, because its error may be about a patch that is off.
An edit that names a template which is not among the inputs is counted apart, because varscope then
says that it has checked the Cluster only partly.
"""

import argparse
import copy
import json
import random
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from collections import Counter
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from itertools import compress, count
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
# A failing trial only waits, so several run at once.
THREADS = 12
REQUIRED_AGREEMENT = 0.98
# An edited Cluster is often refused at admission, and then its trial does not count.
MAX_TRIALS_PER_CLUSTER = 20

AGREE = "agree"
MISSED = "missed"
FALSE_ERROR = "false error"
NO_VERDICT = "template not among the inputs"
OUTCOMES = [AGREE, MISSED, FALSE_ERROR, NO_VERDICT]


def taint(key: str) -> Object:
    return {"taints": [{"key": key, "effect": "NoSchedule", "propagation": "Always"}]}


def rolling_update(**bounds: int | str) -> Object:
    return {"rollout": {"strategy": {"type": "RollingUpdate", "rollingUpdate": bounds}}}


def annotations(entries: dict[str, str]) -> Object:
    return {"metadata": {"annotations": entries}}


# Settings of a machine group that only the webhooks of the generated objects judge. The first
# version of each is fine, so that a false error shows too.
GROUP_SETTINGS: list[Object] = [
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
# Whether a control plane takes taints depends on the patch release, which `--release` leaves open.
WORKER_SETTINGS = [taint("example.com/spot"), taint("node-role.kubernetes.io/control-plane")]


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


def is_provider_template(resource: Object) -> bool:
    kind: str = resource["kind"]
    return kind.endswith("Template") and not kind.startswith("Kubeadm")


def provider_crds(objects: list[Object]) -> list[Object]:
    """Returns a CRD for each provider's template, and for the kind that is created from it."""
    versions: dict[tuple[str, str], set[str]] = {}
    for resource in filter(is_provider_template, objects):
        group, _, version = resource["apiVersion"].partition("/")
        kind = resource["kind"]
        for name in (kind, kind.removesuffix("Template")):
            versions.setdefault((group, name), set()).add(version)
    return [provider_crd(group, kind, sorted(names)) for (group, kind), names in versions.items()]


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
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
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
        setting = chance.choice(GROUP_SETTINGS + (WORKER_SETTINGS if "name" in group else []))
        if "metadata" in setting:
            group.pop("replicas", None)
        group.update(copy.deepcopy(setting))
        return f"{group.get('name', 'controlPlane')} {json.dumps(setting)}"

    # The Cluster's own topology stays whole, so that later edits still find its groups.
    spots = [
        (index, keys)
        for index, resource in enumerate(objects)
        if not is_provider_template(resource)
        for keys in damage.fields(resource, [])
        if keys[0] == "spec" and (resource is not cluster or "variables" in keys)
    ]
    index, keys = chance.choice(spots)
    edits = ["remove", "repeat" if isinstance(keys[-1], int) else "misspell"]
    action = chance.choice(edits * 6 + [json.dumps(value) for value in damage.VALUES])
    objects[index] = damage.damaged(objects[index], keys, action)
    return f"{objects[index]['kind']} /{'/'.join(map(str, keys))} {action[:40]}"


def storable_edit(server: str, chance: random.Random, objects: list[Object]) -> str:
    """Like `edit_once`, but tries again if the server refuses the edited class or template."""
    while True:
        edited = copy.deepcopy(objects)
        description = edit_once(chance, edited)
        changed = [new for old, new in zip(objects[:-1], edited[:-1], strict=True) if old != new]
        if all(passes_dry_run(server, resource) for resource in changed):
            objects[:] = edited
            return description


def passes_dry_run(server: str, resource: Object) -> bool:
    url = collection(server, resource["apiVersion"], resource["kind"], "default")
    return send(f"{url}?fieldValidation=Strict&dryRun=All", resource)[0] < 300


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
    # The webhook refuses even this update if the class has not reconciled.
    with suppress(urllib.error.HTTPError):
        urllib.request.urlopen(pause).close()
    return result


def as_text(objects: list[Object]) -> str:
    return "\n".join(json.dumps(resource, indent=1) for resource in objects)


def run(arguments: argparse.Namespace, command: str, objects: list[Object]) -> tuple[int, str]:
    """Runs varscope on the objects and the test cluster's CRDs. Returns its code and output."""
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "objects.json").write_text(as_text(objects + provider_crds(objects)))
        words = [arguments.binary, command, "--release", arguments.release, "."]
        ran = subprocess.run(words, cwd=directory, capture_output=True, text=True, check=False)
        return ran.returncode, ran.stdout


def remove_namespaces(resource: Object) -> None:
    """Makes an object, and what it refers to, belong to the namespace that it is stored in."""
    resource["metadata"].pop("namespace", None)
    if resource["kind"] == "Cluster":
        topology = resource["spec"]["topology"]
        topology.pop("classNamespace", None)
        topology.get("classRef", {}).pop("namespace", None)
    elif resource["kind"] == "ClusterClass":
        for keys in list(damage.fields(resource, [])):
            if keys[-2:] == ["ref", "namespace"]:
                resource.update(damage.damaged(resource, keys, "remove"))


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
            remove_namespaces(resource)
    return inputs


def judge(arguments: argparse.Namespace, namespace: str, objects: list[Object]) -> str:
    if reconciles(arguments.server, namespace, objects[-1]):
        code, _ = run(arguments, "render", objects)
        return AGREE if code == 0 else FALSE_ERROR
    code, findings = run(arguments, "check", objects)
    if code == 1:
        return AGREE
    return NO_VERDICT if "[templates-missing]" in findings else MISSED


def comes_up_unedited(arguments: argparse.Namespace, number: int, objects: list[Object]) -> bool:
    namespace = f"varscope-reconcile-{arguments.seed}-unedited-{number}"
    server = arguments.server
    return is_admitted(server, namespace, objects) and reconciles(server, namespace, objects[-1])


def run_trial(arguments: argparse.Namespace, inputs: list[list[Object]], number: int) -> str | None:
    """Returns the outcome, or None if the edited objects are refused at admission."""
    chance = random.Random(f"{arguments.seed}-{number}")
    objects = copy.deepcopy(chance.choice(inputs))
    edit_count = chance.choice([2, 3])
    edits = [storable_edit(arguments.server, chance, objects) for _ in range(edit_count)]
    namespace = f"varscope-reconcile-{arguments.seed}-{number}"
    if not is_admitted(arguments.server, namespace, objects):
        return None

    outcome = judge(arguments, namespace, objects)
    if outcome != AGREE:
        print(outcome, namespace, *edits, sep="  ", flush=True)
        if arguments.keep:
            text = as_text(objects + provider_crds(objects))
            (arguments.keep / f"{namespace}.json").write_text(text)
    return outcome


def outcomes_in_order(arguments: argparse.Namespace, inputs: list[list[Object]]) -> Generator[str, None, None]:
    executor = ThreadPoolExecutor(THREADS)
    numbers = range(arguments.count * MAX_TRIALS_PER_CLUSTER)
    try:
        yield from filter(None, executor.map(partial(run_trial, arguments, inputs), numbers))
    finally:
        executor.shutdown(cancel_futures=True)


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
    parser.add_argument("--keep", type=Path, help="a directory for the inputs that disagree")
    arguments = parser.parse_args()

    inputs = read_inputs(arguments.directories)
    for crd in provider_crds([resource for objects in inputs for resource in objects]):
        send(f"{arguments.server}/apis/{crd['apiVersion']}/customresourcedefinitions", crd)
    time.sleep(3)

    with ThreadPoolExecutor(THREADS) as executor:
        comes_up = executor.map(partial(comes_up_unedited, arguments), count(), inputs)
        working = list(compress(inputs, comes_up))
    print(f"{len(working)} of {len(inputs)} Clusters come up without edits", flush=True)

    outcomes: Counter[str] = Counter()
    with closing(outcomes_in_order(arguments, working)) as trials:
        for outcome in trials:
            outcomes[outcome] += 1
            if outcomes.total() - outcomes[NO_VERDICT] == arguments.count:
                break

    print(", ".join(f"{outcome}: {outcomes[outcome]}" for outcome in OUTCOMES))
    has_enough = outcomes[AGREE] >= REQUIRED_AGREEMENT * arguments.count
    return int(outcomes[FALSE_ERROR] > 0 or not has_enough)


if __name__ == "__main__":
    sys.exit(main())
