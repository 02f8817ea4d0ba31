//! What a job is asked about, and the engine that answers it.

use std::sync::{Arc, Mutex};

use crate::analysis::{Conditioned, Wording};
use crate::document::Revision;
use crate::infer::Engine;
use crate::model::{Findings, Network};
use crate::progress::Progress;
use crate::tui::context::Context;

/// A network under some findings. It is cheap to compare, so it serves as the key of derived results.
#[derive(Clone, Debug)]
pub struct Situation {
    pub revision: Revision,
    pub network: Arc<Network>,
    pub findings: Findings,
}

impl Situation {
    /// For an exported document, with at most `rows` in a list.
    pub fn page_wording(&self, rows: usize, digits: usize) -> Wording<'_> {
        Wording::for_page(&self.network, &self.findings, rows, digits)
    }

    /// For a panel of `width` cells, with no limit on rows.
    pub fn wording(&self, width: u16, cx: &Context) -> Wording<'_> {
        let page = self.page_wording(usize::MAX, cx.theme.digits);
        Wording {
            ascii: cx.theme.ascii,
            width: width.into(),
            in_panel: true,
            details: cx.details,
            in_practice: cx.is_practising(),
            ..page
        }
    }
}

impl PartialEq for Situation {
    fn eq(&self, other: &Self) -> bool {
        self.revision == other.revision
            && self.network.ids() == other.network.ids()
            && self.findings == other.findings
    }
}

/// One engine for all the workers, so that a tree is compiled once and its memory is spent once.
#[derive(Clone)]
pub struct Solver {
    engine: Arc<Mutex<Option<Engine>>>,
    /// In bytes.
    pub memory_limit: u64,
}

impl Solver {
    pub fn new(memory_limit: u64) -> Self {
        Self { engine: Arc::default(), memory_limit }
    }

    /// As [`Self::with`], for a question under the findings of `situation`.
    pub fn ask<T>(
        &self,
        situation: &Situation,
        progress: &Progress,
        question: impl FnOnce(&mut Conditioned) -> T,
    ) -> T {
        let Situation { network, findings, .. } = situation;
        self.with(network, |exact| question(&mut Conditioned { exact, network, findings, progress }))
    }

    /// Waits for the engine, so call it only from a job.
    pub fn with<T>(&self, network: &Arc<Network>, question: impl FnOnce(&mut Engine) -> T) -> T {
        let mut slot = self.engine.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        // Taken out while in use, so that an engine that panics is never used again.
        let mut engine = slot.take().unwrap_or_else(|| Engine::new(network.clone(), self.memory_limit));
        engine.set_network(network.clone());
        let answer = question(&mut engine);
        *slot = Some(engine);
        answer
    }
}
