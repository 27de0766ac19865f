//! Tells from a request's path what the proxy does with it.

use crate::capi::patcher::protocol::{API_VERSION, Hook, is_plain_segment};

#[derive(Debug, PartialEq)]
pub enum Route<'a> {
    Health,
    Metrics,
    Filtered(Call<'a>),
    Passed,
}

#[derive(Debug, PartialEq)]
pub struct Call<'a> {
    pub hook: Hook,
    pub handler: &'a str,
    pub is_known_version: bool,
}

/// `None` for a path that the extension might take for another, such as one with `..` or an escape.
pub fn of(target: &str) -> Option<Route<'_>> {
    let path = target.split('?').next()?.strip_prefix('/')?;
    let (segments, (group, version)) = (
        path.split('/').collect::<Vec<_>>(),
        API_VERSION.split_once('/')?,
    );
    if !segments.iter().all(|segment| is_plain_segment(segment)) {
        return None;
    }
    let filtered = segments
        .windows(3)
        .enumerate()
        .find_map(|(position, parts)| {
            let is_named = |hook: &Hook| {
                parts[0].eq_ignore_ascii_case(group) && parts[2].eq_ignore_ascii_case(hook.name())
            };
            let hook = [Hook::GeneratePatches, Hook::ValidateTopology]
                .into_iter()
                .find(is_named)?;
            let handler = segments.get(position + 3).copied().unwrap_or_default();
            Some(Route::Filtered(Call {
                hook,
                handler,
                is_known_version: parts[1] == version,
            }))
        });
    Some(match path {
        "healthz" | "readyz" => Route::Health,
        "metrics" => Route::Metrics,
        _ => filtered.unwrap_or(Route::Passed),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_of_a_filtered_hook_passes() {
        let call = |hook, is_known_version| {
            Some(Route::Filtered(Call {
                hook,
                handler: "a",
                is_known_version,
            }))
        };
        for (path, expected) in [
            (
                "/G/v1alpha1/generatepatches/a?timeout=10s",
                call(Hook::GeneratePatches, true),
            ),
            (
                "/base/G/v1alpha1/ValidateTopology/a",
                call(Hook::ValidateTopology, true),
            ),
            (
                "/G/v2/generatepatches/a",
                call(Hook::GeneratePatches, false),
            ),
            ("/G/v1alpha1/discovery", Some(Route::Passed)),
            (
                "/G/v1alpha1/discovervariables/generatepatches",
                Some(Route::Passed),
            ),
            ("/G/v1alpha1/%67eneratepatches/a", None),
            ("/G/v1alpha1//generatepatches/a", None),
            ("/G/v1alpha1/discovery/../generatepatches/a", None),
            ("https://localhost/G/v1alpha1/generatepatches/a", None),
        ] {
            assert_eq!(
                of(&path.replace("/G/", "/hooks.runtime.cluster.x-k8s.io/")),
                expected,
                "{path}"
            );
        }
    }
}
