use super::Context;
use crate::finding::{Diagnostic, Rule};
use crate::kro::simple_schema::{FaultKind, MARKERS};

pub const RULE: Rule = Rule {
    id: "kro-marker-invalid",
    on_by_default: true,
    summary: "A marker of an input is unknown, malformed or does not suit the type.",
    explanation: "\
        kro cannot make a CRD from the schema, so this is an error. Markers follow one `|`, have the form \
        `key=value` and are separated by spaces. A value that holds spaces needs double quotes.\n\n\
        What kro lets through and the API server then refuses in the CRD is an error too: a default that does not \
        fit its field, a `validation` that does not type-check or costs too much, a list type that does not suit the items.",
    example: example!(
        r#"
     spec:
-      title: string | default=Front page
+      title: string | default="Front page"
   resources:
     - id: page
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: page}
         data:
           title: ${schema.spec.title}
"#
    ),
};

pub(super) fn check(context: &Context, found: &mut Vec<Diagnostic>) {
    const FORM: &str =
        "write `TYPE | key=value key=\"two words\"`, with one `|` and no space after `=`";
    for fault in &context.definition.input_faults {
        let error = || RULE.error(context.locate_fault(fault), &fault.message);
        found.push(match &fault.kind {
            FaultKind::Marker | FaultKind::Default => error(),
            FaultKind::Syntax => error().with_help(FORM),
            FaultKind::UnknownMarker(key) => error().with_nearest(key, MARKERS),
            FaultKind::Type | FaultKind::UnknownType(_) => continue,
        });
    }
}
