//! Tests of what a caller learns besides the text: notes, kinds of error and positions.

use pretty_assertions::assert_eq;

use super::run;
use crate::lang::gotemplate::{ErrorKind, NoteKind, Options, parse};
use crate::value::Value;

const DATA: &str = r#"{"n": 3, "big": 2000000, "s": "text", "null": null, "m": {"k": 1}}"#;

/// Asserts that the template writes `text` with exactly one note, whose span covers `noted`.
#[track_caller]
fn assert_note(template: &str, text: &str, kind: NoteKind, noted: &str) {
    let output = run(template, DATA).unwrap();
    assert_eq!(output.text, text);

    let [note] = output.notes[..] else {
        panic!("expected one note, found {:?}", output.notes);
    };
    assert_eq!(note.kind, kind);
    assert_eq!(&template[note.span.range()], noted);
}

/// Asserts that the template fails with an error whose span covers `culprit`.
#[track_caller]
fn assert_error(template: &str, kind: ErrorKind, culprit: &str, message: &str) {
    let error = run(template, DATA).unwrap_err();
    assert_eq!(error.kind, kind);
    assert_eq!(&template[error.span.range()], culprit);
    assert_eq!(error.message, message);
}

#[test]
fn a_note_points_at_what_wrote_the_suspicious_text() {
    assert_note(
        "a: {{ .m.absent }}",
        "a: <no value>",
        NoteKind::NoValue,
        ".m.absent",
    );
    assert_note(
        r#"{{ .n | printf "%d" | upper }}"#,
        "%!D(FLOAT64=3)",
        NoteKind::BadFormat,
        r#"printf "%d""#,
    );
    assert_note(
        r#"{{ printf "%s" .absent }}"#,
        "%!s(<nil>)",
        NoteKind::BadFormat,
        r#"printf "%s" .absent"#,
    );
    assert_note(
        "{{ .absent | toString }}",
        "<nil>",
        NoteKind::Nil,
        "toString",
    );
    assert_note(
        "{{ range 2 }}{{ $.big }}{{ end }}",
        "2e+062e+06",
        NoteKind::Exponent,
        "$.big",
    );
    assert_note(
        "{{ quote .big }}",
        r#""2e+06""#,
        NoteKind::Exponent,
        "quote .big",
    );
    assert_note("{{ list .m }}", "[map[k:1]]", NoteKind::GoSyntax, "list .m");
    assert_note(
        "{{ randInt 4 9 }}",
        "4",
        NoteKind::StandIn("randInt"),
        "randInt 4 9",
    );
}

#[test]
fn intended_output_has_no_notes() {
    let template = concat!(
        r#"{{ int .big }} {{ toJson .big }} {{ printf "%.0e" .big }} "#,
        "{{ toJson .m }} {{ .absent | default 1 }}",
    );
    let output = run(template, DATA).unwrap();

    assert_eq!(output.text, r#"2000000 2000000 2e+06 {"k":1} 1"#);
    assert_eq!(output.notes, []);
}

#[test]
fn missing_values_are_reported_apart_from_wrong_types() {
    assert_error(
        "{{ .null.a.b }}",
        ErrorKind::MissingValue,
        ".a",
        "cannot read field `a` of null",
    );
    assert_error(
        "{{ .s.a }}",
        ErrorKind::TypeMismatch,
        ".a",
        "cannot read field `a` of a string",
    );
    assert_error(
        "{{ .absent | upper }}",
        ErrorKind::MissingValue,
        ".absent",
        "`upper` needs a string but gets a missing value",
    );
    assert_error(
        "{{ indent .n .s }}",
        ErrorKind::TypeMismatch,
        ".n",
        "`indent` needs an int but gets a float64",
    );
    assert_error(
        "{{ if eq .n 3 }}{{ end }}",
        ErrorKind::TypeMismatch,
        "eq .n 3",
        "`eq` cannot compare a float64 with an int",
    );
    assert_error(
        "{{ range .n }}{{ end }}",
        ErrorKind::TypeMismatch,
        ".n",
        "`range` needs a list, a map or an int but gets a float64",
    );
}

#[test]
fn other_errors_have_a_kind_and_a_position() {
    assert_error(r#"{{ fail "no" }}"#, ErrorKind::Fail, r#"fail "no""#, "no");
    assert_error(
        "{{ div 1 0 }}",
        ErrorKind::Other,
        "div 1 0",
        "`div` divides by zero",
    );
    assert_error(
        "{{ trim }}",
        ErrorKind::Other,
        "trim",
        "`trim` takes 1 argument but gets 0",
    );
    assert_error(
        r#"{{ template "t" }}"#,
        ErrorKind::Other,
        r#""t""#,
        "template `t` is not defined",
    );
}

#[test]
fn a_change_to_the_data_lasts_one_execution_and_affects_one_map() {
    let shared: Value = serde_json::from_str(r#"{"k": 1}"#).unwrap();
    let data = Value::map([("a", shared.clone()), ("b", shared)]);

    let text = r#"{{ .a.k }}{{ $_ := set .a "k" 2 }}{{ .a.k }}{{ .b.k }}"#;
    let template = parse(text, &Options::default()).unwrap();

    for _ in 0..2 {
        assert_eq!(template.execute(&data).unwrap().text, "121");
    }
}

#[test]
fn stand_ins_can_be_passed_to_other_functions() {
    let template = r#"{{ $ca := genCAWithKey "ca" 1 (genPrivateKey "ecdsa") }}
        {{- (genSignedCert "host" (list "192.0.2.1") nil 1 $ca).Cert }}
        {{- encryptAES "key" "secret" | decryptAES "key" }}"#;
    let output = run(template, DATA).unwrap();

    assert_eq!(
        output.text,
        "-----BEGIN CERTIFICATE-----\nSTAND+IN+NOT+REAL+AA\n-----END CERTIFICATE-----\nsecret"
    );

    let notes: Vec<NoteKind> = output.notes.iter().map(|note| note.kind).collect();
    let functions = [
        "genCAWithKey",
        "genPrivateKey",
        "genSignedCert",
        "encryptAES",
    ];
    assert_eq!(notes, functions.map(NoteKind::StandIn));
}
