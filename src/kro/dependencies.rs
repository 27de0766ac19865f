//! The graph of which resource reads which. kro creates a resource after those that it reads.

use std::collections::VecDeque;
use std::iter;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Bfs, IntoNeighbors, NodeFiltered};
use rustc_hash::{FxHashMap, FxHashSet};

use super::definition::{Reference, Target};

/// The dependencies between the resources of one definition.
pub struct Dependencies<'a> {
    /// A node has the index of its resource. An edge leads from a reader to what it reads.
    graph: DiGraph<(), Dependency<'a>>,
}

/// The dependency of one resource on another. Both are given by their index.
#[derive(Clone, Copy)]
pub struct Dependency<'a> {
    pub reader: usize,
    pub target: usize,
    /// The first read of the target by the reader.
    pub reference: Reference<'a>,
}

impl<'a> Dependencies<'a> {
    pub fn new(resource_count: usize, reads: &[Reference<'a>]) -> Dependencies<'a> {
        let mut dependencies = Vec::new();
        let mut seen = FxHashSet::default();
        for &reference in reads {
            if let Some(reader) = reference.field.owner
                && let Target::Resource(target) = reference.target
                && reference.is_written(0)
                && seen.insert((reader, target))
            {
                dependencies.push(Dependency {
                    reader,
                    target,
                    reference,
                });
            }
        }

        let mut graph = DiGraph::new();
        for _ in 0..resource_count {
            graph.add_node(());
        }
        // petgraph lists a node's edges newest first, and we want the order of the reads.
        for dependency in dependencies.into_iter().rev() {
            let reader = NodeIndex::new(dependency.reader);
            graph.add_edge(reader, NodeIndex::new(dependency.target), dependency);
        }
        Dependencies { graph }
    }

    /// Returns the direct dependencies of a resource, in the order in which it reads them.
    pub fn of(&self, reader: usize) -> impl Iterator<Item = Dependency<'a>> {
        let edges = self.graph.edges(NodeIndex::new(reader));
        edges.map(|edge| *edge.weight())
    }

    /// Returns the other resources that a resource depends on, directly or not, nearest first.
    pub fn transitive(&self, reader: usize) -> impl Iterator<Item = usize> {
        breadth_first(&self.graph, reader).skip(1)
    }

    /// Returns one cycle for each group of resources that depend on each other: the shortest that
    /// starts at the group's first resource.
    pub fn cycles(&self) -> Vec<Vec<Dependency<'a>>> {
        let groups = kosaraju_scc(&self.graph);
        groups
            .iter()
            .filter_map(|group| self.shortest_cycle(group))
            .collect()
    }

    /// Returns `None` for a group of one resource that does not read itself.
    fn shortest_cycle(&self, group: &[NodeIndex]) -> Option<Vec<Dependency<'a>>> {
        let start = group.iter().min()?.index();
        let members: FxHashSet<NodeIndex> = group.iter().copied().collect();
        let subgraph = NodeFiltered::from_fn(&self.graph, |node| members.contains(&node));

        // The search is breadth-first, so the first edge into a resource is on a shortest path.
        let mut reached_by = FxHashMap::default();
        for reader in breadth_first(&subgraph, start) {
            for dependency in self.of(reader) {
                reached_by.entry(dependency.target).or_insert(dependency);
            }
        }

        // Follow those edges backwards, from the start around to the start.
        let mut dependency = *reached_by.get(&start)?;
        let mut cycle = vec![dependency];
        while dependency.reader != start {
            dependency = *reached_by.get(&dependency.reader)?;
            cycle.push(dependency);
        }
        cycle.reverse();
        Some(cycle)
    }
}

/// Returns the resources that can be reached from `start`, nearest first. The first is `start`.
fn breadth_first(
    graph: impl IntoNeighbors<NodeId = NodeIndex>,
    start: usize,
) -> impl Iterator<Item = usize> {
    let start = NodeIndex::new(start);
    // `Bfs::new` allocates for the whole graph, which is quadratic with a search for each resource.
    let mut search = Bfs {
        stack: VecDeque::from([start]),
        discovered: FxHashSet::from_iter([start]),
    };
    iter::from_fn(move || search.next(graph).map(NodeIndex::index))
}
