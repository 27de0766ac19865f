use super::AnalyzedComposition;
use crate::crossplane::environment::Verdict;
use crate::crossplane::model::{Composed, Content, Fill, Object, StepRead};
use crate::finding::{Diagnostic, Rule};
use crate::schema::Schema;
use crate::value::{Path, Step, Value};

pub const RULE: Rule = Rule {
    id: "crossplane-value-late",
    on_by_default: true,
    summary: "An optional patch fills a required field from a value that arrives late.",
    explanation: "\
        A new XR has no status yet, and a key that is patched from another resource is absent until that resource \
        reports it. The patch is skipped until then, and the resource is applied without a field that it requires. \
        This is a warning, and needs the resource's CRD or XRD among the inputs. With `policy.fromFieldPath: \
        Required` the resource waits for the value.",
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

/// Each late patch is compared with the resource's other patches, so a resource with more is passed over.
const MAX_FILLS: usize = 500;

pub(super) fn check(subject: &AnalyzedComposition, found: &mut Vec<Diagnostic>) {
    let composition = &subject.composition;
    let live = subject.live();
    for composed in composition
        .composed
        .iter()
        .filter(|composed| composed.fills.len() <= MAX_FILLS)
    {
        let Some(((api_version, kind, _), base)) = composed.kind.as_ref().zip(composed.base) else {
            continue;
        };
        let Ok(declared) = subject
            .catalogue
            .find(api_version, kind, composition.document)
        else {
            continue;
        };
        let late_read = |fill: &Fill| {
            let mut reads = fill
                .reads
                .clone()
                .filter(|it| live.contains(it))
                .map(|it| &composition.reads[it]);
            reads.find(|read| is_late(subject, read))
        };
        let (late, prompt): (Vec<&Fill>, Vec<&Fill>) = composed
            .fills
            .iter()
            .partition(|fill| late_read(fill).is_some());
        // One required patch holds back the whole resource.
        if late.is_empty()
            || late.iter().any(|fill| fill.is_required)
            || is_patched_again(subject, composed)
        {
            continue;
        }
        let base = base.to_value();
        let is_set = |path: &Path| {
            path.lookup(&base).is_some() || prompt.iter().any(|it| it.to.path.overlaps(path))
        };
        for (fill, read) in late
            .into_iter()
            .filter_map(|fill| Some((fill, late_read(fill)?)))
        {
            if !is_set(&fill.to.path) && is_required(declared.schema(), &fill.to.path, is_set) {
                let message = format!(
                    "`{kind}` requires `{}`, but `{}` is absent at first",
                    fill.to.path, read.from.path
                );
                let finding = RULE.warning(composition.locate(read.from.span), message);
                let finding = finding.with_label(composition.locate(fill.to.span), "required");
                found.push(
                    finding.with_help(
                        "set `policy.fromFieldPath: Required`, so that the resource waits",
                    ),
                );
            }
        }
    }
}

fn is_late(subject: &AnalyzedComposition, read: &StepRead) -> bool {
    match read.object {
        Object::Composite => read.from.path.root() == Some("status"),
        Object::Environment => matches!(
            subject.environment.judge(&subject.composition, read),
            Verdict::Supplied(by) if by.iter().all(|offer| matches!(offer.content, Content::Value { is_late: true }))
        ),
    }
}

fn is_patched_again(subject: &AnalyzedComposition, composed: &Composed) -> bool {
    subject
        .composition
        .composed
        .iter()
        .filter(|other| other.name == composed.name)
        .nth(1)
        .is_some()
}

/// Whether the field is required, and each object around it is set or required too.
fn is_required(root: &Schema, path: &Path, is_set: impl Fn(&Path) -> bool) -> bool {
    let requires = |(depth, step): (usize, &Step)| match (root.resolve(&path[..depth]), step.key())
    {
        _ if depth + 1 < path.len() && (depth == 0 || is_set(&path.prefix(depth + 1))) => true,
        (Ok(Some(holder)), Some(key)) => {
            holder.requires(key) && holder.field(key).is_none_or(|it| it.default.is_none())
        }
        _ => false,
    };
    // Providers that upjet generates require a parameter with a CEL rule, whose message names it.
    let rules = root
        .property("spec")
        .and_then(|spec| spec.keyword("x-kubernetes-validations")?.as_list());
    let message = Value::from(format!("{path} is a required parameter"));
    path.iter().enumerate().all(requires)
        || rules
            .unwrap_or_default()
            .iter()
            .any(|it| it.get("message") == Some(&message))
}
