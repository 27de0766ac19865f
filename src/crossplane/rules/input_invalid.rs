use super::AnalyzedComposition;
use crate::crossplane::model::{Flaw, Object, Reader};
use crate::crossplane::steps::function_of;
use crate::crossplane::tables;
use crate::finding::{Diagnostic, Rule};
use crate::front_end::misfits;
use crate::schema::Type;
use crate::value::{Path, Step};
use crate::yaml::Node;

pub const RULE: Rule = Rule {
    id: "crossplane-input-invalid",
    on_by_default: true,
    summary: "A function refuses the input of its step, or fails on it.",
    explanation: "\
patch-and-transform, go-templating and environment-configs refuse a field that they do not know, and have few of the \
defaults of Resources mode. A composed resource needs a name, and a `base` unless an earlier step composes it. A \
selector's label needs a string. A template can read only what a request has, and its annotations must be strings.\n\n\
An error. A choice that the function passes over without a word is a warning.",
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
           - name: page
             base: {apiVersion: v1, kind: ConfigMap}
             patches:
               - fromFieldPath: spec.title
                 toFieldPath: data.title
-                transforms: [{type: string, string: {fmt: "%s!"}}]
+                transforms: [{type: string, string: {type: Format, fmt: "%s!"}}]
"#
    ),
};

pub(super) fn check(subject: &AnalyzedComposition, found: &mut Vec<Diagnostic>) {
    let composition = &subject.composition;
    let steps = composition
        .spec(&["pipeline"])
        .filter(|_| composition.is_pipeline)
        .map_or(&[][..], Node::items);
    for (position, step) in steps.iter().enumerate() {
        let Some((input, validator)) = step.get("input").zip(tables::input_of(function_of(step)))
        else {
            continue;
        };
        let at = Path::of_keys(["spec", "pipeline"])
            .child(Step::Index(position))
            .child(Step::Key("input".into()));
        for misfit in misfits(validator, &at, &mut input.to_value()) {
            let finding = misfit.finding(&RULE, composition.document, true);
            found.push(match misfit.path.last().and_then(Step::key) {
                Some("mergeOptions") => finding.with_help(
                    "it belongs to Resources mode; use `toFieldPath: MergeObjects` or the like",
                ),
                _ => finding,
            });
        }
    }
    for read in subject
        .reads_of(Object::Composite)
        .filter(|read| read.reader == Reader::Selector)
    {
        let schema = subject
            .xrd
            .as_ref()
            .ok()
            .and_then(|xrd| xrd.schema().resolve(&read.from.path).ok()?);
        if let Some(kind) = schema
            .map(|it| it.kind)
            .filter(|kind| !matches!(kind, Type::String | Type::Unknown))
        {
            let message = format!(
                "a label needs a string, but `{}` is {}",
                read.from.path,
                kind.noun()
            );
            found.push(subject.with_xrd(RULE.error(composition.locate(read.from.span), message)));
        }
    }
    for flaw in &composition.flaws {
        match flaw {
            Flaw::Unnamed { kind } => {
                let finding = RULE.error(
                    composition.locate(*kind),
                    "this composed resource has no name",
                );
                found.push(finding.with_help(
                    "add `{{ setResourceNameAnnotation \"NAME\" }}` to its annotations",
                ));
            }
            Flaw::Baseless { name } => {
                let message = "this resource has no `base`, and no earlier step composes it";
                found.push(RULE.error(composition.locate(*name), message));
            }
            Flaw::Output { span, message } => {
                found.push(RULE.error(composition.locate(*span), message))
            }
            Flaw::NotInRequest {
                span,
                path,
                members,
                is_sure,
            } => {
                let finding = RULE.error_if(
                    *is_sure,
                    composition.locate(*span),
                    format!("a request has no `{path}`"),
                );
                found.push(finding.with_nearest(
                    path.last().and_then(|step| step.key()).unwrap_or_default(),
                    members.iter().copied(),
                ));
            }
            _ => {}
        }
    }
}
