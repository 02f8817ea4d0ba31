//! Why a model is not a network, or a finding or an edit does not fit it.

use std::fmt;

use super::{NodeId, NodeKey};
use crate::text::names::{UnknownName, quoted};
use crate::text::number::{from_log, grouped, probability, significant};

pub const MAX_NODES: usize = 1_000_000;
/// The most numbers in one table: 256 MiB of them.
pub const MAX_TABLE_ENTRIES: usize = 1 << 25;
/// The most numbers in all of a network's tables: 1 GiB of them.
pub const MAX_NETWORK_ENTRIES: usize = 1 << 27;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum NetworkError {
    #[error("the network has no nodes")]
    NoNodes,
    #[error("the network has more than the limit of {} nodes", grouped(MAX_NODES as u64))]
    TooManyNodes,
    #[error("the network can be unrolled to between 1 and {} steps; `track` follows a longer series", grouped(*.most as u64))]
    Steps { most: usize },
    /// `node` is the position in file order, by which a reader finds the line.
    #[error("node {}: {problem}", quoted(.name))]
    Node { node: usize, name: String, problem: Problem },
    #[error("scenario {}: {reason}", quoted(.name))]
    Scenario { name: String, reason: String },
}

impl NetworkError {
    /// The position of the node at fault.
    pub fn node(&self) -> Option<usize> {
        if let Self::Node { node, .. } = self { Some(*node) } else { None }
    }
}

/// What is wrong with one node.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Problem {
    #[error("a name cannot be empty")]
    EmptyName,
    #[error("it is defined twice; rename or remove one")]
    DoubledNode,
    #[error("it has no states")]
    NoStates,
    #[error("{} is listed twice", quoted(.0))]
    Doubled(String),
    #[error("it refers to node number {}, which does not exist", .0.0)]
    NoSuchNode(NodeKey),
    #[error("it is on a cycle, {0}; remove one of those edges")]
    Cycle(String),
    #[error("it has no table of probabilities")]
    NoTable,
    #[error("its table needs {expected} numbers but has {found}")]
    TableLength { expected: usize, found: usize },
    #[error(
        "its table would hold {} numbers, past the limit of {}; give it fewer parents",
        from_log(*.log_entries, 3),
        grouped(MAX_TABLE_ENTRIES as u64)
    )]
    TableTooLarge { log_entries: f64 },
    #[error(
        "a network that repeats needs the table of each gate, and this one's would pass the limit of {} numbers; \
         give it fewer causes",
        grouped(MAX_TABLE_ENTRIES as u64)
    )]
    WideGateInTime,
    #[error("its table takes the network past the limit of {} numbers", grouped(MAX_NETWORK_ENTRIES as u64))]
    NetworkTooLarge,
    #[error("a gate needs two states or more")]
    OneStateGate,
    #[error("{} is not a probability between 0 and 1", significant(*.0, 6))]
    NotAProbability(f64),
    #[error("it has no payoffs")]
    NoPayoffs,
    #[error("its parent {} is a utility, and a utility has no children", quoted(.0))]
    UtilityParent(String),
    #[error("its parent {} is Gaussian, which only a Gaussian node's may be; give that parent `bounds` in place of `normal`", quoted(.0))]
    GaussianParent(String),
    #[error("its numbers are of another kind of node")]
    WrongKind,
    #[error("{} needs a slope for each Gaussian parent, finite numbers, and a variance that is not negative", row_name(.0))]
    NotNormal(String),
    #[error("a deviation or a variance cannot be negative")]
    NegativeSpread,
    #[error("the variance is too large or small to hold; change the unit")]
    VarianceRange,
    #[error("its {states} states need {} bounds, but it has {found}", .states + 1)]
    BoundCount { states: usize, found: usize },
    #[error("its bounds must rise or fall in order, and only the ends may be infinite")]
    BoundOrder,
    #[error("it needs a finite value for each of its {0} states")]
    StateValues(usize),
    #[error("it has a parent from the step before, so it needs a `first` table for step 0")]
    NoFirstTable,
    #[error("it has a `first` table, but no parent from the step before")]
    NeedlessFirstTable,
    #[error("at step 0 (`first`), {0}")]
    InFirstTable(Box<Problem>),
    #[error("it is static, so its parent {} must be static too", quoted(.0))]
    MovingParent(String),
    #[error("its parent {} is static, and so has no step before", quoted(.0))]
    StaticPast(String),
    #[error("{} would name both a node and a parent from the step before; rename that node", quoted(.0))]
    AmbiguousParent(String),
    #[error("a payoff is not a finite number")]
    NotAPayoff,
    #[error("{} {fault}", row_name(.label))]
    Row { row: usize, label: String, fault: RowFault },
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum RowFault {
    #[error("sums to {}, not 1", significant(*.0, 6))]
    Sum(f64),
    #[error("holds {}, and a probability cannot be negative", significant(*.0, 6))]
    Negative(f64),
    #[error("holds something that is not a finite number")]
    NotFinite,
    #[error("is missing")]
    Missing,
    #[error("is given twice")]
    Doubled,
    #[error("needs {expected} numbers but has {found}")]
    Length { expected: usize, found: usize },
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum FindingError {
    #[error(transparent)]
    UnknownNode(#[from] UnknownName),
    #[error("{} has no state {}; its states are {states}", quoted(.node), quoted(.typed))]
    UnknownState { node: String, typed: String, states: String },
    #[error("{} is outside the intervals of {}, which run from {from} to {to}", quoted(.typed), quoted(.node))]
    OutOfBounds { node: String, typed: String, from: String, to: String },
    #[error("{} is Gaussian, so a finding on it is just a number, like 12.5", quoted(.0))]
    NeedsNumber(String),
    #[error("{} has states, so a finding on it is one of them", quoted(.0))]
    NeedsState(String),
    #[error("{} is a utility, which takes no finding", quoted(.0))]
    OnUtility(String),
    #[error("the findings on {} contradict each other, which makes them impossible", quoted(.0))]
    Contradiction(String),
    #[error("the likelihood for {} needs {states} numbers, one for each state, but has {found}", quoted(.node))]
    LikelihoodLength { node: String, states: usize, found: usize },
    #[error("the likelihood for {} needs numbers that are not negative and not all 0", quoted(.0))]
    LikelihoodValue(String),
    #[error("the likelihoods for {} multiply to a number too large or small to hold; rescale them", quoted(.0))]
    LikelihoodRange(String),
}

/// Why a name gives no step of a network that repeats.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum StepError {
    #[error("{} repeats at each step, so name one, as in {}", quoted(.0), quoted(&format!("{}@0", .0)))]
    Missing(String),
    #[error("{} is static, and the same at every step; name it without `@`", quoted(.0))]
    Static(String),
    #[error(
        "{} names no step: they run from {} to {}, and `track` follows a longer series",
        quoted(.typed),
        quoted(&format!("{}@0", .name)),
        quoted(&format!("{}@{}", .name, .last))
    )]
    Range { typed: String, name: String, last: usize },
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum EditError {
    #[error("there is already a node called {}", quoted(.0))]
    NameTaken(String),
    #[error("that would close the cycle {0}")]
    Cycle(String),
    #[error("{0}")]
    Barred(String),
    #[error("that node, state or scenario is no longer there")]
    Gone,
    #[error("the source has changes that could not be read; mend or undo them first")]
    Unread,
    #[error(transparent)]
    Problem(#[from] Problem),
    #[error(transparent)]
    Unsound(#[from] NetworkError),
}

fn row_name(label: &str) -> String {
    if label.is_empty() { "the row".into() } else { format!("the row for {}", quoted(label)) }
}

/// A gate that some work needs as a table, and that is too large for one.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("this needs the full table of {}, a gate of {causes} causes, which is too large to write out", quoted(.name))]
pub struct TooWide {
    pub(super) name: String,
    pub(super) causes: usize,
}

/// A row that holds only zeros.
#[derive(Clone, Debug, PartialEq)]
pub struct ZeroRow {
    pub node: NodeId,
    pub row: usize,
    pub(super) name: String,
    pub(super) label: String,
}

impl fmt::Display for ZeroRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "node {}: {} is all zeros", quoted(&self.name), row_name(&self.label))
    }
}

/// A row that missed 1 by enough to mention, but little enough to rescale.
#[derive(Clone, Debug, PartialEq)]
pub struct RescaledRow {
    /// The position in file order.
    pub node: usize,
    pub row: usize,
    pub(super) name: String,
    pub(super) label: String,
    pub(super) sum: f64,
    /// How many more rows of the same table were rescaled as much.
    pub(super) others: usize,
}

impl fmt::Display for RescaledRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (node, row, sum) = (quoted(&self.name), row_name(&self.label), probability(self.sum, 6));
        write!(f, "node {node}: {row} sums to {sum} and was rescaled to 1")?;
        match self.others {
            0 => Ok(()),
            1 => write!(f, ", as was 1 more row"),
            others => write!(f, ", as were {} more rows", grouped(others as u64)),
        }
    }
}
