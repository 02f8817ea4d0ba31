//! The box around a node, whose shape says what kind of node it is, and the name and tags in its top.

use itertools::Itertools;

use super::view::{NodeView, cut};
use crate::draw::Theme;
use crate::text::{Rich, Role, cells};

/// The lines of a node from the top, each with the state that it shows.
pub type NodeLines = Vec<(Rich, Option<usize>)>;

/// The top, the sides and the foot of the box, each as its left, middle and right. The middle of the sides is where
/// a wire leaves the foot.
fn glyphs(view: &NodeView, theme: &Theme) -> [char; 9] {
    let glyphs = match (view.node.is_decision(), view.node.is_utility(), view.is_selected) {
        (true, _, true) if theme.ascii => "[=][+][=]",
        (true, _, false) if theme.ascii => "[-][+][-]",
        (true, _, false) => "┏━┓┃┯┃┗━┛",
        (_, true, true) => "╱═╲║╤║╲═╱",
        (_, true, false) => "╱─╲│┬│╲─╱",
        (.., true) => "╔═╗║╤║╚═╝",
        _ => "╭─╮│┬│╰─╯",
    };
    glyphs.chars().collect_array().expect("there are nine")
}

/// What stands in the foot of the box where a wire leaves it.
pub fn root_glyph(view: &NodeView, theme: &Theme) -> char {
    glyphs(view, theme)[4]
}

pub(super) fn joined(parts: impl IntoIterator<Item = Rich>) -> Rich {
    let mut line = Rich::default();
    parts.into_iter().for_each(|part| line.append(&part));
    line
}

/// The role of a box's border. A lit border in reverse video would drown what it holds.
pub(super) fn border_role(view: &NodeView) -> Role {
    match view.tint() {
        Some(Role::Lit) => Role::Warning,
        _ if view.is_selected => Role::Accent,
        Some(Role::Muted) | None => Role::Frame,
        Some(tint) => tint,
    }
}

pub(super) fn boxed(view: &NodeView, body: NodeLines, inside: usize, theme: &Theme) -> NodeLines {
    let [top_left, flat, top_right, left, _, right, bottom_left, _, bottom_right] =
        glyphs(view, theme).map(String::from);
    let border = |text: &str| Rich::new(text, border_role(view));
    let name = cut(&view.label(), inside.saturating_sub(2), theme);
    let mut spare = inside.saturating_sub(cells::width(&name) + 2);
    // A badge that singles out a state stands beside that state. In a narrow box, signs take the spaces
    // around the name.
    let before = match view.badge().filter(|_| view.singled.is_none()) {
        Some(badge) if spare >= 2 => {
            spare -= 2;
            joined([" ".into(), badge, Rich::new(" ", view.name_role())])
        }
        Some(badge) => badge,
        None => Rich::new(" ", view.name_role()),
    };
    let after = match tags(view, spare.saturating_sub(1).max(1), theme) {
        tags if tags.is_empty() => Rich::new(" ", view.name_role()).then(&border(&flat.repeat(spare))),
        tags if spare < 2 => joined([" ".repeat(spare).into(), tags]),
        tags => {
            let rule = spare - 1 - tags.width();
            let rule = flat.repeat(rule.saturating_sub(1)) + &" ".repeat(rule.min(1));
            joined([Rich::new(" ", view.name_role()), border(&rule), tags, " ".into()])
        }
    };
    let top =
        joined([border(&top_left), before, Rich::new(name, view.name_role()), after, border(&top_right)]);
    let bottom = border(&[bottom_left, flat.repeat(inside), bottom_right].concat());
    let body = body.into_iter().map(|(line, state)| (joined([border(&left), line, border(&right)]), state));
    [(top, None)].into_iter().chain(body).chain([(bottom, None)]).collect()
}

/// The node's tags in at most `width` cells: as words if they fit, else as signs.
pub(super) fn tags(view: &NodeView, width: usize, theme: &Theme) -> Rich {
    let tags = view.tags();
    let words = tags.iter().map(|&(_, role, meaning)| Rich::new(meaning, role));
    let words = joined(Itertools::intersperse(words, ", ".into()));
    if theme.width(words.clone()) <= width {
        return words;
    }
    joined(tags.iter().take(width).map(|&(sign, role, _)| Rich::new(sign.to_string(), role)))
}
