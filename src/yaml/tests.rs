//! Tests of parsing, writing, and mapping positions inside scalars.

use fastrand::Rng;
use pretty_assertions::assert_eq;

use super::error::SyntaxErrorKind;
use super::{ParsedDocument, emit, fast_path, full_parser, parse};
use crate::text::{Source, Span};
use crate::value::Value;

fn parse_value(text: &str) -> Value {
    parse(text).unwrap().root.to_value()
}

fn json(text: &str) -> String {
    parse_value(text).to_string()
}

#[track_caller]
fn assert_rejected(text: &str, expected: SyntaxErrorKind) {
    assert_eq!(parse(text).unwrap_err().message, expected.to_string());
}

#[test]
fn scalars_are_typed_as_kubernetes_types_them() {
    assert_eq!(json("[no, On, y, '~', ~]"), r#"[false,true,true,"~",null]"#);
    assert_eq!(
        json("[0644, 0x1f, 1_000, 09, 1e3, 1.50, +1]"),
        "[420,31,1000,9,1000,1.5,1]"
    );
    assert_eq!(
        json("[1.2.3, 2024-01-02, 12:30, !!str 1, -inf]"),
        r#"["1.2.3","2024-01-02","12:30","1","-inf"]"#
    );
    assert_eq!(json("on: 1\n80: 2"), r#"{"80":2,"true":1}"#);
}

#[test]
fn aliases_and_merge_keys_are_expanded() {
    let text = "a: &a {p: 1, q: 1}\nb: &b {p: 2, r: 2}\nc: {<<: [*a, *b], q: 3}";
    assert_eq!(
        json(text),
        r#"{"a":{"p":1,"q":1},"b":{"p":2,"r":2},"c":{"p":1,"q":3,"r":2}}"#
    );
    assert_eq!(parse(text).unwrap().duplicate_keys, []);
}

#[test]
fn json_reads_as_json() {
    assert_eq!(
        json("{\n\t\"a\":\"\\/\\ud83d\\ude00\",\"b\":[1.0,null]\n}"),
        r#"{"a":"/😀","b":[1,null]}"#
    );
}

#[test]
fn placeholders_may_contain_yaml_punctuation() {
    assert_eq!(
        json("a: [${A}, x-${B:=[1, 2]}]"),
        r#"{"a":["${A}","x-${B:=[1, 2]}"]}"#
    );
    assert_eq!(json(r#"a: "${A:-"b"}""#), r#"{"a":"${A:-\"b\"}"}"#);
    assert_eq!(json("- ${A:=b: c}"), r#"["${A:=b: c}"]"#);
    assert_eq!(
        json("a: 1\n${MORE}\nb: |\n  ${KEY}\n"),
        r#"{"a":1,"b":"${KEY}\n"}"#
    );
}

#[test]
fn aliases_that_expand_without_bound_are_rejected() {
    let mut text = "l0: &l0 x\n".to_owned();
    for level in 1..12 {
        let aliases = format!("*l{}, ", level - 1).repeat(9);
        text.push_str(&format!("l{level}: &l{level} [{aliases}]\n"));
    }
    assert_rejected(&text, SyntaxErrorKind::TooManyAliasedNodes);
    assert_rejected("a: &a [*a]", SyntaxErrorKind::RecursiveAlias);
}

#[test]
fn deep_nesting_is_rejected() {
    assert_rejected(&"[".repeat(100_000), SyntaxErrorKind::TooDeep);
    assert_rejected(&"- ".repeat(100_000), SyntaxErrorKind::TooDeep);
}

#[test]
fn a_tab_in_the_indentation_is_reported_as_such() {
    assert_rejected("a:\n\tb: 1\n", SyntaxErrorKind::TabInIndentation);
    assert_rejected("a:\n  b: 1\n\tc: 1\n", SyntaxErrorKind::TabInIndentation);
}

#[test]
fn every_style_of_scalar_maps_back_to_its_text() {
    for (text, line, column) in [
        ("k: a .name b", 1, 6),
        ("k: 'it''s .name'", 1, 11),
        ("k: \"é\\n\\u00e9\\\"\\\n   .name\"", 2, 4),
        ("k: |\r\n  one\r\n\r\n    two .name\r\n", 4, 9),
        ("k: >- # why\n  one\n  two\n\n  x .name", 5, 5),
        ("k: one\n  two .name", 2, 7),
    ] {
        let root = parse(text).unwrap().root;
        let scalar = root.get("k").unwrap();
        let start = scalar.as_str().unwrap().find(".name").unwrap();
        let source = Source::new("f".into(), 1, text.into());

        let location = source.locate_within(scalar, Span::new(start, start + ".name".len()));
        assert_eq!(
            (location.line, location.column, location.underlined_text()),
            (line, column, ".name"),
            "{text}"
        );
    }
}

/// Joins a few pieces of text that need care when they are written as YAML.
fn awkward_string(random: &mut Rng) -> String {
    const PIECES: [&str; 17] = [
        "no", "On", "y", "1_000", "0644", "1e3", "~", "", "<<", ": ", "\n", " ", "#", "'", "é",
        "\u{85}", "-",
    ];
    let mut text = String::new();
    for _ in 0..random.usize(1..4) {
        text.push_str(PIECES[random.usize(..PIECES.len())]);
    }
    text
}

#[test]
fn what_is_written_reads_back_unchanged() {
    let mut random = Rng::with_seed(1);
    for _ in 0..2000 {
        let key = awkward_string(&mut random);
        let list = Value::list([awkward_string(&mut random).into(), Value::Float(0.5)]);
        let value = Value::map([(key, list)]);

        assert_eq!(parse_value(&emit::to_string(&value)), value);
        assert_eq!(parse_value(&emit::inline(&value)), value);
    }
}

/// A document with every construct that the fast path supports.
const FAST_PATH_DOCUMENT: &str = r#"--- # head
a:
  b: 1 # one

  'c d': "e"
  f:
  - g: no
    h: [i, {j: k}, []]
  - - -1
    - l#m
n1:
    - http://o:1
    -   p: {}
        q:
          r s
t: ''
u:
- |
  v

    w

- x: |-
    z
  # end
  z: |
   z
a1: &a |
  b
a2:
- c: &d 'e''\'
  f: *a
a3: *d # g
a4: "\"h\\\n"
"#;

/// Deletes a random range of a text, or replaces it with a piece of YAML syntax.
fn mutate(text: &mut String, random: &mut Rng) {
    const PIECES: [&str; 31] = [
        " ", "  ", "\n", "\r\n", "\r", "\t", ":", ": ", "- ", "-", "#", " #", ",", "[", "]", "{",
        "}", "'", "\"", "\\", "a", "a: ", "---", "...", "? ", "<<", "é", "|", "&a ", "*a", "&",
    ];
    const LENGTHS: [usize; 6] = [0, 0, 1, 2, 9, 200];

    let start = text.floor_char_boundary(random.usize(..=text.len()));
    let end = text.floor_char_boundary(start + LENGTHS[random.usize(..LENGTHS.len())]);
    let replacement = if random.bool() {
        PIECES[random.usize(..PIECES.len())]
    } else {
        ""
    };
    text.replace_range(start..end, replacement);
}

#[test]
fn the_fast_path_builds_the_same_tree_as_the_full_parser_or_gives_up() {
    assert!(fast_path::parse(FAST_PATH_DOCUMENT).is_some());
    assert!(fast_path::parse("a:\r\n- b # c\r\n").is_some());

    let mut random = Rng::with_seed(7);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut text = FAST_PATH_DOCUMENT.to_owned();
        for _ in 0..random.usize(0..4) {
            mutate(&mut text, &mut random);
        }
        let Some(root) = fast_path::parse(&text) else {
            continue;
        };

        let fast_result = Ok(ParsedDocument {
            root,
            duplicate_keys: Vec::new(),
        });
        assert_eq!(fast_result, full_parser::parse(&text), "{text:?}");
        accepted += 1;
    }
    assert!(accepted > 5_000);
}
