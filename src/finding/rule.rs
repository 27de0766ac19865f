//! The description of a rule, and the constructors of its findings.

use std::sync::Arc;

use super::diagnostic::{Detail, Diagnostic};
use super::severity::Severity;
use crate::text::Location;

/// The id and the documentation of a rule. Its logic is in the file that declares it.
#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    pub on_by_default: bool,
    /// One sentence that says what the rule finds.
    pub summary: &'static str,
    /// Markdown that says what goes wrong, how severe that is, and how to fix it.
    pub explanation: &'static str,
    /// A diff of YAML. A line starts with `-` for the problem, `+` for its fix, or a space.
    pub example: &'static str,
}

impl Rule {
    pub fn finding(
        &self,
        severity: Severity,
        location: Location,
        message: impl Into<String>,
    ) -> Diagnostic {
        let detail = Detail {
            rule: self.id,
            severity,
            message: message.into(),
            labels: Vec::new(),
            help: None,
            replacement: None,
            fix: None,
            affected: 0,
            causes: Vec::new(),
            clusters: Vec::new(),
            in_builds: Vec::new(),
            is_gap: severity == Severity::Note,
            is_refusal: false,
            witness: None,
        };
        Diagnostic {
            location,
            detail: Arc::new(detail),
        }
    }

    pub fn error(&self, location: Location, message: impl Into<String>) -> Diagnostic {
        self.finding(Severity::Error, location, message)
    }

    pub fn warning(&self, location: Location, message: impl Into<String>) -> Diagnostic {
        self.finding(Severity::Warning, location, message)
    }

    pub fn note(&self, location: Location, message: impl Into<String>) -> Diagnostic {
        self.finding(Severity::Note, location, message)
    }

    /// Creates an error if the problem is certain, and a warning otherwise.
    pub fn error_if(
        &self,
        is_certain: bool,
        location: Location,
        message: impl Into<String>,
    ) -> Diagnostic {
        if is_certain {
            self.error(location, message)
        } else {
            self.warning(location, message)
        }
    }
}
