//! Reports fields of a top-level value that an override loses by replacing the whole variable.

use crate::capi::rules::check::Check;
use crate::capi::rules::cluster_context::{ClusterContext, Override};
use crate::finding::{Diagnostic, Rule};
use crate::text::wording;
use crate::value::{Path, Step, Value};
use crate::yaml::Node;

pub static RULE: Rule = Rule {
    id: "override-drops-fields",
    on_by_default: true,
    summary: "An override omits fields that the top-level value sets.",
    explanation: "
An override replaces the whole variable and is never merged with the top-level value. Only fields
that a patch reads on that machine group are reported. This is a warning.
",
    example: "
 variables:
 - name: disk
   required: true
   schema:
     openAPIV3Schema:
       type: object
       properties: {size: {type: integer}, encrypted: {type: boolean}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'format {{ toJson .disk | b64enc }}'}
 ---
 topology:
   variables:
   - {name: disk, value: {size: 20, encrypted: true}}
   workers:
     machineDeployments:
     - name: web
       class: general
       variables:
         overrides:
-        - {name: disk, value: {size: 80}}
+        - {name: disk, value: {size: 80, encrypted: true}}
",
};

pub const CHECK: Check = Check::new(&RULE).on_cluster(check);

/// An object value, both as the manifest has it and after defaulting.
#[derive(Clone, Copy)]
struct ObjectValue<'a> {
    written: &'a Node,
    defaulted: &'a Value,
}

fn check(context: &ClusterContext, findings: &mut Vec<Diagnostic>) {
    for group_override in context.overrides() {
        findings.extend(check_override(context, &group_override));
    }
}

fn check_override(context: &ClusterContext, group_override: &Override) -> Option<Diagnostic> {
    let ClusterContext {
        class,
        usage,
        cluster,
        values,
    } = context;
    let Override {
        written,
        variable,
        place,
        ..
    } = *group_override;

    let replacement = ObjectValue {
        written: written.value.filter(|node| node.is_map())?,
        defaulted: group_override.value,
    };
    // Other rules report an override that nothing reads, or that the scope forbids.
    let is_read = usage.variables[variable].may_be_read_on[place];
    if !is_read || !class.variables[variable].may_override(&class.places[place]) {
        return None;
    }

    let top_level_entry = cluster
        .variables
        .iter()
        .find(|entry| entry.name == written.name)?;
    let top_level = ObjectValue {
        written: top_level_entry.value?,
        defaulted: values.top_level[variable].as_ref()?,
    };
    let mut dropped = Vec::new();
    let mut path = Path::from_keys([written.name]);
    collect_dropped_fields(top_level, replacement, &mut path, &mut dropped);
    dropped.retain(|path| usage.reads_field(variable, path, place));
    if dropped.is_empty() {
        return None;
    }

    let fields = wording::list(dropped.iter().map(|path| Path(path[1..].to_vec())));
    let message = format!(
        "this override replaces all of `{}`, so it drops {fields} from the top-level value",
        written.name
    );
    let finding = RULE
        .warning(cluster.document.locate(written.name_span), message)
        .with_label(
            cluster.document.locate(top_level_entry.name_span),
            "the top-level value",
        )
        .with_help("repeat the fields that this group should keep");
    Some(finding)
}

/// Collects the fields that the top-level value sets and the replacement omits, unless defaulting
/// brings them back with the same value. `path` is where the two objects are in the variable.
fn collect_dropped_fields(
    top_level: ObjectValue,
    replacement: ObjectValue,
    path: &mut Path,
    dropped: &mut Vec<Path>,
) {
    for entry in top_level.written.entries() {
        let key = &entry.key;
        let Some(top_level_value) = top_level.defaulted.get(key) else {
            continue;
        };
        if top_level_value.is_null() {
            continue;
        }

        path.0.push(Step::Key(key.clone()));
        match (
            replacement.written.entry(key),
            replacement.defaulted.get(key),
        ) {
            (Some(inner), Some(defaulted)) if inner.value.is_map() => {
                let inner_top_level = ObjectValue {
                    written: &entry.value,
                    defaulted: top_level_value,
                };
                let inner_replacement = ObjectValue {
                    written: &inner.value,
                    defaulted,
                };
                collect_dropped_fields(inner_top_level, inner_replacement, path, dropped);
            }
            (None, defaulted) if defaulted != Some(top_level_value) => dropped.push(path.clone()),
            _ => {}
        }
        path.0.pop();
    }
}
