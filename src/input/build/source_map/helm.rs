//! Traces the output of helm back to the templates of the chart.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::alignment::Alignment;
use crate::input::build::{Part, Role};
use crate::input::file::{File, SourceMap};
use crate::input::split;
use crate::text::{Location, OriginResolver, Source};
use crate::yaml::Node;

/// A line that more documents of a template have says too little about which one is meant.
const MAX_DOCUMENTS_PER_LINE: usize = 16;

pub struct HelmSourceMap(Arc<Templates>);

struct Templates {
    /// The start of `Chart.yaml`, for output that no template file explains.
    fallback: Location,
    /// By their file names.
    by_name: HashMap<String, Vec<Arc<Template>>>,
}

struct Template {
    file: File,
    /// Read when the first finding needs it.
    text: OnceLock<TemplateText>,
}

struct TemplateText {
    source: Source,
    /// The stretches between `---` lines.
    documents: Vec<Range<usize>>,
    /// The positions of the documents that have each line.
    documents_with_line: HashMap<String, Vec<usize>>,
}

impl HelmSourceMap {
    pub fn new(fallback: Location, parts: Vec<Part>) -> HelmSourceMap {
        let mut by_name: HashMap<String, Vec<Arc<Template>>> = HashMap::new();
        for part in parts {
            if part.role == Role::Template {
                let template = Template {
                    file: part.file,
                    text: OnceLock::new(),
                };
                let name = file_name(&template.file.name).to_owned();
                by_name.entry(name).or_default().push(Arc::new(template));
            }
        }
        HelmSourceMap(Arc::new(Templates { fallback, by_name }))
    }
}

impl SourceMap for HelmSourceMap {
    fn tracer(&self, _root: Option<Node>) -> OriginResolver {
        let templates = self.0.clone();
        let aligned = OnceLock::new();
        Box::new(move |output, span| {
            let aligned = aligned.get_or_init(|| {
                let template = templates.behind(output)?;
                let alignment = template.text().align(output);
                Some((template, alignment))
            });
            let traced = aligned.as_ref().and_then(|(template, alignment)| {
                let source = &template.text().source;
                Some(source.locate(alignment.trace(output, span, &source.text)?))
            });
            Location {
                build: templates.fallback.build.clone(),
                ..traced.unwrap_or_else(|| templates.fallback.clone())
            }
        })
    }
}

impl Templates {
    /// The template that a document of the output names in its `# Source:` comment.
    fn behind(&self, output: &str) -> Option<Arc<Template>> {
        let mut first_lines = output.lines().take(3);
        let path = first_lines.find_map(|line| line.strip_prefix("# Source: "))?;
        // The comment has the names of charts, which need not be those of their directories.
        let (charts, inside) = path.split_once("/templates/")?;
        let (_, chart) = charts.rsplit_once("/charts/").unwrap_or_default();

        let candidates = self.by_name.get(file_name(inside))?;
        let ending_in = |suffix: String| {
            let matching = candidates
                .iter()
                .filter(|template| Path::new(&*template.file.name).ends_with(&suffix));
            let is_own = |template: &&Arc<Template>| {
                let own_directory = Path::new(&*self.fallback.file).with_file_name("templates");
                Path::new(&*template.file.name).starts_with(own_directory)
            };
            // A subchart that is packed has no file here, and the parent's must not stand in.
            matching
                .filter(|template| is_own(template) == chart.is_empty())
                .min_by_key(|template| template.file.name.len())
        };
        let template = ending_in(format!("{chart}/templates/{inside}"))
            .or_else(|| ending_in(format!("templates/{inside}")))?;
        Some(template.clone())
    }
}

impl Template {
    fn text(&self) -> &TemplateText {
        self.text.get_or_init(|| {
            let text = self.file.read_text().unwrap_or_default();
            let mut documents = Vec::new();
            let mut documents_with_line: HashMap<String, Vec<usize>> = HashMap::new();

            let mut start = 0;
            for (position, chunk) in split::chunks(text.as_bytes(), 1).enumerate() {
                let range = start..start + chunk.bytes.len();
                for line in text.get(range.clone()).unwrap_or_default().lines() {
                    let positions = documents_with_line
                        .entry(line.trim().to_owned())
                        .or_default();
                    if positions.last() != Some(&position) {
                        positions.push(position);
                    }
                }
                start = range.end;
                documents.push(range);
            }
            TemplateText {
                source: Source::new(self.file.name.clone(), 1, text),
                documents,
                documents_with_line,
            }
        })
    }
}

impl TemplateText {
    /// Aligns a document of the output with the document of the template that is most like it.
    fn align(&self, output: &str) -> Alignment {
        // A rare line counts for more than a common one.
        let mut scores: BTreeMap<usize, usize> = BTreeMap::new();
        for line in output.lines() {
            let Some(positions) = self.documents_with_line.get(line.trim()) else {
                continue;
            };
            for &position in positions.iter().take(MAX_DOCUMENTS_PER_LINE) {
                *scores.entry(position).or_default() += (1 << 20) / positions.len();
            }
        }

        let best = scores.into_iter().rev().max_by_key(|(_, score)| *score);
        let range = match best {
            Some((position, _)) => self.documents[position].clone(),
            None => 0..self.source.text.len(),
        };
        Alignment::new(output, &self.source.text, range)
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
