//! An object that deploys something or holds settings, together with the file that it is from.

use crate::input::build::{Deployment, Directory, Part, Role, ToolSettings, WrittenNode};
use crate::input::document::Document;
use crate::input::file::File;
use crate::yaml::Node;

#[derive(Clone)]
pub struct Manifest {
    pub document: Document,
    /// The file, or the output of a build, that has the object.
    pub file: File,
    /// Whether a build that failed might have changed the object.
    pub is_in_failed_build: bool,
}

impl Manifest {
    pub(super) fn spec(&self) -> Option<&Node> {
        self.document.root.get("spec")
    }

    /// One of the object's nodes, in a form that a finding can point to.
    pub(super) fn written(&self, node: &Node) -> WrittenNode {
        WrittenNode {
            source: self.document.source.clone(),
            node: node.clone(),
        }
    }

    /// The object's file as an input of a build, which does not take its place.
    pub(super) fn part(&self) -> Part {
        let mut file = self.file.clone();
        if let Some(real_path) = file.real_path() {
            file = file.at_real_path(&real_path);
        }
        Part {
            file,
            role: Role::Data,
        }
    }

    pub(super) fn deployment(&self, directory: Directory, settings: ToolSettings) -> Deployment {
        Deployment {
            name: format!("{} {}", self.document.kind(), self.document.name()),
            location: self.document.location(),
            directory,
            sources: vec![self.part()],
            settings,
            unknown: None,
        }
    }
}
