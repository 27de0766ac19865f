//! Reads the input of function-environment-configs. `spec.environment` has the same fields.

use std::sync::Arc;

use super::recorder::{Recorder, string_field};
use crate::crossplane::body::Body;
use crate::crossplane::config_selector::{ConfigSelector, namespace_of};
use crate::crossplane::kinds::ENVIRONMENT_CONFIG;
use crate::crossplane::model::{EnvironmentValue, ObjectRequest, Origin, Reader, Target};
use crate::value::Path;
use crate::yaml::Node;

/// Reads `spec`, the object that has `defaultData` and `environmentConfigs`.
pub fn read<'a>(recorder: &mut Recorder<'a>, spec: &'a Node) {
    if let Some(defaults) = spec.entry("defaultData") {
        let data = Body::from_node(&defaults.value, defaults.key_span);
        let value = EnvironmentValue::Data(Arc::new(data));
        recorder.write_to_environment(Path::default(), value, defaults.key_span);
    }
    for entry in spec.items_at(&["environmentConfigs"]) {
        read_entry(recorder, entry);
    }
}

fn read_entry<'a>(recorder: &mut Recorder<'a>, entry: &'a Node) {
    if let Some(api_version) = entry.get("apiVersion")
        && namespace_of(entry).is_none()
    {
        recorder.composition.object_requests.push(ObjectRequest {
            api_version: api_version.as_str().unwrap_or_default().into(),
            kind: entry.str_at(&["kind"]).unwrap_or(ENVIRONMENT_CONFIG).into(),
            span: api_version.span,
        });
    }

    if entry.str_at(&["type"]) == Some("Selector") {
        let labels = entry.items_at(&["selector", "matchLabels"]);
        for label in labels {
            read_label(recorder, label);
        }
        if let Some(sort_path) = entry.at(&["selector", "sortByFieldPath"]) {
            let is_sorted = entry.str_at(&["selector", "mode"]) == Some("Multiple");
            recorder.parse_possibly_unused_path(sort_path, is_sorted);
        }
        // A selector without labels selects nothing.
        if labels.is_empty() {
            return;
        }
    }

    let span = entry
        .at(&["ref", "name"])
        .or(entry.get("type"))
        .unwrap_or(entry)
        .span;
    let destination = match string_field(entry, "toFieldPath") {
        Some(node) => recorder.parse_path(node).map(|parsed| parsed.path),
        None => Some(Path::default()),
    };
    match destination {
        Some(path) => {
            let selector = Arc::new(ConfigSelector::of_entry(entry));
            recorder.write_to_environment(path, EnvironmentValue::Configs(selector), span);
        }
        None => recorder.write_unknown_to_environment(span),
    }
}

/// Reads a label of a selector, which may take its value from the XR.
fn read_label<'a>(recorder: &mut Recorder<'a>, label: &'a Node) {
    let Some(node) = string_field(label, "valueFromFieldPath") else {
        return;
    };
    let parsed = match label.str_at(&["type"]) {
        Some("Value") => return,
        Some("FromCompositeFieldPath") | None => recorder.parse_path(node),
        Some(_) => None,
    };
    let Some(parsed) = parsed else {
        recorder.mark_opaque();
        return;
    };

    let from = recorder.locate_path(node, parsed);
    recorder.add_read(
        Origin::Composite,
        from,
        Reader::Selector,
        Target::Environment,
    );
}
