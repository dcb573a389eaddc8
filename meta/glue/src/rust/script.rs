//! What a tool did to a system, written as a test that does the same.

use hyperstep_model::{PortId, Shape, StateId, ThreadId, Type};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::{ident, number};
use crate::layout::payload;
use crate::{Glue, Value};

/// An array longer than this is written as its elements that are not zero.
const SHORT_ARRAY: usize = 8;

/// One statement of a test.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Sends a value on a port's connection.
    Put(PortId, Value),
    /// Sets a state variable of a Rust thread.
    PutState(StateId, Value),
    /// Discards what is pending for an input.
    Clear(PortId),
    /// Stops before a thread's next slot.
    RunToThread(ThreadId),
    /// Any other function of `api`, with its arguments.
    Api(&'static str, Vec<u32>),
    /// Gets from a port's connection, and asserts the result.
    Get(PortId, Option<Value>),
    /// Gets a state variable, and asserts the result.
    GetState(StateId, Option<Value>),
    /// Turns the system assertions off.
    AssertionsOff,
    /// Turns all the model's checks on or off.
    Checks(bool),
    /// Takes the violations so far, and asserts that none is of a thread's contract, or of the
    /// given composition, property and point.
    AssertNoViolation(Option<[String; 3]>),
    /// Does these steps so many times.
    Repeat(usize, Vec<Step>),
}

impl Glue<'_> {
    /// A test's function, to be put in `system_tests!`. It needs no `use` line from its file.
    pub fn test_function(&self, name: &str, steps: &[Step]) -> String {
        let (name, steps) = (ident(name), steps.iter().map(|step| self.statement(step)));
        let function = quote! {
            fn #name() {
                #[allow(unused_imports)]
                use crate::system_tests::{api, inspect};
                #(#steps)*
            }
        };
        prettyplease::unparse(&syn::parse2(function).expect("generated code is Rust"))
    }

    /// A whole file of tests, with one suite.
    pub fn test_file(&self, suite: &str, tests: &[(String, &[Step])]) -> String {
        let functions = tests.iter().map(|(name, steps)| {
            // The formatter lays out only the macros that it knows, so `assert_eq!` is renamed
            // afterwards.
            let text =
                self.test_function(name, steps).replace(" assert_eq!", " crate::sys_assert_eq!");
            text.lines().map(|line| format!("        {line}\n")).collect::<String>()
        });
        let (suite, functions) = (ident(suite), Vec::from_iter(functions).join("\n"));
        format!("crate::system_tests! {{\n    suite {suite} {{\n{functions}    }}\n}}\n")
    }

    fn statement(&self, step: &Step) -> TokenStream {
        let put = |name: String, ty, value| {
            let (put, value) = (format_ident!("put_{name}"), self.literal(ty, value));
            quote!(inspect::#put(#value);)
        };
        match step {
            &Step::Put(port, ref value) => put(
                self.port_name(self.layout.connection(port).port),
                payload(&self.system[port]),
                value,
            ),
            &Step::PutState(state, ref value) => {
                put(self.state_name(state), self.system[state].ty, value)
            }
            &Step::Get(port, ref value) => self.assertion(
                &self.port_name(self.layout.connection(port).port),
                payload(&self.system[port]),
                value.as_ref(),
            ),
            &Step::GetState(state, ref value) => {
                self.assertion(&self.state_name(state), self.system[state].ty, value.as_ref())
            }
            &Step::Clear(port) => {
                let clear = format_ident!("clear_{}", self.port_name(port));
                quote!(inspect::#clear();)
            }
            &Step::RunToThread(thread) => {
                let channel = format_ident!("{}_MON", self.system[thread].name);
                quote!(api::run_to_thread(inspect::channels::#channel);)
            }
            Step::Api(name, arguments) => {
                let (name, arguments) =
                    (ident(name), arguments.iter().copied().map(Literal::u32_unsuffixed));
                quote!(api::#name(#(#arguments),*);)
            }
            Step::AssertionsOff => quote!(crate::system_tests::observe::set_sysverif(false);),
            Step::Checks(on) => {
                let gumbo = self.has_gumbo_layer().then(|| quote!(set_gumbo));
                let sysverif = (!self.system.compositions.is_empty()).then(|| quote!(set_sysverif));
                let switches = gumbo.iter().chain(&sysverif);
                quote!(#(crate::system_tests::observe::#switches(#on);)*)
            }
            Step::AssertNoViolation(assertion) => {
                let assertion = assertion.as_ref().map(|[composition, property, point]| {
                    quote!(|| (it.composition, it.property, it.point) == (#composition, #property, #point))
                });
                quote! {
                    let taken = crate::system_tests::observe::take();
                    let broken = taken.iter().filter(|it| it.thread.is_some() #assertion).count();
                    assert_eq!(broken, 0);
                }
            }
            Step::Repeat(count, steps) => {
                let (count, steps) =
                    (number(*count), steps.iter().map(|step| self.statement(step)));
                quote!(for _ in 0..#count { #(#steps)* })
            }
        }
    }

    fn assertion(&self, name: &str, ty: Type, value: Option<&Value>) -> TokenStream {
        let get = format_ident!("get_{name}");
        match value.map(|value| (has_nan(value), self.literal(ty, value))) {
            None => quote!(assert_eq!(inspect::#get(), None);),
            Some((false, value)) => quote!(assert_eq!(inspect::#get(), Some(#value));),
            // NaN equals nothing, so the values are compared as text.
            Some((true, value)) => {
                let ty = self.rust_type_under(quote!(data), ty);
                quote! {{
                    extern crate alloc;
                    let (got, expected) = (inspect::#get(), Some::<#ty>(#value));
                    assert_eq!(alloc::format!("{got:?}"), alloc::format!("{expected:?}"));
                }}
            }
        }
    }

    fn literal(&self, ty: Type, value: &Value) -> TokenStream {
        let name = self.rust_type_under(quote!(data), ty);
        let shape = if let Type::Data(id) = ty { Some(&self.system[id].shape) } else { None };
        match (value, shape) {
            (Value::Bool(truth), _) => quote!(#truth),
            (&Value::Int(int), _) => {
                let int = Literal::i128_unsuffixed(int);
                quote!(#int)
            }
            (&Value::Float(float), _) if float.is_nan() => quote!(#name::NAN),
            (&Value::Float(f64::INFINITY), _) => quote!(#name::INFINITY),
            (&Value::Float(f64::NEG_INFINITY), _) => quote!(#name::NEG_INFINITY),
            (&Value::Float(float), _) if ty == Type::F32 => {
                format!("{:?}", float as f32).parse().expect("it is finite")
            }
            (&Value::Float(float), _) => format!("{float:?}").parse().expect("it is finite"),
            (&Value::Member(index), Some(Shape::Enum(members))) => {
                let member = ident(&members[index]);
                quote!(#name::#member)
            }
            (Value::Parts(values), Some(Shape::Struct(fields))) => {
                let names = fields.iter().map(|field| ident(&field.name));
                let values =
                    fields.iter().zip(values).map(|(field, value)| self.literal(field.ty, value));
                quote!(#name { #(#names: #values),* })
            }
            (Value::Parts(values), Some(&Shape::Array { element, .. })) => {
                self.array(element, values)
            }
            _ => panic!("{value:?} is no {}", self.system.type_name(ty)),
        }
    }

    fn array(&self, element: Type, values: &[Value]) -> TokenStream {
        let zeros = vec![0; self.size(element)];
        let others =
            values.iter().enumerate().filter(|(_, value)| self.encode(element, value) != zeros);
        let (indexes, others): (Vec<_>, Vec<_>) =
            others.map(|(index, value)| (number(index), self.literal(element, value))).unzip();
        if values.len() <= SHORT_ARRAY || others.len() > values.len() / 2 {
            let values = values.iter().map(|value| self.literal(element, value));
            return quote!([#(#values),*]);
        }
        let zero = self.decode(element, &zeros).expect("zeros are a value of every type");
        let (zero, length) = (self.literal(element, &zero), number(values.len()));
        match others.is_empty() {
            true => quote!([#zero; #length]),
            false => {
                quote!({ let mut array = [#zero; #length]; #(array[#indexes] = #others;)* array })
            }
        }
    }
}

fn has_nan(value: &Value) -> bool {
    match value {
        Value::Float(float) => float.is_nan(),
        Value::Parts(parts) => parts.iter().any(has_nan),
        _ => false,
    }
}
