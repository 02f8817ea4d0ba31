//! Any value that a parameter accepts must plot, in every view.

use bayescope::program::Config;
use rand::prelude::*;

use super::pane;
use crate::support::{SMALL, assert_shows};

const VALUES: [&str; 14] = [
    "0",
    "1",
    "2",
    "1e-3",
    "1e9",
    "1e15",
    "0.999999",
    "-0.999999",
    "1e-100",
    "1e100",
    "-1e100",
    "1e-300",
    "-3",
    "17",
];

#[test]
fn extreme_values_in_any_combination_draw_without_nan() {
    let mut random = SmallRng::seed_from_u64(1);
    let cases = (0..6).map(|case| format!("3 i Down {}", "Right ".repeat(case)));
    for (keys, size) in
        ["1 i".into(), "2 i".into()].into_iter().chain(cases).zip([SMALL, (60, 16), (120, 44)].repeat(3))
    {
        let mut explorer = pane(&Config::default(), &keys, size);
        for _ in 0..40 {
            let (down, value) =
                ("Down ".repeat(random.random_range(1..8)), VALUES.choose(&mut random).unwrap());
            let screen = explorer.press(&format!("{down} Enter ={value} Enter Esc ]")).screen();
            let screen = screen + &explorer.press("i").screen();
            explorer.press(&format!("i {}", "] ".repeat(random.random_range(0..4))));
            assert!(!screen.contains("NaN") && !screen.contains("undefined"), "{screen}");
        }
    }
}

#[test]
fn data_on_any_scale_draw_without_nan_in_every_case() {
    for data in ["0", "5,5,5", "1e100,-1e100", "1e-100,2e-100", "1e-300,0", "1e15,999999999999999", "1e9,0,0"]
    {
        let mut explorer = pane(&Config::default(), "3 i s =counts Enter", SMALL);
        explorer.paste(data).press("Esc Down Right").paste(data).press("Esc Left");
        for keys in ["] ] ] i ] ] ] i ] ] ] ] Right"; 4].iter().flat_map(|keys| keys.split(' ')) {
            let screen = explorer.press(keys).screen();
            assert!(!screen.contains("NaN"), "{screen}");
        }
    }
}

#[test]
fn a_nearly_singular_covariance_shows_the_digits_that_matter() {
    let mut explorer = pane(&crate::support::ascii(), "2 i", SMALL);
    explorer.press("e =0,0|1,0.999999;0.999999,1 Enter");
    assert_shows(&explorer, "1  0.999999");
}

#[test]
fn a_certain_coin_is_one_bar() {
    let mut explorer = pane(&Config::default(), "1 i", SMALL);
    assert_shows(explorer.press("Up Up Enter =1 Enter"), "there is no bell");
    assert_shows(&explorer, "100┤");
}

#[test]
fn names_in_data_neither_break_the_frame_nor_reach_the_terminal() {
    let table = format!("身高\x1b[2J,{}\n1,2\n2,5\n4,3\n", "long".repeat(50));
    let mut explorer = pane(&Config::default(), "2 i", SMALL);
    let screen = explorer.paste(&table).press("Right").screen();
    assert!(screen.contains("身高") && !screen.contains('\x1b'), "{screen}");
    assert!(
        screen.lines().skip(2).take(19).all(|line| line.starts_with('│') && line.contains("││")),
        "{screen}"
    );
}
