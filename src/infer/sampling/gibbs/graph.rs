//! The findings and their ancestors as factors over the states that are still possible.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::gate::GateFactor;
use crate::infer::domains::Domains;
use crate::infer::factor::normalise_logs;
use crate::infer::gates::is_absent;
use crate::infer::sampling::normals::Normals;
use crate::infer::sampling::random::{Random, choose};
use crate::infer::sampling::{SamplingError, SamplingTarget};
use crate::model::{Findings, Network, NodeId};
use crate::progress::{Cancelled, Progress};

/// A table with entries this many times apart holds a chain back almost as a zero does.
pub(super) const NEARLY_ZERO: f64 = 1000.0;
/// Pruning only makes blocks smaller, so it may stop before it is complete.
const MOST_PRUNING_STEPS: usize = 16;

/// A node's CPT times its likelihood, in logarithms. The last node of the scope changes fastest.
pub(super) struct LogFactor {
    pub scope: Vec<NodeId>,
    pub logs: Vec<f64>,
    /// For the density of a Gaussian node that the chains draw: where its logarithms start among those redrawn.
    pub redrawn_at: Option<usize>,
    /// For a wide gate. Its `logs` are only bounds on its entries.
    pub gate: Option<GateFactor>,
}

impl LogFactor {
    /// Those of the `relevant` nodes. A wide gate that is seen to have no effect only weighs each cause by itself, and
    /// so ties none together.
    fn all(network: &Network, findings: &Findings, domains: &Domains, relevant: &[bool]) -> Vec<Self> {
        let (mut factors, mut of_causes) = (Vec::new(), BTreeMap::new());
        for node in network.ids().filter(|&node| relevant[node]) {
            let own = network.node(node);
            match own.gate().filter(|_| own.is_wide() && !findings.is_forced(node)) {
                None => factors.push(Self::new(network, findings, domains, node)),
                Some(gate) if is_absent(gate, findings, node) => {
                    factors.push(Self::over(&[], domains, vec![gate.leak[0].ln()]));
                    for (cause, &parent) in own.parents.iter().enumerate() {
                        let logs =
                            of_causes.entry(parent).or_insert_with(|| vec![0.0; domains.sizes()[parent]]);
                        for (log, &state) in logs.iter_mut().zip(domains.of(parent)) {
                            *log += gate.effect(cause, state as usize)[0].ln();
                        }
                    }
                }
                Some(gate) => {
                    let gate = GateFactor::new(network, findings, domains, node, gate);
                    let bounded =
                        Self::over(&[&own.parents[..], &[node]].concat(), domains, gate.bounds(domains));
                    let logs = if bounded.scope.is_empty() { vec![gate.log(|_| 0)] } else { bounded.logs };
                    factors.push(Self { logs, gate: Some(gate), ..bounded });
                }
            }
        }
        factors.extend(of_causes.into_iter().map(|(cause, logs)| Self::over(&[cause], domains, logs)));
        factors
    }

    fn new(network: &Network, findings: &Findings, domains: &Domains, node: NodeId) -> Self {
        let (parents, finding) = (findings.acting_parents(network, node), findings.get(node));
        let mut logs = Vec::new();
        for row in domains.rows(network, parents) {
            for state in domains.of(node).iter().map(|&state| state as usize) {
                let p = if findings.is_forced(node) { 1.0 } else { network.node(node).row(row)[state] };
                logs.push(p.ln() + finding.map_or(0.0, |finding| finding.weight(state).ln()));
            }
        }
        Self::over(&[parents, &[node]].concat(), domains, logs)
    }

    fn over(nodes: &[NodeId], domains: &Domains, logs: Vec<f64>) -> Self {
        let scope = nodes.iter().copied().filter(|&node| domains.sizes()[node] > 1).collect();
        Self { scope, logs, redrawn_at: None, gate: None }
    }

    /// The logarithm of the largest entry over the smallest, which is ∞ if there is a zero.
    pub fn contrast(&self) -> f64 {
        self.logs.iter().copied().minmax().into_option().map_or(0.0, |(least, most)| most - least)
    }
}

pub(super) struct GibbsGraph {
    /// The states that each node can still be in. It is empty for a barren node.
    pub domains: Vec<Vec<u32>>,
    /// Their scopes hold only nodes with more than one possible state.
    pub factors: Vec<LogFactor>,
    parents_first: Vec<NodeId>,
    normals: Option<Arc<Normals>>,
    /// Each group of `normals` that has no table, with the member and the row of each logarithm that is redrawn.
    redrawn: Vec<(usize, Vec<(usize, usize)>)>,
}

impl GibbsGraph {
    pub fn new(
        SamplingTarget { network, findings, .. }: SamplingTarget,
        normals: &Option<Arc<Normals>>,
        progress: &Progress,
    ) -> Result<Self, SamplingError> {
        let mut relevant = findings.relevant(network, &[]);
        network.ids().for_each(|node| relevant[node] &= network.node(node).has_table());
        let network =
            &*if network.is_discrete() { Cow::Borrowed(network) } else { Cow::Owned(network.to_discrete()) };
        let mut domains = Domains::full(network);
        for _ in 0..MOST_PRUNING_STEPS {
            progress.check()?;
            if !domains.prune_one_step(network, findings, &relevant).map_err(|_| SamplingError::Impossible)? {
                break;
            }
        }
        let mut factors = LogFactor::all(network, findings, &domains, &relevant);
        let (mut redrawn, mut start) = (Vec::new(), 0);
        for (number, group) in normals.iter().flat_map(|normals| &normals.groups).enumerate() {
            let switches = &group.conditional.switches;
            if let Some(table) = &group.table {
                let logs = domains.rows(network, switches).into_iter().map(|row| table[row]).collect();
                factors.push(LogFactor::over(switches, &domains, logs));
                continue;
            }
            let mut entries = Vec::new();
            for (at, member) in group.conditional.members.iter().enumerate() {
                let own = member.switches.iter().map(|&(switch, _)| switch).collect_vec();
                if own.is_empty() {
                    continue;
                } else if member.least_variance() == 0.0 {
                    // Its value would give away its switches, which could then never change.
                    return Err(SamplingError::BlockTooLarge { nodes: switches.len() });
                }
                let rows = domains.rows(network, &own);
                let flat = LogFactor::over(&own, &domains, vec![0.0; rows.len()]);
                factors.push(LogFactor { redrawn_at: Some(start), ..flat });
                start += rows.len();
                entries.extend(rows.into_iter().map(|row| (at, row)));
            }
            redrawn.push((number, entries));
        }
        if factors.iter().any(|factor| factor.logs.iter().all(|log| log.is_infinite())) {
            return Err(SamplingError::Impossible);
        }
        factors.retain(|factor| !factor.scope.is_empty());
        let domain = |node: NodeId| if relevant[node] { domains.of(node).to_vec() } else { Vec::new() };
        let (domains, parents_first) =
            (network.ids().map(domain).collect(), network.parents_first().to_vec());
        Ok(Self { domains, factors, parents_first, normals: normals.clone(), redrawn })
    }

    /// The state of `node` in a chain.
    pub fn state(&self, node: NodeId, at: &[u32]) -> u32 {
        self.domains[node][at[node] as usize]
    }

    pub fn redraws_numbers(&self) -> bool {
        !self.redrawn.is_empty()
    }

    /// Draws the hidden Gaussian nodes of the groups that have no table, and puts their densities in `logs`.
    pub fn redraw(&self, at: &[u32], logs: &mut Vec<f64>, rng: &mut Random) -> Result<(), SamplingError> {
        logs.clear();
        let Some(normals) = &self.normals else { return Ok(()) };
        for (group, entries) in &self.redrawn {
            let group = &normals.groups[*group].conditional;
            let given = group.given(|switch| self.state(switch, at) as usize)?;
            // Every switched member has noise, so what is impossible under one setting is so under all.
            if !given.weight.is_possible() {
                return Err(SamplingError::Impossible);
            }
            let values = given.draw(|| rng.sample(StandardNormal))?;
            logs.extend(entries.iter().map(|&(member, row)| group.log_density(member, row, &values)));
        }
        Ok(())
    }

    /// The discrete nodes among the findings and their ancestors.
    pub fn sampled_nodes(&self) -> Vec<NodeId> {
        self.domains.iter().positions(|domain| !domain.is_empty()).collect()
    }

    /// Starts for `count` chains, as positions in the domains, that reach as many modes as they can.
    ///
    /// A mode is a state of a few influential nodes with the rest agreeing, which a uniform draw hardly
    /// ever finds. So nodes are drawn parents first, each given the factors that it completes, but some ignore
    /// their chances: more often those that sharp factors wait for, and more often in some starts than in others.
    pub fn scattered_starts(
        &self,
        count: usize,
        rng: &mut Random,
        progress: &Progress,
    ) -> Result<Vec<Vec<u32>>, Cancelled> {
        let nodes = self.domains.len();
        let (mut completed, mut influence) = (vec![Vec::new(); nodes], vec![0.0; nodes]);
        let mut waiting = self.factors.iter().map(|factor| factor.scope.len()).collect_vec();
        let mut mentions = vec![Vec::new(); nodes];
        for (number, factor) in self.factors.iter().enumerate() {
            factor.scope.iter().for_each(|&node| mentions[node].push(number));
        }
        for &node in &self.parents_first {
            for &number in &mentions[node] {
                waiting[number] -= 1;
                if waiting[number] == 0 {
                    completed[node].push(&self.factors[number]);
                } else {
                    influence[node] += self.factors[number].contrast().min(NEARLY_ZERO.ln());
                }
                if self.factors[number].redrawn_at.is_some() {
                    influence[node] += NEARLY_ZERO.ln();
                }
            }
        }
        let start = |number: usize| {
            let (mut at, dispersion) = (vec![0; nodes], 0.5f64.powi((number % 8) as i32));
            for &node in self.parents_first.iter().filter(|&&node| self.domains[node].len() > 1) {
                let mut chances = vec![0.0; self.domains[node].len()];
                if rng.random::<f64>() >= dispersion * influence[node] {
                    for (state, log) in chances.iter_mut().enumerate() {
                        at[node] = state as u32;
                        *log = completed[node].iter().map(|factor| self.entry(factor, &at)).sum();
                    }
                }
                normalise_logs(&mut chances);
                at[node] = choose(&chances, rng).unwrap_or(0) as u32;
            }
            progress.check().map(|()| at)
        };
        (0..count).map(start).collect()
    }

    fn entry(&self, factor: &LogFactor, at: &[u32]) -> f64 {
        if let Some(gate) = &factor.gate {
            return gate.log(|node| at[node]);
        }
        factor.logs
            [factor.scope.iter().fold(0, |row, &node| row * self.domains[node].len() + at[node] as usize)]
    }

    /// The free nodes, grouped so that no factor with at least `contrast` spans two groups.
    pub fn blocks(&self, contrast: f64) -> Vec<Vec<NodeId>> {
        let mut tied = vec![Vec::new(); self.domains.len()];
        for factor in self.factors.iter().filter(|factor| factor.contrast() >= contrast) {
            for (&a, &b) in factor.scope.iter().tuple_windows() {
                tied[a].push(b);
                tied[b].push(a);
            }
        }
        let mut placed = self.domains.iter().map(|domain| domain.len() < 2).collect_vec();
        let gather = |start: NodeId| {
            let (mut block, mut waiting) = (Vec::new(), vec![start]);
            while let Some(node) = waiting.pop() {
                if !std::mem::replace(&mut placed[node], true) {
                    block.push(node);
                    waiting.extend(&tied[node]);
                }
            }
            block
        };
        (0..self.domains.len()).map(gather).filter(|block| !block.is_empty()).collect()
    }
}
