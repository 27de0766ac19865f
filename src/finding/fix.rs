//! The edits that fix a finding. A `ChangeSet` turns them into text and verifies them.

use std::sync::Arc;

use super::Diagnostic;
use crate::text::{Location, Source};
use crate::yaml::Node;
use crate::yaml::edit::FieldEdit;

/// A way to fix a finding.
#[derive(Clone, Debug)]
pub struct Fix {
    /// What an editor shows in its menu.
    pub title: String,
    /// Whether `--fix` applies it without `--unsafe-fixes`.
    pub is_safe: bool,
    pub edit: Edit,
}

/// A change to one document.
#[derive(Clone, Debug)]
pub enum Edit {
    /// Changes one field.
    Field {
        source: Arc<Source>,
        /// The object that the edit's paths start from, if it is an item of a `List`.
        item: Option<Node>,
        edit: FieldEdit,
    },
    /// Replaces the whole document with a text that has been edited already.
    Document { source: Arc<Source>, text: String },
    /// Replaces the text that a location underlines.
    Underlined { location: Location, text: String },
}

impl Fix {
    /// A fix that keeps what the author plainly meant.
    pub fn safe(title: impl Into<String>, edit: Edit) -> Fix {
        Fix {
            title: title.into(),
            is_safe: true,
            edit,
        }
    }

    /// A fix that only `--unsafe-fixes` applies.
    pub fn guess(title: impl Into<String>, edit: Edit) -> Fix {
        Fix {
            is_safe: false,
            ..Fix::safe(title, edit)
        }
    }
}

impl Edit {
    /// The name of the file that is edited.
    pub fn file(&self) -> &Arc<str> {
        match self {
            Edit::Field { source, .. } | Edit::Document { source, .. } => &source.file,
            Edit::Underlined { location, .. } => &location.file,
        }
    }
}

/// Findings are compared by what they say, and a `Source` cannot be compared.
impl PartialEq for Fix {
    fn eq(&self, other: &Fix) -> bool {
        self.title == other.title && self.is_safe == other.is_safe
    }
}

impl Eq for Fix {}

impl Diagnostic {
    /// Attaches a fix, unless its text comes from a build or a substitution and so is in no file.
    pub(crate) fn with_fix(mut self, fix: Fix) -> Self {
        if let Edit::Field { source, .. } = &fix.edit
            && source.matches_file()
        {
            self.detail_mut().fix = Some(fix);
        }
        self
    }

    /// The fix for this finding, if it has one. Correcting a misspelt name is always a guess.
    pub(crate) fn fix(&self) -> Option<Fix> {
        let Some(text) = &self.detail.replacement else {
            return self.detail.fix.clone();
        };
        let edit = Edit::Underlined {
            location: self.location.clone(),
            text: text.clone(),
        };
        Some(Fix::guess(format!("Change to `{text}`"), edit))
    }
}
