//! One finding, with its labels and its help.

use std::cmp::Ordering;
use std::sync::Arc;
use std::{fmt, iter};

use super::fix::Fix;
use super::severity::Severity;
use crate::text::{Location, ObjectId, wording};

/// A finding gets no more locations once it has this many labels.
const MAX_LABELS: usize = 500;
/// The help lists the valid names only if there are at most this many.
const MAX_CHOICES_TO_LIST: usize = 12;

/// One finding. It displays as `file:line:column: severity[rule]: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub(crate) location: Location,
    /// Findings share this, because a fleet repeats the same message on many lines.
    pub(crate) detail: Arc<Detail>,
}

/// Everything about a finding except its location.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Detail {
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub labels: Vec<Label>,
    pub help: Option<String>,
    /// A text that fixes the problem if it replaces the underlined text.
    pub replacement: Option<String>,
    pub fix: Option<Fix>,
    /// For a finding on a definition, how many objects among the inputs run into the problem.
    pub affected: usize,
    /// The ids under which those objects record the problem.
    pub causes: Vec<Cause>,
    /// The affected objects themselves, if the run has fingerprints.
    pub clusters: Vec<ObjectId>,
    /// If this finding joins the same problem in several builds, the finding of each build.
    pub in_builds: Vec<Diagnostic>,
    /// Whether the finding says that something was not checked, whichever severity it is given.
    pub is_gap: bool,
    /// Whether the object is not admitted, although other errors of this rule allow that.
    pub is_refusal: bool,
    /// An object, as YAML, that runs into the problem.
    pub witness: Option<String>,
}

/// An id that links a finding on a definition to the objects that it affects, within one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Cause(pub u64);

/// Another line that is involved in a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub(crate) location: Location,
    pub(crate) message: String,
    /// Whether that line has the problem too. Otherwise it only helps to explain the problem.
    has_same_problem: bool,
}

impl Label {
    /// What that line has to do with the finding.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The path or name of the input, as it was given.
    pub fn file(&self) -> &str {
        &self.location.file
    }

    /// The line, counted from 1.
    pub fn line(&self) -> usize {
        self.location.line as usize
    }

    /// The column, counted in characters from 1.
    pub fn column(&self) -> usize {
        self.location.column as usize
    }
}

impl Diagnostic {
    /// The id of the rule, such as `override-out-of-scope`.
    pub fn rule(&self) -> &str {
        self.detail.rule
    }

    /// How much the finding matters.
    pub fn severity(&self) -> Severity {
        self.detail.severity
    }

    /// One line that states the problem. The wording may improve from release to release.
    pub fn message(&self) -> &str {
        &self.detail.message
    }

    /// Advice on how to fix the problem.
    pub fn help(&self) -> Option<&str> {
        self.detail.help.as_deref()
    }

    /// The path or name of the input, as it was given.
    pub fn file(&self) -> &str {
        &self.location.file
    }

    /// The line to change, counted from 1.
    pub fn line(&self) -> usize {
        self.location.line as usize
    }

    /// The column of the first underlined character, counted from 1.
    pub fn column(&self) -> usize {
        self.location.column as usize
    }

    /// The field that has the problem, such as `spec.topology.variables[zone].value`.
    ///
    /// A list item is identified by its name, if it has one. A document that does not parse has no
    /// field paths.
    pub fn field_path(&self) -> Option<&str> {
        Some(&self.location.address.as_ref()?.field)
    }

    /// The other lines that are involved.
    pub fn labels(&self) -> &[Label] {
        &self.detail.labels
    }

    /// Whether its severity is [`Severity::Error`].
    pub fn is_error(&self) -> bool {
        self.severity() == Severity::Error
    }

    pub(crate) fn detail_mut(&mut self) -> &mut Detail {
        Arc::make_mut(&mut self.detail)
    }

    pub(crate) fn with_label(mut self, location: Location, message: impl Into<String>) -> Self {
        self.detail_mut().labels.push(Label {
            location,
            message: message.into(),
            has_same_problem: false,
        });
        self
    }

    /// Adds another location that has the same problem.
    pub(crate) fn also_at(mut self, location: Location) -> Self {
        let is_full = self.detail.labels.len() >= MAX_LABELS;
        if !is_full && self.locations().all(|known| *known != location) {
            self.detail_mut().labels.push(Label {
                location,
                message: "also here".to_owned(),
                has_same_problem: true,
            });
        }
        self
    }

    /// Returns every location that has the problem, starting with the main one.
    pub(crate) fn locations(&self) -> impl Iterator<Item = &Location> {
        let others = self.labels().iter().filter(|label| label.has_same_problem);
        iter::once(&self.location).chain(others.map(|label| &label.location))
    }

    /// Marks the finding as the reason why something is not fully checked. A note is one already.
    pub(crate) fn into_gap(mut self) -> Self {
        self.detail_mut().is_gap = true;
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.detail_mut().help = Some(help.into());
        self
    }

    /// Suggests the one of `known` that `name` is a misspelling of, or lists them if they are few.
    pub(crate) fn with_nearest<'a>(
        mut self,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        if let Some(nearest) = wording::nearest(name, known.iter().copied()) {
            let underlined = self.location.underlined_text();
            let is_underlined = underlined.contains(name);
            let replacement = is_underlined.then(|| underlined.replacen(name, nearest, 1));
            self.detail_mut().replacement = replacement;
            return self.with_help(format!("did you mean `{nearest}`?"));
        }

        if known.is_empty() || known.len() > MAX_CHOICES_TO_LIST {
            return self;
        }
        self.with_help(format!("the choices are {}", wording::list(known)))
    }

    /// The order of a report: by position, with ties broken so that every run prints the same.
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        self.location
            .compare_position(&other.location)
            .then_with(|| self.rule().cmp(other.rule()))
            .then_with(|| self.severity().cmp(&other.severity()).reverse())
            .then_with(|| self.message().cmp(other.message()))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = format!(
            "{}: {}[{}]: {}",
            self.location,
            self.severity(),
            self.rule(),
            self.message()
        );
        formatter.write_str(&wording::printable(&line))
    }
}
