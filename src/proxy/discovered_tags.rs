//! Tags from the extension's own answer to DiscoverVariables.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::capi::model::{Scope, Tag, lost_tags};
use crate::capi::patcher::filter::{Allowance, Request};
use crate::capi::patcher::protocol::{Hook, list_in};
use crate::http::Client;
use crate::text::Span;
use crate::value::Value;
use crate::yaml::Node;

const FRESH_FOR: Duration = Duration::from_secs(10);
const MAX_ANSWERS: usize = 256;

type Answers = FxHashMap<Value, (Instant, Arc<Allowance>)>;

pub struct DiscoveredTags {
    handler: String,
    annotation_key: String,
    /// By `settings`, on which an extension's variables may depend.
    answers: Mutex<Answers>,
}

impl DiscoveredTags {
    pub fn new(handler: String, annotation_key: String) -> DiscoveredTags {
        DiscoveredTags {
            handler,
            annotation_key,
            answers: Mutex::default(),
        }
    }

    fn answers(&self) -> MutexGuard<'_, Answers> {
        self.answers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub async fn allowance(
        &self,
        upstream: &Client,
        request: &Request<'_>,
        deadline: Instant,
    ) -> Result<Arc<Allowance>, String> {
        let settings = request.field("settings").unwrap_or_default();
        if let Some((_, known)) = self
            .answers()
            .get(&settings)
            .filter(|(asked, _)| asked.elapsed() < FRESH_FOR)
        {
            return Ok(known.clone());
        }
        let (hook, failed) = (Hook::DiscoverVariables, |failure| {
            format!("the extension {failure}")
        });
        let answer = upstream
            .call_hook(
                hook,
                &self.handler,
                hook.request(&settings, Vec::new()).to_string(),
                deadline,
            )
            .await
            .map_err(failed)?;
        let mut allowance = Allowance::default();
        for variable in list_in(&answer, "variables").map_err(failed)? {
            let name = variable
                .get("name")
                .and_then(Value::as_str)
                .ok_or("the extension defines a variable without a `name`")?;
            let scope = self
                .scope_of(variable)
                .ok_or_else(|| format!("the extension gives `{name}` a faulty scope"))?;
            if let Some(lost) = lost_tags::in_definition(
                &Node::of_value(variable, Span::default()),
                &self.annotation_key,
            )
            .first()
            {
                return Err(format!(
                    "in the extension's variable `{name}`, {}",
                    lost.message
                ));
            }
            match scope {
                Some(scope) => _ = allowance.scopes.insert(name.into(), scope),
                None => _ = allowance.untagged.insert(name.into()),
            }
        }
        let (allowance, mut answers) = (Arc::new(allowance), self.answers());
        answers.retain(|_, (asked, _)| asked.elapsed() < FRESH_FOR);
        if answers.len() < MAX_ANSWERS {
            answers.insert(settings, (Instant::now(), allowance.clone()));
        }
        Ok(allowance)
    }

    /// `None` when a tag is faulty or two spellings disagree.
    fn scope_of(&self, variable: &Value) -> Option<Option<Scope>> {
        let annotation = variable.at(&[
            "schema",
            "openAPIV3Schema",
            "x-metadata",
            "annotations",
            &self.annotation_key,
        ]);
        let spellings = annotation
            .into_iter()
            .chain(variable.get("scope"))
            .filter(|it| !it.is_null());
        let scopes: Vec<Scope> = spellings.map(parse).collect::<Option<_>>()?;
        scopes
            .iter()
            .all(|scope| scope.has_same_tags(&scopes[0]))
            .then(|| scopes.first().cloned())
    }
}

fn parse(spelling: &Value) -> Option<Scope> {
    let texts: Vec<&str> = spelling
        .as_list()
        .unwrap_or(std::slice::from_ref(spelling))
        .iter()
        .map(Value::as_str)
        .collect::<Option<_>>()?;
    let words = texts
        .iter()
        .flat_map(|text| text.split(','))
        .map(str::trim)
        .filter(|word| !word.is_empty());
    let tags: Vec<_> = words
        .map(|word| Some((Tag::parse(word)?, Default::default())))
        .collect::<Option<_>>()?;
    (!tags.is_empty()).then_some(Scope { tags })
}
