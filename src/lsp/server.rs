//! The life of a connection: it receives each message, and calls the code that handles it.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crossbeam_channel::{Sender, select_biased, unbounded};
use gen_lsp_types as lsp;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, RequestId, Response};
use serde::Serialize;
use serde_json::{Value as Json, from_value, json};

use super::background::{Background, Event};
use super::buffer::Buffer;
use super::markup::Markup;
use super::published::Published;
use super::report::{CheckedFiles, Report};
use super::transport::MALFORMED;
use super::view::Cursor;
use super::workspace::{BufferText, Workspace};
use super::{completion, fixes, hover, navigation, uri};
use crate::analysis::{Analysis, Settings};
use crate::error::Result;

/// The files whose changes on disk the editor is asked to report.
const WATCHED_FILES: [&str; 2] = ["**/*.{yaml,yml,json,tpl}", "**/.gitignore"];

/// A function that reads the settings for a directory.
pub type Configure<'a> = &'a dyn Fn(&Path) -> Result<Settings>;

/// How a connection ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// With `shutdown` and then `exit`, or because the editor went away.
    Orderly,
    /// With `exit` alone. The protocol then asks for a failing exit code.
    Abrupt,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// Before `initialize`.
    Starting,
    Running,
    /// After `shutdown`.
    ShutDown,
}

struct Server<'a> {
    sender: Sender<Message>,
    is_connected: bool,
    phase: Phase,
    configure: Configure<'a>,
    markup: Markup,
    /// Whether the editor can watch files for the server, and has not been asked to yet.
    should_ask_to_watch: bool,
    workspace: Workspace,
    /// The analysis of the open files. It is made when a request first needs it after a change.
    analysis: OnceCell<Analysis>,
    background: Background,
    published: Published,
    /// The error in the settings that was last shown. It is not repeated on every save.
    settings_error: Option<String>,
    /// The unreadable inputs that were last logged, for the same reason.
    unreadable: Vec<String>,
}

/// Serves one editor until the connection ends.
///
/// Call it on a pool from `analysis::thread_pool`, whose stacks are large enough for any input.
pub fn serve(connection: Connection, configure: Configure) -> Result<Ending> {
    let Connection { sender, receiver } = connection;
    let (to_server, events) = unbounded();
    let mut server = Server::new(sender, configure, Background::new(to_server)?);

    while server.is_connected {
        select_biased! {
            recv(events) -> event => {
                if let Ok(event) = event {
                    server.on_event(event);
                }
            }
            recv(receiver) -> message => match message {
                Ok(Message::Notification(notification)) if notification.method == "exit" => {
                    return Ok(server.ending());
                }
                Ok(Message::Notification(notification)) => server.on_notification(notification),
                Ok(Message::Request(request)) => server.on_request(request),
                Ok(Message::Response(_)) => {}
                Err(_) => break,
            },
            recv(server.background.pause_timer()) -> _ => server.background.note_pause(),
        }

        // Edits that are already waiting would make a check out of date before it starts.
        if receiver.is_empty() && server.phase == Phase::Running {
            server.background.start_due_checks(&server.workspace);
        }
    }
    Ok(Ending::Orderly)
}

impl<'a> Server<'a> {
    fn new(sender: Sender<Message>, configure: Configure<'a>, background: Background) -> Self {
        Server {
            sender,
            is_connected: true,
            phase: Phase::Starting,
            configure,
            markup: Markup::Plain,
            should_ask_to_watch: false,
            workspace: Workspace::default(),
            analysis: OnceCell::new(),
            background,
            published: Published::default(),
            settings_error: None,
            unreadable: Vec::new(),
        }
    }

    fn ending(&self) -> Ending {
        match self.phase {
            Phase::ShutDown => Ending::Orderly,
            Phase::Starting | Phase::Running => Ending::Abrupt,
        }
    }

    fn on_request(&mut self, request: Request) {
        let Request { id, method, params } = request;
        let response = match (self.phase, method.as_str()) {
            (_, MALFORMED) => invalid_request(id, &format!("malformed request: {params}")),
            (Phase::Starting, "initialize") => success(id, self.initialize(&params)),
            (Phase::Starting, _) => {
                let code = ErrorCode::ServerNotInitialized;
                failure(id, code, "`initialize` must come first")
            }
            (Phase::ShutDown, _) => invalid_request(id, "only `exit` may follow `shutdown`"),
            (Phase::Running, "initialize") => invalid_request(id, "the server is already running"),
            (Phase::Running, "shutdown") => {
                self.phase = Phase::ShutDown;
                success(id, ())
            }
            (Phase::Running, _) => match self.answer(id.clone(), &method, params) {
                Ok(Some(response)) => response,
                Ok(None) => return,
                Err(error) => {
                    let reason = format!("malformed parameters of `{method}`: {error}");
                    failure(id, ErrorCode::InvalidParams, &reason)
                }
            },
        };
        self.send(response);
    }

    /// Answers a request about a file. Returns `None` if the background will send the response.
    fn answer(
        &mut self,
        id: RequestId,
        method: &str,
        params: Json,
    ) -> serde_json::Result<Option<Response>> {
        // A request can come before the background has read the directories for the first time.
        if !self.workspace.has_inventory {
            self.workspace.read_everything(BufferText::AsTyped);
        }

        let workspace = &self.workspace;
        let response = match method {
            "textDocument/hover" => self.answer_at_cursor(id, params, |analysis, cursor| {
                hover::hover(analysis, cursor, self.markup)
            })?,
            "textDocument/completion" => {
                self.answer_at_cursor(id, params, |analysis, cursor| {
                    completion::complete(workspace, analysis, cursor)
                })?
            }
            "textDocument/definition" => {
                self.answer_at_cursor(id, params, |analysis, cursor| {
                    navigation::definitions(workspace, analysis, cursor)
                })?
            }
            "textDocument/references" => {
                self.find_references(id, params)?;
                return Ok(None);
            }
            "textDocument/codeAction" => success(id, self.quick_fixes(from_value(params)?)),
            _ => {
                let reason = format!("`{method}` is not supported");
                failure(id, ErrorCode::MethodNotFound, &reason)
            }
        };
        Ok(Some(response))
    }

    fn answer_at_cursor<T: Serialize>(
        &self,
        id: RequestId,
        params: Json,
        answer: impl FnOnce(&Analysis, &Cursor) -> T,
    ) -> serde_json::Result<Response> {
        let Some(cursor) = self.cursor(params)? else {
            return Ok(success(id, ()));
        };

        // In a patch, the analysis depends on where the cursor is, so it cannot be kept.
        let result = if cursor.is_in_patch_file() {
            answer(&cursor.analyze(&self.workspace), &cursor)
        } else {
            let analyze = || cursor.analyze(&self.workspace);
            answer(self.analysis.get_or_init(analyze), &cursor)
        };
        Ok(success(id, result))
    }

    fn find_references(&self, id: RequestId, params: Json) -> serde_json::Result<()> {
        let declarations = if params["context"]["includeDeclaration"] == true {
            navigation::Declarations::Include
        } else {
            navigation::Declarations::Exclude
        };
        let cursor = self.cursor(params)?;
        let workspace = self.workspace.clone();

        self.background.answer(move || {
            let find = |cursor: Cursor| navigation::references(workspace, &cursor, declarations);
            success(id, cursor.map(find))
        });
        Ok(())
    }

    fn quick_fixes(&self, params: lsp::CodeActionParams) -> Vec<lsp::CodeAction> {
        if let Some(kinds) = &params.context.only
            && !kinds.contains(&lsp::CodeActionKind::QuickFix)
            && !kinds.contains(&lsp::CodeActionKind::Empty)
        {
            return Vec::new();
        }
        let Some(buffer) = self.included_buffer(&params.text_document.uri) else {
            return Vec::new();
        };

        let request = fixes::Request {
            workspace: &self.workspace,
            buffer,
            shown: self.published.of(&buffer.name, buffer.version),
            range: params.range,
        };
        // Only an external patcher can fail a check, and the editor runs none.
        request.quick_fixes().unwrap_or_default()
    }

    /// Starts the session. It reads only the few fields that it needs, so that a capability with an
    /// unexpected shape cannot lock an editor out.
    fn initialize(&mut self, params: &Json) -> Json {
        let uris = match params["workspaceFolders"].as_array() {
            Some(folders) if !folders.is_empty() => {
                folders.iter().map(|folder| &folder["uri"]).collect()
            }
            _ => vec![&params["rootUri"]],
        };
        for uri in uris.into_iter().filter_map(Json::as_str) {
            self.workspace.directories.extend(directory(&uri.into()));
        }

        let capabilities = &params["capabilities"];
        let formats = capabilities["textDocument"]["hover"]["contentFormat"].as_array();
        if formats.is_some_and(|formats| formats.contains(&json!("markdown"))) {
            self.markup = Markup::Markdown;
        }
        let watching = &capabilities["workspace"]["didChangeWatchedFiles"];
        self.should_ask_to_watch = watching["dynamicRegistration"] == true;

        self.phase = Phase::Running;
        json!({
            "serverInfo": {"name": "varscope", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": server_capabilities(),
        })
    }

    fn on_notification(&mut self, notification: Notification) {
        let Notification { method, params } = notification;
        if method == MALFORMED {
            self.log(&format!("skipped a malformed message: {params}"));
        } else if self.phase == Phase::Running
            && let Err(error) = self.apply_notification(&method, params)
        {
            self.log(&format!("skipped a malformed `{method}`: {error}"));
        }
    }

    fn apply_notification(&mut self, method: &str, params: Json) -> serde_json::Result<()> {
        match method {
            "initialized" => {
                self.ask_to_watch();
                self.reload();
            }
            "textDocument/didOpen" => self.open(from_value(params)?),
            "textDocument/didChange" => self.edit(from_value(params)?),
            "textDocument/didClose" => self.close(from_value(params)?),
            "workspace/didChangeWorkspaceFolders" => self.change_directories(from_value(params)?),
            // Every check of everything reads the disk afresh, so it is enough to start one.
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.reload(),
            _ => {}
        }
        Ok(())
    }

    fn open(&mut self, params: lsp::DidOpenTextDocumentParams) {
        let item = params.text_document;
        let Some(name) = uri::to_name(&item.uri) else {
            return;
        };
        self.published.note_opening(&name);
        self.insert_buffer(Buffer::new(name, item.uri, item.version, item.text.into()));
        self.reload();
    }

    fn edit(&mut self, params: lsp::DidChangeTextDocumentParams) {
        let document = params.text_document;
        let Some(buffer) = self.buffer(&document.text_document_identifier.uri) else {
            return;
        };
        self.insert_buffer(buffer.changed(document.version, params.content_changes));
        self.note_change();
    }

    fn close(&mut self, params: lsp::DidCloseTextDocumentParams) {
        if let Some(name) = uri::to_name(&params.text_document.uri) {
            self.workspace.buffers.remove(&name);
        }
        self.reload();
    }

    fn change_directories(&mut self, params: lsp::DidChangeWorkspaceFoldersParams) {
        let directories = &mut self.workspace.directories;
        for folder in &params.event.removed {
            let removed = directory(&folder.uri);
            directories.retain(|kept| Some(kept) != removed.as_ref());
        }
        for folder in &params.event.added {
            directories.extend(directory(&folder.uri));
        }
        self.workspace.has_inventory = false;
        self.reload();
    }

    fn ask_to_watch(&mut self) {
        if self.should_ask_to_watch {
            self.should_ask_to_watch = false;
            let watchers = WATCHED_FILES.map(|pattern| json!({"globPattern": pattern}));
            let registration = json!({
                "id": "manifests",
                "method": "workspace/didChangeWatchedFiles",
                "registerOptions": {"watchers": watchers},
            });
            self.send(Request {
                id: 1.into(),
                method: "client/registerCapability".to_owned(),
                params: json!({"registrations": [registration]}),
            });
        }
    }

    /// Reads the settings again, and schedules a check. If the settings are broken, the error is
    /// shown and the last valid ones stay in use.
    fn reload(&mut self) {
        match (self.configure)(self.workspace.home()) {
            Ok(settings) => {
                self.workspace.settings = settings;
                self.settings_error = None;
            }
            Err(error) => self.show_settings_error(error.to_string()),
        }
        self.note_change();
    }

    fn show_settings_error(&mut self, message: String) {
        if self.settings_error.as_ref() != Some(&message) {
            let params = json!({"type": lsp::MessageType::Error, "message": message});
            self.notify("window/showMessage", params);
            self.settings_error = Some(message);
        }
    }

    fn note_change(&mut self) {
        self.analysis.take();
        self.background.note_change();
    }

    fn on_event(&mut self, event: Event) {
        match event {
            Event::Answered(response) => self.send(response),
            _ if self.phase != Phase::Running => {}
            Event::Read(inventory) => {
                self.workspace.inventory = inventory;
                self.workspace.has_inventory = true;
                self.analysis.take();
            }
            Event::FoundLarge => self.background.note_large_workspace(),
            Event::Compared(corrections) => self.workspace.corrections = Arc::new(corrections),
            Event::Checked { report, revision } => self.publish(report, revision),
        }
    }

    fn publish(&mut self, report: Report, revision: u64) {
        self.background.note_end_of_check(report.checked_files);

        let is_complete = report.checked_files == CheckedFiles::Everything;
        if is_complete && report.unreadable != self.unreadable {
            for reason in &report.unreadable {
                self.log(reason);
            }
            self.unreadable.clone_from(&report.unreadable);
        }
        for findings in self.published.update(report, revision) {
            self.notify("textDocument/publishDiagnostics", json!(findings));
        }
    }

    fn buffer(&self, uri: &lsp::Uri) -> Option<&Arc<Buffer>> {
        self.workspace.buffers.get(&uri::to_name(uri)?)
    }

    fn included_buffer(&self, uri: &lsp::Uri) -> Option<&Arc<Buffer>> {
        let buffer = self.buffer(uri);
        buffer.filter(|buffer| !self.workspace.is_excluded(buffer))
    }

    fn insert_buffer(&mut self, buffer: Buffer) {
        let name = buffer.name.clone();
        self.workspace.buffers.insert(name, Arc::new(buffer));
    }

    /// Returns the cursor of a request, or `None` in a file that is closed or excluded.
    fn cursor(&self, params: Json) -> serde_json::Result<Option<Cursor>> {
        let params: lsp::TextDocumentPositionParams = from_value(params)?;
        let buffer = self.included_buffer(&params.text_document.uri);
        Ok(buffer.map(|buffer| Cursor::new(&self.workspace, buffer.clone(), params.position)))
    }

    fn log(&mut self, message: &str) {
        let params = json!({"type": lsp::MessageType::Warning, "message": message});
        self.notify("window/logMessage", params);
    }

    fn notify(&mut self, method: &str, params: Json) {
        let method = method.to_owned();
        self.send(Notification { method, params });
    }

    fn send(&mut self, message: impl Into<Message>) {
        if self.sender.send(message.into()).is_err() {
            self.is_connected = false;
        }
    }
}

fn server_capabilities() -> Json {
    json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": {
            "openClose": true,
            "change": lsp::TextDocumentSyncKind::Incremental,
            "save": true,
        },
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "completionProvider": {"triggerCharacters": ["."]},
        "codeActionProvider": {"codeActionKinds": [lsp::CodeActionKind::QuickFix]},
        "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
    })
}

fn success(id: RequestId, result: impl Serialize) -> Response {
    match serde_json::to_value(result) {
        Ok(result) => Response {
            id,
            response_result: Ok(result),
        },
        Err(error) => failure(id, ErrorCode::InternalError, &error.to_string()),
    }
}

fn failure(id: RequestId, code: ErrorCode, reason: &str) -> Response {
    Response::new_err(id, code as i32, reason.to_owned())
}

fn invalid_request(id: RequestId, reason: &str) -> Response {
    failure(id, ErrorCode::InvalidRequest, reason)
}

/// Returns the path of a workspace folder, if it is on this machine.
fn directory(uri: &lsp::Uri) -> Option<PathBuf> {
    let path = PathBuf::from(&*uri::to_name(uri)?);
    path.is_absolute().then_some(path)
}
