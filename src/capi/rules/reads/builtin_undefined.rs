//! Reports reads of builtins that Cluster API does not provide.

use crate::capi::model::{ExpressionKind, builtins};
use crate::capi::rules::check::{Check, Predicts};
use crate::capi::rules::finding_groups::FindingGroups;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};

pub static RULE: Rule = Rule {
    id: "builtin-undefined",
    on_by_default: true,
    summary: "A patch reads a builtin that Cluster API does not provide.",
    explanation: "
`valueFrom.variable` can name only the builtins that the webhook lists, and no item or key inside
them.

This is an error if no `if`, `with` or `range` in the template encloses the read. It is a warning if
the value is only tested, has a `default`, is read under a condition, or is read in an `enabledIf`.
Reading `builtin.cluster.network.ipFamily`, which only older releases have, is also a warning.
",
    example: "
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
-      valueFrom: {template: 'install {{ .builtin.cluster.version }}'}
+      valueFrom: {template: 'install {{ .builtin.cluster.topology.version }}'}
",
};

pub const CHECK: Check = Check::new(&RULE)
    .predicts(Predicts::AnyFailure)
    .on_class(check);

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;
    let mut groups = FindingGroups::new();

    for (expression, read) in analyzed.usage.unmodified_reads(class) {
        let path = &read.path;
        if path.first_key() != Some(builtins::NAME) {
            continue;
        }

        let Err((resolved_steps, parent)) = builtins::schema().resolve(&path[1..]) else {
            if matches!(expression.kind, ExpressionKind::Variable(_))
                && !builtins::is_allowed_in_value_from(path)
            {
                let message =
                    format!("Cluster API does not accept `{path}` in `valueFrom.variable`");
                let finding = RULE
                    .error(class.locate_in(expression, read.span), message)
                    .with_help("use `valueFrom.template` instead");
                groups.add((expression.patch, path.clone()), finding);
            }
            continue;
        };

        // The first step of the path is `builtin` itself, which was not passed to `resolve`.
        let unknown_step = resolved_steps + 1;
        let location = class.locate_in(expression, read.step_span(unknown_step));
        if builtins::was_removed(path) {
            let message = format!("only older releases of Cluster API have `{path}`");
            groups.add(
                (expression.patch, path.clone()),
                RULE.warning(location, message),
            );
        } else {
            let unknown_path = path.prefix(unknown_step + 1);
            let message = format!("`{unknown_path}` does not exist");
            let field = path[unknown_step].key().unwrap_or_default();
            let finding = RULE
                .error_if(expression.always_needs(read), location, message)
                .with_nearest(field, parent.property_names());
            groups.add((expression.patch, unknown_path), finding);
        }
    }
    groups.report(findings);
}
