//! Films the real explorer for the README, as one looping SVG: `cargo run --example picture > docs/screen.svg`.

use bayescope::program::{Config, Document, Headless, Launch, check_keys, lines_of};
use quick_xml::escape::escape;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::Line;

/// One session. Each frame has the keys that lead to it, and a caption: the key to remember and what it does.
const FRAMES: [(&str, &str, &str); 8] = [
    ("X / =john Enter Space", "Space", "sets evidence. John calls about your alarm, and every belief moves."),
    ("/ =mary Enter Space", "Space", "again: Mary calls too, and a burglary jumps from 1.63% to 28.4%."),
    ("n n", "n", "steps through the working, one number at a time."),
    ("N", "N", "goes to the result: every term, their sum and the division."),
    (
        "o =medical-test Enter A N n n =99% Enter",
        "A",
        "starts practice. You give each number, and it names your slip.",
    ),
    ("A o =oil Enter n n n", "n", "also folds back a decision tree, down to the best plan."),
    ("Ctrl-N o =docs/penguins.csv Enter F", "F", "learns a whole network from a spreadsheet."),
    ("3", "3", "shows a prior becoming a posterior. 1 and 2 show coins and Gaussians."),
];
const SECONDS_A_FRAME: usize = 4;
const COLUMNS: u16 = 100;
const ROWS: u16 = 26;
const CELL: (usize, usize) = (9, 17);
const PAPER: &str = "#14161a";
const INK: &str = "#d8dadc";
const BANNER: &str = "#2c323c";

fn main() -> anyhow::Result<()> {
    let config = Config::parse("theme: dark", check_keys)?;
    let launch =
        Launch { document: Document::open("burglary".as_ref())?, on_network: true, ..Launch::default() };
    let mut explorer = Headless::new(&config, launch, COLUMNS, ROWS)?;
    let (width, height) = (CELL.0 * usize::from(COLUMNS + 2), CELL.1 * usize::from(ROWS + 4));
    let (seconds, share) = (SECONDS_A_FRAME * FRAMES.len(), 100.0 / FRAMES.len() as f64);
    println!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" xml:space="preserve" fill="{INK}">
<style>
svg {{ font-size: 15px; font-family: 'DejaVu Sans Mono', Menlo, Consolas, monospace }}
text {{ white-space: pre }}
.frame {{ animation: turn {seconds}s step-end infinite }}
@keyframes turn {{ 0% {{ visibility: visible }} {share}%, 100% {{ visibility: hidden }} }}
@media (prefers-reduced-motion: reduce) {{ .frame {{ animation: none }} }}
</style>
<rect width="{width}" height="{height}" rx="8" fill="{PAPER}"/>
<rect width="{width}" height="42" rx="8" fill="{BANNER}"/>"#
    );
    for (at, (keys, key, caption)) in FRAMES.into_iter().enumerate() {
        // The ticks let the replay of a search run out.
        let screen = explorer.press(keys).tick(100).picture();
        // Without animation, the first frame stays.
        let (visibility, delay) = (if at == 0 { "visible" } else { "hidden" }, SECONDS_A_FRAME * at);
        println!(r#"<g class="frame" visibility="{visibility}" style="animation-delay:{delay}s">"#);
        println!(
            r#"<text x="18" y="27" font-size="18"><tspan fill="gold" font-weight="bold">[{key}]</tspan> {}</text>"#,
            escape(caption)
        );
        for (row, line) in lines_of(&screen).iter().enumerate() {
            print_line(line, CELL.1 * (row + 3));
        }
        println!("</g>");
    }
    println!("</svg>");
    Ok(())
}

/// Each span has its own place and length, so that the columns line up in any font.
fn print_line(line: &Line, top: usize) {
    let mut x = CELL.0;
    for span in &line.spans {
        let (length, mut fill) = (CELL.0 * span.width(), fill_of(span.style));
        if span.style.add_modifier.contains(Modifier::REVERSED) {
            print!(r#"<rect x="{x}" y="{top}" width="{length}" height="{}"{fill}/>"#, CELL.1);
            fill = format!(r#" fill="{PAPER}""#);
        }
        if !span.content.trim().is_empty() {
            let is_bold = span.style.add_modifier.contains(Modifier::BOLD);
            let weight = if is_bold { r#" font-weight="bold""# } else { "" };
            let (baseline, text) = (top + 13, escape(&*span.content));
            print!(r#"<text x="{x}" y="{baseline}" textLength="{length}"{fill}{weight}>{text}</text>"#);
        }
        x += length;
    }
    println!();
}

/// The dark theme uses only the colour cube and the greys of the 256 standard colours. Plain text inherits the ink.
fn fill_of(style: Style) -> String {
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    let [red, green, blue] = match style.fg {
        Some(Color::Indexed(grey @ 232..)) => [8 + 10 * (grey - 232); 3],
        Some(Color::Indexed(cube @ 16..)) => [36, 6, 1].map(|place| level((cube - 16) / place % 6)),
        _ => return String::new(),
    };
    format!(r##" fill="#{red:02x}{green:02x}{blue:02x}""##)
}
