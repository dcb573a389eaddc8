//! Definitions, lemmas and axioms, and proofs that would be about nothing.

use super::variants::LISTS;
use super::{FILE, Twin, edited, prove, saved};

const CAN_HOLD: &str = "the precondition can hold";

#[test]
fn a_predicate_must_be_well_founded() {
    let chain = Twin::new(
        "[[cst::predicate(`chain p := fact(p == 0) || exists q. data_at p Tptr q ** chain q`)]];
        void keep(void **p) [[cst::require(`chain p`)]] [[cst::ensure(`chain p`)]] {}",
    );
    chain.refuses(["fact(p == 0) || ", ""], ":=", "ill-founded: it has no case that does not");
    chain.refuses(["data_at p Tptr q ** ", ""], ":=", "ill-founded: a case uses `chain` again");
    chain.refuses(["p == 0", "!(chain p)"], ":=", "is a predicate, and cannot be part of a term");
    // No memory is such a chain, so the search for some ends in the same way whenever it is cut off.
    (saved(edited(&chain.0, "p == 0", "false")).run(&["prove", FILE, "--timeout", "3"]))
        .ends(3, "FAILED: ")
        .says("UNKNOWN keep: code.c:2: the precondition can hold");
}

#[test]
fn a_function_must_end() {
    let functions = Twin::new(
        "[[cst::function(`UP a b := a >= b ? 0 : 1 + UP (a + 1) b`)]];
        [[cst::function(`LAST l := l == [] ? 0 : TL l == [] ? HD l : LAST (TL l)`)]];",
    );
    functions.fails(["a >= b", "a == b"], "`UP", "its recursion ends");
    functions.fails(["(a + 1) b", "(a + 1) (b + 1)"], "`UP", "its recursion ends");
    functions.fails(["l == [] ? 0 : ", ""], "`LAST", "its recursion ends");
}

#[test]
fn pure_lemmas_are_proved_by_induction_and_used() {
    let lemmas = Twin::new(
        "[[cst::function(`TWICE n := n <= 0 ? 0 : 2 + TWICE (n - 1)`)]];
        [[cst::lemma(`closed: forall n. n >= 0 ==> TWICE n == 2 * n`)]];
        long twice(int n) [[cst::require(`fact(n >= 0)`)]] [[cst::ensure(`fact(__return == TWICE n)`)]]
        { [[cst::apply(`closed n`)]];
          return 2L * n; }",
    );
    (lemmas.fails(["n >= 0 ==> ", ""], "closed:", "it holds")).says("counterexample: n = -");
    lemmas.fails(["== 2 * n", "== n"], "closed:", "it holds");
    lemmas.fails(["fact(n >= 0)", "emp"], "return 2L", "the postcondition holds");
    lemmas.refuses(
        ["`closed n`", "`closed`"],
        "cst::apply",
        "`closed` needs a value for each of `n`",
    );
    lemmas.refuses(["`closed n`", "`open n`"], "cst::apply", "there is no lemma `open`");
    Twin::new(&edited(&lemmas.0, "[[cst::apply(`closed n`)]];", ""));
}

#[test]
fn spatial_lemmas_are_proved_by_induction() {
    let head = LISTS.split("//- ").next().unwrap();
    let lemma = Twin::new(&format!(
        "{head}[[cst::lemma(`plug: forall p q xs ys. segment p q xs ** list q ys |-- list p (xs ++ ys)`)]];"
    ));
    lemma.fails(["(xs ++ ys)", "(ys ++ xs)"], "plug:", "it holds");
    lemma.fails([" ** list q ys", ""], "plug:", "it holds");
    lemma.fails(["list p (xs ++ ys)", "list q ys"], "plug:", "it holds");
    lemma.fails(["list p (xs ++ ys)", "fact(false)"], "plug:", "it holds");
}

#[test]
fn axioms_are_trusted_unless_they_are_seen_to_be_false() {
    let axioms = Twin::new(
        "[[cst::axiom(`positive: forall x. x * x >= 0`)]];
        [[cst::axiom(`conjure: forall p. emp |-- undef_data_at p Tint`)]];
        void set(int *p) [[cst::ensure(`data_at p Tint 1`)]]
        { [[cst::apply(`conjure p`)]];
          *p = 1; }",
    );
    let run = prove(&axioms.0).says("caveat: the axiom `positive` (code.c:1) is assumed");
    assert!(!run.says("caveat: the axiom `conjure` (code.c:2)").stdout.contains("lemma conjure"));
    axioms.fails([">= 0", "> 0"], "positive:", "it holds");
    axioms.fails(["[[cst::apply(`conjure p`)]];", ""], "*p = 1", "ownership");
    axioms.is_vacuous(["undef_data_at p Tint", "fact(false)"], "void set", "it can return");
}

#[test]
fn a_precondition_must_describe_some_memory() {
    let head = LISTS.split("//- ").next().unwrap();
    let twin = Twin::new(&format!(
        "{head}[[cst::predicate(`given p q l := list p l ** list q [1] ** fact(true)`)]];
        void keep(struct node *p, struct node *q) [[cst::require(`exists l. given p q l`)]]
        [[cst::ensure(`given p q l`)]] {{}}"
    ));
    for wrong in [
        "fact(p == q)",
        "fact(LENGTH l < 0)",
        "fact(l == [4294967296])",
        "data_at NULL Tint 0",
        "data_at 8 Tint 0 ** data_at 9 Tint 0",
        "undef_array_at 8 Tint (-1)",
    ] {
        twin.is_vacuous(["fact(true)", wrong], "void keep", CAN_HOLD);
    }
}

#[test]
fn a_function_must_be_able_to_return() {
    let twin = Twin::new(
        "int input(void) [[cst::ensure(`fact(__return > 0)`)]];
        int poll(int n) [[cst::ensure(`fact(__return > 0)`)]] {
            while (n < 0) [[cst::invariant(`emp`)]] n++;
            return n == 5 ? input() : 1; }",
    );
    twin.is_vacuous(
        ["(n < 0) [[cst::invariant(`emp`)]] n++", "(1) [[cst::invariant(`emp`)]]"],
        "int poll",
        "it can return",
    );
    let contradiction = ["> 0)`)]];", "> 4294967296)`)]];"];
    twin.is_vacuous(contradiction, "return n ==", "the trusted contract of `input()` can hold");
}

#[test]
fn an_annotation_means_what_it_seems_to() {
    let twin = Twin::new(
        "int get(int *p, int n) [[cst::require(`exists v. data_at p Tint v ** fact(v == 1 && n == 64)`)]]
        [[cst::ensure(`data_at p Tint v ** fact(1 << 3 == 8)`)]] {
            int w = 2;
            [[cst::assert(`fact(v == 1)`)]];
            return 0; }",
    );
    twin.refuses(["int w", "int v"], "cst::assert", "`v` is both a variable of the function and");
    twin.refuses(["1 << 3", "1 << 64"], "cst::ensure", "the count of `<<` must be from 0 to 63");
    twin.fails(["1 << 3 == 8", "1 << n == 0 << n + 1"], "return 0", "the postcondition holds");
}
