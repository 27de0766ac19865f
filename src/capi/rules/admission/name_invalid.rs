use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "name-invalid",
    on_by_default: true,
    summary: "A variable, patch or worker class has a repeated or forbidden name.",
    explanation: "
Cluster API refuses a repeated name, a variable called `builtin` or with a dot in its name, and a patch called
`inline`. Always an error.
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

pub const CHECK: Check = Check::of(&RULE).refusing().class(check);

fn check(AnalyzedClass { class, .. }: &AnalyzedClass, found: &mut Findings) {
    let variables = || {
        class
            .variables
            .iter()
            .filter(|variable| variable.inline.is_some())
            .map(|variable| &variable.name)
    };
    for name in variables().filter(|name| !placeholder::occurs_in(name)) {
        if name.text == builtins::NAME {
            found.push(RULE.error(class.locate(name.span), "the name `builtin` is reserved"));
        } else if name.contains('.') {
            let finding = RULE.error(
                class.locate(name.span),
                format!("the name of variable `{name}` cannot hold a dot"),
            );
            found.push(finding.with_help("make it a field of an object variable"));
        }
    }
    for patch in class
        .patches
        .iter()
        .filter(|patch| patch.name.text == "inline")
    {
        found.push(RULE.error(
            class.locate(patch.name.span),
            "the patch name `inline` is reserved",
        ));
    }
    repeats(class, "variable", variables(), found);
    repeats(
        class,
        "patch",
        class.patches.iter().map(|patch| &patch.name),
        found,
    );
    for kind in PlaceKind::WORKERS {
        let classes = class
            .places
            .iter()
            .filter(|place| place.kind == kind)
            .map(|place| &place.class);
        repeats(class, &format!("{} class", kind.title()), classes, found);
    }
}

fn repeats<'a>(
    class: &Class,
    what: &str,
    names: impl Iterator<Item = &'a Word>,
    found: &mut Findings,
) {
    let mut seen = rustc_hash::FxHashMap::default();
    for name in names.filter(|name| !name.is_empty()) {
        if let Some(earlier) = seen.insert(&name.text, name.span) {
            let finding = RULE.error(
                class.locate(name.span),
                format!("there is already a {what} named `{name}`"),
            );
            found.push(finding.with_label(class.locate(earlier), "the earlier one"));
        }
    }
}
