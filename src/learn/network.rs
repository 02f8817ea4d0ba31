//! From a dataset to a whole network: nodes from its columns, a structure, and then the tables.

use itertools::Itertools;
use rayon::prelude::*;

use super::cells::Cells;
use super::dataset::{Dataset, Survey, Treatment};
use super::structure::{self, Constraints, Edge, Graph, Method, Problem};
use super::{Counter, LearnError, Learned, Prior, Settings, Structure};
use crate::io::table::Values;
use crate::io::{Fault, FileError};
use crate::model::{Cpd, Model, NodeId, Variable, graph};
use crate::progress::{Cancelled, Progress};
use crate::text::names::{listed, quoted};

/// What to learn. Columns are positions in [`Dataset::columns`], and an edge is a parent and a child.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    pub method: Method,
    /// The parent of all the others under [`Method::Naive`] and [`Method::Tan`], and the root under [`Method::Tree`].
    pub target: Option<usize>,
    pub required: Vec<(usize, usize)>,
    pub forbidden: Vec<(usize, usize)>,
    /// How many resamples give each edge's strength.
    pub bootstrap: usize,
    pub settings: Settings,
}

/// All that it takes to learn a network again.
#[derive(Clone, Debug)]
pub struct Recipe {
    pub data: Dataset,
    pub request: Request,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum StructureError {
    /// The request cannot be met, whatever the cases.
    #[error("{0}")]
    Request(String),
    #[error(transparent)]
    Data(#[from] FileError),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// The columns that are nodes. A [`NodeId`] is a position here, and in the model that is learned.
#[derive(Clone, Debug)]
pub struct NodeColumns {
    /// The position of each in [`Dataset::columns`].
    pub columns: Vec<usize>,
    pub variables: Vec<Variable>,
    /// For every row, even one that was held out.
    pub cells: Vec<Cells>,
}

#[derive(Clone, Debug)]
pub struct LearnedNetwork {
    pub model: Model,
    pub nodes: NodeColumns,
    /// In order of child, and then of parent.
    pub edges: Vec<Edge>,
    pub bic: f64,
    /// How the tables were fitted.
    pub tables: Learned,
}

/// `report` gets each graph on the way to the result, as the parents of each node, with its BIC. Where there are gaps,
/// that is the BIC with the gaps filled in. `memory_limit` is in bytes.
pub fn learn_network(
    data: &Dataset,
    request: &Request,
    memory_limit: u64,
    progress: &Progress,
    report: &mut dyn FnMut(&Graph, f64),
) -> Result<LearnedNetwork, StructureError> {
    let in_data = |cause: String| Fault::whole(cause).in_file(&data.name);
    let nodes = NodeColumns::of(data)?;
    let constraints = nodes.constraints(data, request).map_err(StructureError::Request)?;
    let names = nodes.variables.iter().map(|variable| &*variable.name).collect_vec();
    let problem =
        Problem { names: &names, cells: &nodes.cells, constraints: &constraints, method: request.method };
    let found = structure::find(&problem, &data.weights, request.bootstrap, progress, report);
    progress.check()?;
    let found = found.map_err(|error| in_data(error.to_string()))?;

    let mut model = nodes.model(&found.graph);
    let fit = |settings: &Settings| {
        let tables = nodes.fit(&model, &data.weights, settings, memory_limit, progress);
        progress.check()?;
        tables.map_err(|error| StructureError::Data(in_data(error.to_string())))
    };
    let tables = fit(&request.settings)?;
    let bic = if nodes.cells.iter().flat_map(Cells::gaps).any(|row| data.weights[row] > 0.0) {
        fit(&Settings { prior: Prior::Even(0.0), nodes: None })?.log_likelihood - found.penalty
    } else {
        found.bic
    };
    tables.apply(&mut model);
    Ok(LearnedNetwork { model, nodes, edges: found.edges, bic, tables })
}

impl NodeColumns {
    /// Fails if a column has a cell that cannot be read, or if fewer than two columns can be nodes.
    pub fn of(data: &Dataset) -> Result<Self, FileError> {
        for (at, column) in data.columns.iter().enumerate() {
            if let (Values::Unreadable(fault), Treatment::Bins(_)) = (&column.values, data.treatment(at)) {
                return Err(fault.clone().in_file(&data.name));
            }
        }
        let surveys: Vec<_> =
            (0..data.columns.len()).into_par_iter().filter_map(|at| Some((at, data.survey(at)?))).collect();
        let parts = surveys.into_iter().map(|(at, Survey { variable, cells })| (at, variable, cells));
        let (columns, variables, cells): (_, Vec<_>, _) = parts.multiunzip();
        let reasons = listed(data.left_out().map(|(name, reason)| format!("{} {reason}", quoted(name))));
        let reasons = if reasons.is_empty() { reasons } else { format!(" ({reasons})") };
        let cause = match &variables[..] {
            _ if data.weights.is_empty() => "the table has a header but no rows".into(),
            [] => format!("no column can be a node{reasons}"),
            [only] => format!(
                "only the column {} can be a node, and a network needs two{reasons}",
                quoted(&only.name)
            ),
            _ => return Ok(Self { columns, variables, cells }),
        };
        Err(Fault::whole(cause).in_file(&data.name))
    }

    /// These nodes with the parents in `graph`, and no tables.
    pub fn model(&self, graph: &Graph) -> Model {
        let node = |(variable, parents): (&Variable, &Vec<NodeId>)| {
            (Variable { parents: parents.clone(), ..variable.clone() }, Cpd::Missing.into())
        };
        Model::from_variables(self.variables.iter().zip(graph).map(node))
    }

    /// The state that a row shows for each discrete node.
    pub fn states(&self, row: usize) -> impl Iterator<Item = (NodeId, usize)> {
        let discrete = self.cells.iter().enumerate().filter(|(_, cells)| cells.states().is_some());
        discrete.filter_map(move |(node, cells)| Some((node, cells.get(row)? as usize)))
    }

    /// The number that a row shows for each Gaussian node.
    pub fn readings(&self, row: usize) -> impl Iterator<Item = (NodeId, f64)> {
        let gaussian = self.cells.iter().enumerate().filter(|(_, cells)| cells.numbers().is_some());
        gaussian.filter_map(move |(node, cells)| Some((node, cells.get(row)?)))
    }

    /// Learns the tables of `model`, which has these nodes, from the rows with these `weights`.
    pub fn fit(
        &self,
        model: &Model,
        weights: &[f64],
        settings: &Settings,
        memory_limit: u64,
        progress: &Progress,
    ) -> Result<Learned, LearnError> {
        let structure = Structure::new(model)?;
        let mut counter = Counter::new(&structure);
        for (row, &weight) in weights.iter().enumerate() {
            progress.check()?;
            counter.add(self.states(row), self.readings(row), weight)?;
        }
        super::learn(counter, settings, memory_limit, progress)
    }

    /// The node of a column. If it has none, the error ends with the `consequence`.
    pub(super) fn node(&self, data: &Dataset, column: usize, consequence: &str) -> Result<NodeId, String> {
        self.columns.binary_search(&column).map_err(|_| {
            let reason =
                if let Treatment::LeftOut(reason) = data.treatment(column) { reason } else { "is no node" };
            let name = quoted(&data.columns[column].name);
            format!("the column {name} {reason}, so it is left out and {consequence}")
        })
    }

    /// What `request` asks of the graph, or why no graph could give it.
    fn constraints(&self, data: &Dataset, request: &Request) -> Result<Constraints, String> {
        let node = |column: usize| self.node(data, column, "can have no edges");
        let edge = |&(parent, child): &(usize, usize)| Ok::<_, String>((node(parent)?, node(child)?));
        let (count, name) = (self.columns.len(), |node: NodeId| quoted(&self.variables[node].name));
        let mut constraints = Constraints {
            required: vec![Vec::new(); count],
            class: None,
            forbidden: request.forbidden.iter().map(edge).try_collect()?,
            is_gaussian: self.cells.iter().map(|cells| cells.numbers().is_some()).collect(),
        };
        let mut required: Vec<_> = request.required.iter().map(edge).try_collect()?;
        let target = request.target.map(node).transpose()?;
        match (request.method, target) {
            (Method::Naive | Method::Tan, None) => return Err("naive Bayes and TAN need a target".into()),
            (Method::Naive | Method::Tan, Some(target)) => {
                let edges = (0..count).filter(|&child| child != target).map(|child| (target, child));
                required.extend(edges.filter(|edge| !constraints.forbidden.contains(edge)));
            }
            _ => {}
        }
        for (parent, child) in required.into_iter().sorted().dedup() {
            let edge = format!("the edge from {} to {}", name(parent), name(child));
            if constraints.forbidden.contains(&(parent, child)) {
                return Err(format!("{edge} is both required and forbidden"));
            } else if parent != child && !constraints.allows(parent, child) {
                return Err(format!(
                    "{edge} cannot be: a discrete node has no Gaussian parent; give {} bins",
                    name(parent)
                ));
            }
            constraints.required[child].push(parent);
        }
        if let Err(cycle) = graph::parents_first(count, |node| constraints.required[node].iter().copied()) {
            let round = cycle.iter().chain(&cycle[..1]).map(|&node| name(node)).join(" -> ");
            return Err(format!("the required edges go in a circle: {round}"));
        }
        if let Some(target) = target
            .filter(|&target| request.method != Method::Search && constraints.required[target].is_empty())
        {
            constraints.forbidden.extend((0..count).map(|parent| (parent, target)));
        }
        constraints.class = target.filter(|_| request.method == Method::Tan);
        let has_two = |&child: &NodeId| {
            constraints.required[child].iter().filter(|&&p| Some(p) != constraints.class).count() > 1
        };
        match (0..count).find(has_two).filter(|_| matches!(request.method, Method::Tree | Method::Tan)) {
            Some(child) => Err(format!("a tree gives {} one parent, and more are required", name(child))),
            None => Ok(constraints),
        }
    }
}
