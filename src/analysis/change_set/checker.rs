//! Analyzes a set of inputs with the texts of some files replaced.

use std::path::Path;

use super::texts::{FileText, NewTexts, real_path};
use crate::analysis::{Analysis, Findings, Job, Settings};
use crate::capi::patcher::{PatcherRegistry, PatcherRunner};
use crate::error::Result;
use crate::input::Input;
use crate::input::build::Builds;

/// An analysis with its findings.
pub struct Checked {
    pub analysis: Analysis,
    pub findings: Findings,
}

/// All that is needed to check the inputs of a command again.
#[derive(Clone)]
pub struct Checker<'a> {
    pub inputs: Vec<Input>,
    pub settings: Settings,
    pub patchers: &'a PatcherRegistry,
}

impl<'a> Checker<'a> {
    pub fn analyze(&self) -> Result<Analysis> {
        let settings = Settings {
            // Findings are compared by their fingerprints.
            has_addresses: true,
            ..self.settings.clone()
        };
        let mut index = Analysis::read(&self.inputs, &settings);
        self.patchers.discover(&mut index.documents)?;
        Ok(Analysis::new(index, settings))
    }

    pub fn check(&self) -> Result<Checked> {
        let analysis = self.analyze()?;
        let findings = self.findings(&analysis);
        Ok(Checked { analysis, findings })
    }

    pub fn findings(&self, analysis: &Analysis) -> Findings {
        let runner = PatcherRunner::lenient(self.patchers, &analysis.classes);
        analysis.findings(Job {
            patchers: runner.patchers(),
            ..Job::default()
        })
    }

    /// Reads the files as they are written: with their placeholders, and without building them.
    /// Edits go into that text.
    pub fn as_written(&self) -> Checker<'a> {
        let mut checker = self.clone();
        checker.settings.builds = Builds::Off;
        checker.settings.substitutions = None;
        checker
    }

    pub fn with_inputs(&self, more: &[Input]) -> Checker<'a> {
        let mut checker = self.clone();
        checker.inputs.extend_from_slice(more);
        checker
    }

    pub fn with_texts(&self, texts: &NewTexts) -> Checker<'a> {
        let mut checker = self.clone();
        for input in &mut checker.inputs {
            if let Input::Text { name, text } = input
                && let Some(new) = texts.get(&real_path(name))
            {
                *text = new.clone();
            }
        }
        checker.settings.snapshot = self.settings.snapshot.with_texts(texts.clone());
        checker
    }

    /// The input with this name that is in no file, such as standard input.
    pub fn text_named(&self, name: &str) -> Option<&str> {
        self.inputs.iter().find_map(|input| match input {
            Input::Text { name: own, text } if **own == *name => Some(&**text),
            _ => None,
        })
    }

    /// The current text of the file that findings know by `name`.
    pub fn read(&self, name: &str, path: &Path) -> Option<FileText> {
        let snapshot = &self.settings.snapshot;
        let text = match self.text_named(name) {
            Some(text) => text.strip_prefix('\u{feff}').unwrap_or(text).into(),
            None => snapshot.read_text(path).ok()?.into(),
        };
        Some(FileText::new(snapshot.real_path_of_new(path), text))
    }
}
