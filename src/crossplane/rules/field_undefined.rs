use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::AnalyzedComposition;
use crate::crossplane::composite::{self, Declared};
use crate::crossplane::model::{Object, Reader, StepRead};
use crate::finding::{Diagnostic, Rule};
use crate::lang::Use;

pub const RULE: Rule = Rule {
    id: "crossplane-field-undefined",
    on_by_default: true,
    summary: "A patch, template or selector reads a field that the XR cannot have.",
    explanation: "\
        A field that neither the XRD nor its scope provides is never stored. A patch from it is skipped in silence, \
        a template prints `<no value>` or always takes its default, and a selector fails or drops its label. This is \
        an error. It is a warning in a patch set that nothing includes, under `if false`, and for an unknown part of \
        `metadata` or of a field that Crossplane adds. So it is where a template only names the value, has a fallback \
        or a second argument of a `define` that may have the field, or allows for the absence of a field that \
        Crossplane adds in another scope.",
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
-              - {fromFieldPath: spec.titel, toFieldPath: data.title}
+              - {fromFieldPath: spec.title, toFieldPath: data.title}
"#
    ),
};

pub(super) fn check(subject: &AnalyzedComposition, found: &mut Vec<Diagnostic>) {
    let Ok(xrd) = subject.xrd else { return };
    let composition = &subject.composition;
    // A variable, a `define` or a fallback can give one spelt step several meanings.
    let mut sound: FxHashSet<_> = composition.other_steps.iter().copied().collect();
    let mut faulty = BTreeMap::<_, Vec<_>>::new();
    // Also what carries no value, and so is not in the graph, must exist.
    for read in &composition.reads {
        let missing = xrd
            .missing_step(&read.from.path)
            .filter(|_| read.is_exact && read.object == Object::Composite);
        sound.extend(
            read.from
                .steps
                .iter()
                .take(missing.map_or(usize::MAX, |(step, _)| step))
                .copied(),
        );
        if let Some((step, holder)) = missing {
            faulty
                .entry(read.from.step_span(step))
                .or_default()
                .push((read, step, holder));
        }
    }
    let mut by_path = BTreeMap::<_, Vec<_>>::new();
    for (span, reads) in &faulty {
        let (read, step, holder) = reads[0];
        let is_sure = !sound.contains(span)
            && reads
                .iter()
                .any(|(read, step, _)| is_fault(xrd, read, *step));
        by_path
            .entry((
                read.reader == Reader::Template,
                read.from.path.prefix(step + 1),
            ))
            .or_default()
            .push((!is_sure, *span, holder));
    }
    for ((_, path), mut spots) in by_path {
        spots.sort_by_key(|(is_unsure, span, _)| (*is_unsure, *span));
        let (is_unsure, span, holder) = spots[0];
        let finding = RULE.error_if(
            !is_unsure,
            composition.locate(span),
            format!("the XR has no field `{path}`"),
        );
        let finding = subject.with_advice(finding, &path, holder);
        found.push(spots[1..].iter().fold(finding, |finding, (_, span, _)| {
            finding.also_at(composition.locate(*span))
        }));
    }
}

fn is_fault(xrd: &Declared, read: &StepRead, step: usize) -> bool {
    let is_of_other_scope = composite::scope_hint(&read.from.path[..=step]).is_some();
    match read.reader {
        Reader::IdlePatch => false,
        _ if !read.may_run() => false,
        _ if xrd.is_inside_machinery(&read.from.path[..=step]) && !is_of_other_scope => false,
        Reader::Template if is_of_other_scope => {
            read.usage == Use::Output && read.guards.is_empty()
        }
        _ => read.usage != Use::Bound,
    }
}
