//! Decides what to hold back when the conversion of a class fails its proof.

use crate::analysis::change_set::DropReason;
use crate::capi::model::{Class, ClassId};
use crate::capi::rewrite::migrate::{self, Held, Obstacle};
use crate::text::Location;

/// How often the conversion of one class has been dropped, and why it was the last time.
pub struct Failures {
    pub count: usize,
    pub reason: DropReason,
}

impl Failures {
    /// Each failure holds back more: each kubeadm kind in turn, then all of them, then the class.
    pub fn hold_back(&self, id: ClassId, class: &Class, held: &mut Held) {
        let mut kinds: Vec<&str> = migrate::old_kinds(class).into_iter().collect();
        let single_attempts = if kinds.len() > 1 { kinds.len() } else { 0 };
        if self.count <= single_attempts {
            kinds = kinds.into_iter().skip(self.count - 1).take(1).collect();
        } else if kinds.is_empty() || self.count > single_attempts + 1 {
            let subject = format!("`{}`", class.name());
            held.hold_class(
                id,
                obstacle(class.document.location(), &subject, &self.reason),
            );
            return;
        }

        for kind in kinds {
            if let Some(template) = class.templates.iter().find(|own| *own.kind == *kind) {
                let location = class.locate(template.kind.span);
                held.hold_kind(
                    id,
                    kind,
                    obstacle(location, &format!("`{kind}`"), &self.reason),
                );
            }
        }
    }
}

/// The obstacle for something whose conversion was dropped.
pub fn obstacle(location: Location, subject: &str, reason: &DropReason) -> Obstacle {
    let advice = match reason {
        DropReason::BreaksBuild { .. } | DropReason::ChangesBuild { .. } => {
            "convert it and the overlay by hand, and check the result with `varscope diff`"
        }
        _ => "convert it by hand, and check the result with `varscope diff`",
    };
    Obstacle {
        location,
        message: format!("{subject} stays on v1beta1, because {reason}"),
        advice: advice.to_owned(),
    }
}
