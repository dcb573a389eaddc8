//! The stand-ins' notifications and protected calls.

use alloc::format;
use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::RefCell;

use hyperstep_controller::system::Health;
use hyperstep_supervisor::agent::{MAX_LABEL, MAX_WORDS, Order, Page, State};
use hyperstep_supervisor::kernel;

use super::plan::{End, Holder};
use super::{Domains, Error};

/// A protected call, or the reply to one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message {
    /// Its label, which has at most 52 bits.
    pub label: u64,
    /// Its message registers, of which there are at most 120.
    pub words: Vec<u64>,
}

impl Message {
    /// The message with this label and these words.
    pub fn new(label: u64, words: &[u64]) -> Self {
        Self { label, words: words.into() }
    }

    /// What stands for the reply to a call that has failed. It has every word, so that the test can
    /// index it without a panic, which would keep a property from being shrunk.
    pub(crate) fn of_failure() -> Self {
        Self::new(0, &[0; MAX_WORDS])
    }

    fn of_agent(agent: usize) -> Self {
        let (label, words) = Page::of(agent).message();
        Self { label, words: words.collect() }
    }

    fn give_to(&self, agent: usize) -> Result<(), Error> {
        let (label, count) = (self.label, self.words.len());
        if label > MAX_LABEL || count > MAX_WORDS {
            return Err(Error::Misuse(format!(
                "a message has a label of at most {MAX_LABEL:#x} and at most {MAX_WORDS} words, \
                 and this one has {label:#x} and {count}"
            )));
        }
        Page::of(agent).set_message(label, &self.words);
        Ok(())
    }
}

/// A test's function that answers each call on one channel.
pub type Handler = Rc<RefCell<dyn FnMut(&Message) -> Message>>;

fn require(holds: bool, end: &End, otherwise: &str) -> Result<(), Error> {
    let End { stand_in, id, .. } = end;
    holds
        .then_some(())
        .ok_or_else(|| Error::Misuse(format!("channel {id} of {stand_in} {otherwise}")))
}

impl Domains {
    /// Has an agent carry out an order, and waits until the system is idle.
    pub(super) fn order(&self, agent: usize, order: Order, channel: u8) {
        Page::of(agent).set_order(order, channel);
        self.watchdog.guard(|| self.plan.agents[agent].channel.notify());
    }

    #[inline]
    pub(super) fn notify(&self, end: &End) -> Result<(), Error> {
        require(end.own.notifies, end, "has `notify=\"false\"`")?;
        match end.holder {
            Holder::Controller(channel) => self.watchdog.guard(|| channel.notify()),
            Holder::Agent(agent, channel) => {
                let is_free = Page::of(agent).state() != State::Calling;
                require(is_free, end, "cannot be used while that stand-in waits for a reply")?;
                self.order(agent, Order::Notify, channel);
            }
        }
        Ok(())
    }

    pub(super) fn begin_call(&mut self, end: &'static End, message: &Message) -> Result<(), Error> {
        require(end.own.calls, end, "has no `pp=\"true\"`, so it makes no calls")?;
        let Holder::Agent(agent, channel) = end.holder else { unreachable!("it carries calls") };
        let is_free = Page::of(agent).state() != State::Calling;
        require(is_free, end, "cannot be used while that stand-in waits for a reply")?;
        message.give_to(agent)?;
        self.seen.last_calls[agent] = end.id;
        self.seen.next_turn(agent);
        self.order(agent, Order::Call, channel);
        Ok(())
    }

    pub(super) fn answer(&mut self, end: &End, message: &Message) -> Result<(), Error> {
        require(self.called(end)?.is_some(), end, "has no call to answer")?;
        message.give_to(end.agent())?;
        self.seen.next_turn(end.agent());
        self.order(end.agent(), Order::Answer, 0);
        Ok(())
    }

    /// Whether this end was notified since the last time that this was asked.
    pub(crate) fn take_notification(&mut self, end: &End) -> Result<bool, Error> {
        require(
            end.peers.notifies,
            end,
            "is never notified: its other end has `notify=\"false\"`",
        )?;
        let take = |all: u64, id: u8| (all & !(1 << id), all & 1 << id != 0);
        let (rest, was_notified);
        match end.holder {
            Holder::Controller(channel) => {
                (rest, was_notified) =
                    take(self.seen.notified | kernel::take_notifications(), channel.0);
                self.seen.notified = rest;
            }
            Holder::Agent(agent, channel) => {
                let page = Page::of(agent);
                let is_free = page.state() != State::Calling;
                require(
                    is_free,
                    end,
                    "gets no notification while that stand-in waits for a reply",
                )?;
                (rest, was_notified) = take(page.notified.get(), channel);
                if was_notified {
                    page.notified.set(rest);
                }
            }
        }
        Ok(was_notified)
    }

    /// The call that waits for an answer on this end, if one does.
    pub(crate) fn called(&self, end: &End) -> Result<Option<Message>, Error> {
        require(end.peers.calls, end, "takes no calls: its other end has no `pp=\"true\"`")?;
        Ok((Page::of(end.agent()).state() == State::HasCall)
            .then(|| Message::of_agent(end.agent())))
    }

    /// Takes the reply to this end's last call, if it has come.
    pub(crate) fn take_reply(&self, end: &End) -> Result<Option<Message>, Error> {
        require(end.own.calls, end, "has no `pp=\"true\"`, so it makes no calls")?;
        let (agent, page) = (end.agent(), Page::of(end.agent()));
        let has_called = page.state() != State::Idle && self.seen.last_calls[agent] == end.id;
        require(has_called, end, "has made no call whose reply is yet to be taken")?;
        Ok((page.state() == State::HasReply).then(|| {
            page.set_state(State::Idle);
            Message::of_agent(agent)
        }))
    }

    /// Lets the unfinished call on this end stay so when the test ends.
    pub(crate) fn abandon(&mut self, end: &End) -> Result<(), Error> {
        require(self.is_unfinished(end), end, "has no unfinished call")?;
        self.seen.abandoned |= 1 << end.agent();
        Ok(())
    }

    /// Does so for every call to or from a stand-in.
    pub(crate) fn abandon_all(&mut self) {
        self.seen.abandoned = u64::MAX;
    }

    pub(super) fn is_unfinished(&self, end: &End) -> bool {
        let Holder::Agent(agent, _) = end.holder else { return false };
        match Page::of(agent).state() {
            State::HasCall => true,
            State::Calling => self.seen.last_calls[agent] == end.id,
            State::Idle | State::HasReply => false,
        }
    }

    pub(crate) fn add_handler(&mut self, end: &'static End, handler: Handler) -> Result<(), Error> {
        self.called(end)?;
        self.handlers.push((end, handler));
        Ok(())
    }

    /// A call that waits for an answer, and the latest handler for it, unless that is running.
    #[inline]
    pub(crate) fn handled_call(&self) -> Option<(&'static End, Message, Handler)> {
        let has_call = |end: &End| Page::of(end.agent()).state() == State::HasCall;
        let (end, handler) = self.handlers.iter().rfind(|(end, _)| has_call(end))?;
        let is_ready = self.health == Health::Running && handler.try_borrow_mut().is_ok();
        is_ready.then(|| (*end, Message::of_agent(end.agent()), handler.clone()))
    }
}
