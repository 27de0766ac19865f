//! Merges the findings that have one cause into one finding with several locations.
//!
//! This is only for a report that a person reads. Baselines, fixes, `diff` and the editor need
//! every occurrence by itself.

use std::collections::{HashMap, HashSet};
use std::mem;

use rustc_hash::FxHashMap;

use super::Analysis;
use super::findings::Findings;
use crate::finding::{Diagnostic, Severity};
use crate::input::split;
use crate::text::wording;
use crate::value::{Value, placeholder};
use crate::yaml::Node;

/// More findings with one message come from a fleet, and not from copies of a file. Telling that
/// for certain would mean reading the fleet again.
const MAX_COPIES: usize = 8;

/// A larger file holds a fleet too. Reading it again for each of its findings would be quadratic.
const MAX_COPY_BYTES: usize = 1024 * 1024;

/// What findings must have in common to be repeats of each other.
#[derive(PartialEq, Eq, Hash)]
struct Wording<'a> {
    rule: &'a str,
    severity: Severity,
    message: &'a str,
}

/// Where a finding is, and which rule it is from.
#[derive(PartialEq, Eq, Hash)]
struct Position<'a> {
    file: &'a str,
    line: u32,
    column: u32,
    rule: &'a str,
}

/// What a finding is about. Two findings with one wording have one cause if they share an identity.
struct Subject {
    /// The class or the file. Two findings in the same one are never copies of each other.
    container: String,
    identities: HashSet<Value>,
}

impl Analysis {
    /// Merges the findings on copies of a class or an object, and the notes and warnings that give
    /// the same reason why something is not checked.
    pub fn merge_repeats(&self, findings: &mut Findings) {
        let repeats = self.find_repeats(findings);
        if repeats.is_empty() {
            return;
        }

        let diagnostics = mem::take(&mut findings.diagnostics);
        let mut slots: Vec<Option<Diagnostic>> = diagnostics.into_iter().map(Some).collect();
        for group in repeats {
            let mut members = group.iter().filter_map(|&position| slots[position].take());
            if let Some(first) = members.next() {
                let finding = merged(first, members.collect());
                slots[group[0]] = Some(finding);
            }
        }
        findings.diagnostics = slots.into_iter().flatten().collect();
    }

    /// Returns the positions of each group of repeats. The finding to keep comes first.
    fn find_repeats(&self, findings: &Findings) -> Vec<Vec<usize>> {
        let diagnostics = &findings.diagnostics;
        let mut by_wording: FxHashMap<Wording, Vec<usize>> = FxHashMap::default();
        for (position, finding) in diagnostics.iter().enumerate() {
            let positions = by_wording.entry(Wording::of(finding)).or_default();
            positions.push(position);
        }

        let mut class_at = HashMap::new();
        for (class, of_class) in findings.of_classes.iter().enumerate() {
            for finding in of_class {
                class_at.entry(Position::of(finding)).or_insert(class);
            }
        }

        let mut large_files = HashSet::new();
        let mut repeats = Vec::new();
        for mut positions in by_wording.into_values().filter(|group| group.len() > 1) {
            if positions.iter().all(|&at| diagnostics[at].detail.is_gap) {
                repeats.push(positions);
                continue;
            }

            // A build points to the source that a copy was generated from.
            positions.sort_by_key(|&at| diagnostics[at].detail.in_builds.is_empty());
            let first_file = diagnostics[positions[0]].file();
            let is_elsewhere = |&at: &usize| {
                let finding = &diagnostics[at];
                finding.file() != first_file || !finding.detail.in_builds.is_empty()
            };
            let may_read_files =
                positions.len() <= MAX_COPIES && positions.iter().any(is_elsewhere);
            let subjects = positions.into_iter().filter_map(|position| {
                let finding = &diagnostics[position];
                let subject = match class_at.get(&Position::of(finding)) {
                    Some(&class) => self.class_subject(class)?,
                    None if may_read_files => self.object_subject(finding, &mut large_files)?,
                    None => return None,
                };
                Some((position, subject))
            });
            repeats.extend(group_copies(subjects));
        }
        repeats
    }

    /// Copies of a class have the same name, variables and kinds of templates. Other details often
    /// differ, as between the copies that a project keeps for its releases.
    fn class_subject(&self, position: usize) -> Option<Subject> {
        let document = &self.classes.all.get(position)?.class.document;
        let spec = document.root.get("spec")?;

        let mut identity = vec![placeholder::without_defaults(document.name()).into()];
        for variable in spec.items_at(&["variables"]) {
            identity.extend(variable.get("name").map(Node::to_value));
        }
        for part in ["infrastructure", "controlPlane"] {
            let reference = spec.at(&[part, "templateRef"]).or(spec.at(&[part, "ref"]));
            let kind = reference.and_then(|reference| reference.get("kind"));
            identity.extend(kind.map(Node::to_value));
        }
        Some(Subject {
            container: position.to_string(),
            identities: HashSet::from([Value::list(identity)]),
        })
    }

    /// A finding in a file is about the object on its line. One in a build may be about any object
    /// of the output.
    fn object_subject(
        &self,
        finding: &Diagnostic,
        large_files: &mut HashSet<String>,
    ) -> Option<Subject> {
        if finding.detail.in_builds.is_empty() {
            if large_files.contains(finding.file()) {
                return None;
            }
            let text = self.index.file(finding.file())?.read_text().ok()?;
            if text.len() > MAX_COPY_BYTES {
                large_files.insert(finding.file().to_owned());
                return None;
            }
            let chunks = split::chunks(text.as_bytes(), 1);
            let up_to_line = chunks.take_while(|chunk| chunk.first_line <= finding.location.line);
            return Some(Subject {
                container: finding.file().to_owned(),
                identities: HashSet::from([up_to_line.last()?.parse()?.to_value()]),
            });
        }

        let mut identities = HashSet::new();
        let in_builds = finding.detail.in_builds.iter();
        for build in in_builds.filter_map(|own| own.location.build.as_ref()) {
            let mut records = self.index.builds.iter();
            let record = records.find(|record| record.name == *build)?;
            let text = self.index.file(&record.output_name)?.read_text().ok()?;
            let roots = split::chunks(text.as_bytes(), 1).filter_map(|chunk| chunk.parse());
            identities.extend(roots.map(|root| root.to_value()));
        }
        // All builds count as one container, because sharing some object does not make two builds
        // copies of each other.
        Some(Subject {
            container: String::new(),
            identities,
        })
    }
}

/// Puts each finding into the first group that is about the same thing in other containers.
fn group_copies(subjects: impl Iterator<Item = (usize, Subject)>) -> Vec<Vec<usize>> {
    struct Group {
        positions: Vec<usize>,
        containers: HashSet<String>,
    }

    let mut groups: Vec<Group> = Vec::new();
    let mut by_identity: HashMap<Value, Vec<usize>> = HashMap::new();
    for (position, subject) in subjects {
        let known = subject
            .identities
            .iter()
            .filter_map(|own| by_identity.get(own));
        let lacks_container = |at: &&usize| !groups[**at].containers.contains(&subject.container);
        if let Some(&number) = known.flatten().filter(lacks_container).min() {
            groups[number].positions.push(position);
            groups[number].containers.insert(subject.container);
            continue;
        }

        for identity in subject.identities {
            by_identity.entry(identity).or_default().push(groups.len());
        }
        groups.push(Group {
            positions: vec![position],
            containers: HashSet::from([subject.container]),
        });
    }

    let groups = groups.into_iter().map(|group| group.positions);
    groups.filter(|positions| positions.len() > 1).collect()
}

fn merged(mut first: Diagnostic, others: Vec<Diagnostic>) -> Diagnostic {
    let count = wording::count(others.len(), "other location");
    for other in others {
        first = first.also_at(other.location);
    }
    first.detail_mut().message += &format!(" (and at {count})");
    first
}

impl Wording<'_> {
    fn of(finding: &Diagnostic) -> Wording<'_> {
        // The message of a joined finding also names its builds.
        let original = finding.detail.in_builds.first().unwrap_or(finding);
        Wording {
            rule: finding.rule(),
            severity: finding.severity(),
            message: original.message(),
        }
    }
}

impl Position<'_> {
    fn of(finding: &Diagnostic) -> Position<'_> {
        Position {
            file: finding.file(),
            line: finding.location.line,
            column: finding.location.column,
            rule: finding.rule(),
        }
    }
}
