//! Shows a progress bar on the last line of the terminal during a long run.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::input::progress::{self, Pass};
use crate::text::wording;

/// A run that ends sooner than this never shows a bar.
const INITIAL_DELAY: Duration = Duration::from_secs(1);
const REFRESH_INTERVAL: Duration = Duration::from_millis(100);

/// A progress bar that a background thread keeps up to date. Dropping it erases it.
pub struct Bar {
    bar: ProgressBar,
    stop: Sender<()>,
    /// `None` if the thread could not be started. The run then continues without a bar.
    thread: Option<JoinHandle<()>>,
}

impl Bar {
    pub fn start() -> Bar {
        let bar = ProgressBar::with_draw_target(Some(100), ProgressDrawTarget::hidden());
        if let Ok(style) = ProgressStyle::with_template("[{bar:20}] {pos:>3}% {msg}, {elapsed}") {
            bar.set_style(style.progress_chars("= "));
        }

        let (stop, stop_signal) = mpsc::channel();
        let thread_bar = bar.clone();
        let thread = thread::Builder::new()
            .spawn(move || refresh_until_stopped(&thread_bar, &stop_signal))
            .ok();
        Bar { bar, stop, thread }
    }

    /// Hides the bar while `write` prints a message.
    pub fn suspend<T>(&self, write: impl FnOnce() -> T) -> T {
        self.bar.suspend(write)
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        // Both calls fail only if the thread has died, and then there is nothing left to stop.
        let _ = self.stop.send(());
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

fn refresh_until_stopped(bar: &ProgressBar, stop_signal: &Receiver<()>) {
    let mut timeout = INITIAL_DELAY;
    while stop_signal.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout) {
        timeout = REFRESH_INTERVAL;

        // Before the first pass, the command that feeds standard input may be prompting for a
        // password, which the bar must not overwrite.
        let Some(pass) = progress::latest() else {
            continue;
        };
        if bar.is_hidden() {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.set_position(pass.percent);
        bar.set_message(describe(&pass));
    }
    bar.finish_and_clear();
}

fn describe(pass: &Pass) -> String {
    let verb = if pass.number == 1 && pass.percent < 100 {
        "reading"
    } else {
        "working on"
    };
    format!("{verb} {}", wording::count(pass.files as usize, "file"))
}
