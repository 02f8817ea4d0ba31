//! The Conjugate pane's own commands: observations, beliefs and the three limits.

use crossterm::event::Event;

use super::{Conjugate, Tab, data};
use crate::config::starts;
use crate::explain::distributions::conjugate::{named_parameters, setting, title};
use crate::stats::conjugate::{ConvictionError, Model};
use crate::text::number::grouped;
use crate::tui::command::Command;
use crate::tui::context::Context;
use crate::tui::overlay::{Item, Picker, Prompt};
use crate::tui::panes::distributions::lesson::{Lesson, Stage};
use crate::tui::panes::distributions::origin::Origin;
use crate::tui::part::Part;

/// What stands in for infinity in the limits: an N, or a multiple of σ².
const VAST: f64 = 1e6;

pub(super) struct Keys {
    pub start: starts::Conjugate,
    /// σ₀² as it was before the limit that widens it.
    pub narrow_variance: Option<f64>,
}

impl Part for Keys {
    type Shared = Stage<Conjugate>;
    const GROUP: &'static str = Conjugate::TITLE;
    const COMMANDS: &'static [Command<Self>] = &[
        Command::new("conjugate.case", &["c"], "Choose among the six cases", |_, cx| ask_case(cx))
            .hint("case"),
        Command::new("conjugate.data", &["d"], "Observe a column of a data file, or paste one", |_, cx| {
            Origin::ask(cx, data::load)
        })
        .hint("data"),
        Command::new(
            "conjugate.belief",
            &["b"],
            "Set the prior from a belief: 95% between 160 and 180",
            |_, cx| ask_belief(cx),
        )
        .hint("belief"),
        Command::<Self>::new("conjugate.add", &["+", "="], "Add one observation", |_, cx| {
            observe(&mut cx.shared.lesson, 1.0)
        })
        .hint("observe"),
        Command::<Self>::new("conjugate.remove", &["-"], "Remove one observation", |_, cx| {
            observe(&mut cx.shared.lesson, -1.0)
        })
        .hint("observe"),
        Command::new("conjugate.values", &["t"], "Type observations", |_, cx| data::ask_values(cx)),
        Command::<Self>::new(
            "conjugate.simulate",
            &["x"],
            "Put your data away and simulate again",
            |_, cx| {
                cx.shared.lesson.set_own(None);
            },
        )
        .when(|_, stage| stage.lesson.own().is_some()),
        Command::<Self>::new("conjugate.redraw", &["r"], "Draw new observations from the truth", |_, cx| {
            cx.shared.lesson.seed = cx.shared.lesson.seed.wrapping_add(1);
        })
        .when(|_, stage| stage.lesson.own().is_none()),
        Command::<Self>::new(
            "conjugate.zoom",
            &["z"],
            "Fit the axis to the posterior, or to the prior too",
            |_, cx| {
                cx.shared.lesson.zoomed ^= true;
                if !matches!(cx.shared.tab, Tab::Joint | Tab::Why) {
                    cx.shared.show(Tab::Update);
                }
            },
        ),
        Command::<Self>::new("conjugate.no-data", &["0"], "Limit: N = 0 gives the prior", |keys, cx| {
            keys.limit(cx.shared, 0.0)
        })
        .hint("limits"),
        Command::<Self>::new(
            "conjugate.endless-data",
            &["i"],
            "Limit: N → ∞ gives a spike at the data's mean",
            |keys, cx| {
                keys.limit(cx.shared, VAST);
                if let Some(own) = cx.shared.lesson.own() {
                    let count = grouped(own.values.len() as u64);
                    cx.say(format!(
                        "Your data end at N = {count}. Only simulated observations go on toward ∞."
                    ));
                }
            },
        )
        .hint("limits"),
        Command::<Self>::new(
            "conjugate.wide-prior",
            &["w"],
            "Limit: a prior ever wider has no say; again to undo",
            |keys, cx| keys.widen(cx.shared),
        )
        .hint("limits"),
        Command::<Self>::new(
            "conjugate.shapes",
            &["g"],
            "Show the Gamma's shapes for several (a, b)",
            |_, cx| {
                cx.shared.show(if cx.shared.tab == Tab::Shapes { Tab::Sharpen } else { Tab::Shapes });
            },
        ),
        Command::<Self>::new("conjugate.why", &["y"], "Show why the prior is conjugate", |_, cx| {
            cx.shared.show(Tab::Why)
        }),
        Command::<Self>::new(
            "conjugate.reset",
            &["R"],
            "Go back to the starting priors, with no data of yours",
            |keys, cx| {
                (cx.shared.lesson, keys.narrow_variance) =
                    (Conjugate::new(&keys.start, cx.shared.lesson.seed), None);
                cx.shared.show(Tab::Sharpen);
            },
        ),
    ];

    fn input(&mut self, event: &Event, cx: &mut Context<Self>) -> bool {
        event.as_paste_event().map(|text| data::paste(text, cx)).is_some()
    }
}

impl Keys {
    /// Shows the first case after `count` observations, under the user's own prior.
    fn limit(&mut self, stage: &mut Stage<Conjugate>, count: f64) {
        let lesson = &mut stage.lesson;
        lesson.model = Model::NormalMean;
        (lesson.count, lesson.zoomed, stage.playing) = (count, false, false);
        if let Some(variance) = self.narrow_variance.take().filter(|_| is_wide(lesson)) {
            lesson.case_mut().prior.set(1, variance).expect("it was the variance before");
        }
        stage.show(Tab::Update);
    }

    fn widen(&mut self, stage: &mut Stage<Conjugate>) {
        let (undoing, count) = (self.narrow_variance.is_some() && is_wide(&stage.lesson), stage.lesson.count);
        self.limit(stage, if (1.0..=100.0).contains(&count) { count } else { 10.0 });
        let prior = &mut stage.lesson.case_mut().prior;
        let [_, variance] = prior.first();
        if !undoing && prior.set(1, VAST * prior.known()).is_ok() {
            self.narrow_variance = Some(variance);
        }
    }
}

fn is_wide(lesson: &Conjugate) -> bool {
    let prior = &lesson.cases[&Model::NormalMean].prior;
    prior.first::<2>()[1] == VAST * prior.known()
}

fn observe(lesson: &mut Conjugate, more: f64) {
    lesson.count = (lesson.count() + more).clamp(0.0, lesson.counts().ends().1);
}

fn ask_case(cx: &mut Context<Keys>) {
    let items = Model::ALL.map(|model| Item::new(title(model)).detail(setting(model)));
    let picker = Picker::new("Case", items).starting_at(cx.shared.lesson.model as usize);
    cx.pick(picker, |_, at, cx| cx.shared.lesson.model = Model::ALL[at]);
}

fn ask_belief(cx: &mut Context<Keys>) {
    let case = cx.shared.lesson.case();
    let title = format!("What do you believe about {}?", case.prior.unknowns()[case.shown].symbol);
    cx.prompt(Prompt::new(title).note("Such as: 95% sure it is between 160 and 180"), |_, text, cx| {
        let (digits, case) = (cx.theme().digits, cx.shared.lesson.case_mut());
        let convinced = text.parse().and_then(|conviction| case.prior.convinced(case.shown, conviction));
        case.prior = convinced.map_err(|error: ConvictionError| error.to_string())?;
        let message = format!("The prior is now {}.", named_parameters(&case.prior, digits));
        cx.say(message);
        Ok(())
    });
}
