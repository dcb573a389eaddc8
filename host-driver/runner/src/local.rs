//! The station that is this machine: the image is a process, or runs under QEMU.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use hyperstep_board::boards::Board;
use hyperstep_support::files::FileContext;
use hyperstep_support::tool::{GDBSERVER, QEMU};
use hyperstep_support::{Context, Scratch};
use miette::Result;

use crate::process::Process;
use crate::station::{Clocks, Console, Station};

/// A station that needs no hardware.
pub struct Local {
    /// The board that QEMU emulates, or `None` if the image is a native executable.
    board: Option<&'static Board>,
    /// The loopback port on which to wait for a debugger.
    gdb: Option<u16>,
    /// Where its copies of the image go.
    parent: PathBuf,
    folder: Option<Scratch>,
}

impl Local {
    /// Makes a station that emulates `board`, or runs the image natively if that is `None`. Its
    /// files go in `parent`.
    pub fn new(board: Option<&'static Board>, gdb: Option<u16>, parent: PathBuf) -> Result<Self> {
        let station = Self { board, gdb, parent, folder: None };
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
        let (image, address) = (image.to_string_lossy().replace(',', ",,"), board.load_address);
        let mut qemu = QEMU.command()?;
        qemu.args(board.qemu)
            .args(["-nodefaults", "-display", "none", "-serial", "stdio", "-no-reboot"])
            .args([
                "-device",
                &format!("loader,file={image},addr={address:#x},cpu-num=0,force-raw=on"),
            ]);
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
        let is_sure = self.board.is_none_or(|board| board.name.starts_with("qemu_virt"));
        Clocks { has_counter: is_sure, has_tick: is_sure }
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
        Ok(Box::new(Process::start(&self.command(&file)?, self.name(), self.gdb.is_some())?))
    }
}
