//! Changes to the kinds that kro's definitions and Crossplane's XRDs offer, and what they do to the given instances.

use super::{Diff, Notice, fresh};
use crate::finding::Diagnostic;
use crate::front_end::{Api, Definitions};
use crate::schema::changes;
use crate::value::Path;

impl Diff {
    /// Each side comes with its findings on these systems, after ignore comments and levels.
    pub fn add_definitions(
        &mut self,
        (old, known): (&Definitions, &[Diagnostic]),
        (new, found): (&Definitions, &[Diagnostic]),
    ) {
        let is_same = |a: &Api, b: &Api| (&a.api_version, &a.kind) == (&b.api_version, &b.kind);
        let keywords = |api: &Api| api.schema.as_ref().map(|it| it.keywords.clone());
        for was in &old.apis {
            let title = format!("kind `{}` of `{}`", was.kind, was.api_version);
            let Some(now) =
                new.apis.iter().filter(|now| is_same(was, now)).min_by_key(|now| keywords(now) != keywords(was))
            else {
                self.classes.push(Notice::new(true, was.document.location(), format!("{title} is removed")));
                continue;
            };
            let told = self.classes.len();
            if let Some((before, after)) = was.schema.as_ref().zip(now.schema.as_ref()) {
                changes::compare(before, after, &mut Vec::new(), &mut |steps, breaking, what| {
                    let message = match steps {
                        [] => format!("{title} {what}"),
                        _ => format!("{title}: `{}` {what}", Path(steps.to_vec())),
                    };
                    self.classes.push(Notice::new(breaking, now.document.location(), message));
                });
            }
            if self.classes.len() == told && was.document.part("spec") != now.document.part("spec") {
                self.classes.push(Notice::new(
                    false,
                    now.document.location(),
                    format!("the definition of {title} has changed"),
                ));
            }
        }
        for now in new.apis.iter().filter(|now| !old.apis.iter().any(|was| is_same(was, now))) {
            self.classes.push(Notice::new(
                false,
                now.document.location(),
                format!("kind `{}` of `{}` is added", now.kind, now.api_version),
            ));
        }
        self.classes.extend(fresh(known, found).into_iter().filter(|it| it.is_error()).map(Notice::of));
        if !new.graphs.is_empty() {
            self.notes.insert(
                "of kro and Crossplane only the kinds are compared, not the resources that they compose".to_owned(),
            );
        }
        self.breaks |= self.classes.iter().any(|notice| notice.breaking);
    }
}
