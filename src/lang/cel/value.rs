//! The values that expressions work on.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;

use super::Stop;
use super::library::Quantity;
use crate::value::Text;

#[derive(Clone, Debug)]
pub enum Val {
    /// Any value of any type. What depends on it is unknown too.
    Unknown,
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Str(Text),
    Bytes(Arc<[u8]>),
    List(Arc<[Val]>),
    /// A list whose order plays no part in equality.
    Set(Arc<[Val]>),
    Map(Arc<BTreeMap<Key, Val>>),
    Optional(Option<Arc<Val>>),
    Type(&'static str),
    /// Nanoseconds.
    Duration(i128),
    /// Nanoseconds since 1970, and the seconds by which its zone is ahead of UTC.
    Timestamp(i128, i32),
    Quantity(Quantity),
    Ip(IpAddr),
    Cidr(IpAddr, u8),
    Url(Text),
    Semver(Text),
    /// One of the `format` library, by its name.
    Format(Text),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Bool(bool),
    Int(i64),
    Str(Text),
}

impl Key {
    pub(super) fn to_val(&self) -> Val {
        match self {
            Key::Bool(flag) => Val::Bool(*flag),
            Key::Int(number) => Val::Int(*number),
            Key::Str(text) => Val::Str(text.clone()),
        }
    }
}

impl Val {
    pub fn text(text: impl AsRef<str>) -> Val {
        Val::Str(Text::from(text.as_ref()))
    }

    pub fn optional(value: Option<Val>) -> Val {
        Val::Optional(value.map(Arc::new))
    }

    pub(super) fn items(&self) -> Option<&[Val]> {
        if let Val::List(items) | Val::Set(items) = self {
            Some(items)
        } else {
            None
        }
    }

    pub(super) fn to_key(&self) -> Result<Key, Stop> {
        match self {
            Val::Bool(flag) => Ok(Key::Bool(*flag)),
            Val::Int(number) => Ok(Key::Int(*number)),
            Val::Uint(number) => Ok(Key::Int(number.cast_signed())),
            Val::Str(text) => Ok(Key::Str(text.clone())),
            _ => Err(Stop::mismatch("a map key")),
        }
    }

    pub(super) fn known(self) -> Result<Val, Stop> {
        if matches!(self, Val::Unknown) {
            Err(Stop::Unknown)
        } else {
            Ok(self)
        }
    }

    /// The steps that one pass over the value takes, without what its items hold.
    pub(super) fn weight(&self) -> usize {
        match self {
            Val::Str(text) | Val::Url(text) | Val::Semver(text) => text.len() / 4,
            Val::Bytes(bytes) => bytes.len() / 4,
            Val::List(items) | Val::Set(items) => items.len(),
            _ => 0,
        }
    }
}
