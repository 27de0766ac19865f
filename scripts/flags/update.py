#!/usr/bin/env python3
"""Updates the table of Kubernetes flags and feature gates from the programs themselves.

Give it one directory for each minor version, with kube-apiserver, kube-controller-manager,
kube-scheduler and kubelet for Linux in it:

    scripts/flags/update.py ~/kubernetes/v1.35/bin ~/kubernetes/v1.36/bin

Every run of a program ends in `--help` or `--version`, so no server starts. What the table says
about other versions is kept. A hidden flag is found only if the table or the help of another
version names it, so add such a name to the table by hand, and the script corrects its versions.
"""

import argparse
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

TABLE = Path(__file__).resolve().parents[2] / "src/capi/api/nodes/flags.table"
PROGRAMS = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet"]
# Only the kubelet for Windows has these (`cmd/kubelet/app/options/osflags_windows.go`).
WINDOWS_FLAGS = {"windows-priorityclass", "windows-service"}
# The last version of a name that has not been removed.
OPEN_END = 9999


@dataclass
class Versions:
    """A range of minor versions, with both ends."""

    first: int = 0
    last: int = OPEN_END

    @staticmethod
    def parse(text: str) -> "Versions":
        first, _, last = text.partition("..")
        return Versions(int(first or 0), int(last or OPEN_END))

    def suffix(self) -> str:
        if self == Versions():
            return ""
        return f"@{self.first or ''}..{'' if self.last == OPEN_END else self.last}"


@dataclass
class Section:
    """The names under one heading, and the versions for which that list is complete."""

    covered: Versions
    names: dict[str, Versions] = field(default_factory=dict)


def read_table(text: str) -> dict[str, Section]:
    sections: dict[str, Section] = {}
    for word in re.sub(r"(?m)^#.*", "", text).split():
        name, _, versions = word.removesuffix(":").partition("@")
        if word.endswith(":"):
            section = sections[name] = Section(Versions.parse(versions))
        else:
            section.names[name] = Versions.parse(versions)
    return sections


def format_section(heading: str, section: Section) -> str:
    words = [name + versions.suffix() for name, versions in sorted(section.names.items())]
    body = textwrap.fill(
        " ".join(words), 100, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
    )
    return f"\n{heading}{section.covered.suffix()}:\n{body}\n"


def run(program: Path, *arguments: str) -> str:
    words = [str(program), *arguments]
    result = subprocess.run(words, capture_output=True, text=True, timeout=60, check=False)
    return result.stdout + result.stderr


def minor_version(directory: Path) -> int:
    match = re.search(r"v1\.(\d+)", run(directory / "kube-apiserver", "--version"))
    if match is None:
        sys.exit(f"{directory}/kube-apiserver prints no version")
    return int(match[1])


def flags_in_help(program: Path) -> set[str]:
    names = re.findall(r"(?m)^ {2}(?:-\w,| {3}) --([\w-]+)", run(program, "--help"))
    return {name.replace("_", "-") for name in names}


def find_flags(programs: dict[int, Path], known: set[str]) -> dict[int, set[str]]:
    """Returns the flags of one program in each version, including the hidden ones."""
    found = {minor: flags_in_help(program) for minor, program in programs.items()}
    candidates = known.union(*found.values()) - WINDOWS_FLAGS
    for minor, program in programs.items():
        for name in candidates - found[minor]:
            if "unknown flag" not in run(program, f"--{name}=1", "--help"):
                found[minor].add(name)
        found[minor] |= known & WINDOWS_FLAGS
    return found


def find_gates(directories: dict[int, Path], known: set[str]) -> dict[str, dict[int, set[str]]]:
    """Returns the gates of each version, and those that are locked, by the table's headings."""
    gates: dict[int, set[str]] = {minor: set() for minor in directories}
    locked: dict[str, dict[int, set[str]]] = {
        value: {minor: set() for minor in directories} for value in ("true", "false")
    }
    for minor, directory in directories.items():
        for program in PROGRAMS:
            help_text = run(directory / program, "--help")
            gates[minor].update(re.findall(r"([A-Z]\w+)=true\|false \(", help_text))

    # The help leaves out the gates that are generally available or deprecated.
    candidates = known.union(*gates.values())
    for minor, directory in directories.items():
        server = directory / "kube-apiserver"
        contents = server.read_bytes()
        for name in candidates - gates[minor]:
            if name.encode() not in contents:
                continue
            for value in ("false", "true"):
                answer = run(server, f"--feature-gates={name}={value}", "--version")
                if "unrecognized feature gate" in answer:
                    break
                gates[minor].add(name)
                if lock := re.search(r"locked to (true|false)", answer):
                    locked[lock[1]][minor].add(name)
                    break
    return {"gates": gates, "gates-locked-on": locked["true"], "gates-locked-off": locked["false"]}


def corrected(versions: Versions, present: list[int], absent: list[int]) -> Versions | None:
    """Changes a range as little as the observations require. Returns None if nothing is left."""
    first = versions.first
    last = versions.last
    if present:
        first = min(first, min(present))
        if last < max(present):
            last = OPEN_END
        first = max([first] + [minor + 1 for minor in absent if minor < min(present)])
        last = min([last] + [minor - 1 for minor in absent if minor > max(present)])
    elif last > max(absent) and first > min(absent):
        first = max(first, max(absent) + 1)
    else:
        last = min([last] + [minor - 1 for minor in absent if minor >= first])
    return Versions(first, last) if first <= last else None


def update(section: Section, observed: dict[int, set[str]]) -> None:
    for name in set(section.names).union(*observed.values()):
        present = [minor for minor, names in observed.items() if name in names]
        absent = [minor for minor in observed if minor not in present]
        # A name that the table lacks was in none of the versions that it covers.
        is_new = bool(present) and min(present) > section.covered.last
        versions = section.names.pop(name, Versions(section.covered.last + 1 if is_new else 0))
        if result := corrected(versions, present, absent):
            section.names[name] = result
    section.covered.last = max(section.covered.last, *observed)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("directories", nargs="+", type=Path)
    directories = {minor_version(path): path for path in parser.parse_args().directories}

    text = TABLE.read_text()
    sections = read_table(text)
    for program in PROGRAMS:
        programs = {minor: directory / program for minor, directory in directories.items()}
        update(sections[program], find_flags(programs, set(sections[program].names)))
    for heading, observed in find_gates(directories, set(sections["gates"].names)).items():
        update(sections[heading], observed)

    comment = "".join(re.findall(r"(?m)^#.*\n", text))
    TABLE.write_text(comment + "".join(format_section(*entry) for entry in sections.items()))


if __name__ == "__main__":
    main()
