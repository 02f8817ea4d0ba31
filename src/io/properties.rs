//! bayescope's own properties of a node, which other tools pass over. They carry what a format has no field for: real
//! names behind stand-ins, state titles, bounds, values, units, diagnostic roles and costs.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::model::{Levels, ObservationCost, Variable};
use crate::text::number::exact;

const NAME_KEY: &str = "bayescope_name";
const BOUNDS_KEY: &str = "bayescope_bounds";
const VALUES_KEY: &str = "bayescope_values";
const UNIT_KEY: &str = "bayescope_unit";
const ROLE_KEY: &str = "bayescope_role";
const COST_KEY: &str = "bayescope_cost";
// The number of a state follows these, since some formats want each key only once.
const STATE_KEY: &str = "bayescope_state_";
const TITLE_KEY: &str = "bayescope_title_";
const WATCH_KEY: &str = "bayescope_watch_";

const OBSERVATION: &str = "observation";

/// The keys and values that lead from `written` back to `original`. A value that concerns a name starts with that name
/// as it is written, so that it lapses if another tool changes the name.
pub fn own_properties(original: &Variable, written: &Variable) -> Vec<(String, String)> {
    let mut properties = Vec::new();
    if written.name != original.name {
        properties.push((NAME_KEY.into(), format!("{} {}", written.name, original.name)));
    }
    for (number, (stand_in, state)) in written.states.iter().zip(original.states.iter()).enumerate() {
        if stand_in != state {
            properties.push((format!("{STATE_KEY}{number}"), format!("{stand_in} {state}")));
        }
    }
    for (number, title) in original.state_titles.iter() {
        if written.state_titles.get(number) != Some(title) {
            properties.push((format!("{TITLE_KEY}{number}"), format!("{} {title}", written.states[number])));
        }
    }
    let numbers = |levels: &[f64]| levels.iter().copied().map(exact).join(" ");
    match &original.scale.levels {
        Levels::Bounds(bounds) if written.scale.levels == Levels::None => {
            properties.push((BOUNDS_KEY.into(), numbers(bounds)))
        }
        Levels::Values(values) if written.scale.levels == Levels::None => {
            properties.push((VALUES_KEY.into(), numbers(values)))
        }
        _ => {}
    }
    if let (Some(unit), None) = (&original.scale.unit, &written.scale.unit) {
        properties.push((UNIT_KEY.into(), unit.clone()));
    }
    for &number in original.diagnosis.watched.iter().filter(|_| !written.diagnosis.is_watched()) {
        properties.push((format!("{WATCH_KEY}{number}"), written.states[number].clone()));
    }
    if original.diagnosis.is_observation && !written.diagnosis.is_observation {
        properties.push((ROLE_KEY.into(), OBSERVATION.into()));
    }
    if let (Some(cost), None) = (original.diagnosis.cost, written.diagnosis.cost) {
        properties.push((COST_KEY.into(), numbers(&[cost.least, cost.most])));
    }
    properties
}

/// What one node's properties give back.
#[derive(Default, PartialEq)]
pub struct OwnProperties {
    name: Option<(String, String)>,
    states: FxHashMap<String, String>,
    titles: FxHashMap<usize, String>,
    pub levels: Option<Levels>,
    unit: Option<String>,
    watched: FxHashMap<usize, String>,
    is_observation: bool,
    cost: Option<ObservationCost>,
}

impl OwnProperties {
    /// Takes note of a property, if it is one of ours.
    pub fn note(&mut self, key: &str, value: &str) {
        let pair = || value.split_once(' ').map(|(stand_in, real)| (stand_in.into(), real.into()));
        let numbers = || value.split_whitespace().map(str::parse::<f64>).try_collect::<_, Vec<_>, _>().ok();
        let numbered = |prefix: &str| Some((key[prefix.len()..].parse::<usize>().ok()?, value.to_owned()));
        match key {
            NAME_KEY => self.name = pair(),
            BOUNDS_KEY => self.levels = numbers().map(Levels::Bounds),
            VALUES_KEY => self.levels = numbers().map(Levels::Values),
            UNIT_KEY => self.unit = Some(value.into()),
            ROLE_KEY => self.is_observation = value == OBSERVATION,
            COST_KEY => self.cost = numbers().and_then(|prices| ObservationCost::spanning(&prices)),
            _ if key.starts_with(STATE_KEY) => self.states.extend(pair()),
            _ if key.starts_with(TITLE_KEY) => self.titles.extend(numbered(TITLE_KEY)),
            _ if key.starts_with(WATCH_KEY) => self.watched.extend(numbered(WATCH_KEY)),
            _ => {}
        }
    }

    /// Whether [`Self::restore`] has nothing to do.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn restore(mut self, variable: &mut Variable) {
        if let Some((_, name)) = self.name.filter(|(stand_in, _)| *stand_in == variable.name) {
            variable.title.take_if(|title| title == name.trim());
            variable.name = name;
        }
        let states = || variable.states.iter().enumerate();
        let title = |(number, state): (usize, &String)| {
            let own = self
                .titles
                .get(&number)
                .and_then(|value| value.strip_prefix(state.as_str())?.strip_prefix(' '));
            own.or(variable.state_titles.get(number))
        };
        variable.state_titles = states().map(title).collect();
        let diagnosis = &mut variable.diagnosis;
        if !diagnosis.is_watched() {
            diagnosis.watched =
                states().positions(|(at, state)| self.watched.get(&at) == Some(state)).collect();
        }
        diagnosis.is_observation |= self.is_observation;
        diagnosis.cost = diagnosis.cost.or(self.cost);
        variable.scale.unit = variable.scale.unit.take().or(self.unit);
        for state in Arc::make_mut(&mut variable.states) {
            if let Some(real) = self.states.remove(state) {
                *state = real;
            }
        }
    }
}
