//! An exercise on paper. Its key is the working that the program has for any such question.

use std::sync::Arc;

use super::generate::{Exercise, Problem};
use super::network::{MEMORY_LIMIT, NetworkProblem, Task};
use crate::analysis::distributions::{conjugate, gaussian};
use crate::analysis::working::{Notation, Statement, USUAL_CELLS, USUAL_TERMS};
use crate::analysis::{Answer, Wording};
use crate::infer::trace::{Cells, EliminationPlan, Formula};
use crate::model::independence::Connection;
use crate::report::{PAGE_WIDTH, Report};
use crate::stats::conjugate::Update;

impl Exercise {
    pub fn sheet(&self, digits: usize) -> Report {
        let mut report = Report::default();
        report.title(self.words()[0]).append(self.statement(digits));
        report
    }

    pub fn key(&self, digits: usize) -> anyhow::Result<Report> {
        let mut report = Report::default();
        report.title(format!("{}: solution", self.words()[0]));
        match &self.problem {
            Problem::Network(problem) => report.append(problem.working(digits)?.without_title()),
            Problem::Conjugate(problem) => {
                let running = problem.statistics();
                let update = Update { prior: &problem.prior, data: running.summary(), unknown: 0 };
                report.append(conjugate::why(update, PAGE_WIDTH, false, digits));
                report.heading("Result").say(conjugate::result(update, digits))
            }
            Problem::Gaussian(problem) => {
                let slice = problem.slice();
                report.table(gaussian::precision(&problem.joint, digits));
                report.append(gaussian::working(&slice, PAGE_WIDTH, false, digits));
                report.heading("Result").say(gaussian::result(&slice, digits))
            }
        };
        Ok(report.opened_by(self.statement(digits)))
    }

    fn statement(&self, digits: usize) -> Report {
        let (mut report, [_, story, question]) = (Report::default(), self.words());
        report.aside(format!("Exercise: {}, seed {}", self.topic.name(), self.seed));
        match &self.problem {
            Problem::Network(problem) => report.append(problem.statement(digits).report()),
            Problem::Conjugate(problem) => {
                let givens = conjugate::givens(&problem.prior, &problem.statistics(), digits);
                report
                    .say(story)
                    .heading("The question")
                    .say(question)
                    .heading("The model")
                    .say(conjugate::setting(problem.prior.model()))
                    .table(givens)
            }
            Problem::Gaussian(problem) => report
                .say(story)
                .heading("The question")
                .say(question)
                .append(gaussian::givens(&problem.joint, digits)),
        };
        report
    }
}

impl NetworkProblem {
    fn wording(&self, digits: usize) -> Wording<'_> {
        Wording::for_page(&self.network, &self.findings, USUAL_TERMS, digits)
    }

    fn statement(&self, digits: usize) -> Statement<'_> {
        let technique = if let Task::Derivation(technique, _) = self.task { Some(technique) } else { None };
        let mut statement = Statement::new(self.wording(digits), technique, Some(self.query));
        statement.question = vec![self.question.clone(), self.instructions.clone()];
        statement.has_tables = !matches!(self.task, Task::Separation(_));
        statement
    }

    fn working(&self, digits: usize) -> anyhow::Result<Report> {
        let (Self { network, findings, query, .. }, wording) = (self, self.wording(digits));
        let formula = || Arc::new(Formula::new(network.clone(), findings.clone(), Some(*query), &[]));
        self.solve(|engine| {
            Ok(match &self.task {
                Task::Enumeration => {
                    let totals = formula().totals(engine.exact, engine.progress)?;
                    Notation::new(formula(), digits).enumeration_solution(&totals, USUAL_TERMS)?
                }
                Task::Elimination(order) => {
                    let plan = Arc::new(EliminationPlan::new(formula(), order, engine.progress)?);
                    let cells = Cells::new(plan, MEMORY_LIMIT, engine.progress)?;
                    Notation::new(formula(), digits).elimination_solution(&cells, USUAL_CELLS)?
                }
                Task::Derivation(technique, draws) => {
                    (technique.derive)(engine, Some(*query), draws)?.solution(&wording)
                }
                Task::Separation(other) => {
                    Connection::between(network, findings, [*query, *other]).report(&wording)
                }
            })
        })
    }
}
