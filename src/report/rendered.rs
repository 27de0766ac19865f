//! One Cluster's patched templates, as YAML or as JSON. `schemas/render.json` describes the JSON.

use std::fmt::Write;

use serde::Serialize;

use crate::capi::topology::trace::{Change, Off, Origin};
use crate::text::wording::printable;
use crate::value::Value;
use crate::yaml;

#[derive(Serialize)]
pub struct Rendered<'a> {
    pub name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<&'a str>,
    #[serde(flatten)]
    pub targets: Targets,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Targets {
    Templates(Vec<Target>),
    Objects(Vec<Target>),
}

#[derive(Serialize)]
pub struct Target {
    pub target: String,
    pub object: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Vec<Change>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub off: Option<Vec<Off>>,
}

impl Rendered<'_> {
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default()
    }

    pub fn to_yaml(&self) -> String {
        let mut text = String::new();
        let (Targets::Templates(targets) | Targets::Objects(targets)) = &self.targets;
        for Target {
            target,
            object,
            trace,
            off,
        } in targets
        {
            let _ = writeln!(
                text,
                "---\n# Cluster {}: {}",
                printable(self.name),
                printable(target)
            );
            for change in trace.iter().flatten() {
                let _ = writeln!(text, "#   {}", printable(&describe(change)));
            }
            for Off {
                patch,
                file,
                line,
                gives,
                from,
            } in off.iter().flatten()
            {
                let reason = format!(
                    "patch {patch} is off: its enabledIf at {file}:{line} gives {gives}{}",
                    origins(from)
                );
                let _ = writeln!(text, "#   {}", printable(&reason));
            }
            text += &yaml::emit::to_string(object);
        }
        text
    }
}

fn describe(
    Change {
        path,
        op,
        patch,
        file,
        line,
        from,
        overwritten,
    }: &Change,
) -> String {
    let end = if *overwritten {
        "; overwritten later"
    } else {
        ""
    };
    format!(
        "{op} {path}: patch {patch} at {file}:{line}{}{end}",
        origins(from)
    )
}

fn origins(from: &[Origin]) -> String {
    let each = from.iter().map(
        |Origin {
             variable,
             source,
             file,
             line,
         }| match file.as_ref().zip(*line) {
            Some((file, line)) => format!("{variable} ({source} at {file}:{line})"),
            None => format!("{variable} ({source})"),
        },
    );
    if from.is_empty() {
        String::new()
    } else {
        format!(", from {}", each.collect::<Vec<_>>().join(", "))
    }
}
