//! One entry of a definition's `spec.resources`.

use std::ops::Range;

use crate::yaml::{Entry, Node};

/// A resource of a definition: a template that kro applies, or a reference to existing objects.
pub struct Resource<'a> {
    /// The whole entry of `spec.resources`.
    pub node: &'a Node,
    /// The name by which expressions read the resource. It is empty if the entry has none.
    pub id: &'a str,
    /// The value of `template` or of `externalRef`.
    pub body: Option<&'a Node>,
    /// Whether the body is an `externalRef`.
    pub is_external: bool,
    /// Whether the id stands for a list of objects, because of `forEach` or a selector.
    pub is_list: bool,
    /// The `variable: list` pairs under `forEach`.
    pub variables: Vec<&'a Entry>,
    /// The positions of the resource's own fields among the definition's fields.
    pub fields: Range<usize>,
}

/// The existing object that an `externalRef` names.
pub struct ExternalObject<'a> {
    pub kind: &'a str,
    pub name: &'a str,
}

impl<'a> Resource<'a> {
    pub fn new(node: &'a Node) -> Resource<'a> {
        let template = node.get("template");
        let external_ref = node.get("externalRef");
        let has_selector = node.at(&["externalRef", "metadata", "selector"]).is_some();
        let for_each = node.items_at(&["forEach"]);
        let variables: Vec<&Entry> = for_each.iter().flat_map(Node::entries).collect();

        Resource {
            node,
            id: node.str_at(&["id"]).unwrap_or_default(),
            body: template.or(external_ref),
            is_external: template.is_none() && external_ref.is_some(),
            is_list: !variables.is_empty() || has_selector,
            variables,
            fields: 0..0,
        }
    }

    /// Returns the node that a finding about the whole resource points to.
    pub fn id_node(&self) -> &'a Node {
        self.node.get("id").unwrap_or(self.node)
    }

    /// Returns the body, unless it is an external reference.
    pub fn template(&self) -> Option<&'a Node> {
        if self.is_external { None } else { self.body }
    }

    /// Returns the string at `keys` in the body, unless it is empty or holds an expression.
    pub fn literal(&self, keys: &[&str]) -> Option<&'a str> {
        let text = self.body?.str_at(keys)?;
        (!text.is_empty() && !text.contains("${")).then_some(text)
    }

    /// Returns the one existing object that the resource stands for, if its kind and name are
    /// literals.
    pub fn external_object(&self) -> Option<ExternalObject<'a>> {
        if !self.is_external || self.is_list {
            return None;
        }
        Some(ExternalObject {
            kind: self.literal(&["kind"])?,
            name: self.literal(&["metadata", "name"])?,
        })
    }

    pub fn has_for_each(&self) -> bool {
        !self.variables.is_empty()
    }

    /// Returns the `forEach` variable with this name.
    pub fn variable(&self, name: &str) -> Option<&'a Entry> {
        let mut variables = self.variables.iter().copied();
        variables.find(|variable| variable.key == name)
    }
}
