//! The EnvironmentConfigs that a Composition can load: the manifests among the inputs, and those
//! that Compositions *publish* by composing them.

use std::sync::Arc;

use super::body::Body;
use super::kinds::{self, ENVIRONMENT_CONFIG, GROUP, NAMESPACED_CONFIG_GROUP};
use super::model::{ComposedResource, Composition};
use crate::input::Document;
use crate::value::Text;

/// The API groups of provider-kubernetes, whose `Object` wraps the manifest of another object.
const WRAPPER_GROUPS: [&str; 2] = ["kubernetes.crossplane.io", "kubernetes.m.crossplane.io"];
const WRAPPED_MANIFEST: [&str; 3] = ["spec", "forProvider", "manifest"];

/// An EnvironmentConfig, as far as the inputs show it.
pub struct Config<'a> {
    /// The manifest, or the Composition that publishes the config.
    pub document: &'a Document,
    pub group: Text,
    pub metadata: Body,
    pub data: Arc<Body>,
    /// The Composition and the resource that publish the config, as `composition/resource`.
    pub publisher: Option<String>,
}

impl<'a> Config<'a> {
    pub fn of_manifest(document: &'a Document) -> Config<'a> {
        let field = |key| match document.root.entry(key) {
            Some(entry) => Body::from_node(&entry.value, entry.key_span),
            None => Body::default(),
        };
        Config {
            document,
            group: document.group().into(),
            metadata: field("metadata"),
            data: Arc::new(field("data")),
            publisher: None,
        }
    }

    /// Returns the config that a composed resource is or wraps, if any.
    pub fn published_by(
        composition: &Composition<'a>,
        resource: &ComposedResource,
    ) -> Option<Config<'a>> {
        let kind = resource.kind.as_ref()?;
        let is_wrapper =
            kind.name == "Object" && WRAPPER_GROUPS.contains(&kinds::group_of(&kind.api_version));
        let object = if is_wrapper {
            resource.body.at(&WRAPPED_MANIFEST)?
        } else {
            &resource.body
        };

        let group = kinds::group_of(object.literal(&["apiVersion"])?);
        if object.literal(&["kind"])? != ENVIRONMENT_CONFIG
            || !matches!(group, GROUP | NAMESPACED_CONFIG_GROUP)
        {
            return None;
        }

        let mut data = match object.at(&["data"]) {
            Some(data) => data.clone(),
            None => Body::named_at(resource.span),
        };
        if resource.body.is_open() || object.is_open() || composition.may_change_later(resource) {
            data.add_computed(resource.span);
        }
        Some(Config {
            document: composition.document,
            group: group.into(),
            metadata: object.at(&["metadata"]).cloned().unwrap_or_default(),
            data: Arc::new(data),
            publisher: Some(format!("{}/{}", composition.document.name(), resource.name)),
        })
    }

    /// Returns the name, unless the publisher computes it or Crossplane generates it.
    pub fn name(&self) -> Option<&Text> {
        self.metadata.literal(&["name"])
    }

    pub fn namespace(&self) -> Option<&Text> {
        self.metadata.literal(&["namespace"])
    }

    /// Returns what the config is called in the graph of every Composition that reads it.
    pub fn title(&self) -> String {
        let name = match (self.name(), &self.publisher) {
            (Some(name), _) => name.to_string(),
            (None, Some(publisher)) => format!("({publisher})"),
            (None, None) => self.document.name().to_owned(),
        };
        match self.namespace() {
            Some(namespace) => format!("{ENVIRONMENT_CONFIG}/{namespace}/{name}"),
            None => format!("{ENVIRONMENT_CONFIG}/{name}"),
        }
    }
}
