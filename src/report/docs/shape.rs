//! What a schema tells the person who has to write a value.

use serde::Serialize;

use crate::schema::Schema;
use crate::value::Value;

/// Types that name one another can have more paths than any page could list.
const MAX_FIELDS: usize = 1000;

const BOUNDS: [&str; 12] = [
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

#[derive(Serialize)]
pub struct Shape<'a> {
    r#type: Option<String>,
    required: bool,
    /// Values are JSON text, so that a template does not take `false` or `0` for absent.
    default: Option<String>,
    example: Option<String>,
    description: Option<&'a str>,
    limits: Vec<Limit>,
}

#[derive(Serialize)]
struct Limit {
    name: String,
    values: Vec<String>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fields<'a> {
    fields: Vec<Field<'a>>,
    has_more_fields: bool,
}

#[derive(Serialize)]
struct Field<'a> {
    path: String,
    #[serde(flatten)]
    shape: Shape<'a>,
}

impl<'a> Shape<'a> {
    pub fn new(schema: Option<&'a Schema>, required: bool) -> Shape<'a> {
        let mut limits = Vec::new();
        schema
            .into_iter()
            .for_each(|schema| add_limits(schema, "", &mut limits));
        Shape {
            r#type: schema.map(Schema::type_label),
            required,
            default: schema
                .and_then(|it| it.default.as_ref())
                .map(Value::to_string),
            example: schema
                .and_then(|it| it.keyword("example"))
                .map(Value::to_string),
            description: schema
                .and_then(Schema::description)
                .map(str::trim)
                .filter(|text| !text.is_empty()),
            limits,
        }
    }
}

fn add_limits(schema: &Schema, prefix: &str, limits: &mut Vec<Limit>) {
    let mut add = |name: &str, values: Vec<String>| {
        limits.extend((!values.is_empty()).then(|| Limit {
            name: format!("{prefix}{name}"),
            values,
        }));
    };
    add(
        "one of",
        schema.choices().iter().map(Value::to_string).collect(),
    );
    for name in BOUNDS {
        let is_set = |keyword| schema.keyword(keyword) == Some(&Value::Bool(true));
        let shown = match name {
            "minimum" if is_set("exclusiveMinimum") => "above",
            "maximum" if is_set("exclusiveMaximum") => "below",
            _ => name,
        };
        add(shown, schema.keyword(name).map(plain).into_iter().collect());
    }
    for rule in schema
        .keyword("x-kubernetes-validations")
        .and_then(Value::as_list)
        .unwrap_or_default()
    {
        add("rule", rule.get("rule").map(plain).into_iter().collect());
    }
    if let Some(inner) = schema.items.as_ref().or(schema.additional.as_ref()) {
        add_limits(inner, "each: ", limits);
    }
}

fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), |text| text.trim().to_owned())
}

impl<'a> Fields<'a> {
    /// At every depth, in the order of the file.
    pub fn of(schema: Option<&'a Schema>) -> Fields<'a> {
        let mut found = Fields::default();
        schema.into_iter().for_each(|schema| found.add(schema, ""));
        found
    }

    fn add(&mut self, schema: &'a Schema, path: &str) {
        for (name, inner) in &schema.properties {
            if self.fields.len() == MAX_FIELDS {
                self.has_more_fields = true;
                return;
            }
            let path = if path.is_empty() {
                name.to_string()
            } else {
                format!("{path}.{name}")
            };
            self.fields.push(Field {
                path: path.clone(),
                shape: Shape::new(Some(inner), schema.requires(name)),
            });
            self.add(inner, &path);
        }
        for inner in schema.items.iter().chain(&schema.additional) {
            self.add(inner, &format!("{path}[*]"));
        }
    }
}
