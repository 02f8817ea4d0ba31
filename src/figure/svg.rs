//! A scene as an SVG file. Its text stays text, so that it can be searched and edited.

use itertools::Itertools;
use quick_xml::escape::escape;

use super::geometry::Point;
use super::scene::{Anchor, Scene, Segment, Shape, Style, rounded};

pub fn svg(scene: &Scene) -> String {
    let page = scene.page();
    let ([x, y], [width, height]) = (pair(page.min.map(f64::floor)), pair(page.size().map(f64::ceil)));
    let shapes = scene.shapes.iter().map(element).join("\n");
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="{x} {y} {width} {height}"
 font-family="Helvetica, Arial, 'Noto Sans CJK SC', sans-serif" stroke-linejoin="round">
<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="white"/>
{shapes}
</svg>
"#
    )
}

fn pair(point: Point) -> [f64; 2] {
    [point.x, point.y].map(rounded)
}

fn element(shape: &Shape) -> String {
    match shape {
        Shape::Path { start, segments, is_closed, style } => {
            let point = |point: &Point| pair(*point).iter().join(",");
            let segment = |segment: &Segment| match segment {
                Segment::Line(end) => format!(" L{}", point(end)),
                Segment::Curve(points) => format!(" C{}", points.iter().map(point).join(" ")),
            };
            let (rest, end) = (segments.iter().map(segment).join(""), if *is_closed { " Z" } else { "" });
            format!(r#"<path d="M{}{rest}{end}"{}/>"#, point(start), paint(style))
        }
        Shape::Rectangle { bounds, radius, style } => {
            let ([x, y], [width, height]) = (pair(bounds.min), pair(bounds.size()));
            format!(
                r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{radius}"{}/>"#,
                paint(style)
            )
        }
        Shape::Ellipse { bounds, style } => {
            let ([x, y], [across, up]) = (pair(bounds.centre()), pair(bounds.size() / 2.0));
            format!(r#"<ellipse cx="{x}" cy="{y}" rx="{across}" ry="{up}"{}/>"#, paint(style))
        }
        Shape::Text { baseline, text, anchor, font } => {
            let [x, y] = pair(*baseline);
            let anchor = match anchor {
                Anchor::Start => "",
                Anchor::Middle => r#" text-anchor="middle""#,
                Anchor::End => r#" text-anchor="end""#,
            };
            let weight = if font.is_bold { r#" font-weight="bold""# } else { "" };
            let turn =
                if font.is_turned { format!(r#" transform="rotate(-90 {x} {y})""#) } else { String::new() };
            let (size, colour, text) = (font.size, font.colour.hex(), escape(text.as_str()));
            format!(
                r##"<text x="{x}" y="{y}" font-size="{size}" fill="#{colour}"{anchor}{weight}{turn}>{text}</text>"##
            )
        }
    }
}

fn paint(style: &Style) -> String {
    let fill = style.fill.map_or("none".into(), |colour| format!("#{}", colour.hex()));
    let mut attributes = format!(r#" fill="{fill}""#);
    if let Some((colour, width)) = style.stroke {
        attributes += &format!(r##" stroke="#{}" stroke-width="{width}""##, colour.hex());
    }
    if let Some((on, off)) = style.dash {
        attributes += &format!(r#" stroke-dasharray="{on} {off}""#);
    }
    attributes
}
