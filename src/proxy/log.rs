//! Hands lines to the thread that writes them. A request never waits for that thread.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

/// Beyond this many in a queue or in a period, lines are lost. The metrics still count.
const MAX_LINES: usize = 4096;
const QUIET_PERIOD: Duration = Duration::from_secs(60);
const LONGEST_LINE: usize = 2000;

pub struct Log {
    sender: SyncSender<String>,
    recent: Mutex<(Instant, FxHashSet<String>)>,
}

impl Log {
    pub fn new() -> (Log, Receiver<String>) {
        let (sender, receiver) = mpsc::sync_channel(MAX_LINES);
        (
            Log {
                sender,
                recent: Mutex::new((Instant::now(), FxHashSet::default())),
            },
            receiver,
        )
    }

    pub fn say(&self, line: String) {
        let _ = self.sender.try_send(line);
    }

    /// Once in a period, because the controller sends the same request at every reconcile.
    pub fn say_seldom(&self, line: String) {
        self.say_seldom_about(line.clone(), line);
    }

    /// For a line with a part that changes each time, such as a generated name. `topic` is the rest of it.
    pub fn say_seldom_about(&self, mut topic: String, mut line: String) {
        topic.truncate(topic.floor_char_boundary(LONGEST_LINE));
        line.truncate(line.floor_char_boundary(LONGEST_LINE));
        let (since, topics) = &mut *self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        if since.elapsed() > QUIET_PERIOD {
            *since = Instant::now();
            topics.clear();
        }
        if topics.len() < MAX_LINES && topics.insert(topic) {
            self.say(line);
        }
    }
}
