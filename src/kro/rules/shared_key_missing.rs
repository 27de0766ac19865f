use super::Context;
use crate::finding::{Diagnostic, Rule};
use crate::input::Document;
use crate::kro::model::{Reference, Target};
use crate::lang::cel::{self, Expr, Kind, Operator};
use crate::value::{Step, placeholder};
use crate::yaml::Node;

pub const RULE: Rule = Rule {
    id: "kro-shared-key-missing",
    on_by_default: true,
    summary: "An expression needs a key that the manifest of an external ConfigMap lacks.",
    explanation: "\
        kro accepts any key of a ConfigMap, and waits for ever when it is absent. This is an error when the manifest \
        is among the inputs and the read has no guard. It is a warning when the reference leaves the namespace to \
        the instance and the manifest names one, since another namespace may hold another ConfigMap.",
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

pub(super) fn check(context: &Context, found: &mut Vec<Diagnostic>) {
    found.extend(
        context
            .reads
            .iter()
            .filter_map(|&reference| missing_key(context, reference)),
    );
}

fn missing_key(context: &Context, reference: Reference) -> Option<Diagnostic> {
    let (Target::Resource(index), [_, Step::Key(section), Step::Key(key), ..]) =
        (reference.target, &reference.read.path[..])
    else {
        return None;
    };
    let resource = &context.definition.resources[index];
    let manifests = context
        .catalogue
        .manifests_of(resource, context.definition.document);
    let manifest = manifests
        .first()
        .filter(|_| matches!(section.as_str(), "data" | "binaryData"))?;
    let may_have = |manifest: &&Document| {
        manifest.root.get(section).is_some_and(|data| {
            data.is_unknown()
                || data
                    .entries()
                    .iter()
                    .any(|entry| placeholder::may_equal(&cel::unescape(&entry.key), key))
        })
    };
    if manifests.iter().any(may_have) || context.is_guarded(reference, 2) {
        return None;
    }
    let is_in_arm = |part: &Expr| match &part.kind {
        Kind::Conditional(parts) => parts[1..]
            .iter()
            .any(|arm| arm.span.contains(reference.read.span)),
        Kind::Binary(Operator::And | Operator::Or, ..) => part.span.contains(reference.read.span),
        _ => false,
    };
    let is_known =
        resource.literal(&["metadata", "namespace"]).is_some() || manifest.namespace().is_none();
    let certain = is_known
        && !reference
            .expression
            .tree
            .as_ref()
            .is_ok_and(|tree| tree.any(&is_in_arm));
    let message = format!("the ConfigMap `{}` has no key `{key}`", manifest.name());
    let keys = manifest
        .root
        .get(section)
        .map_or(&[][..], Node::entries)
        .iter()
        .map(|entry| entry.key.as_str());
    let finding = RULE.error_if(
        certain,
        context.definition.locate_step(reference, 2),
        message,
    );
    Some(
        finding
            .with_label(manifest.location(), "its manifest")
            .with_nearest(key, context.candidates(keys)),
    )
}
