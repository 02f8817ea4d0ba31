//! The real binary in a pseudo-terminal. Tests wait for text and never sleep.

use std::io::{Read, Write};
use std::num::NonZero;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, ExitStatus, MasterPty, PtySize};

use super::sandbox::{BINARY, HOME_VARIABLES, Sandbox};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    emulator: vt100::Parser,
}

impl Terminal {
    pub fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        Self::start_with(sandbox, arguments, &[])
    }

    pub fn start_with(sandbox: &Sandbox, arguments: &str, environment: &[(&str, &str)]) -> Self {
        Self::run(BINARY, sandbox, arguments, environment)
    }

    /// Runs `script` in a shell with job control, where `$BAYESCOPE` is the binary.
    pub fn start_script(sandbox: &Sandbox, script: &str) -> Self {
        Self::run("sh", sandbox, &shell_words::join(["-mc", script]), &[("BAYESCOPE", BINARY)])
    }

    fn run(program: &str, sandbox: &Sandbox, arguments: &str, environment: &[(&str, &str)]) -> Self {
        let pair = portable_pty::native_pty_system()
            .openpty(PtySize { rows: 24, cols: 80, ..PtySize::default() })
            .unwrap();
        let mut command = CommandBuilder::new(program);
        command.args(shell_words::split(arguments).unwrap());
        command.cwd(sandbox.root());
        command.env_remove("NO_COLOR");
        command.env("LC_ALL", "C.UTF-8");
        HOME_VARIABLES.iter().for_each(|variable| command.env(variable, sandbox.root()));
        environment.iter().for_each(|(variable, value)| command.env(variable, value));
        let child = pair.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) = (pair.master.try_clone_reader().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut chunk) {
                let _ = sender.send(chunk[..length].to_vec());
            }
        });
        let keyboard = pair.master.take_writer().unwrap();
        Self {
            child,
            master: pair.master,
            keyboard,
            output,
            emulator: vt100::Parser::new(cells(24), cells(80), 0),
        }
    }

    /// Sends bytes as a keyboard would: `\r` is Enter and `\x13` is Ctrl-S.
    pub fn send(&mut self, bytes: &str) -> &mut Self {
        self.keyboard.write_all(bytes.as_bytes()).unwrap();
        self
    }

    pub fn resize(&mut self, cols: u16, rows: u16) -> &mut Self {
        self.emulator.set_size(cells(rows), cells(cols));
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
        self
    }

    /// `name` is as `kill` takes it: `TERM`, `HUP`.
    pub fn signal(&mut self, name: &str) -> &mut Self {
        let kill = format!("kill -{name} {}", self.child.process_id().unwrap());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        self
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.emulator.screen()
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) -> &mut Self {
        self.wait_until(text, |screen| screen.contents().contains(text))
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, holds: impl Fn(&vt100::Screen) -> bool) -> &mut Self {
        while !holds(self.screen()) {
            match self.output.recv_timeout(PATIENCE) {
                Ok(bytes) => self.emulator.process(&bytes),
                Err(_) => panic!("never saw {what:?} on:\n{}", self.screen().contents()),
            }
        }
        self
    }

    /// Waits for the program to end, and asserts that it left the terminal as it found it.
    #[track_caller]
    pub fn finish(&mut self) -> ExitStatus {
        while let Ok(bytes) = self.output.recv_timeout(PATIENCE) {
            self.emulator.process(&bytes);
        }
        assert!(is_restored(self.screen()), "the terminal was left changed:\n{}", self.screen().contents());
        let modes = format!("{:?}", self.master.get_termios().unwrap().local_flags);
        assert!(modes.contains("ICANON"), "the terminal was left raw: {modes}");
        self.child.wait().unwrap()
    }
}

fn cells(count: u16) -> NonZero<u16> {
    NonZero::new(count).unwrap()
}

pub fn is_restored(screen: &vt100::Screen) -> bool {
    !screen.alternate_screen()
        && !screen.hide_cursor()
        && !screen.bracketed_paste()
        && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // It has usually ended already.
        let _ = self.child.kill();
    }
}
