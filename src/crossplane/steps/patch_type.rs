//! The types of patches, and what each reads and writes in each list of patches.

use super::recorder::{Recorder, string_field};
use crate::crossplane::model::{Origin, Problem, Target};
use crate::yaml::Node;

pub const PATCH_TYPES: [&str; 9] = [
    "FromCompositeFieldPath",
    "ToCompositeFieldPath",
    "FromEnvironmentFieldPath",
    "ToEnvironmentFieldPath",
    "CombineFromComposite",
    "CombineToComposite",
    "CombineFromEnvironment",
    "CombineToEnvironment",
    "PatchSet",
];

/// The list that a patch is in.
#[derive(Clone, Copy, PartialEq)]
pub enum PatchList {
    /// The patches of the composed resource with this index.
    Resource(usize),
    /// A patch set that no resource includes.
    UnusedSet,
    Environment,
    ConnectionSecret,
}

/// The objects that a patch copies from and to.
pub struct Direction {
    /// `None` stands for the observed state of the composed resource.
    pub origin: Option<Origin>,
    pub target: Target,
}

impl PatchList {
    /// Returns the index of the resource that the list belongs to.
    pub fn resource(self) -> Option<usize> {
        match self {
            PatchList::Resource(index) => Some(index),
            _ => None,
        }
    }

    /// Returns the object that the list belongs to.
    fn owner(self) -> Target {
        match self {
            PatchList::Resource(index) => Target::Resource(index),
            PatchList::UnusedSet => Target::StepOutput,
            PatchList::Environment => Target::Environment,
            PatchList::ConnectionSecret => Target::ConnectionSecret,
        }
    }
}

/// Returns whether a patch stands for the patches of a patch set.
pub fn includes_set(patch: &Node) -> bool {
    patch.str_at(&["type"]) == Some("PatchSet")
}

/// Returns whether a patch combines several values into one.
pub fn is_combine(patch: &Node) -> bool {
    patch
        .str_at(&["type"])
        .is_some_and(|name| name.starts_with("Combine"))
}

/// Returns the direction of a patch. If its type is not valid in `list`, that is recorded instead.
pub fn direction_of<'a>(
    recorder: &mut Recorder<'a>,
    patch: &'a Node,
    list: PatchList,
) -> Option<Direction> {
    let composite = Some(Origin::Composite);
    let environment = Some(Origin::Environment);
    let Some(name) = string_field(patch, "type") else {
        // The default type is `FromCompositeFieldPath`.
        return Some(Direction {
            origin: composite,
            target: list.owner(),
        });
    };

    let in_resource = matches!(list, PatchList::Resource(_) | PatchList::UnusedSet);
    let in_environment = list == PatchList::Environment;
    // The function accepts two more types in `environment.patches` than Crossplane itself does.
    let in_function_environment = in_environment && !recorder.is_native();

    let (origin, target) = match name.as_str()? {
        "FromCompositeFieldPath" | "CombineFromComposite" => (composite, list.owner()),
        "ToCompositeFieldPath" | "CombineToComposite" if in_environment => {
            (environment, Target::Composite)
        }
        "FromEnvironmentFieldPath" if in_function_environment => (environment, Target::Composite),
        "ToEnvironmentFieldPath" if in_function_environment => (composite, Target::Environment),
        "ToCompositeFieldPath" | "CombineToComposite" if in_resource => (None, Target::Composite),
        "FromEnvironmentFieldPath" | "CombineFromEnvironment" if in_resource => {
            (environment, list.owner())
        }
        "ToEnvironmentFieldPath" | "CombineToEnvironment" if in_resource => {
            (None, Target::Environment)
        }
        // A patch that names its set has already been replaced by the set's patches.
        "PatchSet" if in_resource => {
            recorder.report(Problem::IncompletePatch {
                patch,
                missing_field: "patchSetName",
                is_rejected: true,
            });
            return None;
        }
        other if PATCH_TYPES.contains(&other) => {
            recorder.report(Problem::MisplacedPatchType { name });
            return None;
        }
        _ => {
            recorder.report(Problem::UnknownPatchType { name });
            return None;
        }
    };
    Some(Direction { origin, target })
}
