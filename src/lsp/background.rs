//! The work that the editor does not wait for. A check starts as soon as the last one has ended, on the newest text,
//! so a burst of edits is coalesced without any delay being added to a single one. Only the whole of a large
//! workspace waits for a pause in the typing.

use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};
use lsp_server::Response;
use rayon::ThreadPool;

use super::findings::Report;
use super::workspace::{Wording, Workspace};
use crate::analysis::thread_pool;
use crate::error::Result;
use crate::input::Document;

/// With more files or checked objects than this, the open files get a check of their own ahead of the whole.
const SMALL_WORKSPACE: usize = 24;
const PAUSE: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    OpenFiles,
    Everything,
}

pub enum Event {
    /// The folders have been read, and their Clusters are yet to be checked.
    Surveyed {
        definitions: Vec<Document>,
        built_from: std::collections::BTreeSet<std::path::PathBuf>,
        files: usize,
    },
    Checked(Report),
    Answered(Response),
}

pub struct Background {
    events: Sender<Event>,
    open_files: Lane,
    everything: Lane,
    requests: ThreadPool,
    /// Counts the changes to the workspace.
    revision: u64,
    is_large: bool,
    /// When the changes count as having paused, unless they have already.
    pause_at: Option<Instant>,
}

/// Threads of its own, so that it waits for no other lane.
struct Lane {
    pool: ThreadPool,
    is_busy: bool,
    started_at: u64,
}

impl Background {
    pub fn new(events: Sender<Event>) -> Result<Background> {
        let pool = || thread_pool(Some(rayon::current_num_threads()));
        let lane = || {
            pool().map(|pool| Lane {
                pool,
                is_busy: false,
                started_at: 0,
            })
        };
        Ok(Background {
            events,
            open_files: lane()?,
            everything: lane()?,
            requests: pool()?,
            revision: 0,
            is_large: false,
            pause_at: None,
        })
    }

    pub fn note_change(&mut self) {
        self.revision += 1;
        self.pause_at = self.is_large.then(|| Instant::now() + PAUSE);
    }

    /// Rings when it is time for [`Background::note_pause`].
    pub fn alarm(&self) -> Receiver<Instant> {
        self.pause_at
            .map_or_else(crossbeam_channel::never, crossbeam_channel::at)
    }

    pub fn note_pause(&mut self) {
        self.pause_at = None;
    }

    pub fn note(&mut self, event: &Event) {
        match event {
            Event::Surveyed { files, .. } => self.is_large |= *files > SMALL_WORKSPACE,
            Event::Checked(report) => {
                self.is_large |= report.objects > SMALL_WORKSPACE;
                self.lane(report.reach).is_busy = false;
            }
            Event::Answered(_) => {}
        }
    }

    pub fn start_due_checks(&mut self, workspace: &Workspace) {
        let is_behind = self.everything.is_busy || self.everything.started_at < self.revision;
        if self.is_large && is_behind && !workspace.buffers.is_empty() {
            self.start(Reach::OpenFiles, workspace);
        }
        if self.pause_at.is_none() {
            self.start(Reach::Everything, workspace);
        }
    }

    pub fn answer(&self, work: impl FnOnce() -> Response + Send + 'static) {
        let events = self.events.clone();
        self.requests
            .spawn_fifo(move || _ = events.send(Event::Answered(work())));
    }

    fn lane(&mut self, reach: Reach) -> &mut Lane {
        match reach {
            Reach::OpenFiles => &mut self.open_files,
            Reach::Everything => &mut self.everything,
        }
    }

    fn start(&mut self, reach: Reach, workspace: &Workspace) {
        let (revision, events) = (self.revision, self.events.clone());
        let lane = self.lane(reach);
        if !lane.is_busy && lane.started_at < revision {
            (lane.is_busy, lane.started_at) = (true, revision);
            let workspace = workspace.clone();
            lane.pool
                .spawn(move || check(&workspace, reach, revision, &events));
        }
    }
}

/// If an event cannot be sent, the server has ended and nobody is left to tell.
fn check(workspace: &Workspace, reach: Reach, revision: u64, events: &Sender<Event>) {
    let index = match reach {
        Reach::OpenFiles => workspace.read_open(Wording::AsTyped),
        Reach::Everything => {
            let index = workspace.read_all(Wording::AsTyped);
            _ = events.send(Event::Surveyed {
                definitions: index.documents.clone(),
                built_from: index.built_from.clone(),
                files: index.files().len(),
            });
            index
        }
    };
    let analysis = workspace.analysis(index);
    _ = events.send(Event::Checked(Report::new(
        workspace, &analysis, reach, revision,
    )));
}
