use std::collections::VecDeque;

use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use crate::finding::{Diagnostic, Rule};
use crate::kro::model::Reference;
use crate::text::wording;

pub const RULE: Rule = Rule {
    id: "kro-cycle",
    on_by_default: true,
    summary: "Resources read each other in a circle, or one reads itself.",
    explanation: "\
        kro creates a resource after those that it reads, and refuses a definition in which no such order exists. \
        This is an error. Every read in `template`, `externalRef`, `includeWhen` and `forEach` counts, even in a \
        branch that is not taken.",
    example: example!(
        r#"
   resources:
     - id: page
       template:
         apiVersion: v1
         kind: ConfigMap
         metadata: {name: page}
         data:
-          owner: ${page.metadata.name}
+          owner: ${schema.metadata.name}
"#
    ),
};

pub(super) fn check(context: &Context, found: &mut Vec<Diagnostic>) {
    let definition = context.definition;
    let mut order = DiGraph::<(), ()>::new();
    let nodes: Vec<_> = definition
        .resources
        .iter()
        .map(|_| order.add_node(()))
        .collect();
    for (reader, dependencies) in context.dependencies.iter().enumerate() {
        order.extend_with_edges(
            dependencies
                .iter()
                .map(|(read, _)| (nodes[reader], nodes[*read])),
        );
    }
    let id = |resource: usize| definition.resources[resource].id;
    for group in petgraph::algo::kosaraju_scc(&order) {
        let members: FxHashSet<_> = group.iter().map(|node| node.index()).collect();
        let Some(&first) = members.iter().min() else {
            continue;
        };
        let circle = shortest_circle(context, first, &members);
        let Some(((_, read), others)) = circle.split_first() else {
            continue;
        };
        let message = match others {
            [] => format!("`{}` reads itself outside `readyWhen`", id(first)),
            _ => format!(
                "{} read each other in a circle",
                wording::list(circle.iter().map(|(reader, _)| id(*reader)))
            ),
        };
        found.push(others.iter().take(8).fold(
            RULE.error(definition.locate_read(*read), message),
            |all, (reader, read)| {
                let label = format!(
                    "`{}` reads `{}`",
                    id(*reader),
                    read.read.path.root().unwrap_or_default()
                );
                all.with_label(definition.locate_read(*read), label)
            },
        ));
    }
}

/// Each reader from `start` on, with its read of the next. Empty if none leads back.
fn shortest_circle<'a>(
    context: &Context<'a>,
    start: usize,
    members: &FxHashSet<usize>,
) -> Vec<(usize, Reference<'a>)> {
    let mut reached_by = FxHashMap::default();
    let mut pending = VecDeque::from([start]);
    while let Some(reader) = pending
        .pop_front()
        .filter(|_| !reached_by.contains_key(&start))
    {
        for &(read, reference) in context.dependencies[reader]
            .iter()
            .filter(|(read, _)| members.contains(read))
        {
            reached_by.entry(read).or_insert_with(|| {
                pending.push_back(read);
                (reader, reference)
            });
        }
    }
    let earlier = |(reader, _): &(usize, Reference)| {
        reached_by.get(reader).copied().filter(|_| *reader != start)
    };
    let mut circle: Vec<_> =
        std::iter::successors(reached_by.get(&start).copied(), earlier).collect();
    circle.reverse();
    circle
}
