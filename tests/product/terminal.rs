//! The real binary in a pseudo-terminal, which it must always leave as it found it.

use std::process::Stdio;

use crate::support::{Sandbox, Terminal, is_restored};

#[test]
fn evidence_set_by_keyboard_steps_to_the_textbook_answer() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::start(&sandbox, "");
    terminal.wait_for("[1 Coins]").send("4X").wait_for("No evidence yet");
    terminal.send("/John\r /Mary\r  ").wait_for("Burglary = true is 0.513%");
    terminal.send("N").wait_for("0.000000513").wait_for("0.513%");
    assert!(terminal.send("q").finish().success());
}

#[test]
fn findings_on_the_command_line_keep_the_question_of_the_file() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::start(&sandbox, "burglary -e JohnCalls=true");
    assert!(terminal.wait_for("Burglary = true is 1.63%").send("q").finish().success());
}

#[test]
fn keys_that_arrive_together_with_esc_all_count() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::start(&sandbox, "burglary");
    terminal.wait_for("is 0.513%").send("?").wait_for("Keys of").send("\x1bX").wait_for("No evidence yet");
    terminal.send("?").wait_for("Keys of").send("\x1b\x1b[C ").wait_for("Earthquake = true");
    assert!(terminal.send("q").finish().success());
}

#[test]
fn ctrl_c_quits_when_nothing_runs() {
    let sandbox = Sandbox::new();
    assert!(Terminal::start(&sandbox, "burglary").wait_for("is 0.513%").send("\x03").finish().success());
}

#[test]
fn a_signal_ends_it_with_the_terminal_restored() {
    for signal in ["TERM", "HUP", "INT"] {
        let sandbox = Sandbox::new();
        let status = Terminal::start(&sandbox, "burglary").wait_for("is 0.513%").signal(signal).finish();
        assert!(status.signal().is_some(), "{signal}: {status}");
    }
}

#[test]
fn ctrl_z_gives_the_terminal_back_until_it_is_continued() {
    let sandbox = Sandbox::new();
    let mut terminal =
        Terminal::start_script(&sandbox, r#""$BAYESCOPE" burglary; echo paused; read line; fg"#);
    assert!(is_restored(terminal.wait_for("is 0.513%").send("\x1a").wait_for("paused").screen()));
    terminal.send("\n").wait_for("is 0.513%");
    assert!(terminal.send("q").finish().success());
}

#[test]
fn ctrl_z_does_not_stop_what_no_shell_could_continue() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::start(&sandbox, "burglary");
    terminal.wait_for("is 0.513%").send("\x1a").wait_for("no shell");
    assert!(terminal.send("q").finish().success());
}

#[test]
fn it_follows_the_window_down_to_almost_nothing_and_back() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::start(&sandbox, "burglary");
    terminal.wait_for("is 0.513%").resize(40, 6).wait_for("needs at least");
    terminal.resize(140, 45).wait_for("q quit");
    assert!(terminal.send("q").finish().success());
}

#[test]
fn no_color_keeps_emphasis_and_drops_every_colour() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::start_with(&sandbox, "burglary", &[("NO_COLOR", "1")]);
    let screen = terminal.wait_for("is 0.513%").wait_for("help").screen();
    let cells: Vec<_> =
        (0..24).flat_map(|row| (0..80).filter_map(move |column| screen.cell(row, column))).collect();
    assert!(cells.iter().all(|cell| [cell.fgcolor(), cell.bgcolor()] == [vt100::Color::Default; 2]));
    assert!(cells.iter().any(|cell| cell.bold()) && cells.iter().any(|cell| cell.dim()));
}

#[test]
fn escape_codes_in_a_file_never_reach_the_terminal() {
    let sandbox = Sandbox::new();
    // This code would leave the alternate screen.
    sandbox.write(
        "codes.yaml",
        "name: \"x\\e[?1049l\"\nnodes:\n  \"A\\e[?1049l\": {p: {\"s\\e[?1049l\": 0.5, t: 0.5}}\n",
    );
    let mut terminal = Terminal::start(&sandbox, "codes.yaml");
    terminal.wait_for("No evidence yet").send(" ").wait_for("reflect the evidence");
    assert!(terminal.screen().alternate_screen());
    for command in ["query codes.yaml", "steps codes.yaml", "mpe codes.yaml", "query codes.yaml -e B=1"] {
        let output = sandbox.run(command);
        assert!(![output.stdout, output.stderr].concat().contains(&0x1b), "{command}");
    }
}

#[test]
fn without_a_terminal_it_names_the_commands_to_use() {
    Sandbox::new().assert_refused("burglary", 2, &["needs a terminal", "query", "steps"]);
}

#[test]
fn a_closed_pipe_is_a_quiet_success() {
    let sandbox = Sandbox::new();
    for arguments in
        ["sample burglary -n 1000000", "query burglary", "query burglary --json", "print completions bash"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {output:?}");
    }
}

/// Enough nodes to be read behind the first frame.
fn long_chain() -> String {
    let node = |at: usize| format!("  N{at}: {{parents: [N{}], p: {{true: 0.9, false: 0.2}}}}\n", at - 1);
    format!("nodes:\n  N0: {{p: 0.25}}\n{}", (1..700).map(node).collect::<String>())
}

#[test]
fn a_large_file_is_read_behind_the_first_frame_with_its_findings() {
    let sandbox = Sandbox::new();
    sandbox.write("chain.yaml", long_chain());
    let mut terminal = Terminal::start(&sandbox, "chain.yaml -e N1=true");
    terminal.wait_for("60.0%");
    assert!(terminal.send("q").finish().success());
    assert_eq!(Terminal::start(&sandbox, "chain.yaml -e N700=true").finish().exit_code(), 2);
}

#[test]
fn a_locale_that_is_not_utf8_gets_ascii_and_a_seed_keeps_its_meaning() {
    let sandbox = Sandbox::new();
    for (locale, is_ascii) in
        [("C", true), ("de_DE.ISO-8859-1", true), ("en_GB.utf8", false), ("UTF-8", false)]
    {
        let output = sandbox.command("query asia").env("LC_ALL", locale).output().unwrap();
        assert_eq!(output.stdout.is_ascii(), is_ascii, "{locale}");
    }
    assert_eq!(
        sandbox.text("sample sprinkler -n 4 --seed 7").replace('\n', " "),
        "Cloudy,Sprinkler,Rain,WetGrass false,false,false,false false,true,false,true true,false,true,true false,false,false,false "
    );
}
