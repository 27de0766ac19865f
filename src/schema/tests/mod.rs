//! Tests of schemas, which are written here as YAML.

mod defaults;
mod lint;
mod samples;
mod validation;
mod yaml_helpers;
