//! What a step of an enumeration or of an elimination shows on the graph.

use super::working::{Method, Working};
use crate::analysis::marks::{Mark, Marks};
use crate::infer::trace::{InitialFactor, Operation};
use crate::model::NodeId;
use crate::text::Role;

/// Gives the node to keep in view.
pub fn mark_step(working: &Working, marks: &mut Marks) -> Option<NodeId> {
    if working.has_no_answer() {
        return None;
    }
    let lit = match working.method {
        Method::Enumeration => {
            working.terms.place().map(|(.., initial)| light_initial_factor(working, initial, marks))
        }
        Method::Elimination => light_factor(working, marks),
    };
    dim(working.formula().left_out(), '·', "left out", marks);
    lit
}

fn dim(nodes: &[NodeId], badge: char, meaning: &str, marks: &mut Marks) {
    marks.merge(&Marks::on(nodes.iter().copied(), Mark::new(Role::Muted, badge), meaning));
}

fn light(node: NodeId, meaning: &str, marks: &mut Marks) -> NodeId {
    marks.merge(&Marks::lit(&[node], meaning));
    node
}

fn light_initial_factor(working: &Working, initial: InitialFactor, marks: &mut Marks) -> NodeId {
    marks.light_edges_into(initial.node(), working.formula().conditions(initial));
    light(initial.node(), "table in use", marks)
}

fn light_factor(working: &Working, marks: &mut Marks) -> Option<NodeId> {
    let (factors, id) = (working.factors.plan()?.factors(), working.factors.cursor()?.factor);
    let shown = if factors[id].operation == Operation::Restrict { factors[id].inputs[0] } else { id };
    let lit = match factors[shown].operation {
        Operation::Given(initial) => Some(light_initial_factor(working, initial, marks)),
        Operation::Multiply(Some(node)) | Operation::SumOut(node) => Some(light(node, "removing", marks)),
        _ => working.formula().query(),
    };
    dim(working.factors.eliminated(), '✗', "gone", marks);
    lit
}
