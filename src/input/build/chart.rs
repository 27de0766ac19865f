//! Lists what goes into a Helm chart.

use super::{Recipe, boundary, real};
use crate::input::files::File;

pub fn read(head: &File) -> Option<Recipe> {
    let (folder, boundary) = (head.path().parent()?, boundary(head));
    let folder = if folder.as_os_str().is_empty() {
        std::path::Path::new(".")
    } else {
        folder
    };
    let mut recipe = Recipe {
        head: head.clone(),
        is_chart: true,
        values: Vec::new(),
        parts: Vec::new(),
        is_plain: false,
        refusal: None,
    };
    let mut walker = ignore::WalkBuilder::new(folder);
    walker
        .standard_filters(false)
        .follow_links(true)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(|entry| entry.file_name() != ".git");
    for entry in walker.build().flatten() {
        let inside = entry.path().strip_prefix(folder).ok()?;
        if entry.path_is_symlink() && !real(entry.path()).starts_with(&boundary) {
            recipe.refusal = Some(format!(
                "`{}` is a link to outside the repository",
                inside.display()
            ));
            break;
        }
        let is_template = inside.iter().any(|part| part == "templates");
        if entry.path().is_file()
            && (is_template || inside.ends_with("Chart.yaml") || inside.ends_with("values.yaml"))
        {
            recipe.parts.push(head.sibling(&inside.to_string_lossy()));
        }
    }
    Some(recipe)
}
