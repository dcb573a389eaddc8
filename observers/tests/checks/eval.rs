//! How a clause reads its values, and the edges of its operations.

use hyperstep_observers::Cell;
use hyperstep_observers::eval;
use hyperstep_observers::eval::Undefined::{Invalid, NoEvent, Overflow, Range};
use hyperstep_observers::outcome::{self, Outcome};

use crate::tables::{cell, leak, memory};

fn bytes(values: &[u8]) -> &'static hyperstep_board::Bytes {
    leak(values.iter().copied().map(std::cell::Cell::new))
}

#[test]
fn cells_that_lie_side_by_side_keep_their_own_values() {
    let room = Cell::room(9);
    assert_eq!(room, 32);
    let area = memory(2 * room);
    let [first, second] = [0, room].map(|offset| Cell::new(area, offset, 9));
    first.set(Some(bytes(&[1; 9])));
    assert_eq!([first.port(), second.port()], [Ok([1_u8; 9]), Err(NoEvent)]);
    second.set(Some(bytes(&[2; 9])));
    assert_eq!([first.port(), second.port()], [Ok([1_u8; 9]), Ok([2; 9])]);
}

#[test]
fn a_cell_is_put_back_from_its_raw_bytes() {
    let cell = cell(1);
    cell.set(Some(bytes(&[1])));
    let saved = cell.raw().to_vec();
    cell.set(Some(bytes(&[2])));
    cell.set(None);
    hyperstep_board::copy(&saved, cell.raw());
    assert_eq!(cell.port(), Ok(1_u8));
}

#[test]
fn an_event_with_a_bad_payload_is_present_but_undefined() {
    let cell = cell(1);
    for (payload, has_event, value) in [
        (None, false, Err(NoEvent)),
        (Some(bytes(&[1])), true, Ok(&true)),
        (Some(bytes(&[2])), true, Err(Invalid)),
    ] {
        cell.set(payload);
        let port = cell.port::<bool>();
        assert_eq!((eval::has_event(&port), eval::defined(&port)), (has_event, value));
    }
}

#[test]
fn a_float_truncates_only_within_128_bits() {
    let limit = 2_f64.powi(127);
    let values = [(-limit).next_down(), -limit, 2.9, limit, f64::INFINITY];
    assert_eq!(
        values.map(eval::truncate),
        [Err(Range), Ok(i128::MIN), Ok(2), Err(Range), Err(Range)]
    );
}

#[test]
fn products_and_powers_are_exact_or_undefined() {
    assert_eq!([eval::multiply(-3, 4), eval::subtract(7, 2)], [Ok(-12), Ok(5)]);
    assert_eq!([0, 127].map(|power| eval::power(2, power)), [Ok(1), Err(Overflow)]);
    assert_eq!(eval::float_power(3.0, 3), Ok(27.0));
}

#[test]
fn parts_that_share_a_bit_are_exercised_if_either_is() {
    let of = |exercised| Outcome { holds: true, exercised };
    let last = 1 << 63;
    for (left, parts, right, exercised) in [
        (1, 0, 1, 1),
        (0, 63, 1, last),
        (0, 63, 0b11, last),
        (last, 64, 1, last),
        (0, 62, 1, last >> 1),
    ] {
        assert_eq!(outcome::both(of(left), parts, || Ok(of(right))), Ok(of(exercised)));
    }
}
