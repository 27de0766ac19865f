//! Reports fields that an object's kind does not have, and suggests what was meant.

use std::iter;

use super::violation;
use crate::capi::api::conversion::{self, ValueChange};
use crate::capi::api::{Version, providers, tables};
use crate::capi::model::{Class, ValidatedObject};
use crate::capi::rules::check::{Check, SameLine};
use crate::capi::rules::provider_table::{according_to, with_release_help};
use crate::capi::rules::render_failure::RenderFailure;
use crate::capi::topology::ProblemKind;
use crate::finding::fix::Fix;
use crate::finding::{Diagnostic, Rule};
use crate::schema::{Schema, ViolationKind};
use crate::text::{Location, wording};
use crate::value::{Path, Step};
use crate::yaml::edit::FieldEdit;

pub static RULE: Rule = Rule {
    id: "field-unknown",
    on_by_default: true,
    summary: "A class, Cluster or template has a field that its kind does not define.",
    explanation: "
kubectl rejects the object, and with other clients the API server silently drops the field. Either
way, the field has no effect. The help suggests a similar name, the level where the field belongs,
or its name in the object's API version.

This is an error. A field that only Cluster API v1.14 has is a warning, unless `--release` names a
release. A field that a provider's built-in table does not have is also a warning, because your
release of the provider may be newer.
",
    example: "
 variables:
 - name: zone
   required: true
-  default: a
-  schema: {openAPIV3Schema: {type: string}}
+  schema: {openAPIV3Schema: {type: string, default: a}}
 patches:
 - name: setup
   definitions:
   - selector: *workers
     jsonPatches:
     - op: add
       path: /spec/template/spec/commands/-
       valueFrom: {template: 'join {{ .zone }}'}
",
};

pub const CHECK: Check = Check::new(&RULE)
    .same_line(SameLine::Keep)
    .on_written(check)
    .on_failure(describe);

const NAME_THE_RELEASE: &str =
    "set your Cluster API release with `--release`, or with `release` in varscope.yaml";

/// How many levels below an unknown field's parent are searched for a field of that name.
const MAX_SEARCH_DEPTH: usize = 3;

/// Advice on a field that exists elsewhere.
struct Suggestion {
    help: String,
    /// The path that the field can be moved to without changing its value.
    destination: Option<Path>,
}

fn check(written: &ValidatedObject, findings: &mut Vec<Diagnostic>) {
    for path in &written.newer_fields {
        let message = format!("`{path}` requires Cluster API v1.14 or later");
        let finding = RULE.warning(locate_key(written, path), message);
        findings.push(finding.with_help(NAME_THE_RELEASE));
    }

    for violation in &written.violations {
        if violation.kind == ViolationKind::UnknownField {
            let finding = unknown_field(written, &violation.path);
            let crd = written.crd.as_ref();
            findings.extend(finding.map(|finding| with_release_help(finding, crd, violation.kind)));
        }
    }
}

fn locate_key(written: &ValidatedObject, path: &Path) -> Location {
    let (key_span, _) = written.document.root.deepest_node(path);
    written.document.locate(key_span)
}

fn unknown_field(written: &ValidatedObject, path: &Path) -> Option<Diagnostic> {
    let document = &written.document;
    let Some((Step::Key(field), parent)) = path.split_last() else {
        return None;
    };

    // varscope accepts `scope` as a field of a variable, although the CRD does not have it.
    let is_in_variable = parent.len() == 3 && parent[1].key() == Some("variables");
    if document.kind() == "ClusterClass" && is_in_variable && field == "scope" {
        return None;
    }

    let owner = if parent.is_empty() {
        format!("a {}", document.kind())
    } else {
        format!("`{}`", Path(parent.to_vec()))
    };
    let crd = written.crd.as_ref();
    let is_error = crd.is_none_or(|crd| crd.is_certain_of(ViolationKind::UnknownField));
    let message = format!("{owner} has no field `{field}`{}", according_to(crd));
    let finding = RULE.error_if(is_error, locate_key(written, path), message);

    let siblings = || {
        schema_at(written, parent)
            .into_iter()
            .flat_map(Schema::property_names)
    };
    let is_typo = wording::nearest(field, siblings())
        .is_some_and(|similar| similar.len().abs_diff(field.len()) <= 2);

    let mut suggestion = in_other_version(written, path);
    if suggestion.is_none() && !is_typo {
        suggestion = at_other_level(written, parent, field);
    }
    let Some(suggestion) = suggestion else {
        return Some(finding.with_nearest(field, siblings()));
    };

    let finding = finding.with_help(suggestion.help);
    let Some(destination) = suggestion.destination else {
        return Some(finding);
    };
    let title = format!("Move the field to `{destination}`");
    let edit = FieldEdit::Move(path.clone(), destination);
    Some(finding.with_fix(Fix::guess(title, document.edit(edit))))
}

/// The schema of the field at `path`, including the fields of `metadata`, which no CRD describes.
fn schema_at<'a>(written: &'a ValidatedObject, path: &[Step]) -> Option<&'a Schema> {
    match path {
        [Step::Key(first), rest @ ..] if first == "metadata" => {
            tables::metadata_validator().schema().resolve(rest).ok()?
        }
        _ => violation::schema_at(written, path),
    }
}

/// Looks for the field below its parent and then above it, as after wrong indentation.
fn at_other_level(written: &ValidatedObject, parent: &[Step], field: &str) -> Option<Suggestion> {
    let field_step = || Step::Key(field.into());

    if let Some(schema) = schema_at(written, parent)
        && let Some(keys) = keys_to_owner(schema, field, MAX_SEARCH_DEPTH)
    {
        let mut destination = parent.to_vec();
        destination.extend(keys.iter().map(|&key| Step::Key(key.into())));
        destination.push(field_step());
        return Some(Suggestion {
            help: format!("move the field inside `{}`", keys.join(".")),
            destination: Some(Path(destination)),
        });
    }

    for length in (0..parent.len()).rev() {
        let ancestor = &parent[..length];
        if schema_at(written, ancestor).is_some_and(|schema| schema.property(field).is_some()) {
            let destination = Path(ancestor.to_vec()).child(field_step());
            return Some(Suggestion {
                help: format!("the field belongs at a higher level, as `{destination}`"),
                destination: Some(destination),
            });
        }
    }
    None
}

/// The keys that lead from an object to the nearest object inside it that has `field`.
fn keys_to_owner<'a>(schema: &'a Schema, field: &str, depth: usize) -> Option<Vec<&'a str>> {
    let remaining_depth = depth.checked_sub(1)?;

    for (name, child) in schema.properties.iter() {
        if child.property(field).is_some() {
            return Some(vec![name.as_str()]);
        }
    }
    for (name, child) in schema.properties.iter() {
        if let Some(mut keys) = keys_to_owner(child, field, remaining_depth) {
            keys.insert(0, name.as_str());
            return Some(keys);
        }
    }
    None
}

/// Looks for the field in the kind's other API version.
fn in_other_version(written: &ValidatedObject, path: &Path) -> Option<Suggestion> {
    let document = &written.document;
    let Some(version) = written.version else {
        let other = providers::other_version_with(document.api_version(), document.kind(), path)?;
        return Some(Suggestion {
            help: format!("this is a field of {other}"),
            destination: None,
        });
    };
    let other_version = version.other().name();

    let other_api_version = format!("{}/{other_version}", document.group());
    let other_crd = tables::builtin_crd(&other_api_version, document.kind(), None)?;
    if !other_crd
        .schemas()
        .any(|schema| matches!(schema.resolve(path), Ok(Some(_))))
    {
        return None;
    }

    // Show only the part of the path that differs between the versions.
    let (converted, change) = conversion::convert_path(version, document.kind(), path);
    let common_steps = iter::zip(converted.iter(), path.iter())
        .take_while(|(new, old)| new == old)
        .count();
    let name = Path(converted[common_steps..].to_vec());

    let own_version = version.name();
    let help = if name.is_empty() {
        format!("the field exists in {other_version}, but this object uses {own_version}")
    } else if change == ValueChange::Seconds && version == Version::V1beta2 {
        format!("this is a {other_version} field; use `{name}` with a number of seconds")
    } else {
        format!("this is a {other_version} field; in {own_version}, use `{name}`")
    };
    let can_move = !name.is_empty() && change == ValueChange::None;
    Some(Suggestion {
        help,
        destination: can_move.then_some(converted),
    })
}

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let ProblemKind::NewerField(path) = &failure.problem.kind else {
        return None;
    };

    let predicate = format!("writes `{path}`, which requires Cluster API v1.14 or later");
    let finding = RULE.warning(failure.location(class), failure.message(class, predicate));
    Some(finding.with_help(NAME_THE_RELEASE))
}
