//! Matches the classes of the old side with those of the new side.

use std::collections::BTreeSet;

use super::sides::{DiffSide, Sides};
use crate::capi::model::ClassId;
use crate::capi::usage::AnalyzedClass;
use crate::value::placeholder;

/// Two classes with the same name and namespace. Less is better, comparing the fields in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    has_other_spec: bool,
    is_in_other_file: bool,
    old: ClassId,
    new: ClassId,
}

/// Each old class with its new version, if it has one, and then the classes that are added.
///
/// Classes with the same name are matched by content, and then by file.
pub fn pairs<'a>(
    sides: Sides<DiffSide<'a>>,
) -> Vec<(Option<&'a AnalyzedClass>, Option<&'a AnalyzedClass>)> {
    let all = sides.map(|side| &side.classes.all[..]);
    // A new version of a class is usually published under a new name.
    if let [old] = all.old
        && let [new] = all.new
    {
        return vec![(Some(old), Some(new))];
    }

    let mut partners = vec![None; all.old.len()];
    let mut matched = BTreeSet::new();
    for candidate in sorted_candidates(sides) {
        let partner = &mut partners[candidate.old.index()];
        if partner.is_none() && matched.insert(candidate.new) {
            *partner = Some(sides.new.class(candidate.new));
        }
    }

    let mut pairs: Vec<_> = all.old.iter().map(Some).zip(partners).collect();
    for new in all.new {
        if !matched.contains(&new.id) {
            pairs.push((None, Some(new)));
        }
    }
    pairs
}

fn sorted_candidates(sides: Sides<DiffSide>) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for old in &sides.old.classes.all {
        let name = placeholder::without_defaults(old.class.name());
        for new in sides.new.classes.named(&name) {
            let classes = Sides { old, new }.map(|analyzed| &analyzed.class);
            let namespaces = classes.map(|class| class.document.namespace().unwrap_or("default"));
            if !placeholder::always_equal(namespaces.old, namespaces.new) {
                continue;
            }

            let specs = classes.map(|class| class.validated.v1beta2.get("spec"));
            let files = classes.map(|class| &*class.document.source.file);
            candidates.push(Candidate {
                has_other_spec: specs.differ(),
                is_in_other_file: sides.old.relative(files.old) != sides.new.relative(files.new),
                old: old.id,
                new: new.id,
            });
        }
    }
    candidates.sort_unstable();
    candidates
}
