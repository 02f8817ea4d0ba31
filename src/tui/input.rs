//! Reading the terminal. Over a slow link `Esc` often arrives together with the next key, and the pair
//! then reads as something else.

use std::io;
use std::time::Duration;

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers, MouseEventKind};

/// Waits for the next event, and gives it with any others that had to be read to make sense of it.
pub fn read() -> io::Result<Vec<Event>> {
    let first = loop {
        match event::read()? {
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::Moved => {}
            Event::Key(key) if cfg!(windows) => break Event::Key(without_alt_gr(key)),
            event => break event,
        }
    };
    // `Esc` takes the escape that begins an arrow, and leaves the rest as if `[A` had been typed.
    let mut events = vec![first];
    for expected in [KeyCode::Esc, KeyCode::Char('[')] {
        if events.last() != Some(&Event::Key(expected.into())) || !event::poll(Duration::ZERO)? {
            return Ok(events);
        }
        events.push(event::read()?);
    }
    let arrow = match events[2].as_key_event().map(|key| key.code) {
        Some(KeyCode::Char('A')) => KeyCode::Up,
        Some(KeyCode::Char('B')) => KeyCode::Down,
        Some(KeyCode::Char('C')) => KeyCode::Right,
        Some(KeyCode::Char('D')) => KeyCode::Left,
        _ => return Ok(events),
    };
    Ok([KeyCode::Esc, arrow].map(|code| Event::Key(code.into())).into())
}

/// Windows reports AltGr, which types `[` and `@` on many keyboards, as Ctrl and Alt.
fn without_alt_gr(mut key: KeyEvent) -> KeyEvent {
    let alt_gr = KeyModifiers::CONTROL | KeyModifiers::ALT;
    if key.modifiers.contains(alt_gr) && key.code.as_char().is_some_and(|c| !c.is_ascii_alphanumeric()) {
        key.modifiers -= alt_gr;
    }
    key
}

/// The key that followed `Esc`, if `key` is how a terminal would send that pair. While the user is
/// `typing`, the Alt keys that move and delete by words are taken as meant.
pub fn after_escape(key: KeyEvent, typing: bool) -> Option<KeyEvent> {
    let is_pair = match key.code {
        KeyCode::Char('b' | 'f' | 'd') | KeyCode::Backspace => !typing,
        KeyCode::Char(_) | KeyCode::Enter | KeyCode::Tab => true,
        _ => false,
    };
    (is_pair && key.modifiers.contains(KeyModifiers::ALT))
        .then(|| KeyEvent::new(key.code, key.modifiers - KeyModifiers::ALT))
}

/// The key that `key` stands for on terminals that send Backspace as Ctrl-H, or Enter as a line feed.
pub fn control_alias(key: KeyEvent) -> Option<KeyCode> {
    match (key.code, key.modifiers) {
        (KeyCode::Char('h'), KeyModifiers::CONTROL) => Some(KeyCode::Backspace),
        (KeyCode::Char('j'), KeyModifiers::CONTROL) => Some(KeyCode::Enter),
        _ => None,
    }
}
