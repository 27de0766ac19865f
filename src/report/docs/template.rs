//! Runs a Handlebars template, ours or the user's, on a page's data.

use handlebars::{
    Context, Handlebars, Helper, HelperResult, JsonRender, Output, RenderContext, RenderError, RenderErrorReason,
    TemplateError, TemplateErrorReason,
};
use serde_json::Value;

use super::budget::{self, Bounded, Budget};
use super::{Markup, Page};
use crate::error::{Error, Result};
use crate::limits;

const NAME: &str = "page";

pub struct Template {
    registry: Handlebars<'static>,
    /// For messages.
    file: String,
    room: usize,
}

impl Template {
    pub fn built_in(markup: Markup) -> Result<Template> {
        let (file, text) = match markup {
            Markup::Markdown => ("page.md.hbs", include_str!("page.md.hbs")),
            Markup::Html => ("page.html.hbs", include_str!("page.html.hbs")),
        };
        // A checkout on Windows may have changed the line endings, and a page must not depend on that.
        let parsed = handlebars::Template::compile(&text.replace('\r', ""));
        Template::new(file, parsed, markup, limits::FILE_BYTES as usize)
    }

    /// An error, here or from [`Template::render`], starts with `file:line:column: `.
    pub fn parse(file: &str, text: &str, markup: Markup) -> Result<Template> {
        let parsed = handlebars::Template::compile(text).and_then(|mut it| budget::meter(&mut it).map(|()| it));
        Template::new(file, parsed, markup, limits::TEMPLATE_OUTPUT)
    }

    fn new(
        file: &str,
        parsed: std::result::Result<handlebars::Template, TemplateError>,
        markup: Markup,
        room: usize,
    ) -> Result<Template> {
        let parsed = parsed.map_err(|error| fault(file, error.pos(), syntax_cause(&error)))?;
        let mut registry = Handlebars::new();
        registry.set_strict_mode(true);
        registry.register_escape_fn(move |text| markup.text(text));
        registry.register_helper(budget::HELPER, Box::new(Budget::default()));
        let helper =
            move |helper: &Helper, _: &Handlebars, _: &Context, _: &mut RenderContext, out: &mut dyn Output| {
                code(helper, markup, out)
            };
        registry.register_helper("code", Box::new(helper));
        registry.register_template(NAME, parsed);
        Ok(Template { registry, file: file.to_owned(), room })
    }

    pub fn render(self, page: &Page) -> Result<String> {
        let mut out = Bounded { bytes: Vec::new(), room: self.room };
        match self.registry.render_to_write(NAME, page, &mut out) {
            Ok(()) => Ok(String::from_utf8_lossy(&out.bytes).into_owned()),
            Err(error) => Err(fault(&self.file, error.line_no.zip(error.column_no), render_cause(&error))),
        }
    }
}

/// `{{code x}}` sets a value as code, or each item of a list with commas between them.
fn code(helper: &Helper, markup: Markup, out: &mut dyn Output) -> HelperResult {
    let argument = helper.param(0).ok_or(RenderErrorReason::Other("`code` needs a value".to_owned()))?;
    let items = match argument.value() {
        _ if argument.is_value_missing() => return Err(RenderError::strict_error(argument.relative_path())),
        Value::Null => &[],
        Value::Array(items) => &items[..],
        single => std::slice::from_ref(single),
    };
    Ok(out.write(&items.iter().map(|item| markup.code(&item.render())).collect::<Vec<_>>().join(", "))?)
}

fn fault(file: &str, position: Option<(usize, usize)>, cause: String) -> Error {
    let (line, column) = position.unwrap_or((1, 1));
    Error::input(format!("{file}:{line}:{column}: {cause}"))
}

fn syntax_cause(error: &TemplateError) -> String {
    match error.reason() {
        TemplateErrorReason::MismatchingClosedHelper(opened, closed)
        | TemplateErrorReason::MismatchingClosedDecorator(opened, closed) => {
            format!("`{closed}` is closed here, but `{opened}` is open")
        }
        // The parser's own words are the names of its grammar's rules.
        TemplateErrorReason::InvalidSyntax(_) => {
            "the template does not parse; a block or a `{{` before this point may be left open".to_owned()
        }
        other => other.to_string(),
    }
}

fn render_cause(error: &RenderError) -> String {
    match error.reason() {
        RenderErrorReason::MissingVariable(Some(name)) => {
            format!("there is no `{name}` here; `varscope docs --format json` shows what a template gets")
        }
        RenderErrorReason::HelperNotFound(name) => format!("there is no helper `{name}`"),
        RenderErrorReason::PartialNotFound(name) => format!("there is no inline partial `{name}`"),
        RenderErrorReason::IOError(cause) => cause.to_string(),
        other => other.to_string(),
    }
}
