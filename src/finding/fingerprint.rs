//! What tells a finding from others when lines move and wording changes.

use sha2::{Digest, Sha256};

use super::Diagnostic;
use crate::text::ObjectId;

/// A finding outside any object, such as one on a broken document, has its file for a field.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Identity {
    pub rule: &'static str,
    pub object: ObjectId,
    pub field: String,
}

impl Diagnostic {
    pub(crate) fn identity(&self) -> Identity {
        let (object, field) = match self.location.address.as_deref() {
            Some(address) => (address.object.clone(), address.field.clone()),
            None => (
                ObjectId::default(),
                self.file()
                    .replace('\\', "/")
                    .trim_start_matches("./")
                    .to_owned(),
            ),
        };
        Identity {
            rule: self.detail.rule,
            object,
            field,
        }
    }

    /// Stays the same for one rule on one field of one object, wherever its lines move and however it is worded.
    pub fn fingerprint(&self) -> String {
        let Identity {
            rule,
            object,
            field,
        } = self.identity();
        let parts = [
            rule,
            &object.group,
            &object.kind,
            &object.namespace,
            &object.name,
            &field,
        ];
        data_encoding::HEXLOWER.encode(&Sha256::digest(parts.join("\0"))[..12])
    }
}
