"""Starts a Go extension and the proxy on loopback, with certificates from OpenSSL."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HOOKS = "/hooks.runtime.cluster.x-k8s.io/v1alpha1"
GENERATE = f"{HOOKS}/generatepatches/generate?timeout=10s"
CONDA_PACKAGES = {"go": "go-nocgo", "curl": "curl", "openssl": "openssl"}


def program(name: str) -> str:
    """The program on the path, or else one that is installed from conda-forge under target/."""
    prefix = ROOT / "target/tools" / name
    found = shutil.which(name) or shutil.which(name, path=prefix / "bin")
    if not found:
        if not shutil.which("micromamba"):
            raise SystemExit(f"this needs {name}, or micromamba to install it")
        subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", CONDA_PACKAGES[name]], check=True)
    return found or str(prefix / "bin" / name)


def wait_for(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"gave up waiting for {what}")
        time.sleep(0.02)


@dataclass
class Proxy:
    process: "subprocess.Popen[bytes]"
    log: Path
    url: str = ""

    def megabytes(self) -> float:
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process.pid)])) * 1024 / 1e6


class Rig:
    def __init__(self, binary: Path, work: Path) -> None:
        self.binary, self.work, self.peer, self.ca = binary.resolve(), work, work / "peer", work / "ca.crt"
        self.processes: list[subprocess.Popen[bytes]] = []
        self.upstream = "127.0.0.1:0"

    def prepare(self) -> None:
        source = Path(__file__).with_name("peer.go")
        subprocess.run([program("go"), "build", "-o", self.peer, source], env=os.environ | {"CGO_ENABLED": "0"}, check=True)
        self.certify("ca")
        for name in ("extension", "proxy"):
            self.certify(name, "-CA", "ca.crt", "-CAkey", "ca.key")
        self.start_extension()

    def certify(self, name: str, *signer: str) -> None:
        command = [program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}", *signer]
        if signer:
            command += ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
        subprocess.run([*command, "-keyout", f"{name}.key", "-out", f"{name}.crt"], cwd=self.work, capture_output=True, check=True)

    def start_extension(self) -> None:
        command = [str(self.peer), "extension", self.upstream, "extension.crt", "extension.key"]
        self.extension = subprocess.Popen(command, cwd=self.work, stdout=subprocess.PIPE)
        self.processes.append(self.extension)
        assert self.extension.stdout
        self.upstream = json.loads(self.extension.stdout.readline())

    def restart_extension(self) -> None:
        """It is killed with calls under way, and is gone for half a second."""
        self.extension.kill()
        self.extension.wait()
        time.sleep(0.5)
        self.start_extension()

    def proxy(self, mode: str, classes: Path) -> Proxy:
        own = ["--listen=127.0.0.1:0", "--tls-cert=proxy.crt", "--tls-key=proxy.key", f"--classes={classes}"]
        return self.start(["proxy", f"--mode={mode}", *own, f"--upstream=https://{self.upstream}", "--upstream-ca=ca.crt"])

    def start(self, arguments: list[str]) -> Proxy:
        log = self.work / f"proxy-{len(self.processes)}.log"
        with log.open("wb") as sink:
            proxy = Proxy(subprocess.Popen([str(self.binary), *arguments], cwd=self.work, stderr=sink), log)
        self.processes.append(proxy.process)
        wait_for(lambda: " mode" in log.read_text() or proxy.process.poll() is not None, "the proxy")
        found = re.search(r"listening on (\S+)", log.read_text())
        if not found:
            raise SystemExit(log.read_text())
        proxy.url = found[1]
        return proxy


@contextmanager
def running(binary: Path) -> Iterator[Rig]:
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(binary, Path(folder))
        try:
            rig.prepare()
            yield rig
        finally:
            for process in rig.processes:
                process.kill()
                process.wait()
