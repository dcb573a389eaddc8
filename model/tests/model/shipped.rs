//! The model as HAMR reads it, which is what ships.

use hyperstep_model::{Language, PortKind, Shape, System, Type};

use crate::support::*;

/// A system that uses the type `D`.
fn using(definitions: &str) -> String {
    thread(definitions, "port p : DataPort { in :>> type : D; }")
}

fn fields(system: &System) -> Vec<&str> {
    let ty = system.types.iter().find(|ty| ty.name == "D").unwrap();
    let Shape::Struct(fields) = &ty.shape else { panic!("a struct") };
    fields.iter().map(|field| field.name.as_str()).collect()
}

/// A system whose one thread is a usage, with this body, of a definition with `members`.
fn used(members: &str, body: &str) -> String {
    system(
        &format!("part def Work :> Task {{ {members} }}"),
        &format!("part p : Process {{ attribute :>> Domain = 2; part t : Work {{ {body} }} }}"),
    )
}

#[test]
fn a_model_that_hamr_reads_as_written_has_no_warning() {
    warns(PUMP, &[]);
}

#[test]
fn fields_are_grouped_by_keyword_with_their_own_first() {
    let types = "
        part def Root :> Struct { part r : Boolean; }
        part def Left :> Root { «l : Boolean»; part m : Boolean; attribute n : Boolean; }
        part def Right :> Struct { part s : Boolean; }
        part def D :> Left, Right { attribute a : Boolean; part b : Boolean; part :>> r; }";
    let system = warns(&using(types), &["lays out `D` as `l`, `b`, `m`, `r`, `s`, `a`, `n`"]);
    assert_eq!(fields(&system), ["l", "b", "m", "r", "s", "a", "n"]);

    let ordered = "part def D :> Data { a : Boolean; part b : Boolean; attribute c : Boolean; }
                   part def Unused :> Data { attribute a : Boolean; part b : Boolean; }";
    assert_eq!(fields(&warns(&using(ordered), &[])), ["a", "b", "c"]);
}

#[test]
fn a_constructor_takes_fields_in_the_order_of_the_layout() {
    let with = |arguments: &str| {
        let block = gumbo(&format!("invariants inv Same: D({arguments}).on == on;"));
        using(&format!(
            "part def D :> Data {{ attribute on : Boolean; part n : Integer_8; {block} }}"
        ))
    };
    accept(&with("n, on"));
    assert!(check(&with("on, n")).is_err());
}

#[test]
fn a_data_size_is_the_padded_size() {
    let padded = |size: &str| {
        using(&format!(
            "part def Cell :> Struct {{ part wide : Float_64; part flag : Boolean; }}
             part def D :> Array {{
                part :>> Base_Type : Cell; attribute :>> Dimensions = 3; attribute {size};
             }}"
        ))
    };
    assert_eq!(accept(&padded(":>> Data_Size = 384 [bit]")).types[1].bytes, 48);
    refuse(&padded(":>> Data_Size = «27 [byte]»"), "is 27 bytes, but `D` takes 48");
    refuse(&padded(":>> Data_Size = «49 [byte]»"), "write `48 [byte]`");
    refuse(&padded("room : Data_Size = «1 [KiB]»"), "is 1024 bytes");
    let grown = "part def Base :> Data { part a : Boolean; attribute :>> Data_Size = «1 [byte]»; }
                 part def D :> Base { part b : Boolean; }";
    refuse(&using(grown), "`D` takes 2");
    warns(&thread("", "attribute :>> Data_Size = 5 [byte];"), &[]);
}

#[test]
fn handlers_follow_the_senders_in_the_order_of_declaration() {
    let threads = "
        part def Base :> Task { out port old : EventPort; }
        part def Sender :> Base { out port one : EventPort; out port two : EventPort; }
        part def Sink :> Thread {
            attribute :>> Dispatch_Protocol = Sporadic;
            in port a : EventPort; in port b : EventPort; in port c : EventPort;
            port level : DataPort { in :>> type : Boolean; }
            in port d : EventPort; in port loose : EventPort; «in port e : EventPort»;
        }";
    let parts = format!(
        "part inner : System {{ {} }} {} {}
         connect inner.early.t.old to sink.t.a;
         connect inner.early.t.one to sink.t.b;
         connect inner.early.t.two to sink.t.e;
         connect late.t.two to sink.t.c;
         connect late.t.one to sink.t.d;",
        process("early", 9, "Sender"),
        process("sink", 3, "Sink"),
        process("late", 2, "Sender"),
    );
    let marked = system(threads, &parts);
    let system = warns(&marked, &["of sink_t in the order `b`, `e`, `a`, `loose`, `d`, `c`"]);
    let triggers = system.threads[1].triggers.iter().map(|&port| system[port].name.as_str());
    assert_eq!(Vec::from_iter(triggers), ["b", "e", "a", "loose", "d", "c"]);
    assert!(system.threads[0].triggers.is_empty());
}

#[test]
fn a_queue_size_counts_only_as_a_literal_in_the_ports_own_body() {
    let depth =
        |text: String, phrases: &[&str]| warns(&text, phrases).threads[0].ports[0].queue_size;
    let port = |body: &str| format!("in port go : EventPort {{ {body} }}");
    let [own, other] = ["attribute :>> Queue_Size = 3;", "«attribute :>> Queue_Size = 5»;"];
    let (refined, elsewhere) = (format!("port :>> go {{ {other} }}"), ["first declaration"]);
    assert_eq!(depth(thread("", &port(own)), &[]), 3);
    assert_eq!(depth(used(&port(""), &refined), &elsewhere), 1);
    assert_eq!(depth(used(&port(own), &refined), &elsewhere), 3);
    let deep = format!("port def Deep :> EventPort {{ {other} }}");
    assert_eq!(depth(thread(&deep, "in port go : Deep;"), &elsewhere), 1);
    let derived = format!("part def A :> Task {{ {} }} part def B :> A {{ {refined} }}", port(""));
    assert_eq!(depth(system(&derived, &process("p", 2, "B")), &elsewhere), 1);
    for (attribute, phrase) in [
        (":>> Queue_Size = N", "integer literal"),
        (":>> Queue_Size = 4 as Queue_Size", "integer literal"),
        ("depth : Queue_Size = 4", "`attribute :>> Queue_Size`"),
    ] {
        let body = port(&format!("«attribute {attribute}»;"));
        assert_eq!(depth(thread("attribute N = 4;", &body), &[phrase]), 1);
    }
}

#[test]
fn a_property_is_known_by_its_type() {
    let stack = |definitions: &str, members: &str, phrases: &[&str]| {
        warns(&thread(definitions, members), phrases).threads[0].stack_bytes >> 10
    };
    assert_eq!(stack("", "attribute room : Memory_Properties::Stack_Size = 32 [KiB];", &[]), 32);
    assert_eq!(stack("alias S for Stack_Size;", "attribute room : S = 32 [KiB];", &[]), 32);
    assert_eq!(stack("", "attribute room :>> Stack_Size = 32 [KiB];", &[]), 32);
    assert_eq!(stack("", "attribute :>> Stack_Size : Stack_Size = 32 [KiB];", &[]), 32);
    assert_eq!(stack("attribute def Stack_Size;", "attribute s : Stack_Size = 1 [KiB];", &[]), 8);
    for other in ["Stack_Size : Size", ":>> Stack_Size : Size"] {
        assert_eq!(stack("", &format!("«attribute {other} = 32 [KiB]»;"), &["by its type"]), 8);
    }
    let two = "attribute :>> Stack_Size = 32 [KiB]; «attribute spare : Stack_Size = 16 [KiB]»;";
    assert_eq!(stack("", two, &["unset, since two attributes have its type"]), 8);

    let hosts =
        "part def Host :> Process { attribute slot : CASE_Scheduling::Domain; part t : Task; }
                 part def Fourth :> Host { attribute :>> slot = 4; }";
    let parts = "part a : Fourth; part b : Host { attribute :>> slot = 6; }";
    let threads = warns(&system(hosts, parts), &[]).threads;
    assert_eq!([threads[0].domain, threads[1].domain], [4, 6]);
}

#[test]
fn a_domain_is_read_only_from_a_process() {
    let stray = "«attribute Domain : CASE_Scheduling::Domain = 7»;";
    let beside = |member: &str| system("", &format!("{member} {}", process("p", 2, "Task")));
    for text in [thread("", stray), beside(stray)] {
        assert_eq!(warns(&text, &["only from the `Process`"]).threads[0].domain, 2);
    }
    warns(&beside("attribute Domain = \"avionics\";"), &[]);
}

#[test]
fn a_property_on_both_a_definition_and_its_usage_is_unset() {
    let [rust, big] = ["Implementation_Language = Rust", "Stack_Size = 64 [KiB]"]
        .map(|setting| format!("attribute :>> {setting}"));
    let both = "set on both a definition and its usage";
    let read = |text: String, phrases: &[&str]| {
        let thread = warns(&text, phrases).threads.remove(0);
        (thread.language, thread.stack_bytes)
    };
    assert_eq!(read(used(&format!("{rust};"), &format!("{big};")), &[]), (Language::Rust, 65_536));
    let twice = used(&format!("{rust}; {big};"), &format!("«{rust}»; «{big}»;"));
    assert_eq!(read(twice, &[both, both]), (Language::C, 8192));
    refuse(&used("", "«attribute :>> Dispatch_Protocol = Sporadic»;"), both);
    let host = "part def Host :> Process { attribute :>> Domain = 2; part t : Task; }";
    refuse(&system(host, "part p : Host { «attribute :>> Domain = 3»; }"), both);
}

#[test]
fn a_ports_type_that_hamr_does_not_read_is_named() {
    let kind = |text: String, phrase: &str| warns(&text, &[phrase]).threads[0].ports[0].kind;
    let old = thread("", "port p : DataPort { «in :> type : Boolean»; }");
    assert_eq!(kind(old, "Write `:>> type`"), PortKind::Data(Type::Bool));
    let shared = thread("port def Flag :> DataPort { «:>> type : Boolean»; }", "in port p : Flag;");
    assert_eq!(kind(shared, "first declaration"), PortKind::Data(Type::Bool));
    refuse(&thread("", "port p : DataPort { in «:> other» : Boolean; }"), "not supported");
}

#[test]
fn a_stack_is_whole_pages_and_no_more_than_microkit_allows() {
    let with = |size: &str| thread("", &format!("attribute :>> Stack_Size = {size};"));
    for (size, bytes) in [("1 [byte]", 4096), ("4097 [byte]", 8192), ("16 [MiB]", 16 << 20)] {
        assert_eq!(accept(&with(size)).threads[0].stack_bytes, bytes);
    }
    refuse(&with("«16777217 [byte]»"), "Microkit refuses");
}
