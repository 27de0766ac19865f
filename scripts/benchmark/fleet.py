#!/usr/bin/env python3
"""Measures varscope on whole fleets, beside conftest. Exits 1 if a target is missed.

CORPUS is the folder with the public classes, their `fleet` generator and `baseline.rego`. conftest must be on the PATH.
"""

import argparse
import filecmp
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import inputs
from measure import Command, Targets, in_turns, once

QUICK_START = "capi-e2e-quick-start"
TANZU = "tanzu-vsphere"
VAULT = Path(__file__).resolve().parents[2] / "examples/vault/class.yaml"


class Benchmark:
    def __init__(self, binary: Path, corpus: Path, scratch: Path, rounds: int) -> None:
        self.binary, self.corpus, self.scratch, self.rounds = binary, corpus, scratch, rounds
        self.targets = Targets()

    def check(self, *arguments: object) -> Command:
        return [self.binary, "check", "--format", "json", *map(str, arguments)]

    def fleet(self, name: str, count: int, per_file: int) -> Path:
        folder = self.scratch / f"{name}-{count}-{per_file}"
        if not folder.exists():
            command = [sys.executable, self.corpus / "fleet", name, count, folder, "--per-file", per_file]
            subprocess.run(list(map(str, command)), check=True)
        return folder

    def against_conftest(self, name: str, count: int, per_file: int, least: int) -> None:
        fleet = self.fleet(name, count, per_file)
        bare = self.scratch / "class-alone.yaml"
        documents = re.split(r"(?m)^---.*\n", (fleet / "class.yaml").read_text())
        bare.write_text("---\n".join(it for it in documents if re.search(r"(?m)^kind: ClusterClass", it)))
        (peer,) = in_turns([["conftest", "test", "-p", self.corpus / "baseline.rego", fleet / "clusters"]], 1)
        commands = [self.check("--threads", 2, fleet), self.check("--threads", 1, fleet)]
        two, unrendered = in_turns([commands[0], self.check("--threads", 2, bare, fleet / "clusters")], self.rounds)
        title = f"{count:,} {name}, {'a file each' if per_file == 1 else 'one file'}"
        self.targets.row(f"**{title}**: conftest", f"{peer.seconds:.2f} s, {peer.megabytes:.0f} MB")
        for label, run, target in [("check and render", two, least), ("without templates", unrendered, 25)]:
            ratio = peer.seconds / run.seconds
            self.targets.row(label, f"{run.seconds:.3f} s, {ratio:.0f} times faster", f"{target} times", ratio >= target)
        self.targets.row("peak memory", f"{two.megabytes:.0f} MB", "50 MB", two.megabytes < 50)
        outputs = [self.scratch / f"output-{n}" for n in range(3)]
        for command, output in zip([*commands, self.check("--no-reuse", fleet)], outputs):
            once(command, output=output)
        is_same = all(filecmp.cmp(outputs[0], other, shallow=False) for other in outputs[1:])
        self.targets.row("output on one thread, and without reuse", "the same" if is_same else "differs", "the same", is_same)

    def growth(self) -> None:
        small, large = in_turns([self.check(self.fleet(QUICK_START, n, 1)) for n in (10_000, 100_000)], self.rounds)
        ratio = large.times_as_long_as(small)
        result = f"{large.seconds:.2f} s, {ratio:.1f} times as long, {large.megabytes:.0f} MB"
        self.targets.row("100,000 Clusters against 10,000", result, "11 times", ratio <= 11)

    def other_commands(self) -> None:
        fleet = self.fleet(QUICK_START, 10_000, 1)
        changed = self.scratch / "changed"
        shutil.copytree(fleet, changed)
        # A new value for a flag of the kubelet rolls machines in every Cluster. The value is valid,
        # so the change adds no findings.
        (changed / "class.yaml").write_text((fleet / "class.yaml").read_text().replace('"external"', '""'))
        commands: list[Command] = [self.check(fleet), [self.binary, "render", fleet], [self.binary, "diff", fleet, changed]]
        check, render, diff = in_turns(commands, self.rounds)
        for name, run, most, megabytes in [("render", render, 3.0, 60), ("diff", diff, 3.5, 100)]:
            ratio = run.times_as_long_as(check)
            result = f"{ratio:.1f} times as long as `check`, {run.megabytes:.0f} MB"
            is_met = ratio <= most and run.megabytes <= megabytes
            self.targets.row(f"`{name}` on 10,000 Clusters", result, f"{most} times, {megabytes} MB", is_met)

    def single_inputs(self) -> None:
        largest, cluster = self.scratch / "largest.yaml", self.scratch / "cluster.yaml"
        largest.write_text(inputs.largest_class())
        cluster.write_text(inputs.cluster(2000, workers=100))
        cases = [
            ("the largest public class, explored", [self.corpus / "public" / TANZU / "class.yaml"], 25, 50),
            ("1,000 variables, 1,000 patches, 100 worker classes", [largest], 1000, 1),
            ("that class and a Cluster with 2,000 MachineDeployments", [largest, cluster], 1000, 1),
        ]
        for title, paths, most, repeats in cases:
            (run,) = in_turns([self.check(*paths)], self.rounds * repeats)
            self.targets.row(title, f"{run.seconds * 1000:.1f} ms", f"{most:,} ms", run.seconds * 1000 < most)
        for system in ("kro", "crossplane"):
            files = sorted((self.corpus / system / "public").rglob("*.yaml"))
            slowest = max(min(once(self.check(file)).seconds for _ in range(self.rounds)) for file in files) * 1000
            self.targets.row(f"the slowest of {len(files)} public {system} files", f"{slowest:.1f} ms", "20 ms", slowest < 20)

    def filtering(self) -> None:
        request = self.scratch / "request.json"
        inputs.write_request(self.corpus / "public" / TANZU / "request.json", 100, request)
        (run,) = in_turns([[self.binary, "filter", "--patch", "secrets", VAULT]], self.rounds, stdin=request)
        rate = request.stat().st_size / 1e6 / run.seconds
        self.targets.row("`filter` on 100 MB", f"{rate:.0f} MB/s", "200 MB/s", rate >= 200 and run.code == 0)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--rounds", type=int, default=15, help="how often varscope runs for each figure")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(arguments.binary, arguments.corpus, Path(scratch), arguments.rounds)
        for name, count, least in [(QUICK_START, 10_000, 16), (TANZU, 2_000, 5)]:
            for per_file in (1, count):
                benchmark.against_conftest(name, count, per_file, least)
        benchmark.growth()
        benchmark.other_commands()
        benchmark.single_inputs()
        benchmark.filtering()
    return int(benchmark.targets.missed)


if __name__ == "__main__":
    raise SystemExit(main())
