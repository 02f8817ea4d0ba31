//! Opens two Gaussian nodes of the network in the Gaussian pane, and gives that pane its own scene back.

use itertools::Itertools;

use crate::analysis::beliefs::described;
use crate::analysis::wording::short_name;
use crate::model::NodeId;
use crate::progress::Progress;
use crate::text::number::exact;
use crate::tui::app::{App, CommandList};
use crate::tui::command::Condition;
use crate::tui::pane::PaneId;
use crate::tui::panes::distributions::gaussian::scene::{Scene, WeightedGaussian};
use crate::tui::panes::network::partners::{pairable, partners};
use crate::tui::panes::network::{Situation, Solver};
use crate::tui::widgets::{Item, Picker};

/// A longer title would crowd the pane's sentences.
const TITLE_CELLS: usize = 18;
/// More findings than this are just called the evidence.
const MOST_NAMED: usize = 2;

pub fn register(list: &mut CommandList) {
    list.section("Network: numbers", Some(PaneId::Network));
    list.add("about.pair", "", "Plot it against another Gaussian node", choose_partner)
        .in_menu()
        .words("contours joint pair slice correlation covariance")
        .when(Condition(
            |app| pairable(&app.network.session).is_some(),
            "a Gaussian node to be selected, and a second one; neither may be forced",
        ));
}

/// From a Gaussian node, it brings that node along. Pressed again in the pane, it puts the pair away.
pub fn go_to_gaussian(app: &mut App) {
    match (app.shown, pairable(&app.network.session)) {
        (PaneId::Network, Some((situation, node))) => {
            let partner = partners(&situation, node, query(app))[0];
            open(app, situation, [node, partner]);
        }
        (PaneId::Gaussian, _) => {
            if let Some(origin) = app.gaussian.lesson.scene.origin.clone() {
                app.gaussian.present(origin.displaced.clone()).unwrap_or_else(|reason| app.cx.fail(reason));
            }
        }
        _ => app.shown = PaneId::Gaussian,
    }
}

fn query(app: &App) -> Option<NodeId> {
    app.network.session.id(app.document().query()?)
}

fn choose_partner(app: &mut App) {
    let Some((situation, node)) = pairable(&app.network.session) else { return };
    let others = partners(&situation, node, query(app));
    let items = others.iter().map(|&other| {
        let reading = situation.findings.value(other).map(|value| format!("observed at {}", exact(value)));
        let other = situation.network.node(other);
        Item::new(other.label()).detail(reading.unwrap_or_default()).named([other.name.as_str()])
    });
    let picker = Picker::new(format!("Plot {} against", situation.network.node(node).label()), items);
    app.pick_in_network(picker, move |app, item| open(app, situation, [node, others[item]]));
}

fn open(app: &mut App, situation: Situation, mut pair: [NodeId; 2]) {
    // The second is the one that the slice fixes, so it is the observed one, or else not the query.
    let asked = query(app);
    pair.sort_by_key(|&node| (situation.findings.is_settled(node), Some(node) != asked));
    let (session, source) = (&app.network.session, app.document().name().to_string());
    let (solver, source) = (session.solver.clone(), session.model().name.clone().unwrap_or(source));
    let key = situation.network.key(pair[0]);
    let marked = session.range_on(key).filter(|_| session.id(key) == Some(pair[0]));
    app.shown = PaneId::Gaussian;
    let job = move |progress: &Progress| scene(&situation, pair, &solver, progress);
    app.work("Tracing the contours", job, move |app, result| {
        let shown = result.and_then(|(mut scene, given)| {
            scene.marked = marked;
            app.gaussian.present(scene.in_place_of(&app.gaussian.lesson.scene, source, given))
        });
        if let Err(reason) = shown {
            app.cx.fail(format!("Not plotted: {reason}"));
        }
    });
}

/// The joint of `pair` under the other findings, and those findings in words.
fn scene(
    situation @ Situation { network, findings, .. }: &Situation,
    pair: [NodeId; 2],
    solver: &Solver,
    progress: &Progress,
) -> Result<(Scene, Vec<String>), String> {
    let others = findings.map_nodes(|node| (!pair.contains(&node)).then_some(node));
    // The plan is the one for all the findings, so that the slice agrees with the graph.
    let joint = solver.ask(situation, progress, |engine| {
        engine.under_plan(&pair, |engine| {
            let given = described(engine.network, &others).collect_vec();
            Ok((engine.exact.joint_density(&others, &pair, progress)?, given))
        })
    });
    let (joint, given) = joint.map_err(|error| error.to_string())?;
    let switches = joint.switches.iter().map(|&switch| network.node(switch));
    let parts = joint.components.iter().map(|part| {
        let states = switches.clone().zip(&part.setting);
        WeightedGaussian {
            label: states
                .map(|(switch, &state)| format!("{}={}", switch.name, switch.state_label(state)))
                .join(", "),
            weight: part.weight,
            mean: [part.mean[0], part.mean[1]],
            covariance: [0, 1].map(|row| [0, 1].map(|column| part.covariance[(row, column)])),
        }
    });
    let nodes = pair.map(|node| network.node(node));
    let short = |at: usize| short_name(nodes[at], TITLE_CELLS);
    let name = |at: usize| if short(0) == short(1) { nodes[at].name.as_str() } else { short(at) };
    let variables = [0, 1].map(|at| (name(at), nodes[at].scale.unit.as_deref()));
    let mut scene = Scene::of_pair(variables, parts.collect())?;
    if let Some(value) = findings.value(pair[1]) {
        scene.condition(1, value);
    }
    Ok((scene, if given.len() > MOST_NAMED { vec!["the other evidence".into()] } else { given }))
}
