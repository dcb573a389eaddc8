//! Where a model and a generated tree have come apart.
//!
//! The glue is always made from the model, so drift changes no check. It means that what is tested
//! is not what the tree would ship.

use std::collections::{BTreeMap, BTreeSet};

use hyperstep_meta::c_type;
use hyperstep_model::{DataType, Direction, Language, Port, PortKind, Shape, System, Thread};
use miette::Result;
use regex::Regex;

use super::manifest::Manifest;
use super::schedule;
use super::tree::Tree;

const TYPES: &str = "types/include/sb_aadl_types.h";
const STRING: &str = "Base_Types_String";

/// Things of one kind, each with a description that both sides word alike.
type Facts = BTreeMap<String, String>;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// One sentence for each difference.
pub fn between(system: &System, tree: &Tree, manifest: &Manifest) -> Result<Vec<String>> {
    let mut drift = Vec::new();
    let mut compare = |kind: &str, model: Facts, tree: Facts| {
        for name in model.keys().chain(tree.keys()).collect::<BTreeSet<_>>() {
            drift.push(match (model.get(name), tree.get(name)) {
                (Some(ours), Some(theirs)) if ours == theirs => continue,
                (Some(ours), Some(theirs)) => {
                    format!("the {kind} {name} is {ours} in the model, but {theirs} in the tree")
                }
                (Some(_), None) => {
                    format!("the {kind} {name} is in the model, but not in the tree")
                }
                (None, _) => format!("the {kind} {name} is in the tree, but not in the model"),
            });
        }
    };
    let name = |thread: &Thread| manifest.code_name(&thread.name).to_owned();
    let written = |language: Language| format!("{language:?}");
    let (own, elsewhere): (Vec<_>, Vec<_>) =
        system.threads.iter().partition(|thread| manifest.thread(&thread.name).needs_tree());
    let theirs = (tree.threads().into_iter().chain(own.iter().map(|thread| name(thread))))
        .filter(|found| elsewhere.iter().all(|thread| name(thread) != *found))
        .filter_map(|found| Some((found.clone(), written(tree.language(&found)?))));
    let ours = own.iter().map(|thread| (name(thread), written(thread.language)));
    compare("thread", ours.collect(), theirs.collect());

    let channels = schedule::channels(&tree.generated("meta.py")?.unwrap_or_default());
    for thread in &system.threads {
        let name = name(thread);
        if let Some(ports) = ports_in(tree, &name)? {
            let describe = |port: &Port| (format!("{name}.{}", port.name), port_of(system, port));
            compare("port", thread.ports.iter().map(describe).collect(), ports);
        }
        if let Some(channel) = channels.get(&name) {
            let domain =
                |number: &u32| Facts::from([(name.clone(), format!("in domain {number}"))]);
            compare("thread", domain(&thread.domain), domain(channel));
        }
    }
    if let Some(header) = tree.generated(TYPES)? {
        // HAMR leaves out the types that nothing uses, and adds those of its monitors.
        let (mut ours, mut theirs) = (types_of(system), types_in(&header));
        ours.retain(|name, _| theirs.contains_key(name) && name != STRING);
        theirs.retain(|name, _| ours.contains_key(name));
        compare("type", ours, theirs);
    }
    Ok(drift)
}

/// The length of the tree's strings, if it has any.
pub fn string_length(tree: &Tree) -> Result<Option<usize>> {
    let header = tree.generated(TYPES)?.unwrap_or_default();
    let found = pattern(&format!(r"#define {STRING}_DIM_0 (\d+)")).captures(&header);
    Ok(found.and_then(|found| found[1].parse().ok()))
}

/// An output's kind does not show in its prototype.
fn describe_port(is_input: bool, payload: Option<&str>, depth: Option<usize>) -> String {
    let payload = payload.unwrap_or("plain events");
    match (is_input, depth) {
        (false, _) => format!("an output of {payload}"),
        (true, None) => format!("a data input of {payload}"),
        (true, Some(depth)) => format!("an event input of {payload} with a queue of {depth}"),
    }
}

fn port_of(system: &System, port: &Port) -> String {
    let (payload, depth) = match port.kind {
        PortKind::Data(ty) => (Some(c_type(system, ty)), None),
        PortKind::EventData(ty) => (Some(c_type(system, ty)), Some(port.queue_size)),
        PortKind::Event => (None, Some(port.queue_size)),
    };
    describe_port(port.direction == Direction::In, payload.as_deref(), depth)
}

/// A thread's ports, from the C glue that HAMR generates for threads of either language.
fn ports_in(tree: &Tree, thread: &str) -> Result<Option<Facts>> {
    let file =
        |folder, end| tree.generated(&format!("components/{thread}/{folder}/{thread}.{end}"));
    let (Some(header), Some(source)) = (file("include", "h")?, file("src", "c")?) else {
        return Ok(None);
    };
    let queues = pattern(r"\*(\w+)_queue_(\d+)\b");
    let depths: BTreeMap<_, _> =
        queues.captures_iter(&source).map(|found| found.extract::<2>().1.into()).collect();
    let accessors = pattern(r"(?m)^bool (get|put)_(\w+)\((?:void|(?:const )?(\w+) \*data)?\);");
    let ports = accessors.captures_iter(&header).filter(|found| !found[2].starts_with("sv_"));
    let ports = ports.map(|found| {
        let (port, payload) = (&found[2], found.get(3).map(|ty| ty.as_str()));
        let is_event = header.contains(&format!("bool {port}_is_empty("));
        let depth = depths.get(port).and_then(|depth: &&str| depth.parse().ok()).unwrap_or(1);
        let description = describe_port(&found[1] == "get", payload, is_event.then_some(depth));
        (format!("{thread}.{port}"), description)
    });
    Ok(Some(ports.collect()))
}

fn types_of(system: &System) -> Facts {
    let describe = |ty: &DataType| match &ty.shape {
        Shape::Enum(members) => format!("enum {{{}}}", members.join(", ")),
        Shape::Struct(fields) => {
            let fields = fields.iter().map(|f| format!("{} {};", c_type(system, f.ty), f.name));
            format!("struct {{{}}}", Vec::from_iter(fields).join(" "))
        }
        &Shape::Array { element, length } => format!("{}[{length}]", c_type(system, element)),
    };
    system.types.iter().map(|ty| (format!("{}_{}", ty.package, ty.name), describe(ty))).collect()
}

fn types_in(header: &str) -> Facts {
    let header = Vec::from_iter(header.split_whitespace()).join(" ");
    let bodies = pattern(r"typedef (enum|struct) (?:\w+ )?\{ ?([^}]*?) ?\} (\w+);");
    let bodies = bodies.captures_iter(&header).map(|found| {
        let [kind, body, name] = found.extract().1;
        (name.to_owned(), format!("{kind} {{{body}}}"))
    });
    let arrays = pattern(r"_DIM_0 (\d+) typedef (\w+) (\w+) \[");
    let arrays = arrays.captures_iter(&header).map(|found| {
        let [length, element, name] = found.extract().1;
        (name.to_owned(), format!("{element}[{length}]"))
    });
    bodies.chain(arrays).collect()
}
