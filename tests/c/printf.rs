//! The C threads' `printf` against the host's, wherever the C standard says what to print.

use std::cell::RefCell;
use std::ffi::{CString, c_char, c_int, c_void};

// It has the digits of floats.
use hyperstep_ports as _;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

type Snprintf = unsafe extern "C" fn(*mut u8, usize, *const c_char, ...) -> c_int;

unsafe extern "C" {
    fn snprintf(to: *mut u8, size: usize, format: *const c_char, ...) -> c_int;
    fn tested_snprintf(to: *mut u8, size: usize, format: *const c_char, ...) -> c_int;
    fn tested_printf(format: *const c_char, ...) -> c_int;
    fn tested_puts(text: *const c_char) -> c_int;
    safe fn tested_putchar(byte: c_int) -> c_int;
}

thread_local!(static LOG: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });

#[unsafe(no_mangle)]
extern "C" fn tested_hyperstep_log(byte: u8) {
    LOG.with_borrow_mut(|log| log.push(byte));
}

#[unsafe(no_mangle)]
extern "C" fn tested_hyperstep_apart(work: extern "C" fn(*mut c_void), argument: *mut c_void) {
    work(argument);
}

const ROOM: usize = 512;

#[derive(Clone, Debug)]
enum Value {
    Int(i32),
    Long(i64),
    Double(f64),
    Text(CString),
}

/// A format with one conversion of `value`, after a `*` for each of `stars`.
#[derive(Clone, Debug)]
struct Call {
    format: String,
    stars: Vec<i32>,
    value: Value,
    size: usize,
}

impl Call {
    fn of(format: &str, value: Value) -> Self {
        Self { format: format.into(), stars: Vec::new(), value, size: ROOM }
    }

    /// The result and the buffer, without the end that was left alone.
    fn to(&self, snprintf: Snprintf) -> (c_int, String) {
        // A last conversion shows whether the first took the right arguments.
        let format = CString::new(format!("<{}>%%%d", self.format)).unwrap();
        let mut buffer = [b'~'; ROOM + 1];
        let (to, format) = (buffer.as_mut_ptr(), format.as_ptr());
        macro_rules! call {
            ($value:expr) => {
                match self.stars[..] {
                    [] => snprintf(to, self.size, format, $value, 7),
                    [only] => snprintf(to, self.size, format, only, $value, 7),
                    [width, precision, ..] => {
                        snprintf(to, self.size, format, width, precision, $value, 7)
                    }
                }
            };
        }
        // SAFETY: the buffer is larger than `size`, and the arguments are those of the format.
        let result = unsafe {
            match &self.value {
                Value::Int(value) => call!(*value),
                Value::Long(value) => call!(*value),
                Value::Double(value) => call!(*value),
                Value::Text(value) => call!(value.as_ptr()),
            }
        };
        (result, buffer.escape_ascii().to_string().trim_end_matches('~').to_owned())
    }
}

/// A width or a precision: absent, written out, or an argument.
fn amount(mark: &'static str, most: i32) -> impl Strategy<Value = (String, Option<i32>)> {
    prop_oneof![
        Just((String::new(), None)),
        Just((mark.to_owned(), None)),
        prop_oneof![1..5, 1..=most].prop_map(move |n| (format!("{mark}{n}"), None)),
        prop_oneof![-2..5, -most..=most].prop_map(move |n| (format!("{mark}*"), Some(n))),
    ]
}

/// Calls with any of `flags`, and an ending that `ending` matches.
fn calls(
    flags: &str,
    ending: &'static str,
    values: impl Strategy<Value = Value>,
) -> impl Strategy<Value = Call> {
    let flags = subsequence(Vec::from_iter(flags.chars()), 0..=flags.len()).prop_shuffle();
    let ending = proptest::string::string_regex(ending).unwrap();
    let size = prop_oneof![3 => Just(ROOM), 1 => 0..16usize];
    (flags, amount("", 40), amount(".", 64), ending, values, size).prop_map(
        |(flags, width, mut precision, ending, value, size)| {
            if ending == "c" || ending == "p" {
                precision = Default::default();
            }
            let format = format!("%{}{}{}{ending}", String::from_iter(flags), width.0, precision.0);
            Call { format, stars: width.1.into_iter().chain(precision.1).collect(), value, size }
        },
    )
}

/// Any integer, but often one beside a power of two, where a narrower type wraps.
fn integer() -> impl Strategy<Value = i64> {
    let edge = (select(&[0, 7, 8, 15, 16, 31, 32, 63][..]), -2..2i64);
    prop_oneof![-2..3i64, any::<i64>(), edge.prop_map(|(bit, off)| off.wrapping_add(1 << bit))]
}

fn double() -> impl Strategy<Value = f64> {
    const EDGES: &[f64] = &[0.0, 9.9999999, 1e100, 5e-324, f64::MAX, f64::INFINITY, f64::NAN];
    // Eighths are exact, so they make ties to round.
    let eighths = (0..2000).prop_map(|n| f64::from(n) / 8.0);
    let magnitude = prop_oneof![select(EDGES), eighths, 0.0..1e6, any::<f64>()];
    (magnitude, select(&[1.0, -1.0][..])).prop_map(|(value, sign)| value.copysign(sign))
}

fn agree(call: &Call) {
    assert_eq!(call.to(tested_snprintf), call.to(snprintf));
}

proptest! {
    #![proptest_config(crate::config(2000))]

    #[test]
    fn integers(call in prop_oneof![
        calls("-+ 0", "h{0,2}[diu]", integer().prop_map(|n| Value::Int(n as i32))),
        calls("-+ 0#", "h{0,2}[oxX]", integer().prop_map(|n| Value::Int(n as i32))),
        calls("-+ 0", "(l|ll|j|z|t)[diu]", integer().prop_map(Value::Long)),
        calls("-+ 0#", "(l|ll|j|z|t)[oxX]", integer().prop_map(Value::Long)),
    ]) {
        agree(&call);
    }

    #[test]
    fn floats(call in calls("-+ 0#", "l?[fFeE]", double().prop_map(Value::Double))) {
        agree(&call);
    }

    #[test]
    fn text_and_pointers(call in prop_oneof![
        calls("-", "s", "[a-z%é\n]{0,12}".prop_map(|s| Value::Text(CString::new(s).unwrap()))),
        calls("-", "c", (-300..300).prop_map(Value::Int)),
        calls("-", "p", (1..i64::MAX).prop_map(Value::Long)),
    ]) {
        agree(&call);
    }
}

#[test]
fn the_stated_limits_hold() {
    let third = |format| Call::of(format, Value::Double(1.0 / 3.0));
    for (ours, theirs) in [("%g", "%f"), ("%G", "%F"), ("%a", "%e"), ("%.300f", "%.64f")] {
        assert_eq!(third(ours).to(tested_snprintf), third(theirs).to(snprintf), "{ours}");
    }
    agree(&Call::of("%.64f", Value::Double(f64::MIN)));

    let target = Value::Text(c"left alone".into());
    assert_eq!(Call::of("%n", target).to(tested_snprintf), (4, r"<>%7\x00".to_owned()));
}

#[test]
fn the_rest_write_to_the_log() {
    let text = c"100%";
    // SAFETY: the arguments are those of the format.
    unsafe {
        assert_eq!(tested_printf(c"%s of %d".as_ptr(), text.as_ptr(), 12), 10);
        assert!(tested_puts(text.as_ptr()) >= 0);
    }
    assert_eq!(tested_putchar(-1), 0xff, "it must not look like EOF");
    assert_eq!(LOG.take(), b"100% of 12100%\n\xff");
}
