//! What the domains have printed, on the console or to an emulated UART: for the test to read, and
//! for the log that a failure shows.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;

use hyperstep_board::Bytes;
use hyperstep_board::map::shipped;
use hyperstep_board::outbox::Text;
use hyperstep_controller::record::Evidence;
use hyperstep_protocol::relay::MAX_TEXT;
use hyperstep_supervisor::uart::{self, MAX_OUTPUT};

use super::console::Printed;
use super::plan::Uart;
use super::{AnyLedger, Domains, Error, Ledger};

/// What initialization printed. It outlasts the controller's restarts.
const BOOT_TEXT: Text = Text::new(shipped::BOOT_TEXT);

/// What was printed on the console after initialization, and that the test has not read.
#[derive(Clone, Default)]
pub struct Unread {
    text: String,
    is_cut: bool,
}

fn lossy(bytes: &Bytes) -> String {
    String::from_utf8_lossy(&Vec::from_iter(bytes.iter().map(Cell::get))).into_owned()
}

fn too_much(limit: usize) -> Error {
    Error::Misuse(format!(
        "the domains printed more than the {limit} bytes that can be kept, or a line of more than 64 KiB"
    ))
}

impl Domains {
    /// Moves into the log all that was printed, of which at most `limit` bytes are from the console.
    /// A complaint in it is a failure.
    #[inline]
    pub(crate) fn collect_output(&mut self, limit: usize, ledger: &mut AnyLedger<impl Evidence>) {
        for &Uart { name, index, .. } in self.plan.uarts {
            let sent = uart::state(index).get().sent();
            let start = core::mem::replace(&mut self.seen.uart_logged[index], sent);
            let start = start.max(sent.saturating_sub(limit));
            ledger.log(name, uart::output(index, start..sent), 0);
        }
        let Some(Printed { text, is_cut, complaint }) = self.console.fetch(limit) else { return };
        self.unread.is_cut |= is_cut || self.unread.text.len() + text.len() > MAX_TEXT;
        if !self.unread.is_cut {
            self.unread.text += &text;
        }
        ledger.log("console", Cell::from_mut(&mut text.into_bytes()[..]).as_slice_of_cells(), 0);
        if let Some(complaint) = complaint {
            ledger.fail(format_args!("a domain's call was refused: {complaint}"));
        }
    }

    /// Takes what was collected from the console, and is unread.
    pub(crate) fn take_collected(&mut self) -> String {
        core::mem::take(&mut self.unread).text
    }

    /// Keeps what is unread as the text that each test starts with.
    pub(super) fn keep_boot_text(&mut self) {
        let Unread { text, is_cut } = core::mem::take(&mut self.unread);
        BOOT_TEXT.append(text.as_bytes());
        self.kept.has_whole_boot_text = !is_cut && BOOT_TEXT.dropped() == 0;
    }

    /// What was printed on the console since the test last asked, or since the system started.
    pub(crate) fn take_printed(&mut self, ledger: &mut Ledger) -> Result<String, Error> {
        if !self.plan.can_print {
            let why =
                "the release kernel has no console: check `pd::CAN_PRINT` before `pd::printed`";
            return Err(Error::Misuse(why.into()));
        } else if !self.console.has_driver {
            return Err(Error::Misuse(
                "only `hyperstep test` can pass on what domains print".into(),
            ));
        }
        self.collect_output(MAX_TEXT, ledger);
        let Unread { mut text, is_cut } = core::mem::take(&mut self.unread);
        if !core::mem::replace(&mut self.seen.has_read_boot_text, true) {
            if !self.kept.has_whole_boot_text {
                return Err(too_much(BOOT_TEXT.bytes().len()));
            }
            text.insert_str(0, &lossy(BOOT_TEXT.bytes()));
        }
        if is_cut { Err(too_much(MAX_TEXT)) } else { Ok(text) }
    }

    /// What was sent to a UART since the test last asked, or since the system started.
    pub(crate) fn take_sent(&mut self, &Uart { index, .. }: &Uart) -> Result<String, Error> {
        let sent = uart::state(index).get().sent();
        let start = core::mem::replace(&mut self.seen.uart_read[index], sent);
        if sent > MAX_OUTPUT {
            Err(too_much(MAX_OUTPUT))
        } else {
            Ok(lossy(uart::output(index, start..sent)))
        }
    }
}
