//! Expressions over the operands of the fixture's `Judge`.
//!
//! `lo` and `hi` hold each base type's extremes, `grid` is `[[1, 2, 3], [40, 50, 250]]`, `held` is 4,
//! and `count` goes from 5 to 6. There are events on `seven`, `tick`, `nine` and `ping`.

use std::fmt::Write;

use crate::support::Project;

/// One that holds, and one that does not.
#[rustfmt::skip]
const PAIRS: &[[&str; 2]] = &[
    // Each row of each truth table.
    ["true", "false"],
    ["T", "F"],
    ["not lo.b", "not hi.b"],
    ["hi.b and hi.b", "hi.b and lo.b"],
    ["hi.b & hi.b", "lo.b & hi.b"],
    ["not (lo.b and lo.b)", "lo.b & lo.b"],
    ["lo.b or hi.b", "lo.b or lo.b"],
    ["(hi.b | lo.b) & (hi.b | hi.b)", "lo.b | lo.b"],
    ["hi.b xor lo.b", "hi.b xor hi.b"],
    ["lo.b xor hi.b", "lo.b xor lo.b"],
    ["(lo.b implies lo.b) & (hi.b implies hi.b)", "hi.b implies lo.b"],
    ["'->:'(lo.b, hi.b)", "'->:'(hi.b, lo.b)"],
    ["'__>:'(lo.b, lo.b) and '__>:'(hi.b, hi.b)", "'__>:'(hi.b, lo.b)"],
    ["if hi.b ? true else false", "if lo.b ? true else false"],
    // Comparisons, on both sides of their boundaries.
    ["seven == 7", "seven == 8"],
    ["seven != 8", "seven != 7"],
    ["seven < 8", "seven < 7"],
    ["seven <= 7 & seven <= 8", "seven <= 6"],
    ["seven > 6", "seven > 7"],
    ["seven >= 7 & seven >= 6", "seven >= 8"],
    ["lo.i8 < lo.u8", "hi.u64 == -1"],
    ["hi.u64 > hi.i64", "hi.u32 < lo.i32"],
    ["lo.f32 < hi.f32", "lo.f64 >= hi.f64"],
    ["nan != nan", "nan == nan"],
    ["not (nan < 0)", "nan >= 0"],
    ["0.0 == -0.0", "-0.0 < 0.0"],
    ["hi.mode == Mode.High", "hi.mode == Kinds::Mode.Low"],
    ["hi == hi & lo != hi", "lo == hi"],
    ["hi.text != lo.text", "hi.text#(99) == lo.c"],
    // Arithmetic.
    ["seven + 2 == 9", "seven + 2 == 5"],
    ["seven - 2 == 5", "2 - seven == 5"],
    ["seven * -3 == -21", "seven * -3 == 21"],
    ["-seven / 2 == -3", "-seven / 2 == -4"],
    ["-seven % 3 == -1 & seven % -3 == 1", "-seven % 3 == 2"],
    ["seven ** 2 == 49 & seven ** 0 == 1", "2 ** seven == 49"],
    ["seven ^ 2 == 49", "seven ^ 2 == 5"],
    ["seven - -1 == 8 & - -1 == 1", "-(-seven) == -7"],
    ["seven.toF64 / 2 == 3.5", "seven.toF64 / 2 == 3"],
    ["seven.toF32 * (1 / 2) == 3.5", "(seven / 2).toF32 == 3.5"],
    ["1.5 + 0.25 - 1 == 0.75", "0.1 + 0.2 == 0.3"],
    ["0.1 [f32] + 0.2 == 0.3", "0.1 [f32].toF64 == 0.1"],
    ["(-1.5) ** 3 == -3.375", "-(1.5 ** 2) == 2.25"],
    // It does not wrap.
    ["hi.u8 + 1 [u8] == 256", "hi.u8 + 1 [u8] == 0 [u8]"],
    ["lo.u32 - 1 [u32] < 0", "lo.u32 - 1 [u32] == hi.u32"],
    ["hi.i32 + 1 > hi.i32", "hi.i32 + 1 == lo.i32"],
    ["-lo.i64 > hi.i64", "-lo.i64 == lo.i64"],
    ["lo.i64 / -1 == hi.i64 + 1", "lo.i64 % -1 != 0"],
    ["hi.u64 * 2 / 2 == hi.u64", "hi.u64 * 2 < hi.u64"],
    ["hi.u8 ** 2 == 65025", "hi.u8 ** 2 == 1"],
    ["next(hi.u8) == 256", "next(hi.u8) == 0"],
    ["(if hi.b ? lo.i8 else hi.u8) == -128", "(if lo.b ? lo.i8 else hi.u8) == -1"],
    // Each level of precedence against the next, and each direction. The other reading is second.
    ["if T ? T else F implies F", "(if T ? T else F) implies F"],
    ["F implies F implies F", "(F implies F) implies F"],
    ["T or (F implies F)", "T or F implies F"],
    ["T or T xor T", "(T or T) xor T"],
    ["T | T xor T", "(T | T) xor T"],
    ["T xor T and F", "(T xor T) and F"],
    ["T xor T & F", "(T xor T) & F"],
    ["(F & F) == F", "F & F == F"],
    ["(F and T) != T", "F and T != T"],
    ["T == 1 < 2", "1 > 2 == T"],
    ["1 + 1 < 3", "1 < 3 - 2"],
    ["(1 + 1 .. 3 - 1) -> forAll { i; i == 2 }", "(1 + 1 .. 3 - 1) -> exists { i; i != 2 }"],
    ["10 - 3 - 2 == 5 & 10 - 3 + 2 == 9", "10 - (3 - 2) == 5"],
    ["1 + 2 * 3 == 7 & 9 - 5 % 3 == 7", "(1 + 2) * 3 == 7"],
    ["24 / 4 / 2 == 3 & 7 * 3 % 4 == 1", "24 / (4 / 2) == 3"],
    ["10.0 - (3 - 2) == 9 & 2.0 * (1 + 2) == 6", "24.0 / (4 * 2) == 12"],
    ["2 * 3 ** 2 == 18", "(2 * 3) ** 2 == 18"],
    ["2 ** 3 ** 2 == 512", "(2 ** 3) ** 2 == 512"],
    ["-seven ** 2 == 49", "-(seven ** 2) == 49"],
    ["not (F and F)", "not F and F"],
    ["-hi.u8.toS16 == -255", "-grid#(0)#(0) == 1"],
    ["not (T implies F) implies T", "not (F implies F)"],
    // Guards skip what is undefined.
    ["hi.b or absent > 0", "lo.b and absent > 0"],
    ["hi.b | absent > 0", "lo.b & absent > 0"],
    ["lo.b implies absent > 0", "not '-->:'(lo.b, absent > 0)"],
    ["'___>:'(lo.b, absent > 0)", "'___>:'(hi.b, lo.b)"],
    ["if hi.b ? T else absent > 0", "if lo.b ? absent > 0 else F"],
    ["(0 .. 9) -> exists { i; grid#(0)#(i) == 3 }", "(0 .. 9) -> forAll { i; grid#(0)#(i) < 3 }"],
    // Implications under `and` and `forAll`, whose antecedents coverage follows.
    ["(F implies F) and (T implies T)", "(F implies F) and (T implies F)"],
    ["(T implies T) and (F implies absent > 0)", "(T implies F) and (T implies absent > 0)"],
    ["(0 .. 9) -> forAll { i; i < 3 implies grid#(0)#(i) > 0 }", "(0 .. 9) -> forAll { i; i > 0 implies grid#(0)#(i) < 3 }"],
    // Casts.
    ["hi.u8.toS16 == 255 & hi.i64.toU64 == hi.i64", "hi.u8.toS16 == -1"],
    ["(hi.u8 - 128).toS8 == 127", "(lo.i8 + 128).toU8 == 128"],
    ["(-1.9).toS32 == -1 & 255.9.toU8 == 255", "1.9.toS32 == 2"],
    ["16777217.toF64 == 16777217", "16777217.toF32.toF64 == 16777217"],
    ["hi.f32.toF64.toF32 == hi.f32", "hi.f32.toF64.toF32 < hi.f32"],
    // Arrays, quantifiers and constructors.
    ["grid#(1)#(0) == 40", "grid#(0)#(1) == 40"],
    ["size(grid) == 2 & size(hi.text) == 101", "size(grid#(0)) == 2"],
    ["(1 .. 2) -> forAll { in i; grid#(0)#(i) > 1 }", "(0 .. 2) -> forAll { in i; grid#(0)#(i) > 1 }"],
    ["(0 .. 1) -> forAll { i; grid#(0)#(i) < 3 }", "(0 .. 2) -> forAll { i; grid#(0)#(i) < 3 }"],
    ["(0 .. 2) -> exists { in i; grid#(0)#(i) == 1 }", "(1 .. 2) -> exists { in i; grid#(0)#(i) == 1 }"],
    ["(-1 .. 2) -> exists { i; i == 2 }", "(-1 .. 1) -> exists { i; i == 2 }"],
    ["(1 .. 0) -> forAll { i; false }", "(1 .. 0) -> exists { i; true }"],
    ["(0 .. 1) -> forAll { i; (0 .. 1) -> exists { j; i == j } }", "(0 .. 1) -> exists { i; (0 .. 1) -> forAll { j; i == j } }"],
    ["(2 .. 2) -> forAll { i; (i + 1 .. 3) -> exists { i; i == 3 } & i == 2 }", "(0 .. 0) -> forAll { seven; seven == 7 }"],
    ["grid#(0) == Row(1, 2, 3)", "grid#(0) == Kinds::Row(1, 2, 4)"],
    ["grid == Grid(Row(1, 2, 3), grid#(1))", "grid == Grid(grid#(1), grid#(0))"],
    ["Row(4, seven, 6)#(1) == 7", "(if lo.b ? grid#(0) else grid#(1))#(0) == 1"],
    ["Point(1, 2).x == 1 & Point(1, 2).y == 2", "Point(1, 2) == Point(2, 1)"],
    ["if Point(1, 2) == Point(1, 2) ? T else F", "Points(Point(1, 2), Point(3, 4))#(1).x == 1"],
    // Events and state.
    ["HasEvent(tick) & HasEvent(seven)", "HasEvent(still) | HasEvent(absent)"],
    ["HasEvent(nine) & MustSend(ping)", "HasEvent(unsent) | MustSend(mute)"],
    ["NoSend(mute) & NoSend(unsent)", "NoSend(ping) | NoSend(nine)"],
    ["MustSend(nine, 9)", "MustSend(nine, 8)"],
    ["MustSend(nine)", "MustSend(unsent, 0)"],
    ["MaySend(nine, 9) & MaySend(unsent, 1) & MaySend(mute)", "MaySend(nine, 8)"],
    ["held == 4", "held == 0"],
    ["In(count) == 5 & count == 6", "In(count) == count"],
    // Functions. The thread's `twice` hides the library's.
    ["minus(seven, 2) == 5", "minus(2, seven) == 5"],
    ["half(3) == 1.5", "half(3) == 1"],
    ["mirror(mirror(Point(1, 2))) == Point(1, 2)", "mirror(Point(1, 2)).y == 2"],
    ["cell(1, 2) == 250 & ticked()", "cell(0, 2) == 250"],
    ["(1 .. 3) -> forAll { i; has(grid#(0), i) }", "(1 .. 4) -> forAll { k; has(grid#(0), k) }"],
    ["step() == 1 & hides(10) == 11", "hides(10) == 7"],
    ["headroom(seven) == 93", "Rules::GUMBO__Library::headroom(seven) == -93"],
    ["twice(seven) == 14", "Rules::GUMBO__Library::twice(seven) == 14"],
    ["scaled(Point(-2, 0), hi.u8) == -510", "scaled(Point(-2, 0), 1) == 2"],
    ["sum(grid#(1)) == 340", "Rules::GUMBO__Library::sum(grid#(0)) == 340"],
];

/// A reason, and terms that are undefined for it. Each is tried as `term == term`.
const UNDEFINED: &[(&str, &[&str])] = &[
    (
        "it reads the payload of an absent event",
        &[
            "absent",
            "unsent",
            "not (absent > 0)",
            "absent > 0 or T",
            "T xor absent > 0",
            "'->:'(F, absent > 0)",
            "'__>:'(F, absent > 0)",
        ],
    ),
    (
        "an index is out of range",
        &["grid#(2)", "grid#(-1)", "grid#(hi.u64 + 1)", "cell(0, 3)", "has(grid#(2), 0)"],
    ),
    ("an index is out of range", &["(0 .. 3) -> forAll { i; grid#(0)#(i) > 0 }"]),
    ("it divides by zero", &["seven / lo.u8", "seven % lo.u8", "hi.f32 / 0", "0 * (1 / 0)"]),
    ("an exponent is negative", &["seven ** -1", "2.0 ** -1"]),
    ("an integer needs more than 128 bits", &["hi.u64 * hi.u64", "2 ** 127"]),
    (
        "a number does not fit the type that it is converted to",
        &["hi.u16.toU8", "lo.i8.toU64", "next(255).toU8", "nan.toS32", "hi.f64.toU64"],
    ),
    (
        "a number does not fit the type that it is converted to",
        &["hi.f64.toF32", "Row(1, 2, 256)", "mirror(Point(lo.i8, 0))", "scaled(Point(1, 0), 256)"],
    ),
];

/// These call a `@spec` function that has no executable form.
const UNCHECKED: &[&str] = &["vague(1) & not vague(1)", "lawful(1) & not lawful(1)"];

const NO_CLAUSES: &str = "guarantee true;";
const NO_CASES: &str = r#"&[""];"#;

/// The fixture's further cases, as GUMBO, and the list of what each breaks, as Rust.
fn cases() -> (String, String) {
    let (mut clauses, mut list) = (NO_CLAUSES.to_owned(), vec![String::new()]);
    let mut add = |name: String, expression: &str, breaks: Option<&str>| {
        let pick = list.len();
        write!(clauses, "\ncase {name}: assume pick == {pick}; guarantee {expression};").unwrap();
        let breaks = breaks.map(|why| format!("CEP_Post {name} {why}")).unwrap_or_default();
        list.push(breaks.trim_end().to_owned());
    };
    for (row, [holds, fails]) in PAIRS.iter().enumerate() {
        add(format!("holds{row}"), holds, None);
        add(format!("fails{row}"), fails, Some(""));
    }
    let terms = UNDEFINED.iter().flat_map(|(why, terms)| terms.iter().map(move |it| (why, it)));
    for (row, (why, term)) in terms.enumerate() {
        add(format!("undefined{row}"), &format!("({term}) == ({term})"), Some(why));
    }
    for (row, expression) in UNCHECKED.iter().enumerate() {
        add(format!("unchecked{row}"), expression, None);
    }
    (clauses, format!("&{list:?};"))
}

pub fn fill_in(project: &Project) {
    let (clauses, list) = cases();
    project.edit("Threads.sysml", NO_CLAUSES, &clauses);
    project.edit("tests.rs", NO_CASES, &list);
}

/// A further build is quicker without them.
pub fn take_out(project: &Project) {
    project.edit("Threads.sysml", &cases().0, NO_CLAUSES);
}
