//! Adding, renaming, reordering and removing a node's states, all of which are one edit.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::numbers::{Blend, even, normalised};
use super::overlap::Overlap;
use super::{Marginal, gates};
use crate::model::gate::severity_by_name;
use crate::model::{Cpd, Finding, Kind, Model, Node, Problem, Scenario, check_row};
use crate::text::names::{NameIndex, listed};

/// The old position of each of `names`. Those that are new take the places of those that have gone, as
/// after a renaming.
pub fn carried_over(old: &[String], names: &[String]) -> Vec<Option<usize>> {
    let positions: FxHashMap<_, _> = old.iter().zip(0..).collect();
    let staying: FxHashSet<_> = names.iter().collect();
    let mut gone = old.iter().positions(|name| !staying.contains(name));
    names.iter().map(|name| positions.get(name).copied().or_else(|| gone.next())).collect()
}

/// As [`carried_over`], but from the least severe state up, so that `false` becomes `none` wherever each is listed.
fn carried_by_severity(old: &Node, names: &[String]) -> Vec<Option<usize>> {
    let was = old.gate().map(|gate| gate.severity.clone()).or_else(|| severity_by_name(old.states()));
    let Some((was, now)) = was.zip(severity_by_name(names)) else { return carried_over(old.states(), names) };
    let rising =
        |states: &[String], severity: &[usize]| severity.iter().map(|&at| states[at].clone()).collect_vec();
    let mut origins = vec![None; names.len()];
    for (&state, level) in now.iter().zip(carried_over(&rising(old.states(), &was), &rising(names, &now))) {
        origins[state] = level.map(|level| was[level]);
    }
    origins
}

impl Model {
    /// The structure must be sound with the states of `shaped`, which the node with its key takes.
    pub(super) fn set_states(
        &mut self,
        shaped: &Node,
        becomes_gate: bool,
        marginal: &Marginal,
        current: &mut Scenario,
    ) -> Result<String, Problem> {
        let (node, old) = (shaped.key, self.nodes[shaped.key].clone());
        let new = Node { domain: shaped.domain.clone(), ..old.clone() };
        let overlap = Overlap::of(&old.scale.levels, &shaped.scale.levels);
        let origins = match &overlap {
            Some(cut) => cut.origins.clone(),
            None if becomes_gate || old.gate().is_some() => carried_by_severity(&old, new.states()),
            None => carried_over(old.states(), new.states()),
        };
        let children = self.children_of(node);
        // Even odds are what a node starts with, and say that no numbers have been chosen yet.
        let is_even = |numbers: &[f64]| numbers.iter().all(|&p| p == 1.0 / old.states().len() as f64);
        let has_numbers = match old.cpd() {
            Some(Cpd::Table(numbers)) => !is_even(numbers),
            _ => false,
        };
        let mut said = match overlap {
            Some(_) => format!("{} has {} intervals, shared out by overlap.", new.name, origins.len()),
            None => summary(&old, &new, &origins, has_numbers),
        };

        if !shaped.is_decision() && (overlap.is_some() || origins.len() < 2) && self.spell_out(node)? {
            said += " Its gate was written out in full.";
        }
        let blend = |(state, origin): (usize, &Option<usize>)| -> Blend {
            let within = origin.map(|origin| vec![(origin, 1.0)]);
            let across = || overlap.as_ref()?.blend(state, marginal);
            within
                .or_else(across)
                .unwrap_or_else(|| even(old.states().len()).into_iter().enumerate().collect())
        };
        let blends = origins.iter().enumerate().map(blend).collect_vec();
        for (parent, child) in self.edges_from(node) {
            self.rearrange_rows(parent, child, &blends);
        }
        if overlap.is_none()
            && origins.contains(&None)
            && children.iter().any(|&child| !self.nodes[child].is_decision())
        {
            said += " Its rows in other tables start as the average of the rest.";
        }
        let Node { kind, first, .. } = &mut self.nodes[node];
        for table in first.iter_mut().chain([kind]) {
            if let Some(gate) = table.gate() {
                *table = gates::with_states(gate, &origins).into();
            }
            let Kind::Chance(Cpd::Table(numbers)) = table else { continue };
            let is_even = is_even(numbers);
            let carry = |row| match &overlap {
                Some(overlap) => overlap.shared_out(row),
                None if is_even => even(origins.len()),
                None => own_row(row, &origins),
            };
            *numbers = numbers.chunks(old.states().len()).flat_map(carry).collect_vec().into();
        }
        let mut dropped = false;
        for scenario in self.scenarios.iter_mut().chain([current]) {
            let fitting =
                |_, old: &Finding| carried(old, &origins).filter(|finding| finding.check(&new).is_ok());
            dropped |= scenario.findings.carry(|at| at.node == node, fitting);
        }
        // The title of an interval that was cut anew would name the wrong numbers.
        let is_recut =
            |state, was| overlap.is_some() && shaped.scale.levels.range(state) != old.scale.levels.range(was);
        let title = |(state, origin): (usize, &Option<usize>)| {
            old.state_titles.get(origin.filter(|&was| !is_recut(state, was))?)
        };
        self.nodes[node].state_titles = origins.iter().enumerate().map(title).collect();
        self.nodes[node].domain = new.domain;
        let was_watched =
            |origin: &Option<usize>| origin.is_some_and(|state| old.diagnosis.watched.contains(&state));
        self.nodes[node].diagnosis.watched = origins.iter().positions(was_watched).collect();
        if old.diagnosis.is_watched() && !self.nodes[node].diagnosis.is_watched() {
            said += " It is no longer watched.";
        }
        Ok(said + if dropped { " Findings that needed a removed state were cleared." } else { "" })
    }
}

/// A new state has probability 0, and the states that stay share out what a removed one had.
fn own_row(row: &[f64], origins: &[Option<usize>]) -> Vec<f64> {
    let kept = origins.iter().map(|origin| origin.map_or(0.0, |state| row[state])).collect_vec();
    let is_whole = origins.iter().flatten().count() == row.len();
    if is_whole || check_row(row).is_err() {
        return kept;
    }
    normalised(&kept).unwrap_or_else(|| even(kept.len()))
}

/// A finding on the states `old` as one on `node`, whose states are matched by name. `None` if it no longer fits.
pub fn carried_by_name(finding: &Finding, old: &[String], node: &Node) -> Option<Finding> {
    if finding.soft.as_ref().is_some_and(|weights| weights.len() != old.len()) {
        return None;
    }
    let old = NameIndex::new(old).unwrap_or_default();
    let origins = node.states().iter().map(|state| old.get(state)).collect_vec();
    carried(finding, &origins).filter(|finding| finding.check(node).is_ok())
}

fn carried(finding: &Finding, origins: &[Option<usize>]) -> Option<Finding> {
    let now = |state: usize| origins.iter().positions(move |&origin| origin == Some(state));
    // Nothing says which part of a split interval was meant.
    let needed =
        |state: Option<usize>| state.map_or(Some(None), |state| now(state).exactly_one().ok().map(Some));
    let weights = |weights: &Vec<f64>| {
        let average = weights.iter().map(|weight| weight / weights.len() as f64).sum();
        origins.iter().map(|origin| origin.map_or(average, |state| weights[state])).collect()
    };
    Some(Finding {
        observed: needed(finding.observed)?,
        ruled_out: origins
            .iter()
            .positions(|origin| origin.is_some_and(|state| finding.ruled_out.contains(&state)))
            .collect(),
        soft: finding.soft.as_ref().map(weights),
        forced: needed(finding.forced)?,
        reading: finding.reading,
    })
}

fn summary(old: &Node, new: &Node, origins: &[Option<usize>], has_numbers: bool) -> String {
    let states = || new.states().iter().zip(origins);
    let kept: FxHashSet<_> = origins.iter().flatten().collect();
    let renamed = states().filter_map(|(name, origin)| {
        let was = &old.states()[(*origin)?];
        let title = old.state_titles.shown((*origin)?).map(|title| format!(" (its title is still {title})"));
        (was != name).then(|| format!("{was} to {name}{}", title.unwrap_or_default()))
    });
    let added = states().filter(|(_, origin)| origin.is_none()).map(|(name, _)| name);
    let removed = old.states().iter().enumerate().filter(|(at, _)| !kept.contains(at)).map(|(_, name)| name);
    let [at_zero, scaled] =
        if has_numbers { [" at probability 0", ", and scaled up the rest"] } else { ["", ""] };
    let changes = [
        ("Renamed", listed(renamed), ""),
        ("Added", listed(added), at_zero),
        ("Removed", listed(removed), scaled),
    ];
    let changes = changes
        .iter()
        .filter(|(_, names, _)| !names.is_empty())
        .map(|(verb, names, how)| format!(" {verb} {names}{how}."));
    let what = if new.is_decision() { "options" } else { "states" };
    format!("The {what} of {} are {}.{}", new.name, listed(new.states()), changes.format(""))
}
