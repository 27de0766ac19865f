//! The finding for a kustomization or a chart that gave no output.

use crate::finding::{Diagnostic, Rule};
use crate::input::build::BuildError;
use crate::text::Location;

pub static RULE: Rule = Rule {
    id: "build-failed",
    on_by_default: true,
    summary: "A kustomization or a Helm chart could not be built, so its objects are not checked.",
    explanation: "
The program is missing, fails or exceeds a limit, or the build would read something that is remote
or outside the repository. The files that go into the build are not checked either, because a base
is seldom valid by itself.

This is a warning. It is a note for a build that `builds` in varscope.yaml does not list.
",
    example: "
 # kustomization.yaml
 namePrefix: prod-
 resources:
 - cluster.yaml
-- https://example.com/base
+- ../base
",
};

pub fn finding(location: Location, name: &str, cause: &BuildError) -> Diagnostic {
    let message = format!("`{name}` is not built, so its objects are not checked: {cause}");
    if *cause == BuildError::NotListed {
        RULE.note(location, message)
    } else {
        RULE.warning(location, message).into_gap()
    }
}
