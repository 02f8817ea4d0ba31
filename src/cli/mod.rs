//! The command line: its arguments, and a file for each subcommand.

mod advice;
mod analyses;
mod case_layout;
mod cases;
mod check;
mod coins;
mod conjugate;
mod console;
mod convert;
mod draw;
mod exercise;
mod explore;
mod fit;
mod format;
mod gaussian;
mod inputs;
mod learn;
mod print;
mod query;
mod sample;
mod score;
mod steps;
mod track;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::console::{CommonArgs, Console};
use crate::platform;
use crate::text::cells::printable;
use crate::text::names::quoted;
use crate::usage::{UsageError, usage};

/// Explore Bayesian inference in the terminal. With no command, the explorer opens.
#[derive(Parser)]
#[command(name = "bayescope", version, max_term_width = 110)]
#[command(override_usage = "bayescope [OPTIONS] [NETWORK]\n       bayescope <COMMAND> [OPTIONS]")]
struct Cli {
    #[command(subcommand)]
    command: Option<CliCommand>,
    #[command(flatten)]
    explore: explore::ExploreArgs,
    #[command(flatten)]
    common: CommonArgs,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Posterior probabilities, given findings
    Query(query::QueryArgs),
    /// The working of an answer, step by step: sums, samples, trees and filters
    Steps(steps::StepsArgs),
    /// A fresh exercise, to practise on or to hand out
    Exercise(exercise::ExerciseArgs),
    #[command(flatten)]
    Analysis(analyses::AnalysisArgs),
    /// Follow a series through a network that repeats in time: filter, predict, smooth or decode
    Track(track::TrackArgs),
    /// Validate a network and give its size
    Check(check::CheckArgs),
    /// Write a network in another format
    Convert(convert::ConvertArgs),
    /// Draw the graph with its beliefs, as SVG, TikZ or DOT
    Draw(draw::DrawArgs),
    /// Draw cases from a network, as CSV
    Sample(sample::SampleArgs),
    /// Learn a network's tables from data
    Fit(fit::FitArgs),
    /// Learn a whole network from a table: its nodes, edges and tables
    Learn(learn::LearnArgs),
    /// How well a network accounts for some cases, and predicts a node from the rest
    Score(score::ScoreArgs),
    /// Histograms of the share of heads, as the number of tosses grows
    Coins(coins::CoinsArgs),
    /// Condition a multivariate Gaussian
    Gaussian(gaussian::GaussianArgs),
    /// Update a conjugate prior with observations
    Conjugate(conjugate::ConjugateArgs),
    /// Print shell completions, the man page, the example config and more
    Print(print::PrintArgs),
}

/// Does what the process's arguments ask. This is the only place where errors become exit codes.
pub fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    let closed_pipe = |cause: &io::Error| cause.kind() == io::ErrorKind::BrokenPipe;
    if error.chain().any(|cause| cause.downcast_ref().is_some_and(closed_pipe)) {
        return ExitCode::SUCCESS;
    }
    // If stderr is gone too, the exit code is all that is left to say it with.
    let _ = writeln!(io::stderr(), "error: {}", printable(&format!("{error:#}")));
    ExitCode::from(if error.is::<UsageError>() { 2 } else { 1 })
}

fn run() -> anyhow::Result<()> {
    platform::survive_file_size_limit()?;
    let cli = Cli::try_parse();
    if !cli.as_ref().is_ok_and(|cli| cli.command.is_some())
        && let Some(slip) = misspelled_command()
    {
        return Err(slip);
    }
    let Cli { command, explore, common } = cli.unwrap_or_else(|error| error.exit());
    let console = &Console::new(common)?;
    if console.writes_document() && matches!(command, None | Some(CliCommand::Print(_))) {
        return Err(usage(
            "--format is for a command that answers, as in: bayescope query burglary --format markdown",
        ));
    }
    let Some(command) = command else { return explore::run(explore, console) };
    if explore.is_given() {
        return Err(usage(
            "the network and its findings go after the command, as in: bayescope query burglary -e Alarm=true",
        ));
    }
    let outcome = dispatch(command, console).map_err(|error| advice::with_advice(error, None));
    console.finish()?;
    outcome.map_err(|error| match (error.downcast_ref(), console.encoding_note.get()) {
        (Some(UsageError(cause)), Some(note)) if !cause.is_ascii() => usage(format!("{cause} ({note})")),
        _ => error,
    })
}

fn dispatch(command: CliCommand, console: &Console) -> anyhow::Result<()> {
    match command {
        CliCommand::Query(args) => query::run(args, console),
        CliCommand::Steps(args) => steps::run(args, console),
        CliCommand::Exercise(args) => exercise::run(args, console),
        CliCommand::Analysis(args) => analyses::run(args, console),
        CliCommand::Track(args) => track::run(args, console),
        CliCommand::Check(args) => check::run(args, console),
        CliCommand::Convert(args) => convert::run(args, console),
        CliCommand::Draw(args) => draw::run(args, console),
        CliCommand::Sample(args) => sample::run(args, console),
        CliCommand::Fit(args) => fit::run(args, console),
        CliCommand::Learn(args) => learn::run(args, console),
        CliCommand::Score(args) => score::run(args, console),
        CliCommand::Coins(args) => coins::run(args, console),
        CliCommand::Gaussian(args) => gaussian::run(args, console),
        CliCommand::Conjugate(args) => conjugate::run(args, console),
        CliCommand::Print(args) => print::run(args, Cli::command(), console),
    }
}

/// The parser takes a slip in a command's name for the name of a network, so it offers no fix.
fn misspelled_command() -> Option<anyhow::Error> {
    let typed = std::env::args_os().nth(1)?.into_string().ok().filter(|typed| !Path::new(typed).exists())?;
    let cli = Cli::command();
    let mut names = cli.get_subcommands().map(|command| command.get_name());
    let meant = names.find(|name| strsim::osa_distance(name, &typed) == 1)?;
    Some(usage(format!("{} is no command or file; did you mean {}?", quoted(&typed), quoted(meant))))
}
