//! The guided tour. Each stop asks for a guess before it shows the answer, and every key keeps working.

use super::opening;
use crate::model::{Cpd, Finding, Node};
use crate::tui::app::App;
use crate::tui::pane::PaneId;

struct Stop {
    pane: PaneId,
    /// Leads from the pane's opening view to what the text describes.
    arrive: fn(&mut App),
    /// The text follows what the user has done.
    text: fn(&App) -> &'static str,
}

const STOPS: [Stop; 8] = [
    Stop {
        pane: PaneId::Coins,
        arrive: |_| {},
        text: |app| {
            if app.tour.has_tried(&["coins.play", "coins.more"]) {
                "Less far. The bell keeps its shape but narrows: four times the tosses halve the spread. That is \
                 why more data give surer answers."
            } else {
                "Chance has a shape. Guess: with more tosses, does the share of heads stray further from its \
             expected value, or less far? Then press {coins.play} and watch the axis."
            }
        },
    },
    Stop {
        pane: PaneId::Gaussian,
        arrive: |_| {},
        text: |app| {
            if app.tour.has_tried(&["gaussian.more", "gaussian.less", "gaussian.play"]) {
                "It only moves. What you observe decides where your belief lies. How sure you are depends on how \
                 closely the two go together."
            } else {
                "Learning one thing tells you about another. Guess: if the value that you observed were higher, \
             would the taller curve move, widen, or both? Then press {gaussian.more}."
            }
        },
    },
    Stop {
        pane: PaneId::Conjugate,
        arrive: |_| {},
        text: |app| {
            if app.tour.has_tried(&["conjugate.add", "conjugate.play"]) {
                "The belief narrows around the truth, and the prior matters less and less. Each posterior is the \
                 prior for the next observation."
            } else {
                "Bayes' rule says how to learn: posterior ∝ prior × likelihood. Guess what more data do to the \
             belief. Then press {conjugate.add} a few times, or {conjugate.play} to play."
            }
        },
    },
    Stop {
        pane: PaneId::Network,
        arrive: |app| opening::example(app, "medical-test", |app| set_up(app, "Disease", &[], "Test")),
        text: |app| {
            if observed(app, "Test") == Some(0) {
                "Under 2%! By Bayes' rule, P(ill | positive) = P(positive | ill) × P(ill) / P(positive) = \
                 0.99 × 0.001 / 0.051. Nearly all positives are false alarms."
            } else {
                "One person in 1,000 is ill. A test catches 99% of them, and wrongly flags 5% of the healthy. \
                 Guess the chance that you are ill if it is positive. Then press {evidence.cycle}."
            }
        },
    },
    Stop {
        pane: PaneId::Network,
        arrive: |app| {
            let start = |app: &mut App| {
                set_up(app, "Disease", &["Test"], "Disease");
                app.cx.run("steps.start");
                app.cx.run("steps.next");
            };
            opening::example(app, "medical-test", start);
        },
        text: |_| {
            "Every number can be traced to its working. Multiply down each column yourself, and press \
             {steps.next} to check. {steps.result} goes to the result."
        },
    },
    Stop {
        pane: PaneId::Network,
        arrive: |app| opening::example(app, "burglary", both_called),
        text: |app| {
            if observed(app, "Earthquake") == Some(0) {
                "It falls from 28% to 0.3%, though earthquakes do not deter burglars. The quake accounts for \
                 the alarm, so no burglar is needed: this is explaining away."
            } else {
                "Both neighbours call about your alarm, so a burglary is 28% likely. Now you hear of an \
                 earthquake. Guess: does the 28% rise, fall or stay? Then press {evidence.cycle}."
            }
        },
    },
    Stop {
        pane: PaneId::Network,
        arrive: |app| {
            let decide = |app: &mut App| {
                both_called(app);
                app.cx.run("why.decide");
            };
            opening::example(app, "burglary", decide);
        },
        text: |app| {
            if observed(app, "Earthquake") == Some(0) {
                "Now you stay. A decision weighs each payoff by its probability, so new evidence can change it."
            } else {
                "Beliefs are for deciding. Both called, so the best choice is to go home. Guess whether news \
                 of an earthquake changes that. Then press {evidence.cycle}."
            }
        },
    },
    Stop { pane: PaneId::Network, arrive: opening::empty, text: next_to_build },
];

/// Goes to the next stop, or starts the tour.
pub fn advance(app: &mut App) {
    let next = app.tour.stop.map_or(0, |(stop, _)| stop + 1);
    app.tour.go_to((next < STOPS.len()).then_some((next, STOPS.len())));
    let Some(stop) = STOPS.get(next) else {
        let farewell = "That was the tour. {file.open} opens other networks, and {app.help} shows the keys.";
        return app.cx.say(app.cx.with_keys(farewell));
    };
    app.shown = stop.pane;
    app.pane_mut().0.reset_view();
    (stop.arrive)(app);
}

/// Brings the text of the present stop up to date.
pub fn follow(app: &mut App) {
    if let Some((stop, _)) = app.tour.stop {
        app.tour.text = (STOPS[stop].text)(app);
    }
}

fn node<'a>(app: &'a App, name: &str) -> Option<&'a Node> {
    app.network.session.model().nodes.iter().find(|node| node.name == name)
}

fn observed(app: &App, name: &str) -> Option<usize> {
    app.network.session.document.findings().state(node(app, name)?.key)
}

/// Asks about `query` with each of `seen` in its first state.
fn set_up(app: &mut App, query: &str, seen: &[&str], selected: &str) {
    let key = |name: &str| node(app, name).expect("the example has this node").key;
    let findings = seen.iter().map(|name| (key(name), Finding::observed(0))).collect();
    let (query, selected) = (key(query), key(selected));
    app.network.session.document.set_scenario(findings, Some(query.into()));
    app.network.session.select(selected);
}

fn both_called(app: &mut App) {
    set_up(app, "Burglary", &["JohnCalls", "MaryCalls"], "Earthquake");
}

fn next_to_build(app: &App) -> &'static str {
    let session = &app.network.session;
    let child = session.model().nodes.iter().find(|node| !node.parents.is_empty());
    let has_effect = |node: &Node| match node.cpd() {
        Some(Cpd::Table(numbers)) => numbers.iter().all(|&p| p != 0.5),
        _ => false,
    };
    match (session.model().nodes.len(), child) {
        (0, _) => "Now build your own. Press {edit.add} to add a node, type Rain, and press Enter.",
        (1, _) => {
            "Rain is true or false, at even odds. Add a second node with {edit.add}, and call it Wet, for wet grass."
        }
        (_, None) if session.choosing_node => {
            "Select the other node with the arrows. When the line above reads Rain → Wet, press {connect.accept}. \
             {connect.reverse} turns the arrow round."
        }
        (_, None) => {
            "Rain causes Wet. Select Rain with the arrows, and press {edit.connect} to draw an edge from it."
        }
        (_, Some(child)) if session.model().nodes.position(child.key) == Some(0) => {
            "That arrow runs from the effect to its cause. Press {edit.undo} to take it back."
        }
        (_, Some(child)) if !has_effect(child) => {
            "Press {table.edit} to say how likely Wet is. Type 0.9 and Enter for when it rains, then 0.2 and \
             Enter for when it does not."
        }
        (_, Some(child)) if session.document.findings().state(child.key).is_none() => {
            "The grass is wet. Guess the chance that it rained. Then press {evidence.cycle} to observe Wet."
        }
        _ => {
            "Rain's box has the answer. You have turned P(Wet | Rain) into P(Rain | Wet), as Bayes' rule does. \
             {file.save} saves your network."
        }
    }
}
