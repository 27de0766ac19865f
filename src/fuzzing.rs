//! The fuzz targets that `fuzz/run` feeds. Each accepts any bytes, and must return soon and without
//! a panic. Most results are ignored, because only a panic or a hang is a failure.

use std::io;
use std::sync::LazyLock;

use crate::analysis::{Analysis, Job, Settings, in_pool};
use crate::capi::patcher::filter::{FilterPolicy, Request};
use crate::capi::rewrite::tag::{ExistingTags, Plan, TagRequest};
use crate::crossplane::field_path;
use crate::finding::fix::Edit;
use crate::input::{Input, Substitutions};
use crate::lang::cel::types::{self, Dialect, Environment, Type};
use crate::lang::cel::{self, Budget, CelValue};
use crate::lang::gotemplate::{self, flow};
use crate::report;
use crate::text::{Source, Span};
use crate::value::{Path, Pointer, Step, Value, placeholder};
use crate::yaml::edit::FieldEdit;
use crate::yaml::{self, Editor, Node};

/// How many children of each node are located. Aliases can make a small text a huge tree.
const MAX_LOCATED_CHILDREN: usize = 50;
/// How many nodes have their children edited, and how many children of each.
const MAX_EDITED_PARENTS: usize = 30;
const MAX_EDITED_CHILDREN: usize = 4;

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
        "http" => http(&text),
        _ => check(&text, Settings::default()),
    }
}

/// Parses a text with both YAML parsers, and locates its nodes or its error.
fn any_yaml(text: &str) {
    assert!(yaml::parsers_agree(text));

    let source = Source::new("f".into(), 1, text.to_owned());
    match yaml::parse(text) {
        Ok(parsed) => locate_all(&source, &parsed.root),
        Err(error) => {
            source.locate(error.span).underlined_text();
        }
    }
}

fn locate_all(source: &Source, node: &Node) {
    let length = node.as_str().map_or(0, str::len);
    let second_half = Span::new(length / 2, length);
    source.locate_within(node, second_half).underlined_text();

    for item in node.items().iter().take(MAX_LOCATED_CHILDREN) {
        locate_all(source, item);
    }
    for entry in node.entries().iter().take(MAX_LOCATED_CHILDREN) {
        locate_all(source, &entry.value);
    }
}

/// Makes each kind of edit at the first paths of a document. The result must still be YAML.
fn edits(text: &str) {
    let Ok(original) = Editor::new(text) else {
        return;
    };

    for path in first_paths(&original) {
        let edits = [
            FieldEdit::Remove(path.clone()),
            FieldEdit::Move(path.clone(), Path::from_keys(["moved", "here"])),
            FieldEdit::ListEntries(path.clone()),
            FieldEdit::Set(path.clone(), "é: b".into()),
            FieldEdit::Set(path.clone(), "a\nb".into()),
        ];
        for edit in edits {
            let mut editor = original.clone().editing_anchors();
            if editor.apply(vec![edit]).is_ok() {
                assert!(yaml::parse_document(editor.text()).is_ok(), "at {path}");
            }
        }
    }
}

/// Returns the paths of the nodes nearest to the root, without that of the root.
fn first_paths(editor: &Editor) -> Vec<Path> {
    let mut paths = vec![Path::default()];
    for position in 0..MAX_EDITED_PARENTS {
        let Some(parent) = paths.get(position).cloned() else {
            break;
        };
        let Some(node) = editor.node(&parent) else {
            break;
        };

        let entries = node.entries().iter();
        let keys = entries.map(|entry| Step::Key(entry.key.clone()));
        let indexes = (0..node.items().len()).map(Step::Index);
        for step in keys.chain(indexes).take(MAX_EDITED_CHILDREN) {
            paths.push(parent.child(step));
        }
    }
    paths.split_off(1)
}

/// Compares the first line with the rest as texts with placeholders. Then it substitutes them.
fn placeholders(text: &str) {
    let (first, second) = text.split_once('\n').unwrap_or((text, "${A}"));
    assert!(placeholder::may_equal(first, first));
    assert!(placeholder::always_equal(first, first));
    assert_eq!(
        placeholder::may_equal(first, second),
        placeholder::may_equal(second, first)
    );

    let mut substitutions = Substitutions::default();
    substitutions.set("A", "é: [b\n");
    let _ = substitutions.read_env_file("f", first);
    let settings = Settings {
        substitutions: Some(substitutions),
        ..Settings::default()
    };

    let head = "apiVersion: cluster.x-k8s.io/v1beta2\nkind: ClusterClass\n";
    let class = format!("{head}spec:\n  patches:\n  - name: {text}");
    check(&class, settings);
}

/// Parses, analyzes and runs a Go template, and parses its output.
fn template(text: &str) {
    static DATA: LazyLock<Value> = LazyLock::new(|| {
        serde_json::from_str(include_str!("../testdata/gotemplate/data.json")).unwrap_or_default()
    });
    let Ok(template) = gotemplate::parse(text, &gotemplate::Options::default()) else {
        return;
    };

    flow::analyze(&template);
    if let Ok(output) = template.execute(&DATA) {
        let _ = yaml::parse_output(&output.text);
    }
}

/// Parses, type-checks and evaluates a CEL rule, with sizes and numbers that invite an overflow.
fn cel_rule(text: &str) {
    let Ok(rule) = cel::parse(text) else {
        return;
    };

    let longest_string = Type::simple("string").with_max_size(u64::MAX);
    let longest_list = Type::list(longest_string).with_max_size(u64::MAX);
    let variable = |_: &str| Some(longest_list.clone());
    for dialect in [Dialect::Schema, Dialect::Kro] {
        let environment = Environment {
            dialect,
            variable: &variable,
        };
        let _ = types::check(&rule, &environment);
    }

    let items = [
        CelValue::Int(i64::MAX),
        CelValue::text("é"),
        CelValue::Unknown,
    ];
    let bindings = [("self".into(), CelValue::List(items.into()))];
    let _ = cel::evaluate(&rule, &bindings, &mut Budget::default());
}

/// Returns a small class with one variable of this scope, and one operation that writes the
/// variable path `read` to `pointer`.
fn class_with(scope: &str, pointer: &str, read: &str) -> String {
    // A value prints as JSON, so any text stays one string.
    let scope = Value::from(scope);
    let pointer = Value::from(pointer);
    let read = Value::from(read);
    format!(
        "apiVersion: cluster.x-k8s.io/v1beta2
kind: ClusterClass
metadata: {{name: c, annotations: {{varscope/scopes: {scope}}}}}
spec:
  workers:
    machineDeployments:
    - class: gpu
      bootstrap: {{templateRef: {{apiVersion: a/v1, kind: ATemplate, name: t}}}}
  variables:
  - name: a
    required: false
    scope: {scope}
    schema: {{openAPIV3Schema: {{type: object, default: {{b: [1]}}}}}}
  patches:
  - name: p
    definitions:
    - selector:
        apiVersion: a/v1
        kind: ATemplate
        matchResources: {{machineDeploymentClass: {{names: [gpu]}}}}
      jsonPatches: [{{op: add, path: {pointer}, valueFrom: {{variable: {read}}}}}]
---
{{apiVersion: a/v1, kind: ATemplate, metadata: {{name: t}}, spec: {{b: [1, {{}}]}}}}"
    )
}

/// Reads a text as each kind of path: Crossplane's, a JSON pointer, and that of a variable.
fn paths(text: &str) {
    let _ = field_path::parse(text);
    let _ = Pointer::parse(text).without_list_positions();
    check(&class_with("workers", text, text), Settings::default());
}

/// Reads a text as a scope tag.
fn tags(text: &str) {
    check(&class_with(text, "/spec/a", "a"), Settings::default());
}

/// Filters the body of a request to the proxy. The result must still be a request.
fn http(text: &str) {
    if let Ok(mut request) = Request::parse(text) {
        let _ = FilterPolicy::default().apply(&mut request);
        assert!(Request::parse(&request.to_json()).is_ok());
    }
}

/// Does everything that `check` and `tag` do with a file.
fn check(text: &str, settings: Settings) {
    let input = Input::Text {
        name: "f".into(),
        text: text.into(),
    };
    in_pool(|| {
        let analysis = Analysis::load(&[input], settings);
        let findings = analysis.findings(Job::default());
        let has_color = false;
        let _ = report::text::write(&mut io::sink(), &findings.diagnostics, has_color);
        tag_every_variable(&analysis);
    });
}

fn tag_every_variable(analysis: &Analysis) {
    let mut plan = Plan::default();
    for analyzed in &analysis.classes.all {
        let variables = analyzed.class.variables.indices();
        let requests = variables.map(|variable| TagRequest {
            variable,
            tags: Some(vec!["workers".to_owned()]),
        });
        plan.add_class(analyzed, requests.collect(), ExistingTags::Overwrite);
    }

    for edit in plan.tags.into_iter().flat_map(|tag| tag.edits) {
        if let Edit::Field { source, edit, .. } = edit
            && let Ok(mut editor) = Editor::new(&source.text)
        {
            let _ = editor.apply(vec![edit]);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::{fs, panic};

    use fastrand::Rng;

    use super::run;
    use crate::testing::in_repository;

    /// Returns a copy of a seed in which some bytes are replaced by others of its bytes.
    fn damaged(seed: &[u8], changes: usize, random: &mut Rng) -> Vec<u8> {
        let mut bytes = seed.to_vec();
        for _ in 0..changes {
            bytes[random.usize(..seed.len())] = seed[random.usize(..seed.len())];
        }
        bytes
    }

    /// `seeds.tsv` also keeps each input that has ever crashed a target.
    #[test]
    fn no_seed_and_no_damaged_seed_causes_a_panic() {
        let seeds = fs::read_to_string(in_repository("testdata/fuzz/seeds.tsv")).unwrap();
        let mut random = Rng::with_seed(1);

        for line in seeds.lines() {
            let (target, quoted) = line.split_once('\t').unwrap();
            let seed: String = serde_json::from_str(quoted).unwrap();
            for round in 0..40 {
                let bytes = damaged(seed.as_bytes(), round % 4, &mut random);
                let returned = panic::catch_unwind(|| run(target, &bytes)).is_ok();
                assert!(returned, "{target}: {:?}", String::from_utf8_lossy(&bytes));
            }
        }
    }
}
