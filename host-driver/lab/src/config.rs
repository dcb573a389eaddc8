//! The `[boards.NAME]` tables, of the project and of the user.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddrV4};
use std::num::{NonZeroU16, NonZeroU32};
use std::path::{Path, PathBuf};
use std::time::Duration;

use hyperstep_board::boards::{BOARDS, Board, STOCK};
use hyperstep_support::Inputs;
use hyperstep_support::files::{parse_versioned, read_text};
use hyperstep_text::suggest;
use miette::{Result, bail, ensure, miette};
use serde::Deserialize;

use crate::line::{Port, UsbId};

const VERSION: u32 = 1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct UserFile {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    boards: BTreeMap<String, Entry>,
}

/// One table, as it was written.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Entry {
    kind: String,
    pub(crate) emulated: Option<bool>,
    serial: Option<PathBuf>,
    usb: Option<UsbId>,
    tcp: Option<String>,
    baud: Option<NonZeroU32>,
    pub(crate) power_on: Option<Argv>,
    pub(crate) power_off: Option<Argv>,
    pub(crate) reset: Option<Argv>,
    off_ms: Option<u16>,
    pace_ms: Option<u8>,
    boot_timeout: Option<NonZeroU16>,
    command_timeout: Option<NonZeroU16>,
    pub(crate) load: Load,
    load_address: Option<u64>,
    #[serde(default)]
    pub(crate) u_boot: UBoot,
}

/// A program and its arguments.
#[derive(Clone, Deserialize)]
#[serde(try_from = "toml::Value")]
pub struct Argv(pub Vec<String>);

impl TryFrom<toml::Value> for Argv {
    type Error = &'static str;

    fn try_from(value: toml::Value) -> Result<Self, Self::Error> {
        let words = value.try_into::<Vec<String>>().ok().filter(|words| !words.is_empty());
        words.map(Self).ok_or("a command is a list of a program and its arguments: no shell runs")
    }
}

#[derive(Clone, Deserialize)]
#[serde(tag = "by", deny_unknown_fields, rename_all = "lowercase")]
#[serde(rename_all_fields = "kebab-case")]
pub enum Load {
    Tftp(Tftp),
    Ymodem {
        #[serde(default)]
        unzip: bool,
    },
    Command {
        run: Argv,
        #[serde(default)]
        before_power: bool,
    },
    Card {
        /// Writes the image to the card.
        run: Argv,
        /// Where U-Boot finds it: an interface, a device and a file, as its `load` takes them.
        interface: String,
        device: String,
        file: String,
    },
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Tftp {
    /// The address on which the built-in server listens.
    pub listen: Option<SocketAddrV4>,
    /// The folder that an existing TFTP server serves, if that is used instead.
    pub folder: Option<PathBuf>,
    /// The server's address, as the board sees it.
    pub server_ip: Option<Ipv4Addr>,
    pub board_ip: Option<Ipv4Addr>,
}

/// How a board's U-Boot differs from the stock one.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UBoot {
    prompt: Option<String>,
    /// The text that stops autoboot, for a U-Boot that does not stop at any key.
    pub interrupt: String,
    pub setup: Vec<String>,
    pub start: Option<Start>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Start {
    Go,
    Booti,
}

/// One of the lab's boards, from a table that has been validated.
#[derive(Clone)]
pub struct LabBoard {
    /// The name of its table.
    pub name: String,
    /// Which of the SDK's boards it is.
    pub kind: &'static Board,
    /// Where its console is.
    pub port: Port,
    /// The folder of the file that describes the board. Its commands run there, and its relative
    /// paths start there.
    pub(crate) folder: PathBuf,
    pub(crate) entry: Entry,
}

/// The lab's boards, by name. `own` are the tables of the project's `manifest`, and each
/// replaces the user's of the same name.
pub fn boards(
    own: &BTreeMap<String, Entry>,
    manifest: &Path,
    inputs: &Inputs,
) -> Result<Vec<LabBoard>> {
    let mut files = Vec::new();
    let user = dirs::config_dir().map(|folder| folder.join("hyperstep/boards.toml"));
    if let Some(file) = user.filter(|file| file.exists()) {
        // It is no source of the project, so only `--watch` is told of it.
        inputs.note_file(&file);
        files.push((parse_versioned::<UserFile>(&file, &read_text(&file)?, VERSION)?.boards, file));
    }
    files.push((own.clone(), manifest.to_owned()));
    let mut boards = BTreeMap::new();
    for (entries, file) in files {
        for (name, entry) in entries {
            let board = LabBoard::new(&name, entry, file.parent().expect("it is a file"))
                .map_err(|why| miette!("the board {name} in {}: {why}", file.display()))?;
            boards.insert(name, board);
        }
    }
    Ok(boards.into_values().collect())
}

fn seconds(given: Option<NonZeroU16>, usual: u16) -> Duration {
    Duration::from_secs(given.map_or(usual, NonZeroU16::get).into())
}

impl LabBoard {
    fn new(name: &str, entry: Entry, folder: &Path) -> Result<Self> {
        let is_plain = |next: char| next.is_ascii_alphanumeric() || "-_.".contains(next);
        ensure!(
            !name.is_empty() && name.chars().all(is_plain),
            "a name has only letters, digits, `-`, `_` and `.`"
        );
        ensure!(Board::named(name).is_none(), "a board of the SDK has that name");
        let Some(kind) = Board::named(&entry.kind) else {
            let names = BOARDS.iter().map(|board| board.name);
            let help = suggest(&entry.kind, names, "`hyperstep boards` lists them");
            bail!("the SDK has no board {}: {help}", entry.kind);
        };
        let port = match (&entry.serial, &entry.usb, &entry.tcp) {
            (Some(path), None, None) => Port::Serial(folder.join(path)),
            (None, Some(id), None) => Port::Usb(id.clone()),
            (None, None, Some(address)) => {
                let port = address.rsplit_once(':').map(|(_, port)| port.parse::<u16>());
                ensure!(matches!(port, Some(Ok(_))), "`tcp` must be HOST:PORT");
                Port::Tcp(address.clone())
            }
            _ => bail!("it needs exactly one of `serial`, `usb` and `tcp`"),
        };
        ensure!(
            entry.power_off.is_none() || entry.power_on.is_some(),
            "it has `power-off`, so it needs `power-on`"
        );
        if let Load::Tftp(Tftp { listen, folder, server_ip, .. }) = &entry.load {
            ensure!(
                listen.is_some() != folder.is_some(),
                "TFTP needs exactly one of `listen` and `folder`"
            );
            ensure!(
                server_ip.is_some() || listen.is_none_or(|listen| !listen.ip().is_unspecified()),
                "`listen` names no one address, so `server-ip` must"
            );
        }
        ensure!(
            entry.load_address.is_none_or(|address| address > 0 && address.is_multiple_of(4096)),
            "`load-address` must be a positive multiple of 0x1000"
        );
        let UBoot { prompt, setup, .. } = &entry.u_boot;
        let is_line = |text: &String| {
            !text.trim().is_empty() && text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
        };
        if let Load::Card { interface, device, file, .. } = &entry.load {
            let is_word = |text: &String| {
                !text.is_empty() && text.chars().all(|it| is_plain(it) || ":/".contains(it))
            };
            ensure!(
                [interface, device, file].into_iter().all(is_word),
                "`interface`, `device` and `file` have only letters, digits and any of `-_.:/`"
            );
        }
        ensure!(
            prompt.iter().all(is_line) && setup.iter().all(is_line),
            "`prompt` and each command of `setup` must be one line of ASCII"
        );
        Ok(Self { name: name.to_owned(), kind, port, folder: folder.to_owned(), entry })
    }

    /// The ends that U-Boot's prompt may have. Vendors and seL4's guides often build with the plain one.
    pub(crate) fn prompts(&self) -> Vec<&str> {
        let usual = || vec![self.kind.firmware.prompt, STOCK.prompt];
        self.entry.u_boot.prompt.as_deref().map_or_else(usual, |own| vec![own])
    }

    /// What the user must know of its firmware before a run, since no setting lifts it.
    pub(crate) fn limits(&self) -> Vec<String> {
        let Board { name, firmware, .. } = self.kind;
        let watchdog = firmware.watchdog_seconds.map(|seconds| {
            format!(
                "the stock firmware of {name} resets it after {seconds} s, which ends a longer \
                 boot: split a long run with --partition"
            )
        });
        let transfers = matches!(self.entry.load, Load::Tftp(_) | Load::Ymodem { .. });
        let commands = (transfers && !firmware.has_transfers).then(|| {
            format!(
                "the stock U-Boot of {name} has neither `tftpboot` nor `loady`: with that, \
                 load by \"card\""
            )
        });
        watchdog.into_iter().chain(commands).collect()
    }

    pub(crate) fn baud(&self) -> u32 {
        self.entry.baud.map_or(self.kind.firmware.baud, NonZeroU32::get)
    }

    pub(crate) fn load_address(&self) -> u64 {
        self.entry.load_address.unwrap_or(self.kind.load_address)
    }

    /// How long the power stays off.
    pub(crate) fn off_time(&self) -> Duration {
        Duration::from_millis(self.entry.off_ms.unwrap_or(1000).into())
    }

    /// The pause after each typed character.
    pub(crate) fn pace(&self) -> Duration {
        Duration::from_millis(self.entry.pace_ms.unwrap_or(2).into())
    }

    /// How long the prompt, an answer to what is typed, or the image's first result may take.
    pub(crate) fn boot_timeout(&self) -> Duration {
        seconds(self.entry.boot_timeout, 30)
    }

    /// How long a command may take, here or in U-Boot.
    pub(crate) fn command_timeout(&self) -> Duration {
        seconds(self.entry.command_timeout, 120)
    }

    /// The name of the method by which the board is given its image.
    pub fn load_method(&self) -> &'static str {
        match self.entry.load {
            Load::Tftp(_) => "TFTP",
            Load::Ymodem { .. } => "YMODEM",
            Load::Command { .. } => "command",
            Load::Card { .. } => "card",
        }
    }
}
