//! Reads a Composition into its model, with one file for each function that can be looked into.

mod loading;
mod outline;
mod patches;
mod template;

pub use patches::PATCH_TYPES;
pub use template::OPTIONS as TEMPLATE_OPTIONS;

use super::field_path::{self, FieldPath};
use super::kinds;
use super::model::{
    Composition, Content, Flaw, Function, Lookup, Object, Reader, Spelt, Step, StepRead, Supply,
    Target,
};
use crate::input::Document;
use crate::lang::Use;
use crate::text::Span;
use crate::value::Path;
use crate::yaml::{Node, Offsets};

pub fn read(document: &Document) -> Composition<'_> {
    let spec = document.root.get("spec").unwrap_or(&document.root);
    // The default is `Resources` in Crossplane 1 and `Pipeline` in Crossplane 2, so the content decides.
    let is_pipeline = match spec.str_at(&["mode"]) {
        Some(mode) => mode == "Pipeline",
        None => spec.get("pipeline").is_some() && spec.items_at(&["resources"]).is_empty(),
    };
    let mut composition = Composition {
        document,
        is_pipeline,
        steps: Vec::new(),
        reads: Vec::new(),
        other_steps: Vec::new(),
        writes: Vec::new(),
        supplies: Vec::new(),
        composed: Vec::new(),
        lookups: Vec::new(),
        flaws: Vec::new(),
    };
    if let Some(entry) = spec
        .entry("environment")
        .filter(|entry| entry.value.is_map())
    {
        composition.begin("spec.environment", entry.key_span, Function::Native);
        composition.load_configs(&entry.value);
        // In a pipeline they never run. That has a finding of its own, and their consequences stay quiet.
        composition.patch_environment(&entry.value);
    }
    match spec
        .entry(if is_pipeline { "pipeline" } else { "resources" })
        .filter(|it| !it.value.items().is_empty())
    {
        Some(entry) if is_pipeline => entry
            .value
            .items()
            .iter()
            .for_each(|step| composition.add_step(step)),
        Some(entry) => {
            composition.begin("spec.resources", entry.key_span, Function::Native);
            composition.patch_resources(spec);
        }
        None => {
            composition.begin(
                "spec",
                document
                    .root
                    .entry("spec")
                    .map_or(spec.span, |it| it.key_span),
                Function::Native,
            );
            composition.give_up();
        }
    }
    composition
}

pub fn function_of(step: &Node) -> Function {
    let text = |key| step.str_at(&["input", key]).unwrap_or_default();
    match (kinds::split(text("apiVersion")).0, text("kind")) {
        ("pt.fn.crossplane.io", "Resources") => Function::PatchAndTransform,
        ("environmentconfigs.fn.crossplane.io", "Input") => Function::EnvironmentConfigs,
        ("gotemplating.fn.crossplane.io", "GoTemplate") => Function::GoTemplating,
        _ if step
            .str_at(&["functionRef", "name"])
            .is_some_and(|it| it.ends_with("auto-ready")) =>
        {
            Function::AutoReady
        }
        _ => Function::Unknown,
    }
}

impl<'a> Composition<'a> {
    fn add_step(&mut self, step: &'a Node) {
        let (name, function) = (step.get("step").unwrap_or(step), function_of(step));
        self.begin(name.as_str().unwrap_or_default(), name.span, function);
        for wanted in step.items_at(&["requirements", "requiredResources"]) {
            if let (Some(api_version), Some(kind), Some(name), None) = (
                wanted.str_at(&["apiVersion"]),
                wanted.str_at(&["kind"]),
                wanted.get("name"),
                wanted.get("namespace"),
            ) {
                let span = name.span;
                self.lookups.push(Lookup {
                    api_version: api_version.into(),
                    kind: kind.into(),
                    span,
                });
            }
        }
        match (function, step.get("input")) {
            (Function::PatchAndTransform, Some(input)) => self.patch_and_transform(input),
            (Function::EnvironmentConfigs, Some(input)) => {
                // Without the list the function does nothing, and ignores `defaultData`.
                if let Some(spec) = input
                    .get("spec")
                    .filter(|spec| spec.get("environmentConfigs").is_some())
                {
                    self.load_configs(spec);
                }
            }
            (Function::GoTemplating, Some(input)) => self.run_template(input),
            (Function::AutoReady, _) => {}
            _ => self.give_up(),
        }
    }

    fn begin(&mut self, name: &'a str, span: Span, function: Function) {
        self.steps.push(Step {
            name,
            span,
            function,
            is_opaque: false,
        });
    }

    fn current(&self) -> usize {
        self.steps.len() - 1
    }

    /// From here on, the step may read any field and supply any key.
    fn give_up(&mut self) {
        let step = self.current();
        if !std::mem::replace(&mut self.steps[step].is_opaque, true) {
            self.supply(Path::default(), Content::Unknown, self.steps[step].span);
        }
    }

    fn supply(&mut self, at: Path, content: Content<'a>, span: Span) {
        self.supplies.push(Supply {
            step: self.current(),
            at,
            content,
            span,
        });
    }

    /// An unconditional read of a whole value.
    fn plain_read(&self, object: Object, from: Spelt, reader: Reader, target: Target) -> StepRead {
        let (step, supplied) = (self.current(), self.supplies.len());
        StepRead {
            step,
            object,
            from,
            reader,
            target,
            usage: Use::Output,
            guards: Vec::new(),
            is_exact: true,
            supplied,
        }
    }

    /// `None` for a path that is malformed, which is recorded, or that holds a placeholder.
    fn field_path(&mut self, node: &'a Node, runs: bool) -> Option<FieldPath> {
        let parsed = field_path::parse(node.as_str().filter(|_| !node.is_unknown())?);
        parsed
            .map_err(|malformed| {
                self.flaws.push(Flaw::Path {
                    node,
                    malformed,
                    runs,
                })
            })
            .ok()
    }

    fn spelt(&self, node: &Node, parsed: FieldPath) -> Spelt {
        let offsets = Offsets::new(&self.document.source, node);
        let steps = parsed
            .step_spans
            .into_iter()
            .map(|span| offsets.span(span))
            .collect();
        Spelt {
            path: parsed.path,
            steps,
            span: node.span,
        }
    }
}

/// A string that is not empty.
fn text_at<'a>(node: &'a Node, key: &str) -> Option<&'a Node> {
    node.get(key)
        .filter(|value| value.as_str().is_some_and(|text| !text.is_empty()))
}
