use std::collections::BTreeMap;

use super::inputs::{self, Inputs};
use super::{Console, Status};
use crate::capi::generate::policy::{Mode, Policy};
use crate::capi::rules::tags::scope_invalid;
use crate::capi::usage::AnalyzedClass;
use crate::error::{Error, Result};
use crate::finding::Diagnostic;

/// Print a ValidatingAdmissionPolicy that refuses overrides outside their scope
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope policy --mode warn --namespace platform class.yaml | kubectl apply --server-side -f -
  varscope policy --namespace platform classes/ > policies.yaml")]
pub struct Arguments {
    /// What the API server does with an override outside its scope
    #[arg(long, value_enum, default_value = "deny")]
    mode: Mode,
    /// Only this class [default: a policy for each class]
    #[arg(long, value_name = "NAME")]
    class: Option<String>,
    /// The namespace that the class is in [default: the one in its file]
    #[arg(long, short, value_name = "NAME")]
    namespace: Option<String>,
    /// For a class without a namespace: hold for its namesakes in every namespace
    #[arg(long, short = 'A', conflicts_with = "namespace")]
    all_namespaces: bool,
    #[command(flatten)]
    inputs: Inputs,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let (analysis, status) = self.inputs.open(console)?;
        if status != Status::Fine {
            console.say("error", "wrote no policy, because an input is broken");
            return Ok(status);
        }
        let all = inputs::classes(&analysis, "policy")?;
        let is_chosen = |it: &&AnalyzedClass| {
            self.class
                .as_deref()
                .is_none_or(|name| it.class.name() == name)
        };
        let chosen: Vec<&AnalyzedClass> = all.iter().filter(is_chosen).collect();
        if let ([], Some(name)) = (&chosen[..], &self.class) {
            return Err(inputs::not_among(
                "class",
                name,
                all.iter().map(|analyzed| analyzed.class.name()),
            ));
        }
        let mut faults = Vec::new();
        chosen
            .iter()
            .for_each(|analyzed| scope_invalid::check(analyzed, &mut faults));
        if !faults.is_empty() {
            faults.sort_by(Diagnostic::order);
            console.explain(&faults);
            console.say("error", "wrote no policy, because a tag is faulty or lost");
            return Ok(Status::Faulty);
        }
        let mut policies = BTreeMap::new();
        for AnalyzedClass { class, .. } in chosen {
            let (policy, name) = (Policy::of(class, self.namespace.as_deref())?, class.name());
            if self.namespace.is_none()
                && class.document.namespace().is_none()
                && !self.all_namespaces
            {
                return Err(Error::input(format!(
                    "{}: class `{name}` has no namespace; pass `--namespace`, or `--all-namespaces` for every class of that name",
                    class.document.location()
                )));
            }
            if let Some((earlier, _)) = policies.insert(policy.name.clone(), (class, policy)) {
                let (a, b) = (earlier.document.location(), class.document.location());
                return Err(Error::input(format!(
                    "{a} and {b} both define class `{name}`; pass only one"
                )));
            }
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
            if class.incomplete {
                console.say(
                    "warning",
                    format!(
                        "a part of class `{name}` cannot be read, so its policy may lack scopes"
                    ),
                );
            }
        }
        console.print(
            &policies
                .values()
                .map(|(_, policy)| policy.to_yaml(self.mode))
                .collect::<String>(),
        )?;
        Ok(Status::Fine)
    }
}
