//! A picture of the network, for Graphviz to lay out and draw.

use itertools::Itertools;

use super::stand_ins::fitted;
use crate::model::sketch::{Card, CardKind, Edge, EdgeKind, Found, Sketch, StateRow};
use crate::text::cells::printable;

const BAR_WIDTH: f64 = 50.0;

pub fn write(sketch: &Sketch) -> String {
    let names = sketch.cards.iter().map(|card| card.name.as_str()).collect_vec();
    let ids = fitted(&names, |name| printable(name) == name, "N");
    // Ovals are the custom only where they set chance apart from decisions and utilities.
    let has_ovals = sketch.cards.iter().any(|card| card.kind != CardKind::Chance);
    let mut lines =
        vec![format!("node [{}]", if has_ovals { "shape=ellipse" } else { "shape=box, style=rounded" })];
    lines.push("node [fontname=Helvetica, fontsize=11]; edge [fontname=Helvetica, fontsize=9]".into());
    lines.extend(
        sketch
            .caption
            .iter()
            .map(|caption| format!("fontname=Helvetica; fontsize=11; label={}", string(caption))),
    );
    if sketch.positions.is_some() {
        // This engine keeps the positions, and moves nodes only to part them.
        lines.push(r#"layout=nop; overlap=prism; overlap_scaling=1; sep="+12"; splines=true"#.into());
    }
    for (at, (card, id)) in sketch.cards.iter().zip(&ids).enumerate() {
        let position =
            sketch.positions.as_ref().map(|all| format!("pos=\"{},{}\"", all[at].x, 0.0 - all[at].y));
        lines.push(with_attributes(
            string(id),
            node_attributes(card, id).into_iter().chain(position).join(", "),
        ));
    }
    for &Edge { parent, child, kind } in &sketch.edges {
        let attributes = match kind {
            EdgeKind::Acts => "",
            EdgeKind::Informs => "style=dotted",
            EdgeKind::Earlier => "style=dashed, label=\"step before\", constraint=false",
            EdgeKind::Cut => "style=dashed, color=firebrick, arrowhead=tee, label=cut",
        };
        lines.push(with_attributes(
            format!("{} -> {}", string(&ids[parent]), string(&ids[child])),
            attributes.into(),
        ));
    }
    format!("digraph {} {{\n  {};\n}}\n", string(&sketch.name), lines.join(";\n  "))
}

fn with_attributes(subject: String, attributes: String) -> String {
    if attributes.is_empty() { subject } else { format!("{subject} [{attributes}]") }
}

fn node_attributes(card: &Card, id: &str) -> Vec<String> {
    let label = match card.is_bare() {
        true => (card.label != id).then(|| format!("label={}", string(&card.label))),
        false => Some(format!("label=<{}>", table(card))),
    };
    let shape = match card.kind {
        CardKind::Chance => (!card.is_bare()).then_some("shape=box, style=rounded"),
        CardKind::Decision => Some("shape=box"),
        CardKind::Utility => Some("shape=diamond"),
    };
    let border = card.found.map(|_| format!("color=\"{}\", penwidth=2", colour(card)));
    [label, shape.map(String::from), border].into_iter().flatten().collect()
}

fn colour(card: &Card) -> &'static str {
    match card.found {
        None => "steelblue",
        Some(Found::Observed) => "seagreen",
        Some(Found::Forced) => "firebrick",
        Some(Found::Partly) => "darkorchid",
    }
}

/// An HTML-like label. It cannot hold a curve, so a Gaussian node has only its mean and deviation.
fn table(card: &Card) -> String {
    let whole = |text: &str| format!(r#"<tr><td colspan="3">{text}</td></tr>"#);
    let row = |StateRow { state, bar: (foot, tip), figure, .. }: &StateRow| {
        let edges = [0.0, foot.min(*tip), foot.max(*tip), 1.0].map(|share| (share * BAR_WIDTH).round());
        let part = |((from, to), colour): ((&f64, &f64), &str)| {
            (to > from).then(|| format!(r#"<td width="{}" height="9" bgcolor="{colour}"></td>"#, to - from))
        };
        let colours = ["gainsboro", if tip < foot { "firebrick" } else { colour(card) }, "gainsboro"];
        let parts = edges.iter().tuple_windows().zip(colours).filter_map(part).join("");
        let bar = format!(
            r#"<table border="0" cellspacing="0" cellpadding="0" fixedsize="true" width="{BAR_WIDTH}" height="9"><tr>{parts}</tr></table>"#
        );
        format!(
            r#"<tr><td align="left">{}</td><td>{bar}</td><td align="right">{}</td></tr>"#,
            html(state),
            html(figure)
        )
    };
    let title = whole(&format!("<b>{} </b>", html(&card.label)));
    let rows =
        card.rows.iter().map(row).chain(card.notes.iter().map(|note| whole(&html(note)))).join("\n    ");
    format!("<table border=\"0\" cellspacing=\"0\" cellpadding=\"2\">{title}\n    {rows}</table>")
}

/// Graphviz reads backslash escapes and HTML entities in whatever it shows.
fn escaped(text: &str) -> String {
    printable(text).replace('\\', "\\\\").replace('&', "&amp;")
}

fn string(text: &str) -> String {
    format!("\"{}\"", escaped(text).replace('"', "\\\""))
}

fn html(text: &str) -> String {
    escaped(text).replace('<', "&lt;").replace('>', "&gt;")
}
