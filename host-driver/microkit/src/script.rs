//! The calls of a console session or of a finding, by their names and as a test.

use std::fmt::Write;

use hyperstep_protocol::call::{Call, Function, NAME_BYTES, WHOLE};

use crate::glue::module_name;
use crate::shipment::Shipment;

/// The most statements that are folded into one turn of a loop.
const MAX_PERIOD: usize = 6;

/// An integer type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Integer {
    /// Whether it has a sign.
    pub is_signed: bool,
    /// Its size.
    pub bytes: usize,
}

impl Integer {
    /// A word of a message.
    pub const WORD: Self = Self { is_signed: false, bytes: 8 };

    /// Every type.
    pub fn all() -> impl Iterator<Item = Self> {
        [false, true]
            .into_iter()
            .flat_map(|is_signed| [1, 2, 4, 8].map(|bytes| Self { is_signed, bytes }))
    }

    /// Its name in Rust.
    pub fn name(self) -> String {
        format!("{}{}", if self.is_signed { 'i' } else { 'u' }, 8 * self.bytes)
    }

    /// Each value in some bytes, as text. A large one is in hex.
    pub fn show(self, bytes: &[u8]) -> Vec<String> {
        let show = |bytes: &[u8]| {
            let value = bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte));
            let unused = 64 - 8 * self.bytes;
            match self.is_signed {
                true => ((value << unused).cast_signed() >> unused).to_string(),
                false if value >> 20 == 0 => value.to_string(),
                false => format!("{value:#x}"),
            }
        };
        bytes.chunks(self.bytes).map(show).collect()
    }

    /// The type of these bytes, which is an array unless they are one value.
    fn of(self, bytes: usize) -> String {
        match bytes / self.bytes {
            1 => self.name(),
            count => format!("[{}; {count}]", self.name()),
        }
    }

    fn literal(self, bytes: &[u8]) -> String {
        match &self.show(bytes)[..] {
            [one] => one.clone(),
            all @ [first, ..] if all.len() > 4 && all.iter().all(|it| it == first) => {
                format!("[{first}; {}]", all.len())
            }
            all => format!("[{}]", all.join(", ")),
        }
    }
}

/// One call, with all that a test needs to repeat it.
#[derive(Clone)]
pub struct Statement {
    /// The call.
    pub call: Call,
    /// Its value.
    pub value: Vec<u8>,
    /// The type of what it reads or writes.
    pub integer: Integer,
    /// What it returned, if the test is to assert that.
    pub result: Option<Vec<u8>>,
}

/// The names of the things that calls go to, each by its index in the plan.
pub struct Names {
    /// The stand-ins.
    pub stand_ins: Vec<String>,
    /// The real domains.
    pub domains: Vec<String>,
    /// The regions that are RAM.
    pub regions: Vec<String>,
    /// The emulated UARTs.
    pub uarts: Vec<String>,
}

/// A message's label and words, as arguments.
fn message(bytes: &[u8]) -> String {
    let (label, words) = bytes.split_at(8.min(bytes.len()));
    format!("{}, &[{}]", Integer::WORD.literal(label), Integer::WORD.show(words).join(", "))
}

impl Names {
    pub(crate) fn of(Shipment { design, memory, .. }: &Shipment) -> Self {
        let domains = |all: &[usize]| {
            all.iter().map(|&it| module_name(&design.system.domains[it].name)).collect()
        };
        let region = |index: usize| module_name(&design.system.regions[index].name);
        Self {
            stand_ins: domains(&design.roles.stand_ins),
            domains: domains(&design.roles.real),
            regions: memory.regions.keys().map(|&it| region(it)).collect(),
            uarts: design.roles.uarts.iter().map(|it| region(it.region)).collect(),
        }
    }

    /// The things that have a function.
    pub fn owners(&self, function: Function) -> &[String] {
        use Function::*;
        match function {
            Notify | Notified | Call | BeginCall | Reply | Called | Answer | OnCall | Abandon => {
                &self.stand_ins
            }
            ReadSymbol | WriteSymbol | Interrupt | Acknowledged => &self.domains,
            ReadRegion | WriteRegion => &self.regions,
            TypeIn | Sent => &self.uarts,
            Printed => &[],
        }
    }

    fn expression(&self, Statement { call, value, integer, .. }: &Statement) -> Option<String> {
        let Call { function, owner, number, bytes } = *call;
        let ty = || format!("::<{}>", integer.of(bytes as usize));
        let symbol = || {
            let name = String::from_utf8_lossy(value.get(..NAME_BYTES)?);
            let name = name.trim_end_matches('\0');
            Some(if number == WHOLE {
                format!("{}({name:?}", ty())
            } else {
                format!("_at{}({name:?}, {number}", ty())
            })
        };
        let (module, rest) = match function {
            Function::Printed => return Some("pd::printed()".to_owned()),
            Function::Call | Function::BeginCall | Function::Answer => {
                ("pd", format!("({number}, {})", message(value)))
            }
            Function::OnCall => {
                ("pd", format!("({number}, |_| pd::Message::new({}))", message(value)))
            }
            Function::ReadSymbol => ("pd", symbol()? + ")"),
            Function::WriteSymbol => {
                ("pd", format!("{}, {})", symbol()?, integer.literal(&value[NAME_BYTES..])))
            }
            Function::ReadRegion => ("region", format!("{}({number})", ty())),
            Function::WriteRegion => {
                ("region", format!("{}({number}, {})", ty(), integer.literal(value)))
            }
            Function::TypeIn => ("region", format!("(b\"{}\")", value.escape_ascii())),
            Function::Sent => ("region", "()".to_owned()),
            _ => ("pd", format!("({number})")),
        };
        Some(format!(
            "{module}::{}::{}{rest}",
            self.owners(function).get(owner as usize)?,
            function.name()
        ))
    }

    fn line(&self, statement: &Statement) -> Option<String> {
        let expression = self.expression(statement)?;
        let Some(result) = &statement.result else { return Some(expression + ";") };
        let reply = || format!("pd::Message::new({})", message(result));
        let expected = match statement.call.function {
            Function::Notified | Function::Acknowledged => (*result == [1]).to_string(),
            Function::Call => reply(),
            Function::Reply | Function::Called if result.is_empty() => "None".to_owned(),
            Function::Reply | Function::Called => format!("Some({})", reply()),
            Function::ReadSymbol | Function::ReadRegion => statement.integer.literal(result),
            Function::Sent | Function::Printed => format!("{:?}", String::from_utf8_lossy(result)),
            _ => return Some(expression + ";"),
        };
        Some(format!("crate::sys_assert_eq!({expression}, {expected});"))
    }

    /// A test with this name, unless a statement does not fit the system.
    pub fn test_function(&self, name: &str, statements: &[Statement]) -> Option<String> {
        let lines: Vec<_> = statements.iter().map(|it| self.line(it)).collect::<Option<_>>()?;
        let mut text = format!("fn {name}() {{\n");
        for module in ["pd", "region"] {
            let is_used = |line: &String| {
                line.trim_start_matches("crate::sys_assert_eq!(").starts_with(module)
            };
            if lines.iter().any(is_used) {
                _ = writeln!(text, "    use crate::system_tests::{module};");
            }
        }
        Some(text + &fold(&lines) + "}\n")
    }
}

/// The lines, with those that repeat in loops.
fn fold(mut lines: &[String]) -> String {
    let mut text = String::new();
    while !lines.is_empty() {
        let turns =
            |period: usize| lines.chunks(period).take_while(|it| **it == lines[..period]).count();
        let period = (1..=MAX_PERIOD.min(lines.len())).find(|&period| turns(period) > 2);
        let Some((period, turns)) = period.map(|it| (it, turns(it))) else {
            _ = writeln!(text, "    {}", lines[0]);
            lines = &lines[1..];
            continue;
        };
        let body =
            String::from_iter(lines[..period].iter().map(|line| format!("        {line}\n")));
        _ = write!(text, "    for _ in 0..{turns} {{\n{body}    }}\n");
        lines = &lines[period * turns..];
    }
    text
}

/// The file that declares these functions as tests.
pub fn test_file(functions: &str) -> String {
    let indented = functions.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n");
    format!("crate::system_tests! {{\n{}}}\n", String::from_iter(indented))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeats_become_a_loop_and_no_line_is_lost() {
        let lines = "a b c b c b c d d".split(' ').map(str::to_owned);
        let expected = "    a\n    for _ in 0..3 {\n        b\n        c\n    }\n    d\n    d\n";
        assert_eq!(fold(&Vec::from_iter(lines)), expected);
    }

    #[test]
    fn integers_keep_their_sign_and_size() {
        let shown = Vec::from_iter(Integer::all().map(|it| it.literal(&[0xff; 8][..it.bytes])));
        assert_eq!(
            shown,
            ["255", "65535", "0xffffffff", "0xffffffffffffffff", "-1", "-1", "-1", "-1"]
        );
    }
}
