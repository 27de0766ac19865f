//! The findings for a kustomization or a chart that could not be built as it is deployed.

use crate::finding::{Diagnostic, Rule};
use crate::input::build::{BuildError, UnknownSettings};
use crate::text::{Location, wording};

pub static RULE: Rule = Rule {
    id: "build-failed",
    on_by_default: true,
    summary: "A kustomization or a Helm chart could not be built, so its objects are not checked.",
    explanation: "
The program is missing, fails or exceeds a limit, or the build would read something that is remote
or outside the repository. The files that go into the build are not checked either, because a base
is seldom valid by itself. All builds that fail for one cause get one finding.

This is a warning. It is a note for a build that `builds` in varscope.yaml does not list, and for a
Flux or Argo CD object whose settings are not all in the repository, such as an ApplicationSet.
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

/// The finding for the builds with these names, which all have the same error.
pub fn finding(location: Location, names: &[&str], cause: &BuildError) -> Diagnostic {
    let builds = wording::list(names);
    let message = match names {
        [_] => format!("{builds} is not built, so its objects are not checked: {cause}"),
        _ => format!("{builds} are not built, so their objects are not checked: {cause}"),
    };
    match cause {
        BuildError::NotListed | BuildError::FailedWithoutSettings { .. } => {
            RULE.note(location, message)
        }
        _ => RULE.warning(location, message).into_gap(),
    }
}

/// The note for a Flux or Argo CD object whose settings are partly unknown.
pub fn unexpanded(location: Location, deployer: &str, cause: &UnknownSettings) -> Diagnostic {
    let message = if cause.hides_objects() {
        format!("the objects that `{deployer}` deploys are not known, because {cause}")
    } else {
        format!("errors in what `{deployer}` deploys are only warnings, because {cause}")
    };
    RULE.note(location, message)
        .with_help("to check it fully, list the chart with its values under `builds`")
}
