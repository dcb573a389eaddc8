//! Random schedules, and random things for the units and the clock to do on them.

use hyperstep_scheduler::{Cause, MAX_SCHEDULE_SLOTS, Slot, TestStatus, Verb};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

pub const MAX_THREADS: u32 = 60;

#[derive(Clone, Debug)]
pub struct Script {
    pub threads: u32,
    pub slots: Vec<Slot>,
    pub moves: Vec<Move>,
}

#[derive(Clone, Copy, Debug)]
pub enum Move {
    /// Unless a command is under way, sends this one. Then has the units take up to `turns` turns,
    /// in which the controller gives this answer.
    Play {
        command: Request,
        answer: Verb,
        turns: u32,
    },
    /// Lets a running thread finish, restores this status, and lets so many threads start.
    Restore(TestStatus, u32),
    /// The unit that has the turn faults.
    Fault(Cause),
    Ticks(u32),
    /// Sets a deadline this many ticks ahead, or none.
    Deadline(Option<u64>),
    Busy(bool),
    Observing(bool),
    /// Sends this, whether or not the protocol allows it.
    Blurt(Request),
    /// This unit yields or faults, whether or not it has the turn.
    Barge(u32, Option<Cause>),
}

#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// `None` for a number that is no verb.
    pub verb: Option<Verb>,
    pub arguments: [u32; 2],
}

const COMMANDS: &[Verb] = &[
    Verb::Sstep,
    Verb::Hstep,
    Verb::RunToSlot,
    Verb::RunToThread,
    Verb::RunToHp,
    Verb::RunToState,
    Verb::InfoState,
];
const ANSWERS: &[Verb] = &[Verb::Dispatch, Verb::Dispatch, Verb::Reject, Verb::Idle];
const CAUSES: &[Cause] = &[Cause::Memory, Cause::Instruction, Cause::Arithmetic];

/// Mostly small, so that slots, channels and hyperperiods often meet, and sometimes at a limit.
fn number() -> impl Strategy<Value = u32> {
    prop_oneof![12 => 0..6u32, 2 => 0..130u32, 2 => u32::MAX - 2.., 1 => any::<u32>()]
}

fn request(verb: impl Strategy<Value = Option<Verb>>) -> impl Strategy<Value = Request> {
    (verb, [number(), number()]).prop_map(|(verb, arguments)| Request { verb, arguments })
}

fn status() -> impl Strategy<Value = TestStatus> {
    let flags = prop_oneof![15 => Just(0), 1 => 0..32u32];
    (number(), number(), number(), flags).prop_map(|(hp, slot, count, flags)| TestStatus {
        ack_seq: count,
        current_timeslice: slot,
        hyperperiod_num: hp,
        last_dispatched_ch: slot,
        flags,
        next_ch: hp,
        completed_seq: count,
        obs_seq: count,
    })
}

fn any_move() -> impl Strategy<Value = Move> {
    let command = request(prop_oneof![
        40 => select(COMMANDS).prop_map(Some),
        1 => Just(Some(Verb::Stop)),
        1 => Just(None),
    ]);
    let verbs = [COMMANDS, ANSWERS, &[Verb::Stop, Verb::Restore, Verb::Finish]].concat();
    let turns = || prop_oneof![0..4u32, 0..64u32];
    prop_oneof![
        100 => (command, select(ANSWERS), turns())
            .prop_map(|(command, answer, turns)| Move::Play { command, answer, turns }),
        30 => (status(), turns()).prop_map(|(status, turns)| Move::Restore(status, turns)),
        6 => select(CAUSES).prop_map(Move::Fault),
        24 => prop_oneof![1..4u32, 1..70u32].prop_map(Move::Ticks),
        6 => proptest::option::of(1..30u64).prop_map(Move::Deadline),
        4 => any::<bool>().prop_map(Move::Busy),
        6 => any::<bool>().prop_map(Move::Observing),
        2 => request(proptest::option::weighted(0.9, select(verbs))).prop_map(Move::Blurt),
        1 => (0..4u32, proptest::option::of(select(CAUSES)))
            .prop_map(|(unit, cause)| Move::Barge(unit, cause)),
    ]
}

/// Around 100 ms, where the watchdog's two bounds meet, and around whole ticks.
fn budget() -> impl Strategy<Value = u64> {
    let edge = (18..40u64, 0..3u64).prop_map(|(ticks, off)| ticks * 5_000_000 + off - 1);
    prop_oneof![4 => 0..300_000_000u64, 4 => edge, 1 => u64::MAX - 1..]
}

/// Padding may be anywhere, and a thread may have any number of slots. Some thread has one.
pub fn script() -> impl Strategy<Value = Script> {
    let threads = prop_oneof![9 => 1..4u32, 1 => Just(MAX_THREADS)];
    let slot = || (0..=MAX_THREADS, budget());
    let slots = prop_oneof![9 => vec(slot(), 1..7), 1 => vec(slot(), MAX_SCHEDULE_SLOTS)];
    (threads, slots, vec(any_move(), 0..60))
        .prop_map(|(threads, slots, moves)| {
            let slots = slots.into_iter().map(|(pick, nanos)| {
                let unit = pick % (threads + 1);
                // A channel differs from its unit, so that the two cannot be confused.
                Slot { nanos, channel: if unit == 0 { 0 } else { unit + 1 }, unit }
            });
            Script { threads, slots: slots.collect(), moves }
        })
        .prop_filter("only padding", |script| script.slots.iter().any(|slot| slot.channel != 0))
}
