//! One call of a function in `pd` or `region`, as numbers. The console sends these to the controller,
//! and a search sends back those of its finding.

use crate::console::{Kind, Message};

/// A symbol's name comes first in a call's value, with zeros up to this length.
pub const NAME_BYTES: usize = 256;
/// The offset that stands for the whole of a symbol.
pub const WHOLE: u32 = u32::MAX;

macro_rules! functions {
    ($($function:ident $name:literal,)*) => {
        /// A function, which has its name in tests.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Function { $(#[doc = concat!("`", $name, "`")] $function,)* }

        impl Function {
            const ALL: &[(Self, &str)] = &[$((Self::$function, $name)),*];
        }
    };
}

functions! {
    Notify "notify",
    Notified "notified",
    Call "call",
    BeginCall "begin_call",
    Reply "reply",
    Called "called",
    Answer "answer",
    OnCall "on_call",
    Abandon "abandon",
    ReadSymbol "read",
    WriteSymbol "write",
    Interrupt "interrupt",
    Acknowledged "acknowledged",
    ReadRegion "read",
    WriteRegion "write",
    TypeIn "type_in",
    Sent "printed",
    Printed "printed",
}

impl Function {
    /// Every function.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::ALL.iter().map(|entry| entry.0)
    }

    /// Its name in tests.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

/// All of a call but its value, which is text, data, or a message's label and words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Call {
    /// What is called.
    pub function: Function,
    /// The index in the plan of its stand-in, domain, region or UART.
    pub owner: u32,
    /// A channel, an interrupt or an offset.
    pub number: u32,
    /// How many bytes it sends or reads, apart from a symbol's name.
    pub bytes: u32,
}

impl Call {
    /// The request that follows the parts of its value.
    pub fn message(self) -> Message {
        Message::new(Kind::Call, &[self.function as u32, self.owner, self.number, self.bytes])
    }

    /// The call in such a request.
    pub fn of(message: &Message) -> Option<Self> {
        let [function, owner, number, bytes] = message.numbers;
        let (function, _) = *Function::ALL.get(function as usize)?;
        (message.kind == Kind::Call).then_some(Self { function, owner, number, bytes })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_call_is_read_back() {
        for &(function, _) in Function::ALL {
            let call = Call { function, owner: 1, number: WHOLE, bytes: 3 };
            assert_eq!(Call::of(&Message::parse(&call.message().to_string()).unwrap()), Some(call));
        }
        assert_eq!(Call::of(&Message::new(Kind::Call, &[99])), None);
    }
}
