//! Collects what a policy needs to know about a class: its name, its namespace and its scopes.

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

use super::error::PolicyError;
use crate::capi::model::{Class, Scope};
use crate::value::placeholder;

/// The longest name that a Kubernetes object can have.
pub const MAX_NAME_BYTES: usize = 253;

/// The class that a policy is generated for.
pub struct ScopedClass<'a> {
    pub class: &'a Class,
    /// Without a namespace, the policy applies to classes of this name in all namespaces.
    pub namespace: Option<&'a str>,
    pub variables: Vec<ScopedVariable<'a>>,
}

/// A variable that has a scope.
pub struct ScopedVariable<'a> {
    pub name: &'a str,
    pub scope: &'a Scope,
}

impl<'a> ScopedClass<'a> {
    pub fn new(class: &'a Class, namespace: Option<&'a str>) -> Result<Self, PolicyError> {
        check_scopes_are_readable(class)?;
        Ok(ScopedClass {
            class,
            namespace: namespace.or(class.document.namespace()),
            variables: scoped_variables(class)?,
        })
    }

    /// Returns `varscope.CLASS` or `varscope-NAMESPACE.CLASS`.
    ///
    /// A namespace cannot contain a dot, so two different classes never get the same name.
    pub fn policy_name(&self) -> Result<String, PolicyError> {
        let class_name = self.class.name();
        self.check_class_name(class_name)?;

        let name = match self.namespace {
            Some(namespace) => {
                self.check_namespace(namespace)?;
                format!("varscope-{namespace}.{class_name}")
            }
            None => format!("varscope.{class_name}"),
        };
        Ok(shorten(name))
    }

    fn check_class_name(&self, name: &str) -> Result<(), PolicyError> {
        if name.split('.').all(has_dns_label_syntax) {
            return Ok(());
        }

        let location = Box::new(self.class.document.location());
        let name = name.to_owned();
        if placeholder::occurs_in(&name) {
            Err(PolicyError::PlaceholderInClassName { location, name })
        } else {
            Err(PolicyError::InvalidClassName { location, name })
        }
    }

    fn check_namespace(&self, namespace: &str) -> Result<(), PolicyError> {
        if has_dns_label_syntax(namespace) {
            return Ok(());
        }

        let location = Box::new(self.class.document.location());
        let namespace = namespace.to_owned();
        if placeholder::occurs_in(&namespace) {
            Err(PolicyError::PlaceholderInNamespace {
                location,
                namespace,
            })
        } else {
            Err(PolicyError::InvalidNamespace {
                location,
                namespace,
            })
        }
    }
}

/// Cuts a valid name to the length limit. A hash of the whole name keeps long names distinct.
fn shorten(name: String) -> String {
    if name.len() <= MAX_NAME_BYTES {
        return name;
    }
    let suffix = format!("-{}", HEXLOWER.encode(&Sha256::digest(&name)[..8]));

    // A dash may not follow a dot.
    let prefix = name[..MAX_NAME_BYTES - suffix.len()].trim_end_matches('.');
    format!("{prefix}{suffix}")
}

/// Whether a text is a DNS label, apart from the limit on its length.
fn has_dns_label_syntax(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    !text.is_empty()
        && text.bytes().all(is_allowed)
        && !text.starts_with('-')
        && !text.ends_with('-')
}

/// Fails if a placeholder could hide scopes of any variable.
fn check_scopes_are_readable(class: &Class) -> Result<(), PolicyError> {
    let root = &class.document.root;

    // The annotation on the class has the key of the annotation on a variable, with an `s`.
    let class_annotation = format!("{}s", class.annotation_key);
    let annotation = root.at(&["metadata", "annotations", &class_annotation]);
    let variables = root.at(&["spec", "variables"]);

    for node in annotation.into_iter().chain(variables) {
        if node.is_unknown() {
            let location = Box::new(class.locate(node.span));
            return Err(PolicyError::PlaceholderInScopes { location });
        }
    }
    Ok(())
}

fn scoped_variables(class: &Class) -> Result<Vec<ScopedVariable<'_>>, PolicyError> {
    let mut scoped = Vec::new();
    for (variable_id, variable) in class.variables.iter_enumerated() {
        let name = &variable.name;
        let Some(written_scope) = variable.scope_declarations.first() else {
            continue;
        };
        if placeholder::occurs_in(name) {
            return Err(PolicyError::PlaceholderInVariableName {
                location: Box::new(class.locate(name.span)),
                name: name.to_string(),
            });
        }

        // If two variables have the same name, only one of them is in effect.
        if class.variable_id(name) != Some(variable_id) {
            continue;
        }

        match &variable.scope {
            Some(scope) if !placeholder::occurs_in(&scope.to_string()) => {
                scoped.push(ScopedVariable { name, scope });
            }
            _ => {
                return Err(PolicyError::PlaceholderInScope {
                    location: Box::new(class.locate(written_scope.span)),
                    variable: name.to_string(),
                });
            }
        }
    }
    Ok(scoped)
}
