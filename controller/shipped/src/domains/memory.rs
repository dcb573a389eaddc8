//! Finds the symbols and the parts of regions that a test names.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Reverse;

use super::plan::{Domain, Region, Symbol};
use super::visit::load;
use super::{Domains, Error, listed};

/// How much of a failure's line a list of names may take.
const LIST_BYTES: usize = 140;

/// The bytes of a value that a test reads or writes.
#[derive(Clone, Copy)]
pub struct Span {
    /// Where they start in their symbol or region. With `None`, they must be the whole of it.
    pub offset: Option<usize>,
    pub bytes: usize,
    /// The name of the value's type.
    pub kind: &'static str,
}

impl Span {
    /// Its offset, if it fits in the thing with this size. `name` says what that is.
    fn within(self, size: usize, name: core::fmt::Arguments<'_>) -> Result<usize, Error> {
        let Self { offset, bytes, kind } = self;
        let problem = match offset {
            None if bytes == size => return Ok(0),
            Some(offset) if offset.checked_add(bytes).is_some_and(|end| end <= size) => {
                return Ok(offset);
            }
            None => {
                format!("and `{kind}` has size {bytes}: for a part, give an offset as to `read_at`")
            }
            Some(offset) => format!("so `{kind}` of size {bytes} does not fit at offset {offset}"),
        };
        Err(Error::Misuse(format!("{name} has size {size}, {problem}")))
    }
}

impl Symbol {
    /// Whether `name` is its name without the path that Rust gives it, or without the function or
    /// the number that a C compiler adds to a function's static.
    fn is_known_as(&self, name: &str) -> bool {
        let after_path =
            self.name.strip_suffix(name).is_some_and(|it| it.ends_with("::") || it.ends_with('.'));
        let number = self.name.strip_prefix(name).and_then(|rest| rest.strip_prefix('.'));
        after_path || number.is_some_and(|number| number.parse::<u64>().is_ok())
    }
}

impl Domain {
    /// As many of its variables as a line has room for, those that start most like `name` first.
    fn nearest_symbols(&self, name: &str) -> String {
        let mut names = Vec::from_iter(self.symbols.iter().map(|it| it.name));
        names.sort_by_key(|path| {
            let own = path.rsplit("::").next().unwrap_or(path);
            Reverse(own.bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count())
        });
        let mut length = 0;
        let fitting = names.iter().take_while(|name| {
            length += name.len() + 2;
            length <= LIST_BYTES
        });
        let shown = fitting.count().max(1).min(names.len());
        match names.len() - shown {
            0 => listed(names.iter()),
            more => format!("{}, and {more} more", listed(names[..shown].iter())),
        }
    }

    /// The one symbol with this name, and the offset of a span in it.
    pub(crate) fn locate(&self, name: &str, span: Span) -> Result<(&'static Symbol, usize), Error> {
        let mut found = Vec::from_iter(self.symbols.iter().filter(|it| it.name == name));
        if found.is_empty() {
            found.extend(self.symbols.iter().filter(|it| it.is_known_as(name)));
        }
        let domain = self.name;
        match found[..] {
            [symbol] => {
                Ok((symbol, span.within(symbol.bytes, format_args!("`{name}` of {domain}"))?))
            }
            [] => {
                let all = self.nearest_symbols(name);
                Err(Error::Misuse(format!("{domain} has no variable `{name}`: it has {all}")))
            }
            _ => {
                let all = listed(found.iter().map(|it| it.name));
                Err(Error::Misuse(format!("{domain} has several variables `{name}`: {all}")))
            }
        }
    }
}

impl Region {
    /// The offset of a span in it.
    pub(crate) fn locate(&self, span: Span) -> Result<usize, Error> {
        span.within(self.bytes, format_args!("the region {}", self.name))
    }

    pub(crate) fn read(&self, span: Span, bytes: &mut [u8]) -> Result<(), Error> {
        load(&self.contents()[self.locate(span)?..], bytes);
        Ok(())
    }
}

impl Domains {
    pub(crate) fn read_symbol(
        &mut self,
        domain: &Domain,
        name: &str,
        span: Span,
        bytes: &mut [u8],
    ) -> Result<(), Error> {
        let (symbol, offset) = domain.locate(name, span)?;
        self.read_memory(domain, symbol.address + offset as u64, bytes)
    }
}
