//! A GeneratePatches or ValidateTopology request. Only its lists of variables are taken apart; all else is kept as
//! the bytes that came in.

use std::borrow::Cow;
use std::fmt;

use rayon::prelude::*;
use serde::Deserialize;
use serde::de;

use super::reader;
use crate::capi::model::{PlaceKind, builtins};
use crate::error::{Error, Result};
use crate::limits;
use crate::value::{Value, json_depth};

/// A request with fewer items is not worth a second thread.
pub(super) const MANY_ITEMS: usize = 512;

/// The request itself, or one of its items.
#[derive(Default)]
pub struct Request<'a> {
    /// In their order. `variables` and `items` have no text here, unless they are null.
    pub(super) fields: Vec<(Key<'a>, Option<&'a str>)>,
    pub(super) variables: Vec<Variable<'a>>,
    pub(super) items: Vec<Request<'a>>,
}

#[derive(Deserialize, PartialEq)]
pub(super) struct Key<'a>(#[serde(borrow)] pub Cow<'a, str>);

#[derive(Clone)]
pub(super) struct Variable<'a> {
    pub name: Cow<'a, str>,
    pub whole: &'a str,
}

impl<'a> Request<'a> {
    pub fn parse(text: &'a str) -> Result<Request<'a>> {
        let text = text.trim_start_matches('\u{feff}');
        let malformed =
            |cause: &dyn fmt::Display| Error::input(format!("cannot read the request: {cause}"));
        let parsed = reader::read(text);
        if !parsed.as_ref().is_ok_and(Request::is_surely_shallow) {
            json_depth(text).map_err(|cause| malformed(&cause))?;
        }
        let request = parsed.map_err(|cause| malformed(&cause))?;
        match request.field("kind").as_ref().and_then(Value::as_str) {
            Some("GeneratePatchesRequest" | "ValidateTopologyRequest") => Ok(request),
            None if request.fields.iter().any(|(key, _)| key.0 == "items") => Ok(request),
            _ => Err(malformed(
                &"it is neither a GeneratePatchesRequest nor a ValidateTopologyRequest",
            )),
        }
    }

    /// Counting brackets is many times faster than measuring their depth.
    fn is_surely_shallow(&self) -> bool {
        /// The request, its items, an item and its variables.
        const LEVELS_ABOVE: usize = 4;
        let openers = |bytes: &[u8]| {
            bytes.iter().fold(0u8, |count, byte| {
                count + u8::from(matches!(byte, b'{' | b'['))
            })
        };
        let mut parts = self
            .fields
            .iter()
            .filter_map(|(_, raw)| *raw)
            .chain(self.variables.iter().map(|it| it.whole));
        parts.all(|raw| {
            let count = || {
                raw.as_bytes()
                    .chunks(128)
                    .map(|chunk| usize::from(openers(chunk)))
                    .sum::<usize>()
            };
            raw.len() < limits::DEPTH || count() + LEVELS_ABOVE <= limits::DEPTH
        }) && match self.items.len() < MANY_ITEMS {
            true => self.items.iter().all(Request::is_surely_shallow),
            false => self.items.par_iter().all(Request::is_surely_shallow),
        }
    }

    fn raw(&self, name: &str) -> Option<&'a str> {
        self.fields.iter().find(|(key, _)| key.0 == name)?.1
    }

    /// A field other than `variables` and `items`.
    pub fn field(&self, name: &str) -> Option<Value> {
        serde_json::from_str(self.raw(name)?).ok()
    }

    fn builtin<T: Deserialize<'a>>(&self) -> Option<T> {
        #[derive(Deserialize)]
        struct Holder<T> {
            value: T,
        }
        let variable = self
            .variables
            .iter()
            .find(|variable| variable.name == builtins::NAME)?;
        serde_json::from_str::<Holder<T>>(variable.whole)
            .ok()
            .map(|holder| holder.value)
    }

    pub fn variable_names(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(|variable| &*variable.name)
    }

    /// The Cluster, as `namespace/name`.
    pub fn cluster(&self) -> Option<String> {
        let builtin: Value = self.builtin()?;
        let text = |key| builtin.at(&["cluster", key])?.as_str();
        Some(format!("{}/{}", text("namespace")?, text("name")?))
    }

    /// The name and namespace of the Cluster's class.
    pub fn class(&self) -> Option<(String, Option<String>)> {
        let builtin: Value = self.builtin()?;
        let text = |keys: &[&str]| {
            builtin
                .get("cluster")?
                .at(keys)?
                .as_str()
                .map(str::to_owned)
        };
        let name =
            text(&["topology", "classRef", "name"]).or_else(|| text(&["topology", "class"]))?;
        let namespace = text(&["topology", "classRef", "namespace"])
            .or_else(|| text(&["topology", "classNamespace"]));
        Some((name, namespace.or_else(|| text(&["namespace"]))))
    }

    /// The kind of place that an item is on, and its worker class.
    pub(super) fn place(&self) -> Result<(PlaceKind, String)> {
        #[derive(Deserialize)]
        struct Worker {
            class: String,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Builtin {
            control_plane: Option<de::IgnoredAny>,
            machine_deployment: Option<Worker>,
            machine_pool: Option<Worker>,
        }
        match self.builtin() {
            Some(Builtin {
                machine_deployment: Some(worker),
                ..
            }) => {
                return Ok((PlaceKind::MachineDeployment, worker.class));
            }
            Some(Builtin {
                machine_pool: Some(worker),
                ..
            }) => return Ok((PlaceKind::MachinePool, worker.class)),
            Some(Builtin {
                control_plane: Some(_),
                ..
            }) => return Ok((PlaceKind::ControlPlane, String::new())),
            _ => {}
        }
        match self
            .field("holderReference")
            .as_ref()
            .and_then(|holder| holder.get("fieldPath")?.as_str())
        {
            Some("spec.infrastructureRef") => Ok((PlaceKind::InfrastructureCluster, String::new())),
            Some(path)
                if path == "spec.controlPlaneRef" || path.starts_with("spec.machineTemplate.") =>
            {
                Ok((PlaceKind::ControlPlane, String::new()))
            }
            _ => Err(Error::input(format!(
                "cannot tell the place of the item of {}: its `builtin` names none",
                self.holder()
            ))),
        }
    }

    pub(super) fn holder(&self) -> String {
        let holder = self.field("holderReference").unwrap_or_default();
        let text = |key| holder.get(key).and_then(Value::as_str).unwrap_or("?");
        format!("{}/{}", text("kind"), text("name"))
    }

    /// How many bytes [`Request::to_json`] gives.
    pub fn json_length(&self) -> usize {
        struct Length(usize);
        impl fmt::Write for Length {
            fn write_str(&mut self, text: &str) -> fmt::Result {
                self.0 += text.len();
                Ok(())
            }
        }
        let mut length = Length(0);
        _ = fmt::write(&mut length, format_args!("{self}"));
        length.0
    }

    /// For each item, its `uid`, its template and its place.
    pub fn templates(&self) -> impl Iterator<Item = (String, Value, String)> {
        self.items.iter().map(|item| {
            let place = match item.place() {
                Ok((kind, class)) if kind.is_worker() => format!("{}:{class}", kind.name()),
                place => place.map_or("?", |(kind, _)| kind.name()).to_owned(),
            };
            let uid = item
                .field("uid")
                .as_ref()
                .and_then(Value::as_str)
                .unwrap_or_default()
                .to_owned();
            (uid, item.field("object").unwrap_or_default(), place)
        })
    }

    pub fn to_json(&self) -> String {
        self.to_string()
    }
}

/// As JSON.
impl fmt::Display for Request<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let added = (Key("variables".into()), None);
        let is_new =
            !self.variables.is_empty() && !self.fields.iter().any(|(key, _)| *key == added.0);
        write_list(
            out,
            ["{", "}"],
            self.fields.iter().chain(is_new.then_some(&added)),
            |out, (key, raw)| {
                out.write_str(&serde_json::to_string(&key.0).unwrap_or_default())?;
                out.write_str(":")?;
                match (&*key.0, raw) {
                    ("variables", _) if raw.is_none() || !self.variables.is_empty() => {
                        write_list(out, ["[", "]"], &self.variables, |out, variable| {
                            out.write_str(variable.whole)
                        })
                    }
                    (_, Some(raw)) => out.write_str(raw),
                    (_, None) => {
                        write_list(out, ["[", "]"], &self.items, |out, item| item.fmt(out))
                    }
                }
            },
        )
    }
}

fn write_list<T>(
    out: &mut fmt::Formatter,
    ends: [&str; 2],
    items: impl IntoIterator<Item = T>,
    write: impl Fn(&mut fmt::Formatter, T) -> fmt::Result,
) -> fmt::Result {
    out.write_str(ends[0])?;
    for (position, item) in items.into_iter().enumerate() {
        out.write_str(if position > 0 { "," } else { "" })?;
        write(out, item)?;
    }
    out.write_str(ends[1])
}
