//! What learning found, with all that would take a frame too long to say about it.

use super::sheet::Origin;
use crate::explain::learning;
use crate::infer::learn::{Learned, Structure};
use crate::network::{Draft, NodeId};
use crate::progress::Progress;
use crate::text::{Report, Rich, Role};

pub struct Lesson {
    pub learned: Learned,
    pub summary: Report,
    /// Each as a node and a row of its table, in order.
    pub unreached: Vec<(NodeId, usize)>,
}

impl Lesson {
    pub fn learn(
        origin: &Origin,
        draft: &Draft,
        prior: f64,
        memory_limit: u64,
        progress: &Progress,
    ) -> Result<Self, String> {
        let structure = Structure::new(draft).map_err(|error| error.to_string())?;
        let cases = origin.cases(draft, progress);
        let learned = cases.and_then(|cases| learning::fit(&structure, cases, prior, memory_limit, progress));
        let learned = learned.map_err(|error| error.to_string())?;
        let mut summary = Report::default();
        for warning in learning::warnings(draft, &learned) {
            summary.say(Rich::new(format!("Take care: {warning}."), Role::Warning));
        }
        summary.append(learning::summary(draft, &learned));
        Ok(Self { unreached: learning::unreached(draft, &learned).collect(), summary, learned })
    }
}
