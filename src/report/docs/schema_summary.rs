//! Extracts from a schema what someone needs to know in order to write a value for it.

use serde::Serialize;

use crate::schema::Schema;
use crate::value::Value;

/// How many fields are listed for one variable. Types that refer to each other can have more
/// paths than any page could show.
const MAX_FIELDS: usize = 1000;

/// The keywords that are shown as limits, in the order in which they are shown.
const LIMIT_KEYWORDS: [&str; 12] = [
    "format",
    "pattern",
    "minimum",
    "maximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "uniqueItems",
    "minProperties",
    "maxProperties",
];

/// The type, default and limits of a variable or of one of its fields.
///
/// Values are JSON text, so that a template's `#if` does not treat `false` or `0` as absent.
#[derive(Clone, Default, Serialize)]
pub struct SchemaSummary<'a> {
    #[serde(rename = "type")]
    pub type_label: Option<String>,
    pub required: bool,
    pub default: Option<String>,
    pub example: Option<String>,
    pub description: Option<&'a str>,
    pub limits: Vec<Limit>,
}

/// One restriction on a value, such as `maxLength` with the value `63`.
#[derive(Clone, Serialize)]
pub struct Limit {
    name: String,
    values: Vec<String>,
}

/// The fields of a schema at every depth, in the order of the file.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NestedFields<'a> {
    fields: Vec<Field<'a>>,
    has_more_fields: bool,
    /// Whether any of the fields has a default.
    has_field_defaults: bool,
    /// Whether any of the fields has a description or a limit.
    has_field_notes: bool,
}

#[derive(Serialize)]
struct Field<'a> {
    path: String,
    #[serde(flatten)]
    schema: SchemaSummary<'a>,
}

impl SchemaSummary<'_> {
    /// Summarizes a schema. `required` is left false, because only the parent knows it.
    pub fn new(schema: &Schema) -> SchemaSummary<'_> {
        let mut limits = Vec::new();
        collect_limits(schema, "", &mut limits);
        let description = schema.description().map(str::trim);

        SchemaSummary {
            type_label: Some(schema.type_label()),
            required: false,
            default: schema.default.as_ref().map(Value::to_string),
            example: schema.keyword("example").map(Value::to_string),
            description: description.filter(|text| !text.is_empty()),
            limits,
        }
    }
}

/// Collects the limits of a schema, and those on the items or values of a collection.
fn collect_limits(schema: &Schema, prefix: &str, limits: &mut Vec<Limit>) {
    let mut add = |name: &str, values: Vec<String>| {
        let name = format!("{prefix}{name}");
        limits.push(Limit { name, values });
    };

    if !schema.enum_values().is_empty() {
        add(
            "one of",
            schema.enum_values().iter().map(Value::to_string).collect(),
        );
    }
    for keyword in LIMIT_KEYWORDS {
        if let Some(value) = schema.keyword(keyword) {
            add(limit_name(schema, keyword), vec![unquoted(value)]);
        }
    }
    let validations = schema.keyword("x-kubernetes-validations");
    for validation in validations.and_then(Value::as_list).unwrap_or_default() {
        if let Some(rule) = validation.get("rule") {
            add("rule", vec![unquoted(rule)]);
        }
    }

    if let Some(element) = schema
        .items
        .as_ref()
        .or(schema.additional_properties.as_ref())
    {
        collect_limits(element, "each: ", limits);
    }
}

fn limit_name(schema: &Schema, keyword: &'static str) -> &'static str {
    // In OpenAPI 3.0, `exclusiveMinimum` is a flag that changes the meaning of `minimum`.
    let is_true = |flag: &str| schema.keyword(flag) == Some(&Value::Bool(true));
    match keyword {
        "minimum" if is_true("exclusiveMinimum") => "above",
        "maximum" if is_true("exclusiveMaximum") => "below",
        _ => keyword,
    }
}

/// Returns the text of a string, or the JSON of any other value.
fn unquoted(value: &Value) -> String {
    match value.as_str() {
        Some(text) => text.trim().to_owned(),
        None => value.to_string(),
    }
}

impl<'a> NestedFields<'a> {
    pub fn new(schema: &'a Schema) -> NestedFields<'a> {
        let mut fields = NestedFields::default();
        fields.collect(schema, "");

        for Field { schema, .. } in &fields.fields {
            fields.has_field_defaults |= schema.default.is_some();
            fields.has_field_notes |= schema.description.is_some() || !schema.limits.is_empty();
        }
        fields
    }

    fn collect(&mut self, schema: &'a Schema, path: &str) {
        for (name, property) in &schema.properties {
            if self.fields.len() == MAX_FIELDS {
                self.has_more_fields = true;
                return;
            }

            let property_path = if path.is_empty() {
                name.to_string()
            } else {
                format!("{path}.{name}")
            };
            self.fields.push(Field {
                path: property_path.clone(),
                schema: SchemaSummary {
                    required: schema.requires(name),
                    ..SchemaSummary::new(property)
                },
            });
            self.collect(property, &property_path);
        }

        for element in schema.items.iter().chain(&schema.additional_properties) {
            self.collect(element, &format!("{path}[*]"));
        }
    }
}
