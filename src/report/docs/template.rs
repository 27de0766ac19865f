//! Runs a Handlebars template, ours or the user's, on a page's data.

use handlebars::{
    Context, Handlebars, Helper, HelperResult, JsonRender, Output, RenderContext, RenderError,
    RenderErrorReason, TemplateError, TemplateErrorReason,
};
use serde_json::Value;

use super::budget::{self, Bounded, Budget};
use super::{Markup, Page};
use crate::error::{Error, Result};
use crate::limits;

const NAME: &str = "page";
/// The time that Handlebars takes to parse grows with the product of these two.
const MAX_BYTES: usize = 256 << 10;
const MAX_TAGS: usize = 2000;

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
        let text = text.replace('\r', "");
        let parsed = handlebars::Template::compile(&text)
            .map_err(|error| syntax_fault(file, &text, &error))?;
        Ok(Template::new(
            file,
            parsed,
            markup,
            limits::FILE_BYTES as usize,
        ))
    }

    /// An error, here or from [`Template::render`], starts with `file:line:column: `.
    pub fn parse(file: &str, text: &str, markup: Markup) -> Result<Template> {
        if text.len() > MAX_BYTES || text.matches("{{").count() > MAX_TAGS {
            let cause = format!(
                "a template may have at most {} KiB and {MAX_TAGS} tags",
                MAX_BYTES >> 10
            );
            return Err(fault(file, None, cause));
        }
        let parsed = handlebars::Template::compile(text)
            .and_then(|mut it| budget::meter(&mut it).map(|()| it));
        let parsed = parsed.map_err(|error| syntax_fault(file, text, &error))?;
        Ok(Template::new(file, parsed, markup, limits::TEMPLATE_OUTPUT))
    }

    fn new(file: &str, parsed: handlebars::Template, markup: Markup, room: usize) -> Template {
        let mut registry = Handlebars::new();
        registry.set_strict_mode(true);
        registry.register_escape_fn(move |text| markup.text(text));
        registry.register_helper(budget::HELPER, Box::new(Budget::default()));
        let helper = move |helper: &Helper,
                           _: &Handlebars,
                           _: &Context,
                           _: &mut RenderContext,
                           out: &mut dyn Output| { code(helper, markup, out) };
        registry.register_helper("code", Box::new(helper));
        registry.register_template(NAME, parsed);
        Template {
            registry,
            file: file.to_owned(),
            room,
        }
    }

    pub fn render(self, page: &Page) -> Result<String> {
        let mut out = Bounded {
            bytes: Vec::new(),
            room: self.room,
        };
        match self.registry.render_to_write(NAME, page, &mut out) {
            Ok(()) => Ok(String::from_utf8_lossy(&out.bytes).into_owned()),
            Err(error) => Err(fault(
                &self.file,
                error.line_no.zip(error.column_no),
                render_cause(&error),
            )),
        }
    }
}

/// `{{code x}}` sets a value as code, or each item of a list with commas between them.
fn code(helper: &Helper, markup: Markup, out: &mut dyn Output) -> HelperResult {
    let argument = helper
        .param(0)
        .ok_or(RenderErrorReason::Other("`code` needs a value".to_owned()))?;
    let items = match argument.value() {
        _ if argument.is_value_missing() => {
            return Err(RenderError::strict_error(argument.relative_path()));
        }
        Value::Null => &[],
        Value::Array(items) => &items[..],
        single => std::slice::from_ref(single),
    };
    Ok(out.write(
        &items
            .iter()
            .map(|item| markup.code(&item.render()))
            .collect::<Vec<_>>()
            .join(", "),
    )?)
}

fn fault(file: &str, position: Option<(usize, usize)>, cause: String) -> Error {
    let (line, column) = position.unwrap_or((1, 1));
    Error::input(format!("{file}:{line}:{column}: {cause}"))
}

fn syntax_fault(file: &str, text: &str, error: &TemplateError) -> Error {
    let cause = match (error.reason(), open_block(text)) {
        (TemplateErrorReason::MismatchingClosedHelper(opened, closed), _) => {
            format!("`{closed}` is closed here, but `{opened}` is open")
        }
        (TemplateErrorReason::InvalidSyntax(_), Some(start)) => {
            let lines = || text[..start].split('\n');
            let column = lines().next_back().unwrap_or_default().chars().count() + 1;
            return fault(
                file,
                Some((lines().count(), column)),
                "this block is never closed".to_owned(),
            );
        }
        // The parser's own words are the names of its grammar's rules.
        (TemplateErrorReason::InvalidSyntax(_), None) => "this is not valid Handlebars".to_owned(),
        (other, _) => other.to_string(),
    };
    fault(file, error.pos(), cause)
}

/// Where the last block without an end starts. The parser names only the end of the text.
fn open_block(text: &str) -> Option<usize> {
    let mut open: Vec<(usize, &str)> = Vec::new();
    for (start, _) in text.match_indices("{{") {
        let Some((sign, rest)) = text[start + 2..]
            .trim_start_matches(['~', ' '])
            .split_at_checked(1)
        else {
            continue;
        };
        let mut words = rest
            .trim_start_matches(['*', '>', ' '])
            .split(|c: char| c.is_whitespace() || "~}".contains(c));
        match (sign, words.next().unwrap_or_default()) {
            ("#", name) => open.push((start, name)),
            ("/", name) => open
                .iter()
                .rposition(|(_, own)| *own == name)
                .into_iter()
                .for_each(|at| _ = open.remove(at)),
            _ => {}
        }
    }
    open.last().map(|(start, _)| *start)
}

fn render_cause(error: &RenderError) -> String {
    match error.reason() {
        RenderErrorReason::MissingVariable(Some(name)) => {
            format!(
                "there is no `{name}` here; `varscope docs --format json` shows what a template gets"
            )
        }
        RenderErrorReason::HelperNotFound(name) => format!("there is no helper `{name}`"),
        RenderErrorReason::PartialNotFound(name) => format!("there is no inline partial `{name}`"),
        RenderErrorReason::IOError(cause) => cause.to_string(),
        other => other.to_string(),
    }
}
