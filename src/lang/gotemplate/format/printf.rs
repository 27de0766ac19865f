//! Reads a format string: its flags, widths, precisions and argument indexes.
//!
//! Go's `printf` never fails. It writes a marker such as `%!d(MISSING)` and carries on.

use super::printer::{Printer, Spec};
use crate::lang::gotemplate::output::NoteKind;
use crate::lang::gotemplate::runtime::{GoValue, Runtime, RuntimeResult};

/// Go accepts no width, precision or index much beyond this.
const MAX_NUMBER: usize = 1_000_000;

/// Go's `fmt.Sprintf`.
pub fn printf(runtime: &Runtime, format: &str, arguments: &[GoValue]) -> RuntimeResult<String> {
    let mut text = String::with_capacity(format.len() + 16 * arguments.len());

    let formatter = Formatter {
        printer: Printer::new(runtime, &mut text),
        rest: format,
        arguments,
        next_argument: 0,
        uses_indexes: false,
        has_bad_index: false,
    };
    formatter.run()?;

    Ok(text)
}

struct Formatter<'p, 'a, 'v> {
    printer: Printer<'p, 'a>,
    /// The part of the format string that has not been read yet.
    rest: &'p str,
    arguments: &'p [GoValue<'v>],
    next_argument: usize,
    /// Whether any directive chose an argument with `[n]`. If so, none counts as left over.
    uses_indexes: bool,
    /// Whether the current directive has an index that is malformed, misplaced or out of range.
    has_bad_index: bool,
}

impl Formatter<'_, '_, '_> {
    fn run(mut self) -> RuntimeResult<()> {
        while let Some((literal, rest)) = self.rest.split_once('%') {
            self.printer.out.push_str(literal);
            self.rest = rest;

            self.printer.runtime.charge(1)?;
            let spec = self.read_spec()?;
            self.print_verb(spec)?;
        }
        self.printer.out.push_str(self.rest);

        if !self.uses_indexes && self.next_argument < self.arguments.len() {
            self.print_extra_arguments()?;
        }
        Ok(())
    }

    fn write_error_marker(&mut self, verb: Option<char>, problem: &str) {
        self.printer.note(NoteKind::BadFormat);
        self.printer.out.push_str("%!");
        self.printer.out.extend(verb);
        self.printer.out.push_str(problem);
    }

    /// Prints the arguments that no verb used, as in `%!(EXTRA int=1, string=a)`.
    fn print_extra_arguments(&mut self) -> RuntimeResult<()> {
        self.printer.spec = Spec::default();
        self.write_error_marker(None, "(EXTRA ");

        for (index, argument) in self.arguments[self.next_argument..].iter().enumerate() {
            if index > 0 {
                self.printer.out.push_str(", ");
            }
            self.printer.out.push_str(argument.go_type());
            if !argument.is_nil() {
                self.printer.out.push('=');
                self.printer.print_argument(*argument, 'v')?;
            }
        }
        self.printer.out.push(')');
        Ok(())
    }

    /// Consumes `expected` if it is next, and returns whether it was.
    fn eat(&mut self, expected: char) -> bool {
        let Some(rest) = self.rest.strip_prefix(expected) else {
            return false;
        };
        self.rest = rest;
        true
    }

    /// Consumes everything between a `%` and its verb.
    fn read_spec(&mut self) -> RuntimeResult<Spec> {
        self.has_bad_index = false;
        let mut spec = self.read_flags();

        // An index belongs directly before a `*` or the verb, so `%[1]2d` and `%[1].2d` are errors.
        let mut after_index = self.read_index()?;

        if self.eat('*') {
            match self.take_integer_argument() {
                Some(width) => {
                    spec.width = width.unsigned_abs();
                    spec.minus |= width < 0;
                }
                None => self.write_error_marker(None, "(BADWIDTH)"),
            }
            after_index = false;
        } else if let Some(width) = take_number(&mut self.rest) {
            spec.width = width;
            self.has_bad_index |= after_index;
        }

        // A point at the very end of the format is read as the verb.
        if self.rest.len() > 1 && self.eat('.') {
            self.has_bad_index |= after_index;
            after_index = self.read_index()?;

            if self.eat('*') {
                match self.take_integer_argument() {
                    Some(precision @ 0..) => spec.precision = Some(precision.unsigned_abs()),
                    _ => self.write_error_marker(None, "(BADPREC)"),
                }
                after_index = false;
            } else {
                spec.precision = Some(take_number(&mut self.rest).unwrap_or(0));
            }
        }

        if !after_index {
            self.read_index()?;
        }
        Ok(spec)
    }

    fn read_flags(&mut self) -> Spec {
        let mut spec = Spec::default();

        while let Some(flag) = self.rest.chars().next() {
            match flag {
                '+' => spec.plus = true,
                '-' => spec.minus = true,
                '#' => spec.sharp = true,
                ' ' => spec.space = true,
                '0' => spec.zero = true,
                _ => break,
            }
            self.eat(flag);
        }
        spec
    }

    /// Consumes `[n]` if it is next, and selects that argument. Returns whether there was a number.
    fn read_index(&mut self) -> RuntimeResult<bool> {
        if !self.eat('[') {
            return Ok(false);
        }
        self.uses_indexes = true;

        // At the very end of the format, Go does not look for the closing bracket of `[]`.
        let enclosed = match self.rest {
            "]" => None,
            rest => rest.split_once(']'),
        };
        let Some((mut inside, rest)) = enclosed else {
            self.has_bad_index = true;
            self.printer.runtime.charge_bytes(self.rest.len())?;
            return Ok(false);
        };
        self.rest = rest;

        let position = match take_number(&mut inside) {
            Some(position) if inside.is_empty() => position,
            _ => {
                self.has_bad_index = true;
                return Ok(false);
            }
        };

        if (1..=self.arguments.len()).contains(&position) {
            self.next_argument = position - 1;
        } else {
            self.has_bad_index = true;
        }
        Ok(true)
    }

    /// Takes the argument for a `*`. Returns `None` unless it is an integer of a sensible size.
    fn take_integer_argument(&mut self) -> Option<isize> {
        let argument = self.arguments.get(self.next_argument)?;
        self.next_argument += 1;

        let number = isize::try_from(argument.as_integer()?).ok()?;
        (number.unsigned_abs() <= MAX_NUMBER).then_some(number)
    }

    /// Consumes the verb, and prints the next argument with it.
    fn print_verb(&mut self, mut spec: Spec) -> RuntimeResult<()> {
        let mut characters = self.rest.chars();
        let verb = characters.next();
        self.rest = characters.as_str();

        match (verb, self.arguments.get(self.next_argument)) {
            (None, _) => self.write_error_marker(None, "(NOVERB)"),
            (Some('%'), _) => self.printer.out.push('%'),
            _ if self.has_bad_index => self.write_error_marker(verb, "(BADINDEX)"),
            (_, None) => self.write_error_marker(verb, "(MISSING)"),
            (Some(verb), Some(argument)) => {
                // With these verbs, `#` and `+` have other meanings in place of their usual ones.
                if matches!(verb, 'v' | 'w') {
                    spec.go_syntax = spec.sharp;
                    spec.field_names = spec.plus;
                    spec.sharp = false;
                    spec.plus = false;
                }

                self.printer.spec = spec;
                self.next_argument += 1;
                self.printer.print_argument(*argument, verb)?;
            }
        }
        Ok(())
    }
}

/// Consumes leading digits. As in Go, a number that is too long consumes the whole text.
fn take_number(text: &mut &str) -> Option<usize> {
    let mut number = None;

    while let Some(digit @ b'0'..=b'9') = text.bytes().next() {
        let so_far = number.unwrap_or(0);
        if so_far > MAX_NUMBER {
            *text = "";
            return None;
        }
        number = Some(so_far * 10 + usize::from(digit - b'0'));
        *text = &text[1..];
    }
    number
}
