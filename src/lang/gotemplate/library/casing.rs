//! Sprig's functions for upper and lower case, and for conventions such as `snake_case`.

use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::runtime::RuntimeResult;
use crate::lang::gotemplate::text::{self, to_lower, to_upper};

functions! { FUNCTIONS:
    ["upper"](String) -> String = |call| change_case(call, |_, character| to_upper(character));
    ["lower"](String) -> String = |call| change_case(call, |_, character| to_lower(character));
    ["title"](String) -> String = |call| change_case(call, title);
    ["untitle"](String) -> String = |call| change_case(call, untitle);
    ["swapcase"](String) -> String = |call| change_case(call, |_, character| swap(character));
    ["camelcase"](String) -> String = camel_case;
    ["snakecase"](String) -> String = |call| lower_case_words(call, '_');
    ["kebabcase"](String) -> String = |call| lower_case_words(call, '-');
}

/// Replaces each character of the argument with `change(previous, character)`.
fn change_case<'a>(call: &Call<'_, 'a>, change: fn(char, char) -> char) -> CallResult<'a> {
    let text = call.text(0);
    call.charge(text.len() / 4)?;

    let mut changed = String::with_capacity(text.len());
    let mut previous = ' ';
    for character in text::runes(text) {
        changed.push(change(previous, character));
        previous = character;
    }
    call.new_string(changed)
}

fn title(previous: char, character: char) -> char {
    // Outside ASCII, Go counts only spaces as separating words.
    let starts_word = if previous.is_ascii() {
        !text::is_word(previous)
    } else {
        previous.is_whitespace()
    };

    if starts_word {
        to_upper(character)
    } else {
        character
    }
}

fn untitle(previous: char, character: char) -> char {
    if previous.is_whitespace() {
        to_lower(character)
    } else {
        character
    }
}

fn swap(character: char) -> char {
    if character.is_lowercase() {
        to_upper(character)
    } else {
        to_lower(character)
    }
}

/// Charges for splitting the argument into words, and returns it.
fn text_to_split<'a>(call: &Call<'_, 'a>) -> RuntimeResult<&'a str> {
    let text = call.text(0);
    call.charge(2 * text.len())?;
    Ok(text)
}

/// Returns whether a character joins words, as in `a-b`, `a_b` and `a b`.
fn is_connector(character: char) -> bool {
    matches!(character, '-' | '_') || character.is_whitespace()
}

/// Converts to `PascalCase`, which is what sprig's `camelcase` produces despite its name.
fn camel_case<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let text = text_to_split(call)?;
    let words = text.trim_start_matches(is_connector);

    // Leading connectors are kept.
    let mut result = text[..text.len() - words.len()].to_owned();

    // Sprig repeats the last character of a text that has only connectors.
    if words.is_empty() {
        result.extend(text.chars().next_back());
    }

    let mut after_connector = false;
    let mut in_leading_capitals = false;
    for (index, character) in text::runes(words).enumerate() {
        let starts_word = index == 0 || (after_connector && !is_connector(character));

        if starts_word {
            // Only the one connector directly before a word is dropped.
            if after_connector {
                result.pop();
            }
            in_leading_capitals = character.is_uppercase();
            result.push(to_upper(character));
        } else if in_leading_capitals && character.is_uppercase() {
            // `HTTP_server` becomes `HttpServer`.
            result.push(to_lower(character));
        } else {
            in_leading_capitals = false;
            result.push(character);
        }
        after_connector = is_connector(character);
    }
    call.new_string(result)
}

/// The kinds of run that `snakecase` and `kebabcase` split a text into.
#[derive(Clone, Copy, PartialEq)]
enum WordKind {
    Connector,
    Punctuation,
    Capitalized,
    Lower,
    Number,
    Other,
}

impl WordKind {
    /// Returns whether this run already separates its neighbors, so that they need no connector.
    fn is_separator(self) -> bool {
        matches!(self, WordKind::Connector | WordKind::Punctuation)
    }
}

/// Returns whether a character is a letter other than a Han one.
fn is_alphabetic(character: char) -> bool {
    let is_han = matches!(
        character,
        '\u{3400}'..='\u{4D85}' | '\u{4E00}'..='\u{9FCC}' | '\u{20000}'..='\u{2B81D}'
    );
    text::is_letter(character) && !is_han
}

fn is_small_letter(character: char) -> bool {
    is_alphabetic(character) && !character.is_uppercase()
}

fn starts_with_small_letter(text: &[char]) -> bool {
    text.first().copied().is_some_and(is_small_letter)
}

fn is_other(character: char) -> bool {
    !(is_connector(character)
        || is_alphabetic(character)
        || character.is_numeric()
        || text::is_punctuation(character))
}

/// Returns the kind and the length of the word that a text starts with.
fn first_word(text: &[char]) -> Option<(WordKind, usize)> {
    let (&first, rest) = text.split_first()?;
    let length_while = |continues: fn(char) -> bool| {
        1 + rest
            .iter()
            .take_while(|character| continues(**character))
            .count()
    };

    let word = if is_connector(first) {
        (WordKind::Connector, length_while(is_connector))
    } else if text::is_punctuation(first) {
        (WordKind::Punctuation, length_while(text::is_punctuation))
    } else if first.is_uppercase() {
        let length = match length_while(char::is_uppercase) {
            1 => length_while(is_small_letter),
            // In `HTTPServer`, the last capital starts the next word.
            capitals if starts_with_small_letter(&text[capitals..]) => capitals - 1,
            capitals => capitals,
        };
        (WordKind::Capitalized, length)
    } else if is_alphabetic(first) {
        (WordKind::Lower, length_while(is_small_letter))
    } else if first.is_numeric() {
        (WordKind::Number, length_while(char::is_numeric))
    } else {
        (WordKind::Other, length_while(is_other))
    };
    Some(word)
}

/// Returns the characters by which a text is split into words.
///
/// A character that cannot be decoded joins the word of the next real one, or else of the last. So
/// it is replaced with that character here.
fn characters_for_splitting(text: &str) -> Vec<char> {
    let is_real = |character: &char| *character != char::REPLACEMENT_CHARACTER;
    let mut characters: Vec<char> = text::runes(text).collect();

    let last_real = characters.iter().copied().rfind(is_real);
    let mut neighbor = last_real.unwrap_or(char::REPLACEMENT_CHARACTER);
    for character in characters.iter_mut().rev() {
        if is_real(character) {
            neighbor = *character;
        } else {
            *character = neighbor;
        }
    }
    characters
}

/// Converts to lower-case words with `connector` between them.
fn lower_case_words<'a>(call: &Call<'_, 'a>, connector: char) -> CallResult<'a> {
    let text = text_to_split(call)?;
    let characters = characters_for_splitting(text);
    let mut rest = characters.as_slice();
    let mut originals = text.chars();

    let mut result = String::new();
    let mut previous = WordKind::Connector;
    let mut in_numbered_word = false;

    while let Some((kind, length)) = first_word(rest) {
        rest = &rest[length..];

        // A number that starts a word takes the small letters and digits after it along, as in
        // `http_2xx`. Any other number is the end of the word before it, as in `http2`.
        let continues_numbered_word =
            in_numbered_word && matches!(kind, WordKind::Lower | WordKind::Number);
        let is_number_suffix =
            kind == WordKind::Number && !previous.is_separator() && !starts_with_small_letter(rest);
        in_numbered_word =
            continues_numbered_word || (kind == WordKind::Number && !is_number_suffix);

        let joins_previous = continues_numbered_word || is_number_suffix;
        if !joins_previous && !previous.is_separator() && !kind.is_separator() {
            result.push(connector);
        }

        for character in originals.by_ref().take(length) {
            result.push(match kind {
                WordKind::Connector if is_connector(character) => connector,
                WordKind::Connector | WordKind::Capitalized => to_lower(text::rune(character)),
                _ => character,
            });
        }
        previous = kind;
    }
    call.new_string(result)
}
