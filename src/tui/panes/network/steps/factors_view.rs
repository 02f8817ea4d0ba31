//! One step of an elimination: the factor that it makes, the making of one cell, and the cost.

use itertools::{Itertools, chain};
use ratatui::layout::Rect;

use super::pages::{reminder, typesetter, waiting, why_elimination};
use super::working::{Method, Working};
use crate::analysis::working::Notation;
use crate::infer::trace::{Cells, FactorCell, FactorId};
use crate::report::Phrase;
use crate::report::panel::{ROOMY, SPARE, Section, Typesetter, rows_near, stack};
use crate::text::number::grouped;
use crate::text::{Rich, Role};
use crate::tui::context::Context;

/// How many of a step's inputs are shown as tables, where there is room.
const MOST_INPUTS: usize = 3;
const MOST_OPERANDS: usize = 12;
/// The cells that a sign before an operand takes, with a gap and a `1 / ` after it.
const BESIDE_NAME: usize = 10;
/// An input shows at least this many rows.
const FEW_CELLS: usize = 4;

/// `None` at the start, and at the end of a working that was refused its numbers.
pub fn lines(working: &Working, is_focused: bool, area: Rect, cx: &Context) -> Option<Vec<Rich>> {
    let (notation, factors) = (&working.shown_notation(cx), &working.factors);
    let (plan, cursor) = (factors.plan()?, factors.cursor()?);
    let (setter, is_roomy) = (typesetter(notation, 0, area, cx), area.height >= ROOMY);
    let mut sections = Vec::new();
    if cursor.factor == plan.steps().start {
        sections.extend(why_elimination(working, cx).map(|why| setter.paragraph(0, why)));
    }
    if notation.is_in_words() {
        let purpose = if factors.is_finished() { notation.wanted() } else { notation.elimination_plan() };
        sections.push(setter.paragraph(3, purpose.into()));
    }
    let trail = Rich::new(if factors.is_tracing() { "Traced · " } else { "" }, Role::Accent);
    let title = trail.then(&notation.step_title(plan, cursor.factor).rich(Role::Strong));
    sections.push(setter.paragraph(0, title).with_gap(false));
    if cx.details {
        let equation = notation.equation(plan, cursor.factor).into();
        sections.push(Section::fixed(0, setter.wrap(&equation, usize::from(area.height / 2))));
    }
    sections.push(
        setter.paragraph(if cx.details { 4 } else { 0 }, notation.step_sentence(plan, cursor.factor).into()),
    );
    match &factors.cells {
        Some(Ok(cells)) => sections.extend({
            let more =
                if is_focused { "; {steps.down} for more" } else { "; {panel.focus}, {steps.down} for more" };
            numbers(notation, cells, cursor, area.height, cx.with_keys(more), setter)
        }),
        Some(Err(_)) if factors.is_finished() => return None,
        Some(Err(refusal)) => {
            sections.push(setter.paragraph(0, notation.extent(plan, cursor.factor).rich(Role::Strong)));
            let note = format!("No numbers are shown, since {refusal}.");
            sections.push(setter.paragraph(0, Rich::new(note, Role::Warning)));
        }
        None => sections.push(setter.paragraph(0, waiting(working.is_cancelled(), cx))),
    }
    if cx.details {
        if !factors.is_finished() && !factors.is_tracing() {
            sections.push(setter.paragraph(4, notation.factors_left(plan, cursor.factor).rich(Role::Muted)));
        }
        sections.push(Section::fixed(4, notation.costs(plan).lines(setter.width, setter.ascii)));
    }
    sections.extend(notation.key().map(|key| setter.paragraph(3, key.rich(Role::Muted))));
    let next = match factors.is_finished() {
        _ if factors.is_tracing() => "{steps.untrace} goes back.",
        true => "{steps.export} writes this working to a file.",
        false if cx.details => "{steps.next} goes on, {steps.trace} traces, {steps.order} reorders.",
        false if !working.has_numbers() => "{steps.next} goes on. {steps.order} chooses the order.",
        false => "{steps.next} goes on. {steps.method} shows the long way.",
    };
    sections.push(setter.paragraph(if cx.details { 4 } else { 2 }, cx.with_keys(next)));
    if is_roomy && !is_focused && factors.cells().is_some() {
        sections.push(
            setter.paragraph(SPARE, cx.with_keys("{panel.focus}, then {steps.down}, marks another row.")),
        );
    }
    sections.extend(reminder(Method::Elimination, setter, area, cx));
    Some(stack(&sections, area.height.into()))
}

fn numbers<'a>(
    notation: &'a Notation,
    cells: &'a Cells,
    cursor: FactorCell,
    height: u16,
    more: Rich,
    setter: Typesetter,
) -> Vec<Section<'a>> {
    let (factor, sources) = (&cells.plan().factors()[cursor.factor], cells.sources(cursor));
    // Headings of a line each must leave room for the rest of the step.
    let own = table(notation, cells, cursor.factor, vec![cursor.row], Some(more), setter)
        .filter(|own| own.least() <= usize::from(height / 2));
    let has_table = own.is_some();
    // The step's own factor has a third of a tall panel before its inputs have any.
    let least = if height >= ROOMY { usize::from(height / 3) + 1 } else { 0 };
    let brief = (has_table && notation.is_in_words() && height < ROOMY)
        .then(|| arithmetic(notation, cells, cursor, setter))
        .flatten();
    let mut sections = Vec::from_iter(own.map(|own| own.at_least(least).with_gap(brief.is_none())));
    if let Some(brief) = brief {
        sections.push(brief);
        return sections;
    }
    sections.extend(making(notation, cells, cursor, has_table, setter));
    for &input in factor.inputs.iter().take(MOST_INPUTS) {
        let lit = sources.iter().filter(|source| source.factor == input).map(|source| source.row);
        sections.extend(table(notation, cells, input, lit.take(MOST_OPERANDS).collect(), None, setter));
    }
    sections
}

/// The rows of a factor that lie around the `lit` ones, unless they are too wide. Only an input needs a title.
/// The step's own factor has `more`, which says how to reach the other rows.
fn table<'a>(
    notation: &'a Notation,
    cells: &'a Cells,
    factor: FactorId,
    lit: Vec<usize>,
    more: Option<Rich>,
    setter: Typesetter,
) -> Option<Section<'a>> {
    let (total, is_own) = (cells.rows(factor), more.is_some());
    let (rank, role, least) = if is_own { (1, Role::Selected, 2) } else { (5, Role::Lit, FEW_CELLS) };
    Section::of_rows(rank, least, total, move |count| {
        let rows = rows_near(&lit, total, count);
        let table = notation.factor_table(cells, factor, rows.iter().copied(), false);
        let title = Rich::new(format!("From {}", notation.factor_name(cells.plan(), factor)), Role::Strong);
        let mut lines = if is_own { Vec::new() } else { title.spelled(setter.ascii).wrapped(setter.width) };
        lines.extend(setter.table(table, role, |row, _| lit.contains(&rows[row]))?);
        if count < total {
            let shown = Rich::new(format!("  {count} of {} rows", grouped(total as u64)), Role::Muted);
            let whole = shown.clone().then(&more.clone().unwrap_or_default()).spelled(setter.ascii);
            lines.push(if whole.width() <= setter.width { whole } else { shown });
        }
        Some(lines)
    })
}

/// `The marked row is 0.002 × 0.95.`, if a few numbers made it.
fn arithmetic(
    notation: &Notation,
    cells: &Cells,
    cell: FactorCell,
    setter: Typesetter,
) -> Option<Section<'static>> {
    (2..=MOST_INPUTS).contains(&cells.sources(cell).len()).then(|| {
        let sign = format!(" {} ", notation.operator(cells.plan(), cell.factor));
        let values = notation.operands(cells, cell).map(|(_, value)| value).join(&sign);
        setter.paragraph(2, format!("The marked row is {values}.").into()).with_gap(false)
    })
}

/// The selected cell as a sum or a product of the cells that made it.
fn making<'a>(
    notation: &'a Notation,
    cells: &'a Cells,
    cell: FactorCell,
    has_table: bool,
    setter: Typesetter,
) -> Option<Section<'a>> {
    let operands = notation.operands(cells, cell).take(MOST_OPERANDS).collect_vec();
    let total = cells.sources(cell).len().max(operands.len());
    let name = match notation.cell_name(cells, cell) {
        _ if has_table && (total == 0 || total == 1 && notation.is_in_words()) => return None,
        _ if has_table && notation.is_in_words() => "The marked row".into(),
        name if has_table => name.to_string(),
        name => format!(
            "Row {} of {}: {name}",
            grouped(cell.row as u64 + 1),
            grouped(cells.rows(cell.factor) as u64)
        ),
    };
    let name = Rich::new(name, Role::Strong);
    let widest = operands.iter().map(|(name, _)| name.rich(Role::Plain).spelled(setter.ascii).width());
    let setter =
        setter.narrowed(widest.fold(name.width(), usize::max) + BESIDE_NAME + notation.number_width());
    let sign = notation.operator(cells.plan(), cell.factor);
    let (rank, least) = if has_table { (2, 2) } else { (0, 0) };
    let head = setter.entry(&Rich::default(), &name, &notation.cell_value(cells, cell).rich(Role::Strong));
    let entry = |(at, (name, value)): (usize, (Phrase, Phrase))| {
        let sign = Rich::new(format!("  {} ", if at > 0 { sign } else { "=" }), Role::Muted);
        setter.entry(&sign, &name.into(), &value.rich(Role::Lit))
    };
    let entries = operands.into_iter().enumerate().map(entry).collect_vec();
    let most = entries.len();
    let lines = move |count: usize| {
        let more =
            format!("  {} {} more", if count > 0 { sign } else { "from" }, grouped((total - count) as u64));
        let more = (count < total).then(|| Rich::new(more, Role::Muted));
        chain!(head.clone(), entries[..count].concat(), more).collect_vec()
    };
    let heights = lines(least.min(most)).len()..=lines(most).len();
    Some(Section::new(rank, heights, move |height| {
        (0..=most).rev().map(&lines).find(|lines| lines.len() <= height).unwrap_or_default()
    }))
}
