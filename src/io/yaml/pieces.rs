//! Parses a large network file in pieces, on all cores. Each piece is a run of the entries of `nodes`.

use itertools::Itertools;
use rayon::prelude::*;

use super::parse::parse_whole;
use super::tree::{Content, MapEntry, Style, Value};
use crate::io::{Fault, Lines};

/// Small enough for the parser to work within the processor's cache.
const PIECE_BYTES: usize = 1 << 15;
/// A smaller file is read before threads could start.
pub const PARALLEL_ABOVE_BYTES: usize = 4 * PIECE_BYTES;
/// Put before each piece but the first, so that it is parsed at the depth at which it stands.
const HEADING: &str = "nodes:\n";

/// The tree of a text that has no byte-order mark. Every fault comes from parsing the whole.
pub fn parse(text: &str) -> Result<Value, Fault> {
    let joined = if text.len() > PARALLEL_ABOVE_BYTES { in_pieces(text, PIECE_BYTES) } else { None };
    joined.map_or_else(|| parse_whole(text), Ok)
}

/// `None` if the text cannot be cut, or a piece does not parse. A cut inside quotes or brackets leaves them open.
fn in_pieces(text: &str, piece_bytes: usize) -> Option<Value> {
    // The limit on what aliases repeat is for the whole file.
    if text.contains('&') && text.contains('*') {
        return None;
    }
    let (cuts, lines) = (cuts(text, piece_bytes)?, Lines::new(text));
    let piece = |&(start, end): &(usize, usize)| {
        if start == 0 {
            return parse_whole(&text[..end]).ok();
        }
        let mut root = parse_whole(&[HEADING, &text[start..end]].concat()).ok()?;
        shift(&mut root, start - HEADING.len(), lines.line(start) - 2);
        Some(root)
    };
    let ranges = [0].into_iter().chain(cuts).chain([text.len()]).tuple_windows().collect_vec();
    let mut roots = ranges.par_iter().map(piece).collect::<Option<Vec<_>>>()?.into_iter();
    let mut whole = roots.next()?;
    for mut root in roots {
        let mut later = std::mem::take(block_entries(&mut root)?).into_iter();
        let (mut more, entries) = (later.next()?.value, block_entries(&mut whole)?);
        let nodes = &mut entries.last_mut().filter(|entry| entry.name() == "nodes")?.value;
        block_entries(nodes)?.append(block_entries(&mut more)?);
        nodes.span.end = more.span.end;
        entries.extend(later);
        whole.span.end = root.span.end;
    }
    Some(whole)
}

/// The starts of lines, at least `piece_bytes` apart, that seem to open an entry of `nodes` other than its first.
fn cuts(text: &str, piece_bytes: usize) -> Option<Vec<usize>> {
    let mut lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len(), line))
    });
    lines.find(|(_, line)| line.starts_with("nodes:"))?;
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let mut block = (lines
        .filter(|(_, line)| !line.trim_start().is_empty() && !line.trim_start().starts_with('#')))
    .take_while(|(_, line)| line.starts_with(' '));
    let (mut last, first) = block.next()?;
    let mut cuts = Vec::new();
    for (start, line) in block.filter(|(_, line)| indent(line) == indent(first)) {
        if start - last >= piece_bytes
            && line.trim_start().starts_with(|c: char| c.is_alphanumeric() || c == '"')
        {
            cuts.push(start);
            last = start;
        }
    }
    (!cuts.is_empty()).then_some(cuts)
}

fn block_entries(map: &mut Value) -> Option<&mut Vec<MapEntry>> {
    match &mut map.content {
        Content::Map(entries) if map.style == Style::Block => Some(entries),
        _ => None,
    }
}

/// Moves `value` and all that it holds further on in the text.
fn shift(value: &mut Value, bytes: usize, lines: usize) {
    value.span = value.span.start + bytes..value.span.end + bytes;
    value.line += lines;
    match &mut value.content {
        Content::Text(_) => {}
        Content::List(items) => items.iter_mut().for_each(|item| shift(item, bytes, lines)),
        Content::Map(entries) => {
            for part in entries.iter_mut().flat_map(|entry| [&mut entry.key, &mut entry.value]) {
                shift(part, bytes, lines);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;
    use crate::io::yaml::EXAMPLES;
    use crate::testing::seeded;

    #[test]
    fn the_pieces_of_an_example_make_the_tree_of_the_whole() {
        for example in EXAMPLES.iter().filter(|example| !example.text.contains('&')) {
            let [joined, whole] = [in_pieces(example.text, 1), parse_whole(example.text).ok()];
            assert_eq!(format!("{joined:?}"), format!("{whole:?}"), "{}", example.name);
        }
    }

    #[test]
    fn odd_text_makes_the_same_tree_or_is_left_to_be_parsed_whole() {
        const PARTS: [&str; 18] = [
            "  A: {p: 0.5}  # é\n",
            "  \"B\":\n    p: [0.5,\n      0.5]\n",
            "  警报:\n",
            "\n",
            "# note\n",
            "  C:\n    description: |+\n      text\n\n",
            "  C:\n    description: >\n      text\n",
            "  D:\n  - 1\n",
            "  ? E\n  : 1\n",
            "  F: \"open\n  G: shut\"\n",
            "  H: [1,\n  I: 2]\n",
            "  J: runs\n    on\n",
            "  word\n",
            " K: 1\n",
            "    L: 1\n",
            "scenarios:\n  M: {}\n",
            "nodes:\n",
            "---\n",
        ];
        let mut joined_count = 0;
        for seed in 0..1000 {
            let rng = &mut seeded(seed);
            let text = "name: x\nnodes:\n".to_owned() + &PARTS.sample(rng, 4).join("");
            let text = if seed % 2 == 0 { text.replace('\n', "\r\n") } else { text };
            if let Some(joined) = in_pieces(&text, 1) {
                assert_eq!(
                    format!("{:?}", Ok::<_, Fault>(joined)),
                    format!("{:?}", parse_whole(&text)),
                    "{text}"
                );
                joined_count += 1;
            }
        }
        assert!(joined_count > 100, "{joined_count}");
    }
}
