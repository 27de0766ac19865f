//! Records the documents of a template that are instructions to the function, not resources.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fields::body_of;
use super::outline::{Field, FieldValue, Outline};
use super::reads::ENVIRONMENT_KEY;
use super::source::TemplateSource;
use crate::crossplane::body::{Body, Content};
use crate::crossplane::config_selector::ConfigSelector;
use crate::crossplane::kinds;
use crate::crossplane::model::{
    ConnectionDetail, EnvironmentValue, Instruction, InstructionKind, ObjectRequest, OutputError,
    Problem, TEMPLATE_META_GROUP, TEMPLATE_META_VERSION,
};
use crate::crossplane::steps::recorder::Recorder;
use crate::text::Span;
use crate::value::{Path, Step, Text, Value};

/// The types of conditions that only Crossplane may set.
const RESERVED_CONDITIONS: [&str; 3] = ["Ready", "Synced", "Healthy"];

/// A document that is an instruction.
pub struct InstructionDocument<'t> {
    outline: &'t Outline,
    /// The field that holds the kind.
    kind: &'t Field,
    body: Body,
}

impl<'t> InstructionDocument<'t> {
    /// Returns `None` unless the document's literal type is in the API group of instructions.
    pub fn new(outline: &'t Outline, source: &TemplateSource) -> Option<InstructionDocument<'t>> {
        if !is_instruction(outline) {
            return None;
        }
        let kind = outline.unique_field(&["kind"])?;
        Some(InstructionDocument {
            outline,
            kind,
            body: body_of(outline, kind, source),
        })
    }

    fn kind_name(&self) -> &str {
        self.body.literal(&["kind"]).map_or("", Text::as_str)
    }

    /// Returns the requirements of an `ExtraResources`, by their names.
    fn requirements(&self) -> impl Iterator<Item = (&Text, &Body)> {
        let mut requirements = None;
        if self.kind_name() == "ExtraResources" {
            requirements = self.body.at(&["requirements"]);
        }
        requirements.into_iter().flat_map(Body::fields)
    }
}

pub fn is_instruction(outline: &Outline) -> bool {
    let api_version = outline.literal(&["apiVersion"]);
    api_version.is_some_and(|literal| kinds::group_of(literal.text) == TEMPLATE_META_GROUP)
        && outline.literal(&["kind"]).is_some()
}

/// Records the objects that the instructions ask for. Crossplane fetches them and runs the step
/// again, so the template's reads see them, and this must come before those are recorded.
pub fn record_requirements(recorder: &mut Recorder, documents: &[InstructionDocument]) {
    // The branch of each requirement that has no namespace. Only such a name cannot be repeated.
    let mut branches: FxHashMap<&Text, Span> = FxHashMap::default();

    for document in documents {
        let branch = document.kind.branch.span;
        let mut fields = document.outline.fields.iter();
        let is_unconditional = fields.all(|field| field.branch.span == branch);

        for (name, requirement) in document.requirements() {
            let span = requirement.key_span;
            let selector = ConfigSelector::of_requirement(requirement, "matchName");
            recorder.fetch(name, selector, span);

            // In an open document, an action may add the namespace to any requirement.
            if document.body.is_open()
                || requirement.is_open()
                || requirement.at(&["namespace"]).is_some()
            {
                continue;
            }
            recorder
                .composition
                .object_requests
                .extend(request_by_name(requirement));

            if is_unconditional && branches.insert(name, branch) == Some(branch) {
                let error = OutputError::DuplicateRequirement { name: name.clone() };
                recorder.report(Problem::InvalidOutput { span, error });
            }
        }
    }
}

fn request_by_name(requirement: &Body) -> Option<ObjectRequest> {
    Some(ObjectRequest {
        api_version: requirement.literal(&["apiVersion"])?.clone(),
        kind: requirement.literal(&["kind"])?.clone(),
        span: requirement.at(&["matchName"])?.key_span,
    })
}

/// Records what the instructions write, and what the function rejects in them.
pub fn record_effects(
    recorder: &mut Recorder,
    source: &TemplateSource,
    documents: Vec<InstructionDocument>,
) {
    // An instruction that is put together out of sight, as in a `define`, may be of any kind.
    if source.text.matches(TEMPLATE_META_GROUP).count() > documents.len() {
        recorder.write_unknown_to_environment(source.document_span(Span::default()));
        recorder.composition.has_computed_connection_details = true;
    }

    for document in documents {
        let kind = match kind_of(&document, source) {
            Ok(kind) => kind,
            Err(problem) => {
                recorder.report(problem);
                continue;
            }
        };
        match kind {
            InstructionKind::Context => record_context(recorder, source, document.outline),
            InstructionKind::ClaimConditions => check_conditions(recorder, &document.body),
            InstructionKind::CompositeConnectionDetails => record_details(recorder, &document.body),
            InstructionKind::ExtraResources => {}
        }
        let body = document.body;
        recorder
            .composition
            .instructions
            .push(Instruction { kind, body });
    }
}

fn kind_of<'a>(
    document: &InstructionDocument,
    source: &TemplateSource,
) -> Result<InstructionKind, Problem<'a>> {
    if let Some(api_version) = document.outline.literal(&["apiVersion"])
        && document.body.literal(&["apiVersion"]).is_some()
        && kinds::split_api_version(api_version.text).1 != TEMPLATE_META_VERSION
    {
        return Err(Problem::InvalidOutput {
            span: source.document_span(api_version.span),
            error: OutputError::UnknownMetaVersion,
        });
    }

    let name = document
        .outline
        .literal(&["kind"])
        .map(|kind| kind.text.clone());
    let name = name.unwrap_or_default();
    InstructionKind::named(&name).ok_or_else(|| Problem::InvalidOutput {
        span: source.document_span(document.kind.value_span),
        error: OutputError::UnknownMetaKind { kind: name.clone() },
    })
}

/// Records what a `Context` writes to the environment.
fn record_context(recorder: &mut Recorder, source: &TemplateSource, outline: &Outline) {
    let environment = Path::from_keys(["data", ENVIRONMENT_KEY]);

    for field in &outline.fields {
        if field.value == FieldValue::Nested || !field.path.overlaps(&environment) {
            continue;
        }
        let to = Path(field.path.iter().skip(environment.len()).cloned().collect());
        let has_literal_key = field.path.starts_with(&environment) && to.first_key().is_some();
        let value = if has_literal_key {
            EnvironmentValue::Computed { is_late: false }
        } else {
            EnvironmentValue::Unknown
        };
        recorder.write_to_environment(to, value, source.document_span(field.key_span));
    }

    if outline.is_open {
        recorder.write_unknown_to_environment(source.document_span(Span::default()));
    }
}

/// Reports the conditions of a `ClaimConditions` whose type is reserved.
fn check_conditions(recorder: &mut Recorder, body: &Body) {
    let items = body
        .at(&["conditions"])
        .and_then(|list| list.children.get(&Step::Any));
    let Some(types) = items.and_then(|items| items.at(&["type"])) else {
        return;
    };

    let mut reported = FxHashSet::default();
    for written in &types.values {
        if let Content::Literal(Value::Str(name)) = &written.content
            && RESERVED_CONDITIONS.contains(&name.as_str())
            && reported.insert(name)
        {
            recorder.report(Problem::InvalidOutput {
                span: written.span,
                error: OutputError::ReservedCondition { name: name.clone() },
            });
        }
    }
}

/// Records the keys of a `CompositeConnectionDetails`.
fn record_details(recorder: &mut Recorder, body: &Body) {
    let composition = &mut recorder.composition;
    let data = body.at(&["data"]);
    composition.has_computed_connection_details |=
        body.is_open() || data.is_some_and(Body::is_open);

    for (name, field) in data.into_iter().flat_map(Body::fields) {
        composition.connection_details.push(ConnectionDetail {
            name: name.clone(),
            span: field.key_span,
        });
    }
}
