//! Finds which parts of the data can change the output of a template, when some of it is known.
//!
//! The rest of `flow` lists every read, whatever the data. This module says which of those reads
//! matter for one kind of data, such as that of a control plane's templates. It is a partial
//! evaluator: it computes what follows from the known data, takes both ways at a test that it
//! cannot decide, and keeps with every value the parts of the data that it comes from. A value
//! counts only once it is printed, or decides what is printed.
//!
//! It never misses a source. Where it loses precision, it reports a source as only possible.
//!
//! | Module | Job |
//! |---|---|
//! | `data` | What the caller knows about the data |
//! | `sources`, `term`, `effects`, `state` | What is known about values, the output and variables |
//! | `interpreter`, `inspect` | Taking both ways at a test, and finding the sources of a value |
//! | `nodes`, `loops`, `pipelines` | The grammar |
//! | `calls`, `functions`, `constants`, `lists`, `maps`, `mutation` | The functions |

mod calls;
mod constants;
mod data;
mod effects;
mod functions;
mod inspect;
mod interpreter;
mod lists;
mod loops;
mod maps;
mod mutation;
mod nodes;
mod pipelines;
mod sources;
mod state;
mod term;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

pub use data::{Facts, KnownData};
pub use sources::{Confidence, Source};

use crate::lang::gotemplate::Template;
use crate::text::Span;
use crate::value::Path;
use effects::Reading;
use interpreter::Interpreter;
use sources::Sources;

/// What the caller of a template does with its output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Uses the text.
    Text,
    /// Only checks whether the text is YAML's `true`.
    Condition,
}

/// Whether the output of a template is YAML's `true`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Truth {
    Always,
    Never,
    /// It is for some values of the unknown data.
    Sometimes,
    /// The known data may decide it, but the analysis cannot.
    Undecided,
}

/// What can change the result of a template.
pub struct Influence {
    pub sources: BTreeMap<Source, Confidence>,
    pub truth: Truth,
    /// Where the operands start that can be evaluated.
    evaluated: FxHashSet<u32>,
}

impl Influence {
    /// Whether the operand or the command at `span` can be evaluated.
    pub fn evaluates(&self, span: Span) -> bool {
        self.evaluated.contains(&span.start)
    }
}

/// Analyzes a template for some data. Returns `None` if the template is too complex.
pub fn analyze(template: &Template, data: &dyn KnownData, purpose: Purpose) -> Option<Influence> {
    let mut interpreter = Interpreter::new(template, data);
    let root = interpreter.data_entry(Path::default(), None).value.clone();
    interpreter.run_template(&template.root, root);
    if interpreter.has_given_up() {
        return None;
    }

    let effects = interpreter.effects;
    let truth = match effects.reading {
        Reading::True => Truth::Always,
        Reading::Blank | Reading::NotTrue => Truth::Never,
        Reading::Unknown if effects.printed.is_doubtful => Truth::Undecided,
        Reading::Unknown => Truth::Sometimes,
    };
    let mut relevant: Sources = effects.failures;
    if purpose == Purpose::Text || effects.reading == Reading::Unknown {
        relevant.add(&effects.printed);
    }

    let mut sources = BTreeMap::new();
    for (source, confidence) in relevant.iter() {
        let mut source = source.clone();
        // A field of the root can be named after the root was copied, as in `(deepCopy .).zone`.
        if source.named_at.is_none()
            && let Some(name) = source.path.first_key()
        {
            source.named_at = interpreter.looked_up_keys.get(name).copied();
        }
        let highest = sources.entry(source).or_insert(confidence);
        *highest = confidence.max(*highest);
    }

    Some(Influence {
        sources,
        truth,
        evaluated: interpreter.evaluated,
    })
}
