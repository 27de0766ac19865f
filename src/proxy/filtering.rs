//! Filters the body of one request by the tags that apply to it.

use std::sync::{Arc, PoisonError};
use std::time::Instant;

use hyper::body::Bytes;

use super::error::RequestError;
use super::options::Mode;
use super::route::Call;
use super::state::{Proxy, TagSource};
use crate::capi::patcher::filter::{FilterError, FilterPolicy, OutOfScopeOverride, Request};
use crate::limits;

/// The result of filtering one request.
pub struct FilteredBody {
    pub body: Bytes,
    pub dropped: Vec<OutOfScopeOverride>,
    /// The variables that have left the request's top-level `variables`.
    pub moved_variables: Vec<String>,
    /// The Cluster as `namespace/name`, or `?`, for the log.
    pub cluster: String,
}

impl Proxy {
    /// Filters a request. `deadline` limits the wait for the extension's tags.
    pub(super) async fn filter(
        &self,
        call: &Call<'_>,
        body: &[u8],
        deadline: Instant,
    ) -> Result<FilteredBody, RequestError> {
        if !call.is_known_version {
            return Err(RequestError::UnknownVersion);
        }
        let text = str::from_utf8(body).map_err(|_| RequestError::NotUtf8)?;
        let mut request = Request::parse(text).map_err(FilterError::Malformed)?;
        let policy = self.policy_for(call, &request, deadline).await?;

        let moved_variables = request
            .variable_names()
            .filter(|name| policy.narrow_scope_of(name).is_some())
            .map(str::to_owned)
            .collect();
        let dropped = policy.apply_with_limit(&mut request, limits::MESSAGE_BYTES as usize)?;

        // Finding the name takes parsing `builtin` again, so it is done only if a line may need it.
        let mut cluster = None;
        if !dropped.is_empty() || self.options.mode == Mode::Audit {
            cluster = request.cluster_name();
        }

        let body = self
            .filtered_request_budget
            .allocate(request.json_length(), || request.to_json().into_bytes())
            .await?;
        Ok(FilteredBody {
            body,
            dropped,
            moved_variables,
            cluster: cluster.unwrap_or_else(|| "?".to_owned()),
        })
    }

    async fn policy_for(
        &self,
        call: &Call<'_>,
        request: &Request<'_>,
        deadline: Instant,
    ) -> Result<Arc<FilterPolicy>, RequestError> {
        match &self.tag_source {
            TagSource::Classes(current) => {
                let classes = Arc::clone(&current.read().unwrap_or_else(PoisonError::into_inner));
                classes.policy_for(call, request)
            }
            TagSource::Discovered(tags) => {
                let policy = tags.policy_for(request, &self.upstream, deadline).await?;
                if policy.scopes.is_empty() {
                    self.log.write_throttled(
                        "warning: the extension's variables have no tags, so nothing is filtered"
                            .to_owned(),
                    );
                }
                Ok(policy)
            }
        }
    }
}
