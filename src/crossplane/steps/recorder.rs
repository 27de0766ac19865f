//! Adds to the model of a Composition what its current step does.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::crossplane::config_selector::ConfigSelector;
use crate::crossplane::field_path::{self, FieldPath};
use crate::crossplane::model::{
    ComposedResource, Composition, EnvironmentValue, EnvironmentWrite, Function, Origin,
    PipelineStep, Problem, Reader, SpannedPath, StepRead, Target,
};
use crate::input::Document;
use crate::lang::Use;
use crate::text::Span;
use crate::value::{Path, Text};
use crate::yaml::{Node, ScalarOffsets};

/// A Composition while it is being read. What is recorded belongs to the step that began last.
pub struct Recorder<'a> {
    pub composition: Composition<'a>,
    /// The index of the last resource that was composed under each name.
    resources_by_name: FxHashMap<Text, usize>,
    /// For the name of each requirement that fetches EnvironmentConfigs, where they are stored.
    fetched_by_name: FxHashMap<Text, Origin>,
}

impl<'a> Recorder<'a> {
    pub fn new(document: &'a Document, is_pipeline: bool) -> Recorder<'a> {
        let composition = Composition {
            document,
            is_pipeline,
            steps: Vec::new(),
            last_opaque_step: None,
            reads: Vec::new(),
            ambiguous_accesses: Vec::new(),
            composite_writes: Vec::new(),
            environment_writes: Vec::new(),
            resources: Vec::new(),
            patches: Vec::new(),
            instructions: Vec::new(),
            computed_documents: Vec::new(),
            connection_details: Vec::new(),
            has_computed_connection_details: false,
            object_requests: Vec::new(),
            problems: Vec::new(),
        };
        Recorder {
            composition,
            resources_by_name: FxHashMap::default(),
            fetched_by_name: FxHashMap::default(),
        }
    }

    /// Begins a step. It must be called before anything else is recorded.
    pub fn begin_step(&mut self, name: &'a str, span: Span, function: Function) {
        self.composition.steps.push(PipelineStep {
            name,
            span,
            function,
            is_opaque: false,
        });
    }

    /// Returns the index of the current step.
    pub fn current_step(&self) -> usize {
        self.composition.steps.len() - 1
    }

    /// Returns whether Crossplane itself runs the current step, as opposed to a function.
    pub fn is_native(&self) -> bool {
        self.composition.steps[self.current_step()].function == Function::Native
    }

    /// Records that from here on, the current step may read any field and write any key.
    pub fn mark_opaque(&mut self) {
        if let Some(step) = self.composition.steps.last_mut()
            && !step.is_opaque
        {
            step.is_opaque = true;
            let span = step.span;
            self.composition.last_opaque_step = Some(self.current_step());
            self.write_unknown_to_environment(span);
        }
    }

    pub fn report(&mut self, problem: Problem<'a>) {
        self.composition.problems.push(problem);
    }

    /// Adds a resource, and returns its index.
    pub fn add_resource(&mut self, resource: ComposedResource<'a>) -> usize {
        let index = self.composition.resources.len();
        if resource.name_span.is_some() && resource.extends.is_none() {
            self.resources_by_name.insert(resource.name.clone(), index);
        }
        self.composition.resources.push(resource);
        index
    }

    /// Returns the index of the last resource so far that was composed under this name.
    pub fn resource_named(&self, name: &str) -> Option<usize> {
        self.resources_by_name.get(name).copied()
    }

    pub fn write_to_environment(&mut self, to: Path, value: EnvironmentValue, span: Span) {
        let write = EnvironmentWrite {
            store: Origin::Environment,
            step: self.current_step(),
            to,
            value,
            span,
        };
        self.composition.environment_writes.push(write);
    }

    /// Records a requirement. `selector` is `None` if it asks for another kind than a config.
    pub fn fetch(&mut self, name: &str, selector: Option<ConfigSelector>, span: Span) {
        let Some(selector) = selector else {
            self.fetched_by_name.remove(name);
            return;
        };
        // The branches of a template may each have a requirement of one name.
        let next_store = Origin::Fetched(self.composition.environment_writes.len());
        let store = *self
            .fetched_by_name
            .entry(name.into())
            .or_insert(next_store);

        let write = EnvironmentWrite {
            store,
            step: self.current_step(),
            to: Path::default(),
            value: EnvironmentValue::Configs(Arc::new(selector)),
            span,
        };
        self.composition.environment_writes.push(write);
    }

    /// Returns where the configs of the requirement with this name are stored.
    pub fn fetched(&self, name: &str) -> Option<Origin> {
        self.fetched_by_name.get(name).copied()
    }

    /// Records that the current step may write anything to the environment.
    pub fn write_unknown_to_environment(&mut self, span: Span) {
        self.write_to_environment(Path::default(), EnvironmentValue::Unknown, span);
    }

    /// Records an unconditional read of a whole value, and returns it for the caller to refine.
    pub fn add_read(
        &mut self,
        origin: Origin,
        from: SpannedPath,
        reader: Reader,
        target: Target,
    ) -> &mut StepRead {
        let read = StepRead {
            step: self.current_step(),
            origin,
            from,
            reader,
            target,
            usage: Use::Output,
            guards: Vec::new(),
            is_exact: true,
            earlier_writes: self.composition.environment_writes.len(),
        };
        let index = self.composition.reads.len();
        self.composition.reads.push(read);
        &mut self.composition.reads[index]
    }

    /// Parses a field path that the step evaluates. Returns `None` if the path holds a placeholder,
    /// or if it is invalid, which is recorded as a problem.
    pub fn parse_path(&mut self, node: &'a Node) -> Option<FieldPath> {
        self.parse_possibly_unused_path(node, true)
    }

    /// Like [`Recorder::parse_path`], for a path that the step evaluates only if `is_used`.
    pub fn parse_possibly_unused_path(
        &mut self,
        node: &'a Node,
        is_used: bool,
    ) -> Option<FieldPath> {
        if node.is_unknown() {
            return None;
        }
        match field_path::parse(node.as_str()?) {
            Ok(path) => Some(path),
            Err(error) => {
                self.report(Problem::InvalidPath {
                    node,
                    error,
                    is_used,
                });
                None
            }
        }
    }

    /// Converts the positions of a path that was parsed from `node` to positions in the document.
    pub fn locate_path(&self, node: &Node, parsed: FieldPath) -> SpannedPath {
        let offsets = ScalarOffsets::new(&self.composition.document.source, node);
        SpannedPath {
            path: parsed.path,
            step_spans: parsed
                .step_spans
                .into_iter()
                .map(|span| offsets.span(span))
                .collect(),
            span: node.span,
        }
    }
}

/// Returns the field `key` if it is a string that is not empty. To Go, an empty string is unset.
pub fn string_field<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    let value = node.get(key)?;
    (!value.as_str()?.is_empty()).then_some(value)
}
