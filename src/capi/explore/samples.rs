//! Generates valid Clusters that exercise a class, for `diff` to use when it is given none.

use rustc_hash::FxHashSet;

use super::generator::Generator;
use super::scenarios;
use super::skeleton::worker_places;
use super::witness::Witness;
use crate::capi::model::Class;

/// About how many templates all the samples of a class have together.
const MAX_TEMPLATES: usize = 4000;

/// The minimal Cluster, followed by Clusters that each set one variable or enable one patch. Each
/// has one group of every worker class.
pub fn samples(class: &Class) -> Vec<Witness> {
    let generator = Generator::new(class);
    let workers = worker_places(class);
    let max_samples = MAX_TEMPLATES / class.templates.len().max(1) + 1;

    let mut tried = FxHashSet::default();
    let mut samples = Vec::new();
    for scenario in scenarios::by_variable(&generator).chain(scenarios::by_read(&generator)) {
        let mut candidate = scenario.candidate;
        if !tried.insert(candidate.clone()) {
            continue;
        }
        if !generator.is_valid(&candidate) {
            let Some(repaired) = generator.repaired(&candidate) else {
                continue;
            };
            candidate = repaired;
        }

        samples.push(Witness::new(&generator, &candidate, None, &workers));
        if samples.len() == max_samples {
            break;
        }
    }
    samples
}
