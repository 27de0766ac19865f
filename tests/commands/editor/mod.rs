//! `varscope lsp`, as an editor sees it. The workspace is a copy of `examples/shop`.
//!
//! In the texts of these tests, `‸` marks the cursor.

mod client;
mod completion;
mod crossplane;
mod findings;
mod fixes;
mod navigation;
mod overlays;
mod positions;
mod protocol;

use crate::support::{edited, example};

const CLASS: &str = "class.yaml";
const CLUSTER: &str = "store-1.yaml";

/// Returns the text of a file of the workspace, with one piece replaced.
fn with(name: &str, from: &str, to: &str) -> String {
    edited(&example(&format!("shop/{name}")), from, to)
}

/// Returns the class with a variable `disks`, and with this YAML as the template of its last patch.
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
    let class = with(CLASS, "  patches:\n", disks);
    edited(&class, "\"install-driver {{ .gpuDriver }}\"", template)
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
