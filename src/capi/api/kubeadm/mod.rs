//! The kinds of the kubeadm providers: how the API server stores them, and what their webhooks
//! reject.

mod kinds;
mod storage;
#[cfg(feature = "cli")]
mod update;
mod webhook;

pub use kinds::{config_keys, is_control_plane, version_of};
#[cfg(feature = "cli")]
pub use storage::normal_form;
pub use storage::{after_storage, default_control_plane};
#[cfg(feature = "cli")]
pub use update::validate_control_plane_update;
pub use webhook::validate_template;
