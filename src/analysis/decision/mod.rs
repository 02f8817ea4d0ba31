//! What explains a decision: the plan in words, its working, the value of information, and how firm it is.

mod firmness;
mod information;
mod options;
mod plan;
mod reduced;
mod rollback;
mod rules;
mod stages;
#[cfg(test)]
mod tests;
mod thresholds;
mod tree;
mod tree_lines;
mod worth;

use std::num::NonZeroUsize;

use anyhow::ensure;

use self::firmness::Firmness;
use self::options::UtilitySums;
use self::plan::BestPlan;
pub use self::plan::plan_in_a_line;
pub use self::rollback::TREE;
pub use self::tree::{Tree, levels};
use self::worth::{Ranking, Workings};
use super::conditioning::Conditioned;
use super::declaration::{
    Action, Agenda, Analysis, Answer, Arguments, CommandLine, Computation, DECIDE_TAB, Inputs, Printout,
    Selection, ViewCommand,
};
use crate::model::NodeId;

const NO_DECISION: &str = "This network has no decision. To give it one, add a node with `options` \
    and a node with a `utility`, as in the oil example.";

pub const ANALYSIS: Analysis = Analysis {
    view: DECIDE_TAB,
    question: "Which choice is best?",
    about_query: false,
    agenda,
    commands: &[
        ViewCommand::new("why.decide", "", "Decide: expected utilities and the value of information", Action::ShowWhole)
            .words("decision utility payoff maximum expected MEU VPI EVPI VOI value of perfect information influence diagram"),
        ViewCommand::new("why.worth", "", "Work out what seeing this node first is worth", Action::Expand("worth")),
        ViewCommand::new("why.firmness", "", "Find how far its numbers can move before the plan changes", Action::Expand("firmness"))
            .words("how firm threshold break-even robust"),
    ],
    command_line: CommandLine::subcommand::<DecideArgs>("decide", 4),
};

fn agenda(selection: &Selection) -> Agenda {
    if !selection.network.has_decisions() {
        return Agenda::default().advising(NO_DECISION);
    }
    let sums = |engine: &mut Conditioned, ()| Ok(UtilitySums(BestPlan::new(engine)?.first));
    let firmness = |engine: &mut Conditioned, node| Firmness::new(engine, node, None, None);
    Agenda::of([
        Computation::new("choice", (), |engine, ()| BestPlan::new(engine)),
        Computation::new("value of information", (), |engine, ()| Ranking::new(engine)).into_detail(),
        Computation::new("worth", selection.selected, Workings::of_node).into_detail(),
        Computation::new("firmness", selection.selected, firmness).into_detail(),
        Computation::new("sums", (), sums).into_detail(),
    ])
    .advising(format!("Press {} to work it out as a decision tree.", (selection.key)("steps.next")))
}

/// The best plan, the value of information, and how firm the plan is
#[derive(clap::Args)]
struct DecideArgs {
    /// Find the values of this node's probabilities or payoffs at which the plan changes
    #[arg(long, value_name = "NODE")]
    vary: Option<String>,
    /// Vary only this row of its table, named by its parents' states
    #[arg(long, value_name = "A,B", requires = "vary", allow_hyphen_values = true)]
    row: Option<String>,
    /// Vary only the probability of this state
    #[arg(long, requires = "vary", allow_hyphen_values = true)]
    state: Option<String>,
    /// How many rows each list shows; JSON has every option and node regardless
    #[arg(long, value_name = "N", default_value = "20")]
    top: NonZeroUsize,
}

impl Arguments for DecideArgs {
    fn nodes(&self) -> Vec<String> {
        self.vary.iter().cloned().collect()
    }

    fn under_plan(&self, _: &Inputs) -> Option<Vec<NodeId>> {
        None
    }

    fn run(&self, inputs: &Inputs, engine: &mut Conditioned) -> anyhow::Result<Printout> {
        let Inputs { file, network, .. } = inputs;
        ensure!(
            network.has_decisions() || network.utilities().next().is_some(),
            "{}: {NO_DECISION}",
            file.display()
        );
        let plan = BestPlan::new(engine)?;
        let answers: Vec<Box<dyn Answer>> = if let [node] = inputs.nodes[..] {
            let (row, state) =
                firmness::named_cell(network, node, self.row.as_deref(), self.state.as_deref())?;
            vec![Box::new(plan), Box::new(Firmness::new(engine, node, row, state)?)]
        } else {
            let (ranking, sums) = (Ranking::new(engine)?, UtilitySums(plan.first.clone()));
            let workings = ranking.workings(self.top.get());
            let sums = sums
                .0
                .as_ref()
                .is_some_and(|options| options.has_sums())
                .then(|| Box::new(sums) as Box<dyn Answer>);
            let rest: [Box<dyn Answer>; 2] = [Box::new(ranking), Box::new(workings)];
            [Box::new(plan) as Box<dyn Answer>].into_iter().chain(sums).chain(rest).collect()
        };
        Ok(Printout::new(answers, self.top.get()))
    }
}
