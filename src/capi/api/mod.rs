//! What the API server of a management cluster knows about the kinds of Cluster API.
//!
//! This is the lowest layer of `capi`. It works on plain values and knows nothing of files:
//!
//! - [`tables`] has the CRD schema of each kind, and [`Crd`] applies a schema as the server does.
//! - [`providers`] adds the kinds of the common providers, and the defaults of their webhooks.
//! - [`conversion`] converts objects between v1beta1 and v1beta2.
//! - [`webhooks`], [`kubeadm`] and [`names`] repeat the checks of the admission webhooks.
//! - [`nodes`] finds configuration that is admitted, but keeps a node from starting.

pub mod conversion;
mod crd;
mod field;
pub mod kubeadm;
mod moves;
pub mod names;
pub mod nodes;
pub mod providers;
mod release;
pub mod tables;
pub mod webhooks;

pub use crd::{AdmissionResult, Crd, CrdSchema};
pub use field::{Field, FieldError};
pub use release::{Release, Version};
