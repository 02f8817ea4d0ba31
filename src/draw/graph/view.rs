//! What is drawn of one node: its finding, its belief and its marks, and the figures that stand for them.

use super::belief::{Belief, short_amount, with_unit};
use super::signs::{self, BEST, CHOSEN, FELL, QUERY, ROSE, RULED_OUT, SOMETIMES_BEST, Sign};
use crate::analysis::beliefs::{headline_state, likeliest_state};
use crate::analysis::marks::Mark;
use crate::analysis::numbers::{rounded_mean, with_deviation};
use crate::draw::Theme;
use crate::model::{Finding, Node};
use crate::stats::Interval;
use crate::text::{Rich, Role, ascii, cells, number};

/// How many cells a number may take.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Precision {
    Full,
    FiveCells,
    FourCells,
}

impl Precision {
    pub fn width(self, theme: &Theme) -> usize {
        match self {
            Self::Full => theme.percent_width(),
            Self::FiveCells => 5,
            Self::FourCells => 4,
        }
    }

    /// However short, it reads 0% or 100% only for exactly that.
    pub fn show(self, p: f64, theme: &Theme) -> String {
        let two_digits = number::percent(p, 2);
        match self {
            Self::Full => theme.percent(p),
            _ if two_digits.len() <= self.width(theme) => two_digits,
            _ if p > 0.5 => ">99%".into(),
            _ if p >= 0.001 => format!("{:.1}%", p * 100.0),
            Self::FiveCells => "<0.1%".into(),
            Self::FourCells => "<.1%".into(),
        }
    }

    /// The number that `belief` has for `state`, of whatever kind it is.
    pub fn number(self, belief: Belief, state: usize, theme: &Theme) -> Option<String> {
        let x = match belief.density {
            Some(density) => rounded_mean((density.mean(), density.deviation()), theme.digits),
            None => belief.number(state)?,
        };
        Some(if belief.is_chance() {
            self.show(x, theme)
        } else {
            short_amount(x, theme.digits, self.width(theme))
        })
    }
}

/// A node's label and states, shortened for one zoom.
#[derive(Clone)]
pub struct ShortNames {
    pub label: String,
    pub states: Vec<String>,
}

#[derive(Clone)]
pub struct NodeView<'a> {
    pub node: &'a Node,
    /// Without these, names that are too long lose their ends.
    pub short: Option<&'a ShortNames>,
    /// The labels of its parents from the step before.
    pub earlier_parents: Vec<&'a str>,
    pub finding: Option<&'a Finding>,
    pub belief: Belief<'a>,
    /// The belief before the last change.
    pub before: Belief<'a>,
    /// The belief with no findings, while there are some.
    pub prior: Belief<'a>,
    /// What a Gaussian node is drawn over.
    pub axis: Option<Interval>,
    pub stale: bool,
    pub is_query: bool,
    pub is_selected: bool,
    /// Whether the arrows move its number.
    pub is_sliding: bool,
    /// A badge and a tint from the side panel. `Muted` dims the whole node.
    pub mark: Option<&'a Mark>,
    /// A state that the side panel points at.
    pub singled: Option<usize>,
}

impl NodeView<'_> {
    /// With the signs of its kind before it.
    pub(super) fn label(&self) -> String {
        let kind: String = signs::of_kind(self.node).flat_map(|(sign, ..)| [sign, ' ']).collect();
        kind + self.short.map_or(self.node.label(), |short| &short.label)
    }

    pub(super) fn state_label(&self, state: usize) -> &str {
        match self.short {
            Some(short) => short.states.get(state).map_or("", String::as_str),
            None if state < self.node.states().len() => self.node.state_label(state),
            None => "",
        }
    }

    /// The state that it was seen in or forced into.
    pub fn fixed(&self) -> Option<usize> {
        self.finding?.state()
    }

    /// The number that a Gaussian node was seen at or forced to.
    pub fn value(&self) -> Option<f64> {
        self.finding?.value()
    }

    /// The state to show when there is room for one.
    pub fn headline(&self) -> usize {
        let chances = self.belief.chances.unwrap_or_default();
        let usual = || {
            if self.node.is_decision() {
                likeliest_state(chances)
            } else {
                headline_state(self.node, chances)
            }
        };
        self.singled.or(self.fixed()).unwrap_or_else(usual)
    }

    /// The sign that says how its state or its number was fixed, if it was.
    pub fn fixing(&self) -> Option<Sign> {
        let finding = self.finding.filter(|_| self.fixed().is_some() || self.value().is_some())?;
        if self.node.is_decision() { Some(CHOSEN) } else { signs::of_finding(finding).next() }
    }

    /// The state that has a word in place of the beliefs, and that word.
    pub(super) fn standing(&self) -> Option<(Option<usize>, Sign)> {
        match self.mark.and_then(|mark| Some((mark, mark.word?))) {
            Some((mark, word)) => {
                Some((mark.state, (' ', if mark.role == Role::Lit { Role::Plain } else { mark.role }, word)))
            }
            None => self.fixed().map(Some).zip(self.fixing()),
        }
    }

    /// Whether the side panel has taken away its beliefs, and given it no state.
    pub(super) fn is_blank(&self) -> bool {
        matches!(self.standing(), Some((None, _)))
    }

    /// What stands after the name: that it is the query, and any finding that leaves its state open.
    pub(super) fn tags(&self) -> Vec<Sign> {
        let open = self.finding.filter(|_| self.fixing().is_none()).into_iter().flat_map(signs::of_finding);
        // A decision whose title is a question has its question mark already.
        let asks = self.node.is_decision() && self.node.label().ends_with('?');
        (self.is_query && !asks).then_some(QUERY).into_iter().chain(open).collect()
    }

    /// The side panel's badge.
    pub(super) fn badge(&self) -> Option<Rich> {
        self.mark.filter(|mark| mark.badge != ' ').map(Mark::sign)
    }

    /// The sign for the options of an open decision that the best plan takes.
    pub(super) fn plan_sign(&self) -> Option<Sign> {
        let is_open = self.node.is_decision() && self.fixed().is_none() && self.belief.chances.is_some();
        is_open.then(|| if self.belief.best().is_some() { BEST } else { SOMETIMES_BEST })
    }

    /// The sign before `state`: that it is ruled out, or that the best plan takes it.
    pub fn state_sign(&self, state: usize) -> Option<Rich> {
        let (sign, role, _) = if self.finding.is_some_and(|finding| finding.ruled_out.contains(&state)) {
            RULED_OUT
        } else {
            self.plan_sign().filter(|_| self.belief.takes(state))?
        };
        Some(Rich::new(sign.to_string(), role))
    }

    /// The colour that the node as a whole has, if it is special in some way.
    pub(super) fn tint(&self) -> Option<Role> {
        let found = self.fixing().or_else(|| signs::of_finding(self.finding?).next());
        self.mark.map(|mark| mark.role).or(found.or(self.is_query.then_some(QUERY)).map(|(_, role, _)| role))
    }

    pub(super) fn name_role(&self) -> Role {
        match self.tint() {
            Some(Role::Lit) => Role::Lit,
            _ if self.is_selected => Role::Selected,
            tint => tint.unwrap_or(Role::Strong),
        }
    }

    /// `role`, unless the node is dimmed.
    pub(super) fn ink(&self, role: Role) -> Role {
        if self.tint() == Some(Role::Muted) { Role::Muted } else { role }
    }

    pub fn belief_ink(&self, role: Role) -> Role {
        if self.stale { Role::Muted } else { self.ink(role) }
    }

    pub(super) fn bar_role(&self) -> Role {
        self.belief_ink(Role::Blue)
    }

    pub(super) fn state_role(&self, state: usize) -> Role {
        match self.mark {
            Some(mark) if self.singled == Some(state) && mark.role != Role::Muted => mark.role,
            _ if self.finding.is_some_and(|finding| finding.weight(state) == 0.0) => Role::Muted,
            _ => self.ink(Role::Plain),
        }
    }

    /// Exactly `width` cells. Expected utilities share a zero, from which losses run to the left.
    pub fn bar(&self, state: usize, width: usize) -> Rich {
        let x = self.belief.number(state).unwrap_or(0.0);
        let Some(utilities) = self.belief.utilities.filter(|_| x != 0.0 && width > 1) else {
            return Rich::new(
                cells::bar(if self.belief.is_chance() { x } else { 0.0 }, width),
                self.bar_role(),
            );
        };
        let (low, high) =
            utilities.iter().flatten().fold((0.0, 0.0), |(low, high), &x| (x.min(low), x.max(high)));
        let zero = (low / (low - high) * width as f64).round() as usize;
        let zero = zero.clamp(usize::from(low < 0.0), width - usize::from(high > 0.0));
        if x > 0.0 {
            return Rich::new(" ".repeat(zero) + &cells::bar(x / high, width - zero), self.bar_role());
        }
        let halves = ((x / low * 2.0 * zero as f64).round() as usize).max(1);
        let loss = "▐".repeat(halves % 2) + &"█".repeat(halves / 2);
        Rich::new(cells::left(&cells::right(&loss, zero), width), self.belief_ink(Role::Red))
    }

    /// The belief in `state`, and then one cell for its trend.
    pub(super) fn figure(&self, state: usize, precision: Precision, theme: &Theme) -> Rich {
        let shown = precision.number(self.belief, state, theme);
        let role = if shown.is_some() { self.belief_ink(Role::Plain) } else { Role::Muted };
        Rich::new(cells::right(shown.as_deref().unwrap_or("·"), precision.width(theme)), role)
            .then(&self.trend(state, theme))
    }

    /// [`Self::arrow`] for the belief in `state`.
    fn trend(&self, state: usize, theme: &Theme) -> Rich {
        let show =
            |x| if self.belief.is_chance() { theme.percent(x) } else { number::amount(x, theme.digits) };
        self.arrow([self.belief, self.before].map(|belief| belief.number(state)), show)
    }

    /// One cell: which way a number just moved, as `show` writes it, or that it is out of date.
    fn arrow(&self, [now, was]: [Option<f64>; 2], show: impl Fn(f64) -> String) -> Rich {
        let Some(now) = now else { return " ".into() };
        // Rounding in the engine must not pass for a move, even across a digit's boundary.
        match was.filter(|&was| (now - was).abs() > 1e-12 && show(now) != show(was)) {
            _ if self.stale => Rich::new("…", Role::Warning),
            Some(was) => {
                let (arrow, role, _) = if now > was { ROSE } else { FELL };
                Rich::new(arrow.to_string(), role)
            }
            None => " ".into(),
        }
    }

    /// A node of numbers in at most `width` cells: what it was fixed at, its mean and deviation, or its expected
    /// value. Intervals that have no mean give the chance of one.
    pub(super) fn summary(&self, width: usize, theme: &Theme) -> Rich {
        let united = |text: &str| with_unit(text, self.node);
        let fitting = |texts: Vec<String>, width: usize| {
            let text = texts.iter().find(|text| theme.width(text.as_str()) <= width).or(texts.last());
            cut(text.map_or("·", String::as_str), width, theme)
        };
        if let Some((sign, role, word)) = self.fixing() {
            let (value, short) = match self.value() {
                Some(x) => {
                    (number::significant(x, 10), short_amount(x, theme.digits, width.saturating_sub(2)))
                }
                None => (
                    self.state_label(self.headline()).into(),
                    cut(self.state_label(self.headline()), width.saturating_sub(2), theme),
                ),
            };
            let texts = match self.is_sliding {
                true => [united(&value), value, short].map(|text| format!("◀ {text} ▶")),
                false => [
                    format!("{} {word}", if self.value().is_some() { united(&value) } else { value.clone() }),
                    format!("{value} {sign}"),
                    format!("{short} {sign}"),
                ],
            };
            return Rich::new(fitting(texts.into(), width), self.ink(role));
        }
        let (room, ink) = (width.saturating_sub(1), self.belief_ink(Role::Plain));
        if let Some(moments) = self.belief.moments(self.node).filter(|_| self.singled.is_none()) {
            let [full, brief] =
                [theme.digits, theme.digits.min(3)].map(|digits| with_deviation(moments, digits));
            let mean = short_amount(rounded_mean(moments, theme.digits), theme.digits, room);
            let means =
                [self.belief, self.before].map(|of| Some(rounded_mean(of.moments(self.node)?, theme.digits)));
            let trend = self.arrow(means, |mean| with_deviation((mean, moments.1), theme.digits));
            return Rich::new(fitting(vec![united(&full), united(&brief), brief, mean], room), ink)
                .then(&trend);
        }
        let state = self.headline();
        let Some(shown) = Precision::Full.number(self.belief, state, theme) else {
            return Rich::new("·", Role::Muted);
        };
        let text = if self.node.is_utility() {
            fitting(vec![format!("expected {}", united(&shown)), united(&shown), shown], room)
        } else {
            let name = cut(self.state_label(state), room.saturating_sub(shown.len() + 2), theme);
            fitting(vec![format!("{name}: {shown}"), shown], room)
        };
        Rich::new(text, ink).then(&self.trend(state, theme))
    }
}

/// A user's `text` in at most `width` cells, as this theme spells it.
pub(super) fn cut(text: &str, width: usize, theme: &Theme) -> String {
    if theme.ascii { cells::truncate(&ascii::spell(text), width) } else { cells::truncate(text, width) }
}

/// Like [`cut`], padded to exactly `width` cells.
pub(super) fn padded(text: &str, width: usize, theme: &Theme) -> String {
    cells::left(&cut(text, width, theme), width)
}
