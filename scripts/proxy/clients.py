#!/usr/bin/env python3
"""Tests the proxy over TLS with curl and Go's net/http as clients, before an extension in Go. Exits 1 on a fault.

Go, curl and OpenSSL are installed from conda-forge if they are missing.
"""

import argparse
import json
import re
import shutil
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from rig import GENERATE, HOOKS, ROOT, Rig, program, running, wait_for

CLASS = ROOT / "examples/vault/class.yaml"
REQUEST = (ROOT / "examples/vault/request.json").read_text()
STRAY = REQUEST.replace('"2", "variables": [', '"2", "variables": [{"name": "etcdKey", "value": "key-8"}, ')
Client = Callable[[str, Path], list[str]]


def expect(what: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise SystemExit(f"FAILED {what}: expected {expected!r}, got {actual!r}")
    print("ok", what)


def curl(rig: Rig, *options: str) -> list[str]:
    return [program("curl"), "-qsS", "--noproxy", "*", "--max-time", "60", "--cacert", str(rig.ca), *options]


def clients(rig: Rig) -> dict[str, Client]:
    def with_curl(*options: str) -> Client:
        return lambda url, file: curl(rig, *options, "-w", r"\n%{http_code}", "--data-binary", f"@{file}", url)

    return {
        "Go": lambda url, file: [str(rig.peer), "post", str(rig.ca), url, str(file)],
        "curl": with_curl(),
        "curl, TLS 1.2 and chunks": with_curl("--tls-max", "1.2", "-H", "Transfer-Encoding: chunked"),
    }


def post(rig: Rig, client: Client, url: str, body: str) -> dict[str, str]:
    """The answer, or the HTTP status if that is not 200."""
    (rig.work / "body").write_text(body)
    answer, status = subprocess.check_output(client(url, rig.work / "body"), text=True).rsplit("\n", 1)
    return json.loads(answer) if status == "200" else {"http": status}


def modes(rig: Rig) -> None:
    command = [str(rig.binary), "filter", "--patch", "secrets", "--drop-out-of-scope", str(CLASS)]
    filtered = [subprocess.run(command, input=it, text=True, capture_output=True, check=True).stdout.strip() for it in (REQUEST, STRAY)]
    forwarded = {"audit": [REQUEST, STRAY, "{"], "drop": [*filtered, "Failure"], "enforce": [filtered[0], "Failure", "Failure"]}
    for mode, expected in forwarded.items():
        proxy = rig.proxy(mode, CLASS)
        for name, client in clients(rig).items():
            send = partial(post, rig, client)
            answers = [send(proxy.url + GENERATE, body) for body in (REQUEST, STRAY, "{")]
            expect(f"{mode}, {name}: filters as its mode says", [it.get("got", it["status"]) for it in answers], expected)
            path, large = f"{HOOKS}/beforeclustercreate/any?timeout=5s", STRAY + " " * (2 << 20)
            passed = send(proxy.url + path, large) == {"status": "Success", "path": path, "got": large}
            expect(f"{mode}, {name}: passes another hook", passed, True)
        proxy.process.terminate()
        expect(f"{mode}: stops cleanly and logs no value", (proxy.process.wait(), "key-" in proxy.log.read_text()), (0, False))


def disruptions(rig: Rig) -> None:
    proxy = rig.proxy("enforce", CLASS)
    verbose = curl(rig, "-v", "--stderr", "-", f"{proxy.url}/healthz")
    for name, client in clients(rig).items():
        expect(f"{name}: over 20 MiB is refused", post(rig, client, proxy.url + GENERATE, " " * (20 << 20) + "{}"), {"http": "413"})
    rig.certify("renewed", "-CA", "ca.crt", "-CAkey", "ca.key")
    for part in ("key", "crt"):
        (rig.work / f"renewed.{part}").replace(rig.work / f"proxy.{part}")
    wait_for(lambda: re.search("subject: CN ?= ?renewed", subprocess.check_output(verbose, text=True)), "the new certificate")
    for name, client in clients(rig).items():
        rig.restart_extension()
        answer = post(rig, client, proxy.url + GENERATE, REQUEST)
        expect(f"{name}: is served after a new certificate and a restart", answer["status"], "Success")
    metrics = subprocess.check_output(curl(rig, f"{proxy.url}/metrics"), text=True).splitlines()
    expect("the metrics count it", 'varscope_proxy_dropped_connections_total{reason="too_large"} 3' in metrics, True)


def deployment(rig: Rig) -> None:
    """Runs the Deployment's own arguments, with its mounts in the working folder and its addresses on loopback."""
    manifest = (ROOT / "deploy/proxy.yaml").read_text()
    mounts: dict[str, str | Path] = {"classes/class.yaml": CLASS, "tls/tls.crt": "proxy.crt", "tls/tls.key": "proxy.key", "upstream/ca.crt": "ca.crt"}
    for target, source in mounts.items():
        (rig.work / target).parent.mkdir(exist_ok=True)
        shutil.copy(rig.work / source, rig.work / target)
    local = {"--listen": "127.0.0.1:0", "--upstream": f"https://{rig.upstream}"}
    pairs = re.findall(r"- (--[a-z-]+)=(\S+)", manifest)
    proxy = rig.start(["proxy", *(f"{flag}={local.get(flag, value.removeprefix('/etc/varscope/'))}" for flag, value in pairs)])
    for path in re.findall(r"httpGet: \{path: (/\w+)", manifest):
        expect(f"the Deployment's probe of {path}", subprocess.check_output(curl(rig, proxy.url + path)), b"ok\n")
    expect("the Deployment audits", post(rig, clients(rig)["Go"], proxy.url + GENERATE, STRAY)["got"], STRAY)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the varscope to test")
    with running(parser.parse_args().binary) as rig:
        for test in (modes, disruptions, deployment):
            test(rig)


if __name__ == "__main__":
    main()
