//! The command table as the help page, as the palette and as the manual's page of keys.

use itertools::Itertools;

use super::app::{App, Entry, Launch};
use super::chrome::hint;
use super::key::Key;
use super::overlay::{Item, Overlay, Picker};
use crate::config::{BadSetting, Config};
use crate::text::{Align, Grid, Report, Rich, Role};

fn keys_of(app: &App, entry: &Entry) -> String {
    app.outbox.keymap.keys(entry.spec.name).iter().join(" ")
}

/// The commands of the pane that shows, then those that work anywhere.
pub fn page(app: &App) -> Overlay {
    let elsewhere = |entry: &Entry| entry.address.0 != app.shown;
    let listed = app
        .table()
        .filter(|entry| !elsewhere(entry) || entry.address.0 == app.shell() || entry.spec.anywhere);
    let groups =
        grouped(
            listed.sorted_by_key(elsewhere),
            |entry| if elsewhere(entry) { "Anywhere" } else { entry.group },
        );
    let mut grid = Grid::plain([Align::Right, Align::Left]);
    for (at, (group, entries)) in groups.into_iter().enumerate() {
        if at > 0 {
            grid.row([""]);
        }
        grid.row([Rich::default(), Rich::new(group, Role::Strong)]);
        for entry in entries {
            let keys = Some(keys_of(app, &entry)).filter(|keys| !keys.is_empty());
            let keys =
                keys.map_or_else(|| Rich::new("palette", Role::Muted), |keys| Rich::new(keys, Role::Accent));
            grid.row([
                keys,
                Rich::new(entry.spec.help, if entry.works_now { Role::Plain } else { Role::Muted }),
            ]);
        }
    }
    let mut report = Report::default();
    let [palette, open, quit] =
        ["app.palette", "file.open", "app.quit"].map(|name| app.outbox.keymap.name_for(name));
    let essentials =
        [hint(&palette, "finds any command"), hint(&open, "opens a network"), hint(&quit, "quits")];
    let mut first = Rich::default();
    essentials.iter().for_each(|hint| first.append(hint));
    report.say(first).aside("Dim lines do not apply right now.").gap().grid(grid);
    Overlay::page(format!("Keys of {}", app.panes[app.shown].title), report)
}

/// Every command that works now, those of the pane that shows first.
pub fn palette(app: &App) -> Overlay {
    let entries = app.table().filter(|entry| entry.works_now && entry.spec.name != "app.palette");
    let entries = entries
        .sorted_by_key(|entry| (entry.address.0 != app.shown, entry.address.0 != app.shell()))
        .collect_vec();
    let item = |entry: &Entry| {
        let at_home = entry.address.0 == app.shown || entry.spec.anywhere;
        let pane = if at_home { "" } else { app.panes[entry.address.0].title };
        let key = app.outbox.keymap.keys(entry.spec.name).first().map(Key::to_string).unwrap_or_default();
        Item::new(entry.spec.help).detail(format!("{key:7}{pane}").trim_end()).also_known_as(entry.spec.name)
    };
    let picker = Picker::new("Commands", entries.iter().map(item));
    Overlay::Palette(Box::new(picker), entries.iter().map(|entry| entry.spec.name).collect())
}

/// Every command with its keys under `config`, as Markdown.
pub fn key_reference(config: &Config) -> Result<String, BadSetting> {
    let app = App::new(config, Launch::default())?;
    let mut page = String::from(
        "# Keys\n\nThis page is the output of `bayescope print keys`. In the explorer, `?` lists the keys of the \
         current pane and `:` finds any command.\nWhere two commands share a key, it goes to the one that applies \
         to what is on the screen. The names are those that the `keys` setting takes.\n",
    );
    let shell_first = app.table().sorted_by_key(|entry| entry.address.0 != app.shell());
    for (group, entries) in
        grouped(shell_first, |entry| if entry.spec.anywhere { "Anywhere" } else { entry.group })
    {
        page += &format!("\n## {group}\n\n| Keys | What it does | Name |\n|---|---|---|\n");
        for entry in entries {
            let keys = app.outbox.keymap.keys(entry.spec.name).iter().map(|key| format!("`{key}`")).join(" ");
            page += &format!(
                "| {} | {} | `{}` |\n",
                keys.replace('|', "\\|"),
                entry.spec.help.replace('|', "\\|"),
                entry.spec.name
            );
        }
    }
    Ok(page)
}

/// Groups in the order of their first entries.
fn grouped(
    entries: impl Iterator<Item = Entry>,
    group: impl Fn(&Entry) -> &'static str,
) -> Vec<(&'static str, Vec<Entry>)> {
    let entries = entries.collect_vec();
    let members = |name| (name, entries.iter().filter(|entry| group(entry) == name).copied().collect());
    entries.iter().map(&group).unique().map(members).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_commands_share_a_name() {
        let app = App::new(&Config::default(), Launch::default()).unwrap();
        assert_eq!(app.table().map(|entry| entry.spec.name).duplicates().collect_vec(), Vec::<&str>::new());
    }
}
