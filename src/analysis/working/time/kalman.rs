//! The Kalman filter and smoother: the prediction, the innovation, the gain, the update, and the way back.

use itertools::Itertools;
use nalgebra::DMatrix;
use serde_json::{Value, json};

use super::kalman_questions as ask;
use super::parts::{Stage, document, evidence, finding, lit, own_name, state_name, trail};
use crate::analysis::Wording;
use crate::analysis::marks::Marks;
use crate::analysis::numbers::with_deviation;
use crate::analysis::practice::{MOST_STATES, Question};
use crate::analysis::working::Derivation;
use crate::analysis::working::arithmetic::{difference, operand, product};
use crate::analysis::working::sheet::{Need, Sheet};
use crate::infer::time::working::{Forecast, KalmanTrace, Layout, Moments, Reading};
use crate::model::Network;
use crate::report::phrase::{Phrase, name, number, words};
use crate::report::{Report, Table};
use crate::text::number::{exact, significant};

/// The first number is a step. The second is the place of a node in the state, or of a reading in the step.
#[derive(Clone, Copy)]
enum Page {
    Opening,
    Predict(usize, usize),
    Innovation(usize, usize),
    Gain(usize, usize),
    Update(usize, usize),
    Back(usize),
    Result,
}

pub struct Kalman {
    trace: KalmanTrace,
    pages: Vec<Page>,
}

fn mean(wording: &Wording, (mean, variance): (f64, f64)) -> String {
    wording.mean(mean, variance)
}

/// `slope×what`, or `what` alone for a slope of 1.
fn times(wording: &Wording, slope: f64, what: Phrase) -> Phrase {
    if slope == 1.0 { what } else { operand(wording.figure(slope)).symbols("×").then(what) }
}

/// Adds the rule of a node, and its variance and its mean, called `label`, worked out from that.
fn add_forecast(sheet: &mut Sheet, forecast: &Forecast, label: &str) {
    let (wording, Forecast { node, intercept, terms, pairs, noise, .. }) = (sheet.wording, forecast);
    let constant = || (*intercept != 0.0 || terms.is_empty()).then(|| number(wording.amount(*intercept)));
    if terms.iter().all(|term| term.node != *node) {
        let parts = terms.iter().map(|term| times(wording, term.slope, name(&wording.name(term.node))));
        let noise = (*noise > 0.0).then(|| words("noise of variance ").then(number(wording.figure(*noise))));
        let rule = wording.sum(constant().into_iter().chain(parts).chain(noise));
        sheet.part(Need::Wanted).formula(name(&wording.name(*node)).symbols(" = ").then(rule));
    }
    let means = terms
        .iter()
        .map(|term| times(wording, term.slope, operand(mean(wording, (term.mean, term.variance)))));
    let squares =
        terms.iter().map(|term| times(wording, term.slope.powi(2), number(wording.figure(term.variance))));
    let shared = pairs
        .iter()
        .map(|&(slopes, covariance)| times(wording, 2.0 * slopes, operand(wording.figure(covariance))));
    let variances = squares.chain(shared).chain((*noise > 0.0).then(|| number(wording.figure(*noise))));
    let part = sheet.part(Need::Always);
    wording.work_out(
        part,
        label,
        wording.sum(constant().into_iter().chain(means)),
        mean(wording, (forecast.mean, forecast.variance)),
    );
    wording.work_out(part, "variance", wording.sum(variances), wording.figure(forecast.variance));
    if !pairs.is_empty() {
        sheet.part(Need::Helpful).aside("The parents vary together, so their covariance counts too, twice.");
    }
}

impl Kalman {
    pub fn new(trace: KalmanTrace) -> Self {
        let mut pages = vec![Page::Opening];
        for (step, own) in trace.steps.iter().enumerate() {
            // A static node stays as it was, and the opening has step 0.
            let moves = |place: &usize| step > 0 && trace.layout.belongs(own.forecasts[*place].node, step);
            pages.extend((0..own.forecasts.len()).filter(moves).map(|place| Page::Predict(step, place)));
            for at in 0..own.readings.len() {
                pages.extend([Page::Innovation(step, at), Page::Gain(step, at), Page::Update(step, at)]);
            }
        }
        pages.extend((trace.layout.asked..trace.layout.last).rev().map(Page::Back).chain([Page::Result]));
        Self { trace, pages }
    }

    fn title(&self) -> &'static str {
        if self.trace.layout.looks_back() { "The Kalman smoother" } else { "The Kalman filter" }
    }

    fn names(&self, wording: &Wording) -> Vec<String> {
        self.trace.layout.state.iter().map(|&node| own_name(wording, node)).collect()
    }

    /// Adds each node's mean and variance, with `corner` over their names. Details add the covariances.
    fn add_moments(&self, sheet: &mut Sheet, need: Need, corner: &str, moments: &Moments) {
        let (wording, names) = (sheet.wording, self.names(sheet.wording));
        let mut table = Table::labelled([corner], ["mean", "variance"]);
        for (place, name) in names.iter().enumerate() {
            let own = moments.at(place);
            table.row([words(name), number(mean(wording, own)), number(wording.figure(own.1))]);
        }
        sheet.table(need, table);
        if wording.details && names.len() > 1 {
            let mut table = Table::labelled(["covariance"], names.iter().map(String::as_str));
            for (name, row) in names.iter().zip(moments.covariance.row_iter()) {
                table.labelled_row([words(name)], row.iter().map(|&x| number(wording.figure(x))));
            }
            sheet.table(Need::Spare, table);
        }
    }

    fn opening<'a>(&self, wording: &'a Wording) -> Sheet<'a> {
        let (layout, mut sheet) = (&self.trace.layout, Sheet::opening(wording, self.title()));
        let back = if layout.looks_back() { " Then pass what was seen later back." } else { "" };
        sheet.part(Need::Always).say(format!(
            "What is {}? Carry a mean and a variance through the steps. At each one, predict them, then move toward the reading.{back}",
            wording.name(self.trace.answer.node)
        ));
        if wording.details {
            sheet.part(Need::Wanted).say(format!(
                "In formulas, m and P are the mean and covariance of {}. F, c and Q are the slopes, intercepts and noise of a \
                 move, and H, d and R those of a reading z.",
                state_name(wording, layout)
            ));
        }
        evidence(&mut sheet, layout);
        self.add_moments(&mut sheet, Need::Wanted, "at the start", &self.trace.steps[0].predicted);
        sheet
    }

    fn predict<'a>(&self, wording: &'a Wording, step: usize, place: usize) -> Sheet<'a> {
        let forecast = &self.trace.steps[step].forecasts[place];
        let mut sheet =
            Sheet::new(wording, format!("Step {step}: predict {}", own_name(wording, forecast.node)));
        sheet.explain(
            "The mean follows the node's rule, and the noise adds to the doubt.",
            &["m ← F m + c,  P ← F P Fᵀ + Q"],
        );
        if wording.in_panel {
            self.add_moments(
                &mut sheet,
                Need::Helpful,
                &format!("at step {}", step - 1),
                &self.trace.steps[step - 1].updated,
            );
        }
        add_forecast(&mut sheet, forecast, "mean");
        sheet
    }

    fn innovation<'a>(&self, wording: &'a Wording, step: usize, reading: &Reading) -> Sheet<'a> {
        let (Reading { forecast, value, innovation, .. }, mut sheet) =
            (reading, Sheet::new(wording, format!("Step {step}: the innovation")));
        sheet.explain(
            format!(
                "{} is seen. The innovation is how far that is from what was expected.",
                finding(wording, forecast.node)
            ),
            &["y = z − (H m + d),  S = H P Hᵀ + R"],
        );
        add_forecast(&mut sheet, forecast, "expected");
        let expected = operand(mean(wording, (forecast.mean, forecast.variance)));
        let working = number(exact(*value)).symbols(" − ").then(expected);
        wording.work_out(sheet.part(Need::Always), "innovation", working, wording.figure(*innovation));
        sheet
    }

    fn gain<'a>(&self, wording: &'a Wording, step: usize, reading: &Reading) -> Sheet<'a> {
        let mut sheet = Sheet::new(wording, format!("Step {step}: the gain"));
        sheet.explain(
            "The gain is how much of the innovation a node takes: its covariance with the reading, over the reading's variance.",
            &["K = P Hᵀ / S"],
        );
        let part = sheet.part(Need::Always);
        for (place, name) in self.names(wording).iter().enumerate() {
            let ratio = number(wording.figure(reading.covariances[place])).symbols(" / ");
            let ratio = ratio.then(number(wording.figure(reading.forecast.variance)));
            wording.work_out(part, &format!("{name}: gain"), ratio, wording.figure(reading.gains[place]));
        }
        if let [term] = &reading.forecast.terms[..]
            && term.slope == 1.0
            && wording.in_panel
        {
            sheet.part(Need::Helpful).aside(format!(
                "For {}, a gain near 1 trusts the reading, and one near 0 trusts the prediction.",
                own_name(wording, term.node)
            ));
        }
        sheet
    }

    /// The nodes that matter most come first, so that a short panel keeps them.
    fn need(&self, place: usize) -> Need {
        if place == self.followed() { Need::Always } else { Need::Wanted }
    }

    /// The place of the query or, if it is a sensor, of a node that it reads.
    fn followed(&self) -> usize {
        self.trace.answer.terms.iter().find_map(|term| self.trace.layout.place(term.node)).unwrap_or(0)
    }

    fn update<'a>(&self, wording: &'a Wording, step: usize, reading: &Reading) -> Sheet<'a> {
        let mut sheet = Sheet::new(wording, format!("Step {step}: update"));
        sheet.explain(
            format!(
                "{} missed what was expected by {}. Each mean moves by gain × that miss, and each variance \
                 falls by gain × covariance.",
                finding(wording, reading.forecast.node),
                wording.figure(reading.innovation)
            ),
            &["m ← m + K y,  P ← P − K H P"],
        );
        for (place, name) in self.names(wording).into_iter().enumerate() {
            let (before, after) = (reading.before.at(place), reading.after.at(place));
            let by_gain = |x| product(wording.figure(reading.gains[place]), wording.figure(x));
            let moved = number(mean(wording, before)).symbols(" + ").then(by_gain(reading.innovation));
            let fallen =
                number(wording.figure(before.1)).symbols(" − ").then(by_gain(reading.covariances[place]));
            let [gain, covariance] =
                [&reading.gains, &reading.covariances].map(|all| wording.figure(all[place]));
            let part =
                sheet.part(self.need(place)).say(format!("{name}: gain {gain}, covariance {covariance}"));
            wording.work_out(part, "mean", moved, mean(wording, after));
            wording.work_out(part, "variance", fallen, wording.figure(after.1));
        }
        if !wording.in_panel && reading.gains.len() > 1 {
            self.add_moments(&mut sheet, Need::Spare, "now", &reading.after);
        }
        sheet
    }

    fn back<'a>(&self, wording: &'a Wording, step: usize) -> Sheet<'a> {
        let (own, next, mut sheet) = (
            &self.trace.steps[step],
            &self.trace.steps[step + 1],
            Sheet::new(wording, format!("Step {step}: look back")),
        );
        sheet.explain(
            format!(
                "Step {} ended up away from its prediction. Each mean here takes a share of that.",
                step + 1
            ),
            &["C = P Fᵀ P_pred⁻¹,  m ← m + C (m_next − m_pred)", "P ← P + C (P_next − P_pred) Cᵀ"],
        );
        for (place, name) in self.names(wording).into_iter().enumerate() {
            let (before, after, gains) =
                (own.updated.at(place), own.smoothed.at(place), next.back_gains.row(place));
            let share = |(other, &gain): (usize, &f64)| {
                let change = difference(
                    mean(wording, next.smoothed.at(other)),
                    mean(wording, next.predicted.at(other)),
                );
                (gain != 0.0).then(|| times(wording, gain, change))
            };
            let terms =
                [number(mean(wording, before))].into_iter().chain(gains.iter().enumerate().filter_map(share));
            let part = sheet.part(self.need(place)).say(name);
            wording.work_out(part, "mean", wording.sum(terms), mean(wording, after));
            part.formula(
                words("variance: ")
                    .then(number(wording.figure(before.1)))
                    .symbols(" → ")
                    .then(wording.fresh(wording.figure(after.1))),
            );
        }
        sheet
    }

    fn result<'a>(&self, wording: &'a Wording) -> Sheet<'a> {
        let (KalmanTrace { layout, steps, answer }, mut sheet) =
            (&self.trace, Sheet::new(wording, "The answer"));
        let value = with_deviation((answer.mean, answer.variance.sqrt()), wording.digits);
        let unit = wording.network.node(answer.node).scale.unit.as_ref().map(|unit| format!(" {unit}"));
        sheet.part(Need::Always).say(format!(
            "{} is {value}{}.",
            wording.name(answer.node),
            unit.unwrap_or_default()
        ));
        self.add_moments(
            &mut sheet,
            Need::Wanted,
            &format!("at step {}", layout.asked),
            &steps[layout.asked].smoothed,
        );
        if layout.place(answer.node).is_none() {
            add_forecast(&mut sheet, answer, "mean");
        }
        sheet
    }

    fn reading(&self, step: usize, at: usize) -> &Reading {
        &self.trace.steps[step].readings[at]
    }

    /// What `page` gives the node that is followed, if anything.
    fn stage(&self, wording: &Wording, page: Page) -> Option<Stage> {
        let (steps, place) = (&self.trace.steps, self.followed());
        let (step, name, moments) = match page {
            Page::Opening => (0, "start", &steps[0].predicted),
            Page::Predict(step, own) if own == place => (step, "predicted", &steps[step].predicted),
            Page::Update(step, at) => (step, "updated", &self.reading(step, at).after),
            Page::Back(step) => (step, "smoothed", &steps[step].smoothed),
            _ => return None,
        };
        let beside = format!("± {}", significant(moments.at(place).1.sqrt(), wording.digits - 1)).into();
        Some(Stage { step, name, value: mean(wording, moments.at(place)), beside })
    }
}

impl Derivation for Kalman {
    fn last_step(&self) -> usize {
        self.pages.len() - 1
    }

    fn ends_group(&self, step: usize) -> bool {
        let time = |page: Option<&Page>| match page? {
            Page::Predict(at, _) | Page::Innovation(at, _) | Page::Gain(at, _) | Page::Update(at, _) => {
                Some(*at)
            }
            _ => None,
        };
        time(self.pages.get(step)).is_none_or(|own| time(self.pages.get(step + 1)) != Some(own))
    }

    fn page(&self, step: usize, wording: &Wording) -> Report {
        let mut sheet = match self.pages[step] {
            Page::Opening => self.opening(wording),
            Page::Predict(step, place) => self.predict(wording, step, place),
            Page::Innovation(step, at) => self.innovation(wording, step, self.reading(step, at)),
            Page::Gain(step, at) => self.gain(wording, step, self.reading(step, at)),
            Page::Update(step, at) => self.update(wording, step, self.reading(step, at)),
            Page::Back(step) => self.back(wording, step),
            Page::Result => self.result(wording),
        };
        let stages = self.pages[..=step].iter().rev().filter_map(|&page| self.stage(wording, page));
        trail(&mut sheet, self.names(wording).swap_remove(self.followed()), stages);
        sheet.finish()
    }

    fn marks(&self, step: usize, network: &Network) -> Marks {
        let layout = &self.trace.layout;
        match self.pages[step] {
            Page::Predict(step, place) => lit(network, &[layout.state_at(step)[place]], "predicting", step),
            Page::Innovation(step, at) | Page::Gain(step, at) => {
                lit(network, &[self.reading(step, at).forecast.node], "seen", step)
            }
            Page::Update(step, _) | Page::Back(step) => {
                lit(network, &layout.state_at(step), "updating", step)
            }
            Page::Opening | Page::Result => Marks::default(),
        }
    }

    fn questions(&self, step: usize, wording: &Wording) -> Vec<Question> {
        let (KalmanTrace { layout, steps, answer }, names) = (&self.trace, self.names(wording));
        let nodes = names.iter().map(String::as_str).enumerate().take(MOST_STATES);
        // A reading leaves alone a node that does not vary with it.
        let moved = |step, at| nodes.clone().filter(move |node| self.reading(step, at).gains[node.0] != 0.0);
        match self.pages[step] {
            Page::Predict(step, place) => {
                ask::forecast(wording, &format!("Step {step}: predict. "), &steps[step].forecasts[place])
            }
            Page::Innovation(step, at) => ask::innovation(wording, step, self.reading(step, at)),
            Page::Gain(step, at) => {
                moved(step, at).map(|node| ask::gain(wording, step, self.reading(step, at), node)).collect()
            }
            Page::Update(step, at) => moved(step, at)
                .flat_map(|node| ask::update(wording, step, self.reading(step, at), node))
                .collect(),
            Page::Back(step) => nodes
                .map(|(place, _)| ask::back(wording, step, [&steps[step], &steps[step + 1]], place, &names))
                .collect(),
            Page::Result if layout.place(answer.node).is_none() => ask::forecast(wording, "", answer),
            Page::Opening | Page::Result => Vec::new(),
        }
    }

    fn solution(&self, wording: &Wording) -> Report {
        let rows = self.trace.layout.state.len();
        document(wording, self.title(), self.pages.len(), rows, |step| self.page(step, wording))
    }

    fn json(&self, network: &Network) -> Value {
        let (KalmanTrace { layout: Layout { state, asked, .. }, steps, answer }, slice) =
            (&self.trace, network.slice());
        let rows = |matrix: &DMatrix<f64>| {
            matrix.row_iter().map(|row| row.iter().copied().collect_vec()).collect_vec()
        };
        let moments =
            |own: &Moments| json!({"mean": own.mean.as_slice(), "covariance": rows(&own.covariance)});
        let reading = |own: &Reading| {
            json!({
                "node": network.node(own.forecast.node).name,
                "expected": own.forecast.mean,
                "variance": own.forecast.variance,
                "innovation": own.innovation,
                "gain": own.gains,
            })
        };
        let forward = steps.iter().enumerate().map(|(step, own)| {
            let readings = own.readings.iter().map(reading).collect_vec();
            json!({"step": step, "predicted": moments(&own.predicted), "readings": readings, "updated": moments(&own.updated)})
        });
        let backward = (*asked..steps.len() - 1).map(|step| {
            json!({"step": step, "gain": rows(&steps[step + 1].back_gains), "smoothed": moments(&steps[step].smoothed)})
        });
        json!({
            "state": {"nodes": state.iter().map(|&node| &slice[node].name).collect_vec()},
            "forward": forward.collect_vec(),
            "backward": backward.collect_vec(),
            "moments": {"mean": answer.mean, "variance": answer.variance},
        })
    }
}
