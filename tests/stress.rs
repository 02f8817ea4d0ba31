//! Long seeded runs of random keys, pastes, mouse events and resizes. `STRESS_SEEDS=0..500` makes more runs.

#[path = "product/support/workbook.rs"]
mod workbook;

use bayescope::program::{Config, Document, Exercise, Headless, Launch, Topic, Verdict};
use crossterm::event::{Event, MouseButton, MouseEventKind};
use itertools::Itertools;
use rand::prelude::*;

const SMALL: (u16, u16) = (80, 24);
const EVENTS: usize = 250;
const NAMED_KEYS: &str = "Space Space Enter Enter Enter Esc Esc Tab Shift-Tab Backspace Delete Up Down Down Left Right \
    Right Home End PageUp PageDown F5 Ctrl-R Ctrl-N Ctrl-S Ctrl-T Ctrl-U";
const NUMBERS: [&str; 12] =
    ["0", "1", "-1", "0.5", "0.999999", "1e-3", "1e9", "1e308", "1e-320", "1/3", "150%", "1/0"];
const PASTES: [&str; 7] = [
    "0.2\t0.8\n0.5\t0.5\n",
    "height;weight\n161,5;70\n170,5;81\n182,5;77\n",
    "1\n0\n1\n",
    "1e308,-1e308\n1e308,1e308\n",
    "警报\u{1b}[31m\u{202e}e\u{301}\r\n",
    "nodes: {A: {p: [",
    "",
];
const AWKWARD: &str = r#"name: "\e[2J 警报"
nodes:
  "警报器的名字非常非常非常非常非常非常非常非常非常非常非常非常非常非常长": {p: {"是\t\e[31m": 1, 否: 0}}
  Single: {p: {only: 1}}
  "a, b": {parents: [Single], p: [1e-300], cost: [1, 2]}
  Copy: {parents: ["a, b"], p: [1, 0], description: "two\nlines\a"}
  Many: {parents: [Copy], states: [a, b, c, d, e, f, g, h, i, j], otherwise: {a: 1/2, j: 1/2}, p: {}, watch: [a, c]}
"#;
/// What another program makes of that file: the same names at other places, with other states.
const REORDERED: &str = "nodes:
  Many: {p: {j: 0.5, a: 0.5}}
  Copy: {parents: [Many], states: [x, y, z], otherwise: {x: 1}}
scenarios: {one: {query: Copy}, two: {evidence: {Many: a}}}
";

const EVERY_KIND: &str = "nodes:
  Many: {bounds: [-inf, 0, 5, inf], unit: m, p: [0.2, 0.3, 0.5], static: true}
  Act: {options: [go, stay], parents: [Rain]}
  Rain: {parents: [Rain@-1, Many], otherwise: 0.3, first: [0.1, 0.5, 0.9]}
  Copy: {parents: [Copy@-1, Act], otherwise: {slopes: {Copy@-1: 1}, sd: 1}, normal: , first: [{mean: 0, sd: 0}, {mean: 1, sd: 2}]}
  Gain: {parents: [Act, Rain], utility: [1, -2, 3e9, 0]}
";
const TIMELESS: &str = "nodes:
  Many: {values: [1, 2, 3], p: [0.2, 0.3, 0.5]}
  Act: {options: [go, stay], parents: [Many]}
  Copy: {parents: [Act], normal: [{mean: 0, sd: 0}, {mean: 1, sd: 2}]}
  Echo: {parents: [Copy, Many], normal: , otherwise: {slopes: {Copy: 2}, sd: 1}}
  Gain: {parents: [Act, Many], utility: {}, otherwise: 1}
scenarios: {one: {query: Copy, evidence: {Echo: 1.5}}}
";
/// `Wide` is too large for a table.
const GATES: &str = "nodes:
  Many: {p: {a: 0.2, none: 0.3, c: 0.5}}
  Act: {p: 1e-300}
  Copy: {states: [none, mild, high], parents: [Many, Act], noisy_max: {Many: {a: {high: 1}}, Act: {mild: 0.5}}}
  A: &die {states: [a, b, c, d, e, f, g, h, i, j, k, l], p: {a: 1/2, b: 1/4, l: 1/4}}
  B: *die
  C: *die
  D: *die
  E: *die
  F: *die
  G: *die
  Wide: {parents: [A, B, C, D, E, F, G, Copy], noisy_max: [&one {a: 0.3}, *one, *one, *one, *one, *one, *one, {high: 1}], leak: 0.01}
  Echo: {parents: [Wide, Act], noisy_or: [0.9, 1]}
scenarios: {one: {query: Many, evidence: {Wide: true}}}
";
const SHAPES: [&str; 8] = [
    "a, b, c",
    "noisy_max a, b, none",
    "options x, y",
    "utility",
    "normal in cm",
    "normal",
    "bounds 0, 1, inf",
    "values 1, 2",
];

const TABLES: [(&str, &str); 6] = [
    (
        "series.csv",
        "step,Umbrella,Radar,Rain,Copy,Act\n0,true,420,,1,go\n1,,1e308,true,,\n70,false,-3,false,2,stay\n",
    ),
    (
        "trial.csv",
        "Id,Dose,Ill,警报\np,1.5,yes,a\nq,2.5,yes,a\nr,,yes,a\ns,7,no,b\nt,8,no,b\nu,9,no,\nv,9.5,no,b\nw,1,yes,a\n",
    ),
    ("cases.csv", "Burglary,Alarm,Copy,Many\ntrue,true,true,a\n,false,,j\nfalse,,false,b\nmaybe,true,,\n"),
    ("heights.csv", "height;weight;警报\n161,5;70;a\n170,5;81;b\n182,5;77;a\n"),
    ("extremes.csv", "a,b,c\n1e308,0,1e-320\n-1e308,0,2e-320\n1,0,0\n"),
    ("one.csv", "1\n"),
];

const STRUCTURES: [&str; 5] = ["A->B<-C;B->D,E", "Copy->Many", "X@-1->X->Y", "Many,Act->New->警报", "A->"];
const ENDINGS: [&str; 8] = ["yaml", "bif", "xml", "net", "xdsl", "dne", "uai", "dot"];

/// Seven causes with a child for each pair, and a node apart. Once the children are seen, a MiB holds only the belief
/// in that node, and the most probable explanation has to be searched for.
fn crowded() -> String {
    let causes = (0..7)
        .map(|at| format!("  C{at}: {{p: {{a: 0.3, b: 0.1, c: 0.1, d: 0.1, e: 0.1, f: 0.1, g: 0.2}}}}\n"));
    let pairs = (0..7).tuple_combinations().collect_vec();
    let rows = (0..49).map(|row| 0.9 - f64::from(row % 8) / 16.0).collect_vec();
    let children = pairs.iter().map(|(a, b)| format!("  P{a}{b}: {{parents: [C{a}, C{b}], p: {rows:?}}}\n"));
    let seen = pairs.iter().map(|(a, b)| format!("P{a}{b}: true")).join(", ");
    format!(
        "nodes:\n  Apart: {{p: 0.5}}\n{}scenarios: {{seen: {{query: C0, evidence: {{{seen}}}}}, none: {{query: Apart}}}}\n",
        causes.chain(children).join("")
    )
}

/// A table of `TABLES` as a workbook.
fn book(table: &str) -> Vec<u8> {
    let row = |(row, line): (usize, &str)| {
        let cell = |(column, text): (char, &str)| match text.parse::<f64>() {
            Ok(number) => format!(r#"<c r="{column}{}"><v>{number}</v></c>"#, row + 1),
            Err(_) => workbook::word(&format!("{column}{}", row + 1), text),
        };
        format!("<row>{}</row>", ('A'..).zip(line.split(',')).map(cell).join(""))
    };
    workbook::workbook(&[("Cases", &table.lines().enumerate().map(row).join(""))])
}

/// The keys of a whole errand, which single random keys would seldom finish.
fn errand(rng: &mut StdRng) -> String {
    let [downs, steps] = [("Down ", 11), ("n ", 30)].map(|(key, most)| key.repeat(rng.random_range(0..most)));
    let (name, [a, b]) = (rng.random_range(0..100), [(); 2].map(|()| NUMBERS.choose(rng).unwrap()));
    let moves =
        ["Up", "Down", "Left", "Right", "R"].map(|key| if rng.random_bool(0.4) { key } else { "" }).join(" ");
    let mut any = |words: &[&'static str]| *words.choose(rng).unwrap();
    let table = any(&[&TABLES.map(|(name, _)| name)[..], &["trial.xlsx", "cases.xlsx"]].concat());
    let (ending, shape) = (any(&ENDINGS), any(&SHAPES).replace(' ', " Space ="));
    let choices = any(&["d", "t", "e Down Enter", "e =Gauss Enter", "m Down Enter", "u"]);
    let sampler = any(&[":steps.rejection", ":steps.weighting", ":steps.gibbs"]);
    let edit = any(&[
        "e =0.25 Enter = Esc",
        "r =Other Enter",
        "d",
        ":edit.duplicate Enter",
        ":edit.title =警报 Enter",
    ]);
    let errands = [
        // The distributions.
        format!("{} {downs}Enter ={a} Enter Esc ]", any(&["1", "2", "3"])),
        format!("2 o ={table} Enter"),
        format!("3 o ={table} Enter {downs}Enter"),
        format!("3 s {downs}Enter e ={a},{b} Enter"),
        // Asking.
        format!("4 :likelihood ={a},{b} Enter"),
        format!("4 {moves} Space :why.scenarios Tab {downs}Enter"),
        format!(
            "o =crowded.yaml Enter d {moves} {} F5 i",
            any(&["t", "y", ":why.explanation", ":why.scenarios"])
        ),
        format!("4 {moves} > > Space ={a} Enter t"),
        format!("4 :time.step ={} Enter Space", any(&["3", "40", "999", "5000"])),
        format!("4 o ={} Enter d {moves} Space", any(&["umbrella", "tracking"])),
        // Workings and practice.
        format!("4 {sampler} {steps}{}", any(&["i", "m", ". ,", "N"])),
        format!("4 {sampler} :steps.random ={a},0.5,0,0.999,0.25,0.7,0.1 Enter Enter {steps}"),
        format!("{} A {steps}={a} Enter Esc N n n", any(&["2", "3", "4", "4 m", "4 m m", "4 y"])),
        format!("4 {sampler} A {steps}"),
        format!(":exercise.new {downs}Enter {} {steps}", any(&["d", "d :exercise.sheet Esc"])),
        // Editing.
        format!("4 e ={a} Enter ={b} Enter"),
        format!("4 a =N{name}:{shape} Enter"),
        format!("4 a ={} Enter {}", any(&STRUCTURES), any(&["n g Enter n", "y", "e"])),
        format!("4 {moves} :edit.duplicate Enter"),
        format!("4 {moves} :edit.states ={shape} Enter"),
        format!("4 c {moves} Enter y ={a} Enter"),
        format!("4 :edit.connect-in-time {moves} Enter ={a} Tab ={b} Enter"),
        format!("4 {moves} {}", any(&[":edit.static", ":table.noisy-or"])),
        format!("4 {moves} e ={a} Tab ={b} Tab =variance={a} Enter"),
        // Learning and scoring.
        format!("4 o ={table} Enter > F ={a} Enter"),
        format!("4 o ={table} Enter :data.score {downs}m"),
        format!("Ctrl-N d o ={table} Enter {downs}{choices} F {moves}"),
        format!("Ctrl-N d o ={} Enter {choices} F :data.score {downs}", any(&["trial.csv", "trial.xlsx"])),
        format!("4 Tab {moves} {choices} F Enter"),
        // Files.
        format!("4 Ctrl-W =saved.{ending} Enter r"),
        format!("o =saved.{ending} Enter d"),
        format!("o =kept.{} Enter d {moves} {edit} Ctrl-S Esc {edit} Ctrl-S", any(&ENDINGS[1..7])),
        format!(
            "4 {} W =written.{} Enter y",
            any(&["N", "y", ":sample.show"]),
            any(&["md", "tex", "csv", "svg", "dot"])
        ),
        format!("{} {moves} W =picture.{} Enter y", any(&["1", "2", "3", "3 ]", "4"]), any(&["svg", "tex"])),
    ];
    format!("Esc Esc {}", errands.choose(rng).unwrap())
}

/// Looks at the screen after each key.
fn press(explorer: &mut Headless, keys: &str, config: &Config) {
    for key in keys.split_whitespace() {
        assert_sense(explorer.press(key), config);
    }
}

fn act(explorer: &mut Headless, config: &Config, rng: &mut StdRng) -> String {
    // Practice goes on for a while, before another errand ends it.
    if let Some(question) = explorer.question().filter(|_| rng.random_bool(0.8)) {
        let answer =
            question.slips.choose(rng).filter(|_| rng.random()).map_or(question.answer, |slip| slip.1);
        let keys = format!("={} Enter n", question.typed(answer));
        press(explorer, &keys, config);
        return keys;
    }
    let (column, row) = (rng.random_range(0..140), rng.random_range(0..45));
    match rng.random_range(0..112) {
        0..16 | 104.. => {
            let keys = errand(rng);
            press(explorer, &keys, config);
            keys
        }
        16..50 => {
            // Without a slash, no typed path leads out of the folder; it only ever opens the search.
            let key =
                char::from(rng.random_range(b'!'..=b'~')).to_string().replace('/', "Esc Esc / Down Enter");
            explorer.press(&key);
            key
        }
        50..75 => {
            let key = *NAMED_KEYS.split_whitespace().collect::<Vec<_>>().choose(rng).unwrap();
            explorer.press(key);
            key.into()
        }
        75..80 => {
            let keys = format!("Enter ={} Enter", NUMBERS.choose(rng).unwrap());
            explorer.press(&keys);
            keys
        }
        80..83 => {
            let keys = format!(
                "Esc {} {}Enter",
                [":", "Enter"].choose(rng).unwrap(),
                "Down ".repeat(rng.random_range(0..60))
            );
            explorer.press(&keys);
            keys
        }
        83..86 => {
            let text = PASTES.choose(rng).unwrap();
            explorer.paste(text);
            format!("paste {text:?}")
        }
        86..93 => {
            let left = MouseButton::Left;
            let kinds = [
                MouseEventKind::Down(left),
                MouseEventKind::Drag(left),
                MouseEventKind::ScrollUp,
                MouseEventKind::ScrollDown,
            ];
            let kind = *kinds.choose(rng).unwrap();
            explorer.mouse(kind, column, row);
            format!("{kind:?} at {column},{row}")
        }
        93..96 => {
            let (width, height) =
                *[(0, 0), (1, 1), (60, 16), (61, 17), SMALL, SMALL, (column, row), (200, 60)]
                    .choose(rng)
                    .unwrap();
            explorer.send(&Event::Resize(width, height)).picture();
            // A window that is too small takes no keys, so staying in one would waste the run.
            explorer.send(&Event::Resize(width.max(60), height.max(16)));
            format!("resize {width}x{height}")
        }
        96 | 100..104 => {
            let text =
                *[AWKWARD, REORDERED, EVERY_KIND, TIMELESS, GATES, "nodes: {Copy: {p: 1}}", "nodes: [", ""]
                    .choose(rng)
                    .unwrap();
            for name in ["awkward.yaml", "saved.yaml"] {
                std::fs::write(name, text).unwrap();
            }
            explorer.touch_file();
            format!("the file becomes {text:?}")
        }
        97 => {
            let holding = rng.random_bool(0.3);
            explorer.hold_work(holding);
            format!("hold {holding}")
        }
        _ => {
            explorer.tick(3);
            "tick".into()
        }
    }
}

/// Writes the files that the errands name, and starts on one of them in one of several ways.
fn start(config: &Config, seed: u64, rng: &mut StdRng) -> Headless {
    let networks = [
        ("awkward.yaml", AWKWARD),
        ("kinds.yaml", EVERY_KIND),
        ("timeless.yaml", TIMELESS),
        ("gates.yaml", GATES),
    ];
    for (name, text) in TABLES.into_iter().chain(networks) {
        std::fs::write(name, text).unwrap();
    }
    for (name, table) in [("trial.xlsx", TABLES[1].1), ("cases.xlsx", TABLES[2].1)] {
        std::fs::write(name, book(table)).unwrap();
    }
    for ending in &ENDINGS[1..7] {
        bayescope::Model::parse(include_str!("../assets/examples/asia.yaml"))
            .unwrap()
            .save(format!("kept.{ending}"))
            .unwrap();
    }
    let examples = ["burglary", "monty-hall", "asia", "bottling", "oil", "umbrella", "tracking"];
    let mut network = *[&examples[..], &networks.map(|(name, _)| name)].concat().choose(rng).unwrap();
    if config.memory_limit_mib == 1 {
        network = "crowded.yaml";
        std::fs::write(network, crowded()).unwrap();
    }
    let open = move || Document::open(network.as_ref());
    let mut launch = Launch { seed, on_network: seed % 6 > 2, ..Launch::default() };
    match seed % 6 {
        2 => launch.exercise = Some(Exercise::new(*Topic::all().choose(rng).unwrap(), seed)),
        5 => launch.table = Some("trial.csv".into()),
        _ => {}
    }
    if seed % 6 == 4 {
        launch.opening = Some(Box::new(move || Ok(open()?)));
    } else {
        launch.document = open().unwrap();
    }
    Headless::holding_work(config, launch, SMALL.0, SMALL.1).unwrap()
}

fn assert_sense(explorer: &Headless, config: &Config) {
    let screen = explorer.screen();
    let broken = screen.contains("NaN")
        || screen.contains("undefined")
        || screen.contains(|c: char| c.is_control() && c != '\n');
    // In ASCII mode only the users' own letters may be anything else.
    let undrawable =
        config.ascii && screen.contains(|c: char| !c.is_ascii() && c != '\u{301}' && c < '\u{4e00}');
    assert!(!broken && !undrawable, "{screen}");
    if let Some(question) = explorer.question() {
        assert_eq!(question.judge(&question.typed(question.answer)), Verdict::Right, "{screen}");
    }
    for name in ENDINGS[1..7].iter().flat_map(|ending| [format!("kept.{ending}"), format!("saved.{ending}")])
    {
        if screen.contains(&format!("Saved {name}")) {
            Document::open(name.as_ref()).unwrap_or_else(|error| panic!("{error}\n{screen}"));
        }
    }
}

fn stress(seed: u64) {
    let rng = &mut StdRng::seed_from_u64(seed);
    // Work cannot be cancelled here, and what fills the usual limit would take minutes.
    let memory_limit_mib = if seed % 7 == 3 { 1 } else { 16 };
    let config = Config { ascii: seed % 5 < 2, memory_limit_mib, ..Config::default() };
    let (mut explorer, first_work) = (start(&config, seed, rng), rng.random_range(0..4));
    let pane = ["1", "2", "3", "4", "4", "4"][seed as usize % 6];
    for event in 0..EVENTS {
        if event == first_work {
            explorer.hold_work(false);
        }
        if event % 50 == 10 {
            explorer.press("Esc Esc").press(pane);
        }
        println!("seed {seed}: {}", act(&mut explorer, &config, rng));
        assert_sense(&explorer, &config);
    }
}

/// Random keys save files under random names, so this test has a process and a folder to itself.
#[test]
fn no_run_of_events_panics_or_shows_nonsense() {
    let seeds = std::env::var("STRESS_SEEDS").unwrap_or("0..12".into());
    let (first, end) = seeds.split_once("..").unwrap();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let folder = tempfile::tempdir().unwrap();
        std::env::set_current_dir(folder.path()).unwrap();
        stress(seed);
    }
}
