//! A report as a whole LaTeX document, which needs only the packages that every installation has.

use std::ops::Range;

use itertools::Itertools;

use super::blocks::{Block, Report};
use super::phrase::{Phrase, Span};
use super::table::{Align, PAGE_WIDTH, Table};
use crate::figure::{Point, Scene, tex_escaped, tikz};
use crate::text::{Rich, Role};

/// A name longer than this may be broken across lines.
const UNBROKEN_NAME: usize = 16;
/// A table of up to this many rows is kept on one page.
const UNBROKEN_ROWS: usize = 12;
/// Likewise a picture of up to this many lines.
const UNBROKEN_LINES: usize = 40;
/// A table of text with more columns than this lists cases, and only the first column is a label.
const MOST_LABELS: usize = 6;
/// The most points that a graph takes of a page.
const ROOM_FOR_GRAPH: Point = Point::new(470.0, 500.0);
/// PDF allows no larger page.
const LARGEST_PAGE: Point = Point::new(14_000.0, 14_000.0);
const PREAMBLE: &str = include_str!("preamble.tex");
const FONTS: &str = include_str!("fonts.tex");
const OTHER_SCRIPTS: &str = include_str!("other-scripts.tex");

pub fn latex(report: &Report) -> String {
    let paragraph = |text: &Phrase| format!("{}\n", inline(text));
    let block = |block: &Block| match block {
        Block::Title(text) => format!("\\section*{{{}}}\n", inline(text)),
        Block::Heading(text) => format!("\\subsection*{{{}}}\n", inline(text)),
        Block::Paragraph(text) => paragraph(text),
        Block::Passage(texts, _) => texts.iter().map(paragraph).join("\n"),
        Block::Formula(text) => format!("\\begin{{quote}}\n{}\n\\end{{quote}}\n", inline(text)),
        Block::Table(rows) => tables(rows),
        Block::Picture(lines) => picture(lines),
        Block::Graph(_, scene) => {
            format!("\\begin{{center}}\n{}\\end{{center}}\n", tikz(scene, ROOM_FOR_GRAPH).0)
        }
        Block::Gap => String::new(),
    };
    // Short tables in a row share a paragraph, so that they stand side by side where they fit.
    let is_short = |block: &&Block| matches!(block, Block::Table(table) if table.rows.len() <= UNBROKEN_ROWS);
    let blocks = report.0.iter().filter(|block| !matches!(block, Block::Gap)).collect_vec();
    let paragraphs = blocks.chunk_by(|a, b| is_short(a) && is_short(b));
    let body = paragraphs.map(|blocks| blocks.iter().copied().map(block).join("")).join("\n");
    let has_graph = report.0.iter().any(|block| matches!(block, Block::Graph(..)));
    document(&format!("{PREAMBLE}{}", if has_graph { "\\usepackage{tikz}\n" } else { "" }), &body)
}

/// A document whose one page is just large enough for `scene`.
pub fn latex_picture(scene: &Scene) -> String {
    let (picture, size) = tikz(scene, LARGEST_PAGE);
    let [width, height] = [size.x, size.y].map(|length| length.ceil() + 1.0);
    let preamble = format!(
        "\\documentclass{{article}}\n\\usepackage[papersize={{{width}pt,{height}pt}},margin=0pt]{{geometry}}\n\
         \\usepackage{{tikz}}\n\\pagestyle{{empty}}\n\\setlength\\parindent{{0pt}}\n"
    );
    document(&preamble, &picture)
}

fn document(preamble: &str, body: &str) -> String {
    let scripts = if body.contains(r"\uni{") { OTHER_SCRIPTS } else { "" };
    format!("{preamble}{FONTS}{scripts}\n\\begin{{document}}\n\n{body}\n\\end{{document}}\n")
}

/// Base fonts have no drawing characters, so it is drawn as ASCII mode would.
fn picture(lines: &[Rich]) -> String {
    let line =
        |line: &Rich| format!(r"\mbox{{{}}}", tex_escaped(&line.spelled(true).to_string()).replace(' ', "~"));
    let end = if lines.len() <= UNBROKEN_LINES { "\\\\*\n" } else { "\\\\\n" };
    format!("{{\\ttfamily\\small\n{}\\par}}\n", lines.iter().map(line).join(end))
}

/// If wrapping its labels would not bring a table onto the page, it comes in parts, one below the other.
fn tables(whole: &Table) -> String {
    let is_cases = whole.numbers().is_empty() && whole.labels() > MOST_LABELS;
    let (labels, columns) = (if is_cases { 1 } else { whole.labels() }, whole.aligns.len());
    let width_of = |columns| printed_width(whole, columns);
    if width_of(0..columns) <= PAGE_WIDTH || width_of(labels..columns) <= PAGE_WIDTH * 2 / 3 {
        return table(whole);
    }
    whole.split(labels, width_of).iter().map(table).join("\n")
}

/// In the widths of a digit. A capital takes about one and a half.
fn printed_width(table: &Table, columns: Range<usize>) -> usize {
    let widest = columns.clone().filter_map(|column| table.widest(column));
    let capitals = widest.map(|cell| inline(cell).chars().filter(|c| c.is_uppercase()).count());
    table.width_of(columns) + capitals.sum::<usize>().div_ceil(2)
}

/// If a table is too wide for the page, its labels share one column, which wraps.
fn table(table: &Table) -> String {
    let letters = |aligns: &[Align]| -> String {
        aligns.iter().map(|&align| if align == Align::Left { 'l' } else { 'r' }).collect()
    };
    if table.width() <= PAGE_WIDTH {
        return tabular(table, &letters(&table.aligns));
    }
    let share = (0.86 - table.width_of(table.numbers()) as f64 / PAGE_WIDTH as f64).max(0.15);
    let numbers = letters(&table.aligns[table.numbers()]);
    tabular(&table.folded(), &format!(r">{{\raggedright}}p{{{share:.2}\linewidth}}{numbers}"))
}

fn tabular(table: &Table, columns: &str) -> String {
    // In a last column that wraps, `\raggedright` has taken `\\` for itself.
    let end = if columns.ends_with('}') { r"\tabularnewline" } else { r"\\" };
    let line = |row: &Vec<Phrase>| format!("{} {end}\n", row.iter().map(inline).join(" & "));
    let (headings, rows) = table.rows.split_at(table.has_headings.into());
    let [head, body] = [headings, rows].map(|rows| rows.iter().map(line).join(""));
    if table.rows.len() <= UNBROKEN_ROWS {
        return format!(
            "\\nopagebreak\\hspace*{{2em}}\\begin{{tabular}}[t]{{{columns}}}\n{head}\\hline\n{body}\\end{{tabular}}\n"
        );
    }
    // An unseen row of the widest cells lines the columns up on the first run.
    let widest = (0..table.aligns.len()).filter_map(|column| table.widest(column)).map(inline).join(" & ");
    format!(
        "\\begin{{longtable}}{{{columns}}}\n{widest} \\kill\n{head}\\hline\n\\endhead\n{body}\\end{{longtable}}\n"
    )
}

fn inline(phrase: &Phrase) -> String {
    let is_text = |(span, _): &(Span, Role)| matches!(span, Span::Words(_));
    let run = |spans: &[(Span, Role)]| match spans {
        // Base fonts have no blocks to draw a bar with, and its number stands beside it.
        [(Span::Words(text), Role::Blue)] if text.chars().all(|c| matches!(c, '▀'..='▐' | ' ')) => {
            String::new()
        }
        [(Span::Words(text) | Span::Name(text), _)] => tex_escaped(text),
        _ => format!("${}$", math(spans)),
    };
    phrase.0.chunk_by(|a, b| !is_text(a) && !is_text(b)).map(run).collect()
}

fn math(spans: &[(Span, Role)]) -> String {
    let span = |(span, _): &(Span, Role)| match span {
        Span::Words(text) | Span::Name(text) => {
            let parts = text.split_inclusive(|c| text.len() > UNBROKEN_NAME && " _".contains(c));
            parts.map(|part| format!(r"\text{{{}}}", tex_escaped(part))).join(r"\allowbreak")
        }
        Span::Symbols(text) if text == " " => r"\allowbreak\,".into(),
        Span::Symbols(text) => symbols(text),
        Span::Number(text) => number(text),
        Span::Subscript(below) => format!("_{{{}}}", math(&below.0)),
    };
    spans.iter().map(span).collect()
}

/// Words such as `max` and `heads` are upright, and what follows `^` is raised.
fn symbols(text: &str) -> String {
    if let Some((base, rest)) = text.split_once('^') {
        let (power, rest) = match rest.strip_prefix('(') {
            Some(inside) => {
                let mut depth = 1;
                let closes = |c| {
                    depth += i32::from(c == '(') - i32::from(c == ')');
                    depth == 0
                };
                inside.split_once(closes).unwrap_or((inside, ""))
            }
            None => (rest, ""),
        };
        return format!("{}^{{{}}}{}", symbols(base), symbols(power), symbols(rest));
    }
    let chars = text.chars().collect_vec();
    let runs = chars.chunk_by(|a, b| a.is_ascii_alphabetic() == b.is_ascii_alphabetic());
    let set = runs.map(|run| match String::from_iter(run) {
        word if word == "max" || word == "exp" => format!(r"\{word} "),
        word if word == "do" || run.len() > 2 && run[0].is_ascii_alphabetic() => {
            format!(r"\mathrm{{{word}}}")
        }
        signs => signs.replace("⁻¹", "^{-1}").chars().map(symbol).collect(),
    });
    set.collect::<String>().replace("x̄", r"\bar x")
}

fn symbol(c: char) -> String {
    let command = match c {
        'α' => r"\alpha ",
        'β' => r"\beta ",
        'Λ' => r"\Lambda ",
        '∏' => r"\prod ",
        '₀' => "_0",
        'ₙ' => "_n",
        '½' => r"\frac12 ",
        'λ' => r"\lambda ",
        'μ' => r"\mu ",
        'σ' => r"\sigma ",
        'Σ' => r"\Sigma ",
        '−' => "-",
        'ᵀ' => r"^\top ",
        '→' => r"\to ",
        '←' => r"\gets ",
        '²' => "^2",
        '∑' => r"\sum ",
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
        None => text.replace(',', "{,}").replace('%', r"\%").replace('≈', r"{\approx}"),
    }
}
