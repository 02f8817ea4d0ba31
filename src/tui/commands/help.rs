//! The command table as the page of essentials, the full list, the palette and the manual's page of keys.

use itertools::Itertools;

use crate::report::{Align, Report, Table};
use crate::text::{Rich, Role};
use crate::tui::app::App;
use crate::tui::command::{Command, CommandScope};
use crate::tui::key::{Key, verb};
use crate::tui::pane::PaneId;
use crate::tui::widgets::{Dialog, Item, Picker};

/// Keys, and what they do. A command's name in braces stands for its key.
type Essentials = &'static [[&'static str; 2]];

const COINS: Essentials = &[
    [
        "{coins.less} {coins.more}",
        "Change the number; {app.details} lists the others, and {coins.down} selects one",
    ],
    ["{coins.type}", "Type an exact value for it"],
    ["{coins.redraw}", "Toss all the coins again"],
    ["{coins.play}", "Play: watch the bell form as the tosses grow"],
    ["{coins.previous-view} {coins.next-view}", "Turn to another picture"],
    ["{coins.undo}", "Undo"],
];
const GAUSSIAN: Essentials = &[
    [
        "{gaussian.less} {gaussian.more}",
        "Change the number; {app.details} lists the others, and {gaussian.down} selects one",
    ],
    ["{gaussian.type}", "Type an exact value for it"],
    ["{gaussian.given}", "Observe a variable, by name"],
    ["{gaussian.enter}", "Type your own mean and covariance"],
    ["{gaussian.play}", "Play: sweep the observed value up and down"],
    ["{gaussian.undo}", "Undo"],
];
const CONJUGATE: Essentials = &[
    [
        "{conjugate.less} {conjugate.more}",
        "Change the number; {app.details} lists the others, and {conjugate.down} selects one",
    ],
    ["{conjugate.type}", "Type an exact value for it"],
    ["{conjugate.add}", "Observe one more; {conjugate.remove} takes one back"],
    ["{conjugate.values}", "Type your own observations; {conjugate.simulate} clears them"],
    ["{conjugate.case}", "Switch to another case: a coin, a die, counts or measurements"],
    ["{conjugate.play}", "Play the observations in"],
    ["{conjugate.previous-view} {conjugate.next-view}", "Turn to another picture"],
    ["{conjugate.undo}", "Undo"],
];
const NETWORK: Essentials = &[
    ["arrows", "Select a node; {graph.find} finds one by name"],
    ["{evidence.cycle}", "Observe it, in one state after another; {evidence.clear} clears that"],
    ["{query.set}", "Ask about it: it becomes the query"],
    ["{evidence.pick}", "List all that can be done with it"],
    ["{scenario.switch}", "Switch to another saved scenario; {evidence.clear-all} clears all evidence"],
    ["{steps.next} {steps.previous}", "Step through the working of the answer; {steps.result} ends it"],
    ["{why.drivers}", "Say why the answer is what it is"],
    ["{panel.previous} {panel.next}", "Turn the tabs of the side panel; {panel.focus} moves into it"],
    ["{graph.view}", "View the graph another way; {graph.zoom-in} and {graph.zoom-out} zoom"],
    ["{edit.add} {edit.connect} {table.edit}", "Add a node, connect it to another, edit its table"],
    ["{edit.rename} {edit.delete} {edit.undo}", "Rename, delete, undo; {file.save} saves"],
];
const COLUMNS: Essentials = &[
    ["{learning.learn}", "Learn a network from the columns"],
    ["arrows", "Select a column; {learning.find} finds one by name"],
    ["{learning.bins}", "Choose how many intervals its numbers get, or make it Gaussian"],
    ["{learning.leave-out}", "Leave it out, or take it back"],
    ["{learning.target}", "Make it the target: the column to predict"],
    ["{learning.method}", "Choose how the edges are found"],
    ["{learning.menu}", "List all that can be done with it; {learning.undo} undoes"],
];
const ANYWHERE: Essentials = &[
    ["", ""],
    [
        "{app.coins} {app.gaussian} {app.conjugate} {app.network}",
        "Go to a pane; {tour.next} takes a tour of them",
    ],
    ["{app.details}", "Show or hide the formulas; {practice.toggle} hides the answers, for practice"],
    ["{file.open}", "Open an example, a network or a table of data"],
    ["{app.palette}", "Find any other command by a word, such as Gibbs or utility"],
    ["{app.back}", "Back out of anything; {app.quit} quits"],
];

/// The one page that a newcomer needs, with the full list behind it.
pub fn essentials(app: &mut App) {
    let own = match app.shown {
        PaneId::Coins => COINS,
        PaneId::Gaussian => GAUSSIAN,
        PaneId::Conjugate => CONJUGATE,
        PaneId::Network if app.offered().any(|command| command.name == "learning.menu") => COLUMNS,
        PaneId::Network => NETWORK,
    };
    let mut table = Table::plain([Align::Right, Align::Left]);
    for [keys, meaning] in own.iter().chain(ANYWHERE) {
        table.row([app.cx.with_keys(keys).in_role(Role::Accent), app.cx.with_keys(meaning)]);
    }
    let mut report = Report::default();
    report.table(table);
    let page = Dialog::page(format!("Keys of {}", app.shown.title()), report, Some("all commands"));
    app.open(page, |app, _| full_list(app));
}

/// The commands of the pane that shows, then those that work anywhere.
fn full_list(app: &mut App) {
    let listed = app.commands.iter().filter(|command| command.works_in(app.shown));
    let listed = listed.filter(|command| !command.is_motion).sorted_by_key(|command| command.is_global());
    let mut table = Table::plain([Align::Right, Align::Left]);
    for (section, commands) in grouped(listed, heading) {
        table.row([""]);
        table.row([Rich::default(), Rich::new(section, Role::Strong)]);
        for command in commands {
            let keys = app.cx.keymap.keys(&command.name).iter().join(" ");
            let way = if command.is_in_menu { "menu" } else { "palette" };
            let keys =
                if keys.is_empty() { Rich::new(way, Role::Muted) } else { Rich::new(keys, Role::Accent) };
            table.row([keys, command.help.into()]);
        }
    }
    let mut report = Report::default();
    report.say(app.cx.with_keys(
        "The arrows, or h j k l, move whatever has the focus. {app.palette} opens the palette, and \
         {evidence.pick} a node's menu.",
    ));
    report.table(table);
    app.page(format!("All commands of {}", app.shown.title()), report);
}

fn heading(command: &Command<App>) -> &'static str {
    if command.is_global() { "Anywhere" } else { command.section }
}

/// A command as a line of the palette or of a menu.
pub fn item(app: &App, command: &Command<App>) -> Item {
    let key = app.cx.keymap.keys(&command.name).first().map(Key::to_string).unwrap_or_default();
    let elsewhere = command.home().filter(|&pane| pane != app.shown);
    let detail = format!("{key:7}{}", elsewhere.map_or("", PaneId::title));
    Item::new(command.help)
        .detail(detail.trim_end())
        .named([&command.name, verb(&command.name)])
        .found_by(command.words)
}

/// Every command, those of the pane that shows first. One that cannot run now says why when it is chosen.
pub fn palette(app: &mut App) {
    let is_listed = |command: &&Command<App>| {
        !command.is_motion
            && command.name != "app.palette"
            && (command.scope < CommandScope::Focus || command.works_now(app))
    };
    let commands = app.commands.iter().filter(is_listed).sorted_by_key(|command| {
        (!command.works_now(app), command.pane != Some(app.shown), command.pane.is_some())
    });
    let entry = |command: &Command<App>| (item(app, command), (command.home(), command.name.clone()));
    let (items, choices): (Vec<_>, Vec<_>) = commands.map(entry).unzip();
    app.pick(Picker::new("Commands", items), move |app, at| {
        app.shown = choices[at].0.unwrap_or(app.shown);
        app.cx.run(&choices[at].1);
    });
}

/// Why `command` cannot run now, if it cannot.
pub fn excuse(app: &App, command: &Command<App>) -> Option<Rich> {
    let needs = match command.home().filter(|&pane| pane != app.shown) {
        Some(pane) => {
            format!("the {0} pane; {{app.{1}}} goes there", pane.title(), pane.title().to_lowercase())
        }
        None => command.lacks(app)?.into(),
    };
    let mut excuse = Rich::new(format!("{}: ", command.help), Role::Muted);
    excuse.append(&app.cx.with_keys(&format!("that needs {needs}.")));
    Some(excuse)
}

/// Says why `key` did nothing.
pub fn excuse_key(app: &mut App, key: Key) {
    let bound = app.commands.iter().filter(|command| app.cx.keymap.keys(&command.name).contains(&key));
    let nearest = bound.min_by_key(|command| {
        (command.pane != Some(app.shown), command.pane != Some(PaneId::Network), command.scope)
    });
    let unused = || Rich::new(key.to_string(), Role::Accent).and(" does nothing here. ", Role::Plain);
    let mut message = nearest.and_then(|command| excuse(app, command)).unwrap_or_default();
    if message.is_empty() {
        message = unused();
        message.append(&app.cx.with_keys("{app.help} shows the keys, and {app.palette} finds any command."));
    }
    app.cx.say(message);
}

/// Every command with its keys, as Markdown.
pub fn reference(app: &App) -> String {
    let mut page = String::from(
        "# Keys\n\nThis page is the output of `bayescope print keys`. In the explorer, `?` shows the keys that matter \
         most, and `:` finds any command.\nA key means the same in every pane. A command with no key is in the palette, \
         and those about a node are in its menu too (`Enter`). The names are those that the `keys` setting takes.\n",
    );
    let shell_first = app.commands.iter().sorted_by_key(|command| command.pane.is_some());
    for (group, commands) in grouped(shell_first, heading) {
        page += &format!("\n## {group}\n\n| Keys | What it does | Name |\n|---|---|---|\n");
        for command in commands {
            let keys = app.cx.keymap.keys(&command.name).iter().map(|key| format!("`{key}`")).join(" ");
            let [keys, help] = [&keys, command.help].map(|text| text.replace('|', "\\|"));
            page += &format!("| {keys} | {help} | `{}` |\n", command.name);
        }
    }
    page
}

/// Sections in the order of their first commands.
fn grouped<'a>(
    commands: impl Iterator<Item = &'a Command<App>> + Clone,
    section: impl Fn(&Command<App>) -> &'static str,
) -> Vec<(&'static str, Vec<&'a Command<App>>)> {
    let members = |name| (name, commands.clone().filter(|command| section(command) == name).collect());
    commands.clone().map(&section).unique().map(members).collect()
}
