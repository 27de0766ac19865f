//! What users and programs rely on: the library's items, the JSON formats, the rule ids and stored
//! files. These may gain something, and never lose anything.
//!
//! `testdata/released/` holds output of the first release. Never regenerate it to make a test pass.

use std::fmt::Debug;
use std::fs;

use pretty_assertions::assert_eq;
use serde_json::Value;
use varscope::{
    ClusterClass, Diagnostic, Error, ErrorKind, Filtered, Options, OutOfScope, Severity,
};

use crate::support::{Scratch, edited, example, in_repository};

/// The commands with JSON output. Each one's name is also that of its schema and its stored output.
const COMMANDS: [&str; 8] = [
    "request examples/patcher",
    "probe --format json --patcher nodes=python3\texamples/patcher/patcher.py examples/patcher",
    "check --format json examples/shop/store-2.yaml examples/shop/store-1.yaml loose.yaml",
    "scopes --format json examples/shop/class.yaml",
    "docs --format json fields.yaml",
    "graph --format json examples/shop/class.yaml",
    "render --format json --trace examples/shop/class.yaml examples/shop/store-1.yaml",
    "diff --format json examples/shop/class.yaml changed.yaml --with examples/shop/store-1.yaml",
];

/// The fields that hold prose, which may be reworded.
const PROSE: [&str; 6] = ["message", "help", "remark", "witness", "mermaid", "svg"];
/// The first release said that a changed default rolls machines, although it only may.
const CORRECTED_IN_DIFF: [&str; 3] = ["effect", "rolls", "mayRoll"];

/// A scratch directory with the variants of the example class that the commands name.
fn inputs() -> Scratch {
    let class = example("shop/class.yaml");

    let loose = edited(&class, "        default: r550\n", "");
    let loose = edited(
        &loose,
        "{{ .site }}/",
        "{{ .builtin.cluster.network.serviceDomain }}/",
    );

    let changed = edited(&class, "default: 4", "default: 8");
    let changed = edited(
        &changed,
        "  - name: cores\n",
        "  - name: cores\n    scope: cluster\n",
    );

    let description = "\n        description: The driver";
    let object = "type: object\n        properties: {series: {type: string, example: r550}}";
    let fields = edited(
        &class,
        &format!("type: string{description}"),
        &format!("{object}{description}"),
    );
    let fields = edited(&fields, "default: r550", "default: {}");

    let scratch = Scratch::new();
    scratch
        .write("loose.yaml", loose)
        .write("changed.yaml", changed)
        .write("fields.yaml", fields);
    scratch
}

fn released(name: &str) -> String {
    fs::read_to_string(in_repository("testdata/released").join(name)).unwrap()
}

fn schema(name: &str) -> Value {
    let text = fs::read_to_string(in_repository(&format!("schemas/{name}.json"))).unwrap();
    serde_json::from_str(&text).unwrap()
}

/// The path of the first thing that `old` has and `new` lacks.
fn first_loss(old: &Value, new: &Value, path: &str) -> Option<String> {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => old.iter().find_map(|(key, old)| {
            let is_corrected = path.starts_with("diff") && CORRECTED_IN_DIFF.contains(&&**key);
            match new.get(key) {
                Some(Value::String(_)) if PROSE.contains(&&**key) => None,
                Some(_) if is_corrected => None,
                Some(new) => first_loss(old, new, &format!("{path}/{key}")),
                None => Some(format!("{path}/{key}")),
            }
        }),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            let mut pairs = old.iter().zip(new);
            pairs.find_map(|(old, new)| first_loss(old, new, path))
        }
        _ => (old != new).then(|| path.to_owned()),
    }
}

/// Makes a schema reject the fields that it does not describe.
fn forbid_unknown_fields(schema: &mut Value) {
    let Value::Object(keywords) = schema else {
        return;
    };
    for inner in keywords.values_mut() {
        forbid_unknown_fields(inner);
    }
    if keywords.contains_key("properties") {
        keywords.insert("additionalProperties".into(), false.into());
    }
}

#[test]
fn each_json_format_keeps_what_it_had_and_fits_its_schema() {
    let scratch = inputs();
    for command in COMMANDS {
        let (name, _) = command.split_once(' ').unwrap();
        let old = serde_json::from_str(&released(&format!("{name}.json"))).unwrap();
        let new = scratch.run(command).json();
        assert_eq!(first_loss(&old, &new, name), None, "{new}");

        let mut schema = schema(name);
        forbid_unknown_fields(&mut schema);
        let validator = jsonschema::validator_for(&schema).unwrap();
        let errors: Vec<String> = validator
            .iter_errors(&new)
            .map(|error| error.to_string())
            .collect();
        assert_eq!(errors, [""; 0]);
    }
}

#[test]
fn the_schema_of_a_scope_agrees_with_check() {
    let validator = jsonschema::validator_for(&schema("scope")).unwrap();
    for scope in [
        r#""workers""#,
        r#"["cluster", "machineDeployment:g*"]"#,
        r#""controlPlane, machineDeployment""#,
        r#""worker""#,
        "[]",
        r#""cluster:a""#,
        "3",
    ] {
        let name = "  - name: cores\n";
        let text = edited(
            &example("shop/class.yaml"),
            name,
            &format!("{name}    scope: {scope}\n"),
        );
        let findings = ClusterClass::parse("k", &text).unwrap().validate();
        let is_accepted = findings
            .iter()
            .all(|finding| finding.rule() != "scope-invalid");

        let fits_schema = validator.is_valid(&serde_json::from_str(scope).unwrap());
        assert_eq!(fits_schema, is_accepted, "{scope}");
    }
}

#[test]
fn no_rule_id_is_lost() {
    let listed = Scratch::new().run("explain").out;
    let current: Vec<&str> = listed
        .lines()
        .filter_map(|line| line.split(' ').next())
        .collect();
    for id in released("rules.txt").lines() {
        assert!(current.contains(&id), "{id} is gone");
    }
}

#[test]
fn all_three_spellings_of_a_scope_still_open() {
    let scratch = Scratch::new();
    scratch.write("k.yaml", released("tags.yaml"));
    let report = scratch.run("scopes --format json k.yaml").json();

    let variables = report["classes"][0]["variables"].as_array().unwrap();
    let declared: Vec<String> = variables
        .iter()
        .map(|own| own["declared"].to_string())
        .collect();
    assert_eq!(
        declared,
        [
            r#"["controlPlane","workers"]"#,
            r#"["cluster","machineDeployment:gpu-*"]"#,
            r#"["machinePool"]"#
        ]
    );
}

#[test]
fn a_template_for_the_first_release_writes_the_same_page() {
    let scratch = Scratch::new();
    scratch.write("t.hbs", released("page.md.hbs"));
    assert_eq!(
        scratch.run("docs --template t.hbs examples/shop").out,
        released("page.md")
    );
}

/// A directory `r` with a class, its Clusters, and what the first release stored for them.
fn adopted_repository() -> Scratch {
    let scratch = Scratch::new();
    for entry in fs::read_dir(in_repository("testdata/released/adopted")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        scratch.write(&format!("r/{name}"), released(&format!("adopted/{name}")));
    }
    scratch
}

#[test]
fn a_baseline_of_version_1_still_hides_its_findings_and_can_be_upgraded() {
    let scratch = adopted_repository();
    // A baseline does not record notes.
    let command = "check --format json --disable schema-missing r";
    let check = || scratch.run(&format!("{command} --baseline r/varscope.baseline"));
    assert_eq!(scratch.run(command).findings().len(), 3);
    assert_eq!(check().findings(), [""; 0]);
    assert!(
        check()
            .err
            .contains("upgrade it with `--write-baseline r/varscope.baseline`")
    );

    scratch.run("check --write-baseline r/varscope.baseline r");
    assert!(
        scratch
            .read("r/varscope.baseline")
            .starts_with("# varscope baseline, version 2\n")
    );
    assert_eq!(check().findings(), [""; 0]);
    assert!(!check().err.contains("note:"));
}

#[test]
fn a_test_file_and_its_snapshot_still_pass() {
    let ran = adopted_repository().run("test r");
    assert_eq!(ran.code, 0, "{}{}", ran.out, ran.err);
    assert!(ran.err.contains("3 passed"), "{}", ran.err);
}

/// Compiles only for a type that threads can share.
fn shareable<T: Send + Sync + Debug + 'static>(value: T) -> T {
    value
}

/// Written against the first release, like the next test. Together they use every public item.
#[test]
fn a_program_that_checks_a_cluster_still_builds_and_runs() -> Result<(), Error> {
    let options: Options = Options::default()
        .annotation_key("varscope/scope")
        .set("NAME", "store-2")
        .rule("scope-missing", true)?;
    let class = ClusterClass::parse_with("k.yaml", &example("shop/class.yaml"), &options)?;
    let class: ClusterClass = shareable(class);
    assert_eq!(class.name(), "shop");
    assert_eq!(class.validate().len(), 2);

    let cluster = example("shop/store-2.yaml").replace("store-2", "${NAME}");
    let findings: Vec<Diagnostic> = shareable(class.check_cluster("c.yaml", &cluster));
    let first: &Diagnostic = &findings[0];
    assert_eq!(first.rule(), "override-out-of-scope");
    assert_eq!(first.severity(), Severity::Error);
    assert_eq!(first.file(), "c.yaml");
    assert_eq!((first.line(), first.column()), (17usize, 20usize));
    assert!(first.help().is_some());
    assert!(first.to_string().ends_with(first.message()));

    assert!(Severity::Note < Severity::Warning);
    assert_eq!(Severity::Warning.as_str(), "warning");
    Ok(())
}

#[test]
fn a_program_that_filters_a_request_still_builds_and_runs() -> Result<(), Error> {
    let vault = ClusterClass::parse("k.yaml", &example("vault/class.yaml"))?;
    let out_of_scope = r#"{"items": [{"variables": [
        {"name": "etcdKey", "value": "k"},
        {"name": "builtin", "value": {"machineDeployment": {"class": "general"}}}
    ]}]}"#;

    let Filtered {
        request, dropped, ..
    } = vault.filter("secrets", out_of_scope, OutOfScope::Drop)?;
    assert!(!request.contains("etcdKey"));
    assert_eq!(dropped.len(), 1);

    let refusal = vault.filter("secrets", out_of_scope, OutOfScope::Refuse);
    let refusal: Error = shareable(refusal.unwrap_err());
    assert_eq!(refusal.kind(), ErrorKind::OutOfScope);
    assert_eq!(
        ClusterClass::parse("k.yaml", "").unwrap_err().kind(),
        ErrorKind::Input
    );
    Ok(())
}
