//! The `policy` command, which prints an admission policy that enforces scopes.

use std::collections::BTreeMap;

use super::inputs::{self, Inputs};
use super::{Console, Status};
use crate::capi::generate::policy::{self, Mode, Policy};
use crate::capi::model::Class;
use crate::capi::rules::tags::scope_invalid;
use crate::capi::usage::AnalyzedClass;
use crate::error::{Error, Result};
use crate::finding::Diagnostic;

/// Print a ValidatingAdmissionPolicy that rejects overrides outside their scope
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope policy --mode warn --namespace platform class.yaml | kubectl apply --server-side -f -
  varscope policy --namespace platform classes/ > policies.yaml")]
pub struct Arguments {
    /// What the API server does with an override outside its scope
    #[arg(long, value_enum, default_value = "deny")]
    mode: Mode,
    /// Generate a policy only for this class [default: a policy for each class]
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    /// The namespace of the class [default: its metadata.namespace]
    #[arg(long, short, value_name = "NAME")]
    namespace: Option<String>,
    /// If a class has no namespace, apply its policy to classes of that name in all namespaces
    #[arg(long, short = 'A', conflicts_with = "namespace")]
    all_namespaces: bool,
    #[command(flatten)]
    inputs: Inputs,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let (analysis, status) = self.inputs.open(console)?;
        if status != Status::Fine {
            console.say(
                "error",
                "cannot generate a policy because an input has errors",
            );
            return Ok(status);
        }
        let classes = self.select_classes(inputs::classes(&analysis, "policy")?)?;

        // A policy from a misspelt scope would silently enforce something else.
        let mut scope_errors = Vec::new();
        for analyzed in &classes {
            scope_invalid::check(analyzed, &mut scope_errors);
        }
        if !scope_errors.is_empty() {
            scope_errors.sort_by(Diagnostic::order);
            console.explain(&scope_errors);
            console.say(
                "error",
                "cannot generate a policy because a scope is invalid or has been lost",
            );
            return Ok(Status::Faulty);
        }

        // All policies are generated first, so that an error leaves no partial output to apply.
        for policy in self.generate_policies(&classes, console)? {
            console.print(&policy.to_yaml(self.mode))?;
        }
        Ok(Status::Fine)
    }

    /// Returns the classes that `--class` names, or all of them.
    fn select_classes<'a>(&self, all: &'a [AnalyzedClass]) -> Result<Vec<&'a AnalyzedClass>> {
        let mut selected: Vec<&AnalyzedClass> = all.iter().collect();
        let Some(name) = &self.class else {
            return Ok(selected);
        };

        selected.retain(|analyzed| analyzed.class.name() == name);
        if selected.is_empty() {
            let known = all.iter().map(|analyzed| analyzed.class.name());
            return Err(inputs::not_among("class", name, known));
        }
        Ok(selected)
    }

    /// Generates one policy for each class, sorted by the name of the policy.
    fn generate_policies(
        &self,
        classes: &[&AnalyzedClass],
        console: &mut Console,
    ) -> Result<Vec<Policy>> {
        let mut policies = Vec::new();
        let mut class_by_policy_name = BTreeMap::new();
        for AnalyzedClass { class, .. } in classes {
            let policy = policy::generate(class, self.namespace.as_deref())?;
            self.require_namespace(class)?;

            if let Some(earlier) = class_by_policy_name.insert(policy.name.clone(), class) {
                return Err(Error::input(format!(
                    "{} and {} both define class `{}`; pass only one",
                    earlier.document.location(),
                    class.document.location(),
                    class.name()
                )));
            }
            warn_about_missing_scopes(class, console);
            policies.push(policy);
        }

        policies.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(policies)
    }

    /// A policy without a namespace also applies to other teams' classes, so it must be asked for.
    fn require_namespace(&self, class: &Class) -> Result<()> {
        if self.all_namespaces || self.namespace.is_some() || class.document.namespace().is_some() {
            return Ok(());
        }
        Err(Error::input(format!(
            "{}: class `{}` has no namespace; pass `--namespace`, or `--all-namespaces` for every \
             class of that name",
            class.document.location(),
            class.name()
        )))
    }
}

fn warn_about_missing_scopes(class: &Class, console: &mut Console) {
    let name = class.name();
    if class
        .variables
        .iter()
        .all(|variable| variable.scope.is_none())
    {
        console.say(
            "warning",
            format!("class `{name}` has no scopes, so its policy admits every override"),
        );
    }
    if class.is_incomplete {
        console.say(
            "warning",
            format!("part of class `{name}` cannot be read, so its policy may miss scopes"),
        );
    }
}
