//! One node's entry.

use itertools::Itertools;

use super::table::{Columns, TableShape};
use super::{ModelWriter, fixed_map, name_list, named, part, prose};
use crate::io::yaml::decision_block::DecisionBlock;
use crate::io::yaml::emit::CollectionLayout::{Inline, Lines};
use crate::io::yaml::emit::{OutputEntry, OutputValue};
use crate::io::yaml::read::{read_bound, read_cost, read_position, read_state_titles};
use crate::io::yaml::tree::{Value, entries, items};
use crate::model::{Cpd, Kind, Levels, LinearGaussian, Model, Node, NodeKey, ObservationCost, Position};
use crate::text::names;

impl<'a> ModelWriter<'a> {
    pub(super) fn node(&self, node: &'a Node, old: Option<&'a Value>) -> OutputValue<'a> {
        let Node { key, title, description, scale, parents, diagnosis, .. } = node;
        let (was, states) = (self.before.nodes.get(*key), node.states());
        let rows_key = rows_key(node);
        let [rows, otherwise] = self.numbers(node, was, part(old, rows_key), part(old, "otherwise"));
        // The key is what makes the node a utility or Gaussian, so it stays when it has no rows.
        let rows = rows.or_else(|| states.is_empty().then(|| OutputValue::Map(Inline, Vec::new())));
        let first = node.first.as_ref().and_then(|_| {
            let was = was.map(Node::at_first_step);
            let [rows, _] = self.numbers(&node.at_first_step(), was.as_ref(), part(old, "first"), None);
            rows
        });
        let [severity, other_gate, gate, leak] = self.gate(node, old);
        let lone_row = if parents.is_empty() { &rows } else { &first };
        let needs_states = part(old, "states").is_some()
            || match lone_row {
                Some(OutputValue::Map(_, row)) if node.present_parents().next().is_none() => {
                    row.len() != states.len()
                        || !row.iter().zip(states).all(names_state)
                        || !is_in_old_order(row)
                }
                _ => scale.levels.state_names().map_or(states != ["true", "false"], |names| names != states),
            };
        let state_list = |list_key| name_list(part(old, list_key), states, &self.states[key]);
        let (bounds, values) = match &scale.levels {
            Levels::None => (None, None),
            Levels::Bounds(bounds) => (Some(levels(part(old, "bounds"), bounds)), None),
            Levels::Values(values) => (None, Some(levels(part(old, "values"), values))),
        };
        let keys = [
            prose(old, "title", title),
            prose(old, "description", description),
            (
                "states",
                (needs_states && !states.is_empty() && !node.is_decision()).then(|| state_list("states")),
            ),
            ("options", node.is_decision().then(|| state_list("options"))),
            ("state_titles", self.state_titles(node, was, part(old, "state_titles"))),
            ("bounds", bounds),
            ("values", values),
            prose(old, "unit", &scale.unit),
            ("static", flag(part(old, "static"), node.is_static)),
            ("parents", self.node_list(part(old, "parents"), parents)),
            (rows_key, rows),
            ("otherwise", otherwise),
            severity,
            other_gate,
            gate,
            leak,
            ("first", first),
            (
                "watch",
                diagnosis.is_watched().then(|| self.state_list(part(old, "watch"), *key, &diagnosis.watched)),
            ),
            ("observation", flag(part(old, "observation"), diagnosis.is_observation)),
            ("cost", diagnosis.cost.map(|cost| prices(part(old, "cost"), cost))),
            ("position", position(part(old, "position"), node.position)),
        ];
        fixed_map(old, keys)
    }

    /// Titles that could not be read stay as they are written, for their author to mend.
    fn state_titles(
        &self,
        node: &'a Node,
        was: Option<&Node>,
        old: Option<&'a Value>,
    ) -> Option<OutputValue<'a>> {
        let is_same =
            |old: &&Value| read_state_titles(old, node.states()).unwrap_or_default() == node.state_titles;
        if let Some(old) = old.filter(is_same).filter(|_| !node.states().is_empty()) {
            let has_lapsed =
                node.state_titles.is_empty() && was.is_some_and(|was| !was.state_titles.is_empty());
            return (!has_lapsed).then_some(OutputValue::Kept(old));
        }
        let entry = |(state, title): (usize, &'a String)| {
            let old_name = was.zip(self.states[&node.key][state]).map(|(was, origin)| &*was.states()[origin]);
            let old = entries(old).iter().find(|entry| Some(entry.name()) == old_name);
            let value = OutputValue::exactly(old.map(|old| &old.value), title);
            named(old, &node.states()[state], value)
        };
        (!node.state_titles.is_empty())
            .then(|| OutputValue::Map(Lines, node.state_titles.iter().map(entry).collect()))
    }

    pub(super) fn decision_block(
        &self,
        block: DecisionBlock,
        key: NodeKey,
        old: Option<&'a Value>,
    ) -> OutputValue<'a> {
        let (DecisionBlock { given, payoffs, .. }, decision) = (block, &self.after.nodes[key]);
        let was_given = DecisionBlock::of(self.before).map_or(Vec::new(), |(was, _)| was.given);
        let columns = Columns::Named(self.columns(decision.key, false));
        let shape = TableShape { columns, given: given.clone(), was_given };
        let [payoffs, otherwise] = self.table(&shape, &payoffs, part(old, "payoffs"), part(old, "otherwise"));
        let keys = [
            prose(old, "name", &decision.title),
            prose(old, "description", &decision.description),
            (
                "options",
                Some(name_list(part(old, "options"), decision.states(), &self.states[&decision.key])),
            ),
            ("given", self.node_list(part(old, "given"), &given)),
            ("payoffs", payoffs),
            ("otherwise", otherwise),
        ];
        fixed_map(old, keys)
    }

    /// The rows of the table of `node`, and its `otherwise` row. `was` is the node in the old text.
    fn numbers(
        &self,
        node: &Node,
        was: Option<&Node>,
        old: Option<&'a Value>,
        old_otherwise: Option<&'a Value>,
    ) -> [Option<OutputValue<'a>>; 2] {
        let discrete_parents = |model: &Model, node: &Node| {
            node.parents.iter().copied().filter(|&parent| !model.nodes[parent].is_gaussian()).collect_vec()
        };
        let table = |columns, numbers: &[f64]| {
            let was_given = was.map_or(Vec::new(), |was| discrete_parents(self.before, was));
            let shape = TableShape { columns, given: discrete_parents(self.after, node), was_given };
            self.table(&shape, numbers, old, old_otherwise)
        };
        match &node.kind {
            Kind::Chance(Cpd::Table(numbers)) => table(Columns::Named(self.columns(node.key, true)), numbers),
            Kind::Chance(Cpd::Gaussian(normals)) => {
                let columns = Columns::Normal(self.after.gaussian_parents(node).collect());
                table(columns, &normals.iter().flat_map(LinearGaussian::numbers).collect_vec())
            }
            Kind::Utility(payoffs) if !payoffs.is_empty() => table(Columns::Payoff, payoffs),
            Kind::Chance(Cpd::Missing | Cpd::NoisyMax(_)) | Kind::Decision | Kind::Utility(_) => [None, None],
        }
    }
}

fn rows_key(node: &Node) -> &'static str {
    match node {
        _ if node.is_utility() => "utility",
        _ if node.is_gaussian() => "normal",
        _ => "p",
    }
}

fn levels<'a>(old: Option<&'a Value>, numbers: &[f64]) -> OutputValue<'a> {
    let number = |(at, &x): (usize, &f64)| {
        let old = items(old).get(at).filter(|old| read_bound(old).is_ok_and(|was| was == x));
        old.map_or(OutputValue::Number(x), OutputValue::Kept)
    };
    OutputValue::List(Inline, numbers.iter().enumerate().map(number).collect())
}

fn flag(old: Option<&Value>, holds: bool) -> Option<OutputValue<'_>> {
    let old = old.filter(|old| old.as_text().and_then(names::affirms) == Some(holds));
    old.map(OutputValue::Kept).or(holds.then_some(OutputValue::True))
}

fn position(old: Option<&Value>, position: Option<Position>) -> Option<OutputValue<'_>> {
    let new =
        position.map(|Position { x, y }| OutputValue::List(Inline, [x, y].map(OutputValue::Number).into()));
    old.filter(|old| read_position(old).ok() == position).map(OutputValue::Kept).or(new)
}

fn prices(old: Option<&Value>, cost: ObservationCost) -> OutputValue<'_> {
    match (old.filter(|old| read_cost(old).is_ok_and(|was| was == cost)), cost.fixed()) {
        (Some(old), _) => OutputValue::Kept(old),
        (None, Some(price)) => OutputValue::Number(price),
        (None, None) => OutputValue::List(Inline, [cost.least, cost.most].map(OutputValue::Number).into()),
    }
}

fn names_state((field, state): (&OutputEntry, &String)) -> bool {
    match &field.key {
        OutputValue::Kept(key) => key.as_text() == Some(state),
        _ => true,
    }
}

fn is_in_old_order(row: &[OutputEntry]) -> bool {
    row.iter().filter_map(|field| field.old).is_sorted_by_key(|old| old.key.span.start)
}
