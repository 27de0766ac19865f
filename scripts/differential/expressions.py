"""Makes up CEL expressions on testdata/cel/subject.json, from every function of the checker's table."""

import re
from pathlib import Path
from random import Random

TABLE = Path(__file__).resolve().parents[2] / "src/lang/cel/functions.table"

TEXTS = [
    *("", "a", "b", " A ", "ü", "12", "-1", "1.5", "1e3", "true", "NaN", "1h", "1.5s", "2024-02-29T12:00:00+02:00"),
    *("UTC", "-03:30", "Europe/Oslo", "America/Lima", "Mars/Gale", "[a-z]+", "(", "1Gi", "500m", "1.5", "2e3", "1.2.3", "v1.2"),
    *("1.2.3-rc.1+b", "10.0.0.1", "::1", "fe80::1", "10.1.0.0/16", "::/0", "https://a.example:80/b c?k=1&k=2", "/b", "uuid"),
]
CLAUSES = ["%s", "%d", "%f", "%.2f", "%e", "%.12e", "%b", "%x", "%X", "%o", "%%%s", "%.1s", "%q", "%s%s", "a"]
LEAVES = {
    "int": ["self.count", "0", "1", "2", "-1", "9223372036854775807", "self.inner.size", "self.extra.known", "self.disks[0].size"],
    "uint": ["0u", "7u"],
    "double": ["self.ratio", "0.0", "1.5", "-0.00012", "1e21", "2.5e6"],
    "bool": ["self.ready", "true", "false", "has(self.unset)", "has(self.inner.size)", "has(self.tags.a)"],
    "string": ["self.name", "self.note", "self.tier", "self.unset", "self.tags.a", "self.disks[0].path", *map(repr, TEXTS)],
    "bytes": ["self.blob", "b'a'", "b'\\xff'"],
    "duration": ["self.wait", "duration('-1.5s')"],
    "timestamp": ["self.born", "self.day"],
    "quantity": ["quantity('1Gi')", "quantity('500m')", "quantity('3')"],
    "semver": ["semver('1.2.3')", "semver('1.2.3-rc.1')"],
    "ip": ["ip('10.1.2.3')", "ip('::1')"],
    "cidr": ["cidr('10.1.2.3/8')", "cidr('::/0')"],
    "url": ["url('https://a.example:80/b c?k=1&k=2')", "url('/b')"],
    "format": ["format.dns1123Label()", "format.uri()"],
    "type": ["int", "string", "list"],
    "dyn": ["self.either", "dyn(1)", "null", "self.inner", "self.extra.other"],
    "[int]": ["self.ports", "self.many", "[]"],
    "[string]": ["self.hosts", "self.zones"],
    "{string:string}": ["self.tags"],
    "?string": ["self.?note", "self.?unset", "self.tags[?'b']"],
    "?int": ["self.?inner.size", "self.ports[?1]"],
}
# `<T>` is an expression of that type, and `<T=x>` one in which `x` is a variable of the type before it.
FORMS = [
    ("bool", ["(<bool> && <bool>)", "(<bool> || <bool>)", "!(<bool>)", "self.disks.all(d, d.size > <int>)"]),
    ("bool", [f"<[T]>.{name}(x, <bool=x>)" for name in ("all", "exists", "exists_one")]),
    ("bool", ["<[T]>.all(i, x, <bool=x>)", "<{string:T}>.exists(k, x, <bool=x>)", "self.tags.all(k, k.contains(<string>))"]),
    ("T", ["(<bool> ? <T> : <T>)", "<[T]>[<int>]", "<{string:T}>[<string>]"]),
    ("[T]", ["[<T>]", "[<T>, <T>]", "[?<?T>]", "<[T]>.filter(x, <bool=x>)", "<[T]>.sortBy(x, <int=x>)"]),
    ("[T]", ["<[K]>.map(x, <T=x>)", "<[K]>.map(x, <bool=x>, <T=x>)", "<[K]>.transformList(i, x, <T=x>)"]),
    ("{string:T}", ["{'a': <T>}", "{'b': <T>, 'a': <T>}", "self.tags.transformMap(k, v, <T>)", "self.tags.transformMapEntry(k, v, {v: <T>})"]),
    ("?T", ["<?K>.optMap(x, <T=x>)", "<?K>.optFlatMap(x, <?T=x>)"]),
    ("string", [f"'{clause}'.format([<T>])" for clause in CLAUSES]),
]
PLAIN = ["int", "string"] * 6 + ["bool", "double", "uint", "bytes", "duration", "timestamp"]
RARE = ["[int]", "[string]", "{string:string}", "?int", "quantity", "ip", "url", "type", "dyn"]
HOLE = re.compile(r"<([^<>= ]+)(?:=(\w))?>")


def calls(with_kro: bool) -> list[tuple[str, list[str]]]:
    """Each overload that the rules of a schema have, and perhaps those of kro, in the form of FORMS."""
    forms = []
    for line in (TABLE.read_text() if with_kro else TABLE.read_text().split("\nkro:")[0]).splitlines():
        if line.startswith("#") or " " not in line:
            continue
        names, choices, result, *_ = line.split(" ")
        for name, choice in ((name, choice) for name in names.split("|") for choice in choices.split("|")):
            holes = [f"<{operand}>" for operand in choice.split(",") if operand != "-"]
            if name == "negation":
                form = f"-({holes[0]})"
            elif name.startswith("."):
                form = f"({holes[0]}){name}({', '.join(holes[1:])})"
            elif name == "in" or not name[0].isalpha():
                form = f"({holes[0]} {name} {holes[1]})"
            else:
                form = f"{name}({', '.join(holes)})"
            forms.append((result.removesuffix("!"), [form]))
    return forms


class Expressions:
    def __init__(self, random: Random, with_kro: bool = False) -> None:
        self.random = random
        self.forms = [(result, form) for result, forms in FORMS + calls(with_kro) for form in forms]

    def any(self) -> tuple[str, str]:
        """Any form, and the type that it is meant to give."""
        result, form = self.random.choice(self.forms)
        types = self.types()
        return self.filled(form, types, self.random.randrange(3), []), result.translate(types)

    def rule(self) -> str:
        """Any form, in an expression that gives a boolean or a string."""
        text, result = self.any()
        if result in ("bool", "string"):
            return text
        printable = not re.search(r"\?|quantity|semver|ip|cidr|url|format", result)
        return f"'%s'.format([{text}])" if printable else f"{text} == {self.of(result, 1, [])}"

    def types(self) -> dict[int, str]:
        return {ord(name): self.random.choice(PLAIN * 2 + RARE) for name in "TKVCN"}

    def of(self, wanted: str, depth: int, variables: list[tuple[str, str]]) -> str:
        if self.random.random() < 0.02:
            wanted = self.random.choice(list(LEAVES))
        own = [name for name, kind in dict(variables).items() if kind == wanted]
        if own and self.random.random() < 0.6:
            return own[0]
        if wanted in LEAVES and (depth <= 0 or self.random.random() < 0.3):
            return self.random.choice(LEAVES[wanted])
        fitting = []
        for result, form in self.forms:
            if found := re.fullmatch(re.escape(result).translate({ord(name): "(?P<T>.+)" for name in "TCN"}), wanted):
                fitting.append((form, found.groupdict().get("T")))
        if depth <= 0:
            fitting = [it for it in fitting if it[0] in ("[<T>]", "{'a': <T>}", "optional.of(<T>)")]
        if not fitting:
            return "dyn(1)"
        form, inner = self.random.choice(fitting)
        return self.filled(form, self.types() | ({ord(name): inner for name in "TCN"} if inner else {}), depth - 1, variables)

    def filled(self, form: str, types: dict[int, str], depth: int, variables: list[tuple[str, str]]) -> str:
        def fill(hole: re.Match[str]) -> str:
            item = re.search(r"<[^<>]*?([TK])", form)
            more = [(hole[2], types[ord(item[1])])] if hole[2] and item else []
            return self.of(hole[1].translate(types), depth, variables + more)

        return HOLE.sub(fill, form)
