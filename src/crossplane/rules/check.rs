//! The forms that a rule for Crossplane can have.

use crate::crossplane::analyzed::AnalyzedComposition;
use crate::finding::Diagnostic;
use crate::front_end;
use crate::input::Document;

/// A rule of Crossplane, with the function that adds its findings.
pub type Check = front_end::Check<Hook>;

/// A rule's function, by what it is called for.
#[derive(Clone, Copy)]
pub enum Hook {
    Xrd(fn(&Document, &mut XrdFindings)),
    Composition(fn(&AnalyzedComposition, &mut Vec<Diagnostic>)),
    AllCompositions(fn(&[AnalyzedComposition], &mut Vec<Diagnostic>)),
}

/// The result of checking one XRD.
#[derive(Default)]
pub struct XrdFindings {
    pub diagnostics: Vec<Diagnostic>,
    /// Whether the API server rejects the schema of one of its versions.
    pub has_invalid_schema: bool,
}
