//! What is left of a network for one query: the relevant CPTs, over the pruned domains.

use smallvec::SmallVec;

use super::min_fill::InducedGraph;
use crate::infer::domains::{Domains, Emptied};
use crate::infer::factor::LogFactor;
use crate::model::{Findings, Network, NodeId};
use crate::progress::Progress;

/// What stays the same for a query and for all its subqueries.
#[derive(Clone, Copy)]
pub struct QueryContext<'a> {
    pub network: &'a Network,
    pub findings: &'a Findings,
    /// Further evidence, which multiplies in as the findings do.
    pub factors: &'a [LogFactor],
    pub progress: &'a Progress,
}

impl QueryContext<'_> {
    /// The nodes that the further factors are over.
    pub fn weighed(&self) -> impl Iterator<Item = NodeId> {
        self.factors.iter().flat_map(|factor| &factor.nodes).copied()
    }

    /// As [`Findings::relevant`], with the further factors.
    pub fn relevant(&self, asked: &[NodeId]) -> Vec<bool> {
        self.findings.relevant(self.network, &self.weighed().chain(asked.iter().copied()).collect::<Vec<_>>())
    }
}

#[derive(Clone, Copy)]
pub enum QueryKind<'a> {
    /// The posterior of each node.
    Marginals(&'a [NodeId]),
    /// The posterior over each group of nodes.
    Joints(&'a [Vec<NodeId>]),
    /// The MAP assignment of the nodes.
    Map(&'a [NodeId]),
}

impl QueryKind<'_> {
    pub fn nodes(self) -> Vec<NodeId> {
        match self {
            Self::Marginals(nodes) | Self::Map(nodes) => nodes.to_vec(),
            Self::Joints(groups) => groups.concat(),
        }
    }
}

/// A factor that propagation starts from: a leaf of the clique tree.
#[derive(Clone, Copy)]
pub enum InitialPotential {
    Cpt(NodeId),
    Likelihood(NodeId),
    /// The further factor with this index.
    Factor(usize),
    /// All ones, over the group with this index. The message that reaches it is the group's posterior.
    Probe(usize),
}

#[derive(Clone)]
pub struct FactorGraph<'a> {
    pub network: &'a Network,
    pub findings: &'a Findings,
    pub factors: &'a [LogFactor],
    pub query: QueryKind<'a>,
    pub domains: Domains,
    pub potentials: Vec<InitialPotential>,
    relevant: Vec<bool>,
    /// For each node, whether it is observed or maximised, or an ancestor of one that is. The others are barren.
    is_ancestor: Vec<bool>,
    maximised: Vec<bool>,
}

impl<'a> FactorGraph<'a> {
    /// `start` has every state that is possible under the findings' interventions, if any.
    pub fn new(context: QueryContext<'a>, query: QueryKind<'a>, start: &Domains) -> Result<Self, Emptied> {
        let QueryContext { network, findings, factors, .. } = context;
        let count = network.nodes().len();
        let mut maximised = vec![false; count];
        let (relevant, is_ancestor) = match query {
            QueryKind::Marginals(nodes) => (context.relevant(nodes), context.relevant(&[])),
            QueryKind::Joints(groups) => (context.relevant(&groups.concat()), context.relevant(&[])),
            QueryKind::Map(nodes) => {
                nodes.iter().for_each(|&node| maximised[node] = true);
                let relevant = context.relevant(nodes);
                (relevant.clone(), relevant)
            }
        };
        let mut domains = start.clone();
        domains.prune(network, findings, &relevant)?;

        let matters = |node: NodeId| is_ancestor[node] || domains.sizes()[node] > 1;
        let tables =
            network.ids().filter(|&node| relevant[node] && matters(node) && !findings.is_forced(node));
        let soft = findings.iter().filter(|(_, finding)| finding.soft.is_some());
        let likelihoods = soft.map(|(node, _)| InitialPotential::Likelihood(node));
        let mut potentials: Vec<_> = tables.map(InitialPotential::Cpt).chain(likelihoods).collect();
        potentials.extend((0..factors.len()).map(InitialPotential::Factor));
        if let QueryKind::Joints(groups) = query {
            potentials.extend((0..groups.len()).map(InitialPotential::Probe));
        }
        Ok(Self { network, findings, factors, query, domains, potentials, relevant, is_ancestor, maximised })
    }

    /// Takes the CPTs of the nodes that are `wanted` out of the potentials, and gives those nodes.
    pub fn take_cpts(&mut self, wanted: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
        let mut taken = Vec::new();
        self.potentials.retain(|&potential| match potential {
            InitialPotential::Cpt(node) if wanted(node) => {
                taken.push(node);
                false
            }
            _ => true,
        });
        taken
    }

    /// Whether `node` is a variable of the query: relevant, and with a choice of states.
    pub fn is_variable(&self, node: NodeId) -> bool {
        self.relevant[node] && self.domains.sizes()[node] > 1
    }

    /// Whether `node` is barren: its CPT sums to 1 with those of its descendants, whatever its parents are.
    pub fn is_barren(&self, node: NodeId) -> bool {
        !self.is_ancestor[node]
    }

    pub fn is_maximised(&self, node: NodeId) -> bool {
        self.maximised[node]
    }

    /// The nodes that a potential's numbers are laid out over, slowest first.
    pub fn scope_of(&self, potential: InitialPotential) -> impl DoubleEndedIterator<Item = NodeId> {
        let (others, own): (&[NodeId], _) = match (potential, self.query) {
            (InitialPotential::Cpt(node), _) => (&self.network.node(node).parents, Some(node)),
            (InitialPotential::Likelihood(node), _) => (&[], Some(node)),
            (InitialPotential::Factor(index), _) => (&self.factors[index].nodes, None),
            (InitialPotential::Probe(group), QueryKind::Joints(groups)) => (&groups[group], None),
            (InitialPotential::Probe(_), _) => (&[], None),
        };
        others.iter().copied().chain(own)
    }

    /// In all the potentials, over the pruned domains.
    pub fn entries(&self) -> f64 {
        self.potentials.iter().map(|&potential| self.entries_of(potential)).sum()
    }

    pub fn entries_of(&self, potential: InitialPotential) -> f64 {
        self.scope_of(potential).map(|node| self.domains.sizes()[node] as f64).product()
    }

    /// How many probabilities the answer holds.
    pub fn answer_entries(&self) -> f64 {
        let states = |&node: &NodeId| self.network.node(node).states.len() as f64;
        match self.query {
            QueryKind::Marginals(nodes) => nodes.iter().map(states).sum(),
            QueryKind::Joints(groups) => {
                groups.iter().map(|group| group.iter().map(states).product::<f64>()).sum()
            }
            QueryKind::Map(_) => 0.0,
        }
    }

    pub fn moral_graph(&self) -> InducedGraph {
        let scope =
            |&potential: &InitialPotential| self.scope_of(potential).collect::<SmallVec<[NodeId; 8]>>();
        InducedGraph::new(self.domains.sizes(), self.potentials.iter().map(scope))
    }

    /// The variables among `nodes`: those that are summed out, and those that are maximised after them.
    pub fn stages(&self, nodes: impl Iterator<Item = NodeId>) -> (Vec<NodeId>, Vec<NodeId>) {
        nodes.filter(|&node| self.is_variable(node)).partition(|&node| !self.maximised[node])
    }
}
