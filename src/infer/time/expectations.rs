//! What EM needs of a series: the counts and the moments that are expected of each family.

use crate::infer::Scatter;
use crate::model::{Network, NetworkNode};

/// What is expected of each family given a whole series, summed over the steps at which its node is not forced.
pub struct Expectations {
    pub log_evidence: f64,
    /// By id in the network of two steps, so step 0 is apart from the rest. Each is laid out as the node's table is.
    pub counts: Vec<Vec<f64>>,
    /// Likewise for each row of a Gaussian node: the numbers of its Gaussian parents, and its own.
    pub scatters: Vec<Vec<Scatter>>,
}

impl Expectations {
    /// Those of no series.
    pub fn new(network: &Network) -> Self {
        let scatters = |node: &NetworkNode| vec![Scatter::default(); node.normals().map_or(0, <[_]>::len)];
        Self {
            log_evidence: 0.0,
            counts: network.nodes().iter().map(|node| vec![0.0; node.table().len()]).collect(),
            scatters: network.nodes().iter().map(scatters).collect(),
        }
    }
}
