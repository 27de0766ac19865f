//! Checks the names of a class's variables, patches and worker classes.

use rustc_hash::FxHashMap;

use crate::capi::model::{Class, PlaceKind, SpannedText, builtins};
use crate::capi::rules::check::Check;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "name-invalid",
    on_by_default: true,
    summary: "A variable, patch or worker class has a duplicate or forbidden name.",
    explanation: "
Cluster API rejects duplicate names, a variable named `builtin`, a variable with a dot in its name,
and a patch named `inline`. This is always an error.
",
    example: "
 variables:
 - name: zone
   required: false
   schema: {openAPIV3Schema: {type: string, default: a}}
-- name: zone
-  required: false
-  schema: {openAPIV3Schema: {type: string, default: b}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'join {{ .zone }}'}
",
};

pub const CHECK: Check = Check::new(&RULE).blocks_admission().on_class(check);

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    let variable_names = class
        .variables
        .iter()
        .filter(|variable| variable.inline.is_some())
        .map(|variable| &variable.name);
    let patch_names = class.patches.iter().map(|patch| &patch.name);

    for name in variable_names.clone() {
        findings.extend(check_variable_name(class, name));
    }
    for name in patch_names.clone() {
        // The class's status uses `from: inline` for the variables that the spec defines.
        if name.text == "inline" {
            let message = "the patch name `inline` is reserved";
            findings.push(RULE.error(class.locate(name.span), message));
        }
    }

    report_duplicates(class, "variable", variable_names, findings);
    report_duplicates(class, "patch", patch_names, findings);
    for kind in PlaceKind::WORKERS {
        let class_names = class
            .places
            .iter()
            .filter(|place| place.kind == kind)
            .map(|place| &place.class);
        let noun = format!("{} class", kind.title());
        report_duplicates(class, &noun, class_names, findings);
    }
}

fn check_variable_name(class: &Class, name: &SpannedText) -> Option<Diagnostic> {
    if class.text_mode().has_placeholder(name) {
        return None;
    }
    if name.text == builtins::NAME {
        return Some(RULE.error(class.locate(name.span), "the name `builtin` is reserved"));
    }
    if name.contains('.') {
        let message = format!("the variable name `{name}` must not contain a dot");
        let finding = RULE.error(class.locate(name.span), message);
        return Some(finding.with_help("use an object variable with a field instead"));
    }
    None
}

fn report_duplicates<'a>(
    class: &Class,
    noun: &str,
    names: impl Iterator<Item = &'a SpannedText>,
    findings: &mut Vec<Diagnostic>,
) {
    let mut seen = FxHashMap::default();
    for name in names.filter(|name| !name.is_empty()) {
        if let Some(earlier) = seen.insert(&name.text, name.span) {
            let message = format!("there is already a {noun} named `{name}`");
            let finding = RULE.error(class.locate(name.span), message);
            findings.push(finding.with_label(class.locate(earlier), "first defined here"));
        }
    }
}
