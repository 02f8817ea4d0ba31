//! The posterior over several Gaussian nodes together: their means and covariances.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};
use serde_json::{Value, json};

use super::conditioning::Conditioned;
use super::declaration::Answer;
use super::numbers::Moments;
use super::wording::{Object, Wording, names};
use crate::infer::{InferError, JointMixture};
use crate::model::{Network, NodeId};
use crate::report::{Report, Table};
use crate::text::names::listed;
use crate::text::number::{counted, significant};

/// The covariances of more nodes than this are left to JSON.
const MOST_IN_TABLE: usize = 32;

pub struct Covariance {
    nodes: Vec<NodeId>,
    mixture: JointMixture,
    mean: DVector<f64>,
    covariance: DMatrix<f64>,
    log_evidence: f64,
}

pub fn covariance(engine: &mut Conditioned, nodes: &[NodeId]) -> Result<Covariance, InferError> {
    let mixture = engine.exact.joint_density(engine.findings, nodes, engine.progress)?;
    let ((mean, covariance), log_evidence) = (mixture.moments(), engine.beliefs(&[])?.log_evidence);
    Ok(Covariance { nodes: nodes.to_vec(), mixture, mean, covariance, log_evidence })
}

impl Answer for Covariance {
    fn report(&self, wording: &Wording) -> Report {
        let (mut report, Self { nodes, mixture, mean, covariance, .. }) = (Report::default(), self);
        let names = nodes.iter().map(|&node| wording.name(node)).collect_vec();
        let shown = if nodes.len() > MOST_IN_TABLE { &[] } else { &names[..] };
        let headings = ["mean"].into_iter().chain(shown.iter().map(String::as_str));
        let mut table = Table::labelled([""], headings);
        for (row, name) in names.iter().enumerate() {
            let [mean, _] =
                Moments { mean: mean[row], variance: covariance[(row, row)] }.figures(wording.digits);
            let covariances =
                (0..shown.len()).map(|column| significant(covariance[(row, column)], wording.digits));
            table.row([name.clone(), mean].into_iter().chain(covariances));
        }
        report.heading("Means and covariances").table(table);
        if shown.is_empty() {
            report.aside("The covariances are too many to show; `query --joint --json` has them all.");
        }
        if mixture.components.len() > 1 {
            let switches = listed(mixture.switches.iter().map(|&switch| wording.name(switch)));
            let parts = counted(mixture.components.len(), "Gaussian");
            report.aside(format!("They are those of a mixture of {parts}, by the states of {switches}."));
        }
        report
    }

    fn json(&self, network: &Network) -> Value {
        let rows = |matrix: &DMatrix<f64>| {
            matrix.row_iter().map(|row| row.iter().copied().collect_vec()).collect_vec()
        };
        let switches = self.mixture.switches.iter().map(|&switch| network.node(switch));
        let components = self.mixture.components.iter().map(|part| {
            let setting =
                switches.clone().zip(&part.setting).map(|(node, &state)| (&node.name, &node.states[state]));
            json!({
                "states": Object(setting),
                "p": part.weight,
                "mean": part.mean.as_slice(),
                "covariance": rows(&part.covariance),
            })
        });
        json!({
            "log_evidence": self.log_evidence,
            "nodes": names(network, &self.nodes),
            "mean": self.mean.as_slice(),
            "covariance": rows(&self.covariance),
            "components": components.collect_vec(),
        })
    }
}
