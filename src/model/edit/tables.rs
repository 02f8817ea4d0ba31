//! Carrying a node's tables, of any kind, through a change to one of its parents.

use std::sync::Arc;

use itertools::Itertools;

use super::gates::tidied;
use super::numbers::{Blend, TableAxis, even, tidy};
use crate::model::gate::{add_effect, no_effect};
use crate::model::{Cpd, Kind, LinearGaussian, Model, Node, NodeKey, Parent, Problem};

/// As much of a node's distribution as averaging over it needs.
#[derive(Clone, Debug, PartialEq)]
pub enum Marginal {
    States(Vec<f64>),
    Moments { mean: f64, variance: f64 },
}

impl Marginal {
    /// What stands in for the distribution of a node that has none yet.
    pub(super) fn neutral(node: &Node) -> Self {
        match node.states().len() {
            0 => Self::Moments { mean: 0.0, variance: 0.0 },
            states => Self::States(even(states)),
        }
    }
}

/// Where a parent lies in a table. It is counted from the last parent, so changes to those before it leave it be.
#[derive(Clone, Copy)]
struct Place {
    /// How many rows in a run share one of its states.
    run: usize,
    slopes_after: usize,
    parents_after: usize,
    /// The child's states.
    columns: usize,
}

impl Model {
    /// The table that a node starts with: even odds, payoffs of 0 or a standard normal.
    pub(crate) fn starting_table(&self, node: &Node) -> Result<Kind, Problem> {
        let (rows, states) = (self.combinations(&node.parents), node.states().len());
        Ok(match node.kind {
            Kind::Decision => Kind::Decision,
            Kind::Utility(_) => Kind::Utility(vec![0.0; rows.entries(1)?].into()),
            Kind::Chance(_) if node.is_gaussian() => {
                let slopes = vec![0.0; self.gaussian_parents(node).count()];
                let normal = LinearGaussian { intercept: 0.0, slopes, variance: 1.0 };
                Cpd::Gaussian(vec![normal; rows.entries(1)?].into()).into()
            }
            Kind::Chance(_) => vec![1.0 / states as f64; rows.entries(states)?].into(),
        })
    }

    /// Checks that the tables of `node`, if it has any, can be saved. Their rows need not sum to 1.
    pub(super) fn check_tables(&self, node: NodeKey) -> Result<(), Problem> {
        let node = &self.nodes[node];
        let first = node.first.is_some().then(|| node.at_first_step());
        for node in first.iter().chain([node]) {
            match &node.kind {
                kind if kind.is_missing() => {}
                Kind::Chance(Cpd::Table(numbers)) => {
                    let expected = self.combinations(&node.parents).entries(node.states().len())?;
                    if numbers.len() != expected {
                        return Err(Problem::TableLength { expected, found: numbers.len() });
                    }
                    if let Some(&bad) = numbers.iter().find(|x| !x.is_finite()) {
                        return Err(Problem::NotAProbability(bad));
                    }
                }
                Kind::Chance(Cpd::Gaussian(normals))
                    if normals
                        .iter()
                        .any(|normal| normal.variance.is_subnormal() || normal.variance.is_infinite()) =>
                {
                    return Err(Problem::VarianceRange);
                }
                _ => self.check_numbers(node)?,
            }
        }
        Ok(())
    }

    /// Changes each table of `child` that `parent` has a part in. The first step has no earlier parents.
    fn change_tables(&mut self, parent: Parent, child: NodeKey, change: impl Fn(&mut Kind, Place)) {
        let node = &self.nodes[child];
        let place = |is_first: bool| {
            let after = node.parents.iter().copied().skip_while(|&other| other != parent).skip(1);
            let after = after.filter(|other| !(is_first && other.earlier)).collect_vec();
            Place {
                run: self.combinations(&after).count(),
                slopes_after: after.iter().filter(|&&other| self.nodes[other].is_gaussian()).count(),
                parents_after: after.len(),
                columns: node.states().len(),
            }
        };
        let (first_place, later_place) = (place(true), place(false));
        let node = &mut self.nodes[child];
        change(&mut node.kind, later_place);
        if let Some(first) = node.first.as_mut().filter(|_| !parent.earlier) {
            change(first, first_place);
        }
    }

    /// Makes room in the tables of `child` for a `parent` that it now lists. No belief changes.
    pub(super) fn widen(&mut self, parent: Parent, child: NodeKey) {
        let copies = vec![vec![(0, 1.0)]; self.nodes[parent].states().len()];
        self.change_tables(parent, child, |kind, place| match kind {
            Kind::Chance(Cpd::NoisyMax(gate)) => {
                let causes = &mut Arc::make_mut(gate).causes;
                causes.insert(
                    causes.len() - place.parents_after,
                    no_effect(place.columns).repeat(copies.len()),
                );
            }
            Kind::Chance(Cpd::Gaussian(normals)) if copies.is_empty() => {
                for normal in Arc::make_mut(normals) {
                    normal.slopes.insert(normal.slopes.len() - place.slopes_after, 0.0);
                }
            }
            _ => rearrange(kind, place, 1, &copies),
        });
    }

    /// Averages `parent` out of the tables of `child`, which still lists it.
    pub(super) fn average_out(&mut self, parent: Parent, child: NodeKey, marginal: &Marginal) {
        self.change_tables(parent, child, |kind, place| match (kind, marginal) {
            (Kind::Chance(Cpd::NoisyMax(gate)), Marginal::States(weights)) => {
                // The average of the rows over this cause is a gate with a larger leak.
                let gate = Arc::make_mut(gate);
                let effects = gate.causes.remove(gate.causes.len() - 1 - place.parents_after);
                let effects = effects.chunks(place.columns).zip(weights.iter().copied()).collect_vec();
                add_effect(&mut gate.leak, &weighted_mean(&effects, place.columns));
                gate.leak = tidied(gate.leak.clone());
            }
            (Kind::Chance(Cpd::Gaussian(normals)), &Marginal::Moments { mean, variance }) => {
                for normal in Arc::make_mut(normals) {
                    let slope = normal.slopes.remove(normal.slopes.len() - 1 - place.slopes_after);
                    normal.intercept = tidy(normal.intercept + slope * mean);
                    normal.variance = tidy(normal.variance + slope * slope * variance);
                }
            }
            (kind, Marginal::States(weights)) => {
                rearrange(kind, place, weights.len(), &[weights.iter().copied().enumerate().collect()])
            }
            (_, Marginal::Moments { .. }) => {}
        });
    }

    /// Fits the tables of `child` to new states of `parent`, before the states themselves change.
    pub(super) fn rearrange_rows(&mut self, parent: Parent, child: NodeKey, blends: &[Blend]) {
        let states = self.nodes[parent].states().len();
        self.change_tables(parent, child, |kind, place| rearrange(kind, place, states, blends));
    }

    /// The edges that leave `node`, each with its child. A child may have two, which come in its order.
    pub(super) fn edges_from(&self, node: NodeKey) -> Vec<(Parent, NodeKey)> {
        let edges =
            self.nodes.iter().flat_map(|child| child.parents.iter().map(|&parent| (parent, child.key)));
        edges.filter(|(parent, _)| parent.node == node).collect()
    }
}

/// Gives each new state of a parent, which had this many `states`, its blend of their rows.
fn rearrange(kind: &mut Kind, place: Place, states: usize, blends: &[Blend]) {
    let axis = |columns| TableAxis { states, run: place.run, columns };
    match kind {
        Kind::Chance(Cpd::Table(numbers)) => {
            let average = |mut rows: Vec<(&[f64], f64)>| {
                // A row of zeros says nothing.
                rows.retain(|(row, _)| row.iter().any(|&p| p != 0.0));
                weighted_mean(&rows, place.columns)
            };
            *numbers = axis(place.columns).rearranged(numbers, blends, average).into();
        }
        Kind::Utility(payoffs) => {
            *payoffs = axis(1).rearranged(payoffs, blends, |rows| weighted_mean(&rows, 1)).into();
        }
        Kind::Chance(Cpd::Gaussian(normals)) => {
            *normals = axis(1).rearranged(normals, blends, |rows| vec![merged(&rows)]).into();
        }
        Kind::Chance(Cpd::NoisyMax(gate)) => {
            let effects =
                Arc::make_mut(gate).causes.iter_mut().nth_back(place.parents_after).expect("it is a cause");
            let average = |rows: Vec<(&[f64], f64)>| tidied(weighted_mean(&rows, place.columns));
            *effects = TableAxis { run: 1, ..axis(place.columns) }.rearranged(effects, blends, average);
        }
        Kind::Chance(Cpd::Missing) | Kind::Decision => {}
    }
}

/// One normal with the mean and the variance of a mixture of them.
fn merged(rows: &[(&[LinearGaussian], f64)]) -> LinearGaussian {
    let normals = || rows.iter().map(|(row, _)| &row[0]);
    let mean_of = |numbers: Vec<Vec<f64>>| {
        let weighted = numbers.iter().zip(rows).map(|(row, &(_, weight))| (&row[..], weight)).collect_vec();
        weighted_mean(&weighted, numbers[0].len())
    };
    let mut merged =
        LinearGaussian::from_numbers(&mean_of(normals().map(|n| n.numbers().collect()).collect()));
    // Where slopes differ, the gap between two means depends on the parents, and the intercepts do not tell it.
    if normals().map(|normal| &normal.slopes).all_equal() {
        let spread =
            mean_of(normals().map(|normal| vec![(normal.intercept - merged.intercept).powi(2)]).collect());
        merged.variance = tidy(merged.variance + spread[0]);
    }
    merged
}

/// Zeros if there are no rows. Rows that all have weight 0 count equally.
fn weighted_mean(rows: &[(&[f64], f64)], columns: usize) -> Vec<f64> {
    let total: f64 = rows.iter().map(|(_, weight)| weight).sum();
    let share = |weight: f64| if total == 0.0 { 1.0 / rows.len() as f64 } else { weight / total };
    let mean = |column: usize| match rows.first().map(|(row, _)| row[column]) {
        None => 0.0,
        Some(first) if rows.iter().all(|(row, _)| row[column] == first) => first,
        Some(_) => tidy(rows.iter().map(|&(row, weight)| row[column] * share(weight)).sum()),
    };
    (0..columns).map(mean).collect()
}
