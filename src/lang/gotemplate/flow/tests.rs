use pretty_assertions::assert_eq;

use super::*;
use crate::lang::Use;
use crate::lang::gotemplate::{Options, parse};

/// Each read as its path, with a mark for its use and its guards in brackets. `*` is the root.
fn reads(text: &str) -> String {
    let flow = analyse(&parse(text, &Options::default()).unwrap());
    let shown = flow
        .reads
        .iter()
        .filter(|read| read.usage != Use::Bound)
        .map(|read| {
            let mark = match read.usage {
                Use::Defaulted => "~",
                Use::Tested => "?",
                Use::Ranged => "#",
                _ => "",
            };
            let guards: String = read
                .guards
                .iter()
                .map(|guard| format!("<{}>", guard.condition))
                .collect();
            format!(
                "{}{mark}{guards}",
                if read.path.is_empty() {
                    "*".to_owned()
                } else {
                    read.path.to_string()
                }
            )
        });
    shown.collect::<Vec<_>>().join(" ")
}

#[test]
fn dot_and_variables_are_followed() {
    for (template, expected) in [
        ("{{ .a.b }} {{/* .c */}} {{ \".d\" }}", "a.b"),
        (
            "{{ with .a }}{{ .b }}{{ $.c }}{{ else }}{{ .d }}{{ end }}",
            "a? a.b<a> c<a> d<not(a)>",
        ),
        (
            "{{ with .a }}{{ else with .b }}{{ .c }}{{ end }}",
            "a? b?<not(a)> b.c<not(a)><b>",
        ),
        (
            "{{ range $k, $v := .a }}{{ $k }}{{ $v.b }}{{ .c }}{{ end }}",
            "a# a[*].b<a> a[*].c<a>",
        ),
        ("{{ $x := .a }}{{ $y := $x.b }}{{ $y.c }}", "a.b.c"),
        (
            "{{ define \"t\" }}{{ .b }}{{ $.c }}{{ end }}{{ template \"t\" .a }}",
            "a.b a.c",
        ),
        (
            "{{ define \"t\" }}{{ .all.b }}{{ end }}{{ template \"t\" dict \"all\" $ }}",
            "b",
        ),
        ("{{ define \"unused\" }}{{ .b }}{{ end }}", ""),
    ] {
        assert_eq!(reads(template), expected, "{template}");
    }
}

#[test]
fn functions_that_select_are_followed() {
    for (template, expected) in [
        ("{{ index . \"a\" 0 \"b\" }}", "a[0].b"),
        ("{{ $key := \"a\" }}{{ get $ $key }}", "a"),
        ("{{ (index .a .b).c }}", "b a[*].c"),
        ("{{ dig \"a\" \"b\" 1 . }}", "a.b? a.b~"),
        ("{{ if hasKey . \"a\" }}{{ .a }}{{ end }}", "a? a<has(a)>"),
        ("{{ pluck \"a\" . .b | first }}", "a~ b.a~"),
        ("{{ .a | default .b | upper }}", "a? a~ b<not(a)>"),
        (
            "{{ if and .a (eq .b \"x\") }}{{ .c }}{{ end }}",
            "a? b?<a> a? c<(a and b == \"x\")>",
        ),
    ] {
        assert_eq!(reads(template), expected, "{template}");
    }
}

#[test]
fn what_cannot_be_followed_is_read_whole() {
    for (template, expected) in [
        ("{{ toJson . }}", "*"),
        ("{{ index . (printf \"%s\" .a) }}", "a [*]"),
        (
            "{{ $x := .a }}{{ range .l }}{{ $x.b }}{{ $x = $.c }}{{ end }}",
            "a~ l# c~<l>",
        ),
        (
            "{{ define \"r\" }}{{ template \"r\" .next }}{{ end }}{{ template \"r\" .a }}",
            "a.next~",
        ),
    ] {
        assert_eq!(reads(template), expected, "{template}");
    }
}

#[test]
fn an_exponential_template_reads_everything() {
    let calls = |level: usize| format!("{{{{ template \"t{}\" . }}}}", level + 1).repeat(40);
    let text: String = (0..7)
        .map(|level| format!("{{{{ define \"t{level}\" }}}}{}{{{{ end }}}}", calls(level)))
        .collect();
    assert_eq!(reads(&(text + "{{ template \"t0\" . }}")), "*~");
}

#[test]
fn a_key_that_the_template_sets_is_not_the_callers() {
    let flow = analyse(
        &parse(
            "{{ $_ := set .a \"k\" 1 }}{{ .a.k }}{{ .b.k }}",
            &Options::default(),
        )
        .unwrap(),
    );
    let pristine: Vec<_> = flow
        .reads
        .iter()
        .map(|read| (read.path.to_string(), read.pristine))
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
