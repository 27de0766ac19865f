//! Cuts a request into its fields and variables. serde_json checks each part, and sees each byte once.
//!
//! No message quotes the text, which may hold a secret.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::request::{Key, Request, Variable};

pub(super) fn read(text: &str) -> Result<Request<'_>, String> {
    let mut reader = Reader { text, at: 0 };
    let request = reader
        .request(false)
        .and_then(|request| match reader.rest() {
            "" => Ok(request),
            _ => Err("expected the end".into()),
        });
    request.map_err(|cause| match serde_json::from_str::<IgnoredAny>(text) {
        Err(syntax) => syntax.to_string(),
        Ok(_) => {
            let before = &text[..reader.at];
            let (line, column) = (
                before.split('\n').count(),
                before.rsplit('\n').next().map_or(0, str::len) + 1,
            );
            format!("{cause} at line {line} column {column}")
        }
    })
}

type Step<T> = Result<T, Cow<'static, str>>;

struct Reader<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Reader<'a> {
    /// Skips white space.
    fn rest(&mut self) -> &'a str {
        self.at += self.text.as_bytes()[self.at..]
            .iter()
            .take_while(|byte| b" \t\n\r".contains(byte))
            .count();
        &self.text[self.at..]
    }

    fn eat(&mut self, sign: u8) -> bool {
        let is_next = self.rest().as_bytes().first() == Some(&sign);
        self.at += usize::from(is_next);
        is_next
    }

    /// The next value, and its text.
    fn value<T: Deserialize<'a>>(&mut self) -> Option<(T, &'a str)> {
        let rest = self.rest();
        let mut values = serde_json::Deserializer::from_str(rest).into_iter();
        let (value, text) = (values.next()?.ok()?, rest.get(..values.byte_offset())?);
        self.at += text.len();
        Some((value, text))
    }

    fn members(
        &mut self,
        [open, close]: [u8; 2],
        mut member: impl FnMut(&mut Self) -> Step<()>,
    ) -> Step<()> {
        if !self.eat(open) {
            return Err(if open == b'{' {
                "expected an object"
            } else {
                "expected a list"
            }
            .into());
        }
        let mut is_first = true;
        while !self.eat(close) {
            if !std::mem::take(&mut is_first) && !self.eat(b',') {
                return Err("expected a comma".into());
            }
            member(self)?;
        }
        Ok(())
    }

    fn request(&mut self, is_item: bool) -> Step<Request<'a>> {
        let mut request = Request::default();
        self.members(*b"{}", |reader| {
            let (key, _) = reader
                .value::<Key>()
                .filter(|_| reader.eat(b':'))
                .ok_or("expected a key")?;
            refuse_other_case(
                &key.0,
                &["variables", "items", "holderReference", "kind", "settings"],
            )?;
            let is_taken_apart = key.0 == "variables" || (key.0 == "items" && !is_item);
            if is_taken_apart && request.fields.iter().any(|(known, _)| *known == key) {
                return Err(format!("`{}` is there twice", key.0).into());
            }
            let mut text = None;
            if !is_taken_apart || reader.rest().starts_with("null") {
                text = Some(reader.value::<IgnoredAny>().ok_or("expected a value")?.1);
            } else if key.0 == "variables" {
                reader.members(*b"[]", |reader| {
                    reader.variable().map(|it| request.variables.push(it))
                })?;
            } else {
                reader.members(*b"[]", |reader| {
                    reader.request(true).map(|it| request.items.push(it))
                })?;
            }
            request.fields.push((key, text));
            Ok(())
        })?;
        Ok(request)
    }

    fn variable(&mut self) -> Step<Variable<'a>> {
        const UNNAMED: &str = "a variable needs one `name`";
        let (start, mut name) = (self.text.len() - self.rest().len(), None);
        if !self.rest().starts_with('{') {
            return Err(UNNAMED.into());
        }
        self.members(*b"{}", |reader| {
            let (key, _) = reader
                .value::<Key>()
                .filter(|_| reader.eat(b':'))
                .ok_or("expected a key")?;
            refuse_other_case(&key.0, &["name", "value"])?;
            if key.0 != "name" {
                return reader
                    .value::<IgnoredAny>()
                    .map(drop)
                    .ok_or("expected a value".into());
            }
            let (Key(text), _) = reader.value::<Key>().ok_or(UNNAMED)?;
            name.replace(text).map_or(Ok(()), |_| Err(UNNAMED.into()))
        })?;
        Ok(Variable {
            name: name.ok_or(UNNAMED)?,
            whole: &self.text[start..self.at],
        })
    }
}

/// Go takes a key in any letter case, so an extension would read what the filter has passed over.
fn refuse_other_case(key: &str, known: &[&'static str]) -> Step<()> {
    // Go also folds the long s and the Kelvin sign.
    let folded = || {
        key.chars().map(|c| {
            if c == '\u{17f}' {
                's'
            } else if c == '\u{212a}' {
                'k'
            } else {
                c.to_ascii_lowercase()
            }
        })
    };
    match known
        .iter()
        .find(|own| **own != key && folded().eq(own.chars().map(|c| c.to_ascii_lowercase())))
    {
        Some(own) => Err(format!("a key differs from `{own}` only in letter case").into()),
        None => Ok(()),
    }
}
