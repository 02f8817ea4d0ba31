//! Gathers what the graph and the About tab show of a node. Its belief and its finding are looked up only here.

use super::posteriors::KeyedBeliefs;
use super::session::Session;
use crate::analysis::distributions::areas;
use crate::analysis::numbers::mixture_area;
use crate::draw::Theme;
use crate::draw::graph::{Belief, NodeView, density_axis, sketch};
use crate::infer::Mixture;
use crate::model::sketch::Sketch;
use crate::model::{Node, NodeKey};
use crate::stats::Interval;
use crate::text::number::Between;

pub fn node_view(session: &Session, key: NodeKey) -> NodeView<'_> {
    let (posteriors, nodes) = (&session.posteriors, &session.model().nodes);
    let (node, mark) = (&nodes[key], session.marks.nodes.get(&key));
    let earlier = node.parents.iter().filter(|parent| parent.earlier);
    let view = NodeView {
        node,
        short: None,
        earlier_parents: earlier.map(|&parent| nodes[parent].label()).collect(),
        finding: session.findings().get(key),
        belief: belief(posteriors.current.as_ref(), node),
        before: belief(posteriors.previous.as_ref(), node),
        prior: belief(posteriors.priors.as_ref(), node),
        axis: None,
        stale: posteriors.stale,
        is_query: session.is_query(key),
        is_selected: session.selected() == Some(key),
        is_sliding: session.slide.is_some_and(|slide| slide.node == key),
        mark,
        singled: mark.and_then(|mark| mark.state).filter(|&state| state < node.states().len()),
    };
    NodeView { axis: axis(&view, session), ..view }
}

/// The graph as it shows, to be filled in on the worker. `None` while its beliefs are on their way.
pub fn graph_sketch(session: &Session, theme: Theme) -> Option<impl FnOnce() -> Sketch + Send + use<>> {
    if session.posteriors.stale && session.document.network().is_ok() {
        return None;
    }
    let (mut model, findings) = (session.model().clone(), session.findings().clone());
    let beliefs = session.posteriors.current.clone().filter(|_| !session.posteriors.stale);
    let (aside, step) = (session.aside.clone(), session.document.step());
    Some(move || {
        model.nodes =
            std::mem::take(&mut model.nodes).into_iter().filter(|node| !aside.contains(node)).collect();
        let known = |at| (findings.get(model.nodes.at(at).key), belief(beliefs.as_ref(), model.nodes.at(at)));
        Sketch {
            caption: model.is_dynamic().then(|| format!("At step {step}.")),
            ..sketch(&model, known, &theme)
        }
    })
}

/// The range that is marked on a Gaussian node, and its probability as a percentage.
pub fn marked_range(view: &NodeView, session: &Session) -> Option<(Between, String)> {
    let (range, density) = session.range_on(view.node.key).zip(view.belief.density)?;
    Some((range, areas::percent(mixture_area(density, range)).to_string()))
}

pub fn belief<'a>(beliefs: Option<&'a KeyedBeliefs>, node: &Node) -> Belief<'a> {
    beliefs.map(|beliefs| beliefs.belief(node)).unwrap_or_default()
}

fn axis(view: &NodeView, session: &Session) -> Option<Interval> {
    let reading = view.value().map(|value| Mixture::normal(value, 0.0));
    let now = reading.as_ref().or(view.belief.density)?;
    let framed = belief(session.posteriors.framed.as_ref(), view.node).density;
    // The priors come a moment after the first posteriors, and until then the beliefs before those stand in.
    let prior = view.prior.density.or(view.before.density.filter(|_| session.has_evidence()));
    Some(density_axis(framed.unwrap_or(now), prior, now.mean()))
}
