//! ASCII mode. Everything is written once, with the best glyphs, and translated here. Letters of users'
//! own scripts pass through, since a name that cannot be read helps nobody.

use std::borrow::Cow;

/// `text` with symbols spelled out. This changes its width, so it comes before layout.
pub fn spell(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let mut spelled = String::with_capacity(text.len());
    for c in text.replace("x̄", "xbar").replace("⁻", "^-").chars() {
        match word(c) {
            Some(word) => spelled.push_str(word),
            None => spelled.push(glyph(c)),
        }
    }
    Cow::Owned(spelled)
}

#[rustfmt::skip]
fn word(c: char) -> Option<&'static str> {
    Some(match c {
        'α' => "alpha", 'β' => "beta", 'θ' => "theta", 'λ' => "lambda", 'μ' => "mu", 'ν' => "nu", 'π' => "pi",
        'σ' => "sigma", 'Γ' => "Gamma", 'Δ' => "Delta", 'Λ' => "Lambda", 'Σ' => "Sigma", 'ρ' => "rho",
        '∑' => "sum", 'Π' | '∏' => "prod", '√' => "sqrt", '∞' => "inf", '½' => "1/2", '²' => "^2", 'ᵀ' => "^T",
        '⇒' => "=>", '→' => "->", '←' => "<-", '≤' => "<=", '≥' => ">=", '≠' => "!=", '±' => "+/-", 'ₙ' => "_N",
        '\u{302}' | '\u{304}' => "",
        _ => return None,
    })
}

/// The one-cell stand-in for a drawing character.
#[rustfmt::skip]
pub fn glyph(c: char) -> char {
    match c {
        '─' | '━' | '╌' | '┄' | '╴' | '╶' | '−' | '–' | '—' => '-',
        '│' | '┃' | '╎' | '┆' | '╵' | '╷' | '║' | '▏' | '▎' | '▍' | '▕' => '|',
        '═' => '=', '╱' => '/', '╲' => '\\', '╳' | '×' | '✗' => 'x',
        '\u{2500}'..='\u{257f}' => '+',
        '▁' | '⊥' => '_', '▂' | '·' | '░' => '.', '▃' | '▒' => ':',
        '\u{2580}'..='\u{259f}' | '■' => '#',
        '\u{2800}' => ' ',
        '\u{2801}'..='\u{28ff}' | '●' | '•' | '◆' => '*',
        '○' | '◇' | '◐' | '□' => 'o', '✓' => '+', '⊘' => '/',
        '▲' | '↑' | '▴' | '★' => '^', '▼' | '↓' | '▾' => 'v',
        '▶' | '▸' | '→' | '⟩' | '›' => '>', '◀' | '◂' | '←' | '⟨' | '‹' => '<',
        '¬' | '≈' | '∝' | '…' => '~', '¹' => '1', '\u{fffd}' => '?', '‘' | '’' => '\'', '“' | '”' => '"',
        '₀'..='₉' => char::from(b'0' + (c as u32 - '₀' as u32) as u8),
        _ => c,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn formulas_are_spelled_out_and_names_are_kept() {
        assert_eq!(super::spell("μ₀ → x̄, Σ⁻¹ × σ² 警报"), "mu0 -> xbar, Sigma^-1 x sigma^2 警报");
    }
}
