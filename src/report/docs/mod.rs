//! The page for the users of a definition: graphs become a [`Page`], which a Handlebars [`Template`] writes out.

mod budget;
mod escape;
mod page;
mod picture;
mod shape;
mod template;

pub use escape::Markup;
pub use page::Page;
pub use template::Template;
