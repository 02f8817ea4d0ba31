//! A page of a working, whose lesser parts give way in a short panel, and what the documents of workings share.

use itertools::Itertools;

use super::arithmetic::formula;
use crate::analysis::Wording;
use crate::report::phrase::Phrase;
use crate::report::{Report, Table};
use crate::text::number::counted;

/// How much a part of a page is needed. In a short panel the last go first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Always,
    Wanted,
    Helpful,
    Spare,
}

pub struct Sheet<'a> {
    pub wording: &'a Wording<'a>,
    parts: Vec<(Need, Report)>,
}

impl<'a> Sheet<'a> {
    pub fn new(wording: &'a Wording<'a>, heading: impl Into<Phrase>) -> Self {
        let mut sheet = Self { wording, parts: Vec::new() };
        sheet.part(Need::Always).heading(heading);
        sheet
    }

    /// The first page of a working. A document has had its `title` already.
    pub fn opening(wording: &'a Wording<'a>, title: &str) -> Self {
        Self::new(wording, if wording.in_panel { title } else { "The method" })
    }

    /// Starts a part, after a blank line.
    pub fn part(&mut self, need: Need) -> &mut Report {
        let mut report = Report::default();
        if self.wording.in_panel && self.parts.len() > 1 {
            report.gap();
        }
        self.parts.push((need, report));
        &mut self.parts.last_mut().expect("it was just added").1
    }

    /// The step in words and, with details, as `formulas`, which then count for more.
    pub fn explain(&mut self, sentence: impl Into<Phrase>, formulas: &[&str]) {
        self.part(if self.wording.details { Need::Helpful } else { Need::Wanted }).say(sentence);
        if self.wording.details && !formulas.is_empty() {
            let (wording, part) = (self.wording, self.part(Need::Wanted));
            for text in formulas {
                match text
                    .split_once(" = ")
                    .filter(|_| wording.in_panel && formula(text).width() > wording.width)
                {
                    Some((left, right)) => {
                        part.formula(formula(left)).formula(formula(&format!("  = {right}")))
                    }
                    None => part.formula(formula(text)),
                };
            }
        }
    }

    pub fn table(&mut self, need: Need, table: Table) {
        add_table(self.wording, self.part(need), table);
    }

    pub fn finish(mut self) -> Report {
        let Wording { width, ascii, rows, in_panel, .. } = *self.wording;
        let height = |(_, part): &(Need, Report)| part.lines(width, ascii).len();
        while in_panel && self.parts.iter().map(height).sum::<usize>() > rows {
            match self.parts.iter().position_max_by_key(|(need, _)| *need) {
                Some(at) if self.parts[at].0 > Need::Always => self.parts.remove(at),
                _ => break,
            };
        }
        let mut report = Report::default();
        for (_, part) in self.parts {
            report.append(part);
        }
        report
    }
}

/// A document parts a table that is too wide for its page.
pub fn add_table(wording: &Wording, report: &mut Report, table: Table) {
    if wording.in_panel {
        report.table(table)
    } else {
        report.split_table(table)
    };
}

/// Starts a document, under a title that names the network.
pub fn titled(wording: &Wording, title: &str) -> Report {
    let mut report = Report::default();
    report.title(wording.network.name().map_or(title.into(), |name| format!("{name}: {title}")));
    report
}

/// Adds the first `most` of `count` parts that are alike, each of which is a `noun`, and counts the rest.
pub fn add_alike(report: &mut Report, count: usize, most: usize, noun: &str, part: impl Fn(usize) -> Report) {
    for at in 0..count.min(most) {
        report.append(part(at));
    }
    if count > most {
        let rest = counted(count - most, &format!("more {noun}"));
        report.say(format!("The working goes on in the same way for {rest}."));
    }
}
