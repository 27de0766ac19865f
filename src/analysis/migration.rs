//! Moves the inputs to v1beta2 as far as a comparison of old and new proves that nothing changes.

use std::ops::ControlFlow;

use super::fixing::Changes;
use super::{Analysis, DiffInput, Settings, plan};
use crate::capi::diff::{self, Effect};
use crate::capi::model::{API_GROUP, ClassId};
use crate::capi::rewrite::migrate::{self, Held, Migration, Obstacle};
use crate::capi::rules::versions::version_old;
use crate::error::{Error, Result};
use crate::finding::Diagnostic;
use crate::input::{Document, Input, files};
use crate::text::edit;

pub struct Migrated {
    pub changes: Changes,
    pub objects: usize,
    /// On what stays behind.
    pub findings: Vec<Diagnostic>,
    /// How many Clusters the proof has compared: those given, and those made up.
    pub compared: (usize, usize),
}

pub fn migrate(inputs: &[Input], old: &Analysis) -> Result<Migrated> {
    let mut held = Held::new();
    loop {
        let mut migration = migrate::of_classes(&old.classes, &mut held);
        let of_cluster = |(): &mut (), document: Document| {
            let mut own = Migration::default();
            (document.group() == API_GROUP)
                .then(|| own.add_object(&document))
                .map(|()| own)
        };
        old.index.stream(
            "Cluster",
            || (),
            of_cluster,
            |own| {
                migration.merge(own);
                ControlFlow::Continue(())
            },
        );
        let changes = changes_of(&migration)?;
        let texts = changes
            .iter()
            .map(|(name, (_, new))| (name.as_ref().into(), new.clone()));
        let new = Analysis::load(
            inputs,
            Settings {
                snapshot: old.settings.snapshot.with_texts(texts),
                ..old.settings.clone()
            },
        );
        let (compared, failures) = if changes.is_empty() {
            Default::default()
        } else {
            prove(old, &new)
        };
        let Some((_, first)) = failures.first().cloned() else {
            let finding = |it: &Obstacle| {
                version_old::RULE
                    .error(it.location.clone(), &it.cause)
                    .with_help(&it.advice)
            };
            let mut findings: Vec<Diagnostic> = migration.obstacles.iter().map(finding).collect();
            findings.sort_by(Diagnostic::order);
            findings.dedup();
            for finding in &mut findings {
                old.secrets().mask_finding(finding);
            }
            return Ok(Migrated {
                changes,
                objects: migration.objects,
                findings,
                compared,
            });
        };
        let known = held.len();
        for (id, cause) in failures {
            hold(old, id, &cause, &mut held);
        }
        if held.len() == known {
            return Err(Error::input(format!(
                "cannot prove that the migration changes nothing: {first}"
            )));
        }
    }
}

/// Keeps one more kubeadm kind of a class on v1beta1, or at last the class itself.
fn hold(old: &Analysis, id: ClassId, cause: &str, held: &mut Held) {
    let Some(class) = old
        .classes
        .all
        .get(id.index())
        .map(|analyzed| &analyzed.class)
    else {
        return;
    };
    let mut kinds: Vec<String> = migrate::old_kinds(class)
        .into_iter()
        .filter(|kind| !held.contains_key(&(id, kind.clone())))
        .collect();
    kinds.sort_by_key(|kind| kind.contains("ControlPlane") != cause.contains("ontrolPlane"));
    let kind = kinds.into_iter().next().unwrap_or_default();
    let template = class
        .templates
        .iter()
        .find(|template| *template.kind == kind);
    let location = template.map_or_else(
        || class.document.location(),
        |it| class.locate(it.kind.span),
    );
    let cause = format!(
        "`{}` stays on v1beta1, because in v1beta2 {cause}",
        if kind.is_empty() { class.name() } else { &kind }
    );
    let advice = "convert it by hand, and check the result with `varscope diff`".to_owned();
    held.entry((id, kind)).or_insert(Obstacle {
        location,
        cause,
        advice,
    });
}

fn changes_of(migration: &Migration) -> Result<Changes> {
    let change = |(name, edits): (&std::sync::Arc<str>, &Vec<edit::Edit>)| {
        let old = files::read_text(name.as_ref().as_ref())?;
        let new = edit::apply(&old, edits).ok_or_else(|| {
            Error::input(format!(
                "cannot change {name}: it changed while it was read"
            ))
        })?;
        Ok((name.clone(), (old.into(), new.into())))
    };
    migration.edits.iter().map(change).collect()
}

/// Each failure has the class that is to blame.
fn prove(old: &Analysis, new: &Analysis) -> ((usize, usize), Vec<(ClassId, String)>) {
    let [before, after] = [old, new].map(|analysis| DiffInput {
        analysis,
        patchers: None,
        root: "",
    });
    let suppressions = [old.suppressions(), new.suppressions()];
    let sides = [before.side(&suppressions[0]), after.side(&suppressions[1])];
    let ((plan, findings), earlier) =
        (plan(before, after, false), old.findings(Default::default()));
    let matters =
        |template: &str, effect: Effect| effect != Effect::InPlace || template == "controlPlane";
    let describe = |template: &str, fields: &[diff::Field]| {
        format!(
            "`{template}` would change at `{}`",
            fields.first().map_or("", |it| &it.path)
        )
    };
    let is_default = |fields: &[diff::Field]| {
        fields
            .iter()
            .all(|it| it.old.is_none() && it.path.ends_with("/format"))
    };
    let (mut made_up, mut failures) = (0, Vec::new());
    for (was, now) in diff::pairs(sides)
        .into_iter()
        .filter_map(|(was, now)| was.zip(now))
    {
        let errors = |all: &[Diagnostic]| {
            all.iter()
                .filter(|it| it.is_error())
                .map(|it| it.message().to_owned())
                .collect::<Vec<_>>()
        };
        let (known, found) = (
            errors(&earlier.of_classes[was.id.index()]),
            errors(&findings.of_classes[now.id.index()]),
        );
        let mut cause = found
            .iter()
            .find(|it| found.len() > known.len() && !known.contains(it))
            .cloned();
        for trial in diff::trials(sides, was, now) {
            made_up += usize::from(trial.compared.is_compared);
            let edit = trial
                .compared
                .edits
                .iter()
                .find(|it| matters(&it.template, it.effect) && !is_default(&it.fields));
            let stop = trial.stops.then(|| {
                trial
                    .compared
                    .omissions
                    .last()
                    .cloned()
                    .unwrap_or_else(|| "a Cluster would fail".to_owned())
            });
            cause = cause
                .or(stop)
                .or(edit.map(|it| describe(&it.template, &it.fields)));
        }
        failures.extend(cause.map(|cause| (was.id, cause)));
    }
    let broken = plan
        .classes
        .iter()
        .chain(&plan.problems)
        .find(|it| it.breaking)
        .map(|it| it.message.clone());
    let changed = plan
        .changes
        .iter()
        .find(|it| matters(&it.template, it.effect) && !is_default(&it.fields));
    if let Some(cause) = broken
        .or(changed.map(|it| describe(&it.template, &it.fields)))
        .filter(|_| failures.is_empty())
    {
        // Only a given Cluster shows it, and any class may be to blame.
        failures.extend(
            old.classes
                .all
                .iter()
                .map(|analyzed| (analyzed.id, cause.clone())),
        );
        failures.extend(old.classes.all.is_empty().then(|| (ClassId::new(0), cause)));
    }
    ((plan.compared, made_up), failures)
}
