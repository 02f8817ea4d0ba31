//! The Steps tab: the working of the query, a step at a time. A sum over states goes by enumeration or by variable
//! elimination, and any other working is a derivation.

mod factors_view;
mod marks;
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
use self::working::Asked;
pub use self::working::{Method, Working};
use super::session::{Session, Tab};
use super::situation::Situation;
use crate::analysis::Wording;
use crate::analysis::marks::Marks;
use crate::analysis::practice::Question;
use crate::analysis::working::{Aim, TREE, Technique, is_sum, techniques_for};
use crate::infer::trace::Draws;
use crate::infer::{Engine, InferError};
use crate::model::{Network, NodeKey};
use crate::text::Rich;
use crate::tui::context::Context;
use crate::tui::derived::Derived;
use crate::tui::widgets::{Scroll, wheel};

const PLAYING_PACE: Duration = Duration::from_millis(700);
/// The rows of a question that its prompt and its field take.
const AROUND_THE_GIVEN: u16 = 6;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Derivation(&'static Technique),
    /// Enumeration or elimination.
    Sum,
}

impl Way {
    fn technique(self) -> Option<&'static Technique> {
        match self {
            Self::Derivation(technique) => Some(technique),
            Self::Sum => None,
        }
    }
}

#[derive(Default)]
pub struct Steps {
    /// The method for any sum that is not too long.
    pub preferred: Method,
    /// The working of a sum. At most one of this and `stepper` is there, once the tab has shown a sound network.
    pub working: Option<Working>,
    pub stepper: Option<Stepper>,
    /// Those that suit the question.
    ways: Vec<Way>,
    /// The one of those that the user last switched to.
    chosen: Option<Way>,
    /// The network with the best plan built in, which a sum waits for if a decision bears on it.
    planned: Derived<Asked, Result<Arc<Network>, InferError>>,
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
    pub fn sync(&mut self, session: &Session, cx: &mut Context) {
        self.refresh(session, cx);
        self.await_plan(session, cx);
        let shows = session.shows(Tab::Steps);
        self.playing &= shows;
        match &mut self.stepper {
            Some(stepper) if shows => stepper.sync(session, cx),
            Some(stepper) => stepper.stop(),
            None => {}
        }
        match &mut self.working {
            Some(working) if shows => {
                let was_cancelled = working.is_cancelled();
                working.sync(&session.solver, cx);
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
        let waits = self.working.is_none() && self.way(0) == Some(Way::Sum) && session.shows(Tab::Steps);
        let Some(situation) = session.structure().filter(|_| waits) else {
            return self.planned = Derived::default();
        };
        let (solver, asked) = (session.solver.clone(), (situation, working::query(session)));
        self.planned.update(asked.clone(), "Planning", cx, move |(now, query), progress| {
            let network = solver
                .with(&now.network, |engine| engine.under_plan(&now.findings, query.as_slice(), progress))?;
            network.check_tables(&now.findings, query.as_slice())?;
            Ok(network)
        });
        if let Some(Ok(network)) = self.planned.fresh() {
            self.working = Some(Working::new(network.clone(), asked, self.preferred, cx.theme.digits));
        }
    }

    pub fn mark(&self, session: &Session, marks: &mut Marks) {
        let lit = match (&self.working, self.stepper.as_ref().map(Stepper::marks)) {
            (Some(working), _) => marks::mark_step(working, marks),
            (None, Some(own)) => {
                marks.merge(&own);
                own.follow
            }
            (None, None) => None,
        };
        marks.follow = lit.filter(|_| self.selected == session.selected());
    }

    pub fn reset(&mut self) {
        (self.chosen, self.playing, self.draws) = (None, false, Draws::default());
        self.prefer(Method::Enumeration);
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
        self.working.as_ref().is_some_and(Working::can_move)
            || self.stepper.as_ref().is_some_and(|stepper| stepper.derivation().is_some())
    }

    pub fn go(&mut self, motion: Move) {
        if !self.can_move() {
            self.pending.push(motion);
        } else if let Some(working) = &mut self.working {
            working.go(motion);
        } else if let Some(stepper) = &mut self.stepper {
            stepper.go(motion);
        }
    }

    pub fn is_at_start(&self) -> bool {
        self.working.as_ref().is_some_and(Working::is_at_start)
            || self.stepper.as_ref().is_some_and(Stepper::is_at_start)
    }

    pub fn is_finished(&self) -> bool {
        self.working.as_ref().is_none_or(Working::is_finished)
            && self.stepper.as_ref().is_none_or(Stepper::is_finished)
    }

    /// Whether the last step shows, with its numbers.
    pub fn has_result(&self) -> bool {
        self.can_move() && self.is_finished() && self.working.as_ref().is_none_or(Working::knows_result)
    }

    /// What practice asks before it shows this step.
    pub fn questions(&self, session: &Session, cx: &Context) -> Vec<Question> {
        let (area, room) =
            (session.areas.panel, session.areas.panel.height.saturating_sub(AROUND_THE_GIVEN).into());
        match (&self.working, &self.stepper) {
            (Some(working), _) => working.questions((area.width.into(), room)),
            (_, Some(stepper)) => stepper
                .questions(&Wording { rows: room, ..stepper.request.situation.wording(area.width, cx) }),
            _ => Vec::new(),
        }
    }

    /// The way that is `ahead` of the one in use, going round at the end.
    fn way(&self, ahead: usize) -> Option<Way> {
        let at = self.ways.iter().position(|&way| Some(way) == self.chosen).unwrap_or(0);
        self.ways.iter().copied().cycle().nth(at + ahead)
    }

    /// Goes on to the next way of working out the question. `false` if there is only one.
    pub fn switch(&mut self) -> bool {
        let method = self.working.as_ref().map_or(self.preferred, |working| working.method);
        if self.working.as_ref().is_some_and(|working| !working.has_numbers()) {
            return false;
        } else if self.way(0) == Some(Way::Sum) && (method == Method::Enumeration || self.ways.len() == 1) {
            self.adopt(method.other());
        } else if self.ways.len() > 1 {
            (self.preferred, self.chosen) = (Method::Enumeration, self.way(1));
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
        self.chosen = Some(Way::Derivation(technique));
        Ok(())
    }

    /// Works out sums by `method`, however long they are.
    pub fn adopt(&mut self, method: Method) {
        self.pending.clear();
        if self.ways.len() > 1 {
            self.chosen = Some(Way::Sum);
        }
        if let Some(working) = &mut self.working {
            working.avoids_long_sum = false;
        }
        self.prefer(method);
    }

    fn prefer(&mut self, method: Method) {
        self.preferred = method;
        if let Some(working) = &mut self.working {
            working.prefer(method);
        }
    }

    pub fn render(&self, session: &Session, cx: &Context, buf: &mut Buffer) {
        let area = session.areas.panel;
        if let Some(stepper) = &self.stepper {
            let next = self.way(1).filter(|_| self.ways.len() > 1);
            let other = next.map(|way| way.technique().map_or("enumeration", |technique| technique.title));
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
        let page = pages::page(self.working.as_ref(), session, cx);
        let mut lines = cx.theme.lay_out(&page, area.width);
        lines.extend(pages::power_note(&lines, cx).iter().flat_map(|note| note.wrapped(area.width.into())));
        self.scroll.draw(&lines, None, area, &cx.theme, buf);
    }

    /// `None` at either end of the working.
    fn step(&self, session: &Session, area: Rect, cx: &Context) -> Option<Vec<Rich>> {
        let working = self.working.as_ref().filter(|working| !working.has_no_answer())?;
        match working.method {
            Method::Enumeration => terms_view::lines(working, area, cx),
            Method::Elimination => factors_view::lines(working, session.is_in(Tab::Steps), area, cx),
        }
    }

    /// Starts again if the question has changed.
    fn refresh(&mut self, session: &Session, cx: &Context) {
        let (situation, query) = (session.structure(), working::query(session));
        let request = self.stepper.as_ref().map(|stepper| &stepper.request);
        if request.is_some_and(|request| request.technique.aim == Aim::Plan && request.query != query) {
            self.chosen = None;
        }
        self.ways.clear();
        if let Some(Situation { network, findings, .. }) = &situation {
            if network.has_numbers() {
                let (chosen, suited) =
                    (self.chosen.and_then(Way::technique), techniques_for(network, findings, query));
                let offered =
                    suited.into_iter().filter(|technique| technique.is_offered(network, query, chosen));
                self.ways.extend(offered.map(Way::Derivation));
            }
            self.ways.extend(is_sum(network, findings, query).then_some(Way::Sum));
        }
        let way = self.way(0);
        let request = way.and_then(Way::technique).zip(situation.clone()).map(|(technique, situation)| {
            DerivationRequest {
                technique,
                situation,
                query,
                draws: Draws { seed: session.seed.wrapping_add(self.draws.seed), ..self.draws.clone() },
            }
        });
        let summed = situation.filter(|_| way == Some(Way::Sum));
        let old_sum =
            self.working.take_if(|working| !summed.as_ref().is_some_and(|now| working.answers(now, query)));
        let old_derivation = self.stepper.take_if(|stepper| Some(&stepper.request) != request.as_ref());
        if old_sum.is_some() || old_derivation.is_some() || self.ways.is_empty() {
            (self.playing, self.pending) = (false, Vec::new());
        }
        if old_sum.is_some() || old_derivation.is_some() {
            self.scroll = Scroll::default();
        }
        if self.working.is_none() && self.stepper.is_none() && session.shows(Tab::Steps) {
            self.stepper = request.map(Stepper::new);
            // A sum that needs no plan starts at once. Any other is left to `await_plan`, as is a refusal.
            self.working = summed.and_then(|now| {
                now.network.check_tables(&now.findings, query.as_slice()).ok()?;
                let network = Engine::unplanned(&now.network, &now.findings, query.as_slice()).ok()??;
                Some(Working::new(network, (now, query), self.preferred, cx.theme.digits))
            });
        }
    }

    /// Brings the steps into view, about the likely query if there is none yet.
    pub fn engage(&mut self, session: &mut Session, cx: &Context) -> Option<&mut Working> {
        if session.shows(Tab::Decide) {
            self.chosen = Some(Way::Derivation(&TREE));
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
        if let Some(working) = self.working.as_mut().filter(|working| working.method == Method::Elimination) {
            working.factors.move_cursor(lines);
        }
    }
}
