//! Serializes findings for users of the library. The fields are those of `check --format json`,
//! plus the field path and the fingerprint.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Diagnostic, Label};

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("rule", self.rule())?;
        map.serialize_entry("severity", &self.severity())?;
        map.serialize_entry("message", self.message())?;
        map.serialize_entry("file", self.file())?;
        map.serialize_entry("line", &self.line())?;
        map.serialize_entry("column", &self.column())?;
        map.serialize_entry("fingerprint", &self.fingerprint())?;
        if let Some(path) = self.field_path() {
            map.serialize_entry("fieldPath", path)?;
        }
        if let Some(help) = self.help() {
            map.serialize_entry("help", help)?;
        }
        if !self.labels().is_empty() {
            map.serialize_entry("labels", self.labels())?;
        }
        map.end()
    }
}

impl Serialize for Label {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("message", self.message())?;
        map.serialize_entry("file", self.file())?;
        map.serialize_entry("line", &self.line())?;
        map.serialize_entry("column", &self.column())?;
        map.end()
    }
}
