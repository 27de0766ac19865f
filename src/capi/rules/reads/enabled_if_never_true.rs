use crate::capi::rules::prelude::*;
use crate::lang::gotemplate;
use crate::lang::gotemplate::flow::{Argument as Operand, Piece};
use crate::schema::Type;
use crate::yaml;

pub static RULE: Rule = Rule {
    id: "enabled-if-never-true",
    on_by_default: true,
    summary: "An `enabledIf` cannot give `true`, or spoils it with more text.",
    explanation: "
Its output is read as YAML, and anything but the boolean `true` switches the patch off in silence. A warning.
",
    example: "
 variables:
 - name: zone
   required: false
   schema: {openAPIV3Schema: {type: string, enum: [north, south]}}
 patches:
 - name: setup
-  enabledIf: '{{ .zone }}'
+  enabledIf: '{{ if .zone }}true{{ end }}'
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'join'}
",
};

pub const CHECK: Check = Check::of(&RULE).class(check).problem(describe);

fn check(AnalyzedClass { class, .. }: &AnalyzedClass, found: &mut Findings) {
    for expression in class
        .expressions
        .iter()
        .filter(|it| it.is_enabled_if() && !it.is_opaque() && !it.node.is_unknown())
    {
        // A plain `false` is how a patch is parked on purpose.
        if expression.text().trim() != "false"
            && !expression
                .outputs
                .iter()
                .any(|output| may_be_true(class, &output.piece))
        {
            let message = format!(
                "patch `{}` never runs, because its `enabledIf` cannot give `true`",
                class.patches[expression.patch].name
            );
            let finding = RULE.warning(
                class.locate_in(expression, Span::new(0, expression.text().len())),
                message,
            );
            found.push(finding.with_help("write it as `{{ if CONDITION }}true{{ end }}`"));
        }
    }
}

fn may_be_true(class: &Class, piece: &Piece) -> bool {
    let spells_true = |text: &str| yaml::parse_output(text) == Ok(Value::Bool(true));
    let value_may = |value: &Value| {
        *value == Value::Bool(true)
            || value
                .as_str()
                .is_some_and(|it| spells_true(it) || placeholder::occurs_in(it))
    };
    let operand_may = |operand: &Operand| match operand {
        Operand::Constant(value) => value_may(value),
        Operand::Typed(kind) => matches!(kind, gotemplate::Type::Bool | gotemplate::Type::String),
        Operand::Unknown => true,
        Operand::Data(path) => class
            .schema_at(path)
            .is_none_or(|schema| match schema.choices() {
                [] => matches!(schema.kind, Type::Boolean | Type::String | Type::Unknown),
                choices => choices.iter().any(value_may),
            }),
    };
    match piece {
        Piece::Text(text) => spells_true(text),
        Piece::Value { when_true, .. } => when_true.iter().any(operand_may),
    }
}

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let Fault::NearlyTrue(output) = &failure.problem.fault else {
        return None;
    };
    // One that is never true has its finding already.
    let expression = &class.expressions[failure.problem.within?.0];
    expression
        .outputs
        .iter()
        .find(|output| may_be_true(class, &output.piece))?;
    let message = failure.says(
        class,
        format!("does not run, because its `enabledIf` gives `{output}`"),
    );
    let help = if output.matches("true").count() > 1 {
        "join the conditions with `or`"
    } else {
        "it must give `true` and nothing else"
    };
    Some(
        RULE.warning(failure.location(class), message)
            .with_help(help),
    )
}
