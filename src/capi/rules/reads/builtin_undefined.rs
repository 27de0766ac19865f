use crate::capi::rules::prelude::*;

pub static RULE: Rule = Rule {
    id: "builtin-undefined",
    on_by_default: true,
    summary: "A patch reads a builtin that Cluster API does not have.",
    explanation: "
`valueFrom.variable` may name only the builtins on the webhook's list, and no item or key inside them.

An error where the name is used with no `if`, `with` or `range` of the template around it. Tested, defaulted, under
a condition or in an `enabledIf`, it is a warning. So is `builtin.cluster.network.ipFamily`, which only older
releases have.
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

pub const CHECK: Check = Check::of(&RULE).predicting().class(check);

fn check(AnalyzedClass { class, usage, .. }: &AnalyzedClass, found: &mut Findings) {
    let mut faults = Repeats::default();
    for (expression, read) in usage
        .pristine_reads(class)
        .filter(|(_, read)| read.path.root() == Some(builtins::NAME))
    {
        let at = |step| class.locate_in(expression, read.step_span(step));
        let finding = match builtins::schema().resolve(&read.path[1..]) {
            Err((taken, _)) if builtins::is_retired(&read.path) => RULE.warning(
                at(taken + 1),
                format!("only older releases of Cluster API have `{}`", read.path),
            ),
            Err((taken, schema)) => {
                let message = format!("there is no `{}`", read.path.prefix(taken + 2));
                let field = read.path[taken + 1].key().unwrap_or_default();
                RULE.error_if(expression.always_needs(read), at(taken + 1), message)
                    .with_nearest(field, schema.property_names())
            }
            Ok(_)
                if matches!(expression.form, Form::Variable(_))
                    && !builtins::may_be_copied(&read.path) =>
            {
                let message = format!(
                    "Cluster API does not take `{}` in `valueFrom.variable`",
                    read.path
                );
                RULE.error(class.locate_in(expression, read.span), message)
                    .with_help("read it in `valueFrom.template`")
            }
            Ok(_) => continue,
        };
        faults.add((expression.patch, finding.message().to_owned()), finding);
    }
    faults.report(found);
}
