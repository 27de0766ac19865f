//! The edit that mends a finding.

use std::sync::Arc;

use super::Diagnostic;
use crate::text::Source;
use crate::text::edit::{Edit, Position, Splice};
use crate::value::{Path, Value};
use crate::yaml::Editor;

/// It is worked out only when it is asked for.
#[derive(Clone, Debug)]
pub struct Fix {
    title: String,
    /// Whether it keeps what the author plainly meant, with no guess.
    is_safe: bool,
    source: Arc<Source>,
    repair: Repair,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Repair {
    Set(Path, Value),
    Remove(Path),
    Move(Path, Path),
}

impl PartialEq for Fix {
    fn eq(&self, other: &Fix) -> bool {
        self.repair == other.repair
    }
}

impl Eq for Fix {}

/// An edit of the file of a finding.
pub struct Remedy {
    pub title: String,
    pub is_safe: bool,
    pub edit: Edit,
}

impl Diagnostic {
    /// The paths of the repair start from the top of `source`.
    pub(crate) fn with_fix(
        mut self,
        title: impl Into<String>,
        is_safe: bool,
        source: Option<&Arc<Source>>,
        repair: Repair,
    ) -> Self {
        let source = source.filter(|source| source.file == self.location.file);
        self.detail_mut().fix = source.map(|source| Fix {
            title: title.into(),
            is_safe,
            source: source.clone(),
            repair,
        });
        self
    }

    pub(crate) fn remedy(&self) -> Option<Remedy> {
        let at = &self.location;
        if let Some(text) = &self.detail.replacement {
            let start = Position {
                line: at.line,
                column: at.column,
            };
            let end = Position {
                column: at.column + at.underlined_text().chars().count() as u32,
                ..start
            };
            return Some(Remedy {
                title: format!("Change to `{text}`"),
                is_safe: false,
                edit: Edit {
                    start,
                    end,
                    text: text.clone(),
                },
            });
        }
        let Fix {
            title,
            is_safe,
            source,
            repair,
        } = self.detail.fix.as_ref()?;
        let mut editor = Editor::new(&source.text)?;
        // An edit behind an alias would change other places too.
        let (Repair::Set(path, _) | Repair::Remove(path) | Repair::Move(path, _)) = repair;
        (0..=path.len())
            .all(|depth| {
                editor
                    .node(&path[..depth])
                    .is_none_or(|node| !node.is_shared)
            })
            .then_some(())?;
        match repair {
            Repair::Set(path, value) => editor.set(path, value),
            Repair::Remove(path) => editor.remove(path, path.len() - 1),
            Repair::Move(from, to) => editor.relocate(from, to),
        }?;
        Some(Remedy {
            title: title.clone(),
            is_safe: *is_safe,
            edit: Splice::between(&source.text, &editor.text()).located(source),
        })
    }
}
