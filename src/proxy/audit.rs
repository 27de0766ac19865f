//! The comparison of audit mode: sends the filtered request too, and compares the two answers.
//!
//! So the log says which tags would change a template before any machine rolls. It names fields and
//! variables, and never a value.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Instant;

use hyper::StatusCode;

use super::filtering::FilteredBody;
use super::metrics::ComparisonResult;
use super::route::Call;
use super::state::Proxy;
use crate::capi::diff::differences;
use crate::capi::patcher::filter::{self, ItemPlace, ItemTemplate};
use crate::capi::patcher::response;
use crate::http::{Request, Response};
use crate::text::wording;
use crate::value::Value;

/// How many keys of a field's path are logged. A deeper key may be made from a variable's value.
const MAX_LOGGED_KEYS: usize = 4;

/// A comparison that is waiting to run.
struct Comparison {
    filtered_request: Request,
    unfiltered_answer: Value,
    /// The hook and handler, the Cluster and the affected variables, as the log names them.
    call: String,
    cluster: String,
    variables: String,
}

impl Proxy {
    /// Starts a comparison, for which the controller does not wait.
    pub(super) fn compare_in_background(
        self: &Arc<Self>,
        call: &Call,
        mut request: Request,
        filtered: FilteredBody,
        unfiltered_response: &Response,
    ) {
        let mut variables = BTreeSet::from_iter(&filtered.moved_variables);
        variables.extend(filtered.dropped.iter().map(|dropped| &dropped.variable));
        if variables.is_empty() {
            return;
        }
        let Some(unfiltered_answer) = parse_answer(unfiltered_response) else {
            return;
        };
        // Under load the comparison is skipped. The next reconcile sends the same request.
        let Ok(slot) = Arc::clone(&self.comparison_slots).try_acquire_owned() else {
            return;
        };

        *request.body_mut() = filtered.body;
        let comparison = Comparison {
            filtered_request: request,
            unfiltered_answer,
            call: call.to_string(),
            cluster: filtered.cluster,
            variables: wording::list(variables),
        };
        let proxy = Arc::clone(self);
        tokio::spawn(async move {
            let _slot = slot;
            proxy.compare(comparison).await;
        });
    }

    async fn compare(&self, comparison: Comparison) {
        let Comparison {
            filtered_request,
            unfiltered_answer,
            call,
            cluster,
            variables,
        } = comparison;

        let deadline = Instant::now() + self.options.upstream_timeout;
        let response = self.upstream.send(&filtered_request, deadline).await;
        let Some(filtered_answer) = response.ok().as_ref().and_then(parse_answer) else {
            self.metrics.comparisons.count(ComparisonResult::Failed);
            self.log.write_throttled(format!(
                "warning: {call}: no answer to the filtered request of Cluster {cluster}"
            ));
            return;
        };

        let changes = describe_changes(&filtered_request, &unfiltered_answer, &filtered_answer);
        if changes.is_empty() {
            self.metrics.comparisons.count(ComparisonResult::Same);
            return;
        }
        self.metrics.comparisons.count(ComparisonResult::Different);
        self.log.write_throttled(format!(
            "warning: {call}: for Cluster {cluster}, the tags of {variables} would change {}",
            wording::join(changes)
        ));
    }
}

fn parse_answer(response: &Response) -> Option<Value> {
    if response.status() != StatusCode::OK {
        return None;
    }
    serde_json::from_slice(response.body()).ok()
}

/// Describes how two answers for the same templates differ. Different patches can have the same
/// effect, so it compares the patched templates.
fn describe_changes(request: &Request, old_answer: &Value, new_answer: &Value) -> Vec<String> {
    if old_answer == new_answer {
        return Vec::new();
    }
    if old_answer.get("status") != new_answer.get("status") {
        return vec!["the status of the answer".to_owned()];
    }

    let items = templates_of(request).unwrap_or_default();
    let templates = || items.iter().map(|item| (&*item.uid, &item.object));
    let old = response::apply(templates(), old_answer);
    let new = response::apply(templates(), new_answer);
    let (Ok(old), Ok(new)) = (old, new) else {
        return vec!["patches that do not apply".to_owned()];
    };

    let mut changes = BTreeSet::new();
    for (item, (old, new)) in items.iter().zip(old.iter().zip(&new)) {
        let place = item.place.as_ref().map(ItemPlace::to_string);
        let place = place.as_deref().unwrap_or("?");
        for difference in differences(old, new) {
            changes.insert(format!("`{}` on `{place}`", shorten(&difference.path)));
        }
    }
    changes.into_iter().collect()
}

fn templates_of(request: &Request) -> Option<Vec<ItemTemplate>> {
    let text = str::from_utf8(request.body()).ok()?;
    Some(filter::Request::parse(text).ok()?.templates())
}

/// Cuts a JSON pointer after the keys that are safe to log.
fn shorten(pointer: &str) -> &str {
    match pointer.match_indices('/').nth(MAX_LOGGED_KEYS) {
        Some((end, _)) => &pointer[..end],
        None => pointer,
    }
}
