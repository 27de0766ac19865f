//! The fields of a kustomization and of kustomize's built-in plugins, and which of them name files.
//!
//! kustomize is given only fields that are listed here, spelt as they are here. So a field that a
//! later release adds stops the build, and cannot name a file or a URL behind our back.

use crate::input::build::Role;

/// What the value of a field is. Where a field has a list, this describes each item.
#[derive(Clone, Copy)]
pub enum Content {
    /// Anything that names no file.
    Plain,
    /// The name of a file.
    File(Role),
    /// The name of a file, or of a directory with another kustomization.
    Resource,
    /// The name of a patch file, or the patch itself.
    PatchOrFile,
    /// `KEY=FILE`, or `FILE` to use the file's name as the key.
    KeyedFile,
    /// The name of a file with plugin configurations, or such a configuration itself.
    Plugins,
    /// An object with these fields.
    Object(Fields),
}

pub type Fields = &'static [(&'static str, Content)];

pub const KUSTOMIZATION: Fields = &[
    ("apiVersion", Content::Plain),
    ("kind", Content::Plain),
    ("metadata", Content::Plain),
    ("bases", Content::Resource),
    ("buildMetadata", Content::Plain),
    ("commonAnnotations", Content::Plain),
    ("commonLabels", Content::Plain),
    ("components", Content::Resource),
    ("configMapGenerator", Content::Object(GENERATOR)),
    ("configurations", Content::File(Role::Configuration)),
    ("crds", Content::File(Role::Data)),
    ("generatorOptions", Content::Plain),
    ("generators", Content::Plugins),
    // These two are taken out before the kustomization is staged.
    ("helmCharts", Content::Plain),
    ("helmGlobals", Content::Plain),
    ("images", Content::Plain),
    ("imageTags", Content::Plain),
    ("labels", Content::Plain),
    ("namePrefix", Content::Plain),
    ("namespace", Content::Plain),
    ("nameSuffix", Content::Plain),
    ("openapi", Content::Object(OPEN_API)),
    ("patches", Content::Object(PATCH)),
    ("patchesJson6902", Content::Object(PATCH)),
    ("patchesStrategicMerge", Content::PatchOrFile),
    ("replacements", Content::Object(REPLACEMENT)),
    ("replicas", Content::Plain),
    ("resources", Content::Resource),
    ("secretGenerator", Content::Object(GENERATOR)),
    ("sortOptions", Content::Plain),
    ("transformers", Content::Plugins),
    ("validators", Content::Plugins),
    ("vars", Content::Plain),
];

/// The fields of a kustomization that can hold patches.
pub const PATCH_FIELDS: [&str; 3] = ["patches", "patchesJson6902", "patchesStrategicMerge"];

/// A kustomization with no other fields changes nothing in the files that it lists.
pub const PLAIN_FIELDS: [&str; 5] = ["apiVersion", "kind", "metadata", "resources", "bases"];

const GENERATOR: Fields = &[
    ("behavior", Content::Plain),
    ("env", Content::File(Role::Data)),
    ("envs", Content::File(Role::Data)),
    ("files", Content::KeyedFile),
    ("literals", Content::Plain),
    ("name", Content::Plain),
    ("namespace", Content::Plain),
    ("options", Content::Plain),
    ("type", Content::Plain),
];

const OPEN_API: Fields = &[
    ("path", Content::File(Role::Data)),
    ("version", Content::Plain),
];

const PATCH: Fields = &[
    ("jsonOp", Content::Plain),
    ("options", Content::Plain),
    ("patch", Content::Plain),
    ("path", Content::File(Role::Patch)),
    ("target", Content::Plain),
];

const REPLACEMENT: Fields = &[
    ("path", Content::File(Role::Configuration)),
    ("source", Content::Plain),
    ("sourceValue", Content::Plain),
    ("targets", Content::Plain),
];

const MERGE_PATCHES: Fields = &[("patches", Content::Plain), ("paths", Content::PatchOrFile)];

const REPLACEMENTS: Fields = &[("replacements", Content::Object(REPLACEMENT))];

const VALUE_ADD: Fields = &[
    ("targetFilePath", Content::File(Role::Configuration)),
    ("targets", Content::Plain),
    ("value", Content::Plain),
];

/// The fields of all the plugins that read no file.
const SIMPLE_PLUGIN: Fields = &[
    ("annotations", Content::Plain),
    ("fieldSpecs", Content::Plain),
    ("imageTag", Content::Plain),
    ("labels", Content::Plain),
    ("prefix", Content::Plain),
    ("replica", Content::Plain),
    ("setRoleBindingSubjects", Content::Plain),
    ("sortOptions", Content::Plain),
    ("suffix", Content::Plain),
    ("unsetOnly", Content::Plain),
];

/// The fields of a built-in plugin's configuration, beside its `apiVersion`, `kind` and `metadata`.
pub fn of_plugin(kind: &str) -> Option<Fields> {
    match kind {
        "ConfigMapGenerator" | "SecretGenerator" => Some(GENERATOR),
        "PatchTransformer" | "PatchJson6902Transformer" => Some(PATCH),
        "PatchStrategicMergeTransformer" => Some(MERGE_PATCHES),
        "ReplacementTransformer" => Some(REPLACEMENTS),
        "ValueAddTransformer" => Some(VALUE_ADD),
        "AnnotationsTransformer"
        | "HashTransformer"
        | "ImageTagTransformer"
        | "LabelTransformer"
        | "NamespaceTransformer"
        | "PrefixSuffixTransformer"
        | "PrefixTransformer"
        | "ReplicaCountTransformer"
        | "SortOrderTransformer"
        | "SuffixTransformer" => Some(SIMPLE_PLUGIN),
        _ => None,
    }
}

/// Finds a field as Go's JSON decoder does: in any letter case, and with `ſ` for `s`.
pub fn find(fields: Fields, key: &str) -> Option<(&'static str, Content)> {
    let folded = key.to_lowercase().to_uppercase();
    fields
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(&folded))
        .copied()
}
