//! A document's question in the forms that the explorer reads after every event.

use std::sync::Arc;

use super::Version;
use crate::model::{Findings, Network, NetworkError, NodeKey};
use crate::text::number::grouped;

/// Unrolling to more nodes than this, and what the tabs then do at once, would hold up a key.
const MOST_UNROLLED: usize = 2_000;

#[derive(Clone, Debug, Default)]
pub(super) struct Asked {
    /// Whether the model repeats in time.
    pub repeats: bool,
    /// The findings at the step that is on show, with those of the static nodes.
    pub at_step: Findings<NodeKey>,
    /// The network, if it is sound or only lacks tables. In time it reaches every finding, the query and the step that is on show.
    pub unrolled: Option<Arc<Network>>,
    /// Why there is no `unrolled`, though the network is sound.
    pub obstacle: Option<String>,
    /// All the findings by the ids of `unrolled`, or none without it.
    pub compiled: Findings,
}

impl Asked {
    /// `network` is that of `version`, and `kept` an earlier unrolling of it.
    pub fn new(
        version: &Version,
        network: Result<&Arc<Network>, &NetworkError>,
        kept: Option<Arc<Network>>,
    ) -> Self {
        let Version { model, scenario, step, .. } = version;
        let statics = scenario.findings.at_step(0).filter(|&(node, _)| model.nodes[node].is_static);
        let at_step =
            scenario.findings.at_step(*step).chain(statics).map(|(node, found)| (node, found.clone()));
        let mut asked = Self { repeats: model.is_dynamic(), at_step: at_step.collect(), ..Self::default() };
        let compiled = match network {
            Ok(network) => Some(network.clone()),
            Err(error) if error.is_missing_table() => {
                kept.clone().or_else(|| (**model).clone().compile_structure().ok().map(Arc::new))
            }
            Err(_) => None,
        };
        match compiled.map(|compiled| unroll(&compiled, kept, scenario.steps().max(step + 1))) {
            Some(Ok(network)) => {
                (asked.compiled, asked.unrolled) = (scenario.on(&network).findings, Some(network))
            }
            Some(Err(obstacle)) if network.is_ok() => asked.obstacle = Some(obstacle),
            _ => {}
        }
        asked
    }
}

/// It keeps at least the two steps that it was compiled to.
fn unroll(network: &Arc<Network>, kept: Option<Arc<Network>>, steps: usize) -> Result<Arc<Network>, String> {
    let Some(time) = network.time().filter(|time| steps > time.steps) else { return Ok(network.clone()) };
    let most = (MOST_UNROLLED / time.repeating.len()).max(time.steps);
    if steps > most {
        let [most, steps] = [most, steps].map(|count| grouped(count as u64));
        return Err(format!("This takes up to {most} steps, and the timeline reaches {steps}."));
    }
    match kept.filter(|kept| kept.time().is_some_and(|time| time.steps == steps)) {
        Some(kept) => Ok(kept),
        None => {
            network.unrolled(steps).map(Arc::new).map_err(|error| format!("It cannot be unrolled: {error}."))
        }
    }
}
