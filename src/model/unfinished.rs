//! A model that still lacks tables, compiled for the questions that its structure alone answers.

use super::{Model, Network, NetworkError, Problem};

impl NetworkError {
    /// Whether a table has yet to be given, which makes a model unfinished rather than faulty.
    pub(crate) fn is_missing_table(&self) -> bool {
        matches!(
            self,
            Self::Node { problem: Problem::NoTable | Problem::NoPayoffs | Problem::NoFirstTable, .. }
        )
    }
}

impl Model {
    /// Like [`Self::compile`], with a stand-in for each table that is missing. See [`Network::has_numbers`].
    pub(crate) fn compile_structure(mut self) -> Result<Network, NetworkError> {
        self.check_structure()?;
        let mut has_numbers = true;
        for at in 0..self.nodes.len() {
            let (node, first) = (self.nodes.at(at).clone(), self.nodes.at(at).at_first_step());
            let stand_in = |model: &Self, node| {
                model.starting_table(node).map_err(|problem| model.error_at(at, problem))
            };
            if node.kind.is_missing() {
                (self.nodes[node.key].kind, has_numbers) = (stand_in(&self, &node)?, false);
            }
            if node.has_earlier_parent() && first.kind.is_missing() {
                (self.nodes[node.key].first, has_numbers) = (Some(stand_in(&self, &first)?), false);
            }
        }
        Ok(Network { has_numbers, ..self.compile()? })
    }
}

impl Network {
    /// Whether all its tables are the model's own. If not, no number that comes from them may be shown.
    pub fn has_numbers(&self) -> bool {
        self.has_numbers
    }
}
