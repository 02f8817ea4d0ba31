//! What learning found: the new tables, and what was kept.

use itertools::Itertools;

use super::layout::Statistics;
use super::plan::LearningPlan;
use super::{CaseTotals, LearnError, Prior, Remark, Structure};
use crate::model::{Cpd, KeyIndex, Model, NodeId, NodeKey, TableKey};
use crate::text::names;
use crate::text::number::{counted, tidied};

#[derive(Clone, Debug)]
pub struct Learned {
    /// The node that each [`NodeId`] in `seen` stands for.
    keys: KeyIndex,
    /// Every table of a chance node in file order, with its new numbers unless it keeps those that it had.
    tables: Vec<(TableKey, Option<LearnedTable>)>,
    /// The Gaussian rows that some case reached and that call for a word, in order.
    pub remarks: Vec<(TableKey, usize, Remark)>,
    pub prior: Prior,
    pub seen: CaseTotals,
    /// The starts that EM tried, and the rounds from the best of them. There are none if no gap needed filling.
    pub starts: usize,
    pub rounds: usize,
    pub converged: bool,
    /// ln P(cases) under the new tables and the kept ones, given the decisions. It is a density if there are numbers,
    /// and -∞ if `ruled_out_by` names any table.
    pub log_likelihood: f64,
    /// Kept tables under which some case is impossible, in a part of it that no learned table depends on.
    pub ruled_out_by: Option<String>,
    has_collapsed: bool,
}

#[derive(Clone, Debug)]
pub struct LearnedTable {
    pub cpd: Cpd,
    /// The cases in each cell, or in each row of a Gaussian node. A case with a gap is shared among several.
    pub counts: Vec<f64>,
    /// For each row, the cases that showed the node and all its parents.
    pub whole: Vec<f64>,
    /// What the prior added to each of `counts`.
    pub pseudocounts: Vec<f64>,
    /// The rows that no case reached, in order. Each has the numbers that it had, or is even or flat if it had none.
    pub unreached: Vec<usize>,
    /// For each row, whether it had numbers before.
    pub had_numbers: Vec<bool>,
}

impl Learned {
    /// With no tables yet.
    pub(super) fn new(structure: &Structure, prior: Prior, seen: CaseTotals) -> Self {
        Self {
            keys: structure.network.keys().clone(),
            tables: Vec::new(),
            remarks: Vec::new(),
            prior,
            seen,
            starts: 0,
            rounds: 0,
            converged: true,
            log_likelihood: 0.0,
            ruled_out_by: None,
            has_collapsed: false,
        }
    }

    /// Takes the tables that are wanted from `all`, in which the rows that the cases cannot speak to are put back first.
    pub(super) fn take_tables(
        &mut self,
        plan: &LearningPlan,
        all: &mut [f64],
        whole: &Statistics,
        expected: &Statistics,
    ) -> Result<(), LearnError> {
        let structure = plan.structure;
        self.has_collapsed = plan.has_collapsed(all, whole, expected);
        let chance = structure.holders().filter(|&node| !structure.is_decision[node]);
        for node in chance.sorted_by_key(|&node| structure.origin(node)) {
            let table =
                if plan.is_free[node] { self.table_of(plan, node, all, whole, expected) } else { None };
            if !all[structure.table(node)].iter().all(|number| number.is_finite()) {
                return Err(LearnError::OutOfRange(structure.name(node).into()));
            }
            self.tables.push((structure.key(node), table));
        }
        Ok(())
    }

    /// `None` if it is not wanted or if every row is kept, so that the table stays as it was written.
    fn table_of(
        &mut self,
        plan: &LearningPlan,
        node: NodeId,
        all: &mut [f64],
        whole: &Statistics,
        expected: &Statistics,
    ) -> Option<LearnedTable> {
        let (structure, had_numbers) = (plan.structure, &plan.has_row[node]);
        let (entries, width) = (structure.table(node), structure.width(node));
        let by_row =
            |of: &Statistics| structure.rows(node).map(|row| of.counts[row].iter().sum()).collect_vec();
        let (whole_cases, cases): (Vec<f64>, Vec<f64>) = (by_row(whole), by_row(expected));
        let (mut unreached, mut kept) = (Vec::new(), Vec::new());
        for (row, cells) in structure.rows(node).enumerate() {
            let is_reached = whole_cases[row] > 0.0 || cases[row] >= plan.negligible;
            let scatter = expected.scatters[node].get(row).filter(|_| is_reached);
            let remark = scatter.and_then(|scatter| plan.fit_normal(node, row, scatter).1);
            let is_kept = had_numbers[row] && (!is_reached || remark == Some(Remark::TooFew));
            if is_kept || !is_reached {
                all[cells.clone()].copy_from_slice(&plan.given[cells]);
            }
            unreached.extend((!is_reached).then_some(row));
            kept.extend(is_kept.then_some(row * width..(row + 1) * width));
            self.remarks.extend(
                remark.filter(|_| plan.is_wanted[node]).map(|remark| (structure.key(node), row, remark)),
            );
        }
        if !plan.is_wanted[node] || kept.len() == cases.len() {
            return None;
        }
        let mut numbers = all[entries.clone()].to_vec();
        if structure.is_gaussian(node) {
            // Rotations leave 25 as 25.000000000000004.
            for number in
                numbers.iter_mut().filter(|x| (tidied(**x) - **x).abs() <= 2.0 * f64::EPSILON * x.abs())
            {
                *number = tidied(*number);
            }
        }
        // The plan's copy of a row has been rescaled, which would change how 0.33, 0.33, 0.33 is written.
        if let Some(old) = structure.written(node) {
            kept.into_iter().for_each(|cells| numbers[cells.clone()].copy_from_slice(&old[cells]));
        }
        let (counts, pseudocounts) = if structure.is_gaussian(node) {
            (cases, plan.prior.scatters[node].iter().map(|added| added.cases()).collect())
        } else {
            (expected.counts[entries.clone()].to_vec(), plan.prior.counts[entries].to_vec())
        };
        let (cpd, had_numbers) = (structure.cpd(node, numbers), had_numbers.clone());
        Some(LearnedTable { cpd, counts, whole: whole_cases, pseudocounts, unreached, had_numbers })
    }

    /// Gives the new tables to `model`, which has the structure that they were learned for.
    pub fn apply(&self, model: &mut Model) {
        self.new_tables().for_each(|(key, table)| key.set(model, table.cpd.clone()));
    }

    /// `None` if the table stays as it was.
    pub fn table(&self, key: TableKey) -> Option<&LearnedTable> {
        let place = |key: TableKey| (self.keys.index(key.node), !key.is_first);
        let at = self.tables.binary_search_by_key(&place(key), |(other, _)| place(*other)).ok()?;
        self.tables[at].1.as_ref()
    }

    /// In file order.
    pub fn new_tables(&self) -> impl Iterator<Item = (TableKey, &LearnedTable)> {
        self.tables.iter().filter_map(|(key, table)| Some((*key, table.as_ref()?)))
    }

    /// The nodes that have a new table, in order.
    pub fn nodes(&self) -> impl Iterator<Item = NodeKey> {
        self.new_tables().map(|(key, _)| key.node).dedup()
    }

    /// The tables that stay as they were, or stay missing.
    pub fn kept(&self) -> impl Iterator<Item = TableKey> {
        self.tables.iter().filter(|(_, table)| table.is_none()).map(|(key, _)| *key)
    }

    /// The tables that are kept, and those that are still missing.
    pub fn kept_and_missing(&self, model: &Model) -> (Vec<TableKey>, Vec<TableKey>) {
        self.kept().partition(|key| !key.in_model(model).lacks_table())
    }

    /// What should make the user think twice about the new tables. `model` has the tables from before.
    pub fn warnings(&self, model: &Model) -> Vec<String> {
        let listed = |nodes: Vec<NodeKey>| names::listed(nodes.iter().map(|&node| &model.nodes[node].name));
        let is_unseen =
            |&node: &NodeKey| self.keys.index(node).is_some_and(|id| self.seen.by_node[id] == 0.0);
        let mut warnings = Vec::new();
        let members =
            self.nodes().flat_map(|node| model.nodes[node].parents.iter().map(|p| p.node).chain([node]));
        let hidden = members.filter(is_unseen).sorted_by_key(|&node| self.keys.index(node));
        let hidden = listed(hidden.dedup().collect());
        if !hidden.is_empty() {
            warnings.push(format!("no case shows {hidden}, so the data may fit other tables just as well"));
        }
        let decisions = model.nodes.iter().filter(|node| node.is_decision()).map(|node| node.key);
        let open = listed(decisions.filter(is_unseen).collect());
        if !open.is_empty() {
            warnings.push(format!(
                "no case says what was chosen at {open}, so what depends on that is not learned"
            ));
        }
        if !self.converged {
            warnings.push(format!("EM was still moving after {}", counted(self.rounds, "round")));
        }
        if self.has_collapsed {
            warnings.push(
                "from every start, a Gaussian row narrowed onto a few values; try fewer hidden states".into(),
            );
        }
        if let Some(nodes) = &self.ruled_out_by {
            warnings.push(format!("what is kept of {nodes} gives some cases no probability"));
        }
        let (_, missing) = self.kept_and_missing(model);
        if !missing.is_empty() {
            let nodes = missing.iter().map(|key| key.node).dedup();
            warnings.push(format!("there is still no table for {}", listed(nodes.collect())));
        }
        warnings
    }

    /// The Gaussian rows whose cases were too few, or left a slope open.
    pub fn unsettled(&self) -> impl Iterator<Item = (TableKey, usize)> {
        self.remarks.iter().filter(|(_, _, remark)| *remark != Remark::Exact).map(|&(key, row, _)| (key, row))
    }

    /// Every row of a new table that no case reached, as its table and its number.
    pub fn unreached(&self) -> impl Iterator<Item = (TableKey, usize)> {
        self.new_tables().flat_map(|(key, table)| table.unreached.iter().map(move |&row| (key, row)))
    }
}
