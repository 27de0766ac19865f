//! The two streams that a command writes to. Results go to stdout, and everything else to stderr.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Write};

use clap::ColorChoice;

use super::progress::Bar;
use crate::error::{Error, ErrorKind, Result};
use crate::finding::Diagnostic;
use crate::report;
use crate::text::wording::printable;

/// Where a command writes.
pub struct Console {
    out: Stream,
    err: Stream,
    bar: Option<Bar>,
    /// Whether stdout is a closed pipe, as after `| head`. Nothing more is written then.
    is_closed: bool,
    /// The notes that have been written, so that none is repeated.
    notes: BTreeSet<String>,
}

struct Stream {
    writer: Box<dyn Write + Send>,
    is_terminal: bool,
    color: bool,
}

impl Stream {
    fn new(writer: Box<dyn Write + Send>, is_terminal: bool) -> Stream {
        Stream {
            writer,
            is_terminal,
            color: false,
        }
    }
}

/// Whether the terminal cannot show colors or move its cursor.
fn is_dumb_terminal() -> bool {
    std::env::var_os("TERM").is_some_and(|name| name == "dumb")
}

impl Console {
    /// Creates a console from stdout and stderr, each together with whether it is a terminal.
    pub fn new(out: (Box<dyn Write + Send>, bool), err: (Box<dyn Write + Send>, bool)) -> Console {
        Console {
            out: Stream::new(out.0, out.1),
            err: Stream::new(err.0, err.1),
            bar: None,
            is_closed: false,
            notes: BTreeSet::new(),
        }
    }

    pub(super) fn choose_color(&mut self, choice: ColorChoice) {
        let has_no_color = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        let is_allowed = !has_no_color && !is_dumb_terminal();
        for stream in [&mut self.out, &mut self.err] {
            stream.color = match choice {
                ColorChoice::Always => true,
                ColorChoice::Never => false,
                ColorChoice::Auto => stream.is_terminal && is_allowed,
            };
        }
    }

    /// On a terminal, shows a progress bar after the first second and until the first result.
    pub(super) fn show_progress(&mut self) {
        if self.err.is_terminal && !is_dumb_terminal() {
            self.bar = Some(Bar::start());
        }
    }

    pub(super) fn has_color(&self) -> bool {
        self.out.color
    }

    /// Writes results to stdout. A closed pipe is not an error.
    pub(super) fn write(
        &mut self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.bar = None;
        if self.is_closed {
            return Ok(());
        }
        match write(&mut self.out.writer) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.is_closed = true,
            Err(error) => {
                let message = format!("cannot write the results: {error}");
                return Err(Error::new(ErrorKind::Output, message));
            }
            Ok(()) => {}
        }
        Ok(())
    }

    pub(super) fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Writes to stderr, above the progress bar.
    fn write_to_stderr(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        if self.is_closed {
            return;
        }
        // If stderr cannot be written, there is nowhere left to report that.
        let _ = match &self.bar {
            Some(bar) => bar.suspend(|| write(&mut self.err.writer)),
            None => write(&mut self.err.writer),
        };
    }

    /// Returns stdout, for a command that writes from a thread of its own.
    #[cfg(feature = "lsp")]
    pub(super) fn output(&mut self) -> &mut (dyn Write + Send) {
        &mut self.out.writer
    }

    pub(super) fn print(&mut self, text: &str) -> Result<()> {
        self.write(|out| out.write_all(text.as_bytes()))
    }

    /// Prints a unified diff. In a pipe it keeps every byte, so that `patch` can apply it.
    pub(super) fn print_diff(&mut self, diff: &str) -> Result<()> {
        if self.out.is_terminal || self.out.color {
            self.print(&report::unified::for_terminal(diff, self.out.color))
        } else {
            self.print(diff)
        }
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.write(|out| out.flush())
    }

    /// Writes one line to stderr.
    pub(super) fn remark(&mut self, line: impl Display) {
        self.write_to_stderr(|err| writeln!(err, "{}", printable(&line.to_string())));
    }

    /// Writes one line to stderr, after a word such as `error` or `note`.
    pub(super) fn say(&mut self, level: &str, message: impl Display) {
        self.remark(format_args!("{level}: {message}"));
    }

    pub(super) fn note_once(&mut self, note: &str) {
        if self.notes.insert(note.to_owned()) {
            self.say("note", note);
        }
    }

    /// Writes findings to stderr, for a command whose result is something else.
    pub(super) fn explain(&mut self, diagnostics: &[Diagnostic]) {
        let color = self.err.color;
        self.write_to_stderr(|err| report::text::write(err, diagnostics, color));
    }
}
