//! Checks that each part of a patch's selector matches a template of the class.

use std::collections::BTreeSet;

use crate::capi::model::{Class, Definition, Selection, TemplateRef, matches_pattern};
use crate::capi::rules::check::Check;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::text::wording;

pub static RULE: Rule = Rule {
    id: "selector-no-match",
    on_by_default: true,
    summary: "Part of a selector matches no template in the class.",
    explanation: "
Each place that a selector names must have a template with exactly the selector's `apiVersion` and
`kind`. Otherwise Cluster API rejects the class. The usual cause is that a template moved to a new
`apiVersion` and its patches were not updated. This is always an error.
",
    example: "
 patches:
 - name: setup
   definitions:
   - selector:
-      apiVersion: demo.example.com/v1alpha1
+      apiVersion: demo.example.com/v1
       kind: DemoConfigTemplate
       matchResources: {machineDeploymentClass: {names: [gpu]}}
     jsonPatches:
     - {op: add, path: /spec/template/spec/commands/-, value: reboot}
",
};

pub const CHECK: Check = Check::new(&RULE).blocks_admission().on_class(check);

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    // The matching template may be in the part of the class that could not be read.
    if class.is_incomplete {
        return;
    }

    for definition in class.patches.iter().flat_map(|patch| &patch.definitions) {
        if definition.kind.is_empty() || definition.api_version.is_empty() {
            continue;
        }
        if definition.selections.is_empty() {
            let finding = RULE.error(
                class.locate(definition.span),
                "this selector matches no part of a Cluster",
            );
            findings.push(finding.with_help("enable at least one entry under `matchResources`"));
        }

        let mut errors = Vec::new();
        for selection in &definition.selections {
            errors.extend(check_selection(class, definition, selection));
        }
        // A wrong `apiVersion` or `kind` breaks every part of the selector, and is one mistake.
        errors.dedup_by(|later, earlier| later.location == earlier.location);
        findings.append(&mut errors);
    }
}

fn check_selection(
    class: &Class,
    definition: &Definition,
    selection: &Selection,
) -> Option<Diagnostic> {
    let pattern = &selection.pattern;
    if !is_valid_pattern(pattern) {
        let message = format!("`{pattern}` can contain only one `*`, at the start or the end");
        return Some(RULE.error(class.locate(pattern.span), message));
    }
    if !selection.templates.is_empty() {
        return None;
    }

    let places = class
        .places
        .iter()
        .filter(|place| place.kind == selection.kind);
    let candidates: Vec<&TemplateRef> = places
        .clone()
        .filter(|place| matches_pattern(pattern, &place.class, class.text_mode()))
        .flat_map(|place| &class.templates[place.templates.clone()])
        .collect();
    if candidates.is_empty() {
        let message = format!("no {} class matches `{pattern}`", selection.kind.title());
        let finding = RULE.error(class.locate(pattern.span), message);
        return Some(finding.with_nearest(pattern, places.map(|place| &*place.class)));
    }

    let same_kind = candidates
        .iter()
        .find(|template| template.kind.text == definition.kind.text);
    Some(match same_kind {
        Some(template) => wrong_version(class, definition, template),
        None => wrong_kind(class, definition, selection, &candidates),
    })
}

fn is_valid_pattern(pattern: &str) -> bool {
    match pattern.matches('*').count() {
        0 => true,
        1 => pattern.starts_with('*') || pattern.ends_with('*'),
        _ => false,
    }
}

fn wrong_version(class: &Class, definition: &Definition, template: &TemplateRef) -> Diagnostic {
    let message = format!(
        "the class uses `{}` in version `{}`, so this selector does not match it",
        template.kind, template.api_version
    );
    let mut finding = RULE.error(class.locate(definition.api_version.span), message);
    finding.detail_mut().replacement = Some(template.api_version.to_string());
    finding.with_label(
        class.locate(template.api_version.span),
        "the class's version",
    )
}

fn wrong_kind(
    class: &Class,
    definition: &Definition,
    selection: &Selection,
    candidates: &[&TemplateRef],
) -> Diagnostic {
    let pattern = &selection.pattern;
    let title = selection.kind.title();
    let owner = if pattern.is_empty() {
        format!("the {title}")
    } else {
        format!("{title} class `{pattern}`")
    };
    let message = format!("{owner} has no template of kind `{}`", definition.kind);
    let kinds: BTreeSet<&str> = candidates.iter().map(|template| &*template.kind).collect();

    if definition.templates().is_empty() {
        RULE.error(class.locate(definition.kind.span), message)
            .with_label(class.locate(pattern.span), "selected here")
            .with_nearest(&definition.kind, kinds)
    } else {
        // The kind matches another part of the selector, so this part is the mistake.
        RULE.error(class.locate(pattern.span), message)
            .with_help(format!("its templates are {}", wording::list(kinds)))
    }
}
