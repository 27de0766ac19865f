//! Explains why Go rejects a pattern.

use regex::Regex;
use regex_syntax::ast::ErrorKind;
use regex_syntax::ast::parse::ParserBuilder;

use super::translate::translate;

/// Returns the reason why Go is certain to reject the pattern.
///
/// Returns `None` for a valid pattern, and also when the reason is not one that is known for sure.
pub fn rejection_reason(pattern: &str) -> Option<&'static str> {
    if translate(pattern).is_some() {
        return None;
    }

    // Go reads `\1` as an octal escape only if another octal digit follows it.
    let back_reference = Regex::new(r"(^|[^\\])(\\\\)*\\([89]|[1-7]([^0-7]|$))").ok()?;
    if back_reference.is_match(pattern) {
        return Some("Go does not support back-references");
    }

    // The translator gives no reason, so Rust's parser is asked for one.
    let Err(error) = ParserBuilder::new().octal(true).build().parse(pattern) else {
        if is_valid_with_small_counts(pattern) {
            return Some("it repeats something more than 1,000 times");
        }
        return None;
    };

    match error.kind() {
        ErrorKind::UnsupportedLookAround => Some("Go does not support look-ahead or look-behind"),
        ErrorKind::ClassUnclosed => Some("a `[` is not closed"),
        ErrorKind::GroupUnclosed => Some("a `(` is not closed"),
        ErrorKind::GroupUnopened => Some("a `)` has no matching `(`"),
        ErrorKind::ClassRangeInvalid | ErrorKind::RepetitionCountInvalid => {
            Some("a range ends before it starts")
        }
        // Go allows a repetition directly after flags such as `(?i)`, and Rust does not.
        ErrorKind::RepetitionMissing if !pattern.contains("(?") => {
            Some("a repetition operator such as `*` has nothing to repeat")
        }
        ErrorKind::EscapeUnexpectedEof => Some("it ends with an incomplete backslash escape"),
        _ => None,
    }
}

/// Returns whether the pattern is valid once every count is `{1}`, so that its counts are to blame.
fn is_valid_with_small_counts(pattern: &str) -> bool {
    let Ok(count) = Regex::new(r"\{\d+(,\d*)?\}") else {
        return false;
    };
    translate(&count.replace_all(pattern, "{1}")).is_some()
}

#[cfg(test)]
mod tests {
    use super::rejection_reason;

    #[test]
    fn only_an_invalid_pattern_has_a_reason() {
        assert_eq!(
            rejection_reason("a(?!b)"),
            Some("Go does not support look-ahead or look-behind")
        );
        assert_eq!(
            rejection_reason(r"(a)\1"),
            Some("Go does not support back-references")
        );
        assert_eq!(rejection_reason(r"a\\1\12"), None);
        assert_eq!(rejection_reason("a{1000}"), None);
        assert!(rejection_reason("a{1001}").is_some());
    }
}
