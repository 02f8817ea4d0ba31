//! Our writers may move a whole drawing onto the page. This moves it back, so that a new node lands near its family.

use rustc_hash::FxHashMap;

use super::outline::{Item, POSITION, SUBMODEL, Subject};
use super::words::replace_words;

/// Shifts the positions in `written` by as much as one node's differs from that in the file's `own` outline.
pub fn align(written: &mut Item, own: &mut Item) {
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    gather(written, None, &mut ours);
    gather(own, None, &mut theirs);
    let centres: FxHashMap<_, _> =
        ours.iter_mut().filter_map(|(node, item)| Some((&*node, centre(item)?))).collect();
    let pair = theirs.iter_mut().find_map(|(node, item)| centre(item).zip(centres.get(node).copied()));
    let Some(([x, y], [our_x, our_y])) = pair else { return };
    for (_, item) in ours {
        let mut shifts = [x - our_x, y - our_y].into_iter().cycle();
        let mut shifted = |word: &str| Some(word.parse::<f64>().ok()? + shifts.next()?.round());
        item.rewrite(|text| {
            Some(replace_words(text, is_in_word, |word| {
                Some(shifted(word).map_or(word.into(), |it| it.to_string()))
            }))
        });
    }
}

/// Each node's position, but for those in a submodel, which has coordinates of its own.
fn gather<'i, 'a>(item: &'i mut Item<'a>, node: Option<&str>, found: &mut Vec<(String, &'i mut Item<'a>)>) {
    if item.key == POSITION {
        found.extend(node.filter(|_| !item.is_stale).map(|node| (node.into(), item)));
    } else if item.key != SUBMODEL && !item.is_stale {
        let node = if let Subject::Node(name) = &item.subject { Some(name.as_str()) } else { node };
        for child in &mut item.children {
            gather(child, node, found);
        }
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '.' || c == '-'
}

/// Of a point, or of a box given by two corners.
fn centre(position: &mut Item) -> Option<[f64; 2]> {
    let numbers = position.value_mut().split(|c| !is_in_word(c)).filter_map(|word| word.parse::<f64>().ok());
    match Vec::from_iter(numbers.filter(|number| number.is_finite()))[..] {
        [x, y] => Some([x, y]),
        [left, top, right, bottom] => Some([left.midpoint(right), top.midpoint(bottom)]),
        _ => None,
    }
}
