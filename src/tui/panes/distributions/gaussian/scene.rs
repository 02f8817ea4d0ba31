//! A Gaussian of any dimension, and the choice of what to plot and what is given.

use std::sync::Arc;

use itertools::Itertools;

use super::super::parameter::round_step;
use crate::stats::Interval;
use crate::stats::gaussian::{Gaussian, GaussianError};
use crate::stats::pair::{Component, Contour, MAX_COMPONENTS, MixedPair, Slice};
use crate::text::number::{Between, grouped, tidied};

/// How many deviations from the mean an axis reaches at first.
const REACH: f64 = 10.0 / 3.0;

/// The rows that a Gaussian was fitted to.
pub struct FittedRows {
    pub name: String,
    pub rows: u64,
    pub points: Vec<Vec<f64>>,
}

/// One of the Gaussians that [`Scene::of_pair`] takes. Its label says what sets it apart, such as `Sex=male`.
pub struct WeightedGaussian {
    pub label: String,
    pub weight: f64,
    pub mean: [f64; 2],
    pub covariance: [[f64; 2]; 2],
}

/// Where a pair of nodes came from.
pub struct Origin {
    pub network: String,
    /// The findings that its joint is under.
    given: Vec<String>,
    /// The pane's own scene, to go back to.
    pub displaced: Scene,
}

#[derive(Clone)]
pub struct Scene {
    /// Of a mixture, this has only its moments, which set the axes and the steps and are never drawn.
    pub joint: Arc<Gaussian>,
    /// The variable along the x axis, whose marginal and conditional are drawn.
    pub across: usize,
    /// The variable up the y axis, which the slice fixes.
    pub up: usize,
    /// For each variable, the value that the user gave it.
    pub given: Vec<Option<f64>>,
    /// A value of `across`, once the user has moved it off the conditional's mean.
    pub cursor: Option<f64>,
    pub data: Option<Arc<FittedRows>>,
    pub mixture: Option<Arc<MixedPair>>,
    /// The range of `across` that is shaded.
    pub marked: Option<Between>,
    /// Those of the first variables, for a pair that came from elsewhere.
    pub units: Vec<String>,
    pub origin: Option<Arc<Origin>>,
    /// Whether this began as [`Self::heights`].
    is_example: bool,
    /// Each variable's axis as it first was. Axes that followed the Gaussian would hide that it moves.
    first_axes: Vec<Interval>,
}

impl PartialEq for Scene {
    fn eq(&self, other: &Self) -> bool {
        let roles =
            |scene: &Self| (scene.across, scene.up, scene.cursor, scene.data.as_ref().map(Arc::as_ptr));
        roles(self) == roles(other)
            && (&self.given, self.marked, &self.units) == (&other.given, other.marked, &other.units)
            && self.mixture.as_ref().map(Arc::as_ptr) == other.mixture.as_ref().map(Arc::as_ptr)
            && self.origin.as_ref().map(Arc::as_ptr) == other.origin.as_ref().map(Arc::as_ptr)
            && (Arc::ptr_eq(&self.joint, &other.joint) || self.joint == other.joint)
    }
}

impl Scene {
    pub fn new(joint: Gaussian, data: Option<FittedRows>) -> Result<Self, String> {
        let mut scene = Self {
            joint: Arc::new(joint),
            across: 0,
            up: 1,
            given: Vec::new(),
            cursor: None,
            data: data.map(Arc::new),
            mixture: None,
            marked: None,
            units: Vec::new(),
            origin: None,
            is_example: false,
            first_axes: Vec::new(),
        };
        scene.fit_dimensions()?;
        Ok(scene)
    }

    /// Two named variables, the first across and the second up, each with its unit if it has one. The weights need
    /// not sum to 1. Tracing a mixture's contours takes time, so call this from the worker.
    pub fn of_pair(
        variables: [(&str, Option<&str>); 2],
        mut parts: Vec<WeightedGaussian>,
    ) -> Result<Self, String> {
        let names @ [a, b] = variables.map(|(name, _)| name);
        let total: f64 = parts.iter().map(|part| part.weight).sum();
        parts.retain(|part| part.weight / total > 0.0);
        if !(1..=MAX_COMPONENTS).contains(&parts.len()) {
            let count = grouped(parts.len() as u64);
            return Err(format!(
                "{a} and {b} are a mixture of {count} Gaussians; from 1 to {MAX_COMPONENTS} can be drawn"
            ));
        }
        let pair = |mean, covariance, label: &str| {
            Gaussian::pair(names, mean, covariance).map_err(|error| match error {
                GaussianError::NotPositiveDefinite { reason, .. } => {
                    let place = if label.is_empty() { String::new() } else { format!("where {label}, ") };
                    format!("{a} and {b} lie on a line, so they have no contours: {place}{reason}")
                }
                error => error.to_string(),
            })
        };
        let mut components = Vec::new();
        for WeightedGaussian { label, weight, mean, covariance } in parts {
            components.push(Component {
                joint: pair(mean, covariance, &label)?,
                label,
                weight: weight / total,
            });
        }
        let mut scene = Self::new(components[0].joint.clone(), None)?;
        if components.len() > 1 {
            let mixture = MixedPair::new(components);
            let (mean, covariance) = mixture.moments();
            scene = Self::new(pair(mean, covariance, "")?, None)?;
            // The axes hold every component that has a ring, and not the bell of the moments.
            let seen = mixture.components.iter().filter(|component| component.weight >= 1e-3);
            let span = |at| seen.clone().map(|one| first_axis(&one.joint, at)).reduce(Interval::union);
            scene.first_axes = (0..2).filter_map(span).collect();
            scene.mixture = Some(Arc::new(mixture));
        }
        let step = round_step(scene.joint.deviation(1));
        let at = ((scene.joint.mean()[1] + scene.joint.deviation(1)) / step).round() * step;
        scene.given[1] = Some(tidied(at));
        scene.units = variables.map(|(_, unit)| unit.unwrap_or_default().into()).into();
        Ok(scene)
    }

    /// This pair from `network`, keeping the pane's own scene. That is `old`, unless it is such a pair too.
    pub fn in_place_of(self, old: &Self, network: String, given: Vec<String>) -> Self {
        let displaced = old.origin.as_ref().map_or(old, |origin| &origin.displaced).clone();
        Self { origin: Some(Arc::new(Origin { network, given, displaced })), ..self }
    }

    /// The opening example: heights in centimetres, with a deviation of 7 and a correlation of 0.7.
    pub fn heights() -> Self {
        let joint = Gaussian::pair(["child", "parent"], [170.0; 2], [[49.0, 34.3], [34.3, 49.0]]);
        let scene = Self::new(joint.expect("it is positive definite"), None).expect("it has two variables");
        Self { given: vec![None, Some(180.0)], is_example: true, ..scene }
    }

    /// Whether the plotted variables are those of [`Self::heights`].
    pub fn plots_heights(&self) -> bool {
        self.is_example && self.across.max(self.up) == 1
    }

    /// Takes the same variables with other parameters, or with some added or dropped at the end.
    pub fn reshape(&mut self, joint: Result<Gaussian, GaussianError>) -> Result<(), String> {
        self.joint = Arc::new(joint.map_err(|error| error.to_string())?);
        // The data say nothing of a variable that is added.
        self.data.take_if(|_| self.joint.names().len() > self.first_axes.len());
        self.fit_dimensions()
    }

    fn fit_dimensions(&mut self) -> Result<(), String> {
        let (joint, size) = (&self.joint, self.joint.names().len());
        if size < 2 {
            return Err("a slice needs two variables; for one, use Conjugate".into());
        }
        self.first_axes.extend((self.first_axes.len()..size).map(|at| first_axis(joint, at)));
        self.first_axes.truncate(size);
        self.given.resize(size, None);
        if self.across.max(self.up) >= size {
            (self.across, self.up, self.cursor, self.given[0]) = (0, 1, None, None);
            self.marked = None;
        }

        Ok(())
    }

    /// Plots `across` and `up`. Choosing for one axis what the other has swaps them.
    pub fn plot(&mut self, across: usize, up: usize) {
        self.given[self.up].take_if(|_| up != self.up);
        self.marked.take_if(|_| across != self.across || up == self.across);
        (self.across, self.up) = if across == up { (self.up, self.across) } else { (across, up) };
        (self.given[self.across], self.cursor) = (None, None);
    }

    /// Slices along `variable`. One that was given before stays given, unless it is the last left to plot.
    pub fn condition(&mut self, variable: usize, value: f64) {
        if variable == self.across {
            let free = (0..self.given.len()).find(|&other| other != variable && self.given[other].is_none());
            (self.across, self.marked) = (free.unwrap_or(self.up), None);
        }
        (self.up, self.given[variable], self.given[self.across], self.cursor) =
            (variable, Some(value), None, None);
    }

    pub fn slice(&self) -> Result<Slice, GaussianError> {
        let others = self.given.iter().enumerate().filter(|(variable, _)| *variable != self.up);
        let others = others.filter_map(|(variable, value)| Some((variable, (*value)?))).collect_vec();
        let at = self.given[self.up].unwrap_or(self.first_axes[self.up].at(0.7));
        let components = match &self.mixture {
            Some(mixture) => {
                mixture.components.iter().map(|one| (&*one.label, one.weight, &one.joint)).collect()
            }
            None => vec![("", 1.0, &*self.joint)],
        };
        let units = [self.across, self.up].map(|at| self.units.get(at).cloned().unwrap_or_default());
        let mut slice = Slice { units, ..Slice::new(components, self.across, (self.up, at), &others)? };
        slice.given.extend(self.origin.iter().flat_map(|origin| origin.given.clone()));
        Ok(slice)
    }

    /// A mixture's contours, turned as it is plotted.
    pub fn contours(&self) -> Option<[Vec<Contour>; 4]> {
        let mut contours = self.mixture.as_ref()?.contours.clone();
        for (x, y) in contours.iter_mut().flatten().flatten().filter(|_| self.across == 1) {
            std::mem::swap(x, y);
        }
        Some(contours)
    }

    /// The two axes: as they first were, stretched to hold the picture, unless it would then be a speck.
    pub fn spans(&self, slice: &Slice) -> [Interval; 2] {
        let cut = [self.cursor.unwrap_or(slice.likeliest().mode()), slice.at];
        [(0, self.across), (1, self.up)].map(|(at, variable)| {
            let around = |reach| {
                Interval::around(slice.pair.mean()[at], reach * slice.pair.deviation(at)).including(cut[at])
            };
            let steady = self.first_axes[variable].union(around(2.0));
            let is_speck = !slice.is_mixed() && steady.width() > 6.0 * around(REACH).width();
            if is_speck { around(REACH) } else { steady }
        })
    }

    /// Rows with other values of the given variables would not belong under the contours.
    pub fn points(&self, slice: &Slice) -> Vec<(f64, f64)> {
        let rows = self.data.iter().filter(|_| slice.given.is_empty()).flat_map(|data| &data.points);
        rows.map(|row| (row[self.across], row[self.up])).collect()
    }
}

fn first_axis(joint: &Gaussian, variable: usize) -> Interval {
    Interval::around(joint.mean()[variable], REACH * joint.deviation(variable))
}
