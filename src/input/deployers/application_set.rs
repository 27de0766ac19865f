//! Reads Argo CD's ApplicationSet, without running its generators.
//!
//! Its template is read as one Application in which each generated parameter is a placeholder. So
//! what is the same for all generated Applications is checked, and the rest is unknown.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::{NoExpand, Regex};

use super::argo::Application;
use super::context::Context;
use super::manifest::Manifest;
use crate::input::build::{Deployment, UnknownSettings};
use crate::value::placeholder;
use crate::yaml::{Content, Entry, Node};

const GENERATED: &str = "${GENERATED}";

pub fn read(manifest: &Manifest, context: &Context) -> Vec<Deployment> {
    let root = &manifest.document.root;
    let Some(template) = root.at(&["spec", "template", "spec"]) else {
        return Vec::new();
    };
    let spec = with_placeholders(template);
    let application = Application {
        manifest,
        context,
        checkout: context.checkout_of(manifest),
        name: manifest.document.name(),
        spec: &spec,
    };

    let mut deployments = Vec::new();
    for source in application.own_sources() {
        let Some(path) = source.str_at(&["path"]) else {
            continue;
        };
        for real_path in directories(path, &application) {
            let Some(mut deployment) = application.deployment(source, &real_path) else {
                continue;
            };
            // A kustomization that gets no settings is the same for every generated Application.
            if !deployment.changes_nothing() {
                deployment.unknown = Some(UnknownSettings::Generators);
            }
            deployments.push(deployment);
        }
    }
    deployments
}

/// The real paths of the packages that the `path` of a template can be.
fn directories(path: &str, application: &Application) -> Vec<PathBuf> {
    if !placeholder::occurs_in(path) {
        return Vec::from_iter(application.checkout.real_directory(path));
    }

    // If the generators supply the start of the path, it is among their strings.
    let mut patterns = Vec::new();
    if let Some(rest) = path.strip_prefix(GENERATED) {
        let root = &application.manifest.document.root;
        for generator in root.items_at(&["spec", "generators"]) {
            add_path_patterns(generator, rest, &mut patterns);
        }
    } else {
        patterns.push(path.to_owned());
    }

    let roots = application.checkout.possible_roots();
    let mut directories = Vec::new();
    for package in application.context.packages() {
        let real_path = &package.real_path;
        let mut relative_paths = roots
            .iter()
            .filter_map(|root| real_path.strip_prefix(root).ok());
        let is_match = relative_paths.any(|relative| {
            let relative = relative.to_string_lossy();
            let mut patterns = patterns.iter().map(|own| own.trim_start_matches("./"));
            patterns.any(|pattern| placeholder::may_equal(pattern.trim_end_matches('/'), &relative))
        });
        if is_match && !directories.contains(real_path) {
            directories.push(real_path.clone());
        }
    }
    directories
}

/// Adds each string in a generator as the start of a path that ends in `rest`.
fn add_path_patterns(node: &Node, rest: &str, patterns: &mut Vec<String>) {
    if let Some(text) = node.as_str() {
        let pattern = text.replace('*', GENERATED);
        // A generator of files supplies the directory of each file.
        if let Some((directory, file)) = pattern.rsplit_once('/')
            && file.contains('.')
        {
            patterns.push(format!("{directory}{rest}"));
        }
        patterns.push(pattern + rest);
    }

    let is_exclusion = node.get("exclude").and_then(Node::as_bool) == Some(true);
    if !is_exclusion {
        let values = node.entries().iter().map(|entry| &entry.value);
        for child in values.chain(node.items()) {
            add_path_patterns(child, rest, patterns);
        }
    }
}

/// Replaces each `{{ ... }}` in the strings of a template with a placeholder.
fn with_placeholders(node: &Node) -> Node {
    static PARAMETER: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\{\{.*?\}\}").ok());

    let content = match &node.content {
        Content::List(items) => Content::List(items.iter().map(with_placeholders).collect()),
        Content::Map(entries) => {
            let convert = |entry: &Entry| Entry {
                value: with_placeholders(&entry.value),
                ..entry.clone()
            };
            Content::Map(entries.iter().map(convert).collect())
        }
        Content::Scalar(value) => match (value.as_str(), PARAMETER.as_ref()) {
            (Some(text), Some(parameter)) => {
                let replaced = parameter.replace_all(text, NoExpand(GENERATED));
                Content::Scalar(replaced.as_ref().into())
            }
            _ => node.content.clone(),
        },
    };
    Node::new(node.span, node.style, content)
}
