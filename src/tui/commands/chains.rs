//! A structure as one typed line: `Burglary -> Alarm <- Earthquake; Alarm -> John, Mary`.

use itertools::Itertools;

use super::shape::{outside_quotes, split_states};
use crate::model::Model;
use crate::model::edit::Edit;
use crate::text::names::{fold, quoted};

/// Each spelling comes before any that is a part of it.
const ARROWS: [(&str, char); 9] = [
    ("<->", '↔'),
    ("-->", '→'),
    ("<--", '←'),
    ("->", '→'),
    ("<-", '←'),
    ("⟶", '→'),
    ("⟵", '←'),
    ("→", '→'),
    ("←", '←'),
];

/// The edit that `typed` asks for, or `None` if it has no arrow.
pub fn parse(typed: &str, model: &Model) -> Option<Result<Edit, String>> {
    let chains = outside_quotes(typed, ';').into_iter().filter(|chain| !chain.trim().is_empty());
    let chains = chains.map(split_at_arrows).collect_vec();
    chains.iter().any(|(_, arrows)| !arrows.is_empty()).then(|| {
        let (mut nodes, mut edges) = (Vec::new(), Vec::new());
        for (texts, arrows) in chains {
            let groups: Vec<_> = texts.into_iter().map(|text| group(text, model)).try_collect()?;
            edges.extend(edges_of(&groups, &arrows)?);
            nodes.extend(groups.concat());
        }
        Ok(Edit::AddStructure { nodes, edges })
    })
}

/// The texts between the arrows, and the arrows.
fn split_at_arrows(chain: &str) -> (Vec<&str>, Vec<char>) {
    let (mut texts, mut arrows, mut start, mut is_quoted) = (Vec::new(), Vec::new(), 0, false);
    for (at, c) in chain.char_indices() {
        is_quoted ^= c == '"';
        let arrow = ARROWS.iter().find(|(spelling, _)| chain[at..].starts_with(spelling));
        if let Some((spelling, arrow)) = arrow.filter(|_| !is_quoted && at >= start) {
            texts.push(&chain[start..at]);
            arrows.push(*arrow);
            start = at + spelling.len();
        }
    }
    texts.push(&chain[start..]);
    (texts, arrows)
}

/// The names on one side of an arrow.
fn group(text: &str, model: &Model) -> Result<Vec<String>, String> {
    let text = text.trim();
    if model.named(text).is_some() {
        return Ok(vec![text.into()]);
    }
    let text = text.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(text);
    let has_kind = |name: &&str| outside_quotes(name, ':').len() > 1 && model.named(name.trim()).is_none();
    if let Some(name) = outside_quotes(text, ',').into_iter().find(has_kind) {
        return Err(format!(
            "a line with arrows takes only names; add {} by itself first",
            quoted(name.trim())
        ));
    }
    Some(split_states(text))
        .filter(|names| !names.is_empty())
        .ok_or("an arrow needs a node at each end".into())
}

/// Each as its parent and its child. `A -> B, C -> D` is a diamond, but a name that comes twice shows that the commas
/// part the chains of a list, as in `A -> B, B -> C`.
fn edges_of(groups: &[Vec<String>], arrows: &[char]) -> Result<Vec<(String, String)>, String> {
    let is_list = !groups.iter().flatten().map(|name| fold(name)).all_unique();
    let is_cut = |at: usize| is_list && (1..arrows.len()).contains(&at) && groups[at].len() > 1;
    if (0..groups.len()).any(|at| is_cut(at) && groups[at].len() > 2) {
        return Err("it is not clear where one chain ends; put `;` between them".into());
    }
    let mut edges = Vec::new();
    for (at, arrow) in arrows.iter().enumerate() {
        let left = if is_cut(at) { &groups[at][1..] } else { &groups[at] };
        let right = if is_cut(at + 1) { &groups[at + 1][..1] } else { &groups[at + 1] };
        let (parents, children) = match arrow {
            '→' => (left, right),
            '←' => (right, left),
            _ => return Err("an edge points one way; write -> or <-".into()),
        };
        edges.extend(parents.iter().cloned().cartesian_product(children.iter().cloned()));
    }
    Ok(edges)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::two_state_model;

    fn edges(typed: &str) -> Result<String, String> {
        match parse(typed, &two_state_model(&[("Age, years", &[], &[])])).unwrap()? {
            Edit::AddStructure { edges, .. } => {
                Ok(edges.iter().map(|(from, to)| format!("{from}>{to}")).join(" "))
            }
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn every_way_of_writing_chains_is_read() {
        for (typed, expected) in [
            ("B->A<-E", "B>A E>A"),
            ("Wet grass ← Rain → Wet road;", "Rain>Wet grass Rain>Wet road"),
            ("A, B --> C; C -> {D, E}", "A>C B>C C>D C>E"),
            ("A -> B, C -> D", "A>B A>C B>D C>D"),
            ("A -> B, B -> C, A -> C", "A>B B>C A>C"),
            ("X@-1 -> X -> Y", "X@-1>X X>Y"),
            ("Age, years -> \"a -> b; c\"", "Age, years>a -> b; c"),
        ] {
            assert_eq!(edges(typed).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn a_line_that_is_unclear_is_refused_and_one_with_no_arrow_is_a_node() {
        for (typed, cause) in [
            ("A ->", "each end"),
            ("A <-> B", "one way"),
            ("A -> Sky: sun, rain", "`Sky: sun`"),
            ("A -> B, C, A -> D", "`;`"),
        ] {
            assert!(edges(typed).unwrap_err().contains(cause), "{typed}");
        }
        assert!(parse("Trend: \"up -> down\", flat", &Model::default()).is_none());
    }
}
