//! The examples of the reference, and those of the docs.

use std::fs;

use super::{Twin, edited, prove};
use crate::support::shared_path;

pub const SQUARE: &str = include_str!("../../examples/proofs/square.c");
const CLEAR: &str = include_str!("../../examples/proofs/clear.c");
const REVERSE: &str = include_str!("../../examples/proofs/reverse.c");

#[test]
fn the_references_sum_is_proved_and_needs_its_bound() {
    let Some(path) = shared_path("reference/symbolic-execution.txt") else { return };
    let text = fs::read_to_string(path).unwrap();
    let rest = &text[text.find("\nint sum(").unwrap()..];
    let sum = Twin::new(&rest[..rest.find("\n}").unwrap() + 2]);
    // The bound is the last part of the invariant.
    let last = &sum.0[sum.0.rfind("**").unwrap()..sum.0.rfind('`').unwrap()];
    (sum.fails([last, ""], "s = s + i", "no signed overflow in `s + i`"))
        .ends(1, "FAILED: 1 of ")
        .says("counterexample: ");
}

#[test]
fn square_needs_its_bound() {
    (Twin::new(SQUARE).fails(["k <= n && n <= 40000", "k <= n"], "total +=", "no signed overflow"))
        .says("counterexample: ");
}

#[test]
fn clear_is_proved_with_or_without_an_assertion() {
    let clear = Twin::new(CLEAR);
    clear.fails(["*p = 0;", "*p = 1;"], "cst::invariant", "the invariant is preserved");
    clear.fails(["int i = 0;", "int i = 1;"], "cst::invariant", "the invariant holds on entry");

    let assertion = "[[cst::assert(`exists iv.
        data_at arr__addr Tptr arr__pre ** data_at n__addr Tint n__pre **
        data_at i__addr Tint iv ** fact(0i <= iv) ** fact(iv < n__pre) ** zero_bytes arr__pre iv **
        undef_data_at (arr__pre + iv * sizeof Tchar) Tchar **
        undef_suffix arr__pre (iv + 1i) n__pre`)]];
        char *p =";
    let asserted = Twin::new(&edited(CLEAR, "char *p =", assertion));
    asserted.fails(["(iv + 1i) n__pre", "iv n__pre"], "cst::assert", "the assertion holds");
}

#[test]
fn reverse_is_proved_with_or_without_an_assertion() {
    let reverse = Twin::new(REVERSE);
    reverse.fails(["__return (REVERSE l)", "__return l"], "return w", "the postcondition holds");
    reverse.fails(["v->tail = w;", ""], "cst::invariant", "the invariant is preserved");

    let assertion = "[[cst::assert(`exists wv vv l1 x xs q.
        data_at w__addr Tptr wv ** data_at v__addr Tptr vv ** fact(l == l1 ++ x :: xs) **
        sll wv (REVERSE l1) ** data_at (field_addr vv Tlist Fhead) Tint x **
        data_at (field_addr vv Tlist Ftail) Tptr q ** sll q xs`)]];
        struct list *t =";
    let asserted = Twin::new(&edited(REVERSE, "struct list *t =", assertion));
    (asserted.fails([" ** sll q xs`", "`"], "cst::assert", "the assertion holds"))
        .says("is left over");
}

#[test]
fn a_write_to_a_cell_that_is_not_owned_shows_the_state() {
    let code = "void set(int *p, int *q) [[cst::require(`data_at p Tint 4`)]]
        [[cst::ensure(`undef_data_at p Tint`)]] {\n*p = 1; }";
    (Twin::new(code).fails(["*p = 1", "*q = 1"], "*q = 1", "ownership of the cell that `*q = 1`"))
        .says("data_at p__pre Tint 4i")
        .says("  |--\n      undef_data_at q__pre Tint\n")
        .says("the state has no cell at q__pre of type Tint");
}

#[test]
fn the_code_in_the_docs_is_proved() {
    let blocks = include_str!("../../docs/c-proofs.md").split("```c\n").skip(1);
    let code = String::from_iter(blocks.map(|it| it.split_once("```").unwrap().0));
    (prove(&code).ends(0, "OK: "))
        .says("ok   square: 7 of 7")
        .says("ok   lemma sum_append")
        .says("ok   lemma join")
        .says("ok   boxed");
}
