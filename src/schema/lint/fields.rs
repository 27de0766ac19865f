//! Checks that each keyword of a schema, and each field of a rule, exists and has the right form.

use super::keyword_tables::{FieldTable, Form, SCHEMA_KEYWORDS};
use super::linter::{Linter, Owner, SchemaProblem};
use super::position::Position;
use crate::schema::value_type::SchemaType;
use crate::text::wording::nearest;
use crate::yaml::{Entry, Node};

/// Checks a keyword that is decoded as part of a CRD's schema, and is then dropped.
pub fn lint_dropped_keyword(entry: &Entry) -> Vec<SchemaProblem> {
    // The decoder accepts anything for `items`. Only the API server rejects forbidden keywords.
    let form = SCHEMA_KEYWORDS.form_of(&entry.key, Owner::Crd);
    if entry.key == "items" || matches!(form, Some(Form::Forbidden)) {
        return Vec::new();
    }

    let mut linter = Linter::new(Owner::Crd);
    linter.check_field(entry, &SCHEMA_KEYWORDS, Position::STANDALONE);
    linter.problems
}

impl Linter {
    /// Checks the keywords of one level of a schema.
    pub(super) fn check_keywords(&mut self, node: &Node, position: Position) {
        for entry in node.entries() {
            self.check_field(entry, &SCHEMA_KEYWORDS, position);
        }
        if let Some(written_type) = node.get("type") {
            self.check_type_name(written_type, position);
        }
    }

    fn check_type_name(&mut self, written: &Node, position: Position) {
        let Some(name) = written.as_str() else {
            return;
        };
        // An empty type counts as absent, except where the CRD of ClusterClass sees it.
        let is_absent = name.is_empty() && !position.is_variable_root;
        if is_absent || written.is_unknown() || SchemaType::from_name(name) != SchemaType::Unknown {
            return;
        }
        let types = "`string`, `integer`, `number`, `boolean`, `array` or `object`";
        let message = format!("the type must be {types}, but is `{name}`");
        self.reject(written.span, message);
    }

    /// Checks one entry of an object against the table of its fields.
    pub(super) fn check_field(&mut self, entry: &Entry, table: &FieldTable, position: Position) {
        let Entry { key, value, .. } = entry;
        let Some(form) = table.form_of(key, self.owner) else {
            self.report_unknown_field(entry, table);
            return;
        };
        if value.is_null() || value.is_unknown() {
            return;
        }

        if matches!(form, Form::Forbidden) {
            let message = format!("Kubernetes does not allow `{key}` in a schema");
            self.reject(entry.key_span, message);
        } else if let Some(expected) = missed_form(value, form) {
            // "but is a list" would be confusing where only an item of the list is wrong.
            let found = if value.is_list() && matches!(form, Form::Names(_)) {
                "not"
            } else {
                value.type_name()
            };
            let message = format!("`{key}` must be {expected}, but is {found}");
            self.reject(value.span, message);
        } else if position.is_variable_root {
            self.check_size(entry, form);
        }
    }

    fn report_unknown_field(&mut self, entry: &Entry, table: &FieldTable) {
        let key = entry.key.as_str();
        let owner = match self.owner {
            Owner::Variable => "a variable's",
            Owner::Crd => "a CRD's",
        };
        let mut message = format!("`{key}` has no effect in {owner} {}", table.noun);

        // An extension that only ends in a keyword, as `x-kubernetes-list-type` does, is no typo.
        let known = table.fields(self.owner).map(|(name, _)| name);
        if let Some(suggestion) = nearest(key, known)
            && (suggestion.starts_with("x-") || !key.starts_with("x-"))
        {
            message.push_str(&format!(" (did you mean `{suggestion}`?)"));
        }
        self.warn(entry.key_span, message);
    }

    fn check_size(&mut self, entry: &Entry, form: Form) {
        let Entry { key, value, .. } = entry;
        let (size, max, unit) = match form {
            Form::Text(max) => {
                let text = value.as_str().unwrap_or_default();
                (text.chars().count(), max, "characters")
            }
            Form::Names(max) | Form::List(max) => (value.items().len(), max, "items"),
            _ => return,
        };
        if size > max {
            let message = format!("`{key}` may have at most {max} {unit}, but has {size}");
            self.reject(value.span, message);
        }
    }
}

/// Returns what the value should be, as a noun, if it does not have the form.
fn missed_form(value: &Node, form: Form) -> Option<&'static str> {
    let is_boolean = value.as_bool().is_some();
    let has_type = |kind: SchemaType| value.scalar().is_some_and(|scalar| kind.accepts(scalar));
    // Go decodes a null in a list of strings as an empty string.
    let is_name = |item: &Node| item.as_str().is_some() || item.is_null();

    match form {
        Form::Boolean if !is_boolean => Some("a boolean"),
        Form::Integer if !has_type(SchemaType::Integer) => Some("an integer"),
        Form::Number if !has_type(SchemaType::Number) => Some("a number"),
        Form::Text(_) if value.as_str().is_none() => Some("a string"),
        Form::Names(_) if !value.is_list() || !value.items().iter().all(is_name) => {
            Some("a list of names")
        }
        Form::List(_) | Form::Schemas if !value.is_list() => Some("a list"),
        Form::Schema if !value.is_map() => Some("a schema"),
        Form::SchemaOrBoolean if !value.is_map() && !is_boolean => Some("a schema or a boolean"),
        Form::Object | Form::NamedSchemas if !value.is_map() => Some("an object"),
        _ => None,
    }
}
