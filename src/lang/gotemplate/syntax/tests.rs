use pretty_assertions::assert_eq;

use super::*;
use crate::lang::gotemplate::ast::{NodeKind, Term};

fn refusal(text: &str) -> (String, &str) {
    let error = parse(text, &Options::default()).unwrap_err();
    (error.message, &text[error.span.range()])
}

#[test]
fn every_part_of_an_action_has_its_span() {
    let text = "é {{- $x := (index .a.bc 0).d | quote -}} ";
    let template = parse(text, &Options::default()).unwrap();
    let at = |span: Span| &text[span.range()];
    assert_eq!(
        template
            .root
            .iter()
            .map(|node| at(node.span))
            .collect::<Vec<_>>(),
        ["é", &text[3..text.len() - 1]]
    );
    let NodeKind::Action(pipeline) = &template.root[1].kind else {
        panic!("not an action")
    };
    assert_eq!(at(pipeline.span), "$x := (index .a.bc 0).d | quote");
    assert_eq!(at(pipeline.commands[0].span), "(index .a.bc 0).d");
    let Term::Pipeline(inner) = &pipeline.commands[0].head.term else {
        panic!("not a pipeline")
    };
    assert_eq!(inner.commands[0].function().unwrap().name, "index");
    let fields = &inner.commands[0].arguments[0].fields;
    assert_eq!(
        fields
            .iter()
            .map(|field| at(field.span))
            .collect::<Vec<_>>(),
        [".a", ".bc"]
    );
}

#[test]
fn refusals_point_at_the_cause() {
    for (text, message, place) in [
        ("{{ if .a }}x", "`if` has no `end`", "if"),
        (
            "x{{ end }}",
            "`end` belongs to no `if`, `with` or `range`",
            "end",
        ),
        ("{{ .a", "the action is never closed with `}}`", "{{"),
        (
            "{{ .a-b }}",
            "a name cannot hold `-`; read such a key with `index`",
            "-",
        ),
        (
            "{{ .a | toYaml }}",
            "function `toYaml` is not defined",
            "toYaml",
        ),
        (
            "{{ if $x := 1 }}{{ end }}{{ $x.a }}",
            "variable `$x` is not declared",
            "$x",
        ),
        (
            "{{ range . }}{{ else }}{{ break }}{{ end }}",
            "`break` is outside any `range`",
            "break",
        ),
        ("{{ (1 }}", "the parenthesis is never closed", "("),
        (
            "{{ 'ab' }}",
            "single quotes hold one character; a string takes double quotes",
            "'ab'",
        ),
    ] {
        assert_eq!(refusal(text), (message.to_owned(), place));
    }
}

#[test]
fn nesting_is_bounded_but_length_is_not() {
    let parens = |depth| format!("{{{{{}1{}}}}}", "(".repeat(depth), ")".repeat(depth));
    let blocks = |depth| "{{if 1}}".repeat(depth) + &"{{end}}".repeat(depth);
    let run = move || {
        for nest in [&parens as &dyn Fn(usize) -> String, &blocks] {
            assert!(parse(&nest(limits::DEPTH), &Options::default()).is_ok());
            assert_eq!(
                parse(&nest(limits::DEPTH + 1), &Options::default())
                    .unwrap_err()
                    .kind,
                ErrorKind::Limit
            );
        }
    };
    std::thread::Builder::new()
        .stack_size(limits::STACK_BYTES)
        .spawn(run)
        .unwrap()
        .join()
        .unwrap();
    let long = format!(
        "{{{{if 0}}}}{}{{{{end}}}}{{{{1{}}}}}",
        "{{else if 0}}".repeat(20_000),
        "|not".repeat(20_000)
    );
    assert_eq!(parse(&long, &Options::default()).unwrap().root.len(), 2);
}

#[test]
fn options_change_the_delimiters_and_the_functions() {
    let options = Options {
        without_sprig: false,
        delimiters: ("[[".into(), "]]".into()),
        non_hermetic: true,
        extra_functions: vec!["toYaml".into()],
    };
    assert_eq!(
        parse("{{ [[ now | toYaml ]]", &options).unwrap().root.len(),
        2
    );
    assert!(options.function_names().contains(&"toYaml"));
    assert_eq!(
        parse("{{ now }}", &Options::default()).unwrap_err().kind,
        ErrorKind::UnknownFunction("now".into())
    );
    assert!(!Options::default().function_names().contains(&"now"));
}
