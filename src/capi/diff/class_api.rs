//! Compares what a class offers to its Clusters: variables, scopes, worker classes and kinds.

use super::normalize::api_group;
use super::result::Notice;
use super::sides::Sides;
use crate::capi::model::{Class, Place, TemplateRef, TemplateRole, Variable};
use crate::capi::usage::AnalyzedClass;
use crate::schema::changes;
use crate::text::wording;
use crate::value::{Path, Step, placeholder};

pub fn compare(analyzed: Sides<&AnalyzedClass>) -> Vec<Notice> {
    let mut notices = Vec::new();
    compare_variables(analyzed, &mut notices);
    compare_places(analyzed.map(|side| &side.class), &mut notices);
    notices
}

/// The changes of kind that keep a Cluster from moving between two classes, whether or not the
/// Cluster uses those places.
pub fn kind_changes(classes: Sides<&Class>) -> Vec<Notice> {
    let mut notices = Vec::new();
    for old in &classes.old.places {
        if let Some(new) = counterpart(classes.new, old) {
            compare_kinds(classes, Sides { old, new }, &mut notices);
        }
    }
    notices
}

/// The template that has a role in a place.
pub fn template_of<'a>(
    class: &'a Class,
    place: &Place,
    role: TemplateRole,
) -> Option<&'a TemplateRef> {
    let mut templates = class.templates[place.templates.clone()].iter();
    templates.find(|template| template.role == role)
}

/// The place in `class` that has the same name as a place of another class.
fn counterpart<'a>(class: &'a Class, place: &Place) -> Option<&'a Place> {
    let id = class.place_id(place.kind, &place.class)?;
    Some(&class.places[id])
}

fn compare_variables(analyzed: Sides<&AnalyzedClass>, notices: &mut Vec<Notice>) {
    let classes = analyzed.map(|side| &side.class);

    let usages = &analyzed.old.usage.variables;
    for (old, usage) in classes.old.variables.iter().zip(usages) {
        let Some(new) = classes.new.variable(&old.name) else {
            let message = format!("variable `{}` is removed", old.name);
            let notice = Notice::harmless(classes.old.locate(old.name.span), message);
            // An external patch may define the variable instead.
            notices.push(notice.breaking_if(!classes.new.may_have_more_variables));
            continue;
        };
        let variables = Sides { old, new };
        compare_schemas(classes.new, variables, notices);
        notices.extend(compare_scopes(
            classes,
            variables,
            &usage.may_be_read_on.raw,
        ));
    }

    for new in &classes.new.variables {
        if classes.old.variable(&new.name).is_some() {
            continue;
        }
        let location = classes.new.locate(new.name.span);
        let message = format!("variable `{}` is added", new.name);
        if must_be_set(new) && !classes.old.may_have_more_variables {
            let message = message + ", and every Cluster must set it";
            notices.push(Notice::breaking(location, message));
        } else {
            notices.push(Notice::harmless(location, message));
        }
    }
}

fn must_be_set(variable: &Variable) -> bool {
    variable.required && variable.default.is_none()
}

fn compare_schemas(new_class: &Class, variables: Sides<&Variable>, notices: &mut Vec<Notice>) {
    let Sides { old, new } = variables;
    if must_be_set(new) && !must_be_set(old) {
        let message = format!("every Cluster must now set `{}`", new.name);
        notices.push(Notice::breaking(new_class.locate(new.name.span), message));
    }

    let mut report = |steps: &[Step], is_breaking: bool, description: String| {
        let path = Path([&[Step::Key(new.name.text.clone())], steps].concat());
        let location = new_class.locate(new.declaration_of(steps));
        let notice = Notice::harmless(location, format!("`{path}` {description}"));
        notices.push(notice.breaking_if(is_breaking));
    };
    changes::compare(&old.schema, &new.schema, &mut Vec::new(), &mut report);
}

/// `was_read_on` says for each place of the old class whether the variable may be read there.
fn compare_scopes(
    classes: Sides<&Class>,
    variables: Sides<&Variable>,
    was_read_on: &[bool],
) -> Option<Notice> {
    let Sides { old, new } = variables;
    let is_same = match (&old.scope, &new.scope) {
        (Some(old_scope), Some(new_scope)) => old_scope.has_same_tags(new_scope),
        (None, None) => true,
        _ => false,
    };
    if is_same {
        return None;
    }

    let mut lost_places = Vec::new();
    for (old_place, &was_read) in classes.old.places.iter().zip(was_read_on) {
        // A first tag breaks nothing by ruling out a place where an override had no effect.
        let was_offered = old.may_override(old_place) && (old.scope.is_some() || was_read);
        if was_offered
            && let Some(new_place) = counterpart(classes.new, old_place)
            && !new.may_override(new_place)
        {
            lost_places.push(&new_place.name);
        }
    }

    let (span, scope) = match &new.scope {
        Some(scope) => (scope.span(), format!("the scope `{scope}`")),
        None => (new.name.span, "no scope".to_owned()),
    };
    let location = classes.new.locate(span);
    let message = format!("`{}` now has {scope}", new.name);
    if lost_places.is_empty() {
        return Some(Notice::harmless(location, message));
    }
    let places = wording::list(lost_places);
    let message = format!("{message}, and can no longer be overridden on {places}");
    Some(Notice::breaking(location, message))
}

fn compare_places(classes: Sides<&Class>, notices: &mut Vec<Notice>) {
    for old in &classes.old.places {
        if let Some(new) = counterpart(classes.new, old) {
            compare_kinds(classes, Sides { old, new }, notices);
        } else {
            let location = classes.old.locate(old.class.span);
            let message = format!("worker class `{}` is removed", old.name);
            notices.push(Notice::breaking(location, message));
        }
    }

    for new in &classes.new.places {
        if counterpart(classes.old, new).is_none() {
            let location = classes.new.locate(new.class.span);
            let message = format!("worker class `{}` is added", new.name);
            notices.push(Notice::harmless(location, message));
        }
    }
}

/// The webhook of ClusterClass lets only a bootstrap template change its API group or kind.
fn compare_kinds(classes: Sides<&Class>, places: Sides<&Place>, notices: &mut Vec<Notice>) {
    for role in [TemplateRole::Main, TemplateRole::Infrastructure] {
        let new_template = template_of(classes.new, places.new, role);
        let from = qualified_kind(template_of(classes.old, places.old, role));
        let to = qualified_kind(new_template);
        if placeholder::always_equal(&from, &to) {
            continue;
        }

        let location = match new_template {
            Some(template) => classes.new.locate(template.kind.span),
            None => classes.new.document.location(),
        };
        let place = &places.new.name;
        let message = format!("`{place}` cannot change its template from `{from}` to `{to}`");
        notices.push(Notice::breaking(location, message));
    }
}

fn qualified_kind(template: Option<&TemplateRef>) -> String {
    match template {
        Some(template) => format!("{}.{}", template.kind, api_group(&template.api_version)),
        None => "none".to_owned(),
    }
}
