//! D-separation: the paths between two nodes and what blocks each, and all that is independent of one node.

use itertools::Itertools;
use serde_json::{Value, json};

use super::beliefs::described;
use super::conditioning::Conditioned;
use super::declaration::{
    Agenda, Analysis, Answer, Arguments, CommandLine, Computation, Inputs, Printout, Selection, ViewCommand,
};
use super::information::outcomes;
use super::marks::{Mark, Marks};
use super::practice::Question;
use super::wording::{AROUND_A_LIST, Wording, fifth_of_panel, names};
use super::working::in_prose;
use crate::model::independence::{
    Blanket, Connection, Junction, MAX_PATHS, Path, Shape, is_known, separated,
};
use crate::model::{Finding, Findings, Network, NodeId};
use crate::report::{Link, Report};
use crate::text::names::{one_or_several, quoted};
use crate::text::number::counted;
use crate::text::{Rich, Role};
use crate::usage::usage;

/// A longer path is written with only this many nodes, half from each end.
const LONGEST_PATH: usize = 20;
const MOST_REASONS: usize = 3;
const LINES_A_PATH: usize = 4;

/// The view, and the computation in it, that practice asks about.
pub const VERDICT: [&str; 2] = ["Paths", "paths"];

pub const ANALYSIS: Analysis = Analysis {
    view: VERDICT[0],
    question: "Which nodes can tell about the query?",
    about_query: true,
    agenda,
    commands: &[ViewCommand::show(
        "why.independence",
        "",
        "Show independence of the query: d-separation and paths",
    )
    .words("d-separated conditional independent Bayes ball collider v-structure active trail")],
    command_line: CommandLine::subcommand::<IndependentArgs>("independent", 2),
};

fn agenda(selection: &Selection) -> Agenda {
    let &Selection { network, findings, selected, key, .. } = selection;
    let Some(target) = selection.target else { return Agenda::default() };
    let separated = Computation::on_graph("separated", target.node, Separated::from_node);
    if target.node == selected {
        let first = if selection.is_query_pinned {
            "Select".into()
        } else {
            format!("{} makes this node the query. Then select", key("query.set"))
        };
        return Agenda::of([separated])
            .advising(format!("{first} another node in the graph, to see whether it can tell anything about the query, and by which path."));
    }
    let paths = Computation::on_graph(VERDICT[1], [target.node, selected], Connection::between);
    let has_numbers = target.is_number(network) || network.node(selected).states.is_empty();
    if has_numbers || findings.is_forced(selected) || is_known(network, findings, target.node) {
        return Agenda::of([paths, separated]);
    }
    Agenda::of([paths, outcomes(target, selected), separated])
}

/// Whether two nodes are d-separated, and why
#[derive(clap::Args)]
struct IndependentArgs {
    /// One node
    x: String,
    /// The other node; without it, list every node that is independent of X, and X's Markov blanket
    y: Option<String>,
    /// The nodes whose states are known
    #[arg(long, value_name = "A,B")]
    given: Vec<String>,
}

impl Arguments for IndependentArgs {
    fn nodes(&self) -> Vec<String> {
        std::iter::once(&self.x).chain(&self.y).cloned().collect()
    }

    fn other_nodes(&self) -> &[String] {
        &self.given
    }

    fn needs_numbers(&self) -> bool {
        false
    }

    fn run(&self, inputs: &Inputs, _: &mut Conditioned) -> anyhow::Result<Printout> {
        let (Inputs { network, nodes, .. }, mut findings) = (inputs, inputs.findings.clone());
        let mut conditions = described(network, &findings).collect_vec();
        let lists = self.given.iter().map(|list| one_or_several(list, |name| network.find(name)));
        for node in lists.flatten_ok() {
            let node = node.map_err(usage)?;
            if !findings.is_settled(node) {
                // The graph's verdict is the same whichever state or number it is.
                let is_number = network.node(node).states.is_empty();
                findings
                    .set(node, if is_number { Finding::reading(0.0, false) } else { Finding::observed(0) });
                conditions.push(network.node(node).name.clone());
            }
        }
        if let Some(&node) = nodes.iter().find(|&&node| is_known(network, &findings, node)) {
            let name = quoted(&network.node(node).name);
            return Err(usage(format!("{name} is both asked about and given; leave it out of one")));
        }
        let printout = match nodes[..] {
            [x, y] => {
                Printout::new(vec![Box::new(Connection::between(network, &findings, [x, y]))], MAX_PATHS)
            }
            [x] if self.y.is_none() => {
                let separated = Box::new(Separated::from_node(network, &findings, x));
                Printout::new(vec![separated, Box::new(Blanket::of(network, &findings, x))], usize::MAX)
            }
            _ => return Err(usage(format!("{} is named twice; give two different nodes", quoted(&self.x)))),
        };
        Ok(Printout { conditions: Some((findings, conditions)), ..printout })
    }
}

/// The nodes that are d-separated from the query.
struct Separated {
    query: NodeId,
    nodes: Vec<NodeId>,
}

impl Separated {
    fn from_node(network: &Network, findings: &Findings, query: NodeId) -> Self {
        Self { query, nodes: separated(network, findings, query) }
    }
}

impl Answer for Separated {
    fn report(&self, wording: &Wording) -> Report {
        let (mut report, query) = (Report::default(), wording.name(self.query));
        report.say(match &self.nodes[..] {
            [] => format!("No node is independent of {query}."),
            [only] => format!("Only {} is independent of {query}.", wording.name(*only)),
            all => {
                let names = all.iter().take(wording.rows).map(|&node| wording.name(node)).join(", ");
                let more = if all.len() > wording.rows { ", …" } else { "." };
                format!("{} are independent of {query}: {names}{more}", counted(all.len(), "node"))
            }
        });
        report
    }

    fn json(&self, network: &Network) -> Value {
        json!({"separated": names(network, &self.nodes)})
    }

    fn marks(&self, _: &Network, _: &Findings) -> Marks {
        Marks::on(self.nodes.iter().copied(), Mark::new(Role::Muted, '⊥'), "independent")
    }

    fn rows_in_panel(&self, height: usize, _: usize) -> usize {
        fifth_of_panel(height)
    }
}

impl Answer for Connection {
    fn report(&self, wording: &Wording) -> Report {
        let (mut report, [from, to]) = (Report::default(), self.ends.map(|end| wording.name(end)));
        let (verdict, reason) = match (self.is_independent(), self.paths.len()) {
            (false, _) => ("can depend on each other", "a path is open"),
            (true, 0) => ("are independent", "no path joins them"),
            (true, 1) if self.complete => ("are independent", "their one path is blocked"),
            (true, _) => ("are independent", "every path is blocked"),
        };
        let verdict = Rich::new(format!("{from} and {to} {verdict}"), Role::Strong);
        report.say(verdict.and(format!(": {reason}."), Role::Plain));
        for end in self.ends {
            if wording.findings.get(end).is_some() && !wording.findings.is_forced(end) {
                report.aside(format!("That is without the evidence on {}.", wording.name(end)));
            }
        }
        let explains_away =
            |path: &Path| path.is_open() && path.junctions.iter().any(|at| at.opened_by.is_some());
        let first_to_explain_away = self.paths.iter().position(explains_away);
        for (at, path) in self.paths.iter().enumerate().take(wording.rows) {
            let mut text = vec![route(wording, path)];
            text.extend(reasons(wording, path).into_iter().map(Rich::from));
            if first_to_explain_away == Some(at) {
                text.push("One cause can explain away the other.".into());
            }
            report.gap().passage(text, Link { edges: path.edges.clone(), ..Link::default() });
        }
        count_unlisted(wording, self, &mut report);
        report
    }

    fn json(&self, network: &Network) -> Value {
        json!({
            "independent": self.is_independent(),
            "paths": self.paths.iter().map(|path| path_json(network, path)).collect_vec(),
            "all_paths_listed": self.complete,
        })
    }

    fn question(&self, wording: &Wording) -> Option<Question> {
        let [from, to] = self.ends.map(|end| wording.name(end));
        let known =
            wording.findings.nodes().filter(|node| !self.ends.contains(node)).map(|node| wording.name(node));
        let known = match in_prose(known, "and") {
            none if none.is_empty() => "no evidence".into(),
            nodes => format!("evidence on {nodes}"),
        };
        let mut given = Report::default();
        // Open paths come first in `paths`, which would give the answer away.
        for path in self.paths.iter().take(MOST_REASONS).sorted_by_key(|path| (path.nodes.len(), &path.nodes))
        {
            // What decides a path is its first block, or else its colliders.
            let block = path.cut.or(path.blocks().next().map(|at| at.node));
            let is_collider =
                |node| path.junctions.iter().any(|at| at.node == node && at.shape == Shape::Collider);
            given.say(arrows(wording, path, |node| block.map_or(is_collider(node), |block| block == node)));
        }
        if self.paths.len() > MOST_REASONS || !self.complete {
            given.aside("and more paths");
        }
        let options = ["independent", "not independent"].map(String::from).into();
        let hint = "Evidence blocks a chain or a fork. Where arrows meet, the path is open only with evidence there or below.";
        let prompt = format!("With {known}, are {from} and {to} independent or not?");
        Some(Question::choice(prompt, options, usize::from(!self.is_independent())).given(given).hint(hint))
    }

    /// Lights the open path or, if there is none, marks what blocks the others.
    fn marks(&self, _: &Network, _: &Findings) -> Marks {
        if let Some(path) = self.paths.first().filter(|path| path.is_open()) {
            let junctions = path.junctions.iter().map(|junction| junction.node);
            let marks = Marks::on(junctions, Mark::new(Role::Warning, '○'), "on the path");
            return Marks { edges: path.edges.iter().copied().collect(), ..marks };
        }
        let first_block = |path: &Path| path.cut.or(path.blocks().next().map(|at| at.node));
        Marks::on(self.paths.iter().filter_map(first_block), Mark::new(Role::Red, '✗'), "blocks a path")
    }

    fn rows_in_panel(&self, height: usize, _: usize) -> usize {
        (height.saturating_sub(2 * AROUND_A_LIST) / LINES_A_PATH).max(1)
    }
}

fn path_json(network: &Network, path: &Path) -> Value {
    let name = |node: NodeId| &network.node(node).name;
    let block = |junction: &Junction| json!({"node": name(junction.node), "shape": junction.shape.name()});
    let opening =
        |junction: &Junction| Some(json!({"node": name(junction.node), "by": name(junction.opened_by?)}));
    json!({
        "nodes": names(network, &path.nodes),
        "open": path.is_open(),
        "blocked_at": path.blocks().map(block).collect_vec(),
        "open_colliders": path.junctions.iter().filter_map(opening).collect_vec(),
        "cut_at": path.cut.map(name),
    })
}

fn count_unlisted(wording: &Wording, connection: &Connection, report: &mut Report) {
    match (connection.complete, connection.paths.len().saturating_sub(wording.rows)) {
        (true, 0) => {}
        (true, unlisted) => wording.rest_of_list(report, format!("and {}", counted(unlisted, "more path"))),
        (false, 0) => wording.rest_of_list(report, "Only the shortest paths are listed.".into()),
        (false, unlisted) => {
            wording.rest_of_list(report, format!("and at least {}", counted(unlisted, "more path")))
        }
    }
}

/// `Open: Burglary → Alarm ← Earthquake`
fn route(wording: &Wording, path: &Path) -> Rich {
    let lead =
        if path.is_open() { Rich::new("Open: ", Role::Good) } else { Rich::new("Blocked: ", Role::Red) };
    lead.then(&arrows(wording, path, |_| false))
}

fn arrows(wording: &Wording, path: &Path, is_lit: impl Fn(NodeId) -> bool) -> Rich {
    let mut line = Rich::from(wording.name(path.nodes[0]));
    let skipped = LONGEST_PATH / 2..path.nodes.len().saturating_sub(LONGEST_PATH / 2);
    for (at, (&node, &(_, child))) in (1..).zip(path.nodes[1..].iter().zip(&path.edges)) {
        let arrow = if child == node { " → " } else { " ← " };
        if !skipped.contains(&at) {
            line = line
                .and(arrow, Role::Muted)
                .and(wording.name(node), if is_lit(node) { Role::Lit } else { Role::Plain });
        } else if at == skipped.start {
            line.push(format!("{arrow}({})", counted(skipped.len(), "node")), Role::Muted);
        }
    }
    line
}

/// What blocks a path; or what opens its colliders; or, on a short one, why it was never blocked.
fn reasons(wording: &Wording, path: &Path) -> Vec<String> {
    if let Some(node) = path.cut {
        return vec![format!("The intervention on {} cuts the edge into it.", wording.name(node))];
    }
    let is_short = path.junctions.len() <= if wording.is_roomy() { MOST_REASONS } else { 1 };
    let is_telling = |junction: &&Junction| {
        if path.is_open() { junction.shape == Shape::Collider || is_short } else { !junction.open }
    };
    let telling = path.junctions.iter().filter(is_telling).collect_vec();
    let mut reasons =
        telling.iter().take(MOST_REASONS).map(|junction| reason(wording, junction)).collect_vec();
    if telling.len() > MOST_REASONS {
        let what = if path.is_open() { "more open collider" } else { "more block" };
        reasons.push(format!("It has {}.", counted(telling.len() - MOST_REASONS, what)));
    }
    reasons
}

fn reason(wording: &Wording, junction: &Junction) -> String {
    let (name, shape) = (wording.name(junction.node), junction.shape.name());
    match (junction.shape, junction.opened_by) {
        (Shape::Collider, None) => {
            format!("The arrows meet at {name} (a collider), with no evidence on it or below it.")
        }
        (_, Some(node)) if node == junction.node => {
            format!("The arrows meet at {name} (a collider), and evidence on it opens the path.")
        }
        (_, Some(node)) => format!(
            "The arrows meet at {name} (a collider), and the evidence on {} opens the path.",
            wording.name(node)
        ),
        _ if junction.open => format!("{name} is unknown, so the {shape} through it is open."),
        _ => format!("{name} is known, which blocks the {shape}."),
    }
}
