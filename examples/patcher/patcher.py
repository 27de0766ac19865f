"""An external patcher: the request on standard input, the response on standard output."""

import base64
import json
import sys
from typing import Any

request: dict[str, Any] = json.load(sys.stdin)
response: dict[str, Any] = {"status": "Success"}

if request["kind"] == "DiscoverVariablesRequest":
    key = {"type": "string", "x-metadata": {"annotations": {"varscope/scope": "controlPlane"}}}
    schemas = {"etcdKey": key, "gpuDriver": {"type": "string", "default": "r550"}}
    response["variables"] = [{"name": name, "schema": {"openAPIV3Schema": it}} for name, it in schemas.items()]

if request["kind"] == "GeneratePatchesRequest":
    response["items"] = []
    for item in request["items"]:
        values = {it["name"]: it["value"] for it in request["variables"] + item.get("variables", [])}
        kind, worker = item["object"]["kind"], values["builtin"].get("machineDeployment", {})
        if kind == "KubeadmControlPlaneTemplate" and "etcdKey" in values:
            path, command = "kubeadmConfigSpec/preKubeadmCommands", f"fetch-key {values['etcdKey']}"
        elif kind == "KubeadmConfigTemplate" and worker["class"] == "gpu":
            path, command = "preKubeadmCommands", f"install-driver {values['gpuDriver']}"
        else:
            continue
        patch = json.dumps([{"op": "add", "path": f"/spec/template/spec/{path}/-", "value": command}])
        encoded = base64.b64encode(patch.encode()).decode()
        response["items"].append({"uid": item["uid"], "patchType": "JSONPatch", "patch": encoded})

json.dump(response, sys.stdout)
