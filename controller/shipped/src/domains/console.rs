//! The controller's lines on their way out, and what the domains printed on its way in.

use alloc::string::String;
use alloc::vec::Vec;

use hyperstep_board::parameters::{Key, Parameters};
use hyperstep_board::unit::{self, Local};
use hyperstep_controller::line::Draft;
use hyperstep_controller::supervisor;
use hyperstep_protocol::relay::{Header, Request};
use hyperstep_supervisor::qemu;
use hyperstep_supervisor::watch::Watch;

use super::plan::Plan;
use super::priority::Watchdog;

/// QEMU drops what its private console's pipe has no room for. So after this many bytes, the
/// controller waits for the driver to catch up.
const UNHEARD_BYTES: usize = 4096;

/// What [`write_line`] needs, which the printer calls with no state of its own.
#[derive(Clone, Copy)]
struct Link {
    /// The boot's ID. It is empty if the image was booted by hand, with no driver to ask.
    run: &'static str,
    /// Set if a real device may wake a domain while the controller uses the UART.
    watchdog: Option<Watchdog>,
    /// The bytes that were written since the driver last answered.
    unheard: usize,
    requests: u64,
}

static LINK: Local<Link> = Local::new(Link { run: "", watchdog: None, unheard: 0, requests: 0 });

fn is_private() -> bool {
    Watch::shared().is_private.get() != 0
}

fn undisturbed<R>(work: impl FnOnce() -> R) -> R {
    let watchdog = LINK.borrow().watchdog;
    match watchdog {
        Some(watchdog) => watchdog.undisturbed(work),
        None => work(),
    }
}

fn send(line: &[u8]) {
    // A domain may have left a line open on the UART. The driver takes this line break out again.
    if !is_private() {
        unit::write_console(b"\n");
    }
    unit::write_console(line);
}

/// Writes one of the controller's lines, with its end.
pub fn write_line(line: &[u8]) {
    // This comes first, since `hyperstep console` may send its next command as soon as it has the line.
    if is_private() && LINK.borrow().unheard > UNHEARD_BYTES {
        request(None);
    }
    undisturbed(|| send(line));
    LINK.borrow().unheard += line.len();
}

/// Sends a request, and reads up to the end of its answer's header.
fn request(limit: Option<usize>) -> Header {
    // The count starts again at each restart, and the time tells those apart.
    let Link { run, requests, .. } = *LINK.borrow();
    let number = supervisor::ticks() << 20 | requests & 0xf_ffff;
    send(Draft::of(format_args!("{}\n", Request { run, number, limit })).as_str().as_bytes());
    LINK.borrow().requests += 1;
    LINK.borrow().unheard = 0;
    loop {
        let mut line = heapless::Vec::<u8, 256>::new();
        while let byte = unit::read_console()
            && byte != b'\n'
        {
            if line.push(byte).is_err() {
                line.clear();
            }
        }
        let header = str::from_utf8(&line).ok().and_then(Header::parse);
        if let Some(header) = header.filter(|header| header.number == number) {
            return header;
        }
    }
}

/// What the domains printed since the last time that it was fetched.
#[derive(Default)]
pub struct Printed {
    /// Its end, up to the limit that was asked for.
    pub text: String,
    /// Whether its start is missing.
    pub is_cut: bool,
    /// The first line in which the kernel or libmicrokit refused a call of theirs.
    pub complaint: Option<String>,
}

/// The way to what the domains print.
pub struct Console {
    /// Whether the driver is there to ask. It is not if the image was booted by hand.
    pub has_driver: bool,
    can_print: bool,
    /// Whether the UART itself shows that nothing was printed, which saves asking.
    shows_silence: bool,
}

impl Console {
    pub fn open(plan: &Plan, parameters: Parameters<'static>) -> Self {
        let (is_private, run) = (parameters.has(Key::PrivateConsole), parameters.get(Key::Run));
        let may_be_disturbed = !is_private && plan.has_device_interrupts();
        let has_driver = run.is_some();
        Watch::shared().is_private.set(is_private.into());
        let mut link = LINK.borrow();
        link.run = run.unwrap_or_default();
        link.watchdog = may_be_disturbed.then(|| Watchdog::new(plan));
        Self {
            has_driver,
            can_print: plan.can_print,
            shows_silence: is_private && !plan.shares_uart,
        }
    }

    /// Takes what was printed, with at most `limit` bytes of its text. `None` if nothing was.
    #[inline]
    pub fn fetch(&self, limit: usize) -> Option<Printed> {
        let may_have_printed =
            self.can_print && (!self.shows_silence || qemu::take_uart_activity());
        (self.has_driver && may_have_printed).then(|| undisturbed(|| receive(limit)))
    }

    /// Drops what was printed.
    pub fn discard(&self) {
        self.fetch(0);
    }
}

fn receive(limit: usize) -> Printed {
    let header = request(Some(limit));
    let [complaint, text] = [header.complaint_bytes, header.text_bytes].map(|count| {
        String::from_utf8(Vec::from_iter((0..count).map(|_| unit::read_console())))
            .unwrap_or_default()
    });
    let is_whole = header == Header::new(header.number, &complaint, &text, header.is_cut);
    let complaint = match is_whole {
        true => Some(complaint).filter(|line| !line.is_empty()),
        false => Some("what the domains printed was damaged on its way from the driver".into()),
    };
    Printed { text, is_cut: header.is_cut, complaint }
}
