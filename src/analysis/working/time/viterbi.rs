//! Viterbi's algorithm: the trellis is filled in a cell at a time, and then the path is traced back.

use itertools::Itertools;
use serde_json::{Value, json};

use super::parts::{document, evidence, lit};
use super::tables::{Tables, doubles, logs, state_json};
use super::trellis::{MOST_ROWS, Picture};
use crate::analysis::Wording;
use crate::analysis::marks::Marks;
use crate::analysis::practice::Question;
use crate::analysis::working::Derivation;
use crate::analysis::working::sheet::{Need, Sheet};
use crate::infer::time::working::{Chain, Trellis};
use crate::infer::trace::Scaled;
use crate::model::Network;
use crate::progress::{Cancelled, Progress};
use crate::report::phrase::{joined, number, words};
use crate::report::{Report, Table};

#[derive(Clone, Copy)]
enum Page {
    Opening,
    Start,
    /// With its step and its entry.
    Cell(usize, usize),
    Trace(usize),
    Result,
}

pub struct Viterbi {
    chain: Chain,
    trellis: Trellis,
    pages: Vec<Page>,
}

impl Viterbi {
    pub fn new(chain: Chain, progress: &Progress) -> Result<Self, Cancelled> {
        let (trellis, last) = (chain.trellis(progress)?, chain.layout.last);
        let mut pages = vec![Page::Opening, Page::Start];
        pages.extend(
            (1..=last).cartesian_product(0..chain.entries.len()).map(|(step, to)| Page::Cell(step, to)),
        );
        pages.extend((0..=last).rev().map(Page::Trace).chain([Page::Result]));
        Ok(Self { chain, trellis, pages })
    }

    fn picture<'a>(&'a self, tables: Tables<'a>, page: Page) -> Picture<'a> {
        let (steps, bottom) = (self.trellis.path.len(), self.chain.entries.len() - 1);
        let (filled, traced) = match page {
            Page::Opening | Page::Start => ((0, bottom), steps),
            Page::Cell(step, entry) => ((step, entry), steps),
            Page::Trace(step) => ((steps - 1, bottom), step),
            Page::Result => ((steps - 1, bottom), 0),
        };
        Picture { tables, trellis: &self.trellis, filled, traced, is_filling: matches!(page, Page::Cell(..)) }
    }

    /// The part of the trellis that `page` is about. The result has it all, in as many parts as there is room for, and
    /// a document has it only there.
    fn add_picture(&self, sheet: &mut Sheet, page: Page) {
        let (wording, steps) = (sheet.wording, self.trellis.path.len());
        let picture = self.picture(Tables { wording, chain: &self.chain }, page);
        if self.chain.entries.len() > MOST_ROWS {
            return;
        }
        if let Page::Result = page {
            let mut start = 0;
            for _ in 0..wording.rows.div_ceil(2 * self.chain.entries.len()) {
                let span = picture.fitting(|count| start..steps.min(start + count));
                sheet
                    .part(if start == 0 { Need::Wanted } else { Need::Helpful })
                    .picture(picture.lines(span.clone()));
                if span.end == steps {
                    break;
                }
                start = span.end - 1;
            }
        } else if wording.in_panel {
            let span = |count: usize| {
                let start = if picture.traced < steps {
                    picture.traced
                } else {
                    (picture.filled.0 + 1).saturating_sub(count)
                };
                start.min(steps - count)..start.min(steps - count) + count
            };
            sheet.part(Need::Wanted).picture(picture.lines(picture.fitting(span)));
        }
    }

    fn opening(&self, tables: Tables) -> Report {
        let (wording, name) = (tables.wording, tables.state_name());
        let mut sheet = Sheet::opening(wording, "The likeliest path (Viterbi)");
        sheet.part(Need::Always).say(format!(
            "Which run of states of {name} best explains the evidence? Give each state at each step a score: the chance of \
             the best path that ends there, with all that is seen on the way. Then trace the winner back."
        ));
        if wording.details {
            sheet.part(Need::Wanted).say(format!(
                "In formulas, X is {name}, x is one of its states, e is the evidence and m a score."
            ));
        }
        evidence(&mut sheet, &self.chain.layout);
        sheet.finish()
    }

    fn start(&self, tables: Tables) -> Report {
        let (mut sheet, scores, fit) =
            (Sheet::new(tables.wording, "Step 0: the first scores"), &self.trellis.scores[0], tables.fit(0));
        let times = tables.seen(0).map(|seen| format!(", times the {fit} of {seen}"));
        sheet.explain(
            format!("A path starts with the chance of its first state{}.", times.unwrap_or_default()),
            &["m_0(X_0) = P(X_0) P(e_0 | X_0)"],
        );
        self.add_picture(&mut sheet, Page::Start);
        let likelihood = self.chain.likelihood(0);
        let columns = [
            tables.column("start", false, |entry| self.chain.transition(0, None, entry)),
            tables.column(fit, true, |entry| likelihood[entry]),
            tables.column("score", false, |entry| scores[entry]),
        ];
        tables.add(&mut sheet, Need::Always, [&tables.state_name(), ""], &tables.rows(scores), &columns);
        sheet.finish()
    }

    /// The cell in `focus`, or every cell of the step.
    fn cells(&self, tables: Tables, step: usize, focus: Option<usize>) -> Report {
        let (wording, before, likelihood) =
            (tables.wording, &self.trellis.scores[step - 1], self.chain.likelihood(step));
        let aim = focus.map_or("each state".into(), |entry| tables.event(entry));
        let mut sheet = Sheet::new(wording, format!("Step {step}: into {aim}"));
        let times =
            tables.seen(step).map(|seen| format!(", and multiply by the {} of {seen}", tables.fit(step)));
        sheet.explain(
            format!("Keep the best way in{}.", times.as_deref().unwrap_or_default()),
            &[&format!(
                "m_{step}(X_{step}) = P(e_{step} | X_{step}) max_x P(X_{step} | x) m_{}(x)",
                step - 1
            )],
        );
        let mut columns = vec![tables.column("score", false, |from| before[from])];
        let moves = |to| {
            tables.column(tables.heading("to", to), focus.is_some(), |from| {
                self.chain.transition(step, Some(from), to)
            })
        };
        let (targets, mut weights) = (focus.map_or(0..before.len(), |to| to..to + 1), before.clone());
        columns.extend(targets.clone().map(moves));
        if let Some(to) = focus {
            self.add_picture(&mut sheet, Page::Cell(step, to));
            weights = self.chain.ways(step, before, to);
            columns.push(tables.column("way in", false, |from| weights[from]).spare());
        }
        let need = if before.len() > MOST_ROWS { Need::Always } else { Need::Helpful };
        tables.add(&mut sheet, need, ["from", ""], &tables.rows(&weights), &columns);
        let part = sheet.part(Need::Always);
        for to in targets {
            let Some(from) = self.trellis.from[step][to] else {
                part.say(format!("No path can reach {}, so its score is 0.", tables.event(to)));
                continue;
            };
            let mut factors = vec![before[from], self.chain.transition(step, Some(from), to)];
            factors.extend(times.as_ref().map(|_| likelihood[to]));
            let label = match focus {
                Some(_) => format!("best from {}", tables.label(from)),
                None => format!("into {}, best from {}", tables.label(to), tables.label(from)),
            };
            let score = tables.figure(self.trellis.scores[step][to]);
            wording.work_out(part, &format!("{label}: score"), tables.product(&factors), score);
        }
        sheet.finish()
    }

    fn trace(&self, tables: Tables, step: usize) -> Report {
        let (mut sheet, event) = (
            Sheet::new(tables.wording, format!("Step {step}: trace back")),
            tables.event(self.trellis.path[step]),
        );
        sheet.part(Need::Always).say(match self.trellis.path.get(step + 1) {
            Some(&next) => {
                format!("The arrow into {} at step {} comes from {event}.", tables.label(next), step + 1)
            }
            None => format!("The best score at the last step is that of {event}, so the path ends there."),
        });
        self.add_picture(&mut sheet, Page::Trace(step));
        let path = self.trellis.path[step..].iter().map(|&entry| words(tables.label(entry)));
        sheet.part(Need::Helpful).aside(format!("The path from step {step}:")).say(joined(
            path,
            " → ",
            tables.wording.rows,
        ));
        sheet.finish()
    }

    fn score(&self) -> Scaled {
        self.trellis.scores[self.chain.layout.last][self.trellis.path[self.chain.layout.last]]
    }

    fn result(&self, tables: Tables) -> Report {
        let (wording, path) = (tables.wording, &self.trellis.path);
        let mut sheet = Sheet::new(wording, "The likeliest path");
        if wording.in_panel {
            let states = joined(path.iter().map(|&entry| words(tables.label(entry))), " → ", usize::MAX);
            sheet.part(Need::Always).say(words(format!("{}: ", tables.state_name())).then(states));
        } else {
            sheet.part(Need::Always).say("Take the best score at the last step, and follow the arrows back.");
        }
        self.add_picture(&mut sheet, Page::Result);
        if !wording.in_panel {
            let mut table = Table::labelled(["step".into(), tables.state_name()], ["score".into()]);
            for (step, &entry) in path.iter().enumerate() {
                table.row([
                    words(step.to_string()),
                    words(tables.label(entry)),
                    number(tables.figure(self.trellis.scores[step][entry])),
                ]);
            }
            sheet.table(Need::Always, table);
        }
        let kind = if wording.findings.has_reading() { "density" } else { "chance" };
        let start = words(format!("The {kind} of this path together with the evidence is "));
        sheet.part(Need::Wanted).say(start.then(number(tables.figure(self.score()))).words("."));
        sheet.finish()
    }
}

impl Derivation for Viterbi {
    fn last_step(&self) -> usize {
        self.pages.len() - 1
    }

    fn ends_group(&self, step: usize) -> bool {
        !matches!(self.pages[step], Page::Cell(_, entry) if entry + 1 < self.chain.entries.len())
    }

    fn page(&self, step: usize, wording: &Wording) -> Report {
        let tables = Tables { wording, chain: &self.chain };
        match self.pages[step] {
            Page::Opening => self.opening(tables),
            Page::Start => self.start(tables),
            Page::Cell(step, entry) => self.cells(tables, step, Some(entry)),
            Page::Trace(step) => self.trace(tables, step),
            Page::Result => self.result(tables),
        }
    }

    fn marks(&self, step: usize, network: &Network) -> Marks {
        match self.pages[step] {
            Page::Start => lit(network, &self.chain.in_use(0), "in use", 0),
            Page::Cell(step, _) => lit(network, &self.chain.in_use(step), "in use", step),
            Page::Trace(step) => lit(network, &self.chain.layout.state_at(step), "tracing", step),
            Page::Opening | Page::Result => Marks::default(),
        }
    }

    fn questions(&self, step: usize, wording: &Wording) -> Vec<Question> {
        let (tables, Trellis { scores, from, path }) =
            (Tables { wording, chain: &self.chain }, &self.trellis);
        match self.pages[step] {
            Page::Start => tables.ask_first_scores(&scores[0]),
            Page::Cell(step, to) => {
                let question = |from| tables.ask_score(step, [from, to], &scores[step - 1], scores[step][to]);
                Vec::from_iter(from[step][to].map(question))
            }
            Page::Trace(step) => {
                Vec::from_iter(tables.ask_path(step, path[step], &scores[step], path.get(step + 1).copied()))
            }
            Page::Opening | Page::Result => Vec::new(),
        }
    }

    fn solution(&self, wording: &Wording) -> Report {
        let tables = Tables { wording, chain: &self.chain };
        let last = self.chain.layout.last;
        let page = |at: usize| match at.checked_sub(1) {
            None => self.opening(tables),
            Some(0) => self.start(tables),
            Some(step) if step <= last => self.cells(tables, step, None),
            Some(_) => self.result(tables),
        };
        document(wording, "Viterbi's algorithm", last + 3, self.chain.entries.len(), page)
    }

    fn json(&self, _: &Network) -> Value {
        let Trellis { scores, from, path } = &self.trellis;
        let column = |step: usize| json!({"step": step, "scores": doubles(&scores[step]), "log_scores": logs(&scores[step]), "from": from[step]});
        json!({
            "state": state_json(&self.chain),
            "trellis": (0..path.len()).map(column).collect_vec(),
            "path": path,
            "log_joint": self.score().ln(),
        })
    }
}
