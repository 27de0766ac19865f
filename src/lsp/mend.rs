//! Makes half-typed YAML parse, so that one broken line does not hide the rest. No line or column moves.

use std::borrow::Cow;

use crate::input::split;
use crate::yaml;

/// The text that may be parsed for one document, over all attempts. Large documents get fewer attempts.
const BUDGET_BYTES: usize = 4 << 20;
const MAX_ATTEMPTS: usize = 64;
/// How many lines before an error are suspected for each reason. A parser notices a fault only further on.
const SUSPECTS: usize = 3;

/// Each document of a text: its first line, from 1, its text, and whether it is plainly of this kind.
pub fn documents<'a>(text: &'a str, kind: &'a str) -> impl Iterator<Item = (u32, &'a str, bool)> {
    split::chunks(text.as_bytes(), 1).map(move |chunk| {
        (
            chunk.first_line,
            std::str::from_utf8(chunk.bytes).unwrap_or_default(),
            chunk.sniff("kind") == Some(kind),
        )
    })
}

/// Clusters stay as they are. A file may hold thousands, and only the one at the cursor is ever needed.
pub fn definitions(text: &str) -> String {
    documents(text, "Cluster")
        .map(|(_, text, is_cluster)| {
            if is_cluster {
                text.into()
            } else {
                document(text, None)
            }
        })
        .collect()
}

/// `typed` is the index of the line that holds the cursor, which is suspected first and never dropped.
pub fn document(text: &str, typed: Option<usize>) -> Cow<'_, str> {
    let Some(mut fault) = faulty_line(text) else {
        return text.into();
    };
    let mut lines: Vec<Cow<str>> = text.split('\n').map(Cow::from).collect();
    let mut attempts = (BUDGET_BYTES / text.len().max(1)).clamp(2, MAX_ATTEMPTS);
    loop {
        // If no single repair is enough, go on from the one that lets the parser get furthest.
        let mut best: Option<(usize, usize, String)> = None;
        for (index, repair) in repairs(&lines, fault, typed) {
            let Some(left) = attempts.checked_sub(1) else {
                return text.into();
            };
            attempts = left;
            let original = std::mem::replace(&mut lines[index], repair.clone().into());
            let attempt = lines.join("\n");
            let Some(reached) = faulty_line(&attempt) else {
                return attempt.into();
            };
            if best
                .as_ref()
                .is_none_or(|(furthest, ..)| reached > *furthest)
            {
                best = Some((reached, index, repair));
            }
            lines[index] = original;
        }
        let Some((reached, index, repair)) = best else {
            return text.into();
        };
        (fault, lines[index]) = (reached, repair.into());
    }
}

fn faulty_line(text: &str) -> Option<usize> {
    let offset = (yaml::parse_document(text).err()?.span.start as usize).min(text.len());
    Some(memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count())
}

/// Lines with what to put in their place, the least harmful first.
fn repairs(lines: &[Cow<str>], fault: usize, typed: Option<usize>) -> Vec<(usize, String)> {
    let backwards = || {
        (0..lines.len().min(fault + 1))
            .rev()
            .filter(|&index| !lines[index].trim().is_empty())
    };
    let typed = typed.filter(|&index| index < lines.len());
    let finish = |index: usize| Some((index, finished(&lines[index])?));
    let mut repairs: Vec<_> = typed.and_then(finish).into_iter().collect();
    let is_open = |index: &usize| !closers(&lines[*index]).is_empty();
    repairs.extend(
        backwards()
            .filter(is_open)
            .take(SUSPECTS)
            .filter_map(finish),
    );
    let nearest = backwards()
        .take(SUSPECTS)
        .filter(|&index| Some(index) != typed);
    repairs.extend(nearest.map(|index| (index, String::new())));
    repairs
}

/// The line with its quotes and brackets closed, or with the colon that a lone word lacks.
fn finished(line: &str) -> Option<String> {
    let (line, closers) = (line.trim_end(), closers(line));
    match closers.is_empty() {
        true => (!line.contains(':')).then(|| format!("{line}:")),
        false => Some(format!("{line}{closers}")),
    }
}

fn closers(line: &str) -> String {
    let (mut open, mut previous) = (Vec::new(), ':');
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        let starts_value = matches!(previous, ':' | '-' | ',' | '[' | '{');
        match (open.last().copied(), character) {
            (Some('"'), '\\') => _ = characters.next(),
            (Some('\''), '\'') if characters.next_if_eq(&'\'').is_some() => {}
            (Some(closer), _) if closer == character => _ = open.pop(),
            (Some('"' | '\''), _) => {}
            (_, '"' | '\'') if starts_value => open.push(character),
            (_, '[') if starts_value => open.push(']'),
            (_, '{') if starts_value || (previous == '$' && !open.is_empty()) => open.push('}'),
            _ => {}
        }
        if !character.is_whitespace() {
            previous = character;
        }
    }
    open.into_iter().rev().collect()
}
