//! Finds the CRD of a kind among the inputs, or else among the built-in ones.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::capi::api::{Crd, CrdSchema, Release, providers, tables};
use crate::input::{Document, Lookup};
use crate::schema::Schema;
use crate::value::Value;
use crate::yaml::Node;

/// An index of the CRDs among the inputs.
pub(super) struct CrdIndex<'a> {
    release: Option<Release>,
    schemas: Lookup<CrdKey, CrdVersion<'a>>,
    /// What the CRDs say about each kind, whatever its version.
    kinds: FxHashMap<GroupKind<'a>, DeclaredKind<'a>>,
}

#[derive(PartialEq, Eq, Hash)]
struct CrdKey {
    api_version: String,
    kind: String,
}

#[derive(PartialEq, Eq, Hash)]
struct GroupKind<'a> {
    group: &'a str,
    kind: &'a str,
}

#[derive(Default)]
struct DeclaredKind<'a> {
    /// The versions that any copy of the CRD serves.
    served: BTreeSet<&'a str>,
    /// Whether a MutatingWebhookConfiguration among the inputs applies to the kind.
    has_mutating_webhook: bool,
}

/// A resource that a rule of a webhook names. Either part may be `*`.
#[derive(PartialEq, Eq, Hash)]
struct Resource<'a> {
    group: &'a str,
    plural: &'a str,
}

/// One entry of a CRD's `versions`.
struct CrdVersion<'a> {
    schema: &'a Node,
    /// Schemas are large and most are never needed, so each is compiled on first use.
    compiled: OnceLock<Arc<CrdSchema>>,
}

impl CrdVersion<'_> {
    fn compile(&self) -> Arc<CrdSchema> {
        self.compiled
            .get_or_init(|| Arc::new(CrdSchema::new(Schema::from_node(self.schema))))
            .clone()
    }
}

impl<'a> CrdIndex<'a> {
    pub fn new(documents: &'a [Document], release: Option<Release>) -> CrdIndex<'a> {
        let mutated = mutated_resources(documents);
        let mut kinds: FxHashMap<GroupKind, DeclaredKind> = FxHashMap::default();
        let mut schemas = Vec::new();

        for document in documents {
            if document.kind() != "CustomResourceDefinition" {
                continue;
            }
            let crd = &document.root;
            let group = crd.str_at(&["spec", "group"]).unwrap_or_default();
            let kind = crd.str_at(&["spec", "names", "kind"]).unwrap_or_default();
            let plural = crd.str_at(&["spec", "names", "plural"]).unwrap_or_default();

            let declared = kinds.entry(GroupKind { group, kind }).or_default();
            declared.has_mutating_webhook |= is_mutated(&mutated, group, plural);

            for version in crd.items_at(&["spec", "versions"]) {
                let Some(name) = version.str_at(&["name"]) else {
                    continue;
                };
                if version.get("served").and_then(Node::scalar) == Some(&Value::Bool(false)) {
                    continue;
                }
                declared.served.insert(name);

                // A schema that declares no fields has nothing to validate a template against.
                if let Some(schema) = version.at(&["schema", "openAPIV3Schema"])
                    && schema.get("properties").is_some()
                {
                    let key = CrdKey {
                        api_version: format!("{group}/{name}"),
                        kind: kind.to_owned(),
                    };
                    let compiled = OnceLock::new();
                    schemas.push((key, document, CrdVersion { schema, compiled }));
                }
            }
        }

        CrdIndex {
            release,
            schemas: Lookup::new(schemas, |version| version.schema.to_value()),
            kinds,
        }
    }

    /// Returns the CRD among the inputs that is nearest to `template`, or else the built-in one.
    pub fn find(&self, api_version: &str, kind: &str, template: &Document) -> Option<Crd> {
        let mut crd = if self.serves(api_version, kind) {
            let key = CrdKey {
                api_version: api_version.to_owned(),
                kind: kind.to_owned(),
            };
            let nearest = self.schemas.find(&key, None, template);
            Crd::new(nearest.into_iter().map(CrdVersion::compile).collect())?
        } else {
            tables::builtin_crd(api_version, kind, self.release)?
        };

        crd.webhook_defaults = providers::webhook_defaults(api_version, kind);
        crd.has_mutating_webhook = self
            .declared(api_version, kind)
            .is_some_and(|declared| declared.has_mutating_webhook);
        Some(crd)
    }

    /// Whether a CRD among the inputs serves this version of a kind.
    pub fn serves(&self, api_version: &str, kind: &str) -> bool {
        let (_group, version) = api_version.split_once('/').unwrap_or_default();
        self.declared(api_version, kind)
            .is_some_and(|declared| declared.served.contains(version))
    }

    /// If the inputs have a kind's CRD and it lacks this version, returns the versions that it has.
    pub fn other_versions(&self, template: &Document) -> Option<Vec<String>> {
        let api_version = template.api_version();
        let (_group, version) = api_version.split_once('/')?;
        let served = &self.declared(api_version, template.kind())?.served;
        let may_be_served = |name: &&str| template.text_mode().may_equal(name, version);
        // A CRD without versions is a fragment, such as a kustomize patch.
        if served.is_empty() || served.iter().any(may_be_served) {
            return None;
        }
        Some(served.iter().map(|&name| name.to_owned()).collect())
    }

    fn declared<'k>(&'k self, api_version: &'k str, kind: &'k str) -> Option<&'k DeclaredKind<'k>> {
        let (group, _version) = api_version.split_once('/')?;
        let kinds: &FxHashMap<GroupKind<'k>, DeclaredKind<'k>> = &self.kinds;
        kinds.get(&GroupKind { group, kind })
    }
}

/// The resources that the mutating webhooks among the inputs apply to.
fn mutated_resources(documents: &[Document]) -> FxHashSet<Resource<'_>> {
    /// Real rules name one group. The limit keeps the number of pairs linear in the input.
    const MAX_GROUPS: usize = 16;

    let rules = documents
        .iter()
        .filter(|document| document.kind() == "MutatingWebhookConfiguration")
        .flat_map(|document| document.root.items_at(&["webhooks"]))
        .flat_map(|webhook| webhook.items_at(&["rules"]));

    let mut resources = FxHashSet::default();
    for rule in rules {
        let names = |key| rule.items_at(&[key]).iter().filter_map(Node::as_str);
        for group in names("apiGroups").take(MAX_GROUPS) {
            resources.extend(names("resources").map(|plural| Resource { group, plural }));
        }
    }
    resources
}

fn is_mutated(mutated: &FxHashSet<Resource>, group: &str, plural: &str) -> bool {
    for group in [group, "*"] {
        for plural in [plural, "*"] {
            if mutated.contains(&Resource { group, plural }) {
                return true;
            }
        }
    }
    false
}
