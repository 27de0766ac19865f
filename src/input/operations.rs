//! The operations that clusterctl has for placeholders. They look like the shell's, and differ in corners, in which this
//! follows the library that clusterctl uses, `drone/envsubst`.

use crate::text::Span;
use crate::value::placeholder;

const OPERATORS: [&str; 14] = [
    "^^", ",,", "##", "%%", "//", "/#", "/%", "^", ",", "#", "%", "/", ":", "",
];

fn split(operation: &str) -> (&str, &str) {
    operation.split_at(
        OPERATORS
            .iter()
            .find(|operator| operation.starts_with(**operator))
            .map_or(0, |it| it.len()),
    )
}

/// `None` when the operation is malformed.
pub fn apply(value: &str, operation: &str) -> Option<String> {
    if operation == placeholder::LENGTH_OPERATION {
        return Some(value.len().to_string());
    }
    let (operator, argument) = split(operation);
    let (first, rest) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
    let is_casing = operator.starts_with(['^', ',']);
    if is_casing != argument.is_empty() && !operator.is_empty() {
        return None;
    }
    Some(match operator {
        "" => value.to_owned(),
        "^^" => value.to_uppercase(),
        ",," => value.to_lowercase(),
        "^" => first.to_uppercase() + rest,
        "," => first.to_lowercase() + rest,
        "#" | "##" => without_start(value, argument, operator == "##"),
        // The end is trimmed by turning both around, so that a class in brackets does not work there.
        "%" | "%%" => reversed(&without_start(
            &reversed(value),
            &reversed(argument),
            operator == "%%",
        )),
        ":" => substring(value, argument).unwrap_or(value).to_owned(),
        _ => {
            let (from, to) = replacement(argument)?;
            match operator {
                "//" => value.replace(&from, &to),
                "/" => value.replacen(&from, &to, 1),
                _ if to.is_empty() => value.to_owned(),
                "/#" => value
                    .strip_prefix(&from)
                    .map_or_else(|| value.to_owned(), |rest| format!("{to}{rest}")),
                _ => value
                    .strip_suffix(&from)
                    .map_or_else(|| value.to_owned(), |rest| format!("{rest}{to}")),
            }
        }
    })
}

/// The first `${` on which clusterctl gives up.
pub fn first_malformed(text: &str) -> Option<Span> {
    let mut offset = 0;
    while let Some(start) = text[offset..].find('$').map(|found| offset + found) {
        offset = start
            + if text[start..].starts_with("$$") {
                2
            } else {
                1
            };
        let Some(body) = text[start..].strip_prefix("${") else {
            continue;
        };
        let after_name = body.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let has_default =
            after_name.len() < body.len() && placeholder::default_value(after_name).is_some();
        if !has_default
            && placeholder::parse_at(text, start).is_none_or(|it| apply("", it.operation).is_none())
        {
            return Some(Span::new(start, start + 2));
        }
    }
    None
}

fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}

/// The two sides of `from/to`, in which a backslash protects a slash or a backslash.
fn replacement(argument: &str) -> Option<(String, String)> {
    let (mut sides, mut characters) = (vec![String::new()], argument.chars().peekable());
    while let Some(character) = characters.next() {
        match character {
            '/' if sides.len() == 1 => sides.push(String::new()),
            '\\' => sides.last_mut()?.push(
                characters
                    .next_if(|next| matches!(next, '/' | '\\'))
                    .unwrap_or('\\'),
            ),
            other => sides.last_mut()?.push(other),
        }
    }
    let [from, to] = sides.try_into().ok()?;
    Some((from, to)).filter(|(from, _): &(String, String)| !from.is_empty())
}

fn substring<'a>(value: &'a str, argument: &str) -> Option<&'a str> {
    let (skip, take) = argument
        .split_once(':')
        .map_or((argument, None), |(skip, take)| (skip, Some(take)));
    let take: usize = take.map_or(Some(usize::MAX), |take| take.parse().ok())?;
    let start = skip.parse::<usize>().ok()?.min(value.len());
    value.get(start..start.saturating_add(take).min(value.len()))
}

/// Removes the shortest or the longest start that is not empty and matches a glob, in which `*` stops at a slash.
fn without_start(value: &str, glob: &str, is_longest: bool) -> String {
    let (mut pattern, mut characters, mut in_class) = (String::from("^(?s)"), glob.chars(), false);
    while let Some(character) = characters.next() {
        match (character, in_class) {
            ('*', false) => pattern += "[^/]*",
            ('?', false) => pattern += "[^/]",
            ('[', false) | (']', true) => {
                in_class = !in_class;
                pattern.push(character);
            }
            ('-' | '^', true) => pattern.push(character),
            ('\\', _) => pattern += &regex::escape(&characters.next().unwrap_or('\\').to_string()),
            _ => pattern += &regex::escape(&character.to_string()),
        }
    }
    let Ok(pattern) = regex::Regex::new(&(pattern + "$")) else {
        return value.to_owned();
    };
    let mut cuts = (1..=value.len())
        .filter(|&cut| value.is_char_boundary(cut) && pattern.is_match(&value[..cut]));
    value[if is_longest {
        cuts.next_back()
    } else {
        cuts.next()
    }
    .unwrap_or(0)..]
        .to_owned()
}
