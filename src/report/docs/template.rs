//! Renders a [`Page`] with a Handlebars template, either a built-in one or the user's.

use std::slice;

use handlebars::{
    Context, Handlebars, Helper, HelperDef, HelperResult, JsonRender, Output, RenderContext,
    RenderError, RenderErrorReason,
};
use serde_json::Value as Json;

use super::error::{PageError, PageErrorKind};
use super::template_limits::{self, BlockCounter, LimitedBuffer};
use super::{Markup, Page};
use crate::limits;

/// The name of the only template in the registry.
const TEMPLATE_NAME: &str = "page";

// The time that Handlebars takes to parse a template grows with the product of these two.
const MAX_TEMPLATE_BYTES: usize = 256 << 10;
const MAX_TAGS: usize = 2000;

/// A compiled page template.
pub struct Template {
    registry: Handlebars<'static>,
    /// The file name that errors report.
    file: String,
    max_output_bytes: usize,
}

impl Template {
    pub fn built_in(markup: Markup) -> Result<Template, PageError> {
        let (file, text) = match markup {
            Markup::Markdown => ("page.md.hbs", include_str!("page.md.hbs")),
            Markup::Html => ("page.html.hbs", include_str!("page.html.hbs")),
        };

        // A checkout on Windows may have other line endings, and the page must not depend on that.
        let text = text.replace('\r', "");
        let compiled = handlebars::Template::compile(&text)
            .map_err(|error| PageError::from_syntax_error(file, &text, &error))?;
        Ok(Template {
            registry: registry(compiled, markup),
            file: file.to_owned(),
            max_output_bytes: limits::FILE_BYTES as usize,
        })
    }

    /// Compiles a user's template, with limits on its size, its work and its output.
    pub fn parse(file: &str, text: &str, markup: Markup) -> Result<Template, PageError> {
        if text.len() > MAX_TEMPLATE_BYTES || text.matches("{{").count() > MAX_TAGS {
            let kind = PageErrorKind::TooLarge {
                max_kibibytes: MAX_TEMPLATE_BYTES >> 10,
                max_tags: MAX_TAGS,
            };
            return Err(PageError::new(file, None, kind));
        }

        let syntax_error = |error| PageError::from_syntax_error(file, text, &error);
        let mut compiled = handlebars::Template::compile(text).map_err(syntax_error)?;
        template_limits::add_block_counting(&mut compiled).map_err(syntax_error)?;
        Ok(Template {
            registry: registry(compiled, markup),
            file: file.to_owned(),
            max_output_bytes: limits::TEMPLATE_OUTPUT,
        })
    }

    /// Renders the page. This consumes the template, because its block count is not reset.
    pub fn render(self, page: &Page) -> Result<String, PageError> {
        let mut output = LimitedBuffer {
            bytes: Vec::new(),
            max_bytes: self.max_output_bytes,
        };
        self.registry
            .render_to_write(TEMPLATE_NAME, page, &mut output)
            .map_err(|error| PageError::from_render_error(&self.file, &error))?;
        Ok(String::from_utf8_lossy(&output.bytes).into_owned())
    }
}

fn registry(template: handlebars::Template, markup: Markup) -> Handlebars<'static> {
    let mut registry = Handlebars::new();
    // In strict mode a misspelt field is an error instead of empty text.
    registry.set_strict_mode(true);
    registry.register_escape_fn(move |text| markup.escape(text));
    registry.register_helper(
        template_limits::HELPER_NAME,
        Box::new(BlockCounter::default()),
    );
    registry.register_helper("code", Box::new(CodeHelper { markup }));
    registry.register_template(TEMPLATE_NAME, template);
    registry
}

/// The helper `{{code x}}`, which formats a value as code, or a list as code separated by commas.
struct CodeHelper {
    markup: Markup,
}

impl HelperDef for CodeHelper {
    fn call<'reg: 'rc, 'rc>(
        &self,
        helper: &Helper<'rc>,
        _: &'reg Handlebars<'reg>,
        _: &'rc Context,
        _: &mut RenderContext<'reg, 'rc>,
        out: &mut dyn Output,
    ) -> HelperResult {
        let Some(argument) = helper.param(0) else {
            return Err(RenderErrorReason::Other("`code` needs an argument".to_owned()).into());
        };
        // Strict mode does not check the arguments of a helper.
        if argument.is_value_missing() {
            return Err(RenderError::strict_error(argument.relative_path()));
        }

        let values = match argument.value() {
            Json::Null => &[],
            Json::Array(items) => items.as_slice(),
            value => slice::from_ref(value),
        };
        let formatted: Vec<String> = values
            .iter()
            .map(|value| self.markup.code(&value.render()))
            .collect();
        out.write(&formatted.join(", "))?;
        Ok(())
    }
}
