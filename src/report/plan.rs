//! A diff as text, as Markdown and as annotations. The first two are written from one outline.

use std::collections::BTreeMap;

use crate::capi::diff::{Change, Diff, Effect, Field, Notice, Rollout};
use crate::finding::{Diagnostic, Rule, Severity};
use crate::text::wording::{self, printable};
use crate::value::Value;

/// GitHub takes 65,536 characters in a comment.
const COMMENT_BYTES: usize = 60_000;
const DETAILS_IN_COMMENT: usize = 40;
const LINE_IN_COMMENT: usize = 400;

/// A heading and its entries. Users' text stands between backticks, or anywhere in a detail.
struct Section {
    title: &'static str,
    entries: Vec<Entry>,
}

struct Entry {
    line: String,
    details: Vec<String>,
}

/// What matters most comes first, since a comment may have no room for the rest.
fn outline(diff: &Diff) -> Vec<Section> {
    let plain = |line| Entry {
        line,
        details: Vec::new(),
    };
    let mut omissions: BTreeMap<&str, Vec<&String>> = BTreeMap::new();
    diff.not_compared
        .iter()
        .for_each(|it| omissions.entry(&it.why).or_default().push(&it.cluster));
    let omissions = omissions
        .into_iter()
        .map(|(why, names)| plain(format!("{}: {why}", clusters(names.into_iter()))));
    let sections = [
        Section {
            title: "Classes",
            entries: diff.classes.iter().map(notice).collect(),
        },
        Section {
            title: "New problems in Clusters",
            entries: diff.problems.iter().map(notice).collect(),
        },
        Section {
            title: "Machines",
            entries: diff.rollouts.iter().map(|it| plain(rollout(it))).collect(),
        },
        Section {
            title: "Not compared",
            entries: omissions.collect(),
        },
        Section {
            title: "Changed objects",
            entries: diff.changes.iter().map(change).collect(),
        },
        Section {
            title: "Notes",
            entries: diff.notes.iter().cloned().map(plain).collect(),
        },
    ];
    sections
        .into_iter()
        .filter(|section| !section.entries.is_empty())
        .collect()
}

fn rollout(rollout: &Rollout) -> String {
    let parts = [
        ("deletes", &rollout.deletes),
        ("rolls", &rollout.rolls),
        ("may roll", &rollout.may_roll),
    ];
    let parts = parts
        .iter()
        .filter(|(_, groups)| !groups.is_empty())
        .map(|(verb, groups)| format!("{verb} {}", wording::list(*groups)));
    format!(
        "{}: {}",
        clusters(rollout.clusters.iter()),
        parts.collect::<Vec<_>>().join("; ")
    )
}

fn clusters<'a>(names: impl ExactSizeIterator<Item = &'a String>) -> String {
    match names.len() {
        1 => format!("Cluster {}", wording::list(names)),
        count => format!("{count} Clusters ({})", wording::list(names)),
    }
}

fn subject(notice: &Notice) -> String {
    match &notice.class {
        Some(class) => format!("class `{class}`: {}", notice.message),
        None if notice.clusters.is_empty() => notice.message.clone(),
        None => format!("{}: {}", clusters(notice.clusters.iter()), notice.message),
    }
}

fn notice(notice: &Notice) -> Entry {
    let mark = if notice.breaking { "BREAKS " } else { "" };
    let example = notice.example.iter().map(crate::yaml::emit::to_string);
    let example = example.flat_map(|text| {
        text.lines()
            .map(|line| format!("# {line}"))
            .collect::<Vec<_>>()
    });
    Entry {
        line: format!(
            "{mark}{} (`{}:{}`)",
            subject(notice),
            notice.file,
            notice.line
        ),
        details: notice
            .fields
            .iter()
            .flat_map(field)
            .chain(example)
            .collect(),
    }
}

fn effect(effect: Effect) -> &'static str {
    match effect {
        Effect::Deletes => "is deleted with its machines",
        Effect::Rolls => "rolls the machines",
        Effect::MayRoll => "may roll the machines",
        Effect::Creates => "is created",
        Effect::InPlace => "updated in place",
        Effect::Deferred => "stays as it is while its upgrade is deferred",
    }
}

fn change(change: &Change) -> Entry {
    let title = match &change.clusters[..] {
        [only] if change.fields.is_empty() => wording::list(&only.targets),
        _ => format!("`{}`", change.template),
    };
    let line = format!(
        "{title} of {}: {}",
        clusters(change.clusters.iter().map(|it| &it.name)),
        effect(change.effect)
    );
    Entry {
        line,
        details: change.fields.iter().flat_map(field).collect(),
    }
}

fn field(
    Field {
        path,
        old,
        new,
        patch,
        file,
        line,
    }: &Field,
) -> Vec<String> {
    let patch = patch
        .as_ref()
        .map(|patch| format!("patch {patch}, "))
        .unwrap_or_default();
    let origin = file
        .as_ref()
        .zip(*line)
        .map(|(file, line)| format!("  # {patch}{file}:{line}"))
        .unwrap_or_default();
    // In a script or a file, only the lines that differ are of interest.
    if let Some((old, new)) = old
        .as_ref()
        .and_then(Value::as_str)
        .zip(new.as_ref().and_then(Value::as_str))
        && [old, new].iter().any(|text| text.trim_end().contains('\n'))
    {
        let (old, new): (Vec<&str>, Vec<&str>) =
            (old.split('\n').collect(), new.split('\n').collect());
        let mut lines = vec![format!("  {path}, in these lines:{origin}")];
        for (tag, gone, come) in similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new)
            .iter()
            .map(|it| it.as_tag_tuple())
        {
            if tag != similar::DiffTag::Equal {
                lines.extend(old[gone].iter().map(|line| format!("-   {line}")));
                lines.extend(new[come].iter().map(|line| format!("+   {line}")));
            }
        }
        return lines;
    }
    let mut lines: Vec<String> = [('-', old), ('+', new)]
        .into_iter()
        .filter_map(|(sign, value)| Some(format!("{sign} {path}: {}", value.as_ref()?)))
        .collect();
    lines
        .last_mut()
        .into_iter()
        .for_each(|last| *last += &origin);
    lines
}

pub fn headline(diff: &Diff) -> String {
    let omitted =
        std::collections::BTreeSet::from_iter(diff.not_compared.iter().map(|it| &it.cluster)).len();
    let compared = wording::count(diff.compared, "Cluster");
    if diff.classes.is_empty()
        && diff.problems.is_empty()
        && diff.changes.is_empty()
        && diff.notes.is_empty()
    {
        return match omitted {
            0 => format!("no changes; compared {compared}"),
            _ => format!(
                "nothing differs in what was compared; {} not or only partly compared",
                wording::count(omitted, "Cluster")
            ),
        };
    }
    let breaks = diff
        .classes
        .iter()
        .chain(&diff.problems)
        .filter(|notice| notice.breaking)
        .count();
    let with = |groups: fn(&Rollout) -> &Vec<String>| {
        diff.rollouts
            .iter()
            .filter(|it| !groups(it).is_empty())
            .map(|it| it.clusters.len())
            .sum::<usize>()
    };
    let mut text = format!(
        "{}; machines roll in {} of {compared}",
        wording::count(breaks, "breaking change"),
        with(|it| &it.rolls)
    );
    for (verb, count) in [
        ("may roll", with(|it| &it.may_roll)),
        ("are deleted", with(|it| &it.deletes)),
    ] {
        text.extend((count > 0).then(|| format!(", {verb} in {count}")));
    }
    text.extend(
        diff.classes
            .iter()
            .any(|it| it.example.is_some())
            .then_some(", and in Clusters that are not given"),
    );
    text.extend((omitted > 0).then(|| {
        format!(
            "; {} not or only partly compared",
            wording::count(omitted, "Cluster")
        )
    }));
    text
}

/// What breaks as errors, and what rolls as warnings, each on the line behind it.
pub fn annotations(diff: &Diff) -> Vec<Diagnostic> {
    static RULE: Rule = Rule {
        id: "diff",
        on_by_default: true,
        summary: "",
        explanation: "",
        example: "",
    };
    let of_notice = |it: &Notice| {
        let severity = if it.breaking {
            Severity::Error
        } else if it.example.is_some() {
            Severity::Warning
        } else {
            Severity::Note
        };
        RULE.finding(severity, it.location.clone(), subject(it))
    };
    let rolling = diff
        .changes
        .iter()
        .filter(|it| it.effect <= Effect::MayRoll)
        .filter_map(|it| {
            let (file, line) = it
                .fields
                .iter()
                .find_map(|field| field.file.as_deref().zip(field.line))?;
            Some(
                RULE.warning(
                    crate::text::Source::new(file.into(), line, String::new())
                        .locate(Default::default()),
                    change(it).line,
                ),
            )
        });
    diff.classes
        .iter()
        .chain(&diff.problems)
        .map(of_notice)
        .chain(rolling)
        .collect()
}

pub fn text(diff: &Diff) -> String {
    let mut text = String::new();
    for section in outline(diff) {
        text += &format!("{}\n", section.title);
        for entry in section.entries {
            text += &format!("  {}\n", printable(&entry.line));
            text.extend(
                entry
                    .details
                    .iter()
                    .map(|detail| format!("    {}\n", printable(detail))),
            );
        }
        text += "\n";
    }
    text + &headline(diff) + "\n"
}

pub fn markdown(diff: &Diff) -> String {
    let (mut text, sections) = (
        format!("**varscope diff:** {}\n", headline(diff)),
        outline(diff),
    );
    for (position, section) in sections.iter().enumerate() {
        // Each section gets its share of the room that is left.
        let end =
            text.len() + COMMENT_BYTES.saturating_sub(text.len()) / (sections.len() - position);
        text += &format!("\n### {}\n\n", section.title);
        for (number, entry) in section.entries.iter().enumerate() {
            let written = markdown_entry(entry);
            if text.len() + written.len() > end {
                text += &format!(
                    "- Left out for length: {} more. `varscope diff` prints all.\n",
                    section.entries.len() - number
                );
                break;
            }
            text += &written;
        }
    }
    text
}

fn markdown_entry(entry: &Entry) -> String {
    let shortened = |line: &str| match line.floor_char_boundary(LINE_IN_COMMENT) {
        end if end < line.len() => format!("{} (cut)", &line[..end]),
        _ => line.to_owned(),
    };
    let mut text = format!("- {}\n", inline_markdown(&entry.line));
    if !entry.details.is_empty() {
        // Each detail is one line that starts with a sign or with `/`, so none can close the fence.
        text += "  ```diff\n";
        text.extend(
            entry
                .details
                .iter()
                .take(DETAILS_IN_COMMENT)
                .map(|detail| format!("  {}\n", printable(&shortened(detail)))),
        );
        let more = entry.details.len().saturating_sub(DETAILS_IN_COMMENT);
        text.extend(
            (more > 0).then(|| format!("  # left out: {}\n", wording::count(more, "more line"))),
        );
        text += "  ```\n";
    }
    text
}

/// Keeps code spans, and escapes all that could be markup outside them. A stray backtick in a name moves the spans
/// but frees nothing, since whatever is outside a span is escaped.
fn inline_markdown(line: &str) -> String {
    let line = printable(line);
    let pieces: Vec<&str> = line.split('`').collect();
    let mut text = String::new();
    for (position, piece) in pieces.iter().enumerate() {
        if position % 2 == 1 && position + 1 < pieces.len() && !piece.is_empty() {
            text += &format!("{}`{piece}`", if text.ends_with('`') { " " } else { "" });
            continue;
        }
        for c in piece.chars() {
            text.extend(("\\*_[]<>&~|#!@$".contains(c)).then_some('\\'));
            text.push(c);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_and_values_stay_text_in_markdown() {
        assert_eq!(
            super::inline_markdown("`a*b` is \"<b>[x](y)\n\""),
            "`a*b` is \"\\<b\\>\\[x\\](y)\\\\n\""
        );
        assert_eq!(super::inline_markdown("`a`<b>` c"), "`a`\\<b\\> c");
    }
}
