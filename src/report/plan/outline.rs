//! Puts a diff into words, as sections of entries.
//!
//! Text from the user's files appears between backticks in an entry's line, or anywhere in its
//! details.

use std::collections::{BTreeMap, BTreeSet};

use similar::{Algorithm, DiffTag};

use crate::capi::diff::{Change, Diff, Effect, Field, MachineCounts, Notice, Rollout};
use crate::text::wording;
use crate::value::Value;
use crate::yaml::emit;

/// A heading and its entries.
pub struct Section {
    pub title: &'static str,
    pub entries: Vec<Entry>,
}

/// One line, and the lines of a diff that belong under it.
pub struct Entry {
    pub line: String,
    pub details: Vec<String>,
}

impl Section {
    fn new(title: &'static str, entries: impl IntoIterator<Item = Entry>) -> Section {
        Section {
            title,
            entries: entries.into_iter().collect(),
        }
    }
}

impl Entry {
    fn plain(line: String) -> Entry {
        Entry {
            line,
            details: Vec::new(),
        }
    }
}

/// The sections that have entries. The most important come first, since a comment may have no
/// room for the rest.
pub fn outline(diff: &Diff) -> Vec<Section> {
    let problems = diff.problems.iter().map(notice_entry);
    let rollouts = diff.rollouts.iter().map(rollout_entry);
    let mut sections = vec![
        Section::new("Classes", diff.classes.iter().map(notice_entry)),
        Section::new("New problems in Clusters", problems),
        Section::new("Machines", rollouts.chain(total_entry(diff.machines))),
        Section::new("Not compared", omission_entries(diff)),
        Section::new("Changed objects", diff.changes.iter().map(change_entry)),
        Section::new("Notes", diff.notes.iter().cloned().map(Entry::plain)),
    ];
    sections.retain(|section| !section.entries.is_empty());
    sections
}

/// The whole diff in one line.
pub fn headline(diff: &Diff) -> String {
    let compared = wording::count(diff.compared, "Cluster");
    let omitted = diff.not_compared.iter().map(|omission| &omission.cluster);
    let omitted = match BTreeSet::from_iter(omitted).len() {
        0 => String::new(),
        count => format!(
            "; {} not or only partly compared",
            wording::count(count, "Cluster")
        ),
    };

    let is_empty =
        diff.notices().next().is_none() && diff.changes.is_empty() && diff.notes.is_empty();
    if is_empty && omitted.is_empty() {
        return format!("no changes; compared {compared}");
    }
    if is_empty {
        return format!("nothing differs in what was compared{omitted}");
    }

    let breaking = diff.notices().filter(|notice| notice.breaking).count();
    let mut text = format!(
        "{}; machines roll in {} of {compared}",
        wording::count(breaking, "breaking change"),
        count_clusters(diff, |rollout| &rollout.rolls)
    );
    for (verb, count) in [
        (
            "may roll",
            count_clusters(diff, |rollout| &rollout.may_roll),
        ),
        (
            "are deleted",
            count_clusters(diff, |rollout| &rollout.deletes),
        ),
        (
            "are scaled down",
            count_clusters(diff, |rollout| &rollout.scales_down),
        ),
        (
            "may be scaled down",
            count_clusters(diff, |rollout| &rollout.may_scale_down),
        ),
    ] {
        if count > 0 {
            text += &format!(", {verb} in {count}");
        }
    }
    if diff.classes.iter().any(|notice| notice.example.is_some()) {
        text += ", and in generated Clusters";
    }
    text + &omitted
}

/// The number of Clusters for which `groups_of` returns a group.
fn count_clusters(diff: &Diff, groups_of: fn(&Rollout) -> &Vec<String>) -> usize {
    diff.rollouts
        .iter()
        .filter(|rollout| !groups_of(rollout).is_empty())
        .map(|rollout| rollout.clusters.len())
        .sum()
}

fn list_clusters<'a>(names: impl ExactSizeIterator<Item = &'a String>) -> String {
    match names.len() {
        1 => format!("Cluster {}", wording::list(names)),
        count => format!("{count} Clusters ({})", wording::list(names)),
    }
}

/// The message of a notice, after the class or the Clusters that it is about.
pub fn describe_notice(notice: &Notice) -> String {
    let message = &notice.message;
    match &notice.class {
        Some(class) => format!("class `{class}`: {message}"),
        None if notice.clusters.is_empty() => message.clone(),
        None => format!("{}: {message}", list_clusters(notice.clusters.iter())),
    }
}

fn notice_entry(notice: &Notice) -> Entry {
    let mut details: Vec<String> = notice.fields.iter().flat_map(field_lines).collect();
    if let Some(example) = &notice.example {
        for line in emit::to_string(example).lines() {
            details.push(format!("# {line}"));
        }
    }

    let mark = if notice.breaking { "BREAKS " } else { "" };
    let description = describe_notice(notice);
    Entry {
        line: format!("{mark}{description} (`{}:{}`)", notice.file, notice.line),
        details,
    }
}

fn rollout_entry(rollout: &Rollout) -> Entry {
    let mut clauses = Vec::new();
    for (verb, groups) in [
        ("deletes", &rollout.deletes),
        ("rolls", &rollout.rolls),
        ("may roll", &rollout.may_roll),
        ("scales down", &rollout.scales_down),
        ("may scale down", &rollout.may_scale_down),
    ] {
        if !groups.is_empty() {
            clauses.push(format!("{verb} {}", wording::list(groups)));
        }
    }
    let clusters = list_clusters(rollout.clusters.iter());
    Entry::plain(format!("{clusters}: {}", clauses.join("; ")))
}

fn total_entry(machines: MachineCounts) -> Option<Entry> {
    if machines == MachineCounts::default() {
        return None;
    }
    let mut line = format!(
        "in total: {} replaced, {} added, {} removed",
        machines.replaced, machines.added, machines.removed
    );
    if machines.may_be_replaced > 0 {
        line += &format!(", and {} may be replaced", machines.may_be_replaced);
    }
    if machines.is_lower_bound {
        line += " (a group of unknown size counts with its minimum)";
    }
    Some(Entry::plain(line))
}

/// One entry for each reason.
fn omission_entries(diff: &Diff) -> Vec<Entry> {
    let mut by_reason: BTreeMap<String, Vec<&String>> = BTreeMap::new();
    for omission in &diff.not_compared {
        let mut why = omission.why.clone();
        if omission.may_hide_change {
            why += " (the inputs have changed, so machines may roll)";
        }
        by_reason.entry(why).or_default().push(&omission.cluster);
    }

    let mut entries = Vec::new();
    for (why, names) in by_reason {
        let clusters = list_clusters(names.into_iter());
        entries.push(Entry::plain(format!("{clusters}: {why}")));
    }
    entries
}

/// Names the objects and the Clusters of a change, and says what it does to them.
pub fn describe_change(change: &Change) -> String {
    let objects = match &change.clusters[..] {
        [only] if change.fields.is_empty() => wording::list(&only.targets),
        _ => format!("`{}`", change.template),
    };
    let clusters = list_clusters(change.clusters.iter().map(|affected| &affected.name));
    let effect = match change.effect {
        Effect::Deletes => "is deleted with its machines",
        Effect::Rolls => "rolls the machines",
        Effect::MayRoll => "may roll the machines",
        Effect::ScalesDown => "is scaled down",
        Effect::MayScaleDown => "may be scaled down",
        Effect::Creates => "is created",
        Effect::InPlace => "updated in place",
        Effect::Deferred => "stays as it is while its upgrade is deferred",
    };
    format!("{objects} of {clusters}: {effect}")
}

fn change_entry(change: &Change) -> Entry {
    Entry {
        line: describe_change(change),
        details: change.fields.iter().flat_map(field_lines).collect(),
    }
}

/// A changed field as the lines of a diff.
fn field_lines(field: &Field) -> Vec<String> {
    let path = &field.path;
    let origin = origin_comment(field);

    // In a script or a file, only the lines that differ are of interest.
    let is_multiline = |text: &str| text.trim_end().contains('\n');
    if let Some(old) = field.old.as_ref().and_then(Value::as_str)
        && let Some(new) = field.new.as_ref().and_then(Value::as_str)
        && (is_multiline(old) || is_multiline(new))
    {
        let mut lines = vec![format!("  {path}, in these lines:{origin}")];
        lines.extend(changed_lines(old, new));
        return lines;
    }

    let mut lines = Vec::new();
    if let Some(old) = &field.old {
        lines.push(format!("- {path}: {old}"));
    }
    if let Some(new) = &field.new {
        lines.push(format!("+ {path}: {new}"));
    }
    if let Some(last) = lines.last_mut() {
        *last += &origin;
    }
    lines
}

/// A comment that names the patch and the line that a field comes from, or else nothing.
fn origin_comment(field: &Field) -> String {
    let (Some(file), Some(line)) = (&field.file, field.line) else {
        return String::new();
    };
    match &field.patch {
        Some(patch) => format!("  # patch {patch}, {file}:{line}"),
        None => format!("  # {file}:{line}"),
    }
}

fn changed_lines(old: &str, new: &str) -> Vec<String> {
    let old: Vec<&str> = old.split('\n').collect();
    let new: Vec<&str> = new.split('\n').collect();

    let mut lines = Vec::new();
    for hunk in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (tag, removed, added) = hunk.as_tag_tuple();
        if tag != DiffTag::Equal {
            lines.extend(old[removed].iter().map(|line| format!("-   {line}")));
            lines.extend(new[added].iter().map(|line| format!("+   {line}")));
        }
    }
    lines
}
