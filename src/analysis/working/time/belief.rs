//! Filtering and smoothing a discrete state: predict and update, the backward message, and the product of the two.

use itertools::Itertools;
use serde_json::{Value, json};

use super::parts::{Stage, document, evidence, finding, lit, own_name, trail};
use super::tables::{Tables, doubles, logs, state_json};
use crate::analysis::Wording;
use crate::analysis::marks::Marks;
use crate::analysis::practice::Question;
use crate::analysis::wording::by_state;
use crate::analysis::working::Derivation;
use crate::analysis::working::sheet::{Need, Sheet};
use crate::infer::time::working::{Chain, Forward, Layout, weighed};
use crate::infer::trace::Scaled;
use crate::model::Network;
use crate::progress::{Cancelled, Progress};
use crate::report::phrase::{Phrase, number};
use crate::report::{Report, Table};

/// The first number is a step. A panel works out one entry on a page, and a document all of them, which is `None`.
#[derive(Clone, Copy, PartialEq)]
enum Page {
    Opening,
    Predict(usize, Option<usize>),
    Update(usize),
    Back(usize, Option<usize>),
    Combine,
    /// From the joint state to one state of the query.
    ReadOff(Option<usize>),
    Result,
}

pub struct Messages {
    chain: Chain,
    forward: Vec<Forward>,
    /// From the step that is asked about.
    backward: Vec<Vec<Scaled>>,
    /// Over the entries at that step, given all the findings.
    belief: Vec<Scaled>,
    evidence: Scaled,
    pages: Vec<Page>,
}

impl Messages {
    pub fn new(chain: Chain, progress: &Progress) -> Result<Self, Cancelled> {
        let (forward, backward) = (chain.forward(progress)?, chain.backward(progress)?);
        let (later, belief) = weighed(&forward[chain.layout.asked].updated, &backward[0]);
        let evidence = forward.iter().map(|step| step.total).product::<Scaled>() * later;
        let pages = pages(&chain, |count| (0..count).map(Some).collect());
        Ok(Self { chain, forward, backward, belief, evidence, pages })
    }

    fn title(&self) -> &'static str {
        if self.chain.layout.looks_back() { "Smoothing" } else { "Filtering" }
    }

    fn word<'a>(&'a self, page: Page, wording: &'a Wording) -> Sheet<'a> {
        let tables = Tables { wording, chain: &self.chain };
        match page {
            Page::Opening => self.opening(tables),
            Page::Predict(step, focus) => self.predict(tables, step, focus),
            Page::Update(step) => self.update(tables, step),
            Page::Back(step, focus) => self.back(tables, step, focus),
            Page::Combine => self.combine(tables),
            Page::ReadOff(focus) => self.read_off(tables, focus),
            Page::Result => self.result(tables),
        }
    }

    /// The chance of the first state of one node, in each belief that is complete by page `at`.
    fn add_trail(&self, sheet: &mut Sheet, at: usize) {
        let (wording, layout) = (sheet.wording, &self.chain.layout);
        let node = layout.query.filter(|&node| layout.place(node).is_some()).unwrap_or(layout.state[0]);
        let complete = if layout.state.len() == 1 { 0 } else { self.chain.entries.len() - 1 };
        let stage = |page: &Page| {
            let (step, name, belief) = match *page {
                Page::Opening => (0, "start", &self.forward[0].predicted),
                Page::Predict(step, entry) if entry == Some(complete) => {
                    (step, "predicted", &self.forward[step].predicted)
                }
                Page::Update(step) => (step, "updated", &self.forward[step].updated),
                Page::Combine => (layout.asked, "smoothed", &self.belief),
                _ => return None,
            };
            let p = self.chain.marginal(node, belief)[0];
            let value = Tables { wording, chain: &self.chain }.figure(p);
            Some(Stage { step, name, value, beside: wording.bar(p.to_f64(), 1.0) })
        };
        let label = format!("{} = {}", own_name(wording, node), wording.state(node, 0));
        trail(sheet, label, self.pages[..=at].iter().rev().filter_map(stage));
    }

    fn opening<'a>(&self, tables: Tables<'a>) -> Sheet<'a> {
        let (wording, Layout { query, asked, state, .. }) = (tables.wording, &self.chain.layout);
        let mut sheet = Sheet::opening(wording, self.title());
        let (wanted, name) =
            (query.map_or("the evidence".into(), |node| wording.name(node)), tables.state_name());
        let way = if self.chain.layout.looks_back() {
            format!(
                "Carry a belief about {name} forward to step {asked}, bring what was seen later back to it, and multiply the two."
            )
        } else {
            format!(
                "Carry a belief about {name} through the steps. At each one, predict it from the step before, then update it by what is seen."
            )
        };
        sheet.part(Need::Always).say(format!("How likely is {wanted}? {way}"));
        if state.len() > 1 {
            sheet
                .part(Need::Wanted)
                .say(format!("These nodes make one joint state, with {} values.", self.chain.entries.len()));
        }
        if wording.details {
            sheet.part(Need::Wanted).say(format!(
                "In formulas, X is {name}, x is one of its states, and e is the evidence.{}",
                if self.chain.layout.looks_back() { " The backward message is b." } else { "" }
            ));
        }
        evidence(&mut sheet, &self.chain.layout);
        let prior = &self.forward[0].predicted;
        let columns = [tables.column("at the start", false, |entry| prior[entry])];
        tables.add(&mut sheet, Need::Helpful, [&name, ""], &tables.rows(prior), &columns);
        sheet
    }

    /// Adds a `belief` beside a matrix, and the sum down the column in `focus` or down each.
    fn add_sums(
        &self,
        sheet: &mut Sheet,
        (labels, belief): ([&str; 2], &[Scaled]),
        (focus, results): (Option<usize>, &[Scaled]),
        heading: impl Fn(usize) -> String,
        cell: impl Fn(usize, usize) -> Scaled,
    ) {
        let tables = Tables { wording: sheet.wording, chain: &self.chain };
        let column = |to: usize| {
            let column = tables.column(heading(to), focus == Some(to), |from| cell(from, to));
            column.reaching(tables.figure(results[to]), to, focus)
        };
        let mut columns = vec![tables.column("belief", false, |entry| belief[entry])];
        columns.extend(tables.matrix(&columns, (focus, results.len()), column));
        let weights =
            (0..belief.len()).map(|from| belief[from] * focus.map_or(Scaled::one(), |to| cell(from, to)));
        let rows = tables.rows(&weights.collect_vec());
        tables.add(sheet, Need::Always, labels, &rows, &columns);
        let part = sheet.part(Need::Always);
        for to in focus.map_or(0..results.len(), |to| to..to + 1) {
            let sum = tables.wording.sum(tables.terms(&rows, |from| [belief[from], cell(from, to)]));
            tables.wording.work_out(part, &heading(to), sum, tables.figure(results[to]));
        }
    }

    fn predict<'a>(&self, tables: Tables<'a>, step: usize, focus: Option<usize>) -> Sheet<'a> {
        let (mut sheet, before) = (Sheet::new(tables.wording, format!("Step {step}: predict")), step - 1);
        let earlier = up_to(before);
        let aim = focus.map_or("each new state".into(), |entry| tables.event(entry));
        sheet.explain(
            format!("Multiply the belief in each state at step {before} by its chance of leading to {aim}, and add."),
            &[&format!("P(X_{step} | {earlier}) = ∑_x P(X_{step} | x) P(x | {earlier})")],
        );
        for node in self.chain.layout.state_at(step) {
            if self.chain.findings.is_forced(node) && self.chain.layout.belongs(node, step) {
                sheet
                    .part(Need::Wanted)
                    .say(format!("{} takes the place of its table.", finding(tables.wording, node)));
            }
        }
        self.add_sums(
            &mut sheet,
            (["from", "predicted"], &self.forward[before].updated),
            (focus, &self.forward[step].predicted),
            |to| tables.heading("to", to),
            |from, to| self.chain.transition(step, Some(from), to),
        );
        sheet
    }

    /// Adds the table in which `belief` is multiplied by `weights` and normalised.
    fn add_weighing(&self, sheet: &mut Sheet, headings: [&str; 2], belief: &[Scaled], weights: &[Scaled]) {
        let tables = Tables { wording: sheet.wording, chain: &self.chain };
        let (total, after) = weighed(belief, weights);
        let columns = [
            tables.column(headings[0], false, |entry| belief[entry]),
            tables.column(headings[1], true, |entry| weights[entry]),
            tables
                .column("product", false, |entry| belief[entry] * weights[entry])
                .over(number(tables.figure(total))),
            tables.column("after", false, |entry| after[entry]).over(number("1")).spare(),
        ];
        tables.add(sheet, Need::Always, [&tables.state_name(), "sum"], &tables.rows(&after), &columns);
    }

    fn update<'a>(&self, tables: Tables<'a>, step: usize) -> Sheet<'a> {
        let (wording, seen, Forward { predicted, likelihood, updated, .. }) =
            (tables.wording, self.chain.seen(step), &self.forward[step]);
        let (mut sheet, fit) = (Sheet::new(wording, format!("Step {step}: update")), tables.fit(step));
        let earlier = step.checked_sub(1).map_or(String::new(), |before| format!(" | {}", up_to(before)));
        sheet.explain(
            format!(
                "{} {} {fit} in each state, then divide by the sum.",
                tables.seen(step).unwrap_or_default(),
                if seen.len() > 1 { "are seen. Multiply by their" } else { "is seen. Multiply by its" }
            ),
            &[&format!("P(X_{step} | {}) = α P(e_{step} | X_{step}) P(X_{step}{earlier})", up_to(step))],
        );
        for &node in &seen {
            tables.add_sensor(&mut sheet, Need::Helpful, node, &tables.rows(updated));
        }
        self.add_weighing(&mut sheet, ["before", fit], predicted, likelihood);
        sheet
    }

    fn back<'a>(&self, tables: Tables<'a>, step: usize, focus: Option<usize>) -> Sheet<'a> {
        let (wording, Layout { asked, last, .. }, next) = (tables.wording, &self.chain.layout, step + 1);
        let mut sheet = Sheet::new(wording, format!("Step {step}: look back"));
        let (message, later, likelihood) =
            (&self.backward[step - asked], &self.backward[next - asked], self.chain.likelihood(next));
        let (start, fit) = (focus.map_or("each state".into(), |entry| tables.event(entry)), tables.fit(next));
        let times_seen =
            tables.seen(next).map(|seen| format!(", times its {fit} of {seen}")).unwrap_or_default();
        let times_later = if next < *last { ", times its own message" } else { "" };
        sheet.explain(
            format!(
                "From {start}, how likely is what is seen later? Add, for each state at step {next}, the chance of \
                 moving there{times_seen}{times_later}."
            ),
            &[&format!("b_{step}(X_{step}) = ∑_x P(x | X_{step}) P(e_{next} | x) b_{next}(x)")],
        );
        let factors =
            |from, to: usize| [self.chain.transition(next, Some(from), to), likelihood[to], later[to]];
        let column = |from: usize| {
            let column =
                tables.column(tables.heading("from", from), focus == Some(from), |to| factors(from, to)[0]);
            column.reaching(tables.figure(message[from]), from, focus)
        };
        let others =
            [tables.column(fit, false, |to| likelihood[to]), tables.column("later", false, |to| later[to])];
        let mut columns = tables.matrix(&others, (focus, message.len()), column);
        columns.extend(others);
        let weights =
            (0..later.len()).map(|to| factors(focus.unwrap_or(0), to).into_iter().product()).collect_vec();
        let rows = tables.rows(&weights);
        tables.add(&mut sheet, Need::Always, ["to", "message"], &rows, &columns);
        let part = sheet.part(Need::Always);
        for from in focus.map_or(0..message.len(), |from| from..from + 1) {
            let sum = wording.sum(tables.terms(&rows, |to| factors(from, to)));
            wording.work_out(part, &tables.heading("from", from), sum, tables.figure(message[from]));
        }
        sheet
    }

    fn combine<'a>(&self, tables: Tables<'a>) -> Sheet<'a> {
        let Layout { asked, last, .. } = self.chain.layout;
        let mut sheet = Sheet::new(tables.wording, format!("Step {asked}: combine"));
        sheet.explain(
            "The belief holds what was seen up to here, and the message what was seen later. Multiply them, then divide by the sum.",
            &[&format!("P(X_{asked} | e_0:{last}) = α P(X_{asked} | {}) b_{asked}(X_{asked})", up_to(asked))],
        );
        self.add_weighing(&mut sheet, ["before", "message"], &self.forward[asked].updated, &self.backward[0]);
        sheet
    }

    fn read_off<'a>(&self, tables: Tables<'a>, focus: Option<usize>) -> Sheet<'a> {
        let (wording, query) = (tables.wording, self.chain.layout.query.expect("there is one to read off"));
        let mut sheet = Sheet::new(wording, format!("From the state to {}", wording.name(query)));
        let aim = focus.map_or("each answer".into(), |state| wording.assignment(query, state));
        let sentence = match self.chain.layout.place(query) {
            Some(_) => format!("Add the beliefs in the joint states that have {aim}."),
            None => {
                format!("Multiply the belief in each state by the chance that it gives to {aim}, and add.")
            }
        };
        sheet.explain(sentence, &[]);
        self.add_sums(
            &mut sheet,
            ([&tables.state_name(), "sum"], &self.belief),
            (focus, &self.chain.marginal(query, &self.belief)),
            |state| wording.state(query, state),
            |entry, state| self.chain.chance(query, state, entry),
        );
        sheet
    }

    fn result<'a>(&self, tables: Tables<'a>) -> Sheet<'a> {
        let (wording, mut sheet) = (tables.wording, Sheet::new(tables.wording, "The answer"));
        if let Some(query) = self.chain.layout.query {
            let posterior = self.chain.marginal(query, &self.belief);
            sheet.part(Need::Always).say(wording.belief(wording.assignment(query, 0), posterior[0].to_f64()));
            let mut table = Table::labelled([wording.name(query)], ["chance".into()]);
            for (state, &p) in posterior.iter().enumerate() {
                table.labelled_row([wording.state(query, state).into()], [number(tables.figure(p))]);
            }
            sheet.table(Need::Wanted, table);
        }
        if self.chain.layout.query.is_none() || wording.details && !wording.findings.is_empty() {
            let updates = (0..self.forward.len()).filter(|&step| !self.chain.seen(step).is_empty());
            let mut sums = updates.map(|step| self.forward[step].total).collect_vec();
            sums.extend(
                self.chain
                    .layout
                    .looks_back()
                    .then(|| weighed(&self.forward[self.chain.layout.asked].updated, &self.backward[0]).0),
            );
            let working = if sums.len() <= wording.rows { tables.product(&sums) } else { Phrase::default() };
            let part = sheet
                .part(Need::Always)
                .say("Multiply the sums of the steps, for the chance of all the evidence:");
            wording.work_out(part, "P(e)", working, tables.figure(self.evidence));
        }
        sheet
    }
}

/// The evidence up to `step`, in a formula.
fn up_to(step: usize) -> String {
    if step == 0 { "e_0".into() } else { format!("e_0:{step}") }
}

/// `foci` splits the work on so many entries into pages.
fn pages(chain: &Chain, foci: impl Fn(usize) -> Vec<Option<usize>>) -> Vec<Page> {
    let (Layout { asked, last, query, state, .. }, entries) = (&chain.layout, foci(chain.entries.len()));
    let mut pages = vec![Page::Opening];
    for step in 0..=*asked {
        pages.extend(entries.iter().filter(|_| step > 0).map(|&focus| Page::Predict(step, focus)));
        pages.extend((!chain.seen(step).is_empty()).then_some(Page::Update(step)));
    }
    for step in (*asked..*last).rev() {
        pages.extend(entries.iter().map(|&focus| Page::Back(step, focus)));
    }
    pages.extend((asked < last).then_some(Page::Combine));
    if let Some(query) = query.filter(|&node| state.len() > 1 || chain.layout.place(node).is_none()) {
        pages.extend(foci(chain.network.node(query).states.len()).into_iter().map(Page::ReadOff));
    }
    pages.push(Page::Result);
    pages
}

impl Derivation for Messages {
    fn last_step(&self) -> usize {
        self.pages.len() - 1
    }

    fn ends_group(&self, step: usize) -> bool {
        match self.pages.get(step + 1) {
            Some(Page::Predict(_, focus) | Page::Back(_, focus) | Page::ReadOff(focus)) => *focus == Some(0),
            Some(Page::Update(step)) => *step == 0,
            _ => true,
        }
    }

    fn page(&self, step: usize, wording: &Wording) -> Report {
        let mut sheet = self.word(self.pages[step], wording);
        self.add_trail(&mut sheet, step);
        sheet.finish()
    }

    fn marks(&self, step: usize, network: &Network) -> Marks {
        let layout = &self.chain.layout;
        match self.pages[step] {
            Page::Predict(step, _) => lit(network, &layout.state_at(step), "predicting", step),
            Page::Update(step) => lit(network, &self.chain.seen(step), "seen", step),
            Page::Back(step, _) => lit(network, &self.chain.in_use(step + 1), "in use", step + 1),
            Page::Combine => lit(network, &layout.state_at(layout.asked), "combining", layout.asked),
            Page::ReadOff(_) => lit(network, layout.query.as_slice(), "reading off", layout.asked),
            Page::Opening | Page::Result => Marks::default(),
        }
    }

    fn questions(&self, step: usize, wording: &Wording) -> Vec<Question> {
        let (tables, Layout { asked, query, .. }) =
            (Tables { wording, chain: &self.chain }, &self.chain.layout);
        let (forward, backward) = (&self.forward, &self.backward);
        match (self.pages[step], *query) {
            (Page::Predict(step, Some(to)), _) => {
                vec![tables.ask_prediction(step, to, &forward[step - 1].updated, &forward[step].predicted)]
            }
            (Page::Update(step), _) => {
                tables.ask_update(step, &forward[step].predicted, &forward[step].likelihood)
            }
            (Page::Back(step, Some(from)), _) => {
                vec![tables.ask_message(step, from, &backward[step - asked], &backward[step + 1 - asked])]
            }
            (Page::Combine, _) => {
                let lead = format!("Step {asked}, with all that is seen later. ");
                tables.ask_weighing(&lead, "message", [&forward[*asked].updated, &backward[0]])
            }
            (Page::ReadOff(Some(state)), Some(query)) => vec![tables.ask_sum(
                format!("What is the chance of {}?", wording.assignment(query, state)),
                &self.belief,
                (state, &self.chain.marginal(query, &self.belief)),
                |state| wording.state(query, state),
                |entry, state| self.chain.chance(query, state, entry),
            )],
            _ => Vec::new(),
        }
    }

    fn solution(&self, wording: &Wording) -> Report {
        let pages = pages(&self.chain, |_| vec![None]);
        let page = |at: usize| self.word(pages[at], wording).finish();
        document(wording, self.title(), pages.len(), self.chain.entries.len(), page)
    }

    fn json(&self, network: &Network) -> Value {
        let Layout { query, asked, .. } = self.chain.layout;
        let forward = self.forward.iter().enumerate().map(|(step, own)| {
            json!({
                "step": step,
                "predicted": doubles(&own.predicted),
                "likelihood": doubles(&own.likelihood),
                "log_likelihood": logs(&own.likelihood),
                "updated": doubles(&own.updated),
            })
        });
        let backward = self.backward.iter().zip(asked..).filter(|_| self.chain.layout.looks_back());
        let backward = backward
            .map(|(own, step)| json!({"step": step, "message": doubles(own), "log_message": logs(own)}));
        let posterior =
            |node| json!(by_state(network, node, &doubles(&self.chain.marginal(node, &self.belief))));
        json!({
            "state": state_json(&self.chain),
            "forward": forward.collect_vec(),
            "backward": backward.collect_vec(),
            "belief": doubles(&self.belief),
            "posterior": query.map(posterior),
            "log_evidence": self.evidence.ln(),
        })
    }
}
