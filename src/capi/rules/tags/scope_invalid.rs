//! Reports scope tags that are malformed, misplaced or contradictory.

use crate::capi::model::{Class, SpannedText, Tag, Variable, lost_tags};
use crate::capi::rules::check::Check;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::yaml::Node;

pub static RULE: Rule = Rule {
    id: "scope-invalid",
    on_by_default: true,
    summary: "A scope tag is unknown, matches no worker class, or conflicts with another one.",
    explanation: "
The tags are `cluster`, `controlPlane`, `machineDeployment`, `machinePool` and `workers`.
`machineDeployment` and `machinePool` can be followed by a colon and a class name or pattern. A
variable with an invalid tag is checked as if it had no tag, and `filter`, `policy` and the proxy
refuse to run. This is an error.

An annotation is a warning if its key is misspelt, if it is somewhere that varscope does not read
it, or if a later line replaces it. It also stops those commands.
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

pub const CHECK: Check = Check::new(&RULE).on_class(check);

/// Adds a finding for every problem that leaves the scopes of a class uncertain.
pub fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    check_annotations(class, findings);

    for variable in &class.variables {
        check_tags(class, variable, findings);
        findings.extend(check_agreement(class, variable));
        if let Some(schema) = variable.schema_node() {
            check_nested_schemas(class, schema, findings);
        }
    }
}

/// Reports annotations that give no variable a scope.
fn check_annotations(class: &Class, findings: &mut Vec<Diagnostic>) {
    if let Some((span, reason)) = &class.annotation_error {
        let message = format!(
            "cannot read the annotation `{}s`: {reason}",
            class.annotation_key
        );
        findings.push(RULE.error(class.locate(*span), message));
    }

    for lost in &class.lost_tags {
        let finding = RULE.warning(class.locate(lost.span), &lost.message);
        findings.push(finding.with_help(&lost.help));
    }

    for name in &class.undefined_tagged_names {
        if !class.is_incomplete && !class.text_mode().has_placeholder(name) {
            let message = format!("cannot set a scope for `{name}`: there is no such variable");
            let finding = RULE.error(class.locate(name.span), message);
            findings.push(finding.with_nearest(name, class.variable_names()));
        }
    }
}

fn check_tags(class: &Class, variable: &Variable, findings: &mut Vec<Diagnostic>) {
    for spelling in &variable.scope_declarations {
        if spelling.words.is_empty() {
            let message = format!(
                "the scope of `{}` must be one or more tags, as a string or a list",
                variable.name
            );
            findings.push(RULE.error(class.locate(spelling.span), message));
        }
        for word in &spelling.words {
            findings.extend(check_tag(class, word));
        }
    }
}

fn check_tag(class: &Class, word: &SpannedText) -> Option<Diagnostic> {
    if class.text_mode().has_placeholder(word) {
        return None;
    }
    let Some(tag) = Tag::parse(word) else {
        let name = word.split(':').next().unwrap_or_default();
        let finding = RULE.error(class.locate(word.span), format!("`{word}` is not a scope"));
        return Some(finding.with_nearest(name, Tag::NAMES));
    };

    let Tag::Worker(kind, Some(pattern)) = &tag else {
        return None;
    };
    let class_names = class
        .places
        .iter()
        .filter(|place| place.kind == *kind)
        .map(|place| &*place.class);
    let may_match = class_names.clone().any(|name| {
        tag.covers(*kind, name, class.text_mode()) || class.text_mode().has_placeholder(name)
    });
    if may_match || class.is_incomplete {
        return None;
    }

    let message = format!("no {} class matches `{pattern}`", kind.title());
    let finding = RULE.error(class.locate(word.span), message);
    Some(finding.with_nearest(pattern, class_names))
}

/// Checks that a scope which is declared in several ways is the same in each.
fn check_agreement(class: &Class, variable: &Variable) -> Option<Diagnostic> {
    let mut scopes = variable
        .scope_declarations
        .iter()
        .filter_map(|spelling| spelling.scope());
    let first = scopes.next()?;
    let other = scopes.find(|other| !other.has_same_tags(&first))?;
    if class
        .text_mode()
        .has_placeholder(&format!("{first}{other}"))
    {
        return None;
    }

    let message = format!(
        "`{}` has the scope `{other}` here, and `{first}` elsewhere",
        variable.name
    );
    let finding = RULE.error(class.locate(other.span()), message);
    Some(finding.with_label(class.locate(first.span()), "the other scope"))
}

/// Reports scope annotations on the fields and items inside a variable's schema.
fn check_nested_schemas(class: &Class, schema: &Node, findings: &mut Vec<Diagnostic>) {
    for inner in lost_tags::inner_schemas(schema) {
        // A schema that is shared through a YAML alias may be a whole variable elsewhere.
        if !inner.is_shared
            && let Some(tag) = inner.at(&["x-metadata", "annotations", &class.annotation_key])
        {
            let message = "a scope belongs to a whole variable, not to one of its fields";
            let finding = RULE.error(class.locate(tag.span), message);
            findings.push(finding.with_help("move the annotation to the top of `openAPIV3Schema`"));
        }
        check_nested_schemas(class, inner, findings);
    }
}
