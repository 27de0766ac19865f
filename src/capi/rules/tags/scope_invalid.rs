use crate::capi::model::{Tag, lost_tags};
use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "scope-invalid",
    on_by_default: true,
    summary: "A scope tag is unknown, matches no worker class, or disagrees with another spelling.",
    explanation: "
The tags are `cluster`, `controlPlane`, `machineDeployment`, `machinePool` and `workers`. The two worker kinds take
a class or a pattern after a colon. A variable with a faulty tag is checked as if it had none, and `filter`, `policy` and the proxy refuse to go on. An error.

An annotation that has nearly the right key, that stands where it is not read, or that a later line
replaces, is a warning. It stops those commands too.
",
    example: "
 variables:
 - name: zone
   required: false
-  scope: machineDeployments
+  scope: machineDeployment
   schema: {openAPIV3Schema: {type: string, default: a}}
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

pub const CHECK: Check = Check::of(&RULE).class(check);

/// The faults that leave the scopes in doubt.
pub fn check(AnalyzedClass { class, .. }: &AnalyzedClass, found: &mut Findings) {
    if let Some((span, cause)) = &class.annotation_fault {
        found.push(RULE.error(
            class.locate(*span),
            format!(
                "cannot read the annotation `{}s`: {cause}",
                class.annotation_key
            ),
        ));
    }
    for lost in &class.lost_tags {
        found.push(
            RULE.warning(class.locate(lost.span), &lost.message)
                .with_help(&lost.help),
        );
    }
    for name in class
        .stray_tags
        .iter()
        .filter(|name| !class.incomplete && !placeholder::occurs_in(name))
    {
        let finding = RULE.error(
            class.locate(name.span),
            format!("there is no variable `{name}` to give a scope to"),
        );
        found.push(finding.with_nearest(name, class.variable_names()));
    }
    for variable in &class.variables {
        for spelling in &variable.spellings {
            if spelling.words.is_empty() {
                let message = format!(
                    "the scope of `{}` must be one or more tags, as a string or a list",
                    variable.name
                );
                found.push(RULE.error(class.locate(spelling.span), message));
            }
            found.extend(
                spelling
                    .words
                    .iter()
                    .filter_map(|word| word_fault(class, word)),
            );
        }
        let mut scopes = variable
            .spellings
            .iter()
            .filter_map(|spelling| spelling.scope());
        if let Some(first) = scopes.next()
            && let Some(other) = scopes.find(|other| !other.has_same_tags(&first))
            && !placeholder::occurs_in(&format!("{first}{other}"))
        {
            let message = format!(
                "`{}` has the scope `{other}` here, and `{first}` elsewhere",
                variable.name
            );
            found.push(
                RULE.error(class.locate(other.span()), message)
                    .with_label(class.locate(first.span()), "the other scope"),
            );
        }
        let mut nested = Vec::new();
        variable
            .schema_node()
            .into_iter()
            .for_each(|schema| nested_tags(schema, &class.annotation_key, &mut nested));
        for span in nested {
            let finding = RULE.error(
                class.locate(span),
                "a scope belongs to a whole variable, not to one of its fields",
            );
            found.push(finding.with_help("move the annotation to the top of `openAPIV3Schema`"));
        }
    }
}

fn word_fault(class: &Class, word: &Word) -> Option<Diagnostic> {
    let error = |message| {
        Some(RULE.error(class.locate(word.span), message)).filter(|_| !placeholder::occurs_in(word))
    };
    let Some(tag) = Tag::parse(word) else {
        let name = word.split(':').next().unwrap_or_default();
        return error(format!("`{word}` is not a scope"))
            .map(|finding| finding.with_nearest(name, Tag::NAMES));
    };
    let Tag::Worker(kind, Some(pattern)) = &tag else {
        return None;
    };
    let classes = || {
        class
            .places
            .iter()
            .filter(|place| place.kind == *kind)
            .map(|place| &*place.class)
    };
    if class.incomplete
        || classes().any(|name| tag.covers(*kind, name) || placeholder::occurs_in(name))
    {
        return None;
    }
    error(format!("no {} class matches `{pattern}`", kind.title()))
        .map(|finding| finding.with_nearest(pattern, classes()))
}

fn nested_tags(schema: &Node, key: &str, found: &mut Vec<Span>) {
    for inner in lost_tags::inner_schemas(schema) {
        // A schema that is shared through an alias may be a whole variable elsewhere.
        found.extend(
            inner
                .at(&["x-metadata", "annotations", key])
                .filter(|_| !inner.shared)
                .map(|tag| tag.span),
        );
        nested_tags(inner, key, found);
    }
}
