//! The clique tree of one slice, which is compiled once and takes new factors at each step.
//!
//! The factors are its leaves, and each clique joins two subtrees. Messages go up to the root, and come down only to the
//! leaves that are asked about. They are doubles unless a product of the leaves could underflow.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::infer::factor::{Axes, Odometer, Scalar, Scaled, Scratch, StridedAxis, multiply, normalised};
use crate::infer::junction_tree::elimination_order;
use crate::model::NodeId;
use crate::progress::{Cancelled, Progress};

/// The least product of the leaves that is left to doubles.
const LEAST_DOUBLE: f64 = 1e-280;
/// An entry lags its leaf's largest by no more than this power of two, so that exponents cannot overflow.
const FURTHEST_LAG: i64 = 1 << 51;
/// For each entry: a message up and one down, as a double and as a [`Scaled`].
const ENTRY_BYTES: f64 = 48.0;

struct Join {
    inputs: [usize; 2],
    /// Of the product that gives the message up, and of those that give each input's message down.
    up: Axes,
    down: [Axes; 2],
}

/// The messages that leave each clique for its parent, and those that come back.
struct Messages<W> {
    up: Vec<Vec<W>>,
    down: Vec<Vec<W>>,
    scratch: Scratch<W>,
}

/// Cliques are numbered with the leaves first and the root last.
pub struct Tree {
    /// Each clique's variables with their numbers of states, the last changing fastest.
    scopes: Vec<Vec<(NodeId, usize)>>,
    joins: Vec<Join>,
    parents: Vec<usize>,
    /// For each leaf, what it was divided by, and its least entry above 0.
    scales: Vec<Scaled>,
    least: Vec<Scaled>,
    doubles: Messages<f64>,
    scaled: Messages<Scaled>,
    is_scaled: bool,
    has_down: Vec<bool>,
}

impl Tree {
    /// Node `n` has `states[n]` states, and is in at least two `leaves` if in any. The last leaf is joined last, so the
    /// message to it costs nothing more. The error is the memory that it would need, if that passes the limit.
    pub fn new(states: &[usize], leaves: &[Vec<NodeId>], memory_limit: f64) -> Result<Self, f64> {
        let sized = |scope: &Vec<NodeId>| {
            scope.iter().map(|&node| (node, states[node])).filter(|&(_, states)| states > 1).collect_vec()
        };
        let mut scopes = leaves.iter().map(sized).collect_vec();
        let inputs = plan(states, leaves, &mut scopes);
        let needed = ENTRY_BYTES * scopes.iter().map(|scope| entries(scope)).sum::<f64>();
        if needed > memory_limit {
            return Err(needed);
        }
        let (count, mut parents, mut joins) = (scopes.len(), vec![0; scopes.len()], Vec::new());
        for (clique, [a, b]) in (leaves.len()..).zip(inputs) {
            (parents[a], parents[b]) = (clique, clique);
            let product = |cliques: [usize; 3]| axes(cliques.map(|clique| &scopes[clique][..]));
            let down = [product([a, clique, b]), product([b, clique, a])];
            joins.push(Join { inputs: [a, b], up: product([clique, a, b]), down });
        }
        let ones = vec![Scaled::one(); leaves.len()];
        let (doubles, scaled) = (Messages::new(count), Messages::new(count));
        let has_down = vec![false; count];
        let (scales, least) = (ones.clone(), ones);
        let mut tree =
            Self { scopes, joins, parents, scales, least, doubles, scaled, is_scaled: false, has_down };
        for leaf in 0..leaves.len() {
            tree.set_ones(leaf);
        }
        Ok(tree)
    }

    pub fn set_ones(&mut self, leaf: usize) {
        self.set(leaf, std::iter::repeat_n(Scaled::one(), entries(&self.scopes[leaf]) as usize));
    }

    /// A CPT is not rescaled, since the sums of its products could then overflow.
    pub fn set_table(&mut self, leaf: usize, table: &[f64]) {
        self.scaled.up[leaf] = table.iter().map(|&p| Scaled::new(p)).collect();
        self.rescale(leaf, Scaled::one());
    }

    pub fn set(&mut self, leaf: usize, weights: impl IntoIterator<Item = Scaled>) {
        let entries = &mut self.scaled.up[leaf];
        entries.clear();
        entries.extend(weights);
        let largest = entries.iter().fold(Scaled::ZERO, |largest, &entry| largest.max(entry));
        self.rescale(leaf, largest);
    }

    fn rescale(&mut self, leaf: usize, scale: Scaled) {
        let (mut least, floor) = (Scaled::one(), Scaled::one().shifted(-FURTHEST_LAG));
        self.doubles.up[leaf].clear();
        for entry in &mut self.scaled.up[leaf] {
            if !entry.is_zero() {
                *entry = (*entry / scale).max(floor);
                least = if *entry < least { *entry } else { least };
            }
            self.doubles.up[leaf].push(entry.to_f64());
        }
        (self.scales[leaf], self.least[leaf]) = (scale, least);
    }

    /// Passes messages up to the root: sums, or with `MAX` maxima. Gives the root's.
    pub fn collect<const MAX: bool>(&mut self, progress: &Progress) -> Result<Scaled, Cancelled> {
        self.is_scaled = self.least.iter().copied().product::<Scaled>() < Scaled::new(LEAST_DOUBLE);
        self.has_down.fill(false);
        let total = if self.is_scaled {
            self.scaled.collect::<MAX>(&self.joins, &self.scopes, progress)?
        } else {
            self.doubles.collect::<MAX>(&self.joins, &self.scopes, progress)?
        };
        Ok(total * self.scales.iter().copied().product())
    }

    /// The product of all the other leaves, summed or maximised down to the scope of `leaf`, up to a factor. It follows
    /// [`Self::collect`].
    pub fn message<const MAX: bool>(
        &mut self,
        leaf: usize,
        progress: &Progress,
    ) -> Result<Vec<Scaled>, Cancelled> {
        let (root, leaves) = (self.scopes.len() - 1, self.scales.len());
        let path = std::iter::successors(Some(leaf), |&clique| Some(self.parents[clique]));
        let path = path.take_while(|&clique| clique != root && !self.has_down[clique]).collect_vec();
        for clique in path.into_iter().rev() {
            let (parent, size) = (self.parents[clique], entries(&self.scopes[clique]) as usize);
            let join = &self.joins[parent - leaves];
            if self.is_scaled {
                self.scaled.send_down::<MAX>(join, parent, clique, size, progress)?;
            } else {
                self.doubles.send_down::<MAX>(join, parent, clique, size, progress)?;
            }
            self.has_down[clique] = true;
        }
        Ok(if self.is_scaled {
            self.scaled.down[leaf].clone()
        } else {
            self.doubles.down[leaf].iter().map(|&entry| Scaled::new(entry)).collect()
        })
    }

    /// The posterior over the scope of `leaf`.
    pub fn posterior(&mut self, leaf: usize, progress: &Progress) -> Result<Vec<f64>, Cancelled> {
        let mut weights = self.message::<false>(leaf, progress)?;
        weights.iter_mut().zip(&self.scaled.up[leaf]).for_each(|(weight, &own)| *weight = *weight * own);
        Ok(normalised(&weights).collect())
    }

    /// For each leaf, its entry in the likeliest assignment, after collecting maxima.
    pub fn likeliest(&self) -> Vec<usize> {
        let mut entries = vec![0; self.scopes.len()];
        for (at, join) in self.joins.iter().enumerate().rev() {
            let entry = entries[self.scales.len() + at];
            let [a, b] = join.inputs;
            [entries[a], entries[b]] = if self.is_scaled {
                self.scaled.best_terms(join, entry)
            } else {
                self.doubles.best_terms(join, entry)
            };
        }
        entries
    }
}

fn entries(scope: &[(NodeId, usize)]) -> f64 {
    scope.iter().map(|&(_, states)| states as f64).product()
}

/// Follows an elimination order, joining the smallest cliques first. Adds each join's scope, and gives its inputs.
fn plan(states: &[usize], leaves: &[Vec<NodeId>], scopes: &mut Vec<Vec<(NodeId, usize)>>) -> Vec<[usize; 2]> {
    let last = leaves.len() - 1;
    let inner = leaves.iter().flatten().copied().unique().filter(|node| !leaves[last].contains(node));
    let order = elimination_order(states, leaves, &inner.collect_vec());
    let mut holders = scopes.iter().flatten().map(|&(node, _)| node).counts();
    let (mut waiting, mut joins) = ((0..last).collect_vec(), Vec::new());
    // Once the inner variables are gone, whatever is left is joined.
    for node in order.into_iter().map(Some).chain([None]) {
        let holds =
            |clique: &mut usize| node.is_none_or(|node| scopes[*clique].contains(&(node, states[node])));
        let mut group = waiting.extract_if(.., holds).collect_vec();
        while group.len() > 1 {
            group.sort_by_key(|&clique| Reverse(entries(&scopes[clique]) as u64));
            let [a, b] = [group[group.len() - 2], group[group.len() - 1]];
            let mut scope = [&scopes[a][..], &scopes[b]].concat();
            for (shared, _) in scope.iter().duplicates() {
                holders.entry(*shared).and_modify(|count| *count -= 1);
            }
            scope.retain(|(node, _)| holders[node] > 1);
            group.truncate(group.len() - 2);
            group.push(scopes.len());
            scopes.push(scope.into_iter().sorted().dedup().collect());
            joins.push([a, b]);
        }
        waiting.extend(group);
    }
    scopes.push(Vec::new());
    joins.push([waiting[0], last]);
    joins
}

/// The axes of the product of the second and third scopes, summed down to the first.
fn axes(scopes: [&[(NodeId, usize)]; 3]) -> Axes {
    let stride = |scope: &[(NodeId, usize)], node| {
        scope.iter().position(|&(other, _)| other == node).map_or(0, |at| entries(&scope[at + 1..]) as usize)
    };
    let variables = scopes.iter().flat_map(|scope| scope.iter().rev()).unique();
    variables
        .map(|&(node, len)| StridedAxis { len, strides: scopes.map(|scope| stride(scope, node)) })
        .collect()
}

impl<W: Scalar> Messages<W> {
    fn new(cliques: usize) -> Self {
        let mut down = vec![Vec::new(); cliques];
        down[cliques - 1].push(W::new(1.0));
        Self { up: vec![Vec::new(); cliques], down, scratch: Scratch::default() }
    }

    fn collect<const MAX: bool>(
        &mut self,
        joins: &[Join],
        scopes: &[Vec<(NodeId, usize)>],
        progress: &Progress,
    ) -> Result<Scaled, Cancelled> {
        for (clique, join) in (scopes.len() - joins.len()..).zip(joins) {
            let (below, rest) = self.up.split_at_mut(clique);
            rest[0].resize(entries(&scopes[clique]) as usize, W::ZERO);
            let inputs = join.inputs.map(|input| &below[input][..]);
            multiply::<W, MAX>(join.up.clone(), &mut rest[0], inputs, &mut self.scratch, progress)?;
        }
        Ok(self.up[scopes.len() - 1][0].widen())
    }

    fn send_down<const MAX: bool>(
        &mut self,
        join: &Join,
        from: usize,
        to: usize,
        size: usize,
        progress: &Progress,
    ) -> Result<(), Cancelled> {
        let (side, (below, rest)) = (usize::from(join.inputs[1] == to), self.down.split_at_mut(from));
        below[to].resize(size, W::ZERO);
        let inputs = [&rest[0][..], &self.up[join.inputs[1 - side]]];
        multiply::<W, MAX>(join.down[side].clone(), &mut below[to], inputs, &mut self.scratch, progress)
    }

    /// The entries of a join's inputs that gave the maximum at its own `entry`. Of those that tie, the first.
    fn best_terms(&self, join: &Join, entry: usize) -> [usize; 2] {
        let (summed, kept): (Axes, Axes) = join.up.iter().copied().partition(|axis| axis.strides[0] == 0);
        let start = |side: usize| -> usize {
            kept.iter().map(|axis| entry / axis.strides[0] % axis.len * axis.strides[side]).sum()
        };
        let ([a, b], [first_a, first_b]) = (join.inputs.map(|input| &self.up[input]), [start(1), start(2)]);
        let mut best = [first_a, first_b];
        for [_, i, j] in Odometer::new(&summed) {
            if a[first_a + i] * b[first_b + j] > a[best[0]] * b[best[1]] {
                best = [first_a + i, first_b + j];
            }
        }
        best
    }
}
