//! Finds the required fields of composed resources that are empty on the first reconcile.

use super::check::{Check, Hook};
use super::example::example;
use crate::crossplane::analyzed::AnalyzedComposition;
use crate::crossplane::environment::Resolution;
use crate::crossplane::model::{
    ComposedResource, Composition, EnvironmentValue, Origin, ResourcePatch, StepRead,
};
use crate::finding::{Diagnostic, Rule};
use crate::schema::Schema;
use crate::value::{Path, Value};

pub const CHECK: Check = Check::new(&RULE, Hook::Composition(check));

const RULE: Rule = Rule {
    id: "crossplane-value-late",
    on_by_default: true,
    summary: "An optional patch sets a required field from a value that is not available at first.",
    explanation: "\
        A new XR has no status yet, and an environment key that is patched from another \
        resource is absent until that resource reports it. Until then the patch is skipped, and \
        the resource is applied without a field that it requires. This is a warning. The rule \
        needs the resource's CRD or XRD among the inputs. With `policy.fromFieldPath: \
        Required`, the resource waits for the value.",
    example: example!(
        "Namespaced",
        r#"
   pipeline:
     - step: page
       functionRef: {name: function-patch-and-transform}
       input:
         apiVersion: pt.fn.crossplane.io/v1beta1
         kind: Resources
         resources:
           - name: probe
             base: {apiVersion: example.org/v1, kind: Probe}
             patches:
               - {fromFieldPath: spec.title, toFieldPath: spec.label}
               - fromFieldPath: status.url
                 toFieldPath: spec.url
+                policy: {fromFieldPath: Required}
 ---
 apiVersion: apiextensions.k8s.io/v1
 kind: CustomResourceDefinition
 metadata: {name: probes.example.org}
 spec:
   scope: Namespaced
   group: example.org
   names: {kind: Probe, plural: probes}
   versions:
     - name: v1
       schema:
         openAPIV3Schema:
           properties:
             spec:
               required: [url]
               properties: {url: {type: string}, label: {type: string}}
"#
    ),
};

/// Each late patch is compared with the resource's other patches, so a resource with more patches
/// than this is skipped.
const MAX_PATCHES: usize = 500;

fn check(analyzed: &AnalyzedComposition, findings: &mut Vec<Diagnostic>) {
    for resource in &analyzed.composition.resources {
        if resource.patches.len() <= MAX_PATCHES {
            check_resource(analyzed, resource, findings);
        }
    }
}

fn check_resource(
    analyzed: &AnalyzedComposition,
    resource: &ComposedResource,
    findings: &mut Vec<Diagnostic>,
) {
    let composition = &analyzed.composition;
    let (Some(kind), Some(base)) = (&resource.kind, resource.base) else {
        return;
    };
    let Ok(declared) = analyzed
        .catalog
        .find(&kind.api_version, &kind.name, composition.document)
    else {
        return;
    };

    let mut late_patches = Vec::new();
    let mut immediate_patches = Vec::new();
    for patch in &resource.patches {
        match first_late_read(analyzed, patch) {
            // One required patch holds back the whole resource.
            Some(_) if patch.is_required => return,
            Some(read) => late_patches.push((patch, read)),
            None => immediate_patches.push(patch),
        }
    }
    if late_patches.is_empty() || is_patched_again(composition, resource) {
        return;
    }

    let base = base.to_value();
    let is_set_at_first = |path: &Path| {
        path.lookup(&base).is_some()
            || immediate_patches
                .iter()
                .any(|patch| patch.to.path.overlaps(path))
    };
    let schema = declared.schema();

    for (patch, read) in late_patches {
        let path = &patch.to.path;
        if is_set_at_first(path) {
            continue;
        }
        if is_required(schema, path, is_set_at_first) || is_required_by_rule(schema, path) {
            let message = format!(
                "`{}` requires `{path}`, but `{}` is absent at first",
                kind.name, read.from.path
            );
            let finding = RULE
                .warning(composition.locate(read.from.span), message)
                .with_label(composition.locate(patch.to.span), "required")
                .with_help("set `policy.fromFieldPath: Required`, so that the resource waits");
            findings.push(finding);
        }
    }
}

fn first_late_read<'a>(
    analyzed: &'a AnalyzedComposition,
    patch: &ResourcePatch,
) -> Option<&'a StepRead> {
    let mut reads = patch
        .reads
        .clone()
        .filter_map(|index| analyzed.read_in_graph(index));
    reads.find(|read| is_late(analyzed, read))
}

/// Returns whether a read finds nothing when an XR is first reconciled.
fn is_late(analyzed: &AnalyzedComposition, read: &StepRead) -> bool {
    if read.origin == Origin::Composite {
        return read.from.is_in_status();
    }
    let Resolution::Supplied(suppliers) = analyzed.resolve_in_environment(read) else {
        return false;
    };
    suppliers
        .iter()
        .all(|supplier| matches!(supplier.value, EnvironmentValue::Computed { is_late: true }))
}

/// Returns whether another step works on the same resource, and so may set the field.
fn is_patched_again(composition: &Composition, resource: &ComposedResource) -> bool {
    let resources = composition.resources.iter();
    resources
        .filter(|other| other.name == resource.name)
        .nth(1)
        .is_some()
}

/// Returns whether the field at `path` is required, and each object around it is set or is required
/// too. The fields of an absent optional object are not validated.
fn is_required(root: &Schema, path: &Path, is_set: impl Fn(&Path) -> bool) -> bool {
    for (depth, step) in path.iter().enumerate() {
        // A top-level object such as `spec` is taken to be always present.
        let is_outer_object = depth + 1 < path.len();
        if is_outer_object && (depth == 0 || is_set(&path.prefix(depth + 1))) {
            continue;
        }

        let (Ok(Some(parent)), Some(key)) = (root.resolve(&path[..depth]), step.key()) else {
            return false;
        };
        let has_default = parent
            .field(key)
            .is_some_and(|field| field.default.is_some());
        if !parent.requires(key) || has_default {
            return false;
        }
    }
    true
}

/// Returns whether a CEL rule requires the field at `path`. The providers that upjet generates
/// require their parameters in this way, and name each one in the rule's message.
fn is_required_by_rule(root: &Schema, path: &Path) -> bool {
    let spec = root.property("spec");
    let rules = spec.and_then(|spec| spec.keyword("x-kubernetes-validations")?.as_list());
    let message = Value::from(format!("{path} is a required parameter"));
    rules
        .unwrap_or_default()
        .iter()
        .any(|rule| rule.get("message") == Some(&message))
}
