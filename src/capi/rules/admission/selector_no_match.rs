use crate::capi::model::{Definition, Selection, matches_pattern};
use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "selector-no-match",
    on_by_default: true,
    summary: "A part of a selector matches no template of the class.",
    explanation: "
A selector needs the exact `apiVersion` and `kind` of a template on each place that it names. Cluster API refuses
the class otherwise. The usual cause is a template that moved to a new `apiVersion` while its patches did not.
Always an error.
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

pub const CHECK: Check = Check::of(&RULE).refusing().class(check);

fn check(AnalyzedClass { class, .. }: &AnalyzedClass, found: &mut Findings) {
    let definitions = class.patches.iter().flat_map(|patch| &patch.definitions);
    for definition in definitions
        .filter(|it| !class.incomplete && !it.kind.is_empty() && !it.api_version.is_empty())
    {
        if definition.selections.is_empty() {
            let finding = RULE.error(
                class.locate(definition.span),
                "this selector names no place",
            );
            found.push(finding.with_help("enable one under `matchResources`"));
        }
        let mut faults: Findings = definition
            .selections
            .iter()
            .filter_map(|it| fault(class, definition, it))
            .collect();
        faults.dedup_by(|a, b| a.location == b.location);
        found.append(&mut faults);
    }
}

fn fault(class: &Class, definition: &Definition, selection: &Selection) -> Option<Diagnostic> {
    let (pattern, title) = (&selection.pattern, selection.kind.title());
    let stars = pattern.matches('*').count();
    if stars > 1 || (stars == 1 && !pattern.starts_with('*') && !pattern.ends_with('*')) {
        return Some(RULE.error(
            class.locate(pattern.span),
            format!("`{pattern}` may hold only one `*`, first or last"),
        ));
    }
    if !selection.templates.is_empty() {
        return None;
    }
    let of_kind = || {
        class
            .places
            .iter()
            .filter(|place| place.kind == selection.kind)
    };
    let templates: Vec<_> = of_kind()
        .filter(|place| matches_pattern(pattern, &place.class))
        .flat_map(|place| &class.templates[place.templates.clone()])
        .collect();
    if templates.is_empty() {
        let finding = RULE.error(
            class.locate(pattern.span),
            format!("no {title} class matches `{pattern}`"),
        );
        return Some(finding.with_nearest(pattern, of_kind().map(|place| &*place.class)));
    }
    if let Some(template) = templates
        .iter()
        .find(|template| template.kind.text == definition.kind.text)
    {
        let message = format!(
            "the class uses `{}` in version `{}`, so this selector misses it",
            template.kind, template.api_version
        );
        let mut finding = RULE.error(class.locate(definition.api_version.span), message);
        finding.detail_mut().replacement = Some(template.api_version.to_string());
        return Some(finding.with_label(
            class.locate(template.api_version.span),
            "the class's version",
        ));
    }
    let owner = if pattern.is_empty() {
        format!("the {title}")
    } else {
        format!("{title} class `{pattern}`")
    };
    let message = format!("{owner} has no template of kind `{}`", definition.kind);
    let mut kinds: Vec<&str> = templates.iter().map(|template| &*template.kind).collect();
    kinds.sort_unstable();
    kinds.dedup();
    // When the kind fits another part of the selector, it is this part that is wrong.
    Some(match definition.templates().is_empty() {
        true => RULE
            .error(class.locate(definition.kind.span), message)
            .with_label(class.locate(pattern.span), "selected here")
            .with_nearest(&definition.kind, kinds),
        false => RULE
            .error(class.locate(pattern.span), message)
            .with_help(format!("it has {}", wording::list(kinds))),
    })
}
