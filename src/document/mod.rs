//! An open network: its text, its draft, the findings on it, and their history.

mod atomic;

use std::path::Path;
use std::sync::Arc;

pub use atomic::{stream_atomically, write_atomically};

use crate::format::{self, FileError};
use crate::network::{Draft, Findings, Network, NetworkError, NodeId};

#[derive(Clone, Debug)]
pub struct Document {
    name: String,
    draft: Arc<Draft>,
    network: Result<Arc<Network>, NetworkError>,
    findings: Findings,
    query: Option<NodeId>,
}

impl Default for Document {
    fn default() -> Self {
        let network = Err(NetworkError::NoNodes);
        Self {
            name: "untitled".into(),
            draft: Arc::default(),
            network,
            findings: Findings::default(),
            query: None,
        }
    }
}

impl Document {
    /// Opens a file or a bundled example, on its first scenario.
    pub fn open(reference: &Path) -> Result<Self, FileError> {
        let source = format::Source::open(reference)?;
        let draft = source.parse()?.draft;
        let first = draft.scenarios.first().cloned().unwrap_or_default();
        let network = draft.clone().validate().map(Arc::new);
        Ok(Self {
            name: source.name,
            draft: Arc::new(draft),
            network,
            findings: first.findings,
            query: first.query,
        })
    }

    /// What the screen calls it.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_modified(&self) -> bool {
        false
    }

    /// Its structure is always sound, though it may be empty. Each edit makes a new `Arc`.
    pub fn draft(&self) -> &Arc<Draft> {
        &self.draft
    }

    /// The draft as a network, with the same node numbers, or why it is not one yet.
    pub fn network(&self) -> Result<&Arc<Network>, &NetworkError> {
        self.network.as_ref()
    }

    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    pub fn query(&self) -> Option<NodeId> {
        self.query
    }

    /// Changes the findings and the query, as one step of undo.
    pub fn ask(&mut self, findings: Findings, query: Option<NodeId>) {
        (self.findings, self.query) = (findings, query);
    }

    /// Like [`Self::ask`], for the question that the document opens on, which cannot be undone.
    pub fn starting_with(mut self, findings: Findings, query: Option<NodeId>) -> Self {
        self.ask(findings, query);
        self
    }
}
