//! Finds the value whose field is being typed in an unfinished Go template.
//!
//! The template is cut down to the actions that move dot or bind variables, and a read of the field
//! [`PROBE`] is put where the cursor is. The usual analysis then gives the path of that read.

use crate::lang::gotemplate::{self, Template, flow};
use crate::value::{Path, Step};

/// The word that marks the cursor. It is a valid name in YAML and in a template.
pub const PROBE: &str = "varscopeProbe";
const MAX_REPAIRS: usize = 32;

/// Returns the path of the value whose field is being typed between `before` and `after`.
pub fn parent(before: &str, after: &str) -> Option<Path> {
    let (earlier, typed) = before.rsplit_once("{{")?;
    if typed.contains("}}") {
        // The cursor is in the text between actions.
        return None;
    }
    let before_field = typed.trim_end_matches(is_name_character);
    let operand = last_operand(before_field.strip_suffix('.')?);
    let probe = format!("{operand}.{PROBE}");

    // The action at the cursor still opens or divides its block, so that later `end`s match.
    let mut codes = structural_actions(earlier);
    match keyword(typed) {
        "else" => codes.extend(["else", &probe]),
        // The pipeline of such an action sees the dot from outside its block.
        "if" | "with" | "range" | "block" => codes.extend([&probe, "if 1"]),
        _ => codes.push(&probe),
    }
    codes.extend(structural_actions(after));

    let template = parse_leniently(balanced_actions(codes))?;
    for read in flow::analyze(&template).reads {
        if read.path.last().and_then(Step::key) == Some(PROBE) {
            return Some(read.path.prefix(read.path.len() - 1));
        }
    }
    None
}

/// Whether a character can be part of a field's name in a template.
pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Returns the end of `code` that a field can follow: nothing, `$x.a`, `.a.b` or `(index .a 0).b`.
fn last_operand(code: &str) -> &str {
    let mut depth = 0_usize;
    for (offset, character) in code.char_indices().rev() {
        let is_in_chain = is_name_character(character) || matches!(character, '.' | '$');
        match character {
            ')' => depth += 1,
            '(' if depth > 0 => depth -= 1,
            _ if depth > 0 || is_in_chain => {}
            _ => return &code[offset + character.len_utf8()..],
        }
    }
    code
}

/// Returns the code of each action that can change dot or a variable.
fn structural_actions(text: &str) -> Vec<&str> {
    let mut codes = Vec::new();
    for rest in text.split("{{").skip(1) {
        let code = if let Some((code, _)) = rest.split_once("}}") {
            code.trim_matches('-')
        } else {
            // An action that is never closed ends with its line.
            let line = rest.lines().next().unwrap_or_default();
            line.trim_start_matches('-')
        };

        let may_assign = code.contains('=');
        if may_assign || opens_block(code) || matches!(keyword(code), "else" | "end" | "template") {
            codes.push(code);
        }
    }
    codes
}

/// Returns the first word of an action.
fn keyword(code: &str) -> &str {
    let code = code.trim_start_matches('-').trim_start();
    let mut words = code.split(|character| !is_name_character(character));
    words.next().unwrap_or_default()
}

fn opens_block(code: &str) -> bool {
    matches!(keyword(code), "if" | "with" | "range" | "block" | "define")
}

/// Returns whole actions, with exactly one `end` for each block.
fn balanced_actions(codes: Vec<&str>) -> Vec<String> {
    let mut actions = Vec::new();
    let mut depth = 0_usize;
    for code in codes {
        match keyword(code) {
            "end" if depth == 0 => continue,
            "end" => depth -= 1,
            _ if opens_block(code) => depth += 1,
            _ => {}
        }
        // clusterctl turns `$$` into `$`.
        actions.push(action(&code.replace("$$", "$")));
    }

    for _ in 0..depth {
        actions.push(action("end"));
    }
    actions
}

fn action(code: &str) -> String {
    ["{{ ", code, " }}"].concat()
}

/// Parses a template. An action that does not parse is replaced by one that keeps the structure of
/// the blocks and reads nothing.
fn parse_leniently(mut actions: Vec<String>) -> Option<Template> {
    for _ in 0..MAX_REPAIRS {
        let error = match gotemplate::parse(&actions.concat(), &gotemplate::Options::default()) {
            Ok(template) => return Some(template),
            Err(error) => error,
        };

        let broken = action_at(&mut actions, error.span.start as usize)?;
        let code = broken.trim_start_matches('{');
        *broken = match keyword(code) {
            "if" => action("if 1"),
            "end" => action("end"),
            _ if opens_block(code) => action("with 1"),
            _ => String::new(),
        };
    }
    None
}

/// Returns the action that contains an offset into the joined actions.
fn action_at(actions: &mut [String], offset: usize) -> Option<&mut String> {
    let mut end = 0;
    for action in actions {
        end += action.len();
        if end > offset {
            return Some(action);
        }
    }
    None
}
