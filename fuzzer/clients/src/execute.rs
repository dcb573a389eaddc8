//! Plays one input from a reset.

use alloc::vec::Vec;

use hyperstep_controller::runtime::harness;
use hyperstep_fuzzer::search::Trial;
use hyperstep_protocol::Data;
use hyperstep_protocol::call::Call;
use hyperstep_protocol::console::{CHUNK, Message};
use hyperstep_shipped::drive::{self, Standing};

use crate::input::{Input, Step};
use crate::plan::{Function, Lane, Plan};
use crate::watch::Watch;

/// How many calls get the chosen answer after one step, and then how many get other answers. A client
/// may rightly go on calling until it has the answer that it waits for, which discards the run.
const MAX_ANSWERS: u64 = 256;
/// The answer that no step has chosen: a label and four words, all zero.
const ZEROS: [u8; 40] = [0; 40];

/// Why a run ends before its input does.
#[derive(Clone, Copy, PartialEq)]
enum Stop {
    /// The system is halted, or a call has had no reply.
    Trouble,
    Discard,
    /// A domain goes on calling a stand-in, whatever that answers.
    Endless,
    Time,
}

pub struct Executor {
    plan: &'static Plan,
    pub watch: Watch,
    /// How many runs have waited for the watchdog.
    pub hangs: usize,
    /// When to cut a run short, by the controller's clock.
    pub deadline: u64,
    /// Whether each call is printed, so that the driver can write a test that repeats the run.
    pub is_printing: bool,
    /// Whether calls are answered by handlers, which go on until the watchdog comes. An input is
    /// played again in that way if its calls seemed endless.
    uses_handlers: bool,
    /// The answer that each of the plan's servers gives.
    answers: Vec<Vec<u8>>,
}

impl Executor {
    pub fn new(plan: &'static Plan) -> Self {
        drive::prepare();
        Self {
            plan,
            watch: Watch::new(plan),
            hangs: 0,
            deadline: u64::MAX,
            is_printing: false,
            uses_handlers: false,
            answers: Vec::new(),
        }
    }

    pub fn is_late(&self) -> bool {
        harness().milliseconds() >= self.deadline
    }

    pub fn run(&mut self, input: &Input) -> Trial {
        let is_printing = core::mem::take(&mut self.is_printing);
        self.uses_handlers = false;
        let trial = self.play(input);
        self.is_printing = is_printing;
        if is_printing || self.uses_handlers { self.play(input) } else { trial }
    }

    fn play(&mut self, Input(steps): &Input) -> Trial {
        drive::begin();
        self.watch.begin_run();
        self.answers = alloc::vec![ZEROS.into(); self.plan.servers.len()];
        let (mut frames, mut novel_frames) = (0, 0);
        let mut all = steps.iter().flat_map(|step| core::iter::repeat_n(step, step.repeats));
        let played = all.try_for_each(|step| {
            let news = self.watch.news.len();
            frames += 1;
            self.take(step)?;
            novel_frames = if self.watch.news.len() == news { novel_frames } else { frames };
            if frames % 4 == 0 && self.is_late() { Err(Stop::Time) } else { Ok(()) }
        });
        let stop = played.and_then(|()| self.answer_calls()).err();
        let news = self.watch.news.len();
        if stop.is_none() {
            self.watch.end_run();
        }
        // A call that could not be made has failed the run, through no fault of the system.
        let is_misuse = drive::standing() == Standing::Failed;
        let is_cut_short = matches!(stop, Some(Stop::Discard | Stop::Endless));
        self.uses_handlers |= stop == Some(Stop::Endless);
        drive::conclude(is_cut_short);
        let standing = drive::standing();
        self.hangs += usize::from(standing == Standing::Hung);
        let is_finding = standing != Standing::Clean && !is_misuse;
        Trial {
            frames: frames.max(1),
            novel_frames: if self.watch.news.len() == news { novel_frames } else { frames },
            is_finding,
            is_discarded: !is_finding && (is_misuse || is_cut_short),
        }
    }

    fn take(&mut self, step: &Step) -> Result<(), Stop> {
        let (Lane { function, owner, number, .. }, value) =
            (self.plan.lanes[step.lane], step.bytes());
        let number = if function == Function::WriteRegion { step.offset } else { number };
        let call = Call { function, owner, number, bytes: value.len() as u32 };
        match function {
            Function::Answer => {
                let server = self.plan.servers.iter().position(|&end| end == (owner, number));
                self.answers[server.expect("the plan lists it")] = value;
                return Ok(());
            }
            Function::WriteRegion => {
                self.watch.wrote(call);
                return self.stir(call, &value);
            }
            _ => {}
        }
        // A domain may still wait in a call from its initialization.
        self.answer_calls()?;
        self.stir(call, &value)?;
        self.answer_calls()?;
        if function == Function::BeginCall {
            let reply = drive::perform(Call { function: Function::Reply, ..call }, &[]);
            if reply.is_empty() {
                return Err(Stop::Trouble);
            }
            self.watch.message(call, step.values[0], &reply);
        }
        Ok(())
    }

    /// Answers the domains' calls to stand-ins, until none is left.
    fn answer_calls(&mut self) -> Result<(), Stop> {
        for count in 0..2 * MAX_ANSWERS {
            let mut calls =
                self.plan.servers.iter().enumerate().map(|(index, &(owner, number))| {
                    let call = Call { function: Function::Called, owner, number, bytes: 0 };
                    (index, call, drive::perform(call, &[]))
                });
            let Some((index, call, message)) = calls.find(|(.., message)| !message.is_empty())
            else {
                return if count > MAX_ANSWERS { Err(Stop::Discard) } else { Ok(()) };
            };
            self.watch.message(call, 0, &message);
            let other = count.checked_sub(MAX_ANSWERS).map(other_answer);
            let answer = other.as_ref().unwrap_or(&self.answers[index]);
            let function = if self.uses_handlers { Function::OnCall } else { Function::Answer };
            self.stir(Call { function, bytes: answer.len() as u32, ..call }, answer)?;
        }
        Err(Stop::Endless)
    }

    /// Makes a call that changes the system.
    fn stir(&self, call: Call, value: &[u8]) -> Result<(), Stop> {
        if self.is_printing {
            let parts = (0..).step_by(CHUNK).zip(value.chunks(CHUNK));
            let parts = parts.map(|(offset, bytes)| Message::part(offset, bytes.iter().copied()));
            parts
                .chain([call.message()])
                .for_each(|message| harness().print(Data::Console(message)));
        }
        drive::perform(call, value);
        match drive::standing() {
            Standing::Clean => Ok(()),
            Standing::Failed => Err(Stop::Discard),
            Standing::Crashed | Standing::Hung => Err(Stop::Trouble),
        }
    }
}

/// One of the answers that a client may be waiting for: a small label, with words that rise as a
/// clock's do, and then with small ones.
fn other_answer(index: u64) -> Vec<u8> {
    let (label, word) = if index < 64 { (0, 1 << index) } else { (index % 8, index / 8 % 8) };
    [label, word, word, word, word].into_iter().flat_map(u64::to_le_bytes).collect()
}
