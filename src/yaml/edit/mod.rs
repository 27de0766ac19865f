//! The editor for YAML and JSON documents. Every command that changes a field goes through it.
//!
//! It changes only the text that it has to, and it checks these laws after each edit:
//!
//! - The new text parses to the old data with exactly the intended change.
//! - JSON stays JSON.
//! - Every comment survives.
//! - A document with a SOPS signature is never edited.
//!
//! So a layout that the editor misjudges costs an edit, and never the file.

mod error;
mod field_edit;
mod layout;
mod plan;
mod round;
#[cfg(test)]
mod tests;
mod write;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::de::IgnoredAny;

pub use error::EditError;
pub use field_edit::FieldEdit;
use layout::Layout;
use round::Round;

use crate::text::edit;
use crate::value::{Path, Step, Text, Value};
use crate::yaml::{Node, emit};

/// Each round parses the document again. Only edits of one and the same collection need several.
const MAX_ROUNDS: usize = 256;

/// One document that is being edited.
#[derive(Clone)]
pub struct Editor {
    layout: Layout,
    line_break: &'static str,
    is_valid_json: bool,
    edits_anchors: bool,
}

impl Editor {
    pub fn new(text: &str) -> Result<Editor, EditError> {
        // Edits go by lines, and for the parser a CR on its own ends a line too.
        if text.matches('\r').count() != text.matches("\r\n").count() {
            return Err(EditError::UnsupportedLayout);
        }
        let layout = Layout::parse(text.to_owned()).ok_or(EditError::UnsupportedLayout)?;
        if has_sops_signature(&layout.root) {
            return Err(EditError::Signed);
        }

        let first_line = text.split('\n').next().unwrap_or_default();
        Ok(Editor {
            layout,
            line_break: if first_line.ends_with('\r') {
                "\r\n"
            } else {
                "\n"
            },
            is_valid_json: is_valid_json(text),
            edits_anchors: false,
        })
    }

    /// Lets an edit through an alias change the anchor, and with it every other alias. The editor
    /// then cannot predict the data, so the caller has to check the result.
    pub fn editing_anchors(self) -> Editor {
        Editor {
            edits_anchors: true,
            ..self
        }
    }

    pub fn text(&self) -> &str {
        &self.layout.text
    }

    pub fn root(&self) -> &Node {
        &self.layout.root
    }

    pub fn node(&self, path: &[Step]) -> Option<&Node> {
        self.layout.node(path)
    }

    /// Says whether an edit looks possible, without the cost of applying it.
    pub fn check(&self, edit: &FieldEdit) -> Result<(), EditError> {
        match edit {
            FieldEdit::SetInString { path, .. } => self.refuse_shared(path),
            _ => self.plan(edit).map(|_| ()),
        }
    }

    /// Applies all edits, or none. Their paths refer to the document as it is before the call.
    pub fn apply(&mut self, edits: Vec<FieldEdit>) -> Result<(), EditError> {
        let mut edits = self.resolve_string_edits(edits)?;
        // Removing an item shifts the items after it, so those go first.
        edits.sort_by_cached_key(|edit| match Phase::of(edit) {
            Phase::RemoveItem => (Phase::RemoveItem, Reverse(edit.path().clone())),
            phase => (phase, Reverse(Path::default())),
        });

        let mut edited: Option<Editor> = None;
        let mut pending: Vec<&FieldEdit> = edits.iter().collect();
        for _ in 0..MAX_ROUNDS {
            if pending.is_empty() {
                if let Some(edited) = edited {
                    *self = edited;
                }
                return Ok(());
            }
            edited = Some(edited.as_ref().unwrap_or(self).after_round(&mut pending)?);
        }
        Err(EditError::UnsupportedLayout)
    }

    /// Applies as many of the pending edits as fit together, and leaves the others pending.
    fn after_round(&self, pending: &mut Vec<&FieldEdit>) -> Result<Editor, EditError> {
        let phase = pending.first().map(|edit| Phase::of(edit));
        let mut round = Round::default();
        let mut applied = Vec::new();
        let mut waiting = Vec::new();
        for edit in pending.drain(..) {
            if self.is_done_through_alias(edit) {
                continue;
            }
            let must_keep_order = phase == Some(Phase::RemoveItem) && !waiting.is_empty();
            if Some(Phase::of(edit)) == phase && !must_keep_order && round.add(self.plan(edit)?) {
                applied.push(edit);
            } else {
                waiting.push(edit);
            }
        }
        *pending = waiting;

        let mut text_edits = round.into_edits();
        for text_edit in &mut text_edits {
            text_edit.text = text_edit.text.replace('\n', self.line_break);
        }
        let layout = edit::apply(self.text(), text_edits).and_then(Layout::parse);
        match layout {
            Some(layout) if self.keeps_the_laws(&layout, &applied) => {
                Ok(Editor { layout, ..*self })
            }
            _ => Err(EditError::UnsupportedLayout),
        }
    }

    /// Whether an earlier round has made this edit at the anchor that it leads to.
    fn is_done_through_alias(&self, edit: &FieldEdit) -> bool {
        match edit {
            _ if !self.edits_anchors => false,
            FieldEdit::Move(path, _) | FieldEdit::Remove(path) => self.node(path).is_none(),
            FieldEdit::ListEntries(path) => self.node(path).is_some_and(Node::is_list),
            FieldEdit::Set(..) | FieldEdit::SetInString { .. } => false,
        }
    }

    fn plan(&self, edit: &FieldEdit) -> Result<plan::Plan, EditError> {
        self.refuse_shared(edit.path())?;
        if let FieldEdit::Move(_, to) = edit {
            self.refuse_shared(to)?;
        }
        plan::plan(&self.layout, edit).ok_or(EditError::UnsupportedLayout)
    }

    fn refuse_shared(&self, path: &Path) -> Result<(), EditError> {
        if !self.edits_anchors && self.layout.is_shared(path) {
            return Err(EditError::Shared);
        }
        Ok(())
    }

    fn keeps_the_laws(&self, new: &Layout, applied: &[&FieldEdit]) -> bool {
        if new.duplicate_keys > self.layout.duplicate_keys
            || new.sorted_comments() != self.layout.sorted_comments()
            || (self.is_valid_json && !is_valid_json(&new.text))
        {
            return false;
        }
        if self.edits_anchors {
            return true;
        }

        let mut expected = self.root().to_value();
        let is_possible = applied
            .iter()
            .all(|edit| edit.apply_to(&mut expected).is_some());
        is_possible && expected == new.root.to_value()
    }

    /// Replaces the edits within each string by one edit that sets the whole string.
    fn resolve_string_edits(&self, edits: Vec<FieldEdit>) -> Result<Vec<FieldEdit>, EditError> {
        let mut resolved = Vec::new();
        let mut by_string: BTreeMap<Path, Vec<(Text, Value)>> = BTreeMap::new();
        for edit in edits {
            match edit {
                FieldEdit::SetInString { path, key, value } => {
                    by_string.entry(path).or_default().push((key, value));
                }
                other => resolved.push(other),
            }
        }

        for (path, entries) in by_string {
            let old = match self.node(&path) {
                Some(node) if !node.is_null() => node.as_str(),
                _ => Some(""),
            };
            let new = with_entries(old.ok_or(EditError::UnsupportedLayout)?, entries)?;
            resolved.push(FieldEdit::Set(path, new.into()));
        }
        Ok(resolved)
    }
}

/// The order of edits. Those that make other paths invalid come last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    ChangeValue,
    Move,
    RemoveField,
    RemoveItem,
}

impl Phase {
    fn of(edit: &FieldEdit) -> Phase {
        match edit {
            FieldEdit::Move(..) => Phase::Move,
            FieldEdit::Remove(path) => match path.last() {
                Some(Step::Index(_)) => Phase::RemoveItem,
                _ => Phase::RemoveField,
            },
            _ => Phase::ChangeValue,
        }
    }
}

/// The text of a YAML mapping with some keys set.
fn with_entries(text: &str, entries: Vec<(Text, Value)>) -> Result<String, EditError> {
    let mut editor = Editor::new(text)?;
    if !editor.root().is_null() {
        let edits = entries
            .into_iter()
            .map(|(key, value)| FieldEdit::Set(Path(vec![Step::Key(key)]), value));
        editor.apply(edits.collect())?;
        return Ok(editor.layout.text);
    }

    // The text is empty, or holds nothing but comments.
    let mut text = text.to_owned();
    if !text.is_empty() && !text.ends_with('\n') {
        text.push('\n');
    }
    for (key, value) in entries {
        text += &format!(
            "{}: {}\n",
            emit::inline(&Value::Str(key)),
            emit::flow(&value)
        );
    }
    match Editor::new(&text) {
        Ok(editor) if editor.root().is_map() => Ok(text),
        _ => Err(EditError::UnsupportedLayout),
    }
}

/// Whether SOPS has signed a document. Its signature covers every value in the file, encrypted or
/// not, and it refuses to decrypt a file in which one has changed.
pub fn has_sops_signature(root: &Node) -> bool {
    root.at(&["sops", "mac"]).is_some()
}

fn is_valid_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}
