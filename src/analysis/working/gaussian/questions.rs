//! What practice asks of the Gaussian working. `lead` names the setting, at the start of each prompt.

use itertools::Itertools;

use super::writer::Writer;
use crate::analysis::practice::{Belief, Conditioning, LinearRule, MOST_STATES, Question, needed};
use crate::infer::trace::{Joint, Outcome, Regression, Scaled, Setting};
use crate::report::{Report, Table};

/// More settings than this are not weighed or mixed by hand.
const MOST_SETTINGS: usize = 8;

fn belief(writer: &Writer, joint: &Joint, at: usize) -> Belief {
    Belief { name: writer.name_at(at), mean: joint.mean[at], variance: joint.covariance(at, at) }
}

pub fn add(writer: &Writer, lead: &str, setting: &Setting, at: usize) -> Vec<Question> {
    let Writer { wording, trace } = *writer;
    let (Regression { intercept, slopes, variance }, joint) = (&setting.regressions[at], &setting.joints[0]);
    if slopes.is_empty() {
        return Vec::new();
    }
    let parent = |node| match trace.place(node) {
        Some(place) => belief(writer, joint, place),
        None => {
            Belief { name: writer.name(node), mean: trace.mean(joint, node, wording.findings), variance: 0.0 }
        }
    };
    let places = slopes.iter().filter_map(|&(node, slope)| Some((trace.place(node)?, slope))).collect_vec();
    let pairs = places.iter().tuple_combinations().map(|(a, b)| (a.1 * b.1, joint.covariance(a.0, b.0)));
    let rule = LinearRule {
        result: belief(writer, joint, at),
        intercept: *intercept,
        parents: slopes.iter().map(|&(node, slope)| (slope, parent(node))).collect(),
        pairs: pairs.filter(|pair| pair.1 != 0.0).collect(),
        noise: *variance,
    };
    rule.questions(lead, wording.digits).into()
}

/// Asks what the reading does to the query, and to the readings still to come.
pub fn observe(writer: &Writer, lead: &str, setting: &Setting, reading: usize) -> Vec<Question> {
    let (b, value) = writer.trace.readings[reading];
    let (before, after) = (&setting.joints[reading], &setting.joints[reading + 1]);
    let questions = |a: usize| {
        let conditioning = Conditioning {
            a: belief(writer, before, a),
            b: belief(writer, before, b),
            covariance: before.covariance(a, b),
            reading: value,
            after: (after.mean[a], after.covariance(a, a)),
        };
        conditioning.questions(lead, writer.wording.digits)
    };
    writer
        .needed_after(reading)
        .filter(|&a| before.covariance(a, b) != 0.0)
        .take(1)
        .flat_map(questions)
        .collect()
}

pub fn weigh(writer: &Writer) -> Vec<Question> {
    let settings = &writer.trace.settings;
    // A reading that is certain outweighs any density, which no product shows.
    let is_plain = |one: &Setting| one.density().point_masses == 0 && one.density().log.exp().is_normal();
    if settings.len() > MOST_SETTINGS || !settings.iter().all(is_plain) {
        return Vec::new();
    }
    let (mut table, mut terms) = (Table::labelled([""], ["prior", "density"]), Vec::new());
    for setting in settings {
        let (prior, density) = (writer.wording.figure(setting.prior), writer.exp(setting.density().log));
        table.row([writer.supposition(setting).into(), needed(&prior, true), needed(&density, true)]);
        terms.push(format!("{prior}×{density}"));
    }
    let given = Report::from(table);
    let priors = settings.iter().map(|one| Scaled::new(one.prior)).collect_vec();
    let products = settings.iter().map(|one| Scaled::from_ln(one.log_product())).collect_vec();
    let question = |at: usize| {
        let prompt =
            format!("What is the weight of {}, given the readings?", writer.supposition(&settings[at]));
        Question::posterior(prompt, &products, at, Some(&priors))
            .given(given.clone())
            .arithmetic(format!("{}/({})", terms[at], terms.join(" + ")))
            .hint("Multiply each prior by its density. Then divide this product by the sum of them all.")
    };
    (0..(settings.len() - 1).min(MOST_STATES)).map(question).collect()
}

/// Asks for what the settings come to together.
pub fn result(writer: &Writer) -> Option<Question> {
    let Writer { wording, trace } = *writer;
    let query = trace.query.filter(|_| (2..=MOST_SETTINGS).contains(&trace.settings.len()))?;
    let (prompt, answer, heading, values): (_, _, _, Vec<_>) = match &trace.outcome {
        Outcome::Density(mixture) => {
            let means =
                trace.settings.iter().map(|one| Some(trace.component(one)?.mean)).collect::<Option<_>>()?;
            (
                format!("Over all the settings, what is the mean of {}?", writer.name(query)),
                mixture.mean(),
                "mean",
                means,
            )
        }
        Outcome::Chances(chances) if trace.switches != [query] => {
            let prompt =
                format!("Over all the settings, what is the chance of {}?", wording.assignment(query, 0));
            (prompt, chances[0], "chance", trace.settings.iter().map(|one| one.chances[0]).collect())
        }
        _ => return None,
    };
    let rows =
        trace.settings.iter().zip(values).map(|(one, value)| (writer.supposition(one), one.weight, value));
    Some(Question::average(prompt, answer, ["weight", heading], &rows.collect_vec(), wording.digits))
}
