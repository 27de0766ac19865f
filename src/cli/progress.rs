//! A bar on the last line of the terminal, for a run that takes long.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::input::progress::{self, Pass};
use crate::text::wording;

const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Draws until it is dropped, and leaves no trace.
pub struct Bar {
    bar: ProgressBar,
    stop: mpsc::Sender<()>,
    painter: Option<JoinHandle<()>>,
}

impl Bar {
    pub fn start() -> Bar {
        let bar = ProgressBar::with_draw_target(Some(100), ProgressDrawTarget::hidden());
        if let Ok(style) = ProgressStyle::with_template("[{bar:20}] {pos:>3}% {msg}, {elapsed}") {
            bar.set_style(style.progress_chars("= "));
        }
        let ((stop, stopped), shown) = (mpsc::channel(), bar.clone());
        let paint = move || {
            let mut pause = DELAY;
            while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                pause = TICK;
                // Before the first pass, the command that feeds standard input may be asking for a password.
                let Some(pass) = progress::latest() else {
                    continue;
                };
                if shown.is_hidden() {
                    shown.set_draw_target(ProgressDrawTarget::stderr());
                }
                shown.set_position(pass.percent);
                shown.set_message(activity(&pass));
            }
            shown.finish_and_clear();
        };
        Bar {
            bar,
            stop,
            painter: std::thread::Builder::new().spawn(paint).ok(),
        }
    }

    /// Takes the bar away while a message is written.
    pub fn suspend<T>(&self, write: impl FnOnce() -> T) -> T {
        self.bar.suspend(write)
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        let _ = self.painter.take().map(JoinHandle::join);
    }
}

fn activity(pass: &Pass) -> String {
    let verb = if pass.number == 1 && pass.percent < 100 {
        "reading"
    } else {
        "working on"
    };
    format!("{verb} {}", wording::count(pass.files as usize, "file"))
}
