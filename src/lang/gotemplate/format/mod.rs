//! Go's `fmt`: how each value prints under each verb.

mod float;
mod printf;
mod quote;
mod scalar;

use super::NoteKind;
use super::runtime::{Datum, List, Map, Outcome, Runtime};
pub use float::json_number;
pub use printf::printf;
pub use quote::quote;

/// `fmt.Sprint`: a space parts two values only when neither is a string.
pub fn print(runtime: &Runtime, values: &[Datum]) -> Outcome<String> {
    join(runtime, values, |left, right| {
        left.as_str().is_none() && right.as_str().is_none()
    })
}

/// The values with a space between each two.
pub fn print_spaced(runtime: &Runtime, values: &[Datum]) -> Outcome<String> {
    join(runtime, values, |_, _| true)
}

fn join(runtime: &Runtime, values: &[Datum], spaced: fn(Datum, Datum) -> bool) -> Outcome<String> {
    let mut text = String::new();
    let mut printer = Printer::new(runtime, &mut text);
    for (index, value) in values.iter().enumerate() {
        if index > 0 && spaced(values[index - 1], *value) {
            printer.out.push(' ');
        }
        printer.argument(*value, 'v')?;
    }
    Ok(text)
}

pub fn print_action(runtime: &Runtime, out: &mut String, value: Datum) -> Outcome<()> {
    Printer {
        in_action: true,
        ..Printer::new(runtime, out)
    }
    .argument(value, 'v')
}

/// What stands between a `%` and its verb.
#[derive(Clone, Copy, Default)]
struct Spec {
    plus: bool,
    minus: bool,
    sharp: bool,
    space: bool,
    zero: bool,
    /// `%#v`.
    go_syntax: bool,
    /// `%+v`.
    field_names: bool,
    width: usize,
    precision: Option<usize>,
}

struct Printer<'p, 'a> {
    runtime: &'p Runtime<'a>,
    out: &'p mut String,
    spec: Spec,
    in_action: bool,
    /// Inside `%!d(...)`, which has its own note and ignores `String` methods.
    complaining: bool,
}

impl<'p, 'a> Printer<'p, 'a> {
    fn new(runtime: &'p Runtime<'a>, out: &'p mut String) -> Self {
        Printer {
            runtime,
            out,
            spec: Spec::default(),
            in_action: false,
            complaining: false,
        }
    }

    fn note(&self, kind: NoteKind) {
        if !self.complaining {
            self.runtime.note(kind);
        }
    }

    fn argument(&mut self, value: Datum, verb: char) -> Outcome<()> {
        match verb {
            'T' | 'v' if value.is_nil() => {
                if verb == 'v' {
                    self.note(NoteKind::Nil);
                }
                self.pad("<nil>");
            }
            'T' => self.string(value.go_type(), 's'),
            'p' if matches!(value.go_kind(), "map" | "slice" | "ptr") => {
                self.note(NoteKind::StandIn("printf"));
                self.pad("0xc000000000");
            }
            _ if value.is_nil() || matches!(verb, 'p' | 'w') => self.complain(value, verb, 0)?,
            _ => self.value(value, verb, 0)?,
        }
        self.runtime.allow_text(self.out.len())
    }

    fn complain(&mut self, value: Datum, verb: char, depth: usize) -> Outcome<()> {
        self.note(NoteKind::BadFormat);
        self.out.extend(['%', '!', verb, '(']);
        self.out.push_str(value.go_type());
        if !value.is_nil() {
            self.out.push('=');
            self.complaining = true;
            self.value(value, 'v', depth)?;
            self.complaining = false;
        }
        self.out.push(')');
        Ok(())
    }

    fn value(&mut self, value: Datum, verb: char, depth: usize) -> Outcome<()> {
        let inner = self.runtime.descend(depth)?;
        let takes_text = matches!(verb, 'v' | 's' | 'q' | 'x' | 'X');
        let uses_string_method = takes_text && !self.spec.go_syntax && !self.complaining;
        match (value, value.as_integer()) {
            (Datum::Missing | Datum::Nil, _) => {
                self.note(NoteKind::Nil);
                self.out.push_str(if self.spec.go_syntax {
                    "interface {}(nil)"
                } else {
                    "<nil>"
                });
            }
            (Datum::Bool(flag), _) if matches!(verb, 't' | 'v') => {
                self.pad(if flag { "true" } else { "false" })
            }
            (Datum::Uint8(_) | Datum::Uint64(_), Some(number)) if self.spec.go_syntax => {
                self.hexadecimal(number)
            }
            (_, Some(number)) if "vdboOxXcqU".contains(verb) => self.integer(number, verb),
            (Datum::Float(number), _) if float::VERBS.contains(verb) => self.float(number, verb)?,
            (Datum::Complex(real, imaginary), _) if float::VERBS.contains(verb) => {
                self.complex(real, imaginary, verb)?
            }
            (Datum::Str(text), _) if takes_text => {
                self.runtime.charge_bytes(if verb == 'q' {
                    2 * text.len()
                } else {
                    text.len()
                })?;
                self.string(text, verb);
            }
            (Datum::List(List::Nil(_)) | Datum::Map(Map::Nil), _) if self.spec.go_syntax => {
                self.out.extend([value.go_type(), "(nil)"]);
            }
            (Datum::List(list), _) => {
                self.sequence(value.go_type(), ["[", "]"], list.iter(), |this, item| {
                    this.value(item, verb, inner)
                })?;
            }
            (Datum::Map(map), _) => self.map(map, verb, inner)?,
            (Datum::Time(time), _) if takes_text => {
                self.runtime.charge(20)?;
                self.value(Datum::Str(&time.to_string()), verb, depth)?;
            }
            (Datum::Version(version), _) if uses_string_method => {
                self.value(Datum::Str(&version.parsed.to_string()), verb, depth)?
            }
            (Datum::Version(version), _) => {
                self.out.push_str(if version.is_pointer { "&" } else { "" });
                let [major, minor, patch] = version.parsed.numbers.map(Datum::Uint64);
                let fields = [
                    ("major", major),
                    ("minor", minor),
                    ("patch", patch),
                    ("pre", Datum::Str(version.parsed.prerelease)),
                    ("metadata", Datum::Str(version.parsed.metadata)),
                    ("original", Datum::Str(version.original)),
                ];
                self.record("semver.Version", &fields, verb, inner)?;
            }
            (Datum::Certificate(certificate), _) => {
                let fields = [
                    ("Cert", Datum::Str(certificate.cert)),
                    ("Key", Datum::Str(certificate.key)),
                ];
                self.record(value.go_type(), &fields, verb, inner)?;
            }
            _ => self.complain(value, verb, depth)?,
        }
        self.runtime.allow_text(self.out.len())
    }

    fn map(&mut self, map: Map, verb: char, depth: usize) -> Outcome<()> {
        if self.in_action {
            self.note(NoteKind::GoSyntax);
        }
        self.sequence(
            Datum::Map(map).go_type(),
            ["map[", "]"],
            map.entries(self.runtime)?,
            |this, (key, value)| {
                this.value(Datum::Str(key), verb, depth)?;
                this.out.push(':');
                this.value(value, verb, depth)
            },
        )
    }

    fn record(
        &mut self,
        go_type: &str,
        fields: &[(&str, Datum)],
        verb: char,
        depth: usize,
    ) -> Outcome<()> {
        self.sequence(go_type, ["{", "}"], fields, |this, (name, value)| {
            if this.spec.go_syntax || this.spec.field_names {
                this.out.extend([name, ":"]);
            }
            this.value(*value, verb, depth)
        })
    }

    fn sequence<T>(
        &mut self,
        go_type: &str,
        [open, close]: [&str; 2],
        items: impl IntoIterator<Item = T>,
        print: impl Fn(&mut Self, T) -> Outcome<()>,
    ) -> Outcome<()> {
        let [name, open, separator, close] = if self.spec.go_syntax {
            [go_type, "{", ", ", "}"]
        } else {
            ["", open, " ", close]
        };
        self.out.extend([name, open]);
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.out.push_str(separator);
            }
            print(self, item)?;
        }
        self.out.push_str(close);
        Ok(())
    }

    fn pad(&mut self, text: &str) {
        self.pad_with(if self.spec.zero { '0' } else { ' ' }, text);
    }

    fn pad_with(&mut self, filler: char, text: &str) {
        let missing = self.spec.width - text.chars().take(self.spec.width).count();
        if self.spec.minus {
            self.out.push_str(text);
            self.out.extend(std::iter::repeat_n(' ', missing));
        } else {
            self.out.extend(std::iter::repeat_n(filler, missing));
            self.out.push_str(text);
        }
    }

    fn sign(&self, negative: bool) -> &'static str {
        match self.spec {
            _ if negative => "-",
            Spec { plus: true, .. } => "+",
            Spec { space: true, .. } => " ",
            _ => "",
        }
    }
}
