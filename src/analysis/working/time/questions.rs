//! What practice asks of a discrete state in time: the sums that carry a message, its update, and Viterbi's scores.

use itertools::Itertools;

use super::tables::{Column, Tables};
use crate::analysis::practice::{MOST_STATES, Question, Slip, double};
use crate::infer::trace::Scaled;
use crate::report::Report;
use crate::report::phrase::words;

/// With more states than this, one digit could not choose among them.
const MOST_OPTIONS: usize = 9;

impl Tables<'_> {
    /// Every row shows, since the card scrolls and the answer needs them all.
    fn given(&self, corner: &str, columns: &[Column]) -> Report {
        self.table([corner, ""], &self.entries().collect_vec(), columns).into()
    }

    /// `Seen: Umbrella = true. `, or nothing.
    fn seen_at(&self, step: usize) -> String {
        self.seen(step).map(|seen| format!("Seen: {seen}. ")).unwrap_or_default()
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
            .arithmetic(self.terms(&[], |from| [belief[from], cell(from, to)]).join(" + "))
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

    /// Asks for the entries of `belief` times `weights`, normalised. The last has what the others leave.
    pub fn ask_weighing(
        &self,
        lead: &str,
        heading: &str,
        [belief, weights]: [&[Scaled]; 2],
    ) -> Vec<Question> {
        let products = self.entries().map(|entry| belief[entry] * weights[entry]).collect_vec();
        let columns = [
            self.column("before", true, |entry| belief[entry]),
            self.column(heading, true, |entry| weights[entry]),
        ];
        let total = self.terms(&[], |entry| [belief[entry], weights[entry]]).join(" + ");
        let question = |at| {
            let prompt = format!("{lead}What is the chance of {} now?", self.event(at));
            Question::posterior(prompt, &products, at, Some(belief))
                .given(self.given(&self.state_name(), &columns))
                .arithmetic(format!("{}/({total})", self.product(&[belief[at], weights[at]])))
                .hint("Multiply across each row. Then divide this state's product by the sum of them all.")
        };
        (0..MOST_STATES.min(belief.len() - 1)).map(question).collect()
    }

    pub fn ask_update(&self, step: usize, predicted: &[Scaled], likelihood: &[Scaled]) -> Vec<Question> {
        let lead = format!("Step {step}. {}", self.seen_at(step));
        self.ask_weighing(&lead, &format!("{} of that", self.fit(step)), [predicted, likelihood])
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
            .arithmetic(self.terms(&[], |to| [moves(from, to), likelihood[to], later[to]]).join(" + "))
            .hint("Multiply the lit numbers across each row, and add the rows.")
    }

    pub fn ask_first_scores(&self, scores: &[Scaled]) -> Vec<Question> {
        if self.chain.seen(0).is_empty() {
            return Vec::new();
        }
        let (likelihood, start) = (self.chain.likelihood(0), |entry| self.chain.transition(0, None, entry));
        let columns =
            [self.column("start", true, start), self.column(self.fit(0), true, |entry| likelihood[entry])];
        let question = |at: usize| {
            let prompt = format!("Step 0. {}What is the score of {}?", self.seen_at(0), self.event(at));
            Question::new(prompt, double(scores[at]))
                .slip(Slip::PriorLeftOut, [double(likelihood[at])])
                .slip(Slip::WrongRow, scores.iter().take(MOST_STATES).map(|&other| double(other)))
                .given(self.given(&self.state_name(), &columns))
                .arithmetic(self.product(&[start(at), likelihood[at]]))
                .hint("Multiply across the state's row.")
        };
        self.entries().take(MOST_STATES).map(question).collect()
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
