//! Programs that are proved, and wrong variants of each.

use super::{Twin, prove};

const SCALARS: &str = include_str!("scalars.cst");
const ARRAYS: &str = include_str!("arrays.cst");
pub const LISTS: &str = include_str!("lists.cst");

const ENSURE: &str = "the postcondition holds";
const PRESERVED: &str = "the invariant is preserved";
const OVERFLOW: &str = "no signed overflow";
const OWNERSHIP: &str = "ownership of the cell";

#[test]
fn cells() {
    let swap = Twin::named(SCALARS, "swap");
    swap.fails(["*q = t;\n}", "*q = *p;\n} // end"], "// end", ENSURE);
    swap.fails(["int t = *p;", "int t;"], "*q = t", "`t` is initialized");
    let both = "data_at p Tint x ** data_at q Tint y";
    swap.fails([both, "data_at p Tint x"], "*p = *q", OWNERSHIP);
    swap.is_vacuous([both, &format!("{both} ** fact(p == q)")], both, "the precondition can hold");

    let tick = Twin::named(SCALARS, "tick");
    tick.fails(["counter++", "++counter"], "++counter", ENSURE);
    tick.fails([" ** fact(c < 100)", ""], "counter++", OVERFLOW);
    tick.fails(["data_at counter__addr Tint c ** ", ""], "counter++", OWNERSHIP);
}

#[test]
fn calls() {
    let frame = Twin::named(SCALARS, "frame");
    frame.fails(["&two", "&one"], "(&one", "`exchange(&one, &one)` meets the precondition");
    frame.fails(["&two", "kept"], "return one", ENSURE);
    frame.fails(["two = 2", "two"], "&one", "`exchange(&one, &two)` meets the precondition");
    frame.fails([" ** data_at b Tint x", ""], "return one", OWNERSHIP);
    (frame.fails(["data_at kept Tint 7 ** ", ""], "return one", ENSURE)).says("is left over");

    let helper = Twin::named(SCALARS, "helper");
    helper.fails(["*to = value", "*to = -value"], "cst::assert", "the assertion holds");
}

#[test]
fn arithmetic() {
    let magnitude = Twin::named(SCALARS, "magnitude");
    (magnitude.fails(["x > INT_MIN", "x >= INT_MIN"], "return x <", OVERFLOW))
        .says("x__pre = -2147483648");
    magnitude.fails(["__return >= 0", "__return > 0"], "return x <", ENSURE);
    magnitude.is_vacuous(["x > INT_MIN", "x > INT_MAX"], "INT_MAX", "the precondition can hold");

    let share = Twin::named(SCALARS, "share");
    share.fails(["parts > 0", "parts >= 0"], "total / parts", "no division by zero");
    share.fails(["shift < 32", "shift <= 32"], "each >>", "the shift");
}

#[test]
fn structs() {
    let push = Twin::named(SCALARS, "push");
    push.fails(["fact(n < 8)", "fact(n <= 8)"], "s->items[", "`s->items[s->size]` is in bounds");
    push.fails(["s->size++;\n}", "} // end"], "// end", ENSURE);
}

#[test]
fn loops() {
    let grid = Twin::named(SCALARS, "grid");
    grid.fails(["c < columns;", "c <= columns;"], "0 <= c && c", PRESERVED);
    grid.fails(["int r = 0", "int r = 1"], "0 <= r && r <= rows", "the invariant holds on entry");
    grid.fails(["cells++;", "if (c == 7) break; else cells++;"], "r <= rows", PRESERVED);

    let countdown = Twin::named(SCALARS, "countdown");
    countdown.fails(["while (n > 0)", "while (n > 1)"], "return steps", ENSURE);
    countdown.fails(["n--;", "if (steps == 9) continue; n--;"], "cst::invariant", PRESERVED);
}

#[test]
fn what_an_invariant_leaves_out() {
    let hidden = Twin::named(SCALARS, "hidden");
    hidden.fails(["*p = &other", "*p = &kept"], "*p = k", "`*p = k` writes nothing constant");
    hidden.fails(["*p = k;", "kept = k;"], "return kept", ENSURE);
    let call = "*p = k; exchange(&kept, p);";
    (hidden.fails(["*p = k;", call], call, "`exchange(&kept, p)` meets"))
        .says("left out of an enclosing loop's invariant");
}

#[test]
fn recursion() {
    let triangle = Twin::named(SCALARS, "triangle");
    triangle.fails(["return 0;", "return 1;"], "return 1", ENSURE);
    triangle.fails(["triangle(n - 1)", "triangle(n - 2)"], "n - 2", "`triangle(n - 2)` meets");

    let parity = Twin::named(SCALARS, "parity");
    parity.fails(["? 0 :", "? 1 :"], "is_even(n - 1)", ENSURE);
    prove(&parity.0).says("caveat: the recursion of `");
}

#[test]
fn scans() {
    let total = Twin::named(ARRAYS, "total");
    total.fails(["sum += a[i]", "sum += a[i + 1]"], "sum +=", "`a[i + 1]` is in bounds");

    let largest = Twin::named(ARRAYS, "largest");
    largest.fails([" ** fact(n > 0)", ""], "int best", "`a[0]` is in bounds");
    largest.fails(["a[i] <= best", "a[i] >= best"], "cst::invariant", PRESERVED);
    largest.fails(["continue", "break"], "return best", ENSURE);
}

#[test]
fn searches() {
    let find = Twin::named(ARRAYS, "find");
    find.fails(["i == n", "i > n"], "a[i] == key", "`a[i]` is in bounds");
    find.fails(["return i;", "return i + 1;"], "return i + 1", ENSURE);

    let bisect = Twin::named(ARRAYS, "bisect");
    bisect.fails(["low + (high - low) / 2", "(low + high) / 2"], "int middle", OVERFLOW);
    bisect.fails(["(low < high)", "(low <= high)"], "== key)\n", "`a[middle]` is in bounds");
}

#[test]
fn writes_to_arrays() {
    let bubble = Twin::named(ARRAYS, "bubble");
    bubble.fails(["i < n - 1", "i < n"], "if (a[i]", "`a[i + 1]` is in bounds");
    bubble.fails(["a[i + 1] = t;", ""], "cst::invariant", PRESERVED);

    let copy = Twin::named(ARRAYS, "copy");
    copy.fails(["= from[i]", "= from[0]"], "cst::invariant", PRESERVED);
    copy.fails(["= from[i]", "= to[i]"], "= to[i]", "`to[i]` is initialized");

    let halves = Twin::named(ARRAYS, "halves");
    halves.fails(["+ 3, 3", "+ 3, 4"], "+ 3, 4", "`zero(buffer + 3, 4)` meets");
    halves.fails(["+ 3, 3", "+ 3, 2"], "return buffer", "`buffer[5]` is initialized");
    halves.fails(["+ 3, 3", "+ 3, -1"], "+ 3, -1", "`zero(buffer + 3, -1)` meets");
}

#[test]
fn allocation() {
    let prepend = Twin::named(LISTS, "prepend");
    prepend.fails(["if (!first)", "if (0)"], "first->value", OWNERSHIP);
    prepend.fails(["first->next = p;", "first->next = first;"], "return first", ENSURE);
    prepend.fails(["first->value = value;", ""], "return first", ENSURE);

    let pop = Twin::named(LISTS, "pop");
    (pop.fails(["release(first);", ""], "return value", ENSURE)).says("is left over");
    pop.fails(["return value", "return first->value"], "return first", OWNERSHIP);
    let twice = "release(first);\nrelease(first); // again";
    pop.fails(["release(first);", twice], "// again", "`release(first)` meets");
    pop.fails(["list p (x :: xs)", "list p xs"], "int value =", OWNERSHIP);

    let destroy = Twin::named(LISTS, "destroy");
    destroy.fails(["p = next;", "p = p->next;"], "p = p->next", OWNERSHIP);
    (destroy.fails(["release(p);", ""], "cst::invariant", PRESERVED)).says("is left over");
    destroy.fails(["release(p);", "release(p); return;"], "return;", ENSURE);
}

#[test]
fn lists() {
    let append = Twin::named(LISTS, "append");
    append.fails(["(xs ++ ys)", "(ys ++ xs)"], "return a", ENSURE);
    append.fails(["a->next, b", "b, b"], "b, b", "`append(b, b)` meets");
    append.fails(["a->next = rest;", ""], "return a", ENSURE);

    let insert = Twin::named(LISTS, "insert");
    insert.fails(["item->value <=", "item->value >="], "return item", ENSURE);

    let length = Twin::named(LISTS, "length");
    length.fails(["n++;", "n += 2;"], "cst::invariant", PRESERVED);
    length.fails(["`close p`", "`close (p + 1)`"], "close (p", "the lemma close applies");
}

#[test]
fn trees() {
    let tree = Twin::named(LISTS, "tree");
    tree.fails(["t->right = left;", "t->right = right;"], "return a + b", ENSURE);
    tree.fails(["return 0;", "return 1;"], "return 1", ENSURE);
    tree.fails([" ** fact(n <= 1000)", ""], "return a + b", OVERFLOW);
}
