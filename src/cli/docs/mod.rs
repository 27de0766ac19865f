//! The `docs` command, which writes the documentation page for the users of a class.

mod overwrite;

use std::path::{Path, PathBuf};

use self::overwrite::OverwriteCheck;
use super::inputs::{self, Inputs};
use super::save::save;
use super::{Console, Status};
use crate::error::{Error, Result};
use crate::input::files;
use crate::report::docs::{Markup, Page, Template};
use crate::report::unified;

/// Generate documentation for a class: its variables, and where they may be overridden
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope docs class.yaml --output CLASS.md
  varscope docs class.yaml --output class.html
  varscope docs class.yaml --output CLASS.md --check   # in CI
  varscope docs class.yaml --template mine.md.hbs")]
pub struct Arguments {
    /// The output format [default: inferred from the output or template file name, otherwise
    /// markdown]
    #[arg(long)]
    format: Option<Format>,
    /// Write the page to this file, or to standard output if it is `-`
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Do not write the output file, and exit 1 if it is out of date
    #[arg(long, requires = "output")]
    check: bool,
    /// Use a custom Handlebars template
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
    /// Document only the class with this name
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Markdown, with the graph in Mermaid
    Markdown,
    /// One self-contained page, with search
    Html,
    /// The data that is available to templates
    Json,
}

impl Format {
    /// Infers the format from a file name such as `page.html` or `mine.md.hbs`.
    fn from_file_name(path: &Path) -> Option<Format> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let (_, extension) = name.trim_end_matches(".hbs").rsplit_once('.')?;
        match extension {
            "md" => Some(Format::Markdown),
            "html" | "htm" => Some(Format::Html),
            _ => None,
        }
    }
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let output_file = self.output_file();
        if self.check && output_file.is_none() {
            return Err(Error::input(
                "`--check` needs a file to compare the page with",
            ));
        }
        let template = self.load_template()?;
        let (analysis, status) = self.inputs.open(console)?;

        // The page would lack the definitions that could not be read. It may be printed, but it
        // must not replace a complete page on disk.
        let has_definitions = analysis.graphs().next().is_some();
        if status != Status::Fine && (output_file.is_some() || !has_definitions) {
            return Ok(status);
        }

        let page = Page::new(&inputs::graphs(&analysis, self.class.as_deref())?);
        let text = match template {
            Some(template) => template.render(&page)?,
            None => to_json(&page)?,
        };

        let Some(path) = output_file else {
            console.print(&text)?;
            return Ok(status);
        };
        if self.check {
            return check_is_up_to_date(path, &text, console);
        }

        let overwrite = OverwriteCheck {
            path,
            new_page: &text,
            is_json: self.format() == Format::Json,
            user_template: self.template.as_deref(),
        };
        overwrite.run(&analysis)?;
        save(path, text.as_bytes())?;
        console.remark(format_args!("wrote {}", path.display()));
        Ok(status)
    }

    /// Returns the file to write, or `None` for standard output.
    fn output_file(&self) -> Option<&Path> {
        self.output
            .as_deref()
            .filter(|path| path.as_os_str() != "-")
    }

    fn format(&self) -> Format {
        let mut file_names = self.output.iter().chain(&self.template);
        let inferred = file_names.find_map(|path| Format::from_file_name(path));
        self.format.or(inferred).unwrap_or(Format::Markdown)
    }

    /// Compiles the user's template or the built-in one. JSON output has no template.
    fn load_template(&self) -> Result<Option<Template>> {
        let markup = match self.format() {
            Format::Markdown => Markup::Markdown,
            Format::Html => Markup::Html,
            Format::Json if self.template.is_some() => {
                return Err(Error::input(
                    "`--template` cannot be used with `--format json`",
                ));
            }
            Format::Json => return Ok(None),
        };

        let template = match &self.template {
            Some(path) => {
                Template::parse(&path.to_string_lossy(), &files::read_text(path)?, markup)?
            }
            None => Template::built_in(markup)?,
        };
        Ok(Some(template))
    }
}

fn to_json(page: &Page) -> Result<String> {
    match serde_json::to_string_pretty(page) {
        Ok(json) => Ok(json + "\n"),
        Err(error) => Err(Error::input(error.to_string())),
    }
}

/// Compares the page with the file on disk for `--check`, and prints the difference.
fn check_is_up_to_date(path: &Path, page: &str, console: &mut Console) -> Result<Status> {
    let file = path.display();
    if !path.exists() {
        console.say(
            "error",
            format!("{file} does not exist; run without `--check` to create it"),
        );
        return Ok(Status::Faulty);
    }

    // git may have converted the line endings on checkout.
    let old = files::read_text(path)?.replace("\r\n", "\n");
    let new = page.replace("\r\n", "\n");
    if old == new {
        console.remark(format!("{file} is up to date"));
        return Ok(Status::Fine);
    }

    console.print_diff(&unified::diff(path, &old, &new))?;
    console.flush()?;
    console.say(
        "error",
        format!("{file} is out of date; run without `--check` to update it"),
    );
    Ok(Status::Faulty)
}
