//! Shrinks a problem without changing its optimum: prunes states by arc consistency, and eliminates the variables
//! that are cheap to eliminate. Those in gates stay, and hand their own costs to the gates.

use std::collections::VecDeque;

use itertools::Itertools;
use smallvec::SmallVec;

use super::gate::CostGate;
use super::table::{CostTable, IMPOSSIBLE, Scope, entries, extend};
use crate::model::NodeId;
use crate::progress::{Cancelled, Progress};

/// A variable in more tables than this is left to the search, so that a hub is not looked at again and again.
const MOST_TABLES: usize = 16;
/// A message of this many entries is small, whatever it replaces.
const SMALL_MESSAGE: f64 = 32.0;
/// The most entries in the product of a variable's tables, if that is larger than all of them.
const LARGEST_PRODUCT: f64 = 65_536.0;

/// A change to the problem, which a solution has to be taken back through.
enum Change {
    /// The variable kept only these states.
    Pruned(NodeId, Vec<usize>),
    /// The last variable of this table was eliminated.
    Eliminated(CostTable),
}

pub struct Simplified {
    /// The number of states that each variable has left.
    pub sizes: Vec<usize>,
    /// A table that is spent has no variables.
    tables: Vec<CostTable>,
    pub gates: Vec<CostGate>,
    /// For each variable, the gates that it is in.
    gates_of: Vec<Vec<usize>>,
    /// The variables that are in gates, as they are to be eliminated. They go after all the others.
    pub gate_order: Vec<NodeId>,
    /// The cost that every solution has, besides that of the tables and the gates.
    pub constant: f64,
    /// For each variable, the tables that it is in.
    tables_of: Vec<SmallVec<[usize; 6]>>,
    changes: Vec<Change>,
    /// The entries that eliminations may still add.
    room: f64,
    unrevised: Vec<usize>,
    /// The variables whose tables have changed since they were last considered for elimination.
    waiting: VecDeque<NodeId>,
    is_waiting: Vec<bool>,
}

impl Simplified {
    pub fn new(
        sizes: &[usize],
        tables: Vec<CostTable>,
        gates: Vec<CostGate>,
        room: f64,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        let mut gates_of = vec![Vec::new(); sizes.len()];
        for (index, gate) in gates.iter().enumerate() {
            gate.variables().for_each(|variable| gates_of[variable].push(index));
        }
        let mut problem = Self {
            sizes: sizes.to_vec(),
            tables: Vec::new(),
            gates,
            gates_of,
            gate_order: Vec::new(),
            constant: 0.0,
            tables_of: vec![SmallVec::new(); sizes.len()],
            changes: Vec::new(),
            room,
            unrevised: Vec::new(),
            waiting: VecDeque::new(),
            is_waiting: vec![false; sizes.len()],
        };
        problem.unrevised.extend(0..tables.len());
        problem.reparameterise(tables, 0.0);
        while problem.constant < IMPOSSIBLE {
            progress.check()?;
            if let Some(table) = problem.unrevised.pop() {
                problem.revise(table);
            } else if let Some(variable) = problem.waiting.pop_front() {
                problem.is_waiting[variable] = false;
                problem.eliminate_if_cheap(variable);
            } else {
                problem.prepare_gates();
                break;
            }
        }
        Ok(problem)
    }

    pub fn tables(&self) -> impl Iterator<Item = &CostTable> {
        self.tables.iter().filter(|table| !table.scope.is_empty())
    }

    pub fn tables_of(&self, variable: NodeId) -> impl ExactSizeIterator<Item = &CostTable> {
        self.tables_of[variable].iter().map(|&index| &self.tables[index])
    }

    pub fn cost(&self, states: &[usize]) -> f64 {
        let of_gates = self.gates.iter().map(|gate| gate.cost(states));
        self.constant + self.tables().map(|table| table.cost(states)).chain(of_gates).sum::<f64>()
    }

    pub fn is_in_gate(&self, variable: NodeId) -> bool {
        !self.gates_of[variable].is_empty()
    }

    /// The variables that are still in some table.
    pub fn variables(&self) -> Vec<NodeId> {
        self.tables_of.iter().positions(|tables| !tables.is_empty()).collect()
    }

    /// Takes other tables, which with `constant` give each solution the cost that it had.
    pub fn reparameterise(&mut self, tables: Vec<CostTable>, constant: f64) {
        (self.tables, self.constant) = (Vec::new(), constant);
        self.tables_of.iter_mut().for_each(SmallVec::clear);
        for table in tables {
            self.insert(table);
        }
    }

    /// Turns a solution of what is left, with 0 for the other variables, into one of the whole problem.
    pub fn restore(&self, mut states: Vec<usize>) -> Vec<usize> {
        for change in self.changes.iter().rev() {
            match change {
                Change::Pruned(variable, kept) => states[*variable] = kept[states[*variable]],
                Change::Eliminated(table) => table.choose(&mut states),
            }
        }
        states
    }

    fn insert(&mut self, table: CostTable) {
        for &(variable, _) in &table.scope {
            self.tables_of[variable].push(self.tables.len());
        }
        self.tables.push(table);
    }

    fn remove(&mut self, index: usize) -> CostTable {
        let table = std::mem::take(&mut self.tables[index]);
        for &(variable, _) in &table.scope {
            self.tables_of[variable].retain(|other| *other != index);
        }
        table
    }

    /// Prunes the states that a table rules out, and drops from it the variables that make no difference to it.
    fn revise(&mut self, index: usize) {
        let has_zeros = self.tables[index].costs.contains(&IMPOSSIBLE);
        for place in (0..self.tables[index].scope.len()).rev() {
            let table = &mut self.tables[index];
            let (variable, size) = table.scope[place];
            let stride = table.stride(variable);
            let blocks = || table.costs.chunks_exact(size * stride);
            let is_supported = |state: &usize| {
                blocks().any(|block| block[state * stride..][..stride].iter().any(|&cost| cost < IMPOSSIBLE))
            };
            if blocks().all(|block| block[stride..] == block[..block.len() - stride]) {
                table.restrict(place, &[0]);
                self.tables_of[variable].retain(|other| *other != index);
            } else if has_zeros && !(0..size).all(|state| is_supported(&state)) {
                let kept = (0..size).filter(is_supported).collect();
                self.prune(variable, kept);
            }
            if !std::mem::replace(&mut self.is_waiting[variable], true) {
                self.waiting.push_back(variable);
            }
        }
        if self.tables[index].scope.is_empty() {
            self.constant += self.remove(index).costs.iter().sum::<f64>();
        }
    }

    fn prune(&mut self, variable: NodeId, kept: Vec<usize>) {
        for &index in &self.tables_of[variable] {
            let table = &mut self.tables[index];
            table.restrict(table.place(variable).expect("the table has the variable"), &kept);
            self.unrevised.push(index);
        }
        for &index in &self.gates_of[variable] {
            self.gates[index].restrict(variable, &kept);
        }
        if kept.len() == 1 {
            self.gates_of[variable].clear();
            self.tables_of[variable].clear();
        }
        self.sizes[variable] = kept.len();
        self.changes.push(Change::Pruned(variable, kept));
    }

    fn eliminate_if_cheap(&mut self, variable: NodeId) {
        if self.is_in_gate(variable) || !(1..=MOST_TABLES).contains(&self.tables_of[variable].len()) {
            return;
        }
        let (mut scope, mut largest) = (Scope::from_slice(&[(variable, self.sizes[variable])]), 0.0f64);
        for &index in &self.tables_of[variable] {
            extend(&mut scope, &self.tables[index].scope);
            largest = largest.max(self.tables[index].costs.len() as f64);
        }
        let (product, message) = (entries(&scope), entries(&scope[1..]));
        if message > largest.max(SMALL_MESSAGE) || product > largest.max(LARGEST_PRODUCT).min(self.room) {
            return;
        }
        self.room -= product;
        scope.rotate_left(1);
        let mut bucket = CostTable::filled(scope, 0.0);
        for index in self.tables_of[variable].clone() {
            bucket.add(&self.remove(index));
        }
        self.unrevised.push(self.tables.len());
        self.insert(bucket.take_message());
        self.changes.push(Change::Eliminated(bucket));
    }

    /// The search starts with the variables that promise most. Those of a single gate come last, since each gate's
    /// are then a problem of their own.
    fn prepare_gates(&mut self) {
        let mut ranked = Vec::new();
        for variable in 0..self.sizes.len() {
            if self.is_in_gate(variable) {
                ranked.push((self.gates_of[variable].len() > 1, self.share_costs(variable), variable));
            }
        }
        ranked.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        self.gate_order = ranked.into_iter().map(|(.., variable)| variable).collect();
        let mut depths = vec![0; self.sizes.len()];
        self.gate_order.iter().rev().enumerate().for_each(|(depth, &variable)| depths[variable] = depth);
        self.constant += self.gates.iter_mut().map(|gate| gate.prepare(&depths)).sum::<f64>();
    }

    /// Moves what each state of `variable` is sure to cost from its tables to its gates, in proportion to their gains.
    /// Gives their gain less that cost.
    fn share_costs(&mut self, variable: NodeId) -> f64 {
        let free = CostTable::filled(Scope::from_slice(&[(variable, self.sizes[variable])]), 0.0);
        let mut own = free.clone();
        for &index in &self.tables_of[variable] {
            let least = self.tables[index].min_marginal(free.scope.clone());
            own.add(&least);
            self.tables[index].subtract(least);
        }
        self.constant += own.take_message().costs[0];
        let bounded = self.gates_of[variable].iter().copied().filter(|&index| self.gates[index].is_bounded);
        let gains = bounded.map(|index| (index, self.gates[index].gain(variable))).collect_vec();
        let gain: f64 = gains.iter().map(|&(_, part)| part).sum();
        for &(index, part) in &gains {
            self.gates[index].charge(variable, &own.costs, part / gain);
        }
        // Even with no cost left, it needs a table in its bucket.
        self.insert(if gains.is_empty() { own.clone() } else { free });
        gain - own.costs.iter().sum::<f64>()
    }
}
