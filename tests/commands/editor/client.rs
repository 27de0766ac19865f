//! Acts as an editor: it starts `varscope lsp` in a scratch directory, and speaks the protocol.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread;
use std::time::Duration;

use lsp_server::Message;
use serde_json::{Value as Json, json};

use super::positions::{applied, byte_range, position};
use crate::support::{BINARY, Scratch};

/// Marks the cursor in a text.
pub const CURSOR: char = '‸';
/// The root of the workspace in the scratch directory. Files are named from here.
pub const WORKSPACE: &str = "examples/shop";
/// How long to wait for a message. It only makes a failing test end.
const TIMEOUT: Duration = Duration::from_secs(60);

/// A connection to a server, with what an editor would remember.
pub struct Editor {
    pub scratch: Scratch,
    server: Child,
    input: ChildStdin,
    output: Receiver<Json>,
    last_id: u64,
    buffers: BTreeMap<String, Buffer>,
    /// The parameters of the last `publishDiagnostics` for each file.
    published: BTreeMap<String, Json>,
    /// The other notifications and requests that the server has sent.
    messages: Vec<Json>,
}

struct Buffer {
    version: u64,
    text: String,
}

/// A quick fix, with the text of the file after it.
#[derive(Debug, PartialEq)]
pub struct Fix {
    pub title: String,
    pub text: String,
}

impl Editor {
    pub fn new() -> Editor {
        Editor::on(Scratch::new())
    }

    pub fn on(scratch: Scratch) -> Editor {
        let mut editor = Editor::uninitialized(scratch, &[]);
        editor.initialize();
        editor
    }

    pub fn uninitialized(scratch: Scratch, flags: &[&str]) -> Editor {
        let mut server = Command::new(BINARY)
            .arg("lsp")
            .args(flags)
            .current_dir(scratch.path(""))
            .env("XDG_CACHE_HOME", scratch.path(".cache"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Editor {
            scratch,
            input: server.stdin.take().unwrap(),
            output: read_in_background(server.stdout.take().unwrap()),
            server,
            last_id: 0,
            buffers: BTreeMap::new(),
            published: BTreeMap::new(),
            messages: Vec::new(),
        }
    }

    pub fn initialize(&mut self) {
        self.initialize_with_root(Some(self.uri("")));
    }

    pub fn initialize_with_root(&mut self, root_uri: Option<String>) {
        let capabilities = json!({"textDocument": {"hover": {"contentFormat": ["markdown"]}}});
        let params = json!({"rootUri": root_uri, "capabilities": capabilities});
        self.request("initialize", params);
        self.notify("initialized", json!({}));
    }

    /// Escapes only the characters that the tests use in names.
    fn uri(&self, name: &str) -> String {
        let path = self.scratch.path(WORKSPACE).join(name);
        let path = path.display().to_string().replace('\\', "/");
        let escaped = path.replace(' ', "%20").replace('ü', "%C3%BC");
        format!("file:///{}", escaped.trim_start_matches('/'))
    }

    pub fn send_raw(&mut self, body: &str) {
        write!(self.input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Json) {
        let message = json!({"jsonrpc": "2.0", "method": method, "params": params});
        self.send_raw(&message.to_string());
    }

    /// Sends a request, and returns the whole response.
    pub fn call(&mut self, method: &str, params: Json) -> Json {
        self.last_id += 1;
        let id = self.last_id;
        let message = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        self.send_raw(&message.to_string());

        loop {
            let message = self.receive().unwrap();
            if message["id"] == id && message["method"].is_null() {
                return message;
            }
        }
    }

    /// Sends a request that must succeed, and returns its result.
    pub fn request(&mut self, method: &str, params: Json) -> Json {
        let response = self.call(method, params);
        assert!(response["error"].is_null(), "{response}");
        response["result"].clone()
    }

    /// Waits for one message, and records it. Returns `None` after the timeout.
    fn receive(&mut self) -> Option<Json> {
        let message = self.output.recv_timeout(TIMEOUT).ok()?;
        if message["method"] == "textDocument/publishDiagnostics" {
            let params = message["params"].clone();
            self.published.insert(name_of(&params["uri"]), params);
        } else if message["method"].is_string() {
            self.messages.push(message.clone());
        }
        Some(message)
    }

    /// Opens a file with this text, or replaces its text. Returns the parameters of a request at
    /// the cursor.
    pub fn show(&mut self, name: &str, marked: &str) -> Json {
        let uri = self.uri(name);
        let text = marked.replace(CURSOR, "");
        if self.buffers.contains_key(name) {
            self.change(name, json!({"text": text}), text);
        } else {
            let item = json!({"uri": uri, "languageId": "yaml", "version": 1, "text": text});
            self.notify("textDocument/didOpen", json!({"textDocument": item}));
            self.published.remove(name);
            let buffer = Buffer { version: 1, text };
            self.buffers.insert(name.to_owned(), buffer);
        }

        let cursor = position(marked, marked.find(CURSOR).unwrap_or(0));
        json!({"textDocument": {"uri": uri}, "position": cursor})
    }

    /// Opens a file as it is on disk.
    pub fn open(&mut self, name: &str) {
        self.show(name, &self.text(name));
    }

    /// Edits an open file, and sends only the piece that changes.
    pub fn replace(&mut self, name: &str, from: &str, to: &str) {
        let text = self.text(name);
        let start = text.find(from).unwrap();
        let end = start + from.len();

        let range = json!({"start": position(&text, start), "end": position(&text, end)});
        let change = json!({"range": range, "text": to});
        self.change(name, change, text.replacen(from, to, 1));
    }

    fn change(&mut self, name: &str, change: Json, new_text: String) {
        let uri = self.uri(name);
        let buffer = self.buffers.get_mut(name).unwrap();
        buffer.version += 1;
        buffer.text = new_text;

        let document = json!({"uri": uri, "version": buffer.version});
        let params = json!({"textDocument": document, "contentChanges": [change]});
        self.notify("textDocument/didChange", params);
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        let params = json!({"textDocument": {"uri": self.uri(name)}});
        self.notify("textDocument/didClose", params);
    }

    /// Changes a file on disk, as `git checkout` would, and tells the server.
    pub fn write(&mut self, name: &str, text: &str) {
        self.scratch.write(&format!("{WORKSPACE}/{name}"), text);
        let params = json!({"changes": [{"uri": self.uri(name), "type": 2}]});
        self.notify("workspace/didChangeWatchedFiles", params);
    }

    /// Returns the text of a file: its buffer, or else what is on disk.
    pub fn text(&self, name: &str) -> String {
        match self.buffers.get(name) {
            Some(buffer) => buffer.text.clone(),
            None => self.scratch.read(&format!("{WORKSPACE}/{name}")),
        }
    }

    fn text_in(&self, name: &str, range: &Json) -> String {
        let text = self.text(name);
        text[byte_range(&text, range)].to_owned()
    }

    /// Waits for the first findings on the current version of a file.
    pub fn findings(&mut self, name: &str) -> Vec<Json> {
        loop {
            if let Some(findings) = self.current_findings(name) {
                return findings.to_vec();
            }
            self.receive().unwrap();
        }
    }

    /// Like [`Editor::findings`], but returns only their rules.
    pub fn rules(&mut self, name: &str) -> Vec<String> {
        strings(&self.findings(name), "code")
    }

    fn current_findings(&self, name: &str) -> Option<&[Json]> {
        let published = self.published.get(name)?;
        if let Some(buffer) = self.buffers.get(name)
            && published["version"] != buffer.version
        {
            return None;
        }
        Some(items(&published["diagnostics"]))
    }

    /// Returns each current finding of a file as `RULE UNDERLINED-TEXT`.
    fn summaries(&self, name: &str) -> Option<Vec<String>> {
        let mut summaries = Vec::new();
        for finding in self.current_findings(name)? {
            let rule = finding["code"].as_str().unwrap();
            summaries.push(format!("{rule} {}", self.text_in(name, &finding["range"])));
        }
        Some(summaries)
    }

    /// Waits until a file has exactly these findings, each as `RULE UNDERLINED-TEXT`.
    #[track_caller]
    pub fn expect(&mut self, name: &str, expected: &[&str]) {
        loop {
            let shown = self.summaries(name);
            if shown.as_ref().is_some_and(|shown| shown == expected) {
                return;
            }
            let has_more = self.receive().is_some();
            assert!(has_more, "{name} has {shown:?}, not {expected:?}");
        }
    }

    /// Waits for a message to the user, and returns its text.
    pub fn message(&mut self, method: &str) -> String {
        loop {
            for message in &self.messages {
                if message["method"] == method {
                    return message["params"]["message"].as_str().unwrap().to_owned();
                }
            }
            self.receive().unwrap();
        }
    }

    /// Returns the text of the hover, which is empty if there is none.
    pub fn hover(&mut self, name: &str, marked: &str) -> String {
        let params = self.show(name, marked);
        let hover = self.request("textDocument/hover", params);
        let text = hover["contents"]["value"].as_str();
        text.unwrap_or_default().to_owned()
    }

    /// Returns the labels of the completions, sorted.
    pub fn complete(&mut self, name: &str, marked: &str) -> Vec<String> {
        let params = self.show(name, marked);
        let completions = self.request("textDocument/completion", params);
        let mut labels = strings(items(&completions), "label");
        labels.sort();
        labels
    }

    /// Returns the text of a file after the completion with this label is chosen.
    pub fn accept_completion(&mut self, name: &str, marked: &str, label: &str) -> String {
        let params = self.show(name, marked);
        let completions = self.request("textDocument/completion", params);
        let mut offered = items(&completions).iter();
        let chosen = offered.find(|item| item["label"] == label).unwrap();
        applied(&self.text(name), &[chosen["textEdit"].clone()])
    }

    /// Returns each definition as `FILE:LINE TEXT`.
    pub fn definitions(&mut self, name: &str, marked: &str) -> Vec<String> {
        self.locate("textDocument/definition", name, marked)
    }

    /// Returns each reference as `FILE:LINE TEXT`, without the declaration.
    pub fn references(&mut self, name: &str, marked: &str) -> Vec<String> {
        self.locate("textDocument/references", name, marked)
    }

    fn locate(&mut self, method: &str, name: &str, marked: &str) -> Vec<String> {
        let mut params = self.show(name, marked);
        params["context"] = json!({"includeDeclaration": false});
        let locations = self.request(method, params);

        let mut found = Vec::new();
        for location in items(&locations) {
            let file = name_of(&location["uri"]);
            let range = &location["range"];
            let line = range["start"]["line"].as_u64().unwrap() + 1;
            found.push(format!("{file}:{line} {}", self.text_in(&file, range)));
        }
        found
    }

    /// Returns the quick fixes at the cursor.
    pub fn fixes(&mut self, name: &str, marked: &str) -> Vec<Fix> {
        let mut params = self.show(name, marked);
        params["range"] = json!({"start": params["position"], "end": params["position"]});
        params["context"] = json!({"diagnostics": self.findings(name)});
        let actions = self.request("textDocument/codeAction", params);

        let mut fixes = Vec::new();
        for action in items(&actions) {
            let edits = items(&action["edit"]["changes"][self.uri(name)]);
            fixes.push(Fix {
                title: action["title"].as_str().unwrap().to_owned(),
                text: applied(&self.text(name), edits),
            });
        }
        fixes
    }

    /// Sends `exit`, and returns the server's exit code.
    pub fn exit(&mut self) -> i32 {
        self.notify("exit", Json::Null);
        self.server.wait().unwrap().code().unwrap()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        // The server may have ended already.
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

/// Reads messages on another thread, so that waiting for one can have a timeout.
fn read_in_background(stream: ChildStdout) -> Receiver<Json> {
    let (sender, receiver) = channel();
    thread::spawn(move || {
        let mut stream = BufReader::new(stream);
        while let Ok(Some(message)) = Message::read(&mut stream) {
            if sender.send(json!(message)).is_err() {
                return;
            }
        }
    });
    receiver
}

/// The reverse of [`Editor::uri`].
fn name_of(uri: &Json) -> String {
    let root = format!("/{WORKSPACE}/");
    let (_, escaped) = uri.as_str().unwrap().split_once(&root).unwrap();
    escaped.replace("%20", " ").replace("%C3%BC", "ü")
}

/// Returns the items of a list. The protocol allows null in place of an empty one.
fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Returns one string field of each object.
fn strings(objects: &[Json], field: &str) -> Vec<String> {
    let values = objects.iter().map(|object| object[field].as_str().unwrap());
    values.map(str::to_owned).collect()
}
