//! Shows a boot's lines as they come.

use hyperstep_support::Printer;
use hyperstep_verdict::Event;

/// A test with more lines than this is printed in parts.
const MOST_HELD: usize = 1000;

pub type Listener<'a> = &'a (dyn Fn(&Event) + Sync);

pub struct Echo<'a> {
    printer: &'a Printer,
    listener: Option<Listener<'a>>,
    /// Whether other boots print meanwhile, so that each test's lines must be kept together.
    is_shared: bool,
    /// Lines, each with whether it is a result.
    held: Vec<(bool, String)>,
}

impl<'a> Echo<'a> {
    pub fn new(printer: &'a Printer, is_shared: bool, listener: Option<Listener<'a>>) -> Self {
        Self { printer, listener, is_shared, held: Vec::new() }
    }

    pub fn see(&mut self, event: &Event, line: &str) {
        match event {
            _ if let Some(listener) = self.listener => return listener(event),
            // A test that this shard did not select may be run by another, so do not show it as
            // left out.
            Event::List { selected: false, .. } if self.is_shared => return,
            Event::Begin(_) => self.flush(),
            Event::Log { .. } | Event::Fault(_) => {}
            other if !other.is_result() => return,
            _ => {}
        }
        self.held.push((event.is_result(), line.to_owned()));
        if !self.is_shared || self.held.len() == MOST_HELD {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        let printer = self.printer;
        printer.together(|| {
            for (is_result, line) in self.held.drain(..) {
                if is_result { printer.result(line) } else { printer.diagnostic(line) }
            }
        });
    }
}
