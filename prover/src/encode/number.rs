//! Arithmetic, comparisons and conversions.

use hyperstep_model::{BinaryOp, Type};

use super::term::{and, at_most, boolean, constant, float, integer, ite, not, or, same};
use super::term::{sort, to_float, within};
use super::{Encoded, Encoder, Term};

fn is_exponent(term: &str) -> Term {
    within(term, 0, u32::MAX.into())
}

impl Encoder<'_> {
    pub(super) fn on_integers(&mut self, op: BinaryOp, l: &str, r: &str) -> Encoded {
        let total = |term| Encoded::scalar(term, boolean(true));
        let (fold, term): (fn(i128, i128) -> Option<i128>, _) = match op {
            BinaryOp::Less => return total(not(&at_most(r, l))),
            BinaryOp::LessOrEqual => return total(at_most(l, r)),
            BinaryOp::Greater => return total(not(&at_most(l, r))),
            BinaryOp::GreaterOrEqual => return total(at_most(r, l)),
            BinaryOp::Power => return self.power(l, r),
            BinaryOp::Add => (i128::checked_add, format!("(+ {l} {r})")),
            BinaryOp::Subtract => (i128::checked_sub, format!("(- {l} {r})")),
            BinaryOp::Multiply => (i128::checked_mul, format!("(* {l} {r})")),
            // SMT-LIB's division rounds toward zero only when the dividend is not negative.
            BinaryOp::Divide => {
                (i128::checked_div, format!("(ite (>= {l} 0) (div {l} {r}) (- (div (- {l}) {r})))"))
            }
            BinaryOp::Remainder => (
                |l, r| (r != 0).then(|| l.wrapping_rem(r)),
                format!("(ite (>= {l} 0) (mod {l} {r}) (- (mod (- {l}) {r})))"),
            ),
            _ => unreachable!("{op:?} is not on numbers"),
        };
        if let Some((l, r)) = constant(l).zip(constant(r)) {
            let result = fold(l, r);
            return Encoded::scalar(integer(result.unwrap_or(0)), boolean(result.is_some()));
        }
        let value = self.share(term, Type::Integer);
        let overflows = || and([same(l, &integer(i128::MIN)), same(r, &integer(-1))]);
        let defined = match op {
            BinaryOp::Divide => not(&or([same(r, "0"), overflows()])),
            BinaryOp::Remainder => not(&same(r, "0")),
            _ => self.fits(&value, Type::Integer),
        };
        Encoded::scalar(value, defined)
    }

    fn power(&mut self, base: &str, exponent: &str) -> Encoded {
        // Past 127, only the powers of -1, 0 and 1 fit.
        let is_even = format!("(= (mod {exponent} 2) 0)");
        let mut value = ite(&is_even, &format!("(abs {base})"), base);
        let mut fits = within(base, -1, 1);
        let mut product = Encoded::scalar(integer(1), boolean(true));
        for count in 0..=constant(exponent).filter(|&it| it < 128).unwrap_or(127) {
            if count > 0 {
                let next = self.on_integers(BinaryOp::Multiply, product.value.term(), base);
                let defined =
                    if product.defined == "false" { product.defined } else { next.defined };
                product = Encoded { value: next.value, defined };
            }
            let is_it = same(exponent, &integer(count));
            value = self.share(ite(&is_it, product.value.term(), &value), Type::Integer);
            fits = self.share(ite(&is_it, &product.defined, &fits), Type::Bool);
        }
        Encoded::scalar(value, and([is_exponent(exponent), fits]))
    }

    pub(super) fn on_floats(&mut self, op: BinaryOp, l: &str, r: &str, ty: Type) -> Encoded {
        let operator = match op {
            BinaryOp::Less => "fp.lt",
            BinaryOp::LessOrEqual => "fp.leq",
            BinaryOp::Greater => "fp.gt",
            BinaryOp::GreaterOrEqual => "fp.geq",
            BinaryOp::Add => "fp.add RNE",
            BinaryOp::Subtract => "fp.sub RNE",
            BinaryOp::Multiply => "fp.mul RNE",
            BinaryOp::Divide => "fp.div RNE",
            BinaryOp::Power => return Encoded::scalar(self.float_power(l, r, ty), is_exponent(r)),
            _ => unreachable!("{op:?} is not on floats"),
        };
        let defined =
            if op == BinaryOp::Divide { format!("(not (fp.isZero {r}))") } else { boolean(true) };
        Encoded::scalar(format!("({operator} {l} {r})"), defined)
    }

    fn float_power(&mut self, base: &str, exponent: &str, ty: Type) -> Term {
        let one = float(1.0, ty);
        if let Some(count) = constant(exponent).filter(|&count| count <= 64) {
            let times = |product, _| self.share(format!("(fp.mul RNE {product} {base})"), ty);
            return (0..count).fold(one, times);
        }
        let (sort, name) = (sort(ty), format!("power!{}", sort(ty)));
        if self.declared.insert(name.clone()) {
            self.command(&format!(
                "(define-fun-rec {name} ((x {sort}) (n Int)) {sort} \
                 (ite (<= n 0) {one} (fp.mul RNE ({name} x (- n 1)) x)))"
            ));
        }
        format!("({name} {base} {exponent})")
    }

    pub(super) fn cast(&mut self, operand: &str, from: Type, to: Type) -> Encoded {
        let convert = |term: &str| format!("({} RNE {term})", to_float(to));
        match (from.is_float(), to.is_float()) {
            (false, false) => Encoded::scalar(operand.to_owned(), self.fits(operand, to)),
            (true, true) => {
                let value = convert(operand);
                let defined = format!("(= (fp.isInfinite {value}) (fp.isInfinite {operand}))");
                Encoded::scalar(value, defined)
            }
            (false, true) => {
                let value = match constant(operand) {
                    Some(number) if to == Type::F32 => float((number as f32).into(), to),
                    Some(number) => float(number as f64, to),
                    None => convert(&format!("((_ int2bv 128) {operand})")),
                };
                Encoded::scalar(value, boolean(true))
            }
            (true, false) => {
                let (low, high) = super::range(self.system, to).expect("it is an integer type");
                // One past the greatest is a power of two, which both float types hold exactly.
                let [low, past] = [low as f64, high as f64 + 1.0].map(|end| float(end, from));
                let whole = format!("(fp.roundToIntegral RTZ {operand})");
                let defined = format!("(and (fp.leq {low} {whole}) (fp.lt {whole} {past}))");
                let width = 128 - high.leading_zeros() + 1;
                let bits = format!("((_ fp.to_sbv {width}) RTZ {operand})");
                let value = format!(
                    "(ite (bvslt {bits} (_ bv0 {width})) (- (bv2nat (bvneg {bits}))) (bv2nat {bits}))"
                );
                Encoded::scalar(value, defined)
            }
        }
    }
}
