//! What the C that HAMR generated says of threads' ports and of data types. A Rust thread has
//! such glue too.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use miette::Result;
use regex::{Captures, Regex};

use super::description::number;
use super::{Place, Tree};

const TYPES: &str = "types/include/sb_aadl_types.h";

/// Things of one kind by name, each described in the words that are also used for the model's.
pub type Facts = BTreeMap<String, (String, Place)>;

pub struct ThreadGlue {
    /// The start of the header that declares its ports.
    pub header: Place,
    pub ports: Facts,
    /// What a dispatch calls, unless that cannot be seen, as in a virtual machine's glue.
    pub dispatch: Option<(String, Place)>,
    /// The queues' variables that are compiled with an address.
    pub addresses: BTreeMap<String, u64>,
}

/// A regular expression that is compiled once. Its classes are ASCII, which compiles faster.
macro_rules! pattern {
    ($text:literal) => {{
        static PATTERN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(concat!("(?m-u)", $text)).expect("the pattern is valid"));
        &*PATTERN
    }};
}

/// A C file with its comments blanked.
struct Source {
    file: PathBuf,
    text: String,
}

impl Source {
    fn place(&self, found: &Captures) -> Place {
        Place::new(&self.file, 1 + self.text[..found.get_match().start()].matches('\n').count())
    }
}

/// An output's kind does not show in its prototype. `depth` is that of an event input's queue.
pub fn describe_port(is_input: bool, payload: Option<&str>, depth: Option<usize>) -> String {
    let payload = payload.unwrap_or("plain events");
    match (is_input, depth) {
        (false, _) => format!("an output of {payload}"),
        (true, None) => format!("a data input of {payload}"),
        (true, Some(depth)) => format!("an event input of {payload} with a queue of {depth}"),
    }
}

/// `handlers` are a sporadic thread's, in order.
pub fn describe_dispatch(handlers: Option<&[&str]>) -> String {
    handlers.map_or("periodic".to_owned(), |ports| {
        format!("sporadic with the handlers ({})", ports.join(", "))
    })
}

impl Tree {
    fn source(&self, path: &str) -> Result<Option<Source>> {
        let blank = |comment: &Captures| "\n".repeat(comment[0].matches('\n').count());
        Ok(self.generated(path)?.map(|text| Source {
            file: self.folder.join(path),
            text: pattern!(r"(?u)//.*|/\*(?s:.*?)\*/").replace_all(&text, blank).into_owned(),
        }))
    }

    /// A thread's glue, if it has both the header and the source.
    pub fn glue(&self, thread: &str) -> Result<Option<ThreadGlue>> {
        let file =
            |folder, end| self.source(&format!("components/{thread}/{folder}/{thread}.{end}"));
        let (Some(header), Some(source)) = (file("include", "h")?, file("src", "c")?) else {
            return Ok(None);
        };
        let (mut depths, mut addresses) = (BTreeMap::new(), BTreeMap::new());
        let queues = pattern!(r"\*((\w+)_queue_(\d+))\s*(?:=\s*\([\w *]*\)\s*(\w+))?;");
        for found in queues.captures_iter(&source.text) {
            depths.extend(found[3].parse().ok().map(|depth| (found[2].to_owned(), depth)));
            let address = found.get(4).and_then(|address| number(address.as_str()));
            addresses.extend(address.map(|address| (found[1].to_owned(), address)));
        }
        let accessors = pattern!(r"^bool (get|put)_(\w+)\((?:void|(?:const )?(\w+) \*data)?\);");
        let ports = accessors.captures_iter(&header.text).map(|found| {
            let (port, payload) = (&found[2], found.get(3).map(|ty| ty.as_str()));
            let is_event = header.text.contains(&format!("bool {port}_is_empty("));
            let depth = is_event.then(|| depths.get(port).copied().unwrap_or(1));
            let description = describe_port(&found[1] == "get", payload, depth);
            (port.to_owned(), (description, header.place(&found)))
        });
        let calls = pattern!(r"^[ \t]+(?:handle_(\w+)|\w+_timeTriggered)\(\);");
        let calls = Vec::from_iter(calls.captures_iter(&source.text));
        let handlers: Option<Vec<_>> = calls.iter().map(|it| Some(it.get(1)?.as_str())).collect();
        let dispatch = calls
            .first()
            .map(|first| (describe_dispatch(handlers.as_deref()), source.place(first)));
        let (ports, header) = (ports.collect(), Place::new(&header.file, 1));
        Ok(Some(ThreadGlue { header, ports, dispatch, addresses }))
    }

    /// The number that one of its C files defines with this name, if it has both.
    pub fn constant(&self, file: &str, name: &str) -> Result<Option<u32>> {
        Ok(self.source(file)?.and_then(|source| constants(&source).get(name)?.parse().ok()))
    }

    /// Where its C types are declared, or would be.
    pub fn types_header(&self) -> Place {
        Place::new(&self.folder.join(TYPES), 1)
    }

    /// Its C types, if it has their header. An array's description ends with the bytes that the
    /// glue copies.
    pub fn types(&self) -> Result<Option<Facts>> {
        let Some(header) = self.source(TYPES)? else { return Ok(None) };
        let bodies = pattern!(r"typedef\s+(enum|struct)\s*\w*\s*\{((?u:[^}])*)\}\s*(\w+);");
        let bodies = bodies.captures_iter(&header.text).map(|found| {
            let [kind, body, name] = found.extract().1;
            let body = Vec::from_iter(body.split_whitespace()).join(" ");
            (name.to_owned(), (format!("{kind} {{{body}}}"), header.place(&found)))
        });
        let constants = constants(&header);
        let arrays = pattern!(r"typedef\s+(\w+)\s+(\w+)\s*\[(\w+)\]");
        let arrays = arrays.captures_iter(&header.text).map(|found| {
            let [element, name, length] = found.extract().1;
            let length = constants.get(length).unwrap_or(&length);
            let bytes = constants.get(&*format!("{name}_BYTE_SIZE"));
            let bytes = bytes.map_or(String::new(), |bytes| format!(" of {bytes} bytes"));
            (name.to_owned(), (format!("{element}[{length}]{bytes}"), header.place(&found)))
        });
        Ok(Some(bodies.chain(arrays).collect()))
    }

    /// The length of its strings, if it has any.
    pub fn string_length(&self) -> Result<Option<usize>> {
        let Some(header) = self.source(TYPES)? else { return Ok(None) };
        Ok(constants(&header).get("Base_Types_String_DIM_0").and_then(|it| it.parse().ok()))
    }
}

fn constants(header: &Source) -> BTreeMap<&str, &str> {
    let definitions = pattern!(r"#define[ \t]+(\w+)[ \t]+(\d+)").captures_iter(&header.text);
    definitions.map(|found| found.extract::<2>().1.into()).collect()
}
