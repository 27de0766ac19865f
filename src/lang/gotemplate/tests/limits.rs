//! Templates that loop or grow without end are refused, with a position.

use pretty_assertions::assert_eq;

use super::{on_full_stack, run};
use crate::lang::gotemplate::ErrorKind;

fn assert_refused(cases: &'static [(&str, &str)]) {
    on_full_stack(move || {
        for (template, place) in cases {
            let error = run(template, "{}")
                .map(|output| output.text.len())
                .expect_err(template);
            assert_eq!(
                (error.kind, &template[error.span.range()]),
                (ErrorKind::Limit, *place),
                "{template}"
            );
        }
    });
}

#[test]
fn one_call_cannot_ask_for_too_much() {
    assert_refused(&[
        (
            r#"{{ repeat 9223372036854775807 "ab" }}"#,
            r#"repeat 9223372036854775807 "ab""#,
        ),
        ("{{ until 9000000000 }}", "until 9000000000"),
        ("{{ seq 9000000000 }}", "seq 9000000000"),
        (r#"{{ repeat 9000 "\n" | indent 9000 }}"#, "indent 9000"),
        (
            r#"{{ $s := repeat 9000 "a" }}{{ replace "" $s $s }}"#,
            r#"replace "" $s $s"#,
        ),
        (
            r#"{{ until 9000 | join (repeat 9000 "a") }}"#,
            r#"join (repeat 9000 "a")"#,
        ),
        (
            r#"{{ until 99 | printf "%999999v" }}"#,
            r#"printf "%999999v""#,
        ),
        (
            r#"{{ regexMatch (repeat 999 "\\pL{999}") "" }}"#,
            r#"regexMatch (repeat 999 "\\pL{999}") """#,
        ),
        (
            r#"{{ repeat 999999 "a" | regexMatch "[ab]{999}c" }}"#,
            r#"regexMatch "[ab]{999}c""#,
        ),
    ]);
}

#[test]
fn loops_end() {
    assert_refused(&[
        ("{{ range 9000000000 }}{{ end }}", "9000000000"),
        (
            r#"{{ $s := repeat 9000 "a" }}{{ range 9000 }}{{ $s }}{{ end }}"#,
            "$s",
        ),
        (
            r#"{{ $s := "a" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}"#,
            "print $s $s",
        ),
        (
            "{{ $l := list 1 }}{{ range 99 }}{{ $l = concat $l $l }}{{ end }}",
            "concat $l $l",
        ),
        (
            r#"{{ define "t" }}{{ template "t" }}{{ end }}{{ template "t" }}"#,
            r#"{{ template "t" }}"#,
        ),
    ]);
}

#[test]
fn values_that_hold_themselves_or_share_their_parts_end() {
    assert_refused(&[
        (r#"{{ set . "self" . }}"#, r#"set . "self" ."#),
        (r#"{{ set . "self" . | toJson }}"#, "toJson"),
        (r#"{{ set . "self" . | deepCopy }}"#, "deepCopy"),
        (r#"{{ set . "self" . | merge . }}"#, "merge ."),
        (
            "{{ $l := list }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ toJson $l }}",
            "toJson $l",
        ),
    ]);
}

#[test]
fn long_and_deep_work_within_the_limits_runs() {
    let chain = format!(
        "{{{{if 0}}}}{}{{{{else}}}}{{{{1{}}}}}{{{{end}}}}",
        "{{else if 0}}".repeat(20_000),
        "|not".repeat(20_000)
    );
    assert_eq!(run(&chain, "{}").unwrap().text, "true");
    assert_eq!(
        run(
            "{{ $l := list }}{{ range 200000 }}{{ $l = list $l }}{{ end }}{{ len $l }}",
            "{}"
        )
        .unwrap()
        .text,
        "1"
    );
    assert_eq!(
        run(r#"{{ (set . "self" .).self.self | len }}"#, "{}")
            .unwrap()
            .text,
        "1"
    );
}
