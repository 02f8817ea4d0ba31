//! ASCII mode. Everything is written once, with the best glyphs, and translated here. Letters of users'
//! own scripts pass through, since a name that cannot be read helps nobody.

use std::borrow::Cow;
use std::cell::RefCell;
use std::cmp::Reverse;

use itertools::Itertools;

use super::cells::printable;

thread_local! {
    /// The names that [`keep_apart`] found would pass for others, the longest first. Names reach [`spell`]
    /// inside finished sentences, so this is how it knows them from the program's own symbols.
    static CLASHING: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Takes the names that this thread is about to show. From then on, one whose spelling would be another's
/// is written with its symbols' codes: beside `mu`, `μ` is `\u{3bc}`.
pub fn keep_apart<S: AsRef<str>>(names: impl Iterator<Item = S> + Clone) {
    let mut clashing = Vec::new();
    if !names.clone().all(|name| printable(name.as_ref()).is_ascii()) {
        let names = names.map(|name| printable(name.as_ref()).into_owned()).unique();
        for (spelling, alike) in names.into_group_map_by(|name| translate(name)) {
            if alike.len() > 1 || spelling.is_empty() {
                clashing.extend(alike.into_iter().filter(|name| *name != spelling));
            }
        }
        clashing.sort_by_cached_key(|name| (Reverse(name.len()), name.clone()));
    }
    CLASHING.set(clashing);
}

/// `text` with symbols spelled out. This changes its width, so it comes before layout.
pub fn spell(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let coded = CLASHING.with_borrow(|names| {
        names.iter().fold(text.to_string(), |text, name| text.replace(name, &with_codes(name)))
    });
    Cow::Owned(translate(&coded))
}

fn with_codes(name: &str) -> String {
    let code = |c: char| {
        let is_translated = word(c).is_some() || glyph(c) != c;
        if is_translated { c.escape_unicode().to_string() } else { c.to_string() }
    };
    name.chars().map(code).collect()
}

fn translate(text: &str) -> String {
    let mut spelled = String::with_capacity(text.len());
    for c in text.replace("x̄", "xbar").chars() {
        match word(c) {
            Some(word) => spelled.push_str(word),
            None => spelled.push(glyph(c)),
        }
    }
    spelled
}

#[rustfmt::skip]
fn word(c: char) -> Option<&'static str> {
    Some(match c {
        'α' => "alpha", 'β' => "beta", 'θ' => "theta", 'λ' => "lambda", 'μ' => "mu", 'ν' => "nu", 'π' => "pi",
        'σ' => "sigma", 'Γ' => "Gamma", 'Δ' => "Delta", 'Λ' => "Lambda", 'Σ' => "Sigma", 'ρ' => "rho",
        '∑' => "sum", 'Π' | '∏' => "prod", '√' => "sqrt", '∞' => "inf", '½' => "1/2", '²' => "^2", 'ᵀ' => "^T",
        '⇒' => "=>", '→' => "->", '←' => "<-", '↔' => "<->", '≤' => "<=", '≥' => ">=", '≠' => "!=", '±' => "+/-", 'ₙ' => "_N",
        'Φ' => "Phi", '⁻' => "^-", '\u{302}' | '\u{304}' => "",
        _ => return None,
    })
}

/// The one-cell stand-in for a drawing character.
#[rustfmt::skip]
pub fn glyph(c: char) -> char {
    match c {
        '─' | '━' | '╌' | '┄' | '╴' | '╶' | '−' | '–' | '—' => '-',
        '│' | '┃' | '╎' | '┆' | '╵' | '╷' | '║' | '▏' | '▎' | '▍' | '▕' => '|',
        '═' => '=', '╱' => '/', '╲' => '\\', '╳' => 'X', '×' | '✗' => 'x',
        '\u{2500}'..='\u{257f}' => '+',
        '▁' | '⊥' => '_', '▂' | '·' | '░' => '.', '▃' | '▒' => ':',
        '\u{2580}'..='\u{259f}' | '■' => '#',
        '\u{2800}' => ' ',
        '\u{2801}'..='\u{28ff}' | '●' | '•' => '*', '★' => '@', '◆' => '&',
        '○' => 'o', '◐' => '%', '✓' => '+', '⊘' => '/',
        '□' => 'D', '◇' => 'U', '↻' => 'T', '≡' => 'S', '▽' => 'Y', '⇄' => ':', '↕' => 'I',
        '↑' | '▴' => '^', '↓' | '▾' => 'v', '▲' => 'A', '▼' => 'V',
        '▶' | '▸' | '▹' | '→' | '⟩' | '›' => '>', '◀' | '◂' | '←' | '⟨' | '‹' => '<',
        '¬' | '≈' | '∝' | '…' => '~', '¹' => '1', '\u{fffd}' => '?', '‘' | '’' => '\'', '“' | '”' => '"',
        '₀'..='₉' => char::from(b'0' + (c as u32 - '₀' as u32) as u8),
        _ => c,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_spelled_out_and_names_are_kept() {
        assert_eq!(spell("μ₀ → x̄, Σ⁻¹ × σ² 警报"), "mu0 -> xbar, Sigma^-1 x sigma^2 警报");
    }

    #[test]
    fn the_signs_on_a_graph_all_differ() {
        let signs = "?●⊘◐■╳↑↓…·▲▼◀▶★◆✗○⊥✓!$□◇↻≡▽⇄↕".chars().map(glyph).collect::<String>();
        assert!(signs.is_ascii() && signs.chars().all_unique(), "{signs}");
    }

    #[test]
    fn different_names_are_never_spelled_alike() {
        let names = [
            "μ", "mu", "μ₁", "μ1", "mu1", "y", "y\u{302}", "y\u{304}", "x̄", "xbar", "○", "□", "≥5", ">=5",
            "σ",
        ];
        keep_apart(names.iter());
        let spelled = names.map(spell);
        assert!(spelled.iter().all_unique() && spelled.concat().is_ascii(), "{spelled:?}");
        assert_eq!(spell("P(μ | mu, σ)"), r"P(\u{3bc} | mu, sigma)");
        keep_apart(["μ"].iter());
        assert_eq!(spell("μ"), "mu");
    }
}
