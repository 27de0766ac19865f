//! Which variable reaches which machine?

mod cel;
mod diagnostic;
mod error;
mod gotemplate;
mod graph;
mod limits;
mod schema;
mod source;
mod span;
mod value;
