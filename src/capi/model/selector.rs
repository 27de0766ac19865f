//! Reads the selector of a patch definition, and finds the templates that it matches.
//!
//! A selector matches a template that has its exact `apiVersion` and `kind`, and that belongs to
//! one of the places in its `matchResources`.

use super::fields::{FieldReader, SpannedText};
use super::layout::Layout;
use super::patch::Selection;
use super::place::{PlaceKind, matches_pattern};
use crate::value::TextMode;
use crate::yaml::Node;

/// A `selector`, with the templates that each of its parts matches.
#[derive(Default)]
pub struct Selector {
    pub api_version: SpannedText,
    pub kind: SpannedText,
    pub selections: Vec<Selection>,
    text_mode: TextMode,
}

impl Selector {
    pub fn read(node: &Node, layout: &Layout, fields: &mut FieldReader) -> Selector {
        let mut selector = Selector {
            api_version: fields.required_text(node, "apiVersion").unwrap_or_default(),
            kind: fields.required_text(node, "kind").unwrap_or_default(),
            selections: Vec::new(),
            text_mode: node.text_mode,
        };
        let Some(resources) = fields.object(node, "matchResources") else {
            return selector;
        };

        for kind in [PlaceKind::InfrastructureCluster, PlaceKind::ControlPlane] {
            let Some(entry) = resources.entry(kind.name()) else {
                continue;
            };
            let is_enabled = fields.boolean(resources, kind.name()) == Some(true);
            let may_be_enabled = entry.value.is_unknown();
            if !is_enabled && !may_be_enabled {
                continue;
            }

            let mut selection =
                selector.select(kind, SpannedText::empty_at(entry.key_span), layout);
            if may_be_enabled {
                selection.uncertain_templates = selection.templates.clone();
            }
            selector.selections.push(selection);
        }

        for kind in PlaceKind::WORKERS {
            for pattern in read_patterns(resources, kind, fields) {
                let selection = selector.select(kind, pattern, layout);
                selector.selections.push(selection);
            }
        }
        selector
    }

    /// Finds the templates of the places of one kind whose worker class matches `pattern`.
    fn select(&self, kind: PlaceKind, pattern: SpannedText, layout: &Layout) -> Selection {
        let text_mode = self.text_mode;
        let is_match = |class: &str| matches_pattern(&pattern, class, text_mode);
        let certain = self.find_templates(layout, kind, is_match, TextMode::always_equal);

        // A plain name that has found its class cannot mean any other.
        if !certain.is_empty() && !pattern.contains('*') {
            return Selection {
                kind,
                pattern,
                templates: certain,
                uncertain_templates: Vec::new(),
            };
        }

        // Placeholders may give more matches. To compare with them, `*` becomes a placeholder too.
        let wildcard_pattern = pattern.replace('*', "${ANY}");
        let may_match = |class: &str| {
            let has_placeholder =
                text_mode.has_placeholder(class) || text_mode.has_placeholder(&pattern);
            is_match(class) || (has_placeholder && text_mode.may_equal(&wildcard_pattern, class))
        };
        // `apiVersion` and `kind` are compared loosely only if they match nothing as written.
        let is_equal = if certain.is_empty() {
            TextMode::may_equal
        } else {
            TextMode::always_equal
        };
        let templates = self.find_templates(layout, kind, may_match, is_equal);

        let mut doubtful = templates.clone();
        doubtful.retain(|template| certain.binary_search(template).is_err());
        Selection {
            kind,
            pattern,
            templates,
            uncertain_templates: doubtful,
        }
    }

    /// Returns the indices of the matching templates, in ascending order. `is_equal` compares the
    /// `apiVersion` and the `kind`.
    fn find_templates(
        &self,
        layout: &Layout,
        kind: PlaceKind,
        matches_class: impl Fn(&str) -> bool,
        is_equal: fn(TextMode, &str, &str) -> bool,
    ) -> Vec<usize> {
        let mut found = Vec::new();
        for place in &layout.places {
            if place.kind != kind || !matches_class(&place.class) {
                continue;
            }
            for index in place.templates.clone() {
                let template = &layout.templates[index];
                if is_equal(self.text_mode, &template.kind, &self.kind)
                    && is_equal(self.text_mode, &template.api_version, &self.api_version)
                {
                    found.push(index);
                }
            }
        }
        found
    }
}

/// Reads the names that `matchResources` lists for one kind of worker.
fn read_patterns(resources: &Node, kind: PlaceKind, fields: &mut FieldReader) -> Vec<SpannedText> {
    let key = match kind {
        PlaceKind::MachinePool => "machinePoolClass",
        _ => "machineDeploymentClass",
    };
    let Some(classes) = fields.object(resources, key) else {
        return Vec::new();
    };

    // A placeholder for the whole list acts as one name that may match any class.
    if classes.get("names").is_some_and(Node::is_unknown) {
        return Vec::from_iter(fields.text(classes, "names"));
    }
    fields.texts(classes, "names")
}
