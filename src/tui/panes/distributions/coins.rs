//! Coins: the share of heads becomes normal as the tosses grow.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::lesson::{Lesson, split_rows};
use super::parameter::{Parameter, Step, typed_range};
use crate::analysis::distributions::coins::{formula, measured, tosses_label, working};
use crate::analysis::distributions::{areas, stories};
use crate::config;
use crate::draw::Theme;
use crate::draw::charts::{Plot, Stack, coins as charts};
use crate::progress::Cancelled;
use crate::report::Report;
use crate::stats::ValueRange;
use crate::stats::coins::{Experiment, HeadsArea, MAX_TOSSES, Outcome, TOSSES, TRIALS};
use crate::text::number::Between;
use crate::text::{Rich, Role};
use crate::tui::context::Context;
use crate::tui::derived::Derived;

const TOSSES_LABELS: [&str; config::MAX_HISTOGRAMS] = ["1st N", "2nd N", "3rd N", "4th N", "5th N", "6th N"];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum CoinsTab {
    #[default]
    Growing,
    Apart,
    Stacked,
}

const HEADS: &str = " heads";
const SHARE: &str = " of N";

/// A range as it was typed. One of heads stays so when N changes, and one of shares grows with N.
#[derive(Clone, Copy, PartialEq)]
pub struct Marked {
    between: Between,
    in_heads: bool,
}

impl Marked {
    /// Whole numbers, and any above 1, count heads unless the text says otherwise.
    fn typed(text: &str) -> Result<Option<Self>, String> {
        let (text, share) = (text.trim(), text.trim().strip_suffix(SHARE));
        let bare = share.unwrap_or(text.trim_end_matches("heads").trim_end_matches("head"));
        Ok(typed_range(bare)?.map(|between| {
            let ends = between.ends().map(|(end, _)| if end.is_finite() { end } else { 0.0 });
            let counts = ends.iter().all(|end| end.fract() == 0.0) || ends.iter().any(|&end| end > 1.0);
            Self { between, in_heads: counts && share.is_none() && !text.contains('%') }
        }))
    }

    fn area(self, experiment: &Experiment) -> HeadsArea {
        let n = if self.in_heads { experiment.tosses() as f64 } else { 1.0 };
        let [(low, is_above), (high, is_below)] =
            self.between.ends().map(|(end, is_open)| (end / n, is_open));
        experiment.area(Between {
            low: if is_above { low.next_up() } else { low },
            high: if is_below { high.next_down() } else { high },
        })
    }
}

/// One outcome for each N of the setup, and then the growing one. With a range marked, each has its area.
type Tossed = (Vec<Outcome>, Vec<HeadsArea>);
type TossKey = (Vec<Experiment>, u64, Option<Marked>);

pub struct Coins {
    setup: config::CoinsConfig,
    /// N in the one large histogram.
    growing: f64,
    pub seed: u64,
    marked: Option<Marked>,
    outcomes: Derived<TossKey, Result<Tossed, Cancelled>>,
}

impl Coins {
    pub fn new(start: &config::CoinsConfig, seed: u64) -> Self {
        Self {
            setup: start.clone(),
            growing: start.tosses[0],
            seed,
            marked: None,
            outcomes: Derived::default(),
        }
    }

    fn tosses(&self, label: &str) -> Parameter<Self> {
        Parameter::number(label, (self.growing, TOSSES, Step::Ladder), |coins: &mut Self| &mut coins.growing)
    }

    fn chance(&self, label: &str) -> Parameter<Self> {
        let p = (self.setup.p, ValueRange::Probability, Step::By(0.05));
        Parameter::number(label, p, |coins: &mut Self| &mut coins.setup.p)
    }

    fn shown(&self, tab: CoinsTab) -> (&[Outcome], &[HeadsArea]) {
        fn part<T>(all: &[T], tab: CoinsTab) -> &[T] {
            let (fixed, growing) = all.split_at(all.len().saturating_sub(1));
            if tab == CoinsTab::Growing { growing } else { fixed }
        }
        match self.outcomes.last() {
            Some(Ok((outcomes, areas))) => (part(outcomes, tab), part(areas, tab)),
            _ => (&[], &[]),
        }
    }
}

impl Lesson for Coins {
    type Tab = CoinsTab;
    type Setup = (config::CoinsConfig, f64, Option<Marked>);
    const TYPE_COMMAND: &'static str = "coins.type";

    fn setup(&self) -> Self::Setup {
        (self.setup.clone(), self.growing, self.marked)
    }

    fn restore(&mut self, setup: Self::Setup) {
        (self.setup, self.growing, self.marked) = setup;
    }

    fn tabs(&self, _shown: CoinsTab, _details: bool) -> Vec<(CoinsTab, &'static str)> {
        vec![(CoinsTab::Growing, "Toss"), (CoinsTab::Apart, "Side by side"), (CoinsTab::Stacked, "One axis")]
    }

    fn story(&self, tab: CoinsTab) -> String {
        stories::coins(self.shown(tab).0)
    }

    fn result(&self, tab: CoinsTab) -> Rich {
        match self.shown(tab) {
            (outcomes, []) => stories::coins_result(outcomes),
            (outcomes, marked) => stories::coins_area(outcomes, marked),
        }
    }

    fn control(&self, tab: CoinsTab) -> Parameter<Self> {
        if tab == CoinsTab::Growing {
            self.tosses("Tosses in a trial")
        } else {
            self.chance("Chance of heads")
        }
    }

    fn range(&self, tab: CoinsTab) -> Option<Parameter<Self>> {
        let (p, n) =
            (self.setup.p, if tab == CoinsTab::Growing { self.growing } else { self.setup.tosses[0] });
        let deviation = (n * p * (1.0 - p)).sqrt().max(0.5);
        let (unit, scale) = if self.marked.map_or(tab == CoinsTab::Growing, |marked| marked.in_heads) {
            (HEADS, (n * p, deviation, 1.0))
        } else {
            (SHARE, (p, deviation / n, 0.0))
        };
        Some(Parameter::range(
            (self.marked.map(|marked| marked.between), unit),
            scale,
            |coins: &mut Self, text| {
                coins.marked = Marked::typed(&text)?;
                Ok(())
            },
        ))
    }

    fn invitation(&self) -> &'static str {
        "Press {coins.less} or {coins.more} to change it."
    }

    fn parameters(&self, tab: CoinsTab) -> Vec<Parameter<Self>> {
        let ladder = |value, range| (value, range, Step::Ladder);
        let tosses = |(at, &n)| {
            // One line holds the parameters of the stack.
            let label = if tab == CoinsTab::Stacked { "N" } else { TOSSES_LABELS[at] };
            Parameter::<Self>::number(label, ladder(n, TOSSES), move |coins| &mut coins.setup.tosses[at])
        };
        let mut parameters = match tab {
            CoinsTab::Growing => vec![self.tosses("tosses N")],
            _ => self.setup.tosses.iter().enumerate().map(tosses).collect(),
        };
        let trials = ladder(self.setup.trials, TRIALS);
        parameters.push(Parameter::number("trials", trials, |coins: &mut Self| &mut coins.setup.trials));
        parameters.push(self.chance("p(heads)"));
        parameters.extend(self.range(tab));
        parameters
    }

    fn draw(&self, tab: CoinsTab, area: Rect, cx: &Context, buf: &mut Buffer) {
        let ((outcomes, marked), details, theme) = (self.shown(tab), cx.details, &cx.theme);
        let (apart, stacked) =
            (charts::height_side_by_side(outcomes.len(), 11), Stack::height(outcomes.len(), 3));
        match tab {
            CoinsTab::Stacked => charts::stacked(outcomes, marked, details, area, theme, buf),
            CoinsTab::Apart if area.height > apart + stacked => {
                let [above, below] = split_rows(area, area.height - stacked - 1);
                charts::side_by_side(outcomes, marked, details, above, theme, buf);
                charts::stacked(outcomes, marked, details, below, theme, buf);
            }
            CoinsTab::Apart | CoinsTab::Growing => {
                charts::side_by_side(outcomes, marked, details, area, theme, buf)
            }
        }
    }

    fn plots(&self, tab: CoinsTab, cx: &Context) -> Vec<Plot> {
        let (outcomes, marked) = self.shown(tab);
        charts::plots(outcomes, marked, cx.details, tab == CoinsTab::Stacked)
    }

    fn facts(&self, tab: CoinsTab, _width: u16, theme: &Theme) -> Report {
        let (mut report, (outcomes, marked)) = (Report::default(), self.shown(tab));
        for (outcome, area) in outcomes.iter().zip(marked) {
            if outcomes.len() > 1 {
                report.say(tosses_label(outcome, true));
            }
            report.append(areas::of_heads(&outcome.experiment, area, theme.digits)).gap();
        }
        report.table(measured(outcomes, false, theme.digits));
        if let [only] = outcomes {
            report.gap().append(working(&only.experiment, theme.digits));
        }
        report
    }

    fn notes(&self, _tab: CoinsTab) -> &'static [&'static str] {
        &[
            "m/N is the share of heads in one trial of N tosses.",
            "It is the mean of N independent tosses, so by the central limit theorem it tends to a normal distribution, written Normal(mean, variance).",
            "Its deviation falls as 1/√N: a hundred times the tosses, a tenth of the width.",
            "More trials do not narrow the bell. They smooth its histogram.",
        ]
    }

    fn notice(&self, tab: CoinsTab, cx: &Context) -> Rich {
        let rare = self.setup.p.min(1.0 - self.setup.p);
        match tab {
            _ if rare == 0.0 => {
                "This coin always lands one way: every trial is the same, and there is no bell.".into()
            }
            CoinsTab::Growing | CoinsTab::Apart if cx.details => {
                Rich::from("A trial gets m heads in N tosses. The bell curve is ").then(&formula())
            }
            CoinsTab::Apart => "The bell shape stays. Read the axes: longer trials stray less.".into(),
            CoinsTab::Stacked => "The bell narrows: 100 times the tosses give a tenth of the width.".into(),
            CoinsTab::Growing if self.growing * rare < 5.0 => {
                "While few heads or few tails are expected, the bell curve is a poor fit.".into()
            }
            CoinsTab::Growing if self.growing * rare < 50.0 => {
                cx.with_keys("Chance piles up in a bell shape. {coins.play} plays ever longer trials.")
            }
            CoinsTab::Growing => "The shape has settled. Read the axis: the bell only grows narrower.".into(),
        }
    }

    fn caption(&self) -> Rich {
        Rich::new("chance has a shape", Role::Muted)
    }

    fn is_wide(tab: CoinsTab) -> bool {
        tab == CoinsTab::Stacked
    }

    fn sync(&mut self, cx: &mut Context) {
        let mut setup = self.setup.clone();
        setup.tosses.push(self.growing);
        let key = (setup.experiments().unwrap_or_default(), self.seed, self.marked);
        self.outcomes.update(key, "Tossing", cx, |(experiments, seed, marked), progress| {
            let outcomes =
                experiments.iter().map(|experiment| progress.check().map(|()| experiment.run(*seed)));
            let areas = experiments.iter().filter_map(|experiment| Some(marked.as_ref()?.area(experiment)));
            Ok((outcomes.collect::<Result<_, _>>()?, areas.collect()))
        });
    }

    fn is_cancelled(&self) -> bool {
        self.outcomes.is_cancelled()
    }

    fn is_current(&self, _tab: CoinsTab) -> bool {
        self.outcomes.fresh().is_some()
    }

    fn start(&mut self, tab: CoinsTab) -> CoinsTab {
        if tab != CoinsTab::Growing || self.growing == MAX_TOSSES as f64 {
            self.growing = 1.0;
        }
        CoinsTab::Growing
    }

    fn advance(&mut self, tab: CoinsTab) -> bool {
        self.growing = Step::Ladder.from(self.growing, true, TOSSES);
        tab == CoinsTab::Growing && self.growing < MAX_TOSSES as f64
    }
}
