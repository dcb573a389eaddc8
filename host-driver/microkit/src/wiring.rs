//! Who holds each stand-in's channels, and how the controller reaches every domain.
//!
//! The controller itself holds the channels that carry only notifications. It must never block, so
//! *agents* hold those that carry calls: one makes all of a stand-in's calls, and one takes those of
//! each channel.

use std::collections::BTreeMap;

use miette::Result;

use crate::description::{MAX_DOMAINS, MAX_ID, System};
use crate::roles::Roles;

/// The supervisor, its tick and the controller.
const OWN_DOMAINS: usize = 3;
/// The highest slot of a `cspace`.
const MAX_SLOT: u8 = 63;

/// Who holds a stand-in's end of a channel.
#[derive(Clone, Copy)]
pub enum Holder {
    /// The controller, as its channel with this ID.
    Controller(u8),
    /// The agent with this index, as its channel with this ID.
    Agent(usize, u8),
}

/// How the controller reaches a real domain or an agent.
#[derive(Clone, Copy)]
pub struct Reach {
    /// The ID of the controller's channel to it, and that channel's ID at its own end.
    pub channel: (u8, u8),
    /// Whether the description has that channel, for a stand-in.
    pub is_channel_shared: bool,
    /// The controller's slots for its thread and its scheduling context.
    pub thread: u8,
    pub context: Option<u8>,
    /// Its ID as the supervisor's child, unless its parent is a real domain.
    pub child: Option<u8>,
}

pub struct Agent {
    pub stand_in: usize,
    pub makes_calls: bool,
    /// The real domains at the other ends of its channels.
    peers: Vec<usize>,
}

#[derive(Default)]
pub struct Wiring {
    /// By the stand-in and its own ID for the channel. A channel between two stand-ins has no entry.
    pub holders: BTreeMap<(usize, u8), Holder>,
    pub agents: Vec<Agent>,
    /// For each agent.
    pub to_agents: Vec<Reach>,
    /// For each real domain, by its index in the description.
    pub to_domains: BTreeMap<usize, Reach>,
    /// The stand-ins that a real domain has a capability to, as their parent or in its `cspace`. An
    /// idle domain keeps the place of each. It has an ID here if it is the supervisor's child.
    pub placeholders: BTreeMap<usize, Option<u8>>,
    /// The last of each of the controller's channels, its slots and the supervisor's children that is
    /// taken. The first of each are for those two themselves.
    last_channel: usize,
    last_slot: usize,
    last_child: usize,
}

fn next(last: &mut usize) -> u8 {
    *last += 1;
    *last as u8
}

impl Wiring {
    pub fn new(system: &System, roles: &Roles) -> Result<Self> {
        let mut wiring = Self { last_slot: 1, ..Self::default() };
        for &stand_in in &roles.stand_ins {
            wiring.add_stand_in(system, roles, stand_in);
            wiring.check_limits(system, roles, stand_in)?;
        }
        let is_passive = |domain: usize| roles.is_real(domain) && system.domains[domain].is_passive;
        for index in 0..wiring.agents.len() {
            let Agent { makes_calls, peers, stand_in } = &wiring.agents[index];
            let (stand_in, lends) =
                (*stand_in, *makes_calls && peers.iter().copied().any(is_passive));
            let channel = (next(&mut wiring.last_channel), 0);
            let reach = wiring.reach(channel, lends, true);
            wiring.to_agents.push(reach);
            wiring.check_limits(system, roles, stand_in)?;
        }
        for domain in (0..system.domains.len()).filter(|&domain| roles.is_real(domain)) {
            let parent = roles.real_parent(system, domain);
            let servers =
                system.ends_of(domain).filter(|(own, _)| own.calls).map(|(_, other)| other.domain);
            let is_borrowed =
                roles.real.iter().any(|&it| system.domains[it].borrows_from.contains(&domain));
            let lends = is_borrowed || servers.chain(parent).chain([domain]).any(is_passive);
            let shared = wiring.shared_channel(system, domain);
            let channel = shared.map_or_else(|| wiring.new_channel(system, domain), Ok)?;
            let reach = wiring.reach(channel, lends, parent.is_none());
            wiring
                .to_domains
                .insert(domain, Reach { is_channel_shared: shared.is_some(), ..reach });
            wiring.check_limits(system, roles, domain)?;
        }
        Ok(wiring)
    }

    fn add_stand_in(&mut self, system: &System, roles: &Roles, stand_in: usize) {
        for (own, other) in
            system.ends_of(stand_in).filter(|(_, other)| roles.is_real(other.domain))
        {
            let holder = if own.calls || other.calls {
                let is_caller = |it: &Agent| own.calls && it.makes_calls && it.stand_in == stand_in;
                let agent = self.agents.iter().position(is_caller).unwrap_or_else(|| {
                    self.agents.push(Agent { stand_in, makes_calls: own.calls, peers: Vec::new() });
                    self.agents.len() - 1
                });
                self.agents[agent].peers.push(other.domain);
                Holder::Agent(agent, self.agents[agent].peers.len() as u8)
            } else {
                Holder::Controller(next(&mut self.last_channel))
            };
            self.holders.insert((stand_in, own.id), holder);
        }
        if roles.real_parent(system, stand_in).is_some() {
            self.placeholders.insert(stand_in, None);
        } else if roles.real.iter().any(|&it| system.domains[it].borrows_from.contains(&stand_in)) {
            self.placeholders.insert(stand_in, Some(next(&mut self.last_child)));
        }
    }

    /// A channel to a real domain that the controller holds for a stand-in, if there is one.
    fn shared_channel(&self, system: &System, domain: usize) -> Option<(u8, u8)> {
        system.ends_of(domain).find_map(|(own, other)| {
            match self.holders.get(&(other.domain, other.id))? {
                Holder::Controller(id) => Some((*id, own.id)),
                Holder::Agent(..) => None,
            }
        })
    }

    fn new_channel(&mut self, system: &System, domain: usize) -> Result<(u8, u8)> {
        let free = (0..=MAX_ID).rev().find(|&id| system.ids_of(domain).all(|taken| taken != id));
        let place = &system.domains[domain].element.place;
        let free = free.ok_or_else(|| {
            place.error("this domain uses every channel ID, and Hyperstep needs one")
        })?;
        Ok((next(&mut self.last_channel), free))
    }

    fn reach(&mut self, channel: (u8, u8), lends_context: bool, is_child: bool) -> Reach {
        Reach {
            channel,
            is_channel_shared: false,
            thread: next(&mut self.last_slot),
            context: lends_context.then(|| next(&mut self.last_slot)),
            child: is_child.then(|| next(&mut self.last_child)),
        }
    }

    /// Fails at the domain that was added last, if anything has run out.
    fn check_limits(&self, system: &System, roles: &Roles, last: usize) -> Result<()> {
        let domains =
            OWN_DOMAINS + self.to_domains.len() + self.agents.len() + self.placeholders.len();
        let lack = if domains > MAX_DOMAINS {
            format!("with Hyperstep's own, there would be more than Microkit's {MAX_DOMAINS}")
        } else if self.last_channel > MAX_ID.into() {
            format!("the controller has only {MAX_ID} channels for them and for the stand-ins")
        } else if self.last_slot > MAX_SLOT.into() {
            format!("the controller can hold only {MAX_SLOT} capabilities to them")
        } else {
            return Ok(());
        };
        let message = format!("too many domains, with {} real ones: {lack}", roles.real.len());
        Err(system.domains[last]
            .element
            .place
            .advise(message, "test a part of the system, with the rest as stand-ins"))
    }
}
