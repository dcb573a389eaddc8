//! The sections of a thread's contract, and functions.

use hyperstep_model::{Clause, Owner, System, ThreadId};

use crate::support::*;

fn shown(system: &System, clauses: &[Clause]) -> Vec<String> {
    clauses.iter().map(|clause| show(system, &clause.expr)).collect()
}

#[test]
fn every_section_is_kept() {
    let system = accept(PUMP);
    let pump = &system.threads[1];
    let contract = &pump.contract;
    assert_eq!(pump.state[0].name, "seen");
    assert_eq!(system[contract.integration[0].port].name, "level");
    assert_eq!(show(&system, &contract.integration[0].clause.expr), "(Greater it.0 0)");
    assert_eq!(shown(&system, &contract.initialize), ["(Equal command Command.0)"]);
    assert_eq!(contract.compute.modifies.as_ref().map(|listed| listed.state.len()), Some(1));
    assert_eq!(show(&system, &contract.compute.cases[0].assume), "(And has:level (high level))");
    assert_eq!(system[contract.handlers[0].port].name, "level");
    assert_eq!(
        shown(&system, &contract.handlers[0].clauses.guarantees),
        ["(Equal (Index seen 0) level)"]
    );

    let shifts = &contract.compute.guarantees[0];
    assert_eq!(
        shifts.description.as_deref(),
        Some("the newest reading comes first,\nand the oldest is dropped")
    );
    let text = &PUMP[shifts.location.span.clone()];
    assert!(text.starts_with("guarantee Shifts") && text.ends_with("};"), "{text}");

    let plausible = &system.functions[1];
    assert_eq!((&plausible.owner, &plausible.body), (&Owner::Library("Units".into()), &None));
}

#[test]
fn an_assumption_reads_the_state_before() {
    let system = accept(&contract(
        "compute assume x: n == In(n); guarantee x2: n == In(n);
         compute_cases case one: assume n > 0; guarantee n > 0; case two: guarantee b;",
    ));
    let compute = &system.threads[0].contract.compute;
    assert_eq!(shown(&system, &compute.assumes), ["(Equal old:n old:n)"]);
    assert_eq!(shown(&system, &compute.guarantees), ["(Equal n old:n)"]);
    let cases = compute.cases.iter().flat_map(|case| [&case.assume, &case.guarantee.expr]);
    assert_eq!(
        Vec::from_iter(cases.map(|expr| show(&system, expr))),
        ["(Greater old:n 0)", "(Greater n 0)", "true", "b"]
    );
    assert!(compute.modifies.is_none());
}

#[test]
fn what_a_function_reads_of_its_thread_becomes_parameters() {
    let system = accept(&contract(
        "functions
            def outer(k: Integer): Boolean := inner() and n > k;
            def inner(): Boolean := HasEvent(tick) and n < a;
         compute assume before: outer(1); guarantee after: outer(2);",
    ));
    let compute = &system.threads[0].contract.compute;
    assert_eq!(shown(&system, &compute.assumes), ["(outer 1 has:tick old:n a)"]);
    assert_eq!(shown(&system, &compute.guarantees), ["(outer 2 has:tick n a)"]);
    let outer = system.functions.last().unwrap();
    assert_eq!(
        Vec::from_iter(outer.parameters.iter().map(|it| &it.name)),
        ["k", "has_tick", "n", "a"]
    );
    assert_eq!(
        show(&system, outer.body.as_ref().unwrap()),
        "(And (inner $1 $2 $3) (Greater $2 $0))"
    );
}

#[test]
fn blocks_are_inherited_and_each_instance_has_its_own() {
    let definitions = format!(
        "part def Base :> Task {{ {} }} part def Left :> Base; part def Right :> Base;
         part def Both :> Left, Right {{ {} }}",
        gumbo(
            "state n: Integer_8; functions def ok(): Boolean := n > 0; compute guarantee first: ok();"
        ),
        gumbo("compute guarantee second: ok() and n < 9;"),
    );
    let system =
        accept(&system(&definitions, &(process("p", 2, "Both") + &process("q", 3, "Base"))));
    let names = |thread: usize| {
        Vec::from_iter(system.threads[thread].contract.compute.guarantees.iter().map(|it| &it.name))
    };
    assert_eq!(names(0), ["first", "second"]);
    assert_eq!(names(1), ["first"]);
    let owners = system.functions.iter().map(|function| function.owner.clone());
    assert_eq!(Vec::from_iter(owners), [0, 1].map(|id| Owner::Thread(ThreadId(id))));
}

#[test]
fn keywords_can_be_names() {
    let ports = "port 'state' : DataPort { in :>> type : Boolean; } \
                 port match : DataPort { in :>> type : Boolean; }";
    let block = gumbo(
        "state compute: Boolean; \
         compute guarantee case \"a \\\"{}\\\"\": 'state' & state & match & compute;",
    );
    let system = accept(&thread("", &format!("{ports} {block}")));
    let clause = &system.threads[0].contract.compute.guarantees[0];
    assert_eq!(show(&system, &clause.expr), "(And (And (And state state) match) compute)");
    assert_eq!(clause.description.as_deref(), Some("a \"{}\""));
}

#[test]
fn a_section_reads_only_what_it_may() {
    for (sections, phrase) in [
        ("compute assume x: «y» > 0;", "cannot read the output"),
        ("compute assume x: «NoSend(cmd)»;", "cannot read the output"),
        ("compute compute_cases case x: assume «y» > 0; guarantee b;", "cannot read the output"),
        ("functions def f(): Boolean := y > 0; compute assume x: «f()»;", "cannot read the output"),
        ("initialize guarantee x: «In(n)» == 0;", "no state before"),
        ("initialize guarantee x: «a» == 0;", "cannot read the input"),
        ("initialize «assume x: n == 0;»", "cannot assume"),
        ("integration «assume x: true;»", "names no port"),
        ("integration assume x: a > «msg»;", "two ports"),
        ("integration assume x: a > «n»;", "state variable"),
        ("integration assume x: «HasEvent(msg)»;", "only when an event is there"),
        ("integration «assume x: y > 0;»", "write `guarantee`"),
        ("integration «guarantee x: a > 0;»", "write `assume`"),
        ("compute modifies «a»;", "cannot modify its input"),
        ("compute modifies «count»;", "unknown state variable"),
        ("compute handle «a»: guarantee x: b;", "no handler"),
    ] {
        refuse(&contract(sections), phrase);
    }
    let periodic =
        contract("compute handle «tick»: guarantee x: b;").replace("Sporadic", "Periodic");
    refuse(&periodic, "periodic thread has no handlers");
}

#[test]
fn declaration_faults() {
    for (sections, phrase) in [
        ("«a»: Boolean;", "already has a port"),
        ("functions def f(): Boolean := g(); def g(): Boolean := «f»();", "recursive"),
        ("functions def f(): Boolean := true; def «f»(): Boolean := true;", "declared twice"),
        ("functions def f(x: Boolean, «x»: Boolean): Boolean;", "declared twice"),
        ("functions def f(): Boolean := «1»;", "expected `Boolean`"),
        ("functions def f(): Boolean := «msg» > 0;", "pass it as an argument"),
        ("functions @spec def «f»(): Boolean := true;", "has a body"),
        ("compute guarantee x: b; guarantee «x»: b;", "declared twice"),
        ("«invariants» inv x: true;", "not supported in a thread"),
        ("«integraton» assume x: a > 0;", "did you mean `integration`?"),
        ("«monitor» guarantee x: b;", "unknown GUMBO section"),
        ("compute compute_cases case x: guarantee b; «guarantee» z: b;", "cannot stand here"),
    ] {
        refuse(&contract(sections), phrase);
    }
}

#[test]
fn checking_goes_on_after_a_syntax_error() {
    let sections = "functions def f(): Boolean := a +«;» def g(): Boolean := «1»;
        compute guarantee one «b»; guarantee two: f(); guarantee three: «a»;";
    refuse_all(
        &contract(sections),
        &["expected an expression", "found `Integer`", "expected `:`", "found `Integer_32`"],
    );
}

#[test]
fn a_block_is_never_ignored() {
    let block = "«language \"GUMBO\"» /*{ compute guarantee x: false; }*/";
    let beside = |members: &str| {
        system(
            "",
            &format!("part p : Process {{ attribute :>> Domain = 2; part t : Task; {members} }}"),
        )
    };
    refuse(&beside(block), "on a `Process`");
    refuse(&thread(block, ""), "on a package");
    refuse(&thread("", &format!("in port p : EventPort {{ {block} }}")), "on an `EventPort`");
    refuse(&thread("", &format!("attribute note {{ {block} }}")), "on `note`");
    refuse(&thread("", &format!("constraint def C {{ {block} }}")), "this kind of definition");
    refuse(
        &thread(&format!("enum def E {{ A; {block} }}"), "port p : DataPort { in :>> type : E; }"),
        "an enumeration",
    );
    refuse(&(thread("", "") + &format!("package Base_Types {{ {block} }}")), "the AADL library");
    refuse(&thread("", "language «\"Gumbo\"» /*{ }*/"), "did you mean `GUMBO`?");
    refuse(&thread("", "«language \"GUMBO\"» /* compute */"), "must start with");
    refuse(&thread("", "«/*{» compute guarantee x: false; }*/"), "only a comment");
    refuse(&thread("", &format!("«//»*** contract\n{}", gumbo("compute"))), "hides it");
}

#[test]
fn nothing_that_looks_like_a_contract_is_dropped_or_weakened() {
    use crate::support::{accept, gumbo, process, system, thread};

    refuse(&thread("", "doc «/*{» compute guarantee g: false; }*/"), "only a comment");
    refuse(&thread("", "«/* »{ compute guarantee g: false; } */"), "only a comment");
    refuse(&thread("", "language «\"GUMBO v2\"» /*{ }*/"), "unknown language");

    let base = gumbo("state n: Integer_32; m: Integer_32; compute modifies n;");
    let more = gumbo("compute modifies «m»;");
    let threads = format!("part def A :> Task {{ {base} }} part def B :> A {{ {more} }}");
    refuse(&system(&threads, &process("p", 2, "B")), "would weaken");

    let retyped = |name: &str| {
        let types = format!(
            "part def Tight :> Struct {{ part v : Integer_32; }} part def Tighter :> Tight;
            part def Loose :> Struct {{ part v : Integer_32; }}
            part def A :> Struct {{ part f : Tight; }} part def B :> A {{ part :>> f : {name}; }}"
        );
        thread(&types, "port q : DataPort { out :>> type : B; }")
    };
    accept(&retyped("Tighter"));
    refuse(&retyped("«Loose»"), "can only narrow");
    refuse(&retyped("«Integer_32»"), "can only narrow");
}
