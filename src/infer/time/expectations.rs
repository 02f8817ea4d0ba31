//! What EM needs of a series: the counts and the moments that are expected of each family.

use itertools::Itertools;

use super::error::TrackError;
use super::tracker::Tracker;
use crate::infer::Scatter;
use crate::model::Series;
use crate::progress::Progress;

/// What is expected of each family given a whole series, summed over the steps at which its node is not forced.
pub struct Expectations {
    pub log_evidence: f64,
    /// By id in the network of two steps, so step 0 is apart from the rest. Each is laid out as the node's table is.
    pub counts: Vec<Vec<f64>>,
    /// Likewise for each row of a Gaussian node: the numbers of its Gaussian parents, and its own.
    pub scatters: Vec<Vec<Scatter>>,
}

impl Tracker {
    /// For the families of the nodes that are asked about.
    pub fn expectations(&mut self, series: &Series, progress: &Progress) -> Result<Expectations, TrackError> {
        let (nodes, asked) = (self.network.nodes(), self.asked.clone());
        let mut counts = nodes.iter().map(|node| vec![0.0; node.table().len()]).collect_vec();
        let mut scatters = nodes
            .iter()
            .map(|node| vec![Scatter::default(); node.normals().map_or(0, <[_]>::len)])
            .collect_vec();
        let log_evidence = self.look_back(series, progress, |_, slice, findings, _| {
            for &node in asked.iter().filter(|&&node| !findings.is_forced(node)) {
                slice.add_family(
                    node,
                    &mut counts[slice.ids[node]],
                    &mut scatters[slice.ids[node]],
                    progress,
                )?;
            }
            Ok(())
        })?;
        Ok(Expectations { log_evidence, counts, scatters })
    }
}
