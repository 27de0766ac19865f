#!/usr/bin/env python3
"""Runs the kubectl, kustomize and helm commands of docs/builds.md. Each must find the faults of examples/shop.

Programs that are not on PATH come from conda-forge, through micromamba.
"""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from server import CACHE, HOST, Object, Server, running

ROOT = Path(__file__).resolve().parents[2]
SHOP = {path.name: path.read_text() for path in sorted((ROOT / "examples" / "shop").glob("*.yaml"))}
EXPECTED = ["error[override-out-of-scope]", "checked 1 ClusterClass and 2 Clusters: 1 error, 1 warning"]
KINDS = [
    ("cluster.x-k8s.io", "ClusterClass", "clusterclasses"),
    ("bootstrap.cluster.x-k8s.io", "KubeadmConfigTemplate", "kubeadmconfigtemplates"),
    ("controlplane.cluster.x-k8s.io", "KubeadmControlPlaneTemplate", "kubeadmcontrolplanetemplates"),
    ("infrastructure.cluster.x-k8s.io", "VSphereClusterTemplate", "vsphereclustertemplates"),
    ("infrastructure.cluster.x-k8s.io", "VSphereMachineTemplate", "vspheremachinetemplates"),
]


def program(name: str, package: str) -> str:
    prefix = CACHE.with_name(name)
    found = shutil.which(name) or shutil.which(name, path=prefix / "bin")
    if found is None:
        options = ["--quiet", "--yes", "--prefix", str(prefix), "--override-channels", "--channel", "conda-forge"]
        subprocess.run(["micromamba", "create", *options, package], check=True)
    return found or str(prefix / "bin" / name)


def open_crd(group: str, kind: str, plural: str) -> Object:
    """It keeps any field. What matters here is the list and the metadata that the server and kubectl add."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    versions = [{"name": "v1beta2", "served": True, "storage": True, "schema": schema}]
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural}, "versions": versions},
    }


def files(server: Server) -> dict[str, str]:
    address = {"server": f"https://{HOST}:{server.port}", "certificate-authority": str(server.certificate)}
    kubeconfig = {
        "current-context": "test",
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "clusters": [{"name": "test", "cluster": address}],
        "users": [{"name": "test", "user": {"token": server.token}}],
    }
    return {
        "kubeconfig": json.dumps(kubeconfig),
        "class.yaml": SHOP["class.yaml"],
        **{f"overlays/prod/{name}": text for name, text in SHOP.items()},
        "overlays/prod/kustomization.yaml": json.dumps({"namespace": "prod", "resources": list(SHOP)}),
        "chart/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}",
        "chart/values.yaml": "site: porto",
        "chart/templates/class.yaml": re.sub(r"\{\{.*?\}\}", r"{{`\g<0>`}}", SHOP["class.yaml"]),
        "chart/templates/store-1.yaml": SHOP["store-1.yaml"],
        "chart/templates/store-2.yaml": SHOP["store-2.yaml"].replace("porto", '"{{ .Values.site }}"'),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("varscope", type=Path, help="the binary")
    programs = {
        "varscope": str(parser.parse_args().varscope.resolve(strict=True)),
        "kustomize": program("kustomize", "kustomize"),
        "helm": program("helm", "kubernetes-helm"),
    }
    commands = re.findall(r"^(?:kubectl|kustomize|helm) .*\| varscope .*", (ROOT / "docs/builds.md").read_text(), re.MULTILINE)
    # Leave through the code that stops the servers.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(2))
    passed = 0
    with running() as server:
        server.apply("\n---\n".join(f"# {kind[1]}\n{json.dumps(open_crd(*kind))}" for kind in KINDS))
        server.kubectl("wait", "--for=condition=Established", "--timeout=120s", "crd", "--all").check_returncode()
        server.apply("---\n".join(SHOP.values()))
        work = server.folder / "pipes"
        for name, text in files(server).items():
            (work / name).parent.mkdir(parents=True, exist_ok=True)
            (work / name).write_text(text)
        for name, path in {**programs, "kubectl": server.kubectl_program}.items():
            (work / name).symlink_to(path)
        own = {"KUBECONFIG": str(work / "kubeconfig"), "KUBECACHEDIR": str(work / "cache")}
        environment = {**os.environ, **own, "PATH": f"{work}{os.pathsep}{os.environ['PATH']}"}
        for command in commands:
            ran = subprocess.run(command, shell=True, cwd=work, env=environment, check=False, capture_output=True, text=True)
            output = ran.stdout + ran.stderr
            holds = ran.returncode == 1 and all(words in output for words in EXPECTED)
            print(f"ok {command}" if holds else f"FAILED {command}\n{output}", flush=True)
            passed += holds
    return 0 if 0 < passed == len(commands) else 1


if __name__ == "__main__":
    sys.exit(main())
