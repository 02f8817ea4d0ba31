//! The parameters that place the slice, that shape the Gaussian, and that say what becomes of each variable.

use super::Gaussians;
use super::scene::Scene;
use crate::stats::ValueRange;
use crate::stats::gaussian::MAX_DIMENSIONS;
use crate::tui::panes::distributions::parameter::{Parameter, Step};

/// Between a new variable and the one before it.
const NEW_CORRELATION: f64 = 0.6;
const DIMENSIONS: ValueRange = ValueRange::Whole { least: 2, most: MAX_DIMENSIONS as u64 };

fn number(
    label: String,
    setting: (f64, ValueRange, Step),
    set: impl Fn(&mut Scene, f64) -> Result<(), String> + Send + 'static,
) -> Parameter<Gaussians> {
    Parameter::fallible(label, setting, move |lesson: &mut Gaussians, value| {
        lesson.change(|scene| set(scene, value))
    })
}

/// A number that the scene only has to hold.
fn place(
    label: String,
    (value, spread): (f64, f64),
    field: impl Fn(&mut Scene) -> &mut Option<f64> + Send + 'static,
) -> Parameter<Gaussians> {
    number(label, (value, ValueRange::Real, Step::within(spread)), move |scene, value| {
        *field(scene) = Some(value);
        Ok(())
    })
}

fn choice(
    label: &str,
    options: (Vec<String>, usize),
    choose: impl Fn(&mut Scene, usize) + Send + 'static,
) -> Parameter<Gaussians> {
    Parameter::choice(label, options, move |lesson: &mut Gaussians, at| {
        lesson.change(|scene| {
            choose(scene, at);
            Ok(())
        })
    })
}

impl Gaussians {
    /// The value at which the slice cuts.
    pub(super) fn observed(&self, label: String) -> Parameter<Self> {
        let up = self.scene.up;
        place(label, (self.slice.at, self.scene.joint.deviation(up)), move |scene| &mut scene.given[up])
    }

    /// Where the slice and the cursor are.
    pub(super) fn places(&self) -> [Parameter<Self>; 2] {
        let Scene { joint, across, up, .. } = &self.scene;
        let (names, cursor) = (joint.names(), (self.cursor(), joint.deviation(*across)));
        [
            self.observed(format!("given {}", names[*up])),
            place(format!("cursor {}", names[*across]), cursor, |scene| &mut scene.cursor),
        ]
    }

    pub(super) fn shape(&self) -> impl Iterator<Item = Parameter<Self>> {
        let Scene { joint, across, up, .. } = &self.scene;
        let (a, b, names) = (*across, *up, joint.names());
        let mean = |at: usize| {
            let setting = (joint.mean()[at], ValueRange::Real, Step::within(joint.deviation(at)));
            number(format!("mean {}", names[at]), setting, move |scene, mean| {
                scene.reshape(scene.joint.with_mean(at, mean))
            })
        };
        let deviation = |at: usize| {
            let setting = (joint.deviation(at), ValueRange::Positive, Step::Ladder);
            number(format!("sd {}", names[at]), setting, move |scene, x| {
                scene.reshape(scene.joint.with_deviation(at, x))
            })
        };
        let setting = (joint.correlation(a, b), ValueRange::Real, Step::Correlation);
        let correlation = number("correlation".into(), setting, move |scene, x| {
            scene.reshape(scene.joint.with_correlation(a, b, x))
        });
        [correlation, mean(a), mean(b), deviation(a), deviation(b)].into_iter()
    }

    /// How many variables there are, which two are plotted, and what becomes of each of the others.
    pub(super) fn roles(&self) -> Vec<Parameter<Self>> {
        let Scene { joint, across, up, given, .. } = &self.scene;
        let names = joint.names();
        let mut parameters = vec![
            number("dimensions".into(), (names.len() as f64, DIMENSIONS, Step::By(1.0)), |scene, size| {
                scene.reshape(scene.joint.resized(size as usize, NEW_CORRELATION))
            }),
            choice("x_a (across)", (names.to_vec(), *across), |scene, across| scene.plot(across, scene.up)),
            choice("x_b (up)", (names.to_vec(), *up), |scene, up| scene.plot(scene.across, up)),
        ];
        for other in (0..names.len()).filter(|other| other != across && other != up) {
            let options = (vec!["summed out".into(), "given".into()], usize::from(given[other].is_some()));
            parameters.push(choice(&names[other], options, move |scene, at| {
                scene.given[other] =
                    (at == 1).then(|| scene.given[other].unwrap_or(scene.joint.mean()[other]));
            }));
            let value = |value| {
                place(format!("  {} =", names[other]), (value, joint.deviation(other)), move |scene| {
                    &mut scene.given[other]
                })
            };
            parameters.extend(given[other].map(value));
        }
        parameters
    }
}
