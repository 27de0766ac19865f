//! Checks that the sources follow the order of layers in `ARCHITECTURE.md`.

use std::fs;
use std::path::{Path, PathBuf};

use pretty_assertions::assert_eq;

use crate::support::in_repository;

/// The modules of the crate. Each may use only those before it.
const TOP_LAYERS: &str = "limits interrupt process error text value yaml lang schema graph finding \
    input front_end capi kro crossplane analysis report library http proxy lsp cli";
/// The modules of `capi`, in the same way.
const CLUSTER_API_LAYERS: &str = "api model usage classes topology explore rules reconcile check \
    diff class_tests generate rewrite patcher";

/// The modules that hold tests, which may use any layer.
const TEST_MODULES: [&str; 4] = ["tests", "property_tests", "testing", "fuzzing"];
/// The files that only declare the layers.
const ROOT_FILES: [&str; 3] = ["lib", "main", "mod"];

/// The names of a path such as `capi::model::Class`.
type Names = Vec<String>;

fn entries(directory: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(directory).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn stem(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

/// Returns the Rust files at or below a path, without those of test modules.
fn source_files(path: &Path) -> Vec<PathBuf> {
    if TEST_MODULES.contains(&stem(path)) {
        return Vec::new();
    }
    if path.is_dir() {
        let children = entries(path).into_iter();
        return children.flat_map(|child| source_files(&child)).collect();
    }
    if path.extension().is_some_and(|extension| extension == "rs") {
        return vec![path.to_owned()];
    }
    Vec::new()
}

/// Returns the module that a file defines, from the root of the crate.
fn module_of(file: &Path) -> Names {
    let relative = file.strip_prefix(in_repository("src")).unwrap();
    let names = relative.iter().map(|name| stem(Path::new(name)).to_owned());
    names.filter(|name| name != "mod").collect()
}

/// Returns the code of a file, without comments and without its tests.
fn code_of(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    let before_tests = text.split("#[cfg(test)]\nmod tests {").next().unwrap();

    let mut lines: Vec<&str> = before_tests.lines().collect();
    lines.retain(|line| !line.trim_start().starts_with("//"));
    lines.join("\n")
}

/// Reads the path at the start of `code`, and moves `code` past it. A path with braces, such as
/// `a::{b, c::{d, e}}`, gives one result for each leaf.
fn read_paths(code: &mut &str) -> Vec<Names> {
    *code = code.trim_start();
    if let Some(inside) = code.strip_prefix('{') {
        *code = inside;
        return read_group(code);
    }

    let rest = code.trim_start_matches(is_name_character);
    let name = code[..code.len() - rest.len()].to_owned();
    *code = rest;
    let Some(after_separator) = rest.strip_prefix("::") else {
        return vec![vec![name]];
    };

    *code = after_separator;
    let mut paths = read_paths(code);
    for path in &mut paths {
        path.insert(0, name.clone());
    }
    paths
}

/// Reads the paths between braces, up to and including the closing one.
fn read_group(code: &mut &str) -> Vec<Names> {
    let mut paths = Vec::new();
    loop {
        paths.extend(read_paths(code));

        // This skips any `as NAME`.
        let rest = &code[code.find([',', '}']).unwrap()..];
        *code = &rest[1..];
        if rest.starts_with('}') {
            return paths;
        }
    }
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Returns each path in a module's code that starts with `crate` or `super`, from the crate's root.
fn used_paths(module: &[String], code: &str) -> Vec<Names> {
    let mut starts: Vec<usize> = Vec::new();
    for keyword in ["crate::", "super::"] {
        starts.extend(code.match_indices(keyword).map(|(start, _)| start));
    }
    // The second `super` of `super::super::a` starts no path.
    starts.retain(|&start| !code[..start].ends_with("::"));
    starts.sort_unstable();

    let mut used = Vec::new();
    for start in starts {
        for path in read_paths(&mut &code[start..]) {
            used.push(resolve(module, path));
        }
    }
    used
}

fn resolve(module: &[String], path: Names) -> Names {
    let mut resolved = module.to_vec();
    for name in path {
        match name.as_str() {
            "crate" => resolved.clear(),
            "super" => {
                resolved.pop();
            }
            "self" | "" => {}
            _ => resolved.push(name),
        }
    }
    resolved
}

/// Returns a sentence for each violation of the order of the modules in a directory.
fn violations(directory: &str, order: &str) -> Vec<String> {
    let layers: Vec<&str> = order.split_whitespace().collect();
    let directory = in_repository(directory);
    let parent = module_of(&directory);

    let mut violations = Vec::new();
    for entry in entries(&directory) {
        let name = stem(&entry);
        if ROOT_FILES.contains(&name) || TEST_MODULES.contains(&name) {
            continue;
        }
        let Some(position) = layers.iter().position(|layer| *layer == name) else {
            violations.push(format!("{} has no place in the order", entry.display()));
            continue;
        };

        let later_layers = &layers[position + 1..];
        for file in source_files(&entry) {
            for path in used_paths(&module_of(&file), &code_of(&file)) {
                if let Some([layer, ..]) = path.strip_prefix(parent.as_slice())
                    && later_layers.contains(&layer.as_str())
                {
                    violations.push(format!("{} uses `{}`", file.display(), path.join("::")));
                }
            }
        }
    }
    violations
}

#[test]
fn each_layer_uses_only_those_before_it() {
    assert_eq!(violations("src", TOP_LAYERS), [""; 0]);
    assert_eq!(violations("src/capi", CLUSTER_API_LAYERS), [""; 0]);
}

#[test]
fn a_wrong_order_is_noticed() {
    let reversed: Vec<&str> = TOP_LAYERS.split_whitespace().rev().collect();
    let found = violations("src", &reversed.join(" "));
    assert!(found.iter().any(|line| line.contains("uses `text::")));
}

#[test]
fn every_form_of_import_is_seen() {
    let module = ["capi".to_owned(), "model".to_owned(), "class".to_owned()];
    let code = "use crate::{cli, report::{self, text as plain},};
        use super::super::rules;
        fn run() { crate::lsp::serve(); }";

    let paths = used_paths(&module, code);
    let mut seen: Vec<String> = paths.iter().map(|path| path.join("::")).collect();
    seen.retain(|path| !path.is_empty());
    assert_eq!(
        seen,
        ["cli", "report", "report::text", "capi::rules", "lsp::serve"]
    );
}
