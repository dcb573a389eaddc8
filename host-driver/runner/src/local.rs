//! The station that is this machine: the image is a process, or runs under QEMU.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use hyperstep_board::boards::Board;
use hyperstep_support::files::FileContext;
use hyperstep_support::tool::{self, GDBSERVER, QEMU};
use hyperstep_support::{Context, Scratch};
use miette::Result;

use crate::process::Process;
use crate::split::{self, Split};
use crate::station::{Clocks, Console, Station};

/// The file, beside a boot's image, that takes the UART's output if results have their own console.
const UART: &str = "uart";

/// A station that needs no hardware.
pub struct Local {
    /// The board that QEMU emulates, or `None` if the image is a native executable.
    board: Option<&'static Board>,
    /// The loopback port on which to wait for a debugger.
    gdb: Option<u16>,
    /// Where its copies of the image go.
    parent: PathBuf,
    folder: Option<Scratch>,
    has_private_console: bool,
}

impl Local {
    /// Makes a station that emulates `board`, or runs the image natively if that is `None`. Its
    /// files go in `parent`.
    pub fn new(board: Option<&'static Board>, gdb: Option<u16>, parent: PathBuf) -> Result<Self> {
        let station = Self { board, gdb, parent, folder: None, has_private_console: false };
        // Look for QEMU or `gdbserver` now, so that a missing one is reported before the build.
        station.command(Path::new("image"))?;
        Ok(station)
    }

    fn command(&self, image: &Path) -> Result<Command> {
        let listen = self.gdb.map(|port| format!("127.0.0.1:{port}"));
        let Some(board) = self.board else {
            let Some(listen) = listen else { return Ok(Command::new(image)) };
            let mut server = GDBSERVER.command()?;
            server.args(["--once", "--no-startup-with-shell", &listen]).arg(image);
            return Ok(server);
        };
        // QEMU reads a doubled comma as a comma.
        let [image, uart] =
            [image, &image.with_file_name(UART)].map(|it| it.to_string_lossy().replace(',', ",,"));
        let address = board.load_address;
        let mut qemu = QEMU.command()?;
        qemu.args(board.qemu).args(["-nodefaults", "-display", "none", "-no-reboot"]).args([
            "-device",
            &format!("loader,file={image},addr={address:#x},cpu-num=0,force-raw=on"),
        ]);
        match self.has_private_console {
            true => qemu.args(split::arguments(&uart)),
            false => qemu.args(["-serial", "stdio"]),
        };
        if let Some(listen) = listen {
            qemu.args(["-S", "-gdb", &format!("tcp:{listen}")]);
        }
        Ok(qemu)
    }
}

impl Station for Local {
    fn name(&self) -> String {
        if self.board.is_some() { "QEMU" } else { "the test process" }.to_owned()
    }

    fn place(&self) -> String {
        if self.board.is_some() { "under QEMU" } else { "on the host" }.to_owned()
    }

    fn clocks(&self) -> Clocks {
        // Under QEMU 7.2, reading the counter traps unless the kernel also exports the timer. Only
        // the kernels of the `qemu_virt` boards do.
        let is_sure = self.board.is_none_or(Board::is_virt);
        Clocks { has_counter: is_sure, has_tick: is_sure, are_real: false }
    }

    fn emulator(&self) -> Option<(String, String)> {
        let mut qemu = self.board.and(QEMU.command().ok())?;
        let said = tool::run(qemu.arg("--version"), "asking QEMU").ok()?.stdout;
        let version = said.lines().next()?.trim_start_matches("QEMU emulator version ");
        Some(("qemu".to_owned(), version.to_owned()))
    }

    fn use_private_console(&mut self) -> bool {
        self.has_private_console = self.board.is_some_and(Board::is_virt);
        self.has_private_console
    }

    fn boot(&mut self, image: &[u8], _: &mut File, cx: &Context) -> Result<Box<dyn Console + '_>> {
        // Start one image at a time. A child that is forked while another thread writes an
        // executable inherits the open file, and Linux will not run a file that is open for
        // writing.
        static STARTING: Mutex<()> = Mutex::new(());
        let _alone = STARTING.lock();
        let file =
            self.folder.insert(Scratch::new(&self.parent, &cx.interrupt)?).path().join("image");
        fs::write(&file, image).about("write", &file)?;
        fs::set_permissions(&file, PermissionsExt::from_mode(0o700)).about("write", &file)?;
        let start = || Process::start(&self.command(&file)?, self.name(), self.gdb.is_some());
        Ok(match self.has_private_console {
            true => Box::new(Split::start(&file.with_file_name(UART), start)?),
            false => Box::new(start()?),
        })
    }
}
