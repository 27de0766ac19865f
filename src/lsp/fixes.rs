//! Quick fixes.

use gen_lsp_types::{
    Code, CodeAction, CodeActionKind, Diagnostic, Position, Range, TextEdit, WorkspaceEdit,
};

use super::buffer::Buffer;
use crate::analysis::{Analysis, Settings};
use crate::capi::rewrite::tag;
use crate::capi::usage::AnalyzedClass;
use crate::input::Input;
use crate::text::edit;
use crate::text::wording::printable;

/// Each is proved by parsing the class again, and a selection can cover hundreds.
const MAX_TAGS: usize = 8;

/// The repairs that the findings on some lines carry.
pub fn of_findings(buffer: &Buffer, findings: &[Diagnostic], range: Range) -> Vec<CodeAction> {
    let fix = |finding: &Diagnostic| {
        let (title, edit): (String, TextEdit) =
            serde_json::from_value(finding.data.clone()?).ok()?;
        let action = quick_fix(printable(&title).into_owned(), buffer, vec![edit]);
        Some(CodeAction {
            diagnostics: Some(vec![finding.clone()]),
            is_preferred: Some(true),
            ..action
        })
    };
    findings
        .iter()
        .filter(|finding| share_a_line(finding.range, range))
        .filter_map(fix)
        .collect()
}

/// Tags for the untagged variables that are named on some lines, whether or not `scope-missing` is on.
pub fn for_missing_tags(
    settings: &Settings,
    buffer: &Buffer,
    findings: &[Diagnostic],
    range: Range,
) -> Vec<CodeAction> {
    // Some editors ask on every move of the cursor.
    let (lines, text) = (&buffer.lines, buffer.lines.text.clone());
    let edge = |line, character| lines.offset(Position { line, character });
    let selected = text
        .get(edge(range.start.line, 0)..edge(range.end.line, u32::MAX))
        .unwrap_or_default();
    if !selected.contains("name") || !text.contains("ClusterClass") {
        return Vec::new();
    }
    // Edits go into the text as it is written: not mended, and with its placeholders.
    let settings = Settings {
        substitutions: None,
        ..settings.clone()
    };
    let analysis = Analysis::load(
        &[Input::Text {
            name: buffer.name.clone(),
            text,
        }],
        settings,
    );
    analysis
        .classes
        .all
        .iter()
        .flat_map(|analyzed| tags_for(analyzed, buffer, findings, range))
        .collect()
}

fn tags_for(
    analyzed: &AnalyzedClass,
    buffer: &Buffer,
    findings: &[Diagnostic],
    range: Range,
) -> Vec<CodeAction> {
    let (class, rule) = (
        &analyzed.class,
        Some(Code::String("scope-missing".to_owned())),
    );
    let mut fixes = Vec::new();
    let untagged = class
        .variables
        .iter()
        .zip(&analyzed.usage.variables)
        .filter(|(it, _)| it.scope_declarations.is_empty());
    let placed = untagged.map(|(it, usage)| {
        (
            it,
            usage,
            buffer.lines.range_of(&class.locate(it.name.span)),
        )
    });
    for (variable, usage, at) in placed
        .filter(|(.., at)| share_a_line(*at, range))
        .take(MAX_TAGS)
    {
        let plan = tag::plan(analyzed, Some(&variable.name), false);
        if !plan.edits.is_empty() {
            let tags: Vec<String> = usage
                .inferred
                .iter()
                .flatten()
                .map(ToString::to_string)
                .collect();
            let title = printable(&format!("Tag `{}` as `{}`", variable.name, tags.join(", ")))
                .into_owned();
            let finding = findings
                .iter()
                .find(|finding| finding.code == rule && finding.range == at);
            let diagnostics = finding.map(|finding| vec![finding.clone()]);
            fixes.push(CodeAction {
                diagnostics,
                ..quick_fix(title, buffer, text_edits(buffer, plan))
            });
        }
    }
    let whole = (!fixes.is_empty()).then(|| tag::plan(analyzed, None, false));
    if let Some(plan) = whole.filter(|plan| plan.tagged.len() > 1) {
        let title = format!(
            "Tag {} variables of `{}`",
            plan.tagged.len(),
            printable(class.name())
        );
        fixes.push(quick_fix(title, buffer, text_edits(buffer, plan)));
    }
    fixes
}

fn text_edits(buffer: &Buffer, plan: tag::Plan) -> Vec<TextEdit> {
    let offset = |at: edit::Position| buffer.lines.offset_of_point((at.line, at.column));
    let convert = |edit: edit::Edit| TextEdit {
        range: buffer.lines.range(offset(edit.start)..offset(edit.end)),
        new_text: edit.text,
    };
    plan.edits.into_iter().map(convert).collect()
}

fn share_a_line(a: Range, b: Range) -> bool {
    a.start.line <= b.end.line && b.start.line <= a.end.line
}

fn quick_fix(title: String, buffer: &Buffer, edits: Vec<TextEdit>) -> CodeAction {
    let edit = WorkspaceEdit {
        changes: Some([(buffer.uri.clone(), edits)].into()),
        ..WorkspaceEdit::default()
    };
    CodeAction {
        title,
        kind: Some(CodeActionKind::QuickFix),
        edit: Some(edit),
        ..CodeAction::default()
    }
}
