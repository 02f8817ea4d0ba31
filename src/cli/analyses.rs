//! The subcommands that the analyses declare, such as `explain` and `mpe`.

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{ArgMatches, Args, FromArgMatches};
use itertools::Itertools;
use serde_json::{Map, Value};

use super::console::Console;
use super::inputs::{self, FindingArgs, NETWORK_HELP};
use crate::analysis::beliefs::{UNDER_PLAN, described, given};
use crate::analysis::{
    ANALYSES, AnalysisSubcommand, Arguments, CommandLine, Conditioned, Inputs, Printout, best_so_far,
};
use crate::model::Model;
use crate::platform;

/// The arguments of whichever of them was given.
pub struct AnalysisArgs {
    network: PathBuf,
    own: Box<dyn Arguments>,
    findings: FindingArgs,
}

#[derive(clap::Args)]
struct NetworkArg {
    #[arg(help = NETWORK_HELP)]
    network: PathBuf,
}

fn subcommands() -> impl Iterator<Item = &'static AnalysisSubcommand> {
    ANALYSES.iter().filter_map(|analysis| match &analysis.command_line {
        CommandLine::Subcommand(subcommand) => Some(subcommand),
        _ => None,
    })
}

impl clap::Subcommand for AnalysisArgs {
    fn augment_subcommands(cli: clap::Command) -> clap::Command {
        cli.subcommands(subcommands().sorted_by_key(|own| own.help_order).map(|own| {
            let command = (own.arguments)(NetworkArg::augment_args(clap::Command::new(own.name)));
            FindingArgs::augment_args(command)
        }))
    }

    fn augment_subcommands_for_update(cli: clap::Command) -> clap::Command {
        Self::augment_subcommands(cli)
    }

    fn has_subcommand(name: &str) -> bool {
        subcommands().any(|own| own.name == name)
    }
}

impl FromArgMatches for AnalysisArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let found = subcommands().find_map(|own| Some((own.parse, matches.subcommand_matches(own.name)?)));
        let (parse, matches) = found.ok_or_else(|| clap::Error::new(ErrorKind::InvalidSubcommand))?;
        let NetworkArg { network } = NetworkArg::from_arg_matches(matches)?;
        Ok(Self { network, own: parse(matches)?, findings: FindingArgs::from_arg_matches(matches)? })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

pub fn run(args: AnalysisArgs, console: &Console) -> anyhow::Result<()> {
    let mut inputs = inputs::read_reaching(
        &args.network,
        &args.own.nodes(),
        args.own.other_nodes(),
        &args.findings,
        if args.own.needs_numbers() { Model::compile } else { Model::compile_structure },
        console,
    )?;
    let asked = args.own.under_plan(&inputs);
    if let Some(asked) = &asked {
        console.follow_plan(&mut inputs, asked)?;
    }
    let mut interrupt = None;
    let printout = console.solve_or(args.own.way_round(), &inputs, |engine| {
        let progress = engine.progress;
        let printout;
        (printout, interrupt) =
            platform::catch_interrupt(progress.cancel_flag(), || compute(&*args.own, &inputs, engine))?;
        match interrupt.and(progress.best().take()) {
            Some(best) => Ok(Printout::new(vec![best_so_far(best)], usize::MAX)),
            None => printout,
        }
    });
    let printed = printout.and_then(|printout| print(printout, inputs, asked.is_some(), console));
    if let Some(interrupt) = interrupt {
        interrupt.obey()?;
    }
    printed
}

fn compute(arguments: &dyn Arguments, inputs: &Inputs, engine: &mut Conditioned) -> anyhow::Result<Printout> {
    let mut printout = arguments.run(inputs, engine)?;
    for analysis in ANALYSES {
        if let CommandLine::ExplainSection(section) = analysis.command_line
            && let Some(target) = printout.explained
        {
            printout.answers.push(section(target, printout.rows).run(engine)?);
        }
    }
    Ok(printout)
}

fn print(
    printout: Printout,
    mut inputs: Inputs,
    is_under_plan: bool,
    console: &Console,
) -> anyhow::Result<()> {
    let Printout { answers, rows, conditions, first_keys, .. } = printout;
    if console.json {
        let mut object: Map<_, _> = first_keys.iter().map(|&key| (key.into(), Value::Null)).collect();
        for answer in answers {
            if let Value::Object(members) = answer.json(&inputs.network) {
                object.extend(members);
            }
        }
        return console.print_json(&object);
    }
    let mut report = given(
        described(&inputs.network, &inputs.findings).filter(|said| is_under_plan || said != UNDER_PLAN),
    );
    if let Some((findings, conditions)) = conditions {
        (inputs.findings, report) = (findings, given(conditions));
    }
    for answer in answers {
        report.section(answer.report(&console.wording(&inputs, rows)));
    }
    console.print(&report)
}
