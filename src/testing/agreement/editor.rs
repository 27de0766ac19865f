//! Gets the findings on a directory from the language server, within the test process.

use std::path::Path;
use std::thread;

use lsp_server::{Connection, Message, Notification, Request};
use serde_json::{Value as Json, json};

use super::finding::Finding;
use crate::analysis::{Settings, thread_pool};
use crate::lsp;

/// An empty file that is opened only to learn when the check has ended. Files are published in the
/// order of their names, so this one comes last.
const LAST_FILE: &str = "z.yaml";

/// Returns the findings that the editor shows for a directory whose only file has this text.
pub fn findings(directory: &Path, text: &str) -> Vec<Finding> {
    let (client, server) = Connection::memory();
    let pool = thread_pool(Some(1)).unwrap();
    let serve = move || pool.install(|| lsp::serve(server, &|_| Ok(Settings::default())).unwrap());
    let server_thread = thread::spawn(serve);

    let root_uri = format!("file://{}", directory.display());
    let params = json!({"capabilities": {}, "rootUri": root_uri});
    let initialize = Request::new(1.into(), "initialize".into(), params);
    client.sender.send(initialize.into()).unwrap();
    notify(&client, "initialized", json!({}));

    let last_uri = format!("{root_uri}/{LAST_FILE}");
    let item = json!({"uri": last_uri, "languageId": "yaml", "version": 1, "text": ""});
    notify(
        &client,
        "textDocument/didOpen",
        json!({"textDocument": item}),
    );

    let shown = receive_until(&client, &last_uri);
    notify(&client, "exit", Json::Null);
    server_thread.join().unwrap();

    let diagnostics = shown.as_array().into_iter().flatten();
    diagnostics
        .map(|diagnostic| Finding::from_editor(diagnostic, text))
        .collect()
}

/// Waits for the findings of the last file, and returns those that were published before them.
fn receive_until(client: &Connection, last_uri: &str) -> Json {
    let mut shown = Json::Null;
    for message in &client.receiver {
        if let Message::Notification(Notification { method, params }) = message
            && method == "textDocument/publishDiagnostics"
        {
            if params["uri"] == last_uri {
                break;
            }
            shown = params["diagnostics"].clone();
        }
    }
    shown
}

fn notify(client: &Connection, method: &str, params: Json) {
    let notification = Notification::new(method.into(), params);
    client.sender.send(notification.into()).unwrap();
}
