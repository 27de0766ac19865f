use pretty_assertions::assert_eq;

use super::{Options, parse};
use crate::lang::gotemplate::ErrorKind;
use crate::lang::gotemplate::ast::{NodeKind, Term};
use crate::lang::gotemplate::tests::on_full_stack;
use crate::limits;
use crate::text::Span;

/// Asserts that the text does not parse, with an error whose span covers `culprit`.
#[track_caller]
fn assert_rejected(text: &str, culprit: &str, message: &str) {
    let error = parse(text, &Options::default()).unwrap_err();
    assert_eq!(&text[error.span.range()], culprit);
    assert_eq!(error.message, message);
}

#[test]
fn every_part_of_an_action_has_its_span() {
    let text = "é {{- $x := (index .a.bc 0).d | quote -}} ";
    let template = parse(text, &Options::default()).unwrap();
    let text_at = |span: Span| &text[span.range()];

    let nodes: Vec<&str> = template
        .root
        .iter()
        .map(|node| text_at(node.span))
        .collect();
    assert_eq!(nodes, ["é", "{{- $x := (index .a.bc 0).d | quote -}}"]);

    let NodeKind::Action(pipeline) = &template.root[1].kind else {
        panic!("not an action")
    };
    assert_eq!(text_at(pipeline.span), "$x := (index .a.bc 0).d | quote");
    assert_eq!(text_at(pipeline.commands[0].span), "(index .a.bc 0).d");

    let Term::Pipeline(inner) = &pipeline.commands[0].head.term else {
        panic!("not a pipeline")
    };
    let index = &inner.commands[0];
    assert_eq!(index.function().unwrap().name, "index");

    let fields = &index.arguments[0].fields;
    let fields: Vec<&str> = fields.iter().map(|field| text_at(field.span)).collect();
    assert_eq!(fields, [".a", ".bc"]);
}

#[test]
fn errors_point_at_their_cause() {
    assert_rejected("{{ if .a }}x", "if", "`if` has no `end`");
    assert_rejected(
        "x{{ end }}",
        "end",
        "`end` has no matching `if`, `with` or `range`",
    );
    assert_rejected("{{ .a", "{{", "the action is never closed with `}}`");
    assert_rejected(
        "{{ .a-b }}",
        "-",
        "a name cannot contain `-`; use `index` to read such a key",
    );
    assert_rejected(
        "{{ .a | toYaml }}",
        "toYaml",
        "function `toYaml` is not defined",
    );
    assert_rejected(
        "{{ if $x := 1 }}{{ end }}{{ $x.a }}",
        "$x",
        "variable `$x` is not declared",
    );
    assert_rejected(
        "{{ range . }}{{ else }}{{ break }}{{ end }}",
        "break",
        "`break` is outside any `range`",
    );
    assert_rejected("{{ (1 }}", "(", "the parenthesis is never closed");
    assert_rejected(
        "{{ 'ab' }}",
        "'ab'",
        "single quotes are for one character; use double quotes for a string",
    );
}

fn nested_parentheses(depth: usize) -> String {
    ["{{", &"(".repeat(depth), "1", &")".repeat(depth), "}}"].concat()
}

fn nested_conditionals(depth: usize) -> String {
    "{{if 1}}".repeat(depth) + &"{{end}}".repeat(depth)
}

#[test]
fn nesting_is_limited() {
    on_full_stack(|| {
        for nest in [nested_parentheses, nested_conditionals] {
            assert!(parse(&nest(limits::DEPTH), &Options::default()).is_ok());

            let error = parse(&nest(limits::DEPTH + 1), &Options::default()).unwrap_err();
            assert_eq!(error.kind, ErrorKind::Limit);
        }
    });
}

#[test]
fn long_chains_do_not_count_as_nesting() {
    let arms = "{{else if 0}}".repeat(20_000);
    let commands = "|not".repeat(20_000);
    let text = ["{{if 0}}", &arms, "{{end}}{{1", &commands, "}}"].concat();

    assert_eq!(parse(&text, &Options::default()).unwrap().root.len(), 2);
}

#[test]
fn options_change_the_delimiters_and_the_functions() {
    let options = Options {
        delimiters: ("[[".into(), "]]".into()),
        non_hermetic: true,
        extra_functions: vec!["toYaml".into()],
        ..Options::default()
    };
    let template = parse("{{ [[ now | toYaml ]]", &options).unwrap();
    assert_eq!(template.root.len(), 2);
    assert!(options.function_names().contains(&"toYaml"));

    let defaults = Options::default();
    let error = parse("{{ now }}", &defaults).unwrap_err();
    assert_eq!(error.kind, ErrorKind::UnknownFunction("now".into()));
    assert!(!defaults.function_names().contains(&"now"));
}
