//! Renders a file with `contentFormat: Template`, as the kubeadm bootstrap provider of v1.14 does
//! (`bootstrap/kubeadm/reconcilers/kubeadmconfig/template.go`).

use crate::lang::gotemplate::{self, Options};
use crate::value::Value;

/// Stands for the version of the control plane, which is all the data that such a file has.
const SAMPLE_VERSION: &str = "v1.34.0";

/// Renders the content of a file. Unlike a patch, it has only Go's own functions.
pub fn render(content: &str) -> Result<gotemplate::Output, gotemplate::Error> {
    let options = Options {
        without_sprig: true,
        ..Options::default()
    };
    let control_plane = Value::map([("version", SAMPLE_VERSION.into())]);
    gotemplate::parse(content, &options)?.execute(&Value::map([("controlPlane", control_plane)]))
}
