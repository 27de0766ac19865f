use super::inputs::{self, Inputs};
use super::{Console, Status};
use crate::capi::filter::{self, Allowance, Request};
use crate::error::{Error, Result};
use crate::source::files;

/// Narrow a patch request on standard input to what each template may see
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope filter --patch network class.yaml < request.json > filtered.json")]
pub struct Arguments {
    /// The external patch that the request is for
    #[arg(long, value_name = "NAME")]
    patch: String,
    /// Drop an override that is out of scope, instead of refusing the request
    #[arg(long)]
    drop_out_of_scope: bool,
    #[command(flatten)]
    inputs: Inputs,
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        if self.inputs.paths.iter().any(|path| path.as_os_str() == "-") {
            return Err(Error::input("standard input holds the request, so the class must come from a file"));
        }
        let (project, status) = self.inputs.open(console)?;
        if status != Status::Fine {
            return Err(Error::input("filtered nothing, because an input could not be read"));
        }
        let classes = inputs::classes(&project, "filter --patch")?;
        let text = files::read_limited(std::io::stdin().lock()).and_then(files::decode);
        let text = text.map_err(|error| Error::input(files::cannot_read("the request", &error)))?;
        let mut request = Request::parse(&text)?;
        let strays =
            Allowance::of(filter::class_for(classes, &self.patch, &request)?, &self.patch)?.apply(&mut request)?;
        if !strays.is_empty() && !self.drop_out_of_scope {
            return Err(filter::refusal(&strays));
        }
        strays.iter().for_each(|stray| console.say("warning", format_args!("dropped an override: {stray}")));
        console.print(&(request.to_json() + "\n"))?;
        Ok(Status::Fine)
    }
}
