//! Records what has to stay on v1beta1, and why.

use std::collections::BTreeMap;

use crate::capi::model::ClassId;
use crate::input::Document;
use crate::text::Location;
use crate::yaml::edit::EditError;

/// The reason why something stays on v1beta1.
#[derive(Clone)]
pub struct Obstacle {
    pub location: Location,
    pub message: String,
    /// What the user can do about it.
    pub advice: String,
}

impl Obstacle {
    /// For an object whose text the editor refuses.
    pub fn not_editable(document: &Document, error: EditError) -> Obstacle {
        let advice = if error == EditError::Signed {
            "decrypt the file, migrate it, and encrypt it again"
        } else {
            "convert it by hand, or give it a document of its own without merge keys"
        };
        Obstacle {
            location: document.location(),
            message: format!("this {} stays on v1beta1, because {error}", document.kind()),
            advice: advice.to_owned(),
        }
    }
}

/// The parts of classes that must not be converted.
///
/// A v1beta2 class may refer to v1beta1 templates. So a kubeadm kind can stay behind, with its
/// references and selectors, while the class itself moves.
#[derive(Clone, Default)]
pub struct Held {
    classes: BTreeMap<ClassId, Obstacle>,
    kinds: BTreeMap<(ClassId, String), Obstacle>,
}

impl Held {
    pub fn class(&self, class: ClassId) -> Option<&Obstacle> {
        self.classes.get(&class)
    }

    /// A class that stays holds all of its templates back.
    pub fn kind(&self, class: ClassId, kind: &str) -> Option<&Obstacle> {
        self.kinds
            .get(&(class, kind.to_owned()))
            .or(self.class(class))
    }

    pub fn hold_class(&mut self, class: ClassId, obstacle: Obstacle) {
        self.classes.entry(class).or_insert(obstacle);
    }

    pub fn hold_kind(&mut self, class: ClassId, kind: &str, obstacle: Obstacle) {
        self.kinds
            .entry((class, kind.to_owned()))
            .or_insert(obstacle);
    }

    pub fn count(&self) -> usize {
        self.classes.len() + self.kinds.len()
    }

    pub fn into_obstacles(self) -> impl Iterator<Item = Obstacle> {
        self.classes.into_values().chain(self.kinds.into_values())
    }
}
