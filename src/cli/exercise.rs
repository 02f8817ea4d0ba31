//! `exercise`: a fresh problem, to work in the explorer or to hand out.

use serde_json::json;

use super::console::Console;
use super::explore::{blank_launch, has_terminal};
use crate::analysis::exercise::{Exercise, Problem, SEEDS, Topic};
use crate::report::{Align, Report, Table};
use crate::tui::{self, Launch};
use crate::usage::usage;

#[derive(clap::Args)]
pub struct ExerciseArgs {
    /// What to practise; without it, the topics are listed
    #[arg(ignore_case = true)]
    topic: Option<Topic>,
    /// Write the key: the sheet, and then the working
    #[arg(long, requires = "topic")]
    solution: bool,
}

pub fn run(args: ExerciseArgs, console: &Console) -> anyhow::Result<()> {
    let Some(topic) = args.topic else { return list_topics(console) };
    let seed = console.seed.unwrap_or_else(|| console.seed() % SEEDS);
    let (exercise, digits) = (Exercise::new(topic, seed), console.theme.digits);
    if console.json && args.solution {
        Err(usage(
            "a key is a document; leave out --json, or pass the exercise's `network` to `steps --json`",
        ))
    } else if console.json {
        let [name, story, question] = exercise.words();
        let mut answer =
            json!({"topic": topic.name(), "seed": seed, "name": name, "story": story, "question": question});
        if let Problem::Network(problem) = &exercise.problem {
            (answer["instructions"], answer["network"]) = (json!(problem.instructions), json!(problem.text));
        }
        console.print_json(&answer)
    } else if args.solution {
        console.print_spaced(exercise.key(digits)?)
    } else if console.format.is_some() || !has_terminal(console) {
        console.print_spaced(exercise.sheet(digits))
    } else {
        tui::run(&console.config, Launch { exercise: Some(exercise), ..blank_launch(console) })
    }
}

fn list_topics(console: &Console) -> anyhow::Result<()> {
    if console.json {
        return console
            .print_json(&json!({"topics": Vec::from_iter(Topic::all().iter().map(|topic| topic.name()))}));
    }
    let (mut report, mut table) =
        (Report::default(), Table::new([("topic", Align::Left), ("asks for", Align::Left)]));
    for topic in Topic::all() {
        table.row([topic.name(), topic.summary()]);
    }
    report.table(table).say(
        "`bayescope exercise TOPIC` opens one in practice mode, and `--seed N` repeats it. `--format latex` or \
         `--format markdown` writes a sheet, and `--solution` its key.",
    );
    console.print_spaced(report)
}
