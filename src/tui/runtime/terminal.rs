//! The one guard that takes the terminal over and always gives it back.

use std::io::{self, BufWriter, Stdout, Write};
use std::mem::ManuallyDrop;
use std::{panic, thread};

use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, queue};
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;

type Terminal = ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>;

pub struct Guard {
    /// Its own drop prints when the terminal has gone, and printing would then panic.
    terminal: ManuallyDrop<Terminal>,
    mouse: bool,
}

impl Guard {
    pub fn take(mouse: bool) -> io::Result<Self> {
        let (report, owner) = (panic::take_hook(), thread::current().id());
        // A worker's panic is caught and shown on the screen, which goes on working.
        panic::set_hook(Box::new(move |info| {
            if thread::current().id() == owner {
                restore();
                report(info);
            }
        }));
        // One write for each frame, so that a slow link never shows half of one.
        let terminal = Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout())))?;
        let guard = Self { terminal: ManuallyDrop::new(terminal), mouse };
        guard.enter()?;
        Ok(guard)
    }

    fn enter(&self) -> io::Result<()> {
        terminal::enable_raw_mode()?;
        let mut out = io::stdout();
        queue!(out, EnterAlternateScreen, Clear(ClearType::All), EnableBracketedPaste)?;
        if self.mouse {
            queue!(out, EnableMouseCapture)?;
        }
        out.flush()
    }

    pub fn draw(&mut self, render: impl FnOnce(&mut Buffer)) -> io::Result<()> {
        self.terminal.draw(|frame| render(frame.buffer_mut())).map(drop)
    }

    /// Gives the terminal back for as long as `borrower` runs.
    pub fn lend(&mut self, borrower: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
        restore();
        borrower()?;
        self.enter()?;
        // The screen is blank again, so the next frame must not be drawn as a difference from the last.
        self.terminal.swap_buffers();
        Ok(())
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        restore();
    }
}

/// Errors are ignored: they mean that the terminal has gone, and there is nothing left to restore.
fn restore() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        let _ = execute!(
            io::stdout(),
            DisableMouseCapture,
            DisableBracketedPaste,
            LeaveAlternateScreen,
            cursor::Show
        );
        let _ = terminal::disable_raw_mode();
    }
}
