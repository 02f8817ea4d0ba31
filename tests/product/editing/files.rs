//! Each way in which work could be lost, and is not.

use std::path::Path;

use bayescope::program::{Config, Document, Headless, Launch};

use super::{PAIR, editing};
use crate::support::{
    BINARY, HOME_VARIABLES, SMALL, Sandbox, Terminal, assert_hides, assert_shows, explorer,
};

#[cfg(unix)]
const NOBODY: u32 = 65534;

const HUGIN: &str = "% mine\nnet { HR_Color_Decision = \"17\"; }\nnode Rain {\n  label = \"Rain\";\n  states = (\"yes\" \"no\");\n}\n\
    potential ( Rain ) { data = (1 3); }\n";

fn answer_with(explorer: &mut Headless, path: impl AsRef<Path>) -> &mut Headless {
    explorer.paste(path.as_ref().to_str().unwrap()).press("Enter")
}

fn files_in(folder: impl AsRef<Path>) -> usize {
    std::fs::read_dir(folder).unwrap().count()
}

#[test]
fn quitting_or_opening_asks_about_unsaved_edits() {
    let (sandbox, mut explorer) = editing(PAIR);
    assert_shows(explorer.press("d 1 q"), "not saved");
    assert!(!explorer.press("Esc").has_quit());
    assert_shows(explorer.press("o =class.CSV Enter"), "The table cannot be used");
    assert_shows(explorer.press("Esc o =absent.yaml Enter d"), "no such file");
    assert_shows(explorer.press("o =asia Enter s"), "Chest clinic");
    assert!(!sandbox.read("net.yaml").contains("Rain"));
    assert!(explorer.press("d q d").has_quit());
}

#[test]
fn an_example_needs_a_name_and_a_strange_file_needs_consent() {
    let (sandbox, mut explorer) = (Sandbox::new(), explorer("burglary", SMALL));
    let taken = sandbox.write("taken.yaml", "precious");
    assert_shows(explorer.press("d w"), "burglary.yaml");
    assert_shows(answer_with(&mut explorer, &taken), "already");
    assert_eq!(sandbox.read("taken.yaml"), "precious");
    assert_hides(explorer.press("r"), "unsaved");
    assert!(sandbox.read("taken.yaml").starts_with("# Judea Pearl"));
}

#[test]
fn an_outside_change_reloads_unless_there_are_edits_to_lose() {
    let (sandbox, mut explorer) = editing(PAIR);
    sandbox.write("net.yaml", PAIR.replace("Wet", "Damp"));
    assert_shows(explorer.touch_file(), "Damp");
    assert_hides(&explorer, "unsaved");
    sandbox.write("net.yaml", PAIR.replace("Wet", "Soaked"));
    assert_hides(explorer.press("r =Sky Enter").touch_file(), "Soaked");
    assert_shows(explorer.press("w"), "Replace the file?");
    assert!(sandbox.read("net.yaml").contains("Soaked"));
    assert_hides(explorer.press("r").touch_file(), "Reloaded");
    assert!(sandbox.read("net.yaml").contains("Sky"));
}

#[test]
fn a_file_of_another_tool_is_saved_in_place_unasked() {
    let sandbox = Sandbox::new();
    let mut explorer = explorer(sandbox.write("lawn.net", HUGIN), SMALL);
    assert_hides(explorer.press("r =Storm Enter Ctrl-S"), "unsaved");
    assert_eq!(sandbox.read("lawn.net"), HUGIN.replace("Rain", "Storm"));
    explorer.press("u Ctrl-S");
    assert_eq!(sandbox.read("lawn.net"), HUGIN);

    explorer.press("E End Enter").paste("title: Wet day").press("Esc Ctrl-S");
    assert_eq!(sandbox.read("lawn.net"), HUGIN.replace("\"Rain\"", "\"Wet day\""));
}

#[test]
fn what_a_save_would_lose_is_listed_before_a_file_is_replaced() {
    let sandbox = Sandbox::new();
    let mut explorer = explorer(sandbox.write("lawn.net", HUGIN), SMALL);
    assert_shows(explorer.press("Space :scenario.save =Seen Enter Ctrl-S"), "1 scenario");
    assert_shows(explorer.press("Esc"), "unsaved");
    assert_shows(answer_with(explorer.press("Ctrl-W"), sandbox.write("taken.yaml", "precious")), "1 colour");
    assert_eq!(sandbox.read("taken.yaml"), "precious");
    assert_hides(explorer.press("r"), "1 colour");
    assert_hides(explorer.press("a =Fog Enter Ctrl-S"), "1 colour");
    assert!(sandbox.read("taken.yaml").contains("Fog") && sandbox.read("lawn.net") == HUGIN);
}

#[test]
fn a_copy_that_lacks_something_does_not_count_as_saving() {
    let sandbox = Sandbox::new();
    let mut example = explorer("burglary", SMALL);
    assert_shows(answer_with(example.press("d Ctrl-W"), sandbox.root().join("new.net")), "scenario");
    assert_shows(&example, "unsaved");
    assert_eq!(sandbox.json("check new.net")["nodes"], 4);
}

#[test]
fn a_file_is_saved_in_the_encoding_that_it_came_in() {
    let windows = format!("\u{feff}{}", PAIR.replace('\n', "\r\n"));
    let (sandbox, mut explorer) = editing(&windows);
    explorer.press("a =Fog Enter w");
    assert_eq!(sandbox.read("net.yaml"), windows + "  Fog:\r\n    p: 0.5\r\n");
}

#[cfg(unix)]
#[test]
fn a_save_follows_a_link_and_keeps_permissions_and_owner() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
    let sandbox = Sandbox::new();
    let (real, link) = (sandbox.write("store/real.yaml", PAIR), sandbox.root().join("link.yaml"));
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    // Only root can give it away.
    let _ = chown(&real, Some(NOBODY), Some(NOBODY));
    let access = || real.metadata().map(|file| (file.mode(), file.uid(), file.gid())).unwrap();
    let before = access();
    symlink("store/real.yaml", &link).unwrap();
    explorer(&link, SMALL).press("r =Sky Enter w");
    assert!(link.is_symlink() && sandbox.read("store/real.yaml").contains("Sky"));
    assert_eq!(access(), before);
}

#[cfg(unix)]
#[test]
fn a_file_survives_a_disk_that_takes_no_more_and_a_read_only_folder() {
    use std::os::unix::fs::{MetadataExt, chown};
    use std::os::unix::process::CommandExt;
    let sandbox = Sandbox::new();
    let path = sandbox.write("store/net.yaml", PAIR);
    let shell = |script: &str| {
        let mut shell = std::process::Command::new("sh");
        shell
            .args(["-c", script, BINARY])
            .current_dir(sandbox.root())
            .envs(HOME_VARIABLES.map(|name| (name, ".")));
        shell
    };
    assert!(shell("cp \"$0\" bayescope && chmod 755 . store bayescope").status().unwrap().success());
    // Root may write anywhere, so it hands the folder to someone who may not.
    let user = Some(NOBODY).filter(|_| path.metadata().unwrap().uid() == 0);
    [&path, &sandbox.root().join("store")].iter().for_each(|path| chown(path, user, None).unwrap());
    for (obstacle, cause) in
        [("trap '' XFSZ; ulimit -f 1", "too large"), ("chmod 555 store", "folder is read-only")]
    {
        let mut save =
            shell(&format!("{obstacle}; ./bayescope convert asia store/net.yaml --force; chmod 755 store"));
        if let Some(user) = user {
            save.uid(user);
        }
        let error = String::from_utf8(save.output().unwrap().stderr).unwrap();
        assert!(error.contains(cause), "{error}");
        assert_eq!(
            (sandbox.read("store/net.yaml").as_str(), files_in(sandbox.root().join("store"))),
            (PAIR, 1)
        );
    }
}

#[test]
fn a_layout_that_cannot_take_an_edit_is_replaced_only_with_consent() {
    let odd = "nodes:\n  ? A  # mine\n";
    let (sandbox, mut explorer) = editing(odd);
    assert_shows(explorer.press("e =0.3 Enter w"), "do not fit its layout");
    assert_eq!(sandbox.read("net.yaml"), odd);
    explorer.press("r");
    assert!(sandbox.read("net.yaml").contains("# mine\nformat: 1\nnodes:\n  A:\n    p: 0.3"));
}

#[test]
fn saving_a_source_with_an_error_says_so() {
    let sandbox = Sandbox::new();
    let mut explorer = explorer(sandbox.write("net.yaml", "nodes:\n  A: {p: 0.5}\n"), (200, 24));
    assert_shows(explorer.press("E Ctrl-End =Z: Ctrl-s"), "its source has an error");
}

#[test]
fn a_failed_save_leaves_the_file_and_the_edits() {
    let (sandbox, mut explorer) = editing(PAIR);
    let path = sandbox.root().join("net.yaml");
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&path, permissions).unwrap();
    assert_shows(explorer.press("d q s"), "read-only");
    assert_shows(
        answer_with(explorer.press("Ctrl-W"), sandbox.root().join("no/folder.yaml")),
        "Could not save",
    );
    assert_shows(&explorer, "unsaved");
    assert_eq!(
        (explorer.has_quit(), sandbox.read("net.yaml").as_str(), files_in(sandbox.root())),
        (false, PAIR, 1)
    );
}

#[test]
fn edits_are_offered_back_only_once_their_explorer_has_gone() {
    let sandbox = Sandbox::new();
    let path = sandbox.write("net.yaml", PAIR);
    let start = |document| {
        let launch = Launch {
            document,
            on_network: true,
            state_folder: Some(sandbox.root().into()),
            ..Launch::default()
        };
        Headless::new(&Config::default(), launch, 80, 24).unwrap()
    };
    let mut first = start(Document::open(&path).unwrap());
    first.press("r =Sky Enter E =[");
    assert_hides(&start(Document::default()), "Restore");
    drop(first);
    sandbox.write("net.yaml", "# changed meanwhile\n");
    let mut bystander = start(Document::open(&sandbox.write("other.yaml", PAIR)).unwrap());
    assert_shows(&bystander, "net.yaml has unsaved edits");
    assert_shows(bystander.press(": =recover Enter"), "Restore unsaved edits?");
    drop(bystander);
    let mut second = start(Document::default());
    assert_shows(second.press("r E"), "[Sky");
    assert_shows(second.press("Ctrl-S"), "Replace the file?");
    second.press("Esc Esc q d");
    assert_eq!(files_in(sandbox.root().join("unsaved")), 0);
}

#[test]
fn edits_survive_a_signal_or_a_dropped_connection() {
    for signal in ["TERM", "HUP"] {
        let sandbox = Sandbox::new();
        sandbox.write("net.yaml", PAIR);
        Terminal::start(&sandbox, "net.yaml")
            .wait_for("Rain")
            .send("rSky\r")
            .wait_for("Renamed")
            .signal(signal)
            .finish();
        let mut next = Terminal::start(&sandbox, "");
        next.wait_for("Restore unsaved edits?")
            .send("r")
            .wait_for("Restored")
            .send("w")
            .wait_for("Saved")
            .send("q");
        assert!(next.finish().success());
        assert_eq!(sandbox.read("net.yaml"), PAIR.replace("Rain", "Sky"));
    }
}

fn remembering(sandbox: &Sandbox) -> Headless {
    let launch = Launch { on_network: true, state_folder: Some(sandbox.root().into()), ..Launch::default() };
    Headless::new(&Config::default(), launch, 80, 24).unwrap()
}

#[test]
fn a_file_reopens_on_the_findings_and_the_query_that_it_was_left_with() {
    let sandbox = Sandbox::new();
    let open = format!("o ={} Enter", sandbox.write("net.yaml", PAIR).display());
    assert_shows(
        remembering(&sandbox).press(&open).press("t Down Space w"),
        "The findings stay on this computer",
    );
    assert_eq!(sandbox.read("net.yaml"), PAIR);

    // The nodes and the states have other positions by now.
    sandbox.write(
        "net.yaml",
        "nodes:\n  Wet: {states: [false, true], parents: [Rain], p: [0.9, 0.1]}\n  Rain: {p: 1/4}\n",
    );
    let mut explorer = remembering(&sandbox);
    assert_shows(explorer.press(&open), "Back where you left off, with 1 finding.");
    assert_shows(explorer.press("Esc"), "Rain = true is 75");
    assert_shows(explorer.press("u Esc"), "No evidence yet");
    assert_eq!(files_in(sandbox.root().join("bookmarks")), 0);
}

#[test]
fn findings_on_the_command_line_come_before_those_of_last_time() {
    let sandbox = Sandbox::new();
    sandbox.write("net.yaml", PAIR);
    for (arguments, keys, text) in [
        ("net.yaml", "tj ", "Rain = true is 75"),
        ("net.yaml -e Wet=false", "", "Wet = false"),
        ("net.yaml", "", "Back where you left off"),
    ] {
        let mut terminal = Terminal::start(&sandbox, arguments);
        terminal.wait_for("Rain").send(keys).wait_for(text).send("q");
        assert!(terminal.finish().success());
    }
}

#[test]
fn recovery_brings_back_the_findings_and_the_query() {
    let sandbox = Sandbox::new();
    remembering(&sandbox).press("a =Coin Enter t a =Other Enter Space");
    let mut explorer = remembering(&sandbox);
    assert_shows(explorer.press("r Esc"), "Coin = true is 50");
    assert_shows(&explorer, "Other = true");
}

#[test]
fn a_reading_comes_back_with_a_bookmark_and_with_unsaved_edits() {
    let sandbox = Sandbox::new();
    let text =
        "nodes:\n  X: {normal: {mean: 0, sd: 1}}\nscenarios:\n  none: {}\n  seen: {evidence: {X: 0.1}}\n";
    let open = format!("o ={} Enter", sandbox.write("net.yaml", text).display());
    remembering(&sandbox).press(&open).press("s Down Enter");
    let mut explorer = remembering(&sandbox);
    assert_shows(explorer.press(&open), "Back where you left off, with 1 finding.");
    explorer.press("e =7 Enter");
    drop(explorer);
    remembering(&sandbox).press("r :scenario.save =back Enter w");
    let saved = sandbox.read("net.yaml");
    assert!(
        saved.contains("{mean: 7, sd: 1}") && saved.ends_with("back:\n    evidence: {X: 0.1}\n"),
        "{saved}"
    );
}

#[test]
fn findings_at_steps_come_back_unless_they_are_a_long_table() {
    let sandbox = Sandbox::new();
    let text = "nodes: {Rain: {parents: [Rain@-1], p: [0.7, 0.3], first: 0.5}}\n";
    let open = format!("o ={} Enter", sandbox.write("net.yaml", text).display());
    remembering(&sandbox).press(&open).press("Right Right Space Right t");
    let mut explorer = remembering(&sandbox);
    assert_shows(explorer.press(&open).press("Left"), "The chance of Rain@3 = true is 70.0%");
    let table = sandbox.write("days.csv", format!("Rain\n{}", "true\n".repeat(10_001)));
    explorer.press(&format!("o ={} Enter", table.display()));
    assert_shows(remembering(&sandbox).press(&open), "The 10,001 findings were too many to remember");
    explorer.press("a =Mud Enter");
    drop(explorer);
    assert_shows(remembering(&sandbox).press("r"), "Restored. The 10,001 findings were too many");
}
