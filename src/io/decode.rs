//! Bytes to text and back, for every file that a user gives us.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;

use super::error::{Fault, FileError, MAX_FILE_BYTES};
use super::xml::declared_encoding;
use crate::text::number;
use crate::text::number::DecimalMark;

/// How much text an encoding is judged by, from where it stops being ASCII.
pub(super) const SAMPLE_BYTES: usize = 1 << 16;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// How a file held its text, so that it can be saved back in kind. The default is plain UTF-8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Storage {
    pub encoding: &'static Encoding,
    pub byte_order_mark: bool,
    gzip: bool,
}

impl Default for Storage {
    fn default() -> Self {
        Self { encoding: UTF_8, byte_order_mark: false, gzip: false }
    }
}

impl Storage {
    /// For a new file: UTF-8, gzipped if its name ends in `.gz`.
    pub fn for_path(path: &Path) -> Self {
        Self::default().at(path)
    }

    /// For a copy of the file: in the same encoding, and gzipped if its own name ends in `.gz`.
    pub fn at(self, path: &Path) -> Self {
        Self { gzip: path.extension().is_some_and(|end| end.eq_ignore_ascii_case("gz")), ..self }
    }

    pub fn is_gzip(&self) -> bool {
        self.gzip
    }

    /// The options with which to read the file again, since an edit could sway the detector.
    pub fn options(&self) -> ReadOptions {
        let is_evident = self.byte_order_mark || self.encoding == UTF_8;
        ReadOptions { encoding: (!is_evident).then_some(self.encoding), ..ReadOptions::default() }
    }

    /// What to add to an error about a name, if the encoding could have garbled it.
    pub fn note(&self) -> Option<String> {
        encoding_note(self.encoding)
    }

    /// The bytes to save. Text that a legacy encoding cannot hold becomes UTF-8.
    pub fn encode(&self, text: &str) -> Vec<u8> {
        let mark = if self.byte_order_mark { "\u{feff}" } else { "" };
        let units = mark.encode_utf16().chain(text.encode_utf16());
        let bytes: Vec<u8> = if self.encoding == UTF_16LE {
            units.flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            units.flat_map(u16::to_be_bytes).collect()
        } else {
            let legacy = self.encoding.encode(text).0;
            let reads_back = || encoding_of(&legacy, Some(self.encoding)).decode(&legacy).0 == text;
            if self.encoding != UTF_8 && reads_back() { legacy.into() } else { [mark, text].concat().into() }
        };
        if !self.gzip {
            return bytes;
        }
        let mut zipped = GzEncoder::new(Vec::new(), flate2::Compression::default());
        zipped.write_all(&bytes).and_then(|()| zipped.finish()).expect("writing to memory")
    }
}

/// The text of any file, without its byte-order mark.
pub fn read_text(path: &Path) -> Result<String, FileError> {
    read_stored(path, None).map(|(text, _)| text)
}

pub(super) fn read_stored(
    path: &Path,
    named: Option<&'static Encoding>,
) -> Result<(String, Storage), FileError> {
    let read = || {
        let file = open(path)?;
        let length = file.metadata().map_err(Fault::whole)?.len() as usize;
        if length > MAX_FILE_BYTES {
            return Err(too_large("it is", MAX_FILE_BYTES));
        }
        // A pipe has no length to tell.
        let bytes = read_up_to(MAX_FILE_BYTES, file, length).map_err(Fault::whole)?;
        decode(bytes.ok_or_else(|| too_large("it is", MAX_FILE_BYTES))?, named)
    };
    read().map_err(|fault| fault.in_file(path.display()))
}

pub(super) fn open(path: &Path) -> Result<File, Fault> {
    if path.is_dir() {
        return Err(Fault::whole("it is a folder, not a file"));
    }
    File::open(path).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => Fault::whole("there is no such file"),
        _ => Fault::whole(error),
    })
}

/// All that `reader` holds, unless that is past the limit.
fn read_up_to(limit: usize, mut reader: impl Read, expected: usize) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::with_capacity(expected.min(limit));
    reader.by_ref().take(limit as u64).read_to_end(&mut bytes)?;
    Ok((reader.read(&mut [0])? == 0).then_some(bytes))
}

fn too_large(subject: &str, limit: usize) -> Fault {
    Fault::whole(format!("{subject} larger than the limit of {}", number::bytes(limit as f64)))
}

fn unzip(zipped: &[u8], limit: usize) -> Result<Vec<u8>, Fault> {
    let damaged = |error| Fault::whole(format!("it is gzipped but damaged or cut short ({error})"));
    let read = |length| read_up_to(length, MultiGzDecoder::new(zipped), length).map_err(damaged);
    // A gzip file ends with the length of its content, or of only its last part.
    let claimed = zipped.last_chunk().map_or(0, |&length| u32::from_le_bytes(length) as usize);
    if claimed <= limit
        && let Some(bytes) = read(claimed)?
    {
        return Ok(bytes);
    }
    // Measuring takes no memory, so neither does a refusal.
    let mut content = MultiGzDecoder::new(zipped).take(limit as u64 + 1);
    let length = io::copy(&mut content, &mut io::sink()).map_err(damaged)? as usize;
    let bytes = if length <= limit { read(length)? } else { None };
    bytes.ok_or_else(|| too_large("once unzipped it is", limit))
}

fn decode(bytes: Vec<u8>, named: Option<&'static Encoding>) -> Result<(String, Storage), Fault> {
    let gzip = bytes.starts_with(&GZIP_MAGIC);
    let bytes = if gzip { unzip(&bytes, MAX_FILE_BYTES)? } else { bytes };
    let (text, encoding, byte_order_mark) = match String::from_utf8(bytes) {
        Ok(text) if named.is_none() && !text.starts_with('\u{feff}') => (text, UTF_8, false),
        other => {
            let bytes = other.map_or_else(|error| error.into_bytes(), String::into_bytes);
            let (text, encoding, damaged) = encoding_of(&bytes, named).decode(&bytes);
            if damaged {
                let at = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
                let cause = format!("this is not valid {} text; save the file as UTF-8", encoding.name());
                return Err(Fault::at_byte(&text, at, cause));
            }
            (text.into_owned(), encoding, Encoding::for_bom(&bytes).is_some())
        }
    };
    if text.bytes().take(1024).any(|byte| byte == 0) {
        return Err(Fault::whole("it holds binary data, not text; save it in a text format, as UTF-8"));
    }
    Ok((text, Storage { encoding, byte_order_mark, gzip }))
}

/// The encoding of `bytes`, which may end in the middle of a character.
fn encoding_of(bytes: &[u8], named: Option<&'static Encoding>) -> &'static Encoding {
    if let Some((marked, _)) = Encoding::for_bom(bytes) {
        return marked;
    }
    let start = Encoding::ascii_valid_up_to(bytes);
    let end = bytes.len().min(Encoding::utf8_valid_up_to(bytes) + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], false);
    let guess = detector.guess(None, Utf8Detection::Allow);
    // One name serves all the files of a command, such as a UTF-8 network and its data in a code page.
    if guess == UTF_8 && start < bytes.len() {
        return UTF_8;
    }
    // Editors often save XML in a code page and leave `UTF-8` declared.
    let declared = || declared_encoding(bytes).filter(|declared| declared.output_encoding() != UTF_8);
    named.or_else(declared).unwrap_or(guess)
}

pub(super) fn encoding_note(encoding: &'static Encoding) -> Option<String> {
    let is_unicode = encoding.output_encoding() == UTF_8;
    (!is_unicode).then(|| format!("read as {}; start with --encoding for another", encoding.name()))
}

/// The encoding of a stream, once it has shown one.
pub(super) type DetectedEncoding = Arc<OnceLock<&'static Encoding>>;

/// Bytes in any encoding, gzipped or not, as UTF-8. It never waits for more input than it hands on.
pub(super) fn text_stream<'a>(
    bytes: impl Read + Send + 'a,
    named: Option<&'static Encoding>,
    detected: DetectedEncoding,
) -> io::Result<Box<dyn Read + Send + 'a>> {
    let mut bytes = buffered(bytes);
    if bytes.fill_buf()?.starts_with(&GZIP_MAGIC) {
        bytes = buffered(MultiGzDecoder::new(bytes));
    }
    Ok(Box::new(TextStream { bytes, named, detected }))
}

fn buffered<'a>(reader: impl Read + Send + 'a) -> Box<dyn BufRead + Send + 'a> {
    Box::new(BufReader::with_capacity(SAMPLE_BYTES, reader))
}

/// ASCII says nothing of the encoding, so the choice waits for the first other byte.
struct TextStream<'a> {
    bytes: Box<dyn BufRead + Send + 'a>,
    named: Option<&'static Encoding>,
    detected: DetectedEncoding,
}

impl Read for TextStream<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let passes_ascii = self.named.is_none_or(Encoding::is_ascii_compatible);
        if self.detected.get().is_none() && !(passes_ascii && self.bytes.fill_buf()?.is_ascii()) {
            let sample = self.bytes.fill_buf()?;
            let encoding = *self.detected.get_or_init(|| encoding_of(sample, self.named));
            let rest = std::mem::replace(&mut self.bytes, Box::new(io::empty()));
            let mut decoder = DecodeReaderBytesBuilder::new();
            self.bytes = buffered(decoder.encoding(Some(encoding)).bom_override(true).build(rest));
        }
        self.bytes.read(out)
    }
}

/// How to read tables and networks. By default everything is found from the file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// For files that have no byte-order mark and are not UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// For the numbers in tables of data.
    pub decimal: Option<DecimalMark>,
    /// For workbooks: a sheet's name, or its number from 1.
    pub sheet: Option<&'static str>,
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GBK, WINDOWS_1251, WINDOWS_1252, WINDOWS_1253};

    use super::*;

    const FRENCH: &str = "Fièvre élevée, déjà traitée à l'hôpital\n";

    fn streamed(bytes: &[u8], named: Option<&'static Encoding>) -> String {
        io::read_to_string(text_stream(bytes, named, DetectedEncoding::default()).unwrap()).unwrap()
    }

    #[test]
    fn every_storage_reads_back_as_the_same_text_and_storage() {
        let chinese = "警报器响了，邻居打电话说家里可能有小偷\n";
        let kinds = [
            (UTF_8, false, chinese),
            (UTF_8, true, chinese),
            (UTF_16LE, true, chinese),
            (UTF_16BE, true, FRENCH),
            (WINDOWS_1252, false, FRENCH),
            (GBK, false, chinese),
        ];
        for ((encoding, byte_order_mark, text), gzip) in itertools::iproduct!(kinds, [false, true]) {
            let storage = Storage { encoding, byte_order_mark, gzip };
            assert_eq!(decode(storage.encode(text), None), Ok((text.into(), storage)));
            assert_eq!(streamed(&storage.encode(text), None), text);
        }
    }

    #[test]
    fn short_headers_are_not_taken_for_chinese() {
        for (encoding, text) in [(WINDOWS_1251, "РОСТ,ЦЕНА\n1,2\n"), (WINDOWS_1252, "SITUAÇÃO,APROVAÇÃO\n")]
        {
            assert_eq!(streamed(&encoding.encode(text).0, None), text);
        }
    }

    #[test]
    fn a_named_encoding_is_read_and_saved_but_leaves_utf8_alone() {
        for (encoding, text) in [(GBK, "是\n否\n"), (WINDOWS_1252, "Dosis_µg\n"), (WINDOWS_1253, "ΝΑΙ\n")]
        {
            let (bytes, named) = (encoding.encode(text).0.to_vec(), Some(encoding));
            let (read, storage) = decode(bytes.clone(), named).unwrap();
            assert_eq!([&read, &streamed(&bytes, named), &streamed(text.as_bytes(), named)], [text; 3]);
            assert_eq!(storage.encode(text), bytes);
        }
        assert_eq!(streamed(b"a\0\n\0", Some(UTF_16LE)), "a\n");
    }

    #[test]
    fn a_file_keeps_its_encoding_though_an_edit_would_sway_the_detector() {
        let (_, storage) = decode(WINDOWS_1252.encode(FRENCH).0.into(), None).unwrap();
        let saved = storage.encode("µg °C");
        assert_eq!(saved, b"\xb5g \xb0C");
        assert_eq!(decode(saved, storage.options().encoding), Ok(("µg °C".into(), storage)));
    }

    #[test]
    fn xml_is_in_the_encoding_that_it_declares() {
        let declared = |name| format!("<?xml version='1.0' encoding='{name}'?>");
        for text in [declared("ISO-8859-1") + "<a>Þak já</a>", declared("UTF-8") + FRENCH] {
            assert_eq!(decode(WINDOWS_1252.encode(&text).0.into(), None).unwrap().0, text);
        }
    }

    #[test]
    fn text_that_outgrows_its_encoding_is_saved_as_utf8() {
        let storage = Storage { encoding: WINDOWS_1252, ..Storage::default() };
        assert_eq!(storage.encode("é警"), "é警".as_bytes());
    }

    #[test]
    fn a_stream_may_show_its_encoding_late() {
        let text = "plain\n".repeat(SAMPLE_BYTES / 4) + FRENCH;
        assert_eq!(streamed(&WINDOWS_1252.encode(&text).0, None), text);
    }

    #[test]
    fn unzipping_stops_at_the_limit() {
        let zipped = Storage::for_path(Path::new("a.gz")).encode(&" ".repeat(1024));
        assert_eq!(unzip(&zipped, 1024).unwrap().len(), 1024);
        assert_eq!(unzip(&zipped.repeat(2), 2048).unwrap().len(), 2048);
        for (parts, limit) in [(1, 1023), (2, 2047)] {
            let cause = unzip(&zipped.repeat(parts), limit).unwrap_err().cause;
            assert!(cause.contains("unzipped it is larger than the limit"), "{cause}");
        }
    }

    #[test]
    fn what_is_not_whole_text_is_refused() {
        let cause = |bytes: &[u8]| decode(bytes.into(), None).unwrap_err().to_string();
        assert!(cause(b"PK\x03\x04\0\0").contains("binary"));
        assert!(cause(b"\xef\xbb\xbfa\n\xff").starts_with("line 2: this is not valid UTF-8"));
        let zipped = Storage::for_path(Path::new("a.gz")).encode(FRENCH);
        assert!(cause(&zipped[..zipped.len() - 9]).contains("cut short"));
    }
}
