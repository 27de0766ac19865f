use crate::capi::api::{Version, conversion, tables};
use crate::capi::rules::prelude::*;
use crate::schema::{Schema, ViolationKind};
use crate::value::{Path, Step};

pub static RULE: Rule = Rule {
    id: "field-unknown",
    on_by_default: true,
    summary: "A class, a Cluster or a template has a field that its kind does not know.",
    explanation: "
kubectl refuses the object, and other clients have the field dropped in silence. Either way it does nothing. The help gives the nearest name, the level where the field belongs, or its name in the object's version.

An error. A field that only v1.14 has is a warning, unless `--release` names a release.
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

pub const CHECK: Check = Check::of(&RULE).written(check).problem(describe);

const ONLY_NEWEST: &str =
    "say which release you run with `--release`, or `release` in varscope.yaml";

fn check(written: &Written, found: &mut Findings) {
    let document = &written.document;
    let locate = |path: &Path| document.locate(document.root.deepest(path).0);
    for path in &written.newer_fields {
        found.push(
            RULE.warning(
                locate(path),
                format!("Cluster API has `{path}` only from v1.14"),
            )
            .with_help(ONLY_NEWEST),
        );
    }
    for path in written
        .violations
        .iter()
        .filter(|it| it.kind == ViolationKind::UnknownField)
        .map(|it| &it.path)
    {
        let Some((Step::Key(field), parents)) = path.split_last() else {
            continue;
        };
        // A scope may be written as a field of its variable.
        if document.kind() == "ClusterClass"
            && field == "scope"
            && parents.len() == 3
            && parents[1].key() == Some("variables")
        {
            continue;
        }
        let owner = if parents.is_empty() {
            format!("a {}", document.kind())
        } else {
            format!("`{}`", Path(parents.to_vec()))
        };
        let finding = RULE.error(locate(path), format!("{owner} has no field `{field}`"));
        let schema = |steps: &[Step]| match steps {
            [Step::Key(first), rest @ ..] if first == "metadata" => {
                tables::metadata().schema().resolve(rest).ok()?
            }
            _ => written
                .crd
                .iter()
                .flat_map(|crd| crd.schemas())
                .find_map(|schema| schema.resolve(steps).ok()?),
        };
        let siblings = || schema(parents).into_iter().flat_map(Schema::property_names);
        let is_typo = wording::nearest(field, siblings())
            .is_some_and(|near| near.len().abs_diff(field.len()) <= 2);
        let below = |start: Path, keys: &str| {
            Path(
                start
                    .iter()
                    .cloned()
                    .chain(keys.split('.').map(|key| Step::Key(key.into())))
                    .collect(),
            )
        };
        let place = || {
            let inside = schema(parents).and_then(|own| way_down(own, field, 3));
            let inside = inside.map(|way| {
                (
                    format!("move it inside `{way}`"),
                    Some(below(path.prefix(parents.len()), &format!("{way}.{field}"))),
                )
            });
            let outer = (0..parents.len()).rev().find(|&end| {
                schema(&parents[..end]).is_some_and(|it| it.property(field).is_some())
            });
            inside.or(outer
                .map(|end| below(path.prefix(end), field))
                .map(|to| (format!("it belongs further out, as `{to}`"), Some(to))))
        };
        found.push(
            match in_other_version(written, path).or_else(|| place().filter(|_| !is_typo)) {
                Some((help, Some(to))) => finding.with_help(help).with_fix(
                    format!("Move it to `{to}`"),
                    false,
                    document.editable(),
                    Repair::Move(path.clone(), to),
                ),
                Some((help, None)) => finding.with_help(help),
                None => finding.with_nearest(field, siblings()),
            },
        );
    }
}

/// The keys that lead from an object to the nearest one inside it that has the field.
fn way_down(schema: &Schema, field: &str, depth: usize) -> Option<String> {
    let children = || schema.properties.iter().filter(|_| depth > 0);
    let direct = children()
        .find(|(_, child)| child.property(field).is_some())
        .map(|(name, _)| name.to_string());
    direct.or_else(|| {
        children().find_map(|(name, child)| {
            Some(format!("{name}.{}", way_down(child, field, depth - 1)?))
        })
    })
}

/// A help, and where the field can move with its value as it is.
fn in_other_version(written: &Written, path: &Path) -> Option<(String, Option<Path>)> {
    let (version, document) = (written.version?, &written.document);
    let other = tables::of(
        &format!("{}/{}", document.group(), version.other().name()),
        document.kind(),
        None,
    )?;
    other
        .schemas()
        .any(|schema| matches!(schema.resolve(path), Ok(Some(_))))
        .then_some(())?;
    let (own, change) = conversion::path_in(version, document.kind(), path);
    let shared = own
        .iter()
        .zip(path.iter())
        .take_while(|(a, b)| a == b)
        .count();
    let (name, theirs) = (Path(own[shared..].to_vec()), version.other().name());
    let help = match (name.is_empty(), change, version) {
        (true, ..) => format!(
            "that is a field of {theirs}, and this object is {}",
            version.name()
        ),
        (_, conversion::Change::Seconds, Version::V1beta2) => {
            format!("that is {theirs}; write `{name}`, with a number of seconds")
        }
        _ => format!("that is {theirs}; in {} it is `{name}`", version.name()),
    };
    Some((
        help,
        Some(own).filter(|_| !name.is_empty() && change == conversion::Change::None),
    ))
}

fn describe(class: &Class, failure: &RenderFailure) -> Option<Diagnostic> {
    let Fault::NewerField(path) = &failure.problem.fault else {
        return None;
    };
    let message = failure.says(
        class,
        format!("writes `{path}`, which Cluster API has only from v1.14"),
    );
    Some(
        RULE.warning(failure.location(class), message)
            .with_help(ONLY_NEWEST),
    )
}
