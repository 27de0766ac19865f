//! Generates random classes and values, as fragments that `testing::completed` turns into inputs.

use fastrand::Rng;

/// The variables of every generated class.
pub const VARIABLES: [&str; 5] = ["a", "b", "c", "d", "e"];

/// YAML aliases for the selectors that `testing::completed` defines.
const SELECTORS: [&str; 5] = [
    "*infrastructure",
    "*controlPlane",
    "*workers",
    "*gpu",
    "*machines",
];

/// Booleans that depend only on the place. `B` stands for `builtin`.
const PLACE_TESTS: [&str; 11] = [
    r#"(not (empty B.controlPlane))"#,
    r#"(hasKey B "machinePool")"#,
    r#"(eq (B.machineDeployment.class | default "") "gpu")"#,
    r#"(hasPrefix "g" (dig "machineDeployment" "class" "" B))"#,
    r#"(has B.machineDeployment.class (list "general"))"#,
    r#"(regexMatch "^s" (toString B.machinePool.class))"#,
    r#"(ne (default (dict) B.machineDeployment).class "gpu")"#,
    r#"(kindIs "map" B.machinePool)"#,
    r#"(ne (B.controlPlane.name | default "") "")"#,
    r#"(has "controlPlane" (keys B))"#,
    r#"(eq (toString B.machineDeployment.class | splitList "e" | first) "g")"#,
];

/// The ways in which authors print the variable `V` only where `TEST` holds. `<` and `>` stand for
/// the delimiters of an action.
const GUARDED_PRINTS: [&str; 26] = [
    r#"<if TEST><.V><end>"#,
    r#"<ternary .V "-" TEST>"#,
    r#"<$on := false><if TEST><$on = true><end><if $on><.V><end>"#,
    r#"<$v := .V | upper><with TEST><$v><else>-<end>"#,
    r#"<$v := "-"><if TEST><$v = .V><end><$v>"#,
    r#"<$role := "a"><if TEST><$role = "b"><end><if hasSuffix "b" $role><.V><end>"#,
    r#"<if and (eq .V "a") TEST>a<end>"#,
    r#"<template "V" (dict "root" $ "on" TEST)><define "V"><if .on><.root.V><end><end>"#,
    // Tables.
    r#"<get (dict "true" .V "false" "-") (toString TEST)>"#,
    r#"<index (list "-" .V) (ternary 1 0 TEST)>"#,
    r#"<range $key, $v := dict "true" .V "false" "-"><if eq $key (toString TEST)><$v><end><end>"#,
    // Values that are computed and then discarded.
    r#"<$v := .V | default "m" | upper><if not TEST><$v = "-"><end><$v>"#,
    r#"<and TEST .V | default "-">"#,
    r#"<list (ternary "" "-" TEST) .V | compact | first>"#,
    r#"<$l := list><if TEST><$l = append $l .V><end><join "," $l>"#,
    // A test of the place inside a test of the variable.
    r#"<with .V><if TEST><.><end><end>"#,
    r#"<if eq .V "a"><if TEST>a<else>-<end><else>-<end>"#,
    // Loops.
    r#"<range splitList "," .V><if not TEST><continue><end><.><end>"#,
    r#"<range list "-" .V><.><if not TEST><break><end><end>"#,
    r#"<$v := ""><range splitList "," .V><if TEST><$v = print $v .><end><end><$v>"#,
    // Maps that are modified, and copies of the root.
    r#"<$m := dict><if TEST><$_ := set $m "k" .V><end><values $m | join "">"#,
    r#"<$m := dict "k" .V><$n := $m><if not TEST><$_ := unset $n "k"><end><values $m | join "">"#,
    r#"<(mergeOverwrite (dict "k" .V) (ternary (dict) (dict "k" "-") TEST)).k>"#,
    r#"<$m := pick . "V" "builtin"><if TEST><$m.V><end>"#,
    r#"<$m := merge (dict) .><if TEST><$m.V><end>"#,
    r#"<index . (ternary "V" "builtin" TEST) | toString | trunc 1>"#,
];

const BLOCK_OPENERS: [&str; 6] = [
    "if",
    "with",
    "range",
    "with $x :=",
    "range $x :=",
    "range $_, $x :=",
];

/// The part of a template that a statement is in. The `define` must not call itself.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TemplatePart {
    Main,
    Define,
}

/// Wraps code in the delimiters of a Go template action.
pub fn action(code: &str) -> String {
    ["{{ ", code, " }}"].concat()
}

pub struct Generator {
    rng: Rng,
}

impl Generator {
    pub fn with_seed(seed: u64) -> Generator {
        Generator {
            rng: Rng::with_seed(seed),
        }
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.rng.usize(..choices.len())]
    }

    /// Returns true in about one of `count` calls.
    pub fn one_in(&mut self, count: usize) -> bool {
        self.rng.usize(..count) == 0
    }

    /// Generates a YAML value. Its fields have the names of the variables, so that a test fails if
    /// the analysis loses track of dot.
    pub fn value(&mut self, depth: usize) -> String {
        let forms = if depth == 0 { 2 } else { 6 };
        match self.rng.usize(..forms) {
            0 => self.pick(&VARIABLES).to_owned(),
            1 => self.pick(&["''", "true", "false", "7"]).to_owned(),
            2 => format!("[{}]", self.value(depth - 1)),
            _ => {
                let fields = VARIABLES.map(|key| format!("{key}: {}", self.value(depth - 1)));
                format!("{{{}}}", fields.join(", "))
            }
        }
    }

    /// Generates a boolean that depends only on the place.
    pub fn place_test(&mut self, builtin: &str) -> String {
        self.pick(&PLACE_TESTS).replace('B', builtin)
    }

    /// Generates actions that print a variable only on some places.
    pub fn guarded_print(&mut self, variable: &str) -> String {
        let first = self.place_test("$.builtin");
        let second = self.place_test("$.builtin");
        let test = match self.rng.usize(..3) {
            0 => first,
            1 => format!("(not {first})"),
            _ => format!("(or {first} {second})"),
        };

        self.pick(&GUARDED_PRINTS)
            .replace('<', "{{ ")
            .replace('>', " }}")
            .replace('V', variable)
            .replace("TEST", &test)
    }

    fn operand(&mut self, depth: usize) -> String {
        let key = self.pick(&VARIABLES);
        let base = self.pick(&[".", "$", "$x"]);
        if depth == 0 || self.one_in(3) {
            if self.one_in(5) {
                return base.to_owned();
            }
            return format!("{}.{key}", base.trim_end_matches('.'));
        }

        let first = self.operand(depth - 1);
        let second = self.operand(0);
        match self.rng.usize(..29) {
            0 => format!(r#"(index {base} "{key}")"#),
            1 => format!(r#"(get {base} "{key}")"#),
            2 => format!(r#"(dig "{key}" {first} {base})"#),
            3 => format!(r#"(hasKey {base} "{key}")"#),
            4 => format!(r#"(pluck "{key}" {base} | first)"#),
            5 => format!("({first} | default {second})"),
            6 => {
                let function = self.pick(&["and", "or", "coalesce", "list"]);
                format!("({function} {first} {second})")
            }
            7 => format!(r#"(dict "{key}" {first} "a" {second})"#),
            8 => format!("(ternary {first} {base} (empty {second}))"),
            9 => format!("(index {base} (toString {first}))"),
            10 => format!("(or {first} {base}).{key}"),
            11 => format!(r#"(set (dict) "{key}" {first})"#),
            12 => format!("(len {base})"),
            13 => self.place_test("$.builtin"),
            14 => format!(
                "(ternary {first} {second} {})",
                self.place_test("$.builtin")
            ),
            15 => {
                let function = self.pick(&["and", "or"]);
                format!("({function} {first} {})", self.place_test("$.builtin"))
            }
            16 => format!("(toJson {first})"),
            17 => format!(r#"(eq (toString {first}) "a")"#),
            18..28 => self.collection_call(base, &first, &second),
            _ => format!("(not {first})"),
        }
    }

    /// Generates a call of one of sprig's functions for maps and lists. `base` may be a map.
    fn collection_call(&mut self, base: &str, first: &str, second: &str) -> String {
        let key = self.pick(&VARIABLES);
        match self.rng.usize(..10) {
            0 => format!(r#"(pick {base} "{key}" "a")"#),
            1 => format!(r#"(omit {base} "{key}" "builtin")"#),
            2 => {
                let function = self.pick(&["merge", "mergeOverwrite"]);
                format!(r#"({function} (dict "{key}" {first}) {base})"#)
            }
            3 => format!(r#"(set {base} "{key}" (toJson {first}))"#),
            4 => format!(r#"(unset {base} "{key}")"#),
            5 => format!("(deepCopy {base}).{key}"),
            6 => {
                let function = self.pick(&["first", "last"]);
                format!("(list {first} {second} | compact | {function})")
            }
            7 => {
                let test = self.place_test("$.builtin");
                format!(r#"(get (dict "true" {first} "false" {second}) (toString {test}))"#)
            }
            8 => format!("(list {first} {second} | uniq | first)"),
            _ => format!("(has {first} (list {second}))"),
        }
    }

    fn statement(&mut self, depth: usize, part: TemplatePart) -> String {
        let operand = self.operand(2);
        let forms = if depth == 0 { 5 } else { 9 };
        match self.rng.usize(..forms) {
            0 | 1 => action(&format!("$x {} {operand}", self.pick(&[":=", "="]))),
            2 if part == TemplatePart::Main => action(&format!(r#"template "t" {operand}"#)),
            2..5 => action(&format!("toJson {operand} | b64enc")),
            _ => {
                let keyword = self.pick(&BLOCK_OPENERS);
                let mut body = self.pick(&["y", ""]).to_owned();
                if keyword.starts_with("range") && self.one_in(2) {
                    body += &action(&format!("if {}", self.operand(1)));
                    body += self.pick(&["{{ break }}{{ end }}", "{{ continue }}{{ end }}"]);
                }
                body += &self.statements(depth - 1, part);

                let opener = action(&format!("{keyword} {operand}"));
                let otherwise = self.pick(&["n", ""]).to_owned() + &self.statements(0, part);
                [&opener, &body, "{{ else }}", &otherwise, "{{ end }}"].concat()
            }
        }
    }

    fn statements(&mut self, depth: usize, part: TemplatePart) -> String {
        let count = self.rng.usize(1..3);
        (0..count).map(|_| self.statement(depth, part)).collect()
    }

    fn template(&mut self) -> String {
        let define = self.statements(0, TemplatePart::Define);
        let main = self.statements(2, TemplatePart::Main);
        [
            r#"{{ define "t" }}{{ $x := . }}"#,
            &define,
            "{{ end }}{{ $x := . }}v",
            &main,
        ]
        .concat()
    }

    fn patch(&mut self, name: &str) -> String {
        let mut text = format!("- name: {name}\n");
        if self.one_in(4) {
            let opener = action(&format!("if {}", self.operand(1)));
            text += &["  enabledIf: '{{ $x := . }}", &opener, "true{{ end }}'\n"].concat();
        }

        let template = self.template();
        let source = if self.one_in(6) {
            format!("variable: {}", self.pick(&VARIABLES))
        } else {
            format!("template: '{template}'")
        };
        text += "  definitions:\n";
        text += &format!("  - selector: {}\n", self.pick(&SELECTORS));
        text += &format!(
            "    jsonPatches: [{{op: add, path: /spec/{name}, valueFrom: {{{source}}}}}]\n"
        );
        text
    }

    /// Generates a class with one to three patches, and variables that accept any value.
    pub fn class(&mut self) -> String {
        let schema = "{openAPIV3Schema: {x-kubernetes-preserve-unknown-fields: true}}";
        let mut text = "variables:\n".to_owned();
        for name in VARIABLES {
            text += &format!("- {{name: {name}, required: false, schema: {schema}}}\n");
        }

        text += "patches:\n";
        for number in 0..self.rng.usize(1..4) {
            text += &self.patch(&format!("p{number}"));
        }
        text
    }
}
