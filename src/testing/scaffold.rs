//! Turns a fragment into a whole input, so that examples and fixtures show only what matters.
//!
//! The first document of a fragment is a part of the `spec` of the class in
//! `testdata/scaffold.yaml`. A later document with the key `topology` is the `spec` of a Cluster of
//! that class. Any other document is kept as it is.

/// A small class, followed by its templates.
const SCAFFOLD: &str = include_str!("../../testdata/scaffold.yaml");

/// A whole input that was made from a fragment.
#[derive(Default)]
pub struct Completed {
    pub text: String,
    /// For each line of `text`, the number of the fragment's line that it comes from.
    pub origins: Vec<Option<usize>>,
}

/// One line of a fragment.
struct Line<'a> {
    text: &'a str,
    number: usize,
}

/// Returns the whole input for a fragment. One that starts with a whole object is left as it is.
pub fn completed(fragment: &str) -> String {
    Completed::new(fragment).text
}

impl Completed {
    pub fn new(fragment: &str) -> Completed {
        let lines: Vec<Line> = (1..)
            .zip(fragment.lines())
            .map(|(number, text)| Line { text, number })
            .collect();
        if starts_with_object(fragment) {
            return Completed {
                text: fragment.to_owned(),
                origins: lines.iter().map(|line| Some(line.number)).collect(),
            };
        }

        let mut completed = Completed::default();
        let mut documents = lines.split(|line| line.text == "---");
        completed.add_class(documents.next().unwrap());

        for (number, document) in (1..).zip(documents) {
            completed.add_generated("---");
            if has_key(document, "topology:") {
                completed.add_cluster(&format!("c{number}"), document);
            } else {
                completed.add_own(document, "");
            }
        }
        completed
    }

    /// Adds the scaffold. A field of `spec` that the fragment has replaces the scaffold's.
    fn add_class(&mut self, spec: &[Line]) {
        let (class, templates) = SCAFFOLD.split_once("---\n").unwrap();

        let mut is_replaced = false;
        for line in class.lines() {
            let is_inside_field = line.starts_with("   ");
            if !is_inside_field {
                let field = line.strip_prefix("  ");
                is_replaced = field.is_some_and(|key| key.ends_with(':') && has_key(spec, key));
            }
            if !is_replaced {
                self.add_generated(line);
            }
        }
        self.add_own(spec, "  ");

        self.add_generated("---");
        self.add_generated(templates.trim_end());
    }

    fn add_cluster(&mut self, name: &str, spec: &[Line]) {
        self.add_generated("apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster");
        self.add_generated(&format!("metadata: {{name: {name}}}\nspec:"));
        self.add_own(spec, "  ");

        if !has_key(spec, "  classRef:") {
            self.add_generated("    classRef: {name: demo}");
        }
        if !has_key(spec, "  version:") {
            self.add_generated("    version: v1.34.0");
        }
    }

    fn add_own(&mut self, lines: &[Line], indent: &str) {
        for line in lines {
            self.text += &format!("{indent}{}\n", line.text);
            self.origins.push(Some(line.number));
        }
    }

    fn add_generated(&mut self, lines: &str) {
        for line in lines.split('\n') {
            self.text += &format!("{line}\n");
            self.origins.push(None);
        }
    }
}

fn starts_with_object(fragment: &str) -> bool {
    let mut lines = fragment.lines();
    let first = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
    first.is_some_and(|line| line.starts_with("apiVersion:"))
}

/// Whether a line starts with `key`, which includes its indentation and its colon.
fn has_key(lines: &[Line], key: &str) -> bool {
    lines.iter().any(|line| line.text.starts_with(key))
}
