//! Decides from the path of a request what the proxy does with it.

use std::fmt;

use crate::capi::patcher::protocol::{API_VERSION, Hook, is_plain_segment};

/// The hooks whose requests pair variables with templates.
pub const FILTERED_HOOKS: [Hook; 2] = [Hook::GeneratePatches, Hook::ValidateTopology];

/// What a path leads to.
#[derive(Debug, PartialEq)]
pub enum Route<'a> {
    Health,
    Metrics,
    /// A hook whose requests are filtered.
    Filter(Call<'a>),
    /// Any other path, whose requests go to the extension unchanged.
    PassThrough,
}

/// A call of one handler. It displays as the name of the hook and the handler, for the log.
#[derive(Debug, PartialEq)]
pub struct Call<'a> {
    pub hook: Hook,
    pub handler: &'a str,
    /// Whether the path has the API version whose requests the filter understands.
    pub is_known_version: bool,
}

impl fmt::Display for Call<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} `{}`", self.hook, self.handler)
    }
}

impl Route<'_> {
    /// Classifies a request target, which is a path with an optional query.
    ///
    /// Returns `None` for a path that the extension might read differently, such as one with `..`
    /// or a percent escape. It could reach a filtered hook without being filtered.
    pub fn parse(target: &str) -> Option<Route<'_>> {
        let path = target.split('?').next()?.strip_prefix('/')?;
        let segments: Vec<&str> = path.split('/').collect();
        if !segments.iter().all(|segment| is_plain_segment(segment)) {
            return None;
        }

        Some(match path {
            "healthz" | "readyz" => Route::Health,
            "metrics" => Route::Metrics,
            _ => find_filtered_call(&segments).map_or(Route::PassThrough, Route::Filter),
        })
    }
}

/// Finds `GROUP/VERSION/HOOK/HANDLER` anywhere in a path. An ExtensionConfig can add a prefix.
fn find_filtered_call<'a>(mut segments: &[&'a str]) -> Option<Call<'a>> {
    let (known_group, known_version) = API_VERSION.split_once('/')?;

    while let [group, version, hook_name, rest @ ..] = segments {
        for hook in FILTERED_HOOKS {
            if group.eq_ignore_ascii_case(known_group)
                && hook_name.eq_ignore_ascii_case(hook.name())
            {
                return Some(Call {
                    hook,
                    handler: rest.first().copied().unwrap_or_default(),
                    is_known_version: *version == known_version,
                });
            }
        }
        segments = &segments[1..];
    }
    None
}

#[cfg(test)]
mod tests {
    use super::{Call, Hook, Route};

    /// Asserts the route of a path in which `G` stands for the API group of the hooks.
    #[track_caller]
    fn assert_route(path: &str, expected: Option<Route>) {
        let path = path.replace("/G/", "/hooks.runtime.cluster.x-k8s.io/");
        assert_eq!(Route::parse(&path), expected, "{path}");
    }

    fn call_of(hook: Hook) -> Call<'static> {
        Call {
            hook,
            handler: "a",
            is_known_version: true,
        }
    }

    #[test]
    fn filtered_hooks_are_found_with_any_query_prefix_case_or_version() {
        assert_route(
            "/G/v1alpha1/generatepatches/a?timeout=10s",
            Some(Route::Filter(call_of(Hook::GeneratePatches))),
        );
        assert_route(
            "/base/G/v1alpha1/ValidateTopology/a",
            Some(Route::Filter(call_of(Hook::ValidateTopology))),
        );

        let unknown_version = Call {
            is_known_version: false,
            ..call_of(Hook::GeneratePatches)
        };
        assert_route(
            "/G/v2/generatepatches/a",
            Some(Route::Filter(unknown_version)),
        );
    }

    #[test]
    fn other_hooks_pass_through() {
        assert_route("/G/v1alpha1/discovery", Some(Route::PassThrough));
        assert_route(
            "/G/v1alpha1/discovervariables/generatepatches",
            Some(Route::PassThrough),
        );
    }

    #[test]
    fn ambiguous_paths_have_no_route() {
        assert_route("/G/v1alpha1/%67eneratepatches/a", None);
        assert_route("/G/v1alpha1//generatepatches/a", None);
        assert_route("/G/v1alpha1/discovery/../generatepatches/a", None);
        assert_route("https://localhost/G/v1alpha1/generatepatches/a", None);
    }
}
