//! Changes to the kinds that kro's definitions and Crossplane's XRDs offer, and what they do to the given instances.

use rustc_hash::FxHashMap;

use super::{Diff, Notice, Unread};
use crate::finding::Diagnostic;
use crate::finding::fingerprint::{Tolerance, new_findings};
use crate::front_end::{DeclaredApi, FrontEndResults};
use crate::schema::changes;
use crate::value::Path;

impl Diff {
    /// Each side comes with its findings on these systems, after ignore comments and levels.
    pub fn add_definitions(
        &mut self,
        (old, known): (&FrontEndResults, &[Diagnostic]),
        (new, found): (&FrontEndResults, &[Diagnostic]),
        unread: &Unread,
    ) {
        let (before, after) = (by_name(&old.apis), by_name(&new.apis));
        let keywords = |api: &DeclaredApi| api.schema.as_ref().map(|it| it.keywords.clone());
        for was in &old.apis {
            let title = format!("kind `{}` of `{}`", was.kind, was.api_version);
            let namesakes = after.get(&name(was)).into_iter().flatten();
            let Some(now) = namesakes.min_by_key(|now| keywords(now) != keywords(was)) else {
                if unread.may_hide_new(&was.document.source.file).is_some() {
                    continue;
                }
                self.classes.push(Notice::new(
                    true,
                    was.document.location(),
                    format!("{title} is removed"),
                ));
                continue;
            };
            let told = self.classes.len();
            if let Some((from, to)) = was.schema.as_ref().zip(now.schema.as_ref()) {
                changes::compare(from, to, &mut Vec::new(), &mut |steps, breaking, what| {
                    let message = match steps {
                        [] => format!("{title} {what}"),
                        _ => format!("{title}: `{}` {what}", Path(steps.to_vec())),
                    };
                    self.classes
                        .push(Notice::new(breaking, now.document.location(), message));
                });
            }
            if self.classes.len() == told && was.document.part("spec") != now.document.part("spec")
            {
                self.classes.push(Notice::new(
                    false,
                    now.document.location(),
                    format!("the definition of {title} has changed"),
                ));
            }
        }
        for now in new
            .apis
            .iter()
            .filter(|now| !before.contains_key(&name(now)))
            .filter(|now| unread.may_hide_old(&now.document.source.file).is_none())
        {
            self.classes.push(Notice::new(
                false,
                now.document.location(),
                format!("kind `{}` of `{}` is added", now.kind, now.api_version),
            ));
        }
        self.classes.extend(
            new_findings(known, found, Tolerance::default())
                .into_iter()
                .filter(|it| it.is_error())
                .map(Notice::of),
        );
        if !new.graphs.is_empty() {
            self.notes.insert(
                "of kro and Crossplane only the kinds are compared, not the resources that they compose".to_owned(),
            );
        }
        self.breaks |= self.classes.iter().any(|notice| notice.breaking);
    }
}

fn name(api: &DeclaredApi) -> (&str, &str) {
    (&api.api_version, &api.kind)
}

fn by_name(apis: &[DeclaredApi]) -> FxHashMap<(&str, &str), Vec<&DeclaredApi>> {
    let mut all = FxHashMap::<_, Vec<_>>::default();
    apis.iter()
        .for_each(|api| all.entry(name(api)).or_default().push(api));
    all
}
