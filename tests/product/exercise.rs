//! Fresh exercises: worked by keys, sound for every seed, and on paper.

use std::collections::HashSet;

use bayescope::program::{Config, Exercise, Headless, Launch, Question, Slip, Topic, Verdict};
use bayescope::{Evidence, Model};
use itertools::Itertools;

use crate::support::{LARGE, SMALL, Sandbox, Terminal, assert_hides, assert_shows, explorer};

/// Nobody would work more by hand.
const MOST_QUESTIONS: usize = 70;

fn open(topic: Topic, seed: u64, (width, height): (u16, u16)) -> Headless {
    let launch = Launch { exercise: Some(Exercise::new(topic, seed)), ..Launch::default() };
    Headless::new(&Config::default(), launch, width, height).unwrap()
}

/// Lets `settle` at each question of the exercise in turn, and gives them all.
fn work(
    explorer: &mut Headless,
    topic: Topic,
    mut settle: impl FnMut(&mut Headless, &Question),
) -> Vec<Question> {
    let mut asked = Vec::new();
    for _ in 0..4 * MOST_QUESTIONS {
        if let Some(question) = explorer.question().cloned() {
            settle(explorer, &question);
            asked.push(question);
        } else if matches!(topic, Topic::Conjugate | Topic::Gaussian | Topic::DSeparation)
            || (explorer.press("n").question().is_none()
                && explorer.screen().contains("This is the last step"))
        {
            return asked;
        }
    }
    panic!("it does not end:\n{}", explorer.screen());
}

fn reveal(explorer: &mut Headless, _: &Question) {
    explorer.press("n");
}

/// The words of the rightmost frame and of the lines under it, as if nothing were wrapped.
fn prose(explorer: &Headless) -> String {
    let screen = explorer.screen();
    let panel = screen.lines().map(|line| line.trim_end_matches(['│', '▲', '▼']).rsplit('│').next().unwrap());
    panel.flat_map(str::split_whitespace).join(" ")
}

#[test]
fn an_exercise_of_every_topic_is_worked_by_keys_with_each_slip() {
    let mut met = HashSet::new();
    let conjugates = (2..8).map(|seed| (Topic::Conjugate, seed));
    for (topic, seed) in Topic::all().iter().map(|&topic| (topic, 1)).chain(conjugates) {
        let (mut explorer, exercise) = (open(topic, seed, SMALL), Exercise::new(topic, seed));
        assert_shows(&explorer, &exercise.arguments());
        assert!(prose(&explorer).contains(exercise.words()[2]), "{}", explorer.screen());
        let mut met_here = HashSet::new();
        let asked = work(&mut explorer, topic, |explorer, question| {
            for &(slip, value) in question.slips.iter().filter(|(slip, _)| met_here.insert(*slip)) {
                explorer.type_text(&question.typed(value)).press("Enter");
                assert!(prose(explorer).contains(slip.diagnosis()), "{slip:?}:\n{}", explorer.screen());
            }
            explorer.paste(&question.typed(question.answer)).press("Enter");
            assert_shows(explorer, "Right");
        });
        assert!(!asked.is_empty(), "{}", explorer.screen());
        met.extend(met_here);
    }
    use Slip::*;
    let all =
        [Complement, WrongRow, Reversed, PriorLeftOut, NotNormalised, DeviationForVariance, RateForScale];
    assert_eq!(met, all.into());
}

#[test]
fn every_seed_gives_an_exercise_that_is_short_and_tells_its_slips_from_its_answer() {
    for (&topic, seed) in Topic::all().iter().cartesian_product(0..8) {
        let asked = work(&mut open(topic, seed, SMALL), topic, reveal);
        assert!((1..=MOST_QUESTIONS).contains(&asked.len()), "{topic:?} {seed}: {}", asked.len());
        for question in asked.iter().filter(|question| question.options.is_empty()) {
            for &(slip, value) in &question.slips {
                let verdict = question.judge(&format!("{value:.3e}"));
                assert_ne!(verdict, Verdict::Right, "{topic:?} {seed}: {slip:?} in {}", question.prompt);
            }
        }
    }
}

#[test]
fn seeds_reach_every_story_and_each_has_a_key_with_no_tie() {
    let stories = [6, 6, 6, 6, 6, 6, 5, 4, 7, 4, 6];
    for (&topic, stories) in
        Topic::all().iter().zip_eq(stories).filter(|(topic, _)| **topic != Topic::Samples)
    {
        let exercises = (0..50).map(|seed| Exercise::new(topic, seed)).collect_vec();
        assert_eq!(
            exercises.iter().map(|exercise| exercise.words()[0]).unique().count(),
            stories,
            "{topic:?}"
        );
        // The seed's own line would make any two differ.
        let key = |exercise: &Exercise| exercise.key(4).unwrap().lines(200, false).iter().skip(2).join("\n");
        let keys = exercises.iter().map(key).collect_vec();
        assert!(keys.iter().unique().count() > 40, "{topic:?}");
        for choice in keys.iter().flat_map(|key| key.split("The highest of ").skip(1)) {
            assert!(choice.split_once(" is ").unwrap().0.split(", ").all_unique(), "{choice}");
        }
    }
}

#[test]
fn the_last_answer_is_the_posterior_that_the_key_ends_on() {
    let sandbox = Sandbox::new();
    for (topic, seed) in [Topic::Enumeration, Topic::Elimination].into_iter().cartesian_product(0..3) {
        let command = format!("exercise {}", Exercise::new(topic, seed).arguments());
        let text = sandbox.json(&command)["network"].as_str().unwrap().to_owned();
        let scenario =
            &serde_yaml::from_str::<serde_json::Value>(&text).unwrap()["scenarios"]["The exercise"];
        let findings = scenario["evidence"].as_object().unwrap().iter();
        let evidence =
            findings.fold(Evidence::new(), |all, (node, state)| all.observe(node, &state.to_string()));
        let posterior =
            Model::parse(&text).unwrap().posterior(scenario["query"].as_str().unwrap(), &evidence).unwrap();
        let asked = work(&mut open(topic, seed, SMALL), topic, reveal);
        assert!(
            asked.iter().rev().take(2).any(|question| (question.answer - posterior["true"]).abs() < 1e-9)
        );
        let (sheet, key) = (sandbox.text(&command), sandbox.text(&format!("{command} --solution")));
        let answer = format!("{:.1}%", 100.0 * posterior["true"]);
        assert!(key.contains(&answer[..answer.len() - 1]) && !sheet.contains('%'), "{key}");
        assert!(key.contains(sheet.split_once('\n').unwrap().1), "{key}");
    }
}

/// Teachers keep seeds, so this snapshot may gain a topic but must not otherwise change.
#[test]
fn a_seed_gives_the_same_exercise_for_ever() {
    let sandbox = Sandbox::new();
    let exercise = |topic: &Topic| {
        let exercise = sandbox.json(&format!("exercise {} --seed 7", topic.name()));
        exercise.as_object().unwrap().values().filter_map(|part| part.as_str()).join("\n")
    };
    insta::assert_snapshot!(Topic::all().iter().map(exercise).join("\n\n"));
}

#[test]
fn the_command_lists_topics_writes_sheets_and_opens_the_explorer() {
    let sandbox = Sandbox::new();
    let list = sandbox.text("exercise");
    assert!(Topic::all().iter().all(|topic| list.contains(&topic.name())), "{list}");
    sandbox.assert_refused("exercise filterng", 2, &["filtering"]);
    sandbox.assert_refused("exercise --solution", 2, &["TOPIC"]);
    let fresh = sandbox.text("exercise decisions");
    let seed = fresh.split_once("seed ").unwrap().1.split_whitespace().next().unwrap();
    assert_eq!(sandbox.text(&format!("exercise decisions --seed {seed}")), fresh);
    insta::assert_snapshot!(sandbox.text("exercise filtering --seed 1 --format markdown"));
    for topic in Topic::all() {
        let key = sandbox.text(&format!("exercise {} --seed 1 --solution --format latex", topic.name()));
        assert!(key.contains(r"\subsection*{The question}") && key.ends_with("\\end{document}\n"), "{key}");
    }
    let piano = sandbox.text("exercise decisions --seed 4 --solution --format markdown");
    assert!(piano.contains("| product | 0.54 | 0.08 |") && piano.contains("1 / 0.62"), "{piano}");
    let mut terminal = Terminal::start(&sandbox, "exercise gaussian --seed 3");
    assert!(terminal.wait_for("gaussian --seed 3").send("q").finish().success());
}

#[test]
fn the_palette_sets_one_after_another_and_the_question_goes_when_the_problem_is_changed() {
    let mut explorer = explorer("burglary", LARGE);
    explorer.press("a =Extra Enter :exercise.new =elimination Enter");
    assert_shows(&explorer, "Unsaved edits");
    assert_shows(explorer.press("d"), "elimination --seed 1");
    assert_shows(explorer.press(":exercise.new Enter"), "elimination --seed 2");
    assert_shows(explorer.press(":exercise.sheet"), "Use variable elimination");
    assert_hides(explorer.press("Esc X"), "--seed 2");
    assert_shows(explorer.press("u"), "--seed 2");
}

#[test]
fn in_a_small_window_the_question_leaves_room_for_the_answer() {
    for height in [16, 20] {
        let mut explorer = open(Topic::Decisions, 4, (60, height));
        assert_shows(explorer.press("n =12345"), "12345");
        assert_eq!(explorer.screen().contains("Should the dealer pay"), height == 20);
    }
}

#[test]
fn a_worked_solution_states_its_problem() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "gate.yaml",
        "nodes:\n  Flu: {p: 0.1}\n  Fever: {parents: [Flu], noisy_or: [0.8], leak: 0.05}",
    );
    let cases: [(&str, &[&str]); 8] = [
        ("steps gate.yaml Fever", &["(false < true)", "| Flu=true | 0.8 |", "| the leak | 0.05 |"]),
        (
            "steps burglary Burglary -e JohnCalls=true --soft MaryCalls=0.8,0.2 --do Earthquake=false",
            &[
                "Earthquake is set by intervention to false",
                "0.8 for true and 0.2 for false",
                "P(Alarm=true)",
                "▼",
            ],
        ),
        (
            "steps oil Test",
            &["highest expected payoff", "Drill? is a choice of drill or leave", "P(Oil=soaking)"],
        ),
        (
            "steps umbrella Rain@9 -e Umbrella@8=true --method filtering",
            &["P(Rain@0=true)", "| Rain@t-1 | P(Rain@t=true) |"],
        ),
        (
            "steps bottling Water -e Scale=678",
            &["distribution of Water in the bottle", "(Scale, in g)", "| clogged | 480 | 16 |"],
        ),
        (
            "steps sprinkler Rain --method gibbs --seed 1",
            &["How likely is each state of Rain?", "P(Cloudy=true)"],
        ),
        (
            "conjugate normal-mean --prior mean=0,sd=2 --known sd=3 --values 1,2",
            &["posterior of μ?", "variance = 9", ": 1, 2"],
        ),
        ("gaussian --mean 1,2 --cov '4,1;1,9' --given x2=5", &["of x1, given x2 = 5?", "| x2 | 1 | 9 |"]),
    ];
    for (command, parts) in cases {
        let document = sandbox.text(&format!("{command} --format markdown")).replace('\\', "");
        for part in parts {
            assert!(document.contains(part), "{part} is not in:\n{document}");
        }
    }
    let path = sandbox.root().join("key.md");
    explorer("burglary", SMALL).press("n W Ctrl-U").type_text(path.to_str().unwrap()).press("Enter");
    assert_eq!(
        sandbox.read("key.md"),
        sandbox.text("steps burglary --scenario 'John called' --format markdown")
    );
}

#[test]
fn of_a_large_network_it_states_only_what_the_working_uses() {
    let (sandbox, link) =
        (Sandbox::new(), |at: usize| format!("  N{at}: {{parents: [N{}], p: [0.7, 0.15]}}\n", at - 1));
    sandbox.write("chain.yaml", format!("nodes:\n  N0: {{p: 0.4}}\n{}", (1..150).map(link).join("")));
    let near = sandbox.text("steps chain.yaml N1 -e N0=true");
    let (statement, _) = near.split_once("The working").unwrap();
    assert!(
        statement.contains("P(N1=true)") && !statement.contains("N2") && !statement.contains("0.15"),
        "{near}"
    );
    let far = sandbox.text("steps chain.yaml N149 --limit 1");
    assert!(far.contains("The graph is too large") && far.contains("50 more tables"), "{far}");
}
