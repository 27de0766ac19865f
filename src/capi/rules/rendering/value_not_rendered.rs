use crate::capi::model::Variable;
use crate::capi::rules::prelude::*;
use crate::lang::gotemplate::{self, Options, flow};
use crate::yaml::Content;

pub static RULE: Rule = Rule {
    id: "value-not-rendered",
    on_by_default: true,
    summary: "A patch's `value` holds a template that reads the class's variables.",
    explanation: "
Only `valueFrom.template` is rendered. A `value` reaches the machine with its braces. Templates for other readers, such
as cloud-init, get no finding unless they name a builtin, or a variable that the patch may read. A warning.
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

pub const CHECK: Check = Check::of(&RULE).class(check);

fn check(AnalyzedClass { class, .. }: &AnalyzedClass, found: &mut Findings) {
    let mut faults = Repeats::default();
    for operation in &class.operations {
        let may_read = |name: &str| {
            let places = || {
                class
                    .definition_of(operation)
                    .templates()
                    .into_iter()
                    .map(|template| &class.places[class.templates[template].place])
            };
            let is_in_scope = |it: &Variable| {
                it.scope
                    .as_ref()
                    .is_none_or(|scope| places().all(|place| scope.allows_read(place)))
            };
            name == builtins::NAME || class.inline_variable(name).is_some_and(is_in_scope)
        };
        if let Some(finding) = operation
            .node
            .get("value")
            .and_then(|value| first_read(class, value, &may_read))
        {
            faults.add(finding.location.clone(), finding);
        }
    }
    faults.report(found);
}

fn first_read(class: &Class, node: &Node, may_read: &dyn Fn(&str) -> bool) -> Option<Diagnostic> {
    match &node.content {
        Content::List(items) => items
            .iter()
            .find_map(|item| first_read(class, item, may_read)),
        Content::Map(entries) => entries
            .iter()
            .find_map(|entry| first_read(class, &entry.value, may_read)),
        Content::Scalar(value) => {
            let text = value.as_str().filter(|text| text.contains("{{"))?;
            let reads = flow::analyse(&gotemplate::parse(text, &Options::default()).ok()?).reads;
            let read = reads
                .iter()
                .find(|read| read.path.root().is_some_and(may_read))?;
            let message = format!(
                "`value` is not a template, so `{}` is never filled in",
                read.path
            );
            let finding = RULE.warning(
                class.document.source.locate_within(node, read.span),
                message,
            );
            Some(finding.with_help("write it under `valueFrom.template`"))
        }
    }
}
