use pretty_assertions::assert_eq;

use super::*;
use crate::text::Source;

fn json(text: &str) -> String {
    parse(text).unwrap().root.to_value().to_string()
}

fn refusal(text: &str) -> String {
    parse(text).unwrap_err().message
}

#[test]
fn scalars_are_typed_as_kubernetes_types_them() {
    assert_eq!(
        json(
            "[no, On, y, '~', ~, 0644, 0x1f, 1_000, 09, 1e3, 1.50, 1.2.3, 2024-01-02, 12:30, !!str 1, -inf, +1]"
        ),
        r#"[false,true,true,"~",null,420,31,1000,9,1000,1.5,"1.2.3","2024-01-02","12:30","1","-inf",1]"#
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
    assert_eq!(parse(text).unwrap().duplicates, []);
}

#[test]
fn json_reads_as_json() {
    assert_eq!(
        json("{\n\t\"a\":\"\\/\\ud83d\\ude00\",\"b\":[1.0,null]\n}"),
        r#"{"a":"/😀","b":[1,null]}"#
    );
}

#[test]
fn placeholders_may_hold_yaml_punctuation() {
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
fn limits_are_refused() {
    let levels = (1..12).map(|n| format!("l{n}: &l{n} [{}]\n", format!("*l{}, ", n - 1).repeat(9)));
    assert!(
        refusal(&format!("l0: &l0 x\n{}", levels.collect::<String>())).contains("1000000 nodes")
    );
    assert!(refusal(&"[".repeat(100_000)).contains("256 levels"));
    assert!(refusal(&"- ".repeat(100_000)).contains("256 levels"));
    assert_eq!(
        refusal("a: &a [*a]"),
        "this alias stands inside its own anchor"
    );
}

#[test]
fn a_tab_is_named() {
    assert_eq!(refusal("a:\n\tb: 1\n"), build::TAB_MESSAGE);
    assert_eq!(refusal("a:\n  b: 1\n\tc: 1\n"), build::TAB_MESSAGE);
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
        let location = Source::new("f".into(), 1, text.into())
            .locate_within(scalar, Span::new(start, start + 5));
        assert_eq!(
            (location.line, location.column, location.underlined()),
            (line, column, ".name"),
            "{text}"
        );
    }
}

#[test]
fn what_is_written_reads_back_unchanged() {
    let pieces = [
        "no", "On", "y", "1_000", "0644", "1e3", "~", "", "<<", ": ", "\n", " ", "#", "'", "é",
        "\u{85}", "-",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut text = || {
            (0..random.usize(1..4))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect::<String>()
        };
        let value = Value::map([(text(), Value::list([text().into(), Value::Float(0.5)]))]);
        assert_eq!(
            parse(&emit::to_string(&value)).unwrap().root.to_value(),
            value
        );
        assert_eq!(parse(&emit::inline(&value)).unwrap().root.to_value(), value);
    }
}

#[test]
fn the_shortcut_gives_the_tree_of_the_full_parser_or_none() {
    const WHOLE: &str = "--- # head\na:\n  b: 1 # one\n\n  'c d': \"e\"\n  f:\n  - g: no\n    h: [i, {j: k}, []]\n  - - -1\n    - l#m\n\
        n1:\n    - http://o:1\n    -   p: {}\n        q:\n          r s\nt: ''\nu:\n- |\n  v\n\n    w\n\n- x: |-\n    z\n  # end\n  z: |\n   z\n\
        a1: &a |\n  b\na2:\n- c: &d 'e''\\'\n  f: *a\na3: *d # g\na4: \"\\\"h\\\\\\n\"\n";
    const PIECES: [&str; 31] = [
        " ", "  ", "\n", "\r\n", "\r", "\t", ":", ": ", "- ", "-", "#", " #", ",", "[", "]", "{",
        "}", "'", "\"", "\\", "a", "a: ", "---", "...", "? ", "<<", "é", "|", "&a ", "*a", "&",
    ];
    assert!(simple::parse(WHOLE).is_some() && simple::parse("a:\r\n- b # c\r\n").is_some());
    let (mut random, mut taken) = (fastrand::Rng::with_seed(7), 0);
    for _ in 0..20_000 {
        let mut text = WHOLE.to_owned();
        for _ in 0..random.usize(0..4) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let end = text.floor_char_boundary(start + [0, 0, 1, 2, 9, 200][random.usize(..6)]);
            text.replace_range(
                start..end,
                if random.bool() {
                    PIECES[random.usize(..PIECES.len())]
                } else {
                    ""
                },
            );
        }
        if let Some(root) = simple::parse(&text) {
            assert_eq!(
                Ok(Parsed {
                    root,
                    duplicates: Vec::new()
                }),
                build::parse(&text, &|_, _| None),
                "{text:?}"
            );
            taken += 1;
        }
    }
    assert!(taken > 5_000);
}
