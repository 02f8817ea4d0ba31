//! Where every command gets its settings and sends its output: results to stdout or a file, the rest to stderr.

use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, StdoutLock, Write};
use std::path::{Path, PathBuf};
use std::sync::{OnceLock, mpsc};
use std::time::Duration;

use anyhow::{Context, ensure};
use crossterm::style::ContentStyle;
use encoding_rs::Encoding;
use indicatif::{ProgressBar, ProgressStyle};
use ratatui::backend::IntoCrossterm;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::advice::{FIX_DECISIONS, with_advice};
use super::format::{Document, DocumentFormat};
use crate::analysis::{Conditioned, Inputs, Wording};
use crate::config::{Config, ThemeName};
use crate::draw::{Theme, lines_of};
use crate::infer::Engine;
use crate::io::{Format, ReadOptions, Storage, write_atomically};
use crate::model::NodeId;
use crate::platform;
use crate::progress::Progress;
use crate::report::{self, Report};
use crate::text::cells;
use crate::text::number::{DecimalMark, from_log};
use crate::tui;
use crate::usage::usage;

/// The width of prose and plots when the output is not a terminal.
const PAGE_WIDTH: u16 = 100;
/// CSV is for working on, so its numbers are hardly rounded.
const CSV_DIGITS: usize = 12;

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct CommonArgs {
    /// Print JSON at full precision
    #[arg(long, global = true)]
    json: bool,
    /// Print the answer as a document [default: text]
    #[arg(long, global = true)]
    format: Option<DocumentFormat>,
    /// Make every random result repeatable
    #[arg(long, global = true, value_name = "N")]
    seed: Option<u64>,
    /// Read settings from FILE in place of ~/.config/bayescope/config.yaml
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Draw with plain ASCII only
    #[arg(long, global = true)]
    ascii: bool,
    /// The colours to use
    #[arg(long, global = true)]
    theme: Option<ThemeName>,
    /// The encoding of files that are not UTF-8, such as windows-1251 or gbk
    #[arg(long, global = true, value_name = "NAME", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// The decimal mark in tables of data: point or comma
    #[arg(long, global = true, value_name = "MARK", hide_possible_values = true)]
    decimal: Option<DecimalMark>,
    /// The sheet of a workbook, by name or number; by default, the first that holds a table
    #[arg(long, global = true, value_name = "NAME")]
    sheet: Option<String>,
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or(
        "no encoding has that name; some are windows-1252, latin2, koi8-r, gbk, shift_jis and utf-16le",
    )
}

pub struct Console {
    pub config: Config,
    pub theme: Theme,
    pub json: bool,
    pub read_options: ReadOptions,
    /// The encoding that the network was read in, if it could have garbled a name.
    pub encoding_note: OnceLock<String>,
    /// As the user gave it.
    pub format: Option<DocumentFormat>,
    document: Option<Document>,
    /// As the user gave it.
    pub seed: Option<u64>,
}

impl Console {
    pub fn new(common: CommonArgs) -> anyhow::Result<Self> {
        let document = common.format.and_then(Document::new);
        if common.json && document.is_some() {
            return Err(usage("--json and --format ask for different output; give only one"));
        }
        let mut config = Config::load(common.config.as_deref(), tui::check_keys)?;
        let no_colour = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        config.theme = common.theme.or(no_colour.then_some(ThemeName::Mono)).unwrap_or(config.theme);
        config.ascii |= common.ascii || !platform::is_utf8_locale();
        if common.format == Some(DocumentFormat::Csv) {
            config.digits = CSV_DIGITS;
        }
        // The theme alone decides. Left to itself, crossterm would blank colours in a way that resets bold.
        crossterm::style::force_color_output(true);
        // The name is needed until the program ends, and this keeps the options `Copy`.
        let sheet = common.sheet.map(|name| &*name.leak());
        let read_options = ReadOptions { encoding: common.encoding, decimal: common.decimal, sheet };
        let (theme, encoding_note) = (Theme::new(&config), OnceLock::new());
        Ok(Self {
            config,
            theme,
            json: common.json,
            read_options,
            encoding_note,
            format: common.format,
            document,
            seed: common.seed,
        })
    }

    /// The seed that the user gave, or else a fresh one.
    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(rand::random)
    }

    /// Buffered standard output. Flush it, so that a failure is seen.
    pub fn out(&self) -> BufWriter<StdoutLock<'static>> {
        BufWriter::with_capacity(1 << 16, io::stdout().lock())
    }

    pub fn writes_document(&self) -> bool {
        self.document.is_some()
    }

    /// Takes rows of CSV, and for each column whether it holds numbers that were worked out. Flush it.
    pub fn rows(&self, computed: Vec<bool>) -> Box<dyn Write + '_> {
        match self.document.as_ref().filter(|_| self.format != Some(DocumentFormat::Csv)) {
            Some(document) => Box::new(document.rows(computed, self.theme.digits)),
            None => Box::new(self.out()),
        }
    }

    /// Prints the document of `--format`, once the command has added all its parts.
    pub fn finish(&self) -> anyhow::Result<()> {
        self.document
            .as_ref()
            .and_then(Document::text)
            .map_or(Ok(()), |text| self.print_bytes(text.as_bytes()))
    }

    pub fn warn(&self, warning: impl Display) {
        // A warning that cannot be shown is no reason to withhold the result.
        let _ = writeln!(io::stderr(), "warning: {}", cells::printable(&warning.to_string()));
    }

    pub fn warn_each(&self, warnings: impl IntoIterator<Item: Display>) {
        for warning in warnings {
            self.warn(warning);
        }
    }

    pub fn print_json(&self, value: &impl serde::Serialize) -> anyhow::Result<()> {
        let mut out = self.out();
        // As an I/O error, a closed pipe is known for what it is.
        serde_json::to_writer(&mut out, value).map_err(io::Error::from)?;
        writeln!(out)?;
        Ok(out.flush()?)
    }

    /// Prints `text` as it is.
    pub fn print_bytes(&self, text: &[u8]) -> anyhow::Result<()> {
        let mut out = self.out();
        out.write_all(text)?;
        Ok(out.flush()?)
    }

    pub fn width(&self) -> u16 {
        if self.writes_document() {
            return report::PAGE_WIDTH as u16;
        }
        let terminal = io::stdout().is_terminal().then(crossterm::terminal::size).and_then(Result::ok);
        terminal.map_or(PAGE_WIDTH, |(width, _)| width.clamp(40, 160))
    }

    /// Tables are never cut to fit, since nothing here can scroll to the rest.
    pub fn print(&self, report: &Report) -> anyhow::Result<()> {
        if let Some(document) = &self.document {
            document.add(report.clone());
            return Ok(());
        }
        let lines = report.lines_with_whole_tables(self.width().into(), self.theme.ascii);
        self.print_lines(lines.into_iter().map(|line| self.theme.line(line)))
    }

    /// A document spaces its blocks itself.
    pub fn print_spaced(&self, report: Report) -> anyhow::Result<()> {
        self.print(&if self.writes_document() { report } else { report.spaced() })
    }

    /// Prints the cells that `draw` paints in `height` rows. A document has the numbers, and leaves these out.
    pub fn print_picture(&self, height: u16, draw: impl FnOnce(Rect, &mut Buffer)) -> anyhow::Result<()> {
        if self.writes_document() {
            return Ok(());
        }
        let mut buf = Buffer::empty(Rect::new(0, 0, self.width(), height));
        draw(buf.area, &mut buf);
        self.theme.finish(&mut buf);
        self.print_lines(lines_of(&buf))
    }

    fn print_lines(&self, lines: impl IntoIterator<Item = Line<'static>>) -> anyhow::Result<()> {
        let (mut out, styled) = (self.out(), io::stdout().is_terminal());
        for line in lines {
            for span in line.spans {
                let style = if styled { span.style.into_crossterm() } else { ContentStyle::new() };
                write!(out, "{}", style.apply(span.content))?;
            }
            writeln!(out)?;
        }
        Ok(out.flush()?)
    }

    /// For a printed analysis, with at most `rows` in each list.
    pub fn wording<'a>(&self, Inputs { network, findings, .. }: &'a Inputs, rows: usize) -> Wording<'a> {
        let Theme { digits, ascii, .. } = self.theme;
        Wording {
            ascii,
            width: self.width().into(),
            in_document: self.writes_document(),
            ..Wording::for_page(network, findings, rows, digits)
        }
    }

    pub fn engine(&self, inputs: &Inputs) -> Engine {
        Engine::new(inputs.network.clone(), self.config.memory_limit())
    }

    /// Puts a question to the exact engine, showing progress.
    pub fn solve<T, E: Into<anyhow::Error>>(
        &self,
        inputs: &Inputs,
        ask: impl FnOnce(&mut Conditioned) -> Result<T, E>,
    ) -> anyhow::Result<T> {
        self.solve_or(None, inputs, ask)
    }

    /// Like [`Self::solve`], for a question that has a `way_round` if it does not fit in memory.
    pub fn solve_or<T, E: Into<anyhow::Error>>(
        &self,
        way_round: Option<&str>,
        inputs: &Inputs,
        ask: impl FnOnce(&mut Conditioned) -> Result<T, E>,
    ) -> anyhow::Result<T> {
        let (Inputs { network, findings, .. }, exact) = (inputs, &mut self.engine(inputs));
        self.with_progress("Computing", |progress| {
            ask(&mut Conditioned { exact, network, findings, progress })
        })
        .map_err(|error| {
            with_advice(error, network.follows_plan(findings).then_some(FIX_DECISIONS).or(way_round))
        })
    }

    /// Builds the best plan into the network of `inputs`, for a question about its chance nodes and `asked`.
    pub fn follow_plan(&self, inputs: &mut Inputs, asked: &[NodeId]) -> anyhow::Result<()> {
        inputs.network =
            self.solve(inputs, |engine| engine.exact.under_plan(engine.findings, asked, engine.progress))?;
        Ok(())
    }

    /// Runs `work`, with a progress bar if it takes long and stderr is a terminal.
    pub fn with_progress<T>(&self, label: &'static str, work: impl FnOnce(&Progress) -> T) -> T {
        self.streaming(label, false, work)
    }

    /// Like [`Self::with_progress`], but with no bar if rows that go `to_stdout` would scroll past and tear it.
    pub fn streaming<T>(&self, label: &'static str, to_stdout: bool, work: impl FnOnce(&Progress) -> T) -> T {
        let progress = &Progress::default();
        if (to_stdout && io::stdout().is_terminal()) || !io::stderr().is_terminal() {
            return work(progress);
        }
        let (done, finished) = mpsc::channel::<()>();
        let glyphs = if self.theme.ascii { "#-" } else { "█░" };
        std::thread::scope(|scope| {
            scope.spawn(move || show_progress(label, glyphs, progress, finished));
            let _dropped_when_done = done;
            work(progress)
        })
    }
}

fn show_progress(label: &'static str, glyphs: &str, progress: &Progress, finished: mpsc::Receiver<()>) {
    const STEPS: u64 = 1000;
    let mut bar = None;
    while finished.recv_timeout(Duration::from_millis(200)) == Err(mpsc::RecvTimeoutError::Timeout) {
        let share = progress.share();
        let template =
            if share.is_some() { "{msg} {bar:30} {percent}% {elapsed}" } else { "{msg} {elapsed}" };
        let bar = bar.get_or_insert_with(|| ProgressBar::new(STEPS));
        if let Some(best) = progress.best().as_ref().filter(|best| best.log_gap > 0.0) {
            let (chance, times) = (from_log(best.log_joint, 3), from_log(best.log_gap, 2));
            bar.set_message(format!("Searching: the best so far is {chance}, within a factor of {times}"));
        } else {
            bar.set_message(label);
        }
        let style = ProgressStyle::with_template(template).expect("a fixed template");
        bar.set_style(style.progress_chars(glyphs));
        bar.set_position((share.unwrap_or(0.0) * STEPS as f64) as u64);
    }
    if let Some(bar) = bar {
        bar.finish_and_clear();
    }
}

pub fn require_force(path: &Path, is_taken: bool, force: bool) -> anyhow::Result<()> {
    ensure!(force || !is_taken, "{} already exists; add --force to replace it", path.display());
    Ok(())
}

/// The format in which a network may be written to `path`. Ask before the work, so that a refusal is quick.
pub fn network_format(path: &Path, force: bool) -> anyhow::Result<Format> {
    let format = Format::for_writing(path).map_err(|error| usage(format!("{}: {error}", path.display())))?;
    require_force(path, path.exists(), force)?;
    Ok(format)
}

pub fn write_network(path: &Path, text: &str, storage: Storage) -> anyhow::Result<()> {
    write_atomically(path, &storage.at(path).encode(text))
        .with_context(|| format!("cannot write {}", path.display()))
}
