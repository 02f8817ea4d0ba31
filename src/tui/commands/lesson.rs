//! The commands that Coins, Gaussian and Conjugate have in common.

use super::export::export_plots;
use super::typed;
use crate::analysis::distributions::observations;
use crate::io::table::{DataSource, RowReader, TableContent};
use crate::progress::Progress;
use crate::text::number::{self, DecimalMark};
use crate::tui::app::{App, CommandList};
use crate::tui::command::Condition;
use crate::tui::context::Context;
use crate::tui::panes::distributions::{Control, Lesson, LessonPane, Parameter};
use crate::tui::widgets::{Item, Motion, Picker, Prompt, Question};

/// Finds one of the three panes in the explorer.
type Locate<L> = fn(&mut App) -> (&mut LessonPane<L>, &mut Context);

const DETAILS: Condition<App> = Condition(|app| app.cx.details, "the details; {app.details} shows them");

/// The commands' names start with `prefix`. `plays` is the help for the key that plays, and `has_tabs` says
/// when there is more than one tab.
pub fn register<L: Lesson + 'static>(
    list: &mut CommandList,
    prefix: &str,
    pane: Locate<L>,
    plays: &'static str,
    has_tabs: Condition<App>,
) {
    let name = |verb| format!("{prefix}.{verb}");
    let with = |run: fn(&mut LessonPane<L>, &mut Context)| {
        move |app: &mut App| {
            let (pane, cx) = pane(app);
            run(pane, cx);
        }
    };
    for (verb, motion, help, hint) in [
        ("up", Motion::Up, "Select the previous parameter", Some("select")),
        ("down", Motion::Down, "Select the next parameter", Some("select")),
        ("less", Motion::Left, "Lower the selected parameter", Some("adjust")),
        ("more", Motion::Right, "Raise the selected parameter", Some("adjust")),
        ("page-up", Motion::PageUp, "Scroll the figures up", None),
        ("page-down", Motion::PageDown, "Scroll the figures down", None),
    ] {
        let go = move |app: &mut App| {
            let (pane, cx) = pane(app);
            pane.go(motion, cx);
        };
        let needs = if hint.is_some() { Condition::ALWAYS } else { DETAILS };
        list.add(&name(verb), motion.keys(), help, go).motion().when(needs).hint = hint;
    }
    let help = "Type an exact value for the selected parameter";
    list.add(&name("type"), "Enter", help, move |app| type_parameter(app, pane));
    list.add(&name("range"), "", "Mark a range, and see its probability shaded", move |app| {
        let (shown, _) = pane(app);
        if shown.lesson.range(shown.tab).is_none() {
            shown.show(L::Tab::default());
        }
        shown.cursor = shown.parameters().iter().position(Parameter::is_range).unwrap_or(0);
        type_parameter(app, pane);
    })
    .words("area between tail chance CDF z-score");
    list.add(&name("next-view"), "]", "Show the next tab", with(|pane, _| pane.turn(1)))
        .hint("next tab")
        .when(has_tabs.clone());
    list.add(&name("previous-view"), "[", "Show the previous tab", with(|pane, _| pane.turn(-1)))
        .when(has_tabs);
    list.add(&name("play"), "f", plays, with(|pane, _| pane.play())).hint("play");
    list.add(&name("export"), "W", "Write the plots that show, as SVG or TikZ", move |app| {
        let (LessonPane { lesson, tab, playing, .. }, cx) = pane(app);
        *playing = false;
        let plots = if lesson.is_current(*tab) { lesson.plots(*tab, cx) } else { Vec::new() };
        export_plots(app, &plots);
    })
    .words("export save picture figure image slide");
    list.add(&name("undo"), "u", "Undo the last change of parameters or data", with(LessonPane::undo));
    list.add(&name("redo"), "Ctrl-R", "Redo what was undone", with(LessonPane::redo));
}

fn type_parameter<L: Lesson + 'static>(app: &mut App, pane: Locate<L>) {
    let Parameter { label, control, is_variance } = pane(app).0.selected();
    pane(app).0.playing = false;
    match control {
        Control::Number { value, range, set, .. } => {
            let note = if range.is_whole() {
                "A whole number, such as 500 or 1e6"
            } else if is_variance {
                "A variance such as 25, or a deviation such as sd=5"
            } else {
                "A number, such as 0.25, 1/4 or 1e-3"
            };
            app.prompt(Prompt::new(label).note(note).initial(number::exact(value)), move |app, text| {
                let plain =
                    || number::parse(&ungrouped(text, range.is_whole())).map_err(|error| error.to_string());
                set(
                    &mut pane(app).0.lesson,
                    if is_variance { observations::variance(text)? } else { plain()? },
                )
            });
        }
        Control::Range { marked, example, unit, set, .. } => {
            let [low, high] = [example.low, example.high].map(number::exact);
            let note = format!("Such as {example}{unit}, <= {low} or > {high}. Leave it empty for none.");
            let initial = marked.map(|marked| format!("{}{unit}", marked.to_typed())).unwrap_or_default();
            app.prompt(Prompt::new("Range").note(note).initial(initial), move |app, text| {
                set(&mut pane(app).0.lesson, text.into())
            });
        }
        Control::Choice { options, chosen, choose } => {
            let picker = Picker::new(label, options.into_iter().map(Item::new)).starting_at(chosen);
            app.pick(picker, move |app, at| {
                choose(&mut pane(app).0.lesson, at).unwrap_or_else(|reason| app.cx.fail(reason))
            });
        }
    }
}

/// A whole number may be typed as the list shows it, with commas between its thousands.
fn ungrouped(text: &str, whole: bool) -> String {
    let is_grouped = whole && text.trim().split(',').skip(1).all(|group| group.len() == 3);
    if is_grouped { text.replace(',', "") } else { text.into() }
}

/// Asks for a file of numbers, and hands it to `load`.
pub fn ask_for_table(app: &mut App, load: fn(DataSource, &mut App)) {
    let note = "A table such as a CSV file. Pasting into the pane works too.";
    typed::table(app, "Open data", note, move |app, table| open_table(table, app, load));
}

/// Hands the table to `load`, after asking for its decimal mark if it could have either.
pub fn open_table(table: DataSource, app: &mut App, load: fn(DataSource, &mut App)) {
    let origin = table.clone();
    let job = move |progress: &Progress| {
        let check = |origin: &DataSource| {
            RowReader::open(origin, TableContent::default(), progress)?.check_decimal_mark()
        };
        let error = check(&origin).err().filter(|_| origin.options.decimal.is_none())?;
        let reads_with = |mark| check(&origin.clone().with_decimal(mark)).is_ok();
        (reads_with(DecimalMark::Comma) || reads_with(DecimalMark::Point)).then(|| error.to_string())
    };
    app.work("Reading data", job, move |app, ambiguity| {
        let Some(ambiguity) = ambiguity else { return load(table, app) };
        // The question takes the place of the error's advice.
        let doubt = ambiguity.rsplit_once("; ").map_or(&*ambiguity, |(doubt, _)| doubt);
        let answers = [('p', "point, as in 1,234.5"), ('c', "comma, as in 1.234,5")];
        let question = Question::new("Which is the decimal mark?", format!("{doubt}."), &answers);
        app.ask(question, move |app, key| {
            load(table.with_decimal(if key == 'p' { DecimalMark::Point } else { DecimalMark::Comma }), app)
        });
    });
}
