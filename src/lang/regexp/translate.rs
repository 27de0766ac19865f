//! Rewrites a pattern from Go's syntax to Rust's, and refuses what Go refuses.
//!
//! The two look alike, but in Go `\d`, `\w`, `\s` and `\b` are ASCII, a `{` that starts no count is a
//! plain character, classes do not nest, and `\Q...\E` quotes.

/// The most that a count, or nested counts multiplied, may come to.
const MAX_REPEATS: usize = 1000;
const POSIX_CLASSES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct",
    "space", "upper", "word", "xdigit",
];
const CLASS_LETTERS: [char; 8] = ['d', 'D', 'w', 'W', 's', 'S', 'p', 'P'];
const UNICODE_CLASS_STEPS: usize = 2_000;
/// Folding case visits every character of a class, at about this many a step.
const FOLDS_PER_STEP: usize = 4;

#[derive(Default)]
pub struct Translation {
    pub pattern: String,
    /// Of each capturing group; empty for one without.
    pub names: Vec<String>,
    /// The atoms, with counts written out.
    pub size: usize,
    /// What building the character classes will cost.
    pub class_steps: usize,
}

pub fn translate(source: &str) -> Option<Translation> {
    let mut translator = Translator {
        rest: source,
        ..Translator::default()
    };
    while let Some(character) = translator.next() {
        translator.item(character)?;
    }
    translator.outer.is_empty().then_some(Translation {
        size: translator.group.size.max(1),
        ..translator.out
    })
}

/// An atom, or a group so far.
#[derive(Clone, Copy, Default)]
struct Piece {
    size: usize,
    /// The largest product of nested counts inside.
    repeats: usize,
}

#[derive(Default)]
struct Translator<'s> {
    rest: &'s str,
    out: Translation,
    group: Piece,
    /// The groups around this one, each with its `swaps_greed`.
    outer: Vec<(Piece, bool)>,
    /// The `U` flag.
    swaps_greed: bool,
    /// What a repetition would apply to, and where it ends.
    latest: Option<(Piece, usize)>,
    after_repetition: bool,
    folds_case: bool,
}

impl<'s> Translator<'s> {
    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest
            .strip_prefix(prefix)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn until(&mut self, end: &str) -> Option<&'s str> {
        let inside;
        (inside, self.rest) = self.rest.split_once(end)?;
        Some(inside)
    }

    fn item(&mut self, character: char) -> Option<()> {
        let repetition = match character {
            '*' => Some((0, None)),
            '+' => Some((1, None)),
            '?' => Some((0, Some(1))),
            '{' => self.count(),
            _ => None,
        };
        let after_repetition = std::mem::replace(&mut self.after_repetition, repetition.is_some());
        match (character, repetition) {
            (_, Some(_)) if after_repetition => return None,
            (_, Some((least, most))) => self.repeat(least, most)?,
            ('(', _) => self.open()?,
            (')', _) => {
                let group = self.group;
                (self.group, self.swaps_greed) = self.outer.pop()?;
                self.out.pattern.push(')');
                self.add(Piece {
                    size: group.size + 1,
                    ..group
                });
            }
            ('|', _) => {
                self.out.pattern.push('|');
                self.latest = None;
            }
            ('[', _) => self.class().map(|class| self.atom(&class))?,
            ('\\', _) => self.escape()?,
            ('.' | '^' | '$', _) => self.atom(&character.to_string()),
            _ => self.atom(&literal(character.into())),
        }
        Some(())
    }

    fn add(&mut self, piece: Piece) {
        self.group.size += piece.size;
        self.group.repeats = self.group.repeats.max(piece.repeats);
        self.latest = Some((piece, self.out.pattern.len()));
    }

    fn atom(&mut self, text: &str) {
        self.out.pattern.push_str(text);
        self.add(Piece {
            size: 1,
            repeats: 1,
        });
    }

    /// Takes the rest of `{2}`, `{2,}` or `{2,5}` if that is next.
    fn count(&mut self) -> Option<(usize, Option<usize>)> {
        let number = |digits: &str| {
            let is_plain = digits == "0" || digits.starts_with(|first| matches!(first, '1'..='9'));
            (is_plain && !digits.contains(',')).then(|| digits.parse().unwrap_or(usize::MAX))
        };
        let (inside, rest) = self.rest.split_at(
            self.rest
                .find(|next: char| next != ',' && !next.is_ascii_digit())?,
        );
        let count = match inside.split_once(',').unwrap_or((inside, inside)) {
            (least, "") => (number(least)?, None),
            (least, most) => (number(least)?, Some(number(most)?)),
        };
        self.rest = rest.strip_prefix('}')?;
        Some(count)
    }

    fn repeat(&mut self, least: usize, most: Option<usize>) -> Option<()> {
        let (piece, end) = self.latest?;
        let copies = most.unwrap_or(least.max(1));
        let repeats = piece
            .repeats
            .max(1)
            .checked_mul(copies)
            .filter(|repeats| *repeats <= MAX_REPEATS)?;
        if copies < least {
            return None;
        }
        let most = most.map(|most| most.to_string()).unwrap_or_default();
        let operator = format!(
            "{{{least},{most}}}{}",
            if self.eat("?") != self.swaps_greed {
                "?"
            } else {
                ""
            }
        );
        // Flags may stand between an atom and its operator: they move behind it.
        let flags = self.out.pattern.split_off(end);
        self.out.pattern.push_str(&operator);
        self.group.size -= piece.size;
        self.add(Piece {
            size: piece.size * copies.max(1),
            repeats,
        });
        self.out.pattern.push_str(&flags);
        Some(())
    }

    fn open(&mut self) -> Option<()> {
        let outer = (self.group, self.swaps_greed);
        let opening = if self.eat("?P<") || self.eat("?<") {
            let name = self.until(">")?;
            if name.is_empty()
                || !name
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            {
                return None;
            }
            self.out.names.push(name.to_owned());
            "(".to_owned()
        } else if self.eat("?") {
            let flags = self.flags()?;
            if self.next()? == ')' {
                self.out.pattern.push_str(&if flags.is_empty() {
                    flags
                } else {
                    format!("(?{flags})")
                });
                return Some(());
            }
            format!("(?{flags}:")
        } else {
            self.out.names.push(String::new());
            "(".to_owned()
        };
        self.outer.push(outer);
        self.group = Piece::default();
        self.out.pattern.push_str(&opening);
        self.latest = None;
        Some(())
    }

    /// Up to the `:` or `)`. Go lets a flag appear twice, and Rust does not.
    fn flags(&mut self) -> Option<String> {
        let flags;
        (flags, self.rest) = self.rest.split_at(self.rest.find([':', ')'])?);
        let (set, cleared) = flags.split_once('-').unwrap_or((flags, ""));
        if flags.ends_with('-')
            || !set
                .chars()
                .chain(cleared.chars())
                .all(|flag| "imsU".contains(flag))
        {
            return None;
        }
        self.folds_case |= set.contains('i');
        self.swaps_greed = (self.swaps_greed || set.contains('U')) && !cleared.contains('U');
        let off: String = "ims"
            .chars()
            .filter(|flag| cleared.contains(*flag))
            .collect();
        let on: String = "ims"
            .chars()
            .filter(|flag| set.contains(*flag) && !off.contains(*flag))
            .collect();
        Some(if off.is_empty() {
            on
        } else {
            format!("{on}-{off}")
        })
    }

    fn escape(&mut self) -> Option<()> {
        let assertions = [
            ("A", r"\A"),
            ("z", r"\z"),
            ("b", r"(?-u:\b)"),
            ("B", r"(?-u:\B)"),
        ];
        if let Some((_, assertion)) = assertions.into_iter().find(|(letter, _)| self.eat(letter)) {
            self.atom(assertion);
        } else if self.eat("Q") {
            let quoted = self
                .until(r"\E")
                .unwrap_or_else(|| std::mem::take(&mut self.rest));
            quoted
                .chars()
                .for_each(|character| self.atom(&literal(character.into())));
        } else if self.rest.starts_with(CLASS_LETTERS) {
            self.escaped_class().map(|class| self.atom(&class))?;
        } else {
            self.escaped_character()
                .map(|code| self.atom(&literal(code)))?;
        }
        Some(())
    }

    fn escaped_class(&mut self) -> Option<String> {
        let letter = self.next()?;
        let negation = if letter.is_ascii_uppercase() { "^" } else { "" };
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9".to_owned(),
            'w' => "0-9A-Za-z_".to_owned(),
            's' => r"\t\n\f\r ".to_owned(),
            _ => {
                let name = if self.eat("{") {
                    self.until("}")?.to_owned()
                } else {
                    self.next()?.to_string()
                };
                let (letter, name) = name
                    .strip_prefix('^')
                    .map_or(('p', &*name), |name| ('P', name));
                self.out.class_steps += UNICODE_CLASS_STEPS;
                self.charge_folding(char::MAX as usize);
                (!name.contains(['=', ':'])).then(|| format!(r"\{letter}{{{name}}}"))?
            }
        };
        Some(format!("[{negation}{members}]"))
    }

    fn charge_folding(&mut self, characters: usize) {
        if self.folds_case {
            self.out.class_steps += characters / FOLDS_PER_STEP;
        }
    }

    fn escaped_character(&mut self) -> Option<u32> {
        let is_octal = |digit: char| digit.is_digit(8);
        let hexadecimal = |digits: &str| {
            u32::from_str_radix(digits, 16)
                .ok()
                .filter(|_| !digits.starts_with('+'))
        };
        let before = self.rest;
        Some(match self.next()? {
            // A lone digit would be a back-reference.
            first @ '0'..='7' if first == '0' || self.rest.starts_with(is_octal) => {
                let digits;
                (digits, self.rest) = before.split_at(
                    before
                        .chars()
                        .take(3)
                        .take_while(|digit| is_octal(*digit))
                        .count(),
                );
                u32::from_str_radix(digits, 8).ok()?
            }
            'x' if self.eat("{") => {
                hexadecimal(self.until("}")?).filter(|code| *code <= char::MAX.into())?
            }
            'x' => hexadecimal(&String::from_iter([self.next()?, self.next()?]))?,
            'a' => 7,
            't' => 9,
            'n' => 10,
            'v' => 11,
            'f' => 12,
            'r' => 13,
            other if other.is_ascii() && !other.is_ascii_alphanumeric() => other.into(),
            _ => return None,
        })
    }

    fn class(&mut self) -> Option<String> {
        let mut class = String::from(if self.eat("^") { "[^" } else { "[" });
        loop {
            class.push_str(&self.class_member()?);
            if self.eat("]") {
                return Some(class + "]");
            }
        }
    }

    fn class_member(&mut self) -> Option<String> {
        let posix = self
            .rest
            .strip_prefix("[:")
            .and_then(|rest| rest.split_once(":]"));
        if let Some((name, rest)) = posix {
            self.rest = rest;
            self.charge_folding(if name.starts_with('^') {
                char::MAX as usize
            } else {
                0
            });
            return POSIX_CLASSES
                .contains(&name.strip_prefix('^').unwrap_or(name))
                .then(|| format!("[:{name}:]"));
        }
        if let Some(rest) = self
            .rest
            .strip_prefix('\\')
            .filter(|rest| rest.starts_with(CLASS_LETTERS))
        {
            self.rest = rest;
            self.charge_folding(if rest.starts_with(char::is_uppercase) {
                char::MAX as usize
            } else {
                0
            });
            return self.escaped_class();
        }
        let low = self.class_character()?;
        let high = if !self.rest.starts_with("-]") && self.eat("-") {
            self.class_character()?
        } else {
            low
        };
        self.charge_folding(high.checked_sub(low)? as usize);
        Some(format!("{}-{}", literal(low), literal(high)))
    }

    fn class_character(&mut self) -> Option<u32> {
        if self.eat("\\") {
            self.escaped_character()
        } else {
            self.next().map(u32::from)
        }
    }
}

fn literal(code: u32) -> String {
    format!(r"\x{{{code:X}}}")
}
