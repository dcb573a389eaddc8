//! Input at each limit is accepted, on a test thread's small stack, and input past it is refused.

use hyperstep_model::limits::*;

use crate::support::*;

#[track_caller]
fn assert_refused(text: &str, limit: usize) {
    let report = format!("{:#}", check(text).map(drop).unwrap_err());
    assert!(report.contains(&format!("the limit is {limit}")), "{report:.500}");
}

/// `model` gives a model of a size.
#[track_caller]
fn assert_limit(limit: usize, model: impl Fn(usize) -> String) {
    accept(&model(limit));
    assert_refused(&model(limit + 1), limit);
}

fn each(range: std::ops::Range<usize>, item: impl Fn(usize) -> String) -> String {
    range.map(item).collect()
}

const USES_D0: &str = "port p : DataPort { in :>> type : D0; }";

#[test]
fn file_size() {
    assert_refused(&" ".repeat(MAX_FILE_BYTES + 1), MAX_FILE_BYTES);
}

#[test]
fn expression_depth() {
    for (before, after) in [
        ("(", ")"),
        ("not ", ""),
        ("", " & b"),
        ("b implies ", ""),
        ("if b ? b else ", ""),
        ("same(", ")"),
        ("'->:'(b, ", ")"),
    ] {
        let model = |depth: usize| {
            let expr = format!("{}b{}", before.repeat(depth - 1), after.repeat(depth - 1));
            contract(&format!(
                "functions def same(x: Boolean): Boolean := x; compute guarantee g: {expr};"
            ))
        };
        assert_limit(MAX_EXPRESSION_DEPTH, model);
        assert_refused(&model(20_000), MAX_EXPRESSION_DEPTH);
    }
    // These do not land on the limit exactly.
    for (before, after, cost) in
        [("(0 .. 1) -> forAll { i; ", "}", 1), ("0 < row#(if ", " ? 0 else 1)", 3)]
    {
        let levels = (MAX_EXPRESSION_DEPTH - 2) / cost;
        let expr = format!("{}b{}", before.repeat(levels), after.repeat(levels));
        accept(&contract(&format!("compute guarantee g: {expr};")));
    }
}

#[test]
fn chains_of_definitions() {
    let calls = |count: usize| {
        let chain = each(1..count, |n| format!("def f{n}(): Boolean := f{}();", n + 1));
        contract(&format!("functions {chain} def f{count}(): Boolean := b;"))
    };
    let types = |count: usize| {
        let chain = each(1..count, |n| format!("part def D{} :> Data {{ part x : D{n}; }}", n - 1));
        thread(&format!("{chain} enum def D{} {{ A; }}", count - 1), USES_D0)
    };
    let bases = |count: usize| {
        let chain = each(2..count, |n| format!("part def B{} :> B{n}, B{n};", n - 1));
        system(&format!("{chain} part def B{} :> Task;", count - 1), &process("p", 2, "B1"))
    };
    for model in [&calls as &dyn Fn(usize) -> String, &types, &bases] {
        assert_limit(MAX_NESTING, model);
        assert_refused(&model(1000), MAX_NESTING);
    }
}

#[test]
fn nested_syntax() {
    let packages =
        |depth: usize| thread("", "") + &"package P {".repeat(depth) + &"}".repeat(depth);
    assert_limit(MAX_NESTING, packages);
    assert!(check(&packages(50_000)).is_err());
    assert!(check(&thread("", &format!("attribute x = {};", "(".repeat(50_000)))).is_err());
    assert_refused(
        &PUMP.replace("schema {", &format!("schema {{ {}", "split {".repeat(50_000))),
        MAX_NESTING,
    );
}

#[test]
fn data_sizes() {
    let array = |element: &str, length: usize| {
        let members =
            format!("part :>> Base_Type : {element}; attribute :>> Dimensions = {length};");
        thread(&format!("part def D0 :> Array {{ {members} }}"), USES_D0)
    };
    assert_limit(MAX_ARRAY_LENGTH, |length| array("Unsigned_8", length));
    accept(&array("Float_64", MAX_TYPE_BYTES / 8));
    assert_refused(&array("Float_64", MAX_TYPE_BYTES / 8 + 1), MAX_TYPE_BYTES);
    assert_limit(MAX_QUEUE_SIZE, |size| {
        thread("", &format!("in port p : EventPort {{ attribute :>> Queue_Size = {size}; }}"))
    });
}

#[test]
fn threads_and_places() {
    assert_limit(MAX_THREADS, |count| {
        system("", &each(0..count, |n| process(&format!("p{n}"), n + 2, "Task")))
            .replace("1 [s]", "1 [min]")
    });
    assert_limit(MAX_PLACES, |places| {
        let block = gumbo(&format!(
            "composition c {{ components t = p.t; schema {{ {} }} }}",
            "t;".repeat(places - 2)
        ));
        system("", &(process("p", 2, "Task") + &block))
    });
}

#[test]
fn instances_do_not_multiply() {
    let doubling = each(0..50, |n| {
        format!("part def S{n} :> System {{ part a : S{0}; part b : S{0}; }}", n + 1)
    });
    assert_refused(
        &system(&format!("{doubling} part def S50 :> System;"), "part s : S0;"),
        MAX_INSTANCES,
    );
}
