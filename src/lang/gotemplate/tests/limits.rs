//! Tests that a template which loops or grows without end is stopped, with a position.

use pretty_assertions::assert_eq;

use super::{on_full_stack, run};
use crate::lang::gotemplate::ErrorKind;

/// Asserts that the template exceeds a limit, with an error whose span covers `culprit`.
fn assert_exceeds_limit(template: &'static str, culprit: &'static str) {
    on_full_stack(move || {
        let Err(error) = run(template, "{}") else {
            panic!("{template} ran to its end");
        };
        assert_eq!(error.kind, ErrorKind::Limit, "{template}");
        assert_eq!(&template[error.span.range()], culprit, "{template}");
    });
}

fn output_of(template: &str) -> String {
    run(template, "{}").unwrap().text
}

#[test]
fn one_call_cannot_ask_for_too_much() {
    assert_exceeds_limit(
        r#"{{ repeat 9223372036854775807 "ab" }}"#,
        r#"repeat 9223372036854775807 "ab""#,
    );
    assert_exceeds_limit("{{ until 9000000000 }}", "until 9000000000");
    assert_exceeds_limit("{{ seq 9000000000 }}", "seq 9000000000");
    assert_exceeds_limit(r#"{{ repeat 9000 "\n" | indent 9000 }}"#, "indent 9000");
    assert_exceeds_limit(
        r#"{{ $s := repeat 9000 "a" }}{{ replace "" $s $s }}"#,
        r#"replace "" $s $s"#,
    );
    assert_exceeds_limit(
        r#"{{ until 9000 | join (repeat 9000 "a") }}"#,
        r#"join (repeat 9000 "a")"#,
    );
    assert_exceeds_limit(
        r#"{{ until 99 | printf "%999999v" }}"#,
        r#"printf "%999999v""#,
    );
    assert_exceeds_limit(
        r#"{{ regexMatch (repeat 999 "\\pL{999}") "" }}"#,
        r#"regexMatch (repeat 999 "\\pL{999}") """#,
    );
    assert_exceeds_limit(
        r#"{{ repeat 999999 "a" | regexMatch "[ab]{999}c" }}"#,
        r#"regexMatch "[ab]{999}c""#,
    );
}

#[test]
fn loops_and_recursion_end() {
    assert_exceeds_limit("{{ range 9000000000 }}{{ end }}", "9000000000");
    assert_exceeds_limit(
        r#"{{ $s := repeat 9000 "a" }}{{ range 9000 }}{{ $s }}{{ end }}"#,
        "$s",
    );
    assert_exceeds_limit(
        r#"{{ $s := "a" }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}"#,
        "print $s $s",
    );
    assert_exceeds_limit(
        "{{ $l := list 1 }}{{ range 99 }}{{ $l = concat $l $l }}{{ end }}",
        "concat $l $l",
    );
    assert_exceeds_limit(
        r#"{{ define "t" }}{{ template "t" }}{{ end }}{{ template "t" }}"#,
        r#"{{ template "t" }}"#,
    );
}

#[test]
fn values_that_contain_themselves_or_share_their_parts_end() {
    assert_exceeds_limit(r#"{{ set . "self" . }}"#, r#"set . "self" ."#);
    assert_exceeds_limit(r#"{{ set . "self" . | toJson }}"#, "toJson");
    assert_exceeds_limit(r#"{{ set . "self" . | deepCopy }}"#, "deepCopy");
    assert_exceeds_limit(r#"{{ set . "self" . | merge . }}"#, "merge .");
    assert_exceeds_limit(
        "{{ $l := list }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ toJson $l }}",
        "toJson $l",
    );
}

#[test]
fn json_that_is_too_deep_is_not_mistaken_for_malformed() {
    let deepest = r#"{{ print (repeat 127 "[") (repeat 127 "]") | fromJson | len }}"#;
    assert_eq!(output_of(deepest), "1");

    let brackets_in_string = r#"{{ print `["\"` (repeat 200 "[") | fromJson | kindOf }}"#;
    assert_eq!(output_of(brackets_in_string), "invalid");

    assert_exceeds_limit(
        r#"{{ print (repeat 128 "[") (repeat 128 "]") | fromJson }}"#,
        "fromJson",
    );
}

#[test]
fn dates_continue_past_the_year_9999() {
    let template = r#"{{ toDate "2006-01-02" "9999-12-31" | mustDateModify "24h" }}"#;
    assert_eq!(output_of(template), "10000-01-01 00:00:00 +0000 UTC");
}

#[test]
fn long_and_deep_work_within_the_limits_runs() {
    let arms = "{{else if 0}}".repeat(20_000);
    let commands = "|not".repeat(20_000);
    let long_chains = ["{{if 0}}", &arms, "{{else}}{{1", &commands, "}}{{end}}"].concat();
    assert_eq!(output_of(&long_chains), "true");

    let deep_list = "{{ $l := list }}{{ range 200000 }}{{ $l = list $l }}{{ end }}{{ len $l }}";
    assert_eq!(output_of(deep_list), "1");

    let cyclic_map = r#"{{ (set . "self" .).self.self | len }}"#;
    assert_eq!(output_of(cyclic_map), "1");
}
