//! Generates the controller's plan of the shipped ELFs.

use std::collections::BTreeSet;

use hyperstep_glue::Glue;
use hyperstep_model::{Direction, PortId, System};
use proc_macro2::TokenStream;
use quote::quote;

use super::dwarf::Place;
use super::state::Piece;
use super::{Shipped, Thread};

fn ring((&depth, region): (&usize, &usize)) -> TokenStream {
    let depth = depth as u64;
    quote!(Ring::new(&DOMAINS.regions[#region], #depth))
}

fn piece(Piece { range, place }: &Piece) -> TokenStream {
    let (offset, bytes) = (range.start as usize, (range.end - range.start) as usize);
    let place = match place {
        Place::Memory(address) => quote!(Memory(#address)),
        Place::Flag(address, [first, second]) => quote!(Flag(#address, [#first, #second])),
    };
    quote!(Piece { offset: #offset, bytes: #bytes, place: Place::#place })
}

impl Shipped {
    /// The items that start the controller, beside its `PLAN` of the threads.
    pub(crate) fn start(&self, system: &System, glue: &Glue<'_>) -> TokenStream {
        let domains = self.shipment.plan(quote!(PLAN.stack_bytes));
        let programs = self.threads.iter().map(|thread| match thread {
            Some(thread) => thread.program(system, glue),
            None => quote!(None),
        });
        let rings_of =
            |port: &PortId| self.threads[port.thread.0].as_ref().map(|it| &it.rings[port]);
        let rings = glue.connections().map(|(port, consumers)| {
            // Where no ELF writes the values, they go to wherever the readers look.
            let all = match rings_of(&port) {
                Some(own) => BTreeSet::from_iter(own),
                None => consumers.iter().filter_map(rings_of).flatten().collect(),
            };
            let all = all.into_iter().map(ring);
            quote!(&[#(#all),*])
        });
        quote! {
            static DOMAINS: ::hyperstep_shipped::plan::Plan = #domains;
            static SHIPPED: ::hyperstep_shipped::threads::plan::Plan = {
                #[allow(unused_imports)]
                use ::hyperstep_shipped::{supervisor::kernel::Channel, threads::plan::*};
                Plan { threads: &PLAN, domains: &DOMAINS, programs: &[#(#programs),*], rings: &[#(#rings),*] }
            };
            ::hyperstep_controller::controller!(::hyperstep_shipped::threads::run, &SHIPPED);
        }
    }
}

impl Thread {
    fn program(&self, system: &System, glue: &Glue<'_>) -> TokenStream {
        let Self { domain, channel, panic_loops, rings, cursors, state } = self;
        let inputs = cursors.iter().map(|(port, cursor)| {
            let ring = rings[port].iter().map(ring);
            quote!(Reader { ring: #(#ring)*, cursor: #cursor })
        });
        let outputs = rings.keys().filter(|&&port| system[port].direction == Direction::Out);
        let outputs = outputs.map(|&port| glue.connection_index(port));
        let state =
            state.iter().map(|pieces| match pieces.as_ref().map(|it| it.iter().map(piece)) {
                Ok(pieces) => quote!(Some(&[#(#pieces),*])),
                Err(_) => quote!(None),
            });
        quote!(Some(Program {
            domain: #domain,
            channel: Channel(#channel),
            panic_loops: &[#(#panic_loops),*],
            inputs: &[#(#inputs),*],
            outputs: &[#(#outputs),*],
            state: &[#(#state),*],
        }))
    }
}
