//! Limits the work that a user's template can do and the output that it can produce.
//!
//! Handlebars has no such limits. So the body of every block is wrapped in two calls of a helper,
//! which counts the blocks and their depth.

use std::io::{self, Write};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use handlebars::template::{Template, TemplateElement, TemplateMapping};
use handlebars::{
    Context, Handlebars, Helper, HelperDef, HelperResult, Output, RenderContext, RenderError,
    RenderErrorReason, TemplateError,
};
use thiserror::Error;

use crate::limits;

/// The name under which [`BlockCounter`] must be registered.
pub const HELPER_NAME: &str = "varscope-budget";

const MAX_BLOCKS: usize = 1_000_000;

/// A limit that a template exceeded while it was being rendered.
#[derive(Debug, Error)]
enum LimitExceeded {
    #[error(
        "blocks and partials are nested more than {} levels deep",
        limits::DEPTH
    )]
    Depth,
    #[error("the template runs more than {MAX_BLOCKS} blocks")]
    Blocks,
    #[error("the page is larger than the limit of {mebibytes} MiB")]
    Output { mebibytes: usize },
}

impl From<LimitExceeded> for RenderError {
    fn from(limit: LimitExceeded) -> RenderError {
        RenderErrorReason::Other(limit.to_string()).into()
    }
}

/// The helper that counts blocks. It is called with an argument at the start of a block, and
/// without one at the end.
///
/// The counters are atomic only because Handlebars requires a helper to be `Sync`.
#[derive(Default)]
pub struct BlockCounter {
    blocks: AtomicUsize,
    depth: AtomicUsize,
}

impl BlockCounter {
    fn enter(&self) -> Result<(), LimitExceeded> {
        if self.depth.fetch_add(1, Relaxed) >= limits::DEPTH {
            return Err(LimitExceeded::Depth);
        }
        if self.blocks.fetch_add(1, Relaxed) >= MAX_BLOCKS {
            return Err(LimitExceeded::Blocks);
        }
        Ok(())
    }

    fn leave(&self) {
        // A template can call the helper itself, so the calls may be unbalanced.
        let depth = self.depth.load(Relaxed);
        self.depth.store(depth.saturating_sub(1), Relaxed);
    }
}

impl HelperDef for BlockCounter {
    fn call<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        _: &'reg Handlebars<'reg>,
        _: &'rc Context,
        _: &mut RenderContext<'reg, 'rc>,
        _: &mut dyn Output,
    ) -> HelperResult {
        if helper.params().is_empty() {
            self.leave();
        } else {
            self.enter()?;
        }
        Ok(())
    }
}

/// The two template elements that call [`BlockCounter`].
struct CounterCalls<'a> {
    enter: &'a TemplateElement,
    leave: &'a TemplateElement,
}

/// Wraps a template, and the body of each of its blocks, in calls of [`BlockCounter`].
pub fn add_block_counting(template: &mut Template) -> Result<(), TemplateError> {
    let source = "{{HELPER 1}}{{HELPER}}".replace("HELPER", HELPER_NAME);
    let compiled = Template::compile(&source)?;
    if let [enter, leave] = compiled.elements.as_slice()
        && let Some(start_of_file) = compiled.mapping.first()
    {
        wrap(template, &CounterCalls { enter, leave }, start_of_file);
    }
    Ok(())
}

/// Wraps one body, and the bodies inside it. `position` is where its block starts, which is the
/// position that an error reports.
fn wrap(body: &mut Template, calls: &CounterCalls, position: &TemplateMapping) {
    for (index, element) in body.elements.iter_mut().enumerate() {
        let element_position = body.mapping.get(index).unwrap_or(position);
        for inner_body in bodies_of(element) {
            wrap(inner_body, calls, element_position);
        }
    }

    // `mapping` has the position of each element, so both lists must shift together.
    body.elements.insert(0, calls.enter.clone());
    body.mapping.insert(0, position.clone());
    body.elements.push(calls.leave.clone());
}

/// Returns the body of a block, and its `else` branch. Other elements have no body.
fn bodies_of(element: &mut TemplateElement) -> Vec<&mut Template> {
    match element {
        TemplateElement::HelperBlock(block) => block
            .template
            .iter_mut()
            .chain(&mut block.inverse)
            .collect(),
        TemplateElement::DecoratorBlock(block) | TemplateElement::PartialBlock(block) => {
            block.template.iter_mut().collect()
        }
        _ => Vec::new(),
    }
}

/// A buffer that fails instead of growing beyond `max_bytes`.
pub struct LimitedBuffer {
    pub bytes: Vec<u8>,
    pub max_bytes: usize,
}

impl Write for LimitedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + bytes.len() > self.max_bytes {
            let mebibytes = self.max_bytes >> 20;
            return Err(io::Error::other(LimitExceeded::Output { mebibytes }));
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
