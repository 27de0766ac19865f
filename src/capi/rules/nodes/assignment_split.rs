//! Reports a space between `NAME=` and the template action that gives the value.

use crate::capi::model::{Class, Expression, ExpressionKind};
use crate::capi::rules::check::Check;
use crate::capi::rules::finding_groups::FindingGroups;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::lang::gotemplate::ast::{Node, NodeKind};
use crate::text::Span;

pub static RULE: Rule = Rule {
    id: "assignment-split",
    on_by_default: true,
    summary: "A shell command has a space between `NAME=` and the action that gives its value.",
    explanation: "
A shell reads `NAME= value` as an empty variable followed by another word, so the variable is never
set. `{{` keeps the space before it, and `{{-` removes it.

The rule looks at the templates that write a list of commands or a shell script. It is a warning,
because `NAME= command` is also how a shell runs a command with an empty variable.
",
    example: "
 variables:
 - name: proxy
   required: true
   schema: {openAPIV3Schema: {type: string}}
 patches:
 - name: proxy
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
-      valueFrom: {template: 'export HTTP_PROXY= {{ .proxy }}'}
+      valueFrom: {template: 'export HTTP_PROXY={{ .proxy }}'}
",
};

pub const CHECK: Check = Check::new(&RULE).on_class(check);

/// An assignment whose value is cut off.
struct SplitAssignment<'a> {
    name: &'a str,
    /// The `{{` of the action.
    span: Span,
}

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    let mut groups = FindingGroups::new();

    for expression in &class.expressions {
        let ExpressionKind::Template(template) = &expression.kind else {
            continue;
        };
        if !writes_shell_code(class, expression) {
            continue;
        }

        let mut assignments = Vec::new();
        collect(&template.root, &mut assignments);
        for definition in &template.definitions {
            collect(&definition.body, &mut assignments);
        }
        for SplitAssignment { name, span } in assignments {
            let message =
                format!("the space after `{name}=` is kept, so the shell sets `{name}` to nothing");
            let finding = RULE
                .warning(class.locate_in(expression, span), message)
                .with_help("remove the space, or start the action with `{{-`");
            groups.add((expression.patch, name), finding);
        }
    }
    groups.report(findings);
}

/// Whether an expression writes into a list such as `preKubeadmCommands`, or writes a script.
fn writes_shell_code(class: &Class, expression: &Expression) -> bool {
    let Some(operation) = expression.operation else {
        return false;
    };
    let mut segments = class.operations[operation].pointer.iter();
    let text = expression.text();
    segments.any(|segment| segment.ends_with("Commands") || segment == "commands")
        || text.contains("Commands:")
        || text.contains("#!/")
}

fn collect<'a>(nodes: &'a [Node], assignments: &mut Vec<SplitAssignment<'a>>) {
    for pair in nodes.windows(2) {
        // The parser has already removed the spaces that a `{{-` trims.
        if let NodeKind::Text(text) = &pair[0].kind
            && let Some(name) = assigned_name(text)
            && prints(&pair[1])
        {
            let start = pair[1].span.start as usize;
            let span = Span::new(start, start + "{{".len());
            assignments.push(SplitAssignment { name, span });
        }
    }

    for node in nodes {
        match &node.kind {
            NodeKind::If(conditional) | NodeKind::With(conditional) => {
                for arm in &conditional.arms {
                    collect(&arm.body, assignments);
                }
                collect(&conditional.otherwise, assignments);
            }
            NodeKind::Range(range) => {
                collect(&range.body, assignments);
                collect(&range.otherwise, assignments);
            }
            _ => {}
        }
    }
}

fn prints(node: &Node) -> bool {
    match &node.kind {
        NodeKind::Action(pipeline) => pipeline.variables.is_empty(),
        NodeKind::If(_) | NodeKind::With(_) | NodeKind::Range(_) | NodeKind::Include(_) => true,
        NodeKind::Text(_) | NodeKind::Break | NodeKind::Continue => false,
    }
}

/// Returns the name if a text ends in `NAME=` and spaces.
fn assigned_name(text: &str) -> Option<&str> {
    let up_to_sign = text.strip_suffix(' ')?.trim_end_matches(' ');
    let up_to_name = up_to_sign.strip_suffix('=')?;

    let is_name_part = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let before = up_to_name.trim_end_matches(is_name_part);
    let name = &up_to_name[before.len()..];

    // In `--flag= x` and `a.b= x`, the name is only the end of a word.
    let starts_word = before.is_empty() || before.ends_with([' ', '\t', '\n', ';', '"', '\'']);
    let is_name = name.starts_with(|first: char| !first.is_ascii_digit());
    (starts_word && is_name).then_some(name)
}
