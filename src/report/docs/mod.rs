//! Generates the documentation page for the users of a definition, for `varscope docs`.
//!
//! The usage graphs are turned into a [`Page`] of plain data, which a Handlebars [`Template`]
//! renders as Markdown or HTML. Users can supply a template of their own.

mod error;
mod escape;
mod page;
mod schema_summary;
mod svg;
mod template;
mod template_limits;

pub use escape::Markup;
pub use page::Page;
pub use template::Template;
