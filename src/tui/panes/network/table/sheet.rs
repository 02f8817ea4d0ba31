//! A node's numbers as rows and columns, and what typing does to them.

use std::ops::Range;
use std::sync::Arc;

use crate::model::edit::{Edit, complement, complete_row, normalised};
use crate::model::gate::rest;
use crate::model::{
    Cpd, Kind, LinearGaussian, Model, Node, NodeKey, NoisyMax, Parent, RowFault, Rows, check_row,
};
use crate::text::names::quoted;
use crate::text::number::{self, DecimalMark, exact, significant};

/// A row that misses 1 by no more than this is off only by rounding.
const ROUNDING: f64 = 1e-5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cell {
    pub row: usize,
    pub column: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// A column for each state.
    Chances,
    /// A row for each of [`Sheet::effects`], and a column for each state but that of no effect, which takes the rest.
    Gate,
    Payoffs,
    /// The intercept, a slope for each Gaussian parent, and the standard deviation.
    Normals,
}

/// In a node that has a parent from the step before, the rows of the first step stand above those of the later ones.
pub struct Sheet<'a> {
    pub model: &'a Model,
    pub node: &'a Node,
    pub content: Content,
    pub columns: usize,
    pub rows: usize,
    pub first: Option<Part>,
    pub later: Part,
    /// The rows of a gate.
    pub effects: Vec<Effect>,
}

/// A row of a gate.
pub struct Effect {
    /// A parent's place and its state. The leak has none.
    pub cause: Option<(usize, usize)>,
    pub label: String,
}

/// A cause that holds or does not has one row, and any other has one for each state.
fn effects(model: &Model, node: &Node, gate: &NoisyMax) -> Vec<Effect> {
    let mut effects = Vec::new();
    for (at, parent) in node.parents.iter().map(|&parent| &model.nodes[parent]).enumerate() {
        match gate.holding_state(at, parent.states()) {
            Some(holds) => effects.push(Effect { cause: Some((at, holds)), label: parent.label().into() }),
            None => effects.extend((0..parent.states().len()).map(|state| Effect {
                cause: Some((at, state)),
                label: format!("{} = {}", parent.label(), parent.state_label(state)),
            })),
        }
    }
    effects.push(Effect { cause: None, label: "(leak)".into() });
    effects
}

/// One of a node's tables.
pub struct Part {
    /// Where it is in the sheet.
    pub rows: Range<usize>,
    /// The parents that have states.
    pub given: Vec<Parent>,
    /// The Gaussian parents.
    pub sloped: Vec<Parent>,
    kind: Kind,
    is_changed: bool,
}

impl Part {
    fn new(model: &Model, node: &Node, first_row: usize) -> Self {
        let (sloped, given): (Vec<_>, Vec<_>) =
            node.parents.iter().partition(|&&parent| model.nodes[parent].is_gaussian());
        let rows = first_row..first_row + model.combinations(&given).count();
        Self { rows, given, sloped, kind: node.kind.clone(), is_changed: false }
    }
}

impl<'a> Sheet<'a> {
    /// `None` for a decision, which has no numbers.
    pub fn new(model: &'a Model, node: NodeKey) -> Option<Self> {
        let node = &model.nodes[node];
        let first = node.has_earlier_parent().then(|| Part::new(model, &node.at_first_step(), 0));
        let mut later = Part::new(model, node, first.as_ref().map_or(0, |first| first.rows.end));
        let mut gate_rows = Vec::new();
        let (content, columns) = match &node.kind {
            Kind::Decision => return None,
            Kind::Utility(_) => (Content::Payoffs, 1),
            _ if node.is_gaussian() => (Content::Normals, later.sloped.len() + 2),
            Kind::Chance(Cpd::NoisyMax(gate)) if first.is_none() => {
                gate_rows = effects(model, node, gate);
                later.rows = 0..gate_rows.len();
                (Content::Gate, gate.levels() - 1)
            }
            // It must have the columns of the first table.
            Kind::Chance(Cpd::NoisyMax(_)) => {
                later.kind = model.numbers(node.key).map_or(Cpd::Missing, Cpd::Table).into();
                (Content::Chances, node.states().len())
            }
            Kind::Chance(_) => (Content::Chances, node.states().len()),
        };
        Some(Self { model, node, content, columns, rows: later.rows.end, first, later, effects: gate_rows })
    }

    pub fn is_first(&self, row: usize) -> bool {
        row < self.later.rows.start
    }

    pub fn part(&self, row: usize) -> &Part {
        self.first.as_ref().filter(|_| self.is_first(row)).unwrap_or(&self.later)
    }

    /// The rows of the table that `row` is in.
    pub fn combinations(&self, row: usize) -> Rows<'a, Node> {
        self.model.combinations(&self.part(row).given)
    }

    /// The parent whose slope is in `column`.
    pub fn sloped(&self, column: usize) -> Option<Parent> {
        self.later.sloped.get(column.checked_sub(1)?).copied()
    }

    pub fn is_deviation(&self, column: usize) -> bool {
        self.content == Content::Normals && column + 1 == self.columns
    }

    /// The first step has no slope for a parent from the step before.
    pub fn has(&self, cell: Cell) -> bool {
        !self.is_first(cell.row) || self.sloped(cell.column).is_none_or(|parent| !parent.earlier)
    }

    /// Where the cell's slope is among those of its row.
    fn slope(&self, cell: Cell) -> Option<usize> {
        self.part(cell.row).sloped.iter().position(|&parent| Some(parent) == self.sloped(cell.column))
    }

    /// `None` if the table has no numbers yet.
    pub fn get(&self, cell: Cell) -> Option<f64> {
        let part = self.part(cell.row);
        let row = cell.row - part.rows.start;
        match &part.kind {
            Kind::Chance(Cpd::Table(numbers)) | Kind::Utility(numbers) => {
                numbers.get(row * self.columns + cell.column).copied()
            }
            Kind::Chance(Cpd::NoisyMax(gate)) => {
                let effect =
                    self.effects[row].cause.map_or(&gate.leak[..], |(at, state)| gate.effect(at, state));
                Some(effect[cell.column + 1])
            }
            Kind::Chance(Cpd::Gaussian(normals)) => match cell.column {
                0 => Some(normals[row].intercept),
                column if self.is_deviation(column) => Some(normals[row].variance.sqrt()),
                _ => Some(normals[row].slopes[self.slope(cell)?]),
            },
            Kind::Chance(Cpd::Missing) | Kind::Decision => None,
        }
    }

    /// What would be typed to give the cell the number that it has.
    pub fn as_typed(&self, cell: Cell) -> Option<String> {
        let (part, number) = (self.part(cell.row), exact(self.get(cell)?));
        if let Kind::Chance(Cpd::Gaussian(normals)) = &part.kind
            && self.is_deviation(cell.column)
        {
            let variance = format!("variance={}", exact(normals[cell.row - part.rows.start].variance));
            return Some(if variance.len() < number.len() { variance } else { number });
        }
        Some(number)
    }

    /// Why a row of chances is not a distribution, even if it is near enough to be used as one.
    pub fn fault(&self, row: usize) -> Option<RowFault> {
        let part = self.part(row);
        let Kind::Chance(Cpd::Table(numbers)) = &part.kind else { return None };
        match check_row(&numbers[(row - part.rows.start) * self.columns..][..self.columns]) {
            Ok(sum) => ((sum - 1.0).abs() > ROUNDING).then_some(RowFault::Sum(sum)),
            Err(fault) => Some(fault),
        }
    }

    /// The table that `row` is in, started if it had no numbers, and the row's place in it.
    fn table_mut(&mut self, row: usize) -> Result<(&mut Kind, usize), String> {
        let is_first = self.is_first(row);
        let part = self.first.as_mut().filter(|_| is_first).unwrap_or(&mut self.later);
        if part.kind.is_missing() {
            let node = if is_first { &self.node.at_first_step() } else { self.node };
            part.kind = self.model.starting_table(node).map_err(|problem| problem.to_string())?;
        }
        part.is_changed = true;
        Ok((&mut part.kind, row - part.rows.start))
    }

    fn chances_mut(&mut self, row: usize) -> Result<&mut [f64], String> {
        let columns = self.columns;
        match self.table_mut(row)? {
            (Kind::Chance(Cpd::Table(numbers)), row) => {
                Ok(&mut Arc::make_mut(numbers)[row * columns..][..columns])
            }
            _ => Err("only a row of chances sums to 1".into()),
        }
    }

    /// The other cell of a valid row of two states, which can take the complement of this one.
    pub fn partner(&self, cell: Cell) -> Option<Cell> {
        (self.content == Content::Chances && self.columns == 2 && self.fault(cell.row).is_none())
            .then(|| Cell { column: 1 - cell.column, ..cell })
    }

    /// Gives any `partner` the rest. If that changed it, its number comes back to be announced.
    pub fn set(&mut self, cell: Cell, typed: &str, partner: Option<Cell>) -> Result<Option<f64>, String> {
        if !self.has(cell) {
            return Err("the first step has no step before it, and so no such slope".into());
        }
        let x = match self.content {
            Content::Chances | Content::Gate => probability(typed)?,
            _ if self.is_deviation(cell.column) => variance(typed)?,
            Content::Payoffs | Content::Normals => amount(typed)?,
        };
        let partner = partner.filter(|_| x <= 1.0 && self.get(cell) != Some(x));
        let (columns, slope) = (self.columns, self.slope(cell));
        let cause = self.effects.get(cell.row).and_then(|effect| effect.cause);
        let (table, row) = self.table_mut(cell.row)?;
        *match table {
            Kind::Chance(Cpd::Table(numbers)) | Kind::Utility(numbers) => {
                &mut Arc::make_mut(numbers)[row * columns + cell.column]
            }
            Kind::Chance(Cpd::NoisyMax(gate)) => {
                let NoisyMax { causes, leak, .. } = Arc::make_mut(gate);
                let effect = match cause {
                    Some((at, state)) => &mut causes[at][state * leak.len()..][..leak.len()],
                    None => leak,
                };
                effect[cell.column + 1] = x;
                effect[0] = rest(effect);
                return Ok(None);
            }
            Kind::Chance(Cpd::Gaussian(normals)) => {
                let normal = &mut Arc::make_mut(normals)[row];
                match slope {
                    Some(slope) => &mut normal.slopes[slope],
                    None if cell.column == 0 => &mut normal.intercept,
                    None => &mut normal.variance,
                }
            }
            Kind::Chance(Cpd::Missing) | Kind::Decision => return Ok(None),
        } = x;
        let Some(partner) = partner else { return Ok(None) };
        self.chances_mut(cell.row)?[partner.column] = complement(x);
        Ok(Some(complement(x)))
    }

    pub fn complete(&mut self, cell: Cell) -> Result<(), String> {
        complete_row(self.chances_mut(cell.row)?, cell.column)
            .map_err(|others| format!("the other cells already sum to {}", significant(others, 6)))
    }

    pub fn normalise(&mut self, row: usize) -> Result<(), String> {
        let numbers = self.chances_mut(row)?;
        let scaled = normalised(numbers).ok_or("a row needs a positive number and no negative one")?;
        numbers.copy_from_slice(&scaled);
        Ok(())
    }

    pub fn into_edit(self) -> Edit {
        let changed = |part: Part| part.is_changed.then_some(part.kind);
        Edit::SetTable {
            node: self.node.key,
            table: changed(self.later).unwrap_or_else(|| self.node.kind.clone()),
            first: self.first.and_then(changed).or_else(|| self.node.first.clone()),
        }
    }
}

/// A comma is a decimal mark only where it cannot part thousands, and the other way round.
fn amount(typed: &str) -> Result<f64, String> {
    match [DecimalMark::Point, DecimalMark::Comma].map(|mark| number::parse_with(typed, mark)) {
        [None, Some(x)] if !typed.contains('.') => Ok(x),
        [Some(x), None] if typed.contains(',') => Ok(x),
        _ => number::parse(typed).map_err(|error| error.to_string()),
    }
}

/// A number above 1 is let in, since a row of counts can then be normalised.
fn probability(typed: &str) -> Result<f64, String> {
    match amount(typed)? {
        ..0.0 => Err(format!("{} is negative, which a probability cannot be", quoted(typed))),
        p => Ok(p.abs()),
    }
}

/// A bare number is a standard deviation, as is one after `sd=`.
fn variance(typed: &str) -> Result<f64, String> {
    let (name, number) = typed.split_once('=').unwrap_or(("sd", typed));
    let power = match name.trim().to_lowercase().as_str() {
        "sd" => 2,
        "variance" | "var" | "v" => 1,
        _ => return Err(format!("{} is neither `sd` nor `variance`", quoted(name))),
    };
    LinearGaussian::variance_from(amount(number)?, power).map_err(|problem| problem.to_string())
}
