//! Estimated posteriors with their standard errors, and why a sampler may give none.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::infer::{InferError, ZeroRowError};
use crate::model::{Findings, Network, NodeId};
use crate::progress::Cancelled;
use crate::text::number::{Between, counted, grouped};

/// How many samples the errors allow for cases that none has met. A case that is due twice this often is missed
/// in one run in 50, so two standard errors keep their usual meaning.
pub(super) const UNMET_SAMPLES: f64 = 2.0;

/// What a sampler is to estimate.
#[derive(Clone, Copy)]
pub struct SamplingTarget<'a> {
    pub network: &'a Network,
    pub findings: &'a Findings,
    /// Chance nodes, none of which depends on a decision; see [`Network::under_plan`].
    pub nodes: &'a [NodeId],
    /// A range of the one node in `nodes`, whose probability is wanted.
    pub between: Option<Between>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StateEstimate {
    pub p: f64,
    pub standard_error: f64,
}

/// Each with its standard error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MomentsEstimate {
    pub mean: f64,
    pub variance: f64,
    pub mean_error: f64,
    pub variance_error: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Estimate {
    pub samples: u64,
    /// The effective sample size: how many independent samples of the posterior would be as precise.
    pub effective: f64,
    /// An estimate of ln P(findings). Gibbs gives none.
    pub log_evidence: Option<f64>,
    /// The standard error of the estimate of P(findings), as a share of it.
    pub evidence_error: Option<f64>,
    /// The most nodes that were drawn together.
    pub largest_block: usize,
    /// Of the nodes that are Gaussian, or whose states have values or finite bounds.
    pub moments: BTreeMap<NodeId, MomentsEstimate>,
    /// The probability of [`SamplingTarget::between`].
    pub inside: Option<StateEstimate>,
    pub(super) marginals: Marginals,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Marginals {
    places: Arc<[Range<usize>]>,
    states: Vec<StateEstimate>,
}

impl Estimate {
    /// `None` for a node that was not asked about.
    pub fn of(&self, node: NodeId) -> Option<&[StateEstimate]> {
        let Marginals { places, states } = &self.marginals;
        places.get(node).filter(|place| !place.is_empty()).map(|place| &states[place.clone()])
    }

    /// The share of the samples that was rejected, outweighed, or a repeat of those before.
    pub fn wasted(&self) -> f64 {
        (1.0 - self.effective / self.samples as f64).max(0.0)
    }
}

/// Gives each state of each node that was asked about a place in a flat list of sums.
pub(super) struct Slots {
    /// Each node with its first slot.
    pub nodes: Vec<(NodeId, usize)>,
    /// For every node of the network, its slots.
    places: Arc<[Range<usize>]>,
    /// For each slot, whether the findings leave its state in doubt.
    open: Vec<bool>,
}

impl Slots {
    pub fn new(SamplingTarget { network, findings, nodes, .. }: SamplingTarget) -> Self {
        let (mut places, mut open) = (vec![0..0; network.nodes().len()], Vec::new());
        for &node in nodes {
            let states = 0..network.node(node).states.len();
            let allowed =
                states.map(|state| findings.get(node).is_none_or(|finding| finding.weight(state) > 0.0));
            let several = allowed.clone().filter(|&allowed| allowed).count() > 1;
            places[node] = open.len()..open.len() + allowed.len();
            open.extend(allowed.map(|allowed| allowed && several));
        }
        let nodes = nodes
            .iter()
            .filter(|&&node| !places[node].is_empty())
            .map(|&node| (node, places[node].start))
            .collect();
        Self { nodes, places: places.into(), open }
    }

    /// Adds slots for those of `nodes` that have none. They are counted, but get no estimate.
    pub fn watching(mut self, network: &Network, nodes: &[NodeId]) -> Self {
        for &node in nodes.iter().filter(|&&node| self.places[node].is_empty()) {
            self.nodes.push((node, self.open.len()));
            self.open.extend(network.node(node).states.iter().map(|_| false));
        }
        self
    }

    pub fn count(&self) -> usize {
        self.open.len()
    }

    /// The estimates from `drawn` samples, given each slot's share and the variance of that share.
    ///
    /// A variance knows only the cases that were met. `unmet` is the weight that the others may hold, over the
    /// weight that was met, and all of it could fall for a state or against it.
    pub fn marginals(
        &self,
        drawn: u64,
        unmet: f64,
        of_slot: impl Fn(usize) -> (f64, f64),
    ) -> Result<Marginals, SamplingError> {
        if unmet > 1.0 {
            return Err(SamplingError::TooFew { drawn });
        }
        let share = unmet / (1.0 + unmet);
        let state = |slot: usize| match of_slot(slot) {
            (p, variance) if self.open[slot] => {
                StateEstimate { p, standard_error: variance.sqrt().hypot(share * p.max(1.0 - p)) }
            }
            (p, _) => StateEstimate { p: p.round(), standard_error: 0.0 },
        };
        Ok(Marginals { places: self.places.clone(), states: (0..self.count()).map(state).collect() })
    }
}

/// The most table entries that the sums within Gibbs blocks may take.
pub const MAX_BLOCK_ENTRIES: usize = 1 << 27;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SamplingError {
    #[error(
        "none of {} agreed with the evidence, so it is impossible or too unlikely for this method",
        counted(*.drawn as usize, "sample")
    )]
    NoneAgreed { drawn: u64 },
    #[error("after {}, the cases not yet met could outweigh those that were", counted(*.drawn as usize, "sample"))]
    TooFew { drawn: u64 },
    #[error(
        "the Gibbs chains stay in different modes, and blocks large enough to cross between them would pass the \
         limits of memory or time"
    )]
    Unmixed,
    #[error("the evidence is impossible: no state of the network agrees with it")]
    Impossible,
    #[error(
        "Gibbs would stick: zeros in the tables tie {} together, too tightly to draw as one block within the \
         limits of memory and of {} table entries",
        counted(*.nodes, "node"), grouped(MAX_BLOCK_ENTRIES as u64)
    )]
    BlockTooLarge { nodes: usize },
    #[error("rejection keeps the samples that match the evidence, and none can match a reading exactly")]
    Reading,
    #[error(
        "the findings tie too many nodes together to draw exact cases, within the limits of memory and of {} table entries",
        grouped(MAX_BLOCK_ENTRIES as u64)
    )]
    NoExactDraw,
    #[error(transparent)]
    Exact(InferError),
    #[error(transparent)]
    ZeroRow(#[from] ZeroRowError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl From<InferError> for SamplingError {
    fn from(error: InferError) -> Self {
        match error {
            InferError::Cancelled(cancelled) => cancelled.into(),
            InferError::ZeroRow(error) => error.into(),
            error => Self::Exact(error),
        }
    }
}

impl SamplingError {
    /// Whether the same sampler may still give an estimate after more samples.
    pub fn needs_more_samples(&self) -> bool {
        matches!(self, Self::NoneAgreed { .. } | Self::TooFew { .. })
    }
}
