//! The patches of a class. A patch has definitions, and a definition has a selector and operations.

use std::ops::Range;

use super::fields::SpannedText;
use super::ids::OperationId;
use super::place::PlaceKind;
use crate::text::Span;
use crate::value::{Pointer, Value};
use crate::yaml::Node;

/// An entry of `spec.patches`.
pub struct Patch {
    pub name: SpannedText,
    pub node: Node,
    /// An index into the class's expressions. It is `None` on an external patch, because Cluster
    /// API ignores `enabledIf` there.
    pub enabled_if: Option<usize>,
    pub definitions: Vec<Definition>,
    pub external: Option<External>,
    /// For each template of the class, the operations that apply to it, in order.
    pub operations_by_template: Vec<Vec<OperationId>>,
}

impl Patch {
    /// Whether the patch calls an extension that changes templates.
    pub fn calls_generate_patches(&self) -> bool {
        self.external
            .as_ref()
            .is_some_and(|external| external.generate.is_some())
    }
}

/// The runtime extensions that an external patch calls.
pub struct External {
    /// The extension for the GeneratePatches hook.
    pub generate: Option<SpannedText>,
    /// The extension for the ValidateTopology hook.
    pub validate: Option<SpannedText>,
    /// The extension for the DiscoverVariables hook.
    pub discover: Option<SpannedText>,
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub settings: Value,
}

/// An entry of a patch's `definitions`: a selector, and the operations for the templates that it
/// selects.
pub struct Definition {
    /// The `apiVersion` in the selector.
    pub api_version: SpannedText,
    /// The `kind` in the selector.
    pub kind: SpannedText,
    /// The key `selector`, or the whole definition if it has none.
    pub span: Span,
    pub selections: Vec<Selection>,
    pub operations: Range<OperationId>,
}

impl Definition {
    /// Returns the selected templates, as sorted indices into the class's templates.
    pub fn templates(&self) -> Vec<usize> {
        let mut templates = Vec::new();
        for selection in &self.selections {
            templates.extend(&selection.templates);
        }
        templates.sort_unstable();
        templates.dedup();
        templates
    }

    /// Whether a part of the selector matches nothing. It is then not known which places the author
    /// meant.
    pub fn has_unmatched_selector(&self) -> bool {
        let matches_nothing = |selection: &Selection| selection.templates.is_empty();
        self.selections.is_empty() || self.selections.iter().any(matches_nothing)
    }

    /// Whether the selector matches some template only for some values of a placeholder.
    pub fn has_uncertain_match(&self) -> bool {
        self.selections
            .iter()
            .any(|selection| !selection.uncertain_templates.is_empty())
    }
}

/// One enabled part of a selector's `matchResources`, or one name of a worker class in it.
pub struct Selection {
    pub kind: PlaceKind,
    /// The name or pattern of a worker class. Empty for the other kinds of place.
    pub pattern: SpannedText,
    /// The templates that it matches, as indices into the class's templates.
    pub templates: Vec<usize>,
    /// The entries of `templates` that it matches only for some values of a placeholder.
    pub uncertain_templates: Vec<usize>,
}

/// The JSON Patch operations that Cluster API supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Add,
    Replace,
    Remove,
}

/// An entry of a definition's `jsonPatches`.
pub struct Operation {
    /// An index into the class's patches.
    pub patch: usize,
    /// An index into that patch's definitions.
    pub definition: usize,
    pub node: Node,
    /// `None` if `op` is not one that Cluster API supports.
    pub action: Option<Action>,
    /// The `path` as it is written.
    pub path: SpannedText,
    /// The `path`, parsed.
    pub pointer: Pointer,
    pub value: ValueSource,
}

impl Operation {
    /// Returns the index of its `valueFrom` among the class's expressions.
    pub fn expression(&self) -> Option<usize> {
        match self.value {
            ValueSource::Expression(index) => Some(index),
            ValueSource::None | ValueSource::Constant(_) => None,
        }
    }
}

/// Where an operation gets its value.
pub enum ValueSource {
    None,
    /// From `value`.
    Constant(Value),
    /// From `valueFrom`, as an index into the class's expressions.
    Expression(usize),
}
