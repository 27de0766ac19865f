"""Classes and Clusters for the scenarios, made to order or at random."""

from collections.abc import Iterable, Sequence
from random import Random

from server import Object

VERSIONS = ["v1beta1", "v1beta2"]
WORKERS = {
    "machineDeployment": ["general", "gpu", "gpu-small", "gpu-large", "disk-large", "a.b", "aXb"],
    "machinePool": ["spot", "gpu-spot", "general"],
}
TAGS = [
    *["cluster", "controlPlane", "workers", "machineDeployment", "machinePool"],
    *[f"machineDeployment:{pattern}" for pattern in ["*", "gpu", "gpu*", "gpu-*", "*-large", "a.*", "*.b", "general"]],
    *[f"machinePool:{pattern}" for pattern in ["spot", "*spot", "gpu-*"]],
]


def cluster_class(
    name: str, namespace: str | None, scopes: dict[str, str | None], workers: dict[str, list[str]] = WORKERS
) -> Object:
    template = {"templateRef": {"apiVersion": "demo.example.com/v1", "kind": "DemoTemplate", "name": "demo"}}

    def variable(name: str, scope: str | None) -> Object:
        tag = {"x-metadata": {"annotations": {"varscope/scope": scope}}} if scope else {}
        return {"name": name, "required": False, "schema": {"openAPIV3Schema": {"type": "integer", **tag}}}

    return {
        "apiVersion": "cluster.x-k8s.io/v1beta2",
        "kind": "ClusterClass",
        "metadata": {"name": name, **({"namespace": namespace} if namespace else {})},
        "spec": {
            "infrastructure": template,
            "controlPlane": template,
            "workers": {
                f"{kind}s": [{"class": it, "bootstrap": template, "infrastructure": template} for it in classes]
                for kind, classes in workers.items()
            },
            "variables": [variable(name, scope) for name, scope in scopes.items()],
        },
    }


def overriding(variables: Iterable[str], value: int = 1) -> Object:
    overrides = [{"name": name, "value": value} for name in variables]
    return {"variables": {"overrides": overrides}} if overrides else {}


def group(name: str, worker_class: str, variables: Iterable[str] = (), value: int = 1) -> Object:
    return {"name": name, "class": worker_class, **overriding(variables, value)}


def cluster(
    class_name: str,
    deployments: Sequence[Object] = (),
    *,
    pools: Sequence[Object] = (),
    control_plane: Iterable[str] = (),
    name: str = "probe",
    namespace: str = "default",
    class_namespace: str | None = None,
    version: str = "v1beta2",
) -> Object:
    def present(fields: Object) -> Object:
        return {key: value for key, value in fields.items() if value}

    reference: Object = {"class": class_name, "classNamespace": class_namespace}
    if version == "v1beta2":
        reference = {"classRef": present({"name": class_name, "namespace": class_namespace})}
    workers = present({"machineDeployments": list(deployments), "machinePools": list(pools)})
    topology = {**reference, "version": "v1.34.0", "controlPlane": overriding(control_plane), "workers": workers}
    return {
        "apiVersion": f"cluster.x-k8s.io/{version}",
        "kind": "Cluster",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {"topology": present(topology)},
    }


def random_scopes(random: Random, variables: list[str]) -> dict[str, str | None]:
    return {name: ", ".join(random.sample(TAGS, random.choice([0, 1, 1, 2, 3, 4]))) or None for name in variables}


def random_cluster(
    random: Random, name: str, classes: list[str], namespaces: list[str], variables: list[str]
) -> Object:
    def some() -> list[str]:
        return random.sample(variables, random.choice([0, 0, 0, 1, 1, 2]))

    def groups(kind: str, most: int) -> list[Object]:
        return [group(f"g{n}", random.choice(WORKERS[kind]), some()) for n in range(random.randint(0, most))]

    made = cluster(
        random.choice(classes),
        groups("machineDeployment", 3),
        pools=groups("machinePool", 2),
        control_plane=some(),
        name=name,
        namespace=random.choice(namespaces),
        class_namespace=random.choice([None, *namespaces]),
        version=random.choice(VERSIONS),
    )
    made["spec"]["topology"]["variables"] = [{"name": random.choice(variables), "value": 2}]
    return made
