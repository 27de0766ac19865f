//! A ValidatingAdmissionPolicy that makes the API server refuse overrides outside their scope.

mod expressions;
mod literal;
#[cfg(test)]
mod tests;

use sha2::{Digest, Sha256};

use crate::capi::model::{Class, GROUP, Scope, Variable};
use crate::error::{Error, Result};
use crate::value::{Value, placeholder};
use crate::yaml::emit;

/// The API server parses no longer expression.
const LONGEST_EXPRESSION: usize = 100_000;
const LONGEST_NAME: usize = 253;

/// What the API server does with an override outside its scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Mode {
    /// Refuse the Cluster
    Deny,
    /// Admit the Cluster, with a warning and an audit annotation
    Warn,
}

pub struct Policy {
    pub name: String,
    /// In the order in which the server evaluates them: all conditions, and the variables that a validation reads.
    conditions: Vec<Named>,
    variables: Vec<Named>,
    validations: Vec<Validation>,
}

struct Named {
    name: String,
    expression: String,
}

struct Validation {
    expression: String,
    message_expression: String,
    /// For when the server rejects the computed message, as it does one with a line break.
    message: String,
}

/// The class that a policy is for.
struct GuardedClass<'a> {
    class: &'a Class,
    /// Without one, the policy holds for a class of this name in any namespace.
    namespace: Option<&'a str>,
    tagged: Vec<(&'a Variable, &'a Scope)>,
}

impl Policy {
    /// The class must have no `scope-invalid` finding. `namespace` outranks the one in its file.
    pub fn of(class: &Class, namespace: Option<&str>) -> Result<Policy> {
        let namespace = namespace.or(class.document.namespace());
        let subject = GuardedClass {
            class,
            namespace,
            tagged: tagged(class)?,
        };
        let policy = expressions::policy(subject.policy_name()?, &subject);
        match policy
            .variables
            .iter()
            .find(|variable| variable.expression.len() > LONGEST_EXPRESSION)
        {
            None => Ok(policy),
            Some(Named { name, expression }) => Err(Error::input(format!(
                "{}: the scopes of class `{}` do not fit a policy: its table `{name}` has {} characters, and the API \
                 server takes {LONGEST_EXPRESSION}",
                class.document.location(),
                class.name(),
                expression.len()
            ))),
        }
    }

    /// The policy and its binding. Only the binding depends on the mode.
    pub fn to_yaml(&self, mode: Mode) -> String {
        let words = |words: &[&str]| Value::list(words.iter().map(|&word| word.into()));
        let named = |all: &[Named]| {
            let entry = |it: &Named| {
                Value::map([
                    ("name", (*it.name).into()),
                    ("expression", (*it.expression).into()),
                ])
            };
            Value::list(all.iter().map(entry))
        };
        let clusters = Value::map([
            ("apiGroups", words(&[GROUP])),
            ("apiVersions", words(&["v1beta1", "v1beta2"])),
            ("operations", words(&["CREATE", "UPDATE"])),
            ("resources", words(&["clusters"])),
        ]);
        let validations = self.validations.iter().map(|it| {
            Value::map([
                ("expression", (*it.expression).into()),
                ("messageExpression", (*it.message_expression).into()),
                ("message", (*it.message).into()),
            ])
        });
        let policy = Value::map([
            ("failurePolicy", "Fail".into()),
            (
                "matchConstraints",
                Value::map([("resourceRules", Value::list([clusters]))]),
            ),
            ("matchConditions", named(&self.conditions)),
            ("variables", named(&self.variables)),
            ("validations", Value::list(validations)),
        ]);
        let actions = match mode {
            Mode::Deny => words(&["Deny"]),
            Mode::Warn => words(&["Warn", "Audit"]),
        };
        let binding = Value::map([
            ("policyName", (*self.name).into()),
            ("validationActions", actions),
        ]);
        self.document("ValidatingAdmissionPolicy", policy)
            + &self.document("ValidatingAdmissionPolicyBinding", binding)
    }

    fn document(&self, kind: &str, spec: Value) -> String {
        let labels = Value::map([("app.kubernetes.io/managed-by", "varscope".into())]);
        let object = Value::map([
            ("apiVersion", "admissionregistration.k8s.io/v1".into()),
            ("kind", kind.into()),
            (
                "metadata",
                Value::map([("name", (*self.name).into()), ("labels", labels)]),
            ),
            ("spec", spec),
        ]);
        format!("---\n{}", emit::to_string(&object))
    }
}

impl GuardedClass<'_> {
    /// `varscope.CLASS` or `varscope-NAMESPACE.CLASS`. A namespace holds no dot, so no two classes share a name.
    fn policy_name(&self) -> Result<String> {
        let refuse = |what: &str, text: &str, advice: &str| {
            let cause = if placeholder::occurs_in(text) {
                advice
            } else {
                "is not a valid Kubernetes name"
            };
            Err(Error::input(format!(
                "{}: the class's {what} `{text}` {cause}",
                self.class.document.location()
            )))
        };
        let class = self.class.name();
        if !class.split('.').all(is_label) {
            return refuse("name", class, "is not known; fill it in with `--set`");
        }
        let name = match self.namespace {
            None => format!("varscope.{class}"),
            Some(namespace) if is_label(namespace) => format!("varscope-{namespace}.{class}"),
            Some(namespace) => {
                return refuse("namespace", namespace, "is not known; pass `--namespace`");
            }
        };
        if name.len() <= LONGEST_NAME {
            return Ok(name);
        }
        let digest = data_encoding::HEXLOWER.encode(&Sha256::digest(&name)[..8]);
        Ok(format!(
            "{}-{digest}",
            name[..LONGEST_NAME - 1 - digest.len()].trim_end_matches('.')
        ))
    }
}

fn is_label(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    !text.is_empty()
        && text.bytes().all(is_allowed)
        && !text.starts_with('-')
        && !text.ends_with('-')
}

/// The variables that have a scope. The server sees real names only, so a placeholder in one would match nothing.
fn tagged(class: &Class) -> Result<Vec<(&Variable, &Scope)>> {
    let unknown = |span, what: String| {
        Err(Error::input(format!(
            "{}: {what} is not known; fill in its placeholder with `--set`",
            class.locate(span)
        )))
    };
    let root = &class.document.root;
    let annotation = root.at(&[
        "metadata",
        "annotations",
        &format!("{}s", class.annotation_key),
    ]);
    let holders = annotation
        .into_iter()
        .chain(root.at(&["spec", "variables"]));
    if let Some(node) = holders
        .into_iter()
        .find(|node| node.as_str().is_some_and(placeholder::occurs_in))
    {
        return unknown(node.span, "a scope".to_owned());
    }
    let mut found = Vec::new();
    for (index, variable) in class.variables.iter_enumerated() {
        let (name, Some(spelling)) = (&variable.name, variable.spellings.first()) else {
            continue;
        };
        match &variable.scope {
            _ if placeholder::occurs_in(name) => {
                return unknown(name.span, format!("the name `{name}`"));
            }
            _ if class.variable_id(name) != Some(index) => {}
            Some(scope) if !placeholder::occurs_in(&scope.to_string()) => {
                found.push((variable, scope))
            }
            _ => return unknown(spelling.span, format!("the scope of `{name}`")),
        }
    }
    Ok(found)
}
