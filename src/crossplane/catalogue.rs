//! What the other inputs say of the objects that Compositions name: XRDs, CRDs and EnvironmentConfigs.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::composite::Declared;
use super::xrd::XrScope;
use super::{GROUP, kinds};
use crate::input::{Document, Index, Lookup};
use crate::value::Value;

/// The group of the EnvironmentConfig that lives in a namespace.
pub const NAMESPACED_CONFIG_GROUP: &str = "environmentconfigs.crossplane.io";

pub struct Catalogue<'a> {
    /// By group, kind and version, and by whether an XRD declares it.
    kinds: Lookup<(&'a str, &'a str, &'a str, bool), Declared<'a>>,
    /// By group and kind.
    versions: FxHashMap<(&'a str, &'a str), BTreeSet<&'a str>>,
    pub configs: Vec<&'a Document>,
}

/// Why the schema of a kind is not known.
pub enum Absent<'a> {
    Kind,
    /// With the versions that there are.
    Version(Vec<&'a str>),
    /// With the namesakes, which differ and are equally near.
    Ambiguous(Vec<&'a Document>),
}

impl<'a> Catalogue<'a> {
    pub fn new(index: &'a Index) -> Catalogue<'a> {
        let (mut kinds, mut configs) = (Vec::new(), Vec::new());
        let mut versions: FxHashMap<_, BTreeSet<_>> = FxHashMap::default();
        for document in &index.documents {
            match (document.group(), document.kind()) {
                (GROUP | NAMESPACED_CONFIG_GROUP, "EnvironmentConfig") => configs.push(document),
                (GROUP, "CompositeResourceDefinition") | (_, "CustomResourceDefinition") => {
                    let text = |keys: &[&str]| document.root.str_at(keys).unwrap_or_default();
                    let (group, kind) =
                        (text(&["spec", "group"]), text(&["spec", "names", "kind"]));
                    for version in document.root.items_at(&["spec", "versions"]) {
                        let Some(name) = version.str_at(&["name"]) else {
                            continue;
                        };
                        let declared = Declared::new(document, version);
                        versions.entry((group, kind)).or_default().insert(name);
                        kinds.push((
                            (group, kind, name, declared.is_composite()),
                            document,
                            declared,
                        ));
                    }
                }
                _ => {}
            }
        }
        let shape = |declared: &Declared| {
            let scope = declared
                .scope()
                .map_or(Value::Null, |scope| Value::Int(scope as i64));
            Value::list([
                scope,
                declared
                    .written
                    .as_ref()
                    .map(|it| it.to_value())
                    .unwrap_or_default(),
            ])
        };
        Catalogue {
            kinds: Lookup::new(kinds, shape),
            versions,
            configs,
        }
    }

    /// An XRD comes before a CRD, which Crossplane may have made from it.
    pub fn find(
        &self,
        api_version: &'a str,
        kind: &'a str,
        reader: &Document,
    ) -> Result<&Declared<'a>, Absent<'a>> {
        let (group, version) = kinds::split(api_version);
        let mut nearest = self.kinds.find(&(group, kind, version, true), None, reader);
        if nearest.is_empty() {
            nearest = self
                .kinds
                .find(&(group, kind, version, false), None, reader);
        }
        match (&nearest[..], self.versions.get(&(group, kind))) {
            ([only], _) => Ok(only),
            ([], None) => Err(Absent::Kind),
            ([], Some(versions)) => Err(Absent::Version(versions.iter().copied().collect())),
            _ => Err(Absent::Ambiguous(
                nearest.iter().map(|declared| declared.document).collect(),
            )),
        }
    }

    /// Whether a kind is known to have no namespace.
    pub fn is_cluster_scoped(
        &self,
        api_version: &'a str,
        kind: &'a str,
        reader: &Document,
    ) -> bool {
        kinds::is_cluster_scoped(kinds::split(api_version).0, kind)
            || self.find(api_version, kind, reader).is_ok_and(|declared| {
                declared
                    .scope()
                    .is_some_and(|scope| scope != XrScope::Namespaced)
            })
    }
}
