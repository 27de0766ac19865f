//! Checks the form of patches, as Cluster API does in `internal/webhooks/patch_validation.go`.

use crate::capi::api::Version;
use crate::capi::model::{Action, Class, ExpressionKind, Operation, Patch};
use crate::capi::rules::check::Check;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::yaml::Node;

pub static RULE: Rule = Rule {
    id: "patch-invalid",
    on_by_default: true,
    summary: "A patch or one of its operations is malformed.",
    explanation: "
A patch must have either `definitions` or `external`. An operation must be `add`, `replace` or
`remove`, with a path under `/spec`. Only `add` can use a list index, and the index must be `0` or
`-`. `add` and `replace` need exactly one of `value`, `valueFrom.variable` and `valueFrom.template`.
Cluster API rejects anything else, so this is always an error.
",
    example: "
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
-      path: /spec/template/spec/commands/1
+      path: /spec/template/spec/commands/-
       value: reboot
",
};

pub const CHECK: Check = Check::new(&RULE).blocks_admission().on_class(check);

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    for patch in &class.patches {
        findings.extend(check_patch(class, patch));
    }

    for operation in &class.operations {
        let Some(action) = operation.action else {
            findings.extend(unknown_action(class, operation));
            continue;
        };
        findings.extend(check_path(class, operation, action));
        if action != Action::Remove {
            findings.extend(check_value_source(class, operation));
        }
    }

    for expression in &class.expressions {
        if let ExpressionKind::MalformedPath(span) = expression.kind {
            let message = format!("`{}` is not a valid variable path", expression.text());
            let finding = RULE
                .error(class.locate_in(expression, span), message)
                .with_help("use the form `name.field[0].field`, without a leading dot or braces");
            findings.push(finding);
        }
    }
}

fn check_patch(class: &Class, patch: &Patch) -> Option<Diagnostic> {
    let has_definitions = patch.node.get("definitions").is_some_and(|list| {
        // The conversion from v1beta1 drops an empty list before the webhook sees it.
        let is_empty = list.is_list() && list.items().is_empty();
        !(is_empty && class.validated.version == Some(Version::V1beta1))
    });
    let has_external = patch.node.get("external").is_some();
    let names_no_extension = patch
        .external
        .as_ref()
        .is_some_and(|external| external.generate.is_none() && external.validate.is_none());

    let predicate = if !has_definitions && !has_external {
        "needs `definitions` or `external`"
    } else if has_definitions && has_external {
        "cannot have both `definitions` and `external`"
    } else if names_no_extension {
        "names no GeneratePatches or ValidateTopology extension"
    } else {
        return None;
    };
    let message = format!("patch `{}` {predicate}", patch.name);
    Some(RULE.error(class.locate(patch.name.span), message))
}

fn unknown_action(class: &Class, operation: &Operation) -> Option<Diagnostic> {
    let op = operation.node.get("op")?;
    let name = op.as_str()?;
    if name.is_empty() || op.is_unknown() {
        return None;
    }

    let message = format!("Cluster API does not support the operation `{name}`");
    let finding = RULE.error(class.locate(op.span), message);
    Some(finding.with_nearest(name, ["add", "replace", "remove"]))
}

fn check_path(class: &Class, operation: &Operation, action: Action) -> Option<Diagnostic> {
    let path = &operation.path;
    let starts_with_placeholder = class.text_mode().allows_placeholders() && path.starts_with("${");
    let is_unknown = path.is_empty() || starts_with_placeholder;
    if !is_unknown && !path.starts_with("/spec") {
        let message = "the path of a patch must start with `/spec`";
        return Some(RULE.error(class.locate(path.span), message));
    }

    // The webhook takes any numeric segment for a list index, even if it is the key of a map.
    let depth = operation.pointer.iter().position(|segment| {
        segment
            .parse::<i64>()
            .is_ok_and(|index| index != 0 || action != Action::Add)
    })?;
    let message = match action {
        Action::Add => "a list index in a path must be `0` or `-`",
        _ => "only `add` can have a list index in its path",
    };
    Some(RULE.error(class.locate_segment(operation, depth), message))
}

/// Checks that an `add` or a `replace` has exactly one source for its value.
fn check_value_source(class: &Class, operation: &Operation) -> Option<Diagnostic> {
    let node = &operation.node;
    let error_at = |key: &str, message: &str| {
        let span = node.entry(key).map_or(node.span, |entry| entry.key_span);
        Some(RULE.error(class.locate(span), message))
    };

    match (node.get("value"), node.get("valueFrom")) {
        (None, None) => error_at("op", "this operation needs `value` or `valueFrom`"),
        (Some(_), Some(_)) => error_at(
            "valueFrom",
            "an operation cannot have both `value` and `valueFrom`",
        ),
        (None, Some(from))
            if from.is_map() && is_set(from, "variable") == is_set(from, "template") =>
        {
            error_at(
                "valueFrom",
                "`valueFrom` needs exactly one of `variable` and `template`",
            )
        }
        _ => None,
    }
}

/// Whether a string field is set. Go cannot tell the empty string from an absent field.
fn is_set(node: &Node, key: &str) -> bool {
    node.get(key)
        .is_some_and(|value| value.as_str() != Some(""))
}
