//! The proxy's log. Lines go through a queue, so that a request never waits for stderr.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

/// The most lines in the queue, and the most throttled lines in one period. Further lines are
/// lost, but the metrics still count their events.
const MAX_LINES: usize = 4096;
const THROTTLE_PERIOD: Duration = Duration::from_secs(60);
const MAX_LINE_BYTES: usize = 2000;

/// The sending end of the log.
pub struct Log {
    sender: SyncSender<String>,
    period: Mutex<ThrottlePeriod>,
}

/// The throttled lines that have been written since a point in time.
struct ThrottlePeriod {
    start: Instant,
    keys: FxHashSet<String>,
}

impl ThrottlePeriod {
    fn starting_now() -> ThrottlePeriod {
        ThrottlePeriod {
            start: Instant::now(),
            keys: FxHashSet::default(),
        }
    }
}

impl Log {
    /// Creates a log, and the queue from which its lines are to be printed.
    pub fn new() -> (Log, Receiver<String>) {
        let (sender, receiver) = mpsc::sync_channel(MAX_LINES);
        let period = Mutex::new(ThrottlePeriod::starting_now());
        (Log { sender, period }, receiver)
    }

    pub fn write(&self, line: String) {
        // When the queue is full, losing the line is better than delaying a request.
        let _ = self.sender.try_send(line);
    }

    /// Writes a line at most once a period. The controller repeats its requests on every reconcile.
    pub fn write_throttled(&self, line: String) {
        self.write_throttled_by(line.clone(), line);
    }

    /// Writes at most one line a period for each key. This is for a line with a part that changes
    /// each time, such as a generated name.
    pub fn write_throttled_by(&self, mut key: String, mut line: String) {
        key.truncate(key.floor_char_boundary(MAX_LINE_BYTES));
        line.truncate(line.floor_char_boundary(MAX_LINE_BYTES));

        let mut period = self.period.lock().unwrap_or_else(PoisonError::into_inner);
        if period.start.elapsed() > THROTTLE_PERIOD {
            *period = ThrottlePeriod::starting_now();
        }
        if period.keys.len() < MAX_LINES && period.keys.insert(key) {
            self.write(line);
        }
    }
}
