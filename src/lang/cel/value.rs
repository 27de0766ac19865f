//! The values that expressions work on. They have more types than JSON values do.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;

use super::quantity::Quantity;
use crate::value::Text;

/// A CEL value. Lists and maps are shared, so a clone is cheap.
#[derive(Clone, Debug)]
pub enum CelValue {
    /// Any value of any type. Whatever depends on it is unknown too.
    Unknown,
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Str(Text),
    Bytes(Arc<[u8]>),
    List(Arc<[CelValue]>),
    /// A list whose order plays no part in equality.
    Set(Arc<[CelValue]>),
    Map(Arc<BTreeMap<MapKey, CelValue>>),
    Optional(Option<Arc<CelValue>>),
    /// The result of `type(x)`, by the name of the type.
    Type(&'static str),
    /// A duration in nanoseconds.
    Duration(i128),
    Timestamp {
        /// The time since the start of 1970 in UTC.
        nanoseconds: i128,
        /// How far the time zone is ahead of UTC.
        offset_seconds: i32,
    },
    Quantity(Quantity),
    Ip(IpAddr),
    /// An address and the length of its prefix in bits.
    Cidr(IpAddr, u8),
    Url(Text),
    Semver(Text),
    /// A format of Kubernetes' `format` library, by its name.
    Format(Text),
}

/// The key of a map entry.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MapKey {
    Bool(bool),
    Int(i64),
    Str(Text),
}

impl MapKey {
    pub(super) fn to_val(&self) -> CelValue {
        match self {
            MapKey::Bool(flag) => CelValue::Bool(*flag),
            MapKey::Int(number) => CelValue::Int(*number),
            MapKey::Str(text) => CelValue::Str(text.clone()),
        }
    }
}

impl CelValue {
    pub fn text(text: impl AsRef<str>) -> CelValue {
        CelValue::Str(Text::from(text.as_ref()))
    }

    pub fn optional(value: Option<CelValue>) -> CelValue {
        CelValue::Optional(value.map(Arc::new))
    }

    /// The items, if the value is a list or a set.
    pub(super) fn items(&self) -> Option<&[CelValue]> {
        match self {
            CelValue::List(items) | CelValue::Set(items) => Some(items),
            _ => None,
        }
    }

    /// The steps of a budget that one pass over the value takes, without descending into items.
    pub(super) fn scan_cost(&self) -> usize {
        match self {
            CelValue::Str(text) | CelValue::Url(text) | CelValue::Semver(text) => text.len() / 4,
            CelValue::Bytes(bytes) => bytes.len() / 4,
            CelValue::List(items) | CelValue::Set(items) => items.len(),
            _ => 0,
        }
    }
}
