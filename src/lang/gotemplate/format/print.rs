//! Prints values in their default format, which is that of `%v`.

use super::printer::Printer;
use crate::lang::gotemplate::runtime::{GoValue, Runtime, RuntimeResult};

/// Go's `fmt.Sprint`, which puts a space between two values only if neither is a string.
pub fn print(runtime: &Runtime, values: &[GoValue]) -> RuntimeResult<String> {
    let mut text = String::new();
    let mut printer = Printer::new(runtime, &mut text);

    let mut after_non_string = false;
    for value in values {
        let is_non_string = value.as_str().is_none();
        if after_non_string && is_non_string {
            printer.out.push(' ');
        }
        printer.print_argument(*value, 'v')?;
        after_non_string = is_non_string;
    }
    Ok(text)
}

/// Go's `fmt.Sprintln` without the line break, which always puts a space between two values.
pub fn print_spaced(runtime: &Runtime, values: &[GoValue]) -> RuntimeResult<String> {
    let mut text = String::new();
    let mut printer = Printer::new(runtime, &mut text);

    for (index, value) in values.iter().enumerate() {
        if index > 0 {
            printer.out.push(' ');
        }
        printer.print_argument(*value, 'v')?;
    }
    Ok(text)
}

/// Appends the value of an action such as `{{ .x }}` to the template's output.
pub fn print_action(runtime: &Runtime, out: &mut String, value: GoValue) -> RuntimeResult<()> {
    let mut printer = Printer::new(runtime, out);
    printer.in_action = true;
    printer.print_argument(value, 'v')
}
