//! A pipe that is read on a thread of its own, so that its reader can tell when the next read would have to wait.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long after its first bytes a pipe is waited for, since more rows show a table's layout better.
const PATIENCE: Duration = Duration::from_millis(200);
const BLOCK_BYTES: usize = 1 << 16;

/// Copies read from the same stream.
#[derive(Clone)]
pub struct Pipe(Arc<Mutex<Blocks>>);

struct Blocks {
    receiver: Receiver<io::Result<Vec<u8>>>,
    /// Received to see if it had come, and not yet read.
    next: Option<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
    started: Option<Instant>,
}

impl Pipe {
    pub fn new(mut source: impl Read + Send + 'static) -> Self {
        let (sender, receiver) = mpsc::sync_channel(4);
        std::thread::spawn(move || {
            loop {
                let mut block = vec![0; BLOCK_BYTES];
                let read = source.read(&mut block).map(|length| block[..length].to_vec());
                if read.as_ref().is_ok_and(Vec::is_empty) || sender.send(read).is_err() {
                    break;
                }
            }
        });
        Self(Arc::new(Mutex::new(Blocks { receiver, next: None, current: Cursor::default(), started: None })))
    }

    fn blocks(&self) -> MutexGuard<'_, Blocks> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether it is still open, and has nothing more for now.
    pub fn is_dry(&self) -> bool {
        let blocks = &mut *self.blocks();
        if blocks.next.is_some() || blocks.current.position() < blocks.current.get_ref().len() as u64 {
            return false;
        }
        let patience = PATIENCE.saturating_sub(blocks.started.get_or_insert_with(Instant::now).elapsed());
        let received = blocks.receiver.recv_timeout(patience).map(|block| blocks.next = Some(block));
        received == Err(RecvTimeoutError::Timeout)
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let blocks = &mut *self.blocks();
        if blocks.current.position() == blocks.current.get_ref().len() as u64
            && let Some(block) = blocks.next.take().or_else(|| blocks.receiver.recv().ok())
        {
            blocks.current = Cursor::new(block?);
        }
        blocks.current.read(buffer)
    }
}

/// Adds `wanted` bytes of `source` to `bytes` or, if it draws on a `pipe`, those that are ready. Tells whether it has ended.
pub fn read_ready(
    source: &mut dyn Read,
    pipe: Option<&Pipe>,
    wanted: usize,
    bytes: &mut Vec<u8>,
) -> io::Result<bool> {
    bytes.reserve(wanted);
    let Some(pipe) = pipe else { return Ok(source.take(wanted as u64).read_to_end(bytes)? < wanted) };
    let (mut block, enough) = ([0; 1 << 14], bytes.len() + wanted);
    loop {
        let length = source.read(&mut block)?;
        bytes.extend(&block[..length]);
        if length == 0 || bytes.len() >= enough || pipe.is_dry() {
            return Ok(length == 0);
        }
    }
}
