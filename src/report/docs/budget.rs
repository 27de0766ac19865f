//! Bounds the work of a user's template. Handlebars has no limits, so every block is made to report to a helper.

use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use handlebars::template::{Template, TemplateElement, TemplateMapping};
use handlebars::{
    Context, Handlebars, Helper, HelperDef, HelperResult, Output, RenderContext, RenderErrorReason,
};

use crate::limits;

pub const HELPER: &str = "varscope-budget";
const MAX_BLOCKS: usize = 1_000_000;

/// Is called with an argument at the start of a block, and without one at its end.
#[derive(Default)]
pub struct Budget {
    blocks: AtomicUsize,
    depth: AtomicUsize,
}

impl HelperDef for Budget {
    fn call<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        _: &'reg Handlebars<'reg>,
        _: &'rc Context,
        _: &mut RenderContext<'reg, 'rc>,
        _: &mut dyn Output,
    ) -> HelperResult {
        let cause = if helper.params().is_empty() {
            let _ = self
                .depth
                .fetch_update(Relaxed, Relaxed, |depth| depth.checked_sub(1));
            return Ok(());
        } else if self.depth.fetch_add(1, Relaxed) >= limits::DEPTH {
            format!("blocks and partials nest more than {} deep", limits::DEPTH)
        } else if self.blocks.fetch_add(1, Relaxed) >= MAX_BLOCKS {
            format!("the template runs more than {MAX_BLOCKS} blocks")
        } else {
            return Ok(());
        };
        Err(RenderErrorReason::Other(cause).into())
    }
}

/// Puts the two calls of [`Budget`] around the body of each block.
pub fn meter(template: &mut Template) -> Result<(), handlebars::TemplateError> {
    let calls = Template::compile(&["{{", HELPER, " 1}}{{", HELPER, "}}"].concat())?;
    if let ([enter, leave], Some(start)) = (&calls.elements[..], calls.mapping.first()) {
        wrap(template, enter, leave, start.clone());
    }
    Ok(())
}

fn wrap(
    template: &mut Template,
    enter: &TemplateElement,
    leave: &TemplateElement,
    start: TemplateMapping,
) {
    for (index, element) in template.elements.iter_mut().enumerate() {
        let bodies = match element {
            TemplateElement::HelperBlock(block) => {
                [block.template.as_mut(), block.inverse.as_mut()]
            }
            TemplateElement::DecoratorBlock(block) | TemplateElement::PartialBlock(block) => {
                [block.template.as_mut(), None]
            }
            _ => continue,
        };
        let start = template.mapping.get(index).unwrap_or(&start);
        bodies
            .into_iter()
            .flatten()
            .for_each(|body| wrap(body, enter, leave, start.clone()));
    }
    template.elements.insert(0, enter.clone());
    template.mapping.insert(0, start);
    template.elements.push(leave.clone());
}

/// Takes no more than `room` bytes.
pub struct Bounded {
    pub bytes: Vec<u8>,
    pub room: usize,
}

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.bytes.len() + bytes.len() > self.room {
            true => Err(io::Error::other(format!(
                "the page is larger than the limit of {} MiB",
                self.room >> 20
            ))),
            false => self.bytes.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
