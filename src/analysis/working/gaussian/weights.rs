//! The last steps of the Gaussian working: each setting's weight, and the result that the weights give.

use itertools::{Itertools, chain};

use super::writer::Writer;
use crate::analysis::beliefs::headline_state;
use crate::analysis::distributions::humps::humps;
use crate::analysis::numbers::Moments;
use crate::analysis::wording::chance_is;
use crate::analysis::working::arithmetic::{difference, formula, product};
use crate::infer::Mixture;
use crate::infer::trace::{Outcome, Setting};
use crate::model::NodeId;
use crate::report::phrase::{Phrase, number, words};
use crate::report::{Align, Report, Table};
use crate::text::number::{from_log, probability};
use crate::text::{Rich, Role};

/// The rows of a panel that these steps take besides their list.
const AROUND_THE_LIST: usize = 9;
const SPARKLINE_CELLS: usize = 24;

pub fn weigh(writer: &Writer) -> Report {
    let (Writer { wording, trace }, mut report) = (*writer, Report::default());
    let each = if trace.readings.len() > 1 {
        "the product of its readings' densities"
    } else {
        "the reading's density"
    };
    report.say(format!("The settings that fit best gain weight. Multiply each one's prior by {each}, and divide by the total."));
    if wording.findings.nodes().any(|node| wording.findings.value(node).is_none()) {
        report.aside("The priors allow for the findings on discrete nodes.");
    }
    if wording.details {
        report.formula(formula("P(s | x) = P(s) p(x | s) / ∑ P(s) p(x | s)"));
    }
    if trace.settings.iter().any(|setting| setting.weight == 0.0 && setting.density().is_possible()) {
        report.say(
            "A reading that is certain outweighs any density, so only the settings with most of those count.",
        );
    }
    let roomy = wording.is_roomy();
    let headings = chain!(["prior", "density"], roomy.then_some("product"), ["weight"]);
    add_list(&mut report, writer, headings, |setting| {
        let product = if setting.weight > 0.0 { writer.exp(setting.log_product()) } else { number("0") };
        let is_certain = setting.densities.iter().all(|density| density.point_masses > 0);
        let density = if is_certain { words("certain") } else { writer.exp(setting.density().log) };
        let given = [number(probability(setting.prior, wording.digits)), density];
        chain!(given, roomy.then_some(product), [wording.fresh(weight(writer, setting))]).collect()
    });
    report.formula(words("total of the products = ").then(writer.exp(trace.log_total)));
    report
}

/// A weight too small for a double comes from its logarithm.
fn weight(writer: &Writer, setting: &Setting) -> String {
    if setting.weight > 0.0 && setting.weight < 1e-300 {
        let log = setting.log_product() - writer.trace.log_total;
        if log > -1e9 { from_log(log, writer.wording.digits) } else { "≈0".into() }
    } else {
        chance(writer, setting.weight)
    }
}

fn chance(writer: &Writer, p: f64) -> String {
    if p > 1.0 - 1e-9 && p < 1.0 { "≈1".into() } else { probability(p, writer.wording.digits) }
}

/// A row for each setting. Where not all fit, the heaviest are listed.
fn add_list<'a>(
    report: &mut Report,
    writer: &Writer,
    headings: impl IntoIterator<Item = &'a str>,
    cells: impl Fn(&Setting) -> Vec<Phrase>,
) {
    let Writer { wording, trace } = *writer;
    let switches = trace.switches.iter().map(|&switch| writer.name(switch)).join(", ");
    let mut table = Table::labelled([switches], headings.into_iter().map(String::from));
    let mut settings = trace.settings.iter().collect_vec();
    let room =
        if wording.in_panel { wording.rows.saturating_sub(AROUND_THE_LIST).max(3) } else { usize::MAX };
    if settings.len() > room {
        settings.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    }
    for setting in settings.into_iter().take(room) {
        let states = trace.switches.iter().zip(&setting.states);
        let label = states.map(|(&switch, &state)| wording.state(switch, state)).join(", ");
        table.labelled_row([words(label)], cells(setting));
    }
    let is_airy = wording.in_panel && trace.settings.len() + 2 <= room;
    if is_airy {
        report.gap();
    }
    report.table(table);
    wording.count_rest(report, trace.settings.len(), room);
    if is_airy {
        report.gap();
    }
}

pub fn result(writer: &Writer) -> Report {
    let trace = writer.trace;
    match (&trace.outcome, trace.query) {
        (Outcome::Density(mixture), Some(query)) => density(writer, query, mixture),
        (Outcome::Chances(chances), Some(query)) => posterior(writer, query, chances),
        (outcome, _) => {
            let mut report = Report::default();
            let log = if let Outcome::Evidence(log) = outcome { *log } else { 0.0 };
            if log != 0.0 {
                let chance = words("The discrete findings have a chance of ").then(writer.exp(log));
                report.say(
                    chance
                        .words(", and the readings then a density of ")
                        .then(writer.exp(trace.log_total))
                        .words("."),
                );
            }
            report.say(
                words("The evidence has a density of ").then(writer.exp(log + trace.log_total)).words("."),
            );
            report
        }
    }
}

fn density(writer: &Writer, query: NodeId, mixture: &Mixture) -> Report {
    let (Writer { wording, trace }, mut report) = (*writer, Report::default());
    let (name, mean, variance) = (wording.name(query), mixture.mean(), mixture.variance());
    let answer = Rich::from(format!("{name} is "))
        .and(Moments { mean, variance }.in_words(wording, query), Role::Query);
    if mixture.components().len() == 1 {
        let how = if variance > 0.0 {
            format!(
                ": one bell curve, whose deviation is the root of its variance of {}.",
                wording.figure(variance)
            )
        } else {
            ", for certain.".into()
        };
        report.say(answer.and(how, Role::Plain));
        return report;
    }
    report.say(answer.and(": a mixture, with a bell curve for each setting.", Role::Plain));
    if wording.in_panel && variance > 0.0 {
        let mut shape = Table::plain([Align::Left; 3]);
        shape.row(humps(mixture, SPARKLINE_CELLS.min(wording.width / 2)));
        report.table(shape);
    }
    add_list(&mut report, writer, ["weight", "mean", "variance"], |setting| {
        let part = trace.component(setting).filter(|part| part.weight > 0.0);
        let figures =
            part.map(|part| [wording.mean(part.mean, part.variance), wording.figure(part.variance)]);
        chain([weight(writer, setting)], figures.into_iter().flatten()).map(number).collect()
    });
    let parts = trace.settings.iter().filter(|setting| setting.weight > 0.0);
    let parts = parts.filter_map(|setting| Some((weight(writer, setting), trace.component(setting)?)));
    let means = parts.clone().map(|(weight, part)| product(weight, wording.mean(part.mean, part.variance)));
    wording.equate(&mut report, "mean".into(), wording.sum(means), number(wording.mean(mean, variance)));
    if !wording.details {
        return report;
    }
    let spreads = parts.map(|(weight, part)| {
        let offset = difference(wording.mean(part.mean, part.variance), wording.mean(mean, variance));
        number(weight)
            .symbols("(")
            .then(number(wording.figure(part.variance)))
            .symbols(" + ")
            .then(offset)
            .symbols("²)")
    });
    wording.equate(&mut report, "variance".into(), wording.sum(spreads), number(wording.figure(variance)));
    report
}

fn posterior(writer: &Writer, query: NodeId, chances: &[f64]) -> Report {
    let (Writer { wording, trace }, mut report) = (*writer, Report::default());
    let headline = headline_state(wording.network.node(query), chances);
    report.say(
        chance_is(wording.assignment(query, headline), wording.percent(chances[headline]))
            .and(".", Role::Plain),
    );
    let is_switch = trace.switches.contains(&query);
    report.say(match trace.settings.len() {
        1 => "With no settings to weigh, it comes from the discrete nodes alone.",
        _ if is_switch => "Each state has the weights of the settings that hold it.",
        _ => "Add up each setting's weight times the state's chance under that setting.",
    });
    writer.breathe(&mut report);
    let shown = wording.shown(chances.len());
    for (state, &p) in chances.iter().enumerate().take(shown) {
        let settings = trace.settings.iter().filter(|one| one.weight > 0.0 && one.chances[state] > 0.0);
        let terms = settings.clone().map(|setting| match is_switch {
            true => number(weight(writer, setting)),
            false => product(weight(writer, setting), chance(writer, setting.chances[state])),
        });
        let terms = if trace.settings.len() > 1 { wording.sum(terms) } else { Phrase::default() };
        let total = match settings.exactly_one() {
            Ok(only) if is_switch => weight(writer, only),
            _ if p > 0.0 && p < 1e-300 => "≈0".into(),
            _ => chance(writer, p),
        };
        wording.work_out(&mut report, &format!("P({})", wording.state(query, state)), terms, total);
    }
    wording.count_rest(&mut report, chances.len(), shown);
    report
}
