//! Takes a question through every stage, and keeps what can serve the next one.

use super::InferError;
use super::answers::Answer;
use super::domains::Domains;
use super::kernel::Scratch;
use super::memory::Placement;
use super::model::{Model, Question};
use super::order::{self, Graph};
use super::plan::Plan;
use super::run::{Run, Stopped};
use super::tree::{Hopeless, Tree};
use super::weight::{Span, Weight, Wide};
use crate::network::{Findings, Network, NodeId};
use crate::progress::{Cancelled, Progress};

/// A plan with more multiplications than this for each variable repays the search for an order of its own.
const COSTLY_PRODUCTS: f64 = 100_000.0;

#[derive(Default)]
pub struct Solver {
    pub memory_limit: u64,
    /// The elimination order of the whole network, from which each question's tree follows.
    pub order: Option<Vec<NodeId>>,
    pub numbers: Option<Numbers>,
    block: Vec<f64>,
    scratch: Scratch<f64>,
}

/// What is worth knowing of a network's tables before any question.
pub struct Numbers {
    prior: Domains,
    spans: Vec<Span>,
}

impl Numbers {
    fn new(network: &Network) -> Self {
        Self {
            prior: Domains::prior(network),
            spans: network.nodes().iter().map(|node| Span::of(node.table())).collect(),
        }
    }
}

impl Solver {
    pub fn new(memory_limit: u64) -> Self {
        Self { memory_limit, ..Self::default() }
    }

    /// `None` if the findings are impossible.
    pub fn solve(
        &mut self,
        network: &Network,
        findings: &Findings,
        question: Question,
        progress: &Progress,
    ) -> Result<Option<Answer>, InferError> {
        progress.begin(0);
        progress.check()?;
        let Numbers { prior, spans } = self.numbers.get_or_insert_with(|| Numbers::new(network));
        let Ok(model) = Model::new(network, findings, question, prior) else { return Ok(None) };
        let order = match &mut self.order {
            Some(order) => order,
            unset => unset.insert(whole_order(network, prior, progress)?),
        };
        let limit = self.memory_limit;
        let (plan, placement) = match best_plan(&model, order, limit, progress)? {
            Ok(planned) => planned,
            Err(Hopeless(entries)) => {
                return Err(InferError::Memory { needed: bytes::<f64>(entries), limit });
            }
        };

        reserve(&mut self.block, placement.entries, limit)?;
        let mut run = Run::new(&model, &plan, &placement.places, &mut self.block);
        match run.compute(spans, &mut self.scratch, progress) {
            Ok(()) => return Ok(Answer::read(&run)),
            Err(Stopped::Cancelled) => return Err(Cancelled.into()),
            Err(Stopped::OutOfRange) => self.block = Vec::new(),
        }

        let mut block = Vec::<Wide>::new();
        reserve(&mut block, placement.entries, limit)?;
        let mut run = Run::new(&model, &plan, &placement.places, &mut block);
        run.compute(spans, &mut Scratch::default(), progress).map_err(|_| Cancelled)?;
        Ok(Answer::read(&run))
    }
}

fn whole_order(network: &Network, prior: &Domains, progress: &Progress) -> Result<Vec<NodeId>, Cancelled> {
    let family = |node: NodeId| -> Vec<NodeId> {
        let members = network.node(node).parents.iter().copied().chain([node]);
        members.filter(|&member| prior.sizes()[member] > 1).collect()
    };
    let graph = Graph::new(prior.sizes(), network.ids().map(family));
    Ok(order::search(graph, &[&network.ids().collect::<Vec<_>>()], progress)?)
}

/// Plans by the network's order and, if that comes out costly, by an order made for the question.
fn best_plan(
    model: &Model,
    order: &[NodeId],
    limit: u64,
    progress: &Progress,
) -> Result<Result<(Plan, Placement), Hopeless>, Cancelled> {
    let plan = |order| {
        let plan = Plan::new(model, Tree::new(model, order)?);
        let placement = Placement::new(&plan);
        Ok((plan, placement))
    };
    // Plans that fit go by their work, and those that do not by their memory.
    let cost = |planned: &Result<(Plan, Placement), Hopeless>| match planned {
        Ok((plan, placement)) if bytes::<f64>(placement.entries) <= limit as f64 => (false, plan.products),
        Ok((_, Placement { entries, .. })) | Err(Hopeless(entries)) => (true, *entries),
    };
    let (summed, maximised) = model.stages(order.iter().copied());
    let usual = plan([&summed[..], &maximised].concat());
    if cost(&usual) <= (false, COSTLY_PRODUCTS * model.leaves.len() as f64) {
        return Ok(usual);
    }
    let special = plan(order::search(model.graph(), &[&summed, &maximised], progress)?);
    Ok(if cost(&special) < cost(&usual) { special } else { usual })
}

fn bytes<W>(entries: f64) -> f64 {
    entries * size_of::<W>() as f64
}

/// Makes `block` hold at least `entries`, unless that would pass the limit.
fn reserve<W: Weight>(block: &mut Vec<W>, entries: f64, limit: u64) -> Result<(), InferError> {
    let needed = bytes::<W>(entries);
    if needed > limit as f64 {
        return Err(InferError::Memory { needed, limit });
    }
    if block.len() < entries as usize {
        *block = Vec::new();
        *block = vec![W::ZERO; entries as usize];
    }
    Ok(())
}
