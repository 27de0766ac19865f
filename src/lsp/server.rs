//! The life of a connection, and which code answers which message.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crossbeam_channel::{Sender, select_biased, unbounded};
use gen_lsp_types as lsp;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, RequestId, Response};
use serde::Serialize;
use serde_json::{Value as Json, from_value, json};

use super::background::{Background, Event, Reach};
use super::buffer::Buffer;
use super::findings::Published;
use super::markup::Markup;
use super::transport::MALFORMED;
use super::view::Cursor;
use super::workspace::{Wording, Workspace};
use super::{completion, fixes, hover, navigation, uri};
use crate::analysis::{Analysis, Settings};
use crate::error::Result;

/// Gives the settings that hold in a folder.
pub type Configure<'a> = &'a dyn Fn(&Path) -> Result<Settings>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// `shutdown` and then `exit`, or the editor went away.
    Orderly,
    /// `exit` alone, for which the protocol asks for a failing status.
    Abrupt,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

struct Server<'a> {
    sender: Sender<Message>,
    is_heard: bool,
    phase: Phase,
    configure: Configure<'a>,
    markup: Markup,
    can_watch: bool,
    workspace: Workspace,
    /// The open files with what they refer to, made when a request first needs it.
    analysis: OnceCell<Analysis>,
    background: Background,
    published: Published,
    /// What has been said already, so that it is not repeated on every edit.
    settings_fault: Option<String>,
    unreadable: Vec<String>,
}

/// Serves one editor until it ends. It must be called on a pool from `analysis::thread_pool`, for its stack.
pub fn serve(Connection { sender, receiver }: Connection, configure: Configure) -> Result<Ending> {
    let (to_server, events) = unbounded();
    let mut server = Server {
        sender,
        is_heard: true,
        phase: Phase::Starting,
        configure,
        markup: Markup::Plain,
        can_watch: false,
        workspace: Workspace::default(),
        analysis: OnceCell::new(),
        background: Background::new(to_server)?,
        published: Published::default(),
        settings_fault: None,
        unreadable: Vec::new(),
    };
    while server.is_heard {
        select_biased! {
            recv(events) -> event => event.into_iter().for_each(|event| server.on_event(event)),
            recv(receiver) -> message => match message {
                Ok(Message::Notification(notification)) if notification.method == "exit" => {
                    return Ok(if server.phase == Phase::ShutDown { Ending::Orderly } else { Ending::Abrupt });
                }
                Ok(Message::Notification(notification)) => server.on_notification(notification),
                Ok(Message::Request(request)) => server.on_request(request),
                Ok(Message::Response(_)) => {}
                Err(_) => break,
            },
            recv(server.background.alarm()) -> _ => server.background.note_pause(),
        }
        if receiver.is_empty() && server.phase == Phase::Running {
            server.background.start_due_checks(&server.workspace);
        }
    }
    Ok(Ending::Orderly)
}

impl Server<'_> {
    fn on_request(&mut self, Request { id, method, params }: Request) {
        let refuse = |code: ErrorCode, reason: String| {
            Some(Response::new_err(id.clone(), code as i32, reason))
        };
        let response = match (self.phase, method.as_str()) {
            (_, MALFORMED) => refuse(
                ErrorCode::InvalidRequest,
                format!("malformed request: {params}"),
            ),
            (Phase::Starting, "initialize") => Some(success(id, self.initialize(&params))),
            (Phase::Starting, _) => refuse(
                ErrorCode::ServerNotInitialized,
                "`initialize` must come first".into(),
            ),
            (Phase::ShutDown, _) => refuse(
                ErrorCode::InvalidRequest,
                "only `exit` may follow `shutdown`".into(),
            ),
            (_, "initialize") => refuse(
                ErrorCode::InvalidRequest,
                "the server is running already".into(),
            ),
            (_, "shutdown") => {
                self.phase = Phase::ShutDown;
                Some(success(id, ()))
            }
            _ => {
                self.workspace.know_definitions();
                self.answer(id.clone(), &method, params)
                    .unwrap_or_else(|error| {
                        refuse(
                            ErrorCode::InvalidParams,
                            format!("malformed parameters of `{method}`: {error}"),
                        )
                    })
            }
        };
        response
            .into_iter()
            .for_each(|response| self.send(response));
    }

    /// `None` when the answer comes from the background.
    fn answer(
        &self,
        id: RequestId,
        method: &str,
        params: Json,
    ) -> serde_json::Result<Option<Response>> {
        let workspace = &self.workspace;
        Ok(Some(match method {
            "textDocument/hover" => success(
                id,
                self.cursor(params)?
                    .and_then(|cursor| hover::hover(self.analysis(), &cursor, self.markup)),
            ),
            "textDocument/completion" => success(
                id,
                self.cursor(params)?
                    .and_then(|it| completion::complete(workspace, self.analysis(), &it)),
            ),
            "textDocument/definition" => success(
                id,
                self.cursor(params)?
                    .map(|it| navigation::definitions(workspace, self.analysis(), &it)),
            ),
            "textDocument/references" => {
                let with_declaration = params["context"]["includeDeclaration"] == true;
                let (cursor, workspace) = (self.cursor(params)?, workspace.clone());
                self.background.answer(move || {
                    success(
                        id,
                        cursor.map(|it| navigation::references(&workspace, &it, with_declaration)),
                    )
                });
                return Ok(None);
            }
            "textDocument/codeAction" => success(id, self.quick_fixes(from_value(params)?)),
            _ => Response::new_err(
                id,
                ErrorCode::MethodNotFound as i32,
                format!("`{method}` is not offered"),
            ),
        }))
    }

    fn quick_fixes(&self, params: lsp::CodeActionParams) -> Vec<lsp::CodeAction> {
        let is_wanted = |kind: &lsp::CodeActionKind| {
            matches!(
                kind,
                lsp::CodeActionKind::QuickFix | lsp::CodeActionKind::Empty
            )
        };
        let wanted = params
            .context
            .only
            .is_none_or(|kinds| kinds.iter().any(is_wanted));
        let Some(buffer) = self
            .included_buffer(&params.text_document.uri)
            .filter(|_| wanted)
        else {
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

    /// Reads only the few fields that it needs, so that an odd capability cannot keep an editor out.
    fn initialize(&mut self, params: &Json) -> Json {
        let uris = match params["workspaceFolders"]
            .as_array()
            .filter(|folders| !folders.is_empty())
        {
            Some(folders) => folders.iter().map(|folder| &folder["uri"]).collect(),
            None => vec![&params["rootUri"]],
        };
        self.workspace.folders = uris
            .into_iter()
            .filter_map(|uri| folder(&uri.as_str()?.into()))
            .collect();
        let capabilities = &params["capabilities"];
        let formats = capabilities["textDocument"]["hover"]["contentFormat"].as_array();
        if formats.is_some_and(|formats| formats.contains(&json!("markdown"))) {
            self.markup = Markup::Markdown;
        }
        self.can_watch =
            capabilities["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true;
        self.phase = Phase::Running;
        json!({
            "serverInfo": {"name": "varscope", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": "utf-16",
                "textDocumentSync": {"openClose": true, "change": lsp::TextDocumentSyncKind::Incremental, "save": true},
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "completionProvider": {"triggerCharacters": ["."]},
                "codeActionProvider": {"codeActionKinds": [lsp::CodeActionKind::QuickFix]},
                "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
            },
        })
    }

    fn on_notification(&mut self, Notification { method, params }: Notification) {
        if method == MALFORMED {
            self.log(format!("passed over a malformed message: {params}"));
        } else if self.phase == Phase::Running
            && let Err(error) = self.take_in(&method, params)
        {
            self.log(format!("passed over a malformed `{method}`: {error}"));
        }
    }

    fn take_in(&mut self, method: &str, params: Json) -> serde_json::Result<()> {
        match method {
            "initialized" => self.ask_to_watch(),
            "textDocument/didOpen" => {
                let item = from_value::<lsp::DidOpenTextDocumentParams>(params)?.text_document;
                let Some(name) = uri::to_name(&item.uri) else {
                    return Ok(());
                };
                self.published.note_opening(&name);
                self.hold(Buffer::new(name, item.uri, item.version, item.text.into()));
            }
            "textDocument/didChange" => {
                let lsp::DidChangeTextDocumentParams {
                    text_document,
                    content_changes,
                } = from_value(params)?;
                let Some(buffer) = self.buffer(&text_document.text_document_identifier.uri) else {
                    return Ok(());
                };
                self.hold(buffer.changed(text_document.version, content_changes));
            }
            "textDocument/didClose" => {
                let uri = from_value::<lsp::DidCloseTextDocumentParams>(params)?
                    .text_document
                    .uri;
                self.workspace
                    .buffers
                    .remove(&uri::to_name(&uri).unwrap_or_default());
            }
            "workspace/didChangeWorkspaceFolders" => {
                let event = from_value::<lsp::DidChangeWorkspaceFoldersParams>(params)?.event;
                let removed: Vec<PathBuf> = event
                    .removed
                    .iter()
                    .filter_map(|it| folder(&it.uri))
                    .collect();
                self.workspace
                    .folders
                    .retain(|folder| !removed.contains(folder));
                self.workspace
                    .folders
                    .extend(event.added.iter().filter_map(|it| folder(&it.uri)));
                self.workspace.definitions = None;
            }
            // Every check of the whole workspace reads the disk afresh.
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {}
            _ => return Ok(()),
        }
        if method != "textDocument/didChange" {
            self.read_values();
        }
        self.analysis.take();
        self.background.note_change();
        Ok(())
    }

    fn on_event(&mut self, event: Event) {
        self.background.note(&event);
        match event {
            Event::Answered(response) => self.send(response),
            _ if self.phase != Phase::Running => {}
            Event::Surveyed {
                definitions,
                built_from,
                ..
            } => {
                self.workspace.built_from = built_from.into();
                self.workspace.definitions = Some(definitions.into());
                self.analysis.take();
            }
            Event::Checked(report) => {
                if report.reach == Reach::Everything && report.unreadable != self.unreadable {
                    report
                        .unreadable
                        .iter()
                        .for_each(|reason| self.log(reason.clone()));
                    self.unreadable.clone_from(&report.unreadable);
                }
                for news in self.published.update(report) {
                    self.notify("textDocument/publishDiagnostics", json!(news));
                }
            }
        }
    }

    /// Broken settings are reported, and the last good ones stay in force.
    fn read_values(&mut self) {
        let read = (self.configure)(self.workspace.home());
        let fault = read
            .map(|settings| self.workspace.settings = settings)
            .err()
            .map(|error| error.to_string());
        if let Some(message) = fault.as_ref().filter(|_| fault != self.settings_fault) {
            self.notify(
                "window/showMessage",
                json!({"type": lsp::MessageType::Error, "message": message}),
            );
        }
        self.settings_fault = fault;
    }

    fn ask_to_watch(&mut self) {
        if std::mem::take(&mut self.can_watch) {
            let watchers = ["**/*.{yaml,yml,json}", "**/.gitignore"]
                .map(|pattern| json!({"globPattern": pattern}));
            let params = json!({"registrations": [{
                "id": "manifests",
                "method": "workspace/didChangeWatchedFiles",
                "registerOptions": {"watchers": watchers},
            }]});
            self.send(Request {
                id: 1.into(),
                method: "client/registerCapability".to_owned(),
                params,
            });
        }
    }

    fn analysis(&self) -> &Analysis {
        self.analysis.get_or_init(|| {
            self.workspace
                .analysis(self.workspace.read_open(Wording::Mended))
        })
    }

    fn buffer(&self, uri: &lsp::Uri) -> Option<&Arc<Buffer>> {
        self.workspace.buffers.get(&uri::to_name(uri)?)
    }

    fn included_buffer(&self, uri: &lsp::Uri) -> Option<&Arc<Buffer>> {
        self.buffer(uri)
            .filter(|buffer| self.workspace.includes(buffer))
    }

    fn hold(&mut self, buffer: Buffer) {
        self.workspace
            .buffers
            .insert(buffer.name.clone(), Arc::new(buffer));
    }

    /// `None` in a file that is not open, or is excluded.
    fn cursor(&self, params: Json) -> serde_json::Result<Option<Cursor>> {
        let lsp::TextDocumentPositionParams {
            text_document,
            position,
        } = from_value(params)?;
        Ok(self
            .included_buffer(&text_document.uri)
            .map(|buffer| Cursor::new(buffer.clone(), position)))
    }

    fn log(&mut self, message: String) {
        self.notify(
            "window/logMessage",
            json!({"type": lsp::MessageType::Warning, "message": message}),
        );
    }

    fn notify(&mut self, method: &str, params: Json) {
        self.send(Notification {
            method: method.to_owned(),
            params,
        });
    }

    fn send(&mut self, message: impl Into<Message>) {
        self.is_heard &= self.sender.send(message.into()).is_ok();
    }
}

fn success(id: RequestId, result: impl Serialize) -> Response {
    match serde_json::to_value(result) {
        Ok(result) => Response {
            id,
            response_result: Ok(result),
        },
        Err(error) => Response::new_err(id, ErrorCode::InternalError as i32, error.to_string()),
    }
}

fn folder(uri: &lsp::Uri) -> Option<PathBuf> {
    uri::to_name(uri)
        .map(|name| PathBuf::from(&*name))
        .filter(|path| path.is_absolute())
}
