//! Random small C functions. None reads what is uninitialized, or depends on the order of
//! evaluation, since UBSan sees neither.

use fastrand::Rng;

#[derive(Clone, Copy)]
pub struct Integer {
    pub name: &'static str,
    pub low: i128,
    pub high: i128,
}

const fn signed(name: &'static str, bits: u32) -> Integer {
    Integer { name, low: -(1 << (bits - 1)), high: (1 << (bits - 1)) - 1 }
}

const fn unsigned(name: &'static str, bits: u32) -> Integer {
    Integer { name, low: 0, high: (1 << bits) - 1 }
}

const TYPES: [Integer; 12] = [
    unsigned("_Bool", 1),
    unsigned("char", 8),
    signed("signed char", 8),
    unsigned("unsigned char", 8),
    signed("short", 16),
    unsigned("unsigned short", 16),
    signed("int", 32),
    unsigned("unsigned", 32),
    signed("long", 64),
    unsigned("unsigned long", 64),
    signed("long long", 64),
    unsigned("unsigned long long", 64),
];

const LITERALS: &str = "0 1 2 3 7 -1 -5 100 255 017 'a' '\\377' 1u 6u 2l 3ul 32767 65536 \
    2147483647 2147483648 0x80000000 0xffffffff 0x7fffffffffffffff 0xffffffffffffffff sizeof(s)";

pub const PARAMETERS: [&str; 3] = ["a", "b", "c"];
const LENGTH: usize = 4;

pub type Arguments = [i128; 3];

pub struct Function {
    pub result: Integer,
    /// Each has the range that the precondition gives it.
    pub parameters: [Integer; 3],
    /// The postcondition, if any, is that the result is at most this.
    pub limit: Option<i128>,
    body: String,
}

impl Function {
    pub fn random(rng: &mut Rng) -> Self {
        let is_careful = rng.u8(..100) < 45;
        let mut writer = Writer { rng, is_careful, loops: 0, places: Vec::new() };
        let (result, parameters) = (writer.ty(), PARAMETERS.map(|_| writer.parameter()));
        let limit = (writer.rng.u8(..4) == 0)
            .then(|| writer.pick(&[0, 1, 100, 255, 65535, result.high - 1]));
        Self { result, parameters, limit, body: writer.body() }
    }

    pub fn definition(&self, name: &str) -> String {
        let [a, b, c] = self.parameters.map(|it| it.name);
        format!("{} {name}({a} a, {b} b, {c} c) {{\n{}}}\n", self.result.name, self.body)
    }

    /// Arguments that meet the precondition, mostly near a boundary.
    pub fn arguments(&self, rng: &mut Rng) -> Arguments {
        self.parameters.map(|Integer { low, high, .. }| {
            let value = match rng.u8(..6) {
                0 => low + rng.i128(0..2),
                1 => high - rng.i128(0..2),
                2 | 3 => rng.i128(-2..5),
                4 => (1 << rng.u32(..64)) + rng.i128(-1..2),
                _ => rng.i128(low..=high),
            };
            value.clamp(low, high)
        })
    }
}

struct Writer<'a> {
    rng: &'a mut Rng,
    /// Whether it mostly guards divisors, counts and indices. Overflow is still left to chance.
    is_careful: bool,
    loops: usize,
    /// The scalars that can be assigned.
    places: Vec<&'static str>,
}

impl Writer<'_> {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&Vec::from_iter(words.split_whitespace()))
    }

    fn ty(&mut self) -> Integer {
        self.pick(&TYPES)
    }

    fn is_guarded(&mut self) -> bool {
        self.rng.u8(..20) < if self.is_careful { 19 } else { 6 }
    }

    fn parameter(&mut self) -> Integer {
        let ty = self.ty();
        let (low, high) = match self.is_guarded() {
            true => self.pick(&[(0, 3), (0, 4), (-9, 9), (1, 31), (-200, 300)]),
            false => self.pick(&[(ty.low, ty.high), (ty.low + 1, ty.high), (0, ty.high)]),
        };
        Integer { low: low.max(ty.low), high: high.min(ty.high), ..ty }
    }

    fn body(&mut self) -> String {
        self.places = PARAMETERS.to_vec();
        let [x, m, n, v] = [(); 4].map(|()| self.ty().name);
        let mut text = format!("    struct {{ {m} m; {n} n; }} s = {{ .n = b, .m = c }}, t = s;\n");
        text += &format!("    {x} x = {}, y = {}, *p = &x;\n", self.expr(1), self.expr(0));
        text += &format!("    {v} v[{LENGTH}] = {{ a, [2] = {} }};\n", self.expr(0));
        self.places.extend(["x", "y", "(*p)", "s.m", "(&s)->n", "t.m", "v[]", "v[]"]);
        for _ in 0..self.rng.usize(2..4) {
            text += &format!("    {}\n", self.statement(2));
        }
        text + &format!("    return (unsigned long)*p + s.m + v[2] + {};\n", self.expr(2))
    }

    fn place(&mut self) -> String {
        match self.pick(&self.places.clone()) {
            "v[]" if self.is_guarded() => format!("v[{} & {}]", self.expr(0), LENGTH - 1),
            "v[]" => format!("v[{} % {}]", self.word("a b c x"), LENGTH + 1),
            place => place.to_owned(),
        }
    }

    /// An operator, and its right operand.
    fn operation(&mut self, depth: usize) -> (&'static str, String) {
        let (operator, right) = (self.word("+ + - - * / % << >> & | ^"), self.expr(depth));
        let right = match operator {
            _ if !self.is_guarded() => right,
            "/" | "%" if self.rng.bool() => format!("(({right} & 3) + 1)"),
            "<<" | ">>" => format!("({right} & 7)"),
            "*" | "/" | "%" | "&" | "|" | "^" => self.word("2 3 -3 10u 0x5a -7l").to_owned(),
            _ => right,
        };
        (operator, right)
    }

    fn expr(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else {
            return match self.rng.u8(..5) {
                0 => format!("({})", self.word(LITERALS)),
                1 if self.loops > 0 => format!("i{}", self.loops),
                _ => self.place(),
            };
        };
        let first = self.expr(depth);
        match self.rng.u8(..12) {
            0 => format!("({}{first})", self.word("- ~ ! +")),
            1 | 2 => format!("(({}){first})", self.ty().name),
            3 => format!("({first} ? {} : {})", self.expr(depth), self.expr(depth)),
            4 | 5 => format!("({first} {} {})", self.word("< <= > >= == !="), self.expr(depth)),
            6 => format!("({first} {} {})", self.word("&& || && || ,"), self.expr(depth)),
            _ => {
                let (operator, right) = self.operation(depth);
                format!("({first} {operator} {right})")
            }
        }
    }

    fn statement(&mut self, depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        match self.rng.u8(..if depth == 0 { 8 } else { 14 }) {
            0 | 1 => format!("{} = {};", self.place(), self.expr(1)),
            2..5 => {
                let (operator, right) = self.operation(0);
                format!("{} {operator}= {right};", self.place())
            }
            5 => match (self.word("++ --"), self.rng.bool()) {
                (step, true) => format!("y = {step}{};", self.word("a b s.n v[2]")),
                (step, false) => format!("y = {}{step};", self.word("a b s.n v[2]")),
            },
            6 => self.pick(&["s = t;", "t = s;", "p = &y;", "p = a ? &x : &y;"]).to_owned(),
            7 if self.loops > 0 => {
                format!("if ({}) {};", self.expr(1), self.word("break continue"))
            }
            7 => format!("if ({}) return {};", self.expr(1), self.expr(1)),
            8..10 => {
                let (then, otherwise) = (self.statement(inner), self.statement(inner));
                format!("if ({}) {{ {then} }} else {{ {otherwise} }}", self.expr(1))
            }
            10..12 => {
                let mut labels = ["case 0", "case 1: case -1", "default", "case 3"];
                self.rng.shuffle(&mut labels);
                let arms = String::from_iter(labels[..3].iter().map(|label| {
                    format!("{label}: {} {} ", self.statement(0), self.pick(&["break;", ""]))
                }));
                format!("switch ({}) {{ {arms}}}", self.word("a b c x s.m"))
            }
            _ => self.repeat(),
        }
    }

    fn repeat(&mut self) -> String {
        self.loops += 1;
        let (i, rounds) = (format!("i{}", self.loops), self.rng.u8(1..4));
        let exit = format!("if ({}) {};", self.expr(1), self.word("break continue"));
        let body = format!("{{ {exit} {} }}", self.statement(0));
        self.loops -= 1;
        match self.rng.u8(..3) {
            0 => format!("for (int {i} = 0; {i} < {rounds}; {i}++) {body}"),
            1 => format!("{{ int {i} = {rounds}; while ({i}--) {body} }}"),
            _ => format!("{{ int {i} = 0; do {body} while (++{i} < {rounds}); }}"),
        }
    }
}
