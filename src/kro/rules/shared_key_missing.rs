//! Checks the reads of an external ConfigMap against its manifest among the inputs.

use super::context::{Check, Context};
use super::example::example;
use super::inclusion::{self, Inclusion};
use crate::finding::{Diagnostic, Rule};
use crate::input::Document;
use crate::kro::definition::{Reference, Target};
use crate::lang::cel::{self, Expr, ExprKind, Operator};
use crate::value::{Step, placeholder};
use crate::yaml::Node;

pub const CHECK: Check = Check::new(&RULE, check);

const RULE: Rule = Rule {
    id: "kro-shared-key-missing",
    on_by_default: true,
    summary: "\
        An expression reads a key that is missing from the manifest of an external ConfigMap.",
    explanation: "\
        kro accepts a read of any ConfigMap key, and waits forever if the key is absent. This \
        is an error when the manifest is among the inputs and the read has no guard. It is a \
        warning when the reference uses the instance's namespace and the manifest sets a \
        namespace, because another namespace may have a different ConfigMap. It is also a \
        warning when another resource decides whether the reading resource is included. A read \
        in a resource that is never included is not reported.",
    example: example!(
        r#"
   resources:
     - id: facts
       externalRef:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: facts}
     - id: page
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: page}
         data:
-          city: ${facts.data.town}
+          city: ${facts.data.city}
 ---
 apiVersion: v1
 kind: ConfigMap
 metadata: {name: facts}
 data: {city: Oslo}
"#
    ),
};

/// The position of the key in a path such as `facts.data.city`.
const KEY_STEP: usize = 2;

fn check(context: &Context, findings: &mut Vec<Diagnostic>) {
    for &reference in &context.reads {
        findings.extend(check_read(context, reference));
    }
}

fn check_read(context: &Context, reference: Reference) -> Option<Diagnostic> {
    let definition = context.definition;
    let Target::Resource(index) = reference.target else {
        return None;
    };
    let [_id, Step::Key(section), Step::Key(key), ..] = &reference.read.path[..] else {
        return None;
    };
    if section != "data" && section != "binaryData" {
        return None;
    }

    let resource = &definition.resources[index];
    let manifests = context.catalog.manifests_of(resource, definition.document);
    let manifest = manifests.first()?;
    if manifests
        .iter()
        .any(|manifest| may_have_key(manifest, section, key))
        || context.is_guarded(reference, KEY_STEP)
    {
        return None;
    }

    let inclusion = inclusion::of_reader(context, reference);
    if inclusion == Inclusion::Never {
        return None;
    }

    // An instance in another namespace than the manifest's reads another ConfigMap.
    let is_same_object =
        resource.literal(&["metadata", "namespace"]).is_some() || manifest.namespace().is_none();
    let is_certain =
        is_same_object && inclusion == Inclusion::ForSomeInstance && !is_conditional(reference);

    let message = format!("the ConfigMap `{}` has no key `{key}`", manifest.name());
    let entries = manifest
        .root
        .get(section)
        .map(Node::entries)
        .unwrap_or_default();
    let keys = entries.iter().map(|entry| entry.key.as_str());
    let finding = RULE
        .error_if(
            is_certain,
            definition.locate_step(reference, KEY_STEP),
            message,
        )
        .with_label(manifest.location(), "the ConfigMap is defined here")
        .with_nearest(key, context.candidates(keys));
    Some(finding)
}

fn may_have_key(manifest: &Document, section: &str, key: &str) -> bool {
    let Some(data) = manifest.root.get(section) else {
        return false;
    };
    let mut entries = data.entries().iter();
    data.is_unknown()
        || entries.any(|entry| placeholder::may_equal(&cel::unescape(&entry.key), key))
}

/// Returns whether a read is in a branch of `?:` or an operand of `&&` or `||`, where its error may
/// not matter.
fn is_conditional(reference: Reference) -> bool {
    let span = reference.read.span;
    let has_read_in_branch = |expression: &Expr| match &expression.kind {
        ExprKind::Conditional(conditional) => {
            conditional.then.span.contains(span) || conditional.otherwise.span.contains(span)
        }
        ExprKind::Binary(Operator::And | Operator::Or, ..) => expression.span.contains(span),
        _ => false,
    };
    let tree = reference.expression.tree.as_ref();
    tree.is_ok_and(|tree| tree.any(&has_read_in_branch))
}
