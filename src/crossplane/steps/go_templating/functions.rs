//! The functions that function-go-templating offers to a template.

use std::sync::LazyLock;

use crate::lang::gotemplate::Options;
use crate::lang::gotemplate::flow::HostFunction;

/// The path of the observed XR in a request.
pub const COMPOSITE_PATH: &[&str] = &["observed", "composite", "resource"];

/// The annotation that gives a composed resource its name in the pipeline.
pub const RESOURCE_NAME_ANNOTATION: &str =
    "gotemplating.fn.crossplane.io/composition-resource-name";

/// The function's own helpers.
const HELPERS: [&str; 12] = [
    "getCompositeResource",
    "getComposedResource",
    "getComposedConnectionDetails",
    "getExtraResources",
    "getExtraResourcesFromContext",
    "getCredentialData",
    "include",
    "getResourceCondition",
    "setResourceNameAnnotation",
    "toYaml",
    "fromYaml",
    "randomChoice",
];

/// The options for parsing a template. It may call the helpers, and all of sprig except the two
/// functions that read the process's environment variables.
pub static TEMPLATE_OPTIONS: LazyLock<Options> = LazyLock::new(|| {
    let hermetic = Options::default();
    let hermetic_names = hermetic.function_names();
    let all_of_sprig = Options {
        non_hermetic: true,
        ..Options::default()
    };

    let non_hermetic_names = all_of_sprig
        .function_names()
        .into_iter()
        .filter(|name| hermetic_names.binary_search(name).is_err())
        .filter(|name| !matches!(*name, "env" | "expandenv"));
    Options {
        extra_functions: non_hermetic_names
            .chain(HELPERS)
            .map(str::to_owned)
            .collect(),
        ..Options::default()
    }
});

/// Tells the flow analysis what a helper does, if it does more than use its arguments.
pub fn host_function(name: &str) -> Option<HostFunction> {
    let function = match name {
        "getCompositeResource" => HostFunction::Selects(COMPOSITE_PATH, &[]),
        "getComposedResource" => HostFunction::Selects(&["observed", "resources"], &["resource"]),
        "getComposedConnectionDetails" => {
            HostFunction::Selects(&["observed", "resources"], &["connectionDetails"])
        }
        "getExtraResources" => HostFunction::Selects(&["requiredResources"], &["items"]),
        "getExtraResourcesFromContext" => HostFunction::Selects(
            &["context", "apiextensions.crossplane.io/extra-resources"],
            &["items"],
        ),
        "getCredentialData" => HostFunction::Selects(&["credentials"], &["credentialData", "data"]),
        "include" => HostFunction::Includes,
        "getResourceCondition" => HostFunction::AcceptsAbsent,
        _ => return None,
    };
    Some(function)
}
