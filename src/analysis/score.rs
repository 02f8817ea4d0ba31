//! A score in words and as JSON: the likelihood of the cases, and a node's predictions beside those of a blind guess.

use itertools::Itertools;
use serde_json::{Value, json};

use super::learning::{amount_json, weighed};
use super::structure::points;
use crate::learn::score::{HeldOut, Hits, Likelihood, Outcome, Predictions};
use crate::report::{Align, GAP, Report, Table};
use crate::text::names::listed;
use crate::text::number::{amount, counted, grouped, percent, percents_apart, significant};
use crate::text::{Rich, Role, cells};

/// A confusion matrix of more states gives way to a list of this many mistakes.
const MOST_STATES: usize = 12;
/// From this width, the accuracies have bars.
const WIDE: usize = 42;
const BAR: usize = 10;

/// `line 4`, or `lines 4, 9 and 20 more`.
fn lines<'a>(lines: impl ExactSizeIterator<Item = &'a usize>) -> String {
    format!("line{} {}", if lines.len() == 1 { "" } else { "s" }, listed(lines.map(usize::to_string)))
}

fn count(cases: f64) -> String {
    if cases.fract() == 0.0 && cases < 1e18 { grouped(cases as u64) } else { amount(cases, 3) }
}

fn loss_in_words(loss: f64) -> String {
    if loss.abs() < 1000.0 { format!("{:.3}", loss + 0.0) } else { significant(loss, 4) }
}

pub fn likelihood(Likelihood { cases, log_likelihood, impossible, bic, parameters }: &Likelihood) -> Report {
    let (mut report, all) = (Report::default(), weighed(*cases, "case"));
    report.say(match *log_likelihood {
        None => format!("The network lacks some tables, so it gives the {all} no likelihood."),
        Some(f64::NEG_INFINITY) => {
            let which = if impossible.is_empty() { "some".into() } else { lines(impossible.iter()) };
            format!("Of the {all}, the network finds {which} impossible, so the likelihood is 0.")
        }
        Some(log) => format!(
            "The log-likelihood of the {all} is {}, or {} a case.",
            points(log),
            significant(log / cases, 4)
        ),
    });
    report.say(match bic {
        Ok(bic) => format!(
            "The structure's score (BIC) is {}, with {}; higher is better.",
            points(*bic),
            counted(*parameters, "free parameter")
        ),
        Err(error) => format!("There is no BIC, since {error}."),
    });
    report
}

/// How well the node `called` so was predicted, and its confusion matrix, in about `width` cells. A document has none.
pub fn figures(predictions: &Predictions, called: &str, width: Option<usize>) -> Report {
    let mut report = Report::default();
    let title = Rich::new("Predicting ", Role::Strong).and(cells::truncate(called, 40), Role::Query);
    report.heading(title).say(match predictions.folds {
        Some((_, held_out)) => {
            let how =
                if matches!(held_out, HeldOut::Tables) { "new to its tables" } else { "it had not seen" };
            Rich::from(format!("Tested on {} {how}.", weighed(predictions.cases, "case")))
        }
        None => Rich::new(
            format!("Not held out: these {} may be its training rows.", weighed(predictions.cases, "case")),
            Role::Warning,
        ),
    });
    // The notes explain this, but a small screen shows the figures without them.
    if matches!(predictions.folds, Some((_, HeldOut::Tables))) {
        report.aside("Its edges may have seen them.");
    }
    report.gap().table(against_guess(predictions, width.is_some_and(|width| width >= WIDE)));
    if let Outcome::States(hits) = &predictions.outcome {
        let states = predictions.target.state_labels().map(String::from).collect_vec();
        report.section(confusion(hits, &states, width.unwrap_or(usize::MAX)));
    }
    report
}

fn against_guess(predictions: &Predictions, has_bars: bool) -> Table {
    let (measure, guess, values, shares) = match &predictions.outcome {
        Outcome::States(hits) => {
            let shares = [hits.right, hits.guessed_right].map(|right| right / predictions.cases);
            let guess = match hits.guesses.iter().exactly_one() {
                Ok(&state) => {
                    format!("guess {}", cells::truncate(predictions.target.state_label(state), 24))
                }
                Err(_) => "a fixed guess".into(),
            };
            ("right", guess, shares.map(percents_apart(&shares, 3)), Some(shares))
        }
        Outcome::Numbers(errors) => {
            let errors = errors.root_mean_square().map(|errors| errors.map(|error| amount(error, 3)));
            ("RMS error", "guess the mean".into(), errors.unwrap_or(["none".into(), "none".into()]), None)
        }
    };
    let shares = shares.filter(|_| has_bars);
    let is_infinite = !(predictions.impossible.is_empty() && predictions.ruled_out.is_empty());
    let losses = [
        (predictions.log_loss(), if is_infinite { "infinite" } else { "none" }),
        (predictions.log_loss_of_guess(), "none"),
    ];
    let bars = shares.map(|_| ("", Align::Left));
    let columns = [("", Align::Left), (measure, Align::Right)].into_iter().chain(bars);
    let mut table = Table::new(columns.chain([("log loss", Align::Right)]));
    for (at, (name, role)) in [("the network", Role::Strong), (&guess, Role::Plain)].into_iter().enumerate() {
        let bar = shares.map(|shares| Rich::new(cells::bar(shares[at], BAR), [Role::Query, Role::Muted][at]));
        let loss = losses[at].0.map_or(losses[at].1.into(), loss_in_words);
        let start = [Rich::new(name, role), Rich::new(&values[at], role)];
        table.row(start.into_iter().chain(bar).chain([Rich::new(loss, role)]));
    }
    table
}

/// The matrix over the states that occur. Where their names do not fit across, they are numbered.
fn confusion(Hits { confusion, .. }: &Hits, states: &[String], width: usize) -> Report {
    let used =
        confusion.keys().flat_map(|&(truth, predicted)| [truth, predicted]).sorted().dedup().collect_vec();
    let digits = confusion.values().map(|&cases| count(cases).len()).max().unwrap_or(0);
    let names = used.iter().map(|&state| cells::truncate(&states[state], 24).to_string()).collect_vec();
    let widths = names.iter().map(|name| cells::width(name));
    let across: usize = widths.clone().map(|name| name.max(digits) + GAP).sum();
    let is_numbered = widths.max().unwrap_or(0).max("actual".len()) + across > width;
    let mut report = Report::default();
    if used.is_empty() {
        return report;
    } else if used.len() > MOST_STATES || (is_numbered && 8 + used.len() * (digits.max(2) + GAP) > width) {
        return mistakes(confusion.iter().map(|(&pair, &cases)| (pair, cases)), states);
    }
    let heading =
        |(at, name): (usize, &String)| if is_numbered { (at + 1).to_string() } else { name.clone() };
    let mut table = Table::labelled(["actual".to_string()], names.iter().enumerate().map(heading));
    for (at, &truth) in used.iter().enumerate() {
        let number = Rich::new(if is_numbered { format!("{} ", at + 1) } else { String::new() }, Role::Muted);
        let cell = |&predicted: &usize| match confusion.get(&(truth, predicted)) {
            Some(&cases) => Rich::new(count(cases), if predicted == truth { Role::Good } else { Role::Red }),
            None => Rich::new("0", Role::Muted),
        };
        table.labelled_row([number.and(&names[at], Role::Plain)], used.iter().map(cell));
    }
    report
        .heading(Rich::new("Confusion", Role::Strong).and(" (columns: predicted)", Role::Muted))
        .table(table);
    report
}

fn mistakes(confusion: impl Iterator<Item = ((usize, usize), f64)>, states: &[String]) -> Report {
    let wrong = confusion.filter(|((truth, predicted), _)| truth != predicted);
    let (mut table, mut report) = (Table::labelled(["actual", "predicted"], ["cases"]), Report::default());
    let commonest = wrong.sorted_by(|a, b| b.1.total_cmp(&a.1)).take(MOST_STATES).collect_vec();
    for &((truth, predicted), cases) in &commonest {
        table.row([states[truth].clone(), states[predicted].clone(), count(cases)]);
    }
    if !commonest.is_empty() {
        report.heading("The commonest mistakes").table(table);
    }
    report
}

/// What the calibration plot or table is of.
pub fn calibration_title(predictions: &Predictions) -> Report {
    let subject = match (&predictions.outcome, predictions.calibrated_state()) {
        (Outcome::Numbers(_), _) => " (of middle ranges)".into(),
        (_, Some(state)) => {
            format!(" (chance of {})", cells::truncate(predictions.target.state_label(state), 24))
        }
        _ => " (of all states)".into(),
    };
    Report::default().heading(Rich::new("Calibration", Role::Strong).and(subject, Role::Muted)).clone()
}

/// All that is said of the predictions, with a table in place of the plot.
pub fn document(predictions: &Predictions, called: &str) -> Report {
    let mut table = Table::labelled([], ["chance given", "came true", "cases"]);
    for point in predictions.calibration() {
        table.row([percent(point.predicted, 3), percent(point.observed, 3), count(point.cases)]);
    }
    let mut report = figures(predictions, called, None);
    report.append(calibration_title(predictions)).table(table).append(notes(predictions, called));
    report
}

/// The rows that call for a word, and how the figures were made.
pub fn notes(predictions: &Predictions, called: &str) -> Report {
    let Predictions { impossible, ruled_out, outcome, .. } = predictions;
    let (mut report, called) = (Report::default(), cells::truncate(called, 40));
    let (fate, measure) = match outcome {
        Outcome::States(_) => (", which counts as wrong", "chance"),
        Outcome::Numbers(_) => ("", "density"),
    };
    let mut warn = |text: String| {
        report.say(Rich::new(text, Role::Warning));
    };
    if !impossible.is_empty() {
        warn(format!("It finds {} impossible and makes no prediction{fate}.", lines(impossible.iter())));
    }
    if !ruled_out.is_empty() {
        warn(format!("It gives the truth no chance on {}.", lines(ruled_out.iter())));
    }
    if let (None, Some(loss)) = (predictions.log_loss(), predictions.log_loss_of_possible()) {
        warn(format!("The log loss of the other cases is {}.", loss_in_words(loss)));
    }
    for (cases, lack) in [(predictions.unanswered, &*called), (predictions.undecided, "a decision")] {
        if cases > 0.0 {
            report.say(format!("Left out {} with no value for {lack}.", weighed(cases, "case")));
        }
    }
    match predictions.folds {
        Some((folds, HeldOut::Everything)) => report.aside(format!(
            "Each of {folds} parts of the cases was predicted by a network learned wholly from the rest."
        )),
        Some((folds, HeldOut::Tables)) => report.aside(format!(
            "Each of {folds} parts of the cases was predicted by tables fitted to the rest. Edges or intervals that \
             were learned from these cases still flatter it."
        )),
        None => report.aside("A network does better on its training rows than it will on new cases."),
    };
    report.aside(format!("Log loss is lower, the more {measure} was given to what proved true."));
    report
}

/// A number that is not finite is `null`.
pub fn likelihood_json(likelihood: &Likelihood) -> Value {
    json!({
        "cases": amount_json(likelihood.cases),
        "log_likelihood": likelihood.log_likelihood,
        "impossible_lines": likelihood.impossible,
        "bic": likelihood.bic.as_ref().ok(),
        "parameters": likelihood.parameters,
    })
}

/// The `object` with the keys of any `predictions` too.
pub fn with_predictions(mut object: Value, predictions: Option<&Predictions>) -> Value {
    let Some(predictions @ Predictions { target, cases, .. }) = predictions else { return object };
    let mut set = |key: &str, value: Value| object[key] = value;
    set("target", json!(target.name));
    set("folds", json!(predictions.folds.map(|(folds, _)| folds)));
    set("relearned", json!(predictions.folds.map(|(_, held_out)| held_out)));
    set("tested", amount_json(*cases));
    set("no_target", amount_json(predictions.unanswered));
    set("no_decision", amount_json(predictions.undecided));
    set("unpredicted_lines", json!(predictions.impossible));
    set("ruled_out_lines", json!(predictions.ruled_out));
    set("log_loss", json!(predictions.log_loss()));
    set("baseline_log_loss", json!(predictions.log_loss_of_guess()));
    match &predictions.outcome {
        Outcome::States(hits) => {
            let mut confusion = json!({});
            for (&(truth, predicted), &cases) in &hits.confusion {
                confusion[&target.states[truth]][&target.states[predicted]] = amount_json(cases);
            }
            set("accuracy", json!(hits.right / cases));
            set("baseline_accuracy", json!(hits.guessed_right / cases));
            set("confusion", confusion);
        }
        Outcome::Numbers(errors) => {
            set("rmse", json!(errors.root_mean_square().map(|[own, _]| own)));
            set("baseline_rmse", json!(errors.root_mean_square().map(|[_, guess]| guess)));
        }
    }
    set("calibration", json!(predictions.calibration()));
    object
}
