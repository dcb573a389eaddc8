//! The `inspect` module: accessors for ports and state variables.

use std::collections::HashSet;

use hyperstep_model::{Direction, Language, PortId, PortKind, StateId, ThreadId};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{ident, number};
use crate::layout::{self, is_event, payload};
use crate::{Error, Glue};

impl Glue<'_> {
    /// What tests call a port.
    pub fn port_name(&self, port: PortId) -> String {
        format!("{}_{}", self.system[port.thread].name, self.system[port].name)
    }

    /// What tests call a state variable.
    pub fn state_name(&self, state: StateId) -> String {
        format!("{}_sv_{}", self.system[state.thread].name, self.system[state].name)
    }

    pub(crate) fn check_accessor_names(&self) -> Result<(), Error> {
        let ports = self.layout.ports.keys().map(|&port| self.port_name(port));
        let mut names = ports.chain(self.layout.state.keys().map(|&state| self.state_name(state)));
        let mut seen = HashSet::new();
        names
            .find(|name| !seen.insert(name.clone()))
            .map_or(Ok(()), |name| Err(Error::Collision(name)))
    }

    pub(super) fn inspect_module(&self) -> TokenStream {
        let system = self.system;
        let channels = system.threads.iter().map(|thread| {
            let (name, channel) =
                (format_ident!("{}_MON", thread.name), number(thread.domain as usize));
            quote!(pub const #name: u32 = #channel;)
        });
        let connections =
            self.layout.connections.iter().map(|connection| self.port_accessors(connection.port));
        let state = self.layout.state.keys().map(|&state| self.state_accessors(state));
        let inputs =
            layout::threads(system).flat_map(|thread| layout::ports(system, thread, Direction::In));
        let clears = inputs.filter(|&port| is_event(&system[port])).map(|port| {
            let (name, reader) =
                (format_ident!("clear_{}", self.port_name(port)), self.reader(port));
            quote! {
                /// Discards what is pending for this input.
                pub fn #name() { ::hyperstep_controller::inspect::clear(#reader) }
            }
        });
        let containers = layout::threads(system).map(|thread| self.container(thread));
        quote! {
            /// Reading and writing ports and state variables.
            pub mod inspect {
                /// Each thread's channel, for `api::run_to_thread`.
                pub mod channels { #(#channels)* }
                #(#connections)*
                #(#state)*
                #(#clears)*
                #(#containers)*
            }
        }
    }

    /// An input's connection, and its index among that connection's consumers.
    fn reader(&self, port: PortId) -> TokenStream {
        let consumer =
            self.layout.connection(port).consumers.iter().position(|&input| input == port);
        let [connection, consumer] = [
            self.layout.ports[&port].connection,
            consumer.expect("an input consumes its connection"),
        ]
        .map(number);
        quote!(#connection, #consumer)
    }

    fn port_accessors(&self, port: PortId) -> TokenStream {
        let [get, put] =
            ["get", "put"].map(|verb| format_ident!("{verb}_{}", self.port_name(port)));
        let (ty, index) = (
            self.rust_type(payload(&self.system[port])),
            number(self.layout.ports[&port].connection),
        );
        quote! {
            /// The next value on this port that the test has not read.
            #[track_caller]
            pub fn #get() -> Option<#ty> { ::observers::SYSTEM.connections[#index].inspector.event() }
            /// Sends a value that every consumer of this port receives.
            pub fn #put(value: #ty) { ::hyperstep_controller::inspect::put(#index, value) }
        }
    }

    fn can_inject(&self, thread: ThreadId) -> bool {
        self.system[thread].language == Language::Rust && !self.sources.stand_ins.contains(&thread)
    }

    fn state_accessors(&self, state: StateId) -> TokenStream {
        let [get, put] =
            ["get", "put"].map(|verb| format_ident!("{verb}_{}", self.state_name(state)));
        let ([thread, index], ty) =
            ([state.thread.0, state.index].map(number), self.rust_type(self.system[state].ty));
        let variable = quote!(::observers::SYSTEM.threads[#thread].state[#index].variable);
        if let Some(why) = self.sources.unreachable.get(&state) {
            let refuse = quote!(::hyperstep_controller::inspect::refuse(#why));
            return quote! {
                #[track_caller] pub fn #get() -> Option<#ty> { #refuse; None }
                #[track_caller] pub fn #put(_: #ty) { #refuse }
            };
        }
        let put = self.can_inject(state.thread).then(|| {
            quote! {
                /// Sets the value that the thread adopts when it next runs.
                pub fn #put(value: #ty) { #variable.inject(&value) }
            }
        });
        quote! {
            /// The value that the thread published last, unless the test has read it.
            #[track_caller]
            pub fn #get() -> Option<#ty> { #variable.read() }
            #put
        }
    }

    fn container(&self, thread: ThreadId) -> Option<TokenStream> {
        let (mut fields, mut setters) = (Vec::new(), Vec::new());
        for port in layout::ports(self.system, thread, Direction::In) {
            let (name, ty) =
                (ident(&self.system[port].name), self.rust_type(payload(&self.system[port])));
            let (ty, value) = match self.system[port].kind {
                PortKind::Data(_) => (ty, quote!(Some(state.#name))),
                PortKind::EventData(_) => (quote!(Option<#ty>), quote!(state.#name)),
                PortKind::Event => (quote!(Option<#ty>), quote!(state.#name.map(|_| 0u8))),
            };
            let reader = self.reader(port);
            fields.push(quote!(pub #name: #ty));
            setters.push(quote!(::hyperstep_controller::inspect::set(#reader, #value);));
        }
        for state in layout::state(self.system, thread).filter(|_| self.can_inject(thread)) {
            let (name, ty) = (
                format_ident!("sv_{}", self.system[state].name),
                self.rust_type(self.system[state].ty),
            );
            let put = format_ident!("put_{}", self.state_name(state));
            fields.push(quote!(pub #name: #ty));
            setters.push(quote!(#put(state.#name);));
        }
        let name = &self.system[thread].name;
        let (container, set) = (format_ident!("{name}_PreState"), format_ident!("set_{name}"));
        (!fields.is_empty()).then(|| {
            quote! {
                /// Every input and state variable of the thread. `None` means that nothing is pending.
                #[derive(Clone, Copy, Debug, PartialEq)]
                pub struct #container { #(#fields),* }
                /// Sets up the thread's next dispatch.
                pub fn #set(state: #container) { #(#setters)* }
            }
        })
    }
}
