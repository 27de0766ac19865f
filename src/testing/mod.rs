//! Helpers for unit tests, and the tests that run over all rules or over recorded answers.
//!
//! [`scaffold`] turns the fragments in rule examples and fixtures into whole inputs. `rules` and
//! `agreement` run those inputs. `admission` and `edits` replay what real programs answered.

mod admission;
#[cfg(all(feature = "cli", feature = "lsp"))]
mod agreement;
mod edits;
mod live_objects;
#[cfg(feature = "cli")]
mod rules;
mod scaffold;

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use pretty_assertions::assert_eq;

use crate::analysis::{Analysis, Job, Settings, in_pool};
use crate::capi::patcher::{Patcher, PatcherRegistry, PatcherRunner, Transport};
use crate::finding::Diagnostic;
use crate::input::Input;
pub use scaffold::completed;

/// A patcher that changes nothing, and fails if its request contains the word `refuse`.
const MOCK_PATCHER: &str = r#"
if grep -q refuse; then
  echo '{"status": "Failure", "message": "no"}'
else
  echo '{"status": "Success"}'
fi"#;

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Analyzes a text as the file `input.yaml`.
pub fn analysis(text: &str, settings: Settings) -> Analysis {
    let input = Input::Text {
        name: "input.yaml".into(),
        text: text.into(),
    };
    in_pool(|| Analysis::load(&[input], settings))
}

/// Returns the findings on a text. `enabled_rule` is run even if it is off by default.
pub fn check(text: &str, enabled_rule: Option<&str>) -> Vec<Diagnostic> {
    let mut settings = Settings::default();
    if let Some(rule) = enabled_rule {
        settings.levels.switch(rule, true).unwrap();
    }
    let analysis = analysis(text, settings);

    let registry = mock_patchers(&analysis);
    let runner = PatcherRunner::lenient(&registry, &analysis.classes);
    in_pool(|| {
        let job = Job {
            patchers: runner.patchers(),
            ..Job::default()
        };
        analysis.findings(job).diagnostics
    })
}

/// Registers the mock patcher for each external patch whose settings have a `mode`.
fn mock_patchers(analysis: &Analysis) -> PatcherRegistry {
    let mut registry = PatcherRegistry::default();
    for analyzed in &analysis.classes.all {
        for patch in &analyzed.class.patches {
            if let Some(external) = &patch.external
                && external.settings.get("mode").is_some()
            {
                let transport = Transport::Program(MOCK_PATCHER.to_owned());
                let patcher = Patcher::new(transport, Duration::from_secs(60));
                registry.0.insert(patch.name.to_string(), patcher);
            }
        }
    }
    registry
}

/// Compares a text with the file that stores it. With `UPDATE_EXPECTED=1`, it writes the file.
pub fn assert_stored(path: &Path, actual: &str) {
    if env::var_os("UPDATE_EXPECTED").is_some() {
        fs::write(path, actual).unwrap();
    }
    let stored = fs::read_to_string(path).unwrap_or_default();
    assert_eq!(
        stored,
        actual,
        "{} is stale; run with UPDATE_EXPECTED=1 and read the change",
        path.display()
    );
}
