//! `varscope lsp`, as an editor sees it. The workspace is `examples/shop`.

mod client;
mod completion;
mod crossplane;
mod findings;
mod fixes;
mod navigation;
mod protocol;

use crate::support::{KRO, edited, example};

const CLASS: &str = "class.yaml";
const CLUSTER: &str = "store-1.yaml";

/// A file of the workspace, with one piece replaced.
fn with(name: &str, from: &str, to: &str) -> String {
    edited(&example(&format!("shop/{name}")), from, to)
}

/// The class with a list of objects for a variable, and this YAML for the template of its last patch.
fn class_with_template(template: &str) -> String {
    let disks = "  - name: disks
    schema:
      openAPIV3Schema:
        type: array
        items:
          type: object
          properties:
            size: {type: integer}
            tier: {type: string, enum: [fast, 'no']}
  patches:\n";
    edited(
        &with(CLASS, "  patches:\n", disks),
        "\"install-driver {{ .gpuDriver }}\"",
        template,
    )
}
