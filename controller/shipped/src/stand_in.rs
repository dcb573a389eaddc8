//! Playing a domain.

use alloc::format;
use alloc::rc::Rc;
use core::cell::RefCell;

use crate::domains::plan::{End, Plan};
use crate::domains::{Action, Error, Message, listed};
use crate::session::{act, answer_calls, attempt};

/// A domain that the tests play, in place of its ELF.
///
/// A channel's number is the `id` at the stand-in's own end. A test fails if it ends while a call to
/// or from a stand-in has had no answer, unless it has called [`abandon`](Self::abandon).
#[derive(Clone, Copy)]
pub struct StandIn(#[doc(hidden)] pub usize);

impl StandIn {
    #[inline]
    fn end(self, plan: &Plan, channel: u32) -> Result<&'static End, Error> {
        let stand_in = &plan.stand_ins[self.0];
        stand_in.ends.iter().find(|end| u32::from(end.id) == channel).ok_or_else(|| {
            let ends = stand_in.ends.iter();
            let all =
                listed(ends.map(|end| format!("{} (to {})", end.id, plan.domains[end.peer].name)));
            let name = stand_in.name;
            Error::Misuse(format!("{name} has no channel {channel} to a real domain: it has {all}"))
        })
    }

    /// Notifies the other end of a channel.
    #[inline]
    #[track_caller]
    pub fn notify(self, channel: u32) {
        act(|plan| Ok(Action::Notify(self.end(plan, channel)?)));
    }

    /// Whether the channel was notified since the test last asked, or since the system started.
    ///
    /// ```
    /// # use hyperstep_controller::sys_assert;
    /// # mod pd { pub mod client { hyperstep_shipped::__stand_in!(0); } }
    /// fn a_request_gets_one_answer() {
    ///     pd::client::notify(1);
    ///     sys_assert!(pd::client::notified(1));
    ///     sys_assert!(!pd::client::notified(1));
    /// }
    /// ```
    #[track_caller]
    pub fn notified(self, channel: u32) -> bool {
        attempt(|system, _| system.take_notification(self.end(system.plan, channel)?))
            .unwrap_or(false)
    }

    /// Makes a protected call, and returns the reply. The test fails if the system becomes idle with
    /// no reply.
    ///
    /// ```
    /// # use hyperstep_controller::sys_assert_eq;
    /// # mod pd { pub mod client { hyperstep_shipped::__stand_in!(0); } }
    /// fn the_server_adds() {
    ///     let reply = pd::client::call(0, 1, &[2, 3]);
    ///     sys_assert_eq!((reply.label, reply.words[0]), (0, 5));
    /// }
    /// ```
    #[track_caller]
    pub fn call(self, channel: u32, label: u64, words: &[u64]) -> Message {
        if !self.send_call(channel, label, words) {
            return Message::of_failure();
        }
        let reply = attempt(|system, _| {
            let end = self.end(system.plan, channel)?;
            system.take_reply(end)?.ok_or_else(|| system.unfinished(end))
        });
        reply.unwrap_or_else(Message::of_failure)
    }

    /// Makes a protected call whose reply may have to wait, as when the server first calls another
    /// stand-in. [`reply`](Self::reply) takes it.
    #[track_caller]
    pub fn begin_call(self, channel: u32, label: u64, words: &[u64]) {
        self.send_call(channel, label, words);
    }

    #[track_caller]
    fn send_call(self, channel: u32, label: u64, words: &[u64]) -> bool {
        act(|plan| Ok(Action::Call(self.end(plan, channel)?, Message::new(label, words))))
    }

    /// Takes the reply to [`begin_call`](Self::begin_call), if it has come.
    #[track_caller]
    pub fn reply(self, channel: u32) -> Option<Message> {
        attempt(|system, _| system.take_reply(self.end(system.plan, channel)?))
            .unwrap_or_else(|| Some(Message::of_failure()))
    }

    /// The call that waits for an [`answer`](Self::answer) on a channel, if one does.
    ///
    /// ```
    /// # use hyperstep_controller::sys_assert_eq;
    /// # mod pd { pub mod timer { hyperstep_shipped::__stand_in!(0); } }
    /// fn the_client_asks_for_the_time() {
    ///     sys_assert_eq!(pd::timer::called(0).map(|call| call.label), Some(1));
    ///     pd::timer::answer(0, 0, &[1_000]);
    /// }
    /// ```
    #[track_caller]
    pub fn called(self, channel: u32) -> Option<Message> {
        attempt(|system, _| system.called(self.end(system.plan, channel)?)).flatten()
    }

    /// Answers the call that waits on a channel.
    #[track_caller]
    pub fn answer(self, channel: u32, label: u64, words: &[u64]) {
        act(|plan| Ok(Action::Answer(self.end(plan, channel)?, Message::new(label, words))));
    }

    /// Has `handler` answer each call on a channel at once, starting with one that already waits. It
    /// lasts until the test or the property's case ends, or another handler takes its place.
    ///
    /// ```
    /// # extern crate alloc;
    /// # mod pd {
    /// #     pub use hyperstep_shipped::Message;
    /// #     pub mod timer { hyperstep_shipped::__stand_in!(0); }
    /// # }
    /// use alloc::rc::Rc;
    /// use core::cell::Cell;
    ///
    /// fn a_second_passes() {
    ///     let now = Rc::new(Cell::new(0));
    ///     let clock = now.clone();
    ///     pd::timer::on_call(0, move |_| pd::Message::new(0, &[clock.get()]));
    ///     now.set(1_000_000_000);
    ///     pd::timer::notify(0);
    /// }
    /// ```
    #[track_caller]
    pub fn on_call(self, channel: u32, handler: impl FnMut(&Message) -> Message + 'static) {
        let handler = Rc::new(RefCell::new(handler));
        attempt(|system, _| system.add_handler(self.end(system.plan, channel)?, handler));
        answer_calls();
    }

    /// Declares that the unfinished call on a channel, to or from this stand-in, is meant to stay so.
    #[track_caller]
    pub fn abandon(self, channel: u32) {
        attempt(|system, _| system.abandon(self.end(system.plan, channel)?));
    }
}
