//! A report as Markdown. Formulas are Unicode text, so they need no mathematics extension to be read.

use itertools::Itertools;

use super::blocks::{Block, Report};
use super::graph::graph_lines;
use super::phrase::{Phrase, Span};
use super::table::{Align, Table};
use crate::text::Rich;

pub fn markdown(report: &Report) -> String {
    let block = |block: &Block| match block {
        Block::Title(text) => format!("# {}\n", inline(text)),
        Block::Heading(text) => format!("## {}\n", inline(text)),
        Block::Paragraph(text) => paragraph(text),
        Block::Passage(texts, _) => texts.iter().map(paragraph).join("\n"),
        Block::Formula(text) => format!("> {}", paragraph(text)),
        Block::Table(rows) => table(rows),
        Block::Picture(lines) => picture(lines),
        Block::Graph(sketch, _) => picture(&graph_lines(sketch, usize::MAX, false)),
        Block::Gap => String::new(),
    };
    report.0.iter().map(block).filter(|text| !text.is_empty()).join("\n")
}

fn picture(lines: &[Rich]) -> String {
    lines.iter().map(|line| format!("    {line}\n")).collect()
}

/// A name at the start of a paragraph must not open a list, a rule or a block of code.
fn paragraph(text: &Phrase) -> String {
    let text = inline(text);
    let text = text.trim_start();
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let is_marker = if digits.is_empty() {
        rest.starts_with(['-', '+'])
    } else {
        matches!(rest.split(' ').next(), Some("." | ")"))
    };
    format!("{digits}{}{rest}\n", if is_marker { "\\" } else { "" })
}

fn table(table: &Table) -> String {
    let line = |row: &Vec<Phrase>| {
        format!("| {} |\n", row.iter().map(|cell| inline(cell).replace('|', r"\|")).join(" | "))
    };
    // Markdown has no table without headings, so they are left blank.
    let blank = vec![Phrase::default(); table.aligns.len()];
    let (headings, rows) = table.rows.split_at(table.has_headings.into());
    let rule = table.aligns.iter().map(|&align| if align == Align::Left { "---" } else { "--:" }).join("|");
    format!("{}|{rule}|\n{}", line(headings.first().unwrap_or(&blank)), rows.iter().map(line).join(""))
}

fn inline(phrase: &Phrase) -> String {
    let span = |(span, _): &(Span, _)| match span {
        Span::Words(text) | Span::Name(text) => escaped(text),
        Span::Symbols(text) | Span::Number(text) => text.clone(),
        Span::Subscript(below) => format!("<sub>{}</sub>", inline(below)),
    };
    phrase.0.iter().map(span).collect()
}

/// Covers the marks of CommonMark and of the extensions for mathematics, citations and superscripts.
fn escaped(text: &str) -> String {
    text.chars()
        .flat_map(|c| r"\`*_{}[]<>#~^&$@".contains(c).then_some('\\').into_iter().chain([c]))
        .collect()
}
