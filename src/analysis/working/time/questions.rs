//! What practice asks of a discrete state in time: the sums that carry a message, its update, and Viterbi's scores.

use itertools::Itertools;

use super::sheet::finding;
use super::tables::{Column, Tables};
use crate::analysis::practice::{MOST_STATES, Question, Slip, double};
use crate::infer::trace::Scaled;
use crate::report::Report;
use crate::report::phrase::words;
use crate::text::names::listed;

/// With more states than this, one digit could not choose among them.
const MOST_OPTIONS: usize = 9;

impl Tables<'_> {
    fn entries(&self) -> std::ops::Range<usize> {
        0..self.chain.entries.len()
    }

    /// Every row shows, since the card scrolls and the answer needs them all.
    fn given(&self, corner: &str, columns: &[Column]) -> Report {
        let mut given = Report::default();
        given.table(self.table([corner, ""], &self.entries().collect_vec(), columns));
        given
    }

    /// The sum over the entries of the product of their `factors`, as it is shown.
    fn sum_of<const N: usize>(&self, factors: impl Fn(usize) -> [Scaled; N]) -> String {
        self.entries()
            .map(factors)
            .filter(|term| !term.contains(&Scaled::ZERO))
            .map(|term| self.product(&term))
            .join(" + ")
    }

    /// `Umbrella = true is seen. `, or nothing.
    fn seen_at(&self, step: usize) -> String {
        match &self.chain.seen(step)[..] {
            [] => String::new(),
            seen => format!("Seen: {}. ", listed(seen.iter().map(|&node| finding(self.wording, node)))),
        }
    }

    /// Asks for `results[to]`, which is the sum down that column of a matrix, weighed by `belief`.
    pub fn ask_sum(
        &self,
        prompt: String,
        belief: &[Scaled],
        (to, results): (usize, &[Scaled]),
        heading: impl Fn(usize) -> String,
        cell: impl Fn(usize, usize) -> Scaled,
    ) -> Question {
        let mut columns = vec![self.column("belief", true, |from| belief[from])];
        let column = |other| self.column(heading(other), other == to, |from| cell(from, other));
        columns.extend(self.matrix(&columns, (Some(to), results.len()), column));
        Question::new(prompt, double(results[to]))
            .slip(Slip::Complement, [1.0 - double(results[to])])
            .slip(Slip::WrongRow, results.iter().take(MOST_STATES).map(|&other| double(other)))
            .slip(Slip::PriorLeftOut, self.entries().take(MOST_STATES).map(|from| double(cell(from, to))))
            .given(self.given("from", &columns))
            .arithmetic(self.sum_of(|from| [belief[from], cell(from, to)]))
            .hint("Multiply the belief in each state by its chance of leading there, and add.")
    }

    pub fn ask_prediction(
        &self,
        step: usize,
        to: usize,
        before: &[Scaled],
        predicted: &[Scaled],
    ) -> Question {
        let moves = |from, to| self.chain.transition(step, Some(from), to);
        let prompt =
            format!("Step {step}, before anything is seen there. What is the chance of {}?", self.event(to));
        self.ask_sum(prompt, before, (to, predicted), |to| self.heading("to", to), moves)
            .slip(Slip::Reversed, [double(self.entries().map(|from| before[from] * moves(to, from)).sum())])
    }

    /// Asks for one entry of `belief` times `weights`, normalised. The last has what the others leave.
    pub fn ask_weighing(
        &self,
        lead: &str,
        heading: &str,
        [belief, weights]: [&[Scaled]; 2],
        at: usize,
    ) -> Option<Question> {
        (at < MOST_STATES && at + 1 < belief.len()).then(|| {
            let products = self.entries().map(|entry| belief[entry] * weights[entry]).collect_vec();
            let columns = [
                self.column("before", true, |entry| belief[entry]),
                self.column(heading, true, |entry| weights[entry]),
            ];
            let total = self.sum_of(|entry| [belief[entry], weights[entry]]);
            Question::posterior(
                format!("{lead}What is the chance of {} now?", self.event(at)),
                &products,
                at,
                Some(belief),
            )
            .given(self.given(&self.state_name(), &columns))
            .arithmetic(format!("{}/({total})", self.product(&[belief[at], weights[at]])))
            .hint("Multiply across each row. Then divide this state's product by the sum of them all.")
        })
    }

    pub fn ask_update(
        &self,
        step: usize,
        predicted: &[Scaled],
        likelihood: &[Scaled],
        at: usize,
    ) -> Option<Question> {
        let (lead, heading) =
            (format!("Step {step}. {}", self.seen_at(step)), format!("{} of that", self.fit(step)));
        self.ask_weighing(&lead, &heading, [predicted, likelihood], at)
    }

    /// Asks for the backward message at `step` from one entry, given the `later` one.
    pub fn ask_message(&self, step: usize, from: usize, message: &[Scaled], later: &[Scaled]) -> Question {
        let (next, likelihood) = (step + 1, self.chain.likelihood(step + 1));
        let moves = |from, to| self.chain.transition(next, Some(from), to);
        let others = [
            self.column(self.fit(next), true, |to| likelihood[to]),
            self.column("later", true, |to| later[to]),
        ];
        let column = |other| self.column(self.heading("from", other), other == from, |to| moves(other, to));
        let mut columns = self.matrix(&others, (Some(from), message.len()), column);
        columns.extend(others);
        let mut given = Report::default();
        given.aside(format!(
            "For each state at step {next}: the move there, what is seen there, and its own message."
        ));
        given.append(self.given("to", &columns));
        let prompt = format!(
            "Step {step}, looking back. If {} here, how likely is all that is seen later?",
            self.event(from)
        );
        Question::new(prompt, double(message[from]))
            .slip(Slip::WrongRow, message.iter().take(MOST_STATES).map(|&other| double(other)))
            .slip(
                Slip::Reversed,
                [double(self.entries().map(|to| moves(to, from) * likelihood[to] * later[to]).sum())],
            )
            .given(given)
            .arithmetic(self.sum_of(|to| [moves(from, to), likelihood[to], later[to]]))
            .hint("Multiply the lit numbers across each row, and add the rows.")
    }

    pub fn ask_first_score(&self, scores: &[Scaled], at: usize) -> Option<Question> {
        let (likelihood, start) = (self.chain.likelihood(0), |entry| self.chain.transition(0, None, entry));
        (at < scores.len().min(MOST_STATES) && !self.chain.seen(0).is_empty()).then(|| {
            let columns = [
                self.column("start", true, start),
                self.column(self.fit(0), true, |entry| likelihood[entry]),
            ];
            Question::new(
                format!("Step 0. {}What is the score of {}?", self.seen_at(0), self.event(at)),
                double(scores[at]),
            )
            .slip(Slip::PriorLeftOut, [double(likelihood[at])])
            .slip(Slip::WrongRow, scores.iter().take(MOST_STATES).map(|&other| double(other)))
            .given(self.given(&self.state_name(), &columns))
            .arithmetic(self.product(&[start(at), likelihood[at]]))
            .hint("Multiply across the state's row.")
        })
    }

    /// The scores before `step`, beside the chances of moving to the entry `to`.
    fn ways_in(&self, step: usize, before: &[Scaled], to: usize) -> Report {
        let mut columns = vec![self.column("score", true, |from| before[from])];
        let column = |other| {
            self.column(self.heading("to", other), other == to, |from| {
                self.chain.transition(step, Some(from), other)
            })
        };
        columns.extend(self.matrix(&columns, (Some(to), before.len()), column));
        self.given("from", &columns)
    }

    /// Asks for the score of the entry `to`, whose best way in is `from` another.
    pub fn ask_score(
        &self,
        step: usize,
        [from, to]: [usize; 2],
        before: &[Scaled],
        score: Scaled,
    ) -> Question {
        let (fit, moves) =
            (self.chain.likelihood(step)[to], |from, to| self.chain.transition(step, Some(from), to));
        let (mut given, mut factors) = (self.ways_in(step, before, to), vec![before[from], moves(from, to)]);
        if !self.chain.seen(step).is_empty() {
            let lead = format!("If {}, the {} of what is seen is ", self.event(to), self.fit(step));
            given.gap().say(words(lead).then(self.wording.fresh(self.figure(fit))).words("."));
            factors.push(fit);
        }
        let ways = self.chain.ways(step, before, to);
        let reversed =
            self.entries().map(|from| before[from] * moves(to, from)).fold(Scaled::ZERO, Scaled::max);
        Question::new(format!("Step {step}. {}What is the score of {}?", self.seen_at(step), self.event(to)), double(score))
            .slip(Slip::WrongRow, ways.iter().take(MOST_STATES).map(|&way| double(way * fit)))
            .slip(Slip::Reversed, [double(reversed * fit)])
            .slip(Slip::PriorLeftOut, [double(moves(from, to) * fit)])
            .given(given)
            .arithmetic(self.product(&factors))
            .hint("Multiply each score by its move. Keep the highest, not the sum, and multiply by the chance of what is seen.")
    }

    /// Asks where the path is at `step`, from the `scores` there and the entry that it goes on to. A tie is not asked.
    pub fn ask_path(
        &self,
        step: usize,
        at: usize,
        scores: &[Scaled],
        next: Option<usize>,
    ) -> Option<Question> {
        let weights = next.map_or(scores.to_vec(), |next| self.chain.ways(step + 1, scores, next));
        let rivals =
            weights.iter().filter(|&&weight| self.figure(weight) == self.figure(weights[at])).count();
        if rivals > 1 || scores.len() > MOST_OPTIONS {
            return None;
        }
        let (lead, given, hint) = match next {
            Some(next) => (
                format!("The path has {} at step {}.", self.event(next), step + 1),
                self.ways_in(step + 1, scores, next),
                "It comes by the best way in: the highest product of a score and its move.",
            ),
            None => (
                "The scores are all in.".into(),
                self.given(&self.state_name(), &[self.column("score", true, |entry| scores[entry])]),
                "The path ends at the highest score.",
            ),
        };
        let prompt = format!("{lead} What is {} at step {step} of the likeliest path?", self.state_name());
        Some(
            Question::choice(prompt, self.entries().map(|entry| self.label(entry)).collect(), at)
                .given(given)
                .hint(hint),
        )
    }
}
