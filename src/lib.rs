//! Which variable reaches which machine?

mod gotemplate;
mod limits;
mod span;
mod value;
