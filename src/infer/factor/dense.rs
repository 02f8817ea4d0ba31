//! Dense factors, and stepping through several at once by their strides, without dividing to find an index.

use std::array::from_fn;

use itertools::Itertools;
use smallvec::{SmallVec, smallvec};

use crate::model::{Network, NodeId};

pub struct Factor {
    /// Each node of the scope with its number of states. The last changes fastest.
    pub axes: Vec<(NodeId, usize)>,
    pub values: Vec<f64>,
}

impl Factor {
    /// The size and stride of a node's axis.
    fn axis(&self, node: NodeId) -> Option<(usize, usize)> {
        let at = self.axes.iter().position(|&(other, _)| other == node)?;
        Some((self.axes[at].1, self.axes[at + 1..].iter().map(|&(_, size)| size).product()))
    }

    /// `None` if the factor does not depend on `node`.
    pub fn max_out(&self, node: NodeId) -> Option<Self> {
        let (size, stride) = self.axis(node)?;
        let mut values = vec![0.0f64; self.values.len() / size];
        for (maxima, block) in values.chunks_mut(stride).zip(self.values.chunks(size * stride)) {
            for slice in block.chunks(stride) {
                maxima.iter_mut().zip(slice).for_each(|(most, &value)| *most = most.max(value));
            }
        }
        Some(Self { axes: self.axes.iter().copied().filter(|&(other, _)| other != node).collect(), values })
    }

    /// The product of `factors` over `axes`, with the last axis summed out.
    pub fn sum_product(factors: &[Self], mut axes: Vec<(NodeId, usize)>) -> Self {
        let mut product = vec![1.0; axes.iter().map(|&(_, size)| size).product()];
        let mut offsets = Vec::new();
        for factor in factors {
            let strided = |&(node, len): &(NodeId, usize)| StridedAxis {
                len,
                strides: [factor.axis(node).map_or(0, |(_, stride)| stride)],
            };
            list_offsets(&axes.iter().rev().map(strided).collect_vec(), &mut offsets);
            product.iter_mut().zip(&offsets).for_each(|(value, &[at])| *value *= factor.values[at]);
        }
        let size = axes.pop().map_or(1, |(_, size)| size);
        Self { axes, values: product.chunks(size).map(|row| row.iter().sum()).collect() }
    }
}

/// One variable of a product: its number of states, and its stride in each of `N` factors.
#[derive(Clone, Copy, Debug)]
pub struct StridedAxis<const N: usize = 3> {
    pub len: usize,
    /// For a product, in the result and its two inputs. It is 0 in a factor that lacks the variable.
    pub strides: [usize; N],
}

/// Fastest first.
pub type Axes = SmallVec<[StridedAxis; 12]>;

/// The offset in each factor of every combination of states.
pub struct Odometer<'a, const N: usize> {
    axes: &'a [StridedAxis<N>],
    states: SmallVec<[usize; 12]>,
    next: Option<[usize; N]>,
}

impl<'a, const N: usize> Odometer<'a, N> {
    #[inline]
    pub fn new(axes: &'a [StridedAxis<N>]) -> Self {
        Self { axes, states: smallvec![0; axes.len()], next: Some([0; N]) }
    }
}

impl<const N: usize> Iterator for Odometer<'_, N> {
    type Item = [usize; N];

    #[inline(always)]
    fn next(&mut self) -> Option<[usize; N]> {
        let current = self.next.take()?;
        let mut offsets = current;
        for (&StridedAxis { len, strides }, state) in self.axes.iter().zip(&mut self.states) {
            if *state + 1 < len {
                *state += 1;
                self.next = Some(from_fn(|side| offsets[side] + strides[side]));
                break;
            }
            offsets = from_fn(|side| offsets[side] - *state * strides[side]);
            *state = 0;
        }
        Some(current)
    }
}

/// Lists what [`Odometer`] gives, faster, by copying the list so far for each state of each axis.
pub fn list_offsets<'a, const N: usize>(
    axes: impl IntoIterator<Item = &'a StridedAxis<N>>,
    offsets: &mut Vec<[usize; N]>,
) {
    offsets.clear();
    offsets.push([0; N]);
    for &StridedAxis { len, strides } in axes {
        let block = offsets.len();
        for at in 0..block * (len - 1) {
            let earlier = offsets[at];
            offsets.push(from_fn(|side| earlier[side] + strides[side]));
        }
    }
}

/// The axes of `nodes`, fastest first, with their strides in a table over each of `scopes`.
pub fn strided_axes<const N: usize>(
    network: &Network,
    nodes: &[NodeId],
    scopes: [&[NodeId]; N],
) -> Vec<StridedAxis<N>> {
    let states = |&node: &NodeId| network.node(node).states.len();
    let stride = |node: &NodeId, scope: &[NodeId]| match scope.iter().position(|other| other == node) {
        Some(at) => scope[at + 1..].iter().map(states).product(),
        None => 0,
    };
    let axis = |node| StridedAxis { len: states(node), strides: scopes.map(|scope| stride(node, scope)) };
    nodes.iter().rev().map(axis).collect()
}

/// For each combination of the states of `nodes`, its offset in a table over each of `scopes`.
pub fn offsets<const N: usize>(
    network: &Network,
    nodes: &[NodeId],
    scopes: [&[NodeId]; N],
) -> Vec<[usize; N]> {
    let mut offsets = Vec::new();
    list_offsets(&strided_axes(network, nodes, scopes), &mut offsets);
    offsets
}
