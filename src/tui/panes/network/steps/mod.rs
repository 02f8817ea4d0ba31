//! The Steps tab: the working of the query, a step at a time. A sum over states goes by enumeration or by variable
//! elimination, and any other working is a derivation.

mod factors_view;
mod pages;
mod position;
mod stepper;
mod terms_view;
mod working;

use std::sync::Arc;
use std::time::Duration;

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

pub use self::position::Move;
use self::stepper::{DerivationRequest, Stepper};
pub use self::working::{Method, Working};
use super::session::{Session, Situation, Tab};
use crate::analysis::Wording;
use crate::analysis::marks::{Mark, Marks};
use crate::analysis::practice::Question;
use crate::analysis::working::{TECHNIQUES, Technique, is_sum, techniques_for};
use crate::infer::trace::{Draws, InitialFactor, Operation};
use crate::infer::{Engine, InferError};
use crate::model::{Network, NodeId, NodeKey};
use crate::text::{Rich, Role};
use crate::tui::context::Context;
use crate::tui::derived::Derived;
use crate::tui::widgets::{Scroll, wheel};

const PLAYING_PACE: Duration = Duration::from_millis(700);
/// The rows of a question that its prompt and its field take.
const AROUND_THE_GIVEN: u16 = 6;

#[derive(Default)]
pub struct Steps {
    /// The method for any sum that is not too long.
    pub preferred: Method,
    /// The working of a sum. At most one of this and `stepper` is there, once the tab has shown a sound network.
    pub working: Option<Working>,
    pub stepper: Option<Stepper>,
    /// The techniques that suit the question, and then `None` if it is a sum.
    ways: Vec<Option<&'static Technique>>,
    /// The one of those that the user last switched to.
    chosen: Option<Option<&'static Technique>>,
    /// The network with the best plan built in, which a sum waits for if a decision bears on it.
    planned: Derived<(Situation, Option<NodeId>), Result<Arc<Network>, InferError>>,
    /// The moves made while the working is on its way.
    pending: Vec<Move>,
    pub playing: bool,
    /// For a sampler. Its seed is added to the session's.
    pub draws: Draws,
    /// The selection at the last step. The graph follows the steps until the user selects another node.
    selected: Option<NodeKey>,
    /// For the pages at either end.
    scroll: Scroll,
}

impl Steps {
    pub fn method(&self) -> Method {
        let must_eliminate = |working: &Working| working.avoids_long_sum || !working.has_numbers();
        if self.working.as_ref().is_some_and(must_eliminate) { Method::Elimination } else { self.preferred }
    }

    pub fn sync(&mut self, session: &Session, cx: &mut Context) {
        self.refresh(session, cx);
        self.await_plan(session, cx);
        let (method, shows) = (self.method(), session.shows(Tab::Steps));
        self.playing &= shows;
        match &mut self.stepper {
            Some(stepper) if shows => stepper.sync(session, cx),
            Some(stepper) => stepper.stop(),
            None => {}
        }
        match &mut self.working {
            Some(working) if shows => {
                let was_cancelled = working.is_cancelled();
                working.sync(method, &session.solver, cx);
                self.playing &= was_cancelled || !working.is_cancelled();
            }
            Some(working) => working.stop(),
            None => {}
        }
        if !self.pending.is_empty() && self.can_move() {
            for motion in std::mem::take(&mut self.pending) {
                self.go(motion);
            }
            // The new place may lack numbers of its own.
            self.sync(session, cx);
        }
    }

    fn await_plan(&mut self, session: &Session, cx: &mut Context) {
        let waits =
            self.working.is_none() && self.ways.get(self.way()) == Some(&None) && session.shows(Tab::Steps);
        let Some(situation) = session.structure().filter(|_| waits) else {
            return self.planned = Derived::default();
        };
        let solver = session.solver.clone();
        self.planned.update(
            (situation, working::query(session)),
            "Planning",
            cx,
            move |(now, query), progress| {
                let network = solver.with(&now.network, |engine| {
                    engine.under_plan(&now.findings, query.as_slice(), progress)
                })?;
                network.check_tables(&now.findings, query.as_slice())?;
                Ok(network)
            },
        );
        if let Some(Ok(network)) = self.planned.fresh() {
            self.working = Working::new(network.clone(), session, cx.theme.digits);
        }
    }

    pub fn mark(&self, session: &Session, marks: &mut Marks) {
        let follows = self.selected == session.selected();
        if let Some(working) = &self.working {
            mark_step(working, self.method(), follows, marks);
        } else if let Some(own) = self.stepper.as_ref().map(Stepper::marks) {
            marks.merge(&own);
            marks.follow = own.follow.filter(|_| follows);
        }
    }

    pub fn reset(&mut self) {
        (self.preferred, self.chosen, self.playing) = (Method::Enumeration, None, false);
        self.draws = Draws::default();
    }

    pub fn input(&mut self, event: &Event, session: &Session) -> bool {
        wheel(event, session.areas.panel).map(|lines| self.move_by(lines)).is_some()
    }

    pub fn pace(&self) -> Option<Duration> {
        self.playing.then_some(PLAYING_PACE)
    }

    pub fn tick(&mut self) {
        self.go(Move::Next);
        self.playing = !self.is_finished();
    }

    fn can_move(&self) -> bool {
        let has_steps =
            |working: &Working| self.method() == Method::Enumeration || working.factors.plan.is_some();
        self.working.as_ref().is_some_and(has_steps)
            || self.stepper.as_ref().is_some_and(|stepper| stepper.derivation().is_some())
    }

    pub fn go(&mut self, motion: Move) {
        let method = self.method();
        if !self.can_move() {
            self.pending.push(motion);
        } else if let Some(working) = &mut self.working {
            working.go(method, motion);
        } else if let Some(stepper) = &mut self.stepper {
            stepper.go(motion);
        }
    }

    pub fn is_at_start(&self) -> bool {
        self.working.as_ref().is_some_and(|working| working.is_at_start(self.method()))
            || self.stepper.as_ref().is_some_and(|stepper| stepper.step() == 0)
    }

    pub fn is_finished(&self) -> bool {
        self.working.as_ref().is_none_or(|working| working.is_finished(self.method()))
            && self.stepper.as_ref().is_none_or(Stepper::is_finished)
    }

    /// Whether the last step shows, with its numbers.
    pub fn has_result(&self) -> bool {
        let has_numbers = |working: &Working| {
            working.totals.is_some() && self.method() == Method::Enumeration
                || working.factors.cells.is_some()
        };
        self.can_move() && self.is_finished() && self.working.as_ref().is_none_or(has_numbers)
    }

    /// What practice asks before it shows this step.
    pub fn questions(&self, session: &Session, cx: &Context) -> Vec<Question> {
        let (area, room) =
            (session.areas.panel, session.areas.panel.height.saturating_sub(AROUND_THE_GIVEN).into());
        match (&self.working, &self.stepper) {
            (Some(working), _) => working.questions(self.method(), (area.width.into(), room)),
            (_, Some(stepper)) => stepper
                .questions(&Wording { rows: room, ..stepper.request.situation.wording(area.width, cx) }),
            _ => Vec::new(),
        }
    }

    /// Where the working that shows stands among `ways`.
    fn way(&self) -> usize {
        self.ways.iter().position(|&way| Some(way) == self.chosen).unwrap_or(0)
    }

    /// Goes on to the next way of working out the question. `false` if there is only one.
    pub fn switch(&mut self) -> bool {
        if self.working.as_ref().is_some_and(|working| !working.has_numbers()) {
            return false;
        } else if self.ways.get(self.way()) == Some(&None)
            && (self.method() == Method::Enumeration || self.ways.len() == 1)
        {
            self.adopt(self.method().other());
        } else if self.ways.len() > 1 {
            (self.preferred, self.chosen) =
                (Method::Enumeration, Some(self.ways[(self.way() + 1) % self.ways.len()]));
        } else {
            return false;
        }
        true
    }

    /// Works the question out by `technique`, unless that does not suit it.
    pub fn choose(&mut self, technique: &'static Technique, session: &Session) -> Result<(), &'static str> {
        let objection =
            |now: Situation| (technique.objection)(&now.network, &now.findings, working::query(session));
        objection(session.situation().ok_or("it needs a sound network with every table")?)
            .map_or(Ok(()), Err)?;
        self.chosen = Some(Some(technique));
        Ok(())
    }

    /// Works out sums by `method`, however long they are.
    pub fn adopt(&mut self, method: Method) {
        self.preferred = method;
        self.pending.clear();
        if self.ways.len() > 1 {
            self.chosen = Some(None);
        }
        if let Some(working) = &mut self.working {
            working.avoids_long_sum = false;
        }
    }

    pub fn render(&self, session: &Session, cx: &Context, buf: &mut Buffer) {
        let area = session.areas.panel;
        if let Some(stepper) = &self.stepper {
            let next = self.ways[(self.way() + 1) % self.ways.len()];
            let other =
                (self.ways.len() > 1).then(|| next.map_or("enumeration", |technique| technique.title));
            let lines = cx.theme.lay_out(&stepper.page(other, session, cx), area.width);
            return self.scroll.draw(&lines, None, area, &cx.theme, buf);
        }
        if self.working.is_none() && !self.ways.is_empty() {
            let refusal = self.planned.fresh().and_then(|planned| planned.as_ref().err());
            let text =
                refusal.map_or_else(|| pages::waiting(self.planned.is_cancelled(), cx), pages::no_working);
            return cx.theme.write_lines(text.wrapped(area.width.into()), area, buf);
        }
        if let Some(mut lines) = self.step(session, area, cx) {
            if let Some(note) = pages::power_note(&lines, cx) {
                let note = note.wrapped(area.width.into());
                let above = Rect { height: area.height.saturating_sub(note.len() as u16), ..area };
                lines = [self.step(session, above, cx).unwrap_or_default(), note].concat();
            }
            return cx.theme.write_lines(lines, area, buf);
        }
        let page = pages::page(self.working.as_ref(), self.method(), session, cx);
        let mut lines = cx.theme.lay_out(&page, area.width);
        lines.extend(pages::power_note(&lines, cx).iter().flat_map(|note| note.wrapped(area.width.into())));
        self.scroll.draw(&lines, None, area, &cx.theme, buf);
    }

    /// `None` at either end of the working.
    fn step(&self, session: &Session, area: Rect, cx: &Context) -> Option<Vec<Rich>> {
        let working = self.working.as_ref().filter(|working| !working.has_no_answer())?;
        match self.method() {
            Method::Enumeration => terms_view::lines(working, area, cx),
            Method::Elimination => factors_view::lines(working, session.is_in(Tab::Steps), area, cx),
        }
    }

    /// Starts again if the question has changed.
    fn refresh(&mut self, session: &Session, cx: &Context) {
        let (situation, query) = (session.structure(), working::query(session));
        let request = self.stepper.as_ref().map(|stepper| &stepper.request);
        if request.is_some_and(|request| request.technique.is_of_plan && request.query != query) {
            self.chosen = None;
        }
        self.ways.clear();
        if let Some(Situation { network, findings, .. }) = &situation {
            let is_sampling = self.chosen.flatten().is_some_and(Technique::is_sampler);
            let is_offered = |technique: &&Technique| {
                if technique.is_sampler() {
                    return is_sampling;
                }
                technique.answers(network, query) || self.chosen == Some(Some(technique))
            };
            let suited =
                if network.has_numbers() { techniques_for(network, findings, query) } else { Vec::new() };
            self.ways.extend(suited.into_iter().filter(is_offered).map(Some));
            self.ways.extend(is_sum(network, findings, query).then_some(None));
        }
        let way = self.ways.get(self.way()).copied();
        let request = way.flatten().zip(situation).map(|(technique, situation)| DerivationRequest {
            technique,
            situation,
            query,
            draws: Draws { seed: session.seed.wrapping_add(self.draws.seed), ..self.draws.clone() },
        });
        let is_sum = way == Some(None);
        let old_sum = self.working.take_if(|working| !is_sum || !working.answers(session));
        let old_derivation = self.stepper.take_if(|stepper| Some(&stepper.request) != request.as_ref());
        if old_sum.is_some() || old_derivation.is_some() || self.ways.is_empty() {
            (self.playing, self.pending) = (false, Vec::new());
        }
        if old_sum.is_some() || old_derivation.is_some() {
            self.scroll = Scroll::default();
        }
        if self.working.is_none() && self.stepper.is_none() && session.shows(Tab::Steps) {
            self.stepper = request.map(Stepper::new);
            let unplanned = |now: Situation| {
                now.network.check_tables(&now.findings, query.as_slice()).ok()?;
                Engine::unplanned(&now.network, &now.findings, query.as_slice()).ok()?
            };
            let network = session.structure().filter(|_| is_sum).and_then(unplanned);
            self.working = network.and_then(|network| Working::new(network, session, cx.theme.digits));
        }
    }

    /// Brings the steps into view, about the likely query if there is none yet.
    pub fn engage(&mut self, session: &mut Session, cx: &Context) -> Option<&mut Working> {
        if session.shows(Tab::Decide) {
            self.chosen = Some(TECHNIQUES.iter().find(|technique| technique.is_of_plan));
        }
        session.show(Tab::Steps);
        session.pin_query();
        self.refresh(session, cx);
        (self.playing, self.selected, self.scroll) = (false, session.selected(), Scroll::default());
        self.working.as_mut()
    }

    pub fn play(&mut self, session: &mut Session, cx: &Context) {
        let was_playing = self.playing;
        self.engage(session, cx);
        if !was_playing {
            if self.is_finished() {
                self.go(Move::Start);
            }
            self.tick();
        }
    }

    pub fn move_by(&mut self, lines: isize) {
        self.scroll.by(lines);
        let has_cursor = self.method() == Method::Elimination;
        if let Some(working) = self.working.as_mut().filter(|_| has_cursor) {
            working.factors.move_cursor(lines);
        }
    }
}

/// With `follow`, the graph keeps the lit node in view.
fn mark_step(working: &Working, method: Method, follow: bool, marks: &mut Marks) {
    if working.has_no_answer() {
        return;
    }
    let lit = match method {
        Method::Enumeration => {
            working.terms.place().map(|(.., initial)| light_initial_factor(working, initial, marks))
        }
        Method::Elimination => light_factor(working, marks),
    };
    mark_all(working.formula().left_out(), Mark::new(Role::Muted, '·'), "left out", marks);
    marks.follow = lit.filter(|_| follow);
}

fn mark_all(nodes: &[NodeId], mark: Mark, meaning: &str, marks: &mut Marks) {
    marks.merge(&Marks::on(nodes.iter().copied(), mark, meaning));
}

fn light(node: NodeId, meaning: &str, marks: &mut Marks) -> NodeId {
    mark_all(&[node], Mark::new(Role::Lit, '▶'), meaning, marks);
    node
}

fn light_initial_factor(working: &Working, initial: InitialFactor, marks: &mut Marks) -> NodeId {
    marks.edges.extend(working.formula().conditions(initial).iter().map(|&parent| (parent, initial.node())));
    light(initial.node(), "table in use", marks)
}

fn light_factor(working: &Working, marks: &mut Marks) -> Option<NodeId> {
    let (factors, id) = (working.factors.plan()?.factors(), working.factors.cursor()?.factor);
    let shown = if factors[id].operation == Operation::Restrict { factors[id].inputs[0] } else { id };
    let lit = match factors[shown].operation {
        Operation::Given(initial) => Some(light_initial_factor(working, initial, marks)),
        Operation::Multiply(Some(node)) | Operation::SumOut(node) => Some(light(node, "removing", marks)),
        _ => working.formula().query(),
    };
    mark_all(working.factors.eliminated(), Mark::new(Role::Muted, '✗'), "gone", marks);
    lit
}
