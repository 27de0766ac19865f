//! Reports external patchers that fail, and the invalid variables that they define.

use rustc_hash::FxHashMap;

use crate::capi::model::Class;
use crate::capi::rules::check::Check;
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::ProblemKind;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::schema::{self, SchemaProblemKind};
use crate::value::Value;
use crate::yaml::Node;

pub static RULE: Rule = Rule {
    id: "patcher-fails",
    on_by_default: true,
    summary: "An external patcher gives no usable response for a Cluster.",
    explanation: "
The program or server that `--patcher` names crashes, times out, writes more than 20 MiB, responds
with `Failure`, or returns a patch that does not apply. Cluster API admits such a Cluster and then
never reconciles it, so this is an error. A `Failure` or a patch that does not apply is only a
warning if the request contains a placeholder, lacks a template, or follows an external patch that
did not run.

The rule also reports variables from DiscoverVariables that stop the class from reconciling. An
invalid schema is an error, and a definition that differs from another of the same name is a
warning.

External patches run only with `--patcher`. In the example, the patcher responds with `Failure` to a
request that contains `refuse`.
",
    example: "
 patches:
 - name: extension
   external:
     generatePatchesExtension: generate.demo
-    settings: {mode: refuse}
+    settings: {mode: accept}
 ---
 topology:
   controlPlane: {replicas: 1}
",
};

pub const CHECK: Check = Check::new(&RULE)
    .on_class(check_definitions)
    .on_failure(describe);

/// Checks the variables that patchers returned from DiscoverVariables.
fn check_definitions(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    let Some(status) = class.document.root.get("status") else {
        return;
    };
    // A status without this marker came from a management cluster, which has checked it already.
    if status.get(Class::UNDISCOVERED).is_none() {
        return;
    }

    let mut first_definitions = FxHashMap::default();
    for entry in status.items_at(&["variables"]) {
        let name = entry.str_at(&["name"]).unwrap_or_default();
        let inline = class
            .variable(name)
            .and_then(|variable| variable.inline.as_ref());

        for definition in entry.items_at(&["definitions"]) {
            let patch = match definition.str_at(&["from"]) {
                None | Some("inline") => continue,
                Some(patch) => patch,
            };
            let subject = format!("the patcher of `{patch}` defines `{name}`");
            check_schema(class, &subject, definition, findings);

            let first = *first_definitions
                .entry(name)
                .or_insert(inline.unwrap_or(definition));
            findings.extend(check_conflict(class, &subject, first, definition));
        }
    }
}

fn check_schema(class: &Class, subject: &str, definition: &Node, findings: &mut Vec<Diagnostic>) {
    let Some(schema_node) = definition.at(&["schema", "openAPIV3Schema"]) else {
        return;
    };
    for problem in schema::lint(schema_node) {
        if problem.causes_rejection && problem.kind != SchemaProblemKind::NotChecked {
            let message = format!("{subject} with an invalid schema: {}", problem.message);
            findings.push(RULE.error(class.locate(problem.span), message));
        }
    }
}

fn check_conflict(
    class: &Class,
    subject: &str,
    first: &Node,
    definition: &Node,
) -> Option<Diagnostic> {
    let expected = compared_fields(first);
    if expected == compared_fields(definition) || class.text_mode().contains_placeholder(&expected)
    {
        return None;
    }

    let message = format!("{subject} differently from its other definition");
    let help = "Cluster API reconciles the class only if the two are equal, `x-metadata` included";
    let finding = RULE
        .warning(class.locate(definition.span), message)
        .with_label(class.locate(first.span), "the other definition")
        .with_help(help);
    Some(finding)
}

/// The parts of a variable's definition that Cluster API compares.
fn compared_fields(definition: &Node) -> Value {
    let field = |key| definition.get(key).map(Node::to_value).unwrap_or_default();
    let fields = Value::map([("required", field("required")), ("schema", field("schema"))]);
    without_empty_fields(&fields)
}

/// Removes the fields that are empty or false, since Go omits most of those from its JSON.
fn without_empty_fields(value: &Value) -> Value {
    match value {
        Value::List(items) => Value::list(items.iter().map(without_empty_fields)),
        Value::Map(map) => {
            let fields = map
                .iter()
                .map(|(key, field)| (key.clone(), without_empty_fields(field)));
            Value::map(fields.filter(|(_, field)| field.is_truthy()))
        }
        _ => value.clone(),
    }
}

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let ProblemKind::External(error) = &failure.problem.kind else {
        return None;
    };

    let patch = &class.patches[failure.problem.patch].name;
    let message = format!(
        "{}the patcher of `{patch}` {}",
        failure.prefix, error.message
    );
    let location = failure.location(class);
    Some(match error.possible_cause {
        Some(reason) => RULE
            .warning(location, message)
            .with_help(format!("this may be because {reason}")),
        None => RULE.error(location, message),
    })
}
