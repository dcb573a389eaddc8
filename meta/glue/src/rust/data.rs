//! The `data` crate: the model's types.

use std::collections::BTreeMap;

use hyperstep_model::{Shape, Type, TypeId};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{crate_root, ident, number};
use crate::Glue;

impl Glue<'_> {
    /// The root of the `data` crate.
    pub fn data_crate(&self) -> String {
        let mut packages: BTreeMap<&str, Vec<TokenStream>> = BTreeMap::new();
        for (index, ty) in self.system.types.iter().enumerate() {
            packages.entry(&ty.package).or_default().push(self.definition(TypeId(index)));
        }
        let packages = packages.iter().map(|(package, types)| {
            let package = ident(package);
            quote!(pub mod #package { #(#types)* })
        });
        let items = quote! {
            pub type microkit_channel = u32;
            pub type sb_event_counter_t = usize;
            #(#packages)*
        };
        crate_root("The model's types.", items)
    }

    fn definition(&self, id: TypeId) -> TokenStream {
        let (ty, facts) = (&self.system[id], self.layout.facts(Type::Data(id)));
        let (name, size) = (ident(&ty.name), number(facts.size));
        let eq = (!facts.has_floats).then(|| quote!(Eq));
        let attributes = quote!(#[repr(C)] #[derive(Clone, Copy, Debug, PartialEq, #eq)]);
        let rust_type = |ty| self.rust_type_under(quote!(crate), ty);
        let definition = match &ty.shape {
            Shape::Enum(members) => {
                let members: Vec<_> = members.iter().map(|member| ident(member)).collect();
                quote! {
                    #attributes
                    pub enum #name { #(#members),* }
                    ::hyperstep_ports::wire!(enum #name { #(#members),* });
                }
            }
            Shape::Struct(fields) => {
                let (fields, types): (Vec<_>, Vec<_>) =
                    fields.iter().map(|field| (ident(&field.name), rust_type(field.ty))).unzip();
                quote! {
                    #attributes
                    pub struct #name { #(pub #fields: #types),* }
                    ::hyperstep_ports::wire!(struct #name { #(#fields: #types),* });
                }
            }
            &Shape::Array { element, length } => {
                let [bytes, dimension] = ["BYTE_SIZE", "DIM_0"]
                    .map(|end| format_ident!("{}_{}_{end}", ty.package, ty.name));
                let (element, length) = (rust_type(element), number(length));
                quote! {
                    pub const #bytes: usize = #size;
                    pub const #dimension: usize = #length;
                    pub type #name = [#element; #dimension];
                }
            }
        };
        quote! {
            #definition
            const _: [(); #size] = [(); size_of::<#name>()];
        }
    }
}
