//! The classes among the inputs, and the search for a Cluster's class.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::api::Release;
use super::model::{Catalog, Class, ClassId, Cluster, GROUP, Written};
use super::usage::AnalyzedClass;
use crate::input::{Document, Lookup};
use crate::value::{Value, placeholder};

pub struct Classes {
    /// In the order of their ids.
    pub all: Vec<AnalyzedClass>,
    /// The templates that none of them refers to.
    pub other_templates: Vec<Written>,
    by_name: Lookup<String, ClassId>,
    /// Each once, and with placeholders in their plain form.
    pub names: BTreeSet<String>,
    names_with_placeholder: Vec<String>,
}

/// The classes that a Cluster may mean. There are several when they differ and are equally near.
pub struct Candidates<'a> {
    pub classes: Vec<&'a AnalyzedClass>,
    /// Whether the names are the same only for some values of a placeholder.
    pub is_guess: bool,
}

impl Classes {
    pub fn read(documents: &[Document], annotation_key: &str, release: Option<Release>) -> Classes {
        let catalog = Catalog::new(documents, release);
        let own: Vec<&Document> = documents
            .iter()
            .filter(|it| it.kind() == "ClusterClass" && it.group() == GROUP)
            .collect();
        let read = |(id, document)| {
            AnalyzedClass::new(
                ClassId::new(id),
                Class::read(document, annotation_key, &catalog),
            )
        };
        let all: Vec<AnalyzedClass> = own.into_par_iter().enumerate().map(read).collect();

        let named = all.iter().map(|it| {
            (
                placeholder::canonical(it.class.name()),
                &it.class.document,
                it.id,
            )
        });
        let names: BTreeSet<String> = named.clone().map(|(name, ..)| name).collect();
        let names_with_placeholder = names
            .iter()
            .filter(|name| placeholder::occurs_in(name))
            .cloned()
            .collect();
        let by_name = Lookup::new(named, |id| content(&all[id.index()].class));
        let stored = all
            .iter()
            .flat_map(|it| &it.class.templates)
            .filter_map(|template| template.stored.as_ref());
        let identity = |it: &Document| (Arc::as_ptr(&it.source).addr(), it.root.span.start);
        let used: BTreeSet<_> = stored
            .map(|stored| identity(&stored.written.document))
            .collect();
        let others = documents
            .par_iter()
            .filter(|it| it.kind().ends_with("Template") && !used.contains(&identity(it)));
        let other_templates = others
            .map(|it| catalog.written(it))
            .filter(|it| it.crd.is_some())
            .collect();
        Classes {
            all,
            other_templates,
            by_name,
            names,
            names_with_placeholder,
        }
    }

    pub fn candidates(&self, cluster: &Cluster) -> Candidates<'_> {
        let (name, namespace, from) = (
            cluster.class_name,
            cluster.class_namespace,
            cluster.document,
        );
        let has_placeholder = placeholder::occurs_in(name);
        let mut found = if has_placeholder {
            self.by_name
                .find(&placeholder::canonical(name), namespace, from)
        } else {
            self.by_name.find(name, namespace, from)
        };
        let is_guess = found.is_empty();
        let may_be_meant = |other: &&String| placeholder::may_equal(other, name);
        if is_guess && has_placeholder {
            found =
                self.by_name
                    .find_among(self.names.iter().filter(may_be_meant), namespace, from);
        } else if is_guess && !name.is_empty() {
            found = self.by_name.find_among(
                self.names_with_placeholder.iter().filter(may_be_meant),
                namespace,
                from,
            );
        }
        Candidates {
            classes: found.into_iter().map(|id| &self.all[id.index()]).collect(),
            is_guess,
        }
    }

    /// In any namespace and folder.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &AnalyzedClass> {
        self.by_name.all(name).map(|id| &self.all[id.index()])
    }
}

/// All that makes a difference to a Cluster of the class.
fn content(class: &Class) -> Value {
    let tags = class.document.root.at(&[
        "metadata",
        "annotations",
        &format!("{}s", class.annotation_key),
    ]);
    let variables = class.document.root.at(&["status", "variables"]);
    let own =
        [class.document.root.get("spec"), tags, variables].map(|part| part.map(|it| it.to_value()));
    let templates = class
        .templates
        .iter()
        .map(|template| template.stored.as_ref()?.object.get("spec").cloned());
    Value::list(
        own.into_iter()
            .chain(templates)
            .map(Option::unwrap_or_default),
    )
}
