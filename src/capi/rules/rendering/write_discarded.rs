//! Reports writes that never reach an object, because the controller ignores or overwrites them.

use crate::capi::api::Release;
use crate::capi::model::{Class, Operation};
use crate::capi::rules::check::Check;
use crate::capi::rules::cluster_context::ClusterContext;
use crate::capi::topology::objects;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::value::{Text, Value};

pub static RULE: Rule = Rule {
    id: "write-discarded",
    on_by_default: true,
    summary: "A patch writes something that the controller discards.",
    explanation: "
The controller uses only `spec.template.spec` of a patched template and, from v1.14, the labels and
annotations under `spec.template.metadata`. On the control plane it then restores `version`, the
reference to the machines and their metadata, and any replicas, timeouts, readiness gates or taints
that were set before the patches ran. This is a warning.
",
    example: "
 patches:
 - name: size
   definitions:
   - selector: *machines
     jsonPatches:
     - op: add
-      path: /spec/size
+      path: /spec/template/spec/size
       value: large
",
};

pub const CHECK: Check = Check::new(&RULE)
    .on_class(check_class)
    .on_cluster(check_cluster);

/// The number of segments in `/spec/template/spec`.
const SPEC_DEPTH: usize = 3;

/// A write to a field of the control plane that the controller restores after the patches.
struct RestoredWrite<'a> {
    operation: &'a Operation,
    field: String,
}

impl RestoredWrite<'_> {
    /// `condition` says for which Clusters the write is lost. It is empty if that is all of them.
    fn to_finding(&self, class: &Class, condition: &str) -> Diagnostic {
        let message = format!(
            "this write has no effect{condition}, because the controller restores `{}`",
            self.field
        );
        RULE.warning(class.locate(self.operation.path.span), message)
    }
}

fn check_class(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    for operation in &class.operations {
        findings.extend(check_path(class, operation));
    }
    for write in restored_writes(class, &Value::Null) {
        findings.push(write.to_finding(class, ""));
    }
}

/// Checks that an operation writes to a part of the template that the controller uses.
fn check_path(class: &Class, operation: &Operation) -> Option<Diagnostic> {
    let path = &operation.path;
    if !path.starts_with("/spec") || class.text_mode().has_placeholder(path) {
        return None;
    }
    if overlaps(&operation.pointer, &["spec", "template", "spec"]) {
        return None;
    }

    let reason = if !overlaps(&operation.pointer, &["spec", "template", "metadata"]) {
        ", because the controller uses only `/spec/template/spec`"
    } else if !Release::keeps_patched_metadata(class.release) {
        " before Cluster API v1.14, which is the first to keep the metadata of a patched template"
    } else {
        return None;
    };
    let message = format!("this write has no effect{reason}");
    Some(RULE.warning(class.locate(path.span), message))
}

/// Reports the writes that are lost only because this Cluster sets the field in its topology.
fn check_cluster(context: &ClusterContext, findings: &mut Vec<Diagnostic>) {
    let class = context.class;
    if candidate_operations(class).next().is_none() {
        return;
    }

    let always_restored = restored_writes(class, &Value::Null);
    // The control plane is always the first group.
    for write in restored_writes(class, context.cluster.group_settings()[0].value) {
        if !always_restored
            .iter()
            .any(|other| other.field == write.field)
        {
            findings.push(write.to_finding(class, " for a Cluster that sets the field"));
        }
    }
}

/// The writes that are lost for a Cluster with these settings under `topology.controlPlane`.
fn restored_writes<'a>(class: &'a Class, control_plane: &Value) -> Vec<RestoredWrite<'a>> {
    let owned_fields = objects::owned_fields(class, control_plane);
    let mut writes = Vec::new();
    for operation in candidate_operations(class) {
        let inside_spec = &operation.pointer[SPEC_DEPTH..];
        let owned = owned_fields.iter().find(|owned| {
            inside_spec.len() >= owned.keys.len() && overlaps(inside_spec, &owned.keys)
        });
        if let Some(owned) = owned {
            writes.push(RestoredWrite {
                operation,
                field: owned.keys.join("."),
            });
        }
    }
    writes
}

/// The operations on the control plane that may touch a field which the controller owns. Most
/// classes have none, so this cheap filter saves working out those fields for every Cluster.
fn candidate_operations(class: &Class) -> impl Iterator<Item = &Operation> {
    const OWNED_KEYS: [&str; 5] = [
        "version",
        "replicas",
        "machineTemplate",
        "after",
        "rolloutAfter",
    ];

    // The control plane's own template comes before that of its machines.
    let own_template = class.places[Class::CONTROL_PLANE].templates.clone().take(1);
    own_template
        .flat_map(|template| {
            class
                .patches
                .iter()
                .flat_map(move |patch| &patch.operations_by_template[template])
        })
        .map(|&operation| &class.operations[operation])
        .filter(|operation| {
            let mut keys = operation.pointer.iter().skip(SPEC_DEPTH).take(2);
            keys.any(|key| OWNED_KEYS.contains(&key.as_str()))
        })
}

/// Whether one of the two paths is a prefix of the other.
fn overlaps(segments: &[Text], keys: &[&str]) -> bool {
    segments
        .iter()
        .zip(keys)
        .all(|(segment, key)| segment == key)
}
