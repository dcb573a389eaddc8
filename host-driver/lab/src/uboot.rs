//! The dialogue with U-Boot: stop it, load the image, check it and start it.

use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, Instant};

use flate2::Compression;
use flate2::write::GzEncoder;
use hyperstep_support::files::FileContext;
use hyperstep_verdict::{Event, Stage};
use miette::Result;

use crate::config::{Load, Start, Tftp};
use crate::job::Job;
use crate::terminal::Terminal;
use crate::{tftp, ymodem};

/// Ctrl-C stops the autoboot countdown like any key, and at the prompt it only prints a new prompt.
const CTRL_C: &str = "\x03";
/// A word that is typed only to see its echo. It is never entered.
const PROBE: &str = "echo";
const KEY_INTERVAL: Duration = Duration::from_millis(100);
/// The room for an arm64 Image header, below the load address.
const HEADER_BYTES: u64 = 4096;
const CRC32: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

/// Loads and starts `image` on a board that the command `restart` is restarting, and says how it was
/// started. From then on, the terminal buffers the console for the runner.
pub fn boot(terminal: &mut Terminal<'_>, restart: Option<Job>, image: &[u8]) -> Result<Start> {
    let (board, mut shell) = (terminal.board, Shell(terminal));
    shell.stop_autoboot(restart)?;
    for command in &board.entry.u_boot.setup {
        shell.run(command)?;
    }
    let (start, entry) = (shell.choose_start()?, board.load_address());
    let (address, file, command) = match start {
        Start::Go => (entry, image.to_vec(), format!("go {entry:#x}")),
        Start::Booti => {
            let address = entry - HEADER_BYTES;
            let command = format!("booti {address:#x} - ${{fdtcontroladdr}}");
            (address, with_header(image, address), command)
        }
    };
    match &board.entry.load {
        Load::Tftp(settings) => shell.tftp(settings, address, &file)?,
        Load::Ymodem { unzip: true } => {
            let above = (address + file.len() as u64).next_multiple_of(1 << 20);
            shell.ymodem(above, &gzip(&file))?;
            let output = shell.run(&format!("unzip {above:#x} {address:#x}"))?;
            shell.require(&output, &[format!("size: {} =", file.len())], "`unzip` failed")?;
        }
        Load::Card { interface, device, file: name, .. } => {
            // The card was written before it was known whether the image needs a header.
            shell.write_memory(address, &file[..file.len() - image.len()])?;
            let output = shell.run(&format!("load {interface} {device} {entry:#x} {name}"))?;
            shell.require_whole(&output, image)?;
        }
        _ => shell.ymodem(address, &file)?,
    }
    shell.verify(address, &file)?;
    for command in board.kind.firmware.after_load {
        shell.run(command)?;
    }
    shell.type_command(&command)?;
    terminal.feed(b"\n")?;
    terminal.start_buffering();
    terminal.type_slowly("\r").map(|()| start)
}

/// Puts Linux's arm64 Image header in front, such that `booti` leaves the file at `address`.
fn with_header(image: &[u8], address: u64) -> Vec<u8> {
    const BRANCH: u64 = 0x1400_0000;
    const ANYWHERE: u64 = 1 << 3;
    let (offset, size) = (address % (2 << 20), HEADER_BYTES + image.len() as u64);
    let words = [BRANCH | (HEADER_BYTES / 4), offset, size, ANYWHERE, 0, 0, 0];
    let mut file = Vec::from_iter(words.into_iter().flat_map(u64::to_le_bytes));
    file.extend(b"ARM\x64");
    file.resize(HEADER_BYTES as usize, 0);
    file.extend(image);
    file
}

fn gzip(file: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(file).and_then(|()| encoder.finish()).expect("a vector takes every write")
}

struct Shell<'t, 'a>(&'t mut Terminal<'a>);

impl Shell<'_, '_> {
    /// Presses Ctrl-C until a prompt shows and echoes a word. Other output may end like a prompt,
    /// but does not do that.
    fn stop_autoboot(&mut self, mut restart: Option<Job>) -> Result<()> {
        let (board, terminal) = (self.0.board, &mut *self.0);
        let (what, mut began) =
            (format!("U-Boot's prompt `{}`", board.prompts()[0]), Instant::now());
        let mut probe = "";
        while terminal.prompt.is_none() {
            if let Some(job) = &mut restart {
                began = Instant::now();
                if job.is_done()? {
                    restart = None;
                }
            }
            terminal.check_timeout(&what, began, board.boot_timeout())?;
            terminal.type_slowly(&format!("{}{CTRL_C}{probe}", board.entry.u_boot.interrupt))?;
            let typed = Instant::now();
            while typed.elapsed() < KEY_INTERVAL {
                terminal.listen()?;
            }
            // A prompt that shows before the restart has ended may be the last boot's.
            if restart.is_none() && terminal.is_at_prompt() {
                probe = PROBE;
            } else if !probe.is_empty() {
                terminal.prompt = terminal.prompt_before(PROBE);
            }
        }
        terminal.line.reconnects = false;
        terminal.type_slowly(CTRL_C)
    }

    /// The user's choice, or else the board's. A U-Boot that lacks `booti` can only try `go`.
    fn choose_start(&mut self) -> Result<Start> {
        let board = self.0.board;
        Ok(match board.entry.u_boot.start {
            Some(start) => start,
            None if board.kind.firmware.needs_booti && self.says("help booti", "booti - ")? => {
                Start::Booti
            }
            None => Start::Go,
        })
    }

    fn says(&mut self, command: &str, words: &str) -> Result<bool> {
        Ok(self.run(command)?.iter().any(|line| line.contains(words)))
    }

    /// Writes a few words among many zeros.
    fn write_memory(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        let words = bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
        if !bytes.is_empty() {
            self.run(&format!("mw.l {address:#x} 0 {:#x}", words.len()))?;
        }
        for (address, word) in (address..).step_by(4).zip(words).filter(|(_, word)| *word != 0) {
            self.run(&format!("mw.l {address:#x} {word:#x}"))?;
        }
        Ok(())
    }

    /// Collects lines until `is_over` holds. It is passed the most recent lines.
    fn wait(
        &mut self,
        what: &str,
        limit: Duration,
        is_over: impl Fn(&Terminal<'_>, &[String]) -> bool,
    ) -> Result<Vec<String>> {
        const KEPT: usize = 64;
        let (began, mut output) = (Instant::now(), Vec::new());
        while !is_over(self.0, &output) {
            self.0.check_timeout(what, began, limit)?;
            let lines = self.0.listen()?;
            if lines.iter().any(|line| Event::parse(line) == Event::Boot(Stage::Firmware)) {
                return Err(self.0.failure(format_args!("the board rebooted before {what}")));
            }
            output.drain(..output.len().saturating_sub(KEPT));
            output.extend(lines);
        }
        Ok(output)
    }

    /// Types a command without the Enter, and waits for its echo, so that a command that arrived
    /// damaged is never run. The echo also shows that every earlier key has been answered.
    fn type_command(&mut self, command: &str) -> Result<()> {
        self.0.type_slowly(command)?;
        let (what, limit) = (format!("the echo of `{command}`"), self.0.board.boot_timeout());
        let end = &command[command.len().saturating_sub(256)..];
        self.wait(&what, limit, |terminal, _| terminal.screen.unfinished().ends_with(end)).map(drop)
    }

    fn finish(&mut self, command: &str) -> Result<Vec<String>> {
        let (what, limit) = (format!("the end of `{command}`"), self.0.board.command_timeout());
        self.wait(&what, limit, |terminal, output| !output.is_empty() && terminal.is_at_prompt())
    }

    fn run(&mut self, command: &str) -> Result<Vec<String>> {
        self.type_command(command)?;
        self.0.type_slowly("\r")?;
        self.finish(command)
    }

    fn tftp(&mut self, settings: &Tftp, address: u64, file: &[u8]) -> Result<()> {
        // A random name, so that no server can have an old file of that name.
        let name = format!("hyperstep-{:08x}.img", fastrand::u32(..));
        match settings.board_ip {
            Some(ip) => _ = self.run(&format!("setenv ipaddr {ip}"))?,
            None => self.ensure_address()?,
        }
        // The server is named with the file, since lwIP prefers the one that DHCP gave to `serverip`.
        let server_ip = settings.server_ip.or(settings.listen.map(|listen| *listen.ip()));
        let at = server_ip.map(|ip| format!("{ip}:")).unwrap_or_default();
        if let Some(listen) = settings.listen {
            let server = tftp::Server::bind(listen)?;
            // U-Boot's older network stack takes the port from a variable, and then asks for the
            // file `PORT:NAME`. lwIP takes it from there, and asks for `NAME`.
            let mut names = vec![name.clone()];
            if server.port() != tftp::PORT {
                self.run(&format!("setenv tftpdstp {}", server.port()))?;
                names.insert(0, format!("{}:{name}", server.port()));
            }
            let load = format!("tftpboot {address:#x} {at}{}", names[0]);
            let output = server.serve_during(&names, file, || self.run(&load))?;
            return self.require_whole(&output, file);
        }
        let folder = self.0.board.folder.join(settings.folder.as_ref().expect("it was checked"));
        let mut copy = tempfile::Builder::new();
        let mut copy =
            copy.prefix(&name).rand_bytes(0).tempfile_in(&folder).about("write in", &folder)?;
        copy.write_all(file).about("write in", &folder)?;
        // The server runs as another user.
        copy.as_file().set_permissions(Permissions::from_mode(0o644)).about("write in", &folder)?;
        let output = self.run(&format!("tftpboot {address:#x} {at}{name}"))?;
        self.require_whole(&output, file)
    }

    /// Asks DHCP for the board's address, unless it has one.
    fn ensure_address(&mut self) -> Result<()> {
        if !self.says("printenv ipaddr", "not defined")? {
            return Ok(());
        }
        self.run("setenv autoload no")?;
        let cause = "the board has no address, and `dhcp` gave it none: set `board-ip` in `load`";
        let output = self.run("dhcp")?;
        self.require(&output, &["bound to address".to_owned()], cause)
    }

    fn ymodem(&mut self, address: u64, file: &[u8]) -> Result<()> {
        let command = format!("loady {address:#x}");
        self.type_command(&command)?;
        self.0.type_slowly("\r")?;
        let is_ready = |terminal: &Terminal<'_>| terminal.screen.unfinished().ends_with('C');
        self.wait(
            "`loady` to ask for the image",
            self.0.board.boot_timeout(),
            |terminal, output| {
                !output.is_empty() && (is_ready(terminal) || terminal.is_at_prompt())
            },
        )?;
        if !is_ready(self.0) {
            return Err(self.0.failure("U-Boot refused `loady`"));
        }
        let rest = ymodem::send(&mut self.0.line, file)
            .map_err(|why| self.0.failure(format_args!("the YMODEM transfer failed: {why}")))?;
        let mut output = self.0.feed(&[b"\n", &rest[..]].concat())?;
        if !self.0.is_at_prompt() {
            output.extend(self.finish(&command)?);
        }
        self.require_whole(&output, file)
    }

    /// Fails with `cause` unless the output contains one of `answers`. The output has to be checked
    /// because not every U-Boot's shell has an exit status.
    fn require(&self, output: &[String], answers: &[String], cause: &str) -> Result<()> {
        let is_answer = |line: &String| answers.iter().any(|answer| line.contains(answer));
        if output.iter().any(is_answer) { Ok(()) } else { Err(self.0.failure(cause)) }
    }

    fn require_whole(&self, output: &[String], file: &[u8]) -> Result<()> {
        let (size, way) = (file.len(), self.0.board.load_method());
        let answers = [
            format!("Bytes transferred = {size} ("),
            format!("= {size} Bytes"),
            format!("{size} bytes read"),
        ];
        let cause = format!("the {way} transfer failed: U-Boot did not report all {size} bytes");
        self.require(output, &answers, &cause)
    }

    /// Checks the CRC-32 of what was loaded, since the board's memory may still hold an older
    /// image.
    fn verify(&mut self, address: u64, file: &[u8]) -> Result<()> {
        let sum = format!("{:08x}", CRC32.checksum(file));
        let output = self.run(&format!("crc32 {address:#x} {:#x}", file.len()))?;
        let cause = format!("the board holds an old or damaged image: its CRC-32 is not {sum}");
        // Some U-Boots lack `crc32`. That is accepted, since the run's ID exposes an old image, and
        // an image from a card checks by itself that it is whole.
        self.require(&output, &[format!("==> {sum}"), "Unknown command".to_owned()], &cause)
    }
}
