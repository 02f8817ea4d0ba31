//! Changes to a model. Each keeps its structure sound, carries the tables and scenarios along,
//! and says what it did.

mod building;
mod gates;
mod numbers;
mod overlap;
mod shape;
mod states;
mod structure;
mod tables;

pub use numbers::{complement, complete_row, even, normalised, tidy};
pub use shape::{Form, Shape};
pub use states::{carried_by_name, carried_over};
pub use structure::cycle_through;
pub use tables::Marginal;

pub use super::error::EditError;
use super::{Cpd, Kind, Model, NodeKey, Parent, Problem, Scenario, TableKey};
use crate::text::names::quoted;

/// An edit with a `marginal` averages over a node with it. `None` stands for a node with no distribution yet.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// A node with no parents and a [`Model::starting_table`], after all the others.
    AddNode {
        name: String,
        shape: Shape,
    },
    /// A copy with the same parents and tables and no children, after all the others.
    Duplicate {
        node: NodeKey,
        name: String,
    },
    /// Those of the nodes and the edges that are missing, all by name. A parent may be `Rain@-1`.
    AddStructure {
        nodes: Vec<String>,
        edges: Vec<(String, String)>,
    },
    RenameNode {
        node: NodeKey,
        name: String,
    },
    /// It is averaged out of the tables that depend on it.
    DeleteNode {
        node: NodeKey,
        marginal: Option<Marginal>,
    },
    /// Sets a line of prose. An empty one removes it.
    Describe(Prose, String),
    Connect {
        parent: Parent,
        child: NodeKey,
    },
    Disconnect {
        parent: Parent,
        child: NodeKey,
        marginal: Option<Marginal>,
    },
    /// New states, which are [`carried_over`], or a new kind. A node that gains or loses its states is averaged
    /// out of its children's tables.
    Reshape {
        node: NodeKey,
        shape: Shape,
        marginal: Option<Marginal>,
    },
    ToggleStatic(NodeKey),
    SetTable {
        node: NodeKey,
        table: Kind,
        first: Option<Kind>,
    },
    /// Several tables at once, as learning gives.
    SetTables(Vec<(TableKey, Cpd)>),
    /// Other nodes in place of all that there are, as learning a structure gives. They get new keys, so `query` is a
    /// position. Prose, scenarios and findings go to the nodes of the same names.
    Replace {
        model: Box<Model>,
        query: Option<usize>,
    },
    /// Turns a table into the noisy-MAX that agrees with it where at most one cause is present, or back.
    ToggleGate(NodeKey),
    /// The states whose chance is to be watched. With none, the node leaves the watch list.
    Watch {
        node: NodeKey,
        states: Vec<usize>,
    },
    /// Saves the question now asked, in place of any scenario of that name.
    SaveScenario(String),
    DeleteScenario(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prose {
    Name,
    Story,
    Title(NodeKey),
    Description(NodeKey),
}

impl Model {
    /// The model after `edit`, and a sentence that says what was done. `current` is the findings and the query
    /// in use, which are carried along like the saved scenarios. The caller must check the new structure.
    pub(crate) fn edited(&self, edit: Edit, current: &mut Scenario) -> Result<(Self, String), EditError> {
        let mut model = self.clone();
        let mut said = model.apply(edit, current)?;
        let (mut saved, mut dropped) = (std::mem::take(&mut model.scenarios), false);
        for scenario in saved.iter_mut().chain([current]) {
            dropped |= scenario.fit_steps_of(&model);
        }
        said += if dropped { " Findings at steps that no longer exist were cleared." } else { "" };
        model.scenarios = saved;
        Ok((model, said))
    }

    pub(crate) fn apply(&mut self, edit: Edit, current: &mut Scenario) -> Result<String, EditError> {
        match edit {
            Edit::AddNode { name, shape } => self.add_node(name, shape),
            Edit::Duplicate { node, name } => self.duplicate(self.present(node)?, name),
            Edit::AddStructure { nodes, edges } => self.add_structure(&nodes, &edges),
            Edit::RenameNode { node, name } => self.rename_node(self.present(node)?, name),
            Edit::DeleteNode { node, marginal } => {
                self.delete_node(node, &self.marginal(node, marginal)?, current)
            }
            Edit::Describe(prose, text) => self.describe(prose, text),
            Edit::Connect { parent, child } => {
                self.present(parent.node)?;
                self.connect(parent, self.present(child)?)
            }
            Edit::Disconnect { parent, child, marginal } => {
                self.disconnect(parent, self.present(child)?, &self.marginal(parent.node, marginal)?)
            }
            Edit::Reshape { node, shape, marginal } => {
                self.reshape(node, shape, &self.marginal(node, marginal)?, current)
            }
            Edit::ToggleStatic(node) => self.toggle_static(self.present(node)?),
            Edit::SetTable { node, table, first } => {
                self.present(node)?;
                (self.nodes[node].kind, self.nodes[node].first) = (table, first);
                self.check_tables(node)?;
                Ok(format!("Changed the table of {}.", self.nodes[node].name))
            }
            Edit::SetTables(tables) => {
                for (key, table) in tables {
                    self.present(key.node)?;
                    key.set(self, table);
                    self.check_tables(key.node)?;
                }
                Ok("Learned the tables.".into())
            }
            Edit::Replace { model, query } => Ok(self.replace_nodes(*model, query, current)),
            Edit::ToggleGate(node) => self.toggle_gate(self.present(node)?),
            Edit::Watch { node, states } => self.watch(self.present(node)?, &states),
            Edit::SaveScenario(name) => self.save_scenario(name, current),
            Edit::DeleteScenario(name) => {
                let at = self.scenarios.iter().position(|scenario| scenario.name == name);
                self.scenarios.remove(at.ok_or(EditError::Gone)?);
                Ok(format!("Deleted the scenario {}.", quoted(&name)))
            }
        }
    }

    fn present(&self, node: NodeKey) -> Result<NodeKey, EditError> {
        if self.nodes.contains(node) { Ok(node) } else { Err(EditError::Gone) }
    }

    /// What to average over `node` with, if it is there and `given` fits it.
    fn marginal(&self, node: NodeKey, given: Option<Marginal>) -> Result<Marginal, EditError> {
        let node = &self.nodes[self.present(node)?];
        let marginal = given.unwrap_or_else(|| Marginal::neutral(node));
        let states = if let Marginal::States(weights) = &marginal { weights.len() } else { 0 };
        if states == node.states().len() { Ok(marginal) } else { Err(EditError::Gone) }
    }

    fn describe(&mut self, prose: Prose, text: String) -> Result<String, EditError> {
        if let Prose::Title(node) | Prose::Description(node) = prose {
            self.present(node)?;
        }
        let (place, what) = match prose {
            Prose::Name => (&mut self.name, "the network's name"),
            Prose::Story => (&mut self.description, "the network's story"),
            Prose::Title(node) => (&mut self.nodes[node].title, "the title"),
            Prose::Description(node) => (&mut self.nodes[node].description, "the description"),
        };
        *place = Some(text).filter(|text| !text.is_empty());
        Ok(format!("{} {what}.", if place.is_some() { "Set" } else { "Removed" }))
    }

    fn watch(&mut self, node: NodeKey, states: &[usize]) -> Result<String, EditError> {
        let node = &mut self.nodes[node];
        if node.cpd().is_none() || node.is_gaussian() {
            return Err(EditError::Barred("only a chance node with states can be watched".into()));
        }
        if states.iter().any(|&state| state >= node.states().len()) {
            return Err(EditError::Gone);
        }
        node.diagnosis.watched = (0..node.states().len()).filter(|state| states.contains(state)).collect();
        Ok(match states {
            [] => format!("Stopped watching {}.", node.label()),
            _ => format!(
                "Watching whether {} is {}.",
                node.label(),
                node.diagnosis.watched_in_words(node.state_labels())
            ),
        })
    }

    fn save_scenario(&mut self, name: String, current: &Scenario) -> Result<String, EditError> {
        if name.is_empty() {
            return Err(Problem::EmptyName.into());
        }
        let (shown, same) = (quoted(&name), self.scenarios.iter().position(|saved| saved.name == name));
        let scenario = Scenario { name, ..current.clone() };
        match same {
            Some(at) => self.scenarios[at] = scenario,
            None => self.scenarios.push(scenario),
        }
        Ok(format!("{} the scenario {shown}.", if same.is_some() { "Replaced" } else { "Added" }))
    }
}
