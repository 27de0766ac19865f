//! What `fuzz/run` feeds. Each target takes any bytes, and must return soon and without a panic.

use std::sync::LazyLock;

use crate::analysis::in_pool;
use crate::analysis::{Analysis, Settings};
use crate::capi::patcher::filter::{FilterPolicy, Request};
use crate::capi::rewrite::tag::{ExistingTags, Plan, TagRequest};
use crate::crossplane::field_path;
use crate::finding::fix::Edit;
use crate::input::{Input, Substitutions};
use crate::lang::cel::{self, Budget, CelValue};
use crate::lang::gotemplate::{self, flow};
use crate::report;
use crate::text::{Source, Span};
use crate::value::{Path, Pointer, Step, Value, placeholder};
use crate::yaml::edit::FieldEdit;
use crate::yaml::{self, Content, Editor, Node};

/// Runs the target with this name.
pub fn run(target: &str, bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    match target {
        "yaml" => any_yaml(&text),
        "edits" => edits(&text),
        "placeholders" => placeholders(&text),
        "templates" => template(&text),
        "cel" => cel_rule(&text),
        "paths" => paths(&text),
        "tags" => tags(&text),
        "http" => http(bytes),
        _ => check(&text, Settings::default()),
    }
}

fn any_yaml(text: &str) {
    fn locate_all(source: &Source, node: &Node) {
        let length = node.as_str().map_or(0, str::len);
        source
            .locate_within(node, Span::new(length / 2, length))
            .underlined_text();
        match &node.content {
            Content::List(items) => items
                .iter()
                .take(50)
                .for_each(|item| locate_all(source, item)),
            Content::Map(entries) => entries
                .iter()
                .take(50)
                .for_each(|entry| locate_all(source, &entry.value)),
            Content::Scalar(_) => {}
        }
    }
    assert!(yaml::parsers_agree(text));
    let source = Source::new("f".into(), 1, text.to_owned());
    match yaml::parse(text) {
        Ok(parsed) => locate_all(&source, &parsed.root),
        Err(error) => _ = source.locate(error.span).underlined_text(),
    }
}

/// Each edit of `check --fix` and `migrate`, on each of the first paths of a document.
fn edits(text: &str) {
    let Ok(first) = Editor::new(text) else {
        return;
    };
    let mut paths = vec![Path::default()];
    for next in 0..30 {
        let Some((path, node)) = paths
            .get(next)
            .and_then(|path| Some((path.clone(), first.node(path)?)))
        else {
            break;
        };
        let keys = node
            .entries()
            .iter()
            .map(|entry| Step::Key(entry.key.clone()));
        paths.extend(
            keys.chain((0..node.items().len()).map(Step::Index))
                .take(4)
                .map(|step| path.child(step)),
        );
    }
    let (elsewhere, values) = (
        Path::from_keys(["moved", "here"]),
        ["é: b", "a\nb"].map(Value::from),
    );
    for path in &paths[1..] {
        let mut edits = vec![
            FieldEdit::Remove(path.clone()),
            FieldEdit::Move(path.clone(), elsewhere.clone()),
            FieldEdit::ListEntries(path.clone()),
        ];
        edits.extend(
            values
                .clone()
                .map(|value| FieldEdit::Set(path.clone(), value)),
        );
        for edit in edits {
            let mut editor = first.clone().editing_anchors();
            if editor.apply(vec![edit]).is_ok() {
                assert!(yaml::parse_document(editor.text()).is_ok(), "at {path}");
            }
        }
    }
}

fn placeholders(text: &str) {
    let (first, second) = text.split_once('\n').unwrap_or((text, "${A}"));
    assert!(placeholder::may_equal(first, first) && placeholder::always_equal(first, first));
    assert_eq!(
        placeholder::may_equal(first, second),
        placeholder::may_equal(second, first)
    );
    let mut values = Substitutions::default();
    values.set("A", "é: [b\n");
    _ = values.read_env_file("f", first);
    let head =
        "apiVersion: cluster.x-k8s.io/v1beta2\nkind: ClusterClass\nspec:\n  patches:\n  - name: ";
    check(
        &format!("{head}{text}"),
        Settings {
            substitutions: Some(values),
            ..Settings::default()
        },
    );
}

fn template(text: &str) {
    static DATA: LazyLock<Value> = LazyLock::new(|| {
        serde_json::from_str(include_str!("../testdata/gotemplate/data.json")).unwrap_or_default()
    });
    if let Ok(template) = gotemplate::parse(text, &gotemplate::Options::default()) {
        flow::analyze(&template);
        _ = template
            .execute(&DATA)
            .map(|output| yaml::parse_output(&output.text));
    }
}

fn cel_rule(text: &str) {
    let values = CelValue::List(
        [
            CelValue::Int(i64::MAX),
            CelValue::text("é"),
            CelValue::Unknown,
        ]
        .into(),
    );
    if let Ok(rule) = cel::parse(text) {
        for dialect in [cel::types::Dialect::Schema, cel::types::Dialect::Kro] {
            let variable = |_: &str| {
                Some(
                    cel::types::Type::list(
                        cel::types::Type::simple("string").with_max_size(u64::MAX),
                    )
                    .with_max_size(u64::MAX),
                )
            };
            _ = cel::types::check(
                &rule,
                &cel::types::Environment {
                    dialect,
                    variable: &variable,
                },
            );
        }
        _ = cel::evaluate(&rule, &[("self".into(), values)], &mut Budget::default());
    }
}

/// A small class with one variable and one operation, whose scope, pointer and read are given.
fn class_with(scope: &str, pointer: &str, read: &str) -> String {
    let [scope, pointer, read] = [scope, pointer, read].map(Value::from);
    format!(
        "apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {{name: c, annotations: {{varscope/scopes: {scope}}}}}
spec:
  workers: {{machineDeployments: [{{class: gpu, bootstrap: {{templateRef: {{apiVersion: a/v1, kind: ATemplate, name: t}}}}}}]}}
  variables: [{{name: a, required: false, scope: {scope}, schema: {{openAPIV3Schema: {{type: object, default: {{b: [1]}}}}}}}}]
  patches:
  - name: p
    definitions:
    - selector: {{apiVersion: a/v1, kind: ATemplate, matchResources: {{machineDeploymentClass: {{names: [gpu]}}}}}}
      jsonPatches: [{{op: add, path: {pointer}, valueFrom: {{variable: {read}}}}}]
---
{{apiVersion: a/v1, kind: ATemplate, metadata: {{name: t}}, spec: {{b: [1, {{}}]}}}}"
    )
}

fn paths(text: &str) {
    _ = (
        field_path::parse(text),
        Pointer::parse(text).without_list_positions(),
    );
    check(&class_with("workers", text, text), Settings::default());
}

fn tags(text: &str) {
    check(&class_with(text, "/spec/a", "a"), Settings::default());
}

fn http(bytes: &[u8]) {
    if let Ok(mut request) = Request::parse(&String::from_utf8_lossy(bytes)) {
        _ = FilterPolicy::default().apply(&mut request);
        assert!(Request::parse(&request.to_json()).is_ok());
    }
}

/// Everything that `check` and `tag` do with a file.
fn check(text: &str, settings: Settings) {
    in_pool(|| {
        let analysis = Analysis::load(
            &[Input::Text {
                name: "f".into(),
                text: text.into(),
            }],
            settings,
        );
        _ = report::text::write(
            &mut std::io::sink(),
            &analysis.findings(Default::default()).diagnostics,
            false,
        );
        let mut plan = Plan::default();
        for analyzed in &analysis.classes.all {
            let requests = analyzed
                .class
                .variables
                .indices()
                .map(|variable| TagRequest {
                    variable,
                    tags: Some(vec!["workers".to_owned()]),
                });
            plan.add_class(analyzed, requests.collect(), ExistingTags::Overwrite);
        }
        for edit in plan.tags.into_iter().flat_map(|tag| tag.edits) {
            if let Edit::Field { source, edit, .. } = edit {
                _ = Editor::new(&source.text).and_then(|mut editor| editor.apply(vec![edit]));
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use crate::testing::in_repository;

    /// `seeds.tsv` also keeps each input that has ever crashed a target.
    #[test]
    fn no_seed_and_no_damaged_seed_causes_a_panic() {
        let seeds = std::fs::read_to_string(in_repository("testdata/fuzz/seeds.tsv")).unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        for (target, seed) in seeds.lines().map(|line| line.split_once('\t').unwrap()) {
            let seed = serde_json::from_str::<String>(seed).unwrap().into_bytes();
            for damages in (0..40).map(|round| round % 4) {
                let mut bytes = seed.clone();
                for _ in 0..damages {
                    bytes[random.usize(..seed.len())] = seed[random.usize(..seed.len())];
                }
                let returned = std::panic::catch_unwind(|| super::run(target, &bytes)).is_ok();
                assert!(returned, "{target}: {:?}", String::from_utf8_lossy(&bytes));
            }
        }
    }
}
