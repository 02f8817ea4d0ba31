//! The pane with a pair of variables from elsewhere.

use super::scene::{Scene, WeightedGaussian};
use crate::config::Config;
use crate::tui::{Headless, Launch};

fn part(label: &str, weight: f64, mean: [f64; 2], [aa, ab, bb]: [f64; 3]) -> WeightedGaussian {
    WeightedGaussian { label: label.into(), weight, mean, covariance: [[aa, ab], [ab, bb]] }
}

fn scene(parts: Vec<WeightedGaussian>) -> Result<Scene, String> {
    Scene::of_pair([("Weight", Some("kg")), ("Height", Some("cm"))], parts)
}

fn showing(parts: Vec<WeightedGaussian>) -> Headless {
    let mut explorer = Headless::new(&Config::default(), Launch::default(), 80, 24).unwrap();
    explorer.app().gaussian.present(scene(parts).unwrap()).unwrap();
    explorer.press("2");
    explorer
}

#[track_caller]
fn assert_shows(explorer: &Headless, text: &str) {
    assert!(explorer.screen().contains(text), "{text:?} is not on the screen:\n{}", explorer.screen());
}

#[test]
fn one_gaussian_is_shown_under_its_names_at_any_scale() {
    let mut explorer = showing(vec![part("", 1.0, [1e6, 0.0], [49.0, 3.92e-3, 49e-8])]);
    explorer.press("Enter =0.0007 Enter");
    assert_shows(&explorer, "Weight is about 1000006");
    assert_shows(&explorer, "Height (cm)");
    assert_shows(explorer.press("i"), "Normal(1000005.6, 17.64)");
    assert_shows(explorer.press("i :gaussian.reset"), "Tall parents");
}

#[test]
fn a_mixture_keeps_its_humps_and_is_reweighed_by_the_slice() {
    let mut explorer = showing(vec![
        part("Sex=female", 1.0, [55.0, 165.0], [36.0, 21.0, 49.0]),
        part("Sex=male", 1.0, [85.0, 179.0], [36.0, 21.0, 49.0]),
    ]);
    // Midway the weights are equal, and the humps lie at 58 and 82.
    explorer.press("Enter =172 Enter");
    explorer.press("Down Enter =>70 Enter");
    assert_shows(&explorer, "Weight > 70 kg is 50.0%");
    // One deviation higher, the odds are e² to 1.
    explorer.press("Enter =none Enter Up Enter =179 Enter i");
    for text in ["→ 0.881", "→ 0.119", "likeliest component, Sex=male", "Normal(85, 27)"] {
        assert_shows(&explorer, text);
    }
    assert_shows(explorer.press("i Space =Weight=1e9 Enter"), "If Weight is 1000000000 kg");
    assert_shows(explorer.press(":gaussian.reset"), "Tall parents");
}

#[test]
fn a_pair_on_a_line_is_refused_by_name() {
    let parts =
        vec![part("Sex=male", 0.5, [0.0; 2], [1.0, 2.0, 4.0]), part("", 0.5, [0.0; 2], [1.0, 0.0, 1.0])];
    let reason = scene(parts).err().unwrap();
    assert!(reason.contains("Sex=male, `Weight` and `Height` have a correlation of 1"), "{reason}");
}
