//! Chooses how to print a value from its type and the verb, and prints lists, maps and structs.

use super::printer::Printer;
use crate::lang::gotemplate::output::NoteKind;
use crate::lang::gotemplate::runtime::{GoValue, List, Map, RuntimeResult};
use crate::lang::gotemplate::version::Version;

const INTEGER_VERBS: &str = "vdboOxXcqU";
const FLOAT_VERBS: &str = "vbgGxXfFeE";

fn is_string_verb(verb: char) -> bool {
    matches!(verb, 'v' | 's' | 'q' | 'x' | 'X')
}

/// What is printed around the items of a list, a map or a struct.
struct Brackets {
    /// The name of the type, which `%#v` prints before braces in place of `open` and `close`.
    go_type: &'static str,
    open: &'static str,
    close: &'static str,
}

impl Printer<'_, '_> {
    /// Prints one whole argument. Some verbs apply only here, and not to the items inside it.
    pub fn print_argument(&mut self, value: GoValue, verb: char) -> RuntimeResult<()> {
        match verb {
            'T' | 'v' if value.is_nil() => {
                if verb == 'v' {
                    self.note(NoteKind::Nil);
                }
                self.pad("<nil>");
            }
            'T' => self.print_string(value.go_type(), 's'),
            // An address differs on each run, so a fixed one is printed.
            'p' if matches!(value.go_kind(), "map" | "slice" | "ptr") => {
                self.note(NoteKind::StandIn("printf"));
                self.pad("0xc000000000");
            }
            'p' | 'w' => self.print_bad_verb(value, verb, 0)?,
            _ if value.is_nil() => self.print_bad_verb(value, verb, 0)?,
            _ => self.print_value(value, verb, 0)?,
        }
        self.runtime.check_text_size(self.out.len())
    }

    /// Prints the marker for a verb that does not suit the value, such as `%!d(string=a)`.
    fn print_bad_verb(&mut self, value: GoValue, verb: char, depth: usize) -> RuntimeResult<()> {
        self.note(NoteKind::BadFormat);
        self.out.extend(['%', '!', verb, '(']);
        self.out.push_str(value.go_type());

        if !value.is_nil() {
            self.out.push('=');
            self.in_error_marker = true;
            self.print_value(value, 'v', depth)?;
            self.in_error_marker = false;
        }
        self.out.push(')');
        Ok(())
    }

    fn print_value(&mut self, value: GoValue, verb: char, depth: usize) -> RuntimeResult<()> {
        let inner_depth = self.runtime.descend(depth)?;
        let go_syntax = self.spec.go_syntax;
        let uses_string_method = is_string_verb(verb) && !go_syntax && !self.in_error_marker;

        match (value, value.as_integer()) {
            (GoValue::Missing | GoValue::Nil, _) => {
                self.note(NoteKind::Nil);
                self.out.push_str(if go_syntax {
                    "interface {}(nil)"
                } else {
                    "<nil>"
                });
            }
            (GoValue::Bool(flag), _) if matches!(verb, 't' | 'v') => {
                self.pad(if flag { "true" } else { "false" });
            }
            (GoValue::Uint8(_) | GoValue::Uint64(_), Some(number)) if go_syntax => {
                self.print_unsigned_literal(number);
            }
            (_, Some(number)) if INTEGER_VERBS.contains(verb) => self.print_integer(number, verb),
            (GoValue::Float(number), _) if FLOAT_VERBS.contains(verb) => {
                self.print_float(number, verb)?;
            }
            (GoValue::Complex(real, imaginary), _) if FLOAT_VERBS.contains(verb) => {
                self.print_complex(real, imaginary, verb)?;
            }
            (GoValue::Str(text), _) if is_string_verb(verb) => {
                // Quoting is about twice the work of copying.
                let weight = if verb == 'q' { 2 } else { 1 };
                self.runtime.charge_bytes(weight * text.len())?;
                self.print_string(text, verb);
            }
            (GoValue::List(List::Nil(_)) | GoValue::Map(Map::Nil), _) if go_syntax => {
                self.out.push_str(value.go_type());
                self.out.push_str("(nil)");
            }
            (GoValue::List(list), _) => self.print_list(list, verb, inner_depth)?,
            (GoValue::Map(map), _) => self.print_map(map, verb, inner_depth)?,
            (GoValue::Time(time), _) if is_string_verb(verb) => {
                self.runtime.charge(20)?;
                self.print_value(GoValue::Str(&time.to_string()), verb, depth)?;
            }
            (GoValue::Version(version), _) if uses_string_method => {
                self.print_value(GoValue::Str(&version.parsed.to_string()), verb, depth)?;
            }
            (GoValue::Version(version), _) => {
                self.print_version_fields(version, verb, inner_depth)?
            }
            (GoValue::Certificate(certificate), _) => {
                self.print_struct(value.go_type(), &certificate.fields(), verb, inner_depth)?;
            }
            _ => self.print_bad_verb(value, verb, depth)?,
        }
        self.runtime.check_text_size(self.out.len())
    }

    fn print_list(&mut self, list: List, verb: char, depth: usize) -> RuntimeResult<()> {
        let brackets = Brackets {
            go_type: GoValue::List(list).go_type(),
            open: "[",
            close: "]",
        };
        self.print_items(brackets, list.iter(), |printer, item| {
            printer.print_value(item, verb, depth)
        })
    }

    fn print_map(&mut self, map: Map, verb: char, depth: usize) -> RuntimeResult<()> {
        if self.in_action {
            self.note(NoteKind::GoSyntax);
        }

        let brackets = Brackets {
            go_type: GoValue::Map(map).go_type(),
            open: "map[",
            close: "]",
        };
        let entries = map.entries(self.runtime)?;
        self.print_items(brackets, entries, |printer, (key, value)| {
            printer.print_value(GoValue::Str(key), verb, depth)?;
            printer.out.push(':');
            printer.print_value(value, verb, depth)
        })
    }

    /// Prints the private fields of a version, which Go does when it cannot use `String`.
    fn print_version_fields(
        &mut self,
        version: &Version,
        verb: char,
        depth: usize,
    ) -> RuntimeResult<()> {
        if version.is_pointer {
            self.out.push('&');
        }

        let [major, minor, patch] = version.parsed.numbers;
        let fields = [
            ("major", GoValue::Uint64(major)),
            ("minor", GoValue::Uint64(minor)),
            ("patch", GoValue::Uint64(patch)),
            ("pre", GoValue::Str(version.parsed.prerelease)),
            ("metadata", GoValue::Str(version.parsed.metadata)),
            ("original", GoValue::Str(version.original)),
        ];
        self.print_struct("semver.Version", &fields, verb, depth)
    }

    fn print_struct(
        &mut self,
        go_type: &'static str,
        fields: &[(&str, GoValue)],
        verb: char,
        depth: usize,
    ) -> RuntimeResult<()> {
        let brackets = Brackets {
            go_type,
            open: "{",
            close: "}",
        };
        self.print_items(brackets, fields, |printer, (name, value)| {
            if printer.spec.go_syntax || printer.spec.field_names {
                printer.out.push_str(name);
                printer.out.push(':');
            }
            printer.print_value(*value, verb, depth)
        })
    }

    fn print_items<T>(
        &mut self,
        brackets: Brackets,
        items: impl IntoIterator<Item = T>,
        print_item: impl Fn(&mut Self, T) -> RuntimeResult<()>,
    ) -> RuntimeResult<()> {
        let go_syntax = self.spec.go_syntax;
        if go_syntax {
            self.out.push_str(brackets.go_type);
            self.out.push('{');
        } else {
            self.out.push_str(brackets.open);
        }

        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.out.push_str(if go_syntax { ", " } else { " " });
            }
            print_item(self, item)?;
        }

        self.out
            .push_str(if go_syntax { "}" } else { brackets.close });
        Ok(())
    }
}
