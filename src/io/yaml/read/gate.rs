//! A `noisy_max`, and a `noisy_or`, which is one whose node and causes each hold or do not.

use itertools::Itertools;

use super::fields::state;
use crate::io::Fault;
use crate::io::yaml::tables::{RowParser, read_chance};
use crate::io::yaml::tree::{Content, Value, entries};
use crate::model::gate::{no_effect, rest, severity_by_name};
use crate::model::{Model, Node, NoisyMax, Problem, check_row};
use crate::text::names::{self, NameIndex, affirmative, listed, quoted};

/// The values of a gate's keys.
pub struct WrittenGate<'v> {
    /// `noisy_or` or `noisy_max`.
    pub key: &'static str,
    pub causes: &'v Value,
    pub leak: Option<&'v Value>,
    pub severity: Option<&'v Value>,
}

impl<'v> WrittenGate<'v> {
    pub fn read(&self, node: &Node, model: &Model) -> Result<NoisyMax, Fault> {
        let parents = || node.parents.iter().map(|&parent| &model.nodes[parent]);
        let is_one_sided = |member: &&Node| self.key == "noisy_or" && affirmative(member.states()).is_none();
        if let Some(member) = parents().chain([node]).find(is_one_sided) {
            return Err(self.causes.fault(format!(
                "noisy-OR needs {} to have two states such as true and false, or yes and no; `noisy_max` takes any states",
                quoted(&member.name)
            )));
        }
        if node.states().len() < 2 {
            return Err(self.causes.fault(Problem::OneStateGate));
        }
        let mut gate = NoisyMax::new(self.severity(node)?);
        for (parent, value) in parents().zip(self.by_parent(node, model)?) {
            let effects = read_cause(value, parent, node, &gate);
            gate.causes
                .push(effects.map_err(|fault| fault.prefixed(format!("for {}, ", quoted(&parent.name))))?);
        }
        if let Some(leak) = self.leak {
            gate.leak = read_effect(leak, node, &gate)?;
        }
        Ok(gate)
    }

    fn severity(&self, node: &Node) -> Result<Vec<usize>, Fault> {
        let advice = || {
            format!("should list each of {} once, from no effect to the most severe", listed(node.states()))
        };
        let Some(list) = self.severity else {
            return severity_by_name(node.states()).ok_or_else(|| {
                self.causes.fault(format!(
                    "its states do not say which is no effect; add `severity`, which {}",
                    advice()
                ))
            });
        };
        let states: Vec<_> = list.list("`severity`")?.iter().map(|name| state(name, node)).try_collect()?;
        if !states.iter().copied().sorted().eq(0..node.states().len()) {
            return Err(list.fault(format!("`severity` {}", advice())));
        }
        Ok(states)
    }

    /// The value of each parent, from a map by name or a list in their order.
    fn by_parent(&self, node: &Node, model: &Model) -> Result<Vec<&'v Value>, Fault> {
        let Self { key, causes, .. } = *self;
        let names = node.parents.iter().map(|&parent| model.parent_name(parent)).collect_vec();
        let what = if key == "noisy_or" { "number" } else { "row" };
        let Content::Map(entries) = &causes.content else {
            let values = causes.list(&format!("`{key}`"))?;
            if values.len() != names.len() {
                let (parents, found) = (names.len(), values.len());
                return Err(causes.fault(format!(
                    "`{key}` needs a {what} for each of its {parents} parents but has {found}"
                )));
            }
            return Ok(values.iter().collect());
        };
        let (index, mut values) = (NameIndex::new(&names).unwrap_or_default(), vec![None; names.len()]);
        for entry in entries {
            let parent = index.get(entry.name()).ok_or_else(|| {
                entry.key.fault(format!("{} is in `{key}` but not in `parents`", quoted(entry.name())))
            })?;
            if values[parent].replace(&entry.value).is_some() {
                return Err(entry.key.fault(Problem::Doubled(entry.name().into())));
            }
        }
        let given = |(value, name): (Option<&'v Value>, String)| {
            value.ok_or_else(|| {
                causes.fault(format!("`{key}` has no {what} for the parent {}", quoted(&name)))
            })
        };
        values.into_iter().zip(names).map(given).collect()
    }
}

/// Whether `value` has an effect for each state of `parent` that it names, and is not itself the effect of its holding.
pub fn is_by_state(value: &Value, parent: &Node) -> bool {
    affirmative(parent.states()).is_none()
        || entries(Some(value)).iter().any(|entry| entry.value.as_text().is_none())
}

/// The effect of each state of `parent`. One that is left out has none.
fn read_cause(value: &Value, parent: &Node, node: &Node, gate: &NoisyMax) -> Result<Vec<f64>, Fault> {
    let mut effects = vec![None; parent.states().len()];
    match (affirmative(parent.states()), &value.content) {
        (Some(holds), _) if !is_by_state(value, parent) => {
            effects[holds] = Some(read_effect(value, node, gate)?)
        }
        (_, Content::Map(entries)) => {
            for entry in entries {
                let effect = &mut effects[state(&entry.key, parent)?];
                if effect.replace(read_effect(&entry.value, node, gate)?).is_some() {
                    return Err(entry.key.fault(Problem::Doubled(entry.name().into())));
                }
            }
        }
        _ => {
            let states = listed(parent.states());
            return Err(value.fault(format!(
                "give a map with a row for each of its states that has an effect, among {states}"
            )));
        }
    }
    Ok(effects.into_iter().flat_map(|effect| effect.unwrap_or_else(|| no_effect(gate.levels()))).collect())
}

/// A row in which the state of no effect, if it is left out, takes the rest. With two states, a number will do.
pub fn read_effect(value: &Value, node: &Node, gate: &NoisyMax) -> Result<Vec<f64>, Fault> {
    let names_absent = |name: &str| names::find(node.states(), name) == Some(gate.severity[0]);
    let (mut effect, is_whole) = match &value.content {
        Content::Text(_) if gate.levels() == 2 => (vec![0.0, read_chance(value)?], false),
        Content::Text(_) => {
            let example = quoted(&format!("{{{}: 0.1}}", node.states()[gate.severity[1]]));
            return Err(
                value.fault(format!("give the chance of each state that it brings about, as in {example}"))
            );
        }
        Content::List(items) if items.len() != gate.levels() => {
            return Err(value.fault(format!("a list needs a number for each of {}", listed(node.states()))));
        }
        content => (
            gate.by_level(&RowParser::of_states(node.states()).row(value)?),
            matches!(content, Content::List(_))
                || entries(Some(value)).iter().any(|entry| names_absent(entry.name())),
        ),
    };
    if !is_whole {
        effect[0] = rest(&effect);
    }
    check_row(&effect).map_err(|fault| value.fault(format!("the row {fault}")))?;
    Ok(effect)
}
