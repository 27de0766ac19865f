//! Infers the scope of a variable from every build of its class.

use crate::capi::model::{PlaceKind, Tag, VariableId};
use crate::capi::usage::AnalyzedClass;

/// A variable in one build of its class.
#[derive(Clone, Copy)]
pub struct BuiltVariable<'a> {
    pub analyzed: &'a AnalyzedClass,
    pub id: VariableId,
}

impl BuiltVariable<'_> {
    pub fn inferred(&self) -> Option<&[Tag]> {
        self.analyzed
            .usage
            .variables
            .get(self.id)?
            .inferred
            .as_deref()
    }
}

/// The tags that cover the reads in all builds. `None` if one build may hide a read.
pub fn inferred_in_all(builds: &[BuiltVariable]) -> Option<Vec<Tag>> {
    if let [only] = builds {
        return only.inferred().map(<[Tag]>::to_vec);
    }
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

/// One tag for the whole kind if every worker class reads the variable, and otherwise one for each
/// worker class that does.
fn worker_tags(builds: &[BuiltVariable], kind: PlaceKind) -> Vec<Tag> {
    let mut tags = Vec::new();
    let mut is_read_by_all = true;
    for build in builds {
        let inferred = build.inferred().unwrap_or_default();
        let places = build.analyzed.class.places.iter();
        for place in places.filter(|place| place.kind == kind) {
            let tag = Tag::Worker(kind, Some(place.class.text.clone()));
            if !inferred.iter().any(|own| own.covers(kind, &place.class)) {
                is_read_by_all = false;
            } else if !tags.contains(&tag) {
                tags.push(tag);
            }
        }
    }

    if is_read_by_all && !tags.is_empty() {
        return vec![Tag::Worker(kind, None)];
    }
    tags
}
