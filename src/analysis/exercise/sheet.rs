//! An exercise on paper. Its key is the working that the program has for any such question.

use std::sync::Arc;

use super::generate::{Exercise, Problem};
use super::network::{MEMORY_LIMIT, NetworkProblem, Task};
use crate::analysis::conditioning::{possible, supposing};
use crate::analysis::distributions::{conjugate, gaussian};
use crate::analysis::working::{Notation, Statement, USUAL_CELLS, USUAL_TERMS};
use crate::analysis::{Answer, Conditioned, Wording};
use crate::infer::InferError;
use crate::infer::trace::{Cells, EliminationPlan, Formula};
use crate::model::NodeId;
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
                    let mut report = reversals(engine, digits)?;
                    report.append((technique.derive)(engine, Some(*query), draws)?.solution(&wording));
                    report
                }
                Task::Separation(other) => {
                    Connection::between(network, findings, [*query, *other]).report(&wording)
                }
            })
        })
    }
}

/// A decision tree takes its chances as given. Where a choice follows a test, this works them out for each result. In
/// the stories, a test that is itself chosen is the first option.
fn reversals(engine: &mut Conditioned, digits: usize) -> Result<Report, InferError> {
    let (mut report, network) = (Report::default(), engine.network);
    let is_chance = |node: &NodeId| network.node(*node).is_chance();
    for test in network.decisions().flat_map(|node| network.node(node).parents.clone()).filter(is_chance) {
        let (causes, choices): (Vec<_>, Vec<_>) =
            network.node(test).parents.iter().copied().partition(is_chance);
        let tested = supposing(engine.findings, choices.into_iter().map(|choice| (choice, 0)));
        for (result, _) in possible(&engine.given(&tested).posterior(test)?) {
            let findings = supposing(&tested, [(test, result)]);
            let working = engine.given(&findings).under_plan(&causes, |engine| {
                let formula =
                    Formula::new(engine.exact.network().clone(), findings.clone(), Some(causes[0]), &[]);
                let totals = formula.totals(engine.exact, engine.progress)?;
                Ok(Notation::new(Arc::new(formula), digits).bayes_rule(&totals))
            })?;
            let own = network.node(test);
            report.heading(format!("The chances if {} is {}", own.name, own.states[result])).append(working);
        }
    }
    Ok(report)
}
