//! Reads the input of function-go-templating: what its template reads of the request, and what the
//! documents that it outputs write and compose.

mod documents;
mod fields;
mod functions;
mod instructions;
mod outline;
mod reads;
mod skeleton;
mod source;

pub use functions::TEMPLATE_OPTIONS;

use instructions::InstructionDocument;
use source::TemplateSource;

use super::recorder::Recorder;
use crate::crossplane::model::{Origin, Problem, Reader, SpannedPath, Target};
use crate::lang::gotemplate::{self, Error, ErrorKind, Options, flow};
use crate::text::Span;
use crate::value::Path;
use crate::yaml::Node;

pub fn read<'a>(recorder: &mut Recorder<'a>, input: &'a Node) {
    let Some(source) = TemplateSource::inline(&recorder.composition.document.source, input) else {
        // The template is in a file or in the environment, where we cannot see it.
        read_environment_source(recorder, input);
        recorder.mark_opaque();
        return;
    };

    let template = match gotemplate::parse(&source.text, &options_of(input)) {
        Ok(template) => template,
        Err(error) => return report_invalid(recorder, &source, error),
    };

    let flow = flow::analyze_with_host(&template, functions::host_function);
    if flow.is_too_complex {
        let span = template
            .root
            .first()
            .map_or(Span::default(), |node| node.span);
        let message = "this template is too complex to analyze, and is not checked";
        return report_invalid(
            recorder,
            &source,
            Error::new(ErrorKind::Limit, span, message),
        );
    }

    let outlines = outline::outlines(&template.root, &flow.unreached);
    let instructions: Vec<InstructionDocument> = outlines
        .iter()
        .filter_map(|outline| InstructionDocument::new(outline, &source))
        .collect();

    instructions::record_requirements(recorder, &instructions);
    reads::record(recorder, &source, &flow);
    documents::record(recorder, &source, &outlines, &flow.reads);
    instructions::record_effects(recorder, &source, instructions);
}

fn options_of(input: &Node) -> Options {
    let mut options = TEMPLATE_OPTIONS.clone();
    // The function uses custom delimiters only if both are set.
    if let Some(left) = input.str_at(&["delims", "left"])
        && let Some(right) = input.str_at(&["delims", "right"])
    {
        options.delimiters = (left.to_owned(), right.to_owned());
    }
    options
}

fn report_invalid(recorder: &mut Recorder, source: &TemplateSource, error: Error) {
    let span = source.document_span(error.span);
    recorder.report(Problem::InvalidTemplate { span, error });
    recorder.mark_opaque();
}

/// Records the read of the template's text, if the input has `source: Environment`.
fn read_environment_source(recorder: &mut Recorder, input: &Node) {
    if input.str_at(&["source"]) == Some("Environment")
        && let Some(node) = input.at(&["environment", "key"])
        && let Some(key) = node.as_str()
    {
        let from = SpannedPath {
            path: Path::from_keys([key]),
            step_spans: Vec::new(),
            span: node.span,
        };
        recorder.add_read(
            Origin::Environment,
            from,
            Reader::Template,
            Target::StepOutput,
        );
    }
}
