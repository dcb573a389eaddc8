//! One boot of a lab's board, from taking its port to switching it off.

use std::fs::File;
use std::time::Instant;

use hyperstep_runner::{Console, Received};
use hyperstep_support::{Context, Deferral, files};
use hyperstep_verdict::{Event, Fault, Origin, Stage};
use miette::{IntoDiagnostic, Result};
use tempfile::TempDir;

use crate::config::{Argv, LabBoard, Load, Start};
use crate::job::Job;
use crate::power::Power;
use crate::terminal::Terminal;
use crate::uboot;

pub struct Session<'a> {
    // Fields drop in order, so the board is switched off while its port is still held.
    power: Power<'a>,
    terminal: Terminal<'a>,
    /// The bytes that arrived while waiting for the image's first result.
    first_bytes: Vec<u8>,
    _deferral: Deferral,
}

impl<'a> Session<'a> {
    /// Boots the board, and returns once the image has printed a result or a fault.
    pub fn begin(board: &'a LabBoard, image: &[u8], log: &File, cx: &Context) -> Result<Self> {
        cx.interrupt.catch_hangups();
        let _deferral = cx.interrupt.defer();
        cx.interrupt.check()?;
        let terminal = Terminal::open(board, log, &cx.interrupt)?;
        let mut session = Self {
            power: Power::take(&terminal, &cx.printer),
            terminal,
            first_bytes: Vec::new(),
            _deferral,
        };
        let Self { power, terminal, .. } = &mut session;
        board.limits().iter().for_each(|limit| cx.printer.status("Note", limit));
        cx.printer.status(
            "Loading",
            format_args!("{} bytes into {} by {}", image.len(), board.name, board.load_method()),
        );
        power.prepare(terminal)?;
        match &board.entry.load {
            Load::Command { run, before_power } => {
                session.load_by_command(run, *before_power, image)?;
            }
            Load::Tftp(_) | Load::Ymodem { .. } | Load::Card { .. } => {
                if let Load::Card { run, .. } = &board.entry.load {
                    let (job, _file) = start_loading(board, run, image)?;
                    terminal.wait_for(job)?;
                }
                let restart = power.restart(terminal)?;
                let start = uboot::boot(terminal, restart, image)?;
                session.await_image(Vec::new(), Some(start))?;
            }
        }
        Ok(session)
    }

    fn load_by_command(&mut self, run: &Argv, is_first: bool, image: &[u8]) -> Result<()> {
        let Self { power, terminal, .. } = self;
        let (board, mut _file) = (terminal.board, None);
        let mut load = || {
            let (job, file) = start_loading(board, run, image)?;
            _file = Some(file);
            Ok::<_, miette::Report>(job)
        };
        let last = if is_first {
            terminal.wait_for(load()?)?;
            power.restart(terminal)?
        } else {
            if let Some(restart) = power.restart(terminal)? {
                terminal.wait_for(restart)?;
            }
            terminal.drain()?;
            Some(load()?)
        };
        terminal.start_buffering();
        let lines = last.map(|job| terminal.wait_for(job)).transpose()?;
        self.await_image(lines.unwrap_or_default(), None)
    }

    /// `start` is how U-Boot has just started the image, if it has.
    fn await_image(&mut self, mut lines: Vec<String>, start: Option<Start>) -> Result<()> {
        let (terminal, began, is_past_firmware) =
            (&mut self.terminal, Instant::now(), start.is_some());
        terminal.mark_start();
        let what = if start == Some(Start::Go) {
            "the image's first result (where U-Boot's `go` hangs, set `u-boot.start = \"booti\"`)"
        } else {
            "the image's first result"
        };
        loop {
            for line in lines {
                match Event::parse(&line) {
                    Event::Boot(Stage::Firmware) if is_past_firmware => {
                        return Err(terminal.failure("the board rebooted as the image started"));
                    }
                    Event::Boot(_) | Event::Other(_) | Event::Log { .. } | Event::Data(_) => {}
                    // Keep waiting: the firmware next restarts or shows its prompt, which gives a
                    // clearer error.
                    Event::Fault(Fault { origin: Origin::Firmware, .. }) => {}
                    _ => {
                        terminal.line.reconnects = false;
                        self.first_bytes = terminal.take_buffered();
                        return Ok(());
                    }
                }
            }
            if terminal.is_stuck_at_prompt() {
                return Err(terminal.failure("the board is stuck at U-Boot's prompt"));
            }
            terminal.check_timeout(what, began, terminal.board.boot_timeout())?;
            lines = terminal.listen()?;
        }
    }
}

/// Starts the user's command that loads an image. The image's file lasts as long as the folder.
fn start_loading(board: &LabBoard, run: &Argv, image: &[u8]) -> Result<(Job, TempDir)> {
    let folder = tempfile::tempdir().into_diagnostic()?;
    let (file, address) = (folder.path().join("loader.img"), board.load_address());
    files::write(&file, image)?;
    let fill = |word: &String| {
        word.replace("{address}", &format!("{address:#x}"))
            .replace("{image}", &file.to_string_lossy())
    };
    Ok((Job::start(board, "load", &Argv(run.0.iter().map(fill).collect()))?, folder))
}

impl Console for Session<'_> {
    fn receive(&mut self, deadline: Instant) -> Received {
        let lost =
            |cause: miette::Report| Received::End { is_clean: false, cause: cause.to_string() };
        let mut bytes = std::mem::take(&mut self.first_bytes);
        while bytes.is_empty() {
            if let Err(cause) = self.terminal.listen() {
                return lost(cause);
            }
            bytes = self.terminal.take_buffered();
            if self.terminal.is_stuck_at_prompt() {
                return lost(self.terminal.failure("the board fell back to U-Boot's prompt"));
            }
            if bytes.is_empty() && Instant::now() > deadline {
                return Received::Nothing;
            }
        }
        Received::Bytes(bytes)
    }

    fn send(&mut self, text: &str) -> Result<()> {
        self.terminal.type_slowly(text)
    }

    fn last_lines(&self) -> Option<String> {
        Some(self.terminal.screen.last_lines())
    }

    fn close(&mut self) -> Result<()> {
        self.power.off()
    }
}
