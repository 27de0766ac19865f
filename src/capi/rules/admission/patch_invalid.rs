use crate::capi::api::Version;
use crate::capi::model::{Action, External, Operation};
use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "patch-invalid",
    on_by_default: true,
    summary: "A patch or one of its operations has a form that Cluster API refuses.",
    explanation: "
A patch has either `definitions` or `external`. An operation is `add`, `replace` or `remove`, on a path under
`/spec`. Only `add` may name a position in a list, and only `0` or `-`. `add` and `replace` take exactly one of
`value`, `valueFrom.variable` and `valueFrom.template`. Always an error.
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

pub const CHECK: Check = Check::of(&RULE).refusing().class(check);

fn check(AnalyzedClass { class, .. }: &AnalyzedClass, found: &mut Findings) {
    for patch in &class.patches {
        let is_idle =
            |external: &External| external.generate.is_none() && external.validate.is_none();
        // An empty list gets lost on the way from v1beta1 to the webhook.
        let is_lost = |list: &&Node| {
            list.is_list()
                && list.items().is_empty()
                && class.written.version == Some(Version::V1beta1)
        };
        let fault = match (
            patch.node.get("definitions").filter(|list| !is_lost(list)),
            patch.node.get("external"),
        ) {
            (None, None) => "needs `definitions` or `external`",
            (Some(_), Some(_)) => "cannot have both `definitions` and `external`",
            _ if patch.external.as_ref().is_some_and(is_idle) => {
                "names no extension that generates patches or validates"
            }
            _ => continue,
        };
        found.push(RULE.error(
            class.locate(patch.name.span),
            format!("patch `{}` {fault}", patch.name),
        ));
    }
    for operation in &class.operations {
        match (operation.action, operation.node.get("op")) {
            (Some(action), _) => {
                found.extend(path_fault(class, operation, action));
                found.extend(value_fault(class, operation).filter(|_| action != Action::Remove));
            }
            (None, Some(op)) => {
                let Some(name) = op
                    .as_str()
                    .filter(|name| !name.is_empty() && !op.is_unknown())
                else {
                    continue;
                };
                let finding = RULE.error(
                    class.locate(op.span),
                    format!("Cluster API has no operation `{name}`"),
                );
                found.push(finding.with_nearest(name, ["add", "replace", "remove"]));
            }
            (None, None) => {}
        }
    }
    for expression in &class.expressions {
        if let Form::MalformedPath(span) = expression.form {
            let finding = RULE.error(
                class.locate_in(expression, span),
                format!("`{}` is not the path of a variable", expression.text()),
            );
            found.push(finding.with_help(
                "write it as `name.field[0].field`, with no dot in front and no braces",
            ));
        }
    }
}

fn path_fault(class: &Class, operation: &Operation, action: Action) -> Option<Diagnostic> {
    let path = &operation.path;
    if !path.starts_with("/spec") && !path.is_empty() && !path.starts_with("${") {
        return Some(RULE.error(
            class.locate(path.span),
            "the path of a patch must start with `/spec`",
        ));
    }
    let is_refused = |segment: &str| {
        segment
            .parse::<i64>()
            .is_ok_and(|index| index != 0 || action != Action::Add)
    };
    let depth = operation
        .pointer
        .iter()
        .position(|segment| is_refused(segment))?;
    let message = match action {
        Action::Add => "a path may name only the positions `0` and `-` of a list",
        _ => "only `add` may name a position in a list",
    };
    Some(RULE.error(class.locate_segment(operation, depth), message))
}

fn value_fault(class: &Class, operation: &Operation) -> Option<Diagnostic> {
    let node = &operation.node;
    let at = |key: &str| class.locate(node.entry(key).map_or(node.span, |entry| entry.key_span));
    let from = match (node.get("value"), node.get("valueFrom")) {
        (None, None) => {
            return Some(RULE.error(at("op"), "this operation needs `value` or `valueFrom`"));
        }
        (Some(_), Some(_)) => {
            return Some(RULE.error(
                at("valueFrom"),
                "an operation cannot have both `value` and `valueFrom`",
            ));
        }
        (_, from) => from.filter(|from| from.is_map())?,
    };
    let has = |key| {
        from.get(key)
            .is_some_and(|value| value.as_str() != Some(""))
    };
    (has("variable") == has("template")).then(|| {
        RULE.error(
            at("valueFrom"),
            "`valueFrom` needs exactly one of `variable` and `template`",
        )
    })
}
