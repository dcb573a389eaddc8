//! Roots, threads, ports, connections, properties and the schedule.

use hyperstep_model::{Direction, Dispatch, Language, PortId, PortKind, Slot, ThreadId};

use crate::support::*;

const MS: u64 = 1_000_000;

#[test]
fn threads_are_instantiated_through_every_level() {
    let system = accept(PUMP);
    let [gauge, pump] = &system.threads[..] else { panic!("two threads") };
    assert_eq!((gauge.name.as_str(), gauge.domain), ("sense_gauge", 2));
    assert_eq!((gauge.language, gauge.dispatch), (Language::Rust, Dispatch::Periodic));
    assert_eq!((gauge.execution_nanos, gauge.stack_bytes), (Some(20 * MS), 65_536));
    assert_eq!((pump.name.as_str(), pump.domain), ("drain_main_pump", 7));
    assert_eq!((pump.language, pump.dispatch), (Language::C, Dispatch::Sporadic));
    assert_eq!((pump.execution_nanos, pump.stack_bytes), (None, 8192));

    let level = &pump.ports[0];
    assert_eq!((level.direction, level.queue_size), (Direction::In, 3));
    assert_eq!(level.source, Some(PortId { thread: ThreadId(0), index: 0 }));
    assert!(matches!(level.kind, PortKind::EventData(_)));
    assert!(PUMP.lines().nth(level.location.line as usize - 1).unwrap().contains("Queue_Size"));
    assert_eq!(pump.ports[1].source, None);
}

#[test]
fn padding_fills_the_frame() {
    let slot = |thread: Option<usize>, ms| Slot { thread: thread.map(ThreadId), nanos: ms * MS };
    assert_eq!(accept(PUMP).schedule, [slot(Some(0), 20), slot(Some(1), 50), slot(None, 30)]);
    assert_eq!(accept(&PUMP.replace("0.1 [s]", "70 [ms]")).schedule.len(), 2);
    assert_eq!(
        accept(&PUMP.replace("attribute :>> Frame_Period = 0.1 [s];", "")).schedule.len(),
        2
    );
    refuse(&PUMP.replace("0.1 [s]", "«69 [ms]»"), "take 70ms");
}

#[test]
fn roots_are_qualified_only_where_needed() {
    let one = thread("part def Site :> System { part top : Top; }", "");
    assert_eq!(parse(&one).unwrap().roots(), ["Top"]);

    let other = thread("part def Spare :> Top;", "").replace("package M", "package N");
    let model = parse(&(one + &other)).unwrap();
    assert_eq!(model.roots(), ["M::Top", "Spare", "N::Top"]);
    assert_eq!(model.instantiate("Spare").unwrap().threads[0].name, "p_t");
    assert_eq!(model.instantiate("N::Top").unwrap().name, "Top");
    let error = |root| format!("{:#}", model.instantiate(root).unwrap_err());
    assert!(error("Top").contains("more than one root"));
    assert!(error("Spar").contains("did you mean `Spare`?"));
}

#[test]
fn a_misspelling_does_not_hide_a_root() {
    refuse(&PUMP.replace("cpu : Cpu", "cpu : «Cpy»"), "did you mean `Cpu`?");
    refuse(&PUMP.replace("Top :> System", "Top :> «Sytem»"), "did you mean `System`?");
}

#[test]
fn what_is_outside_the_root_is_not_judged() {
    let outside = format!(
        "part def Odd :> Thread {{ inout port p : Nothing; state s; {} }}",
        gumbo("nonsense")
    );
    assert_eq!(accept(&thread(&outside, "")).threads.len(), 1);
}

#[test]
fn redefinitions_narrow_parts_and_override_properties() {
    let definitions = "
        part def Fast :> Task { attribute :>> Implementation_Language = Rust; in port go : EventPort; }
        part def Host :> Process { attribute :>> Domain = 2; part t : Task; }
        part def Narrow :> Host { attribute :>> Domain = 9; part :>> t : Fast; }";
    let system = accept(&system(definitions, "part a : Narrow; part b : Host;"));
    let [b, a] = &system.threads[..] else { panic!("two threads") };
    assert_eq!((a.domain, a.language, a.ports.len()), (9, Language::Rust, 1));
    assert_eq!((b.domain, b.language, b.ports.len()), (2, Language::C, 0));
}

#[test]
fn inheritance_faults() {
    let using = |definitions: &str| system(definitions, &process("p", 2, "A"));
    refuse(&using("«part def A :> B»; part def B :> A;"), "inherits from itself");
    refuse(&using("part def «A» :> Task, Process;"), "is both");
    refuse(&using("«part def A»;"), "specializes nothing");
    refuse(
        &using(
            "part def B :> Thread { «attribute :>> Dispatch_Protocol = Sporadic»; } \
             part def A :> Task, B;",
        ),
        "set twice",
    );
    refuse(
        &using(
            "part def B :> Task { in port p : EventPort; } \
             part def A :> B { in port «p» : EventPort; }",
        ),
        "declared twice",
    );
    let host =
        "part def A :> Thread; part def H :> Process { attribute :>> Domain = 2; part t : Task; }";
    refuse(&system(host, "part p : H { part :>> t : «A»; }"), "does not specialize");
    refuse(&system(host, "part p : H { «part u :>> t»; }"), "renaming");
    refuse(&system(host, "part p : H { part :>> «tt» : Task; }"), "did you mean `t`?");
    refuse(
        &system("", &format!("«part again : Top»; {}", process("p", 2, "Task"))),
        "contain itself",
    );
}

#[test]
fn names_follow_imports_and_aliases() {
    let with = |packages: &str, import: &str, ty: &str| {
        thread(
            &format!("{packages} {import}"),
            &format!("port p : DataPort {{ in :>> type : {ty}; }}"),
        )
    };
    let packages = "package A { enum def E { X; } } package B { public import A::*; } \
                    package C { private import A::*; alias Byte for Unsigned_8; alias G for A::E; } \
                    package D { enum def E { Y; } }";
    for (import, ty) in [("import B::*;", "E"), ("import A::E;", "E"), ("", "B::E"), ("", "C::G")] {
        assert_eq!(accept(&with(packages, import, ty)).types[0].package, "M_A");
    }
    assert!(matches!(
        accept(&with(packages, "", "C::Byte")).threads[0].ports[0].kind,
        PortKind::Data(_)
    ));
    refuse(&with(packages, "import C::*;", "«E»"), "write `M::A::E`");
    refuse(&with(packages, "import A::*; import D::*;", "«E»"), "more than one definition");
    refuse(&with(packages, "import «Missing»::*;", "E"), "unknown import");
    refuse(&with("", "", "Base_Types::«Integer32»"), "did you mean `Integer_32`?");
}

#[test]
fn domain_faults() {
    let with = |domain: &str| {
        system(
            "",
            &format!("part p : Process {{ attribute :>> Domain = {domain}; part t : Task; }}"),
        )
    };
    refuse(&with("«1»"), "reserved");
    refuse(&with("«62»"), "the limit is 61");
    refuse(&with("«2 [ms]»"), "a whole number");
    refuse(&with("«1 + 1»"), "not supported");
    refuse(&system("part def «H» :> Process { part t : Task; }", "part p : H;"), "has no `Domain`");
    let host = "part def H :> Process { attribute :>> Domain = 2; part t : Task; }";
    refuse(&system(host, "part p : H; «part q : H»;"), "two processes have the `Domain` 2");
    let crowded = host.replace("part t : Task;", "part t : Task; «part u : Task»;");
    refuse(&system(&crowded, "part p : H;"), "two threads in one process");
}

#[test]
fn property_faults() {
    for (member, phrase) in [
        ("attribute :>> Dispatch_Protocol = «Timed»;", "`Timed` is not supported"),
        ("attribute :>> Dispatch_Protocol = «Sporadik»;", "did you mean `Sporadic`?"),
        ("attribute :>> Implementation_Language = «Slang»;", "`Slang` is not supported"),
        ("attribute :>> Dequeue_Protocol = «AllItems»;", "use `OneItem`"),
        ("attribute :>> «Stack_Sise» = 1 [byte];", "did you mean `Stack_Size`?"),
        ("attribute :>> «Dispatch_Offset» = 1 [ms];", "not supported"),
        ("attribute :>> «Domain» = 3;", "set it on the `Process`"),
        ("attribute «Stack_Size» = 1 [byte];", "does not set the property"),
        ("attribute :>> Compute_Execution_Time = «5 [ms] .. 1 [ms]»;", "not a range"),
        ("attribute :>> Compute_Execution_Time = 5 [«weeks»];", "unknown unit"),
        ("attribute :>> Compute_Execution_Time = «5»;", "a time"),
        ("attribute own = 8 [byte]; attribute :>> Stack_Size = «own»;", "not a constant"),
    ] {
        refuse(&thread("", member), phrase);
    }
    refuse(&thread("attribute a = «a»;", "attribute :>> Stack_Size = a;"), "cycle");
    refuse(&system("part def «A» :> Thread;", &process("p", 2, "A")), "no `Dispatch_Protocol`");
}

#[test]
fn annotations_change_nothing() {
    let members =
        "attribute owner = \"me\"; attribute :>> Priority = 3; attribute :>> Colour = 1; @Safety;
        constraint def Sorted { (0 .. 1) -> ControlFunctions::forAll { in i; i >= 0 } }
        language \"AGREE\" /*{ anything }*/";
    assert!(accept(&thread("", members)).threads[0].ports.is_empty());
}

#[test]
fn unsupported_members_are_refused() {
    for (member, phrase) in [
        ("«import HAMR::**»;", "form of import"),
        ("«import HAMR::* :>> Stack_Size = 1 [byte]»;", "form of import"),
        ("«state idle»;", "`state idle` is not supported"),
        ("«assert constraint c» { true }", "not supported"),
        ("«part shared : Integer_32»;", "inside a `Thread`"),
        ("in port many : EventPort«[2]»;", "`[2]` is not supported"),
        ("in port back «: ~EventPort»;", "not supported"),
        ("in port memory : «DataAccess»;", "`DataAccess` is not supported"),
        ("«inout» port p : EventPort;", "`inout`"),
        ("port p : DataPort { «inout» :>> type : Boolean; }", "`inout`"),
        ("in port p : DataPort { «out» :>> type : Boolean; }", "both `in` and `out`"),
        ("«port p : EventPort»;", "no direction"),
        ("«in port p : DataPort»;", "no data type"),
        ("port p : EventPort { «in :>> type : Boolean»; }", "carries no data"),
        ("in port p : EventPort { attribute :>> Queue_Size = «0»; }", "at least one"),
        ("in port «'two words'» : EventPort;", "generated code"),
    ] {
        refuse(&thread("", member), phrase);
    }
    let beside = |member: &str| system("", &format!("{} {member}", process("p", 2, "Task")));
    refuse(&beside("«part t : Task»;"), "a `Thread` inside a `System`");
    refuse(&beside("part d : «Device»;"), "`Device` is not supported");
    refuse(&beside("«part other : Cpu»;"), "second processor");
    refuse(&beside("«flow from p.a to p.b»;"), "not supported");
    refuse(&beside("«bind a = b»;"), "not supported");
}

#[test]
fn thread_names_must_differ_once_joined() {
    let members = "part a_b : Process { attribute :>> Domain = 2; part c : Task; }
                   part a : Process { attribute :>> Domain = 3; «part b_c : Task»; }";
    refuse(&system("", members), "both `a_b_c`");
}

fn wired(connections: &str) -> String {
    let node = "part def Node :> Task {
        port i : DataPort { in :>> type : Integer_8; }
        port o : DataPort { out :>> type : Integer_8; }
        port j : DataPort { in :>> type : Integer_8; }
        port wide : DataPort { in :>> type : Integer_16; }
        port queued : EventDataPort { in :>> type : Integer_8; }
    }";
    system(node, &format!("{} {} {connections}", process("a", 2, "Node"), process("b", 3, "Node")))
}

#[test]
fn an_output_can_fan_out() {
    let third = process("c", 4, "Node");
    let system =
        accept(&wired(&format!("{third} connect a.t.o to b.t.i; connect a.t.o to c.t.i;")));
    let output = Some(PortId { thread: ThreadId(0), index: 1 });
    assert_eq!([system.threads[1].ports[0].source, system.threads[2].ports[0].source], [output; 2]);
}

#[test]
fn connection_faults() {
    for (connections, phrase) in [
        ("connect a.t.o to b.t.i; «connect b.t.o to b.t.i»;", "fan-in"),
        ("«connect a.t.o to a.t.i»;", "a_t feeds its own input `i`"),
        ("connect a.t.o to b.t.i; «connect a.t.o to b.t.j»;", "`o` feeds both `i` and `j` of b_t"),
        ("«connect a.t.o to b.t.wide»;", "`Integer_8` to a `DataPort` of `Integer_16`"),
        ("«connect a.t.o to b.t.queued»;", "to an `EventDataPort`"),
        ("connect «a.t.i» to b.t.i;", "cannot start"),
        ("connect a.t.o to «b.t.o»;", "cannot end"),
        ("connect a.t.o to b.t.«wid»;", "did you mean `wide`?"),
        ("connect «zzz».t.o to b.t.i;", "unknown part"),
        ("«connection c : PortConnection»;", "no ends"),
        ("connect a.t.o to b.t.i { attribute :>> Timing = «Delayed»; }", "not supported"),
    ] {
        refuse(&wired(connections), phrase);
    }
}

#[test]
fn a_queue_size_on_the_way_in_is_not_lost() {
    let text = PUMP.replace(" attribute :>> Queue_Size = 3;", "").replace(
        "Level; }\n        part pump",
        "Level; attribute :>> Queue_Size = «3»; }\n        part pump",
    );
    refuse(&text, "does not reach");
}

#[test]
fn all_errors_come_at_once_with_no_echoes() {
    let text = PUMP
        .replace("part litres : Base_Types::Integer_32", "part litres : «Int»")
        .replace("Domain = 7", "Domain = «0»")
        .replace("command == Command.Stop", "command == Command.«Stp»");
    refuse_all(&text, &["unknown type", "did you mean `Stop`?", "reserved"]);
}
