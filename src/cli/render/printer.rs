//! Prints the rendered Clusters as they arrive, and records the Clusters that produced no output.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::renderer::{Format, Outcome};
use crate::cli::Console;
use crate::error::{Error, Result};
use crate::finding::Diagnostic;

/// Receives the outcome of each Cluster, in the order of the inputs.
pub struct Printer<'a> {
    console: &'a mut Console,
    format: Format,
    summary: Summary,
    write_error: Option<Error>,
}

/// What happened to the Clusters of one run.
#[derive(Default)]
pub struct Summary {
    pub printed_clusters: usize,
    pub failed_clusters: Vec<String>,
    /// The errors for which the classes of the failed Clusters are rejected.
    pub class_errors: Vec<Diagnostic>,
    /// The targets of the Clusters in which `--target` matched nothing.
    pub skipped_targets: BTreeSet<String>,
}

impl Printer<'_> {
    pub fn new(console: &mut Console, format: Format) -> Printer<'_> {
        Printer {
            console,
            format,
            summary: Summary::default(),
            write_error: None,
        }
    }

    /// Handles one outcome, and stops the run if nothing more can be printed.
    pub fn add(&mut self, outcome: Outcome) -> ControlFlow<()> {
        match outcome {
            Outcome::Rendered { text, omissions } => {
                for omission in &omissions {
                    self.console.note_once(omission);
                }
                self.write_error = self.print_cluster(&text).err();
            }
            Outcome::NoMatchingTarget { targets } => self.summary.skipped_targets.extend(targets),
            Outcome::Failed {
                cluster,
                class_errors,
            } => {
                self.summary.failed_clusters.push(cluster);
                self.summary.class_errors.extend(class_errors);
            }
        }

        if self.write_error.is_some() || self.console.is_closed() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    /// Ends the output and flushes it.
    pub fn finish(self) -> Result<Summary> {
        if let Some(error) = self.write_error {
            return Err(error);
        }
        if self.format == Format::Json && self.summary.printed_clusters > 0 {
            self.console.print("\n]}\n")?;
        }
        self.console.flush()?;
        Ok(self.summary)
    }

    fn print_cluster(&mut self, text: &str) -> Result<()> {
        // The Clusters are streamed, so the JSON around them is written by hand.
        if self.format == Format::Json {
            let is_first = self.summary.printed_clusters == 0;
            self.console.print(if is_first {
                "{\"clusters\": [\n"
            } else {
                ",\n"
            })?;
        }
        self.summary.printed_clusters += 1;
        self.console.print(text)
    }
}
