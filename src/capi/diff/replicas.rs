//! Predicts the number of machines in a group before and after a change.
//!
//! This follows the defaulting webhooks of MachineDeployment, MachinePool and KubeadmControlPlane.

use super::fields::{Field, differences};
use super::result::Effect;
use super::sides::Sides;
use crate::value::Value;

/// What decides the size of a machine group.
#[derive(Clone, Copy)]
pub enum Replicas<'a> {
    /// A number in the topology or in the template, or a placeholder for one.
    Set(&'a Value),
    /// The annotations of the cluster autoscaler.
    Autoscaled(Size),
    /// Nothing, so that the webhook's default of one machine applies.
    Unset,
}

/// The fewest and the most machines that a group can have.
#[derive(Clone, Copy, PartialEq)]
pub struct Size {
    pub min: u64,
    pub max: u64,
}

impl Size {
    const UNKNOWN: Size = Size {
        min: 0,
        max: u64::MAX,
    };

    pub fn exactly(count: u64) -> Size {
        Size {
            min: count,
            max: count,
        }
    }

    pub fn is_exact(self) -> bool {
        self.min == self.max
    }

    /// The size after the group is moved to the nearest of `bounds`, if it is outside them.
    fn limited_to(self, bounds: Size) -> Size {
        // `clamp` would panic on a minimum above the maximum.
        let limit = |count: u64| count.max(bounds.min).min(bounds.max);
        Size {
            min: limit(self.min),
            max: limit(self.max),
        }
    }
}

impl<'a> Replicas<'a> {
    pub fn autoscaled(min: &Value, max: &Value) -> Replicas<'a> {
        let parse = |annotation: &Value| annotation.as_str()?.parse().ok();
        Replicas::Autoscaled(Size {
            min: parse(min).unwrap_or(Size::UNKNOWN.min),
            max: parse(max).unwrap_or(Size::UNKNOWN.max),
        })
    }

    /// The size of a group that was created with this setting.
    pub fn size(self) -> Size {
        match self {
            Replicas::Set(Value::Int(count)) => Size::exactly(u64::try_from(*count).unwrap_or(0)),
            Replicas::Set(_) => Size::UNKNOWN,
            Replicas::Autoscaled(bounds) => bounds,
            Replicas::Unset => Size::exactly(1),
        }
    }

    /// The value to show for `spec.replicas`, given the size that the group has.
    fn shown(self, size: Size) -> Option<Value> {
        match self {
            Replicas::Set(count) => Some(count.clone()),
            _ if size.is_exact() => i64::try_from(size.min).ok().map(Value::Int),
            _ => None,
        }
    }
}

/// A change to the size of a group.
pub struct Resize {
    pub sizes: Sides<Size>,
    pub field: Field,
}

impl Resize {
    /// Returns `None` if the group keeps the machines that it has.
    pub fn of(replicas: Sides<Replicas>) -> Option<Resize> {
        let old = replicas.old.size();
        let new = match (replicas.old, replicas.new) {
            (Replicas::Set(old), Replicas::Set(new)) if differences(old, new).is_empty() => {
                return None;
            }
            // When the topology drops `replicas`, server-side apply removes the field, and the
            // webhook gives it a default again.
            (Replicas::Set(_), Replicas::Autoscaled(bounds)) => old.limited_to(bounds),
            (Replicas::Set(_), Replicas::Unset) | (_, Replicas::Set(_)) => replicas.new.size(),
            (Replicas::Autoscaled(_), Replicas::Autoscaled(bounds)) if bounds.max < old.max => {
                old.limited_to(bounds)
            }
            // The topology did not own the field and does not own it now.
            _ => return None,
        };
        if old == new && old.is_exact() {
            return None;
        }

        let field = Field::new(
            "/spec/replicas",
            replicas.old.shown(old).as_ref(),
            replicas.new.shown(new).as_ref(),
        );
        Some(Resize {
            sizes: Sides { old, new },
            field,
        })
    }

    pub fn effect(&self) -> Effect {
        let Sides { old, new } = self.sizes;
        if new.max < old.min {
            Effect::ScalesDown
        } else if new.min < old.max {
            Effect::MayScaleDown
        } else {
            Effect::InPlace
        }
    }
}
