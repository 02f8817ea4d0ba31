//! The commands that step through samples, and take an exam's own random numbers.

use itertools::Itertools;

use crate::analysis::working::{SAMPLERS, Technique};
use crate::infer::trace::Draws;
use crate::text::number::exact;
use crate::tui::app::{App, CommandList};
use crate::tui::panes::network::Tab;
use crate::tui::panes::network::steps::Move;
use crate::tui::widgets::Prompt;

/// Goes on with the section of the working.
pub fn register(list: &mut CommandList) {
    const WORDS: &str = "samples draws by hand Monte Carlo";
    list.add("steps.rejection", "", "Step through rejection sampling", |app| _ = show(app, SAMPLERS[0]))
        .words(WORDS);
    list.add("steps.weighting", "", "Step through likelihood weighting", |app| _ = show(app, SAMPLERS[1]))
        .words(WORDS);
    list.add("steps.gibbs", "", "Step through Gibbs sampling", |app| _ = show(app, SAMPLERS[2])).words(WORDS);
    list.add(
        "steps.random",
        "",
        "Type the random numbers of the samples, and where Gibbs starts",
        ask_numbers,
    )
    .words("own exam uniform draws seed initial state");
}

/// Says why not, if it does not suit the question.
pub fn choose_sampler(app: &mut App, sampler: &'static Technique) -> bool {
    let chosen = app.network.steps.choose(sampler, &app.network.session);
    chosen.map_err(|objection| app.cx.warn(format!("Not by {}: {objection}.", sampler.title))).is_ok()
}

fn show(app: &mut App, sampler: &'static Technique) -> bool {
    let suits = choose_sampler(app, sampler);
    if suits {
        // From the Decide tab, engaging would turn to the tree.
        app.network.session.show(Tab::Steps);
        app.network.steps.engage(&mut app.network.session, &app.cx);
    }
    suits
}

fn ask_numbers(app: &mut App) {
    let pane = &app.network;
    let shown = pane.steps.stepper.as_ref().map(|stepper| stepper.request.technique);
    let shown = shown.filter(|technique| technique.is_sampler() && !pane.session.shows(Tab::Sample));
    let sampler = shown.unwrap_or(SAMPLERS[pane.sample.chosen]);
    if !show(app, sampler) {
        return;
    }
    let prompt = Prompt::new(format!("Random numbers for {}", sampler.title))
        .initial(app.network.steps.draws.numbers.iter().copied().map(exact).join(" "))
        .note("In the order of their use, such as 0.31 0.58 0.9. Leave it empty for fresh ones.");
    app.prompt(prompt, move |app, typed| {
        let draws = &mut app.network.steps.draws;
        draws.numbers = Draws::parse_numbers(typed)?;
        draws.seed += u64::from(draws.numbers.is_empty());
        app.network.steps.go(Move::Start);
        if sampler == SAMPLERS[2] {
            ask_start(app);
        }
        Ok(())
    });
}

fn ask_start(app: &mut App) {
    let Some(network) = app.document().unrolled().cloned() else { return };
    let (findings, start) = (app.document().compiled_findings(), &app.network.steps.draws.start);
    let typed = start.resolve(&network).unwrap_or_default();
    let open = network.ids().filter(|&node| network.node(node).has_table() && !findings.is_settled(node));
    let example = open
        .take(2)
        .map(|node| format!("{}={}", network.node(node).name, network.node(node).states[0]))
        .join(", ");
    let prompt = Prompt::new("Where Gibbs starts")
        .initial(typed.iter().map(|(node, finding)| finding.describe(network.node(node))).join(", "))
        .note(format!("Such as {example}. A node that is left out starts in its likeliest state."));
    app.prompt_in_network(prompt, move |app, typed| {
        app.network.steps.draws.start = Draws::parse_start(typed, &network)?;
        Ok(())
    });
}
