//! The guided tour, from coins to the decision to go home. It only points: every key keeps working.

use crossterm::event::Event;

use super::chrome::Banner;
use super::command::Command;
use super::context::{Context, Request};
use super::part::{Part, View};
use crate::text::{Rich, Role};

struct Stop {
    pane: usize,
    /// The commands that lead from the pane's opening view to what the text describes.
    arrive: &'static [&'static str],
    /// A command's name in braces stands for its key.
    text: &'static str,
}

const STOPS: [Stop; 7] = [
    Stop {
        pane: 0,
        arrive: &[],
        text: "Toss a coin N times and note the share of heads. Repeat, and the shares pile up in a bell. Press \
               {coins.stack} to see it narrow, or {coins.play} to watch N grow.",
    },
    Stop {
        pane: 1,
        arrive: &[],
        text: "That bell is the Gaussian. Learn x2, and your belief about x1 becomes a narrower bell. \
               {gaussian.less} and {gaussian.more} move what you learned.",
    },
    Stop {
        pane: 2,
        arrive: &[],
        text: "Observations sharpen a belief in the same way: the prior becomes the posterior. Press \
               {conjugate.play} to play them in, or {conjugate.why} to see why.",
    },
    Stop {
        pane: 3,
        arrive: &["file.burglary"],
        text: "A network ties many beliefs together. John called about your alarm, and Mary did not. Arrows \
               select a node, and {evidence.cycle} changes what you saw.",
    },
    Stop {
        pane: 3,
        arrive: &["connect.cancel", "steps.start"],
        text: "Where does that number come from? It is a sum of products of table entries. Press \
               {steps.next} for one factor, {steps.next-term} for a whole term, or {steps.result} for the result.",
    },
    Stop {
        pane: 3,
        arrive: &["connect.cancel", "why.drivers"],
        text: "What drives the answer? See it without each finding, and what to look at next. Select \
               Earthquake and press {evidence.cycle}: a quake explains the alarm away.",
    },
    Stop {
        pane: 3,
        arrive: &["connect.cancel", "why.decide"],
        text: "So, do you go home? Each option's payoffs are weighed by the beliefs. Press {scenario.switch} and \
               choose Both called, and the answer changes.",
    },
];

pub struct Tour {
    stop: Option<usize>,
    /// Whether the top line still invites a newcomer.
    offered: bool,
}

impl Tour {
    pub fn new(offered: bool) -> Self {
        Self { stop: None, offered }
    }

    fn advance(&mut self, cx: &mut Context<Self>) {
        self.stop = Some(self.stop.map_or(0, |stop| stop + 1)).filter(|&stop| stop < STOPS.len());
        match self.stop {
            Some(stop) => {
                cx.request(Request::SetScene(STOPS[stop].pane));
                STOPS[stop].arrive.iter().for_each(|command| cx.run(command));
            }
            None => cx.say(with_keys(
                "That was the tour. {file.open} opens other networks, and {app.help} lists the keys.",
                cx,
            )),
        }
    }
}

impl Part for Tour {
    type Shared = Banner;
    const GROUP: &'static str = "Anywhere";
    const COMMANDS: &'static [Command<Self>] = &[
        Command::new("tour.next", &["Ctrl-T"], "Take the guided tour, or go to its next stop", Self::advance),
        Command::new("tour.end", &["Esc"], "Leave the tour", |tour: &mut Self, _| tour.stop = None)
            .when(|tour, _| tour.stop.is_some()),
    ];

    fn input(&mut self, event: &Event, _cx: &mut Context<Self>) -> bool {
        self.offered &= !event.is_key();
        false
    }

    fn sync(&mut self, cx: &mut Context<Self>) {
        *cx.shared = self.stop.map_or_else(Banner::default, |stop| {
            let onward = if stop + 1 < STOPS.len() {
                "{tour.next} next  {tour.end} leave"
            } else {
                "{tour.next} finish"
            };
            let mut title = Rich::new(format!("Tour {} of {}  ", stop + 1, STOPS.len()), Role::Strong);
            title.append(&with_keys(onward, cx));
            let text = with_keys(STOPS[stop].text, cx).spelled(cx.theme().ascii);
            Banner { title, lines: text.wrapped(usize::from(cx.area().width) - 2) }
        });
    }

    fn caption(&self, _: &Banner, view: &View) -> Option<Rich> {
        let invitation = Rich::from("New here? ").and(view.key("tour.next"), Role::Accent);
        self.offered.then(|| invitation.and(" starts a tour", Role::Plain))
    }
}

fn with_keys(text: &str, cx: &Context<Tour>) -> Rich {
    text.split(['{', '}']).enumerate().fold(Rich::default(), |rich, (at, piece)| {
        if at % 2 == 0 { rich.and(piece, Role::Plain) } else { rich.and(cx.key(piece), Role::Accent) }
    })
}
