//! Changes to a class that matter to its users: variables, scopes, worker classes and kinds.

use std::collections::BTreeSet;

use index_vec::IndexVec;

use super::{DiffSide, Notice, Unread, sample_clusters, settings, tolerance};
use crate::capi::model::{Class, ClassId, Place, PlaceId, TemplateRef, TemplateRole, Variable};
use crate::capi::rules;
use crate::capi::usage::AnalyzedClass;
use crate::finding::Diagnostic;
use crate::finding::fingerprint::{Tolerance, new_findings};
use crate::text::wording;
use crate::value::placeholder::{self, always_equal};
use crate::value::{Path, Step};

/// `used` are the new classes that have Clusters. The others are tried with Clusters that are made up.
pub fn compare_all(
    sides: [DiffSide; 2],
    unread: &Unread,
    findings: [&[Vec<Diagnostic>]; 2],
    used: &BTreeSet<ClassId>,
) -> Vec<Notice> {
    let errors = |side: usize, analyzed: &AnalyzedClass| -> Vec<Diagnostic> {
        findings[side][analyzed.id.index()]
            .iter()
            .filter(|it| it.is_error())
            .cloned()
            .collect()
    };
    // Those that a Cluster meets are told with that Cluster.
    let new_errors = |old: &[Diagnostic], after, tolerance| {
        let new = errors(1, after);
        new_findings(old, &new, tolerance)
            .into_iter()
            .filter(|it| it.detail.affected == 0)
            .map(Notice::of)
            .collect::<Vec<_>>()
    };
    let mut notices = Vec::new();
    for pair in pairs(sides) {
        let (analyzed, own) = match pair {
            (Some(before), Some(after)) => {
                let (old_errors, mut own) = (errors(0, before), compare(before, after));
                own.extend(settings::compare(&before.class, &after.class));
                if old_errors.iter().any(rules::is_admission_error) {
                    // It has never been stored, so nobody can lose anything.
                    own.iter_mut().for_each(|notice| notice.breaking = false);
                } else if !own.is_empty() && !used.contains(&after.id) {
                    own.extend(sample_clusters::rollouts(sides, before, after));
                }
                let tolerance = tolerance(api_versions(&before.class), api_versions(&after.class));
                own.extend(new_errors(&old_errors, after, tolerance));
                (after, own)
            }
            (Some(before), None)
                if unread
                    .may_hide_new(&before.class.document.source.file)
                    .is_some() =>
            {
                continue;
            }
            (None, Some(after))
                if unread
                    .may_hide_old(&after.class.document.source.file)
                    .is_some() =>
            {
                continue;
            }
            (Some(before), None) => {
                let was_stored = !errors(0, before).iter().any(rules::is_admission_error);
                (
                    before,
                    vec![Notice::new(
                        was_stored,
                        before.class.document.location(),
                        "the class is removed",
                    )],
                )
            }
            (None, Some(after)) => {
                let added =
                    Notice::new(false, after.class.document.location(), "the class is added");
                (
                    after,
                    [vec![added], new_errors(&[], after, Tolerance::default())].concat(),
                )
            }
            (None, None) => continue,
        };
        notices.extend(own.into_iter().map(|it| Notice {
            class: Some(analyzed.class.name().to_owned()),
            ..it
        }));
    }
    notices.sort_by(|a, b| (&a.class, !a.breaking).cmp(&(&b.class, !b.breaking)));
    notices
}

/// The API versions of a class and of the templates that it refers to.
fn api_versions(class: &Class) -> impl Iterator<Item = &str> {
    let of_templates = class
        .templates
        .iter()
        .map(|template| &*template.api_version);
    of_templates.chain([class.document.api_version()])
}

/// Among namesakes, equal classes are paired first, and then those of one file.
pub fn pairs<'a>(
    [old, new]: [DiffSide<'a>; 2],
) -> Vec<(Option<&'a AnalyzedClass>, Option<&'a AnalyzedClass>)> {
    let (before, after) = (&old.classes.all, &new.classes.all);
    // A lone class under a new name is how a new version of a class is usually published.
    if let ([before], [after]) = (&before[..], &after[..]) {
        return vec![(Some(before), Some(after))];
    }
    let namespace = |it: &'a AnalyzedClass| it.class.document.namespace().unwrap_or("default");
    let mut fits = Vec::new();
    for was in before {
        for now in new
            .classes
            .named(&placeholder::without_defaults(was.class.name()))
            .filter(|now| always_equal(namespace(now), namespace(was)))
        {
            let (a, b) = (&was.class.document, &now.class.document);
            let is_equal =
                was.class.validated.v1beta2.get("spec") == now.class.validated.v1beta2.get("spec");
            fits.push((
                !is_equal,
                old.within(&a.source.file) != new.within(&b.source.file),
                was.id,
                now.id,
            ));
        }
    }
    fits.sort_unstable();
    let (mut partners, mut taken) = (vec![None; before.len()], BTreeSet::new());
    for (.., was, now) in fits {
        if partners[was.index()].is_none() && taken.insert(now) {
            partners[was.index()] = Some(&after[now.index()]);
        }
    }
    let added = after
        .iter()
        .filter(|now| !taken.contains(&now.id))
        .map(|now| (None, Some(now)));
    before.iter().map(Some).zip(partners).chain(added).collect()
}

fn compare(old: &AnalyzedClass, new: &AnalyzedClass) -> Vec<Notice> {
    let mut notices = Vec::new();
    let (before, after) = (&old.class, &new.class);
    for (was, usage) in before.variables.iter().zip(&old.usage.variables) {
        match after.variable(&was.name) {
            Some(now) => {
                compare_variable(after, was, now, &mut notices);
                notices.extend(compare_scope(
                    (before, was, &usage.may_be_read_on),
                    after,
                    now,
                ));
            }
            None => notices.push(Notice::new(
                !after.may_have_more_variables,
                before.locate(was.name.span),
                format!("variable `{}` is removed", was.name),
            )),
        }
    }
    for now in after
        .variables
        .iter()
        .filter(|now| before.variable(&now.name).is_none())
    {
        let is_needed = now.required && now.default.is_none() && !before.may_have_more_variables;
        let message = format!(
            "variable `{}` is added{}",
            now.name,
            if is_needed {
                ", and every Cluster must set it"
            } else {
                ""
            }
        );
        notices.push(Notice::new(is_needed, after.locate(now.name.span), message));
    }
    for was in &before.places {
        match counterpart(after, was) {
            Some(now) => compare_kinds((before, was), (after, now), &mut notices),
            None => notices.push(Notice::new(
                true,
                before.locate(was.class.span),
                format!("worker class `{}` is removed", was.name),
            )),
        }
    }
    let added = after
        .places
        .iter()
        .filter(|now| counterpart(before, now).is_none());
    notices.extend(added.map(|now| {
        Notice::new(
            false,
            after.locate(now.class.span),
            format!("worker class `{}` is added", now.name),
        )
    }));
    notices
}

pub fn counterpart<'a>(class: &'a Class, place: &Place) -> Option<&'a Place> {
    class
        .place_id(place.kind, &place.class)
        .map(|index| &class.places[index])
}

/// What keeps a Cluster from moving between two classes, whether or not it uses the place.
pub fn kind_changes(before: &Class, after: &Class) -> Vec<Notice> {
    let mut notices = Vec::new();
    for was in &before.places {
        counterpart(after, was)
            .into_iter()
            .for_each(|now| compare_kinds((before, was), (after, now), &mut notices));
    }
    notices
}

fn compare_variable(class: &Class, was: &Variable, now: &Variable, notices: &mut Vec<Notice>) {
    let is_needed = |variable: &Variable| variable.required && variable.default.is_none();
    if is_needed(now) && !is_needed(was) {
        notices.push(Notice::new(
            true,
            class.locate(now.name.span),
            format!("every Cluster must now set `{}`", now.name),
        ));
    }
    crate::schema::changes::compare(
        &was.schema,
        &now.schema,
        &mut Vec::new(),
        &mut |steps, breaking, what| {
            let path = Path([&[Step::Key(now.name.text.clone())], steps].concat());
            notices.push(Notice::new(
                breaking,
                class.locate(now.declaration_of(steps)),
                format!("`{path}` {what}"),
            ));
        },
    );
}

/// A first tag that only rules out places where nothing read the variable takes nothing away.
fn compare_scope(
    (before, was, reached): (&Class, &Variable, &IndexVec<PlaceId, bool>),
    after: &Class,
    now: &Variable,
) -> Option<Notice> {
    let is_same = was
        .scope
        .as_ref()
        .zip(now.scope.as_ref())
        .map_or(was.scope.is_none() && now.scope.is_none(), |(a, b)| {
            a.has_same_tags(b)
        });
    if is_same {
        return None;
    }
    let offered = before
        .places
        .iter()
        .zip(reached)
        .filter(|(place, reached)| was.may_override(place) && (was.scope.is_some() || **reached));
    let lost: Vec<&Place> = offered
        .filter_map(|(place, _)| counterpart(after, place))
        .filter(|place| !now.may_override(place))
        .collect();
    let location = after.locate(
        now.scope
            .as_ref()
            .map_or(now.name.span, |scope| scope.span()),
    );
    let scope = now.scope.as_ref().map_or("no scope".to_owned(), |scope| {
        format!("the scope `{scope}`")
    });
    let loss = if lost.is_empty() {
        String::new()
    } else {
        format!(
            ", and can no longer be overridden on {}",
            wording::list(lost.iter().map(|it| &it.name))
        )
    };
    Some(Notice::new(
        !lost.is_empty(),
        location,
        format!("`{}` now has {scope}{loss}", now.name),
    ))
}

/// The class webhook lets only a bootstrap template change its group or kind.
fn compare_kinds(
    (before, was): (&Class, &Place),
    (after, now): (&Class, &Place),
    notices: &mut Vec<Notice>,
) {
    let kind = |template: &TemplateRef| {
        format!(
            "{}.{}",
            template.kind,
            template.api_version.split('/').next().unwrap_or_default()
        )
    };
    for part in [TemplateRole::Main, TemplateRole::Infrastructure] {
        let [old, new] = [(before, was), (after, now)].map(|(class, place)| {
            class.templates[place.templates.clone()]
                .iter()
                .find(|it| it.role == part)
        });
        let [from, to] = [old, new].map(|template| template.map_or("none".to_owned(), kind));
        if !always_equal(&from, &to) {
            let location = new.map_or_else(
                || after.document.location(),
                |template| after.locate(template.kind.span),
            );
            notices.push(Notice::new(
                true,
                location,
                format!(
                    "`{}` cannot change its template from `{from}` to `{to}`",
                    now.name
                ),
            ));
        }
    }
}
