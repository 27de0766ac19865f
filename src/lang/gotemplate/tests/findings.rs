//! What a caller learns besides the text: notes, kinds of error and positions.

use pretty_assertions::assert_eq;

use super::run;
use crate::lang::gotemplate::{ErrorKind, NoteKind, Options, parse};
use crate::value::Value;

const DATA: &str = r#"{"n": 3, "big": 2000000, "s": "text", "null": null, "m": {"k": 1}}"#;

#[test]
fn notes_point_at_what_wrote_the_garbage() {
    for (template, text, kind, place) in [
        (
            "a: {{ .m.absent }}",
            "a: <no value>",
            NoteKind::NoValue,
            ".m.absent",
        ),
        (
            r#"{{ .n | printf "%d" | upper }}"#,
            "%!D(FLOAT64=3)",
            NoteKind::BadFormat,
            r#"printf "%d""#,
        ),
        (
            r#"{{ printf "%s" .absent }}"#,
            "%!s(<nil>)",
            NoteKind::BadFormat,
            r#"printf "%s" .absent"#,
        ),
        (
            "{{ .absent | toString }}",
            "<nil>",
            NoteKind::Nil,
            "toString",
        ),
        (
            "{{ range 2 }}{{ $.big }}{{ end }}",
            "2e+062e+06",
            NoteKind::Exponent,
            "$.big",
        ),
        (
            "{{ quote .big }}",
            r#""2e+06""#,
            NoteKind::Exponent,
            "quote .big",
        ),
        ("{{ list .m }}", "[map[k:1]]", NoteKind::GoSyntax, "list .m"),
        (
            "{{ randInt 4 9 }}",
            "4",
            NoteKind::StandIn("randInt"),
            "randInt 4 9",
        ),
    ] {
        let output = run(template, DATA).unwrap();
        let notes: Vec<_> = output
            .notes
            .iter()
            .map(|note| (note.kind, &template[note.span.range()]))
            .collect();
        assert_eq!((output.text.as_str(), notes), (text, vec![(kind, place)]));
    }
}

#[test]
fn sound_output_has_no_notes() {
    let template = r#"{{ int .big }} {{ toJson .big }} {{ printf "%.0e" .big }} {{ toJson .m }} {{ .absent | default 1 }}"#;
    let output = run(template, DATA).unwrap();
    assert_eq!(
        (output.text.as_str(), output.notes),
        (r#"2000000 2000000 2e+06 {"k":1} 1"#, vec![])
    );
}

#[test]
fn errors_have_a_kind_and_a_place() {
    use ErrorKind::{Fail, MissingValue, Other, TypeMismatch};
    for (template, kind, place, message) in [
        (
            "{{ .null.a.b }}",
            MissingValue,
            ".a",
            "cannot read field `a` of null",
        ),
        (
            "{{ .s.a }}",
            TypeMismatch,
            ".a",
            "cannot read field `a` of a string",
        ),
        (
            "{{ .absent | upper }}",
            MissingValue,
            ".absent",
            "`upper` needs a string but gets a missing value",
        ),
        (
            "{{ indent .n .s }}",
            TypeMismatch,
            ".n",
            "`indent` needs an int but gets a float64",
        ),
        (
            "{{ if eq .n 3 }}{{ end }}",
            TypeMismatch,
            "eq .n 3",
            "`eq` cannot compare a float64 with an int",
        ),
        (
            "{{ range .n }}{{ end }}",
            TypeMismatch,
            ".n",
            "`range` needs a list, a map or an int but gets a float64",
        ),
        (r#"{{ fail "no" }}"#, Fail, r#"fail "no""#, "no"),
        ("{{ div 1 0 }}", Other, "div 1 0", "`div` divides by zero"),
        (
            "{{ trim }}",
            Other,
            "trim",
            "`trim` takes 1 argument but gets 0",
        ),
        (
            r#"{{ template "t" }}"#,
            Other,
            r#""t""#,
            "template `t` is not defined",
        ),
    ] {
        let error = run(template, DATA).unwrap_err();
        assert_eq!(
            (
                error.kind,
                &template[error.span.range()],
                error.message.as_str()
            ),
            (kind, place, message)
        );
    }
}

#[test]
fn a_change_lasts_one_execution_and_reaches_one_place() {
    let shared: Value = serde_json::from_str(r#"{"k": 1}"#).unwrap();
    let data = Value::map([("a", shared.clone()), ("b", shared)]);
    let template = parse(
        r#"{{ .a.k }}{{ $_ := set .a "k" 2 }}{{ .a.k }}{{ .b.k }}"#,
        &Options::default(),
    )
    .unwrap();
    assert_eq!(
        [(); 2].map(|()| template.execute(&data).unwrap().text),
        ["121", "121"]
    );
}

#[test]
fn stand_ins_can_be_passed_on() {
    let template = r#"{{ $ca := genCAWithKey "ca" 1 (genPrivateKey "ecdsa") }}
        {{- (genSignedCert "host" (list "192.0.2.1") nil 1 $ca).Cert }}
        {{- encryptAES "key" "secret" | decryptAES "key" }}"#;
    let output = run(template, DATA).unwrap();
    assert_eq!(
        output.text,
        "-----BEGIN CERTIFICATE-----\nSTAND+IN+NOT+REAL+AA\n-----END CERTIFICATE-----\nsecret"
    );
    let names = [
        "genCAWithKey",
        "genPrivateKey",
        "genSignedCert",
        "encryptAES",
    ];
    assert_eq!(
        output
            .notes
            .iter()
            .map(|note| note.kind)
            .collect::<Vec<_>>(),
        names.map(NoteKind::StandIn)
    );
}
