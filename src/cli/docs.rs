use std::path::{Path, PathBuf};

use super::inputs::{self, Inputs};
use super::save::save;
use super::{Console, Status};
use crate::analysis::Analysis;
use crate::error::{Error, Result};
use crate::input::{files, split};
use crate::report::docs::{Markup, Page, Template};
use crate::report::unified;
use crate::value::Value;
use crate::yaml;

/// Write the page for the users of a class: its variables, and who may override them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope docs class.yaml --output CLASS.md
  varscope docs class.yaml --output class.html
  varscope docs class.yaml --output CLASS.md --check   # in CI
  varscope docs class.yaml --template mine.md.hbs")]
pub struct Arguments {
    /// The language of the page [default: by the name of the output or the template, or else markdown]
    #[arg(long)]
    format: Option<Format>,
    /// Write the page to this file, or with `-` to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write nothing, and exit 1 if the output file is stale
    #[arg(long, requires = "output")]
    check: bool,
    /// A Handlebars template of your own
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,
    /// Only the class with this name
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// With the graph in Mermaid
    Markdown,
    /// One self-contained page, with search
    Html,
    /// The data that a template gets
    Json,
}

impl Format {
    fn of_name(path: &Path) -> Option<Format> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        match name.trim_end_matches(".hbs").rsplit_once('.')?.1 {
            "md" => Some(Format::Markdown),
            "html" | "htm" => Some(Format::Html),
            _ => None,
        }
    }
}

impl Arguments {
    pub fn run(mut self, console: &mut Console) -> Result<Status> {
        if self
            .output
            .take_if(|path| path.as_os_str() == "-")
            .is_some()
            && self.check
        {
            return Err(Error::input(
                "`--check` needs a file to compare the page with",
            ));
        }
        let template = self.template()?;
        let (analysis, status) = self.inputs.open(console)?;
        // The page would lack the definitions that could not be read.
        if status != Status::Fine && (self.output.is_some() || analysis.graphs().next().is_none()) {
            return Ok(status);
        }
        let page = Page::new(&inputs::graphs(&analysis, self.class.as_deref())?);
        let text = match template {
            Some(template) => template.render(&page)?,
            None => {
                serde_json::to_string_pretty(&page)
                    .map_err(|error| Error::input(error.to_string()))?
                    + "\n"
            }
        };
        match &self.output {
            None => console.print(&text)?,
            Some(path) if self.check => return compare(path, &text, console),
            Some(path) => {
                if let Some(cause) = self.why_keep(path, &text, &analysis) {
                    return Err(Error::input(format!(
                        "{} {cause}, so the page is not written over it",
                        path.display()
                    )));
                }
                save(path, text.as_bytes())?;
                console.remark(format_args!("wrote {}", path.display()));
            }
        }
        Ok(status)
    }

    /// None is needed for JSON.
    fn template(&self) -> Result<Option<Template>> {
        let by_name = || {
            self.output
                .iter()
                .chain(&self.template)
                .find_map(|path| Format::of_name(path))
        };
        let markup = match (self.format.or_else(by_name), &self.template) {
            (Some(Format::Json), None) => return Ok(None),
            (Some(Format::Json), Some(_)) => {
                return Err(Error::input("`--format json` takes no template"));
            }
            (Some(Format::Html), _) => Markup::Html,
            (Some(Format::Markdown) | None, _) => Markup::Markdown,
        };
        match &self.template {
            Some(path) => {
                Template::parse(&path.to_string_lossy(), &files::read_text(path)?, markup).map(Some)
            }
            None => Template::built_in(markup).map(Some),
        }
    }

    /// A shell's `--output d/*.yaml` names a user's file by mistake.
    fn why_keep(&self, output: &Path, page: &str, analysis: &Analysis) -> Option<&'static str> {
        const MARK: &str = "<!-- Written by `varscope docs`.";
        if self.is_input(output, analysis) {
            return Some("is an input");
        }
        let bytes = std::fs::metadata(output)
            .ok()
            .filter(|it| it.is_file() && it.len() > 0)
            .and(std::fs::read(output).ok())?;
        let old = files::decode(bytes).unwrap_or_default();
        let keys = |text: &str| {
            Some(Vec::from_iter(
                serde_json::from_str::<Value>(text)
                    .ok()?
                    .as_map()?
                    .keys()
                    .cloned(),
            ))
        };
        if old.lines().take(2).any(|line| line.starts_with(MARK))
            || keys(page).is_some_and(|own| keys(&old) == Some(own))
        {
            return None;
        }
        let is_object = |chunk: split::Chunk| {
            let parsed = yaml::parse_document(&String::from_utf8_lossy(chunk.bytes));
            let has_header = parsed.is_ok_and(|it| {
                it.root.get("kind").is_some() && it.root.get("apiVersion").is_some()
            });
            has_header || (files::is_manifest(output) && chunk.mentions("apiVersion"))
        };
        if split::chunks(old.as_bytes(), 1).any(is_object) {
            return Some("holds a Kubernetes object");
        }
        self.template
            .is_none()
            .then_some("was not written by varscope")
    }

    /// An earlier page in JSON lies among the inputs too, and is no loss.
    fn is_input(&self, output: &Path, analysis: &Analysis) -> bool {
        let Ok(real) = std::fs::canonicalize(output) else {
            return false;
        };
        let is_json = matches!(self.format, Some(Format::Json))
            && real.extension().is_some_and(|it| it == "json");
        let holding = analysis
            .index
            .documents
            .iter()
            .map(|document| Path::new(&*document.source.file));
        let searched = analysis
            .index
            .files()
            .iter()
            .map(|file| file.path())
            .filter(|_| !is_json);
        let mut read = holding.chain(searched).chain(self.template.as_deref());
        read.any(|path| std::fs::canonicalize(path).is_ok_and(|path| path == real))
    }
}

/// Line endings do not count, since git may have changed them.
fn compare(path: &Path, page: &str, console: &mut Console) -> Result<Status> {
    if !path.exists() {
        console.say(
            "error",
            format_args!(
                "{} does not exist; run this without `--check`",
                path.display()
            ),
        );
        return Ok(Status::Faulty);
    }
    let [old, new] = [&files::read_text(path)?, page].map(|text| text.replace("\r\n", "\n"));
    if old == new {
        console.remark(format_args!("{} is up to date", path.display()));
        return Ok(Status::Fine);
    }
    console.print_diff(&unified::diff(path, &old, &new))?;
    console.flush()?;
    console.say(
        "error",
        format_args!("{} is stale; run this without `--check`", path.display()),
    );
    Ok(Status::Faulty)
}
