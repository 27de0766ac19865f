//! Collects the fields of a definition that hold expressions.

use super::expression::{Field, Section};
use super::resource::Resource;
use crate::lang::cel::Bindings;
use crate::value::{Path, Step};
use crate::yaml::{Entry, Node};

/// The prefixes of kro's own functions, as in `json.marshal`.
const LIBRARIES: [&str; 3] = ["hash", "json", "random"];

/// Returns the fields of each resource in turn, and then those of the status. It also records in
/// each resource where its own fields are.
pub fn collect<'a>(resources: &mut [Resource<'a>], status: &'a [Entry]) -> Vec<Field<'a>> {
    let scope = global_scope(resources);
    let mut fields = Vec::new();

    for (index, resource) in resources.iter_mut().enumerate() {
        let start = fields.len();
        add_resource_fields(resource, index, &scope, &mut fields);
        resource.fields = start..fields.len();
    }

    for entry in status {
        if entry.key == "conditions" && entry.value.is_list() {
            for condition in entry.value.items() {
                fields.push(Field::new(condition, None, Section::Condition, &scope));
            }
        } else {
            visit_scalars(&entry.value, &mut Path::default(), &mut |node, _| {
                fields.push(Field::new(node, None, Section::Status, &scope));
            });
        }
    }
    fields
}

/// Returns the scope of the expressions outside templates.
fn global_scope(resources: &[Resource]) -> Bindings {
    let mut scope = Bindings::default();
    scope.constructors = &["newCondition"];
    scope.libraries.extend(LIBRARIES);

    // A resource may have the name of a library. A method call on that name belongs to the
    // resource only if the resource is a list, because an object has no methods.
    scope.libraries.retain(|name| {
        !resources
            .iter()
            .any(|resource| resource.is_list && resource.id == *name)
    });
    scope
}

/// Adds the fields of one resource. The rules rely on the order: `includeWhen` comes first, and
/// the body last.
fn add_resource_fields<'a>(
    resource: &Resource<'a>,
    index: usize,
    scope: &Bindings,
    fields: &mut Vec<Field<'a>>,
) {
    let owner = Some(index);
    for section in [Section::IncludeWhen, Section::ReadyWhen] {
        for condition in resource.node.items_at(&[section.key()]) {
            fields.push(Field::new(condition, owner, section, scope));
        }
    }

    let mut body_scope = scope.clone();
    for variable in &resource.variables {
        let list = Field::new(&variable.value, owner, Section::ForEach, scope);
        // A variable named `schema` is reported as reserved, and does not hide the instance.
        if variable.key != "schema" {
            let item = list.trees().next().and_then(|tree| scope.item_of(tree));
            body_scope.bind(variable.key.clone(), item);
        }
        fields.push(list);
    }

    let Some(body) = resource.body else {
        return;
    };
    let section = if resource.is_external {
        Section::ExternalRef
    } else {
        Section::Template
    };
    visit_scalars(body, &mut Path::default(), &mut |node, path| {
        if node.as_str().is_some_and(|text| text.contains("${")) {
            let mut field = Field::new(node, owner, section, &body_scope);
            field.path = path.clone();
            fields.push(field);
        }
    });
}

/// Calls `visit` with each scalar in `node`, and with the scalar's path.
fn visit_scalars<'a>(node: &'a Node, path: &mut Path, visit: &mut impl FnMut(&'a Node, &Path)) {
    if node.scalar().is_some() {
        visit(node, path);
        return;
    }
    for (index, item) in node.items().iter().enumerate() {
        path.0.push(Step::Index(index));
        visit_scalars(item, path, visit);
        path.0.pop();
    }
    for entry in node.entries() {
        path.0.push(Step::Key(entry.key.clone()));
        visit_scalars(&entry.value, path, visit);
        path.0.pop();
    }
}
