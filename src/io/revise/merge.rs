//! Applies to a file's outline the differences between two of our own: the model as read, and as edited.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::dialect::Dialect;
use super::markup::SELF_CLOSING;
use super::outline::{COMMENT, Item, OPENING, POSITION, SUBMODEL, Subject, TABLE, margin};
use super::words::renumbered;
use crate::io::error::Lines;

/// Our writers indent by this.
const STEP: &str = "  ";

/// `root` is the outline of `text`.
pub fn merge<'a>(dialect: &dyn Dialect, text: &str, root: &mut Item<'a>, old: &Item<'a>, new: &Item<'a>) {
    let step = root.descendants().filter_map(|item| margin(&item.space)).find(|margin| !margin.is_empty());
    let merger = Merger { dialect, line_break: Lines::break_of(text), step: step.unwrap_or(STEP).into() };
    merger.merge(root, Some(old), new, Margins::default());
}

struct Merger<'d> {
    dialect: &'d dyn Dialect,
    line_break: &'static str,
    /// How far the file indents each level.
    step: String,
}

/// How far the file and our writer indent the same item.
#[derive(Clone, Copy, Default)]
struct Margins<'m> {
    own: &'m str,
    new: &'m str,
}

impl<'m> Margins<'m> {
    /// Those of an item within, if it starts a line after both kinds of space.
    fn within(self, own_space: &'m str, new_space: &'m str) -> Self {
        margin(own_space).zip(margin(new_space)).map_or(self, |(own, new)| Self { own, new })
    }
}

type Identity<'a> = (Cow<'a, str>, Subject);

/// The file's items that say one thing, each with the position of the child that is it or holds it.
type Own<'i, 'a> = Vec<(usize, &'i mut Item<'a>)>;

fn identity<'a>(item: &Item<'a>) -> Identity<'a> {
    (item.key.clone(), item.subject.clone())
}

fn by_identity<'i, 'a>(items: &'i [Item<'a>]) -> FxHashMap<Identity<'a>, Vec<&'i Item<'a>>> {
    let mut groups: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for item in items {
        groups.entry(identity(item)).or_default().push(item);
    }
    groups
}

impl Merger<'_> {
    /// With no `old`, `own` is made to say all that `new` does.
    fn merge<'a>(&self, own: &mut Item<'a>, old: Option<&Item<'a>>, new: &Item<'a>, outer: Margins) {
        let (old, space) = (old.filter(|old| !old.is_stale), own.space.clone());
        let margins = outer.within(&space, &new.space);
        if old.is_none_or(|old| old.text != new.text) {
            self.overwrite(own, new, margins);
        }
        if new.children.is_empty() {
            return;
        }
        self.merge_children(own, old.map_or(&[], |old| &old.children), new, margins);
        if own.close == SELF_CLOSING && own.has_content() {
            own.close = self.restyled(&new.close, margins).into();
            if let Some(opening) = own.child_mut(OPENING) {
                (opening.space, opening.text) = ("".into(), ">".into());
            }
        }
    }

    /// Gives `own` the text of a field, or the keyword or the tags of a block.
    fn overwrite(&self, own: &mut Item, new: &Item, margins: Margins) {
        if own.key == TABLE
            && own.children.is_empty()
            && let Some(text) = renumbered(&own.text, &new.text, |text| self.dialect.tokens(text))
        {
            own.text = text.into();
            return;
        }
        own.text = self.restyled(&new.text, margins).into();
        if let Some((own_tag, new_tag)) = own.close.find("</").zip(new.close.find("</")) {
            own.close = format!("{}{}", &own.close[..own_tag], &new.close[new_tag..]).into();
        }
    }

    fn merge_children<'a>(&self, block: &mut Item<'a>, old: &[Item<'a>], new: &Item<'a>, margins: Margins) {
        self.reorder(&mut block.children, old, &new.children);
        let (mut olds, mut news) = (by_identity(old), by_identity(&new.children));
        let mut owns: FxHashMap<_, Own> = FxHashMap::default();
        for (at, child) in block.children.iter_mut().enumerate() {
            gather(at, child, &mut owns);
        }
        // An item that the file lacks goes after the one that precedes it in our text.
        let (mut inserted, mut place, mut has_new_table) = (Vec::new(), 0, false);
        for identity in new.children.iter().chain(old).map(identity).dedup() {
            let [old, new] =
                [&mut olds, &mut news].map(|groups| groups.remove(&identity).unwrap_or_default());
            let mut own = owns.remove(&identity).unwrap_or_default();
            place = own.last().map_or(place, |(at, _)| at + 1);
            if matches!(&*identity.0, "" | COMMENT | OPENING) || self.update(&mut own, &old, &new, margins) {
                continue;
            }
            for (_, item) in own {
                item.is_stale = true;
            }
            has_new_table |= identity.0 == TABLE;
            inserted.extend(new.into_iter().map(|item| (place, item)));
        }
        // The tag of an element may say in which form its table is.
        if has_new_table && block.word != new.word {
            self.overwrite(block, new, margins);
        }
        self.insert(&mut block.children, inserted, margins);
    }

    /// Brings the items that say one thing up to date, unless they must be replaced.
    fn update<'a>(
        &self,
        own: &mut Own<'_, 'a>,
        old: &[&Item<'a>],
        new: &[&Item<'a>],
        margins: Margins,
    ) -> bool {
        if own.iter().any(|(_, item)| item.is_stale) {
            return false;
        }
        match (&mut own[..], old, new) {
            ([(_, own)], [old], [new]) if is_same(old, new) && !holds_stale(own) => {}
            ([(_, own)], [old], [new]) if ![TABLE, POSITION].contains(&&*own.key) => {
                self.merge(own, Some(old), new, margins);
            }
            _ if old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_same(old, new)) => {}
            // A section loses what the model had in it, and goes if that was all.
            ([(_, own)], [old], []) if own.subject == Subject::None => {
                let heading = old.children.iter().take_while_inclusive(|child| child.key != OPENING);
                let emptied =
                    Item { children: heading.cloned().collect(), text: old.text.clone(), ..Item::default() };
                self.merge(own, Some(old), &emptied, margins);
                return own.has_content();
            }
            (own, _, new) => {
                if let Some(texts) =
                    self.dialect.renumbered(&own.iter().map(|(_, own)| &**own).collect_vec(), new)
                {
                    for ((_, own), text) in own.iter_mut().zip(texts) {
                        own.text = text.into();
                    }
                    return true;
                }
                let mut by_word: FxHashMap<_, _> = new.iter().map(|new| (&new.word, *new)).collect();
                let pairs = own.iter().filter(|(_, own)| own.subject == Subject::None);
                let pairs = pairs.filter_map(|(_, own)| by_word.remove(&own.word)).collect_vec();
                if pairs.len() != own.len().max(new.len()) {
                    return false;
                }
                for ((_, own), new) in own.iter_mut().zip(pairs) {
                    self.merge(own, None, new, margins);
                }
            }
        }
        true
    }

    /// If our text has changed the order of items that need one, each moves up to just before those that follow it.
    /// So an item that the model does not hold stays after all that it may depend on.
    fn reorder<'a>(&self, own: &mut Vec<Item<'a>>, old: &[Item<'a>], new: &[Item<'a>]) {
        let ordered = new.iter().filter(|item| self.dialect.ordered().contains(&&*item.key));
        let ranks: FxHashMap<_, _> = ordered.map(identity).zip(0usize..).collect();
        let rank = |item: &Item<'a>| ranks.get(&identity(item)).copied();
        if ranks.is_empty() || old.iter().filter_map(rank).is_sorted() {
            return;
        }
        let mut places = (0..own.len()).map(|at| (at, rank(&own[at]))).collect_vec();
        let mut first = own.len();
        for (at, _) in
            places.iter_mut().filter(|(_, rank)| rank.is_some()).sorted_by_key(|(_, rank)| *rank).rev()
        {
            first = first.min(*at);
            *at = first;
        }
        *own = own.drain(..).zip(places).sorted_by_key(|(_, place)| *place).map(|(item, _)| item).collect();
    }

    /// Puts each new item before the child at its position, laid out like the child that it then follows.
    fn insert<'a>(&self, children: &mut Vec<Item<'a>>, inserted: Vec<(usize, &Item)>, outer: Margins) {
        if inserted.is_empty() {
            return;
        }
        let laid_out = |(place, new): (usize, &Item)| {
            let neighbour = place.checked_sub(1).map(|at| &*children[at].space);
            let space = match neighbour.filter(|space| margin(space).and(margin(&new.space)).is_some()) {
                Some(space) => space.into(),
                None => self.restyled(&new.space, outer),
            };
            let text = self.restyled(&new.to_string(), outer.within(&space, &new.space));
            (place, Item { space: space.into(), text: text.into(), ..Item::default() })
        };
        let inserted = inserted.into_iter().map(laid_out).collect_vec();
        let all = inserted.into_iter().chain(children.drain(..).enumerate());
        *children = all.sorted_by_key(|(place, _)| *place).map(|(_, item)| item).collect();
    }

    /// Our writer's `text` with the file's line ends and indentation.
    fn restyled(&self, text: &str, margins: Margins) -> String {
        let mut lines = text.split('\n');
        let mut restyled = lines.next().unwrap_or_default().to_owned();
        for line in lines {
            restyled += self.line_break;
            let Some(line) = line.strip_prefix(margins.new) else {
                restyled += line;
                continue;
            };
            let rest = line.trim_start_matches(STEP);
            restyled.extend([margins.own, &self.step.repeat((line.len() - rest.len()) / STEP.len()), rest]);
        }
        restyled
    }
}

fn gather<'i, 'a>(at: usize, item: &'i mut Item<'a>, owns: &mut FxHashMap<Identity<'a>, Own<'i, 'a>>) {
    if item.key != SUBMODEL {
        return owns.entry(identity(item)).or_default().push((at, item));
    }
    for child in &mut item.children {
        if child.key == SUBMODEL || child.subject != Subject::None {
            gather(at, child, owns);
        }
    }
}

fn holds_stale(item: &Item) -> bool {
    item.is_stale || item.children.iter().any(holds_stale)
}

/// Our writers may move a whole drawing, so a position differs only if an edit has made it stale.
fn is_same(old: &Item, new: &Item) -> bool {
    let has_same_children = || {
        old.children.len() == new.children.len()
            && old.children.iter().zip(&new.children).all(|(old, new)| is_same(old, new))
    };
    !old.is_stale
        && old.key == new.key
        && (old.key == POSITION || old.text == new.text && has_same_children())
}
