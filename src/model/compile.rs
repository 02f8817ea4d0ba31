//! Compiling a model to a network, which is the one validation that every format and every edit goes through.

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;

use super::rows::is_zeros;
use super::{
    Cpd, Domain, KeyIndex, Kind, MAX_NETWORK_ENTRIES, MAX_NODES, Model, Network, NetworkError, NetworkNode,
    Node, NodeKey, NoisyMax, Parent, Problem, RescaledRow, RowFault, Scenario, Variable, check_row, graph,
};
use crate::text::cells::truncate;
use crate::text::names::NameIndex;

const WARN_BEYOND: f64 = 1e-4 + 1e-12;

/// By position, the last node to name it as a parent: in the same step, and from the step before.
type LastChildren = [[Option<NodeKey>; 2]];

impl Model {
    /// Checks everything and rescales each row to sum to 1. A row of zeros stays: see [`NetworkNode::zero_rows`].
    pub(crate) fn compile(self) -> Result<Network, NetworkError> {
        compile(Cow::Owned(self), None)
    }

    /// Like [`Self::compile`], but it copies any table that it rescales.
    pub(crate) fn to_network(&self) -> Result<Network, NetworkError> {
        self.to_network_after(None)
    }

    /// Like [`Self::to_network`], without a second look at the numbers of a gate that an `earlier` network holds.
    pub(crate) fn to_network_after(&self, earlier: Option<&Network>) -> Result<Network, NetworkError> {
        compile(Cow::Borrowed(self), earlier)
    }

    /// Checks all but the probabilities, which is as much as drawing or fitting needs.
    pub(crate) fn check_structure(&self) -> Result<(), NetworkError> {
        self.checked_structure().map(drop)
    }

    /// `problem` as an error about the node at `position`.
    pub(super) fn error_at(&self, position: usize, problem: Problem) -> NetworkError {
        NetworkError::Node { node: position, name: self.nodes.at(position).name.clone(), problem }
    }

    /// The index of the names and a topological order, both by position.
    fn checked_structure(&self) -> Result<(NameIndex, Vec<usize>), NetworkError> {
        if self.nodes.len() > MAX_NODES {
            return Err(NetworkError::TooManyNodes);
        }
        let index = NameIndex::new(self.nodes.iter().map(|node| &node.name))
            .map_err(|at| self.error_at(at, Problem::DoubledNode))?;
        let (mut entries, is_dynamic) = (0, self.is_dynamic());
        let mut last_children = vec![[None; 2]; self.nodes.len()];
        for (at, node) in self.nodes.iter().enumerate() {
            let checked = self.check_node(node, is_dynamic, &mut last_children);
            entries += checked.map_err(|problem| self.error_at(at, problem))?;
            // A file could not tell such a parent from the node that has its name.
            let mut earlier =
                node.parents.iter().filter(|parent| parent.earlier).map(|&parent| self.parent_name(parent));
            if let Some(name) = earlier.find(|name| index.get(name).is_some()) {
                return Err(self.error_at(at, Problem::AmbiguousParent(name)));
            }
            if entries > MAX_NETWORK_ENTRIES {
                return Err(self.error_at(at, Problem::NetworkTooLarge));
            }
        }
        let order = graph::parents_first(self.nodes.len(), |at| self.nodes.parent_positions(at))
            .map_err(|cycle| self.error_at(cycle[0], Problem::Cycle(self.spell_cycle(&cycle))))?;
        for scenario in &self.scenarios {
            self.check_scenario(scenario)
                .map_err(|reason| NetworkError::Scenario { name: scenario.name.clone(), reason })?;
        }
        Ok((index, order))
    }

    /// Gives the size of the node's table. A wide gate needs none, unless the model `is_dynamic`.
    fn check_node(
        &self,
        node: &Node,
        is_dynamic: bool,
        last_children: &mut LastChildren,
    ) -> Result<usize, Problem> {
        if node.name.is_empty() {
            return Err(Problem::EmptyName);
        }
        if let Domain::States(states) = &node.domain {
            check_names(states)?;
            node.scale.levels.check(states.len())?;
        }
        self.check_parents(node, last_children)?;
        if node.first.is_some() && !node.has_earlier_parent() {
            return Err(Problem::NeedlessFirstTable);
        }
        let columns = match (&node.kind, &node.domain) {
            (Kind::Decision, Domain::States(_)) => return Ok(0),
            (Kind::Utility(_), Domain::Real) => 1,
            (Kind::Chance(Cpd::Missing | Cpd::Gaussian(_)), Domain::Real) => {
                2 + self.gaussian_parents(node).count()
            }
            (Kind::Chance(Cpd::Missing | Cpd::Table(_) | Cpd::NoisyMax(_)), Domain::States(states)) => {
                states.len()
            }
            _ => return Err(Problem::WrongKind),
        };
        let rows = self.combinations(&node.parents);
        match node.gate().and_then(|_| rows.wide_gate_entries(columns)) {
            Some(_) if is_dynamic => rows.allowed_entries(columns).ok_or(Problem::WideGateInTime),
            Some(links) => Ok(links),
            None => rows.entries(columns),
        }
    }

    pub(super) fn check_parent(&self, Parent { node, earlier }: Parent, child: &Node) -> Result<(), Problem> {
        let Some(parent) = self.nodes.get(node) else { return Err(Problem::NoSuchNode(node)) };
        let problem = if parent.is_utility() {
            Problem::UtilityParent
        } else if parent.is_gaussian() && !child.is_gaussian() {
            Problem::GaussianParent
        } else if child.is_static && !parent.is_static {
            Problem::MovingParent
        } else if earlier && parent.is_static {
            Problem::StaticPast
        } else {
            return Ok(());
        };
        Err(problem(parent.name.clone()))
    }

    fn check_parents(&self, node: &Node, last_children: &mut LastChildren) -> Result<(), Problem> {
        for &parent in &node.parents {
            self.check_parent(parent, node)?;
            let position = self.nodes.position(parent.node).expect("the parent was checked");
            if last_children[position][usize::from(parent.earlier)].replace(node.key) == Some(node.key) {
                return Err(Problem::Doubled(self.parent_name(parent)));
            }
        }
        Ok(())
    }

    fn spell_cycle(&self, cycle: &[usize]) -> String {
        const MOST_SPELLED: usize = 40;
        let name = |&at: &usize| truncate(&self.nodes.at(at).name, 80);
        let gap = (cycle.len() > MOST_SPELLED).then(|| "...".to_string());
        cycle.iter().take(MOST_SPELLED).map(name).chain(gap).chain([name(&cycle[0])]).join(" -> ")
    }

    fn check_scenario(&self, scenario: &Scenario) -> Result<(), String> {
        let variable = |node| self.nodes.get(node).ok_or_else(|| Problem::NoSuchNode(node).to_string());
        scenario.query.map(|query| variable(query.node)).transpose()?;
        for (at, finding) in scenario.findings.iter() {
            finding.check(variable(at.node)?).map_err(|error| error.to_string())?;
        }
        Ok(())
    }

    /// Checks all that a node's numbers must be, but for the sums of its rows.
    pub(crate) fn check_numbers(&self, node: &Node) -> Result<(), Problem> {
        let rows = self.combinations(&node.parents);
        let has_every_row = |found| {
            if found == rows.count() {
                Ok(())
            } else {
                Err(Problem::TableLength { expected: rows.count(), found })
            }
        };
        match &node.kind {
            Kind::Decision => Ok(()),
            Kind::Utility(payoffs) if payoffs.is_empty() => Err(Problem::NoPayoffs),
            Kind::Utility(payoffs) if payoffs.iter().all(|x| x.is_finite()) => has_every_row(payoffs.len()),
            Kind::Utility(_) => Err(Problem::NotAPayoff),
            Kind::Chance(Cpd::Gaussian(normals)) => {
                has_every_row(normals.len())?;
                let slopes = self.gaussian_parents(node).count();
                let unsound =
                    normals.iter().position(|normal| !normal.is_sound() || normal.slopes.len() != slopes);
                unsound.map_or(Ok(()), |row| Err(Problem::NotNormal(rows.label(row))))
            }
            Kind::Chance(Cpd::NoisyMax(gate)) => self.check_gate(node, gate),
            Kind::Chance(_) => {
                let bad = self.numbers(node.key)?.iter().copied().find(|x| !x.is_finite());
                bad.map_or(Ok(()), |bad| Err(Problem::NotAProbability(bad)))
            }
        }
    }

    /// The rescaled table, and whether it has a row of zeros.
    fn rescaled_table(
        &self,
        position: usize,
        mut table: Arc<Vec<f64>>,
        rescaled: &mut Vec<RescaledRow>,
    ) -> Result<(Arc<Vec<f64>>, bool), Problem> {
        let node = self.nodes.at(position).key;
        let states = self.nodes[node].states().len();
        // Leaving rounding error alone lets a saved network reload bit for bit.
        let rounding = f64::EPSILON * states as f64;
        let mut has_zero_rows = false;
        for row in 0..table.len() / states {
            let cells = row * states..(row + 1) * states;
            let label = || self.rows(node).label(row);
            let sum = match check_row(&table[cells.clone()]) {
                Ok(sum) => sum,
                // Some row of every table is reached, so they cannot all be zeros.
                Err(RowFault::Sum(0.0)) if has_zero_rows || !is_zeros(&table) => {
                    has_zero_rows = true;
                    continue;
                }
                Err(fault) => return Err(Problem::Row { row, label: label(), fault }),
            };
            if (sum - 1.0).abs() > rounding {
                Arc::make_mut(&mut table)[cells].iter_mut().for_each(|p| *p /= sum);
            }
            self.note_rescaled(position, row, sum, label, rescaled);
        }
        Ok((table, has_zero_rows))
    }

    fn rescaled_gate(
        &self,
        position: usize,
        gate: &Arc<NoisyMax>,
        rescaled: &mut Vec<RescaledRow>,
    ) -> Result<Cpd, Problem> {
        let (node, levels, mut gate) = (self.nodes.at(position), gate.levels(), gate.clone());
        self.check_gate(node, &gate)?;
        let is_off = |effect: &[f64]| (effect.iter().sum::<f64>() - 1.0).abs() > f64::EPSILON * levels as f64;
        if gate.effects().any(is_off) {
            let NoisyMax { causes, leak, .. } = Arc::make_mut(&mut gate);
            let effects = causes.iter_mut().chain([leak]).flat_map(|effects| effects.chunks_mut(levels));
            for (row, effect) in effects.enumerate().filter(|(_, effect)| is_off(effect)) {
                let sum: f64 = effect.iter().sum();
                effect.iter_mut().for_each(|p| *p /= sum);
                self.note_rescaled(position, row, sum, || self.effect_label(node, row), rescaled);
            }
        }
        Ok(Cpd::NoisyMax(gate))
    }

    /// Lists a row of the node at `position`, if its `sum` missed 1 by enough to mention.
    fn note_rescaled(
        &self,
        position: usize,
        row: usize,
        sum: f64,
        label: impl Fn() -> String,
        rescaled: &mut Vec<RescaledRow>,
    ) {
        match rescaled.last_mut() {
            _ if (sum - 1.0).abs() <= WARN_BEYOND => {}
            Some(first) if first.node == position => first.others += 1,
            _ => {
                let name = self.nodes.at(position).name.clone();
                rescaled.push(RescaledRow { node: position, row, name, label: label(), sum, others: 0 });
            }
        }
    }
}

fn compile(mut model: Cow<Model>, earlier: Option<&Network>) -> Result<Network, NetworkError> {
    if model.nodes.is_empty() {
        return Err(NetworkError::NoNodes);
    }
    let (index, order) = model.checked_structure()?;
    if model.is_dynamic() {
        return model.into_owned().compile_two_steps();
    }
    // Each node compiles to one variable, in file order, so `index` and `order` hold for the network too.
    let keys: KeyIndex = model.nodes.keys().iter().copied().collect();
    let (mut nodes, mut rescaled, mut with_zero_rows) =
        (Vec::with_capacity(order.len()), Vec::new(), Vec::new());
    for at in 0..order.len() {
        let (kind, has_zero_rows) = take_numbers(&mut model, at, earlier, &mut rescaled)
            .map_err(|problem| model.error_at(at, problem))?;
        let variable = variable(model.nodes.at(at), &keys);
        let table = match &kind {
            Kind::Chance(Cpd::Table(written)) if has_zero_rows => {
                with_zero_rows.push(at);
                with_uniform_rows(written, variable.states.len())
            }
            Kind::Chance(Cpd::Table(written)) => written.clone(),
            _ => Arc::default(),
        };
        nodes.push(NetworkNode { variable, table, kind, spelled: None, is_wide: false });
    }
    let mut network = Network {
        longer: None,
        name: model.name.clone(),
        description: model.description.clone(),
        children: graph::children(nodes.len(), |node| nodes[node].parents.iter().copied()),
        is_discrete: nodes.iter().all(NetworkNode::has_table),
        time: None,
        is_planned: false,
        has_numbers: true,
        nodes,
        scenarios: Vec::new(),
        keys,
        index,
        order,
        rescaled,
        with_zero_rows,
    };
    network.find_room_for_gates();
    Ok(network.with_scenarios(&model.scenarios))
}

fn variable(node: &Node, keys: &KeyIndex) -> Variable {
    let id = |parent: &Parent| keys.index(parent.node).expect("the structure was checked");
    Variable {
        name: node.name.clone(),
        title: node.title.clone(),
        description: node.description.clone(),
        states: if let Domain::States(states) = &node.domain { states.clone() } else { Arc::default() },
        state_titles: node.state_titles.clone(),
        scale: node.scale.clone(),
        parents: node.parents.iter().map(id).collect(),
        diagnosis: node.diagnosis.clone(),
        position: node.position,
    }
}

/// The node's kind with its numbers checked, and whether they hold a row of zeros.
fn take_numbers(
    model: &mut Cow<Model>,
    position: usize,
    earlier: Option<&Network>,
    rescaled: &mut Vec<RescaledRow>,
) -> Result<(Kind, bool), Problem> {
    let node = model.nodes.at(position);
    let earlier_kind = earlier.and_then(|network| Some(network.node(network.id(node.key)?).kind()));
    match &node.kind {
        Kind::Chance(Cpd::NoisyMax(gate)) if earlier_kind == Some(&node.kind) => {
            model.check_gate_shape(node, gate).map(|()| (node.kind.clone(), false))
        }
        Kind::Chance(Cpd::NoisyMax(gate)) => {
            Ok((model.rescaled_gate(position, gate, rescaled)?.into(), false))
        }
        Kind::Chance(Cpd::Table(_)) => {
            let (key, table) = (node.key, model.numbers(node.key)?);
            // With the model's reference gone, a table that nobody else shares is rescaled in place.
            if let Cow::Owned(model) = model {
                model.nodes[key].kind = Cpd::Missing.into();
            }
            let (table, has_zero_rows) = model.rescaled_table(position, table, rescaled)?;
            Ok((Cpd::Table(table).into(), has_zero_rows))
        }
        _ => model.check_numbers(node).map(|()| (node.kind.clone(), false)),
    }
}

/// `table` with each row of zeros made uniform.
fn with_uniform_rows(table: &[f64], states: usize) -> Arc<Vec<f64>> {
    let mut table = table.to_vec();
    for row in table.chunks_mut(states).filter(|row| is_zeros(row)) {
        row.fill(1.0 / states as f64);
    }
    Arc::new(table)
}

fn check_names(states: &[String]) -> Result<(), Problem> {
    match first_repeat(states) {
        _ if states.is_empty() => Err(Problem::NoStates),
        _ if states.iter().any(String::is_empty) => Err(Problem::EmptyName),
        Some(name) => Err(Problem::Doubled(name.clone())),
        None => Ok(()),
    }
}

fn first_repeat(items: &[String]) -> Option<&String> {
    // Nearly every list is short enough that comparing beats hashing.
    if items.len() <= 32 {
        items.iter().enumerate().find(|(at, item)| items[..*at].contains(item)).map(|(_, item)| item)
    } else {
        items.iter().duplicates().next()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::two_state_model;

    fn error(model: Model) -> String {
        model.compile().unwrap_err().to_string()
    }

    #[test]
    fn a_near_miss_is_rescaled_and_named() {
        let network = two_state_model(&[("A", &[], &[0.33, 0.66])]).compile().unwrap();
        approx::assert_relative_eq!(network.node(0).table()[0], 1.0 / 3.0);
        assert_eq!(network.rescaled()[0].to_string(), "node `A`: the row sums to 0.99 and was rescaled to 1");
    }

    #[test]
    fn a_bad_row_is_named_with_its_sum() {
        let model = two_state_model(&[("A", &[], &[0.5, 0.5]), ("B", &[0], &[0.5, 0.5, 0.7, 0.2])]);
        assert_eq!(error(model), "node `B`: the row for `false` sums to 0.9, not 1");
        assert!(error(two_state_model(&[("A", &[], &[0.0, 0.0])])).contains("sums to 0, not 1"));
        assert!(error(two_state_model(&[("A", &[], &[1.2, -0.2])])).contains("negative"));
        assert!(error(two_state_model(&[("A", &[], &[f64::NAN, 1.0])])).contains("finite"));
    }

    #[test]
    fn a_cycle_is_spelled_out_along_its_edges() {
        let model =
            two_state_model(&[("D", &[1], &[]), ("A", &[3], &[]), ("B", &[1], &[]), ("C", &[2], &[])]);
        assert!(error(model).contains("A -> B -> C -> A"));
    }

    #[test]
    fn a_parent_may_serve_many_children_but_each_only_once() {
        let model = two_state_model(&[("A", &[], &[]), ("B", &[0], &[]), ("C", &[0, 1, 0], &[])]);
        let error = model.check_structure().unwrap_err();
        assert_eq!(error, model.error_at(2, Problem::Doubled("A".into())));
    }

    #[test]
    fn an_earlier_network_excuses_only_the_numbers_that_it_holds() {
        let sound = Model::parse("nodes:\n  A: {p: 0.5}\n  B: {parents: [A], noisy_or: [0.5]}").unwrap();
        let (earlier, b) = (sound.to_network().unwrap(), NodeKey::nth(1));
        assert_eq!(sound.to_network_after(Some(&earlier)).unwrap().nodes(), earlier.nodes());
        let (mut leaky, mut orphaned) = (sound.clone(), sound.clone());
        leaky.nodes[b].kind =
            NoisyMax { leak: vec![0.5, 2.0], ..sound.nodes[b].gate().unwrap().clone() }.into();
        orphaned.nodes[b].parents.clear();
        for model in [leaky, orphaned] {
            assert_eq!(model.to_network_after(Some(&earlier)).unwrap_err(), model.to_network().unwrap_err());
        }
    }

    #[test]
    fn noisy_or_multiplies_the_chances_of_failing() {
        let text = "nodes:\n  A: {p: 0.5}\n  B: {p: {no: 0.5, yes: 0.5}}\n  C: {parents: [A, B], noisy_or: [0.5, 0.75], leak: 0.5}";
        let model = Model::parse(text).unwrap();
        let network = model.compile().unwrap();
        assert_eq!(network.node(2).table(), [0.75, 0.25, 0.9375, 0.0625, 0.5, 0.5, 0.875, 0.125]);
    }
}
