//! Builds a tree from the events of the YAML parser.

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StructureStyle, Tag};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Content, Entry, Node, Parsed, Style, SyntaxError, scalar};
use crate::limits;
use crate::text::Span;
use crate::value::{Text, Value};

pub const TAB_MESSAGE: &str = "a tab is used as indentation, where YAML takes only spaces";

/// Gives a scalar's text back what was hidden from the parser.
pub type Restore<'a> = &'a dyn Fn(&str, Span) -> Option<String>;

pub fn parse(text: &str, restore: Restore) -> Result<Parsed, SyntaxError> {
    let options = granit_parser::options! {
        block_scalar_eof_without_line_feed: true,
        block_scalar_indent_at_least_one: true,
        bom_inside_document_as_content: true,
        emit_comments: false,
        flow_nesting_limit: limits::DEPTH + 1,
        block_nesting_limit: limits::DEPTH + 1,
    };
    let mut builder = Builder::default();
    let mut root = Node::new(Span::default(), Style::Plain, Content::Scalar(Value::Null));
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, span) = event.map_err(|error| syntax_error(text, &error))?;
        let span = span
            .byte_range()
            .map_or_else(Span::default, |range| Span::new(range.start, range.end));
        let finished = match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let restored = restore(&value, span);
                let node = scalar_node(
                    restored.as_deref().unwrap_or(&value),
                    style,
                    tag.as_deref(),
                    span,
                );
                builder.finish(
                    Built {
                        node,
                        size: 1,
                        depth: 0,
                    },
                    anchor_id,
                )?
            }
            Event::SequenceStart {
                style, anchor_id, ..
            } => builder.open(Members::Items(Vec::new()), style, anchor_id, span)?,
            Event::MappingStart {
                style, anchor_id, ..
            } => builder.open(Members::Entries(Vec::new()), style, anchor_id, span)?,
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => builder.close(span)?,
            Event::Alias { anchor_id, .. } => builder.alias(anchor_id, span)?,
            Event::DocumentEnd { .. } => break,
            _ => None,
        };
        root = finished.unwrap_or(root);
    }
    Ok(Parsed {
        root,
        duplicates: builder.duplicates,
    })
}

fn scalar_node(text: &str, style: ScalarStyle, tag: Option<&Tag>, span: Span) -> Node {
    let style = match style {
        ScalarStyle::Plain { .. } => Style::Plain,
        ScalarStyle::SingleQuoted { .. } => Style::SingleQuoted,
        ScalarStyle::DoubleQuoted { .. } => Style::DoubleQuoted,
        _ => Style::Block,
    };
    let value = match tag.map(Tag::core_suffix) {
        Some(Some("int" | "float" | "bool" | "null")) => scalar::plain(text),
        None if style == Style::Plain => scalar::plain(text),
        // The parser spells an absent value as `~`.
        Some(_) if span.start == span.end && style == Style::Plain => "".into(),
        _ => text.into(),
    };
    Node::new(span, style, Content::Scalar(value))
}

fn syntax_error(text: &str, error: &ScanError) -> SyntaxError {
    let offset = text.floor_char_boundary(error.marker().byte_offset().unwrap_or(0));
    let line_start = text[..offset].rfind('\n').map_or(0, |found| found + 1);
    // The parser may blame the scalar that ends just above the tab.
    let next_line = text[offset..].find('\n').map(|found| offset + found + 1);
    let tab_in_indentation = |start: usize| {
        let first = start + text[start..].find(|c| c != ' ')?;
        text[first..].starts_with('\t').then_some(first)
    };
    if error.info().contains("tab")
        && let Some(tab) = tab_in_indentation(line_start).or_else(|| tab_in_indentation(next_line?))
    {
        return SyntaxError {
            span: Span::new(tab, tab + 1),
            message: TAB_MESSAGE.to_owned(),
        };
    }
    let span = Span::new(offset, text.ceil_char_boundary(offset + 1));
    match error.kind() {
        ErrorKind::RecursionLimitExceeded => too_deep(span),
        _ => SyntaxError {
            span,
            message: error.info(),
        },
    }
}

fn too_deep(span: Span) -> SyntaxError {
    SyntaxError {
        span,
        message: format!(
            "nesting is deeper than the limit of {} levels",
            limits::DEPTH
        ),
    }
}

/// A finished node, with the measures that bound what an alias to it costs.
#[derive(Clone)]
struct Built {
    node: Node,
    size: usize,
    depth: usize,
}

enum Members {
    Items(Vec<Node>),
    Entries(Vec<Entry>),
}

struct Open {
    /// Its node gets the members when it closes.
    built: Built,
    members: Members,
    anchor: usize,
    key: Option<Node>,
    /// Where each key stands, once a mapping is too large to scan.
    positions: FxHashMap<Text, usize>,
    /// Where the keys that `<<` has brought are written. To replace one of them is no mistake.
    merged: FxHashSet<Span>,
}

#[derive(Default)]
struct Builder {
    open: Vec<Open>,
    anchors: FxHashMap<usize, Built>,
    copied_nodes: usize,
    duplicates: Vec<(Span, Span)>,
}

/// The root, when the event completed it.
type Step = Result<Option<Node>, SyntaxError>;

impl Builder {
    fn open(&mut self, members: Members, style: StructureStyle, anchor: usize, span: Span) -> Step {
        if self.open.len() >= limits::DEPTH {
            return Err(too_deep(span));
        }
        let style = if matches!(style, StructureStyle::Flow) {
            Style::Flow
        } else {
            Style::Block
        };
        let built = Built {
            node: Node::new(span, style, Content::Scalar(Value::Null)),
            size: 1,
            depth: 1,
        };
        self.open.push(Open {
            built,
            members,
            anchor,
            key: None,
            positions: FxHashMap::default(),
            merged: FxHashSet::default(),
        });
        Ok(None)
    }

    fn close(&mut self, end: Span) -> Step {
        let Some(Open {
            mut built,
            members,
            anchor,
            ..
        }) = self.open.pop()
        else {
            return Ok(None);
        };
        built.node.content = match members {
            Members::Items(items) => Content::List(items.into()),
            Members::Entries(entries) => Content::Map(entries.into()),
        };
        if built.node.style == Style::Flow {
            built.node.span.end = built.node.span.end.max(end.end);
        }
        self.finish(built, anchor)
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Step {
        let Some((size, depth)) = self
            .anchors
            .get(&anchor)
            .map(|built| (built.size, built.depth))
        else {
            return Err(SyntaxError {
                span,
                message: "this alias stands inside its own anchor".to_owned(),
            });
        };
        self.copy(size, span)?;
        if self.open.len() + depth > limits::DEPTH {
            return Err(too_deep(span));
        }
        let built = self.anchors[&anchor].clone();
        self.attach(built, span)
    }

    fn copy(&mut self, nodes: usize, span: Span) -> Result<(), SyntaxError> {
        self.copied_nodes += nodes;
        if self.copied_nodes > limits::ALIAS_NODES {
            let message = format!(
                "aliases expand to more than the limit of {} nodes",
                limits::ALIAS_NODES
            );
            return Err(SyntaxError { span, message });
        }
        Ok(())
    }

    fn finish(&mut self, mut built: Built, anchor: usize) -> Step {
        let span = built.node.span;
        built.size += built.node.as_str().map_or(0, str::len) / limits::BYTES_IN_A_NODE;
        if anchor != 0 {
            // Anchors inside anchors are each copied, so that copy counts as well.
            if self.open.iter().any(|open| open.anchor != 0) {
                self.copy(built.size, span)?;
            }
            built.node.shared = true;
            self.anchors.insert(anchor, built.clone());
        }
        self.attach(built, span)
    }

    /// Adds a node, written at `written`, to the innermost open collection.
    fn attach(&mut self, child: Built, written: Span) -> Step {
        let Some(parent) = self.open.last_mut() else {
            return Ok(Some(child.node));
        };
        parent.built.size += child.size;
        parent.built.depth = parent.built.depth.max(child.depth + 1);
        parent.built.node.span.end = parent.built.node.span.end.max(written.end);
        if let Members::Items(items) = &mut parent.members {
            items.push(child.node);
            return Ok(None);
        }
        match parent.key.take() {
            None => {
                parent.key = Some(Node {
                    span: written,
                    ..child.node
                })
            }
            Some(key) if key.style == Style::Plain && key.as_str() == Some("<<") => {
                parent.merge(child.node, written)?
            }
            Some(key) => {
                let Some(name) = key.scalar().and_then(scalar::key) else {
                    let message = format!(
                        "a key cannot be {}; text that starts with `{{` needs quotes",
                        key.type_name()
                    );
                    return Err(SyntaxError {
                        span: key.span,
                        message,
                    });
                };
                let replaced = parent.insert(Entry {
                    key: name,
                    key_span: key.span,
                    value: child.node,
                });
                let written_twice =
                    replaced.filter(|earlier| !parent.merged.contains(&earlier.key_span));
                self.duplicates
                    .extend(written_twice.map(|earlier| (earlier.key_span, key.span)));
            }
        }
        Ok(None)
    }
}

impl Open {
    fn insert(&mut self, entry: Entry) -> Option<Entry> {
        let Members::Entries(entries) = &mut self.members else {
            return None;
        };
        let position = if entries.len() < 32 {
            entries.iter().position(|known| known.key == entry.key)
        } else {
            let unindexed = entries.iter().enumerate().skip(self.positions.len());
            self.positions
                .extend(unindexed.map(|(index, known)| (known.key.clone(), index)));
            self.positions.get(&entry.key).copied()
        };
        match position {
            Some(index) => Some(std::mem::replace(&mut entries[index], entry)),
            None => {
                entries.push(entry);
                None
            }
        }
    }

    /// As in Kubernetes' YAML library, a merge replaces the keys above it, and the first of a list wins.
    fn merge(&mut self, node: Node, span: Span) -> Result<(), SyntaxError> {
        let sources = if node.is_list() {
            node.items()
        } else {
            std::slice::from_ref(&node)
        };
        for source in sources.iter().rev() {
            let Content::Map(entries) = &source.content else {
                return Err(SyntaxError {
                    span,
                    message: "`<<` merges a mapping or a list of mappings".to_owned(),
                });
            };
            for mut entry in entries.iter().cloned() {
                entry.value.shared = true;
                self.merged.insert(entry.key_span);
                self.insert(entry);
            }
        }
        Ok(())
    }
}
