//! Reads the nodes of a configuration as strings, lists, mappings and paths, with located errors.
//!
//! A parameter named `subject` says what a node is, for the message if it has the wrong type.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::error::ConfigError;
use crate::error::{Error, Result};
use crate::input::split::Chunk;
use crate::input::{Snapshot, files};
use crate::text::{Source, Span};
use crate::yaml::{Entry, Node, Style};

/// One document of a configuration file.
pub struct Reader<'a> {
    pub snapshot: &'a Snapshot,
    /// The directory of the file, which its paths and patterns start from.
    pub directory: &'a Path,
    pub source: Source,
}

impl<'a> Reader<'a> {
    pub fn new(snapshot: &'a Snapshot, path: &'a Path, chunk: &Chunk) -> Reader<'a> {
        let directory = match path.parent() {
            Some(parent) if !parent.as_os_str().is_empty() => parent,
            _ => Path::new("."),
        };
        Reader {
            snapshot,
            directory,
            source: chunk.source(&path.to_string_lossy().into()),
        }
    }

    pub fn error(&self, span: Span, cause: impl Display) -> Error {
        Error::input(format!("{}: {cause}", self.source.locate(span)))
    }

    fn wrong_type(&self, node: &Node, subject: &'static str, expected: &'static str) -> Error {
        let cause = ConfigError::WrongType {
            subject,
            expected,
            actual: node.type_name(),
        };
        self.error(node.span, cause)
    }

    pub fn unknown_key(&self, entry: &Entry, known: &'static [&'static str]) -> Error {
        let key = entry.key.to_string();
        self.error(entry.key_span, ConfigError::UnknownKey { key, known })
    }

    pub fn entries<'n>(&self, node: &'n Node, subject: &'static str) -> Result<&'n [Entry]> {
        if !node.is_map() {
            return Err(self.wrong_type(node, subject, "a mapping"));
        }
        Ok(node.entries())
    }

    pub fn items<'n>(&self, node: &'n Node, subject: &'static str) -> Result<&'n [Node]> {
        if !node.is_list() {
            return Err(self.wrong_type(node, subject, "a list"));
        }
        Ok(node.items())
    }

    /// Returns a scalar as it is written, so that `1.30` does not become the number 1.3.
    pub fn text<'n>(&'n self, node: &'n Node, subject: &'static str) -> Result<&'n str> {
        match node.as_str() {
            Some(text) => Ok(text),
            None if node.style == Style::Plain => Ok(self.source.slice(node.span)),
            None => Err(self.wrong_type(node, subject, "a string")),
        }
    }

    /// Checks that an entry of a list is a mapping with no other keys than `known`.
    pub fn require_known_keys(&self, node: &Node, known: &'static [&'static str]) -> Result<()> {
        for entry in self.entries(node, "this entry")? {
            if !known.contains(&entry.key.as_str()) {
                return Err(self.unknown_key(entry, known));
            }
        }
        Ok(())
    }

    pub fn required<'n>(&self, node: &'n Node, key: &'static str) -> Result<&'n Node> {
        node.get(key)
            .ok_or_else(|| self.error(node.span, ConfigError::MissingKey { key }))
    }

    /// Returns the real path of `name`, which must be in the directory of the configuration.
    /// `node` is where the name is written.
    pub fn real_path(&self, node: &Node, name: &str) -> Result<PathBuf> {
        let real_path = self
            .snapshot
            .real_path(&self.directory.join(name))
            .map_err(|error| self.error(node.span, files::cannot_read(name, &error)))?;

        if !real_path.starts_with(self.snapshot.real_path_of_new(self.directory)) {
            let name = name.to_owned();
            return Err(self.error(node.span, ConfigError::OutsideDirectory { name }));
        }
        Ok(real_path)
    }
}
