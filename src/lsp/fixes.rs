//! Quick fixes: the fixes of findings, and scope tags for untagged variables.
//!
//! Each one is verified by a `ChangeSet` before it is offered, as on the command line.

use gen_lsp_types::{
    Code, CodeAction, CodeActionKind, Diagnostic, Position, Range, TextEdit, WorkspaceEdit,
};

use super::buffer::Buffer;
use super::workspace::Workspace;
use crate::analysis::change_set::{Change, ChangeSet, Requirements};
use crate::analysis::fixing::{self, FixMode};
use crate::analysis::{Analysis, tagging};
use crate::capi::model::Variable;
use crate::capi::patcher::PatcherRegistry;
use crate::capi::rewrite::tag::{ExistingTags, PlannedTag};
use crate::capi::usage::AnalyzedClass;
use crate::error::Result;
use crate::text::wording::printable;
use crate::text::{Location, edit};

/// Each fix costs a check of the open files, and a selection can cover hundreds.
const MAX_FIXES: usize = 8;
/// The code under which the editor shows a missing tag, if that rule is on.
const MISSING_TAG_CODE: &str = "scope-missing";

/// A request for the quick fixes on some lines of a buffer.
pub struct Request<'a> {
    pub workspace: &'a Workspace,
    pub buffer: &'a Buffer,
    /// The findings that the editor shows for the buffer.
    pub shown: &'a [Diagnostic],
    pub range: Range,
}

impl Request<'_> {
    pub fn quick_fixes(&self) -> Result<Vec<CodeAction>> {
        // Some editors ask on every move of the cursor, so most requests must cost next to nothing.
        let mut on_lines = self
            .shown
            .iter()
            .filter(|finding| self.covers(finding.range));
        let has_findings = on_lines.next().is_some();
        let may_name_variable = self.may_name_variable();
        if !has_findings && !may_name_variable {
            return Ok(Vec::new());
        }

        let no_patchers = PatcherRegistry::default();
        let checker = self.workspace.checker(&no_patchers);
        let written = checker.as_written().analyze()?;
        let classes = self.classes_with_untagged_selection(&written);
        if !has_findings && classes.is_empty() {
            return Ok(Vec::new());
        }

        let mut change_set = ChangeSet::new(checker)?;
        let mut actions = self.fixes_of_findings(&mut change_set)?;
        for analyzed in classes {
            actions.extend(self.tags(&mut change_set, analyzed)?);
        }
        Ok(actions)
    }

    fn fixes_of_findings(&self, change_set: &mut ChangeSet) -> Result<Vec<CodeAction>> {
        let mut fixable = fixing::fixable_findings(change_set)?;
        fixable.retain(|fixable| self.covers_location(&fixable.finding.location));

        let mut actions = Vec::new();
        for fixable in fixable.iter().take(MAX_FIXES) {
            let finding = &fixable.finding;
            let Some(shown) = self.shown_at(&finding.location, finding.rule()) else {
                continue;
            };
            if change_set
                .verify(&[fixable.change()], FixMode::All.requirements())?
                .is_empty()
            {
                actions.push(CodeAction {
                    diagnostics: Some(vec![shown.clone()]),
                    is_preferred: Some(true),
                    ..self.pending_action(change_set, &fixable.fix.title)
                });
            }
        }
        Ok(actions)
    }

    /// Tags for each selected variable, and for the whole class. They are offered whether or not
    /// `scope-missing` is on.
    fn tags(
        &self,
        change_set: &mut ChangeSet,
        analyzed: &AnalyzedClass,
    ) -> Result<Vec<CodeAction>> {
        let classes = std::slice::from_ref(analyzed);
        let plan = tagging::plan(change_set, classes, |_| true, ExistingTags::Keep)?;
        let is_selected = |tag: &&PlannedTag| {
            let variable = analyzed.class.variable(&tag.variable);
            variable.is_some_and(is_untagged) && self.covers_location(&tag.location)
        };

        let mut actions = Vec::new();
        for tag in plan.tags.iter().filter(is_selected).take(MAX_FIXES) {
            if change_set
                .verify(&[tagging::change(tag)], Requirements::default())?
                .is_empty()
            {
                let title = format!("Tag `{}` as `{}`", tag.variable, tag.scope);
                let shown = self.shown_at(&tag.location, MISSING_TAG_CODE);
                actions.push(CodeAction {
                    diagnostics: shown.map(|finding| vec![finding.clone()]),
                    ..self.pending_action(change_set, &title)
                });
            }
        }

        if !actions.is_empty() && plan.tags.len() > 1 {
            let changes: Vec<Change> = plan.tags.iter().map(tagging::change).collect();
            let count = changes.len() - change_set.verify(&changes, Requirements::default())?.len();
            if count > 1 {
                let title = format!("Tag {count} variables of `{}`", analyzed.class.name());
                actions.push(self.pending_action(change_set, &title));
            }
        }
        Ok(actions)
    }

    fn may_name_variable(&self) -> bool {
        let lines = &self.buffer.lines;
        let offset = |line, character| lines.offset(Position { line, character });
        let selected = offset(self.range.start.line, 0)..offset(self.range.end.line, u32::MAX);
        let selected = lines.text.get(selected).unwrap_or_default();
        selected.contains("name") && lines.text.contains("ClusterClass")
    }

    fn classes_with_untagged_selection<'a>(&self, written: &'a Analysis) -> Vec<&'a AnalyzedClass> {
        let has_selection = |analyzed: &&AnalyzedClass| {
            let class = &analyzed.class;
            let mut untagged = class
                .variables
                .iter()
                .filter(|variable| is_untagged(variable));
            class.document.source.file == self.buffer.name
                && untagged.any(|variable| self.covers_location(&class.locate(variable.name.span)))
        };
        let classes = written.classes.all.iter().filter(has_selection);
        classes.take(MAX_FIXES).collect()
    }

    /// Whether a range shares a line with the selection.
    fn covers(&self, range: Range) -> bool {
        range.start.line <= self.range.end.line && self.range.start.line <= range.end.line
    }

    fn covers_location(&self, location: &Location) -> bool {
        location.file == self.buffer.name && self.covers(self.buffer.lines.range_of(location))
    }

    fn shown_at(&self, location: &Location, rule: &str) -> Option<&Diagnostic> {
        let range = self.buffer.lines.range_of(location);
        let code = Some(Code::String(rule.to_owned()));
        let mut shown = self.shown.iter();
        shown.find(|finding| finding.range == range && finding.code == code)
    }

    /// The action that applies the pending changes to the buffer.
    fn pending_action(&self, change_set: &ChangeSet, title: &str) -> CodeAction {
        let lines = &self.buffer.lines;
        let old = lines.content();
        let new = change_set.pending_text(&self.buffer.name).unwrap_or(old);
        let byte_order_mark = lines.text.len() - old.len();
        let edit = edit::TextEdit::between(old, new).shifted(byte_order_mark);
        let edit = TextEdit {
            range: lines.range(edit.range),
            new_text: edit.text,
        };

        CodeAction {
            title: printable(title).into_owned(),
            kind: Some(CodeActionKind::QuickFix),
            edit: Some(WorkspaceEdit {
                changes: Some([(self.buffer.uri.clone(), vec![edit])].into()),
                ..WorkspaceEdit::default()
            }),
            ..CodeAction::default()
        }
    }
}

fn is_untagged(variable: &Variable) -> bool {
    variable.scope_declarations.is_empty()
}
