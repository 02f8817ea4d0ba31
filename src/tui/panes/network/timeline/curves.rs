//! One node's beliefs over time, as a chart and as a sentence about the step on show.

use std::ops::Range;

use itertools::Itertools;

use crate::analysis::beliefs::headline_state;
use crate::analysis::numbers::with_deviation;
use crate::analysis::trajectory::Trajectory;
use crate::draw::charts::{Axis, Chart, Stroke};
use crate::draw::graph::with_unit;
use crate::infer::InferError;
use crate::infer::time::TrackError;
use crate::model::{Cpd, Finding, Node, NodeAt, NodeId};
use crate::stats::Interval;
use crate::text::{Rich, Role, cells};
use crate::tui::context::Context;
use crate::tui::panes::network::about::finding_in_words;
use crate::tui::panes::network::posteriors::id_of_alike;
use crate::tui::panes::network::session::Session;

/// The band reaches this many deviations from the mean.
const DEVIATIONS: f64 = 2.0;
/// Steps that are this many cells apart have room for a ring at each.
const RINGED_FROM: usize = 4;
const LONGEST_NAME: usize = 24;

pub struct Curves<'a> {
    session: &'a Session,
    pub node: &'a Node,
    /// With what the node is in it, unless it has changed since.
    trajectory: Option<(&'a Trajectory, NodeId)>,
    pub is_fresh: bool,
    /// The state whose chance is followed. For a Gaussian node it is 0, the place of the mean.
    pub state: usize,
}

impl<'a> Curves<'a> {
    pub fn new(session: &'a Session, node: &'a Node) -> Self {
        let found = session.trajectory.as_ref();
        let trajectory = found.and_then(|(all, _)| Some((&**all, id_of_alike(&all.network, node)?)));
        let state = match node.states().len() {
            0 => 0,
            // Either of two states tells the whole story, so the curve need not turn over as the cursor moves.
            2 if session.asked_state().is_none_or(|(asked, _)| asked != node.key) => {
                headline_state(node, &[])
            }
            _ => session.headline(node.key),
        };
        Self { session, node, trajectory, is_fresh: found.is_some_and(|(_, is_fresh)| *is_fresh), state }
    }

    pub fn of_selected(session: &'a Session) -> Option<Self> {
        Some(Self::new(session, &session.model().nodes[session.selected()?]))
    }

    pub fn finding(&self, step: usize) -> Option<&'a Finding> {
        let step = if self.node.is_static { 0 } else { step };
        self.session.all_findings().get(NodeAt { node: self.node.key, step })
    }

    fn known_then(&self, step: usize) -> Option<&'a [f64]> {
        self.trajectory.and_then(|(trajectory, node)| trajectory.filtered(node, step))
    }

    pub fn hindsight(&self, step: usize) -> Option<&'a [f64]> {
        self.trajectory.and_then(|(trajectory, node)| trajectory.smoothed(node, step))
    }

    /// Whether `step` is past the last finding, if there is one.
    pub fn is_forecast(&self, step: usize) -> bool {
        self.trajectory.is_some_and(|(trajectory, _)| (1..=step).contains(&trajectory.seen))
    }

    pub fn path(&self) -> &'a [u32] {
        self.trajectory.map_or(&[], |(trajectory, node)| trajectory.path(node))
    }

    /// The node itself, and each child that is it with noise added.
    fn instruments(&self) -> impl Iterator<Item = &'a Node> {
        let (model, node) = (self.session.model(), self.node);
        model.nodes.iter().filter(move |other| {
            let Some(Cpd::Gaussian(rows)) = other.cpd() else { return false };
            other.key == node.key
                || model.gaussian_parents(other).eq([node.key.into()])
                    && rows.iter().all(|row| row.intercept == 0.0 && row.slopes[..] == [1.0])
        })
    }

    /// `None` if there is no belief at any of `steps`. The plot is `width` cells wide.
    pub fn chart(&self, steps: Range<usize>, width: u16, details: bool) -> Option<Chart> {
        let cursor = self.session.document.step();
        let (seen, _) = (self.trajectory?.0.seen, self.known_then(steps.start)?);
        let curve = |steps: Range<usize>, belief: fn(&Self, usize) -> Option<&'a [f64]>| {
            steps.filter_map(|step| Some((step as f64, belief(self, step)?[self.state]))).collect_vec()
        };
        let past = steps.start..steps.end.min(seen);
        let future = if steps.end > seen { steps.start.max(seen.saturating_sub(1))..steps.end } else { 0..0 };
        let (filtered, smoothed) = (curve(past.clone(), Self::known_then), curve(past, Self::hindsight));
        let across = step_axis(&steps);

        let (mut band, mut readings) = (Vec::new(), Vec::new());
        let mut chart = if self.node.is_gaussian() {
            for step in steps.clone() {
                if let Some(&[mean, variance]) = self.hindsight(step).or(self.known_then(step)) {
                    band.push((step as f64, Interval::around(mean, DEVIATIONS * variance.sqrt())));
                }
            }
            for instrument in self.instruments().map(|node| Self::new(self.session, node)) {
                readings.extend(
                    steps.clone().filter_map(|step| Some((step as f64, instrument.finding(step)?.value()?))),
                );
            }
            let ends = band.iter().flat_map(|(_, range)| [range.low, range.high]);
            let heights = ends.chain(readings.iter().chain(&filtered).map(|&(_, y)| y));
            let (low, high) =
                heights.minmax().into_option().filter(|(low, high)| (high - low).is_finite())?;
            let unit = self.node.scale.unit.as_ref().map(|unit| format!(" ({unit})"));
            let up = Axis::new(self.name("") + &unit.unwrap_or_default(), Interval::new(low, high));
            Chart::new(across, up).band("±2 sd", Role::Muted, &band)
        } else {
            Chart::new(across, Axis::new(self.name("="), Interval::UNIT).percentages())
        };
        chart = chart.upright("", Role::Accent, cursor as f64);
        let mut names = if details {
            ["filtered", "smoothed", "predicted"]
        } else {
            ["at the time", "hindsight", "forecast"]
        };
        let strokes =
            [(Role::Warning, Stroke::Dashed), (Role::Blue, Stroke::Solid), (Role::Magenta, Stroke::Dotted)];
        // Where two curves run together only one shows, so rings keep filtering in sight.
        let is_ringed =
            !self.node.is_gaussian() && !filtered.is_empty() && steps.len() * RINGED_FROM <= width.into();
        if is_ringed {
            chart = chart.rings(std::mem::take(&mut names[0]), strokes[0].0, filtered.clone());
        }
        let curves = [filtered, smoothed, curve(future, Self::known_then)];
        for ((name, (role, stroke)), points) in names.into_iter().zip(strokes).zip(curves) {
            if !points.is_empty() {
                chart = chart.line(name, if self.is_fresh { role } else { Role::Muted }, stroke, points);
            }
        }
        Some(if readings.is_empty() { chart } else { chart.points("readings", Role::Evidence, readings) })
    }

    /// `Rain = true`, or a Gaussian node's name.
    fn name(&self, equals: &str) -> String {
        let name = cells::truncate(self.node.label(), LONGEST_NAME);
        match self.node.state_labels().nth(self.state) {
            Some(state) => format!("{name}{equals}{}", cells::truncate(state, LONGEST_NAME)),
            None => name,
        }
    }

    /// Whether the sentence would say only what the status line does: the answer to the query, with no hindsight to add.
    pub fn repeats_answer(&self) -> bool {
        let (document, step) = (&self.session.document, self.session.document.step());
        let is_last =
            |(trajectory, _): (&Trajectory, _)| trajectory.fault.is_none() && trajectory.seen == step + 1;
        document.scenario().query == Some(NodeAt { node: self.node.key, step })
            && self.trajectory.is_some_and(is_last)
    }

    pub fn sentence(&self, cx: &Context) -> Rich {
        let (session, step) = (self.session, self.session.document.step());
        let Some((trajectory, _)) = self.trajectory.filter(|_| self.is_fresh) else {
            return match session.document.network() {
                Ok(_) => Rich::new("The beliefs are being worked out…", Role::Muted),
                Err(_) => Rich::new("There are no beliefs until the network is mended.", Role::Warning),
            };
        };
        let fault = trajectory.fault.as_ref().map(|fault| fault_in_words(fault, trajectory));
        let (then, hindsight) = (self.known_then(step), self.hindsight(step));
        let (start, fault) =
            (Rich::from(format!("At step {step}, ")), fault.filter(|_| trajectory.smoothed_steps() <= step));
        if let Some(fault) =
            fault.clone().filter(|_| then.is_none() || trajectory.impossible_step().is_some())
        {
            return fault;
        }
        if let Some(finding) =
            self.finding(step).filter(|found| found.state().is_some() || found.reading.is_some())
        {
            let keys = cx.with_keys(". {evidence.cycle} changes that, and {evidence.clear} clears it.");
            return start.and(finding_in_words(finding, self.node, "", false), Role::Evidence).then(&keys);
        }
        let Some(then) = then else {
            return format!("{} is a utility. The graph shows its expected value.", self.name(" = ")).into();
        };
        let shown = |belief: &[f64]| match self.node.is_gaussian() {
            true => with_unit(with_deviation((belief[0], belief[1].sqrt()), cx.theme.digits), self.node),
            false => cx.theme.percent(belief[self.state]),
        };
        let chance = if self.node.is_gaussian() { "" } else { "the chance of " };
        let start = start
            .and(format!("{chance}{} is ", self.name(" = ")), Role::Plain)
            .and(shown(then), Role::Strong);
        let Some(hindsight) = hindsight else {
            return start.and(" so far. ", Role::Plain).then(&fault.unwrap_or_default());
        };
        match trajectory.seen {
            0 => start.then(&cx.with_keys(", with nothing seen yet. {evidence.cycle} observes it.")),
            seen if step >= seen => start.and(format!(", as forecast from step {}.", seen - 1), Role::Plain),
            1 => start.and(", given the evidence.", Role::Plain),
            seen if step + 1 == seen => start.then(
                &cx.with_keys(". {data.previous} goes back, to set what was known then beside hindsight."),
            ),
            _ => start
                .and(" on what was known then, and ", Role::Plain)
                .and(shown(hindsight), Role::Strong)
                .and(" with hindsight.", Role::Plain),
        }
    }
}

pub fn step_axis(steps: &Range<usize>) -> Axis {
    Axis::new("", Interval::new(steps.start as f64 - 0.5, steps.end as f64 - 0.5)).whole()
}

/// The tracker's own words send the user to the command line.
pub fn fault_in_words(fault: &TrackError, trajectory: &Trajectory) -> Rich {
    let said = match (fault, trajectory.impossible_step()) {
        (
            TrackError::Impossible { described, .. }
            | TrackError::Infer(InferError::Impossible { described, .. }),
            Some(step),
        ) => {
            return Rich::new(format!("Step {step} is impossible: {described} cannot happen."), Role::Error);
        }
        (TrackError::Growth { switch, hidden, .. }, _) => {
            format!("{switch} switches {hidden} unseen, so the work multiplies")
        }
        (TrackError::OpenDecision { name, .. }, _) => {
            format!("so long a series needs a choice of {name} at every step")
        }
        (fault, _) => fault.to_string(),
    };
    let what = match (trajectory.steps(), trajectory.smoothed_steps()) {
        (0, _) => "No beliefs".into(),
        (steps, 0) if steps < trajectory.seen => format!("No hindsight, and nothing past step {}", steps - 1),
        (_, 0) => "No hindsight".into(),
        (steps, _) => format!("No beliefs past step {}", steps - 1),
    };
    Rich::new(format!("{what}: {said}."), Role::Warning)
}
