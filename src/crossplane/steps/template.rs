//! function-go-templating: what a template reads of the request, and what its documents write.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::outline::{self, Field, Outline, Written};
use super::text_at;
use crate::crossplane::kinds;
use crate::crossplane::model::{
    Composed, Composition, Content, Flaw, Lookup, Object, Reader, Spelt, StepRead, Target, Write,
};
use crate::lang::Read;
use crate::lang::Use;
use crate::lang::gotemplate::flow::{self, HostFunction};
use crate::lang::gotemplate::{self, Error, ErrorKind, Options};
use crate::text::{Source, Span};
use crate::value::{Path, Step, Text, Value, placeholder};
use crate::yaml::{self, Node, Offsets};

const COMPOSITE: &[&str] = &["observed", "composite", "resource"];
const ENVIRONMENT_KEY: &str = "apiextensions.crossplane.io/environment";
const NAME_ANNOTATION: &str = "gotemplating.fn.crossplane.io/composition-resource-name";
const READY_ANNOTATION: &str = "gotemplating.fn.crossplane.io/ready";
const INSTRUCTIONS: &str = "meta.gotemplating.fn.crossplane.io";

/// The function's own helpers, and how those that do more than use their arguments are followed.
const HELPERS: [(&str, Option<HostFunction>); 12] = [
    (
        "getCompositeResource",
        Some(HostFunction::Selects(COMPOSITE, &[])),
    ),
    (
        "getComposedResource",
        Some(HostFunction::Selects(
            &["observed", "resources"],
            &["resource"],
        )),
    ),
    (
        "getComposedConnectionDetails",
        Some(HostFunction::Selects(
            &["observed", "resources"],
            &["connectionDetails"],
        )),
    ),
    (
        "getExtraResources",
        Some(HostFunction::Selects(&["requiredResources"], &["items"])),
    ),
    (
        "getExtraResourcesFromContext",
        Some(HostFunction::Selects(
            &["context", "apiextensions.crossplane.io/extra-resources"],
            &["items"],
        )),
    ),
    (
        "getCredentialData",
        Some(HostFunction::Selects(
            &["credentials"],
            &["credentialData", "data"],
        )),
    ),
    ("include", Some(HostFunction::Includes)),
    ("getResourceCondition", Some(HostFunction::Tolerates)),
    ("setResourceNameAnnotation", None),
    ("toYaml", None),
    ("fromYaml", None),
    ("randomChoice", None),
];

/// The helpers, and all of sprig but the two functions that read the process's environment.
pub static OPTIONS: LazyLock<Options> = LazyLock::new(|| {
    let (hermetic, all) = (
        Options::default(),
        Options {
            non_hermetic: true,
            ..Options::default()
        },
    );
    let known = hermetic.function_names();
    let is_extra =
        |name: &&str| known.binary_search(name).is_err() && !matches!(*name, "env" | "expandenv");
    let names = all
        .function_names()
        .into_iter()
        .filter(is_extra)
        .chain(HELPERS.map(|(name, _)| name));
    Options {
        extra_functions: names.map(str::to_owned).collect(),
        ..Options::default()
    }
});

/// The inline templates, joined as the function joins them.
struct Joined {
    text: String,
    /// Never empty. Each with its offset in `text`.
    parts: Vec<(u32, Offsets)>,
}

impl Joined {
    fn new(source: &Source, input: &Node) -> Option<Joined> {
        let inline = input
            .get("inline")
            .filter(|_| input.str_at(&["source"]) == Some("Inline"))?;
        let nodes = text_at(inline, "template")
            .map_or(inline.items_at(&["templates"]), std::slice::from_ref);
        let mut joined = Joined {
            text: String::new(),
            parts: Vec::new(),
        };
        for node in nodes {
            joined.text += if joined.parts.is_empty() {
                ""
            } else {
                "\n---\n"
            };
            joined
                .parts
                .push((joined.text.len() as u32, Offsets::new(source, node)));
            joined.text += node.as_str()?;
        }
        (!nodes.is_empty()).then_some(joined)
    }

    /// Where a span of the joined text is in the document.
    fn span(&self, span: Span) -> Span {
        let (start, offsets) = &self.parts[self
            .parts
            .partition_point(|(it, _)| *it <= span.start)
            .saturating_sub(1)];
        offsets.span(Span {
            start: span.start - start,
            end: span.end - start,
        })
    }
}

impl<'a> Composition<'a> {
    pub(super) fn run_template(&mut self, input: &'a Node) {
        let Some(joined) = Joined::new(&self.document.source, input) else {
            self.read_text_from_environment(input);
            return self.give_up();
        };
        let delimiters = input
            .str_at(&["delims", "left"])
            .zip(input.str_at(&["delims", "right"]))
            .unwrap_or_default();
        let options = Options {
            delimiters: (delimiters.0.to_owned(), delimiters.1.to_owned()),
            ..OPTIONS.clone()
        };
        let template = match gotemplate::parse(&joined.text, &options) {
            Ok(template) => template,
            Err(error) => {
                self.flaws.push(Flaw::Template {
                    span: joined.span(error.span),
                    error,
                });
                return self.give_up();
            }
        };
        let flow = flow::analyse_hosted(&template, |name| {
            HELPERS.iter().find(|(known, _)| *known == name)?.1
        });
        if flow.is_cut_short {
            let span = joined.span(
                template
                    .root
                    .first()
                    .map_or(Span::default(), |node| node.span),
            );
            let error = Error::new(
                ErrorKind::Limit,
                span,
                "this template is too much work to follow, and is not checked",
            );
            self.flaws.push(Flaw::Template { span, error });
            return self.give_up();
        }
        for read in &flow.reads {
            self.check_request_path(read, &joined);
            self.add_template_read(read, Object::Composite, COMPOSITE, &joined);
            self.add_template_read(
                read,
                Object::Environment,
                &["context", ENVIRONMENT_KEY],
                &joined,
            );
        }
        let is_of_xr = |read: &&Read| {
            read.path
                .iter()
                .zip(COMPOSITE)
                .all(|(step, key)| step.key() == Some(key))
        };
        let of_others = flow
            .reads
            .iter()
            .filter(|read| !is_of_xr(read))
            .flat_map(|read| &read.step_spans);
        self.other_steps.extend(
            of_others
                .chain(&flow.own_steps)
                .map(|span| joined.span(*span)),
        );
        let type_reads: Vec<_> = flow
            .reads
            .iter()
            .filter(|read| type_field(read).is_some())
            .take(64)
            .collect();
        let mut instructions = 0;
        for outline in outline::outlines(&template.root, &flow.unreached) {
            let (api_version, kind) =
                (outline.literal(&["apiVersion"]), outline.literal(&["kind"]));
            self.check_annotations(&outline, &joined);
            match (api_version, kind) {
                (Some((api_version, _)), Some(kind))
                    if kinds::split(api_version).0 == INSTRUCTIONS =>
                {
                    instructions += 1;
                    self.add_instruction(kind, &outline, &joined);
                }
                _ if self.is_own_status(&outline, &type_reads) => {
                    self.add_status(&outline, &joined)
                }
                _ => self.add_composed(&outline, &joined),
            }
        }
        // An instruction that is put together out of sight, as in a `define`, may be a `Context`.
        if joined.text.matches(INSTRUCTIONS).count() > instructions {
            self.supply(
                Path::default(),
                Content::Unknown,
                joined.span(Span::default()),
            );
        }
    }

    fn check_request_path(&mut self, read: &Read, joined: &Joined) {
        let keys: Vec<&str> = read
            .path
            .iter()
            .map(|step| step.key().unwrap_or("*"))
            .collect();
        for (depth, key) in keys
            .iter()
            .enumerate()
            .filter(|(_, key)| read.pristine && read.usage != Use::Bound && **key != "*")
        {
            let members: &[&str] = match keys[..depth] {
                [] => &[
                    "meta",
                    "observed",
                    "desired",
                    "input",
                    "context",
                    "credentials",
                    "extraResources",
                    "requiredResources",
                    "requiredSchemas",
                ],
                ["observed" | "desired"] => &["composite", "resources"],
                ["observed" | "desired", "composite"]
                | ["observed" | "desired", "resources", _] => {
                    &["resource", "connectionDetails", "ready"]
                }
                _ => continue,
            };
            if !members.contains(key) {
                let (span, path) = (
                    joined.span(read.step_span(depth)),
                    read.path.prefix(depth + 1),
                );
                // A newer request may have more at its top.
                return self.flaws.push(Flaw::NotInRequest {
                    span,
                    path,
                    members,
                    is_sure: depth > 0 && read.is_unconditional(),
                });
            }
        }
    }

    fn read_text_from_environment(&mut self, input: &'a Node) {
        let key = input
            .at(&["environment", "key"])
            .filter(|_| input.str_at(&["source"]) == Some("Environment"));
        if let Some((node, name)) = key.zip(key.and_then(Node::as_str)) {
            let from = Spelt {
                path: Path::of_keys([name]),
                steps: Vec::new(),
                span: node.span,
            };
            self.reads.push(self.plain_read(
                Object::Environment,
                from,
                Reader::Template,
                Target::Step,
            ));
        }
    }

    /// Records a read of the request if it can touch the object that lies at `prefix`.
    fn add_template_read(&mut self, read: &Read, object: Object, prefix: &[&str], joined: &Joined) {
        let head = || read.path.iter().zip(prefix);
        let may_lead_there =
            head().all(|(step, key)| *step == Step::Any || step.key() == Some(key));
        if !may_lead_there || (read.path.len() < prefix.len() && !read.usage.is_whole()) {
            return;
        }
        let from = Spelt {
            path: Path(read.path.iter().skip(prefix.len()).cloned().collect()),
            steps: read
                .step_spans
                .iter()
                .skip(prefix.len())
                .map(|span| joined.span(*span))
                .collect(),
            span: joined.span(read.span),
        };
        self.reads.push(StepRead {
            usage: read.usage,
            guards: read.guards.clone(),
            is_exact: read.pristine
                && read.path.len() >= prefix.len()
                && head().all(|(step, _)| *step != Step::Any),
            ..self.plain_read(object, from, Reader::Template, Target::Step)
        });
    }

    /// Whether a document has the XR's own type, spelt out or read from the XR, and surely no resource name.
    fn is_own_status(&self, outline: &Outline, type_reads: &[&Read]) -> bool {
        let Some((api_version, kind)) = self.composite_type() else {
            return false;
        };
        let is_own = |key: &str, own: &str| match outline.only(&[key]) {
            Some(Field {
                value: Written::Literal(text),
                ..
            }) => text == own,
            Some(field) => type_reads
                .iter()
                .any(|it| type_field(it) == Some(key) && field.value_span.contains(it.span)),
            None => false,
        };
        let may_be_named =
            outline.may_have(&Path::of_keys(["metadata", "annotations", NAME_ANNOTATION]))
                || (outline.is_open && outline.may_have(&Path::of_keys(["metadata"])));
        is_own("apiVersion", api_version) && is_own("kind", kind) && !may_be_named
    }

    fn add_status(&mut self, outline: &Outline, joined: &Joined) {
        let mut steps = Vec::new();
        for field in outline
            .fields
            .iter()
            .filter(|field| field.path.root() == Some("status"))
        {
            let span = joined.span(field.key_span);
            steps.resize(field.path.len() - 1, span);
            steps.push(span);
            self.writes.push(Write {
                to: Spelt {
                    path: field.path.clone(),
                    steps: steps.clone(),
                    span,
                },
                runs: true,
            });
        }
    }

    fn add_composed(&mut self, outline: &Outline, joined: &Joined) {
        let Some((kind, span)) = outline.literal(&["kind"]) else {
            return;
        };
        let span = joined.span(span);
        let is_own_type = self.composite_type().is_some_and(|(_, own)| own == kind);
        let name = Path::of_keys(["metadata", "annotations", NAME_ANNOTATION]);
        if !is_own_type
            && !outline.is_open
            && !outline.may_have(&name)
            && outline.literal(&["apiVersion"]).is_some()
        {
            self.flaws.push(Flaw::Unnamed { kind: span });
        }
        let namespace = outline
            .literal(&["metadata", "namespace"])
            .filter(|(name, _)| !name.is_empty() && !is_own_type);
        self.composed.push(Composed {
            name: outline
                .literal(&["metadata", "annotations", NAME_ANNOTATION])
                .map_or(kind, |(name, _)| name)
                .clone(),
            span,
            kind: outline
                .literal(&["apiVersion"])
                .map(|(api_version, _)| (api_version.clone(), kind.clone(), span)),
            namespace: namespace.map(|(name, span)| (name.clone(), joined.span(span))),
            base: None,
            fills: Vec::new(),
        });
    }

    fn add_instruction(&mut self, (kind, span): (&Text, Span), outline: &Outline, joined: &Joined) {
        match kind.as_str() {
            "Context" => self.add_context(outline, joined),
            "ExtraResources" if !outline.is_open => self.add_requirements(outline, joined),
            "ExtraResources" | "ClaimConditions" | "CompositeConnectionDetails" => {}
            _ => {
                let message = format!("there is no kind `{kind}` in `{INSTRUCTIONS}`");
                self.flaws.push(Flaw::Output {
                    span: joined.span(span),
                    message,
                });
            }
        }
    }

    fn check_annotations(&mut self, outline: &Outline, joined: &Joined) {
        let annotations = Path::of_keys(["metadata", "annotations"]);
        for field in outline
            .fields
            .iter()
            .filter(|it| it.path.len() == 3 && it.path.starts_with(&annotations))
        {
            let written = joined
                .text
                .get(field.value_span.range())
                .filter(|_| matches!(field.value, Written::Literal(_)));
            let value = written.and_then(|text| yaml::parse_output(text).ok());
            let message = match (field.path[2].key(), value) {
                (_, Some(value @ (Value::Bool(_) | Value::Int(_) | Value::Float(_)))) => {
                    format!(
                        "an annotation must be a string, but without quotes this is {}",
                        value.type_name()
                    )
                }
                (Some(READY_ANNOTATION), Some(Value::Str(text)))
                    if !["True", "False", "Unspecified"].contains(&&*text)
                        && !placeholder::occurs_in(&text) =>
                {
                    "this annotation must be `\"True\"`, `\"False\"` or `Unspecified`".to_owned()
                }
                _ => continue,
            };
            self.flaws.push(Flaw::Output {
                span: joined.span(field.value_span),
                message,
            });
        }
    }

    fn add_context(&mut self, outline: &Outline, joined: &Joined) {
        let environment = Path::of_keys(["data", ENVIRONMENT_KEY]);
        for field in outline
            .fields
            .iter()
            .filter(|it| it.value != Written::Below && it.path.overlaps(&environment))
        {
            let at = Path(field.path.iter().skip(environment.len()).cloned().collect());
            let is_named = field.path.starts_with(&environment) && at.root().is_some();
            let content = if is_named {
                Content::Value { is_late: false }
            } else {
                Content::Unknown
            };
            self.supply(at, content, joined.span(field.key_span));
        }
        if outline.is_open {
            self.supply(
                Path::default(),
                Content::Unknown,
                joined.span(Span::default()),
            );
        }
    }

    fn add_requirements(&mut self, outline: &Outline, joined: &Joined) {
        let mut seen = FxHashSet::default();
        for field in &outline.fields {
            let [Step::Key(section), Step::Key(name), Step::Key(key)] = &field.path[..] else {
                continue;
            };
            if section != "requirements"
                || key != "matchName"
                || seen.len() > 100
                || !seen.insert(name)
            {
                continue;
            }
            let literal = |key| {
                outline
                    .literal(&[section, name, key])
                    .map(|(text, _)| text.clone())
            };
            if let Some((api_version, kind)) = literal("apiVersion").zip(literal("kind"))
                && !outline.may_have(&Path::of_keys([section.as_str(), name, "namespace"]))
            {
                self.lookups.push(Lookup {
                    api_version,
                    kind,
                    span: joined.span(field.key_span),
                });
            }
        }
    }
}

/// `apiVersion` or `kind`, for a read that prints that field of the XR.
fn type_field(read: &Read) -> Option<&str> {
    let (last, head) = read.path.split_last()?;
    let is_composite = head
        .iter()
        .map(Step::key)
        .eq(COMPOSITE.iter().map(|key| Some(*key)));
    last.key().filter(|key| {
        is_composite && read.usage == Use::Output && matches!(*key, "apiVersion" | "kind")
    })
}
