//! The order in which to sweep the causes of some gates. A gate is open from its first cause to its last, and the work
//! doubles with each that is open at once.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::model::NodeId;

/// Every node of `causes`, which has those of each gate. It finishes the open gate that has the fewest causes left, and
/// of those takes first the ones that open the fewest others.
pub fn sweep_order(causes: &[Vec<NodeId>]) -> Vec<NodeId> {
    let mut gates_of: FxHashMap<NodeId, Vec<usize>> = FxHashMap::default();
    for (gate, causes) in causes.iter().enumerate() {
        causes.iter().for_each(|&cause| gates_of.entry(cause).or_default().push(gate));
    }
    let (mut left, mut open, mut order) = (causes.to_vec(), Vec::new(), Vec::new());
    let mut smallest_first = (0..causes.len()).sorted_by_key(|&gate| causes[gate].len());
    while let Some(gate) = (open.iter().copied().min_by_key(|&gate: &usize| left[gate].len()))
        .or_else(|| smallest_first.find(|&gate| !left[gate].is_empty()))
    {
        let is_new = |gate: &&usize| left[**gate].len() == causes[**gate].len();
        let opened = |cause: &NodeId| gates_of[cause].iter().filter(is_new).copied();
        let Some(&cause) = left[gate].iter().min_by_key(|cause| opened(cause).count()) else { break };
        open.extend(opened(&cause));
        gates_of[&cause].iter().for_each(|&gate| left[gate].retain(|&other| other != cause));
        open.retain(|&gate| !left[gate].is_empty());
        order.push(cause);
    }
    order
}
