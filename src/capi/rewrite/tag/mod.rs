//! Decides which variables of a class get which scope tags, and proposes the edits.

mod edits;
mod union;

use edits::{TagSource, TagWriter};
pub use union::{BuiltVariable, inferred_in_all};

use crate::capi::model::{Class, ScopeSyntax, Tag, Variable, VariableId};
use crate::capi::usage::{AnalyzedClass, is_sent_to_validator};
use crate::finding::fix::Edit;
use crate::graph::NodeKind;
use crate::text::Location;
use crate::value::placeholder;

/// A variable to tag.
pub struct TagRequest {
    pub variable: VariableId,
    /// The tags that cover its reads. `None` if a read may be hidden.
    pub tags: Option<Vec<String>>,
}

/// What happens to a tag that the author wrote.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExistingTags {
    Keep,
    Overwrite,
}

/// What tagging one or more classes comes to.
#[derive(Default)]
pub struct Plan {
    pub tags: Vec<PlannedTag>,
    pub remarks: Vec<Remark>,
}

/// The new tags of one variable, with the edits that write them.
pub struct PlannedTag {
    pub variable: String,
    pub location: Location,
    /// The tags, separated by commas.
    pub scope: String,
    pub edits: Vec<Edit>,
    /// Advice for the author, if the tags are written.
    pub advice: Option<String>,
}

/// Something to tell the author about a variable or a class.
pub struct Remark {
    pub location: Location,
    pub message: String,
    /// Whether something should have been tagged, and could not be.
    pub is_refusal: bool,
}

/// Why a variable needs no edit although it has no valid tag.
#[derive(Debug, thiserror::Error)]
enum Untagged {
    #[error("gets no tag: a tag cannot name the worker class that reads it")]
    WorkerClassName,
    #[error("keeps its tag, which is invalid or contains a placeholder")]
    InvalidTag,
    #[error("gets no tag: no patch reads it")]
    Unread,
    #[error(
        "gets no tag: an external patch, a placeholder or an error in the class may hide a read"
    )]
    HiddenRead,
    #[error("gets no tag: a ValidateTopology hook may read it, and a tag could hide it from that")]
    SentToValidator,
    #[error("keeps its tag, because an extension defines its schema")]
    DefinedByExtension,
}

impl Plan {
    /// Adds the variables of one class.
    pub fn add_class(
        &mut self,
        analyzed: &AnalyzedClass,
        requests: Vec<TagRequest>,
        existing: ExistingTags,
    ) {
        let class = &analyzed.class;
        if let Some(lost) = class.lost_tags.first() {
            let name = class.name();
            self.remarks.push(Remark {
                location: class.locate(lost.span),
                message: format!(
                    "class `{name}` gets no tags until this is fixed: {}",
                    lost.message
                ),
                is_refusal: true,
            });
            return;
        }

        let writer = TagWriter::new(class);
        for request in requests {
            let variable = &class.variables[request.variable];
            match plan_variable(analyzed, &writer, request, existing) {
                Ok(tag) => self.tags.extend(tag),
                Err(reason) => self.remarks.push(Remark {
                    location: class.locate(variable.name.span),
                    message: format!("`{}` {reason}", variable.name),
                    is_refusal: false,
                }),
            }
        }
    }
}

/// Says what to write for a variable that cannot be edited, because a build generates its class.
pub fn manual_instruction(class: &Class, variable: &Variable, tags: &[Tag]) -> String {
    let name = &variable.name;
    let key = &class.annotation_key;
    let tags: Vec<String> = tags.iter().map(Tag::to_string).collect();
    let scope = tags.join(", ");

    let addition = if TagWriter::new(class).prefers_schema(variable) {
        format!("`x-metadata: {{annotations: {{{key}: \"{scope}\"}}}}` to its `openAPIV3Schema`")
    } else {
        format!("the line `{name}: {scope}` to the class's annotation `{key}s`")
    };
    format!("`{name}` comes from a build, so it cannot be tagged automatically; add {addition}")
}

/// Returns `None` for a variable that is fine as it is.
fn plan_variable(
    analyzed: &AnalyzedClass,
    writer: &TagWriter,
    request: TagRequest,
    existing: ExistingTags,
) -> Result<Option<PlannedTag>, Untagged> {
    let class = &analyzed.class;
    let variable = &class.variables[request.variable];
    let Some((tags, source)) = choose_tags(class, variable, request.tags, existing)? else {
        return Ok(None);
    };
    let edits = writer.edits(variable, &tags, source);
    let edits = edits.ok_or(Untagged::DefinedByExtension)?;

    let usage = &analyzed.usage;
    let advice = match &usage
        .graph
        .node(usage.variables[request.variable].node)
        .kind
    {
        NodeKind::Input(input) if source == TagSource::Inferred => input.remark.clone(),
        _ => None,
    };
    Ok(Some(PlannedTag {
        variable: variable.name.to_string(),
        location: class.locate(variable.name.span),
        scope: tags.join(", "),
        edits: edits
            .into_iter()
            .map(|edit| class.document.edit(edit))
            .collect(),
        advice,
    }))
}

fn choose_tags(
    class: &Class,
    variable: &Variable,
    inferred: Option<Vec<String>>,
    existing: ExistingTags,
) -> Result<Option<(Vec<String>, TagSource)>, Untagged> {
    let declared = variable.scope.as_ref().map(|scope| scope.names());
    let may_write = existing == ExistingTags::Overwrite || variable.scope_declarations.is_empty();

    if let Some(tags) = &inferred
        && may_write
        && !tags.is_empty()
    {
        if !tags.iter().all(|tag| can_be_written(class, tag)) {
            if declared.is_none() {
                return Err(Untagged::WorkerClassName);
            }
        } else if !declared
            .as_ref()
            .is_some_and(|own| are_same_tags(own, tags))
        {
            return Ok(Some((tags.clone(), TagSource::Inferred)));
        }
    }

    let mut spellings = variable.scope_declarations.iter();
    let has_field = spellings.any(|spelling| spelling.syntax == ScopeSyntax::Field);
    match declared {
        Some(tags) if has_field => Ok(Some((tags, TagSource::ScopeField))),
        Some(_) => Ok(None),
        None if !variable.scope_declarations.is_empty() => Err(Untagged::InvalidTag),
        None if inferred.is_some() => Err(Untagged::Unread),
        None if is_sent_to_validator(class, variable) => Err(Untagged::SentToValidator),
        None => Err(Untagged::HiddenRead),
    }
}

/// The name of a worker class may contain characters that mean something else in a tag.
fn can_be_written(class: &Class, tag: &str) -> bool {
    let is_name_with_star = tag.contains('*') && class.places.iter().any(|place| place.name == tag);
    !is_name_with_star && !tag.contains(',') && tag.trim() == tag && !placeholder::occurs_in(tag)
}

fn are_same_tags(left: &[String], right: &[String]) -> bool {
    left.len() == right.len() && left.iter().all(|tag| right.contains(tag))
}
