//! One node's entry: first its shape, and then its numbers, which need the states of its parents.

use std::sync::Arc;

use itertools::Itertools;

use super::fields::{NODE_KEYS, fields, find_parent, name_list, parent_named, prose, state};
use super::gate::WrittenGate;
use super::normal::{check_labelled, read_normal};
use crate::io::yaml::tables::{RowLabels, RowParser, WrittenTable, read_number};
use crate::io::yaml::tree::{Content, MapEntry, Value};
use crate::io::{CptEntries, Fault};
use crate::model::{
    Cpd, Diagnosis, Domain, Kind, Levels, LinearGaussian, Node, NodeKey, NoisyMax, ObservationCost, Position,
    Problem, Scale, StateTitles,
};
use crate::text::names::{self, NameIndex, quoted};
use crate::text::number;

/// Each key that makes a node something other than a discrete chance node, with the keys that go with it.
const KINDS: [(&str, &[&str]); 3] = [
    ("options", &["bounds", "values", "state_titles"]),
    ("utility", &["otherwise", "first"]),
    ("normal", &["otherwise", "first", "cost"]),
];
const ON_ANY_NODE: [&str; 7] =
    ["title", "description", "unit", "static", "parents", "observation", "position"];

pub struct NodeFields<'v> {
    pub entry: &'v MapEntry,
    /// For each of [`NODE_KEYS`].
    values: [Option<&'v Value>; NODE_KEYS.len()],
    /// One of [`KINDS`].
    kind: Option<&'static str>,
}

impl<'v> NodeFields<'v> {
    pub fn new(entry: &'v MapEntry) -> Result<Self, Fault> {
        let values = fields(&entry.value, "a node", NODE_KEYS)?;
        let Some(&(kind, allowed)) = KINDS.iter().find(|(key, _)| entry.value.get(key).is_some()) else {
            return Ok(Self { entry, values, kind: None });
        };
        for (key, value) in NODE_KEYS.iter().zip(values) {
            if let Some(value) =
                value.filter(|_| *key != kind && !allowed.contains(key) && !ON_ANY_NODE.contains(key))
            {
                return Err(value.fault(format!("`{key}` does not go with `{kind}`; remove one")));
            }
        }
        Ok(Self { entry, values, kind: Some(kind) })
    }

    #[inline]
    fn get(&self, key: &str) -> Option<&'v Value> {
        self.values[NODE_KEYS.iter().position(|known| *known == key).expect("a key of a node")]
    }

    /// `None` if the key holds no rows.
    fn rows(&self, key: &str) -> Option<&'v Value> {
        self.get(key).filter(|rows| !rows.is_null() && (key == "p" || !rows.is_empty()))
    }

    fn list(&self, key: &str) -> Result<&'v [Value], Fault> {
        self.get(key).map_or(Ok(&[]), |list| list.list(&format!("`{key}`")))
    }

    fn flag(&self, key: &str) -> Result<bool, Fault> {
        let Some(value) = self.get(key) else { return Ok(false) };
        value
            .as_text()
            .and_then(names::affirms)
            .ok_or_else(|| value.fault(format!("`{key}` should be true or false")))
    }

    /// What `read` makes of `key`. It changes no belief, so a fault in it is only a warning.
    fn cosmetic<T>(
        &self,
        key: &str,
        read: impl Fn(&Value) -> Result<T, Fault>,
        warnings: &mut Vec<Fault>,
    ) -> Option<T> {
        let left_out =
            |fault: Fault| fault.prefixed(format!("`{key}` is left out: ")).in_node(self.entry.name());
        read(self.get(key)?).map_err(|fault| warnings.push(left_out(fault))).ok()
    }

    /// The node without its numbers.
    pub fn shape(&self, key: NodeKey, index: &NameIndex, warnings: &mut Vec<Fault>) -> Result<Node, Fault> {
        let parents = self.list("parents")?.iter().map(|name| find_parent(index, name)).try_collect()?;
        let mut node = Node {
            title: prose(self.get("title"), "`title`")?,
            description: prose(self.get("description"), "`description`")?,
            scale: Scale { levels: self.levels()?, unit: prose(self.get("unit"), "`unit`")? },
            parents,
            is_static: self.flag("static")?,
            diagnosis: Diagnosis {
                watched: Vec::new(),
                is_observation: self.flag("observation")?,
                cost: self.get("cost").map(read_cost).transpose()?,
            },
            ..Node::new(key, self.entry.name(), [""; 0])
        };
        if node.present_parents().contains(&key) {
            let past = quoted(&format!("{}@-1", node.name));
            return Err(self
                .entry
                .key
                .fault(format!("as its own parent it is on a cycle; its own past is {past}")));
        }
        (node.domain, node.kind) = match self.kind {
            Some("utility") => (Domain::Real, Kind::Utility(Arc::default())),
            Some("normal") => (Domain::Real, Cpd::Missing.into()),
            Some(_) => {
                let options =
                    self.get("options").map_or(Ok(Vec::new()), |options| name_list(options, "`options`"))?;
                (Domain::States(options.into()), Kind::Decision)
            }
            None if self.gate()?.is_some() => {
                (Domain::States(self.states(&node)?.into()), NoisyMax::default().into())
            }
            None => (Domain::States(self.states(&node)?.into()), Cpd::Missing.into()),
        };
        node.position = self.cosmetic("position", read_position, warnings);
        let titles =
            self.cosmetic("state_titles", |titles| read_state_titles(titles, node.states()), warnings);
        node.state_titles = titles.unwrap_or_default();
        let watched: Vec<_> = self.list("watch")?.iter().map(|name| state(name, &node)).try_collect()?;
        node.diagnosis.watched = watched.into_iter().sorted().dedup().collect();
        Ok(node)
    }

    fn levels(&self) -> Result<Levels, Fault> {
        Ok(match (self.get("bounds"), self.get("values")) {
            (Some(_), Some(values)) => {
                return Err(values.fault("it has both `bounds` and `values`; remove one"));
            }
            (Some(bounds), None) if self.list("bounds")?.len() < 2 => {
                return Err(bounds.fault("`bounds` should list at least two numbers, such as [0, 5, 10]"));
            }
            (Some(_), None) => Levels::Bounds(self.list("bounds")?.iter().map(read_bound).try_collect()?),
            (None, Some(_)) => Levels::Values(self.list("values")?.iter().map(read_number).try_collect()?),
            (None, None) => Levels::None,
        })
    }

    fn states(&self, node: &Node) -> Result<Vec<String>, Fault> {
        let lone_row = self.get(if node.parents.is_empty() { "p" } else { "first" });
        let lone_row = lone_row.filter(|_| node.present_parents().next().is_none());
        Ok(match (self.get("states"), lone_row.map(|row| &row.content)) {
            (Some(states), _) => name_list(states, "`states`")?,
            (None, Some(Content::Map(row))) => row.iter().map(|entry| entry.name().into()).collect(),
            (None, _) => {
                node.scale.levels.state_names().unwrap_or_else(|| vec!["true".into(), "false".into()])
            }
        })
    }

    /// The numbers of `node`, and the start of each of their rows.
    pub fn numbers(
        &self,
        node: &Node,
        labels: &RowLabels,
        index: &NameIndex,
    ) -> Result<(Kind, Vec<u32>), Fault> {
        let rows = self.rows(self.kind.unwrap_or("p")).filter(|_| !node.is_decision());
        let table = WrittenTable { rows, otherwise: self.get("otherwise"), line: self.entry.key.line };
        match (table.rows.or(table.otherwise), self.gate()?) {
            (None, None) => Ok((node.kind.clone(), Vec::new())),
            (Some(_), Some(gate)) => {
                Err(gate.causes.fault(format!("it has both `p` and `{}`; remove one", gate.key)))
            }
            (None, Some(gate)) => Ok((gate.read(node, labels.model)?.into(), Vec::new())),
            (Some(_), None) => read_table(table, node, labels, index),
        }
    }

    fn gate(&self) -> Result<Option<WrittenGate<'v>>, Fault> {
        let (leak, severity) = (self.get("leak"), self.get("severity"));
        match (self.get("noisy_or"), self.get("noisy_max"), leak, severity) {
            (Some(_), Some(second), ..) => {
                Err(second.fault("it has both `noisy_or` and `noisy_max`; remove one"))
            }
            (_, None, _, Some(severity)) => Err(severity.fault("`severity` goes with `noisy_max`")),
            (Some(causes), ..) => Ok(Some(WrittenGate { key: "noisy_or", causes, leak, severity })),
            (_, Some(causes), ..) => Ok(Some(WrittenGate { key: "noisy_max", causes, leak, severity })),
            (_, _, Some(leak), _) => Err(leak.fault("`leak` goes with `noisy_or` or `noisy_max`")),
            _ => Ok(None),
        }
    }

    /// The numbers of `node` at step 0.
    pub fn first(&self, node: &Node, labels: &RowLabels, index: &NameIndex) -> Result<Option<Kind>, Fault> {
        let Some(rows) = self.rows("first") else { return Ok(None) };
        if !node.has_earlier_parent() {
            return Err(rows.fault(Problem::NeedlessFirstTable));
        }
        let table = WrittenTable { rows: Some(rows), otherwise: None, line: rows.line };
        let read = read_table(table, &node.at_first_step(), labels, index);
        Ok(Some(read.map_err(|fault| fault.prefixed("in `first`, "))?.0))
    }
}

fn read_table(
    table: WrittenTable,
    node: &Node,
    labels: &RowLabels,
    index: &NameIndex,
) -> Result<(Kind, Vec<u32>), Fault> {
    let model = labels.model;
    let (sloped, given): (Vec<_>, Vec<_>) =
        node.parents.iter().partition(|&&parent| model.nodes[parent].is_gaussian());
    Ok(if node.is_utility() {
        let payoff = |row: &Value| {
            if row.is_null() { Err(row.fault("the payoff is missing")) } else { read_number(row) }
        };
        let CptEntries { values, rows } = table.read(labels, &given, 1, |row| Ok(vec![payoff(row)?]))?;
        (Kind::Utility(values.into()), rows)
    } else if node.is_gaussian() {
        table.rows.map_or(Ok(()), |rows| check_labelled(rows, &given, labels))?;
        let columns = sloped.len() + 2;
        let CptEntries { values, rows } = table.read(labels, &given, columns, |row| {
            read_normal(row, &sloped, |name| parent_named(index, name, NodeKey::nth))
        })?;
        (
            Cpd::Gaussian(Arc::new(values.chunks(columns).map(LinearGaussian::from_numbers).collect()))
                .into(),
            rows,
        )
    } else {
        let parser = RowParser::of_states(node.states());
        let CptEntries { values, rows } =
            table.read(labels, &given, node.states().len(), |row| parser.row(row))?;
        (values.into(), rows)
    })
}

pub fn read_position(value: &Value) -> Result<Position, Fault> {
    let numbers: Vec<_> = value.list("it")?.iter().map(read_number).try_collect()?;
    let position = numbers.into_iter().collect_tuple().and_then(|(x, y)| Position::new(x, y));
    position.ok_or_else(|| value.fault("it should be x and y in pixels, such as [120, 80]"))
}

/// A map from states to their titles, or a list with a title for each.
pub fn read_state_titles(value: &Value, states: &[String]) -> Result<StateTitles, Fault> {
    let mut titles = vec![None; states.len()];
    match &value.content {
        Content::Map(entries) => {
            let index = NameIndex::new(states).unwrap_or_default();
            for MapEntry { key, value } in entries {
                let state = index.require("state", key.text("a state")?).map_err(|error| key.fault(error))?;
                if titles[state].replace(value.text("a title")?).is_some() {
                    return Err(key.fault(Problem::Doubled(states[state].clone())));
                }
            }
        }
        Content::List(items) if items.is_empty() || items.len() == states.len() => {
            titles = items.iter().map(|item| item.text("a title").map(Some)).try_collect()?;
        }
        _ => {
            return Err(value
                .fault("it should be a map such as {low: Low risk}, or a list with a title for each state"));
        }
    }
    Ok(titles.into_iter().collect())
}

pub fn read_bound(value: &Value) -> Result<f64, Fault> {
    value.as_text().and_then(number::infinity).map_or_else(|| read_number(value), Ok)
}

pub fn read_cost(value: &Value) -> Result<ObservationCost, Fault> {
    let prices: Vec<_> = value.list("`cost`")?.iter().map(read_number).try_collect()?;
    let cost = ObservationCost::spanning(&prices).filter(|_| prices.len() <= 2);
    cost.ok_or_else(|| value.fault("`cost` should be a number, or the least and the most, such as [5, 20]"))
}
