//! The streams that a command writes to. Results go to one, and all else to the other.

use std::collections::BTreeSet;
use std::io::{self, Write};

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
    /// Whether the reader of the results has gone, as `head` does. Nothing more is said then.
    is_closed: bool,
    notes: BTreeSet<String>,
}

struct Stream {
    writer: Box<dyn Write + Send>,
    is_terminal: bool,
    color: bool,
}

fn is_dumb() -> bool {
    std::env::var_os("TERM").is_some_and(|name| name == "dumb")
}

impl Console {
    /// Takes each stream together with whether it is a terminal.
    pub fn new(out: (Box<dyn Write + Send>, bool), err: (Box<dyn Write + Send>, bool)) -> Console {
        let stream = |(writer, is_terminal)| Stream {
            writer,
            is_terminal,
            color: false,
        };
        Console {
            out: stream(out),
            err: stream(err),
            bar: None,
            is_closed: false,
            notes: BTreeSet::new(),
        }
    }

    pub(super) fn choose_color(&mut self, choice: clap::ColorChoice) {
        let is_refused =
            std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty()) || is_dumb();
        for stream in [&mut self.out, &mut self.err] {
            stream.color = match choice {
                clap::ColorChoice::Always => true,
                clap::ColorChoice::Never => false,
                clap::ColorChoice::Auto => stream.is_terminal && !is_refused,
            };
        }
    }

    /// On a terminal, shows a bar from when the run has taken a second until its first result.
    pub(super) fn show_progress(&mut self) {
        self.bar = (self.err.is_terminal && !is_dumb()).then(Bar::start);
    }

    pub(super) fn has_color(&self) -> bool {
        self.out.color
    }

    /// Writes results.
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
                return Err(Error::new(
                    ErrorKind::Output,
                    format!("cannot write the results: {error}"),
                ));
            }
            Ok(()) => {}
        }
        Ok(())
    }

    pub(super) fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Writes beside the results, and past the bar. If that stream is closed there is nobody left to tell.
    fn aside(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        let _ = match &self.bar {
            _ if self.is_closed => Ok(()),
            Some(bar) => bar.suspend(|| write(&mut self.err.writer)),
            None => write(&mut self.err.writer),
        };
    }

    /// The stream of results, for a command that writes from a thread of its own.
    pub(super) fn output(&mut self) -> &mut (dyn Write + Send) {
        &mut self.out.writer
    }

    pub(super) fn print(&mut self, text: &str) -> Result<()> {
        self.write(|out| out.write_all(text.as_bytes()))
    }

    /// For a pipe, the diff keeps every byte, so that it applies.
    pub(super) fn print_diff(&mut self, diff: &str) -> Result<()> {
        match self.out.is_terminal || self.out.color {
            true => self.print(&report::unified::for_terminal(diff, self.out.color)),
            false => self.print(diff),
        }
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        self.write(|out| out.flush())
    }

    /// One line beside the results.
    pub(super) fn remark(&mut self, line: impl std::fmt::Display) {
        self.aside(|err| writeln!(err, "{}", printable(&line.to_string())));
    }

    pub(super) fn say(&mut self, level: &str, message: impl std::fmt::Display) {
        self.remark(format_args!("{level}: {message}"));
    }

    pub(super) fn note_once(&mut self, note: &str) {
        if !self.notes.contains(note) {
            self.notes.insert(note.to_owned());
            self.say("note", note);
        }
    }

    /// Findings that are not the command's result.
    pub(super) fn explain(&mut self, diagnostics: &[Diagnostic]) {
        let color = self.err.color;
        self.aside(|err| report::text::write(err, diagnostics, color));
    }
}
