//! What practice asks of the Kalman filter and smoother.

use itertools::{Itertools, chain};

use super::parts::{finding, own_name};
use crate::analysis::Wording;
use crate::analysis::distributions::areas::signed;
use crate::analysis::practice::{Belief, LinearRule, Question, Slip, fact, listing};
use crate::infer::time::working::{Forecast, KalmanStep, Reading};
use crate::text::number::exact;

fn belief(name: &str, (mean, variance): (f64, f64)) -> Belief {
    Belief { name: name.into(), mean, variance }
}

pub fn forecast(wording: &Wording, lead: &str, own: &Forecast) -> Vec<Question> {
    let parents = own
        .terms
        .iter()
        .map(|term| (term.slope, belief(&wording.name(term.node), (term.mean, term.variance))));
    let rule = LinearRule {
        result: belief(&wording.name(own.node), (own.mean, own.variance)),
        intercept: own.intercept,
        parents: parents.collect(),
        pairs: own.pairs.clone(),
        noise: own.noise,
    };
    rule.questions(lead, wording.digits).into()
}

pub fn innovation(wording: &Wording, step: usize, reading: &Reading) -> Vec<Question> {
    let Reading { forecast: own, value, innovation, .. } = reading;
    let expected = wording.mean(own.mean, own.variance);
    let mut questions = forecast(wording, &format!("Step {step}, before the reading. "), own);
    questions.push(
        Question::new(
            format!("Step {step}. {} is seen. What is the innovation?", finding(wording, own.node)),
            *innovation,
        )
        .given(listing([fact("the reading", exact(*value)), fact("what was expected", &expected)]))
        .arithmetic(format!("{} − {}", exact(*value), signed(expected)))
        .hint("It is the reading, less what was expected."),
    );
    questions
}

/// For the node `name`, at `place` in the state.
pub fn gain(wording: &Wording, step: usize, reading: &Reading, (place, name): (usize, &str)) -> Question {
    let (Reading { forecast, covariances, gains, before, .. }, sensor) =
        (reading, own_name(wording, reading.forecast.node));
    let [shared, total, noise] =
        [covariances[place], forecast.variance, forecast.noise].map(|x| wording.figure(x));
    let given = [
        fact(format!("covariance with {sensor}"), &shared),
        fact(format!("variance of {sensor}"), &total),
        ("of which noise".into(), noise, false),
    ];
    Question::new(
        format!("Step {step}. What is the gain of {name}, for a reading of {sensor}?"),
        gains[place],
    )
    .slip(Slip::Complement, [1.0 - gains[place]])
    .slip(Slip::Reversed, [covariances[place] / before.at(place).1])
    .slip(Slip::PriorLeftOut, [covariances[place] / forecast.noise])
    .slip(Slip::DeviationForVariance, [covariances[place] / forecast.variance.sqrt()])
    .given(listing(given))
    .arithmetic(format!("{shared}/{total}"))
    .hint("Divide the covariance by the variance of the reading.")
}

pub fn update(
    wording: &Wording,
    step: usize,
    reading: &Reading,
    (place, name): (usize, &str),
) -> [Question; 2] {
    let (before, (mean, variance)) = (belief(name, reading.before.at(place)), reading.after.at(place));
    let numbers = [reading.gains[place], reading.innovation, reading.covariances[place]];
    let ([gain, innovation, shared], [old_mean, old_variance]) =
        (numbers.map(|x| wording.figure(x)), before.shown(wording.digits));
    let given = |is_mean: bool| {
        let own = [
            ("innovation".into(), innovation.clone(), is_mean),
            ("covariance with the reading".into(), shared.clone(), !is_mean),
        ];
        listing(chain!(before.facts(wording.digits, [is_mean, !is_mean]), [fact("gain", &gain)], own))
    };
    let prompt = |what| {
        format!(
            "Step {step}. {} is seen. What is the {what} of {name} now?",
            finding(wording, reading.forecast.node)
        )
    };
    let by_gain = |x: &String| format!("{}×{}", signed(gain.clone()), signed(x.clone()));
    [
        Question::new(prompt("mean"), mean)
            .slip(Slip::Complement, [before.mean + (1.0 - numbers[0]) * numbers[1]])
            .slip(Slip::PriorLeftOut, [mean - before.mean])
            .given(given(true))
            .arithmetic(format!("{old_mean} + {}", by_gain(&innovation)))
            .hint("The mean moves by the gain times the innovation."),
        Question::variance(prompt("variance"), variance)
            .given(given(false))
            .arithmetic(format!("{old_variance} − {}", by_gain(&shared)))
            .hint("The variance falls by the gain times the covariance."),
    ]
}

/// The smoothed mean of the node at `place` among `names`, from its own step and the `next`.
pub fn back(
    wording: &Wording,
    step: usize,
    [own, next]: [&KalmanStep; 2],
    place: usize,
    names: &[String],
) -> Question {
    let mean = |(mean, variance)| wording.mean(mean, variance);
    let (before, after) = (own.updated.at(place), own.smoothed.at(place).0);
    let (mut facts, mut terms) = (vec![fact("its filtered mean", mean(before))], vec![mean(before)]);
    for (other, &gain) in next.back_gains.row(place).iter().enumerate().filter(|(_, gain)| **gain != 0.0) {
        let (name, gain) = (&names[other], wording.figure(gain));
        let [smoothed, predicted] = [&next.smoothed, &next.predicted].map(|moments| mean(moments.at(other)));
        facts.extend([
            fact(format!("next {name}, smoothed"), &smoothed),
            fact(format!("next {name}, predicted"), &predicted),
            fact(format!("gain from {name}"), &gain),
        ]);
        terms.push(format!("{}×({smoothed} − {})", signed(gain), signed(predicted)));
    }
    Question::new(
        format!("Step {step}, looking back. What is the mean of {}, given all the readings?", names[place]),
        after,
    )
    .slip(Slip::PriorLeftOut, [after - before.0])
    .given(listing(facts))
    .arithmetic(terms.iter().join(" + "))
    .hint("Add to the filtered mean each gain times how far the next step ended from its prediction.")
}
