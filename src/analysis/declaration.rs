//! What an analysis declares, which is all that the explorer and the command line know of it.

use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::Arc;

use clap::ArgMatches;
use itertools::Itertools;
use serde_json::{Value, json};

use super::conditioning::{Conditioned, TargetState};
use super::marks::Marks;
use super::practice::Question;
use super::wording::Wording;
use crate::infer::InferError;
use crate::model::{Findings, Network, NodeId};
use crate::report::Report;
use crate::text::names::one_or_several;

/// The most rows that a list in the panel ever has.
pub const MAX_LISTED: usize = 500;
/// The one view that is a tab of its own. All the others are views of the Why tab.
pub const DECIDE_TAB: &str = "Decide";

pub struct Analysis {
    /// The title of its view in the explorer. Analyses that give the same title are sections of one view.
    pub view: &'static str,
    /// What it answers, in plain words that fit 40 cells. That of a view's first section heads the view.
    pub question: &'static str,
    /// Whether it is about the query. Showing it then pins one, and `why.state` changes the state it follows.
    pub about_query: bool,
    /// What it shows for what is selected.
    pub agenda: fn(&Selection) -> Agenda,
    /// Its commands in the explorer.
    pub commands: &'static [ViewCommand],
    pub command_line: CommandLine,
}

/// A result, which both front ends show as one section.
pub trait Answer: Send {
    fn report(&self, wording: &Wording) -> Report;

    /// An object, whose members join those of the other sections of a subcommand.
    fn json(&self, _network: &Network) -> Value {
        json!({})
    }

    fn marks(&self, _network: &Network, _findings: &Findings) -> Marks {
        Marks::default()
    }

    /// What practice asks before it shows this.
    fn question(&self, _wording: &Wording) -> Option<Question> {
        None
    }

    /// Whether the work on it has ended.
    fn is_final(&self) -> bool {
        true
    }

    /// How long its list may be in a panel of `height` lines, of which earlier sections have `used` some.
    fn rows_in_panel(&self, _height: usize, _used: usize) -> usize {
        MAX_LISTED
    }
}

type Compute = dyn Fn(&mut Conditioned) -> Result<Box<dyn Answer>, InferError> + Send + Sync;

/// A function with its subject, such as a node, ready to give an [`Answer`] for any findings.
#[derive(Clone)]
pub struct Computation {
    /// The explorer keeps the last answer under each name, to show dimmed until the next arrives.
    pub name: &'static str,
    /// Whether it takes inference, or only the graph.
    pub needs_numbers: bool,
    /// Whether it stays in view when another section has the panel to itself.
    pub is_headline: bool,
    /// Whether the explorer shows it only with the details, or when it has the panel to itself.
    pub is_detail: bool,
    /// The decisions and utilities that it may be about, if it runs under the best plan. Otherwise it takes the
    /// network as it is.
    pub under_plan: Option<Vec<NodeId>>,
    /// Whether it asks under other findings, which may each have another best plan.
    finds_own_plan: bool,
    /// As text, so that subjects of any type can be compared.
    subject: String,
    compute: Arc<Compute>,
}

impl PartialEq for Computation {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.subject == other.subject && self.under_plan == other.under_plan
    }
}

impl Computation {
    pub fn new<S: Clone + Debug + Send + Sync + 'static, A: Answer + 'static>(
        name: &'static str,
        subject: S,
        compute: fn(&mut Conditioned, S) -> Result<A, InferError>,
    ) -> Self {
        Self {
            name,
            needs_numbers: true,
            is_headline: false,
            is_detail: false,
            under_plan: None,
            finds_own_plan: false,
            subject: format!("{subject:?}"),
            compute: Arc::new(move |engine| Ok(Box::new(compute(engine, subject.clone())?))),
        }
    }

    /// One that the graph alone answers. It does not wait for the posteriors.
    pub fn on_graph<S: Copy + Debug + Send + Sync + 'static, A: Answer + 'static>(
        name: &'static str,
        subject: S,
        compute: fn(&Network, &Findings, S) -> A,
    ) -> Self {
        let on_engine = Self::new(name, (subject, compute), |engine, (subject, compute)| {
            Ok(compute(engine.network, engine.findings, subject))
        });
        Self { needs_numbers: false, subject: format!("{subject:?}"), ..on_engine }
    }

    pub fn into_headline(self) -> Self {
        Self { is_headline: true, ..self }
    }

    pub fn into_detail(self) -> Self {
        Self { is_detail: true, ..self }
    }

    pub fn with_own_plan(self) -> Self {
        Self { finds_own_plan: true, ..self }
    }

    pub fn run(&self, engine: &mut Conditioned) -> Result<Box<dyn Answer>, InferError> {
        match self.under_plan.as_ref().filter(|_| !self.finds_own_plan) {
            Some(asked) => engine.under_plan(asked, &*self.compute),
            None => (self.compute)(engine),
        }
    }
}

/// What the user has picked out in the explorer.
pub struct Selection<'a> {
    pub network: &'a Network,
    pub findings: &'a Findings,
    pub selected: NodeId,
    /// The state of the query that is being followed. There is none if every node is observed.
    pub target: Option<TargetState>,
    /// Whether the user set the query. Otherwise it follows the selected node.
    pub is_query_pinned: bool,
    /// The nodes that [`Action::ToggleNode`] has chosen.
    pub chosen: Vec<NodeId>,
    /// Gives the keyboard key that runs a command, for advice on what to press.
    pub key: &'a dyn Fn(&str) -> String,
}

impl Selection<'_> {
    /// The decisions and utilities that are picked out for `analysis`. A view of the whole network has none.
    pub fn picked(&self, analysis: &Analysis) -> Vec<NodeId> {
        let is_whole = analysis.commands.iter().any(|command| command.action == Action::ShowWhole);
        let nodes =
            self.chosen.iter().copied().chain([self.selected]).chain(self.target.map(|target| target.node));
        nodes.filter(|&node| !is_whole && !self.network.node(node).is_chance()).collect()
    }

    /// The target, unless the query is a number.
    pub fn target_state(&self) -> Option<TargetState> {
        self.target.filter(|target| !target.is_number(self.network))
    }
}

/// What a view shows: the answers of its computations, and then some advice.
#[derive(Clone, Default, PartialEq)]
pub struct Agenda {
    pub computations: Vec<Computation>,
    pub advice: Option<String>,
}

impl Agenda {
    pub fn of(computations: impl IntoIterator<Item = Computation>) -> Self {
        Self { computations: computations.into_iter().collect(), advice: None }
    }

    pub fn advising(self, advice: impl Into<String>) -> Self {
        Self { advice: Some(advice.into()), ..self }
    }
}

/// A command of the explorer, with its name in the settings, its default keys and its line of help.
pub struct ViewCommand {
    pub name: &'static str,
    pub keys: &'static str,
    pub help: &'static str,
    /// Other words by which the palette finds it.
    pub words: &'static str,
    pub action: Action,
}

impl ViewCommand {
    pub const fn new(name: &'static str, keys: &'static str, help: &'static str, action: Action) -> Self {
        Self { name, keys, help, words: "", action }
    }

    pub const fn words(self, words: &'static str) -> Self {
        Self { words, ..self }
    }

    pub const fn show(name: &'static str, keys: &'static str, help: &'static str) -> Self {
        Self::new(name, keys, help, Action::Show)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// Shows the analysis's view.
    Show,
    /// Shows a view of the whole network, which therefore has no place in a node's menu.
    ShowWhole,
    /// Shows it, and gives the whole panel to the computation of this name.
    Expand(&'static str),
    /// Follows the next state of the query.
    NextState,
    /// Shows the view, and adds the selected node to the chosen ones or drops it.
    ToggleNode,
    /// Drops all the chosen nodes.
    ClearNodes,
}

pub enum CommandLine {
    Subcommand(AnalysisSubcommand),
    /// A section of `explain`, for its target and the most rows that it lists.
    ExplainSection(fn(TargetState, usize) -> Computation),
    /// It has no subcommand or section of its own.
    None,
}

/// A subcommand that takes a network, the analysis's own arguments, and findings.
pub struct AnalysisSubcommand {
    pub name: &'static str,
    /// `--help` lists the analyses' subcommands by this.
    pub help_order: u8,
    /// Adds the arguments, whose doc comment is the subcommand's line of help.
    pub arguments: fn(clap::Command) -> clap::Command,
    pub parse: fn(&ArgMatches) -> Result<Box<dyn Arguments>, clap::Error>,
}

impl CommandLine {
    pub const fn subcommand<A: Arguments + clap::Args + 'static>(name: &'static str, help_order: u8) -> Self {
        let parse = |matches: &ArgMatches| Ok(Box::new(A::from_arg_matches(matches)?) as Box<dyn Arguments>);
        Self::Subcommand(AnalysisSubcommand { name, help_order, arguments: A::augment_args, parse })
    }
}

/// A subcommand's own arguments.
pub trait Arguments {
    /// Those that name nodes, which become [`Inputs::nodes`].
    fn nodes(&self) -> Vec<String> {
        Vec::new()
    }

    /// Those that name further nodes, which a network that repeats in time must be unrolled to reach.
    fn other_nodes(&self) -> &[String] {
        &[]
    }

    /// Whether it takes inference, or only the graph.
    fn needs_numbers(&self) -> bool {
        true
    }

    /// The nodes that it is about, if it runs under the best plan. Otherwise it takes the network as it is.
    fn under_plan(&self, inputs: &Inputs) -> Option<Vec<NodeId>> {
        let others = self
            .other_nodes()
            .iter()
            .flat_map(|list| one_or_several(list, |name| inputs.network.find(name)))
            .flatten();
        Some(inputs.nodes.iter().copied().chain(inputs.query).chain(others).collect())
    }

    /// What to try, besides more memory, if it does not fit.
    fn way_round(&self) -> Option<&'static str> {
        None
    }

    fn run(&self, inputs: &Inputs, engine: &mut Conditioned) -> anyhow::Result<Printout>;
}

/// The network, nodes and findings that a command line gives.
pub struct Inputs {
    pub file: PathBuf,
    pub network: Arc<Network>,
    pub findings: Findings,
    /// The nodes named, in the order given and each once.
    pub nodes: Vec<NodeId>,
    /// The first node named, or else the scenario's query.
    pub query: Option<NodeId>,
}

impl Inputs {
    /// The nodes named, or else all of them, in file order.
    pub fn nodes_or_all(&self) -> Vec<NodeId> {
        if self.nodes.is_empty() {
            self.network.ids().collect()
        } else {
            self.nodes.iter().copied().sorted().collect()
        }
    }

    /// The nodes named, in the order given, or else the chance nodes.
    pub fn nodes_or_chance(&self) -> Vec<NodeId> {
        if self.nodes.is_empty() { self.network.chance_nodes().collect() } else { self.nodes.clone() }
    }
}

/// What a subcommand prints.
pub struct Printout {
    pub answers: Vec<Box<dyn Answer>>,
    /// The most rows in one list.
    pub rows: usize,
    /// The findings that the answers are under and each in words, if they are not those of the [`Inputs`].
    pub conditions: Option<(Findings, Vec<String>)>,
    /// The target for which each [`CommandLine::ExplainSection`] is to follow the answers.
    pub explained: Option<TargetState>,
    /// Keys that come first in the JSON, in this order. The rest follow in the order of the sections.
    pub first_keys: &'static [&'static str],
}

impl Printout {
    pub fn new(answers: Vec<Box<dyn Answer>>, rows: usize) -> Self {
        Self { answers, rows, conditions: None, explained: None, first_keys: &[] }
    }
}
