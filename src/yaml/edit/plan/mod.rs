//! Works out the text edits for one field edit. Nothing here changes or parses the text.
//!
//! A function returns `None` for a layout that it cannot edit.

mod insert;
mod list;
mod planner;
mod relocate;
mod remove;
mod set;

pub use planner::Plan;
use planner::Planner;

use super::field_edit::FieldEdit;
use super::layout::Layout;

pub fn plan(layout: &Layout, edit: &FieldEdit) -> Option<Plan> {
    let mut planner = Planner {
        layout,
        plan: Plan::default(),
        carried: 0..0,
    };
    match edit {
        FieldEdit::Set(path, value) => planner.set(path, value)?,
        FieldEdit::Remove(path) => planner.remove(path)?,
        FieldEdit::Move(from, to) => planner.move_field(from, to)?,
        FieldEdit::ListEntries(path) => planner.list_entries(path)?,
        FieldEdit::SetInString { .. } => return None,
    }
    Some(planner.plan)
}
