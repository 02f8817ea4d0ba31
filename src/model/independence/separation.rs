//! D-separation: who is independent of whom, the Markov blanket, and the paths that connect two nodes.

use std::collections::VecDeque;

use itertools::Itertools;

use crate::model::{Findings, Network, NodeId};

/// Whether the findings leave `node` just one state, or give it a number.
pub fn is_known(network: &Network, findings: &Findings, node: NodeId) -> bool {
    let states = 0..network.node(node).states.len();
    findings.get(node).is_some_and(|finding| {
        finding.reading.is_some() || states.filter(|&state| finding.weight(state) > 0.0).count() == 1
    })
}

/// For every node, whether an open path joins it to one of `sources`. The sources themselves count.
pub fn connected(network: &Network, findings: &Findings, sources: &[NodeId]) -> Vec<bool> {
    let mut connected = vec![false; network.nodes().len()];
    for visit in BayesBall::new(network, findings).explore(sources) {
        connected[visit.node] = true;
    }
    connected
}

/// The nodes that are not known and are d-separated from `node`.
pub fn separated(network: &Network, findings: &Findings, node: NodeId) -> Vec<NodeId> {
    let connected = connected(network, findings, &[node]);
    network.chance_nodes().filter(|&other| !connected[other] && !is_known(network, findings, other)).collect()
}

/// Whether a node bears on the belief in a query.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relevance {
    /// The belief may depend on its table or on its finding.
    Requisite,
    /// It is an ancestor of neither the query nor a finding, so it sums to 1.
    Barren,
    /// It is d-separated from the query.
    Independent,
}

/// The relevance of every node to `query`. The requisite nodes are those of Shachter's Bayes-ball.
pub fn relevance(network: &Network, findings: &Findings, query: NodeId) -> Vec<Relevance> {
    let (ancestral, connected) =
        (findings.relevant(network, &[query]), connected(network, findings, &[query]));
    let is_settled = is_known(network, findings, query);
    let of = |node: NodeId| match (ancestral[node], connected[node]) {
        (false, _) => Relevance::Barren,
        (true, true) if node == query || !is_settled => Relevance::Requisite,
        _ => Relevance::Independent,
    };
    network.ids().map(of).collect()
}

/// A Markov blanket: the nodes which, once known, make a node independent of all the others.
/// Each is listed once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blanket {
    pub node: NodeId,
    pub parents: Vec<NodeId>,
    pub children: Vec<NodeId>,
    /// The other parents of its children.
    pub co_parents: Vec<NodeId>,
}

impl Blanket {
    pub fn of(network: &Network, findings: &Findings, node: NodeId) -> Self {
        let parents = findings.acting_parents(network, node).to_vec();
        let children = acting_children(network, findings, node).collect_vec();
        let listed = [&[node], &parents[..], &children[..]].concat();
        let of_children = children.iter().flat_map(|&child| &network.node(child).parents);
        let co_parents =
            listed.iter().chain(of_children).unique().skip(listed.len()).copied().sorted().collect();
        Self { node, parents, children, co_parents }
    }

    pub fn members(&self) -> impl Iterator<Item = NodeId> {
        self.parents.iter().chain(&self.children).chain(&self.co_parents).copied()
    }
}

fn acting_children(network: &Network, findings: &Findings, node: NodeId) -> impl Iterator<Item = NodeId> {
    network.children(node).iter().copied().filter(|&child| !findings.is_forced(child))
}

/// Which nodes let a path through.
pub(super) struct BayesBall<'a> {
    pub network: &'a Network,
    pub findings: &'a Findings,
    /// For each node, the nearest finding on it or below it.
    pub evidence_below: Vec<Option<NodeId>>,
}

/// The end of an open path.
#[derive(Clone, Copy)]
struct Visit {
    node: NodeId,
    from_parent: bool,
    /// The position of the visit before this one.
    previous: Option<usize>,
}

impl<'a> BayesBall<'a> {
    pub fn new(network: &'a Network, findings: &'a Findings) -> Self {
        let mut evidence_below = vec![None; network.nodes().len()];
        let mut waiting: VecDeque<_> = findings.nodes().map(|node| (node, node)).collect();
        while let Some((node, finding)) = waiting.pop_front() {
            if evidence_below[node].is_none() {
                evidence_below[node] = Some(finding);
                waiting.extend(findings.acting_parents(network, node).iter().map(|&above| (above, finding)));
            }
        }
        Self { network, findings, evidence_below }
    }

    pub fn is_open(&self, node: NodeId, as_collider: bool) -> bool {
        if as_collider {
            self.evidence_below[node].is_some()
        } else {
            !is_known(self.network, self.findings, node)
        }
    }

    /// Follows every open path from `sources`, breadth first, so that a node's first visit ends a shortest.
    fn explore(&self, sources: &[NodeId]) -> Vec<Visit> {
        let mut seen = vec![[false; 2]; self.evidence_below.len()];
        for &source in sources {
            seen[source] = [true; 2];
        }
        let mut visits =
            sources.iter().map(|&node| Visit { node, from_parent: false, previous: None }).collect_vec();
        let mut at = 0;
        while let Some(&Visit { node, from_parent, previous }) = visits.get(at) {
            let mut step = |node: NodeId, from_parent: bool| {
                if !std::mem::replace(&mut seen[node][usize::from(from_parent)], true) {
                    visits.push(Visit { node, from_parent, previous: Some(at) });
                }
            };
            if previous.is_none() || self.is_open(node, from_parent) {
                for &parent in self.findings.acting_parents(self.network, node) {
                    step(parent, false);
                }
            }
            if previous.is_none() || self.is_open(node, false) {
                for child in acting_children(self.network, self.findings, node) {
                    step(child, true);
                }
            }
            at += 1;
        }
        visits
    }

    pub fn shortest_open_route(&self, from: NodeId, to: NodeId) -> Option<Vec<NodeId>> {
        let visits = self.explore(&[from]);
        let end = visits.iter().find(|visit| visit.node == to)?;
        let back = std::iter::successors(Some(end), |visit| Some(&visits[visit.previous?]));
        Some(back.map(|visit| visit.node).collect_vec().into_iter().rev().collect())
    }
}

/// The most paths that are listed between two nodes. There can be exponentially many.
pub const MAX_PATHS: usize = 50;

/// How two edges of a path meet at a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Chain,
    Fork,
    Collider,
}

impl Shape {
    pub fn name(self) -> &'static str {
        match self {
            Self::Chain => "chain",
            Self::Fork => "fork",
            Self::Collider => "collider",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Junction {
    pub node: NodeId,
    pub shape: Shape,
    pub open: bool,
    /// For an open collider, the finding that opens it: its own or a descendant's.
    pub opened_by: Option<NodeId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    pub nodes: Vec<NodeId>,
    /// Each step as parent and child.
    pub edges: Vec<(NodeId, NodeId)>,
    /// One for each node but the two ends.
    pub junctions: Vec<Junction>,
    /// A node whose edge on this path an intervention has cut.
    pub cut: Option<NodeId>,
}

impl Path {
    fn new(nodes: Vec<NodeId>, ball: &BayesBall) -> Self {
        let directed = |(&a, &b)| if ball.network.node(b).parents.contains(&a) { (a, b) } else { (b, a) };
        let edges: Vec<(NodeId, NodeId)> = nodes.iter().tuple_windows().map(directed).collect();
        let junction = |(&node, pair): (&NodeId, &[(NodeId, NodeId)])| {
            let incoming = pair.iter().filter(|(_, child)| *child == node).count();
            let shape = [Shape::Fork, Shape::Chain, Shape::Collider][incoming];
            let collides = shape == Shape::Collider;
            let opened_by = ball.evidence_below[node].filter(|_| collides);
            Junction { node, shape, open: ball.is_open(node, collides), opened_by }
        };
        let junctions = nodes[1..].iter().zip(edges.windows(2)).map(junction).collect();
        let cut = edges.iter().map(|&(_, child)| child).find(|&child| ball.findings.is_forced(child));
        Self { nodes, edges, junctions, cut }
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Junction> {
        self.junctions.iter().filter(|junction| !junction.open)
    }

    pub fn is_open(&self) -> bool {
        self.cut.is_none() && self.blocks().next().is_none()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Connection {
    pub ends: [NodeId; 2],
    /// The shortest open path, if there is one, and then the others from the shortest up.
    pub paths: Vec<Path>,
    /// Whether `paths` is known to hold them all. The verdict covers every path either way.
    pub complete: bool,
}

impl Connection {
    /// Between two different nodes. What was seen of those two is set aside; what was done to them is not.
    pub fn between(network: &Network, findings: &Findings, ends: [NodeId; 2]) -> Self {
        let mut others = findings.clone();
        for end in ends.into_iter().filter(|&end| !findings.is_forced(end)) {
            others.clear(end);
        }
        let ball = BayesBall::new(network, &others);
        let (shortest, exhausted) = shortest_routes(network, ends, MAX_PATHS);
        let all = ball.shortest_open_route(ends[0], ends[1]).into_iter().chain(shortest).unique();
        let mut paths = all.map(|nodes| Path::new(nodes, &ball)).collect_vec();
        paths.truncate(MAX_PATHS);
        Self { ends, paths, complete: exhausted }
    }

    /// Whether the ends are d-separated.
    pub fn is_independent(&self) -> bool {
        !self.paths.first().is_some_and(Path::is_open)
    }
}

/// Edges looked at before the search settles for the routes that it has.
const MAX_EDGE_VISITS: usize = 4_000_000;

/// The shortest of the routes that begin with `nodes[..=fixed]` and then go to none of `avoided`.
struct CandidateRoute {
    nodes: Vec<NodeId>,
    fixed: usize,
    avoided: Vec<NodeId>,
}

/// Up to `most` routes that visit no node twice, whichever way their edges point, shortest first (Yen's algorithm),
/// and whether those are all that there are.
pub(super) fn shortest_routes(
    network: &Network,
    [from, to]: [NodeId; 2],
    most: usize,
) -> (Vec<Vec<NodeId>>, bool) {
    let mut search =
        RouteSearch { network, to, reached: vec![(0, 0); network.nodes().len()], round: 0, spent: 0 };
    let mut barred = vec![false; network.nodes().len()];
    let mut waiting = VecDeque::from_iter(search.complete(&[from], Vec::new(), &barred));
    let mut found = Vec::new();
    while found.len() < most
        && let Some(CandidateRoute { nodes, fixed, mut avoided }) = waiting.pop_front()
    {
        found.push(nodes.clone());
        for &node in &nodes[..fixed] {
            barred[node] = true;
        }
        for turn in fixed..nodes.len() - 1 {
            if search.spent > MAX_EDGE_VISITS {
                return (found, false);
            }
            avoided.push(nodes[turn + 1]);
            if let Some(detour) = search.complete(&nodes[..=turn], std::mem::take(&mut avoided), &barred) {
                let place = waiting.partition_point(|other| other.nodes.len() <= detour.nodes.len());
                waiting.insert(place, detour);
                waiting.truncate(most);
            }
            barred[nodes[turn]] = true;
        }
        for &node in &nodes {
            barred[node] = false;
        }
    }
    (found, waiting.is_empty())
}

struct RouteSearch<'a> {
    network: &'a Network,
    to: NodeId,
    /// The round in which each node was last reached, and from where. Rounds save clearing it.
    reached: Vec<(usize, NodeId)>,
    round: usize,
    spent: usize,
}

impl RouteSearch<'_> {
    /// The shortest way to finish `start`, through no `barred` node and not first to one that is `avoided`.
    fn complete(
        &mut self,
        start: &[NodeId],
        avoided: Vec<NodeId>,
        barred: &[bool],
    ) -> Option<CandidateRoute> {
        let fixed = start.len() - 1;
        let turn = start[fixed];
        self.round += 1;
        self.reached[turn] = (self.round, turn);
        let mut waiting = VecDeque::from([turn]);
        while self.reached[self.to].0 != self.round {
            let node = waiting.pop_front()?;
            for &next in self.network.node(node).parents.iter().chain(self.network.children(node)) {
                self.spent += 1;
                let allowed = !(barred[next] || node == turn && avoided.contains(&next));
                if allowed && self.reached[next].0 != self.round {
                    self.reached[next] = (self.round, node);
                    waiting.push_back(next);
                }
            }
        }
        let back = std::iter::successors(Some(self.to), |&node| Some(self.reached[node].1));
        let mut nodes = start.to_vec();
        nodes.extend(back.take_while(|&node| node != turn));
        nodes[start.len()..].reverse();
        self.spent += nodes.len();
        Some(CandidateRoute { nodes, fixed, avoided })
    }
}
