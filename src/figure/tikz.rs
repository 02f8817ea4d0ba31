//! A scene as a `tikzpicture` that defines all it uses, so that it can be pasted into any document that loads TikZ.

use itertools::Itertools;

use super::geometry::Point;
use super::scene::{Anchor, Colour, Scene, Segment, Shape, Style, rounded};

const POINTS_IN_A_PIXEL: f64 = 0.75;

/// The picture with its size. It is shrunk if it would be larger than `room`. Both are in points.
pub fn tikz(scene: &Scene, room: Point) -> (String, Point) {
    let page = scene.page();
    let scale = room.component_div(&page.size()).min().min(POINTS_IN_A_PIXEL);
    let mut writer = Writer { origin: page.min, scale, colours: Vec::new() };
    let commands = scene.shapes.iter().map(|shape| writer.command(shape)).join("\n");
    let define = |colour: &Colour| format!("\\definecolor{{{colour:?}}}{{HTML}}{{{}}}\n", colour.hex());
    let colours = writer.colours.iter().map(define).join("");
    let scripts = if commands.contains(r"\uni{") { "\\providecommand\\uni[2]{#2}\n" } else { "" };
    let corner = writer.point(page.max);
    let picture = format!(
        "\\begin{{tikzpicture}}[x=1pt, y=-1pt, inner sep=0pt, line join=round]\n\
         {colours}{scripts}\\def\\sized#1{{\\sffamily\\fontsize{{#1}}{{#1}}\\selectfont}}\n\
         \\useasboundingbox (0,0) rectangle {corner};\n{commands}\n\\end{{tikzpicture}}\n"
    );
    (picture, page.size() * scale)
}

/// Lengths are scaled here and not by TikZ, since TeX's arithmetic overflows at 16,384.
struct Writer {
    origin: Point,
    scale: f64,
    /// Those used so far.
    colours: Vec<Colour>,
}

impl Writer {
    fn length(&self, pixels: f64) -> f64 {
        rounded(pixels * self.scale)
    }

    fn point(&self, at: Point) -> String {
        format!("({},{})", self.length(at.x - self.origin.x), self.length(at.y - self.origin.y))
    }

    fn colour(&mut self, colour: Colour) -> String {
        if !self.colours.contains(&colour) {
            self.colours.push(colour);
        }
        format!("{colour:?}")
    }

    fn options(&mut self, style: &Style) -> String {
        let fill = style.fill.map(|colour| format!("fill={}", self.colour(colour)));
        let stroke = style.stroke.map(|(colour, width)| {
            format!("draw={}, line width={}pt", self.colour(colour), self.length(width))
        });
        let dash = style
            .dash
            .map(|(on, off)| format!("dash pattern=on {}pt off {}pt", self.length(on), self.length(off)));
        [fill, stroke, dash].into_iter().flatten().join(", ")
    }

    fn command(&mut self, shape: &Shape) -> String {
        match shape {
            Shape::Path { start, segments, is_closed, style } => {
                let segment = |segment: &Segment| match *segment {
                    Segment::Line(end) => format!(" -- {}", self.point(end)),
                    Segment::Curve([a, b, end]) => {
                        format!(" .. controls {} and {} .. {}", self.point(a), self.point(b), self.point(end))
                    }
                };
                let rest = segments.chunks(6).map(|line| line.iter().map(segment).join("")).join("\n ");
                let end = if *is_closed { " -- cycle" } else { "" };
                format!(r"\path[{}] {}{rest}{end};", self.options(style), self.point(*start))
            }
            Shape::Rectangle { bounds, radius, style } => {
                let mut options = self.options(style);
                if *radius > 0.0 {
                    options += &format!(", rounded corners={}pt", self.length(*radius));
                }
                format!(r"\path[{options}] {} rectangle {};", self.point(bounds.min), self.point(bounds.max))
            }
            Shape::Ellipse { bounds, style } => {
                let [across, up] = [bounds.size().x, bounds.size().y].map(|size| self.length(size / 2.0));
                let centre = self.point(bounds.centre());
                format!(r"\path[{}] {centre} ellipse ({across}pt and {up}pt);", self.options(style))
            }
            Shape::Text { baseline, text, anchor, font } => {
                let anchor = match anchor {
                    Anchor::Start => "base west",
                    Anchor::Middle => "base",
                    Anchor::End => "base east",
                };
                let (colour, size) = (self.colour(font.colour), self.length(font.size).max(0.1));
                let weight = if font.is_bold { r"\bfseries" } else { "" };
                let turn = if font.is_turned { ", rotate=90" } else { "" };
                let (at, text) = (self.point(*baseline), tex_escaped(text));
                format!(
                    r"\node[anchor={anchor}, text={colour}, font=\sized{{{size}}}{weight}{turn}] at {at} {{{text}}};"
                )
            }
        }
    }
}

/// `text` as LaTeX that sets it as it is. Whatever is not ASCII goes through `\uni`, which the document defines.
pub fn tex_escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!(r"\{c}"),
        '\\' => r"\textbackslash{}".into(),
        '~' => r"\textasciitilde{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '`' => r"\textasciigrave{}".into(),
        '\'' => r"\textquotesingle{}".into(),
        '"' => r"\textquotedbl{}".into(),
        // At the start of a row, these would be read as part of the line break before it.
        '[' | '*' => format!("{{{c}}}"),
        _ if c.is_ascii() => c.into(),
        _ => format!(r"\uni{{{:04X}}}{{{c}}}", u32::from(c)),
    };
    let would_join = |before: char, c: char| before == c && "<>-,".contains(c);
    let kerned = |(before, c)| if would_join(before, c) { format!(r"\kern0pt{{}}{c}") } else { escape(c) };
    [' '].into_iter().chain(text.chars()).tuple_windows().map(kerned).collect()
}
