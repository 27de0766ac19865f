//! The advice that two rules give when a shell script's `${NAME}` is mistaken for CEL.

/// Returns how to escape an expression, if it looks like a shell variable such as `HOME:-/root`.
pub fn escaping_help(expression: &str) -> Option<String> {
    // These characters start the operators of a shell's parameter expansion.
    let name = expression.split([':', '-', '#', '%', '/']).next()?;
    let is_shell_variable = name.starts_with(|first: char| first.is_ascii_uppercase())
        && name
            .bytes()
            .all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    if !is_shell_variable {
        return None;
    }
    Some(format!(
        "if this is a shell variable, write `${{\"${{{expression:.60}}}\"}}`"
    ))
}
