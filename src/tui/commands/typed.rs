//! Prompts that several commands share.

use std::ops::RangeInclusive;

use crate::io::table::DataSource;
use crate::text::number::grouped;
use crate::tui::app::App;
use crate::tui::widgets::Prompt;

/// Asks for the file of a table.
pub fn table(app: &mut App, title: &str, note: &str, then: impl Fn(&mut App, DataSource) + 'static) {
    app.prompt(Prompt::new(title).note(note).path(), move |app, typed| {
        // Standard input is the keyboard here.
        if matches!(typed.trim(), "" | "-") {
            return Err("type the name of a file".into());
        }
        then(app, DataSource::file(typed.trim(), app.cx.read_options));
        Ok(())
    });
}

/// Asks for a whole number in `range`.
pub fn number(app: &mut App, title: &str, range: RangeInclusive<usize>, then: fn(&mut App, usize)) {
    let note = format!("A number from {} to {}", range.start(), grouped(*range.end() as u64));
    app.prompt(Prompt::new(title).note(&note), move |app, typed| {
        let number = typed.trim().replace(',', "").parse().ok().filter(|number| range.contains(number));
        then(app, number.ok_or(&note)?);
        Ok(())
    });
}
