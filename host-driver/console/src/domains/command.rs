//! Lines become calls.

use hyperstep_microkit::{Integer, Names, Statement};
use hyperstep_protocol::call::Function::{self, *};
use hyperstep_protocol::call::{self, NAME_BYTES, WHOLE};
use hyperstep_text::suggest;

use crate::line::{self, Entry, first_word};

/// The most bytes that one command reads or writes.
const MAX_BYTES: usize = 1 << 16;

pub enum Command {
    Call(Statement),
    Reset,
}

pub const COMMANDS: [Entry; 15] = [
    ("notify", "STAND_IN CHANNEL", "Notify the other end"),
    ("notified", "STAND_IN CHANNEL", "Say whether it was notified since you last asked"),
    ("call", "STAND_IN CHANNEL LABEL [WORD..]", "Make a protected call, and show the reply"),
    ("begin_call", "STAND_IN CHANNEL LABEL [WORD..]", "Make a call whose reply must wait"),
    ("reply", "STAND_IN CHANNEL", "Take that reply, if it has come"),
    ("called", "STAND_IN CHANNEL", "Show the call that waits for an answer"),
    ("answer", "STAND_IN CHANNEL LABEL [WORD..]", "Answer that call"),
    ("abandon", "STAND_IN CHANNEL", "Declare that a call is meant to stay unanswered"),
    ("read", "PLACE TYPE [COUNT]", "Show values in a variable or a region"),
    ("write", "PLACE TYPE VALUE..", "Set them"),
    ("interrupt", "DOMAIN ID", "Raise an interrupt"),
    ("acknowledged", "DOMAIN ID", "Say whether the last one was acknowledged"),
    ("type_in", "UART TEXT", "Type text, with \\r, \\n, \\t, \\\\ and \\xNN"),
    ("printed", "[UART]", "Show what was printed since you last asked"),
    ("reset", "", "Return to the state after initialization"),
];

/// The functions that a command may stand for, when it has an owner.
pub fn functions(verb: &str) -> Vec<Function> {
    Function::all().filter(|&it| it.name() == verb && it != Printed).collect()
}

/// The bytes of a number, which is in decimal or hex.
fn encode(word: &str, integer: Integer) -> Result<Vec<u8>, String> {
    let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
    let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |digits| (digits, 16));
    let number =
        u64::from_str_radix(&digits.replace('_', ""), radix).map(|it| sign * i128::from(it));
    let span = 1_i128 << (8 * integer.bytes);
    let range = if integer.is_signed { -span / 2..span / 2 } else { 0..span };
    let number = number.ok().filter(|it| range.contains(it));
    number
        .map(|it| it.to_le_bytes()[..integer.bytes].into())
        .ok_or_else(|| format!("{word:?} is no {}", integer.name()))
}

fn encode_all(words: &[&str], integer: Integer) -> Result<Vec<u8>, String> {
    Ok(words.iter().map(|word| encode(word, integer)).collect::<Result<Vec<_>, _>>()?.concat())
}

/// A channel, an ID, an offset or a count.
fn small(word: &str) -> Result<u32, String> {
    let bytes = encode(word, Integer { is_signed: false, bytes: 4 })?;
    let number = u32::from_le_bytes(bytes.try_into().expect("it has that size"));
    Some(number).filter(|&it| it != WHOLE).ok_or_else(|| format!("{word} is too large"))
}

/// The bytes of a text, which may be in quotes.
fn unescape(text: &str) -> Result<Vec<u8>, String> {
    let inner = text.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(text);
    let (mut rest, mut bytes) = (inner, Vec::new());
    while let Some((before, after)) = rest.split_once('\\') {
        let hex = after.strip_prefix('x').and_then(|it| u8::from_str_radix(it.get(..2)?, 16).ok());
        let (byte, length) = match (after.bytes().next(), hex) {
            (_, Some(byte)) => (byte, 3),
            (Some(b'r'), _) => (b'\r', 1),
            (Some(b'n'), _) => (b'\n', 1),
            (Some(b't'), _) => (b'\t', 1),
            (Some(byte @ (b'\\' | b'"')), _) => (byte, 1),
            _ => return Err(format!("{text} has an escape that is not known")),
        };
        bytes.extend(before.bytes().chain([byte]));
        rest = &after[length..];
    }
    Ok([&bytes, rest.as_bytes()].concat())
}

impl Command {
    /// The command with this entry in [`COMMANDS`], and these arguments.
    pub fn parse(&(verb, usage, _): &Entry, rest: &str, names: &Names) -> Result<Self, String> {
        let statement = |function, owner, number, value: Vec<u8>| Statement {
            call: call::Call { function, owner, number, bytes: value.len() as u32 },
            value,
            integer: Integer::WORD,
            result: None,
        };
        let wrong = || Err(line::usage(verb, usage));
        let words = Vec::from_iter(rest.split_whitespace());
        let (name, words) = match (verb, &words[..]) {
            ("reset", []) => return Ok(Self::Reset),
            ("printed", []) => return Ok(Self::Call(statement(Printed, 0, 0, Vec::new()))),
            ("reset", _) | (_, []) => return wrong(),
            (_, [name, words @ ..]) => (*name, words),
        };
        let (function, owner) = find(verb, name, words, names)?;
        let statement = match (function, words) {
            (Notify | Notified | Reply | Called | Abandon | Interrupt | Acknowledged, [number]) => {
                statement(function, owner, small(number)?, Vec::new())
            }
            (Call | BeginCall | Answer, [number, message @ ..]) if !message.is_empty() => {
                statement(function, owner, small(number)?, encode_all(message, Integer::WORD)?)
            }
            (ReadSymbol | ReadRegion | WriteSymbol | WriteRegion, [place, ty, values @ ..])
                if (verb == "read" && values.len() < 2)
                    || (verb == "write" && !values.is_empty()) =>
            {
                access(statement(function, owner, 0, Vec::new()), place, ty, values)?
            }
            (TypeIn, [_, ..]) => statement(function, owner, 0, unescape(first_word(rest).1)?),
            (Sent, []) => statement(function, owner, 0, Vec::new()),
            _ => return wrong(),
        };
        match statement.call.bytes as usize {
            ..=MAX_BYTES => Ok(Self::Call(statement)),
            _ => Err(format!("a command can pass at most {MAX_BYTES} bytes")),
        }
    }
}

/// The function and the owner that a command and a name stand for. A domain and a region may have one
/// name, and then an offset means the region.
fn find(verb: &str, name: &str, words: &[&str], names: &Names) -> Result<(Function, u32), String> {
    let mut functions = functions(verb);
    if words.first().is_some_and(|word| small(word).is_ok()) {
        functions.reverse();
    }
    let found = functions
        .iter()
        .find_map(|&it| Some((it, names.owners(it).iter().position(|it| it == name)? as u32)));
    found.ok_or_else(|| {
        let all = Vec::from_iter(functions.iter().flat_map(|&it| names.owners(it)).map(|it| &**it));
        let known = format!(
            "it takes {}",
            if all.is_empty() { "none here".to_owned() } else { all.join(", ") }
        );
        format!("`{verb}` cannot take {name:?}; {}", suggest(name, all, &known))
    })
}

/// Completes a read or a write. A read has at most one of the `values`, which is a count.
fn access(
    mut statement: Statement,
    place: &str,
    ty: &str,
    values: &[&str],
) -> Result<Statement, String> {
    let integer = Integer::all().find(|it| it.name() == ty);
    statement.integer =
        integer.ok_or_else(|| format!("{ty:?} is none of u8 to u64 and i8 to i64"))?;
    let Statement { call, value, integer, .. } = &mut statement;
    if matches!(call.function, ReadRegion | WriteRegion) {
        call.number = small(place)?;
    } else {
        let (symbol, offset) =
            place.split_once('+').map_or((place, None), |(it, at)| (it, Some(at)));
        if symbol.len() > NAME_BYTES {
            return Err(format!(
                "a symbol has at most {NAME_BYTES} bytes here: give the end of its path"
            ));
        }
        call.number = offset.map_or(Ok(WHOLE), small)?;
        value.extend(symbol.bytes());
        value.resize(NAME_BYTES, 0);
    }
    let count = match (call.function.name(), values) {
        ("read", [count]) => small(count)?.max(1) as usize,
        ("read", _) => 1,
        _ => {
            value.extend(encode_all(values, *integer)?);
            values.len()
        }
    };
    call.bytes = (count * integer.bytes).try_into().unwrap_or(u32::MAX);
    Ok(statement)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn as_test(line: &str) -> Result<String, String> {
        let one = |name: &str| vec![name.to_owned()];
        let names =
            Names { stand_ins: one("c"), domains: one("d"), regions: one("d"), uarts: one("u") };
        let (entry, rest) = line::split(line, &COMMANDS)?.unwrap();
        let Command::Call(statement) = Command::parse(entry, rest, &names)? else { panic!() };
        Ok(names
            .test_function("t", &[statement])
            .unwrap()
            .lines()
            .nth(2)
            .unwrap()
            .trim()
            .to_owned())
    }

    #[test]
    fn each_line_is_saved_as_the_same_call() {
        for (line, call) in [
            ("call c 1 2 0x10 4_000", "pd::c::call(1, 2, &[16, 4000]);"),
            ("read d count i16", "pd::d::read::<i16>(\"count\");"),
            ("write d a\"b+4 i8 -128 7", "pd::d::write_at::<[i8; 2]>(\"a\\\"b\", 4, [-128, 7]);"),
            ("read d 8 u32 3", "region::d::read::<[u32; 3]>(8);"),
            (r#"type_in u "a \"\xff\r""#, r#"region::u::type_in(b"a \"\xff\r");"#),
        ] {
            assert_eq!(as_test(line).as_deref(), Ok(call));
        }
    }

    #[test]
    fn a_wrong_line_says_why() {
        for (line, why) in [
            ("call c 1", "usage: call"),
            ("notify d 1", "`notify` cannot take \"d\""),
            ("write d 0 u8 256", "\"256\" is no u8"),
            ("write d 0 u8", "usage: write"),
            ("read d 0 f32", "\"f32\" is none of"),
            ("read d 0 u64 999999999", "a command can pass at most"),
            ("type_in u \\q", "\\q has an escape"),
        ] {
            assert!(as_test(line).unwrap_err().starts_with(why), "{line}");
        }
    }
}
