//! Translates Go's regular expressions to JavaScript's, which editors use for JSON Schema.

/// The characters that mean the same after a backslash in both languages.
const SHARED_ESCAPES: &str = r"dDwWsSbBtnrfv^$\.*+?()[]{}|/";

/// The escapes that stand for a set of characters.
const SHORTHAND_CLASSES: [&str; 6] = [r"\d", r"\D", r"\w", r"\W", r"\s", r"\S"];

/// Translates a pattern for JavaScript's strict Unicode mode. Returns `None` if it uses syntax
/// that only Go has.
pub(super) fn to_ecma_pattern(pattern: &str) -> Option<String> {
    if has_go_only_brackets(pattern) {
        return None;
    }

    let mut result = String::new();
    let mut is_in_class = false;
    let mut is_in_repetition = false;
    let mut characters = pattern.chars();
    while let Some(character) = characters.next() {
        let rest = characters.as_str();
        match character {
            '\\' => {
                let escaped = characters.next()?;
                if SHARED_ESCAPES.contains(escaped) || (escaped == '-' && is_in_class) {
                    result.push('\\');
                } else if !escaped.is_ascii_punctuation() {
                    return None;
                }
                result.push(escaped);
            }
            // Go reads a stray brace or bracket, and a dash next to `\w` or the like, as an
            // ordinary character. JavaScript rejects them unless they are escaped.
            '-' if is_in_class && is_next_to_shorthand(&result, rest) => result.push_str(r"\-"),
            '[' if is_in_class => result.push_str(r"\["),
            ']' if !is_in_class => result.push_str(r"\]"),
            '{' if !is_in_class && !starts_repetition(rest) => result.push_str(r"\{"),
            '}' if !is_in_class && !is_in_repetition => result.push_str(r"\}"),
            _ => {
                match character {
                    '[' => is_in_class = true,
                    ']' => is_in_class = false,
                    '{' if !is_in_class => is_in_repetition = true,
                    '}' => is_in_repetition = false,
                    _ => {}
                }
                result.push(character);
            }
        }
    }
    Some(result)
}

/// Whether the pattern has flags, a named group, a POSIX class, or a class that starts with `]`.
fn has_go_only_brackets(pattern: &str) -> bool {
    let mut special_groups = pattern.split("(?").skip(1);
    special_groups.any(|group| !group.starts_with(':'))
        || pattern.contains("[:")
        || pattern.contains("[]")
        || pattern.contains("[^]")
}

fn is_next_to_shorthand(before: &str, after: &str) -> bool {
    SHORTHAND_CLASSES
        .iter()
        .any(|class| before.ends_with(class) || after.starts_with(class))
}

/// Whether the text after an opening brace starts with `n}`, `n,}` or `n,m}`.
fn starts_repetition(after_brace: &str) -> bool {
    let Some((counts, _)) = after_brace.split_once('}') else {
        return false;
    };
    let (min, max) = counts.split_once(',').unwrap_or((counts, ""));
    let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    !min.is_empty() && is_digits(min) && is_digits(max)
}

#[cfg(test)]
mod tests {
    use super::to_ecma_pattern;

    #[test]
    fn a_pattern_is_one_that_javascript_compiles_or_is_left_out() {
        let same = r"^(?:[a-z0-9\-]{1,63}\.)+\d{2,}$";
        assert_eq!(to_ecma_pattern(same).as_deref(), Some(same));
        assert_eq!(
            to_ecma_pattern(r"a\-b\_c{x}][\w-[.]").as_deref(),
            Some(r"a-b_c\{x\}\][\w\-\[.]")
        );
        for go_only in ["(?i)a", "[[:alpha:]]", r"\Aa\z", r"\pL", r"\Q.\E", "[]a]"] {
            assert_eq!(to_ecma_pattern(go_only), None, "{go_only}");
        }
    }
}
