//! The changes to a class's patches, templates and settings, each with the places that it reaches.

use std::collections::BTreeSet;

use super::class::counterpart;
use super::{Notice, differences, effects, update};
use crate::capi::model::{Class, Patch, Place, TemplateRef};
use crate::text::{Location, wording};
use crate::value::{Value, placeholder};

pub fn compare(before: &Class, after: &Class) -> Vec<Notice> {
    let mut notices = patches(before, after);
    let mut add = |location: Location, what: String, old: Value, new: Value| {
        let fields = differences(&old, &new);
        notices.extend((!fields.is_empty()).then(|| Notice {
            fields,
            ..Notice::new(false, location, format!("{what} changed"))
        }));
    };
    let [old, new] = [before, after].map(|class| {
        let mut spec = class
            .validated
            .v1beta2
            .get("spec")
            .cloned()
            .unwrap_or_default();
        [
            "patches",
            "variables",
            "workers",
            "infrastructure",
            "controlPlane",
        ]
        .iter()
        .for_each(|key| drop(spec.take_at(&[key])));
        spec
    });
    add(
        after.document.location(),
        "the settings of the class have".to_owned(),
        old,
        new,
    );
    let mut seen = BTreeSet::new();
    let mut breaks = Vec::new();
    for (id, now) in after.places.iter_enumerated() {
        let Some((was_id, was)) = before
            .place_id(now.kind, &now.class)
            .zip(counterpart(before, now))
        else {
            continue;
        };
        let location = after
            .templates
            .get(now.templates.start)
            .map_or_else(|| after.document.location(), |it| after.locate(it.span));
        add(
            location,
            format!("the settings of `{}` have", now.name),
            before.settings_of(was_id).clone(),
            after.settings_of(id).clone(),
        );
        for template in &after.templates[now.templates.clone()] {
            let Some(old) = before.templates[was.templates.clone()]
                .iter()
                .find(|it| it.role == template.role)
            else {
                continue;
            };
            if !seen.insert((
                &old.kind.text,
                &old.name.text,
                &template.kind.text,
                &template.name.text,
            )) {
                continue;
            }
            let title = format!("template `{}/{}`", template.kind, template.name);
            breaks.extend(
                refusal(after, old, template).map(|(location, cause)| {
                    Notice::new(true, location, format!("{title} {cause}"))
                }),
            );
            if let Some((a, b)) = old.stored.as_ref().zip(template.stored.as_ref()) {
                let is_same = |it: &&TemplateRef| {
                    (&it.kind.text, &it.name.text) == (&template.kind.text, &template.name.text)
                };
                let reached = after
                    .templates
                    .iter()
                    .filter(is_same)
                    .map(|it| &after.places[it.place]);
                let what = format!("{title}, which reaches {}, has", names(reached));
                add(
                    b.validated.document.location(),
                    what,
                    effects::comparable(&a.object),
                    effects::comparable(&b.object),
                );
            }
        }
    }
    notices.extend(breaks);
    if !placeholder::always_equal(before.name(), after.name()) {
        notices.push(Notice::new(
            false,
            after.document.location(),
            format!("the class takes the place of `{}`", before.name()),
        ));
    }
    notices
}

fn refusal(class: &Class, old: &TemplateRef, new: &TemplateRef) -> Option<(Location, String)> {
    let is_same_object =
        old.kind.text == new.kind.text && placeholder::always_equal(&old.name, &new.name);
    let Some(stored) = &new.stored else {
        // Where the inputs hold none of the templates, they are kept elsewhere.
        let is_gone = old.stored.is_some()
            && (is_same_object || class.templates.iter().any(|it| it.stored.is_some()));
        return is_gone.then(|| (class.locate(new.name.span), "is not there".to_owned()));
    };
    // With a placeholder in its name, each use of the file makes another template.
    let cause = update::frozen(old, new)
        .filter(|_| is_same_object && !placeholder::occurs_in(&new.name))?;
    Some((
        stored.validated.document.location(),
        format!("is edited under its name, and {cause}; give the new one another name"),
    ))
}

fn names<'a>(places: impl Iterator<Item = &'a Place>) -> String {
    wording::list(places.map(|place| &place.name).collect::<BTreeSet<_>>())
}

fn reach(class: &Class, patch: &Patch) -> String {
    let landing = class
        .templates
        .iter()
        .zip(&patch.operations_by_template)
        .filter(|(_, operations)| !operations.is_empty());
    if patch.external.is_some() {
        "any place".to_owned()
    } else {
        names(landing.map(|(template, _)| &class.places[template.place]))
    }
}

fn patches(before: &Class, after: &Class) -> Vec<Notice> {
    let value = |class: &Class, position: usize| {
        let all = class
            .validated
            .v1beta2
            .at(&["spec", "patches"])
            .and_then(Value::as_list)
            .unwrap_or_default();
        let mut value = all.get(position).cloned().unwrap_or_default();
        value.take_at(&["description"]);
        value
    };
    let old: rustc_hash::FxHashMap<_, _> = before
        .patches
        .iter()
        .enumerate()
        .map(|(at, patch)| (&patch.name.text, at))
        .collect();
    let (mut notices, mut kept) = (Vec::new(), Vec::new());
    for (position, patch) in after.patches.iter().enumerate() {
        let notice = |verb: &str| {
            Notice::new(
                false,
                after.locate(patch.name.span),
                format!(
                    "patch `{}`, which reaches {}, {verb}",
                    patch.name,
                    reach(after, patch)
                ),
            )
        };
        let Some(&was) = old.get(&patch.name.text) else {
            notices.push(notice("is added"));
            continue;
        };
        let fields = differences(&value(before, was), &value(after, position));
        notices.extend((!fields.is_empty()).then(|| Notice {
            fields,
            ..notice("has changed")
        }));
        notices.extend(
            kept.last()
                .is_some_and(|&last| last > was)
                .then(|| notice("now runs after a patch that it ran before")),
        );
        kept.push(was);
    }
    for (_, patch) in before
        .patches
        .iter()
        .enumerate()
        .filter(|(position, _)| !kept.contains(position))
    {
        let message = format!(
            "patch `{}`, which reached {}, is removed",
            patch.name,
            reach(before, patch)
        );
        notices.push(Notice::new(false, before.locate(patch.name.span), message));
    }
    notices
}
