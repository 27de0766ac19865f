//! Which variable reaches which machine?

mod limits;
mod span;
mod value;
