//! The life of a connection, and input that an editor should not send.

use fastrand::Rng;
use pretty_assertions::assert_eq;
use serde_json::{Value as Json, json};

use super::client::{CURSOR, Editor, WORKSPACE};
use super::{CLASS, CLUSTER, assert_contains, class_with_template, with};
use crate::support::Scratch;

const INVALID_REQUEST: i64 = -32600;
const METHOD_NOT_FOUND: i64 = -32601;
const INVALID_PARAMS: i64 = -32602;
const SERVER_NOT_INITIALIZED: i64 = -32002;

const HOVER: &str = "textDocument/hover";

fn error_code(editor: &mut Editor, method: &str, params: Json) -> Option<i64> {
    editor.call(method, params)["error"]["code"].as_i64()
}

#[test]
fn a_connection_starts_and_ends_in_order() {
    let mut editor = Editor::uninitialized(Scratch::new(), &[]);
    let too_early = error_code(&mut editor, HOVER, json!({}));
    assert_eq!(too_early, Some(SERVER_NOT_INITIALIZED));

    editor.initialize();
    assert_eq!(editor.request("shutdown", Json::Null), Json::Null);
    let too_late = error_code(&mut editor, HOVER, json!({}));
    assert_eq!(too_late, Some(INVALID_REQUEST));
    assert_eq!(editor.exit(), 0);
}

#[test]
fn an_exit_without_a_shutdown_fails() {
    assert_eq!(Editor::new().exit(), 1);
}

#[test]
fn the_server_ends_when_the_editor_goes_away() {
    let input = "Content-Length: 99999999999999\r\n\r\nContent-Length: 50\r\n\r\n{";
    let ran = Scratch::new().pipe("lsp", input);
    assert_eq!((ran.code, &*ran.out, &*ran.err), (0, "", ""));
}

#[test]
fn malformed_messages_are_refused_and_the_server_goes_on() {
    let mut editor = Editor::new();
    editor.send_raw("{not json");
    assert_contains(&editor.message("window/logMessage"), "malformed");
    editor.notify("textDocument/didChange", json!({"textDocument": 1}));

    let malformed = error_code(&mut editor, HOVER, json!([]));
    assert_eq!(malformed, Some(INVALID_PARAMS));
    let unknown = error_code(&mut editor, "textDocument/rename", json!({}));
    assert_eq!(unknown, Some(METHOD_NOT_FOUND));

    let mut past_the_end = editor.show(CLUSTER, &editor.text(CLUSTER));
    past_the_end["position"] = json!({"line": u32::MAX, "character": u32::MAX});
    assert_eq!(editor.request(HOVER, past_the_end), Json::Null);

    let text = editor.hover(CLUSTER, &with(CLUSTER, "cores", "c‸ores"));
    assert_contains(&text, "integer");
}

/// Replaces a few characters of an ASCII text with a piece of syntax, followed by the cursor.
fn random_edit(text: &str, random: &mut Rng) -> String {
    let pieces = [
        "", "{{ .", "\"", "'", "[", "{", ": ", "\n", "\n---\n", "😀", "\t", "${X}", "*a", "- ",
        "#", "\r\n",
    ];
    let start = random.usize(..text.len());
    let end = text.len().min(start + random.usize(..12));
    let piece = random.choice(pieces).unwrap();
    format!("{}{piece}{CURSOR}{}", &text[..start], &text[end..])
}

fn send_every_request(editor: &mut Editor, mut params: Json) {
    params["range"] = json!({"start": {"line": 0, "character": 0}, "end": params["position"]});
    params["context"] = json!({"diagnostics": []});
    for method in [
        "hover",
        "completion",
        "definition",
        "references",
        "codeAction",
    ] {
        editor.request(&format!("textDocument/{method}"), params.clone());
    }
}

/// Saves a file, and returns the rules of the findings that `varscope check` has for it.
fn rules_of_check(editor: &Editor, name: &str) -> Vec<String> {
    let path = format!("{WORKSPACE}/{name}");
    let scratch = editor.scratch.write(&path, editor.text(name));
    let ran = scratch.run(&format!("check --format json {WORKSPACE}"));

    let mut rules = Vec::new();
    for finding in ran.json()["diagnostics"].as_array().unwrap() {
        if finding["file"].as_str().unwrap().ends_with(name) {
            rules.push(finding["rule"].as_str().unwrap().to_owned());
        }
    }
    rules
}

/// Whatever is cut or typed, each request is answered, and the findings are those of `check`.
#[test]
fn random_edits_give_the_findings_of_check() {
    let mut editor = Editor::new();
    let mut random = Rng::with_seed(7);
    let class = class_with_template("'{{ range .disks }}{{ .size }}{{ end }}'");

    for (name, text) in [(CLASS, class), (CLUSTER, editor.text(CLUSTER))] {
        for _ in 0..40 {
            let params = editor.show(name, &random_edit(&text, &mut random));
            send_every_request(&mut editor, params);

            let expected = rules_of_check(&editor, name);
            assert_eq!(editor.rules(name), expected, "{}", editor.text(name));
        }
        editor.show(name, &text);
        editor.write(name, &text);
    }
}
