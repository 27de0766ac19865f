//! Scope tags that come from the extension's own answer to DiscoverVariables (`--discover`).

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::error::RequestError;
use crate::capi::model::{Scope, Tag, lost_tags};
use crate::capi::patcher::filter::{FilterPolicy, Request};
use crate::capi::patcher::protocol::{Failure, Hook, list_field};
use crate::http::Client;
use crate::text::Span;
use crate::value::{TextMode, Value};
use crate::yaml::Node;

/// For how long an answer is reused. Without the cache, every request would cost two calls.
const CACHE_TTL: Duration = Duration::from_secs(10);
const MAX_CACHE_ENTRIES: usize = 256;

/// Asks one DiscoverVariables handler for tags.
pub struct DiscoveredTags {
    handler: String,
    annotation_key: String,
    /// Keyed by the request's `settings`, because an extension's variables may depend on them.
    cache: Mutex<FxHashMap<Value, CacheEntry>>,
}

struct CacheEntry {
    policy: Arc<FilterPolicy>,
    fetched_at: Instant,
}

impl CacheEntry {
    fn is_fresh(&self) -> bool {
        self.fetched_at.elapsed() < CACHE_TTL
    }
}

impl DiscoveredTags {
    pub fn new(handler: &str, annotation_key: &str) -> DiscoveredTags {
        DiscoveredTags {
            handler: handler.to_owned(),
            annotation_key: annotation_key.to_owned(),
            cache: Mutex::default(),
        }
    }

    /// Returns the scopes of the variables that the extension defines for a request's settings.
    pub async fn policy_for(
        &self,
        request: &Request<'_>,
        upstream: &Client,
        deadline: Instant,
    ) -> Result<Arc<FilterPolicy>, RequestError> {
        let settings = request.field("settings").unwrap_or_default();
        if let Some(entry) = self.cache().get(&settings)
            && entry.is_fresh()
        {
            return Ok(Arc::clone(&entry.policy));
        }

        let hook = Hook::DiscoverVariables;
        let body = hook.request(&settings).to_string();
        let call = upstream.call_hook(hook, &self.handler, body, deadline);
        let policy = Arc::new(self.read_policy(&call.await?)?);

        let mut cache = self.cache();
        cache.retain(|_, entry| entry.is_fresh());
        if cache.len() < MAX_CACHE_ENTRIES {
            let entry = CacheEntry {
                policy: Arc::clone(&policy),
                fetched_at: Instant::now(),
            };
            cache.insert(settings, entry);
        }
        Ok(policy)
    }

    fn cache(&self) -> MutexGuard<'_, FxHashMap<Value, CacheEntry>> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read_policy(&self, answer: &Value) -> Result<FilterPolicy, RequestError> {
        let mut policy = FilterPolicy::default();
        for variable in list_field(answer, "variables")? {
            let name = variable.get("name").and_then(Value::as_str);
            let name = name.ok_or(Failure::UnnamedVariable)?;

            let scope = self.read_scope(name, variable)?;
            self.reject_lost_tag(name, variable)?;
            if let Some(scope) = scope {
                policy.scopes.insert(name.into(), scope);
            } else {
                policy.untagged.insert(name.into());
            }
        }
        Ok(policy)
    }

    /// Reads the tags in a variable's schema annotation and in its `scope` field, which must agree.
    fn read_scope(&self, name: &str, variable: &Value) -> Result<Option<Scope>, RequestError> {
        let invalid = || RequestError::InvalidScope {
            variable: name.to_owned(),
        };
        let annotation = variable
            .at(&["schema", "openAPIV3Schema", "x-metadata", "annotations"])
            .and_then(|annotations| annotations.get(&self.annotation_key));

        let mut found: Option<Scope> = None;
        for written in [annotation, variable.get("scope")].into_iter().flatten() {
            if written.is_null() {
                continue;
            }
            let scope = parse_scope(written).ok_or_else(invalid)?;
            match &found {
                Some(first) if !first.has_same_tags(&scope) => return Err(invalid()),
                Some(_) => {}
                None => found = Some(scope),
            }
        }
        Ok(found)
    }

    /// Fails on a misspelt or misplaced tag, which would leave the variable unfiltered.
    fn reject_lost_tag(&self, name: &str, variable: &Value) -> Result<(), RequestError> {
        let definition = Node::from_value(variable, Span::default());
        match lost_tags::in_definition(&definition, &self.annotation_key).first() {
            Some(lost) => Err(RequestError::LostTag {
                variable: name.to_owned(),
                explanation: lost.message.clone(),
            }),
            None => Ok(()),
        }
    }
}

/// Parses a string of comma-separated tags, or a list of such strings.
fn parse_scope(written: &Value) -> Option<Scope> {
    let strings = written.as_list().unwrap_or(std::slice::from_ref(written));

    let mut tags = Vec::new();
    for string in strings {
        for word in string.as_str()?.split(',').map(str::trim) {
            if !word.is_empty() {
                tags.push((Tag::parse(word)?, Span::default()));
            }
        }
    }

    if tags.is_empty() {
        return None;
    }
    Some(Scope {
        tags,
        text_mode: TextMode::Literal,
    })
}
