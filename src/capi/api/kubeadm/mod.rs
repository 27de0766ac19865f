//! The kinds of the kubeadm providers: how the API server stores them, and what their webhooks
//! reject.

mod kinds;
mod storage;
mod webhook;

pub use kinds::{config_keys, is_control_plane, version_of};
pub use storage::{after_storage, default_control_plane, normal_form};
pub use webhook::validate_template;
