//! What describes a rule, apart from its logic.

use std::sync::Arc;

use super::{Detail, Diagnostic, Severity};
use crate::text::Location;

#[derive(Debug)]
pub struct Rule {
    pub id: &'static str,
    pub on_by_default: bool,
    /// One sentence on what the rule finds.
    pub summary: &'static str,
    /// Markdown: the harm, the severity and the repair.
    pub explanation: &'static str,
    /// YAML as a diff: the first character of a line is `-` for the fault, `+` for its repair, or a space.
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

    /// An error when the fault is `certain`, and a warning otherwise.
    pub fn error_if(
        &self,
        certain: bool,
        location: Location,
        message: impl Into<String>,
    ) -> Diagnostic {
        self.finding(
            if certain {
                Severity::Error
            } else {
                Severity::Warning
            },
            location,
            message,
        )
    }
}
