//! The `decision:` block of format 1, which stands for a decision node and a utility node after all the others.

use std::borrow::Cow;
use std::sync::Arc;

use crate::model::{Domain, Kind, Model, Node, NodeKey, Parent};
use crate::text::names;

pub struct DecisionBlock {
    /// The question being decided, which is the decision's title.
    pub name: Option<String>,
    pub description: Option<String>,
    pub options: Vec<String>,
    pub given: Vec<Parent>,
    /// One for each option in each row of `given`.
    pub payoffs: Arc<Vec<f64>>,
}

impl DecisionBlock {
    /// The decision and the utility, under names that none of `others` answers to.
    pub fn into_nodes(self, keys: [NodeKey; 2], others: &[&Node]) -> [Node; 2] {
        let taken: Vec<_> = others.iter().flat_map(|node| [node.name.as_str(), node.label()]).collect();
        let unique = |stem: &str| {
            let mut candidates = (1..).map(|n| if n == 1 { stem.into() } else { format!("{stem}{n}") });
            candidates.find(|name| names::matches(&taken, name).is_empty()).expect("there is no end to them")
        };
        let decision = Node {
            title: self.name,
            description: self.description,
            kind: Kind::Decision,
            ..Node::new(keys[0], unique("Decision"), self.options)
        };
        let utility = Node {
            domain: Domain::Real,
            parents: self.given.into_iter().chain([keys[0].into()]).collect(),
            kind: Kind::Utility(self.payoffs),
            ..Node::new(keys[1], unique("Payoff"), [""; 0])
        };
        [decision, utility]
    }

    /// The block that says all that `model` has on its decisions and utilities, with the keys of the two nodes.
    pub fn of(model: &Model) -> Option<(Self, [NodeKey; 2])> {
        let (others, own): (Vec<_>, Vec<_>) = model.nodes.iter().partition(|node| node.cpd().is_some());
        let [decision, utility @ Node { kind: Kind::Utility(payoffs), .. }] = own[..] else { return None };
        let (keys, (_, given)) = ([decision.key, utility.key], utility.parents.split_last()?);
        let block = || Self {
            name: decision.title.clone(),
            description: decision.description.clone(),
            options: decision.states().to_vec(),
            given: given.to_vec(),
            payoffs: payoffs.clone(),
        };
        let scenarios = model.scenarios.iter().flat_map(|saved| saved.nodes().map(|at| at.node));
        let mut mentioned =
            others.iter().flat_map(|node| &node.parents).map(|parent| parent.node).chain(scenarios);
        let holds = !payoffs.is_empty()
            && given.iter().all(|parent| !parent.earlier)
            && !mentioned.any(|node| keys.contains(&node))
            && block().into_nodes(keys, &others).iter().eq(own);
        holds.then(|| (block(), keys))
    }
}

/// `model` in the order in which a file with a block gives its nodes, if a block can hold its decision.
pub fn in_block_order(model: &Model) -> Cow<'_, Model> {
    match DecisionBlock::of(model) {
        Some((_, keys)) if !model.nodes.keys().ends_with(&keys) => {
            let (own, others): (Vec<_>, Vec<_>) =
                model.nodes.iter().cloned().partition(|node| keys.contains(&node.key));
            Cow::Owned(Model { nodes: others.into_iter().chain(own).collect(), ..model.clone() })
        }
        _ => Cow::Borrowed(model),
    }
}
