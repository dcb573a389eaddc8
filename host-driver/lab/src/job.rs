//! One of the user's commands, which runs while the console is being read.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use miette::{IntoDiagnostic, Result, WrapErr, bail};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::config::{Argv, LabBoard};
use crate::screen::Screen;

/// How many bytes from the end of the command's output are read for an error message.
const TAIL: u64 = 2048;

pub struct Job {
    title: String,
    child: Child,
    output: File,
    limit: Duration,
    started: Instant,
}

impl Job {
    /// Starts a command. `role` is its key in the board's table, such as `power-on`.
    pub fn start(board: &LabBoard, role: &str, Argv(words): &Argv) -> Result<Self> {
        let title = format!("the {role} command `{}`", shell_words::join(words));
        let program = &words[0];
        let program =
            if program.contains('/') { board.folder.join(program) } else { program.into() };
        let output = tempfile::tempfile().into_diagnostic()?;
        // The command gets its own process group, so that it can be killed with its children, and
        // so that a second Ctrl-C cannot cut the power-off short.
        let child = Command::new(program)
            .args(&words[1..])
            .current_dir(&board.folder)
            .process_group(0)
            .stdin(Stdio::null())
            .stdout(output.try_clone().into_diagnostic()?)
            .stderr(output.try_clone().into_diagnostic()?)
            .spawn()
            .into_diagnostic()
            .wrap_err_with(|| format!("cannot run {title}"))?;
        Ok(Self { title, child, output, limit: board.command_timeout(), started: Instant::now() })
    }

    /// Whether the command has succeeded yet. It is an error if it has failed or run out of time.
    pub fn is_done(&mut self) -> Result<bool> {
        let how = match self.child.try_wait().into_diagnostic()? {
            Some(status) if status.success() => return Ok(true),
            Some(status) => format!("failed ({status})"),
            None if self.started.elapsed() < self.limit => return Ok(false),
            None => format!("did not end within {} s", self.limit.as_secs()),
        };
        bail!("{} {how}; {}", self.title, self.last_lines())
    }

    /// Waits for the command to end, even in a run that was interrupted.
    pub fn finish(mut self) -> Result<()> {
        while !self.is_done()? {
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(())
    }

    fn last_lines(&self) -> String {
        let len = self.output.metadata().map_or(0, |file| file.len());
        let mut tail = vec![0; len.min(TAIL) as usize];
        _ = self.output.read_exact_at(&mut tail, len.saturating_sub(TAIL));
        let mut screen = Screen::default();
        screen.push(&tail);
        screen.last_lines()
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
            _ = self.child.wait();
        }
    }
}
