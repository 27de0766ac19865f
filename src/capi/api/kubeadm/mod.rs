//! The kinds of the kubeadm providers: how the API server stores them, and what their webhooks
//! reject.

mod kinds;
mod storage;
mod webhook;

pub use kinds::{config_of, is_control_plane, version_of};
pub use storage::{default_control_plane, normal_form, stored};
pub use webhook::objections;
