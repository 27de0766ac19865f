use pretty_assertions::assert_eq;

use super::{Flow, analyze};
use crate::lang::gotemplate::{Options, parse};
use crate::lang::{Read, Use};

fn flow_of(template: &str) -> Flow {
    analyze(&parse(template, &Options::default()).unwrap())
}

/// Writes a read as its path (`*` for the root), a mark for its use, and each guard in `<>`.
fn describe(read: &Read) -> String {
    let mut text = if read.path.is_empty() {
        "*".to_owned()
    } else {
        read.path.to_string()
    };
    text += match read.usage {
        Use::Defaulted => "~",
        Use::Tested => "?",
        Use::Ranged => "#",
        Use::Output | Use::Assigned => "",
    };
    for guard in &read.guards {
        text += &format!("<{}>", guard.condition);
    }
    text
}

/// Compares the reads of a template, except for mere assignments, with their descriptions.
#[track_caller]
fn assert_reads(template: &str, expected: &str) {
    let reads: Vec<String> = flow_of(template)
        .reads
        .iter()
        .filter(|read| read.usage != Use::Assigned)
        .map(describe)
        .collect();
    assert_eq!(reads.join(" "), expected, "{template}");
}

#[test]
fn dot_and_variables_are_tracked() {
    assert_reads(r#"{{ .a.b }} {{/* .c */}} {{ ".d" }}"#, "a.b");
    assert_reads(
        "{{ with .a }}{{ .b }}{{ $.c }}{{ else }}{{ .d }}{{ end }}",
        "a? a.b<a> c<a> d<not(a)>",
    );
    assert_reads(
        "{{ with .a }}{{ else with .b }}{{ .c }}{{ end }}",
        "a? b?<not(a)> b.c<not(a)><b>",
    );
    assert_reads(
        "{{ range $k, $v := .a }}{{ $k }}{{ $v.b }}{{ .c }}{{ end }}",
        "a# a[*].b<a> a[*].c<a>",
    );
    assert_reads("{{ $x := .a }}{{ $y := $x.b }}{{ $y.c }}", "a.b.c");
}

#[test]
fn arguments_of_defines_are_tracked() {
    assert_reads(
        r#"{{ define "t" }}{{ .b }}{{ $.c }}{{ end }}{{ template "t" .a }}"#,
        "a.b a.c",
    );
    assert_reads(
        r#"{{ define "t" }}{{ .all.b }}{{ end }}{{ template "t" dict "all" $ }}"#,
        "b",
    );
    assert_reads(r#"{{ define "unused" }}{{ .b }}{{ end }}"#, "");
}

#[test]
fn functions_that_select_are_tracked() {
    assert_reads(r#"{{ index . "a" 0 "b" }}"#, "a[0].b");
    assert_reads(r#"{{ $key := "a" }}{{ get $ $key }}"#, "a");
    assert_reads("{{ (index .a .b).c }}", "b a[*].c");
    assert_reads(r#"{{ dig "a" "b" 1 . }}"#, "a.b? a.b~");
    assert_reads(r#"{{ if hasKey . "a" }}{{ .a }}{{ end }}"#, "a? a<has(a)>");
    assert_reads(r#"{{ pluck "a" . .b | first }}"#, "a~ b.a~");
    assert_reads("{{ .a | default .b | upper }}", "a? a~ b<not(a)>");
    assert_reads(
        r#"{{ if and .a (eq .b "x") }}{{ .c }}{{ end }}"#,
        r#"a? b?<a> a? c<(a and b == "x")>"#,
    );
}

#[test]
fn what_cannot_be_tracked_is_read_completely() {
    assert_reads("{{ toJson . }}", "*");
    assert_reads(r#"{{ index . (printf "%s" .a) }}"#, "a [*]");
    assert_reads(
        "{{ $x := .a }}{{ range .l }}{{ $x.b }}{{ $x = $.c }}{{ end }}",
        "a~ l# c~<l>",
    );
    assert_reads(
        r#"{{ define "r" }}{{ template "r" .next }}{{ end }}{{ template "r" .a }}"#,
        "a.next~",
    );
}

#[test]
fn an_exponential_template_reads_everything() {
    let mut template = String::new();
    for level in 0..7 {
        let call_of_next = format!(r#"{{{{ template "t{}" . }}}}"#, level + 1);
        template += &format!(r#"{{{{ define "t{level}" }}}}"#);
        template += &call_of_next.repeat(40);
        template += "{{ end }}";
    }
    template += r#"{{ template "t0" . }}"#;

    assert_reads(&template, "*~");
}

#[test]
fn a_key_that_the_template_sets_is_not_the_callers() {
    let flow = flow_of(r#"{{ $_ := set .a "k" 1 }}{{ .a.k }}{{ .b.k }}"#);

    let pristine: Vec<(String, bool)> = flow
        .reads
        .iter()
        .map(|read| (read.path.to_string(), read.is_unmodified))
        .collect();
    assert_eq!(
        pristine,
        [
            ("a".into(), true),
            ("a.k".into(), false),
            ("b.k".into(), true)
        ]
    );
}
