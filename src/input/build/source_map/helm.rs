//! Traces the output of helm back to the templates of the chart.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::alignment::Alignment;
use super::expansion::{Expansion, NamedTemplates};
use crate::input::build::part::{Part, Role};
use crate::input::file::{File, SourceMap};
use crate::input::split;
use crate::text::{Location, OriginResolver, Source};
use crate::yaml::Node;

/// A line that more documents of a template have says too little about which one is meant.
const MAX_DOCUMENTS_PER_LINE: usize = 16;

pub struct HelmSourceMap(Arc<Templates>);

/// The template files of a chart. None is read until the first finding needs it.
struct Templates {
    /// The start of `Chart.yaml`, for output that no template file explains.
    fallback: Location,
    all: Vec<Template>,
    /// The positions in `all` of the templates with each file name.
    by_name: HashMap<String, Vec<usize>>,
    named: OnceLock<NamedTemplates>,
}

struct Template {
    file: File,
    source: OnceLock<Arc<Source>>,
    text: OnceLock<TemplateText>,
}

struct TemplateText {
    expansion: Expansion,
    /// The ranges of the expansion between `---` lines.
    documents: Vec<Range<usize>>,
    /// The positions of the documents that have each line.
    documents_with_line: HashMap<String, Vec<usize>>,
}

impl HelmSourceMap {
    pub fn new(fallback: Location, parts: Vec<Part>) -> HelmSourceMap {
        let mut all = Vec::new();
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        for part in parts {
            if part.role == Role::Template {
                let name = file_name(&part.file.name).to_owned();
                by_name.entry(name).or_default().push(all.len());
                all.push(Template {
                    file: part.file,
                    source: OnceLock::new(),
                    text: OnceLock::new(),
                });
            }
        }
        HelmSourceMap(Arc::new(Templates {
            fallback,
            all,
            by_name,
            named: OnceLock::new(),
        }))
    }
}

impl SourceMap for HelmSourceMap {
    fn tracer(&self, _root: Option<Node>) -> OriginResolver {
        let templates = self.0.clone();
        let aligned = OnceLock::new();
        Box::new(move |output, span| {
            let aligned = aligned.get_or_init(|| {
                let position = templates.behind(output)?;
                Some((position, templates.text(position).align(output)))
            });
            let traced = aligned.as_ref().and_then(|(position, alignment)| {
                let expansion = &templates.text(*position).expansion;
                expansion.locate(alignment.trace(output, span, &expansion.text)?)
            });
            Location {
                build: templates.fallback.build.clone(),
                ..traced.unwrap_or_else(|| templates.fallback.clone())
            }
        })
    }
}

impl Templates {
    /// The position of the template that a document of the output names in its `# Source:` comment.
    fn behind(&self, output: &str) -> Option<usize> {
        let mut first_lines = output.lines().take(3);
        let path = first_lines.find_map(|line| line.strip_prefix("# Source: "))?;
        // The comment has the names of charts, which need not be those of their directories.
        let (charts, inside) = path.split_once("/templates/")?;
        let (_, subchart) = charts.rsplit_once("/charts/").unwrap_or_default();

        let own_directory = Path::new(&*self.fallback.file).with_file_name("templates");
        let path_of = |position: usize| Path::new(&*self.all[position].file.name);
        let mut candidates = self.by_name.get(file_name(inside))?.clone();
        // A subchart that is packed has no file here, and the parent's must not stand in.
        candidates.retain(|&at| path_of(at).starts_with(&own_directory) == subchart.is_empty());
        candidates.sort_by_key(|&at| path_of(at).as_os_str().len());

        let ending_in = |end: String| candidates.iter().find(|&&at| path_of(at).ends_with(&end));
        let position = ending_in(format!("{subchart}/templates/{inside}"))
            .or_else(|| ending_in(format!("templates/{inside}")))?;
        Some(*position)
    }

    fn text(&self, position: usize) -> &TemplateText {
        let named = self.named.get_or_init(|| {
            // `charts` comes before `templates`, so a chart overrides its subcharts, as in Helm.
            let mut named = NamedTemplates::default();
            for template in &self.all {
                named.add_file(template.source());
            }
            named
        });
        let template = &self.all[position];
        let expand = || TemplateText::new(Expansion::new(template.source(), named));
        template.text.get_or_init(expand)
    }
}

impl Template {
    fn source(&self) -> &Arc<Source> {
        self.source.get_or_init(|| {
            let text = self.file.read_text().unwrap_or_default();
            Arc::new(Source::new(self.file.name.clone(), 1, text))
        })
    }
}

impl TemplateText {
    fn new(expansion: Expansion) -> TemplateText {
        let text = &expansion.text;
        let mut documents = Vec::new();
        let mut documents_with_line: HashMap<String, Vec<usize>> = HashMap::new();

        let mut start = 0;
        for (position, chunk) in split::chunks(text.as_bytes(), 1).enumerate() {
            let range = start..start + chunk.bytes.len();
            for line in text.get(range.clone()).unwrap_or_default().lines() {
                let positions = documents_with_line.entry(line.trim().to_owned());
                let positions = positions.or_default();
                if positions.last() != Some(&position) {
                    positions.push(position);
                }
            }
            start = range.end;
            documents.push(range);
        }
        TemplateText {
            expansion,
            documents,
            documents_with_line,
        }
    }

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

        let text = &self.expansion.text;
        let best = scores.into_iter().rev().max_by_key(|(_, score)| *score);
        let range = match best {
            Some((position, _)) => self.documents[position].clone(),
            None => 0..text.len(),
        };
        Alignment::new(output, text, range)
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
