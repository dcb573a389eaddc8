//! A pseudo-terminal and a power switch, with whatever plays the board behind them.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, OptionalActions};

use crate::support::Project;

pub struct Rig {
    switch: PathBuf,
    is_over: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

/// The board's side.
pub struct Wire {
    pub folder: PathBuf,
    link: PathBuf,
    switch: PathBuf,
    is_over: Arc<AtomicBool>,
    /// The board's end, and a hold on the other, without which a terminal hangs up.
    ends: Option<(File, Option<File>)>,
    /// What the switch's file held when the board came on.
    seen: String,
}

fn history(switch: &Path) -> String {
    fs::read_to_string(switch).unwrap_or_default()
}

impl Rig {
    /// `board` runs each time that the power comes on.
    pub fn new(project: &Project, name: &str, board: impl Fn(&mut Wire) + Send + 'static) -> Self {
        Self::prepared(project, name, Wire::plug, board)
    }

    pub fn prepared(
        project: &Project,
        name: &str,
        prepare: impl FnOnce(&mut Wire),
        board: impl Fn(&mut Wire) + Send + 'static,
    ) -> Self {
        let (folder, is_over) = (project.root().to_owned(), Arc::<AtomicBool>::default());
        let [link, switch] = ["tty", "switch"].map(|end| folder.join(format!("{name}.{end}")));
        let mut wire = Wire {
            folder,
            link,
            switch: switch.clone(),
            is_over: Arc::clone(&is_over),
            ends: None,
            seen: String::new(),
        };
        prepare(&mut wire);
        let thread = thread::spawn(move || {
            while !wire.is_over.load(Ordering::Relaxed) {
                let now = history(&wire.switch);
                if now != wire.seen && now.ends_with("on\n") {
                    wire.seen = now;
                    board(&mut wire);
                }
                thread::sleep(Duration::from_millis(5));
            }
        });
        Self { switch, is_over, thread: Some(thread) }
    }

    /// Every position that the switch was put in.
    pub fn switched(&self) -> String {
        history(&self.switch).trim().replace('\n', " ")
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::Relaxed);
        let ended = self.thread.take().unwrap().join();
        assert!(ended.is_ok() || thread::panicking(), "the board panicked");
    }
}

impl Wire {
    pub fn plug(&mut self) {
        let near =
            pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
        pty::unlockpt(&near).unwrap();
        let path = pty::ptsname(&near, Vec::new()).unwrap().into_string().unwrap();
        let flags = OpenptFlags::NOCTTY.bits() as i32;
        let far = File::options().read(true).write(true).custom_flags(flags).open(&path).unwrap();
        let mut modes = termios::tcgetattr(&far).unwrap();
        modes.make_raw();
        termios::tcsetattr(&far, OptionalActions::Now, &modes).unwrap();
        symlink(path, &self.link).unwrap();
        self.ends = Some((near.into(), Some(far)));
    }

    pub fn connect(&mut self, socket: impl Into<OwnedFd>) {
        self.ends = Some((socket.into().into(), None));
    }

    pub fn unplug(&mut self) {
        fs::remove_file(&self.link).unwrap();
        self.ends = None;
    }

    pub fn end(&self) -> &File {
        &self.ends.as_ref().unwrap().0
    }

    /// A driver that has hung up is the test's to notice.
    pub fn say(&self, bytes: impl AsRef<[u8]>) {
        _ = self.end().write_all(bytes.as_ref());
    }

    /// The next bytes, until the power goes.
    pub fn hear(&self) -> Option<Vec<u8>> {
        while !self.is_over.load(Ordering::Relaxed) && history(&self.switch) == self.seen {
            let moment = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };
            if poll(&mut [PollFd::new(self.end(), PollFlags::IN)], Some(&moment)) == Ok(1) {
                let mut chunk = [0; 4096];
                let len = self.end().read(&mut chunk).ok().filter(|len| *len > 0)?;
                return Some(chunk[..len].to_vec());
            }
        }
        None
    }
}

/// QEMU's `virt` machine, with its UART on pipes.
pub struct Qemu(pub Child);

impl Qemu {
    pub fn start(folder: &Path, args: &[&str]) -> Self {
        let mut qemu = Command::new("qemu-system-aarch64");
        qemu.args(["-machine", "virt,virtualization=on", "-cpu", "cortex-a53", "-m", "2G"])
            .args(["-nodefaults", "-display", "none", "-serial", "stdio"])
            .args(args)
            .current_dir(folder);
        Self(qemu.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap())
    }

    /// Joins its UART to the wire, until the power goes.
    pub fn connect(mut self, wire: &Wire) {
        let (mut input, mut output) = (self.0.stdin.take().unwrap(), self.0.stdout.take().unwrap());
        let (mut end, mut chunk) = (wire.end().try_clone().unwrap(), [0; 4096]);
        std::thread::spawn(move || {
            while let Ok(len @ 1..) = output.read(&mut chunk)
                && end.write_all(&chunk[..len]).is_ok()
            {}
        });
        while let Some(bytes) = wire.hear() {
            input.write_all(&bytes).unwrap();
        }
    }
}

impl Drop for Qemu {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
