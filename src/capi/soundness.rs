//! The law that ties the graph to the renderer: a variable that the graph does not see read on a place cannot
//! change what is rendered there. And its converse: tags that match what rendering shows give no error.

use super::model::Cluster;
use super::topology::{Engine, Topology, Values};
use crate::analysis::in_pool;
use crate::testing::{analysis, completed};

const VARIABLES: [&str; 5] = ["a", "b", "c", "d", "e"];
const SELECTORS: [&str; 5] = [
    "*infrastructure",
    "*controlPlane",
    "*workers",
    "*gpu",
    "*machines",
];

struct Generator(fastrand::Rng);

impl Generator {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.0.usize(..choices.len())]
    }

    /// Fields have the names of variables, so that losing track of dot shows.
    fn value(&mut self, depth: usize) -> String {
        match self.0.usize(..if depth == 0 { 2 } else { 6 }) {
            0 => self.pick(&VARIABLES).to_owned(),
            1 => self.pick(&["''", "true", "false", "7"]).to_owned(),
            2 => format!("[{}]", self.value(depth - 1)),
            _ => format!(
                "{{{}}}",
                VARIABLES
                    .map(|key| format!("{key}: {}", self.value(depth - 1)))
                    .join(", ")
            ),
        }
    }

    /// A boolean that depends on the place alone.
    fn place_test(&mut self, root: &str) -> String {
        let tests = [
            "(not (empty B.controlPlane))",
            "(hasKey B \"machinePool\")",
            "(eq (B.machineDeployment.class | default \"\") \"gpu\")",
            "(hasPrefix \"g\" (dig \"machineDeployment\" \"class\" \"\" B))",
            "(has B.machineDeployment.class (list \"general\"))",
            "(regexMatch \"^s\" (toString B.machinePool.class))",
            "(ne (default (dict) B.machineDeployment).class \"gpu\")",
        ];
        self.pick(&tests).replace('B', &format!("{root}.builtin"))
    }

    /// Prints a variable on the places that pass some tests, in one of the ways that authors have.
    fn guarded_print(&mut self, variable: &str) -> String {
        let (one, two) = (self.place_test("$"), self.place_test("$"));
        let test = [
            one.clone(),
            format!("(not {one})"),
            format!("(or {one} {two})"),
        ][self.0.usize(..3)]
        .clone();
        let ways = [
            "<if TEST><.V><end>",
            "<ternary .V \"-\" TEST>",
            "<$on := false><if TEST><$on = true><end><if $on><.V><end>",
            "<$v := .V | upper><with TEST><$v><else>-<end>",
            "<$v := \"-\"><if TEST><$v = .V><end><$v>",
            "<$role := \"a\"><if TEST><$role = \"b\"><end><if hasSuffix \"b\" $role><.V><end>",
            "<if and (eq .V \"a\") TEST>a<end>",
            "<template \"V\" (dict \"root\" $ \"on\" TEST)><define \"V\"><if .on><.root.V><end><end>",
        ];
        self.pick(&ways)
            .replace('<', "{{ ")
            .replace('>', " }}")
            .replace('V', variable)
            .replace("TEST", &test)
    }

    fn operand(&mut self, depth: usize) -> String {
        let (key, base) = (self.pick(&VARIABLES), self.pick(&[".", "$", "$x"]));
        if depth == 0 || self.0.usize(..3) == 0 {
            return if self.0.usize(..5) == 0 {
                base.to_owned()
            } else {
                format!("{}.{key}", base.trim_end_matches('.'))
            };
        }
        let (one, two) = (self.operand(depth - 1), self.operand(0));
        match self.0.usize(..19) {
            0 => format!("(index {base} \"{key}\")"),
            1 => format!("(get {base} \"{key}\")"),
            2 => format!("(dig \"{key}\" {one} {base})"),
            3 => format!("(hasKey {base} \"{key}\")"),
            4 => format!("(pluck \"{key}\" {base} | first)"),
            5 => format!("({one} | default {two})"),
            6 => format!(
                "({} {one} {two})",
                self.pick(&["and", "or", "coalesce", "list"])
            ),
            7 => format!("(dict \"{key}\" {one} \"a\" {two})"),
            8 => format!("(ternary {one} {base} (empty {two}))"),
            9 => format!("(index {base} (toString {one}))"),
            10 => format!("(or {one} {base}).{key}"),
            11 => format!("(set (dict) \"{key}\" {one})"),
            12 => format!("(len {base})"),
            13 => self.place_test("$").to_owned(),
            14 => format!("(ternary {one} {two} {})", self.place_test("$")),
            15 => format!(
                "({} {one} {})",
                self.pick(&["and", "or"]),
                self.place_test("$")
            ),
            16 => format!("(toJson {one})"),
            17 => format!("(eq (toString {one}) \"a\")"),
            _ => format!("(not {one})"),
        }
    }

    fn body(&mut self, depth: usize, may_call: bool) -> String {
        let statements = (0..self.0.usize(1..3)).map(|_| {
            let operand = self.operand(2);
            match self.0.usize(..if depth == 0 { 5 } else { 9 }) {
                0 => format!("{{{{ $x {} {operand} }}}}", self.pick(&[":=", "="])),
                1 if may_call => format!("{{{{ template \"t\" {operand} }}}}"),
                1..5 => format!("{{{{ toJson {operand} | b64enc }}}}"),
                _ => {
                    let keyword = self.pick(&[
                        "if",
                        "with",
                        "range",
                        "with $x :=",
                        "range $x :=",
                        "range $_, $x :=",
                    ]);
                    format!(
                        "{{{{ {keyword} {operand} }}}}y{}{{{{ else }}}}n{}{{{{ end }}}}",
                        self.body(depth - 1, may_call),
                        self.body(0, may_call)
                    )
                }
            }
        });
        statements.collect()
    }

    fn class(&mut self) -> String {
        let mut text = "variables:\n".to_owned();
        text.extend(VARIABLES.map(|name| {
            format!("- {{name: {name}, required: false, schema: {{openAPIV3Schema: {{x-kubernetes-preserve-unknown-fields: true}}}}}}\n")
        }));
        text += "patches:\n";
        for number in 0..self.0.usize(1..4) {
            text += &format!("- name: p{number}\n");
            if self.0.usize(..4) == 0 {
                text += &format!(
                    "  enabledIf: '{{{{ $x := . }}}}{{{{ if {} }}}}true{{{{ end }}}}'\n",
                    self.operand(1)
                );
            }
            let template = format!(
                "{{{{ define \"t\" }}}}{{{{ $x := . }}}}{}{{{{ end }}}}{{{{ $x := . }}}}v{}",
                self.body(0, false),
                self.body(2, true)
            );
            let source = if self.0.usize(..6) == 0 {
                format!("variable: {}", self.pick(&VARIABLES))
            } else {
                format!("template: '{template}'")
            };
            text += &format!(
                "  definitions:\n  - selector: {}\n    jsonPatches: [{{op: add, path: /spec/p{number}, valueFrom: {{{source}}}}}]\n",
                self.pick(&SELECTORS)
            );
        }
        text
    }
}

fn cluster(values: &[Option<String>]) -> String {
    let set = VARIABLES
        .iter()
        .zip(values)
        .filter_map(|(name, value)| Some(format!("{{name: {name}, value: {}}}", value.as_ref()?)));
    let workers = "{machineDeployments: [{name: w, class: general}, {name: g, class: gpu}], machinePools: [{name: s, class: spot}]}";
    format!(
        "---\ntopology:\n  variables: [{}]\n  workers: {workers}\n",
        set.collect::<Vec<_>>().join(", ")
    )
}

#[test]
fn a_variable_changes_nothing_on_a_place_where_the_graph_has_no_read() {
    let (mut unread, mut changed) = (0, 0);
    for seed in 0..300 {
        let mut generator = Generator(fastrand::Rng::with_seed(seed));
        let base = VARIABLES.map(|_| Some(generator.value(2)));
        let mut text = generator.class() + &cluster(&base);
        for variable in 0..VARIABLES.len() {
            let mut values = base.clone();
            values[variable] = (generator.0.usize(..4) > 0).then(|| generator.value(2));
            text += &cluster(&values);
        }
        let analysis = analysis(&completed(&text), Default::default());
        let (class, usage) = (
            &analysis.classes.all[0].class,
            &analysis.classes.all[0].usage,
        );
        assert!(
            class
                .expressions
                .iter()
                .all(|expression| !expression.is_opaque()),
            "seed {seed} does not parse"
        );
        let (documents, _) = in_pool(|| analysis.index.collect("Cluster", |_| true));
        let renderings = documents.iter().map(|document| {
            let cluster = Cluster::read(document).unwrap();
            let topology = Topology {
                class,
                cluster: &cluster,
                values: &Values::of(class, &cluster),
            };
            let [fresh, reused] =
                [false, true].map(|reuses| Engine::new(class, reuses).render(topology, None).items);
            assert!(
                fresh.iter().zip(&reused).all(|(a, b)| a.object == b.object),
                "reuse changes seed {seed}"
            );
            fresh
        });
        let renderings: Vec<_> = renderings.collect();
        for (variable, after) in renderings[1..].iter().enumerate() {
            for (before, after) in renderings[0].iter().zip(after) {
                let is_read =
                    usage.variables[variable].reaches[class.templates[before.template].place];
                assert!(
                    is_read || before.object == after.object,
                    "seed {seed} misses a read of {}:\n{text}",
                    VARIABLES[variable]
                );
                let is_patched = class
                    .patches
                    .iter()
                    .any(|patch| !patch.operations_by_template[before.template].is_empty());
                unread += usize::from(is_patched && !is_read);
                changed += usize::from(before.object != after.object);
            }
        }
    }
    assert!(
        unread > 500 && changed > 500,
        "the classes are too dull to show anything: {unread}, {changed}"
    );
}

#[test]
fn tags_that_match_what_rendering_shows_give_no_error() {
    let mut narrowed = 0;
    for seed in 0..100 {
        let mut generator = Generator(fastrand::Rng::with_seed(seed));
        let template: String = VARIABLES
            .map(|variable| generator.guarded_print(variable))
            .join(" ");
        let switch = format!(
            "{{{{ ternary \"true\" \"false\" (or {} {}) }}}}",
            generator.place_test(""),
            generator.place_test("")
        );
        let switch = if seed % 3 == 0 {
            format!("  enabledIf: '{switch}'\n")
        } else {
            String::new()
        };
        let operation = format!(
            "jsonPatches: [{{op: add, path: /spec/p, valueFrom: {{template: 'v {template}'}}}}]"
        );
        let selector = "{apiVersion: demo.example.com/v1, kind: DemoMachineTemplate, matchResources: \
                        {controlPlane: true, machineDeploymentClass: {names: ['*']}, machinePoolClass: {names: ['*']}}}";
        let class_with = |scopes: &[String]| {
            let schema = "required: true, schema: {openAPIV3Schema: {type: string}}";
            let variables = VARIABLES
                .iter()
                .zip(scopes)
                .map(|(name, scope)| format!("- {{name: {name}, {scope}{schema}}}\n"));
            let patches = format!(
                "patches:\n- name: p\n{switch}  definitions:\n  - selector: {selector}\n    {operation}\n"
            );
            format!("variables:\n{}{patches}", variables.collect::<String>())
        };
        let mut text = class_with(&VARIABLES.map(|_| String::new()))
            + &cluster(&VARIABLES.map(|_| Some("a".to_owned())));
        for changed in VARIABLES {
            text += &cluster(
                &VARIABLES.map(|name| Some(if name == changed { "b" } else { "a" }.to_owned())),
            );
        }
        let analysis = analysis(&completed(&text), Default::default());
        let (class, usage) = (
            &analysis.classes.all[0].class,
            &analysis.classes.all[0].usage,
        );
        let render = |document: &crate::input::Document| {
            let cluster = Cluster::read(document).unwrap();
            Engine::new(class, true)
                .render(
                    Topology {
                        class,
                        cluster: &cluster,
                        values: &Values::of(class, &cluster),
                    },
                    None,
                )
                .items
        };
        let renderings: Vec<_> = in_pool(|| analysis.index.collect("Cluster", |_| true))
            .0
            .iter()
            .map(render)
            .collect();
        let mut scopes = Vec::new();
        for (used, after) in usage.variables.iter().zip(&renderings[1..]) {
            let changed = renderings[0]
                .iter()
                .zip(after)
                .filter(|(before, after)| before.object != after.object);
            let shown: Vec<&str> = changed
                .map(|(item, _)| &*class.places[class.templates[item.template].place].name)
                .collect();
            let read: Vec<&str> = class
                .places
                .iter()
                .zip(&used.read_on)
                .filter(|it| *it.1)
                .map(|it| &*it.0.name)
                .collect();
            assert_eq!(read, shown, "seed {seed}:\n{text}");
            narrowed += usize::from((1..4).contains(&shown.len()));
            scopes.push(if shown.is_empty() {
                String::new()
            } else {
                format!("scope: '{}', ", shown.join(","))
            });
        }
        let found = crate::testing::check(&completed(&class_with(&scopes)), None);
        assert!(
            !found.iter().any(|finding| finding.is_error()),
            "seed {seed}: {found:#?}"
        );
    }
    assert!(
        narrowed > 300,
        "the classes are too dull to show anything: {narrowed}"
    );
}
