//! The page that the controller shares with one agent. `c/agent.c` has its twin.

use hyperstep_board::map::shipped;

use crate::shared::{Shared, view};

/// The most words in a message.
pub const MAX_WORDS: usize = 120;
/// The largest label. The kernel keeps 52 bits of it.
pub const MAX_LABEL: u64 = (1 << 52) - 1;

/// What an agent does when the controller next notifies it.
#[derive(Clone, Copy)]
pub enum Order {
    /// Nothing.
    None,
    /// Notifies a channel.
    Notify,
    /// Sends the message on a channel, and waits for the reply.
    Call,
    /// Sends the message as the reply to the call that it holds.
    Answer,
    /// Drops the call that it holds, which was cancelled.
    Forget,
}

/// Where an agent is in a protected call.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum State {
    /// In none.
    #[default]
    Idle,
    /// It waits for a reply.
    Calling,
    /// The message is a reply that the test has not taken.
    HasReply,
    /// The message is a call that has not been answered.
    HasCall,
}

/// The shared page.
#[repr(C)]
pub struct Page {
    order: Shared<u64>,
    channel: Shared<u64>,
    state: Shared<u64>,
    /// The agent's channels that were notified, one bit each.
    pub notified: Shared<u64>,
    label: Shared<u64>,
    count: Shared<u64>,
    words: [Shared<u64>; MAX_WORDS],
}

const _: () = assert!(size_of::<Page>() == 1008);

impl Page {
    /// The page of the agent with this index.
    #[inline]
    pub fn of(agent: usize) -> &'static Self {
        // SAFETY: the map keeps this page for a `Page`.
        unsafe { view(shipped::agent(agent)) }
    }

    /// Where the agent is in a call.
    #[inline]
    pub fn state(&self) -> State {
        [State::Idle, State::Calling, State::HasReply, State::HasCall][self.state.get() as usize]
    }

    /// Call this only if the agent waits for no reply and holds no call, or is being restarted.
    pub fn set_state(&self, state: State) {
        self.state.set(state as u64);
    }

    /// Leaves an order, with the agent's channel that it is about.
    pub fn set_order(&self, order: Order, channel: u8) {
        self.order.set(order as u64);
        self.channel.set(channel.into());
    }

    /// Leaves the message for an order.
    pub fn set_message(&self, label: u64, words: &[u64]) {
        self.label.set(label);
        self.count.set(words.len() as u64);
        self.words[..words.len()].iter().zip(words).for_each(|(shared, &word)| shared.set(word));
    }

    /// The label and the words of the call or the reply that the agent has.
    pub fn message(&self) -> (u64, impl Iterator<Item = u64>) {
        (self.label.get(), self.words[..self.count.get() as usize].iter().map(Shared::get))
    }
}
