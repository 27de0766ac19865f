//! The Cluster API front end: model -> usage graph -> rules, and model -> values -> render -> explore.

pub mod builtins;
pub mod check;
pub mod cluster_schema;
pub mod diff;
pub mod explore;
pub mod filter;
pub mod model;
pub mod patcher;
pub mod policy;
pub mod probe;
pub mod render;
pub mod rules;
#[cfg(test)]
mod soundness;
pub mod starter;
pub mod tag;
pub mod usage;
pub mod values;

use crate::source::Document;
use model::{Catalog, Class, Cluster, Nearest};
use usage::Usage;

pub const GROUP: &str = "cluster.x-k8s.io";

/// A class with everything that is worked out once for all of its Clusters.
pub struct Blueprint {
    pub class: Class,
    pub usage: Usage,
}

/// The classes among the inputs.
pub struct Classes(pub Vec<Blueprint>);

/// How a Cluster's search for its class ended.
pub enum Binding {
    Found(usize),
    /// A placeholder stands in one of the names, and this is the only class that it can mean.
    Guessed(usize),
    Ambiguous(Vec<usize>),
    Missing,
}

impl Classes {
    pub fn read(documents: &[Document], annotation_key: &str) -> Classes {
        use rayon::prelude::*;
        let catalog = Catalog::new(documents);
        let classes = documents.par_iter().filter(|it| it.kind() == "ClusterClass" && it.group() == GROUP);
        let blueprints = classes.map(|document| {
            let class = Class::read(document, annotation_key, &catalog);
            Blueprint { usage: Usage::of(&class), class }
        });
        Classes(blueprints.collect())
    }

    pub fn bind(&self, cluster: &Cluster) -> Binding {
        use crate::source::placeholder::{may_equal, same};
        let search = |names_match: fn(&str, &str) -> bool| {
            let documents = self.0.iter().map(|blueprint| &blueprint.class.document).enumerate();
            let namesakes = documents.filter(|(_, class)| names_match(class.name(), cluster.class_name));
            model::nearest(namesakes, cluster.document, cluster.class_namespace)
        };
        match search(same) {
            Nearest::One(index) => Binding::Found(index),
            Nearest::Several(indices) => Binding::Ambiguous(indices),
            Nearest::None => match search(may_equal) {
                Nearest::One(index) => Binding::Guessed(index),
                _ => Binding::Missing,
            },
        }
    }
}
