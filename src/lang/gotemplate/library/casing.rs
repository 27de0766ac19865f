//! Upper and lower case, and the naming conventions.

use crate::lang::gotemplate::runtime::{Call, Datum, Outcome};
use crate::lang::gotemplate::text::{self, lower, upper};

functions! { FUNCTIONS:
    ["upper"](String) -> String = |call| recase(call, |_, character| upper(character));
    ["lower"](String) -> String = |call| recase(call, |_, character| lower(character));
    ["title"](String) -> String = |call| recase(call, title);
    ["untitle"](String) -> String =
        |call| recase(call, |before, character| if before.is_whitespace() { lower(character) } else { character });
    ["swapcase"](String) -> String =
        |call| recase(call, |_, character| if character.is_lowercase() { upper(character) } else { lower(character) });
    ["camelcase"](String) -> String =
        |call| call.string(pascal_case(&characters(call, text::runes(call.text(0)))?));
    ["snakecase"](String) -> String =
        |call| call.string(lower_case_words(&characters(call, call.text(0).chars())?, '_'));
    ["kebabcase"](String) -> String =
        |call| call.string(lower_case_words(&characters(call, call.text(0).chars())?, '-'));
}

/// Maps each character, given the one before it.
fn recase<'a>(call: &Call<'_, 'a>, map: fn(char, char) -> char) -> Outcome<Datum<'a>> {
    call.charge(call.text(0).len() / 4)?;
    let mut before = ' ';
    let mapped = text::runes(call.text(0))
        .map(|character| map(std::mem::replace(&mut before, character), character));
    call.string(mapped.collect::<String>())
}

fn title(before: char, character: char) -> char {
    let starts_word = if before.is_ascii() {
        !text::is_word(before)
    } else {
        before.is_whitespace()
    };
    if starts_word {
        upper(character)
    } else {
        character
    }
}

fn characters(call: &Call, source: impl Iterator<Item = char>) -> Outcome<Vec<char>> {
    call.charge(2 * call.text(0).len())?;
    Ok(source.collect())
}

fn is_connector(character: char) -> bool {
    matches!(character, '-' | '_') || character.is_whitespace()
}

/// Drops the one connector before each word but the first, and lowers the rest of a word's leading capitals.
fn pascal_case(text: &[char]) -> String {
    let Some(first) = text.iter().position(|character| !is_connector(*character)) else {
        // Sprig repeats the last character of a text that has only connectors.
        return text.iter().chain(text.last()).collect();
    };
    let mut result: String = text[..first].iter().collect();
    let mut in_capitals = false;
    for (index, &character) in text.iter().enumerate().skip(first) {
        if !is_connector(character) && (index == first || is_connector(text[index - 1])) {
            if index > first {
                result.pop();
            }
            in_capitals = character.is_uppercase();
            result.push(upper(character));
        } else {
            in_capitals &= character.is_uppercase();
            result.push(if in_capitals {
                lower(character)
            } else {
                character
            });
        }
    }
    result
}

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Connector,
    Punctuation,
    Capitalised,
    Lower,
    Number,
    Other,
}

/// A letter, but not a Han one.
fn is_alphabetic(character: char) -> bool {
    text::is_letter(character)
        && !matches!(character, '\u{3400}'..='\u{4D85}' | '\u{4E00}'..='\u{9FCC}' | '\u{20000}'..='\u{2B81D}')
}

fn is_small(character: char) -> bool {
    is_alphabetic(character) && !character.is_uppercase()
}

fn is_other(character: char) -> bool {
    !(is_connector(character)
        || is_alphabetic(character)
        || character.is_numeric()
        || text::is_punctuation(character))
}

/// The kind and the length of the word that a text starts with.
fn first_word(text: &[char]) -> Option<(Word, usize)> {
    let run = |belongs: fn(char) -> bool| {
        1 + text[1..]
            .iter()
            .take_while(|character| belongs(**character))
            .count()
    };
    Some(match *text.first()? {
        first if is_connector(first) => (Word::Connector, run(is_connector)),
        first if text::is_punctuation(first) => (Word::Punctuation, run(text::is_punctuation)),
        first if first.is_uppercase() => match run(char::is_uppercase) {
            1 => (Word::Capitalised, run(is_small)),
            // In `HTTPServer` the last capital starts the next word.
            capitals => (
                Word::Capitalised,
                capitals - usize::from(text.get(capitals).copied().is_some_and(is_small)),
            ),
        },
        first if is_alphabetic(first) => (Word::Lower, run(is_small)),
        first if first.is_numeric() => (Word::Number, run(char::is_numeric)),
        _ => (Word::Other, run(is_other)),
    })
}

/// Replaces each undecodable character by the next real one, or else the last, whose word it joins.
fn without_gaps(text: &[char]) -> Vec<char> {
    let is_real = |character: &char| {
        *character != char::REPLACEMENT_CHARACTER && text::stray_byte(*character).is_none()
    };
    let mut filled = text.to_vec();
    let mut neighbour = text
        .iter()
        .copied()
        .rfind(is_real)
        .unwrap_or(char::REPLACEMENT_CHARACTER);
    for character in filled.iter_mut().rev() {
        neighbour = Some(*character).filter(is_real).unwrap_or(neighbour);
        *character = neighbour;
    }
    filled
}

fn lower_case_words(original: &[char], connector: char) -> String {
    let filled = without_gaps(original);
    let (mut text, mut original) = (&filled[..], original.iter().copied());
    let mut result = String::new();
    let mut before = Word::Connector;
    // A number that starts a word takes the lower-case letters and digits after it along: `http_2xx`.
    let mut in_numbered_word = false;
    while let Some((kind, length)) = first_word(text) {
        let rest = &text[length..];
        let is_break = |kind| matches!(kind, Word::Connector | Word::Punctuation);
        let continues = in_numbered_word && matches!(kind, Word::Lower | Word::Number);
        let is_suffix = kind == Word::Number
            && !is_break(before)
            && !rest.first().copied().is_some_and(is_small);
        if !(continues || is_suffix || is_break(before) || is_break(kind)) {
            result.push(connector);
        }
        in_numbered_word = continues || (kind == Word::Number && !is_suffix);
        result.extend(original.by_ref().take(length).map(|character| match kind {
            Word::Connector if is_connector(character) => connector,
            Word::Connector | Word::Capitalised => lower(text::rune(character)),
            _ => character,
        }));
        (before, text) = (kind, rest);
    }
    result
}
