//! Reads and rewrites a RunFunctionRequest in JSON. Only `spec` and `status` of the observed XR are
//! rewritten. Everything else is kept byte for byte.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::error::FilterError;
use super::field_mask::FieldMask;
use crate::value::{Value, check_json_depth};

/// A parsed request. Its raw values borrow from its text.
pub struct Request<'a> {
    text: &'a str,
    input: Option<&'a RawValue>,
    sections: RawSections<'a>,
    /// The observed XR.
    composite: Value,
}

/// The parts of a RunFunctionRequest that we need.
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

/// The sections of the XR that are trimmed.
#[derive(Deserialize)]
struct RawSections<'a> {
    #[serde(borrow)]
    spec: Option<&'a RawValue>,
    status: Option<&'a RawValue>,
}

impl<'a> Request<'a> {
    pub fn parse(text: &'a str) -> Result<Request<'a>, FilterError> {
        let text = text.trim_start_matches('\u{feff}');
        // serde does not limit the depth of a raw value, and trimming is recursive.
        if let Err(reason) = check_json_depth(text) {
            return Err(FilterError::TooDeep { reason });
        }

        let envelope: Envelope = serde_json::from_str(text)?;
        let resource = envelope
            .observed
            .and_then(|state| state.composite?.resource)
            .map(RawValue::get)
            .filter(|resource| resource.starts_with('{'))
            .ok_or(FilterError::NoComposite)?;

        Ok(Request {
            text,
            input: envelope.input,
            sections: serde_json::from_str(resource).map_err(FilterError::InvalidComposite)?,
            composite: serde_json::from_str(resource).map_err(FilterError::InvalidComposite)?,
        })
    }

    /// Returns the step's input, as JSON.
    pub fn input(&self) -> Option<&'a str> {
        self.input.map(RawValue::get)
    }

    /// Returns the string at `keys` in the observed XR.
    pub fn composite_string(&self, keys: &[&str]) -> Option<&str> {
        self.composite.at(keys)?.as_str()
    }

    /// Returns the name of the Composition that the XR uses. A legacy XR has it in another place.
    pub fn composition_name(&self) -> Option<&str> {
        self.composite_string(&["spec", "crossplane", "compositionRef", "name"])
            .or(self.composite_string(&["spec", "compositionRef", "name"]))
    }

    /// Returns the request with only what the mask keeps of the XR's `spec` and `status`.
    pub fn trimmed(&self, mask: &FieldMask) -> Result<String, FilterError> {
        let mut sections = Vec::new();
        if let Some(spec) = self.sections.spec {
            sections.push(("spec", spec));
        }
        if let Some(status) = self.sections.status {
            sections.push(("status", status));
        }
        sections.sort_by_key(|(_, raw)| self.offset_of(raw));

        let mut json = String::new();
        let mut copied_up_to = 0;
        for (name, raw) in sections {
            let start = self.offset_of(raw);
            json.push_str(&self.text[copied_up_to..start]);
            mask.write_section(name, raw, &mut json)?;
            copied_up_to = start + raw.get().len();
        }
        json.push_str(&self.text[copied_up_to..]);
        Ok(json)
    }

    /// Returns where a raw value starts in the request. It is a slice of the request's text.
    fn offset_of(&self, raw: &RawValue) -> usize {
        raw.get().as_ptr().addr() - self.text.as_ptr().addr()
    }
}
