//! Undefined behaviour in a C thread fails a test, with its line.

use super::*;

const OPERANDS: &str = "
static volatile int least = INT32_MIN, most = INT32_MAX, one = 1, none, sink;
static volatile float huge = 1e20f;
static struct { int first, cells[2]; } row, *volatile to_row = &row;
static char bytes[8] __attribute__((aligned(8))) = {2}, *volatile to_bytes = bytes;
static int *volatile nothing;
__attribute__((nonnull)) static void take(int *value) { (void)value; }
";

const BUGS: [(&str, &str); 15] = [
    ("sink = most + one;", "attempt to add with overflow"),
    ("sink = least - one;", "attempt to subtract with overflow"),
    ("sink = most * most;", "attempt to multiply with overflow"),
    ("sink = -least;", "attempt to negate with overflow"),
    ("sink = least % -one;", "attempt to divide with overflow"),
    ("sink = one / none;", "attempt to divide by zero"),
    ("sink = one << (31 + one);", "attempt to shift"),
    ("to_row->cells[one + one] = 0;", "index out of bounds"),
    ("sink = *(int *)(to_bytes + one);", "access through a pointer that is misaligned"),
    ("sink = (int)huge;", "conversion of a float"),
    ("sink = *(bool *)to_bytes;", "read of a bool"),
    ("{ volatile char room[none]; sink = sizeof room; }", "the length of an array"),
    ("sink = __builtin_clz(none);", "attempt to count"),
    ("take(nothing);", "null passed"),
    ("__builtin_unreachable();", "reached __builtin_unreachable"),
];

#[test]
fn each_kind_is_named_with_its_line() {
    let project = Project::starter();
    let (mut cases, mut tests) = (String::new(), String::new());
    for (index, (bug, _)) in BUGS.iter().enumerate() {
        cases += &format!("case {}: {bug} break;\n", 100 + index);
        tests += &format!("fn bug{index}() {{ send({}); }}\n", 100 + index);
    }
    project.edit("sign.c", "void street_sign_init", &format!("{OPERANDS}void street_sign_init"));
    let get = "get_vacancies(&vacancies);";
    project.edit("sign.c", get, &format!("{get}\nswitch (vacancies) {{\n{cases}}}"));
    let send = "use crate::system_tests::{api, inspect, observe};
        fn send(value: i32) {
            observe::set_gumbo(false);
            api::run_to_thread(inspect::channels::street_sign_MON);
            inspect::put_gate_counter_vacancies(value);
            api::sstep(1);
        }";
    let tests = format!("{send} crate::system_tests! {{ {tests} fn sound() {{ send(1); }} }}");
    project.write("tests.rs", tests);
    for run in on_each_target(|target| project.test(target, &[])) {
        passes(&run, "sound");
        assert!(!run.stderr.contains("ld: warning"), "{run}");
        for (index, (bug, what)) in BUGS.iter().enumerate() {
            let place = project.place("sign.c", bug);
            let failure = format!("FAIL  thread street_sign panicked at {place}: {what}*");
            prints(&run, &format!("bug{index}"), &[&failure, &CRASHED.replace("hstep", "sstep")]);
        }
    }
}
