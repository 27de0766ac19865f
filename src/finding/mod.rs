//! Findings, and the rules that they belong to. Nothing here knows about any one kind of input.

mod cached_message;
mod coverage;
pub mod fingerprint;
pub mod fix;
mod rule;
mod secrets;
mod serialize;

use std::sync::Arc;

pub use cached_message::CachedMessage;
pub use coverage::{Coverage, Extent};
pub use rule::Rule;
pub use secrets::Secrets;

use crate::text::{Location, ObjectId, wording};

const ALSO: &str = "also here";
const MAX_SPOTS: usize = 500;

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// Something that was not checked, and why.
    Note,
    /// It can go wrong for some values, or it has no effect.
    Warning,
    /// It is refused, it fails, or it breaks a declared scope.
    Error,
}

impl Severity {
    /// `note`, `warning` or `error`.
    pub fn as_str(self) -> &'static str {
        match self {
            Severity::Note => "note",
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }
}

impl std::fmt::Display for Severity {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// One finding. It displays as `file:line:column: severity[rule]: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub(crate) location: Location,
    /// Shared, because a fleet repeats the same words on many lines.
    pub(crate) detail: Arc<Detail>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Detail {
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub labels: Vec<Label>,
    pub help: Option<String>,
    /// Text that repairs the fault when it takes the place of the underlined text.
    pub replacement: Option<String>,
    pub fix: Option<fix::Fix>,
    /// How many of the given objects meet this fault.
    pub affected: usize,
    /// By which those objects know it.
    pub causes: Vec<Cause>,
    /// Those objects, if the run has fingerprints.
    pub clusters: Vec<ObjectId>,
    /// The same problem as each build has it, if this finding joins those.
    pub in_builds: Vec<Diagnostic>,
    /// Whether it says that something was not checked, whatever severity it is given.
    pub is_gap: bool,
    /// Whether it keeps its object from being admitted, although other errors of its rule do not.
    pub is_refusal: bool,
    /// An object, as YAML, that proves the fault.
    pub witness: Option<String>,
}

/// Ties a finding on a definition to the objects that meet its fault, within one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Cause(pub u64);

/// What the user's ignore comments and rule levels make of a finding.
pub(crate) trait Suppressions: Sync {
    /// `None` when it is hidden.
    fn apply(&self, finding: Diagnostic) -> Option<Diagnostic>;

    /// The values that are masked in the findings that remain.
    fn secrets(&self) -> &Secrets;
}

/// Another line that is involved in a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub(crate) location: Location,
    pub(crate) message: String,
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

    /// From 1.
    pub fn line(&self) -> usize {
        self.location.line as usize
    }

    /// From 1, in characters.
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

    /// One line that states the fault. The wording may improve from release to release.
    pub fn message(&self) -> &str {
        &self.detail.message
    }

    /// Advice on the repair.
    pub fn help(&self) -> Option<&str> {
        self.detail.help.as_deref()
    }

    /// The path or name of the input, as it was given.
    pub fn file(&self) -> &str {
        &self.location.file
    }

    /// The line to change, from 1.
    pub fn line(&self) -> usize {
        self.location.line as usize
    }

    /// The first character at fault, from 1.
    pub fn column(&self) -> usize {
        self.location.column as usize
    }

    /// The field at fault, such as `spec.topology.variables[zone].value`. An item that has a name goes by it. There is
    /// none in a document that does not parse.
    pub fn field_path(&self) -> Option<&str> {
        self.location
            .address
            .as_ref()
            .map(|address| address.field.as_str())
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
        });
        self
    }

    /// Marks one more spot that has the same fault.
    pub(crate) fn also_at(self, location: Location) -> Self {
        if self.detail.labels.len() >= MAX_SPOTS || self.locations().any(|known| *known == location)
        {
            self
        } else {
            self.with_label(location, ALSO)
        }
    }

    /// Every spot that has the fault.
    pub(crate) fn locations(&self) -> impl Iterator<Item = &Location> {
        let others = self
            .detail
            .labels
            .iter()
            .filter(|label| label.message == ALSO);
        std::iter::once(&self.location).chain(others.map(|label| &label.location))
    }

    /// Marks it as the reason why something is not fully checked. A note is such a reason already.
    pub(crate) fn into_gap(mut self) -> Self {
        self.detail_mut().is_gap = true;
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.detail_mut().help = Some(help.into());
        self
    }

    /// Offers the nearest of `known` for the misspelt `name`, or else lists them when they are few.
    pub(crate) fn with_nearest<'a>(
        mut self,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let known: Vec<&str> = known.into_iter().collect();
        if let Some(nearest) = wording::nearest(name, known.iter().copied()) {
            let underlined = self.location.underlined_text();
            self.detail_mut().replacement = underlined
                .contains(name)
                .then(|| underlined.replacen(name, nearest, 1));
            self.with_help(format!("did you mean `{nearest}`?"))
        } else if (1..=12).contains(&known.len()) {
            self.with_help(format!("the choices are {}", wording::list(known)))
        } else {
            self
        }
    }

    /// The order of a report: by position, with ties broken so that every run prints the same.
    pub(crate) fn order(&self, other: &Self) -> std::cmp::Ordering {
        self.location
            .compare_position(&other.location)
            .then_with(|| {
                (self.rule(), other.severity(), self.message()).cmp(&(
                    other.rule(),
                    self.severity(),
                    other.message(),
                ))
            })
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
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
