//! Changes one field of a document at a time, and leaves its comments and layout as they are.

use super::{Entry, Node, Style, emit, parse_document};
use crate::text::Span;
use crate::value::{Step, Value};

/// Each change gives `None`, and may leave anything behind, when the text has a form that it cannot keep.
#[derive(Clone)]
pub struct Editor {
    text: String,
    pub root: Node,
    has_crlf: bool,
}

/// An entry that has been cut out, at the left margin, with the comments above it and without its key.
struct Piece {
    above: String,
    rest: String,
    /// For a flow mapping.
    inline: String,
}

impl Editor {
    pub fn new(text: &str) -> Option<Editor> {
        let mut plain = text.replace("\r\n", "\n");
        let has_crlf = plain.len() < text.len();
        // The edits go by lines, and to the parser a CR alone ends one too.
        if plain.contains('\r') || (has_crlf && plain.replace('\n', "\r\n") != text) {
            return None;
        }
        plain.extend((!plain.ends_with('\n')).then_some('\n'));
        Some(Editor {
            root: parse_document(&plain).ok()?.root,
            text: plain,
            has_crlf,
        })
    }

    pub fn text(&self) -> String {
        if self.has_crlf {
            self.text.replace('\n', "\r\n")
        } else {
            self.text.clone()
        }
    }

    pub fn node(&self, path: &[Step]) -> Option<&Node> {
        path.iter().try_fold(&self.root, |node, step| match step {
            Step::Index(index) => node.items().get(*index),
            _ => Some(&node.entry(step.key()?)?.value),
        })
    }

    /// Only one that is written `key: value`, and not with `?` or as a key alone.
    fn entry(&self, path: &[Step]) -> Option<(&Node, &Entry)> {
        let (last, parents) = path.split_last()?;
        let parent = self.node(parents)?;
        let entry = parent.entry(last.key()?)?;
        let (key, after) = (
            self.text.get(entry.key_span.range())?,
            self.text.get(entry.key_span.end as usize..)?,
        );
        (!key.contains('\n') && after.trim_start_matches(' ').starts_with(':'))
            .then_some((parent, entry))
    }

    fn splice(&mut self, range: std::ops::Range<usize>, text: &str) -> Option<()> {
        self.text.get(range.clone())?;
        self.text.replace_range(range, text);
        self.root = parse_document(&self.text)
            .ok()
            .filter(|parsed| parsed.duplicate_keys.is_empty())?
            .root;
        Some(())
    }

    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |end| end + 1)
    }

    fn line_end(&self, offset: usize) -> usize {
        self.text[offset..]
            .find('\n')
            .map_or(self.text.len(), |end| offset + end + 1)
    }

    /// The end of the last line of a block entry or item that starts at an offset. It goes by indentation, since the
    /// span of an alias is elsewhere.
    fn block_end(&self, start: usize, is_item: bool) -> usize {
        let (indent, mut end) = (start - self.line_start(start), self.line_end(start));
        let mut offset = end;
        for line in self.text[end..].split_inclusive('\n') {
            offset += line.len();
            let (content, own) = (line.trim(), line.len() - line.trim_start_matches(' ').len());
            let is_own_item =
                !is_item && own == indent && (content == "-" || content.starts_with("- "));
            if !content.is_empty() && (own > indent || is_own_item) {
                end = offset;
            } else if !content.is_empty() && !content.starts_with('#') {
                break;
            }
        }
        end
    }

    /// Where the value of an entry of a flow mapping ends.
    fn flow_end(&self, entry: &Entry) -> usize {
        let after = entry.key_span.end as usize;
        let is_alias = entry.value.span.start < entry.key_span.end;
        if is_alias {
            after + self.text[after..].find([',', '}']).unwrap_or(0)
        } else {
            entry.value.span.end as usize
        }
    }

    fn cut(&mut self, path: &[Step]) -> Option<Piece> {
        let (parent, entry) = self.entry(path)?;
        let (start, key_end) = (entry.key_span.start as usize, entry.key_span.end as usize);
        let inline = emit::flow(&entry.value.to_value());
        if parent.style == Style::Flow {
            let end = self.flow_end(entry);
            let (rest, after) = (self.text[key_end..end].to_owned(), &self.text[end..]);
            let range = match after.trim_start().strip_prefix(',') {
                Some(next) => start..self.text.len() - next.trim_start().len(),
                None => {
                    self.text[..start]
                        .trim_end()
                        .strip_suffix(',')
                        .map_or(start, str::len)..end
                }
            };
            self.splice(range, "")?;
            let inline = if rest.contains('\n') {
                inline
            } else {
                rest.trim_start_matches([':', ' ']).to_owned()
            };
            return Some(Piece {
                above: String::new(),
                rest: format!(": {inline}\n"),
                inline,
            });
        }
        let (line, end) = (self.line_start(start), self.block_end(start, false));
        let (indent, is_last) = (start - line, parent.entries().len() == 1);
        let unindented = |text: &str| -> String {
            text.split_inclusive('\n')
                .map(|line| &line[(line.len() - line.trim_start_matches(' ').len()).min(indent)..])
                .collect()
        };
        let rest = format!(
            ":{}",
            &unindented(self.text[key_end..end].trim_start_matches(' '))[1..]
        );
        if !self.text[line..start].trim().is_empty() {
            // It follows a dash, which the next entry takes over.
            let next = self.text.len() - self.text[end..].trim_start().len();
            if is_last {
                self.splice(start..end, "{}\n")
            } else {
                self.splice(start..next, "")
            }?;
            return Some(Piece {
                above: String::new(),
                rest,
                inline,
            });
        }
        let is_comment = |text: &&str| {
            text.strip_prefix(&self.text[line..start])
                .is_some_and(|rest| rest.starts_with('#'))
        };
        let top = line
            - self.text[..line]
                .split_inclusive('\n')
                .rev()
                .take_while(is_comment)
                .map(str::len)
                .sum::<usize>();
        let above = unindented(&self.text[top..line]);
        self.splice(top..end, "")?;
        Some(Piece {
            above,
            rest,
            inline,
        })
    }

    /// Adds an entry under `path`, whose mappings it makes as needed. It goes before the first entry behind `near`, if
    /// there is one, and else last.
    fn paste(&mut self, path: &[Step], mut piece: Piece, near: Option<usize>) -> Option<()> {
        let depth = (0..path.len())
            .rev()
            .find(|&depth| self.node(&path[..depth]).is_some())?;
        let key = |step: &Step| Some(emit::inline(&step.key()?.into()));
        let (name, outer) = path[depth..].split_last()?;
        let (mut block, mut inline) = (
            format!("{}{}{}", piece.above, key(name)?, piece.rest),
            format!("{}: {}", key(name)?, piece.inline),
        );
        for step in outer.iter().rev() {
            (block, inline) = (
                format!("{}:\n{}", key(step)?, indented(&block, 2)),
                format!("{}: {{{inline}}}", key(step)?),
            );
        }
        piece.rest = block;
        let parent = self.node(&path[..depth])?.clone();
        if parent.is_null() {
            // Its last entry has just been cut out.
            let start = self.entry(&path[..depth])?.1.key_span.start as usize;
            let (end, indent) = (self.line_end(start), start - self.line_start(start) + 2);
            return self.splice(end..end, &indented(&piece.rest, indent));
        }
        parent.is_map().then_some(())?;
        let own = parent
            .entries()
            .iter()
            .filter(|entry| parent.span.contains(entry.key_span));
        let next = own
            .clone()
            .map(|entry| entry.key_span.start as usize)
            .filter(|start| near.is_some_and(|near| *start >= near))
            .min();
        let last = own.max_by_key(|entry| entry.key_span.start);
        match (parent.style == Style::Flow, next, last) {
            (true, Some(next), _) => self.splice(next..next, &format!("{inline}, ")),
            (true, _, Some(last)) => self.splice(
                self.flow_end(last)..self.flow_end(last),
                &format!(", {inline}"),
            ),
            (true, ..) => self.splice(
                parent.span.end as usize - 1..parent.span.end as usize - 1,
                &inline,
            ),
            (false, next, last) => {
                let last = last?.key_span.start as usize;
                let indent = last - self.line_start(last);
                let before = parent
                    .entries()
                    .iter()
                    .map(|it| it.key_span.start as usize)
                    .filter(|start| next.is_some_and(|next| *start < next))
                    .max();
                match (next, before) {
                    (Some(next), None) if piece.above.is_empty() => self.splice(
                        next..next,
                        &format!("{}{:indent$}", &indented(&piece.rest, indent)[indent..], ""),
                    ),
                    _ => {
                        let end = self.block_end(before.unwrap_or(last), false);
                        self.splice(end..end, &indented(&piece.rest, indent))
                    }
                }
            }
        }
    }

    /// Also removes the mappings that this leaves empty, below the first `kept` steps.
    pub fn remove(&mut self, path: &[Step], kept: usize) -> Option<()> {
        if let (Some(Step::Index(_)), Some(item)) = (path.last(), self.node(path)) {
            return self.splice_item(item.span, self.node(&path[..path.len() - 1])?.style);
        }
        self.cut(path)?;
        self.remove_empty(&path[..path.len() - 1], kept)
    }

    fn splice_item(&mut self, item: Span, style: Style) -> Option<()> {
        let (start, end) = (item.start as usize, item.end as usize);
        if style == Style::Flow {
            return match self.text[end..].trim_start().strip_prefix(',') {
                Some(next) => self.splice(start..self.text.len() - next.trim_start().len(), ""),
                None => self.splice(
                    self.text[..start]
                        .trim_end()
                        .strip_suffix(',')
                        .map_or(start, str::len)..end,
                    "",
                ),
            };
        }
        let dash = self.text[..start].trim_end().strip_suffix('-')?.len();
        self.splice(self.line_start(dash)..self.block_end(dash, true), "")
    }

    fn remove_empty(&mut self, path: &[Step], kept: usize) -> Option<()> {
        let is_empty = self.entry(path).is_some_and(|(_, it)| {
            it.value.is_null() || (it.value.is_map() && it.value.entries().is_empty())
        });
        if is_empty && path.len() > kept {
            self.remove(path, kept)
        } else {
            Some(())
        }
    }

    pub fn relocate(&mut self, from: &[Step], to: &[Step]) -> Option<()> {
        let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
        self.node(to).is_none().then_some(())?;
        if shared + 1 == from.len() && from.len() == to.len() {
            return self.splice(
                self.entry(from)?.1.key_span.range(),
                &emit::inline(&to.last()?.key()?.into()),
            );
        }
        let near = self.entry(from.get(..=shared)?)?.1.key_span.start as usize;
        let near = near.min(
            self.line_start(near)
                .max(self.text[..near].rfind(['{', ',', '-']).unwrap_or(0)),
        );
        let piece = self.cut(from)?;
        self.paste(to, piece, Some(near))?;
        self.remove_empty(&from[..from.len() - 1], shared)
    }

    /// A scalar keeps its place, its anchor and the comment behind it.
    pub fn set(&mut self, path: &[Step], value: &Value) -> Option<()> {
        let is_short = value.as_map().is_none()
            && value.as_list().is_none()
            && !value.as_str().is_some_and(|text| text.contains('\n'));
        let old = self.node(path).cloned();
        if let Some(old) = old.as_ref().filter(|old| {
            is_short && old.scalar().is_some() && old.style != Style::Block && !old.is_null()
        }) {
            let is_plain = |text: &str| {
                old.style == Style::Plain
                    && text.starts_with('/')
                    && text
                        .chars()
                        .all(|c| c.is_ascii_alphanumeric() || "/-_.~".contains(c))
            };
            let text = match value.as_str() {
                Some(text) if is_plain(text) => text.to_owned(),
                Some(_) if old.style == Style::DoubleQuoted => value.to_string(),
                _ => emit::inline(value),
            };
            return self.splice(old.span.range(), &text);
        }
        let mut rest = ":".to_owned();
        match old.filter(|old| old.style == Style::Flow) {
            Some(_) => rest += &format!(" {}\n", emit::flow(value)),
            None => emit::write_after_key(&mut rest, value, 0),
        }
        let Some((parent, entry)) = self.entry(path) else {
            return self.paste(
                path,
                Piece {
                    above: String::new(),
                    rest,
                    inline: emit::flow(value),
                },
                None,
            );
        };
        let (start, key_end) = (entry.key_span.start as usize, entry.key_span.end as usize);
        if parent.style == Style::Flow {
            return self.splice(
                key_end..self.flow_end(entry),
                &format!(": {}", emit::flow(value)),
            );
        }
        let indent = start - self.line_start(start);
        self.splice(
            key_end..self.block_end(start, false),
            &indented(&rest, indent)[indent..],
        )
    }

    /// Turns a mapping into a list of `name` and `value`, in the order of the names. Each keeps its comments.
    pub fn list_entries(&mut self, path: &[Step]) -> Option<()> {
        let map = self.node(path)?.clone();
        let mut entries: Vec<&Entry> = map.entries().iter().collect();
        entries.sort_by_key(|entry| &entry.key);
        let mut pieces = Vec::new();
        for entry in &entries {
            let piece = self
                .clone()
                .cut(&[path, &[Step::Key(entry.key.clone())]].concat())?;
            pieces.push((emit::inline(&Value::Str(entry.key.clone())), piece));
        }
        if map.style == Style::Flow {
            let items: Vec<String> = pieces
                .iter()
                .map(|(name, piece)| format!("{{name: {name}, value: {}}}", piece.inline))
                .collect();
            return self.splice(map.span.range(), &format!("[{}]", items.join(", ")));
        }
        let starts = || entries.iter().map(|entry| entry.key_span.start as usize);
        let (first, last) = (starts().min()?, starts().max()?);
        let (line, indent) = (self.line_start(first), first - self.line_start(first));
        let top = line
            - map
                .entries()
                .iter()
                .position(|it| it.key_span.start as usize == first)
                .and_then(|at| {
                    let piece = &pieces[entries
                        .iter()
                        .position(|it| it.key == map.entries()[at].key)?]
                    .1;
                    Some(indented(&piece.above, indent).len())
                })?;
        let item = |(name, piece): &(String, Piece)| {
            format!(
                "{}- name: {name}\n{}",
                piece.above,
                indented(&format!("value{}", piece.rest), 2)
            )
        };
        self.splice(
            top..self.block_end(last, false),
            &indented(&pieces.iter().map(item).collect::<String>(), indent),
        )
    }
}

fn indented(text: &str, by: usize) -> String {
    text.split_inclusive('\n')
        .map(|line| {
            if line == "\n" {
                line.to_owned()
            } else {
                format!("{:by$}{line}", "")
            }
        })
        .collect()
}
