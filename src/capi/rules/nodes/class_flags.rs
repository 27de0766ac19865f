//! Finds the rejected flags of a class from the class alone, for `flag-unknown`.
//!
//! Rendering finds only what the given Clusters reach, and most published Clusters have a
//! placeholder for their version. So for each version, this module looks at each template as it is
//! written, and at the value of each operation that may run on it.

use rustc_hash::FxHashMap;

use crate::capi::api::nodes::{self, NodeProblem, RejectedFlag};
use crate::capi::explore;
use crate::capi::model::{
    Action, Class, Cluster, Expression, Operation, OperationId, PlaceId, ValueSource, builtins,
};
use crate::capi::topology::{self, Builtins};
use crate::input::Document;
use crate::schema::sample;
use crate::value::{Map, Path, Pointer, Step, Text, Value};

/// A version of Kubernetes, as its major, minor and patch numbers.
pub type KubernetesVersion = [u64; 3];

/// A rejected flag, and what puts it into a template.
pub struct FlagSite {
    pub rejected: RejectedFlag,
    /// An index into the class's templates.
    pub template: usize,
    /// `None` if the template has the flag as it is written.
    pub operation: Option<OperationId>,
}

/// Returns the flags that any of `versions` rejects, once for each version.
pub fn find(class: &Class, versions: &[KubernetesVersion]) -> Vec<FlagSite> {
    let mut sites = Vec::new();
    for (index, template) in class.templates.iter().enumerate() {
        if nodes::flag_lists(&template.kind).is_empty() {
            continue;
        }

        let operations = operations_on_flags(class, index);
        let samples = Samples::new(class, template.place, &operations);
        for &version in versions {
            let search = Search {
                class,
                template: index,
                minor: version[1],
                samples: samples.with_version(class, template.place, version),
            };
            search.run(&operations, &mut sites);
        }
    }
    sites
}

/// The operations that write to a list of flags of a template, or to anything around one.
fn operations_on_flags(class: &Class, template: usize) -> Vec<OperationId> {
    let mut lists = Vec::new();
    for list in nodes::flag_lists(&class.templates[template].kind) {
        let keys = nodes::SETTINGS_PATH.split('.').chain(list.path.split('.'));
        lists.push(Pointer(keys.map(Text::from).collect()));
    }

    let mut operations = Vec::new();
    for operation in class.operations_on(template) {
        let pointer = &class.operations[operation].pointer;
        if lists.iter().any(|list| list.overlaps(pointer)) {
            operations.push(operation);
        }
    }
    operations
}

/// The data on which the expressions of those operations are evaluated.
#[derive(Clone)]
struct Samples {
    /// The variables that have defaults. Real Clusters have these values.
    defaults: Value,
    /// Every variable, with a generated value.
    generated: Value,
}

impl Samples {
    fn new(class: &Class, place: PlaceId, operations: &[OperationId]) -> Samples {
        let mut defaults = Map::new();
        let mut generated = Map::new();
        let mut reads_builtin = false;

        for path in inputs_of(class, operations) {
            let name = path.first_key();
            reads_builtin |= name.is_none_or(|name| name == builtins::NAME);
            let Some(variable) = name.and_then(|name| class.inline_variable(name)) else {
                continue;
            };
            if generated.contains(&variable.name) {
                continue;
            }

            if let Some(default) = &variable.default {
                defaults.insert(variable.name.text.clone(), default.clone());
            }
            if let Some(value) = sample::full(&variable.schema) {
                generated.insert(variable.name.text.clone(), value);
            }
        }

        if reads_builtin && let Some(builtin) = sample_builtin(class, place) {
            defaults.insert(builtins::NAME, builtin.clone());
            generated.insert(builtins::NAME, builtin);
        }
        Samples {
            defaults: defaults.into(),
            generated: generated.into(),
        }
    }

    fn with_version(&self, class: &Class, place: PlaceId, version: KubernetesVersion) -> Samples {
        let [major, minor, patch] = version;
        let text = Value::from(format!("v{major}.{minor}.{patch}"));
        let section = class.places[place].kind.name();

        let mut samples = self.clone();
        for data in [&mut samples.defaults, &mut samples.generated] {
            let of_cluster = [builtins::NAME, "cluster", "topology", "version"];
            data.set_at(&of_cluster, text.clone());
            data.set_at(&[builtins::NAME, section, "version"], text.clone());
        }
        samples
    }
}

/// What the values and the `enabledIf` of some operations read.
fn inputs_of<'a>(class: &'a Class, operations: &[OperationId]) -> Vec<&'a Path> {
    let mut inputs = Vec::new();
    for &operation in operations {
        let operation = &class.operations[operation];
        let enabled_if = class.patches[operation.patch].enabled_if;
        for expression in operation.expression().into_iter().chain(enabled_if) {
            inputs.extend(&class.expressions[expression].inputs);
        }
    }
    inputs
}

/// The value of `builtin` on the control plane or a worker class of a generated Cluster.
fn sample_builtin(class: &Class, place: PlaceId) -> Option<Value> {
    let mut workers = Vec::new();
    if class.places[place].kind.is_worker() {
        workers.push(place);
    }
    let document = Document::generated(
        "",
        &explore::cluster_skeleton(class, &workers),
        class.text_mode(),
    )?;
    let cluster = Cluster::read(&document)?;

    let last_group = cluster.groups.len().checked_sub(1);
    let everything = [Path::default()];
    Some(Builtins::new(class, &cluster).for_place(place, last_group, &everything))
}

/// Whether a patch runs, for a Cluster of which only the version is known.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Enabled {
    Never,
    Sometimes,
    Always,
}

/// The search in one template, for one version.
struct Search<'a> {
    class: &'a Class,
    template: usize,
    minor: u64,
    samples: Samples,
}

/// A flag in the template as patched so far.
struct PlacedSite {
    site: FlagSite,
    pointer: Pointer,
}

impl Search<'_> {
    fn run(&self, operations: &[OperationId], sites: &mut Vec<FlagSite>) {
        let class = self.class;
        let mut found = match &class.templates[self.template].stored {
            Some(stored) => self.sites_in(&stored.object, None),
            None => Vec::new(),
        };

        let mut enabled_by_patch = FxHashMap::default();
        for &operation_id in operations {
            let operation = &class.operations[operation_id];
            let enabled = *enabled_by_patch
                .entry(operation.patch)
                .or_insert_with(|| self.is_enabled(operation.patch));
            if enabled == Enabled::Never {
                continue;
            }

            // A removal behind a variable is the author's switch for the versions that need it.
            let is_removal = operation.action == Some(Action::Remove);
            if (is_removal || enabled == Enabled::Always) && !operation.pointer.is_insertion() {
                found.retain(|placed| !placed.pointer.starts_with(&operation.pointer));
            }
            if !is_removal {
                found.extend(self.sites_written_by(operation_id));
            }
        }
        sites.extend(found.into_iter().map(|placed| placed.site));
    }

    fn is_enabled(&self, patch: usize) -> Enabled {
        let Some(enabled_if) = self.class.patches[patch].enabled_if else {
            return Enabled::Always;
        };
        let enabled_if = &self.class.expressions[enabled_if];
        let is_true_on = |data| topology::value_of(enabled_if, data) == Some(Value::Bool(true));
        let is_true = is_true_on(&self.samples.defaults) || is_true_on(&self.samples.generated);

        // Without a test of the version, some Cluster of this version can enable the patch.
        if !enabled_if.inputs.iter().any(includes_version) {
            Enabled::Sometimes
        } else if is_true {
            Enabled::Always
        } else {
            Enabled::Never
        }
    }

    fn sites_written_by(&self, operation_id: OperationId) -> Vec<PlacedSite> {
        let operation = &self.class.operations[operation_id];
        let sites_in_value = |value: Option<Value>| match value {
            Some(value) => self.sites_in(&template_with(operation, value), Some(operation_id)),
            None => Vec::new(),
        };

        let expression = match &operation.value {
            ValueSource::None => return Vec::new(),
            ValueSource::Constant(value) => return sites_in_value(Some(value.clone())),
            ValueSource::Expression(index) => &self.class.expressions[*index],
        };
        let mut sites = sites_in_value(topology::value_of(expression, &self.samples.defaults));
        // Go prints `<no value>` for a variable that has no default.
        sites.retain(|placed| !placed.site.rejected.word.contains('<'));

        let generated = topology::value_of(expression, &self.samples.generated);
        for placed in sites_in_value(generated) {
            if is_written_in(operation, expression, &placed.site.rejected.word) {
                sites.push(placed);
            }
        }
        sites
    }

    fn sites_in(&self, object: &Value, operation: Option<OperationId>) -> Vec<PlacedSite> {
        let kind = &self.class.templates[self.template].kind;
        let mut sites = Vec::new();
        for (problem, error) in
            nodes::find_flag_problems(kind, object, self.class.text_mode(), self.minor)
        {
            if let NodeProblem::UnknownFlag(rejected) = problem {
                let site = FlagSite {
                    rejected: *rejected,
                    template: self.template,
                    operation,
                };
                let pointer = Pointer::from_path(&error.path);
                sites.push(PlacedSite { site, pointer });
            }
        }
        sites
    }
}

/// Whether the value at an input of an expression is, or contains, the Kubernetes version.
fn includes_version(input: &Path) -> bool {
    let is_builtin = input.first_key().is_none_or(|name| name == builtins::NAME);
    let last_key = input.last().and_then(Step::key);
    is_builtin && (input.len() <= 2 || matches!(last_key, Some("version" | "topology")))
}

/// A template that has nothing but the value of one operation.
fn template_with(operation: &Operation, value: Value) -> Value {
    let mut keys: Vec<&str> = operation.pointer.iter().map(Text::as_str).collect();
    let mut template = Value::Null;
    if operation.pointer.is_insertion() {
        keys.pop();
        template.set_at(&keys, Value::list([value]));
    } else {
        template.set_at(&keys, value);
    }
    template
}

/// Whether the class's author wrote a word, which therefore is no part of a generated value.
fn is_written_in(operation: &Operation, expression: &Expression, word: &str) -> bool {
    find_word(&operation.path, word).is_some() || find_word(expression.text(), word).is_some()
}

/// Returns the offset of the first `word` in a text that is not a part of a longer name.
pub fn find_word(text: &str, word: &str) -> Option<usize> {
    let continues_name = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
    let mut offsets = text.match_indices(word).map(|(offset, _)| offset);
    offsets.find(|&offset| {
        let before = &text[..offset];
        let after = &text[offset + word.len()..];
        !before.trim_end_matches("--").ends_with(continues_name)
            && !after.starts_with(continues_name)
    })
}
