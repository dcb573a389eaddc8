//! Shows a boot's lines as they come.

use std::sync::Mutex;

use hyperstep_verdict::Event;

use crate::output;

/// A test with more lines than this is printed in parts.
const MOST_HELD: usize = 1000;

pub type Listener<'a> = &'a (dyn Fn(&Event) + Sync);

pub struct Printer<'a> {
    listener: Option<Listener<'a>>,
    /// Whether other boots print meanwhile, so that each test's lines must be kept together.
    is_shared: bool,
    /// Lines, each with whether it is a result.
    held: Vec<(bool, String)>,
}

impl<'a> Printer<'a> {
    pub fn new(is_shared: bool, listener: Option<Listener<'a>>) -> Self {
        Self { listener, is_shared, held: Vec::new() }
    }

    pub fn see(&mut self, event: &Event, line: &str) {
        match event {
            _ if let Some(listener) = self.listener => return listener(event),
            // Another shard may have it.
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
        static PRINTING: Mutex<()> = Mutex::new(());
        let _alone = PRINTING.lock();
        for (is_result, line) in self.held.drain(..) {
            if is_result { output::result(line) } else { output::diagnostic(line) }
        }
    }
}
