//! Holds the editor to its laws: on examples, and on seeded random documents and edits.

use fastrand::Rng;
use pretty_assertions::assert_eq;

use super::{EditError, Editor, FieldEdit};
use crate::value::{Path, Step, Value};
use crate::yaml::{self, Node};

fn path(text: &str) -> Path {
    let steps = text.split('.').map(|step| match step.parse() {
        Ok(index) => Step::Index(index),
        Err(_) => Step::Key(step.into()),
    });
    Path(steps.collect())
}

fn set(field: &str, value: &str) -> FieldEdit {
    FieldEdit::Set(path(field), value.into())
}

fn remove(field: &str) -> FieldEdit {
    FieldEdit::Remove(path(field))
}

fn edited(text: &str, edits: Vec<FieldEdit>) -> Result<String, EditError> {
    let mut editor = Editor::new(text)?;
    editor.apply(edits)?;
    Ok(editor.text().to_owned())
}

#[track_caller]
fn assert_edited(before: &str, edits: &[FieldEdit], after: &str) {
    for line_break in ["\n", "\r\n"] {
        assert_eq!(
            edited(&before.replace('\n', line_break), edits.to_vec()),
            Ok(after.replace('\n', line_break))
        );
    }
}

#[test]
fn a_new_field_follows_the_style_around_it() {
    let edit = [set("a.b.c", "x")];
    assert_edited(
        "a:\n    z: 1 # one\nd: 2",
        &edit,
        "a:\n    z: 1 # one\n    b:\n        c: x\nd: 2",
    );
    assert_edited("a: {z: 1}\n", &edit, "a: {z: 1, b: {c: x}}\n");
    assert_edited("a: # none\n", &edit, "a: # none\n  b:\n    c: x\n");
    assert_edited("{\"a\": {}}\n", &edit, "{\"a\": {\"b\": {\"c\": \"x\"}}}\n");
    assert_edited(
        "{\n\t\"z\": 1\n}\n",
        &[set("a.b", "x")],
        "{\n\t\"z\": 1,\n\t\"a\": {\n\t\t\"b\": \"x\"\n\t}\n}\n",
    );
}

#[test]
fn removing_the_last_field_removes_its_parent_and_keeps_the_comments() {
    assert_edited(
        "a: 1\nb: # one\n  # two\n  c: [] # three\nd: 2\n",
        &[remove("b.c")],
        "a: 1\n# one\n# two\n# three\nd: 2\n",
    );
    assert_edited(
        "a: 1\nb:\n  c: []\n  d: {}\n",
        &[remove("b.c"), remove("b.d")],
        "a: 1\n",
    );
    assert_edited(
        "a:\n- b: 1\n- c: 2\n",
        &[remove("a.0.b")],
        "a:\n- {}\n- c: 2\n",
    );
    assert_edited(
        "a: [1, 2, 3]\n",
        &[remove("a.0"), remove("a.2")],
        "a: [2]\n",
    );
}

#[test]
fn a_moved_field_takes_its_comments_along() {
    assert_edited(
        "a: 1\n# why\nb: ${N} # how\nc: 3\n",
        &[FieldEdit::Move(path("b"), path("d.e"))],
        "a: 1\nd:\n  # why\n  e: ${N} # how\nc: 3\n",
    );
    assert_edited(
        "a:\n  # why\n  z: 1\n  b: x # how\n",
        &[FieldEdit::ListEntries(path("a"))],
        "a:\n  - name: b\n    value: x # how\n  # why\n  - name: z\n    value: 1\n",
    );
}

#[test]
fn signed_and_shared_text_is_refused() {
    let signed = "a: 1\nsops: {mac: 'ENC[x]'}\n";
    assert_eq!(edited(signed, vec![set("a", "x")]), Err(EditError::Signed));

    for field in ["a.b", "a.new", "c.b"] {
        let result = edited("a: &one {b: 1}\nc: *one\n", vec![set(field, "x")]);
        assert_eq!(result, Err(EditError::Shared));
    }
    assert_edited("a: &one {b: 1}\n", &[set("a.b", "x")], "a: &one {b: x}\n");
}

/// Writes random documents. Each comment has a number, so that a test can look for it.
struct Generator {
    random: Rng,
    comments: usize,
}

impl Generator {
    fn value(&mut self, depth: usize) -> Value {
        const STRINGS: [&str; 7] = ["word", "1.10", "é: #b", "a\nb\n", "", "/a/b", "no"];
        let size = self.random.usize(..4);
        match self.random.usize(..if depth == 0 { 3 } else { 7 }) {
            0 => Value::Int(self.random.i64(0..100)),
            1 | 2 => STRINGS[self.random.usize(..STRINGS.len())].into(),
            3 => Value::list((0..size).map(|_| self.value(depth - 1))),
            _ => self.mapping(size, depth - 1),
        }
    }

    fn mapping(&mut self, size: usize, depth: usize) -> Value {
        let keys = ["k0", "k1", "k2", "k3"].into_iter().take(size);
        Value::map(keys.map(|key| (key, self.value(depth))))
    }

    /// Usually nothing, and sometimes a comment between `before` and `after`.
    fn comment(&mut self, before: &str, after: &str) -> String {
        if self.random.usize(..3) > 0 {
            return String::new();
        }
        self.comments += 1;
        format!("{before}# note {}.{after}", self.comments)
    }

    /// What follows a colon or a dash, with its line break.
    fn yaml(&mut self, value: &Value, indent: usize) -> String {
        let margin = " ".repeat(indent);
        let mut text = self.comment(" ", "") + "\n";
        match value {
            Value::Map(map) if !map.is_empty() && self.random.usize(..4) > 0 => {
                text += &self.block_entries(value, indent);
            }
            Value::List(items) if !items.is_empty() && self.random.usize(..4) > 0 => {
                for item in items.iter() {
                    text += &self.comment(&margin, "\n");
                    let item = self.yaml(item, indent + 2);
                    // The first key of a mapping usually shares the line of the dash.
                    let is_bare = item.starts_with('\n') && item.trim_start().starts_with('k');
                    let item = if is_bare {
                        format!(" {}", item.trim_start())
                    } else {
                        item
                    };
                    text += &format!("{margin}-{item}");
                }
            }
            Value::Str(string) if string.ends_with('\n') => {
                text.insert_str(0, " |");
                text.extend(string.lines().map(|line| format!("{margin}{line}\n")));
            }
            _ => text.insert_str(0, &format!(" {}", self.flow(value, &margin))),
        }
        text
    }

    fn block_entries(&mut self, mapping: &Value, indent: usize) -> String {
        let margin = " ".repeat(indent);
        let mut text = String::new();
        for (key, value) in mapping.as_map().unwrap().iter() {
            text += &self.comment(&margin, "\n");
            text += &format!("{margin}{key}:{}", self.yaml(value, indent + 2));
        }
        text
    }

    fn flow(&mut self, value: &Value, margin: &str) -> String {
        let Some(map) = value.as_map() else {
            return yaml::emit::flow(value);
        };
        let mut entries = Vec::new();
        for (key, value) in map.iter() {
            let comment = self.comment(" ", &format!("\n{margin}"));
            entries.push(format!("{comment}{key}: {}", self.flow(value, margin)));
        }
        format!("{{{}}}", entries.join(", "))
    }

    fn edit(&mut self, root: &Node) -> FieldEdit {
        let mut paths = Vec::new();
        collect_paths(root, &Path::default(), &mut paths);
        let is_mapping = |path: &&Path| path.lookup(&root.to_value()).unwrap().as_map().is_some();
        let mappings: Vec<&Path> = paths.iter().filter(is_mapping).collect();

        let field = paths[self.random.usize(1..paths.len())].clone();
        let mapping = mappings[self.random.usize(..mappings.len())];
        let mut free = mapping.child(Step::Key("new".into()));
        if self.random.bool() {
            free = free.child(Step::Key("inner".into()));
        }

        let is_entry = field.last().unwrap().key().is_some();
        let has_entries = mapping.lookup(&root.to_value()).unwrap().is_truthy();
        match self.random.usize(..5) {
            0 if is_entry => FieldEdit::Set(field, self.value(2)),
            1 if is_entry && !free.starts_with(&field) => FieldEdit::Move(field, free),
            2 if has_entries && !mapping.is_empty() => FieldEdit::ListEntries(mapping.clone()),
            3 => FieldEdit::Set(free, self.value(2)),
            _ => FieldEdit::Remove(field),
        }
    }
}

fn collect_paths(node: &Node, path: &Path, found: &mut Vec<Path>) {
    found.push(path.clone());
    for entry in node.entries() {
        collect_paths(
            &entry.value,
            &path.child(Step::Key(entry.key.clone())),
            found,
        );
    }
    for (index, item) in node.items().iter().enumerate() {
        collect_paths(item, &path.child(Step::Index(index)), found);
    }
}

#[test]
fn random_edits_of_random_documents_keep_the_laws() {
    let mut refused = Vec::new();
    for seed in 0..3000 {
        let mut generator = Generator {
            random: Rng::with_seed(seed),
            comments: 0,
        };
        let mut data = generator.mapping(3, 3);
        let json: serde_json::Value = serde_json::from_str(&data.to_string()).unwrap();
        let text = match seed % 5 {
            0 => json.to_string(),
            1 => format!("{json:#}\n"),
            2 => generator.block_entries(&data, 0).replace('\n', "\r\n"),
            _ => generator.block_entries(&data, 0),
        };

        let edit = generator.edit(&yaml::parse(&text).unwrap().root);
        let Ok(after) = edited(&text, vec![edit.clone()]) else {
            refused.push(format!("seed {seed}: {edit:?} on\n{text}"));
            continue;
        };

        // The data has no null, so one in the result would be a key that lost its last field.
        let result = yaml::parse(&after).unwrap().root.to_value();
        edit.apply_to(&mut data).unwrap();
        assert_eq!(result, data, "seed {seed}:\n{after}");
        assert!(!result.any(&Value::is_null), "seed {seed}:\n{after}");

        if seed % 5 < 2 {
            serde_json::from_str::<serde_json::Value>(&after).unwrap();
        }
        if seed % 5 == 2 {
            assert_eq!(after.matches('\n').count(), after.matches("\r\n").count());
        }
        for number in 1..=generator.comments {
            let comment = format!("# note {number}.");
            assert_eq!(after.matches(&comment).count(), 1, "seed {seed}:\n{after}");
        }
    }
    let examples = refused[..refused.len().min(6)].join("\n");
    assert!(refused.is_empty(), "{} refused:\n{examples}", refused.len());
}
