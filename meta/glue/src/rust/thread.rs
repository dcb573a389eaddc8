//! The crate around one Rust thread's code, and the one that all C threads share.

use std::path::{Path, PathBuf};

use hyperstep_model::{Direction, Dispatch, PortId, PortKind, ThreadId};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{crate_root, ident, path_text};
use crate::Glue;
use crate::layout::{self, THREAD_HEAP, payload};

/// A Rust thread's own files.
#[derive(Clone, Debug)]
pub struct RustThread {
    /// The thread's name in its code, which is the model's unless the manifest gives another.
    pub name: String,
    /// Where its code is.
    pub component: Component,
    /// HAMR's `<T>_GUMBOX.rs`, if its code calls that.
    pub gumbox: Option<PathBuf>,
    /// Whether its code has a `#[global_allocator]`.
    pub has_allocator: bool,
}

/// The root of a Rust thread's own code.
#[derive(Clone, Debug)]
pub enum Component {
    /// Its `component/mod.rs`.
    Module(PathBuf),
    /// A file that stands for its `component/<T>_app.rs`.
    App(PathBuf),
}

/// What a thread's code is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnitKind {
    /// To run as the thread.
    Thread,
    /// To lend its `@spec` functions to the controller.
    Library,
}

impl Glue<'_> {
    /// The root of the crate that every C thread is linked with.
    pub fn c_thread_crate() -> String {
        let items = quote!(::hyperstep_ports::thread!(::hyperstep_ports::c::initialize, ::hyperstep_ports::c::dispatch););
        crate_root("The shim around a C thread.", items)
    }

    /// The root of the crate that makes the executor a static library.
    pub fn executor_crate() -> String {
        let items = quote! {
            #[panic_handler]
            fn panic(info: &::core::panic::PanicInfo<'_>) -> ! {
                ::hyperstep_executor::fatal(format_args!("{info}"))
            }

            #[unsafe(no_mangle)]
            extern "C" fn rust_eh_personality() {}
        };
        crate_root("The executor of a `bare` or `host` image.", items)
    }

    /// The root of a crate that includes the user's root file as a module. That file has
    /// `#![feature]`s, which stable Rust rejects in a root but ignores in a module.
    pub fn wrapper_crate(root: &Path) -> String {
        let root = path_text(root);
        let items = quote! {
            #![allow(unused_attributes)]
            #[path = #root]
            mod root;
            pub use root::*;
        };
        crate_root("One of the user's crates.", items)
    }

    /// The root of a Rust thread's crate.
    pub fn thread_crate(&self, thread: ThreadId, code: &RustThread, kind: UnitKind) -> String {
        let (api, bridge) = (format_ident!("{}_api", code.name), self.bridge(thread, &code.name));
        let gumbox = code.gumbox.as_deref().map(|file| {
            let (file, module) = (path_text(file), format_ident!("{}_GUMBOX", code.name));
            quote!(#[path = #file] pub mod #module;)
        });
        let component = match &code.component {
            Component::Module(file) => {
                let file = path_text(file);
                quote!(#[path = #file] pub mod component;)
            }
            Component::App(file) => {
                let (file, app) = (path_text(file), format_ident!("{}_app", code.name));
                quote!(pub mod component { #[path = #file] pub mod #app; })
            }
        };
        let unit = (kind == UnitKind::Thread).then(|| self.thread_unit(thread, code));
        let items = quote! {
            #![allow(unused)]
            use ::data::{self, *};

            #component

            pub mod bridge {
                pub mod #api { #bridge }
                #gumbox
            }
            #unit
        };
        crate_root(&format!("The thread {}.", self.system[thread].name), items)
    }

    fn bridge(&self, thread: ThreadId, name: &str) -> TokenStream {
        let [api, put, get, full, application, initialization, compute] =
            ["", "_Put", "_Get", "_Full", "_Application", "_Initialization", "_Compute"]
                .map(|kind| format_ident!("{name}{kind}_Api"));
        let puts =
            layout::ports(self.system, thread, Direction::Out).map(|port| self.put_method(port));
        let gets =
            layout::ports(self.system, thread, Direction::In).map(|port| self.get_method(port));
        let imports = Self::port_imports();
        quote! {
            #imports

            pub trait #api {}
            pub trait #put: #api {}
            pub trait #get: #api {}
            pub trait #full: #put + #get {}

            pub struct #application<API: #api> { pub api: API }
            impl<API: #put> #application<API> { #(#puts)* }
            impl<API: #get> #application<API> { #(#gets)* }

            pub struct #initialization;
            impl #api for #initialization {}
            impl #put for #initialization {}

            pub struct #compute;
            impl #api for #compute {}
            impl #put for #compute {}
            impl #get for #compute {}
            impl #full for #compute {}

            pub const fn init_api() -> #application<#initialization> { #application { api: #initialization } }
            pub const fn compute_api() -> #application<#compute> { #application { api: #compute } }
        }
    }

    fn put_method(&self, id: PortId) -> TokenStream {
        let port = &self.system[id];
        let (name, ty, queue) =
            (format_ident!("put_{}", port.name), self.rust_type(payload(port)), self.queue(id));
        match port.kind {
            PortKind::Event => quote!(pub fn #name(&mut self) { const { #queue }.put(&0u8) }),
            _ => quote!(pub fn #name(&mut self, value: #ty) { const { #queue }.put(&value) }),
        }
    }

    fn get_method(&self, id: PortId) -> TokenStream {
        let port = &self.system[id];
        let (name, ty, input) =
            (format_ident!("get_{}", port.name), self.rust_type(payload(port)), self.input(id));
        let (result, read) = match port.kind {
            PortKind::Data(_) => (ty, quote!(data())),
            PortKind::EventData(_) => (quote!(Option<#ty>), quote!(event())),
            PortKind::Event => (quote!(bool), quote!(dequeue().is_some())),
        };
        let num_invalid = (port.kind != PortKind::Event).then(|| {
            let name = format_ident!("{name}_num_invalid");
            quote!(pub fn #name(&self) -> u64 { const { #input }.num_invalid() })
        });
        quote! {
            #[track_caller] pub fn #name(&mut self) -> #result { const { #input }.#read }
            #num_invalid
        }
    }

    fn thread_unit(&self, thread: ThreadId, code: &RustThread) -> TokenStream {
        let system = self.system;
        let (api, module) =
            (format_ident!("{}_api", code.name), format_ident!("{}_app", code.name));
        let app = ident(&code.name);
        let (variables, fields): (Vec<_>, Vec<_>) = layout::state(system, thread)
            .map(|state| (self.variable(state), ident(&system[state].name)))
            .unzip();
        // The model's type is named, so that a field of another type cannot compile.
        let types: Vec<_> =
            system[thread].state.iter().map(|state| self.rust_type(state.ty)).collect();
        let compute = match system[thread].dispatch {
            Dispatch::Periodic => quote!(app.timeTriggered(&mut api::compute_api());),
            Dispatch::Sporadic => (system[thread].triggers.iter())
                .map(|&port| {
                    let (input, handle) = (self.input(port), format_ident!("handle_{}", system[port].name));
                    quote!(if !const { #input }.is_empty() { app.#handle(&mut api::compute_api()); })
                })
                .collect(),
        };
        let identity =
            Self::identity(Self::unit(thread), (!code.has_allocator).then_some(THREAD_HEAP));
        let imports = Self::port_imports();
        quote! {
            mod hyperstep_unit {
                use crate::bridge::#api as api;
                use crate::component::#module::#app as App;
                #imports
                #identity

                static APP: board::unit::Local<Option<App>> = board::unit::Local::new(None);

                fn publish(app: &App) {
                    #(const { #variables }.publish::<#types>(&app.#fields);)*
                }

                fn initialize() {
                    let mut slot = APP.borrow();
                    let app = slot.insert(App::new());
                    app.initialize(&mut api::init_api());
                    publish(app);
                }

                fn dispatch() {
                    let mut slot = APP.borrow();
                    let app = slot.as_mut().expect("a thread is initialized first");
                    #(const { #variables }.adopt::<#types>(&mut app.#fields);)*
                    #compute
                    publish(app);
                }

                ::hyperstep_ports::thread!(initialize, dispatch);
            }
        }
    }
}
