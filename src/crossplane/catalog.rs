//! Finds, among all the inputs, what Compositions refer to: XRDs, CRDs and EnvironmentConfigs.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::configs::Config;
use super::declared_kind::DeclaredKind;
use super::kinds::{self, ENVIRONMENT_CONFIG, GROUP, NAMESPACED_CONFIG_GROUP, XRD};
use super::model::Composition;
use super::scope::XrScope;
use crate::input::{Document, Index, Lookup};
use crate::value::{Text, Value};
use crate::yaml::Node;

/// The objects among the inputs that Compositions can refer to.
pub struct Catalog<'a> {
    kinds: Lookup<KindKey, DeclaredKind<'a>>,
    /// The declared versions of each group and kind.
    versions: FxHashMap<(Text, Text), BTreeSet<&'a str>>,
    pub configs: Vec<Config<'a>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct KindKey {
    group: Text,
    version: Text,
    kind: Text,
    /// Whether an XRD declares the kind, as opposed to a CRD.
    is_composite: bool,
}

/// The reason why the schema of a kind is not known.
pub enum UnknownKind<'a> {
    NotDeclared,
    /// The kind is declared, but only in these other versions.
    OtherVersions(Vec<&'a str>),
    /// These documents declare the kind differently, and are equally near.
    Ambiguous(Vec<&'a Document>),
}

impl<'a> Catalog<'a> {
    pub fn new(index: &'a Index, compositions: &[Composition<'a>]) -> Catalog<'a> {
        let mut kinds = Vec::new();
        let mut versions: FxHashMap<_, BTreeSet<&str>> = FxHashMap::default();
        let mut configs = Vec::new();

        for document in &index.documents {
            match (document.group(), document.kind()) {
                (GROUP | NAMESPACED_CONFIG_GROUP, ENVIRONMENT_CONFIG) => {
                    configs.push(Config::of_manifest(document));
                }
                (GROUP, XRD) | (_, "CustomResourceDefinition") => {
                    let root = &document.root;
                    let group = root.str_at(&["spec", "group"]).unwrap_or_default();
                    let kind = root.str_at(&["spec", "names", "kind"]).unwrap_or_default();

                    for entry in root.items_at(&["spec", "versions"]) {
                        let Some(version) = entry.str_at(&["name"]) else {
                            continue;
                        };
                        let declared = DeclaredKind::new(kinds.len(), document, entry);
                        let is_composite = declared.is_composite();
                        let key = KindKey {
                            group: group.into(),
                            version: version.into(),
                            kind: kind.into(),
                            is_composite,
                        };
                        kinds.push((key, document, declared));
                        let of_kind = versions.entry((group.into(), kind.into())).or_default();
                        of_kind.insert(version);
                    }
                }
                _ => {}
            }
        }

        for composition in compositions {
            for resource in &composition.resources {
                configs.extend(Config::published_by(composition, resource));
            }
        }

        Catalog {
            kinds: Lookup::new(kinds, comparable_content),
            versions,
            configs,
        }
    }

    /// Returns the declaration of a kind that is nearest to the Composition `reader`.
    pub fn find(
        &self,
        api_version: &str,
        kind: &str,
        reader: &Document,
    ) -> Result<&DeclaredKind<'a>, UnknownKind<'a>> {
        let (group, version) = kinds::split_api_version(api_version);

        // An XRD is preferred to a CRD, which Crossplane may have generated from it.
        let mut key = KindKey {
            group: group.into(),
            version: version.into(),
            kind: kind.into(),
            is_composite: true,
        };
        let mut nearest = self.kinds.find(&key, None, reader);
        if nearest.is_empty() {
            key.is_composite = false;
            nearest = self.kinds.find(&key, None, reader);
        }

        match nearest[..] {
            [only] => Ok(only),
            [] => match self.versions.get(&(key.group, key.kind)) {
                Some(others) => Err(UnknownKind::OtherVersions(others.iter().copied().collect())),
                None => Err(UnknownKind::NotDeclared),
            },
            _ => {
                let documents = nearest.iter().map(|declared| declared.document);
                Err(UnknownKind::Ambiguous(documents.collect()))
            }
        }
    }

    /// Returns whether a kind is known to have no namespace.
    pub fn is_cluster_scoped(&self, api_version: &str, kind: &str, reader: &Document) -> bool {
        if kinds::cluster_scoped_kinds(kinds::group_of(api_version)).contains(&kind) {
            return true;
        }
        let declared = self.find(api_version, kind, reader).ok();
        let scope = declared.and_then(DeclaredKind::scope);
        matches!(scope, Some(XrScope::Cluster | XrScope::LegacyCluster))
    }
}

/// Returns what two declarations of a kind must share to count as the same: scope and schema.
fn comparable_content(declared: &DeclaredKind) -> Value {
    let scope = declared
        .scope()
        .map_or(Value::Null, |scope| Value::Int(scope as i64));
    let schema = declared.source_schema.as_ref().map(Node::to_value);
    Value::list([scope, schema.unwrap_or_default()])
}
