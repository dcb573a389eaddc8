//! Gets one value through a chain of comparisons, such as the checks of a packet's header.
//!
//! Mutation is poor at that. It must guess which of many bytes a comparison reads, and if several
//! lanes share the comparing code, only the first lane to pass a comparison brings news. The solver
//! needs no news. It learns from the *trace* of each run, which is its comparisons in order:
//!
//! 1. It flips all of the value's *free* bits, and sees which comparison is the first to change.
//! 2. It bisects the value for the bits that this comparison reads. Those are a *field*.
//! 3. It flips each bit of the field, sees how far that moves each comparison, and works out the
//!    *settings* of the field that make the operands equal, or just miss.
//! 4. For each setting, it holds the field still, and goes on with the bits that are left.
//!
//! A field's settings are tried only once. If another path comes to the same comparison, the field
//! gets the setting that led furthest. So the work is not exponential in the length of the chain.
//!
//! Where the longest paths end, a comparison that is not traced may be in the way. The solver then
//! fills the free bits with each of some *words* in turn, and goes on if one changes the trace.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::mem::take;
use core::ops::Range;

use crate::feedback::{Comparison, mix};
use crate::leaf::extend;

/// The most bits in a field. A comparison that reads more, as a checksum's does, is ignored.
const FIELD_BITS: usize = 128;
/// The most ends of paths that wait to be filled with words, and the most bytes of their values.
const MAX_ENDS: usize = 16;
const ENDS_BYTES: usize = 256 * 1024;

type Trace = Vec<Comparison>;
/// The indexes of a field's bits in the value. Bit `n` of a setting belongs at the `n`th of them.
type Field = Vec<usize>;
/// Tells a comparison from others on any path: its site, its `nth`, and its constant operands.
type Identity = (u32, u16, [Option<u64>; 2]);

/// Tries variants of `value` that differ from it only in the bits that are set in `free`. `play`
/// runs one and returns its trace, or ends the solving with an error. The `words` are tried where a
/// path ends that has at most `slack` fields fewer than the longest.
pub fn solve<E>(
    value: Vec<u8>,
    free: Vec<u8>,
    (words, slack): (&[&[u8]], usize),
    play: impl FnMut(&[u8]) -> Result<Trace, E>,
) -> Result<(), E> {
    let (ignored, solved, ends) = Default::default();
    let mut solver = Solver { play, value, free, held: 0, ignored, solved, ends, slack };
    solver.descend()?;
    let mut open = take(&mut solver.ends);
    while let Some(end) = open.pop() {
        (solver.value, solver.free) = (end.value, end.free);
        if solver.fill(words)? && solver.descend()?.fields > 0 {
            open.append(&mut solver.ends);
            keep_last(&mut open);
        }
        solver.ends.clear();
    }
    Ok(())
}

struct Solver<P> {
    play: P,
    value: Vec<u8>,
    free: Vec<u8>,
    /// How many fields are being held still.
    held: usize,
    /// The sites whose comparisons are left out of every trace.
    ignored: Vec<u32>,
    /// The fields whose settings have been tried, each with the one that led furthest.
    solved: BTreeMap<Identity, (Field, u128)>,
    /// The ends of the longest paths so far, shortest first.
    ends: Vec<End>,
    slack: usize,
}

/// Where a path ends.
struct End {
    fields: usize,
    /// A hash of its trace's sites.
    path: u64,
    value: Vec<u8>,
    free: Vec<u8>,
}

/// The field that the first comparison of free bits reads.
enum Next {
    New(Field, Option<Identity>),
    Solved(Field, u128),
    /// There is none in this trace.
    End(Trace),
}

/// How far a path leads. More fields count for more than a longer trace.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
struct Length {
    fields: usize,
    trace: usize,
}

impl<E, P: FnMut(&[u8]) -> Result<Trace, E>> Solver<P> {
    /// Solves the free bits, and returns the length of the longest path.
    fn descend(&mut self) -> Result<Length, E> {
        let (field, identity) = match self.next()? {
            Next::End(trace) => return Ok(self.note_end(&trace)),
            Next::Solved(field, setting) => return self.descend_with(&field, setting),
            Next::New(field, identity) => (field, identity),
        };
        let (original, mut tried) = (self.get(&field), Vec::new());
        let (mut best, mut longest) = (original, Length::default());
        loop {
            let before = longest;
            for setting in self.settings(&field)?.into_iter().chain([original]) {
                if !tried.contains(&setting) {
                    tried.push(setting);
                    let length = self.descend_with(&field, setting)?;
                    if length > longest {
                        (best, longest) = (setting, length);
                    }
                }
            }
            if longest == before {
                break;
            }
            // Return to the longest path, on which the field may be compared again.
            self.descend_with(&field, best)?;
        }
        self.set(&field, best);
        self.solved.extend(identity.map(|identity| (identity, (field, best))));
        Ok(longest)
    }

    fn descend_with(&mut self, field: &[usize], setting: u128) -> Result<Length, E> {
        self.set(field, setting);
        field.iter().for_each(|&bit| flip(&mut self.free, bit));
        self.held += 1;
        let length = self.descend()?;
        self.held -= 1;
        field.iter().for_each(|&bit| flip(&mut self.free, bit));
        Ok(length)
    }

    /// Remembers the end of a path, if that is among the longest.
    fn note_end(&mut self, trace: &Trace) -> Length {
        let (fields, path) = (self.held, trace.iter().fold(0, |all, it| mix(all, it.site.into())));
        if self.ends.iter().all(|end| (end.fields, end.path) != (fields, path)) {
            let (value, free) = (self.value.clone(), self.free.clone());
            let at = self.ends.partition_point(|end| end.fields < fields);
            self.ends.insert(at, End { fields, path, value, free });
            let most = self.ends[self.ends.len() - 1].fields;
            self.ends.retain(|end| end.fields + self.slack >= most);
            keep_last(&mut self.ends);
        }
        Length { fields, trace: trace.len() }
    }

    /// Fills the free bits with copies of a word, if one changes the trace. As many shifts as the
    /// word has bytes put a copy at every offset.
    fn fill(&mut self, words: &[&[u8]]) -> Result<bool, E> {
        let trace = self.trace()?;
        for word in words {
            for shift in 0..word.len() {
                let bytes = self.value.iter_mut().zip(&self.free);
                for ((byte, free), new) in bytes.zip(word.iter().cycle().skip(shift)) {
                    *byte = *byte & !free | new & free;
                }
                if first_change(&trace, &self.trace()?).is_some() {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn next(&mut self) -> Result<Next, E> {
        loop {
            let whole = 0..self.value.len();
            let (trace, flipped) = (self.trace()?, self.trace_with_flipped(whole.clone())?);
            let Some(at) = first_change(&trace, &flipped) else { return Ok(Next::End(trace)) };
            // There is none if the paths parted at a branch whose comparison is not traced.
            let identity = trace.get(at).zip(flipped.get(at)).and_then(identity);
            if let Some((field, setting)) = identity.and_then(|it| self.solved.get(&it))
                && field.iter().all(|&bit| is_set(&self.free, bit))
            {
                return Ok(Next::Solved(field.clone(), *setting));
            }
            let mut field = Field::new();
            self.locate(whole, (&trace, at), &mut field)?;
            match (field.len(), identity) {
                (1..=FIELD_BITS, _) => return Ok(Next::New(field, identity)),
                (_, Some((site, ..))) => self.ignored.push(site),
                (_, None) => return Ok(Next::End(trace)),
            }
        }
    }

    /// Adds to `field` the free bits in `bytes` that change the comparison `at` of `trace`.
    /// Flipping all of them is known to change it.
    fn locate(
        &mut self,
        bytes: Range<usize>,
        (trace, at): (&Trace, usize),
        field: &mut Field,
    ) -> Result<(), E> {
        let changes = |other: Trace| first_change(trace, &other).is_some_and(|it| it <= at);
        if field.len() > FIELD_BITS {
            return Ok(());
        }
        if bytes.len() == 1 {
            for bit in 8 * bytes.start..8 * bytes.end {
                if is_set(&self.free, bit) && changes(self.trace_with_flipped_bit(bit)?) {
                    field.push(bit);
                }
            }
            return Ok(());
        }
        let middle = bytes.start.midpoint(bytes.end);
        let (low, high) = (bytes.start..middle, middle..bytes.end);
        let is_in_low = changes(self.trace_with_flipped(low.clone())?);
        if is_in_low {
            self.locate(low, (trace, at), field)?;
        }
        if !is_in_low || changes(self.trace_with_flipped(high.clone())?) {
            self.locate(high, (trace, at), field)?;
        }
        Ok(())
    }

    /// The settings that make the operands of each comparison of a field equal, and then those that
    /// miss on either side.
    fn settings(&mut self, field: &[usize]) -> Result<Vec<u128>, E> {
        let trace = self.trace()?;
        let mut effects = BTreeMap::<usize, Vec<Effect>>::new();
        for (index, &bit) in field.iter().enumerate() {
            let flipped = self.trace_with_flipped_bit(bit)?;
            let pairs = trace.iter().zip(&flipped).take_while(|(old, new)| old.site == new.site);
            for (at, (old, new)) in pairs.enumerate().filter(|(_, (old, new))| differ(old, new)) {
                let change = extend(gap(new).wrapping_sub(gap(old)), old.bytes.into());
                effects.entry(at).or_default().push(Effect { bit: 1 << index, change });
            }
        }
        let order = |it: &Effect| (it.change.trailing_zeros(), it.change.unsigned_abs());
        effects.values_mut().for_each(|effects| effects.sort_by_key(order));
        // A flip that fails the first comparison hides its effect on later ones. If the effects that
        // show are the same, take the rest to be so too.
        let first = effects.values().next().cloned().unwrap_or_default();
        for later in effects.values_mut().filter(|it| it.iter().all(|it| first.contains(it))) {
            later.clone_from(&first);
        }
        let current = self.get(field);
        let aim = |side: i64| {
            let trace = &trace;
            effects.iter().map(move |(&at, effects)| {
                let miss = side << effects[0].change.trailing_zeros();
                current ^ flips(effects, miss.wrapping_sub(gap(&trace[at]) as i64))
            })
        };
        Ok([0, 1, -1].into_iter().flat_map(aim).collect())
    }

    fn get(&self, field: &[usize]) -> u128 {
        field.iter().rev().fold(0, |rest, &bit| rest << 1 | u128::from(is_set(&self.value, bit)))
    }

    fn set(&mut self, field: &[usize], setting: u128) {
        let wrong = self.get(field) ^ setting;
        let bits = field.iter().enumerate().filter(|(index, _)| wrong >> index & 1 == 1);
        bits.for_each(|(_, &bit)| flip(&mut self.value, bit));
    }

    fn trace(&mut self) -> Result<Trace, E> {
        let mut trace = (self.play)(&self.value)?;
        trace.retain(|comparison| !self.ignored.contains(&comparison.site));
        Ok(trace)
    }

    fn trace_with_flipped(&mut self, bytes: Range<usize>) -> Result<Trace, E> {
        self.trace_with(|this| {
            let pairs = this.value[bytes.clone()].iter_mut().zip(&this.free[bytes.clone()]);
            pairs.for_each(|(byte, free)| *byte ^= free);
        })
    }

    fn trace_with_flipped_bit(&mut self, bit: usize) -> Result<Trace, E> {
        self.trace_with(|this| flip(&mut this.value, bit))
    }

    /// The trace of the value with a change that undoes itself.
    fn trace_with(&mut self, toggle: impl Fn(&mut Self)) -> Result<Trace, E> {
        toggle(self);
        let trace = self.trace();
        toggle(self);
        trace
    }
}

fn keep_last(ends: &mut Vec<End>) {
    let size = ends.first().map_or(1, |end| end.value.len().max(1));
    ends.drain(..ends.len().saturating_sub(MAX_ENDS.min(ENDS_BYTES / size)));
}

/// What flipping one bit of a setting adds to the gap of a comparison.
#[derive(Clone, PartialEq)]
struct Effect {
    bit: u128,
    change: i64,
}

/// The bits whose effects add up to `wanted`, if the gap is linear in them. The effects are in the
/// order of the lowest bit that they change, so that none undoes an earlier one.
fn flips(effects: &[Effect], mut wanted: i64) -> u128 {
    let mut bits = 0;
    for Effect { bit, change } in effects {
        if wanted >> change.trailing_zeros() & 1 == 1 {
            wanted = wanted.wrapping_sub(*change);
            bits |= bit;
        }
    }
    bits
}

/// The left operand less the right one.
fn gap(&Comparison { sides: [left, right], bytes, .. }: &Comparison) -> u64 {
    extend(left.wrapping_sub(right), bytes.into()) as u64
}

/// Operands that change together, as a value and its copy do, make no difference.
fn differ(one: &Comparison, other: &Comparison) -> bool {
    one.site != other.site || gap(one) != gap(other)
}

fn first_change(one: &Trace, other: &Trace) -> Option<usize> {
    let same = one.iter().zip(other).take_while(|(one, other)| !differ(one, other)).count();
    (same < one.len().max(other.len())).then_some(same)
}

fn identity((one, other): (&Comparison, &Comparison)) -> Option<Identity> {
    let constant = |side: usize| Some(one.sides[side]).filter(|&it| it == other.sides[side]);
    (one.site == other.site).then(|| (one.site, one.nth, [0, 1].map(constant)))
}

fn is_set(bytes: &[u8], bit: usize) -> bool {
    bytes[bit / 8] >> (bit % 8) & 1 == 1
}

fn flip(bytes: &mut [u8], bit: usize) {
    bytes[bit / 8] ^= 1 << (bit % 8);
}

#[cfg(test)]
mod tests {
    use core::cmp::Ordering;

    use super::*;

    /// Compares two numbers, and traces that under the number of a site.
    type Compare<'a> = &'a mut dyn FnMut(u32, u32, u32) -> Ordering;

    /// Whether the solver gets a packet of 1,000 bytes accepted in 4,000 runs, from each of a few.
    fn is_solved(accepts: fn(&[u8], Compare<'_>) -> bool) -> bool {
        (0..8).all(|seed| {
            let (mut rng, mut runs) = (fastrand::Rng::with_seed(seed), 0..4000);
            let packet = (0..1000).map(|_| if seed == 0 { 0 } else { rng.u8(..) }).collect();
            let play = |packet: &[u8]| {
                let mut trace = Trace::new();
                let is_accepted = accepts(packet, &mut |site, left, right| {
                    let sides = [left, right].map(u64::from);
                    trace.push(Comparison { sides, site, nth: 0, bytes: 4 });
                    left.cmp(&right)
                });
                if is_accepted || runs.next().is_none() { Err(is_accepted) } else { Ok(trace) }
            };
            solve(packet, vec![0xff; 1000], (&[b"other", b"magic word", b"key"], 1), play)
                == Err(true)
        })
    }

    fn big(packet: &[u8], at: usize) -> u32 {
        u16::from_be_bytes([packet[at], packet[at + 1]]).into()
    }

    #[test]
    fn fields_are_solved_whatever_their_order_width_scale_and_relation() {
        assert!(is_solved(|p, compare| {
            compare(0, u32::from_le_bytes([p[900], p[3], p[4], p[77]]), 0xdead_beef).is_eq()
                && compare(1, (p[14] >> 4).into(), 4).is_eq()
                && compare(2, u32::from(p[14] & 15) * 4, 56).is_gt()
                && compare(3, big(p, 16), 300).is_gt()
                && compare(4, big(p, 16), 310).is_lt()
                && compare(5, big(p, 500) ^ 0x5a5a, big(p, 20) + 7).is_eq()
                && compare(6, big(p, 16), 305).is_eq()
        }));
    }

    #[test]
    fn a_branch_that_reads_the_same_bytes_and_a_checksum_do_not_stand_in_the_way() {
        assert!(is_solved(|p, compare| {
            compare(0, p.iter().map(|&byte| u32::from(byte)).sum(), 0);
            if compare(1, big(p, 12), 0x806).is_eq() {
                compare(2, big(p, 20), 1);
                return false;
            }
            compare(3, big(p, 12), 0x800).is_eq() && compare(4, big(p, 21), 0x1234).is_eq()
        }));
    }

    #[test]
    fn words_pass_comparisons_that_are_not_traced() {
        assert!(is_solved(|p, compare| {
            p[701..711] == *b"magic word"
                && compare(0, big(p, 711), 4242).is_lt()
                && compare(1, 0, 0).is_eq()
                && p[5..8] == *b"key"
        }));
    }

    #[test]
    fn words_are_tried_beside_the_longest_path_too() {
        assert!(is_solved(|p, compare| {
            if compare(0, p[23].into(), 17).is_eq() {
                compare(1, big(p, 36), 68);
                return false;
            }
            compare(2, p[23].into(), 6).is_eq() && p[36..39] == *b"key"
        }));
    }

    #[test]
    fn comparisons_with_no_branch_between_them_do_not_take_exponential_time() {
        assert!(is_solved(|p, compare| {
            let first =
                compare(99, big(p, 2), 40_000).is_gt() & compare(98, big(p, 2), 40_002).is_lt();
            let equal = (0..16).filter(|&n| compare(n, p[9 + n as usize].into(), 7 * n).is_eq());
            (first & (equal.count() == 16)) && compare(97, big(p, 800), 9999).is_eq()
        }));
    }
}
