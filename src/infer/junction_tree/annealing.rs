//! Improves an elimination order by simulated annealing on its contraction tree.
//!
//! The order joins the factors two at a time. A move turns (A·B)·C into (A·C)·B, which changes only the message
//! in the middle, so it is costed without looking at the rest of the tree.

use itertools::Itertools;
use rand::prelude::*;
use smallvec::SmallVec;

use crate::progress::{Cancelled, Progress};

/// The temperature falls from the first to the second. At each, a move that multiplies the cost of its two joins by
/// e to that power is taken about one time in three.
const TEMPERATURES: [f64; 2] = [0.4, 0.04];

/// A bit for each variable.
type Set = SmallVec<[u64; 8]>;

struct Message {
    scope: Set,
    /// The two that it is made from, unless it is one of the factors.
    inputs: Option<[usize; 2]>,
    /// The multiplications that make it.
    products: f64,
}

struct ContractionTree<'a> {
    sizes: &'a [f64],
    messages: Vec<Message>,
    roots: Vec<usize>,
}

fn members(words: impl Iterator<Item = u64>) -> impl Iterator<Item = usize> {
    words.enumerate().flat_map(|(index, word)| {
        let rest = std::iter::successors(Some(word), |word| Some(word & word.wrapping_sub(1)));
        rest.take_while(|&word| word != 0).map(move |word| 64 * index + word.trailing_zeros() as usize)
    })
}

fn union<'a>(a: &'a Set, b: &'a Set) -> impl Iterator<Item = u64> {
    a.iter().zip(b).map(|(a, b)| a | b)
}

/// Gives the variables in a new order, after about this many `moves`. They are named by their places in the old one,
/// and each of `scopes` starts with its least.
pub fn anneal(
    sizes: &[f64],
    scopes: &[Vec<usize>],
    moves: f64,
    rng: &mut impl Rng,
    progress: &Progress,
) -> Result<Vec<usize>, Cancelled> {
    let mut tree = ContractionTree::new(sizes, scopes);
    let joins = tree.messages.iter().positions(|message| message.inputs.is_some()).collect_vec();
    let sweeps = (moves / joins.len().max(1) as f64) as usize;
    let [hot, cold] = TEMPERATURES;
    for sweep in 0..sweeps {
        progress.check()?;
        let temperature = hot + (cold - hot) * sweep as f64 / sweeps as f64;
        for &join in &joins {
            tree.try_move(join, temperature, rng);
        }
    }
    Ok(tree.order())
}

impl<'a> ContractionTree<'a> {
    fn new(sizes: &'a [f64], scopes: &[Vec<usize>]) -> Self {
        let mut tree = Self { sizes, messages: Vec::new(), roots: Vec::new() };
        let (mut waiting, mut holders) = (vec![Vec::new(); sizes.len()], vec![0; sizes.len()]);
        for variables in scopes {
            let mut scope = Set::from_elem(0, sizes.len().div_ceil(64));
            for &variable in variables {
                scope[variable / 64] |= 1 << (variable % 64);
                holders[variable] += 1;
            }
            waiting[variables[0]].push(tree.messages.len());
            tree.messages.push(Message { scope, inputs: None, products: 0.0 });
        }
        for variable in 0..sizes.len() {
            let bucket = std::mem::take(&mut waiting[variable]).into_iter();
            let Some(joined) = bucket.reduce(|a, b| tree.join(a, b, &mut holders)) else { continue };
            match members(tree.messages[joined].scope.iter().copied()).find(|&next| next > variable) {
                Some(next) => waiting[next].push(joined),
                None => tree.roots.push(joined),
            }
        }
        tree
    }

    /// `holders` has, for each variable, how many messages that are not yet joined have it.
    fn join(&mut self, a: usize, b: usize, holders: &mut [usize]) -> usize {
        let [of_a, of_b] = [a, b].map(|input| &self.messages[input].scope);
        members(of_a.iter().zip(of_b).map(|(a, b)| a & b)).for_each(|variable| holders[variable] -= 1);
        let mut scope: Set = union(of_a, of_b).collect();
        for variable in members(union(of_a, of_b)).filter(|&variable| holders[variable] == 1) {
            scope[variable / 64] ^= 1 << (variable % 64);
        }
        self.messages.push(Message { scope, inputs: Some([a, b]), products: self.products(of_a, of_b) });
        self.messages.len() - 1
    }

    fn products(&self, a: &Set, b: &Set) -> f64 {
        // This is the innermost loop, so it is spelled out.
        let mut product = 1.0;
        for (mut word, sizes) in union(a, b).zip(self.sizes.chunks(64)) {
            while word != 0 {
                product *= sizes[word.trailing_zeros() as usize];
                word &= word - 1;
            }
        }
        product
    }

    fn try_move(&mut self, top: usize, temperature: f64, rng: &mut impl Rng) {
        let mut shuffled = |[a, b]: [usize; 2]| if rng.random() { [a, b] } else { [b, a] };
        let Some([middle, c]) = self.messages[top].inputs.map(&mut shuffled) else { return };
        let Some([a, b]) = self.messages[middle].inputs.map(&mut shuffled) else { return };
        let [of_a, of_b, of_c, of_top] = [a, b, c, top].map(|message| &self.messages[message].scope);
        let scope: Set =
            union(of_a, of_c).zip(union(of_b, of_top)).map(|(had, needed)| had & needed).collect();
        let products = [self.products(of_a, of_c), self.products(&scope, of_b)];
        let ratio =
            (products[0] + products[1]) / (self.messages[middle].products + self.messages[top].products);
        if ratio <= 1.0 || ratio.ln() < -temperature * rng.random::<f64>().ln() {
            self.messages[middle] = Message { scope, inputs: Some([a, c]), products: products[0] };
            (self.messages[top].inputs, self.messages[top].products) = (Some([middle, b]), products[1]);
        }
    }

    /// The variables as the tree sums them out: going down from the roots, the first to be met is the last to go.
    fn order(&self) -> Vec<usize> {
        let (mut last_first, mut stack) = (Vec::new(), self.roots.clone());
        while let Some(message) = stack.pop() {
            let Message { scope, inputs, .. } = &self.messages[message];
            last_first.extend(members(scope.iter().copied()));
            stack.extend(inputs.iter().flatten());
        }
        let mut order = last_first.into_iter().chain(0..self.sizes.len()).unique().collect_vec();
        order.reverse();
        order
    }
}
