//! In audit mode, also sends the filtered request and compares the two answers. So the log says which tags would
//! change a template, before any machine rolls. It names fields and variables, and never a value.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use super::Proxy;
use super::service::Filtered;
use crate::capi::diff::differences;
use crate::capi::patcher::{filter, response};
use crate::http::{Request, Response};
use crate::text::wording;
use crate::value::Value;

impl Proxy {
    /// The controller does not wait for this. When many are under way it is left out, since the request will come again.
    pub(super) fn compare_later(
        self: &Arc<Self>,
        title: String,
        request: Request,
        filtered: Filtered,
        answer: &Response,
    ) {
        let names = filtered
            .withheld
            .iter()
            .chain(filtered.strays.iter().map(|stray| &stray.variable));
        let names = BTreeSet::from_iter(names);
        let Some(first) = json_of(answer).filter(|_| !names.is_empty()) else {
            return;
        };
        let Ok(turn) = self.comparisons.clone().try_acquire_owned() else {
            return;
        };
        let (proxy, names) = (self.clone(), wording::list(names));
        let (request, Filtered { body, cluster, .. }) = (request.map(|_| ()), filtered);
        tokio::spawn(async move {
            let request = request.map(|()| body);
            let second = proxy
                .upstream
                .send(&request, Instant::now() + proxy.options.timeout)
                .await;
            let Some(second) = second.ok().as_ref().and_then(json_of) else {
                proxy.metrics.comparisons.count("failed");
                return proxy.log.say_seldom(format!(
                    "warning: {title}: no answer to the filtered request of Cluster {cluster}"
                ));
            };
            let changes = changes(request.body(), &first, &second);
            proxy.metrics.comparisons.count(if changes.is_empty() {
                "same"
            } else {
                "different"
            });
            if !changes.is_empty() {
                let changes = wording::join(changes);
                proxy.log.say_seldom(format!(
                    "warning: {title}: for Cluster {cluster}, the tags of {names} would change {changes}"
                ));
            }
            drop(turn);
        });
    }
}

fn json_of(answer: &Response) -> Option<Value> {
    serde_json::from_slice(answer.body())
        .ok()
        .filter(|_| answer.status() == 200)
}

/// Two patches may be spelt differently, so it is their results that are compared.
fn changes(request: &[u8], first: &Value, second: &Value) -> Vec<String> {
    if first == second {
        return Vec::new();
    }
    if first.get("status") != second.get("status") {
        return vec!["the status of the answer".to_owned()];
    }
    let request = str::from_utf8(request)
        .ok()
        .and_then(|text| filter::Request::parse(text).ok());
    let templates: Vec<_> = request
        .iter()
        .flat_map(filter::Request::templates)
        .collect();
    let patched = |answer| {
        response::patch_all(
            templates
                .iter()
                .map(|(uid, object, _)| (uid.as_str(), object)),
            answer,
        )
    };
    let (Ok(before), Ok(after)) = (patched(first), patched(second)) else {
        return vec!["patches that do not apply".to_owned()];
    };
    let mut changes = BTreeSet::new();
    for ((_, _, place), (before, after)) in templates.iter().zip(before.iter().zip(&after)) {
        // A key deeper down may be made of a value.
        let path = |field: crate::capi::diff::Field| {
            field.path.split('/').take(5).collect::<Vec<_>>().join("/")
        };
        changes.extend(
            differences(before, after)
                .into_iter()
                .map(|field| format!("`{}` on `{place}`", path(field))),
        );
    }
    changes.into_iter().collect()
}
