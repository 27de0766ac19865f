//! Reports Go templates that do not parse.

use crate::capi::model::ExpressionKind;
use crate::capi::rules::check::Check;
use crate::capi::usage::AnalyzedClass;
use crate::finding::{Diagnostic, Rule};
use crate::lang::gotemplate::{self, ErrorKind, Options};
use crate::text::Location;

pub static RULE: Rule = Rule {
    id: "template-syntax",
    on_by_default: true,
    summary: "A template does not parse, or calls a function that Cluster API does not provide.",
    explanation: "
Cluster API rejects the class. Templates can use Go's built-in functions and sprig's hermetic
functions. That excludes `now`, `env` and `randAlpha`, and Helm's functions such as `toYaml` and
`include`. This is always an error.
",
    example: "
 variables:
 - name: zone
   required: false
   schema: {openAPIV3Schema: {type: string, default: a}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
-      valueFrom: {template: '{{ if .zone }}join'}
+      valueFrom: {template: '{{ if .zone }}join{{ end }}'}
",
};

pub const CHECK: Check = Check::new(&RULE).blocks_admission().on_class(check);

fn check(analyzed: &AnalyzedClass, findings: &mut Vec<Diagnostic>) {
    let class = &analyzed.class;

    // The `enabledIf` of an external patch never runs, but the webhook still parses it.
    for patch in &class.patches {
        if patch.external.is_some()
            && let Some(node) = patch.node.get("enabledIf")
            && !node.is_unknown()
            && let Some(text) = node.as_str()
            && let Err(error) = gotemplate::parse(text, &Options::default())
        {
            let location = class.document.source.locate_within(node, error.span);
            findings.push(parse_error(location, &error));
        }
    }

    for expression in &class.expressions {
        let ExpressionKind::MalformedTemplate(error) = &expression.kind else {
            continue;
        };
        let mut finding = parse_error(class.locate_in(expression, error.span), error);
        if let ErrorKind::UnknownFunction(name) = &error.kind {
            finding = with_function_help(finding, name);
        }
        findings.push(finding);
    }
}

fn parse_error(location: Location, error: &gotemplate::Error) -> Diagnostic {
    RULE.error(
        location,
        format!("this template does not parse: {}", error.message),
    )
}

fn with_function_help(finding: Diagnostic, name: &str) -> Diagnostic {
    if name == "toYaml" {
        return finding
            .with_help("`toYaml` is a Helm function; use `toJson`, since JSON is valid YAML");
    }

    // For a function of sprig that is not hermetic, the parser's message already gives the reason.
    let all_of_sprig = Options {
        non_hermetic: true,
        ..Options::default()
    };
    if all_of_sprig.function_names().contains(&name) {
        return finding;
    }
    finding.with_nearest(name, Options::default().function_names())
}
