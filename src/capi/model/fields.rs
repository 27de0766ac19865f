//! Takes typed fields out of YAML, and notes those that have the wrong shape.

use crate::text::Span;
use crate::value::Text;
use crate::yaml::Node;

/// A string and where it was written.
#[derive(Clone, Debug, Default)]
pub struct Word {
    pub text: Text,
    pub span: Span,
}

impl std::ops::Deref for Word {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl std::fmt::Display for Word {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.text)
    }
}

#[derive(Default)]
pub struct Fields {
    /// Where a part is left out for its shape. The field tables give the finding.
    pub malformed: Vec<Span>,
    /// The placeholders that stand for a whole list or object, so that some part is out of sight.
    pub hidden: Vec<Span>,
}

impl Fields {
    fn expect<'a>(&mut self, node: &'a Node, fits: bool) -> Option<&'a Node> {
        if !fits && node.is_unknown() {
            self.hidden.push(node.span);
        } else if !fits {
            self.malformed.push(node.span);
        }
        fits.then_some(node)
    }

    pub fn object<'a>(&mut self, parent: &'a Node, field: &str) -> Option<&'a Node> {
        parent
            .get(field)
            .and_then(|node| self.expect(node, node.is_map()))
    }

    pub fn list<'a>(&mut self, parent: &'a Node, field: &str) -> &'a [Node] {
        parent
            .get(field)
            .and_then(|node| self.expect(node, node.is_list()))
            .map_or(&[], Node::items)
    }

    pub fn objects<'a>(&mut self, parent: &'a Node, field: &str) -> Vec<&'a Node> {
        let items = self.list(parent, field);
        let mut objects = Vec::with_capacity(items.len());
        objects.extend(
            items
                .iter()
                .filter_map(|item| self.expect(item, item.is_map())),
        );
        objects
    }

    pub fn words(&mut self, parent: &Node, field: &str) -> Vec<Word> {
        self.list(parent, field)
            .iter()
            .filter_map(|item| self.expect(item, item.as_str().is_some()))
            .map(word)
            .collect()
    }

    /// A string that is not empty.
    pub fn string<'a>(&mut self, parent: &'a Node, field: &str) -> Option<&'a Node> {
        let node = parent.get(field)?;
        self.expect(node, node.as_str().is_some())
            .filter(|node| node.as_str() != Some(""))
    }

    pub fn word(&mut self, parent: &Node, field: &str) -> Option<Word> {
        self.string(parent, field).map(word)
    }

    pub fn required_word(&mut self, parent: &Node, field: &str) -> Option<Word> {
        self.required_string(parent, field).map(word)
    }

    pub fn required_string<'a>(&mut self, parent: &'a Node, field: &str) -> Option<&'a Node> {
        let found = self.string(parent, field);
        if found.is_none() {
            self.require(parent, field);
        }
        found
    }

    /// `None` when it is absent or unknown.
    pub fn flag(&mut self, parent: &Node, field: &str) -> Option<bool> {
        let node = parent.get(field).filter(|node| !node.is_unknown())?;
        self.expect(node, node.as_bool().is_some())?.as_bool()
    }

    pub fn require(&mut self, parent: &Node, field: &str) {
        if parent
            .get(field)
            .is_none_or(|node| node.as_str() == Some(""))
        {
            self.malformed.push(parent.deepest(&[]).0);
        }
    }

    pub fn is_incomplete(&self) -> bool {
        !self.hidden.is_empty() || !self.malformed.is_empty()
    }
}

fn word(node: &Node) -> Word {
    let text = if let Some(crate::value::Value::Str(text)) = node.scalar() {
        text.clone()
    } else {
        Text::default()
    };
    Word {
        text,
        span: node.span,
    }
}
