//! Rules for API versions that Cluster API plans to stop serving.

pub mod version_old;

use super::check::Check;

pub static CHECKS: &[Check] = &[version_old::CHECK];
