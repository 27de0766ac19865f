//! Reads a `*.varscope-test.yaml`. `schemas/test.json` describes it.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::input::Document;
use crate::text::{Location, Source, Span, wording};
use crate::value::Value;
use crate::yaml::{self, Node};

pub struct Case {
    pub name: String,
    pub location: Location,
    pub(super) source: Arc<Source>,
    pub(super) span: Span,
    pub(super) subject: Subject,
    /// Whether its targets are those of `render --objects`.
    pub(super) has_objects: bool,
    pub(super) expectations: Vec<(Location, Expectation)>,
}

pub(super) enum Subject {
    Cluster(Document),
    Values {
        class: Option<String>,
        version: Value,
        values: Value,
        overrides: Value,
    },
}

pub(super) enum Expectation {
    Reconciles,
    /// With these words in a message.
    Refused(String),
    Finding(String),
    /// Without a value, the field must be absent.
    Field {
        target: String,
        path: String,
        value: Option<Value>,
    },
    Snapshot,
}

struct Reader<'a> {
    source: Arc<Source>,
    load: &'a dyn Fn(&str) -> Result<Document>,
}

/// `load` gives the Cluster of a file that a test names.
pub fn read(source: Source, load: &dyn Fn(&str) -> Result<Document>) -> Result<Vec<Case>> {
    let reader = Reader {
        source: source.into(),
        load,
    };
    let parsed = yaml::parse_document(&reader.source.text)
        .map_err(|error| reader.fault(error.span, error.message))?;
    if let Some((_, again)) = parsed.duplicate_keys.first() {
        return Err(reader.fault(*again, "this key is written twice"));
    }
    if crate::input::split::chunks(reader.source.text.as_bytes(), 1)
        .filter(|chunk| chunk.mentions("tests"))
        .count()
        > 1
    {
        return Err(reader.fault(parsed.root.span, "a test file is one document"));
    }
    let root = reader.record(&parsed.root, &["version", "class", "tests"])?;
    if root.get("version").and_then(Node::scalar) != Some(&Value::Int(1)) {
        return Err(reader.fault(
            root.get("version").unwrap_or(root).span,
            "a test file needs `version: 1`",
        ));
    }
    let mut cases: Vec<Case> = Vec::new();
    for node in reader.list(root, "tests", "a test file needs a list of `tests`")? {
        let case = reader.case(node, root.get("class"))?;
        if cases.iter().any(|earlier| earlier.name == case.name) {
            return Err(reader.fault(
                case.span,
                format!("there is already a test named `{}`", case.name),
            ));
        }
        cases.push(case);
    }
    Ok(cases)
}

impl Reader<'_> {
    fn fault(&self, span: Span, cause: impl std::fmt::Display) -> Error {
        Error::input(format!("{}: {cause}", self.source.locate(span)))
    }

    fn record<'n>(&self, node: &'n Node, keys: &[&str]) -> Result<&'n Node> {
        match node
            .entries()
            .iter()
            .find(|entry| !keys.contains(&&*entry.key))
        {
            _ if !node.is_map() => Err(self.fault(
                node.span,
                format!("expected a mapping with {}", wording::list(keys)),
            )),
            Some(entry) => Err(self.fault(
                entry.key_span,
                format!(
                    "there is no key `{}`; the keys are {}",
                    entry.key,
                    wording::list(keys)
                ),
            )),
            None => Ok(node),
        }
    }

    fn list<'n>(&self, holder: &'n Node, key: &str, otherwise: &str) -> Result<&'n [Node]> {
        Some(holder.items_at(&[key]))
            .filter(|items| !items.is_empty())
            .ok_or_else(|| self.fault(holder.deepest_node(&[]).0, otherwise))
    }

    fn text(&self, holder: &Node, key: &str) -> Result<String> {
        holder.str_at(&[key]).map(str::to_owned).ok_or_else(|| {
            self.fault(
                holder.get(key).unwrap_or(holder).span,
                format!("`{key}` must be a string"),
            )
        })
    }

    fn case(&self, node: &Node, class: Option<&Node>) -> Result<Case> {
        const OF_VALUES: [&str; 4] = ["class", "kubernetesVersion", "values", "overrides"];
        self.record(
            node,
            &[&["name", "cluster", "objects", "expect"][..], &OF_VALUES].concat(),
        )?;
        let (name, span) = (
            self.text(node, "name")?,
            node.get("name").unwrap_or(node).span,
        );
        let value = |key| node.get(key).map(Node::to_value).unwrap_or_default();
        let mappings = ["values", "overrides"]
            .iter()
            .filter_map(|key| node.get(key));
        let of_places = node
            .get("overrides")
            .into_iter()
            .flat_map(Node::entries)
            .map(|entry| &entry.value);
        if let Some(odd) = mappings.chain(of_places).find(|it| !it.is_map()) {
            return Err(self.fault(odd.span, "expected a mapping"));
        }
        let subject = match node.get("cluster") {
            Some(cluster) if OF_VALUES.iter().any(|key| node.get(key).is_some()) => {
                return Err(self.fault(
                    cluster.span,
                    "a test has a `cluster` or its values, not both",
                ));
            }
            Some(cluster) => Subject::Cluster(match cluster.as_str() {
                Some(file) => (self.load)(file).map_err(|error| self.fault(cluster.span, error))?,
                None => Document {
                    source: self.source.clone(),
                    root: cluster.clone(),
                    is_item: true,
                },
            }),
            None => {
                let class = node.get("class").or(class).map(|it| {
                    self.source
                        .slice(it.span)
                        .trim_matches(['"', '\''])
                        .to_owned()
                });
                Subject::Values {
                    class,
                    version: value("kubernetesVersion"),
                    values: value("values"),
                    overrides: value("overrides"),
                }
            }
        };
        let expected = self.list(
            node,
            "expect",
            "this test expects nothing; it needs a list under `expect`",
        )?;
        let expectations = expected
            .iter()
            .map(|it| {
                Ok((
                    self.source.locate(it.deepest_node(&[]).0),
                    self.expectation(it)?,
                ))
            })
            .collect::<Result<_>>()?;
        let has_objects = value("objects") == Value::Bool(true);
        Ok(Case {
            name,
            location: self.source.locate(span),
            source: self.source.clone(),
            span,
            subject,
            has_objects,
            expectations,
        })
    }

    fn expectation(&self, node: &Node) -> Result<Expectation> {
        self.record(
            node,
            &[
                "reconciles",
                "refused",
                "finding",
                "snapshot",
                "target",
                "path",
                "equals",
                "absent",
            ],
        )?;
        let is_true = |key| node.get(key).and_then(Node::as_bool) == Some(true);
        Ok(match node.entries().len() {
            1 if is_true("reconciles") => Expectation::Reconciles,
            1 if is_true("snapshot") => Expectation::Snapshot,
            1 if is_true("refused") => Expectation::Refused(String::new()),
            1 if node.get("refused").is_some() => Expectation::Refused(self.text(node, "refused")?),
            1 if node.get("finding").is_some() => Expectation::Finding(self.text(node, "finding")?),
            3 if (is_true("absent") || node.entry("equals").is_some())
                && node.str_at(&["path"]).is_some_and(|it| it.starts_with('/')) =>
            {
                let value = node.entry("equals").map(|entry| entry.value.to_value());
                Expectation::Field {
                    target: self.text(node, "target")?,
                    path: self.text(node, "path")?,
                    value,
                }
            }
            _ => {
                let forms = "`reconciles`, `refused`, `finding` or `snapshot`, or else `target`, a `path` from `/` and `equals` or `absent`";
                return Err(self.fault(
                    node.deepest_node(&[]).0,
                    format!("an expectation is one of {forms}"),
                ));
            }
        })
    }
}
