//! A page as a whole LaTeX document, which needs only the packages that every installation has.

use itertools::Itertools;

use super::page::{Block, Page, Sheet};
use super::phrase::{Phrase, Span};
use crate::text::Align;

/// The characters that fit across the page.
const LINE: usize = 88;
const PREAMBLE: &str = include_str!("preamble.tex");
const OTHER_SCRIPTS: &str = include_str!("other-scripts.tex");

pub fn latex(page: &Page) -> String {
    let block = |block: &Block| match block {
        Block::Title(text) => format!("\\section*{{{}}}\n", inline(text)),
        Block::Heading(text) => format!("\\subsection*{{{}}}\n", inline(text)),
        Block::Prose(text) => format!("{}\n", inline(text)),
        Block::Formula(text) => format!("\\begin{{quote}}\n{}\n\\end{{quote}}\n", inline(text)),
        Block::Table(sheet) => table(sheet),
    };
    let body = page.0.iter().map(block).join("\n");
    let scripts = if body.contains(r"\uni{") { OTHER_SCRIPTS } else { "" };
    format!("{PREAMBLE}{scripts}\n\\begin{{document}}\n\n{body}\n\\end{{document}}\n")
}

/// A table may run over many pages. If it is too wide for one, its labels share a column that wraps.
fn table(sheet: &Sheet) -> String {
    if sheet.width() <= LINE {
        return longtable(
            sheet,
            &sheet.aligns().map(|align| if align == Align::Left { 'l' } else { 'r' }).join(""),
        );
    }
    let share = (LINE.saturating_sub(sheet.width_of(sheet.numbers())) as f64 / LINE as f64 - 0.1).max(0.15);
    let columns = format!(r">{{\raggedright}}p{{{share:.2}\linewidth}}{}", "r".repeat(sheet.numbers().len()));
    longtable(&sheet.folded(), &columns)
}

fn longtable(sheet: &Sheet, columns: &str) -> String {
    let line = |row: &Vec<Phrase>| format!("{} \\\\\n", row.iter().map(inline).join(" & "));
    let (head, body) = (line(&sheet.rows[0]), sheet.rows[1..].iter().map(line).join(""));
    format!("\\begin{{longtable}}{{{columns}}}\n{head}\\hline\n\\endhead\n{body}\\end{{longtable}}\n")
}

fn inline(phrase: &Phrase) -> String {
    let is_text = |span: &Span| matches!(span, Span::Words(_));
    let run = |spans: &[Span]| match spans {
        [Span::Words(text) | Span::Name(text)] => escaped(text),
        _ => format!("${}$", math(spans)),
    };
    phrase.0.chunk_by(|a, b| !is_text(a) && !is_text(b)).map(run).collect()
}

fn math(spans: &[Span]) -> String {
    let span = |span: &Span| match span {
        Span::Words(text) | Span::Name(text) => format!(r"\text{{{}}}", escaped(text)),
        Span::Symbols(text) if text == " " => r"\allowbreak\,".into(),
        Span::Symbols(text) => text.replace("do(", r"\mathrm{do}(").chars().map(symbol).collect(),
        Span::Number(text) => number(text),
        Span::Subscript(below) => format!("_{{{}}}", math(&below.0)),
    };
    spans.iter().map(span).collect()
}

fn symbol(c: char) -> String {
    let command = match c {
        'α' => r"\alpha ",
        'λ' => r"\lambda ",
        '∑' => r"\sum",
        '¬' => r"\lnot ",
        '×' => r"\times ",
        '≠' => r"\neq ",
        '≈' => r"\approx ",
        '⟨' => r"\langle ",
        '⟩' => r"\rangle ",
        '…' => r"\dots ",
        '|' => r"\mid ",
        ',' => r",\allowbreak ",
        _ => return c.into(),
    };
    command.into()
}

fn number(text: &str) -> String {
    match text.split_once('e') {
        Some((mantissa, exponent)) => format!(r"{mantissa}{{\cdot}}10^{{{exponent}}}"),
        None => text.replace(',', "{,}").replace('%', r"\%"),
    }
}

fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!(r"\{c}"),
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '`' => r"\textasciigrave{}".into(),
        '\'' => r"\textquotesingle{}".into(),
        '"' => r"\textquotedbl{}".into(),
        // Doubled, some of these join into one glyph; at the start of a row, others extend the line break.
        '<' | '>' | '-' | '[' | '*' => format!("{{{c}}}{{}}"),
        _ if c.is_ascii() => c.into(),
        _ => format!(r"\uni{{{:04X}}}{{{c}}}", u32::from(c)),
    };
    text.chars().map(escape).collect::<String>().replace(",,", ",{},{}")
}
