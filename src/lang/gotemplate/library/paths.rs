//! Sprig's functions for paths. The `os` forms behave as on Linux, where controllers run.

use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::runtime::GoValue;

functions! { FUNCTIONS:
    ["base", "osBase"](String) -> String = |call| Ok(GoValue::Str(base(call.text(0))));
    ["dir", "osDir"](String) -> String = directory;
    ["clean", "osClean"](String) -> String = |call| clean(call, call.text(0));
    ["ext", "osExt"](String) -> String = |call| Ok(GoValue::Str(extension(call.text(0))));
    ["isAbs", "osIsAbs"](String) -> Bool = |call| Ok(GoValue::Bool(call.text(0).starts_with('/')));
}

/// Splits a path after its last slash, into the directory and the file name.
fn split(path: &str) -> (&str, &str) {
    match path.rfind('/') {
        Some(slash) => path.split_at(slash + 1),
        None => ("", path),
    }
}

fn base(path: &str) -> &str {
    if path.is_empty() {
        return ".";
    }

    let (_, name) = split(path.trim_end_matches('/'));
    if name.is_empty() { "/" } else { name }
}

fn directory<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let (directory, _) = split(call.text(0));
    clean(call, directory)
}

fn extension(path: &str) -> &str {
    let (_, name) = split(path);
    match name.rfind('.') {
        Some(dot) => &name[dot..],
        None => "",
    }
}

/// Go's `path.Clean`, which resolves `.`, `..` and repeated slashes without looking at any files.
fn clean<'a>(call: &Call<'_, 'a>, path: &str) -> CallResult<'a> {
    let is_absolute = path.starts_with('/');

    let mut names = Vec::new();
    for name in path.split('/') {
        call.charge(2)?;
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|last| *last != "..") => {
                names.pop();
            }
            // The root is its own parent.
            ".." if is_absolute => {}
            _ => names.push(name),
        }
    }

    if is_absolute {
        call.new_string(format!("/{}", names.join("/")))
    } else if names.is_empty() {
        Ok(GoValue::Str("."))
    } else {
        call.new_string(names.join("/"))
    }
}
