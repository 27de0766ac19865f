//! What a field at the cursor of a half-typed template is a field of.
//!
//! The template is cut down to the actions that move dot or bind variables, with a read of a made-up field where the
//! cursor is. The usual analysis then says at which path that field is read.

use crate::lang::gotemplate::{self, flow};
use crate::value::Path;

/// Stands at the cursor. It is a valid name in YAML and in a template.
pub const PROBE: &str = "varscopeProbe";
const MAX_REPAIRS: usize = 32;

/// The path of the value whose field is being typed between `before` and `after`.
pub fn parent(before: &str, after: &str) -> Option<Path> {
    let opening = before
        .rfind("{{")
        .filter(|&opening| !before[opening..].contains("}}"))?;
    let typed = &before[opening + 2..];
    let operand = last_operand(
        typed
            .trim_end_matches(is_name_character)
            .strip_suffix('.')?,
    );

    let mut actions: Vec<&str> = actions_of(&before[..opening]).collect();
    let probe = format!("{operand}.{PROBE}");
    // The action at the cursor keeps its part in the structure, but its pipeline sees the dot from outside.
    match keyword(typed) {
        "else" => actions.extend(["else", &probe]),
        "if" | "with" | "range" | "block" => actions.extend([&probe, "if 1"]),
        _ => actions.push(&probe),
    }
    actions.extend(actions_of(after));

    let reads = flow::analyze(&parse_leniently(balanced(actions))?).reads;
    let probed = reads
        .into_iter()
        .find(|read| read.path.last().and_then(|step| step.key()) == Some(PROBE))?;
    Some(probed.path.prefix(probed.path.len() - 1))
}

pub fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The end of `code` that a field can follow: nothing, `$x.a`, `.a.b` or `(index .a 0).b`.
fn last_operand(code: &str) -> &str {
    let mut depth = 0_usize;
    let outside = code.char_indices().rev().find(|&(_, character)| {
        match character {
            ')' => depth += 1,
            '(' if depth > 0 => depth -= 1,
            _ => {
                return depth == 0
                    && !is_name_character(character)
                    && !matches!(character, '.' | '$');
            }
        }
        false
    });
    &code[outside.map_or(0, |(offset, character)| offset + character.len_utf8())..]
}

/// The code of each action that bears on dot or a variable. An action that is never closed ends with its line.
fn actions_of(text: &str) -> impl Iterator<Item = &str> {
    let codes = text
        .split("{{")
        .skip(1)
        .map(|rest| match rest.split_once("}}") {
            Some((code, _)) => code.trim_matches('-'),
            None => rest
                .lines()
                .next()
                .unwrap_or_default()
                .trim_start_matches('-'),
        });
    codes.filter(|code| {
        opens_block(code)
            || matches!(keyword(code), "else" | "end" | "template")
            || code.contains('=')
    })
}

fn keyword(code: &str) -> &str {
    code.trim_start_matches('-')
        .trim_start()
        .split(|character| !is_name_character(character))
        .next()
        .unwrap_or_default()
}

fn opens_block(code: &str) -> bool {
    matches!(keyword(code), "if" | "with" | "range" | "block" | "define")
}

/// Whole actions, with an `end` for each block and no more.
fn balanced(codes: Vec<&str>) -> Vec<String> {
    let (mut actions, mut depth) = (Vec::new(), 0_usize);
    for code in codes {
        match keyword(code) {
            "end" if depth == 0 => continue,
            "end" => depth -= 1,
            _ => depth += usize::from(opens_block(code)),
        }
        // clusterctl turns `$$` into `$`.
        actions.push(action(&code.replace("$$", "$")));
    }
    actions.extend(std::iter::repeat_n(action("end"), depth));
    actions
}

fn action(code: &str) -> String {
    ["{{ ", code, " }}"].concat()
}

/// Takes the meaning out of each action that does not parse, and leaves the blocks as they are.
fn parse_leniently(mut actions: Vec<String>) -> Option<gotemplate::Template> {
    for _ in 0..MAX_REPAIRS {
        let error = match gotemplate::parse(&actions.concat(), &gotemplate::Options::default()) {
            Ok(template) => return Some(template),
            Err(error) => error,
        };
        let mut end = 0;
        let faulty = actions.iter_mut().find(|action| {
            end += action.len();
            end > error.span.start as usize
        })?;
        let code = faulty.trim_start_matches('{');
        *faulty = match keyword(code) {
            "if" => action("if 1"),
            "end" => action("end"),
            _ if opens_block(code) => action("with 1"),
            _ => String::new(),
        };
    }
    None
}
