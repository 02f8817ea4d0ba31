//! The least that makes an Excel file.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// A workbook of these sheets, each with its name and the XML of its rows. Style 1 is a date.
pub fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    const KIND: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: String| {
        zip.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored))
            .unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    };
    let link = |id: usize, kind: &str, to: &str| {
        format!(r#"<Relationship Id="r{id}" Type="{KIND}/{kind}" Target="{to}"/>"#)
    };
    let (mut names, mut links) = (String::new(), String::new());
    for (at, (name, rows)) in sheets.iter().enumerate() {
        names += &format!(r#"<sheet name="{name}" sheetId="{}" r:id="r{at}"/>"#, at + 1);
        links += &link(at, "worksheet", &format!("worksheets/{at}.xml"));
        let (rows, merged) = rows.split_once('|').unwrap_or((rows, ""));
        add(
            &format!("xl/worksheets/{at}.xml"),
            format!("<worksheet><sheetData>{rows}</sheetData>{merged}</worksheet>"),
        );
    }
    add(
        "_rels/.rels",
        format!("<Relationships>{}</Relationships>", link(0, "officeDocument", "xl/workbook.xml")),
    );
    add("xl/workbook.xml", format!(r#"<workbook xmlns:r="{KIND}"><sheets>{names}</sheets></workbook>"#));
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>"));
    add(
        "xl/styles.xml",
        r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#.into(),
    );
    zip.finish().unwrap().into_inner()
}

pub fn word(cell: &str, text: &str) -> String {
    format!(r#"<c r="{cell}" t="inlineStr"><is><t>{text}</t></is></c>"#)
}
