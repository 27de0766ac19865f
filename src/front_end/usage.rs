//! The steps of building a usage graph that are the same for kro and Crossplane.

use crate::graph::{Certainty, Graph, NodeIndex};
use crate::value::{Path, Step, Text};

/// Replaces the first `steps` steps of a path with `name`. In the graph, the path of a read starts
/// with the name of the node that it reads.
pub fn rebase(path: &Path, steps: usize, name: &Text) -> Path {
    let mut rebased = vec![Step::Key(name.clone())];
    rebased.extend(path.iter().skip(steps).cloned());
    Path(rebased)
}

/// Records for each input the names of the places on which it may be read.
///
/// This marks the graph as complete, so call it only if all readers are known.
pub fn infer_scopes(graph: &mut Graph) {
    let inputs: Vec<NodeIndex> = graph.inputs().map(|(index, ..)| index).collect();
    for index in inputs {
        let mut places = graph.places_reading(index, Certainty::Named);
        places.extend(graph.places_reading(index, Certainty::Possible));
        places.sort_unstable();
        places.dedup();

        let names = graph
            .names(&places)
            .into_iter()
            .map(str::to_owned)
            .collect();
        if let Some(input) = graph.input_mut(index) {
            input.inferred = Some(names);
        }
    }
}
