//! Plays an editor: it starts `varscope lsp` in a scratch folder and speaks the protocol over its pipes.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::Message;
use serde_json::{Value as Json, json};

use crate::support::{BINARY, Scratch};

/// Marks the cursor in a text.
pub const CURSOR: char = '‸';
/// Only so that a test which waits in vain fails, and does not hang.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Editor {
    pub scratch: Scratch,
    server: Child,
    input: ChildStdin,
    output: Receiver<Json>,
    last_id: u64,
    /// The version and text of each open file.
    buffers: BTreeMap<String, (u64, String)>,
    /// What was last published for each file.
    published: BTreeMap<String, Json>,
    /// Everything else that the server has sent unasked.
    messages: Vec<Json>,
}

impl Editor {
    /// On `examples/shop`.
    pub fn new() -> Editor {
        Editor::on(Scratch::new())
    }

    pub fn on(scratch: Scratch) -> Editor {
        let mut editor = Editor::uninitialised(scratch, &[]);
        editor.initialise(true);
        editor
    }

    pub fn uninitialised(scratch: Scratch, flags: &[&str]) -> Editor {
        let mut command = Command::new(BINARY);
        command.arg("lsp").args(flags).current_dir(scratch.path(""));
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (input, mut stream) = (
            server.stdin.take().unwrap(),
            BufReader::new(server.stdout.take().unwrap()),
        );
        let (sender, output) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut stream).ok()?)
                .try_for_each(|it| sender.send(json!(it)))
        });
        let (buffers, published, messages) = Default::default();
        Editor {
            scratch,
            server,
            input,
            output,
            last_id: 0,
            buffers,
            published,
            messages,
        }
    }

    pub fn initialise(&mut self, has_folder: bool) {
        let capabilities = json!({"textDocument": {"hover": {"contentFormat": ["markdown"]}}});
        self.request(
            "initialize",
            json!({"rootUri": has_folder.then(|| self.uri("")), "capabilities": capabilities}),
        );
        self.notify("initialized", json!({}));
    }

    fn uri(&self, name: &str) -> String {
        let path = self
            .scratch
            .path("examples/shop")
            .join(name)
            .display()
            .to_string()
            .replace('\\', "/");
        format!(
            "file:///{}",
            path.trim_start_matches('/')
                .replace(' ', "%20")
                .replace('ü', "%C3%BC")
        )
    }

    fn name(uri: &Json) -> String {
        uri.as_str()
            .unwrap()
            .split_once("/examples/shop/")
            .unwrap()
            .1
            .replace("%20", " ")
            .replace("%C3%BC", "ü")
    }

    pub fn send_raw(&mut self, body: &str) {
        write!(self.input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Json) {
        self.send_raw(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// The whole response.
    pub fn call(&mut self, method: &str, params: Json) -> Json {
        self.last_id += 1;
        self.send_raw(
            &json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})
                .to_string(),
        );
        loop {
            let message = self.receive().unwrap();
            if message["id"] == self.last_id && message["method"].is_null() {
                return message;
            }
        }
    }

    pub fn request(&mut self, method: &str, params: Json) -> Json {
        let response = self.call(method, params);
        assert!(response["error"].is_null(), "{response}");
        response["result"].clone()
    }

    fn receive(&mut self) -> Option<Json> {
        let message = self.output.recv_timeout(PATIENCE).ok()?;
        if message["method"] == "textDocument/publishDiagnostics" {
            self.published.insert(
                Editor::name(&message["params"]["uri"]),
                message["params"].clone(),
            );
        } else if message["method"].is_string() {
            self.messages.push(message.clone());
        }
        Some(message)
    }

    /// Opens a file with this text, or replaces its text. Returns the parameters that point at the cursor.
    pub fn show(&mut self, name: &str, marked: &str) -> Json {
        let (uri, text) = (self.uri(name), marked.replace(CURSOR, ""));
        let version = self.buffers.get(name).map_or(1, |(version, _)| version + 1);
        if version == 1 {
            self.published.remove(name);
            let item = json!({"uri": uri, "languageId": "yaml", "version": 1, "text": text});
            self.notify("textDocument/didOpen", json!({"textDocument": item}));
        } else {
            self.send_change(name, version, json!({"text": text}));
        }
        self.buffers.insert(name.to_owned(), (version, text));
        json!({"textDocument": {"uri": uri}, "position": position(marked, marked.find(CURSOR).unwrap_or(0))})
    }

    /// Sends only the piece that changes.
    pub fn replace(&mut self, name: &str, from: &str, to: &str) {
        let (version, text) = self.buffers[name].clone();
        let start = text.find(from).unwrap();
        let range =
            json!({"start": position(&text, start), "end": position(&text, start + from.len())});
        self.send_change(name, version + 1, json!({"range": range, "text": to}));
        self.buffers
            .insert(name.to_owned(), (version + 1, text.replacen(from, to, 1)));
    }

    fn send_change(&mut self, name: &str, version: u64, change: Json) {
        let document = json!({"uri": self.uri(name), "version": version});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [change]}),
        );
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.notify(
            "textDocument/didClose",
            json!({"textDocument": {"uri": self.uri(name)}}),
        );
    }

    /// Changes a file behind the editor's back, as `git checkout` would.
    pub fn write(&mut self, name: &str, text: &str) {
        self.scratch.write(&format!("examples/shop/{name}"), text);
        self.notify(
            "workspace/didChangeWatchedFiles",
            json!({"changes": [{"uri": self.uri(name), "type": 2}]}),
        );
    }

    pub fn text(&self, name: &str) -> String {
        let on_disk =
            || std::fs::read_to_string(self.scratch.path("examples/shop").join(name)).unwrap();
        self.buffers
            .get(name)
            .map_or_else(on_disk, |(_, text)| text.clone())
    }

    fn slice(&self, name: &str, range: &Json) -> String {
        let text = self.text(name);
        text[offset(&text, &range["start"])..offset(&text, &range["end"])].to_owned()
    }

    /// Waits until the current version of a file has been checked, and returns its findings.
    pub fn findings(&mut self, name: &str) -> Vec<Json> {
        while self.current(name).is_none() {
            self.receive().unwrap();
        }
        self.current(name).unwrap()
    }

    fn current(&self, name: &str) -> Option<Vec<Json>> {
        let is_current = |it: &&Json| {
            self.buffers
                .get(name)
                .is_none_or(|(version, _)| it["version"] == *version)
        };
        self.published.get(name).filter(is_current)?["diagnostics"]
            .as_array()
            .cloned()
    }

    /// Waits until a file has just these findings, each as `rule underlined-text`.
    #[track_caller]
    pub fn expect(&mut self, name: &str, expected: &[&str]) {
        loop {
            let show = |it: &Json| {
                format!(
                    "{} {}",
                    it["code"].as_str().unwrap(),
                    self.slice(name, &it["range"])
                )
            };
            let shown = self
                .current(name)
                .map(|findings| findings.iter().map(show).collect::<Vec<_>>());
            if shown.as_ref().is_some_and(|shown| shown == expected) {
                return;
            }
            assert!(
                self.receive().is_some(),
                "{name} has {shown:?}, not {expected:?}"
            );
        }
    }

    /// Waits for a message to the user.
    pub fn message(&mut self, method: &str) -> String {
        loop {
            if let Some(message) = self
                .messages
                .iter()
                .find(|message| message["method"] == method)
            {
                return message["params"]["message"].as_str().unwrap().to_owned();
            }
            self.receive().unwrap();
        }
    }

    pub fn hover(&mut self, name: &str, marked: &str) -> String {
        let at = self.show(name, marked);
        self.request("textDocument/hover", at)["contents"]["value"]
            .as_str()
            .unwrap_or_default()
            .to_owned()
    }

    /// The labels, in the order of the alphabet.
    pub fn complete(&mut self, name: &str, marked: &str) -> Vec<String> {
        let at = self.show(name, marked);
        let items = self.request("textDocument/completion", at);
        let mut labels: Vec<String> = list(&items)
            .iter()
            .map(|it| it["label"].as_str().unwrap().to_owned())
            .collect();
        labels.sort();
        labels
    }

    /// The answer to `definition` or `references`, each place as `file:line text`.
    pub fn locate(&mut self, what: &str, name: &str, marked: &str) -> Vec<String> {
        let mut at = self.show(name, marked);
        at["context"] = json!({"includeDeclaration": false});
        let places = self.request(&format!("textDocument/{what}"), at);
        let show = |place: &Json| {
            let (name, range) = (Editor::name(&place["uri"]), &place["range"]);
            format!(
                "{name}:{} {}",
                range["start"]["line"].as_u64().unwrap() + 1,
                self.slice(&name, range)
            )
        };
        list(&places).iter().map(show).collect()
    }

    /// The title of each quick fix at the cursor, with the text that it leads to.
    pub fn fixes(&mut self, name: &str, marked: &str) -> Vec<(String, String)> {
        let mut at = self.show(name, marked);
        at["range"] = json!({"start": at["position"], "end": at["position"]});
        at["context"] = json!({"diagnostics": self.findings(name)});
        let actions = self.request("textDocument/codeAction", at);
        let outcome = |action: &Json| {
            applied(
                &self.text(name),
                list(&action["edit"]["changes"][self.uri(name)]),
            )
        };
        list(&actions)
            .iter()
            .map(|action| {
                (
                    action["title"].as_str().unwrap().to_owned(),
                    outcome(action),
                )
            })
            .collect()
    }

    pub fn exit(&mut self) -> i32 {
        self.notify("exit", Json::Null);
        self.server.wait().unwrap().code().unwrap()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = (self.server.kill(), self.server.wait());
    }
}

pub fn applied(text: &str, edits: &[Json]) -> String {
    edits
        .iter()
        .rev()
        .fold(text.to_owned(), |mut result, edit| {
            let range = offset(text, &edit["range"]["start"])..offset(text, &edit["range"]["end"]);
            result.replace_range(range, edit["newText"].as_str().unwrap());
            result
        })
}

fn list(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

fn position(text: &str, offset: usize) -> Json {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({"line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count()})
}

fn offset(text: &str, at: &Json) -> usize {
    let start: usize = text
        .split_inclusive('\n')
        .take(at["line"].as_u64().unwrap() as usize)
        .map(str::len)
        .sum();
    let units: Vec<u16> = text[start..]
        .encode_utf16()
        .take(at["character"].as_u64().unwrap() as usize)
        .collect();
    start + String::from_utf16(&units).unwrap().len()
}
