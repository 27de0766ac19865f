//! The schemas of `kinds.table`, each read when it is first needed.

use std::sync::LazyLock;

use super::model::Function;
use crate::schema::Validator;
use crate::schema::notation::Tables;

static TABLES: LazyLock<Tables> = LazyLock::new(|| Tables::new(&[include_str!("kinds.table")]));

/// The `spec` of a Composition.
pub static COMPOSITION: LazyLock<Validator> = LazyLock::new(|| Validator::new(TABLES.schema("Composition")));

/// The `spec` of an XRD.
pub static DEFINITION: LazyLock<Validator> = LazyLock::new(|| Validator::new(TABLES.schema("Definition")));

pub fn input_of(function: Function) -> Option<&'static Validator> {
    static INPUTS: LazyLock<[Validator; 3]> =
        LazyLock::new(|| ["Resources", "GoTemplate", "Input"].map(|name| Validator::new(TABLES.schema(name))));
    match function {
        Function::PatchAndTransform => Some(&INPUTS[0]),
        Function::GoTemplating => Some(&INPUTS[1]),
        Function::EnvironmentConfigs => Some(&INPUTS[2]),
        Function::Native | Function::AutoReady | Function::Unknown => None,
    }
}
