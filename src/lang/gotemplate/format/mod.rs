//! Go's `fmt` package: how each value prints under each verb, such as `%v` or `%d`.
//!
//! `print` and `printf` are the entry points. They share a `Printer`, to which `value`, `scalar`
//! and `float` each add the methods for some types.

mod float;
mod print;
mod printer;
mod printf;
mod quote;
mod scalar;
mod value;

pub use float::json_number;
pub use print::{print, print_action, print_spaced};
pub use printf::printf;
pub use quote::quote;
