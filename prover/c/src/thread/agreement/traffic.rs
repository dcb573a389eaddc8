//! A random system of one sender and two readers, and what its threads may do.

use std::fmt::Write;

use fastrand::Rng;
use hyperstep_model::{Model, Options, Slot, System, ThreadId};

/// The threads, as the model and the schedule number them. The last only ends the frame.
const THREADS: [&str; 4] = ["sender", "near", "far", "closer"];
const MEMBERS: u32 = 3;
/// What a call's out-parameters hold before it.
pub const UNTOUCHED: u32 = 77;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Data,
    Event,
    EventData,
}

/// A call of the port API on an input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    Get,
    Poll,
    IsEmpty,
    NumInvalid,
}

#[derive(Debug)]
pub struct Traffic {
    pub kind: Kind,
    pub is_enum: bool,
    pub sends_invalid: bool,
    /// Whether the sender guarantees to send nothing at initialization, and something in each dispatch.
    pub starts_quiet: bool,
    pub always_sends: bool,
    pub depths: [usize; 2],
    /// The thread of each slot.
    pub schedule: Vec<usize>,
    /// The slot after which the property compares what was sent with what the first reader got.
    pub watched_slot: usize,
}

impl Traffic {
    pub fn random(rng: &mut Rng) -> Self {
        let kind = [Kind::Data, Kind::Event, Kind::EventData, Kind::EventData][rng.usize(..4)];
        let is_enum = kind != Kind::Event && rng.bool();
        let mut schedule = vec![0, 1, 2];
        schedule.extend((0..rng.usize(..4).saturating_sub(1)).map(|_| rng.usize(..3)));
        rng.shuffle(&mut schedule);
        // The aliases agree most often once both of their threads have run.
        let watched_slot = rng.usize(..schedule.len() * 2).min(schedule.len() - 1);
        schedule.push(3);
        let depth = |()| if kind == Kind::Data { 1 } else { [1, 1, 1, 2, 3][rng.usize(..5)] };
        Self {
            kind,
            is_enum,
            depths: [(); 2].map(depth),
            sends_invalid: is_enum && rng.bool(),
            starts_quiet: kind != Kind::Data && rng.bool(),
            always_sends: kind != Kind::Data && rng.u8(..4) == 0,
            schedule,
            watched_slot,
        }
    }

    pub fn is_valid(&self, value: u32) -> bool {
        !self.is_enum || value < MEMBERS
    }

    /// What the sender puts in one entry point.
    pub fn puts(&self, rng: &mut Rng, is_boot: bool) -> Vec<u32> {
        let count = match is_boot {
            true if self.starts_quiet => 0,
            true => rng.usize(..3),
            false => [0, 0, 0, 1, 2, 4][rng.usize(..6)].max(self.always_sends.into()),
        };
        let end = match self.kind {
            Kind::Event => 1,
            _ if self.is_enum => MEMBERS + 2 * u32::from(self.sends_invalid),
            _ => UNTOUCHED,
        };
        (0..count).map(|_| rng.u32(..end)).collect()
    }

    /// What a reader calls in one dispatch, which is often nothing.
    pub fn calls(&self, rng: &mut Rng) -> Vec<Call> {
        let all: &[_] = match self.kind {
            Kind::Data => &[Call::Get, Call::Get, Call::NumInvalid],
            Kind::Event => &[Call::Get, Call::Poll, Call::IsEmpty],
            Kind::EventData => &[Call::Get, Call::Poll, Call::IsEmpty, Call::NumInvalid],
        };
        (0..rng.usize(..6).saturating_sub(1)).map(|_| all[rng.usize(..all.len())]).collect()
    }

    pub fn system(&self) -> System {
        let model = Model::parse(vec![("wire.sysml".into(), self.model())], &Options::default());
        let mut system = model.unwrap().instantiate("Top").unwrap();
        let slot = |&thread| Slot { thread: Some(ThreadId(thread)), nanos: 1 };
        system.schedule = self.schedule.iter().map(slot).collect();
        system
    }

    fn port(&self, direction: &str, depth: usize) -> String {
        let ty = if self.is_enum { "Gear" } else { "Base_Types::Integer_32" };
        let size =
            if depth > 1 { format!("attribute :>> Queue_Size = {depth};") } else { String::new() };
        match self.kind {
            Kind::Event => format!("{direction} port x : EventPort {{ {size} }}"),
            kind => format!("port x : {kind:?}Port {{ {direction} :>> type : {ty}; {size} }}"),
        }
    }

    fn model(&self) -> String {
        let (reads, claim) = match self.kind {
            Kind::Data => ("x == x", "got == sent"),
            Kind::Event => ("HasEvent(x) or true", "HasEvent(got) == HasEvent(sent)"),
            Kind::EventData => (
                "HasEvent(x) or true",
                "HasEvent(got) == HasEvent(sent) and (HasEvent(got) implies got == sent)",
            ),
        };
        let initial = if self.starts_quiet { "NoSend(x)" } else { "true" };
        let each = if self.always_sends { "MustSend(x)" } else { "true" };
        let contract = |text: String| format!("language \"GUMBO\" /*{{ {text} }}*/");
        let sender = self.port("out", 1)
            + &contract(format!("initialize guarantee a: {initial}; compute guarantee b: {each};"));
        let [first, second] = self.depths.map(|depth| {
            self.port("in", depth)
                + "port wrong : DataPort { out :>> type : Base_Types::Integer_32; }"
                + &contract(format!("compute guarantee reads: {reads};"))
        });
        let [mut threads, mut parts, mut components] = [const { String::new() }; 3];
        for (domain, (name, body)) in
            (2..).zip(THREADS.iter().zip([sender, first, second, String::new()]))
        {
            _ = writeln!(
                threads,
                "part def T_{name} :> Thread {{ attribute :>> Dispatch_Protocol = Periodic; {body} }}"
            );
            _ = writeln!(
                parts,
                "part p_{name} : Process {{ attribute :>> Domain = {domain}; part t : T_{name}; }}"
            );
            _ = write!(components, "{name} = p_{name}.t; ");
        }
        let steps = self
            .schedule
            .iter()
            .enumerate()
            .map(|(slot, &it)| format!("{}; label s{slot}", THREADS[it]));
        let (schema, watched) = (Vec::from_iter(steps).join("; "), self.watched_slot);
        let composition = contract(format!(
            "composition c {{
               components {components}
               ports sent = sender.x; got = near.x;
               schema {{ {schema} }}
               property Same {{ at s{watched}: {claim}; }}
             }}"
        ));
        format!(
            "package Wire {{
               private import HAMR::*;
               enum def Gear {{ enum Low; enum Middle; enum High; }}
               {threads}
               part def Top :> System {{
                 part cpu : Processor;
                 {parts}
                 connect p_sender.t.x to p_near.t.x;
                 connect p_sender.t.x to p_far.t.x;
                 {composition}
               }}
             }}"
        )
    }
}
