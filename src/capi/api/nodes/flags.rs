//! Decides which flags make a Kubernetes component exit, in a given version.

use super::distributions::{Component, Flag, FlagList};
use super::table::{Absence, Section};
use crate::capi::api::Field;
use crate::text::wording;
use crate::value::Text;

/// The first minor version that has no built-in cloud provider.
const FIRST_WITHOUT_CLOUD_PROVIDERS: u64 = 31;

/// The sections of the table for the gates that are locked, each with the value that they keep.
const LOCKED_GATES: [(&str, bool); 2] = [("gates-locked-on", true), ("gates-locked-off", false)];

/// A flag, or a part of its value, on which a component exits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RejectedFlag {
    pub list: FlagList,
    /// The name of the flag, as it is written.
    pub flag: Text,
    /// The word to change: the name of the flag, a feature gate or a cloud provider.
    pub word: Text,
    pub reason: Reason,
}

/// Why a component exits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    NoSuchFlag(Absence),
    NoSuchGate(Absence),
    /// The gate can have only this value.
    LockedGate(bool),
    BuiltInCloudProvider,
}

impl RejectedFlag {
    /// Returns the field of the flag that has the word to change.
    pub fn field_in<'f, 'a>(&self, flag: &'f Flag<'a>) -> &'f Field<'a> {
        match self.reason {
            Reason::NoSuchFlag(_) => &flag.name_field,
            _ => &flag.value_field,
        }
    }

    /// Whether a later version accepts the flag.
    pub fn is_too_new(&self) -> bool {
        matches!(
            self.reason,
            Reason::NoSuchFlag(Absence::AddedIn(_)) | Reason::NoSuchGate(Absence::AddedIn(_))
        )
    }

    /// Whether some version accepts the flag.
    pub fn depends_on_version(&self) -> bool {
        !matches!(
            self.reason,
            Reason::NoSuchFlag(Absence::Never) | Reason::NoSuchGate(Absence::Never)
        )
    }

    /// Describes the problem. The text is the same for every version that has it, so that Clusters
    /// on different versions share one finding.
    pub fn message(&self) -> String {
        let word = &self.word;
        let predicate = match self.reason {
            Reason::NoSuchFlag(absence) => lacks(&format!("flag `--{word}`"), absence),
            Reason::NoSuchGate(absence) => lacks(&format!("feature gate `{word}`"), absence),
            Reason::LockedGate(value) => format!("locks the feature gate `{word}` to {value}"),
            Reason::BuiltInCloudProvider => format!(
                "has no built-in cloud provider such as `{word}` since \
                 v1.{FIRST_WITHOUT_CLOUD_PROVIDERS}"
            ),
        };
        let component = self.list.component.name();
        format!("{component} {predicate}, so it fails to start")
    }

    /// Returns another component that has a flag which this one never had.
    pub fn owner(&self) -> Option<Component> {
        if self.reason != Reason::NoSuchFlag(Absence::Never) {
            return None;
        }
        let name = self.word.replace('_', "-");
        Component::ALL.into_iter().find(|component| {
            Section::named(component.name()).is_some_and(|flags| flags.has_in_any_version(&name))
        })
    }

    /// Returns the flag or gate of which an unknown one is most likely a misspelling.
    pub fn nearest(&self) -> Option<&'static str> {
        let heading = match self.reason {
            Reason::NoSuchFlag(Absence::Never) => self.list.component.name(),
            Reason::NoSuchGate(Absence::Never) => "gates",
            _ => return None,
        };
        wording::nearest(&self.word, Section::named(heading)?.names())
    }
}

fn lacks(what: &str, absence: Absence) -> String {
    match absence {
        Absence::RemovedIn(minor) => format!("has no {what} since v1.{minor}"),
        Absence::AddedIn(minor) => format!("has no {what} before v1.{minor}"),
        Absence::Never => format!("has no {what}"),
    }
}

/// Returns what Kubernetes v1.`minor` rejects in one flag. `all_flags` are those of its template.
pub fn rejections(flag: &Flag, all_flags: &[Flag], minor: u64) -> Vec<RejectedFlag> {
    let reject = |word: &str, reason| RejectedFlag {
        list: flag.list,
        flag: flag.name.into(),
        word: word.into(),
        reason,
    };
    let component = flag.list.component;

    let name = flag.name.replace('_', "-");
    let absence = Section::named(component.name()).and_then(|flags| flags.absence(&name, minor));
    if let Some(absence) = absence {
        return vec![reject(flag.name, Reason::NoSuchFlag(absence))];
    }

    let mut rejected = Vec::new();
    if name == "cloud-provider" && is_removed_cloud_provider(component, flag.value, minor) {
        rejected.push(reject(flag.value, Reason::BuiltInCloudProvider));
    }

    // A component that emulates an older version has the gates of that version.
    let is_emulation = |other: &Flag| other.list == flag.list && other.is("emulated-version");
    if name == "feature-gates" && !all_flags.iter().any(is_emulation) {
        for setting in flag.value.split(',') {
            if let Some((gate, value)) = parse_gate(setting)
                && let Some(reason) = judge_gate(gate, value, minor)
            {
                rejected.push(reject(gate, reason));
            }
        }
    }
    rejected
}

fn is_removed_cloud_provider(component: Component, provider: &str, minor: u64) -> bool {
    matches!(component, Component::Kubelet | Component::ControllerManager)
        && minor >= FIRST_WITHOUT_CLOUD_PROVIDERS
        && is_plain_word(provider)
        && provider != "external"
}

/// Whether a text has no placeholder, Jinja or shell variable that could stand for something else.
fn is_plain_word(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// Parses `Gate=true`. The value is `None` if it is neither true nor false.
fn parse_gate(setting: &str) -> Option<(&str, Option<bool>)> {
    let (name, value) = setting.split_once('=')?;
    // A gate may name its component, and `kube` is the default.
    let name = name.trim().trim_start_matches("kube:");
    if !is_plain_word(name) {
        return None;
    }
    Some((name, value.trim().to_ascii_lowercase().parse().ok()))
}

fn judge_gate(gate: &str, value: Option<bool>, minor: u64) -> Option<Reason> {
    if let Some(absence) = Section::named("gates")?.absence(gate, minor) {
        return Some(Reason::NoSuchGate(absence));
    }

    for (heading, locked_value) in LOCKED_GATES {
        if value == Some(!locked_value) && Section::named(heading)?.surely_has(gate, minor) {
            return Some(Reason::LockedGate(locked_value));
        }
    }
    None
}
