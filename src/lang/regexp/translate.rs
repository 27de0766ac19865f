//! Rewrites a pattern from Go's syntax to Rust's, and rejects what Go rejects.
//!
//! The two look alike, but in Go `\d`, `\w`, `\s` and `\b` are ASCII, a `{` that starts no count is
//! a plain character, classes do not nest, and `\Q...\E` quotes. Every literal character is written
//! as a hexadecimal escape, so it cannot mean anything else to Rust.

use std::mem;

/// The largest count that Go allows. Nested counts are multiplied.
const MAX_REPEATS: usize = 1000;

const POSIX_CLASSES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct",
    "space", "upper", "word", "xdigit",
];

/// The letters that name a class after a backslash. A capital negates the class.
const CLASS_LETTERS: [char; 8] = ['d', 'D', 'w', 'W', 's', 'S', 'p', 'P'];

/// The letter of each escaped assertion, and its translation.
const ASSERTIONS: [(&str, &str); 4] = [
    ("A", r"\A"),
    ("z", r"\z"),
    ("b", r"(?-u:\b)"),
    ("B", r"(?-u:\B)"),
];

/// The cost of building a class such as `\pL`, in steps of a template's budget.
const UNICODE_CLASS_STEPS: usize = 2_000;
/// Ignoring case visits every character of a class, at about this many for each step.
const FOLDS_PER_STEP: usize = 4;
const ALL_CHARACTERS: usize = char::MAX as usize;

/// A pattern in Rust's syntax, with estimates of what it costs.
#[derive(Default)]
pub struct Translation {
    pub pattern: String,
    /// The name of each capturing group, in order. An unnamed group has an empty name.
    pub group_names: Vec<String>,
    /// The number of atoms that the pattern would have with its counts written out.
    pub size: usize,
    /// The cost of building the character classes, in steps of a template's budget.
    pub class_steps: usize,
}

/// Returns the same pattern in the syntax of the `regex` crate, or `None` if Go rejects it.
pub fn to_rust_syntax(pattern: &str) -> Option<String> {
    translate(pattern).map(|translation| translation.pattern)
}

/// Translates a Go pattern, or returns `None` if Go rejects it.
pub fn translate(source: &str) -> Option<Translation> {
    let mut translator = Translator {
        rest: source,
        ..Translator::default()
    };
    while let Some(character) = translator.next_character() {
        translator.translate_item(character)?;
    }

    let has_unclosed_group = !translator.outer_groups.is_empty();
    if has_unclosed_group {
        return None;
    }

    translator.output.size = translator.group.size.max(1);
    Some(translator.output)
}

/// How large an atom or a group is.
#[derive(Clone, Copy, Default)]
struct Extent {
    /// The number of atoms, with counts written out.
    size: usize,
    /// The largest product of nested counts inside.
    repeats: usize,
}

/// The state of a group that is restored when the group inside it closes.
struct OuterGroup {
    extent: Extent,
    swaps_greed: bool,
}

/// The atom or group that a repetition would apply to.
#[derive(Clone, Copy)]
struct Operand {
    extent: Extent,
    /// The offset in the translated pattern at which it ends.
    end: usize,
}

/// `*`, `+`, `?` or a count such as `{2,5}`.
#[derive(Clone, Copy)]
struct Repetition {
    min: usize,
    max: Option<usize>,
}

#[derive(Default)]
struct Translator<'s> {
    /// The part of the Go pattern that has not been read yet.
    rest: &'s str,
    output: Translation,
    /// The extent so far of the innermost open group, or of the whole pattern.
    group: Extent,
    outer_groups: Vec<OuterGroup>,
    operand: Option<Operand>,
    after_repetition: bool,
    /// Whether the `U` flag is on, which makes `*` lazy and `*?` greedy.
    swaps_greed: bool,
    /// Whether the `i` flag has been seen. This matters only for the cost.
    folds_case: bool,
}

impl<'s> Translator<'s> {
    fn next_character(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    /// Consumes `prefix` if it is next, and returns whether it was.
    fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else {
            return false;
        };
        self.rest = rest;
        true
    }

    /// Consumes everything up to and including `end`, and returns the text before it.
    fn take_until(&mut self, end: &str) -> Option<&'s str> {
        let (inside, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(inside)
    }

    fn translate_item(&mut self, character: char) -> Option<()> {
        if let Some(repetition) = self.read_repetition(character) {
            // Go rejects two repetitions in a row, as in `a**`.
            if self.after_repetition {
                return None;
            }
            self.after_repetition = true;
            return self.repeat(repetition);
        }
        self.after_repetition = false;

        match character {
            '(' => self.open_group()?,
            ')' => self.close_group()?,
            '|' => {
                self.output.pattern.push('|');
                self.operand = None;
            }
            '[' => {
                let class = self.read_class()?;
                self.push_atom(&class);
            }
            '\\' => self.translate_escape()?,
            '.' | '^' | '$' => self.push_atom(&character.to_string()),
            _ => self.push_atom(&literal(character.into())),
        }
        Some(())
    }

    /// Records the atom, group or repetition that has just been written.
    fn record(&mut self, extent: Extent) {
        self.group.size += extent.size;
        self.group.repeats = self.group.repeats.max(extent.repeats);
        self.operand = Some(Operand {
            extent,
            end: self.output.pattern.len(),
        });
    }

    fn push_atom(&mut self, text: &str) {
        self.output.pattern.push_str(text);
        self.record(Extent {
            size: 1,
            repeats: 1,
        });
    }

    fn read_repetition(&mut self, first: char) -> Option<Repetition> {
        match first {
            '*' => Some(Repetition { min: 0, max: None }),
            '+' => Some(Repetition { min: 1, max: None }),
            '?' => Some(Repetition {
                min: 0,
                max: Some(1),
            }),
            '{' => self.read_count(),
            _ => None,
        }
    }

    /// Consumes the rest of `{2}`, `{2,}` or `{2,5}` if that is next.
    fn read_count(&mut self) -> Option<Repetition> {
        let end = self
            .rest
            .find(|next: char| next != ',' && !next.is_ascii_digit())?;
        let (inside, rest) = self.rest.split_at(end);

        let (min, max) = inside.split_once(',').unwrap_or((inside, inside));
        let min = parse_count(min)?;
        let max = match max {
            "" => None,
            digits => Some(parse_count(digits)?),
        };

        self.rest = rest.strip_prefix('}')?;
        Some(Repetition { min, max })
    }

    fn repeat(&mut self, repetition: Repetition) -> Option<()> {
        let Repetition { min, max } = repetition;
        let operand = self.operand?;

        let copies = max.unwrap_or(min.max(1));
        let repeats = operand.extent.repeats.max(1).checked_mul(copies)?;
        if repeats > MAX_REPEATS || copies < min {
            return None;
        }

        let mut operator = match max {
            Some(max) => format!("{{{min},{max}}}"),
            None => format!("{{{min},}}"),
        };
        let is_lazy = self.eat("?") != self.swaps_greed;
        if is_lazy {
            operator.push('?');
        }

        // Go allows flags between an atom and its operator. For Rust they move behind the operator.
        let flags = self.output.pattern.split_off(operand.end);
        self.output.pattern.push_str(&operator);
        self.group.size -= operand.extent.size;
        self.record(Extent {
            size: operand.extent.size * copies.max(1),
            repeats,
        });
        self.output.pattern.push_str(&flags);
        Some(())
    }

    fn open_group(&mut self) -> Option<()> {
        let outer = OuterGroup {
            extent: self.group,
            swaps_greed: self.swaps_greed,
        };

        if self.eat("?P<") || self.eat("?<") {
            // Go lets groups share a name and Rust does not, so names are kept out of the pattern.
            let name = self.read_group_name()?;
            self.output.group_names.push(name.to_owned());
            self.output.pattern.push('(');
        } else if self.eat("?") {
            let flags = self.read_flags()?;

            // Flags alone, as in `(?i)`, open no group.
            if self.next_character()? == ')' {
                if !flags.is_empty() {
                    self.output.pattern.extend(["(?", &flags, ")"]);
                }
                return Some(());
            }
            self.output.pattern.extend(["(?", &flags, ":"]);
        } else {
            self.output.group_names.push(String::new());
            self.output.pattern.push('(');
        }

        self.outer_groups.push(outer);
        self.group = Extent::default();
        self.operand = None;
        Some(())
    }

    fn close_group(&mut self) -> Option<()> {
        let mut inner = self.group;
        inner.size += 1;

        let outer = self.outer_groups.pop()?;
        self.group = outer.extent;
        self.swaps_greed = outer.swaps_greed;

        self.output.pattern.push(')');
        self.record(inner);
        Some(())
    }

    fn read_group_name(&mut self) -> Option<&'s str> {
        let name = self.take_until(">")?;
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';

        if name.is_empty() || !name.bytes().all(is_allowed) {
            return None;
        }
        Some(name)
    }

    /// Consumes flags such as `i-s` up to the `:` or `)`, and returns them in Rust's syntax.
    fn read_flags(&mut self) -> Option<String> {
        let (flags, rest) = self.rest.split_at(self.rest.find([':', ')'])?);
        self.rest = rest;

        let (set, cleared) = flags.split_once('-').unwrap_or((flags, ""));
        let are_known = |flags: &str| flags.chars().all(|flag| "imsU".contains(flag));
        if flags.ends_with('-') || !are_known(set) || !are_known(cleared) {
            return None;
        }

        self.folds_case |= set.contains('i');
        self.swaps_greed = (self.swaps_greed || set.contains('U')) && !cleared.contains('U');

        // Go lets a flag appear twice, and Rust does not.
        let mut on = String::new();
        let mut off = String::new();
        for flag in ['i', 'm', 's'] {
            if cleared.contains(flag) {
                off.push(flag);
            } else if set.contains(flag) {
                on.push(flag);
            }
        }

        if off.is_empty() {
            return Some(on);
        }
        Some(format!("{on}-{off}"))
    }

    /// Translates what follows a backslash outside a class.
    fn translate_escape(&mut self) -> Option<()> {
        for (letter, assertion) in ASSERTIONS {
            if self.eat(letter) {
                self.push_atom(assertion);
                return Some(());
            }
        }

        if self.eat("Q") {
            // Without `\E`, the quote runs to the end of the pattern.
            let quoted = self
                .take_until(r"\E")
                .unwrap_or_else(|| mem::take(&mut self.rest));
            for character in quoted.chars() {
                self.push_atom(&literal(character.into()));
            }
        } else if self.rest.starts_with(CLASS_LETTERS) {
            let class = self.read_escaped_class()?;
            self.push_atom(&class);
        } else {
            let code = self.read_escaped_character()?;
            self.push_atom(&literal(code));
        }
        Some(())
    }

    /// Consumes a class such as `\d` or `\p{Greek}`, after its backslash.
    fn read_escaped_class(&mut self) -> Option<String> {
        let letter = self.next_character()?;
        let negation = if letter.is_ascii_uppercase() { "^" } else { "" };

        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9".to_owned(),
            'w' => "0-9A-Za-z_".to_owned(),
            's' => r"\t\n\f\r ".to_owned(),
            _ => self.read_unicode_class()?,
        };
        Some(format!("[{negation}{members}]"))
    }

    /// Consumes the `L`, `{Greek}` or `{^Greek}` that follows `\p`.
    fn read_unicode_class(&mut self) -> Option<String> {
        let name = if self.eat("{") {
            self.take_until("}")?.to_owned()
        } else {
            self.next_character()?.to_string()
        };

        // Rust also accepts properties such as `Script=Greek`, and Go does not.
        if name.contains(['=', ':']) {
            return None;
        }

        self.output.class_steps += UNICODE_CLASS_STEPS;
        self.charge_case_folding(ALL_CHARACTERS);

        match name.strip_prefix('^') {
            Some(negated) => Some(format!(r"\P{{{negated}}}")),
            None => Some(format!(r"\p{{{name}}}")),
        }
    }

    fn charge_case_folding(&mut self, characters: usize) {
        if self.folds_case {
            self.output.class_steps += characters / FOLDS_PER_STEP;
        }
    }

    /// Consumes an escape such as `\n`, `\x41` or `\.` after its backslash, and returns its code.
    fn read_escaped_character(&mut self) -> Option<u32> {
        let leading = self.rest.chars().take(3);
        let octal_length = leading.take_while(|digit| digit.is_digit(8)).count();

        // A lone digit other than 0 would be a back-reference, which Go does not have.
        if octal_length > 1 || self.rest.starts_with('0') {
            let (digits, rest) = self.rest.split_at(octal_length);
            self.rest = rest;
            return u32::from_str_radix(digits, 8).ok();
        }

        let character = match self.next_character()? {
            'x' => return self.read_hexadecimal_escape(),
            'a' => '\x07',
            't' => '\t',
            'n' => '\n',
            'v' => '\x0b',
            'f' => '\x0c',
            'r' => '\r',
            other if other.is_ascii() && !other.is_ascii_alphanumeric() => other,
            _ => return None,
        };
        Some(character.into())
    }

    /// Consumes the `41` or `{1F600}` that follows `\x`.
    fn read_hexadecimal_escape(&mut self) -> Option<u32> {
        let digits = if self.eat("{") {
            self.take_until("}")?
        } else {
            let (digits, rest) = self.rest.split_at_checked(2)?;
            self.rest = rest;
            digits
        };

        // `from_str_radix` would accept a sign.
        if digits.starts_with('+') {
            return None;
        }
        let code = u32::from_str_radix(digits, 16).ok()?;
        (code <= u32::from(char::MAX)).then_some(code)
    }

    /// Consumes a class such as `[^a-z]`, after its opening bracket.
    fn read_class(&mut self) -> Option<String> {
        let mut class = String::from("[");
        if self.eat("^") {
            class.push('^');
        }

        // A class has at least one member, so a `]` that comes first is a plain character.
        loop {
            class.push_str(&self.read_class_member()?);
            if self.eat("]") {
                class.push(']');
                return Some(class);
            }
        }
    }

    fn read_class_member(&mut self) -> Option<String> {
        if let Some(inside) = self.rest.strip_prefix("[:")
            && let Some((name, rest)) = inside.split_once(":]")
        {
            self.rest = rest;
            if !POSIX_CLASSES.contains(&name.strip_prefix('^').unwrap_or(name)) {
                return None;
            }
            if name.starts_with('^') {
                self.charge_case_folding(ALL_CHARACTERS);
            }
            return Some(format!("[:{name}:]"));
        }

        if let Some(rest) = self.rest.strip_prefix('\\')
            && rest.starts_with(CLASS_LETTERS)
        {
            self.rest = rest;
            if rest.starts_with(char::is_uppercase) {
                self.charge_case_folding(ALL_CHARACTERS);
            }
            return self.read_escaped_class();
        }

        // A single character is a range of one. A `-` at the end is a plain character.
        let low = self.read_class_character()?;
        let high = if !self.rest.starts_with("-]") && self.eat("-") {
            self.read_class_character()?
        } else {
            low
        };
        self.charge_case_folding(high.checked_sub(low)? as usize);
        Some(format!("{}-{}", literal(low), literal(high)))
    }

    fn read_class_character(&mut self) -> Option<u32> {
        if self.eat("\\") {
            return self.read_escaped_character();
        }
        self.next_character().map(u32::from)
    }
}

/// Parses one number of a count. With a leading zero, Go reads the braces as plain text.
fn parse_count(digits: &str) -> Option<usize> {
    let has_leading_zero = digits.len() > 1 && digits.starts_with('0');
    if digits.is_empty() || has_leading_zero || digits.contains(',') {
        return None;
    }

    // A number that overflows is still a count, and is then rejected as too large.
    Some(digits.parse().unwrap_or(usize::MAX))
}

fn literal(code: u32) -> String {
    format!(r"\x{{{code:X}}}")
}
