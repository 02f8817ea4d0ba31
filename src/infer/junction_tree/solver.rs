//! Takes a query through every stage, and caches what can serve the next one.

use smallvec::SmallVec;

use super::clique_tree::{CliqueTree, Intractable};
use super::factor_graph::{FactorGraph, QueryContext, QueryKind};
use super::lanes::Lanes;
use super::order_search::{OrderSearch, SHORT_STEPS, searched_order, worth};
use super::propagation::{Propagation, QueryResult};
use super::schedule::{Placement, Schedule};
use crate::infer::domains::Domains;
use crate::infer::factor::{ExponentRange, Scaled, Scratch};
use crate::infer::{InferError, search};
use crate::model::{Network, NodeId};
use crate::progress::{Cancelled, Progress};

/// A query of fewer multiplications than this is answered whole, without costing its subqueries.
const WHOLE_BELOW: f64 = 1e8;
/// The most multiplications in the subqueries of a query that does not fit whole. It bounds the time to a refusal.
const MOST_IN_SUBQUERIES: f64 = 2e10;
/// What compiling a subquery costs, in multiplications, for each node of the network and for each message.
const COMPILING_A_NODE: f64 = 50.0;
const COMPILING_A_MESSAGE: f64 = 2000.0;

/// A schedule with more multiplications than this for each of its factors repays the search for an order of its
/// own.
const COSTLY_PRODUCTS: f64 = 100_000.0;

/// A quick query may take this many multiplications more for each entry of its factors.
const QUICK_GROWTH: f64 = 1000.0;
/// A short search seldom betters the first order by more than this factor.
const LIKELY_GAIN: f64 = 50.0;

#[derive(Default)]
pub struct JunctionTree {
    memory_limit: u64,
    /// If it is set, a sum that would take more multiplications is refused.
    pub most_products: Option<f64>,
    /// Whether no more queries are expected, so that an order for the whole network would not be repaid.
    pub is_last_query: bool,
    /// The elimination order of the whole network, from which each query's tree follows.
    order: Option<Vec<NodeId>>,
    cpts: Option<CptSummary>,
    block: Vec<f64>,
    scratch: Scratch<f64>,
}

/// What every query needs to know of a network's CPTs.
struct CptSummary {
    full: Domains,
    prior: Domains,
    ranges: Vec<ExponentRange>,
}

impl CptSummary {
    fn new(network: &Network) -> Self {
        let full = Domains::full(network);
        let ranges = network.nodes().iter().map(|node| ExponentRange::of(node.table())).collect();
        Self { prior: full.prior(network), full, ranges }
    }
}

impl JunctionTree {
    pub fn new(memory_limit: u64) -> Self {
        Self { memory_limit, ..Self::default() }
    }

    pub fn memory_limit(&self) -> u64 {
        self.memory_limit
    }

    pub fn forget_cpts(&mut self) {
        self.cpts = None;
    }

    pub fn forget_structure(&mut self) {
        *self = Self::new(self.memory_limit);
    }

    /// `None` if the findings are impossible.
    pub fn solve(
        &mut self,
        context: QueryContext,
        query: QueryKind,
    ) -> Result<Option<QueryResult>, InferError> {
        context.progress.begin(0);
        if let QueryKind::Map(_) = query {
            return self.maximise(context, query);
        } else if let Some(most) = self.most_products {
            return self.solve_quickly(context, query, most);
        }
        let whole = self.compile(context, query);
        let products = match &whole {
            Ok(Some(whole)) => whole.schedule.products,
            Err(InferError::Memory { .. }) => MOST_IN_SUBQUERIES,
            Ok(None) | Err(_) => 0.0,
        };
        if let QueryKind::Marginals(nodes) = query
            && products > WHOLE_BELOW
        {
            let subqueries = split(context, nodes);
            if let Some(products) = self.subquery_cost(context, &subqueries, products)? {
                context.progress.begin(products as u64);
                return solve_apart(context.network, nodes, &subqueries, |nodes| {
                    let compiled = self.compile(context, QueryKind::Marginals(nodes))?;
                    compiled.map_or(Ok(None), |compiled| self.run(&compiled, context.progress))
                });
            }
        }
        context.progress.begin(products as u64);
        whole?.map_or(Ok(None), |whole| self.run(&whole, context.progress))
    }

    /// As [`Self::solve`], for a network that serves only this query and has its own elimination `order`.
    pub fn solve_once(
        &mut self,
        context: QueryContext,
        query: QueryKind,
        order: Vec<NodeId>,
    ) -> Result<Option<QueryResult>, InferError> {
        let mut own = Self {
            order: Some(order),
            most_products: self.most_products,
            block: std::mem::take(&mut self.block),
            ..Self::new(self.memory_limit)
        };
        let answer = own.solve(context, query);
        self.block = own.block;
        answer
    }

    /// By elimination or, if that would be slow or would not fit, by search.
    fn maximise(
        &mut self,
        context: QueryContext,
        query: QueryKind,
    ) -> Result<Option<QueryResult>, InferError> {
        let (limit, progress) = (self.memory_limit, context.progress);
        progress.check()?;
        let Some(graph) = self.factor_graph(context, query) else { return Ok(None) };
        let can_search = search::is_possible(&graph, limit);
        if !can_search || !search::is_better(&graph, progress)? {
            let eliminated = self.schedule(graph.clone(), progress).and_then(|compiled| {
                progress.begin(compiled.schedule.products as u64);
                self.run(&compiled, progress)
            });
            if !can_search || !matches!(eliminated, Err(InferError::Memory { .. })) {
                return eliminated;
            }
        }
        self.block = Vec::new();
        progress.begin(0);
        search::most_probable(&graph, &[], limit, progress)
    }

    /// Spends little on the order, and refuses what would take over about `most` multiplications as if it did not fit.
    fn solve_quickly(
        &mut self,
        context: QueryContext,
        query: QueryKind,
        most: f64,
    ) -> Result<Option<QueryResult>, InferError> {
        let Some(graph) = self.factor_graph(context, query) else { return Ok(None) };
        let (variables, _) = graph.stages(context.network.parents_first().iter().copied());
        let (stages, most) = ([&variables[..]], most + QUICK_GROWTH * graph.entries());
        let orders = OrderSearch::new(graph.moral_graph(), &stages, context.progress)?;
        let needed = bytes::<f64>(&graph, orders.entries());
        if orders.entries() <= LIKELY_GAIN * most
            && let order = orders.finish(SHORT_STEPS, context.progress)?
            && let Ok((schedule, placement)) = attempt(&graph, order, self.memory_limit)
            && schedule.products <= most
        {
            return self.run(&CompiledQuery { graph, schedule, placement }, context.progress);
        }
        Err(InferError::Memory { needed, limit: self.memory_limit })
    }

    /// The posteriors of `asked` for many cases, if lanes suit them. The context has a likelihood on each of `seen`.
    pub fn lanes(
        &mut self,
        context: QueryContext,
        seen: &[NodeId],
        asked: &[NodeId],
    ) -> Result<Option<Lanes>, Cancelled> {
        match self.compile(context, QueryKind::Marginals(asked)) {
            Ok(Some(query)) => Ok(Lanes::new(&query.graph, &query.schedule, seen, asked, self.memory_limit)),
            Err(InferError::Cancelled(cancelled)) => Err(cancelled),
            Ok(None) | Err(_) => Ok(None),
        }
    }

    /// The multiplications in `subqueries`, if they all fit and cost less than `most`.
    fn subquery_cost(
        &mut self,
        context: QueryContext,
        subqueries: &[Vec<NodeId>],
        most: f64,
    ) -> Result<Option<f64>, Cancelled> {
        let (mut products, mut compiling) =
            (0.0, COMPILING_A_NODE * (subqueries.len() * context.network.nodes().len()) as f64);
        for subquery in subqueries {
            if subqueries.len() == 1 || products + compiling > most {
                return Ok(None);
            }
            match self.compile(context, QueryKind::Marginals(subquery)) {
                Ok(Some(CompiledQuery { schedule, .. })) => {
                    products += schedule.products;
                    compiling += COMPILING_A_MESSAGE * schedule.messages.len() as f64;
                }
                Err(InferError::Cancelled(cancelled)) => return Err(cancelled),
                Ok(None) | Err(_) => return Ok(None),
            }
        }
        Ok((!subqueries.is_empty() && products + compiling <= most).then_some(products))
    }

    /// `None` if the findings leave some node without a state.
    fn compile<'a>(
        &mut self,
        context: QueryContext<'a>,
        query: QueryKind<'a>,
    ) -> Result<Option<CompiledQuery<'a>>, InferError> {
        context.progress.check()?;
        self.factor_graph(context, query).map(|graph| self.schedule(graph, context.progress)).transpose()
    }

    fn factor_graph<'a>(
        &mut self,
        context: QueryContext<'a>,
        query: QueryKind<'a>,
    ) -> Option<FactorGraph<'a>> {
        let CptSummary { full, prior, .. } =
            self.cpts.get_or_insert_with(|| CptSummary::new(context.network));
        // An intervention can bring about what could not have happened by itself.
        let intervened = context.findings.iter().any(|(_, finding)| finding.is_forced());
        FactorGraph::new(context, query, if intervened { full } else { prior }).ok()
    }

    fn schedule<'a>(
        &mut self,
        graph: FactorGraph<'a>,
        progress: &Progress,
    ) -> Result<CompiledQuery<'a>, InferError> {
        let prior = &self.cpts.get_or_insert_with(|| CptSummary::new(graph.network)).prior;
        if self.order.is_none() && !self.is_last_query {
            self.order = Some(whole_order(graph.network, prior, progress)?);
        }
        CompiledQuery::new(graph, self.order.as_deref(), self.memory_limit, progress)
    }

    /// Computes in doubles and, if they prove too narrow, again in [`Scaled`] numbers.
    fn run(
        &mut self,
        compiled: &CompiledQuery,
        progress: &Progress,
    ) -> Result<Option<QueryResult>, InferError> {
        let CompiledQuery { graph, schedule, placement } = compiled;
        let ranges = &self.cpts.get_or_insert_with(|| CptSummary::new(graph.network)).ranges;
        let entries = placement.entries as usize;
        if self.block.len() < entries {
            // The old block goes first, or the two together could pass the limit.
            self.block = Vec::new();
            self.block = vec![0.0; entries];
        }
        let mut propagation = Propagation::new(graph, schedule, &placement.places, &mut self.block);
        if propagation.compute(ranges, &mut self.scratch, progress)? {
            return QueryResult::read(&propagation);
        }
        self.block = Vec::new();
        let needed = bytes::<Scaled>(graph, placement.entries);
        if needed > self.memory_limit as f64 {
            return Err(InferError::Memory { needed, limit: self.memory_limit });
        }
        let mut block = vec![Scaled::ZERO; entries];
        let mut propagation = Propagation::new(graph, schedule, &placement.places, &mut block);
        propagation.compute(ranges, &mut Scratch::default(), progress)?;
        QueryResult::read(&propagation)
    }
}

fn whole_order(network: &Network, prior: &Domains, progress: &Progress) -> Result<Vec<NodeId>, Cancelled> {
    let family = |node: NodeId| -> SmallVec<[NodeId; 8]> {
        network.node(node).parents.iter().copied().chain([node]).collect()
    };
    searched_order(prior.sizes(), network.ids().map(family), network.parents_first(), progress)
}

/// A query with its schedule and its memory worked out, by the better of two elimination orders.
struct CompiledQuery<'a> {
    graph: FactorGraph<'a>,
    schedule: Schedule,
    placement: Placement,
}

impl<'a> CompiledQuery<'a> {
    /// `order` is the whole network's. Fails if no schedule is found that fits in `limit` bytes. With no `order` the query
    /// is a last one, which only adds to an answer, so a hopeless search is cut short.
    fn new(
        graph: FactorGraph<'a>,
        order: Option<&[NodeId]>,
        limit: u64,
        progress: &Progress,
    ) -> Result<Self, InferError> {
        let (summed, maximised) =
            graph.stages(order.unwrap_or(graph.network.parents_first()).iter().copied());
        let mut best =
            order.map_or(Err(f64::INFINITY), |_| attempt(&graph, [&summed[..], &maximised].concat(), limit));
        let costly = COSTLY_PRODUCTS * graph.potentials.len() as f64;
        if !best.as_ref().is_ok_and(|(schedule, _)| schedule.products <= costly) {
            let at_stake = best.as_ref().map_or(f64::INFINITY, |(schedule, _)| worth(schedule.products));
            let stages = [&summed[..], &maximised];
            let mut orders = OrderSearch::new(graph.moral_graph(), &stages, progress)?;
            let room = limit as f64 / size_of::<f64>() as f64;
            let gives_up = order.is_none() && !orders.is_promising(room, progress)?;
            let own = attempt(&graph, orders.finish(if gives_up { 0.0 } else { at_stake }, progress)?, limit);
            // Schedules that fit go by their work, and the others by their memory.
            let cost = |attempt: &Attempt| {
                attempt.as_ref().map(|(schedule, _)| schedule.products).map_err(|&needed| needed)
            };
            if cost(&own) < cost(&best) {
                best = own;
            }
        }
        let (schedule, placement) = best.map_err(|needed| InferError::Memory { needed, limit })?;
        Ok(Self { graph, schedule, placement })
    }
}

/// The memory for a block of `entries` and for the answer. The kernel's buffers add at most 16 MiB a thread.
fn bytes<W>(graph: &FactorGraph, entries: f64) -> f64 {
    entries * size_of::<W>() as f64 + graph.answer_entries() * size_of::<f64>() as f64
}

/// A schedule that fits, or else the bytes that it would need.
type Attempt = Result<(Schedule, Placement), f64>;

fn attempt(graph: &FactorGraph, order: Vec<NodeId>, limit: u64) -> Attempt {
    let tree = CliqueTree::new(graph, order).map_err(|Intractable(entries)| bytes::<f64>(graph, entries))?;
    let schedule = Schedule::new(graph, tree);
    let placement = Placement::new(&schedule);
    let needed = bytes::<f64>(graph, placement.entries);
    if needed > limit.min(isize::MAX as u64) as f64 { Err(needed) } else { Ok((schedule, placement)) }
}

/// The posteriors of `nodes`, from those that `solve` gives for each of the `subqueries` that share them out.
pub fn solve_apart(
    network: &Network,
    nodes: &[NodeId],
    subqueries: &[Vec<NodeId>],
    mut solve: impl FnMut(&[NodeId]) -> Result<Option<QueryResult>, InferError>,
) -> Result<Option<QueryResult>, InferError> {
    let mut by_node = vec![Vec::new(); network.nodes().len()];
    let mut log_total = 0.0;
    for subquery in subqueries {
        let Some(answer) = solve(subquery)? else { return Ok(None) };
        let mut posteriors = answer.posteriors.into_iter();
        for &node in subquery {
            by_node[node] = posteriors.by_ref().take(network.node(node).states.len()).collect();
        }
        log_total = answer.log_total;
    }
    let posteriors = nodes.iter().flat_map(|&node| &by_node[node]).copied().collect();
    Ok(Some(QueryResult { log_total, posteriors, states: Vec::new() }))
}

/// Groups `asked` into subqueries: first the findings with their ancestors, then each lowest node with the
/// ancestors that are left.
///
/// Two unobserved children tie their parents together only in a tree that holds them both. So a network of many
/// causes and many symptoms can be far too wide as a whole, and yet easy one symptom at a time.
pub fn split(context: QueryContext, asked: &[NodeId]) -> Vec<Vec<NodeId>> {
    let QueryContext { network, findings, .. } = context;
    let mut is_asked = vec![false; network.nodes().len()];
    asked.iter().for_each(|&node| is_asked[node] = true);
    let mut visited = vec![false; network.nodes().len()];
    let mut group = |mut waiting: Vec<NodeId>| {
        let mut group = Vec::new();
        while let Some(node) = waiting.pop() {
            if !std::mem::replace(&mut visited[node], true) {
                group.extend(is_asked[node].then_some(node));
                waiting.extend(findings.acting_parents(network, node));
            }
        }
        group
    };
    let lowest_first = network.parents_first().iter().rev().filter(|&&node| is_asked[node]);
    let starts = [findings.nodes().chain(context.weighed()).collect()]
        .into_iter()
        .chain(lowest_first.map(|&node| vec![node]));
    starts.map(&mut group).filter(|group| !group.is_empty()).collect()
}
