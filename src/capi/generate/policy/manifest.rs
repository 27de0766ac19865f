//! The parts of a ValidatingAdmissionPolicy, and the YAML for the policy and its binding.

use crate::capi::model::API_GROUP;
use crate::value::Value;
use crate::yaml::emit;

/// What the API server does with an override outside its scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Mode {
    /// Reject the Cluster
    Deny,
    /// Admit the Cluster, with a warning and an audit annotation
    Warn,
}

/// A ValidatingAdmissionPolicy for the Clusters of one class.
///
/// The API server evaluates all match conditions first, then the validations. It evaluates a
/// variable only when a validation reads it.
pub struct Policy {
    pub name: String,
    pub(super) match_conditions: Vec<NamedExpression>,
    pub(super) variables: Vec<NamedExpression>,
    pub(super) validations: Vec<Validation>,
}

/// A match condition or a variable of a policy.
pub struct NamedExpression {
    pub name: String,
    pub expression: String,
}

/// A condition that a Cluster must meet, with the message for a Cluster that does not.
pub struct Validation {
    pub expression: String,
    pub message_expression: String,
    /// The fallback for when the server discards the computed message, as it does if that
    /// contains a line break.
    pub message: String,
}

impl Policy {
    /// Returns the policy and its binding as two YAML documents. Only the binding has the mode.
    pub fn to_yaml(&self, mode: Mode) -> String {
        let policy = self.document("ValidatingAdmissionPolicy", self.policy_spec());
        let binding = self.document("ValidatingAdmissionPolicyBinding", self.binding_spec(mode));
        format!("{policy}{binding}")
    }

    fn policy_spec(&self) -> Value {
        let cluster_writes = Value::map([
            ("apiGroups", string_list(&[API_GROUP])),
            ("apiVersions", string_list(&["v1beta1", "v1beta2"])),
            ("operations", string_list(&["CREATE", "UPDATE"])),
            ("resources", string_list(&["clusters"])),
        ]);
        let match_constraints = Value::map([("resourceRules", Value::list([cluster_writes]))]);
        let match_conditions = self.match_conditions.iter().map(NamedExpression::to_value);
        let variables = self.variables.iter().map(NamedExpression::to_value);
        let validations = self.validations.iter().map(Validation::to_value);

        Value::map([
            ("failurePolicy", "Fail".into()),
            ("matchConstraints", match_constraints),
            ("matchConditions", Value::list(match_conditions)),
            ("variables", Value::list(variables)),
            ("validations", Value::list(validations)),
        ])
    }

    fn binding_spec(&self, mode: Mode) -> Value {
        let actions = match mode {
            Mode::Deny => string_list(&["Deny"]),
            Mode::Warn => string_list(&["Warn", "Audit"]),
        };
        Value::map([
            ("policyName", self.name.as_str().into()),
            ("validationActions", actions),
        ])
    }

    fn document(&self, kind: &str, spec: Value) -> String {
        let labels = Value::map([("app.kubernetes.io/managed-by", "varscope".into())]);
        let metadata = Value::map([("name", self.name.as_str().into()), ("labels", labels)]);
        let object = Value::map([
            ("apiVersion", "admissionregistration.k8s.io/v1".into()),
            ("kind", kind.into()),
            ("metadata", metadata),
            ("spec", spec),
        ]);
        format!("---\n{}", emit::to_string(&object))
    }
}

impl NamedExpression {
    pub fn new(name: impl Into<String>, expression: impl Into<String>) -> NamedExpression {
        NamedExpression {
            name: name.into(),
            expression: expression.into(),
        }
    }

    fn to_value(&self) -> Value {
        Value::map([
            ("name", self.name.as_str().into()),
            ("expression", self.expression.as_str().into()),
        ])
    }
}

impl Validation {
    fn to_value(&self) -> Value {
        Value::map([
            ("expression", self.expression.as_str().into()),
            ("messageExpression", self.message_expression.as_str().into()),
            ("message", self.message.as_str().into()),
        ])
    }
}

fn string_list(strings: &[&str]) -> Value {
    Value::list(strings.iter().copied().map(Value::from))
}
