//! What programs rely on: the library's items, the JSON formats and the rule ids. These may gain, and never lose.
//!
//! `testdata/released/` holds output of the first release. Never regenerate it to make a test pass.

use crate::support::{Scratch, edited, example, in_repository};
use serde_json::Value;

const COMMANDS: [(&str, &str); 8] = [
    ("request", "request examples/patcher"),
    (
        "probe",
        "probe --format json --patcher nodes=python3\texamples/patcher/patcher.py examples/patcher",
    ),
    (
        "check",
        "check --format json examples/shop/store-2.yaml examples/shop/store-1.yaml loose.yaml",
    ),
    ("scopes", "scopes --format json examples/shop/class.yaml"),
    ("docs", "docs --format json fields.yaml"),
    ("graph", "graph --format json examples/shop/class.yaml"),
    (
        "render",
        "render --format json --trace examples/shop/class.yaml examples/shop/store-1.yaml",
    ),
    (
        "diff",
        "diff --format json examples/shop/class.yaml changed.yaml --with examples/shop/store-1.yaml",
    ),
];

fn output(line: &str) -> Value {
    let (scratch, class) = (Scratch::new(), example("shop/class.yaml"));
    scratch.write(
        "loose.yaml",
        edited(
            &edited(&class, "        default: r550\n", ""),
            "{{ .site }}/",
            "{{ .builtin.cluster.network.serviceDomain }}/",
        ),
    );
    scratch.write(
        "changed.yaml",
        edited(
            &edited(&class, "default: 4", "default: 8"),
            "  - name: cores\n",
            "  - name: cores\n    scope: cluster\n",
        ),
    );
    let object = "type: object\n        properties: {series: {type: string, example: r550}}";
    scratch.write(
        "fields.yaml",
        edited(
            &edited(
                &class,
                "type: string\n        description: The driver",
                &format!("{object}\n        description: The driver"),
            ),
            "default: r550",
            "default: {}",
        ),
    );
    scratch.run(line).json()
}

fn stored(path: &str) -> Value {
    serde_json::from_str(&std::fs::read_to_string(in_repository(path)).unwrap_or_default())
        .unwrap_or_default()
}

/// Where `now` no longer has what `was` had. Prose may be reworded.
fn lost(was: &Value, now: &Value, path: &str) -> Option<String> {
    match (was, now) {
        (Value::Object(was), Value::Object(now)) => {
            was.iter().find_map(|(key, was)| match now.get(key) {
                Some(Value::String(_))
                    if ["message", "help", "remark", "witness", "mermaid", "svg"]
                        .contains(&key.as_str()) =>
                {
                    None
                }
                // A changed default was said to roll machines, which it only may.
                Some(_)
                    if path.starts_with("diff")
                        && ["effect", "rolls", "mayRoll"].contains(&key.as_str()) =>
                {
                    None
                }
                Some(now) => lost(was, now, &format!("{path}/{key}")),
                None => Some(format!("{path}/{key}")),
            })
        }
        (Value::Array(was), Value::Array(now)) if was.len() == now.len() => was
            .iter()
            .zip(now)
            .find_map(|(was, now)| lost(was, now, path)),
        _ => (was != now).then(|| path.to_owned()),
    }
}

/// The schema with no room for fields that it does not describe.
fn closed(mut schema: Value) -> Value {
    if let Value::Object(keywords) = &mut schema {
        keywords
            .values_mut()
            .for_each(|inner| *inner = closed(inner.take()));
        if keywords.contains_key("properties") {
            keywords.insert("additionalProperties".into(), false.into());
        }
    }
    schema
}

#[test]
fn each_json_format_keeps_what_it_had_and_fits_its_schema() {
    for (name, line) in COMMANDS {
        let now = output(line);
        assert_eq!(
            lost(
                &stored(&format!("testdata/released/{name}.json")),
                &now,
                name
            ),
            None,
            "{now}"
        );
        let validator =
            jsonschema::validator_for(&closed(stored(&format!("schemas/{name}.json")))).unwrap();
        assert_eq!(
            validator
                .iter_errors(&now)
                .map(|error| error.to_string())
                .collect::<Vec<_>>(),
            [""; 0]
        );
    }
}

#[test]
fn the_schema_of_a_scope_agrees_with_check() {
    let validator = jsonschema::validator_for(&stored("schemas/scope.json")).unwrap();
    let scopes = [
        r#""workers""#,
        r#"["cluster", "machineDeployment:g*"]"#,
        r#""controlPlane, machineDeployment""#,
        r#""worker""#,
        "[]",
        r#""cluster:a""#,
        "3",
    ];
    for scope in scopes {
        let class = edited(
            &example("shop/class.yaml"),
            "  - name: cores\n",
            &format!("  - name: cores\n    scope: {scope}\n"),
        );
        let is_taken = !varscope::ClusterClass::parse("k", &class)
            .unwrap()
            .validate()
            .iter()
            .any(|it| it.rule() == "scope-invalid");
        assert_eq!(
            validator.is_valid(&serde_json::from_str(scope).unwrap()),
            is_taken,
            "{scope}"
        );
    }
}

#[test]
fn no_rule_id_is_lost() {
    let listed = Scratch::new().run("explain").out;
    let now: Vec<&str> = listed
        .lines()
        .filter_map(|line| line.split(' ').next())
        .collect();
    let released = std::fs::read_to_string(in_repository("testdata/released/rules.txt")).unwrap();
    assert_eq!(
        released
            .lines()
            .filter(|id| !now.contains(id))
            .collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn all_three_spellings_of_a_scope_still_open() {
    let scratch = Scratch::new();
    let found = scratch
        .write(
            "k.yaml",
            std::fs::read(in_repository("testdata/released/tags.yaml")).unwrap(),
        )
        .run("scopes --format json k.yaml")
        .json();
    let declared: Vec<String> = found["classes"][0]["variables"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["declared"].to_string())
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
    let read = |name: &str| {
        std::fs::read_to_string(in_repository("testdata/released").join(name)).unwrap()
    };
    let ran = Scratch::new()
        .write("t.hbs", read("page.md.hbs"))
        .run("docs --template t.hbs examples/shop");
    assert_eq!(ran.out, read("page.md"));
}

/// A program written against the first release, which uses every public item.
#[test]
fn a_program_against_the_facade_still_builds_and_runs() -> Result<(), varscope::Error> {
    use varscope::{
        ClusterClass, Diagnostic, Error, ErrorKind, Filtered, Options, OutOfScope, Severity,
    };
    fn shareable<T: Send + Sync + std::fmt::Debug + 'static>(value: T) -> T {
        value
    }

    let options: Options = Options::default()
        .annotation_key("varscope/scope")
        .set("NAME", "store-2")
        .rule("scope-missing", true)?;
    let class: ClusterClass = shareable(ClusterClass::parse_with(
        "k.yaml",
        &example("shop/class.yaml"),
        &options,
    )?);
    assert_eq!((class.name(), class.validate().len()), ("shop", 2));

    let findings: Vec<Diagnostic> = shareable(class.check_cluster(
        "c.yaml",
        &example("shop/store-2.yaml").replace("store-2", "${NAME}"),
    ));
    let first: &Diagnostic = &findings[0];
    assert_eq!(
        (
            first.rule(),
            first.severity(),
            first.file(),
            first.line(),
            first.column()
        ),
        (
            "override-out-of-scope",
            Severity::Error,
            "c.yaml",
            17usize,
            20usize
        )
    );
    assert!(first.help().is_some() && first.to_string().ends_with(first.message()));
    assert!(Severity::Note < Severity::Warning && Severity::Warning.as_str() == "warning");

    let vault = ClusterClass::parse("k.yaml", &example("vault/class.yaml"))?;
    let stray = r#"{"items": [{"variables": [{"name": "etcdKey", "value": "k"}, {"name": "builtin", "value": {"machineDeployment": {"class": "general"}}}]}]}"#;
    let Filtered {
        request, dropped, ..
    } = vault.filter("secrets", stray, OutOfScope::Drop)?;
    assert!(!request.contains("etcdKey") && dropped.len() == 1);
    let refusal: Error = shareable(
        vault
            .filter("secrets", stray, OutOfScope::Refuse)
            .unwrap_err(),
    );
    assert_eq!(
        [
            refusal.kind(),
            ClusterClass::parse("k.yaml", "").unwrap_err().kind()
        ],
        [ErrorKind::OutOfScope, ErrorKind::Input]
    );
    Ok(())
}
