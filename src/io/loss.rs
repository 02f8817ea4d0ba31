//! The list of what a model has and a format cannot hold, even in a property that only bayescope reads.

use std::fmt;

use itertools::Itertools;

use super::builder::SAVED_EVIDENCE;
use super::format::Format;
use super::gates::holds_gate;
use crate::model::{Levels, Model, Node};
use crate::text::names::listed;
use crate::text::number::counted;

/// So many things of one kind, shown as `70 positions`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loss {
    pub count: usize,
    /// In the singular. An `s` makes its plural.
    pub noun: String,
    /// What the file calls them, if the noun does not tell.
    keys: Vec<String>,
}

impl Loss {
    /// `None` if the count is 0.
    pub fn of(count: usize, noun: &str) -> Option<Self> {
        (count > 0).then(|| Self { count, noun: noun.into(), keys: Vec::new() })
    }

    /// Fields that have no noun of their own, with the key of each.
    pub fn of_fields<S: AsRef<str>>(keys: &[S]) -> Option<Self> {
        let loss = Self::of(keys.len(), "other field")?;
        let keys = keys.iter().map(AsRef::as_ref).filter(|key| !key.is_empty()).unique();
        Some(Self { keys: keys.map(String::from).collect(), ..loss })
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&counted(self.count, &self.noun))?;
        if self.keys.is_empty() { Ok(()) } else { write!(f, " ({})", listed(&self.keys)) }
    }
}

/// What `model` has that would not come back from a file in `format`. What belongs to a node or a scenario that is
/// lost whole is not counted again.
pub fn losses(model: &Model, format: Format) -> Vec<Loss> {
    if format == Format::Yaml {
        return Vec::new();
    }
    let (kept, left_out): (Vec<&Node>, Vec<&Node>) =
        model.nodes.iter().partition(|node| format.holds_decisions() || node.cpd().is_some());
    let each = |count: fn(&Node) -> usize| kept.iter().copied().map(count).sum::<usize>();
    let decisions = left_out.iter().filter(|node| node.is_decision()).count();
    let mut lost = vec![(decisions, "decision"), (left_out.len() - decisions, "utility node")];
    if format == Format::Dot {
        lost.push((each(|node| usize::from(!node.is_decision())), "table"));
        lost.push((each(|node| node.states().len()), "state"));
    } else {
        let spelled = kept.iter().filter(|node| node.gate().is_some() && !holds_gate(format, node));
        let (or, max): (Vec<&&Node>, Vec<_>) = spelled.partition(|node| model.is_noisy_or(node));
        lost.extend([(or.len(), "noisy-OR gate"), (max.len(), "noisy-MAX gate")]);
    }
    if format == Format::Uai {
        lost.extend([
            (usize::from(model.name.is_some()), "network name"),
            (unlike_their_numbers(kept.iter().map(|node| &node.name)), "node name"),
            (each(|node| unlike_their_numbers(node.states().iter())), "state name"),
            (each(|node| usize::from(node.title.is_some())), "title"),
        ]);
    }
    if matches!(format, Format::Uai | Format::Dot) {
        let is_placed = format == Format::Dot && model.is_placed();
        let descriptions = each(|node| usize::from(node.description.is_some()));
        lost.extend([
            (descriptions + usize::from(model.description.is_some()), "description"),
            (if is_placed { 0 } else { each(|node| usize::from(node.position.is_some())) }, "position"),
            (each(|node| node.state_titles.iter().count()), "state title"),
            (each(|node| if let Levels::Bounds(all) = &node.scale.levels { all.len() } else { 0 }), "bound"),
            (
                each(|node| if let Levels::Values(all) = &node.scale.levels { all.len() } else { 0 }),
                "state value",
            ),
            (each(|node| usize::from(node.scale.unit.is_some())), "unit"),
            (each(|node| usize::from(node.diagnosis.has_role())), "diagnostic role"),
            (each(|node| usize::from(node.diagnosis.cost.is_some())), "cost"),
        ]);
    }
    if !model.is_dynamic() || format == Format::Dot {
        lost.push((each(|node| usize::from(node.is_static)), "static mark"));
    }
    let held = format.held_scenarios(model);
    let renamed = held.iter().filter(|saved| format != Format::Xdsl && saved.name != SAVED_EVIDENCE);
    lost.extend([
        (model.scenarios.len() - held.len(), "scenario"),
        (renamed.count(), "scenario name"),
        (held.iter().filter(|saved| saved.query.is_some()).count(), "query node"),
    ]);
    lost.into_iter().filter_map(|(count, noun)| Loss::of(count, noun)).collect()
}

/// UAI calls nodes and states by their numbers from 0.
fn unlike_their_numbers<'a>(names: impl Iterator<Item = &'a String>) -> usize {
    names.enumerate().filter(|(number, name)| **name != number.to_string()).count()
}
