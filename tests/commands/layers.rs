//! Holds the sources to the order of `ARCHITECTURE.md`: no folder imports one that imports it.

use std::path::Path;

use crate::support::in_repository;

/// Each may use only those before it.
const TOP: &str = "limits interrupt process error text value yaml lang schema graph finding input front_end capi kro crossplane analysis \
                   report library http proxy lsp cli";
const CLUSTER_API: &str = "api model usage classes topology explore rules reconcile check diff class_tests generate rewrite patcher";

/// The code of a module, without its tests.
fn sources(path: &Path) -> Vec<(String, String)> {
    if path.is_dir() {
        let entries = std::fs::read_dir(path)
            .unwrap()
            .map(|entry| entry.unwrap().path());
        return entries
            .filter(|path| {
                !["tests", "property_tests"]
                    .iter()
                    .any(|name| path.file_stem().unwrap() == *name)
            })
            .flat_map(|path| sources(&path))
            .collect();
    }
    let Ok(text) = std::fs::read_to_string(path.with_extension("rs")) else {
        return Vec::new();
    };
    vec![(
        path.display().to_string(),
        text.split("#[cfg(test)]\nmod tests {")
            .next()
            .unwrap()
            .to_owned(),
    )]
}

fn assert_layered(folder: &str, prefix: &str, order: &str) {
    let layers: Vec<&str> = order.split_whitespace().collect();
    for entry in std::fs::read_dir(in_repository(folder)).unwrap() {
        let name = entry
            .unwrap()
            .path()
            .file_stem()
            .unwrap()
            .to_string_lossy()
            .into_owned();
        let is_exempt =
            ["lib", "main", "mod", "testing", "fuzzing", "property_tests"].contains(&name.as_str());
        assert!(
            is_exempt || layers.contains(&name.as_str()),
            "{folder}/{name} has no place in the order"
        );
    }
    for (position, layer) in layers.iter().enumerate() {
        for (file, code) in sources(&in_repository(folder).join(layer)) {
            let is_head = file.ends_with(&format!("{layer}/mod.rs"))
                || file.ends_with(&format!("{folder}/{layer}"));
            for later in &layers[position + 1..] {
                let is_used = code.contains(&format!("{prefix}::{later}::"))
                    || code.contains(&format!("{prefix}::{later};"))
                    || (is_head && code.contains(&format!("super::{later}::")));
                assert!(!is_used, "{file} uses `{later}`");
            }
        }
    }
}

#[test]
fn each_folder_uses_only_those_before_it() {
    assert_layered("src", "crate", TOP);
    assert_layered("src/capi", "capi", CLUSTER_API);
}
