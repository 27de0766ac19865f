//! Infers the scope of a variable from every build of its class.

use crate::capi::model::{PlaceId, PlaceKind, Tag, VariableId};
use crate::capi::usage::AnalyzedClass;
use crate::value::{Text, TextMode};

/// A variable in one build of its class.
#[derive(Clone, Copy)]
pub struct BuiltVariable<'a> {
    pub analyzed: &'a AnalyzedClass,
    pub id: VariableId,
}

impl<'a> BuiltVariable<'a> {
    pub fn inferred(&self) -> Option<&[Tag]> {
        self.analyzed
            .usage
            .variables
            .get(self.id)?
            .inferred
            .as_deref()
    }

    /// Adds the patterns with a wildcard by which the patches that read it select a place.
    fn add_patterns_that_select(&self, place: PlaceId, patterns: &mut Vec<&'a Text>) {
        let AnalyzedClass { class, usage, .. } = self.analyzed;
        for read in usage.variables[self.id].reads_on(place) {
            if let Some(expression) = class.expressions.get(read.expression)
                && let Some(selection) = class.selection_of(expression, place)
                && selection.pattern.contains('*')
                && !patterns.contains(&&selection.pattern.text)
            {
                patterns.push(&selection.pattern.text);
            }
        }
    }
}

/// The tags that cover the reads in all builds. `None` if one build may hide a read.
pub fn inferred_in_all(builds: &[BuiltVariable]) -> Option<Vec<Tag>> {
    if builds.iter().any(|build| build.inferred().is_none()) {
        return None;
    }

    let mut tags = Vec::new();
    for tag in [Tag::Cluster, Tag::ControlPlane] {
        let mut inferred = builds.iter().filter_map(BuiltVariable::inferred);
        if inferred.any(|own| own.contains(&tag)) {
            tags.push(tag);
        }
    }
    for kind in PlaceKind::WORKERS {
        tags.extend(worker_tags(builds, kind));
    }
    Some(tags)
}

/// Returns one tag for the whole kind if every worker class reads the variable, and otherwise tags
/// for those that do.
///
/// A selector's pattern, such as `*-small`, becomes a tag if every worker class that it matches
/// reads the variable. A class that is added later then gets the patch and the scope together.
fn worker_tags(builds: &[BuiltVariable], kind: PlaceKind) -> Vec<Tag> {
    let mut reading: Vec<&Text> = Vec::new();
    let mut others: Vec<&Text> = Vec::new();
    let mut patterns: Vec<&Text> = Vec::new();
    for build in builds {
        let inferred = build.inferred().unwrap_or_default();
        for (id, place) in build.analyzed.class.places.iter_enumerated() {
            if place.kind != kind {
                continue;
            }
            if inferred
                .iter()
                .any(|own| own.covers(kind, &place.class, TextMode::Placeholders))
            {
                reading.push(&place.class.text);
                build.add_patterns_that_select(id, &mut patterns);
            } else {
                others.push(&place.class.text);
            }
        }
    }

    if others.is_empty() && !reading.is_empty() {
        return vec![Tag::Worker(kind, None)];
    }

    let tag_of = |pattern: &Text| Tag::Worker(kind, Some(pattern.clone()));
    let covers =
        |pattern: &Text, class: &Text| tag_of(pattern).covers(kind, class, TextMode::Placeholders);
    patterns.retain(|pattern| !others.iter().any(|class| covers(pattern, class)));

    let mut tags = Vec::new();
    for &class in &reading {
        let pattern = patterns.iter().find(|pattern| covers(pattern, class));
        let tag = tag_of(pattern.copied().unwrap_or(class));
        if !tags.contains(&tag) {
            tags.push(tag);
        }
    }
    tags
}
