//! Writes a model, afresh or into the text that it came from.

mod gate;
mod node;
mod table;

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::decision_block::{DecisionBlock, in_block_order};
use super::emit::CollectionLayout::{Inline, Lines};
use super::emit::{OutputEntry, OutputValue, STEP, is_unchanged};
use super::parse::without_mark;
use super::pieces::parse;
use super::read::{parent_named, read, step_named};
use super::splice::splice;
use super::tables::RowLabels;
use super::tree::{MapEntry, Value, entries, items};
use crate::io::{self, Fault};
use crate::model::edit::carried_over;
use crate::model::{Finding, Model, Node, NodeAt, NodeKey, Parent, Scale, Scenario};
use crate::text::names::NameIndex;

pub fn write(model: &Model) -> String {
    let (none, mut text) = (Model::default(), String::new());
    let writer = ModelWriter::new(&none, model);
    let (head, tail) = (writer.head(None, model.nodes.iter()), [("scenarios", writer.scenarios(None))]);
    fixed_map(None, head).lines(0, STEP, &mut text);
    text += if model.nodes.is_empty() { "nodes: {}\n" } else { "nodes:\n" };
    // One at a time, since a node's output takes several times the memory of its text.
    for node in model.nodes.iter() {
        named(None, &node.name, writer.node(node, None)).lines(STEP, STEP, &mut text);
    }
    fixed_map(None, tail).lines(0, STEP, &mut text);
    text
}

#[derive(Clone, Debug)]
pub struct Revised {
    pub text: Arc<str>,
    /// The layout was too unusual to change in place, so all that is left of it is its comments.
    pub is_afresh: bool,
}

/// `text`, which reads as `before`, changed to read as `model`. Every line that need not change is left alone.
/// A node of both models has the same key in each.
pub fn revise(text: &str, before: &Model, model: &Model) -> Result<Revised, Fault> {
    let text = without_mark(text);
    if before == model {
        return Ok(Revised { text: text.into(), is_afresh: false });
    }
    let is_ended = text.is_empty() || text.ends_with(['\n', '\r']);
    let ending = if is_ended { "" } else { io::Lines::break_of(text) };
    let ended = [text, ending].concat();
    let root = parse(&ended)?;
    let [before, model] = [before, model].map(|model| match part(Some(&root), "decision") {
        Some(_) => in_block_order(model),
        None => Cow::Borrowed(model),
    });
    let (before, model) = (&*before, &*model);

    let spliced = splice(&ended, &root, &ModelWriter::new(before, model).network(&root));
    let spliced = spliced.map(|spliced| spliced.strip_suffix(ending).unwrap_or(&spliced).to_string());
    let is_right =
        |spliced: &String| read(spliced).is_ok_and(|parsed| parsed.model.equals_but_for_keys(model));
    Ok(match spliced.filter(is_right) {
        Some(text) => Revised { text: text.into(), is_afresh: false },
        None => Revised {
            text: (comments_of(text) + &write(model)).into(),
            is_afresh: *before != Model::default(),
        },
    })
}

fn is_of_format_1(node: &Node) -> bool {
    let is_discrete_chance = node.cpd().is_some() && !node.is_gaussian();
    let is_bare = node.position.is_none() && node.state_titles.is_empty() && !node.diagnosis.is_observation;
    is_discrete_chance
        && is_bare
        && node.scale == Scale::default()
        && !node.is_static
        && !node.has_earlier_parent()
}

/// Every line that may have a comment, as a comment.
fn comments_of(text: &str) -> String {
    let commented = text.split(['\n', '\r']).map(str::trim).filter(|line| line.contains('#'));
    commented.map(|line| format!("{}{line}\n", if line.starts_with('#') { "" } else { "# " })).collect()
}

/// Builds the [`OutputValue`] of a model. Each part takes the old text's value for it, and follows its style.
struct ModelWriter<'a> {
    before: &'a Model,
    after: &'a Model,
    old_names: NameIndex,
    names: NameIndex,
    old_labels: RowLabels<'a>,
    labels: RowLabels<'a>,
    /// For each node, the old position of each of its states.
    states: FxHashMap<NodeKey, Vec<Option<usize>>>,
}

/// A key of a map with fixed keys, and what it should hold, if anything.
type OptionalEntry<'a> = (&'static str, Option<OutputValue<'a>>);

impl<'a> ModelWriter<'a> {
    fn new(before: &'a Model, after: &'a Model) -> Self {
        let origins =
            |node: &Node| carried_over(before.nodes.get(node.key).map_or(&[], Node::states), node.states());
        let states = after.nodes.iter().map(|node| (node.key, origins(node))).collect();
        let (old_names, names) = (before.nodes.names(), after.nodes.names());
        let (old_labels, labels) = (RowLabels::new(before), RowLabels::new(after));
        Self { before, after, old_names, names, old_labels, labels, states }
    }

    fn network(&self, root: &'a Value) -> OutputValue<'a> {
        let (model, old) = (self.after, Some(root));
        let old_block = part(old, "decision").filter(|block| !block.is_null());
        let block = old_block.and_then(|_| DecisionBlock::of(model));
        let unlisted = block.as_ref().map_or(Vec::new(), |(_, keys)| keys.to_vec());
        let listed = model.nodes.iter().filter(|node| !unlisted.contains(&node.key));
        let nodes = listed.clone().map(|node| {
            let entry = self.old_entry(old, node);
            let old = entry.map(|entry| &entry.value);
            let output = self.node(node, old);
            named(
                entry,
                &node.name,
                old.filter(|old| is_unchanged(old, &output)).map_or(output, OutputValue::Kept),
            )
        });
        let rest = [
            ("nodes", Some(OutputValue::Map(Lines, nodes.collect()))),
            ("scenarios", self.scenarios(part(old, "scenarios"))),
            ("decision", block.map(|(block, [key, _])| self.decision_block(block, key, old_block))),
        ];
        fixed_map(old, self.head(old, listed).into_iter().chain(rest))
    }

    /// The keys that come before the nodes, of which the file will have those that are `listed`.
    fn head(
        &self,
        old: Option<&'a Value>,
        mut listed: impl Iterator<Item = &'a Node>,
    ) -> [OptionalEntry<'a>; 3] {
        // The oldest version that will do, so that an older bayescope can open what it understands.
        let is_newer = listed.any(|node| {
            !is_of_format_1(node)
                || self.needs_noisy_max(node, self.old_entry(old, node).map(|old| &old.value))
        });
        [
            ("format", Some(OutputValue::number(part(old, "format"), if is_newer { 2.0 } else { 1.0 }))),
            prose(old, "name", &self.after.name),
            prose(old, "description", &self.after.description),
        ]
    }

    fn old_entry(&self, root: Option<&'a Value>, node: &Node) -> Option<&'a MapEntry> {
        entries(part(root, "nodes")).get(self.before.nodes.position(node.key)?)
    }

    fn scenarios(&self, old: Option<&'a Value>) -> Option<OutputValue<'a>> {
        let scenarios = &self.after.scenarios;
        let names =
            |model: &Model| model.scenarios.iter().map(|scenario| scenario.name.clone()).collect_vec();
        let mut origins = carried_over(&names(self.before), &names(self.after));
        // Their order counts, so one that has moved up is written anew.
        let mut latest = None;
        for origin in &mut origins {
            origin.take_if(|origin| Some(*origin) < latest);
            latest = latest.max(*origin);
        }
        let field = |(scenario, origin): (&'a Scenario, Option<usize>)| {
            let old = origin.and_then(|origin| entries(old).get(origin));
            named(old, &scenario.name, self.scenario(scenario, old.map(|old| &old.value)))
        };
        (!scenarios.is_empty())
            .then(|| OutputValue::Map(Lines, scenarios.iter().zip(origins).map(field).collect()))
    }

    fn scenario(&self, scenario: &'a Scenario, old: Option<&'a Value>) -> OutputValue<'a> {
        type EmitFinding<'s, 'a> = &'s dyn Fn(NodeKey, &'a Finding, Option<&'a Value>) -> OutputValue<'a>;
        let suffix = self.after.step_suffix();
        let reference = |old, at: NodeAt| {
            let suffix = suffix(at);
            let means_node = |written: &str| {
                keyed_step(self.after, &self.names, written) == Some(at)
                    && (!suffix.is_empty() || self.names.get(written).is_some())
            };
            let mut name = self.after.nodes[at.node].name.clone() + &suffix;
            // Another node may be called `Rain@3`, and `Rain@03` is the same step.
            while !suffix.is_empty() && self.names.get(&name).is_some() {
                name.insert(self.after.nodes[at.node].name.len() + 1, '0');
            }
            OutputValue::text(old, name, means_node)
        };
        let kind = |key, has: fn(&Finding) -> bool, emit: EmitFinding<'_, 'a>| {
            let meant = |entry: &'a MapEntry| (keyed_step(self.before, &self.old_names, entry.name()), entry);
            let old: FxHashMap<_, _> = entries(part(old, key)).iter().rev().map(meant).collect();
            let field = |(at, _, finding): (NodeAt, _, _)| {
                let old = old.get(&Some(at)).copied();
                let key = reference(old.map(|old| &old.key), at);
                OutputEntry { old, key, value: emit(at.node, finding, old.map(|old| &old.value)) }
            };
            let findings = self.after.in_order(&scenario.findings).filter(|(.., finding)| has(finding));
            let fields = findings.map(field).collect_vec();
            (key, (!fields.is_empty()).then_some(OutputValue::Map(Inline, fields)))
        };
        let keys = [
            ("query", scenario.query.map(|query| reference(part(old, "query"), query))),
            kind(
                "evidence",
                |f| f.observed.is_some() || (f.reading.is_some() && !f.is_forced()),
                &|node, f, old| self.settled(old, node, f),
            ),
            kind("ruled_out", |f| !f.ruled_out.is_empty(), &|node, f, old| {
                self.state_list(old, node, &f.ruled_out.iter().copied().collect_vec())
            }),
            kind("soft", |f| f.soft.is_some(), &|node, f, old| {
                self.columns(node, false).row(f.soft.as_deref().unwrap_or_default(), old)
            }),
            kind("do", Finding::is_forced, &|node, f, old| self.settled(old, node, f)),
        ];
        fixed_map(old, keys)
    }

    /// The state or the number that `finding` gives.
    fn settled(&self, old: Option<&'a Value>, node: NodeKey, finding: &Finding) -> OutputValue<'a> {
        match finding.value() {
            Some(value) => OutputValue::number(old, value),
            None => self.state(old, node, finding.state().unwrap_or(0)),
        }
    }

    fn state_list(&self, old: Option<&'a Value>, node: NodeKey, states: &[usize]) -> OutputValue<'a> {
        let state_of = |item: &Value| self.labels.state(node, item.as_text()?);
        let kept = items(old).iter().filter_map(|item| Some((state_of(item)?, Some(item))));
        let kept = kept.filter(|(state, _)| states.contains(state));
        let states = kept.chain(states.iter().map(|&state| (state, None))).unique_by(|(state, _)| *state);
        OutputValue::List(Inline, states.map(|(state, old)| self.state(old, node, state)).collect())
    }

    /// The entries of a map whose keys are nodes.
    fn by_node<T>(
        &self,
        old: Option<&'a Value>,
        values: impl Iterator<Item = (impl Into<Parent>, T)>,
        emit: impl Fn(NodeKey, T, Option<&'a Value>) -> OutputValue<'a>,
    ) -> Vec<OutputEntry<'a>> {
        let old = entries(old)
            .iter()
            .into_grouping_map_by(|entry| self.old_key(entry.name()))
            .reduce(|first, _, _| first);
        let field = |(node, value): (Parent, T)| {
            let old = old.get(&Some(node)).copied();
            let key = self.reference(old.map(|old| &old.key), node);
            OutputEntry { old, key, value: emit(node.node, value, old.map(|old| &old.value)) }
        };
        values.map(|(node, value)| field((node.into(), value))).collect()
    }

    fn node_list(&self, old: Option<&'a Value>, nodes: &[Parent]) -> Option<OutputValue<'a>> {
        let old_node = |item: &Value| self.old_key(item.as_text()?);
        let item = |&node: &Parent| {
            self.reference(items(old).iter().find(|item| old_node(item) == Some(node)), node)
        };
        (!nodes.is_empty()).then(|| OutputValue::List(Inline, nodes.iter().map(item).collect()))
    }

    /// The node that `name` refers to in the old text.
    fn old_key(&self, name: &str) -> Option<Parent> {
        keyed_parent(self.before, &self.old_names, name)
    }

    fn reference(&self, old: Option<&'a Value>, node: Parent) -> OutputValue<'a> {
        let means_node = |written: &str| keyed_parent(self.after, &self.names, written) == Some(node);
        OutputValue::text(old, self.after.parent_name(node), means_node)
    }

    fn state(&self, old: Option<&'a Value>, node: NodeKey, state: usize) -> OutputValue<'a> {
        let name = &self.after.nodes[node].states()[state];
        OutputValue::text(old, name, |written| self.labels.state(node, written) == Some(state))
    }
}

/// `names` are those of `model`.
fn keyed_parent(model: &Model, names: &NameIndex, name: &str) -> Option<Parent> {
    parent_named(names, name, |position| model.nodes.at(position).key)
}

/// As [`keyed_parent`], for a name in a scenario. With no step, it is at step 0.
fn keyed_step(model: &Model, names: &NameIndex, name: &str) -> Option<NodeAt> {
    let (position, step) = step_named(names, name).or_else(|| Some((names.get(name)?, "0")))?;
    Some(NodeAt { node: model.nodes.at(position).key, step: step.parse().ok()? })
}

fn part<'a>(map: Option<&'a Value>, key: &str) -> Option<&'a Value> {
    Some(&map?.get(key)?.value).filter(|value| !value.is_blank())
}

fn named<'a>(old: Option<&'a MapEntry>, name: &'a str, value: OutputValue<'a>) -> OutputEntry<'a> {
    OutputEntry { old, key: OutputValue::exactly(old.map(|old| &old.key), name), value }
}

fn prose<'a>(old: Option<&'a Value>, key: &'static str, text: &'a Option<String>) -> OptionalEntry<'a> {
    (key, text.as_ref().map(|text| OutputValue::exactly(part(old, key), text)))
}

fn name_list<'a>(old: Option<&'a Value>, names: &'a [String], origins: &[Option<usize>]) -> OutputValue<'a> {
    let item = |(name, origin): (&'a String, &Option<usize>)| {
        OutputValue::exactly(origin.and_then(|at| items(old).get(at)), name)
    };
    OutputValue::List(Inline, names.iter().zip(origins).map(item).collect())
}

/// A key that the old text left empty stays, as it says nothing.
fn fixed_map<'a>(
    old: Option<&'a Value>,
    keys: impl IntoIterator<Item = OptionalEntry<'a>>,
) -> OutputValue<'a> {
    // These give a node its kind even when blank, and these its numbers even as `[]` or `{}`.
    const KINDS: [&str; 3] = ["options", "normal", "utility"];
    const NUMBERS: [&str; 7] = ["p", "noisy_or", "noisy_max", "leak", "payoffs", "bounds", "values"];
    let field = |(key, output): OptionalEntry<'a>| {
        let old = old.and_then(|old| old.get(key));
        let is_vacant = |value: &&Value| {
            !KINDS.contains(&key) && (value.is_blank() || value.is_empty() && !NUMBERS.contains(&key))
        };
        Some(named(old, key, output.or_else(|| Some(&old?.value).filter(is_vacant).map(OutputValue::Kept))?))
    };
    OutputValue::Map(Lines, keys.into_iter().filter_map(field).collect())
}
