//! Reports Go templates under `value`, where Cluster API does not render them.

use crate::capi::model::{Class, Operation, builtins};
use crate::capi::rules::check::Check;
use crate::capi::rules::finding_groups::FindingGroups;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::lang::gotemplate::{self, Options, flow};
use crate::yaml::{Content, Node};

pub static RULE: Rule = Rule {
    id: "value-not-rendered",
    on_by_default: true,
    summary: "A patch's `value` contains a template that reads the class's variables.",
    explanation: "
Cluster API renders only `valueFrom.template`. A `value` reaches the machine with its braces intact.
Templates meant for other programs, such as cloud-init, are reported only if they name a builtin or
a variable that the patch is allowed to read. This is a warning.
",
    example: "
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
-      value: 'join {{ .builtin.cluster.name }}'
+      valueFrom: {template: 'join {{ .builtin.cluster.name }}'}
",
};

pub const CHECK: Check = Check::new(&RULE).on_class(check);

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    let mut groups = FindingGroups::new();
    for operation in &class.operations {
        if let Some(value) = operation.node.get("value")
            && let Some(finding) = find_template(class, operation, value)
        {
            groups.add(finding.location.clone(), finding);
        }
    }
    groups.report(findings);
}

/// The finding for the first string inside `node` that reads a variable or a builtin.
fn find_template(class: &Class, operation: &Operation, node: &Node) -> Option<Diagnostic> {
    match &node.content {
        Content::List(items) => items
            .iter()
            .find_map(|item| find_template(class, operation, item)),
        Content::Map(entries) => entries
            .iter()
            .find_map(|entry| find_template(class, operation, &entry.value)),
        Content::Scalar(value) => {
            let text = value.as_str().filter(|text| text.contains("{{"))?;
            let template = gotemplate::parse(text, &Options::default()).ok()?;
            let reads = flow::analyze(&template).reads;
            // Any other name suggests a template for another program, such as cloud-init.
            let read = reads.iter().find(|read| {
                read.path
                    .first_key()
                    .is_some_and(|name| may_read(class, operation, name))
            })?;

            let message = format!(
                "`value` is not a template, so `{}` is never filled in",
                read.path
            );
            let location = class.document.source.locate_within(node, read.span);
            let finding = RULE.warning(location, message);
            Some(finding.with_help("use `valueFrom.template` instead of `value`"))
        }
    }
}

/// Whether `name` is `builtin`, or a variable that is in scope wherever the operation applies.
fn may_read(class: &Class, operation: &Operation, name: &str) -> bool {
    if name == builtins::NAME {
        return true;
    }
    let Some(variable) = class.inline_variable(name) else {
        return false;
    };
    let Some(scope) = &variable.scope else {
        return true;
    };

    let templates = class.definition_of(operation).templates();
    templates
        .into_iter()
        .all(|template| scope.allows_read(&class.places[class.templates[template].place]))
}
