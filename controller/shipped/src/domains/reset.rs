//! Saves the system's state, and returns to it.
//!
//! If every domain waits for input, the state is *copied*: registers, memory and regions. Any other
//! state has parts that lie in the kernel, such as a call that is under way or a masked interrupt.
//! It is *replayed*: the system initializes again from the memory that was loaded, or returns to the
//! state after that, and the journal's actions are done again.

use alloc::vec::Vec;

use hyperstep_board::copy;
use hyperstep_board::map::{PAGE, shipped};
use hyperstep_board::snapshot::Level;
use hyperstep_controller::system::Health;
use hyperstep_supervisor::agent::{Order, Page, State};
use hyperstep_supervisor::kernel::{self, Registers};
use hyperstep_supervisor::stub::{self, Exit, Job, Jobs, KERNEL_STATE_BYTES, STORE};
use hyperstep_supervisor::uart;
use hyperstep_supervisor::watch::RAISED_PRIORITY;

use super::action::Bookmark;
use super::plan::{Domain, Source};
use super::{Domains, Error, MAX_DOMAINS, MAX_UARTS, Seen, priority};

const IPC_BUFFER_BYTES: u64 = 1024;

/// One saved state. The domains' memory and the regions' lie elsewhere.
pub struct Snapshot {
    /// Whether the state was copied. If that after initialization was not, its copies are those from
    /// before initialization.
    is_copied: bool,
    registers: [Registers; MAX_DOMAINS],
    /// Those of the domains that are steered.
    priorities: [u8; MAX_DOMAINS],
    uarts: [uart::State; MAX_UARTS],
    seen: Seen,
    /// Each agent's state, and the notifications that it holds for the test.
    agents: [(State, u64); MAX_DOMAINS],
    journal: Bookmark,
}

impl Default for Snapshot {
    fn default() -> Self {
        Self {
            is_copied: false,
            registers: [Registers::default(); MAX_DOMAINS],
            priorities: [0; MAX_DOMAINS],
            uarts: Default::default(),
            seen: Seen::default(),
            agents: [(State::Idle, 0); MAX_DOMAINS],
            journal: Bookmark::default(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Save,
    Restore,
}

impl Domains {
    /// Keeps the state in which the image was loaded, before any domain has run.
    pub(super) fn save_loaded(&mut self) {
        let Self { plan, kept, .. } = self;
        for (registers, agent) in kept.agent_starts.iter_mut().zip(plan.agents) {
            *registers = agent.thread.registers();
        }
        kept.stack_top = plan.domains[0].thread.registers().sp;
        for domain in plan.domains {
            let registers = domain.thread.registers();
            let jobs = self.copy_jobs(domain, domain.jobs(), Level::Boot, Direction::Save);
            domain.thread.start(&jobs.finish(&registers, Exit::Block));
            let snapshot = &mut self.kept.snapshots[Level::Boot as usize];
            snapshot.registers[domain.index] = registers;
            snapshot.priorities[domain.index] = domain.priority;
        }
        self.copy_regions(Level::Boot, Direction::Save);
        self.watchdog.release();
    }

    /// Initializes the system, from the state in which it was loaded.
    pub(super) fn initialize(&mut self) -> Result<(), Error> {
        self.load_copy(Level::Boot, Exit::Block);
        self.seen = Seen::default();
        priority::hold();
        let registers = &self.kept.snapshots[Level::Boot as usize].registers;
        self.plan.domains.iter().for_each(|it| it.thread.start(&registers[it.index]));
        self.watchdog.release();
        self.settle()
    }

    pub(super) fn save_state(&mut self, level: Level) -> Result<(), &'static str> {
        let is_copied = self.has_nothing_under_way() && self.save_copy(level);
        if !is_copied && !self.journal.is_whole() {
            return Err(
                "a domain is stopped or in a call, and the steps so far cannot be replayed",
            );
        }
        self.seen.notified |= kernel::take_notifications();
        let snapshot = &mut self.kept.snapshots[level as usize];
        (snapshot.is_copied, snapshot.journal) = (is_copied, self.journal.bookmark());
        snapshot.seen = self.seen.clone();
        for (index, saved) in snapshot.agents[..self.plan.agents.len()].iter_mut().enumerate() {
            *saved = (Page::of(index).state(), Page::of(index).notified.get());
        }
        Ok(())
    }

    pub(super) fn restore_state(&mut self, level: Level) -> Result<(), Error> {
        self.journal.rewind(self.kept.snapshots[level as usize].journal);
        if self.kept.snapshots[level as usize].is_copied {
            self.resume_copy(level);
        } else {
            self.replay(level)?;
        }
        let snapshot = &self.kept.snapshots[level as usize];
        self.seen.clone_from(&snapshot.seen);
        for (index, &(state, notified)) in
            snapshot.agents[..self.plan.agents.len()].iter().enumerate()
        {
            let page = Page::of(index);
            page.notified.set(notified);
            // The journal does not say which replies the test has taken.
            if (page.state(), state) == (State::HasReply, State::Idle) {
                page.set_state(state);
            } else if page.state() != state {
                let why = "the same steps did not lead to the same calls again, so the system cannot be reset";
                return Err(Error::Misuse(why.into()));
            }
        }
        self.check_alarm()
    }

    /// Ends a case. Returns the agents that are still in the call that they were in when the property
    /// began, one bit each. A call that the case has finished may stay unfinished when the test ends.
    pub(super) fn inherited_calls(&mut self) -> u64 {
        let (snapshot, mut inherited) = (&mut self.kept.snapshots[Level::Property as usize], 0);
        for (agent, &(state, _)) in snapshot.agents[..self.plan.agents.len()].iter().enumerate() {
            let is_same = Page::of(agent).state() == state
                && snapshot.seen.turns[agent] == self.seen.turns[agent];
            match state {
                State::Idle | State::HasReply => {}
                _ if is_same => inherited |= 1 << agent,
                _ => snapshot.seen.abandoned |= 1 << agent,
            }
        }
        inherited
    }

    fn replay(&mut self, level: Level) -> Result<(), Error> {
        if self.kept.snapshots[Level::Boot as usize].is_copied {
            self.resume_copy(Level::Boot);
            self.seen = Seen::default();
        } else {
            self.initialize()?;
        }
        let mut index = 0;
        while let Some(action) = self.journal.get(index).filter(|_| level == Level::Property) {
            self.perform(&action)?;
            index += 1;
        }
        // The test has had all that the replay has sent to it.
        kernel::take_notifications();
        self.console.discard();
        Ok(())
    }

    /// Whether no call is under way, and no interrupt is owed or masked.
    fn has_nothing_under_way(&mut self) -> bool {
        let plan = self.plan;
        let mut interrupts =
            plan.domains.iter().flat_map(|it| it.interrupts.iter().map(move |irq| (it, irq)));
        (0..plan.agents.len()).all(|agent| Page::of(agent).state() == State::Idle)
            && !self.seen.owes_any
            && interrupts
                .all(|(domain, interrupt)| self.is_unmasked(domain, interrupt) == Some(true))
    }

    /// Copies the state if every domain waits for input, and says whether they all do.
    fn save_copy(&mut self, level: Level) -> bool {
        priority::hold();
        let woken =
            Vec::from_iter(self.plan.domains.iter().filter_map(|it| Some((it, it.wake()?))));
        let are_waiting = woken.len() == self.plan.domains.len();
        for (domain, registers) in woken {
            let mut jobs = domain.jobs();
            if are_waiting {
                jobs = self.copy_jobs(domain, jobs, level, Direction::Save);
                self.kept.snapshots[level as usize].registers[domain.index] = registers;
            }
            domain.thread.set_registers(&jobs.finish(&registers, Exit::Wait));
        }
        if are_waiting {
            self.copy_regions(level, Direction::Save);
            for it in self.plan.uarts {
                self.kept.snapshots[level as usize].uarts[it.index] = uart::state(it.index).get();
            }
            self.save_priorities(level);
        }
        self.watchdog.release();
        are_waiting
    }

    /// Finds each steered domain's priority, as that at which it does the jobs that it has.
    fn save_priorities(&mut self, level: Level) {
        let mut left = Vec::from_iter(self.plan.domains.iter().filter(|it| it.is_steered));
        let priorities = &mut self.kept.snapshots[level as usize].priorities;
        self.watchdog.descend(RAISED_PRIORITY - 1, |priority| {
            let done = left.extract_if(.., |it| stub::is_done(it.index));
            done.for_each(|it| priorities[it.index] = priority);
            left.is_empty()
        });
    }

    /// Puts back a copy of a state in which every domain waits for input.
    fn resume_copy(&mut self, level: Level) {
        if !self.plan.has_device_interrupts() {
            return self.load_copy(level, Exit::Wait);
        }
        // A driver may run as soon as it waits, and notify a domain that has yet to drop its own
        // notifications. So none goes back to waiting until all have.
        self.load_copy(level, Exit::Block);
        priority::hold();
        for domain in self.plan.domains {
            let mut jobs = domain.jobs();
            let devices = domain.interrupts.iter().filter(|it| it.source == Source::Device);
            devices.for_each(|it| jobs.add(Job::Acknowledge(it.id)));
            let registers = &self.kept.snapshots[level as usize].registers[domain.index];
            domain.thread.start(&jobs.finish(registers, Exit::Wait));
        }
        self.make_passive();
        self.watchdog.release();
    }

    /// Has each passive domain give up its scheduling context when it next waits.
    fn make_passive(&self) {
        for domain in self.plan.domains.iter().filter(|it| it.is_passive) {
            domain.context.inspect(|context| context.give_to_notification(domain.channel));
        }
    }

    /// Puts back a copy, whatever the domains are doing.
    fn load_copy(&mut self, level: Level, exit: Exit) {
        let plan = self.plan;
        priority::hold();
        // A call that a fault has cut short leaves its caller's context with a passive server.
        let agents = plan.agents.iter().filter_map(|it| Some((it.context?, it.thread)));
        let contexts =
            plan.domains.iter().filter_map(|it| Some((it.context?, it.thread))).chain(agents);
        contexts.clone().for_each(|(context, _)| context.take_back());
        for (index, agent) in plan.agents.iter().enumerate() {
            let page = Page::of(index);
            if self.health != Health::Running
                || matches!(page.state(), State::Calling | State::HasCall)
            {
                agent.thread.start(&self.kept.agent_starts[index]);
            }
            page.set_state(State::Idle);
            page.set_order(Order::None, 0);
        }
        for domain in plan.domains {
            let jobs = self.reset_jobs(domain, level);
            let Snapshot { registers, priorities, .. } = &self.kept.snapshots[level as usize];
            domain.thread.start(&jobs.finish(&registers[domain.index], exit));
            if domain.is_steered {
                domain.thread.set_priority(priorities[domain.index]);
            }
        }
        contexts.for_each(|(context, thread)| context.give_to(thread));
        // A domain that is to initialize has the monitor make it passive.
        if matches!(exit, Exit::Wait) {
            self.make_passive();
        }
        self.copy_regions(level, Direction::Restore);
        for it in plan.uarts {
            uart::state(it.index).set(self.kept.snapshots[level as usize].uarts[it.index]);
        }
        kernel::take_notifications();
        self.health = Health::Running;
        self.watchdog.release();
    }

    fn reset_jobs(&mut self, domain: &Domain, level: Level) -> Jobs {
        let mut jobs = domain.jobs();
        // With a whole time slice, a domain is interrupted at the same point in every test.
        if domain.takes_turns {
            jobs.add(Job::Yield);
        }
        jobs.add(Job::Poll);
        let maybe_masked = core::mem::take(&mut self.kept.maybe_masked[domain.index]);
        for it in domain.interrupts {
            if maybe_masked >> it.id & 1 != 0 {
                jobs.add(Job::Acknowledge(it.id));
            }
        }
        self.copy_jobs(domain, jobs, level, Direction::Restore)
    }

    /// Adds the jobs that copy all of a domain's own memory to or from its store.
    fn copy_jobs(
        &self,
        domain: &Domain,
        mut jobs: Jobs,
        level: Level,
        direction: Direction,
    ) -> Jobs {
        let top = self.kept.stack_top;
        let memory =
            domain.statics.iter().copied().chain([(top - domain.stack_bytes, domain.stack_bytes)]);
        let size = KERNEL_STATE_BYTES + memory.clone().map(|(_, bytes)| bytes).sum::<u64>();
        let store = domain.stub + STORE + level as u64 * size;
        let mut add = |live, saved, bytes| {
            jobs.add(match direction {
                Direction::Save => Job::CopyBlocks(live, saved, bytes),
                Direction::Restore => Job::CopyBlocks(saved, live, bytes),
            });
        };
        // A guard page lies between the stack and the IPC buffer.
        add(top + PAGE as u64, store, IPC_BUFFER_BYTES);
        let mut saved = store + KERNEL_STATE_BYTES;
        for (live, bytes) in memory {
            add(live, saved, bytes);
            saved += bytes;
        }
        if domain.has_fpu {
            jobs.add(match direction {
                Direction::Save => Job::SaveFloats(store + IPC_BUFFER_BYTES),
                Direction::Restore => Job::LoadFloats(store + IPC_BUFFER_BYTES),
            });
        }
        jobs
    }

    fn copy_regions(&self, level: Level, direction: Direction) {
        for region in self.plan.regions {
            let saved = shipped::REGIONS.part(region.copies[level as usize], region.bytes).bytes();
            match direction {
                Direction::Save => copy(region.contents(), saved),
                Direction::Restore => copy(saved, region.contents()),
            }
        }
    }
}
