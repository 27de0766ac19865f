//! Reads a `*.varscope-test.yaml` file. `schemas/test.json` describes the format.

use std::collections::HashSet;
use std::fmt::Display;
use std::sync::Arc;

use super::case::{
    Case, ClusterValues, Condition, Expectation, FieldExpectation, LocatedExpectation, Subject,
    Targets,
};
use crate::error::{Error, Result};
use crate::input::{Document, split};
use crate::text::{Source, Span, wording};
use crate::value::Value;
use crate::yaml::{self, Node};

const FILE_KEYS: [&str; 3] = ["version", "class", "tests"];
const TEST_KEYS: [&str; 4] = ["name", "cluster", "objects", "expect"];
/// The keys with which a test describes a generated Cluster, in place of `cluster`.
const VALUE_KEYS: [&str; 4] = ["class", "kubernetesVersion", "values", "overrides"];
const EXPECTATION_KEYS: [&str; 11] = [
    "reconciles",
    "refused",
    "finding",
    "noFindings",
    "snapshot",
    "target",
    "path",
    "equals",
    "absent",
    "contains",
    "notContains",
];
const EXPECTATION_FORMS: &str = "an expectation is `reconciles`, `refused`, `finding`, \
    `noFindings` or `snapshot`; or else a `target`, a `path` that starts with `/`, and one of \
    `equals`, `absent`, `contains` and `notContains`";

/// A function that reads the Cluster in a file that a test names.
pub type LoadCluster<'a> = &'a dyn Fn(&str) -> Result<Document>;

/// Reads the tests in a file. The error has the position of the first mistake.
pub fn read(source: Source, load_cluster: LoadCluster) -> Result<Vec<Case>> {
    let reader = Reader {
        source: source.into(),
        load_cluster,
    };
    let root = reader.read_root()?;

    let nodes = root.items_at(&["tests"]);
    if nodes.is_empty() {
        return Err(reader.error(root.head_span(), "a test file needs a list of `tests`"));
    }

    // Snapshots are stored by the names of their tests.
    let mut names = HashSet::new();
    let mut cases = Vec::new();
    for node in nodes {
        let case = reader.read_case(node, root.get("class"))?;
        if !names.insert(case.name.clone()) {
            let cause = format!("there is already a test named `{}`", case.name);
            return Err(reader.error(case.span, cause));
        }
        cases.push(case);
    }
    Ok(cases)
}

struct Reader<'a> {
    source: Arc<Source>,
    load_cluster: LoadCluster<'a>,
}

impl Reader<'_> {
    /// Parses the file, and checks everything above the list of tests.
    fn read_root(&self) -> Result<Node> {
        let text = &self.source.text;
        let parsed =
            yaml::parse_document(text).map_err(|error| self.error(error.span, error.message))?;
        if let Some((_, repeated)) = parsed.duplicate_keys.first() {
            return Err(self.error(*repeated, "this key is written twice"));
        }
        let root = parsed.root;

        // The tests of a second document would silently never run.
        let documents = split::chunks(text.as_bytes(), 1);
        if documents.filter(|chunk| chunk.mentions("tests")).count() > 1 {
            return Err(self.error(root.span, "a test file must be one YAML document"));
        }

        self.check_keys(&root, &FILE_KEYS)?;
        let version = root.get("version");
        if version.and_then(Node::scalar) != Some(&Value::Int(1)) {
            let span = version.unwrap_or(&root).span;
            return Err(self.error(span, "a test file needs `version: 1`"));
        }
        Ok(root)
    }

    fn read_case(&self, node: &Node, default_class: Option<&Node>) -> Result<Case> {
        self.check_keys(node, &[TEST_KEYS, VALUE_KEYS].concat())?;
        let name = self.required_string(node, "name")?;
        let span = node.get("name").unwrap_or(node).span;

        let subject = match node.get("cluster") {
            Some(cluster) if VALUE_KEYS.iter().any(|key| node.get(key).is_some()) => {
                let cause = "a test has either a `cluster` or its own values, but not both";
                return Err(self.error(cluster.span, cause));
            }
            Some(cluster) => Subject::Cluster(self.read_cluster(cluster)?),
            None => Subject::Generated(self.read_values(node, default_class)?),
        };
        let targets = if is_true(node, "objects") {
            Targets::Objects
        } else {
            Targets::Templates
        };

        Ok(Case {
            name,
            location: self.source.locate(span),
            source: self.source.clone(),
            span,
            subject,
            targets,
            expectations: self.read_expectations(node)?,
        })
    }

    /// Reads `cluster`, which is the name of a file or the Cluster itself.
    fn read_cluster(&self, node: &Node) -> Result<Document> {
        if let Some(file) = node.as_str() {
            return (self.load_cluster)(file).map_err(|error| self.error(node.span, error));
        }
        Ok(Document {
            source: self.source.clone(),
            root: node.clone(),
            is_item: true,
        })
    }

    fn read_values(&self, test: &Node, default_class: Option<&Node>) -> Result<ClusterValues> {
        if let Some(values) = test.get("values") {
            self.check_mapping(values)?;
        }
        if let Some(overrides) = test.get("overrides") {
            self.check_mapping(overrides)?;
            for entry in overrides.entries() {
                self.check_mapping(&entry.value)?;
            }
        }

        // The name is taken as it is written, because YAML reads one such as `1.30` as a number.
        let class = test.get("class").or(default_class);
        let written = class.map(|name| self.source.slice(name.span));
        let value_of = |key| test.get(key).map(Node::to_value).unwrap_or_default();
        Ok(ClusterValues {
            class: written.map(|name| name.trim_matches(['"', '\'']).to_owned()),
            kubernetes_version: value_of("kubernetesVersion"),
            values: value_of("values"),
            overrides: value_of("overrides"),
        })
    }

    fn read_expectations(&self, test: &Node) -> Result<Vec<LocatedExpectation>> {
        let nodes = test.items_at(&["expect"]);
        if nodes.is_empty() {
            let cause = "this test expects nothing; it needs a list under `expect`";
            return Err(self.error(test.head_span(), cause));
        }

        let mut expectations = Vec::new();
        for node in nodes {
            expectations.push(LocatedExpectation {
                location: self.source.locate(node.head_span()),
                expectation: self.read_expectation(node)?,
            });
        }
        Ok(expectations)
    }

    fn read_expectation(&self, node: &Node) -> Result<Expectation> {
        self.check_keys(node, &EXPECTATION_KEYS)?;
        let [entry] = node.entries() else {
            return Ok(Expectation::Field(self.read_field_expectation(node)?));
        };

        let key = &*entry.key;
        match key {
            "reconciles" if is_true(node, key) => Ok(Expectation::Reconciles),
            "noFindings" if is_true(node, key) => Ok(Expectation::NoFindings),
            "snapshot" if is_true(node, key) => Ok(Expectation::Snapshot),
            "refused" if is_true(node, key) => Ok(Expectation::Refused(String::new())),
            "refused" => Ok(Expectation::Refused(self.required_string(node, key)?)),
            "finding" => Ok(Expectation::Finding(self.required_string(node, key)?)),
            _ => Err(self.error(node.head_span(), EXPECTATION_FORMS)),
        }
    }

    fn read_field_expectation(&self, node: &Node) -> Result<FieldExpectation> {
        // The keys must be exactly `target`, `path` and one condition.
        if node.entries().len() == 3
            && let Some(condition) = read_condition(node)
            && let Some(path) = node.str_at(&["path"])
            && path.starts_with('/')
        {
            return Ok(FieldExpectation {
                target: self.required_string(node, "target")?,
                path: path.to_owned(),
                condition,
            });
        }
        Err(self.error(node.head_span(), EXPECTATION_FORMS))
    }

    /// Checks that a node is a mapping with no other keys than these.
    fn check_keys(&self, node: &Node, keys: &[&str]) -> Result<()> {
        if !node.is_map() {
            let cause = format!("expected a mapping with {}", wording::list(keys));
            return Err(self.error(node.span, cause));
        }
        for entry in node.entries() {
            let key = &*entry.key;
            if !keys.contains(&key) {
                let known = wording::list(keys);
                let cause = format!("there is no key `{key}`; the keys are {known}");
                return Err(self.error(entry.key_span, cause));
            }
        }
        Ok(())
    }

    fn check_mapping(&self, node: &Node) -> Result<()> {
        if !node.is_map() {
            return Err(self.error(node.span, "expected a mapping"));
        }
        Ok(())
    }

    fn required_string(&self, parent: &Node, key: &str) -> Result<String> {
        let Some(text) = parent.str_at(&[key]) else {
            let span = parent.get(key).unwrap_or(parent).span;
            return Err(self.error(span, format!("`{key}` must be a string")));
        };
        Ok(text.to_owned())
    }

    fn error(&self, span: Span, cause: impl Display) -> Error {
        Error::input(format!("{}: {cause}", self.source.locate(span)))
    }
}

fn read_condition(expectation: &Node) -> Option<Condition> {
    for entry in expectation.entries() {
        let value = entry.value.to_value();
        match &*entry.key {
            "equals" => return Some(Condition::Equals(value)),
            "contains" => return Some(Condition::Contains(value)),
            "notContains" => return Some(Condition::NotContains(value)),
            "absent" if value == Value::Bool(true) => return Some(Condition::Absent),
            _ => {}
        }
    }
    None
}

fn is_true(parent: &Node, key: &str) -> bool {
    parent.get(key).and_then(Node::as_bool) == Some(true)
}
