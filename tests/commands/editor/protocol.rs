use pretty_assertions::assert_eq;
use serde_json::{Value as Json, json};

use super::client::{CURSOR, Editor};
use super::{CLASS, CLUSTER, class_with_template, with};
use crate::support::Scratch;

#[test]
fn a_connection_starts_and_ends_in_order() {
    let mut editor = Editor::uninitialised(Scratch::new(), &[]);
    assert_eq!(
        editor.call("textDocument/hover", json!({}))["error"]["code"],
        -32002
    );
    editor.initialise(true);
    assert_eq!(editor.request("shutdown", Json::Null), Json::Null);
    assert_eq!(
        editor.call("textDocument/hover", json!({}))["error"]["code"],
        -32600
    );
    assert_eq!(editor.exit(), 0);
    assert_eq!(Editor::new().exit(), 1);
}

#[test]
fn the_server_ends_when_the_editor_goes_away() {
    let ran = Scratch::new().pipe(
        "lsp",
        "Content-Length: 99999999999999\r\n\r\nContent-Length: 50\r\n\r\n{",
    );
    assert_eq!((ran.code, &*ran.out, &*ran.err), (0, "", ""));
}

#[test]
fn malformed_messages_are_refused_and_the_server_goes_on() {
    let mut editor = Editor::new();
    editor.send_raw("{not json");
    assert!(editor.message("window/logMessage").contains("malformed"));
    editor.notify("textDocument/didChange", json!({"textDocument": 1}));
    assert_eq!(
        editor.call("textDocument/hover", json!([]))["error"]["code"],
        -32602
    );
    assert_eq!(
        editor.call("textDocument/rename", json!({}))["error"]["code"],
        -32601
    );

    let mut at = editor.show(CLUSTER, &editor.text(CLUSTER));
    at["position"] = json!({"line": u32::MAX, "character": u32::MAX});
    assert_eq!(editor.request("textDocument/hover", at), Json::Null);
    assert!(
        editor
            .hover(CLUSTER, &with(CLUSTER, "cores", "c‸ores"))
            .contains("integer")
    );
}

/// Whatever is cut or typed, each request is answered, and the findings are those of `varscope check`.
#[test]
fn random_edits_give_the_findings_of_check() {
    let pieces = [
        "", "{{ .", "\"", "'", "[", "{", ": ", "\n", "\n---\n", "😀", "\t", "${X}", "*a", "- ",
        "#", "\r\n",
    ];
    let (mut editor, mut random) = (Editor::new(), fastrand::Rng::with_seed(7));
    let class = class_with_template("'{{ range .disks }}{{ .size }}{{ end }}'");
    for (name, text) in [(CLASS, class), (CLUSTER, editor.text(CLUSTER))] {
        for _ in 0..40 {
            let start = random.usize(..text.len());
            let (end, piece) = (
                text.len().min(start + random.usize(..12)),
                random.choice(pieces).unwrap(),
            );
            let mut at = editor.show(
                name,
                &format!("{}{piece}{CURSOR}{}", &text[..start], &text[end..]),
            );
            at["range"] = json!({"start": {"line": 0, "character": 0}, "end": at["position"]});
            at["context"] = json!({"diagnostics": []});
            for method in [
                "hover",
                "completion",
                "definition",
                "references",
                "codeAction",
            ] {
                editor.request(&format!("textDocument/{method}"), at.clone());
            }
            editor
                .scratch
                .write(&format!("examples/shop/{name}"), editor.text(name));
            let checked = editor
                .scratch
                .run("check --format json examples/shop")
                .json();
            let in_file = checked["diagnostics"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|it| it["file"].as_str().unwrap().ends_with(name));
            let expected: Vec<Json> = in_file.map(|it| it["rule"].clone()).collect();
            let shown: Vec<Json> = editor
                .findings(name)
                .iter()
                .map(|it| it["code"].clone())
                .collect();
            assert_eq!(shown, expected, "{}", editor.text(name));
        }
        editor.show(name, &text);
        editor.write(name, &text);
    }
}
