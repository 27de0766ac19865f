//! Compares the kinds that kro's definitions and Crossplane's XRDs offer.

use rustc_hash::FxHashMap;

use super::result::{Diff, Notice};
use super::sides::Sides;
use super::unread::Unread;
use crate::finding::Diagnostic;
use crate::finding::fingerprint::{Tolerance, new_findings};
use crate::front_end::{DeclaredApi, FrontEndResults};
use crate::schema::changes;
use crate::value::{Path, Step, Value};

/// What one side has of kro and Crossplane.
pub struct DefinitionSide<'a> {
    pub results: &'a FrontEndResults,
    /// The findings on definitions and instances, after ignore comments and rule levels.
    pub findings: Vec<Diagnostic>,
}

/// Adds the changes to the kinds, and the new errors, to a diff.
pub fn compare_definitions(sides: Sides<DefinitionSide>, unread: &Unread, diff: &mut Diff) {
    let apis = sides.as_ref().map(|side| &side.results.apis[..]);
    let by_name = apis.map(index_by_name);

    for old in apis.old {
        // Among definitions with the same name, one with the same schema is the best match.
        let candidates = by_name.new.get(&name_of(old)).into_iter().flatten();
        if let Some(&new) = candidates.min_by_key(|new| keywords_of(new) != keywords_of(old)) {
            diff.classes.extend(compare_kind(Sides { old, new }));
        } else if unread.may_hide_new(&old.document.source.file).is_none() {
            let message = format!("{} is removed", title(old));
            let location = old.document.location();
            diff.classes.push(Notice::breaking(location, message));
        }
    }
    for new in apis.new {
        let is_added = !by_name.old.contains_key(&name_of(new));
        if is_added && unread.may_hide_old(&new.document.source.file).is_none() {
            let message = format!("{} is added", title(new));
            let location = new.document.location();
            diff.classes.push(Notice::harmless(location, message));
        }
    }

    let findings = sides.as_ref().map(|side| &side.findings);
    for finding in new_findings(findings.old, findings.new, Tolerance::default()) {
        if finding.is_error() {
            diff.classes.push(Notice::of(finding));
        }
    }
    if !sides.new.results.graphs.is_empty() {
        let note = "for kro and Crossplane, only the schemas are compared, and not the composed \
                    resources";
        diff.notes.insert(note.to_owned());
    }
}

fn compare_kind(apis: Sides<&DeclaredApi>) -> Vec<Notice> {
    let title = title(apis.old);
    let location = apis.new.document.location();

    let mut notices = Vec::new();
    if let Some(schemas) = apis.map(|api| api.schema.as_ref()).both() {
        let mut report = |steps: &[Step], is_breaking: bool, description: String| {
            let message = match steps {
                [] => format!("{title} {description}"),
                _ => format!("{title}: `{}` {description}", Path(steps.to_vec())),
            };
            notices.push(Notice::harmless(location.clone(), message).breaking_if(is_breaking));
        };
        changes::compare(schemas.old, schemas.new, &mut Vec::new(), &mut report);
    }

    if notices.is_empty() && apis.map(|api| api.document.part("spec")).differ() {
        let message = format!("the definition of {title} has changed");
        notices.push(Notice::harmless(location, message));
    }
    notices
}

fn title(api: &DeclaredApi) -> String {
    format!("kind `{}` of `{}`", api.kind, api.api_version)
}

/// The API version and the kind.
fn name_of(api: &DeclaredApi) -> (&str, &str) {
    (&api.api_version, &api.kind)
}

fn keywords_of(api: &DeclaredApi) -> Option<&Value> {
    Some(&api.schema.as_ref()?.keywords)
}

fn index_by_name(apis: &[DeclaredApi]) -> FxHashMap<(&str, &str), Vec<&DeclaredApi>> {
    let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for api in apis {
        by_name.entry(name_of(api)).or_default().push(api);
    }
    by_name
}
