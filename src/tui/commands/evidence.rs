//! Setting the findings and the query.

use itertools::Itertools;

use super::guard::{ON_NODE, on_node_that, selected};
use super::{help, numbers};
use crate::infer::InferError;
use crate::model::{Finding, Node, TimedFindings};
use crate::text::{names, number};
use crate::tui::app::{App, CommandList};
use crate::tui::command::Condition;
use crate::tui::pane::PaneId;
use crate::tui::panes::network::{Focus, Tab, node_view};
use crate::tui::widgets::{Item, Picker, Prompt};

const HAS_STATES: Condition<App> =
    Condition(|app| on_node_that(app, |node| !node.states().is_empty()), "a node with states");
const IS_DISCRETE: Condition<App> =
    Condition(|app| HAS_STATES.0(app) && !selected(app).is_decision(), "a chance node with states");
const IS_CHANCE: Condition<App> =
    Condition(|app| on_node_that(app, |node| node.cpd().is_some()), "a chance node");

pub fn register(list: &mut CommandList) {
    list.section("Network: ask", Some(PaneId::Network));
    list.when(ON_NODE);
    list.add("evidence.cycle", "Space", "Observe each of the node's states in turn, then none", cycle)
        .hint("observe")
        .words("evidence finding condition instantiate");
    list.add("evidence.pick", "Enter", "List all that can be done with the node", menu).hint("menu").when(
        Condition(
            |app| {
                app.network.session.is_on_node()
                    && (app.network.session.focus == Focus::Graph || app.network.session.is_in(Tab::Time))
            },
            "a node in the graph; {panel.focus} goes there",
        ),
    );
    list.add("query.set", "t", "Ask about the node, or stop asking", toggle_query)
        .hint("ask")
        .in_menu()
        .words("query posterior marginal target");
    list.add("evidence.rule-out", "", "Rule out one of the node's states", rule_out)
        .in_menu()
        .when(HAS_STATES)
        .words("negative finding exclude");
    list.add("evidence.likelihood", "", "Give soft evidence: a likelihood for each state", weigh)
        .in_menu()
        .when(IS_DISCRETE)
        .words("virtual uncertain");
    list.add("evidence.intervene", "", "Intervene: force the node into a state", force)
        .in_menu()
        .when(IS_CHANCE)
        .words("do operator causal Pearl manipulate");
    list.add("evidence.clear", "x", "Clear what was observed of the node", clear).in_menu();
    list.add("evidence.clear-all", "X", "Clear every finding", |app| {
        if !app.network.session.has_evidence() {
            return app.cx.say("There are no findings to clear.");
        }
        app.network.session.set_findings(TimedFindings::default());
    })
    .when(Condition::ALWAYS);
    list.add("scenario.switch", "s", "Switch to a saved scenario", switch_scenario).when(Condition(
        |app| !app.network.session.model().scenarios.is_empty(),
        "a saved scenario; {scenario.save} makes one",
    ));
    list.add("network.retry", "F5", "Start cancelled work again, or estimate what does not fit", retry)
        .when(Condition::ALWAYS);
}

fn retry(app: &mut App) {
    app.cx.retries += 1;
    let network = &mut app.network;
    let restarts_why = network.session.shows(Tab::Why) && network.why.is_cancelled();
    if matches!(network.session.posteriors.error, Some(InferError::Memory { .. })) && !restarts_why {
        network.sample.pass_over_rejection();
        app.cx.run("sample.show");
    }
}

/// The selected node, and its finding.
fn selection(app: &App) -> (&Node, Finding) {
    (selected(app), app.document().findings().get(selected(app).key).cloned().unwrap_or_default())
}

fn try_change(app: &mut App, edit: impl FnOnce(&mut Finding)) -> Result<(), String> {
    let (variable, mut finding) = selection(app);
    edit(&mut finding);
    if finding != Finding::default() {
        finding.check(variable).map_err(|error| error.to_string())?;
    }
    app.network.session.set_finding(variable.key, finding);
    Ok(())
}

fn change(app: &mut App, edit: impl FnOnce(&mut Finding)) {
    if let Err(error) = try_change(app, edit) {
        app.cx.fail(error);
    }
}

fn clear(app: &mut App) {
    let (variable, finding) = selection(app);
    if finding == Finding::default() {
        return app.cx.say(format!("{} has no finding to clear.", variable.label()));
    }
    change(app, |finding| *finding = Finding::default());
}

fn cycle(app: &mut App) {
    let (variable, finding) = selection(app);
    if variable.is_gaussian() {
        return numbers::ask(app, finding.is_forced());
    } else if variable.is_utility() {
        return app.cx.say(format!(
            "{} is a utility: it scores an outcome, so it cannot be observed.",
            variable.label()
        ));
    }
    let next =
        Some(finding.observed.map_or(0, |state| state + 1)).filter(|&state| state < variable.states().len());
    change(app, |finding| *finding = next.map(Finding::observed).unwrap_or_default());
}

fn toggle_query(app: &mut App) {
    let session = &mut app.network.session;
    let query = session.selected().filter(|&node| !session.is_query(node));
    session.set_query(query.map(|node| session.document.at(node)));
}

/// The node's states, each with a remark or else its present belief.
fn state_items(app: &App, verb: &str, remark: impl Fn(usize) -> Option<&'static str>) -> Vec<Item> {
    let variable = selected(app);
    let view = node_view(&app.network.session, variable.key);
    let shown = |x| match view.belief.is_chance() {
        true => format!("now {}", app.cx.theme.percent(x)),
        false => format!("expected utility {}", number::amount(x, app.cx.theme.digits)),
    };
    let item = |(state, name): (usize, &String)| {
        let now = || view.belief.number(state).filter(|_| !view.stale).map(shown);
        let detail = remark(state).map(String::from).or_else(now).unwrap_or_default();
        let label = variable.state_label(state);
        Item::new(format!("{verb}{label}")).detail(detail).named([name.as_str(), label])
    };
    variable.states().iter().enumerate().map(item).collect()
}

/// A number or one of the node's states, to observe, and then every command about the node.
fn menu(app: &mut App) {
    let (variable, finding) = selection(app);
    let verb = if variable.is_decision() { "Choose: " } else { "Observe: " };
    let typed = numbers::takes_number(variable).then(|| Item::new(format!("{verb}type a number")));
    let (first, states) = (usize::from(typed.is_some()), variable.states().len());
    let commands = app.offered().filter(|command| command.is_in_menu);
    let (items, names): (Vec<_>, Vec<_>) =
        commands.map(|command| (help::item(app, command), command.name.clone())).unzip();
    let items = typed.into_iter().chain(state_items(app, verb, |_| None)).chain(items);
    let picker =
        Picker::new(variable.label(), items).starting_at(finding.observed.map_or(0, |state| first + state));
    app.pick_in_network(picker, move |app, item| match item.checked_sub(first) {
        None => numbers::ask(app, false),
        Some(state) if state < states => change(app, |finding| *finding = Finding::observed(state)),
        Some(command) => app.cx.run(&names[command - states]),
    });
}

fn rule_out(app: &mut App) {
    let (variable, finding) = selection(app);
    let items = state_items(app, "", |state| {
        finding.ruled_out.contains(&state).then_some("ruled out; choose it to allow it again")
    });
    let picker = Picker::new(format!("Rule out a state of {}", variable.label()), items);
    app.pick_in_network(picker, |app, state| {
        change(app, |finding| {
            (finding.observed, finding.forced) = (None, None);
            if !finding.ruled_out.remove(&state) {
                finding.ruled_out.insert(state);
            }
        });
    });
}

fn force(app: &mut App) {
    if selected(app).is_gaussian() {
        return numbers::ask(app, true);
    }
    let title = format!("Intervene: set {} to", selected(app).label());
    app.pick_in_network(Picker::new(title, state_items(app, "", |_| None)), |app, state| {
        change(app, |finding| *finding = Finding::forced(state));
    });
}

fn weigh(app: &mut App) {
    let (variable, finding) = selection(app);
    let states = names::listed(variable.state_labels());
    let prompt = Prompt::new(format!("Likelihood for {}", variable.label()))
        .note(format!("How likely what you saw would be under each of: {states}. For example 0.8, 0.2"))
        .initial(finding.soft.iter().flatten().map(|&weight| number::exact(weight)).join(", "));
    app.prompt_in_network(prompt, move |app, typed| {
        let weights = number::parse_list(typed).map_err(|error| error.to_string())?;
        try_change(app, |finding| {
            (finding.observed, finding.forced) = (None, None);
            finding.soft = Some(weights).filter(|weights| !weights.is_empty());
        })
    });
}

fn switch_scenario(app: &mut App) {
    let model = app.document().snapshot();
    let items = model
        .scenarios
        .iter()
        .map(|scenario| Item::new(&scenario.name).detail(model.describe_findings(&scenario.findings)));
    app.pick_in_network(Picker::new("Scenarios", items), |app, item| {
        app.network.session.enter_scenario(item)
    });
}
