//! Finds the line that an author must change for a position in the output of a build.
//!
//! Helm keeps the lines of a template, so its output is aligned with the template line by line.
//! kustomize writes every object anew, so a field is recognised by its value and by the keys that
//! lead to it.

mod alignment;
mod expansion;
mod helm;
mod kustomize;
mod supplied;

pub use helm::HelmSourceMap;
pub use kustomize::KustomizeSourceMap;
pub use supplied::DeploymentSourceMap;
