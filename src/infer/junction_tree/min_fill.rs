//! Greedy elimination orders, by weighted min-fill and its variants. An order's induced graph is built a vertex at a
//! time, with each vertex's fill kept up to date.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;
use rand::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::model::NodeId;
use crate::progress::{Cancelled, Progress};

/// A factor of this many entries is beyond any machine, so nothing is gained by planning past it.
pub const INTRACTABLE_ENTRIES: f64 = 1e18;

/// A good order in which to sum `eliminate` out of factors over `scopes`, where node `n` has `states[n]` states.
///
/// This is greedy weighted min-fill. Ties go to the smallest factor, and then to the first node in the file.
pub fn elimination_order(
    states: &[usize],
    scopes: impl IntoIterator<Item = impl AsRef<[NodeId]>>,
    eliminate: &[NodeId],
) -> Vec<NodeId> {
    let mut graph = InducedGraph::new(states, scopes);
    let score = |vertex: &Vertex, _| HEURISTICS[0](vertex);
    let finished = graph.eliminate_all(eliminate, score, INTRACTABLE_ENTRIES, &Progress::default());
    debug_assert!(finished.is_ok(), "nobody can cancel it");
    graph.order(&[eliminate])
}

/// Weighted min-fill, and three normalised forms of it. No one of them is best on every network.
const HEURISTICS: [fn(&Vertex) -> f64; 4] = [
    |vertex| vertex.fill.states as f64,
    |vertex| vertex.fill.states as f64 / vertex.own.states as f64,
    |vertex| vertex.fill.states as f64 / vertex.degree.states.max(1) as f64,
    |vertex| vertex.fill.count as f64 / vertex.degree.count.max(1) as f64,
];

/// A large dense graph takes many seconds to eliminate, so it is given up once it has cost this many steps and
/// its cliques already hold this many entries, which is hundreds of gigabytes.
const GIVE_UP_STEPS: usize = 10_000_000;
const GIVE_UP_ENTRIES: f64 = 1e11;

/// The moral graph, with the fill edges that elimination has added so far.
#[derive(Clone)]
pub struct InducedGraph {
    vertices: Vec<Vertex>,
    edges: Edges,
    eliminated: Vec<NodeId>,
    /// In the cliques so far.
    pub(super) entries: f64,
    /// A measure of the work done, which is the same on every run.
    pub(super) steps: usize,
    /// Vertices whose scores are out of date.
    touched: Vec<u32>,
}

/// Looking up edges is most of the work, and a matrix does it far faster than hashing.
#[derive(Clone)]
enum Edges {
    Matrix { bits: Vec<u64>, vertices: usize },
    Hashed(FxHashSet<(u32, u32)>),
}

impl Edges {
    /// A larger matrix takes longer to copy for each trial than it saves.
    const LARGEST_MATRIX: usize = 1500;

    fn new(vertices: usize) -> Self {
        if vertices <= Self::LARGEST_MATRIX {
            Self::Matrix { bits: vec![0; (vertices * vertices).div_ceil(64)], vertices }
        } else {
            Self::Hashed(FxHashSet::with_capacity_and_hasher(3 * vertices, Default::default()))
        }
    }

    fn contains(&self, a: u32, b: u32) -> bool {
        match self {
            Self::Matrix { bits, vertices } => {
                let at = a as usize * vertices + b as usize;
                bits[at / 64] >> (at % 64) & 1 == 1
            }
            Self::Hashed(pairs) => pairs.contains(&(a.min(b), a.max(b))),
        }
    }

    fn insert(&mut self, a: u32, b: u32) {
        match self {
            Self::Matrix { bits, vertices } => {
                for at in [(a, b), (b, a)].map(|(row, column)| row as usize * *vertices + column as usize) {
                    bits[at / 64] |= 1 << (at % 64);
                }
            }
            Self::Hashed(pairs) => drop(pairs.insert((a.min(b), a.max(b)))),
        }
    }
}

#[derive(Clone, Default)]
struct Vertex {
    /// May still list some that are eliminated.
    neighbours: SmallVec<[u32; 8]>,
    own: WeightedCount,
    degree: WeightedCount,
    /// The fill edges that eliminating it would add: the pairs of its neighbours that are not adjacent.
    fill: WeightedCount,
    log_states: f32,
    log_clique: f32,
    is_eliminated: bool,
    touched: bool,
}

/// Some nodes or pairs of nodes: how many, and how many states or pairs of states they have.
#[derive(Clone, Copy, Default)]
struct WeightedCount {
    count: i64,
    states: i64,
}

impl WeightedCount {
    fn plus(self, other: Self) -> Self {
        Self { count: self.count + other.count, states: self.states + other.states }
    }

    fn minus(self, other: Self) -> Self {
        Self { count: self.count - other.count, states: self.states - other.states }
    }

    fn pairs(self, other: Self) -> Self {
        Self { count: self.count * other.count, states: self.states * other.states }
    }
}

impl InducedGraph {
    pub fn new(states: &[usize], scopes: impl IntoIterator<Item = impl AsRef<[NodeId]>>) -> Self {
        let vertex = |&states: &usize| {
            let log_states = (states as f32).log2();
            let own = WeightedCount { count: 1, states: states as i64 };
            Vertex { own, log_states, log_clique: log_states, ..Vertex::default() }
        };
        let mut graph = Self {
            vertices: states.iter().map(vertex).collect(),
            edges: Edges::new(states.len()),
            eliminated: Vec::new(),
            entries: 0.0,
            steps: 0,
            touched: Vec::new(),
        };
        for scope in scopes {
            // A node with one state makes no factor larger.
            let open = scope.as_ref().iter().filter(|&&node| states[node] > 1);
            open.tuple_combinations().for_each(|(&a, &b)| graph.join(a as u32, b as u32));
        }
        graph
    }

    fn join(&mut self, a: u32, b: u32) {
        self.steps += 1;
        if a == b || self.edges.contains(a, b) {
            return;
        }
        self.edges.insert(a, b);
        // Looking from the end with fewer neighbours keeps a hub cheap.
        let degree = |end: u32| self.vertices[end as usize].degree.count;
        let (a, b) = if degree(a) <= degree(b) { (a, b) } else { (b, a) };
        let pair = self.vertices[a as usize].own.pairs(self.vertices[b as usize].own);
        let (neighbours, mut shared) = (self.take_neighbours(a), WeightedCount::default());
        for &other in &neighbours {
            if self.edges.contains(b, other) {
                let other = self.touch(other);
                other.fill = other.fill.minus(pair);
                shared = shared.plus(other.own);
            }
        }
        self.steps += neighbours.len();
        self.vertices[a as usize].neighbours = neighbours;
        for (end, other) in [(a, b), (b, a)] {
            let Vertex { own, log_states, .. } = self.vertices[other as usize];
            let end = self.touch(end);
            end.fill = end.fill.plus(own.pairs(end.degree.minus(shared)));
            end.degree = end.degree.plus(own);
            end.log_clique += log_states;
            end.neighbours.push(other);
        }
    }

    fn take_neighbours(&mut self, node: u32) -> SmallVec<[u32; 8]> {
        let vertex = &mut self.vertices[node as usize];
        let mut neighbours = std::mem::take(&mut vertex.neighbours);
        if neighbours.len() as i64 > vertex.degree.count {
            neighbours.retain(|other| !self.vertices[*other as usize].is_eliminated);
        }
        neighbours
    }

    fn touch(&mut self, node: u32) -> &mut Vertex {
        let vertex = &mut self.vertices[node as usize];
        if !std::mem::replace(&mut vertex.touched, true) {
            self.touched.push(node);
        }
        vertex
    }

    pub(super) fn eliminate(&mut self, node: NodeId) {
        let neighbours = self.take_neighbours(node as u32);
        for (&a, &b) in neighbours.iter().tuple_combinations() {
            if self.vertices[node].fill.count == 0 {
                break;
            }
            self.join(a, b);
        }
        let Vertex { own, degree, log_states, .. } = self.vertices[node];
        let mut entries = own.states as f64;
        for &other in &neighbours {
            let other = self.touch(other);
            other.degree = other.degree.minus(own);
            let non_neighbours = other.degree.minus(degree.minus(other.own));
            other.fill = other.fill.minus(own.pairs(non_neighbours));
            other.log_clique -= log_states;
            entries *= other.own.states as f64;
        }
        self.vertices[node].is_eliminated = true;
        self.eliminated.push(node);
        self.entries += entries;
    }

    /// Eliminates those of `nodes` that need no fill edge. No order could do better with them.
    pub(super) fn eliminate_simplicial(&mut self, nodes: &[NodeId]) {
        let places = self.mark(nodes);
        while let Some(node) = self.touched.pop() {
            let vertex = &mut self.vertices[node as usize];
            vertex.touched = false;
            if places[node as usize].is_some() && !vertex.is_eliminated && vertex.fill.count == 0 {
                self.eliminate(node as usize);
            }
        }
    }

    /// Whether weighted min-fill eliminates `nodes` with more than this many `entries` in its cliques.
    pub fn exceeds(mut self, nodes: &[NodeId], entries: f64, progress: &Progress) -> Result<bool, Cancelled> {
        self.eliminate_simplicial(nodes);
        self.eliminate_all(nodes, |vertex, _| HEURISTICS[0](vertex), entries, progress)?;
        Ok(self.entries >= entries)
    }

    /// Eliminates `stages` one after another by the greedy rule of this `trial`. Once each rule has had its turn,
    /// noise is added to them.
    pub(super) fn eliminate_greedily(
        &mut self,
        stages: &[&[NodeId]],
        trial: usize,
        bound: f64,
        rng: &mut impl Rng,
        progress: &Progress,
    ) -> Result<(), Cancelled> {
        let noise = if trial <= HEURISTICS.len() { 0.0 } else { rng.random_range(0.1..1.0) };
        let mut score = |vertex: &Vertex, place: u32| match trial {
            // Grids and time slices defeat greedy rules, and are best swept as they are listed.
            1 => f64::from(place),
            _ => {
                HEURISTICS[trial.saturating_sub(1) % HEURISTICS.len()](vertex)
                    * (1.0 + noise * rng.random::<f64>())
            }
        };
        stages.iter().try_for_each(|stage| self.eliminate_all(stage, &mut score, bound, progress))
    }

    /// Eliminates `nodes`, lowest score first, but gives up before the cliques hold `bound` entries. `score` is
    /// also given a vertex's place in `nodes`.
    fn eliminate_all(
        &mut self,
        nodes: &[NodeId],
        mut score: impl FnMut(&Vertex, u32) -> f64,
        bound: f64,
        progress: &Progress,
    ) -> Result<(), Cancelled> {
        let places = self.mark(nodes);
        let mut keys = vec![0; self.vertices.len()];
        self.steps += 4 * keys.len();
        let mut queue = BinaryHeap::new();
        while self.entries < bound {
            for node in self.touched.drain(..) {
                let vertex = &mut self.vertices[node as usize];
                vertex.touched = false;
                if let Some(place) = places[node as usize].filter(|_| !vertex.is_eliminated) {
                    // Positive floats compare as their bits do. Rounding keeps drift from breaking ties.
                    let key = u64::from((score(vertex, place) as f32).to_bits()) << 32
                        | (vertex.log_clique * 64.0 + 0.5) as u64;
                    keys[node as usize] = key;
                    queue.push(Reverse((key, node)));
                    self.steps += 4;
                }
            }
            let is_current = |&(key, node): &(u64, u32)| {
                keys[node as usize] == key && !self.vertices[node as usize].is_eliminated
            };
            let Some((_, node)) = std::iter::from_fn(|| Some(queue.pop()?.0)).find(is_current) else { break };
            progress.check()?;
            match f64::from(self.vertices[node as usize].log_clique).exp2() {
                entries if entries > bound => self.entries += entries,
                _ if self.steps > GIVE_UP_STEPS && self.entries > GIVE_UP_ENTRIES => {
                    self.entries = f64::INFINITY
                }
                _ => self.eliminate(node as usize),
            }
        }
        Ok(())
    }

    /// Touches those of `nodes` that remain, and gives each vertex's place among `nodes`.
    fn mark(&mut self, nodes: &[NodeId]) -> Vec<Option<u32>> {
        let mut places = vec![None; self.vertices.len()];
        for (place, &node) in (0..).zip(nodes) {
            if !self.vertices[node].is_eliminated {
                places[node] = Some(place);
                self.touch(node as u32);
            }
        }
        places
    }

    /// An elimination that was given up is completed with the rest of `stages` as they stand.
    pub(super) fn order(&self, stages: &[&[NodeId]]) -> Vec<NodeId> {
        let rest = stages.iter().copied().flatten().filter(|&&node| self.remains(node));
        self.eliminated.iter().chain(rest).copied().collect()
    }

    pub(super) fn remains(&self, node: NodeId) -> bool {
        !self.vertices[node].is_eliminated
    }

    pub(super) fn states(&self, node: NodeId) -> f64 {
        self.vertices[node].own.states as f64
    }

    /// Cliques that hold every edge among `nodes`. Each lists places in `nodes`, and starts with the least.
    pub(super) fn clique_cover(&self, nodes: &[NodeId]) -> Vec<Vec<usize>> {
        let places: FxHashMap<u32, usize> = nodes.iter().map(|&node| node as u32).zip(0..).collect();
        let adjacent = |a: NodeId, b: NodeId| self.edges.contains(a as u32, b as u32);
        let mut cover = Vec::<Vec<usize>>::new();
        for (place, &node) in nodes.iter().enumerate() {
            let start = cover.len();
            let neighbours = self.vertices[node].neighbours.iter().filter_map(|other| places.get(other));
            for &later in neighbours.filter(|&&other| other > place) {
                let takes =
                    |clique: &[usize]| clique.iter().all(|&other| adjacent(nodes[other], nodes[later]));
                match cover[start..].iter_mut().find(|clique| takes(clique)) {
                    Some(clique) => clique.push(later),
                    None => cover.push(vec![place, later]),
                }
            }
        }
        cover
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;

    #[test]
    fn a_hub_waits_for_its_spokes_and_other_nodes_stay() {
        assert_eq!(elimination_order(&[2, 3, 2, 2], [[0, 1], [0, 2], [0, 3]], &[0, 1, 2]), [2, 1, 0]);
    }

    #[test]
    fn the_running_count_of_fill_edges_matches_a_recount() {
        let mut rng = seeded(1);
        let states = (0..20).map(|_| rng.random_range(2..6)).collect_vec();
        let scopes = (0..15).map(|_| [(); 3].map(|()| rng.random_range(0..20))).collect_vec();
        let mut graph = InducedGraph::new(&states, scopes);
        for node in 0..20 {
            for vertex in &graph.vertices[node..] {
                let live = vertex.neighbours.iter().copied().filter(|&other| other as usize >= node).sorted();
                let fill = live.tuple_combinations().filter(|&(a, b)| !graph.edges.contains(a, b));
                let recount: usize = fill.map(|(a, b)| states[a as usize] * states[b as usize]).sum();
                assert_eq!(vertex.fill.states, recount as i64);
            }
            graph.eliminate(node);
        }
    }
}
