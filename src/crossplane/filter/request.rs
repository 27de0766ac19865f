//! A RunFunctionRequest as JSON. Only `spec` and `status` of the observed XR are rewritten; all else is kept as the
//! bytes that came in.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::wanted::Wanted;
use crate::error::{Error, Result};
use crate::value::{Value, json_depth};

pub struct Request<'a> {
    text: &'a str,
    input: Option<&'a RawValue>,
    parts: Parts<'a>,
    composite: Value,
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    observed: Option<State<'a>>,
    input: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct State<'a> {
    #[serde(borrow)]
    composite: Option<Composite<'a>>,
}

#[derive(Deserialize)]
struct Composite<'a> {
    #[serde(borrow)]
    resource: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Parts<'a> {
    #[serde(borrow)]
    spec: Option<&'a RawValue>,
    status: Option<&'a RawValue>,
}

impl<'a> Request<'a> {
    pub fn parse(text: &'a str) -> Result<Request<'a>> {
        let text = text.trim_start_matches('\u{feff}');
        json_depth(text).map_err(malformed)?;
        let envelope: Envelope = serde_json::from_str(text).map_err(not_json)?;
        let resource = envelope
            .observed
            .and_then(|state| state.composite?.resource)
            .map(RawValue::get);
        let resource = resource.filter(|resource| resource.starts_with('{'));
        let resource = resource.ok_or_else(|| {
            malformed("it is not a RunFunctionRequest, which has `observed.composite.resource`")
        })?;
        let unreadable = |error| {
            malformed(format_args!(
                "in `observed.composite.resource`, {}",
                cause(&error)
            ))
        };
        let (parts, composite) = (
            serde_json::from_str(resource),
            serde_json::from_str(resource),
        );
        Ok(Request {
            text,
            input: envelope.input,
            parts: parts.map_err(unreadable)?,
            composite: composite.map_err(unreadable)?,
        })
    }

    pub fn input(&self) -> Option<&'a str> {
        self.input.map(RawValue::get)
    }

    pub fn composite_text(&self, keys: &[&str]) -> Option<&str> {
        self.composite.at(keys)?.as_str()
    }

    pub fn trimmed(&self, wanted: &Wanted) -> Result<String> {
        let parts = [("spec", self.parts.spec), ("status", self.parts.status)];
        let mut parts: Vec<_> = parts
            .into_iter()
            .filter_map(|(name, raw)| Some((name, raw?)))
            .collect();
        // A raw value borrows from the text, so its address gives its offset.
        let offset = |raw: &RawValue| raw.get().as_ptr().addr() - self.text.as_ptr().addr();
        parts.sort_by_key(|(_, raw)| offset(raw));
        let (mut json, mut copied) = (String::new(), 0);
        for (name, raw) in parts {
            json += &self.text[copied..offset(raw)];
            wanted.write_part(name, raw, &mut json).map_err(not_json)?;
            copied = offset(raw) + raw.get().len();
        }
        Ok(json + &self.text[copied..])
    }
}

fn malformed(cause: impl std::fmt::Display) -> Error {
    Error::input(format!("cannot read the request: {cause}"))
}

fn not_json(error: serde_json::Error) -> Error {
    malformed(cause(&error))
}

/// serde quotes a misplaced string in its message, and that string may be a secret.
fn cause(error: &serde_json::Error) -> String {
    match error.to_string() {
        text if text.contains('"') => {
            format!(
                "a string is out of place at line {} column {}",
                error.line(),
                error.column()
            )
        }
        text => text,
    }
}
