//! Reads a format string: flags, widths, argument indexes and the complaints about them.

use super::{Printer, Spec};
use crate::lang::gotemplate::NoteKind;
use crate::lang::gotemplate::runtime::{Datum, Outcome, Runtime};

/// Go takes no width, precision or index much beyond this.
const LARGEST_NUMBER: usize = 1_000_000;

pub fn printf(runtime: &Runtime, format: &str, arguments: &[Datum]) -> Outcome<String> {
    let mut text = String::with_capacity(format.len() + 16 * arguments.len());
    let printer = Printer::new(runtime, &mut text);
    Formatter {
        printer,
        rest: format,
        arguments,
        next: 0,
        indexed: false,
        bad_index: false,
    }
    .run()?;
    Ok(text)
}

struct Formatter<'p, 'a, 'd> {
    printer: Printer<'p, 'a>,
    rest: &'p str,
    arguments: &'p [Datum<'d>],
    next: usize,
    /// Whether any directive chose an argument by index. If so, none counts as left over.
    indexed: bool,
    bad_index: bool,
}

impl Formatter<'_, '_, '_> {
    fn run(mut self) -> Outcome<()> {
        while let Some((literal, rest)) = self.rest.split_once('%') {
            self.printer.out.push_str(literal);
            self.rest = rest;
            self.printer.runtime.charge(1)?;
            self.directive()?;
        }
        self.printer.out.push_str(self.rest);
        if !self.indexed && self.next < self.arguments.len() {
            self.left_over()?;
        }
        Ok(())
    }

    fn complain(&mut self, verb: Option<char>, problem: &str) {
        self.printer.note(NoteKind::BadFormat);
        self.printer.out.push_str("%!");
        self.printer.out.extend(verb);
        self.printer.out.push_str(problem);
    }

    fn left_over(&mut self) -> Outcome<()> {
        self.printer.spec = Spec::default();
        self.complain(None, "(EXTRA ");
        for (index, argument) in self.arguments[self.next..].iter().enumerate() {
            self.printer
                .out
                .extend([if index > 0 { ", " } else { "" }, argument.go_type()]);
            if !argument.is_nil() {
                self.printer.out.push('=');
                self.printer.argument(*argument, 'v')?;
            }
        }
        self.printer.out.push(')');
        Ok(())
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.rest
            .strip_prefix(wanted)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn directive(&mut self) -> Outcome<()> {
        self.bad_index = false;
        let mut spec = self.flags();
        let mut after_index = self.index()?;
        if self.eat('*') {
            let width = self.star("(BADWIDTH)", |_| true).unwrap_or(0);
            spec.width = width.unsigned_abs() as usize;
            spec.minus |= width < 0;
            after_index = false;
        } else if let Some(width) = number(&mut self.rest) {
            spec.width = width;
            self.bad_index |= after_index;
        }
        if self.rest.len() > 1 && self.eat('.') {
            self.bad_index |= after_index;
            after_index = self.index()?;
            if self.eat('*') {
                spec.precision = self
                    .star("(BADPREC)", |precision| precision >= 0)
                    .map(|precision| precision as usize);
                after_index = false;
            } else {
                spec.precision = Some(number(&mut self.rest).unwrap_or(0));
            }
        }
        if !after_index {
            self.index()?;
        }
        self.verb(spec)
    }

    fn flags(&mut self) -> Spec {
        let flags;
        (flags, self.rest) = self.rest.split_at(
            self.rest.len()
                - self
                    .rest
                    .trim_start_matches(['+', '-', '#', ' ', '0'])
                    .len(),
        );
        let [plus, minus, sharp, space, zero] =
            ['+', '-', '#', ' ', '0'].map(|flag| flags.contains(flag));
        Spec {
            plus,
            minus,
            sharp,
            space,
            zero,
            ..Spec::default()
        }
    }

    fn verb(&mut self, mut spec: Spec) -> Outcome<()> {
        let mut characters = self.rest.chars();
        let verb = characters.next();
        self.rest = characters.as_str();
        match (verb, self.arguments.get(self.next)) {
            (None, _) => self.complain(None, "(NOVERB)"),
            (Some('%'), _) => self.printer.out.push('%'),
            _ if self.bad_index => self.complain(verb, "(BADINDEX)"),
            (_, None) => self.complain(verb, "(MISSING)"),
            (Some(verb), Some(argument)) => {
                if matches!(verb, 'v' | 'w') {
                    spec.go_syntax = std::mem::take(&mut spec.sharp);
                    spec.field_names = std::mem::take(&mut spec.plus);
                }
                self.printer.spec = spec;
                self.next += 1;
                self.printer.argument(*argument, verb)?;
            }
        }
        Ok(())
    }

    /// Takes `[n]` if it is next. Tells whether it held a number.
    fn index(&mut self) -> Outcome<bool> {
        if !self.eat('[') {
            return Ok(false);
        }
        self.indexed = true;
        let enclosed = self.rest.split_once(']').filter(|_| self.rest.len() > 1);
        let Some((mut inside, rest)) = enclosed else {
            self.bad_index = true;
            return self
                .printer
                .runtime
                .charge_bytes(self.rest.len())
                .map(|()| false);
        };
        self.rest = rest;
        let index = number(&mut inside).filter(|_| inside.is_empty());
        match index.filter(|index| (1..=self.arguments.len()).contains(index)) {
            Some(index) => self.next = index - 1,
            None => self.bad_index = true,
        }
        Ok(index.is_some())
    }

    /// A width or a precision taken from the arguments.
    fn star(&mut self, problem: &str, allowed: fn(i128) -> bool) -> Option<i128> {
        let argument = self.arguments.get(self.next);
        self.next += usize::from(argument.is_some());
        let number = argument.and_then(|argument| argument.as_integer());
        let number =
            number.filter(|number| number.abs() <= LARGEST_NUMBER as i128 && allowed(*number));
        if number.is_none() {
            self.complain(None, problem);
        }
        number
    }
}

/// Takes leading digits. Too many of them swallow the whole text, as in Go.
fn number(text: &mut &str) -> Option<usize> {
    let mut number = None;
    while let Some(digit) = text.chars().next().and_then(|digit| digit.to_digit(10)) {
        if number > Some(LARGEST_NUMBER) {
            *text = "";
            return None;
        }
        number = Some(number.unwrap_or(0) * 10 + digit as usize);
        *text = &text[1..];
    }
    number
}
