//! The `test_controller` crate: the user's tests, and the modules that they import.

use std::path::Path;

use hyperstep_meta::TestsModule;
use hyperstep_model::Type;
use proc_macro2::TokenStream;
use quote::quote;

use super::{crate_root, ident, number};
use crate::layout::{self, CONTROLLER_HEAP};
use crate::{Glue, clauses};

impl Glue<'_> {
    /// The root of the `test_controller` crate, whose tests are in the file `tests`.
    pub fn controller_crate(&self, tests: &Path) -> String {
        self.controller_crate_with(tests, quote!(::hyperstep_controller::controller!(&PLAN);))
    }

    /// The same, with these items to start the controller. They find its plan as `PLAN`.
    pub fn controller_crate_with(&self, tests: &Path, start: TokenStream) -> String {
        let (inspect, observe) = (self.inspect_module(), self.observe_module());
        let (gumbo, sysverif) = (self.has_gumbo_layer(), !self.system.compositions.is_empty());
        let identity = Self::identity(quote!(Unit::CONTROLLER), Some(CONTROLLER_HEAP));
        let [archive_bytes, stack_bytes] =
            [self.layout.archive_bytes, self.controller_stack].map(number);

        let taken = ["api", "harness", "inspect", "observe"];
        let TestsModule { folder, declaration: tests } = TestsModule::new(tests, &taken);

        let items = quote! {
            pub use ::hyperstep_controller::{sys_assert, sys_assert_eq, system_test_files, system_tests};

            #[path = #folder]
            pub mod system_tests {
                pub use ::hyperstep_controller::{api, harness};
                #[doc(hidden)]
                pub const __CLAUSES: &[::hyperstep_controller::Named] = ::observers::SYSTEM.named;
                #inspect
                #observe
                #tests
            }

            mod hyperstep_unit {
                #identity

                static PLAN: ::hyperstep_controller::Plan = ::hyperstep_controller::Plan {
                    system: &::observers::SYSTEM,
                    schedule: ::hyperstep_controller::api::TestSchedule::of(&::observers::SYSTEM),
                    layers: ::hyperstep_observers::Layers { gumbo: #gumbo, sysverif: #sysverif },
                    archive_bytes: #archive_bytes,
                    stack_bytes: #stack_bytes,
                    tests: crate::system_tests::tests::__TESTS,
                };
                #start
            }
        };
        crate_root("The controller, with the user's tests.", items)
    }

    /// Whether there is any clause, invariant or value's validity to check around a dispatch.
    pub(super) fn has_gumbo_layer(&self) -> bool {
        let system = self.system;
        let is_constrained = |ty: Type| self.layout.facts(ty).is_constrained();
        layout::threads(system).any(|id| {
            let (thread, contract) = (&system[id], &system[id].contract);
            !contract.integration.is_empty()
                || !contract.initialize.is_empty()
                || !clauses::assumes(system, id).is_empty()
                || !clauses::guarantees(system, id).is_empty()
                || thread.ports.iter().map(layout::payload).any(is_constrained)
                || thread.state.iter().map(|state| state.ty).any(is_constrained)
        })
    }

    fn observe_module(&self) -> TokenStream {
        let names: Vec<_> = self.system.threads.iter().map(|thread| &thread.name).collect();
        let variants: Vec<_> = names.iter().map(|name| ident(name)).collect();
        let compositions = self.system.compositions.iter().map(|composition| {
            let (name, module) = (&composition.name, ident(&composition.name));
            let names = composition.properties.iter().map(|property| &property.name);
            let constants = names.clone().map(|name| ident(name));
            quote! {
                pub mod #module {
                    pub const COMPOSITION: &str = #name;
                    #(pub const #constants: &str = #names;)*
                }
            }
        });
        let set_gumbo = self.has_gumbo_layer().then(|| {
            quote!(
                pub use runtime::set_gumbo;
            )
        });
        let set_sysverif = (!self.system.compositions.is_empty()).then(|| {
            quote!(
                pub use runtime::set_sysverif;
            )
        });
        quote! {
            /// What becomes of violations.
            pub mod observe {
                use ::hyperstep_controller::observe as runtime;
                pub use runtime::{Kind, MAX_EXPECTED, MAX_RECORDED, any_live};
                #set_gumbo
                #set_sysverif

                pub type Expect = runtime::Expect<Thread>;
                pub type Taken = runtime::Taken<Thread>;
                pub type Violation = runtime::Violation<Thread>;

                #[derive(Clone, Copy, Debug, PartialEq, Eq)]
                pub enum Thread { #(#variants),* }

                impl runtime::Thread for Thread {
                    const ALL: &[(Self, &str)] = &[#((Self::#variants, #names)),*];
                }

                /// Declares that the test causes this violation. The violation no longer fails
                /// the test, and the test fails if it never occurs.
                pub fn expect(violation: Expect) { runtime::expect(violation) }

                /// Takes the violations so far, which then no longer fail the test.
                pub fn take() -> Taken { runtime::take() }

                /// The names of compositions and their properties.
                pub mod sys { #(#compositions)* }
            }
        }
    }
}
