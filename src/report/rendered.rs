//! Formats one Cluster's patched templates as YAML or JSON, for `varscope render`.
//!
//! `schemas/render.json` describes the JSON.

use serde::Serialize;

use crate::capi::topology::trace::{Change, DisabledPatch, Origin};
use crate::text::wording::printable;
use crate::value::Value;
use crate::yaml::emit;

/// Everything that was rendered for one Cluster.
#[derive(Serialize)]
pub struct RenderedCluster<'a> {
    pub name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<&'a str>,
    #[serde(flatten)]
    pub targets: Targets,
}

/// The rendered objects. The variant decides the name of the JSON field.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Targets {
    /// The class's templates after patching.
    Templates(Vec<Target>),
    /// The objects that the controller creates.
    Objects(Vec<Target>),
}

/// One rendered template or object.
#[derive(Serialize)]
pub struct Target {
    /// Its role in the Cluster, such as `controlPlane/infrastructure`.
    #[serde(rename = "target")]
    pub name: String,
    pub object: Value,
    /// With `--trace`, the fields that patches wrote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<Vec<Change>>,
    /// With `--trace`, the patches that select the template but that `enabledIf` turned off.
    #[serde(rename = "off", skip_serializing_if = "Option::is_none")]
    pub disabled_patches: Option<Vec<DisabledPatch>>,
}

impl RenderedCluster<'_> {
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default()
    }

    /// Returns one YAML document for each target, with its trace in comments at the top.
    pub fn to_yaml(&self) -> String {
        let (Targets::Templates(targets) | Targets::Objects(targets)) = &self.targets;
        let cluster = printable(self.name);

        let mut text = String::new();
        for target in targets {
            text += &format!("---\n# Cluster {cluster}: {}\n", printable(&target.name));
            for change in target.trace.iter().flatten() {
                text += &format!("#   {}\n", printable(&describe_change(change)));
            }
            for patch in target.disabled_patches.iter().flatten() {
                text += &format!("#   {}\n", printable(&describe_disabled_patch(patch)));
            }
            emit::write_block(&mut text, &target.object, 0);
        }
        text
    }
}

fn describe_change(change: &Change) -> String {
    let mut text = format!(
        "{} {}: patch {} at {}:{}",
        change.op, change.path, change.patch, change.file, change.line
    );
    text += &describe_origins(&change.from);
    if change.overwritten {
        text += "; overwritten later";
    }
    text
}

fn describe_disabled_patch(disabled: &DisabledPatch) -> String {
    let mut text = format!(
        "patch {} is disabled: its enabledIf at {}:{} evaluates to {}",
        disabled.patch, disabled.file, disabled.line, disabled.gives
    );
    text += &describe_origins(&disabled.from);
    text
}

/// Returns a clause that names the variables a value came from, or nothing if there are none.
fn describe_origins(origins: &[Origin]) -> String {
    if origins.is_empty() {
        return String::new();
    }
    let descriptions: Vec<String> = origins.iter().map(describe_origin).collect();
    format!(", from {}", descriptions.join(", "))
}

fn describe_origin(origin: &Origin) -> String {
    let Origin {
        variable, source, ..
    } = origin;
    match (&origin.file, origin.line) {
        (Some(file), Some(line)) => format!("{variable} ({source} at {file}:{line})"),
        _ => format!("{variable} ({source})"),
    }
}
