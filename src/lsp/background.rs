//! Schedules the work that the editor does not wait for.
//!
//! A check starts as soon as the previous one has ended, on the newest text. So a burst of edits
//! shares one check, and a single edit is not delayed. In a large workspace each edit gets a quick
//! check of the open files, and the check of everything waits for a pause in the typing.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender};
use lsp_server::Response;
use rayon::ThreadPool;

use super::correction::Correction;
use super::inventory::Inventory;
use super::report::{CheckedFiles, Report};
use super::workspace::{BufferText, Workspace};
use crate::analysis::thread_pool;
use crate::error::Result;

/// A workspace is large if it has more files or objects than this, or if it needs a build.
const MAX_SMALL_WORKSPACE: usize = 24;
/// How long there must be no edit before all of a large workspace is checked.
const PAUSE: Duration = Duration::from_millis(300);

/// What the background tells the server.
pub enum Event {
    /// The directories have been read. Their Clusters are not checked yet.
    Read(Arc<Inventory>),
    /// The workspace is large, so edits should get a quick check first.
    FoundLarge,
    /// The quick check has been compared with the check of everything.
    Compared(BTreeMap<Arc<str>, Correction>),
    Checked {
        report: Report,
        revision: u64,
    },
    Answered(Response),
}

/// The background threads, and what is due on them.
pub struct Background {
    events: Sender<Event>,
    open_files: Worker,
    everything: Worker,
    requests: ThreadPool,
    /// Counts the changes to the workspace.
    revision: u64,
    is_large: bool,
    /// When the typing counts as paused. It is `None` once it has.
    pause_at: Option<Instant>,
}

/// Runs one kind of check. It has its own threads, so that a quick check never waits for a build.
struct Worker {
    pool: ThreadPool,
    is_busy: bool,
    /// The revision of the last check that it started.
    revision: u64,
}

impl Worker {
    fn new() -> Result<Worker> {
        Ok(Worker {
            pool: new_pool()?,
            is_busy: false,
            revision: 0,
        })
    }
}

impl Background {
    pub fn new(events: Sender<Event>) -> Result<Background> {
        Ok(Background {
            events,
            open_files: Worker::new()?,
            everything: Worker::new()?,
            requests: new_pool()?,
            revision: 0,
            is_large: false,
            pause_at: None,
        })
    }

    pub fn note_change(&mut self) {
        self.revision += 1;
        if self.is_large {
            self.pause_at = Some(Instant::now() + PAUSE);
        }
    }

    /// Returns a channel that fires when it is time for [`Background::note_pause`].
    pub fn pause_timer(&self) -> Receiver<Instant> {
        match self.pause_at {
            Some(deadline) => crossbeam_channel::at(deadline),
            None => crossbeam_channel::never(),
        }
    }

    pub fn note_pause(&mut self) {
        self.pause_at = None;
    }

    pub fn note_large_workspace(&mut self) {
        self.is_large = true;
    }

    pub fn note_end_of_check(&mut self, checked_files: CheckedFiles) {
        self.worker(checked_files).is_busy = false;
    }

    pub fn start_due_checks(&mut self, workspace: &Workspace) {
        let is_behind = self.everything.is_busy || self.everything.revision < self.revision;
        if self.is_large && is_behind && !workspace.buffers.is_empty() {
            self.start(CheckedFiles::OpenFiles, workspace);
        }
        if self.pause_at.is_none() {
            self.start(CheckedFiles::Everything, workspace);
        }
    }

    /// Computes the response to a request that is too slow for the server's own thread.
    pub fn answer(&self, work: impl FnOnce() -> Response + Send + 'static) {
        let events = self.events.clone();
        self.requests
            .spawn_fifo(move || send(&events, Event::Answered(work())));
    }

    fn worker(&mut self, checked_files: CheckedFiles) -> &mut Worker {
        match checked_files {
            CheckedFiles::OpenFiles => &mut self.open_files,
            CheckedFiles::Everything => &mut self.everything,
        }
    }

    /// Starts a check, unless one of its kind is running or has seen this revision.
    fn start(&mut self, checked_files: CheckedFiles, workspace: &Workspace) {
        let revision = self.revision;
        let events = self.events.clone();
        let worker = self.worker(checked_files);
        if worker.is_busy || worker.revision == revision {
            return;
        }
        worker.is_busy = true;
        worker.revision = revision;

        let workspace = workspace.clone();
        worker.pool.spawn(move || {
            let report = match checked_files {
                CheckedFiles::OpenFiles => Report::of_open_files(&workspace),
                CheckedFiles::Everything => check_everything(workspace, &events),
            };
            send(&events, Event::Checked { report, revision });
        });
    }
}

fn new_pool() -> Result<ThreadPool> {
    thread_pool(Some(rayon::current_num_threads()))
}

fn check_everything(mut workspace: Workspace, events: &Sender<Event>) -> Report {
    let index = workspace.read_everything(BufferText::AsTyped);
    send(events, Event::Read(workspace.inventory.clone()));

    // The Clusters of a fleet take a while, and edits in the meantime should get a quick check.
    let is_slow_to_read =
        workspace.inventory.has_builds() || index.files().len() > MAX_SMALL_WORKSPACE;
    if is_slow_to_read {
        send(events, Event::FoundLarge);
    }

    let report = Report::of_everything(&workspace, &workspace.analyze(index));
    let is_large = is_slow_to_read || report.objects > MAX_SMALL_WORKSPACE;
    let mut corrections = BTreeMap::new();
    if is_large {
        send(events, Event::FoundLarge);
        corrections = report.corrections(&workspace);
    }
    send(events, Event::Compared(corrections));
    report
}

fn send(events: &Sender<Event>, event: Event) {
    // This fails only if the server has ended, and then nobody is waiting for the event.
    let _ = events.send(event);
}
