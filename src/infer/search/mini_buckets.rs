//! The bound: mini-bucket elimination with moment matching, tightened by passing costs to and fro.
//!
//! Every step moves cost from one table to another, so each solution's total stays the same. In the end no table
//! has an entry below 0, and what was taken out of them all is a lower bound. What they keep is then the amount by
//! which a choice raises that bound.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;

use super::pseudo_tree::PseudoTree;
use super::simplify::Simplified;
use super::table::{CostTable, IMPOSSIBLE, Scope, entries, extend, lesser};
use crate::model::NodeId;
use crate::progress::{Cancelled, Progress};

/// A new table is tried against this many of the latest mini-buckets, which keeps a hub's bucket cheap to split.
const WINDOW: usize = 8;
/// A mini-bucket is matched with this many of those after it.
const PARTNERS: usize = 3;
/// Passes go on while, at their rate, all of them would close this share of the gap.
const LEAST_GAIN: f64 = 0.2;
/// A wider gap than this is taken to come from a poor solution, and not from a poor bound.
const WIDE_GAP: f64 = 10.0;

struct MiniBucket<'a> {
    /// Its variables run down the pseudo-tree, so the bucket's own is the last.
    table: CostTable,
    /// The problem's tables that it starts with.
    own: Vec<&'a CostTable>,
    /// The mini-buckets whose messages it takes.
    senders: Vec<usize>,
    receiver: Option<usize>,
    /// Whether it is a whole bucket, as are all those below it, and none is in a gate. Its message is then exact.
    is_exact: bool,
}

#[derive(Clone, Copy)]
enum Input<'a> {
    Table(&'a CostTable),
    Message(usize),
}

pub struct MiniBuckets<'a> {
    /// In elimination order.
    all: Vec<MiniBucket<'a>>,
    /// For each variable, its bucket's part of `all`.
    buckets: Vec<Range<usize>>,
    order: &'a [NodeId],
    /// No solution costs less.
    pub bound: f64,
}

impl<'a> MiniBuckets<'a> {
    /// Like [`Self::plan`], with smaller parts if that is needed to have at most `room` entries in all.
    pub fn fitting(problem: &'a Simplified, tree: &'a PseudoTree, most_entries: f64, room: f64) -> Self {
        let mut most_entries = most_entries.min(room);
        loop {
            let plan = Self::plan(problem, tree, most_entries);
            // Messages on their way take up to the size of one more part.
            if plan.entries() + most_entries <= room || most_entries < 1.0 {
                return plan;
            }
            most_entries /= 2.0;
        }
    }

    /// Splits each bucket into parts of at most `most_entries`, or of one table. No numbers are made yet.
    pub fn plan(problem: &'a Simplified, tree: &'a PseudoTree, most_entries: f64) -> Self {
        let mut inputs = vec![Vec::new(); problem.sizes.len()];
        let first =
            |scope: &Scope| scope.iter().map(|&(variable, _)| variable).min_by_key(|&v| tree.ranks[v]);
        for table in problem.tables() {
            inputs[first(&table.scope).unwrap_or(0)].push((table.scope.clone(), Input::Table(table)));
        }
        let buckets = vec![0..0; problem.sizes.len()];
        let mut plan = Self { all: Vec::new(), buckets, order: &tree.order, bound: problem.constant };
        for &variable in &tree.order {
            let (start, mut inputs_here) = (plan.all.len(), std::mem::take(&mut inputs[variable]));
            inputs_here.sort_by_key(|(scope, _)| Reverse(entries(scope) as u64));
            for (scope, input) in inputs_here {
                plan.place(start, &scope, input, most_entries);
            }
            plan.buckets[variable] = start..plan.all.len();
            let is_exact = plan.all.len() == start + 1
                && !problem.is_in_gate(variable)
                && tree.children[variable].iter().all(|&child| plan.is_exact(child));
            for (index, part) in plan.all.iter_mut().enumerate().skip(start) {
                part.is_exact = is_exact;
                part.table.scope.sort_by_key(|&(variable, _)| Reverse(tree.ranks[variable]));
                let separator = part.separator();
                if let Some(&(next, _)) = separator.last() {
                    inputs[next].push((separator, Input::Message(index)));
                }
            }
        }
        plan
    }

    /// Puts `input` in the mini-bucket from `start` on that it enlarges least, or else in a new one.
    fn place(&mut self, start: usize, scope: &Scope, input: Input<'a>, most_entries: f64) {
        let growth = |index: usize| {
            let own = &self.all[index].table.scope;
            let added: f64 =
                scope.iter().filter(|v| !own.contains(v)).map(|&(_, size)| size as f64).product();
            (added == 1.0 || added * entries(own) <= most_entries).then_some((added as u64, index))
        };
        let best = (start..self.all.len()).rev().take(WINDOW).filter_map(growth).min();
        let index = best.map_or(self.all.len(), |(_, index)| index);
        if best.is_none() {
            let table = CostTable::default();
            self.all.push(MiniBucket {
                table,
                own: vec![],
                senders: vec![],
                receiver: None,
                is_exact: false,
            });
        }
        extend(&mut self.all[index].table.scope, scope);
        match input {
            Input::Table(table) => self.all[index].own.push(table),
            Input::Message(sender) => {
                self.all[index].senders.push(sender);
                self.all[sender].receiver = Some(index);
            }
        }
    }

    pub fn entries(&self) -> f64 {
        self.all.iter().map(|part| entries(&part.table.scope)).sum()
    }

    /// Whether the subtree of `variable` can always be completed at no further cost.
    pub fn is_exact(&self, variable: NodeId) -> bool {
        self.all[self.buckets[variable].start].is_exact
    }

    /// The tables in the bucket of `variable`.
    pub fn tables(&self, variable: NodeId) -> impl Iterator<Item = &CostTable> {
        self.all[self.buckets[variable].clone()].iter().map(|part| &part.table)
    }

    /// The tables, each folded into a sender's where that has all its variables.
    pub fn into_tables(mut self) -> Vec<CostTable> {
        let mut tables = Vec::new();
        while let Some(MiniBucket { table, senders, .. }) = self.all.pop() {
            match senders.into_iter().find(|&sender| self.all[sender].table.scope.len() > table.scope.len()) {
                Some(sender) => self.all[sender].table.add(&table),
                None => tables.push(table),
            }
        }
        tables
    }

    /// Fills the tables and eliminates. Then, up to `passes` times, hands costs back down and eliminates again, so
    /// that each bucket is matched in the light of all the others. It stops once the bound is nearing `goal` slowly.
    pub fn eliminate(&mut self, passes: usize, goal: f64, progress: &Progress) -> Result<(), Cancelled> {
        for part in &mut self.all {
            progress.check()?;
            part.table = CostTable::filled(part.table.scope.clone(), 0.0);
            for table in &part.own {
                part.table.add(table);
            }
        }
        self.order.iter().try_for_each(|&variable| self.send_up(variable, progress))?;
        let inexact = self.order.iter().copied().filter(|&variable| !self.is_exact(variable)).collect_vec();
        for _ in 0..passes {
            let before = self.bound;
            if before >= goal {
                break;
            }
            inexact.iter().rev().try_for_each(|&variable| self.send_down(variable, progress))?;
            inexact.iter().try_for_each(|&variable| self.send_up(variable, progress))?;
            if self.bound - before <= lesser(goal - before, WIDE_GAP) * LEAST_GAIN / passes as f64 {
                break;
            }
        }
        Ok(())
    }

    /// Eliminates `variable` from each of its mini-buckets.
    fn send_up(&mut self, variable: NodeId, progress: &Progress) -> Result<(), Cancelled> {
        progress.check()?;
        self.match_moments(variable);
        for index in self.buckets[variable].clone() {
            let message = self.all[index].table.take_message();
            match self.all[index].receiver {
                Some(receiver) => self.all[receiver].table.add(&message),
                None => self.bound += message.costs[0],
            }
        }
        Ok(())
    }

    /// Each mini-bucket shares its costs evenly among its senders.
    fn send_down(&mut self, variable: NodeId, progress: &Progress) -> Result<(), Cancelled> {
        progress.check()?;
        for index in self.buckets[variable].clone() {
            let senders = self.all[index].senders.iter().copied();
            let senders = senders.filter(|&sender| !self.all[sender].is_exact).collect_vec();
            for (done, &sender) in senders.iter().enumerate() {
                let mut message = self.all[index].table.min_marginal(self.all[sender].separator());
                let share = 1.0 / (senders.len() - done) as f64;
                message.costs.iter_mut().for_each(|cost| *cost *= share);
                self.all[sender].table.add(&message);
                self.all[index].table.subtract(message);
            }
        }
        Ok(())
    }

    /// Makes pairs of the mini-buckets of `variable` agree on the min-marginal of the variables that they share.
    fn match_moments(&mut self, variable: NodeId) {
        let bucket = self.buckets[variable].clone();
        for a in bucket.clone() {
            for b in (a + 1..bucket.end).take(PARTNERS) {
                let [of_a, of_b] = [a, b].map(|index| &self.all[index].table);
                let shared: Scope = of_a.scope.iter().copied().filter(|v| of_b.scope.contains(v)).collect();
                let [mut to_a, mut to_b] = [of_a, of_b].map(|table| table.min_marginal(shared.clone()));
                for (x, y) in to_a.costs.iter_mut().zip(&mut to_b.costs) {
                    let half = (*y - *x) / 2.0;
                    (*x, *y) = if half.is_finite() { (half, -half) } else { (IMPOSSIBLE, IMPOSSIBLE) };
                }
                self.all[a].table.add(&to_a);
                self.all[b].table.add(&to_b);
            }
        }
    }
}

impl MiniBucket<'_> {
    /// The scope of its message.
    fn separator(&self) -> Scope {
        Scope::from_slice(&self.table.scope[..self.table.scope.len() - 1])
    }
}
