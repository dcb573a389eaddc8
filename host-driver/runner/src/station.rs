//! Something that boots an image and yields bytes: a process, QEMU or a board.

use std::fs::File;
use std::time::{Duration, Instant};

use hyperstep_support::Context;
use miette::Result;

/// A place where images boot, one at a time.
pub trait Station: Send {
    /// How reports name it.
    fn name(&self) -> String;

    /// Where the image runs, such as "under QEMU".
    fn place(&self) -> String;

    /// Which of its timers are known to work.
    fn clocks(&self) -> Clocks;

    /// The name and the version of its emulator, if Hyperstep runs one.
    fn emulator(&self) -> Option<(String, String)> {
        None
    }

    /// Gives later boots a console for results that no domain can write, and says whether it can.
    fn use_private_console(&mut self) -> bool {
        false
    }

    /// Makes one of Hyperstep's own images refuse to start unless it is whole, if this station cannot
    /// tell whether all of it has arrived.
    fn guard(&self, _image: &mut Vec<u8>) -> Result<()> {
        Ok(())
    }

    /// Starts an image. All that the console yields is judged, so what came before the image goes
    /// to `log`, as `LOG` lines. An error means a run that cannot be trusted.
    fn boot(&mut self, image: &[u8], log: &mut File, cx: &Context)
    -> Result<Box<dyn Console + '_>>;
}

/// What is known of a station's timers.
#[derive(Clone, Copy)]
pub struct Clocks {
    /// Whether a domain can read the counter.
    pub has_counter: bool,
    /// Whether the watchdog's tick is sure to come. Otherwise each boot finds out.
    pub has_tick: bool,
    /// Whether they are the hardware's own, so that the time of a dispatch means something.
    pub are_real: bool,
}

/// Where a target's output comes from.
pub trait Console {
    /// Waits for output, but not past `deadline`.
    fn receive(&mut self, deadline: Instant) -> Received;

    /// Sends text to the target's console. An error means that the target is lost.
    fn send(&mut self, text: &str) -> Result<()>;

    /// If this is a private console, what was printed on the board's UART since the last call.
    fn take_uart(&mut self) -> Option<Vec<u8>> {
        None
    }

    /// For how long in all this machine's load, or a debugger, has kept the target from running.
    fn time_starved(&self) -> Duration {
        Duration::ZERO
    }

    /// For a message: the last lines seen, where they are not all on the user's screen.
    fn last_lines(&self) -> Option<String> {
        None
    }

    /// Ends the boot. An error means a run that cannot be trusted.
    fn close(&mut self) -> Result<()> {
        Ok(())
    }
}

/// The end of one wait for a console.
pub enum Received {
    /// The next output, which need not be whole lines.
    Bytes(Vec<u8>),
    /// The deadline passed.
    Nothing,
    /// Nothing more will come.
    End {
        /// Whether the target ended by itself, and with success.
        is_clean: bool,
        /// How it ended, in words.
        cause: String,
    },
}
