//! QEMU with two consoles: a private one for the controller, and the board's UART for all else.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::{Duration, Instant};

use hyperstep_supervisor::qemu::CONSOLE_BUS;
use hyperstep_support::files::FileContext;
use hyperstep_verdict::Lines;
use miette::Result;

use crate::process::Process;
use crate::station::{Console, Received};

/// QEMU's arguments for a private console on its standard streams, and a UART that goes to a file.
pub fn arguments(uart: &str) -> [String; 10] {
    [
        "-chardev",
        &format!("file,id=uart,append=on,path={uart}"),
        "-serial",
        "chardev:uart",
        "-chardev",
        "stdio,id=results",
        "-device",
        &format!("virtio-serial-device,bus={CONSOLE_BUS},max_ports=1"),
        "-device",
        "virtconsole,chardev=results",
    ]
    .map(str::to_owned)
}

/// The private console. Until the controller starts, it also yields what the UART has: no domain has
/// run by then, and a failed boot shows only there.
pub struct Split {
    process: Process,
    uart: File,
    has_started: bool,
}

impl Split {
    /// Creates the UART's file, and then starts QEMU.
    pub fn start(uart: &Path, qemu: impl FnOnce() -> Result<Process>) -> Result<Self> {
        File::create(uart).about("create", uart)?;
        Ok(Self {
            uart: File::open(uart).about("read", uart)?,
            process: qemu()?,
            has_started: false,
        })
    }
}

fn read_new(mut uart: &File) -> Vec<u8> {
    let mut bytes = Vec::new();
    uart.read_to_end(&mut bytes).expect("the driver can read its own file");
    bytes
}

impl Console for Split {
    fn receive(&mut self, deadline: Instant) -> Received {
        let received = self.process.receive(deadline);
        if self.has_started {
            return received;
        }
        let boot = read_new(&self.uart);
        match received {
            Received::Bytes(bytes) => {
                self.has_started = true;
                Received::Bytes([&boot[..], b"\n", &bytes].concat())
            }
            other if boot.is_empty() => other,
            _ => Received::Bytes(boot),
        }
    }

    fn send(&mut self, text: &str) -> Result<()> {
        self.process.send(text)
    }

    fn take_uart(&mut self) -> Option<Vec<u8>> {
        Some(read_new(&self.uart))
    }

    fn time_starved(&self) -> Duration {
        self.process.time_starved()
    }

    fn last_lines(&self) -> Option<String> {
        let lines = Lines::default().push(&read_new(&self.uart));
        let last = &lines[lines.len().saturating_sub(5)..];
        (!last.is_empty()).then(|| format!("the UART last showed {last:?}"))
    }
}
